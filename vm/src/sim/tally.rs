//! Counts of an output's values, in memory that does not grow with the trials.
//!
//! Most rolls have few values, close together, so a thread counts them in an array that grows to
//! cover them. A value too far from the others goes in a hash map. For `d6 + (d2-1)*10000000`, the
//! array counts whichever six values it meets first, and the map counts the other six.
//!
//! If the map is in use and there are too many distinct values, they are put in bins, which double
//! in width until they are few enough. From then on the array and the map count bins, so even the
//! values of `d4000000000` end up in the array.

use std::sync::Arc;

use foldhash::HashMap;

use super::bins::Bins;
use super::counts::{Counts, MAX_DISTINCT, bits_needed};
use crate::Kind;
use crate::batch::{Lane, OutputColumn, Pass, STRIDE, SimdLevel, Table, Values};
use crate::word::{self, Word};

/// The most distinct values in all outputs together. An output in bins counts as [`MAX_DISTINCT`].
pub(super) const MAX_DISTINCT_IN_ALL: usize = 4 * MAX_DISTINCT;

/// The most bins in the arrays of all of a thread's outputs together.
const MAX_DENSE_LEN_IN_ALL: u64 = 1 << 22;

/// An array of this many bins is always worth having. A longer one takes milliseconds to set up and
/// to read, so it waits until there are many values in the map, or many trials.
const SHORT_DENSE_LEN: u64 = 1 << 16;
const DENSE_BINS_PER_SPARSE_VALUE: u64 = 256;

/// Finding how many distinct values there are is slow, so it waits until the map has this many.
const FIRST_CHECK: usize = 1 << 16;

/// One thread's counts: an array for the keys near the first ones seen, and a map for the rest.
pub(super) struct Tally {
    kind: Kind,
    /// With a table, it counts the table's keys, and looks them up at the end.
    table: Option<Arc<Table>>,
    /// Those of the column. Once a block has reached both, there is no need to look for its extremes.
    bounds: (Word, Word),
    reaches_bounds: bool,
    simd: SimdLevel,
    outputs: usize,
    rounds_quickly: bool,
    /// The bin that the first place of `dense` counts. A bin is a key, less its low `bin_bits`.
    base: i64,
    dense: Bins,
    sparse: HashMap<i128, u64>,
    /// How many values have come in blocks.
    trials: u64,
    /// The length of `sparse` at which to look for too many distinct values.
    next_check: usize,
    /// All that was counted before the bins last widened. Once they have, bins no longer tell the
    /// sums, so these also cover everything since.
    settled: Counts,
}

impl Tally {
    /// For one of a program's `outputs`, which share the limits on memory.
    pub fn new(
        kind: Kind,
        OutputColumn { table, bounds }: OutputColumn,
        simd: SimdLevel,
        outputs: usize,
    ) -> Self {
        Self {
            kind,
            table,
            bounds,
            reaches_bounds: false,
            simd,
            outputs,
            rounds_quickly: true,
            base: 0,
            dense: Bins::new(simd, outputs),
            sparse: HashMap::default(),
            trials: 0,
            next_check: FIRST_CHECK,
            settled: Counts::default(),
        }
    }

    pub fn table(&self) -> Option<&Table> {
        self.table.as_deref()
    }

    /// How many distinct values take memory of their own. [`Counts::distinct`] will be at least this.
    #[inline]
    pub fn sparse_len(&self) -> usize {
        match self.table {
            Some(_) => 0,
            None if self.settled.bin_bits > 0 => MAX_DISTINCT,
            None => self.sparse.len().min(MAX_DISTINCT),
        }
    }

    #[inline]
    pub fn add_word(&mut self, word: Word) {
        let key = if self.table.is_some() { word.into() } else { self.kind.key(word) };
        if self.settled.bin_bits > 0 {
            self.settled.add_to_totals(key, 1);
        }
        self.add_to_bin(key >> self.settled.bin_bits);
        self.widen_if_too_many();
    }

    pub fn add_block(&mut self, values: Values<'_>) {
        let are_keys = self.table.is_some() || self.kind != Kind::Real;
        match values {
            Values::I8(keys) if are_keys => self.add_keys(keys),
            Values::I16(keys) if are_keys => self.add_keys(keys),
            Values::I32(keys) if are_keys => self.add_keys(keys),
            Values::I64(keys) if are_keys => self.add_keys(keys),
            Values::F64(reals) if !are_keys && self.add_small_reals(reals) => {}
            _ => {
                let mut words = Vec::new();
                values.append_words(self.simd, None, &mut words);
                words.into_iter().for_each(|word| self.add_word(word));
            }
        }
    }

    /// Rounds reals to hundredths in vectors, and counts those. Returns `false`, having done nothing,
    /// unless they are whole strides, and small enough.
    fn add_small_reals(&mut self, reals: &[f64]) -> bool {
        if !reals.len().is_multiple_of(STRIDE) {
            return false;
        }
        let quickly = |real| word::quick_hundredths(real).unwrap_or(i32::MAX);
        let exactly = |real: f64| {
            if real.abs() < word::COARSE { word::fine_hundredths(real.word()) } else { i64::MAX }
        };
        // An output that the quick way gives up on once, such as eighths, is likely to stay so.
        self.rounds_quickly = self.rounds_quickly && self.add_rounded(reals, i32::MAX, quickly);
        self.rounds_quickly || self.add_rounded(reals, i64::MAX, exactly)
    }

    /// Counts the key of each real, unless `key` gives up on one by returning `none`.
    fn add_rounded<L: Lane + Ord>(
        &mut self,
        reals: &[f64],
        none: L,
        key: impl Fn(f64) -> L,
    ) -> bool {
        let keys = &mut vec![L::default(); reals.len()][..];
        Pass { simd: self.simd, len: reals.len() }.map(keys, reals, key);
        let (low, high) = self.simd.range(keys);
        if high != none {
            self.add_keys_between(keys, low.word(), high.word());
        }
        high != none
    }

    fn add_keys<L: Lane + Ord>(&mut self, keys: &[L]) {
        let (mut low, mut high) = self.bounds;
        if !self.reaches_bounds {
            let extremes = self.simd.range(keys);
            (low, high) = (extremes.0.word(), extremes.1.word());
            self.reaches_bounds = (low, high) == self.bounds;
        }
        self.add_keys_between(keys, low, high);
    }

    fn add_keys_between<L: Lane>(&mut self, keys: &[L], low: i64, high: i64) {
        if self.settled.bin_bits == 0 {
            self.add_to_bins(keys, low, high);
        } else {
            self.settled.add_all_to_totals(low, keys.iter().map(|key| (key.word(), 1)));
            let bits = self.settled.bin_bits.min(i64::BITS - 1);
            let bins: Vec<_> = keys.iter().map(|key| key.word() >> bits).collect();
            self.add_to_bins(&bins, low >> bits, high >> bits);
        }
        self.widen_if_too_many();
    }

    fn add_to_bins<L: Lane>(&mut self, bins: &[L], low: i64, high: i64) {
        self.trials += bins.len() as u64;
        let worthwhile_len =
            self.trials.max(DENSE_BINS_PER_SPARSE_VALUE * self.sparse.len() as u64);
        if self.covers(low, high, worthwhile_len) {
            let [first, last] = [low, high].map(|bin| bin.abs_diff(self.base) as usize);
            self.dense.add_block(bins, self.base, first..last + 1);
        } else {
            bins.iter().for_each(|bin| self.add_to_bin(bin.word().into()));
        }
    }

    #[inline]
    fn add_to_bin(&mut self, bin: i128) {
        match i64::try_from(bin) {
            Ok(bin) if self.covers(bin, bin, 0) => self.dense.add(bin.abs_diff(self.base) as usize),
            _ => *self.sparse.entry(bin).or_default() += 1,
        }
    }

    /// Whether the array counts all these bins, after growing if it may. It may always be short, or
    /// as long as `worthwhile_len`, within its share of the memory.
    #[inline]
    fn covers(&mut self, low: i64, high: i64, worthwhile_len: u64) -> bool {
        (low >= self.base && high.abs_diff(self.base) < self.dense.len() as u64)
            || self.grow(low, high, worthwhile_len.max(SHORT_DENSE_LEN))
    }

    /// Returns false, and does not grow, if the array would pass its limit.
    fn grow(&mut self, low: i64, high: i64, worthwhile_len: u64) -> bool {
        if self.dense.len() == 0 {
            self.base = low;
        }
        let last = self.base + (self.dense.len().max(1) as i64 - 1);
        let span = high.max(last).abs_diff(low.min(self.base));
        let max_len = (MAX_DENSE_LEN_IN_ALL / self.outputs as u64).max(1);
        if span >= max_len.min(worthwhile_len) {
            return false;
        }
        // Growing by more than is needed saves copying the array for each new extreme.
        let slack = ((max_len - 1 - span) / 2).min(self.dense.len() as u64 / 8) as i64;
        let base = if low < self.base { low.saturating_sub(slack) } else { self.base };
        let last = if high > last { high.saturating_add(slack) } else { last };
        self.dense.grow(self.base.abs_diff(base) as usize, last.abs_diff(base) as usize + 1);
        self.base = base;
        true
    }

    #[inline]
    fn widen_if_too_many(&mut self) {
        if self.sparse.len() >= self.next_check {
            self.check_distinct();
        }
    }

    #[cold]
    fn check_distinct(&mut self) {
        let bits = self.settled.bin_bits;
        if bits > 0 || self.sparse.len() + self.dense.occupied().count() > MAX_DISTINCT {
            self.settle();
        }
        // A check that finds nothing makes the next one wait longer, until it is sure to.
        self.next_check = match self.settled.bin_bits > bits {
            true => FIRST_CHECK,
            false => (2 * self.next_check).min(MAX_DISTINCT + 1),
        };
    }

    /// Empties the array and the map into `settled`, whose bins widen if they have to.
    fn settle(&mut self) {
        let (bits, base, settled) = (self.settled.bin_bits, self.base, &mut self.settled);
        let dense = std::mem::replace(&mut self.dense, Bins::new(self.simd, self.outputs))
            .occupied()
            .map(|(place, count)| (base + place as i64, count))
            .collect::<Vec<_>>();
        let sparse = std::mem::take(&mut self.sparse);
        if bits == 0 {
            settled.add_all_to_totals(base, dense.iter().copied());
            sparse.iter().for_each(|(&key, &count)| settled.add_to_totals(key, count));
        }
        // A full array would make a long list, so its bins are merged on the way.
        let shift = bits_needed(dense.iter().map(|&(bin, _)| bin.into()));
        settled.bin_bits += shift;
        for (bin, count) in dense {
            let key = i128::from(bin >> shift) << settled.bin_bits;
            match settled.bins.last_mut() {
                Some((last, total)) if *last == key => *total += count,
                _ => settled.bins.push((key, count)),
            }
        }
        settled.bins.extend(sparse.into_iter().map(|(bin, count)| (bin << bits, count)));
        settled.tidy();
    }

    pub fn finish(mut self) -> Counts {
        self.settle();
        let Some(table) = self.table else { return self.settled };
        let entry = |(key, count)| (self.kind.key(table.at(key as Word)), count);
        Counts::from_pairs(self.settled.bins.into_iter().map(entry))
    }
}
