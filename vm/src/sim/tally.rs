//! Counts of an output's values, in memory that does not grow with the trials.
//!
//! Most rolls have few values, close together, so a thread counts them in an array that grows to
//! cover them. A value too far from the others goes in a hash map. For `d6 + (d2-1)*10000000`, the
//! array counts whichever six values it meets first, and the map counts the other six. If the map
//! passes a million entries, its keys are put in bins, which double in width until they fit.

use ethnum::I256;
use foldhash::HashMap;

use super::BLOCK;
use super::bins::Bins;
use crate::Kind;
use crate::batch::{Lane, SimdLevel};
use crate::word::{self, Word};

/// Counts are exact up to this many distinct values, and go into bins beyond.
pub const MAX_DISTINCT: usize = 1_000_000;

/// The most distinct values in all outputs together. An output in bins counts as [`MAX_DISTINCT`].
pub(super) const MAX_DISTINCT_IN_ALL: usize = 4 * MAX_DISTINCT;

/// The longest array of counts for one output, and for all of a thread's outputs together.
const MAX_DENSE_LEN: u64 = 1 << 20;
const MAX_DENSE_LEN_IN_ALL: u64 = 2 << 20;

/// How often each value occurred. Values are [keys](Kind::key).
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
        let mut sparse = Sparse::default();
        pairs.into_iter().for_each(|(key, count)| sparse.add(key, count));
        sparse.finish()
    }

    /// The counts of several sets of trials together.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut sparse = Sparse::default();
        parts.into_iter().for_each(|part| sparse.merge(part));
        sparse.finish()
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

/// Counts of any keys, in a hash map. `totals.bins` stays empty until [`Sparse::finish`].
#[derive(Default)]
struct Sparse {
    bins: HashMap<i128, u64>,
    totals: Counts,
}

impl Sparse {
    fn add(&mut self, key: i128, count: u64) {
        let sum = I256::from(key) * I256::from(count);
        self.add_totals(count, Some((key, key)), sum, sum * I256::from(key));
        self.add_to_bin(key, count);
    }

    fn add_totals(
        &mut self,
        trials: u64,
        extremes: Option<(i128, i128)>,
        sum: I256,
        squares: I256,
    ) {
        let totals = &mut self.totals;
        totals.trials += trials;
        totals.sum += sum;
        totals.sum_of_squares += squares;
        if let Some((low, high)) = extremes {
            let (min, max) = totals.extremes.unwrap_or((low, high));
            totals.extremes = Some((min.min(low), max.max(high)));
        }
    }

    fn add_to_bin(&mut self, key: i128, count: u64) {
        *self.bins.entry(key >> self.totals.bin_bits).or_default() += count;
        while self.bins.len() > MAX_DISTINCT {
            self.widen_bins(1);
        }
    }

    fn widen_bins(&mut self, bits: u32) {
        self.totals.bin_bits += bits;
        for (bin, count) in self.bins.drain().collect::<Vec<_>>() {
            *self.bins.entry(bin >> bits).or_default() += count;
        }
    }

    fn merge(&mut self, other: Counts) {
        if other.bin_bits > self.totals.bin_bits {
            self.widen_bins(other.bin_bits - self.totals.bin_bits);
        }
        self.add_totals(other.trials, other.extremes, other.sum, other.sum_of_squares);
        other.bins.into_iter().for_each(|(key, count)| self.add_to_bin(key, count));
    }

    fn finish(self) -> Counts {
        let bits = self.totals.bin_bits;
        let mut bins: Vec<_> =
            self.bins.into_iter().map(|(bin, count)| (bin << bits, count)).collect();
        bins.sort_unstable();
        Counts { bins, ..self.totals }
    }
}

/// One thread's counts: an array for the keys near the first ones seen, and a map for the rest.
pub(super) struct Tally {
    kind: Kind,
    simd: SimdLevel,
    /// The key that the first bin of `dense` counts.
    base: i64,
    dense: Bins,
    max_dense_len: u64,
    sparse: Sparse,
}

impl Tally {
    /// For one of a program's `outputs`, which share the limits on memory.
    pub fn new(kind: Kind, simd: SimdLevel, outputs: usize) -> Self {
        let max_dense_len = (MAX_DENSE_LEN_IN_ALL / outputs as u64).clamp(1, MAX_DENSE_LEN);
        Self {
            kind,
            simd,
            base: 0,
            dense: Bins::new(outputs),
            max_dense_len,
            sparse: Sparse::default(),
        }
    }

    /// How many distinct values the map holds. [`Counts::distinct`] will be at least this.
    #[inline]
    pub fn sparse_len(&self) -> usize {
        self.sparse.bins.len().max(self.sparse.totals.distinct())
    }

    #[inline]
    pub fn add_word(&mut self, word: Word) {
        self.add_key(self.kind.key(word));
    }

    pub fn add_words<L: Lane + Ord>(&mut self, words: &[L]) {
        match self.kind {
            Kind::Integer | Kind::Boolean => self.add_keys(words),
            Kind::Real => self.add_reals(words),
        }
    }

    fn add_reals<L: Lane + Ord>(&mut self, words: &[L]) {
        // Only reals that are small enough can be rounded to hundredths in vectors.
        let (low, high) = self.simd.range(words);
        let is_small = |word: L| word::to_real(word.word()).abs() < word::COARSE;
        if !(is_small(low) && is_small(high)) {
            return words.iter().for_each(|word| self.add_word(word.word()));
        }
        let mut keys = [0; BLOCK];
        fearless_simd::dispatch!(self.simd.0, _ => {
            for (key, real) in keys.iter_mut().zip(words) {
                *key = word::fine_hundredths(real.word());
            }
        });
        self.add_keys(&keys[..words.len()]);
    }

    fn add_keys<L: Lane + Ord>(&mut self, keys: &[L]) {
        let (low, high) = self.simd.range(keys);
        if self.covers(low.word(), high.word()) {
            let [first, last] = [low, high].map(|key| key.word().abs_diff(self.base) as usize);
            self.dense.add_block(self.simd, keys, L::from_word(self.base), first..=last);
        } else {
            keys.iter().for_each(|key| self.add_key(key.word().into()));
        }
    }

    #[inline]
    fn add_key(&mut self, key: i128) {
        match i64::try_from(key) {
            Ok(key) if self.covers(key, key) => self.dense.add(key.abs_diff(self.base) as usize),
            _ => self.sparse.add(key, 1),
        }
    }

    /// Whether the array counts all these keys, after growing if it may.
    #[inline]
    fn covers(&mut self, low: i64, high: i64) -> bool {
        (low >= self.base && high.abs_diff(self.base) < self.dense.len() as u64)
            || self.grow(low, high)
    }

    /// Returns false, and does not grow, if the array would pass its limit.
    #[cold]
    fn grow(&mut self, low: i64, high: i64) -> bool {
        if self.dense.len() == 0 {
            self.base = low;
        }
        let last = self.base + (self.dense.len().max(1) as i64 - 1);
        let span = high.max(last).abs_diff(low.min(self.base));
        let Some(room) = (self.max_dense_len - 1).checked_sub(span) else { return false };
        // Growing by more than is needed saves copying the array for each new extreme.
        let slack = (room / 2).min(self.dense.len() as u64 / 2) as i64;
        let base = if low < self.base { low.saturating_sub(slack) } else { self.base };
        let last = if high > last { high.saturating_add(slack) } else { last };
        self.dense.grow(self.base.abs_diff(base) as usize, last.abs_diff(base) as usize + 1);
        self.base = base;
        true
    }

    pub fn merge(&mut self, other: Self) {
        self.sparse.merge(other.finish());
    }

    pub fn finish(mut self) -> Counts {
        for (key, &count) in (i128::from(self.base)..).zip(self.dense.counts()) {
            if count > 0 {
                self.sparse.add(key, count);
            }
        }
        self.sparse.finish()
    }
}
