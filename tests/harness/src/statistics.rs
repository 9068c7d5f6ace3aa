//! Pearson's chi-square test.

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Counts are wrong if chance alone would put them this far out less than once in a million times.
pub const SIGNIFICANCE: f64 = 1e-6;

/// The test is only accurate if every cell expects about this many.
pub const MIN_EXPECTED: f64 = 20.0;

/// The chance that true counts would be at least this far from what is expected. Neighbouring
/// cells are joined until each expects `min_expected`.
pub fn p_value(
    observed_and_expected: impl IntoIterator<Item = (f64, f64)>,
    min_expected: f64,
) -> f64 {
    let mut cells = vec![(0.0, 0.0)];
    for (observed, expected) in observed_and_expected {
        if cells.last().unwrap().1 >= min_expected {
            cells.push((0.0, 0.0));
        }
        let cell = cells.last_mut().unwrap();
        *cell = (cell.0 + observed, cell.1 + expected);
    }
    if let [.., before, last] = &mut cells[..]
        && last.1 < min_expected
    {
        *before = (before.0 + last.0, before.1 + last.1);
        cells.pop();
    }
    let statistic: f64 =
        cells.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    ChiSquared::new((cells.len() - 1).max(1) as f64).unwrap().sf(statistic)
}

/// The chance that two samples of the same size, from one distribution, would be at least this far
/// apart. Neighbouring cells are joined until each holds `min_count` from both together.
pub fn p_value_of_two(counts: impl IntoIterator<Item = [u64; 2]>, min_count: f64) -> f64 {
    // The statistic sums (a - b)^2 / (a + b), which is Pearson's for 2a observed and a + b expected.
    p_value(counts.into_iter().map(|[a, b]| (2.0 * a as f64, (a + b) as f64)), min_count)
}
