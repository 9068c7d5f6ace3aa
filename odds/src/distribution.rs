//! The answer for one value: its chances, its extremes and its moments.

use dicevm_compiler::ir::Kind;

use crate::Weight;
use crate::dist::Dist;

/// Below this, a float may have lost digits to underflow.
const MIN_CHANCE: f64 = 1e-280;

/// The distribution of one value, or of the first entry of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct Distribution<W> {
    pub kind: Kind,
    /// By [key](Kind::key), in ascending order. The key of a text is its index in the IR.
    pub pmf: Vec<(i128, W)>,
    /// The lowest and the highest key, even if they are too unlikely for a float.
    pub extremes: (i128, i128),
    pub mean: f64,
    pub variance: f64,
    /// At least the chance that is left out.
    pub truncated: f64,
}

impl<W: Weight> Distribution<W> {
    /// Values that are not `settled` are left out of the list and added to `truncated`. They still
    /// count towards the moments, which they make more accurate. The chances have been divided by
    /// `kept`.
    pub(crate) fn new(
        kind: Kind,
        dist: Dist<i128, W>,
        settled: impl Fn(i128, f64) -> bool,
        mut truncated: f64,
        kept: f64,
    ) -> Self {
        let chances = as_floats(&dist.items);
        let (mean, variance) = moments(kind, &dist.items, &chances);
        let mut pmf = Vec::with_capacity(dist.items.len());
        let mut extremes = (i128::MAX, i128::MIN);
        for ((key, weight), chance) in dist.items.into_iter().zip(chances) {
            if !settled(key, chance) {
                truncated += chance;
                continue;
            }
            extremes = (extremes.0.min(key), key);
            if W::EXACT || chance * kept >= MIN_CHANCE {
                pmf.push((key, weight));
            }
        }
        Self { kind, pmf, extremes, mean, variance, truncated }
    }

    /// Whether values between the extremes could have this mean and this variance.
    pub(crate) fn is_consistent(&self) -> bool {
        let unit = f64::from(self.kind.keys_per_unit());
        let (low, high) = self.extremes;
        let width = (high - low) as f64 / unit;
        (low as f64 / unit..=high as f64 / unit).contains(&self.mean)
            && self.variance <= width * width
    }

    /// Takes the mean and the variance from the listed values alone.
    pub(crate) fn drop_unlisted_from_moments(&mut self) {
        (self.mean, self.variance) = moments(self.kind, &self.pmf, &as_floats(&self.pmf));
    }
}

fn as_floats<W: Weight>(pmf: &[(i128, W)]) -> Vec<f64> {
    pmf.iter().map(|(_, weight)| weight.to_f64()).collect()
}

/// The mean and the variance. `chances` are the weights as floats, which take long to get from
/// large fractions.
fn moments<W>(kind: Kind, pmf: &[(i128, W)], chances: &[f64]) -> (f64, f64) {
    // Measured from the likeliest value, so that a large offset costs no digits.
    let likeliest = pmf.iter().zip(chances).max_by(|a, b| a.1.total_cmp(b.1));
    let mode = likeliest.map_or(0, |((key, _), _)| *key);
    // Converting 128 bits takes many times as long as converting 64.
    let as_float =
        |offset: i128| i64::try_from(offset).map_or_else(|_| wide(offset), |it| it as f64);
    let offsets = || pmf.iter().map(|(key, _)| as_float(key - mode)).zip(chances);
    let shift: f64 = offsets().map(|(offset, chance)| offset * chance).sum();
    let variance: f64 = offsets().map(|(offset, chance)| (offset - shift).powi(2) * chance).sum();
    let unit = f64::from(kind.keys_per_unit());
    ((as_float(mode) + shift) / unit, variance / (unit * unit))
}

#[cold]
#[inline(never)]
fn wide(number: i128) -> f64 {
    number as f64
}
