//! Numbers as people read them.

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

/// How many decimals reach the second significant digit of a margin of error.
pub(super) fn decimals_for(margin: f64) -> usize {
    (1.0 - margin.log10().floor()).clamp(0.0, 16.0) as usize
}

/// Such as `10.5012 ± 0.0058`.
pub(super) fn with_margin(mean: f64, margin: Option<f64>) -> String {
    match margin {
        Some(margin) => {
            let decimals = decimals_for(margin);
            format!("{mean:.decimals$} ± {margin:.decimals$}")
        }
        None => rounded(mean),
    }
}

/// Such as `each within ± 0.098 (95% interval)`, if there are any margins.
pub(super) fn widest_margin(margins: impl Iterator<Item = f64>, unit: &str) -> Option<String> {
    let widest = margins.reduce(f64::max)?;
    Some(format!("each within ± {widest:.*}{unit} (95% interval)", decimals_for(widest)))
}

/// To four decimals, or to three significant digits if the number is below 0.001.
pub(super) fn rounded(value: f64) -> String {
    if is_tiny(value) {
        return format!("{value:.2e}");
    }
    without_trailing_zeros(value, 4)
}

fn without_trailing_zeros(value: f64, decimals: usize) -> String {
    match format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}

/// As [`rounded`], with only two decimals unless the number is below 0.1.
pub(super) fn short(value: f64) -> String {
    if value.abs() < 0.1 { rounded(value) } else { without_trailing_zeros(value, 2) }
}

/// A chance to one decimal, which is never rounded to 0% or 100% unless it is so.
pub(super) fn short_percent(chance: f64) -> String {
    match chance * 100.0 {
        0.0 => "0%".into(),
        ..0.05 => "<0.1%".into(),
        percent if percent > 100.0 - 1e-11 => "100%".into(),
        99.95.. => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// Anything smaller is taken for 0 with a rounding error.
fn is_tiny(value: f64) -> bool {
    (1e-12..1e-3).contains(&value.abs())
}

/// A way to write some numbers that gives them all the same decimals, so that their points line up.
/// It has more than `usual_decimals` only if the largest needs them for three significant digits.
pub(super) fn in_one_format(
    values: impl Iterator<Item = f64>,
    usual_decimals: usize,
) -> impl Fn(f64) -> String {
    let decimals_of =
        |value| rounded(value).split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let (needed, largest) = values.fold((0, 0.0), |(needed, largest), value| {
        (decimals_of(value).max(needed), value.abs().max(largest))
    });
    let decimals = needed.min(usual_decimals.max(decimals_for(largest / 10.0)));
    move |value| match format!("{value:.decimals$}") {
        _ if is_tiny(largest) => rounded(value),
        text if text.parse() == Ok(0.0) => text.replace('-', ""),
        text => text,
    }
}
