//! Narrows ranges by the conditions that hold in the live lanes.
//!
//! Inside `if @hp > 0 and @hp <= 8`, a column of hit points has the range 1 to 8, whatever it has
//! outside. That spares the checks on a count or a divisor, and it is what keeps the variables of a
//! loop in narrow lanes. The facts are read back from the steps that computed the condition:
//!
//! ```text
//! c1 = greater c0 0
//! c2 = at_most c0 8
//! c3 = if c1 then c2 else 0     c3 holds, so c1 and c2 do, so c0 is in 1..=8
//! ```

use foldhash::HashMap;

use super::builder::Builder;
use super::range::Range;
use super::step::Expr;
use super::value::{Bounded, ColumnId};
use crate::arithmetic::{Binary, Compare};

/// The most parts of one condition that are looked at.
const MAX_PARTS: usize = 64;

#[derive(Default)]
pub(super) struct Facts {
    ranges: HashMap<ColumnId, Range>,
    /// Each column that has been narrowed, with its entry before that, the latest last.
    replaced: Vec<(ColumnId, Option<Range>)>,
}

/// How much was known at some point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Checkpoint(usize);

impl Facts {
    pub fn narrowed(&self, value: Bounded) -> Bounded {
        let range = value.arg.column().and_then(|column| self.ranges.get(&column));
        range.map_or(value, |&range| value.within(range))
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.replaced.len())
    }

    /// Learns that a condition is 1 in every live lane.
    pub fn assume(&mut self, builder: &Builder, condition: Bounded) -> Checkpoint {
        let checkpoint = self.checkpoint();
        // In `@bet <= @bank and @bank < 120`, the second reading bounds the bet too.
        for _ in 0..2 {
            let mut parts = vec![(condition, true)];
            for _ in 0..MAX_PARTS {
                let Some((part, holds)) = parts.pop() else { break };
                if part.range == Range::BOOLEAN {
                    self.restrict(part, Range::only(holds.into()));
                    self.take_apart(builder, part, holds, &mut parts);
                }
            }
        }
        checkpoint
    }

    /// Forgets all that was learnt after the checkpoint.
    pub fn forget(&mut self, Checkpoint(len): Checkpoint) {
        for (column, earlier) in self.replaced.drain(len..).rev() {
            match earlier {
                Some(range) => self.ranges.insert(column, range),
                None => self.ranges.remove(&column),
            };
        }
    }

    /// Learns from one comparison, or adds the conditions whose truth follows to `parts`.
    fn take_apart(
        &mut self,
        builder: &Builder,
        condition: Bounded,
        holds: bool,
        parts: &mut Vec<(Bounded, bool)>,
    ) {
        let is_ruled_out = |arm: Bounded| arm.known() == Some((!holds).into());
        match builder.definition(condition) {
            Some(&Expr::Binary(Binary::Compare(compare), a, b)) => {
                let compare = if holds { compare } else { compare.opposite() };
                for (value, compare, other) in [(a, compare, b), (b, compare.mirrored(), a)] {
                    let range = self.narrowed(value).range;
                    let range = range.passing(compare, self.narrowed(other).range);
                    self.restrict(value, range);
                    // `not` is a comparison of another condition with 0.
                    if let (Some(word), Compare::Equal | Compare::NotEqual) =
                        (range.single(), compare)
                    {
                        parts.push((value, word != 0));
                    }
                }
            }
            Some(&Expr::Binary(Binary::Min, a, b)) if holds => parts.extend([(a, true), (b, true)]),
            Some(&Expr::Choose { condition, then, otherwise }) if is_ruled_out(otherwise) => {
                parts.extend([(then, holds), (condition, true)])
            }
            Some(&Expr::Choose { condition, then, otherwise }) if is_ruled_out(then) => {
                parts.extend([(otherwise, holds), (condition, false)])
            }
            _ => {}
        }
    }

    fn restrict(&mut self, value: Bounded, range: Range) {
        if let Some(column) = value.arg.column() {
            let range = self.narrowed(value).range.intersection(range);
            self.replaced.push((column, self.ranges.insert(column, range)));
        }
    }
}
