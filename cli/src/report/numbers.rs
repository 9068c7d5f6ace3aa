//! Numbers as people read them.

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    match (number / 1000, number % 1000) {
        (0, low) => low.to_string(),
        (high, low) => format!("{},{low:03}", grouped(high)),
    }
}

/// To the digits that the margin supports, and with it.
pub fn estimate(value: f64, margin: Option<f64>) -> String {
    match margin.filter(|&margin| margin > 0.0) {
        Some(margin) => {
            let decimals = (1.0 - margin.log10().floor()).clamp(0.0, 12.0) as usize;
            format!("{value:.decimals$} ± {margin:.decimals$}")
        }
        None => rounded(value),
    }
}

/// To four decimals, or to three digits if it is smaller.
pub fn rounded(value: f64) -> String {
    if (1e-12..1e-3).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    match format!("{value:.4}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}
