//! The few figures that stand for a whole distribution of numbers.

use super::comparable::Extent;
use crate::{Summary, Value};

pub(super) const PERCENTILES: [u8; 5] = [5, 25, 50, 75, 95];

/// They take little room, so a sweep can keep them for every setting.
#[derive(Debug, Clone)]
pub(super) struct Statistics {
    pub mean: f64,
    /// `None` if there is none to show: the odds are exact, or the trials all agree.
    pub margin: Option<f64>,
    /// Whether it was simulated, and every trial gave the same value.
    pub trials_agree: bool,
    pub deviation: f64,
    pub min: Value,
    pub max: Value,
    /// The values at [`PERCENTILES`].
    pub percentiles: [Value; 5],
    pub extent: Extent,
}

impl Statistics {
    /// `None` for a text, or if there were no trials.
    pub fn of(summary: &Summary) -> Option<Self> {
        let (min, max) = summary.min().zip(summary.max())?;
        let percentile = |percent: u8| summary.quantile(f64::from(percent) / 100.0);
        let percentiles: Option<Vec<_>> = PERCENTILES.into_iter().map(percentile).collect();
        Some(Self {
            mean: summary.mean(),
            margin: summary.margin_of_error().filter(|&margin| margin > 0.0),
            trials_agree: summary.trials().is_some() && min == max,
            deviation: summary.standard_deviation(),
            min,
            max,
            percentiles: percentiles?.try_into().ok()?,
            extent: Extent::of(summary)?,
        })
    }

    /// The value at one of [`PERCENTILES`], as a float.
    pub fn percentile(&self, percent: u8) -> f64 {
        let index = PERCENTILES.partition_point(|&own| own < percent);
        self.percentiles[index].as_f64().unwrap_or_default()
    }
}
