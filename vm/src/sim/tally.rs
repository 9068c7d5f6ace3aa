//! Counts of an output's values, in memory that does not grow with the trials.

use ethnum::I256;
use foldhash::HashMap;

use super::bins::Bins;
use crate::Kind;
use crate::batch::{BLOCK, Lane, SimdLevel};
use crate::word::{self, Word};

/// Counts are exact up to this many distinct values, and go into bins beyond.
pub const MOST_DISTINCT: usize = 1_000_000;

/// The most distinct values in all outputs together. One that is in bins has [`MOST_DISTINCT`].
pub(super) const MOST_IN_ALL: usize = 4 * MOST_DISTINCT;

/// How often each value occurred. Values are [keys](Kind::key).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Counts {
    pub trials: u64,
    /// The lowest key of each bin and its count, in ascending order.
    pub bins: Vec<(i128, u64)>,
    /// A bin is 2^`bin_bits` keys wide: the narrowest that leaves at most [`MOST_DISTINCT`].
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

    /// How many distinct values there are, up to [`MOST_DISTINCT`].
    pub(super) fn distinct(&self) -> usize {
        if self.bin_bits > 0 { MOST_DISTINCT } else { self.bins.len() }
    }

    /// In keys. Integer sums keep it free of the order of the trials.
    pub fn mean(&self) -> f64 {
        self.sum.as_f64() / self.trials as f64
    }

    /// Of the trials themselves (divided by n), in keys squared.
    pub fn variance(&self) -> f64 {
        let scaled = I256::from(self.trials) * self.sum_of_squares - self.sum * self.sum;
        scaled.as_f64() / (self.trials as f64).powi(2)
    }
}

/// Counts of any keys. `totals.bins` stays empty until the end.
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
        totals.extremes =
            totals.extremes.into_iter().chain(extremes).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    fn add_to_bin(&mut self, key: i128, count: u64) {
        *self.bins.entry(key >> self.totals.bin_bits).or_default() += count;
        while self.bins.len() > MOST_DISTINCT {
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
    widest: u64,
    sparse: Sparse,
}

impl Tally {
    pub fn new(kind: Kind, simd: SimdLevel, outputs: usize) -> Self {
        let widest = ((2 << 20) / outputs as u64).clamp(1, 1 << 20);
        Self { kind, simd, base: 0, dense: Bins::new(outputs), widest, sparse: Sparse::default() }
    }

    /// At most what [`Counts::distinct`] will be.
    #[inline]
    pub fn scattered(&self) -> usize {
        self.sparse.bins.len().max(self.sparse.totals.distinct())
    }

    #[inline]
    pub fn add_word(&mut self, word: Word) {
        let key = self.kind.key(word);
        match i64::try_from(key) {
            Ok(key) if self.covers(key, key) => self.dense.add(key.abs_diff(self.base) as usize),
            _ => self.sparse.add(key, 1),
        }
    }

    pub fn add_words<L: Lane>(&mut self, words: &[L]) {
        let (low, high) = self.simd.range(words);
        let fine = |word: L| word::to_real(word.word()).abs() < word::COARSE;
        if self.kind != Kind::Real && self.covers(low.word(), high.word()) {
            let [first, last] = [low, high].map(|key| key.word().abs_diff(self.base) as usize);
            self.dense.add_block(self.simd, words, L::wrap(self.base), first..=last);
        } else if self.kind == Kind::Real && fine(low) && fine(high) {
            let mut keys = [0; BLOCK];
            fearless_simd::dispatch!(self.simd.0, _ => {
                for (key, real) in keys.iter_mut().zip(words) {
                    *key = word::fine_hundredths(real.word());
                }
            });
            self.kind = Kind::Integer;
            self.add_words(&keys[..words.len()]);
            self.kind = Kind::Real;
        } else {
            words.iter().for_each(|word| self.add_word(word.word()));
        }
    }

    /// Whether the array counts all these keys, after growing if it may.
    #[inline]
    fn covers(&mut self, low: i64, high: i64) -> bool {
        (low >= self.base && high.abs_diff(self.base) < self.dense.len() as u64)
            || self.grow(low, high)
    }

    #[cold]
    fn grow(&mut self, low: i64, high: i64) -> bool {
        if self.dense.len() == 0 {
            self.base = low;
        }
        let last = self.base + (self.dense.len().max(1) as i64 - 1);
        let Some(room) = (self.widest - 1).checked_sub(high.max(last).abs_diff(low.min(self.base)))
        else {
            return false;
        };
        // Overshoot, or a creeping range would be copied at every step.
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
        for (offset, &count) in
            self.dense.counts().iter().enumerate().filter(|&(_, &count)| count > 0)
        {
            self.sparse.add(i128::from(self.base) + offset as i128, count);
        }
        self.sparse.finish()
    }
}
