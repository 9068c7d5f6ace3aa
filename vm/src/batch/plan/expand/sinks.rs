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
//! the worst possible value, which displaces nothing. The sinks start with that value too, and the
//! builder folds it away.

use super::Running;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::batch::plan::builder::Builder;
use crate::batch::plan::contents::Change;
use crate::batch::plan::kept::{Copies, Entry};
use crate::batch::plan::pool::{Sink, Sinks};
use crate::batch::plan::range::Range;
use crate::batch::plan::value::Bounded;
use crate::rules::{End, RankArithmetic};

/// The sinks of every pool, as they stand after the entries so far.
pub(super) struct Pools(Vec<Pool>);

struct Pool {
    sinks: Vec<(Sink, Running)>,
    derived: Vec<(Change, usize)>,
    /// Whether its sum is all that anything reads.
    is_only_summed: bool,
}

impl Pools {
    pub fn new(pools: Vec<Sinks>, is_read: &[bool]) -> Self {
        let start = |(sink, column): (Sink, Bounded)| {
            let value = match sink {
                Sink::Ranked(end) => worst(column, end),
                Sink::Sum | Sink::Size | Sink::CountAbove(_) | Sink::Arrival(_) => Bounded::ZERO,
            };
            let variable = Bounded { range: column.range.union(value.range), ..column };
            (sink, Running { variable, value })
        };
        let is_sum_or_unread = |(sink, column): &(Sink, Bounded)| {
            *sink == Sink::Sum || column.arg.column().is_none_or(|id| !is_read[id.index()])
        };
        let pool = |Sinks { own, derived, .. }| Pool {
            is_only_summed: derived.is_empty() && own.iter().all(is_sum_or_unread),
            sinks: own.into_iter().map(start).collect(),
            derived,
        };
        Self(pools.into_iter().map(pool).collect())
    }

    /// The pool's sum, if nothing else is read of it, and it is an integer.
    pub fn only_sum(&mut self, pool: usize) -> Option<&mut Running> {
        let Pool { sinks, is_only_summed, .. } = &mut self.0[pool];
        let (_, sum) = sinks.iter_mut().find(|(sink, _)| *sink == Sink::Sum)?;
        (*is_only_summed && !sum.variable.form.is_real()).then_some(sum)
    }

    /// How many sinks each entry goes to.
    pub fn sink_count(&self, pool: usize) -> usize {
        let Pool { sinks, derived, .. } = &self.0[pool];
        sinks.len() + derived.iter().map(|&(_, pool)| 1 + self.sink_count(pool)).sum::<usize>()
    }

    /// [`Running::store`] for each sink.
    pub fn store(&mut self, builder: &mut Builder, pool: usize) {
        self.0[pool].sinks.iter_mut().for_each(|(_, sink)| sink.store(builder));
        for (_, derived) in self.0[pool].derived.clone() {
            self.store(builder, derived);
        }
    }

    pub fn feed(&mut self, builder: &mut Builder, pool: usize, copies: Copies) {
        let (sinks, Copies { value, count }) = (&mut self.0[pool].sinks, copies);
        // Sums and counts take all the copies at once. The ranked sinks take them one by one, and have
        // no use for more than they can hold.
        let depth =
            |end| sinks.iter().filter(|(sink, _)| *sink == Sink::Ranked(end)).count() as i64;
        let rounds = depth(End::Highest).max(depth(End::Lowest)).min(count.range.high).max(1);
        for round in 0..rounds {
            let exists = match count.range.high {
                ..=1 => count,
                _ => builder.compare(count, Compare::Greater, Bounded::constant(round)),
            };
            let count = if round == 0 { count } else { Bounded::ZERO };
            let updates = updates(builder, sinks, Entry { value, exists }, count);
            // An update can be the old value of an earlier sink, so the later ones are written first.
            for ((_, sink), value) in sinks.iter_mut().zip(updates).rev() {
                sink.set(builder, value);
            }
            if builder.is_too_long() {
                return;
            }
        }
        for (change, derived) in self.0[pool].derived.clone() {
            let value = change.apply(builder, value);
            self.feed(builder, derived, Copies { value, count });
        }
    }
}

/// What each sink holds once it has had the entry. Sums and counts take it `count` times.
fn updates(
    builder: &mut Builder,
    sinks: &[(Sink, Running)],
    Entry { value, exists }: Entry,
    count: Bounded,
) -> Vec<Bounded> {
    // One masked column serves every sink for which 0 is as good as no entry.
    let or_zero = builder.only_where(exists, value);
    let size = sinks.iter().find(|(sink, _)| *sink == Sink::Size).map(|(_, size)| size.value);
    let (mut passed_down, mut passed_up) = (None, None);
    let mut update = |&(sink, held): &(Sink, Running)| match sink {
        Sink::Sum if count == exists => held.plus(builder, or_zero),
        Sink::Sum => {
            let all = times(builder, value, count, held.variable);
            held.plus(builder, all)
        }
        Sink::Size => held.plus(builder, count),
        Sink::CountAbove(test) => {
            let passing = if count != exists || value.known().is_some() {
                let passes = builder.passes(value, test);
                builder.only_where(passes, count)
            } else if test.against.range.low > 0 {
                builder.passes(or_zero, test)
            } else {
                let passes = builder.passes(value, test);
                builder.only_where(exists, passes)
            };
            held.plus(builder, passing)
        }
        Sink::Ranked(End::Highest) => {
            let arriving = *passed_down.get_or_insert_with(|| match held.variable.range {
                Range { low: 0.., .. } => or_zero,
                _ => builder.choose(exists, value, worst(held.variable, End::Highest)),
            });
            passed_down = Some(builder.min(held.value, arriving));
            builder.max(held.value, arriving)
        }
        Sink::Ranked(End::Lowest) => {
            let arriving = *passed_up.get_or_insert_with(|| {
                builder.choose(exists, value, worst(held.variable, End::Lowest))
            });
            passed_up = Some(builder.max(held.value, arriving));
            builder.min(held.value, arriving)
        }
        Sink::Arrival(earlier) => {
            let size = size.expect("it has a size");
            let is_next = builder.compare(size, Compare::Equal, Bounded::constant(earlier));
            builder.choose(is_next, value, held.value)
        }
    };
    sinks.iter().map(&mut update).collect()
}

/// What `count` copies of a value add to a sum.
fn times(builder: &mut Builder, value: Bounded, count: Bounded, sum: Bounded) -> Bounded {
    if count == Bounded::ZERO {
        Bounded::ZERO
    } else if sum.form.is_real() {
        let count = builder.unary(Unary::ToReal, count);
        builder.binary_within(Binary::MultiplyReal, value, count, sum.range)
    } else {
        builder.binary_within(Binary::Multiply, value, count, sum.range)
    }
}

/// The value in a sink's range that is furthest from its end.
fn worst(sink: Bounded, end: End) -> Bounded {
    let word = match end {
        End::Highest => sink.range.low,
        End::Lowest => sink.range.high,
    };
    Bounded::constant_like(word, sink.form)
}
