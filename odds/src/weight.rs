//! Chances, as floats or as fractions. No algorithm subtracts floats, so a far tail keeps its
//! relative accuracy.

use std::fmt::Debug;

use crate::budget::{Memory, Steps};

pub trait Weight: Clone + Debug + PartialEq {
    /// Whether it is a fraction, of which nothing is ever rounded or cut off.
    const EXACT: bool;

    fn zero() -> Self;
    fn ratio(numerator: u64, denominator: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn power(&self, exponent: usize) -> Self;
    fn to_f64(&self) -> f64;

    fn memory(&self) -> Memory;

    /// The steps that `count` multiply-adds take in a plain loop, on weights of this size.
    fn loop_cost(count: usize, size: Memory) -> Steps;

    /// The steps that [`Weight::convolve`] takes.
    fn convolve_cost(a: &[Self], b: &[Self]) -> Steps;

    /// The chances of a sum, where those of each term are listed for consecutive values.
    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self>;

    /// Where a walk over faces starts, for `dice` dice whose faces weigh `mass` in all.
    fn walk_start(mass: &Self, dice: usize) -> Self;

    /// One step of that walk, where each of `dice` dice shows either this face or one of the
    /// `rest`. It gives a factor for each of 0 to `enough - 1` dice showing the face, and one for
    /// `enough` or more, which ends the walk.
    ///
    /// A float factor is a chance given the faces that remain, so it cannot overflow. A fraction
    /// leaves out the dice that show the rest until the walk ends, so it needs no division.
    fn walk_step(dice: usize, face: &Self, rest: &Self, enough: usize) -> (Vec<Self>, Self);

    /// The factor that ends a walk, in which `dice` dice are left to show faces that weigh `mass`.
    fn walk_end(mass: &Self, dice: usize) -> Self;

    fn one() -> Self {
        Self::ratio(1, 1)
    }

    fn sum<'a>(weights: impl IntoIterator<Item = &'a Self>) -> Self
    where
        Self: 'a,
    {
        let mut sum = Self::zero();
        weights.into_iter().for_each(|weight| sum.add(weight));
        sum
    }

    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        self.add(&a.times(b));
    }
}

impl Weight for f64 {
    const EXACT: bool = false;

    fn zero() -> Self {
        0.0
    }

    fn ratio(numerator: u64, denominator: u64) -> Self {
        numerator as f64 / denominator as f64
    }

    /// Products of anything smaller would be subnormal, which is slow and inexact.
    #[inline]
    fn is_zero(&self) -> bool {
        *self < 1e-305
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn power(&self, exponent: usize) -> Self {
        self.powf(exponent as f64)
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn memory(&self) -> Memory {
        Memory::WORD
    }

    fn loop_cost(count: usize, _: Memory) -> Steps {
        Steps(1 + count / 64)
    }

    fn convolve_cost(a: &[Self], b: &[Self]) -> Steps {
        let [a_len, b_len] = [a, b].map(|weights| significant(weights).len());
        Self::loop_cost(a_len.saturating_mul(b_len), Memory::WORD) + Steps((a.len() + b.len()) / 8)
    }

    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self> {
        let mut out = vec![0.0; a.len() + b.len() - 1];
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let used = significant(long);
        for (at, &scale) in short.iter().enumerate().filter(|(_, scale)| !scale.is_zero()) {
            out[at + used.start..]
                .iter_mut()
                .zip(&long[used.clone()])
                .for_each(|(sum, weight)| *sum += scale * weight);
        }
        out
    }

    fn walk_start(mass: &Self, dice: usize) -> Self {
        mass.power(dice)
    }

    fn walk_end(_: &Self, _: usize) -> Self {
        1.0
    }

    fn walk_step(dice: usize, face: &Self, rest: &Self, enough: usize) -> (Vec<Self>, Self) {
        // Where all the chances that remain have underflowed, they have no ratio. Any outcome will
        // do, since the walk gets this far with no chance either.
        if face + rest == 0.0 {
            return (vec![0.0; enough], 1.0);
        }
        // These are binomial chances. They are found outwards from the likeliest count, so that
        // only what is negligible underflows, and are scaled to add up to 1 afterwards.
        let mode = (((dice + 1) as f64 * face / (face + rest)) as usize).min(dice);
        let (mut few, mut many) = (vec![0.0; enough], 0.0);
        let mut record =
            |count: usize, weight: f64| *few.get_mut(count).unwrap_or(&mut many) += weight;
        record(mode, 1.0);
        let mut weight = 1.0;
        for count in mode + 1..=dice {
            weight = weight * (dice - count + 1) as f64 / count as f64 * (face / rest);
            record(count, weight);
            if weight.is_zero() {
                break;
            }
        }
        let mut weight = 1.0;
        for count in (0..mode).rev() {
            weight = weight * (count + 1) as f64 / (dice - count) as f64 * (rest / face);
            record(count, weight);
            if weight.is_zero() {
                break;
            }
        }
        let total = few.iter().sum::<f64>() + many;
        (few.into_iter().map(|weight| weight / total).collect(), many / total)
    }
}

/// From the first weight that has not underflowed to the last.
fn significant(weights: &[f64]) -> std::ops::Range<usize> {
    let counts = |weight: &f64| !weight.is_zero();
    weights.iter().position(counts).unwrap_or(0)
        ..weights.iter().rposition(counts).map_or(0, |last| last + 1)
}
