//! What a plan is made of. The planner writes these types, and the runner reads them.

use std::sync::Arc;

use super::Unsupported;
use super::compaction::Compaction;
use super::loop_bound::LoopBound;
use super::packing::Packing;
use super::table::Table;
use super::term_plan::TermPlan;
use super::value::{Bounded, ColumnId, StepArg};
use crate::Fault;
use crate::arithmetic::{Binary, Unary};
use crate::rules::Test;
use crate::word::Word;

/// One operation on a whole block.
///
/// A lane is *live* if its trial really runs the code that the step came from, and otherwise
/// *idle*. Steps compute idle lanes too, and may leave anything there. Each `live` here is 1 in the
/// live lanes and 0 in all the others.
#[derive(Debug)]
pub(in crate::batch) enum Step {
    /// It has no guard if the planner has shown that it cannot fail.
    Set {
        into: ColumnId,
        expr: Expr,
        guard: Option<Guard>,
    },
    /// Fails where a value is below `min`.
    Require {
        value: Bounded,
        min: Word,
        failure: Failure,
        guard: Guard,
    },
    /// Controls the steps up to its `End`.
    Begin(Box<Region>),
    End,
    Scalar(Box<ScalarSpan>),
    /// Hands a value to the collector. With a table, the output is the table's entry for the value.
    Output {
        index: usize,
        value: Bounded,
        table: Option<Arc<Table>>,
    },
    /// Tells the collector in how many lanes this column is 1, as it is where a `while` was capped.
    CountCapped(ColumnId),
    /// It stands for other steps until `expand` writes them, so the runner never meets one.
    Pool(PoolStep),
}

/// The fault of a [`Step::Require`].
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) enum Failure {
    Always(Fault),
    /// The fault names the value that is too low.
    Naming(fn(Word) -> Fault),
    TooFewCards {
        wanted: Bounded,
        deck: Bounded,
    },
    NoMatch {
        key: Option<Bounded>,
    },
}

impl Failure {
    /// The values that its fault names, besides the one that is too low.
    fn operands(self) -> impl Iterator<Item = Bounded> {
        let operands = match self {
            Self::Always(_) | Self::Naming(_) => [None, None],
            Self::TooFewCards { wanted, deck } => [Some(wanted), Some(deck)],
            Self::NoMatch { key } => [key, None],
        };
        operands.into_iter().flatten()
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Always(fault)
    }
}

/// Goes with a step that can fail.
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) struct Guard {
    /// The lanes whose failures count.
    pub live: StepArg,
    /// The instruction that a failure is reported at.
    pub at: usize,
}

/// What a [`Step::Set`] computes for each lane.
#[derive(Debug, Clone)]
pub(in crate::batch) enum Expr {
    /// The same word, in the lane type of its new column.
    Copy(Bounded),
    Unary(Unary, Bounded),
    Binary(Binary, Bounded, Bounded),
    /// Takes `then` in the lanes where the condition is not 0.
    Choose {
        condition: Bounded,
        then: Bounded,
        otherwise: Bounded,
    },
    /// Adds 1 to a sum where a value passes the test. This and the next two come from `fuse`.
    AddIf {
        sum: Bounded,
        value: Bounded,
        test: Test<Word>,
    },
    /// 1 in the live lanes where a value passes the test.
    TestWhere {
        live: Bounded,
        value: Bounded,
        test: Test<Word>,
    },
    /// Adds a value to a sum in the live lanes.
    AddWhere {
        sum: Bounded,
        live: Bounded,
        value: Bounded,
    },
    Lookup(Bounded, Arc<Table>),
    /// One die whose faces count up from `low`. Each random word serves several lanes.
    Draw {
        packing: Packing,
        low: Word,
    },
    /// Adds all the dice of one random word to a value. Their faces count up from 0.
    DrawSum {
        packing: Packing,
        plus: Bounded,
    },
    /// One die from 1 to `sides`, from a random word of its own.
    DrawSingle {
        sides: Bounded,
    },
}

impl Expr {
    pub fn operands(&self) -> impl Iterator<Item = Bounded> {
        let operands = match *self {
            Self::Draw { .. } => [None, None, None],
            Self::Copy(a)
            | Self::Unary(_, a)
            | Self::Lookup(a, _)
            | Self::DrawSum { plus: a, .. }
            | Self::DrawSingle { sides: a } => [Some(a), None, None],
            Self::Binary(_, a, b)
            | Self::AddIf { sum: a, value: b, .. }
            | Self::TestWhere { live: a, value: b, .. } => [Some(a), Some(b), None],
            Self::AddWhere { sum, live, value } => [sum, live, value].map(Some),
            Self::Choose { condition, then, otherwise } => [condition, then, otherwise].map(Some),
        };
        operands.into_iter().flatten()
    }

    pub fn is_random(&self) -> bool {
        matches!(self, Self::Draw { .. } | Self::DrawSum { .. } | Self::DrawSingle { .. })
    }

    /// The result in one lane, or `None` if it is random or fused, or if `word` lacks an operand
    /// that it needs.
    pub fn evaluate(&self, word: impl Fn(Bounded) -> Option<Word>) -> Option<Result<Word, Fault>> {
        Some(match *self {
            Self::Copy(a) => Ok(word(a)?),
            Self::Unary(op, a) => op.apply(word(a)?),
            Self::Binary(op, a, b) => op.apply(word(a)?, word(b)?),
            Self::Choose { condition, then, otherwise } => {
                Ok(word(if word(condition)? != 0 { then } else { otherwise })?)
            }
            Self::Lookup(key, ref table) => Ok(table.at(word(key)?)),
            Self::AddIf { .. }
            | Self::TestWhere { .. }
            | Self::AddWhere { .. }
            | Self::Draw { .. }
            | Self::DrawSum { .. }
            | Self::DrawSingle { .. } => return None,
        })
    }
}

/// Some steps that run conditionally, or several times.
#[derive(Debug)]
pub(in crate::batch) struct Region {
    pub control: Control,
    /// The index of its `End`. This and the next field are filled in last of all.
    pub end: usize,
    pub compaction: Compaction,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::batch) enum Control {
    /// Runs once, if any lane is live.
    When { live: ColumnId },
    /// Runs once, on the live lanes alone, however many they are. It holds the outputs of a `given`.
    Kept { live: ColumnId },
    /// Runs a fixed number of times.
    Repeat { turns: u64 },
    /// Runs for as long as any lane is live. Its steps have to change `live`, and to leave their
    /// other variables as they are in idle lanes. `at` is where to report an "impossible" turn.
    While { live: ColumnId, bound: LoopBound, at: usize },
}

impl Control {
    pub fn live(self) -> Option<ColumnId> {
        match self {
            Self::When { live } | Self::Kept { live } | Self::While { live, .. } => Some(live),
            Self::Repeat { .. } => None,
        }
    }
}

/// Instructions that have no kernel. The scalar VM runs them once for each live lane.
#[derive(Debug)]
pub struct ScalarSpan {
    /// Indices into [`Program::ops`](crate::Program::ops).
    pub ops: std::ops::Range<usize>,
    pub reason: Unsupported,
    pub(in crate::batch) live: StepArg,
    /// A variable with the work that each lane may still do.
    pub(in crate::batch) steps_left: ColumnId,
    /// What the instructions pop, the deepest first.
    pub(in crate::batch) stack: Vec<Bounded>,
    /// The locals that they read, by number.
    pub(in crate::batch) locals: Vec<(usize, Bounded)>,
    pub(in crate::batch) results: Vec<(Place, ColumnId)>,
}

/// Where the scalar VM leaves a result.
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) enum Place {
    /// Counted from the bottom.
    Stack(usize),
    Local(usize),
    Output(usize),
    /// 1 if a `while` stopped at its cap.
    Capped,
}

/// What happens to a pool, before it is known what will be asked of it.
#[derive(Debug)]
pub(in crate::batch) enum PoolStep {
    /// Starts an empty pool, which a loop may be about to feed.
    Open { pool: usize, for_loop: bool },
    /// Adds as many entries of one value as each lane's count says.
    Feed { pool: usize, value: Bounded, count: Bounded },
    /// Adds the dice of a term.
    Roll { pool: usize, term: Box<TermPlan> },
    /// Ends a pool. Its sinks can be read from here on.
    Close { pool: usize },
}

impl Step {
    /// Calls `visit` on each column that the step reads.
    pub(super) fn for_each_read(&self, mut visit: impl FnMut(ColumnId)) {
        let mut read = |arg: StepArg| arg.column().into_iter().for_each(&mut visit);
        match self {
            Self::Set { expr, guard, .. } => {
                expr.operands().for_each(|operand| read(operand.arg));
                guard.iter().for_each(|guard| read(guard.live));
            }
            Self::Require { value, failure, guard, .. } => {
                failure.operands().for_each(|operand| read(operand.arg));
                [value.arg, guard.live].into_iter().for_each(read)
            }
            Self::Begin(region) => {
                region.control.live().map(StepArg::Column).into_iter().for_each(read)
            }
            Self::Scalar(span) => {
                let locals = span.locals.iter().map(|(_, value)| value);
                span.stack.iter().chain(locals).for_each(|value| read(value.arg));
                [span.live, StepArg::Column(span.steps_left)].into_iter().for_each(read);
            }
            Self::Output { value, .. } => read(value.arg),
            Self::CountCapped(column) => read(StepArg::Column(*column)),
            Self::Pool(PoolStep::Feed { value, count, .. }) => {
                [value.arg, count.arg].into_iter().for_each(read)
            }
            Self::Pool(PoolStep::Roll { term, .. }) => {
                term.operands.iter().for_each(|operand| read(operand.arg))
            }
            Self::Pool(PoolStep::Open { .. } | PoolStep::Close { .. }) | Self::End => {}
        }
    }

    /// Calls `visit` on each column that the step writes, apart from sinks.
    pub(super) fn for_each_write(&self, mut visit: impl FnMut(ColumnId)) {
        match self {
            Self::Set { into, .. } => visit(*into),
            Self::Scalar(span) => {
                visit(span.steps_left);
                span.results.iter().for_each(|&(_, column)| visit(column));
            }
            Self::Require { .. }
            | Self::Begin(_)
            | Self::End
            | Self::Output { .. }
            | Self::CountCapped(_)
            | Self::Pool(_) => {}
        }
    }
}
