//! Counts in 16-bit counters, two values at a time where it can.
//!
//! Adding 1 in memory is the slowest part of counting, and a table of pairs halves how often it is
//! done. For a d100, the trials 7 and 42 add 1 to row 42, column 7. Every so often the rows and the
//! columns are summed, and both sums go to the true counts. Values that lie too far apart for a
//! table of pairs to fit the cache are counted singly, each at its own low 16 bits.

use std::ops::Range;

use crate::batch::{Lane, MAX_BLOCK, Pass, SimdLevel, Values};

/// The most bins whose pairs have a table.
const MAX_PAIRED_BINS: usize = 160;

/// With a counter for every 16-bit index, no index needs a bounds check.
const COUNTERS: usize = 1 << 16;

/// Emptying the table of more bins than this would take longer than it saves.
pub(super) const MAX_BINS: usize = 1 << 14;

/// What has yet to be added to an array of counts.
pub(super) struct SmallCounters {
    table: Box<[u16; COUNTERS]>,
    /// The bins that the table is for, and the value of the first.
    bins: Range<usize>,
    low: i64,
    /// How often it has been added to, which is the most that any counter can hold.
    additions: usize,
    /// The index of each pair of a block.
    pairs: Box<[u16; MAX_BLOCK / 2]>,
}

impl SmallCounters {
    pub fn new() -> Self {
        let table = vec![0; COUNTERS].try_into().expect("it has that length");
        Self { table, bins: 0..0, low: 0, additions: 0, pairs: Box::new([0; _]) }
    }

    /// Counts an even number of strides, whose bins are in `used`. Bin 0 is for the value `base`.
    pub fn add<L: Lane>(
        &mut self,
        simd: SimdLevel,
        values: &[L],
        base: i64,
        used: Range<usize>,
        counts: &mut [u64],
    ) {
        if used.start < self.bins.start || used.end > self.bins.end {
            self.flush(counts);
            let wider = used.start.min(self.bins.start)..used.end.max(self.bins.end);
            self.bins = if !self.bins.is_empty() && wider.len() <= MAX_BINS { wider } else { used };
            self.low = base + self.bins.start as i64;
        }
        let additions = if self.has_pairs() { values.len() / 2 } else { values.len() };
        if self.additions + additions > u16::MAX.into() {
            self.flush(counts);
        }
        self.additions += additions;
        if self.has_pairs() {
            self.find_pairs(Pass { simd, len: additions }, values);
            increment(&mut self.table, &self.pairs[..additions], |index| index);
        } else {
            increment(&mut self.table, values, |value| value.word() as u16);
        }
    }

    fn has_pairs(&self) -> bool {
        self.bins.len() <= MAX_PAIRED_BINS
    }

    fn find_pairs<L: Lane>(&mut self, pass: Pass, values: &[L]) {
        let (low, side) = (self.low as u16, self.bins.len() as u16);
        let index = move |column: u16, row: u16| {
            row.wrapping_sub(low).wrapping_mul(side).wrapping_add(column.wrapping_sub(low))
        };
        if let Values::I8(bytes) = L::values(values) {
            // Two neighbours are one 16-bit lane already, so they need not be widened.
            pass.map(&mut self.pairs[..], bytes.as_chunks::<2>().0, move |pair| {
                let both = i16::from_le_bytes(pair.map(i8::cast_unsigned));
                index((both << 8 >> 8) as u16, (both >> 8) as u16)
            });
        } else {
            pass.map(&mut self.pairs[..], values.split_at(pass.len), move |(a, b)| {
                index(a.word() as u16, b.word() as u16)
            });
        }
    }

    /// Moves what the table has counted into `counts`.
    #[inline(never)]
    pub fn flush(&mut self, counts: &mut [u64]) {
        if std::mem::take(&mut self.additions) == 0 {
            return;
        }
        let (side, counts) = (self.bins.len(), &mut counts[self.bins.clone()]);
        if !self.has_pairs() {
            let (wrapped, from_low) = self.table.split_at_mut(usize::from(self.low as u16));
            let (first, rest) = counts.split_at_mut(side.min(from_low.len()));
            drain(from_low, first);
            return drain(wrapped, rest);
        }
        // No sum of counters can overflow, since all of them together are within `additions`.
        let mut columns = [0u16; MAX_PAIRED_BINS];
        for (row, count) in self.table.chunks_exact_mut(side).zip(&mut *counts) {
            let mut in_row = 0u16;
            for (counter, column) in row.iter().zip(&mut columns) {
                (in_row, *column) = (in_row.wrapping_add(*counter), column.wrapping_add(*counter));
            }
            row.fill(0);
            *count += u64::from(in_row);
        }
        drain(&mut columns, counts);
    }

    /// Follows a change in the numbering of the bins, after a flush.
    pub fn forget_bins(&mut self) {
        self.bins = 0..0;
    }
}

#[inline(never)]
fn increment<T: Copy>(table: &mut [u16; COUNTERS], items: &[T], index: impl Fn(T) -> u16) {
    for items in items.as_chunks::<8>().0 {
        for &item in items {
            let counter = &mut table[usize::from(index(item))];
            *counter = counter.wrapping_add(1);
        }
    }
}

fn drain(counters: &mut [u16], counts: &mut [u64]) {
    for (count, counter) in counts.iter_mut().zip(counters) {
        *count += u64::from(std::mem::take(counter));
    }
}
