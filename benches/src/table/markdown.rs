//! Writes tables as Markdown.

use dicevm_benches::measure::{Contender, geometric_mean, lowest, race};

pub fn heading(cells: &[String]) {
    println!("| {} |\n|---{}|", cells.join(" | "), "|--:".repeat(cells.len() - 1));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

pub fn number(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

pub fn ratio(value: f64) -> String {
    if value < 1.0 { format!("{}x", number(value)) } else { format!("{value:.1}x") }
}

/// A ratio that is near enough to its target for the second decimal to matter.
pub fn fine_ratio(value: f64) -> String {
    format!("{value:.2}x")
}

/// The last two rows of a table. Each measured row has `times` cells, and then its ratios.
pub fn mean_and_lowest(times: usize, ratios: &[impl AsRef<[f64]>], show: fn(f64) -> String) {
    let Some(first) = ratios.first() else { return };
    let columns: Vec<Vec<f64>> = (0..first.as_ref().len())
        .map(|column| ratios.iter().map(|row| row.as_ref()[column]).collect())
        .collect();
    let blanks = || vec![String::new(); times].into_iter();
    row("geometric mean", blanks().chain(columns.iter().map(|all| show(geometric_mean(all)))));
    row("lowest", blanks().chain(columns.iter().map(|all| show(lowest(all)))));
}

/// Prints the times of two contenders and their ratio, which it returns.
pub fn pair(name: &str, rival: Contender<'_>, ours: Contender<'_>) -> f64 {
    let times = race(vec![rival, ours]);
    let ratio = times[0] / times[1];
    row(&format!("`{name}`"), [number(times[0]), number(times[1]), fine_ratio(ratio)]);
    ratio
}
