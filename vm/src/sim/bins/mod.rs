//! An array of counts that takes a block of values at a time.
//!
//! Adding 1 to a 64-bit count for each value costs more than most rolls do. So a block goes first to
//! whichever counters suit the number of bins that it touches, and reaches the counts only later:
//!
//! | Bins | Counters |
//! |---|---|
//! | a few dozen | binary digits in vectors: see `digits` |
//! | some thousands | 16-bit counters, for pairs of values if they fit: see `small` |
//! | more | a byte for each bin, which carries into its count, so that more bins fit the cache |

mod digits;
mod small;

use std::ops::Range;

use self::digits::{BINS_PER_PASS, DigitCounters, TREE};
use self::small::SmallCounters;
use crate::batch::{Lane, Pass, STRIDE, SimdLevel, Values};

/// With more passes than this, a table of pairs is faster than digits.
const MAX_PASSES: usize = 6;

/// Only the first bins of an array can have digits, which bounds the memory for them.
const MAX_DIGIT_BINS: usize = 1 << 10;
const MAX_DIGIT_BINS_IN_ALL: usize = 1 << 17;

/// With more arrays than this, their small counters would take too much memory.
const MAX_ARRAYS_WITH_SMALL_COUNTERS: usize = 64;

pub(super) struct Bins {
    simd: SimdLevel,
    /// How many arrays share the limits on memory.
    arrays: usize,
    counts: Vec<u64>,
    digits: DigitCounters,
    /// The low byte of each value of a block, which is enough to tell a few dozen bins apart.
    low_bytes: Vec<i8>,
    small: Option<SmallCounters>,
    /// It is empty until it is needed, and then as long as `counts`.
    bytes: Vec<u8>,
}

impl Bins {
    /// One of so many `arrays`.
    pub fn new(simd: SimdLevel, arrays: usize) -> Self {
        let digits = DigitCounters::default();
        Self {
            simd,
            arrays,
            counts: Vec::new(),
            digits,
            low_bytes: Vec::new(),
            small: None,
            bytes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Adds empty bins: `before` of them in front, and then enough to make `len`.
    pub fn grow(&mut self, before: usize, len: usize) {
        self.flush();
        self.small.iter_mut().for_each(SmallCounters::forget_bins);
        self.counts = moved(&self.counts, before, len);
        if !self.bytes.is_empty() {
            self.bytes = moved(&self.bytes, before, len);
        }
    }

    #[inline]
    pub fn add(&mut self, bin: usize) {
        self.counts[bin] += 1;
    }

    /// Adds each value to the bin `value - base`, which is in `used`.
    pub fn add_block<L: Lane>(&mut self, values: &[L], base: i64, used: Range<usize>) {
        let passes = used.start / BINS_PER_PASS..used.end.div_ceil(BINS_PER_PASS);
        let max_digit_bins = MAX_DIGIT_BINS.min(MAX_DIGIT_BINS_IN_ALL / self.arrays);
        let bin = |value: &L| value.word().wrapping_sub(base) as usize;
        let left_over =
            if passes.len() <= MAX_PASSES && used.end <= max_digit_bins && values.len() >= TREE {
                let (trees, left_over) = values.split_at(values.len() / TREE * TREE);
                let bytes = match L::values(trees) {
                    Values::I8(bytes) => bytes,
                    _ => {
                        self.low_bytes.resize(trees.len(), 0);
                        let pass = Pass { simd: self.simd, len: trees.len() };
                        pass.map(&mut self.low_bytes, trees, |value| value.word() as i8);
                        &self.low_bytes
                    }
                };
                let low = base.wrapping_add((passes.start * BINS_PER_PASS) as i64) as i8;
                self.digits.add(self.simd, bytes.as_chunks().0, low, passes, &mut self.counts);
                left_over
            } else if used.len() > small::MAX_BINS {
                self.bytes.resize(self.counts.len(), 0);
                let (bytes, counts) = (&mut self.bytes[..], &mut self.counts[..]);
                for bin in values.iter().map(bin) {
                    bytes[bin] = bytes[bin].wrapping_add(1);
                    if bytes[bin] == 0 {
                        counts[bin] += 1 << u8::BITS;
                    }
                }
                &[]
            } else if self.arrays <= MAX_ARRAYS_WITH_SMALL_COUNTERS && values.len() >= TREE {
                let (even, left_over) = values.split_at(values.len() / (2 * STRIDE) * (2 * STRIDE));
                let small = self.small.get_or_insert_with(SmallCounters::new);
                small.add(self.simd, even, base, used, &mut self.counts);
                left_over
            } else {
                values
            };
        left_over.iter().for_each(|value| self.add(bin(value)));
    }

    /// Each bin that is not empty, and its count.
    pub fn occupied(&mut self) -> impl Iterator<Item = (usize, u64)> {
        self.flush();
        let (counts, bytes) = (&self.counts[..], &self.bytes[..]);
        let count = move |bin: usize| counts[bin] + u64::from(bytes.get(bin).copied().unwrap_or(0));
        let counts = (0..counts.len()).map(count);
        counts.enumerate().filter(|&(_, count)| count > 0)
    }

    fn flush(&mut self) {
        self.digits.flush(self.simd, &mut self.counts);
        self.small.iter_mut().for_each(|small| small.flush(&mut self.counts));
    }
}

/// A longer copy, with `before` zeros in front. It writes no zeros itself, so the pages of a large
/// array take no memory until they are used.
fn moved<T: Copy + Default + PartialEq>(old: &[T], before: usize, len: usize) -> Vec<T> {
    let mut new = vec![T::default(); len];
    for (new, &old) in new[before..].iter_mut().zip(old).filter(|(_, old)| **old != T::default()) {
        *new = old;
    }
    new
}
