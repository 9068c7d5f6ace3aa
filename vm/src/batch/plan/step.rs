//! What a plan is made of. The planner writes these types, and the runner reads them.

use super::faces::FaceMap;
use super::loop_bound::LoopBound;
use super::range::Range;
use crate::Fault;
use crate::arithmetic::{Binary, Unary};
use crate::rules::{Band, End};
use crate::word::Word;

/// Names a column. Exactly one step defines it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct ColumnId(pub u32);

impl ColumnId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a step reads: a column, or one constant for every lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) enum StepArg {
    Constant(Word),
    Column(ColumnId),
}

impl StepArg {
    fn column(self) -> Option<ColumnId> {
        match self {
            Self::Constant(_) => None,
            Self::Column(column) => Some(column),
        }
    }
}

/// One fact about a pool, which is kept up to date as the entries arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) enum Sink {
    Sum,
    Size,
    /// How many entries are above the threshold, or equal to it too.
    CountAbove {
        threshold: StepArg,
        or_equal: bool,
    },
    /// An entry near one end. A pool's first such sink holds the entry nearest to that end, its
    /// second holds the next, and so on.
    Ranked(End),
    /// The first entry to arrive.
    First,
}

impl Sink {
    fn threshold(self) -> Option<StepArg> {
        match self {
            Self::CountAbove { threshold, .. } => Some(threshold),
            Self::Sum | Self::Size | Self::Ranked(_) | Self::First => None,
        }
    }
}

/// The sinks of one pool, each with its column. In a finished plan the ranked ones come last, with
/// those of the lowest end before those of the highest.
pub(in crate::batch) type Sinks = Vec<(Sink, ColumnId)>;

/// Goes with a step that can fail.
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) struct Guard {
    /// The lanes whose failures count.
    pub live: StepArg,
    /// The instruction that a failure is reported at.
    pub at: usize,
}

/// One operation on a whole block.
///
/// A lane is *live* if its trial really runs the code that the step came from, and otherwise
/// *idle*. Steps compute idle lanes too, and may leave anything there. Each `live` here is 1 in the
/// live lanes and 0 in the others.
#[derive(Debug)]
pub(in crate::batch) enum Step {
    /// It has no guard if the ranges show that it cannot fail.
    Unary { op: Unary, a: StepArg, into: ColumnId, guard: Option<Guard> },
    /// Likewise.
    Binary { op: Binary, a: StepArg, b: StepArg, into: ColumnId, guard: Option<Guard> },
    /// Takes `then` in the lanes where the condition is not 0.
    Choose { condition: StepArg, then: StepArg, otherwise: StepArg, into: ColumnId },
    /// Fails where a value is below `min`.
    Require { value: StepArg, min: Word, fault: fn(Word) -> Fault, guard: Guard },
    /// Starts an empty pool, and defines the columns of its sinks.
    Open { pool: usize },
    /// Adds one entry to a pool in each live lane.
    Feed { pool: usize, value: StepArg, live: StepArg },
    /// Adds the dice of a term to a pool.
    Roll { pool: usize, term: Box<TermPlan> },
    /// Ends a pool. Its sinks can be read from here on.
    Close { pool: usize },
    /// Jumps to its `Resume`, which is step `end`, if no lane is live.
    Skip { live: StepArg, end: usize },
    /// Ends the steps that a `Skip` can pass over.
    Resume,
    /// Runs the steps up to `end` as often as the block's largest count says. If the count is a
    /// column, each turn sets `live` to the lanes that have not yet had all their turns.
    Repeat { count: StepArg, max_count: Word, live: Option<ColumnId>, end: usize },
    /// Ends the body of a `Repeat`.
    EndRepeat,
    /// Hands a value to the collector.
    Output { index: usize, value: StepArg },
}

impl Step {
    /// The columns that it reads.
    pub(super) fn reads(&self, pools: &[Sinks]) -> Vec<ColumnId> {
        let thresholds = |pool: usize| pools[pool].iter().filter_map(|(sink, _)| sink.threshold());
        let live = |guard: Option<Guard>| guard.map(|guard| guard.live);
        let args: Vec<StepArg> = match *self {
            Self::Unary { a, guard, .. } => [a].into_iter().chain(live(guard)).collect(),
            Self::Binary { a, b, guard, .. } => [a, b].into_iter().chain(live(guard)).collect(),
            Self::Choose { condition, then, otherwise, .. } => vec![condition, then, otherwise],
            Self::Require { value, guard, .. } => vec![value, guard.live],
            Self::Feed { pool, value, live } => thresholds(pool).chain([value, live]).collect(),
            Self::Roll { pool, ref term } => {
                thresholds(pool).chain([term.count]).chain(term.varying_sides).collect()
            }
            Self::Skip { live, .. } => vec![live],
            Self::Repeat { count, .. } => vec![count],
            Self::Output { value, .. } => vec![value],
            Self::Open { .. } | Self::Close { .. } | Self::Resume | Self::EndRepeat => vec![],
        };
        args.into_iter().filter_map(StepArg::column).collect()
    }

    /// The columns that come into being here.
    pub(super) fn defines(&self, pools: &[Sinks]) -> Vec<ColumnId> {
        match *self {
            Self::Unary { into, .. } | Self::Binary { into, .. } | Self::Choose { into, .. } => {
                vec![into]
            }
            Self::Open { pool } => pools[pool].iter().map(|&(_, column)| column).collect(),
            Self::Repeat { live, .. } => live.into_iter().collect(),
            Self::Require { .. }
            | Self::Feed { .. }
            | Self::Roll { .. }
            | Self::Close { .. }
            | Self::Skip { .. }
            | Self::Resume
            | Self::EndRepeat
            | Self::Output { .. } => vec![],
        }
    }
}

/// How to roll a term: draw each die, pass it through the stages, and feed it to the pool.
#[derive(Debug)]
pub(in crate::batch) struct TermPlan {
    pub count: StepArg,
    pub max_count: i64,
    /// The die of the initial draws. It is `die` less some faces if a reroll is folded into it.
    pub initial_die: FaceMap,
    /// The die of every later draw.
    pub die: FaceMap,
    /// Sides that differ from lane to lane. They take the place of both dice above.
    pub varying_sides: Option<StepArg>,
    pub stages: Vec<Stage>,
    /// The bound on the extra rounds, if the term rolls over.
    pub roll_over: Option<LoopBound>,
    /// The instruction that a failure is reported at.
    pub at: usize,
}

/// A modifier that is applied to each die as it is drawn.
#[derive(Debug, Clone)]
pub(in crate::batch) enum Stage {
    Clamp(Range),
    Reroll(RerollPlan),
    Unique {
        band: Band,
        bound: LoopBound,
    },
    /// Adds extra dice, which go through the later stages only. They are drawn after all the
    /// initial dice, so `bound` is on those of the whole term.
    Explode {
        band: Band,
        bound: LoopBound,
        penetrate: bool,
        reroll: Option<RerollPlan>,
    },
    /// Adds extra faces to the die. `bound` is on those of one die.
    Compound {
        band: Band,
        bound: LoopBound,
        penetrate: bool,
        reroll: Option<RerollPlan>,
        /// The bound on the extra faces of the whole term, if no die can reach its cap.
        term_bound: Option<LoopBound>,
    },
    Implode {
        band: Band,
        bound: LoopBound,
    },
}

impl Stage {
    pub(super) fn is_explosion(&self) -> bool {
        match self {
            Self::Explode { .. } | Self::Compound { .. } => true,
            Self::Clamp(_) | Self::Reroll(_) | Self::Unique { .. } | Self::Implode { .. } => false,
        }
    }
}

/// Replaces a value with a draw of `die`, for as long as it is in the band.
#[derive(Debug, Clone)]
pub(in crate::batch) struct RerollPlan {
    pub band: Band,
    pub bound: LoopBound,
    pub die: FaceMap,
}
