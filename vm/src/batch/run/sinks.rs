//! Feeds a column of entries to the sinks of a pool.

use super::Columns;
use super::arithmetic::blend;
use crate::batch::lanes::{Column, Lane, Lanes};
use crate::batch::plan::{ColumnId, Sink};
use crate::rules::End;

/// All ones in the lanes that take part, or `None` if all do.
pub(super) type Mask<'a, L> = Option<&'a Column<L>>;

/// Evaluates `$body` with `$name` as the mask's lanes. The unmasked loop has no masking in it.
macro_rules! with_mask {
    ($name:ident = $mask:expr => $body:expr) => {
        match $mask {
            Some($name) => $body,
            None => {
                let $name = $crate::batch::run::sinks::All;
                $body
            }
        }
    };
}
pub(super) use with_mask;

#[derive(Clone, Copy)]
pub(super) struct All;

impl<L: Lane> Lanes<L> for All {
    #[inline(always)]
    fn at(self, _: usize) -> L {
        !L::ZERO
    }
}

pub(super) struct Feeder<'a, 'p, L> {
    columns: &'a Columns<'p, L>,
    sinks: &'p [(Sink, ColumnId)],
    /// The first feed overwrites a sink, which spares a pass to clear it.
    fed: &'a mut usize,
}

impl<'p, L: Lane> Columns<'p, L> {
    pub(super) fn feeder<'a>(&'a self, pool: usize, fed: &'a mut usize) -> Feeder<'a, 'p, L> {
        Feeder { columns: self, sinks: &self.plan.pools[pool], fed }
    }
}

impl<L: Lane> Feeder<'_, '_, L> {
    /// The column of the sum, if that is all that is asked of the pool. The caller then writes it.
    pub fn lone_sum(&mut self) -> Option<ColumnId> {
        let [(Sink::Sum, column)] = *self.sinks else { return None };
        *self.fed += 1;
        Some(column)
    }

    /// Feeds one entry a lane, and uses `values` up.
    pub fn feed(&mut self, values: &mut Column<L>, mask: Mask<'_, L>) {
        let simd = self.columns.simd;
        let first = *self.fed == 0;
        let plain =
            self.sinks.iter().take_while(|(sink, _)| !matches!(sink, Sink::Ranked(_))).count();
        let (plain, ranked) = self.sinks.split_at(plain);
        for &(sink, column) in plain {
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
                Sink::Reaching { threshold, strictly } => {
                    match self.columns.read(threshold).input() {
                        super::Input::Constant(least) => add!(|i| L::from(values[i] >= least)),
                        super::Input::Column(bar) if strictly => {
                            add!(|i| L::from(values[i] > bar[i]))
                        }
                        super::Input::Column(bar) => add!(|i| L::from(values[i] >= bar[i])),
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
        *self.fed += 1;
    }

    /// Inserts into a running top-k: each level keeps the better value and passes the other on.
    fn rank(
        &self,
        levels: &[(Sink, ColumnId)],
        values: &mut Column<L>,
        mut mask: Mask<'_, L>,
        worst: L,
        order: impl Fn(L, L) -> (L, L) + Copy,
    ) {
        let simd = self.columns.simd;
        for (depth, &(_, column)) in levels.iter().enumerate().take(*self.fed + 1) {
            let (values, held) = (&mut *values, &mut *self.columns.write(column));
            with_mask!(live = mask.take() => {
                let entry = move |value, i| blend(live.at(i), value, worst);
                if depth == *self.fed {
                    simd.each(move |i| held[i] = entry(values[i], i));
                } else if depth + 1 == levels.len() {
                    simd.each(move |i| held[i] = order(held[i], entry(values[i], i)).0);
                } else {
                    simd.each(move |i| (held[i], values[i]) = order(held[i], entry(values[i], i)));
                }
            });
        }
    }

    /// Empties the sinks that no feed has reached.
    pub fn close(self) {
        let mut depths = [0, 0];
        for &(sink, column) in self.sinks {
            let (depth, empty) = match sink {
                Sink::Ranked(end) => {
                    depths[end as usize] += 1;
                    (depths[end as usize], if end == End::Lowest { L::MAX } else { L::MIN })
                }
                _ => (1, L::ZERO),
            };
            if depth > *self.fed {
                self.columns.write(column).fill(empty);
            }
        }
    }
}

fn copy_of<'a, L: Lane>(values: &Column<L>, copy: &'a mut Column<L>) -> &'a mut Column<L> {
    copy.copy_from_slice(&values[..]);
    copy
}
