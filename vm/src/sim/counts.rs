//! How often each value occurred, once the trials are over.

use ethnum::I256;

/// Counts are exact up to this many distinct values, and go into bins beyond.
pub const MAX_DISTINCT: usize = 1_000_000;

/// How often each value occurred. Values are [keys](crate::Kind::key).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Counts {
    pub trials: u64,
    /// The lowest key of each bin and its count, in ascending order.
    pub bins: Vec<(i128, u64)>,
    /// A bin is 2^`bin_bits` keys wide: the narrowest that leaves at most [`MAX_DISTINCT`].
    pub bin_bits: u32,
    /// The lowest and the highest key, whatever the bins.
    pub extremes: Option<(i128, i128)>,
    pub sum: I256,
    pub sum_of_squares: I256,
}

impl Counts {
    /// Counts from exact pairs of key and count, in any order.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (i128, u64)>) -> Self {
        let (mut counts, bins) = (Self::default(), Vec::from_iter(pairs));
        bins.iter().for_each(|&(key, count)| counts.add_to_totals(key, count));
        counts.bins = bins;
        counts.tidy();
        counts
    }

    /// The counts of several sets of trials together.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Self {
        let merged = parts.into_iter().reduce(|mut all, part| {
            all.add_totals(&part);
            all.bin_bits = all.bin_bits.max(part.bin_bits);
            all.bins.extend(part.bins);
            all.tidy();
            all
        });
        merged.unwrap_or_default()
    }

    /// Allows for a key in everything but the bins.
    pub(super) fn add_to_totals(&mut self, key: i128, count: u64) {
        let sum = I256::from(key) * I256::from(count);
        let (extremes, sum_of_squares) = (Some((key, key)), sum * I256::from(key));
        self.add_totals(&Self { trials: count, extremes, sum, sum_of_squares, ..Self::default() });
    }

    /// The same for many keys from `low` up, each with its count. It is much quicker for each,
    /// since it sums their distances from `low`, which need no 256-bit products.
    pub(super) fn add_all_to_totals(&mut self, low: i64, keys: impl Iterator<Item = (i64, u64)>) {
        // A square has 128 bits, so its halves are summed apart.
        let (mut trials, mut sum, mut squares_low, mut squares_high) = (0, 0u128, 0u128, 0u128);
        let (mut min, mut max) = (i64::MAX, i64::MIN);
        for (key, count) in keys {
            (min, max) = (min.min(key), max.max(key));
            let distance = u128::from(key.wrapping_sub(low) as u64);
            let square = distance * distance;
            trials += count;
            sum += distance * u128::from(count);
            squares_low += u128::from(square as u64) * u128::from(count);
            squares_high += (square >> 64) * u128::from(count);
        }
        let (origin, sum, count) = (I256::from(low), I256::from(sum), I256::from(trials));
        let squares = (I256::from(squares_high) << 64) + I256::from(squares_low);
        self.add_totals(&Self {
            trials,
            extremes: (trials > 0).then_some((min.into(), max.into())),
            sum: sum + count * origin,
            sum_of_squares: squares + 2 * origin * sum + count * origin * origin,
            ..Self::default()
        });
    }

    fn add_totals(&mut self, other: &Self) {
        self.trials += other.trials;
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
        if let Some((low, high)) = other.extremes {
            let (min, max) = self.extremes.unwrap_or((low, high));
            self.extremes = Some((min.min(low), max.max(high)));
        }
    }

    /// Makes proper bins of pairs that may be in any order, and may repeat a bin.
    pub(super) fn tidy(&mut self) {
        // This sort is quick on a few runs that are in order already.
        self.bins.sort_by_key(|&(key, _)| key);
        let bits = self.bin_bits.max(bits_needed(self.bins.iter().map(|&(key, _)| key)));
        self.bin_bits = bits;
        self.bins.iter_mut().for_each(|(key, _)| *key = *key >> bits << bits);
        self.bins.dedup_by(|(key, count), (earlier_key, earlier_count)| {
            let is_same = key == earlier_key;
            *earlier_count += if is_same { *count } else { 0 };
            is_same
        });
    }

    /// How many keys a bin holds, or `None` if each key has its own count.
    pub fn bin_width(&self) -> Option<i128> {
        (self.bin_bits > 0).then(|| 1 << self.bin_bits)
    }

    /// How many distinct values there are, up to [`MAX_DISTINCT`].
    pub(super) fn distinct(&self) -> usize {
        if self.bin_bits > 0 { MAX_DISTINCT } else { self.bins.len() }
    }

    /// In keys. The sums are integers, so the order of the trials cannot change the result.
    pub fn mean(&self) -> f64 {
        self.sum.as_f64() / self.trials as f64
    }

    /// In keys squared, with the number of trials as the divisor.
    pub fn variance(&self) -> f64 {
        let scaled = I256::from(self.trials) * self.sum_of_squares - self.sum * self.sum;
        scaled.as_f64() / (self.trials as f64).powi(2)
    }
}

/// The fewest low bits to drop from some ascending keys, to leave at most [`MAX_DISTINCT`] bins.
pub(super) fn bits_needed(keys: impl Iterator<Item = i128>) -> u32 {
    // Two neighbours share a bin once the highest bit in which they differ has been dropped.
    let mut merged_at = [0usize; i128::BITS as usize + 1];
    let (mut bins, mut earlier) = (0, None);
    for key in keys {
        if let Some(earlier) = earlier.replace(key) {
            merged_at[(i128::BITS - (key ^ earlier).leading_zeros()) as usize] += 1;
        }
        bins += 1;
    }
    let is_few_enough = |merged: &usize| {
        bins -= merged;
        bins <= MAX_DISTINCT
    };
    merged_at.iter().position(is_few_enough).expect("one bin is left in the end") as u32
}
