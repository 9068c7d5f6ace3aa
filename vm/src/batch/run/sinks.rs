//! Feeds a column of entries to the sinks of a pool.
//!
//! A sum or a count just adds. The ranked sinks of one end are a running top-k: each keeps the
//! better of what it holds and what arrives, and passes the other on to the next. Take the two
//! highest of 3, 5, 4, in one lane:
//!
//! ```text
//! entry   first sink             second sink
//!   3     takes 3
//!   5     takes 5, passes 3 on   takes 3
//!   4     keeps 5, passes 4 on   takes 4
//! ```
//!
//! That is a `min` and a `max` for each sink, with no branch. A lane that has no entry to feed gets
//! the worst possible value, which displaces nothing.

use super::columns::{ArgLanes, Columns};
use super::mask::{Mask, blend, with_mask};
use crate::batch::lanes::{Column, Lane, Lanes};
use crate::batch::plan::{ColumnId, Sink};
use crate::rules::End;

pub(super) struct Feeder<'a, 'p, L> {
    columns: &'a Columns<'p, L>,
    sinks: &'p [(Sink, ColumnId)],
    /// How often the pool has been fed. The first entry to reach a sink overwrites it, which saves
    /// a pass to clear it.
    feed_count: &'a mut usize,
}

impl<'a, 'p, L: Lane> Feeder<'a, 'p, L> {
    pub fn new(columns: &'a Columns<'p, L>, pool: usize, feed_counts: &'a mut [usize]) -> Self {
        Self { columns, sinks: &columns.plan.pools[pool], feed_count: &mut feed_counts[pool] }
    }

    /// The column of the sum, if that is the pool's only sink. The caller then has to write it.
    pub fn take_over_sum(&mut self) -> Option<ColumnId> {
        let [(Sink::Sum, column)] = *self.sinks else { return None };
        *self.feed_count += 1;
        Some(column)
    }

    /// Feeds one entry to each lane of the mask. It may overwrite `values`.
    pub fn feed(&mut self, values: &mut Column<L>, mask: Mask<'_, L>) {
        let simd = self.columns.simd;
        let first = *self.feed_count == 0;
        let unranked =
            self.sinks.iter().take_while(|(sink, _)| !matches!(sink, Sink::Ranked(_))).count();
        let (unranked, ranked) = self.sinks.split_at(unranked);
        for &(sink, column) in unranked {
            let (values, out) = (&*values, &mut *self.columns.write(column));
            macro_rules! add {
                (|$i:ident| $amount:expr) => {
                    with_mask!(live = mask => match first {
                        true => simd.each(move |$i| out[$i] = $amount & live.at($i)),
                        false => simd.each(move |$i| out[$i] = out[$i].add($amount & live.at($i))),
                    })
                };
            }
            match sink {
                Sink::Sum => add!(|i| values[i]),
                Sink::Size => add!(|i| L::ONE),
                Sink::CountAbove { threshold, or_equal } => {
                    match self.columns.read(threshold).lanes() {
                        // The planner gives a constant threshold only with `or_equal`.
                        ArgLanes::Constant(min) => add!(|i| L::from(values[i] >= min)),
                        ArgLanes::Column(min) if or_equal => add!(|i| L::from(values[i] >= min[i])),
                        ArgLanes::Column(bar) => add!(|i| L::from(values[i] > bar[i])),
                    }
                }
                Sink::First if first => out.copy_from_slice(&values[..]),
                Sink::First | Sink::Ranked(_) => {}
            }
        }
        let lowest =
            ranked.iter().take_while(|(sink, _)| *sink == Sink::Ranked(End::Lowest)).count();
        let (lowest, highest) = ranked.split_at(lowest);
        if !lowest.is_empty() {
            let copy = &mut *self.columns.copy.borrow_mut();
            let values = if highest.is_empty() { &mut *values } else { copy_of(values, copy) };
            self.rank(lowest, values, mask, L::MAX, |a, b| (a.min(b), a.max(b)));
        }
        self.rank(highest, values, mask, L::MIN, |a, b| (a.max(b), a.min(b)));
        *self.feed_count += 1;
    }

    /// Inserts into the ranked sinks of one end. `order` gives the better of two values, and then
    /// the worse.
    fn rank(
        &self,
        sinks: &[(Sink, ColumnId)],
        values: &mut Column<L>,
        mut mask: Mask<'_, L>,
        worst: L,
        order: impl Fn(L, L) -> (L, L) + Copy,
    ) {
        let simd = self.columns.simd;
        for (depth, &(_, column)) in sinks.iter().enumerate().take(*self.feed_count + 1) {
            let (values, held) = (&mut *values, &mut *self.columns.write(column));
            // Only the first sink needs the mask, since it passes `worst` on in the other lanes.
            with_mask!(live = mask.take() => {
                let entry = move |value, i| blend(live.at(i), value, worst);
                if depth == *self.feed_count {
                    simd.each(move |i| held[i] = entry(values[i], i));
                } else if depth + 1 == sinks.len() {
                    simd.each(move |i| held[i] = order(held[i], entry(values[i], i)).0);
                } else {
                    simd.each(move |i| (held[i], values[i]) = order(held[i], entry(values[i], i)));
                }
            });
        }
    }

    /// Gives the value for "no entries" to the sinks that no entry has reached.
    pub fn close(self) {
        let (mut lowest, mut highest) = (0, 0);
        for &(sink, column) in self.sinks {
            let (feeds_to_reach, empty) = match sink {
                Sink::Ranked(End::Lowest) => {
                    lowest += 1;
                    (lowest, L::MAX)
                }
                Sink::Ranked(End::Highest) => {
                    highest += 1;
                    (highest, L::MIN)
                }
                Sink::Sum | Sink::Size | Sink::CountAbove { .. } | Sink::First => (1, L::ZERO),
            };
            if feeds_to_reach > *self.feed_count {
                self.columns.write(column).fill(empty);
            }
        }
    }
}

fn copy_of<'a, L: Lane>(values: &Column<L>, copy: &'a mut Column<L>) -> &'a mut Column<L> {
    copy.copy_from_slice(&values[..]);
    copy
}
