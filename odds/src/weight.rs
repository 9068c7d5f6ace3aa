//! Chances, as floats or as fractions. No listed chance comes of subtracting floats, so a far tail keeps its
//! relative accuracy.

use std::fmt::Debug;

use smallvec::SmallVec;

use crate::budget::{Memory, Steps};

/// One for each number of dice that show a face.
pub type Factors<W> = SmallVec<[W; 4]>;

pub trait Weight: Clone + Debug + PartialEq {
    /// Whether it is a fraction, of which nothing is ever rounded or cut off.
    const EXACT: bool;

    fn zero() -> Self;
    fn ratio(numerator: u64, denominator: u64) -> Self;
    fn is_zero(&self) -> bool;
    /// Unlike [`Weight::is_zero`], this is false of a float that is merely too small to use.
    fn is_impossible(&self) -> bool;
    /// Raises a float that is about to underflow, though not so far that it would be listed.
    fn keep_possible(&mut self);
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn power(&self, exponent: usize) -> Self;
    /// The chance on a condition that includes it. The result is only for reading.
    fn given(&self, condition: &Self) -> Self;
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
    /// `enough` or more, which ends the walk. There are at least `enough` dice.
    ///
    /// A float factor is a chance given the faces that remain, so it cannot overflow. A fraction
    /// leaves out the dice that show the rest until the walk ends, so it needs no division.
    fn walk_step(dice: usize, face: &Self, rest: &Self, enough: usize) -> (Factors<Self>, Self);

    /// The factor that ends a walk, in which `dice` dice are left to show faces that weigh `mass`.
    fn walk_end(mass: &Self, dice: usize) -> Self;

    fn one() -> Self {
        Self::ratio(1, 1)
    }

    /// A part of this chance, where that part is usually none.
    #[inline]
    fn share(&self, part: f64) -> f64 {
        if part > 0.0 { self.to_f64() * part } else { 0.0 }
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
    fn is_impossible(&self) -> bool {
        *self == 0.0
    }

    #[inline]
    fn keep_possible(&mut self) {
        *self = if *self > 0.0 { self.max(1e-298) } else { 0.0 };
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

    fn given(&self, condition: &Self) -> Self {
        (self / condition).min(1.0)
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn memory(&self) -> Memory {
        Memory::WORD
    }

    fn loop_cost(count: usize, _: Memory) -> Steps {
        Steps(1) + Steps(count) / 64
    }

    fn convolve_cost(a: &[Self], b: &[Self]) -> Steps {
        let [a_len, b_len] = [a, b].map(|weights| significant(weights).len());
        let (short, _) = shorter_first(a, b);
        let products = match is_level(short) {
            true => (a.len() + b.len()) * 3 * short.len().ilog2() as usize,
            false => a_len.saturating_mul(b_len),
        };
        Self::loop_cost(products, Memory::WORD) + Steps((a.len() + b.len()) / 8)
    }

    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self> {
        let mut out = vec![0.0; a.len() + b.len() - 1];
        let (short, long) = shorter_first(a, b);
        if is_level(short) {
            add_window_sums(&mut out, long, short.len());
            out.iter_mut().for_each(|sum| *sum *= short[0]);
            return out;
        }
        let used = significant(long);
        let (first, long) = (used.start, &long[used]);
        // Four rows at a time load and store each sum a quarter as often.
        let (fours, rest) = short.as_chunks::<4>();
        let fours = if long.len() >= MIN_BLOCKED_LEN { fours } else { &[] };
        let rest = if fours.is_empty() { short } else { rest };
        for (at, scales) in (first..).step_by(4).zip(fours) {
            add_four_rows(
                &mut out[at..],
                scales.map(|it| if it.is_zero() { 0.0 } else { it }),
                long,
            );
        }
        for (at, &scale) in (first + 4 * fours.len()..).zip(rest).filter(|(_, it)| !it.is_zero()) {
            out[at..].iter_mut().zip(long).for_each(|(sum, weight)| *sum += scale * weight);
        }
        out
    }

    fn walk_start(mass: &Self, dice: usize) -> Self {
        mass.power(dice)
    }

    fn walk_end(_: &Self, _: usize) -> Self {
        1.0
    }

    #[inline]
    fn walk_step(dice: usize, face: &Self, rest: &Self, enough: usize) -> (Factors<Self>, Self) {
        // With no other face left, every die shows this one. If its chance has underflowed too,
        // any outcome will do, since the walk then gets this far with no chance.
        if *rest == 0.0 {
            return (Factors::from_elem(0.0, enough), 1.0);
        }
        // These are binomial chances. They are found outwards from the likeliest count, so that
        // only what is negligible underflows, and are scaled to add up to 1 afterwards.
        let mode = (((dice + 1) as f64 * face / (face + rest)) as usize).min(dice);
        let (mut few, mut many, mut total) = (Factors::from_elem(0.0, enough), 0.0, 0.0);
        let slots = few.as_mut_slice();
        let mut record = |count: usize, weight: f64| {
            match slots.get_mut(count) {
                Some(slot) => *slot = weight,
                None => many += weight,
            }
            total += weight;
        };
        record(mode, 1.0);
        let mut weight = 1.0;
        for count in mode + 1..=dice {
            weight *= (dice - count + 1) as f64 / count as f64 * (face / rest);
            record(count, weight);
            if weight.is_zero() {
                break;
            }
        }
        let mut weight = 1.0;
        for count in (0..mode).rev() {
            weight *= (count + 1) as f64 / (dice - count) as f64 * (rest / face);
            record(count, weight);
            if weight.is_zero() {
                break;
            }
        }
        few.iter_mut().for_each(|weight| *weight /= total);
        (few, many / total)
    }
}

/// What is left of 1, or 0 if that may be only rounding. Unlike any other chance, a small one
/// has lost digits.
pub(crate) fn complement(chance: f64) -> f64 {
    const ROUNDING: f64 = 1e-13;
    if 1.0 - chance > ROUNDING { 1.0 - chance } else { 0.0 }
}

/// With fewer weights than this, the ends of four rows cost more than their middle saves.
const MIN_BLOCKED_LEN: usize = 16;

/// Adds some weights four times, each time by its own scale and one place further on.
fn add_four_rows(out: &mut [f64], scales: [f64; 4], weights: &[f64]) {
    if scales == [0.0; 4] {
        return;
    }
    let ([a, b, c, d], len) = (scales, weights.len());
    let rows = weights[3..].iter().zip(&weights[2..]).zip(&weights[1..]).zip(weights);
    for (sum, (((w, x), y), z)) in out[3..].iter_mut().zip(rows) {
        *sum += (a * w + b * x) + (c * y + d * z);
    }
    for (row, scale) in scales.into_iter().enumerate() {
        for at in (0..3 - row).chain(len - row..len) {
            out[row + at] += scale * weights[at];
        }
    }
}

fn shorter_first<'a>(a: &'a [f64], b: &'a [f64]) -> (&'a [f64], &'a [f64]) {
    if a.len() < b.len() { (a, b) } else { (b, a) }
}

/// Whether they are all equal, as for a plain die, and enough for that to be worth using.
fn is_level(weights: &[f64]) -> bool {
    weights.len() >= 24 && weights.iter().all(|weight| *weight == weights[0])
}

/// Adds to each place the sum of the `width` weights that end there. There are at least that many.
///
/// A running sum would have to subtract. Instead the sums of 1, 2, 4 … neighbours are made from
/// each other, and those that make up the width are added side by side.
fn add_window_sums(out: &mut [f64], weights: &[f64], width: usize) {
    let (mut sums, mut doubled, mut covered) = (weights.to_vec(), Vec::with_capacity(out.len()), 0);
    for span in (0..=width.ilog2()).map(|bit| 1 << bit) {
        if width & span != 0 {
            out[covered..].iter_mut().zip(&sums).for_each(|(total, sum)| *total += sum);
            covered += span;
        }
        if covered < width {
            doubled.clear();
            doubled.extend_from_slice(&sums[..span]);
            doubled.extend(sums[span..].iter().zip(&sums).map(|(a, b)| a + b));
            doubled.extend_from_slice(&sums[sums.len() - span..]);
            std::mem::swap(&mut sums, &mut doubled);
        }
    }
}

/// From the first weight that has not underflowed to the last.
fn significant(weights: &[f64]) -> std::ops::Range<usize> {
    let counts = |weight: &f64| !weight.is_zero();
    weights.iter().position(counts).unwrap_or(0)
        ..weights.iter().rposition(counts).map_or(0, |last| last + 1)
}
