//! How far one turn of a loop can move a variable.
//!
//! No range holds still for `@rounds += 1`. But each turn adds 1 and there are at most 1,000 turns,
//! so 16 bits are enough. A *drift* describes a value by the variable's value at the start of the
//! turn: it is that plus one of some *moves*, or else it is one of some *resets*. Take
//! `if c do @score := 0 else @score += d6 end`:
//!
//! ```text
//! step                          moves     resets
//! c0, the variable              0..=0
//! c2 = add c0 c1                1..=6
//! c3 = if c then 0 else c2      1..=6     0..=0
//! ```
//!
//! So after n turns the score is its first value or 0, plus at most 6n.

use foldhash::HashMap;

use super::builder::Builder;
use super::range::Range;
use super::step::Expr;
use super::value::{Bounded, ColumnId};
use crate::arithmetic::Binary;

/// A longer chain of steps counts as a reset, which is true of any value.
const MAX_DEPTH: usize = 256;

/// At least one of its parts is there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Drift {
    moves: Option<Range>,
    resets: Option<Range>,
}

impl Drift {
    const NONE: Self = Self { moves: Some(Range::only(0)), resets: None };

    fn reset(range: Range) -> Self {
        Self { moves: None, resets: Some(range) }
    }

    fn either(self, other: Self) -> Self {
        Self { moves: union(self.moves, other.moves), resets: union(self.resets, other.resets) }
    }

    /// After adding or subtracting an amount, unless that might overflow.
    fn shifted(self, op: Binary, amount: Range) -> Option<Self> {
        let shift = |part: Option<Range>| match part {
            Some(range) => range.binary(op, amount).map(Some),
            None => Some(None),
        };
        Some(Self { moves: shift(self.moves)?, resets: shift(self.resets)? })
    }

    /// This drift, and then another that starts from its result.
    fn then(self, later: Self) -> Option<Self> {
        let moved = self.shifted(Binary::Add, later.moves?)?;
        Some(Self { resets: union(moved.resets, later.resets), ..moved })
    }

    /// The drift of any number of turns up to `turns`, unless it might overflow.
    pub fn repeated(self, turns: i64) -> Option<Self> {
        let moves = self.moves.unwrap_or(Range::only(0)).sum_of(Range::new(0, turns))?;
        Self { resets: self.resets, ..Self::NONE }.shifted(Binary::Add, moves)
    }

    /// Where it can take a variable that starts in this range.
    pub fn applied_to(self, start: Range) -> Option<Range> {
        Self::reset(start).then(self)?.resets
    }
}

fn union(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    a.into_iter().chain(b).reduce(Range::union)
}

/// For the variable of each loop that has ended, its first value and the drift of the whole loop.
pub(super) type LoopDrifts = HashMap<ColumnId, (Bounded, Drift)>;

/// The drift of a value from an integer variable.
pub(super) fn drift(
    builder: &mut Builder,
    inner_loops: &LoopDrifts,
    variable: ColumnId,
    value: Bounded,
) -> Drift {
    let known = HashMap::from_iter([(variable, Drift::NONE)]);
    let mut tracer = Tracer { builder, inner_loops, variable, known };
    let drift = tracer.drift(value, 0);
    builder.effort += tracer.known.len();
    drift
}

/// Follows a value back through the steps that computed it.
struct Tracer<'a> {
    builder: &'a Builder,
    inner_loops: &'a LoopDrifts,
    variable: ColumnId,
    known: HashMap<ColumnId, Drift>,
}

impl Tracer<'_> {
    fn drift(&mut self, value: Bounded, depth: usize) -> Drift {
        let reset = Drift::reset(value.range);
        // A column that is older than the variable cannot depend on it.
        let column = value.arg.column().filter(|column| column.0 >= self.variable.0);
        let Some(column) = column.filter(|_| depth < MAX_DEPTH) else { return reset };
        let drift = self.known.get(&column).copied().unwrap_or_else(|| {
            let drift = self.trace(column, depth + 1);
            let whole = Drift::reset(self.builder.columns[column.index()].range);
            *self.known.entry(column).or_insert(drift.unwrap_or(whole))
        });
        if drift.moves.is_some() { drift } else { reset }
    }

    fn trace(&mut self, column: ColumnId, depth: usize) -> Option<Drift> {
        if let Some(&(initial, whole_loop)) = self.inner_loops.get(&column) {
            return self.drift(initial, depth).then(whole_loop);
        }
        let definition = self.builder.definition(self.builder.columns[column.index()]);
        match definition {
            Some(&Expr::Binary(op @ (Binary::Add | Binary::Subtract), a, b)) => {
                let from_a = self.drift(a, depth);
                if op == Binary::Add && from_a.moves.is_none() {
                    self.drift(b, depth).shifted(op, a.range)
                } else {
                    from_a.shifted(op, b.range)
                }
            }
            Some(
                &Expr::Binary(Binary::Min | Binary::Max, a, b)
                | &Expr::Choose { then: a, otherwise: b, .. },
            ) => Some(self.drift(a, depth).either(self.drift(b, depth))),
            _ => None,
        }
    }
}
