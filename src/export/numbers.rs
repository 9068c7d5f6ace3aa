//! Numbers as people read them.

use crate::Summary;
use crate::summary::margin_of_error;

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    match (number / 1000, number % 1000) {
        (0, low) => low.to_string(),
        (high, low) => format!("{},{low:03}", grouped(high)),
    }
}

/// Such as `1 trial` or `1,000 trials`.
pub(super) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The margin of error, unless there is none to show: the odds are exact, or the trials all agree.
pub(super) fn shown_margin(summary: &Summary) -> Option<f64> {
    summary.margin_of_error().filter(|&margin| margin > 0.0)
}

/// As [`shown_margin`], for the share of some trials that had one value.
pub(super) fn shown_margin_of_chance(chance: f64, trials: Option<u64>) -> Option<f64> {
    margin_of_error(chance * (1.0 - chance), trials?).filter(|&margin| margin > 0.0)
}

pub(super) fn mean_with_margin(summary: &Summary) -> String {
    with_margin(summary.mean(), shown_margin(summary))
}

/// Such as `10.5012 ± 0.0058`. Both numbers end at the margin's second significant digit.
pub(super) fn with_margin(mean: f64, margin: Option<f64>) -> String {
    match margin {
        Some(margin) => {
            let decimals = (1.0 - margin.log10().floor()).clamp(0.0, 12.0) as usize;
            format!("{mean:.decimals$} ± {margin:.decimals$}")
        }
        None => rounded(mean),
    }
}

/// To four decimals, or to three significant digits if the number is below 0.001.
pub(super) fn rounded(value: f64) -> String {
    if (1e-12..1e-3).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    match format!("{value:.4}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}
