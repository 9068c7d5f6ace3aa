//! The planner: from bytecode and inputs to steps on columns.

mod allocate;
mod builder;
mod faces;
mod lift;
mod listing;
mod packing;
mod queries;
mod range;
mod term;

pub(super) use faces::{FaceMap, Mapping};
pub(super) use packing::Packing;
pub use range::Range;
pub(super) use term::{Chain, Reroll, Stage, Term};

use super::BLOCK;
use crate::arithmetic::{Binary, Unary};
use crate::rules::End;
use crate::word::Word;
use crate::{Fault, Program};

/// Why the scalar VM has to run a program's trials.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("a pool, group or list holds fractional values")]
    RealPool,
    #[error("an explosion that adds dice can reach the iteration cap")]
    ReachesCap,
    #[error("a modifier that redraws or clamps depends on an earlier roll")]
    VaryingModifier,
    #[error("there is no kernel for this combination or order of modifiers")]
    Combination,
    #[error("a trial might pass the limit on dice or work")]
    NearLimit,
    #[error("too many values would be held at once")]
    TooLarge,
}

/// The type of a plan's lanes. A real takes 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    I16 = 16,
    I32 = 32,
    I64 = 64,
}

/// A program as steps on columns, for one setting of its inputs.
#[derive(Debug)]
pub struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) pools: Vec<Sinks>,
    /// The buffer that holds each column. Columns whose lives do not overlap share one.
    pub(super) buffers: Vec<u32>,
    pub(super) buffer_count: usize,
    width: Width,
    work: f64,
}

impl Plan {
    pub fn new(program: &Program, inputs: &[i64]) -> Result<Self, Unsupported> {
        let (built, work) = lift::lift(program, inputs)?;
        allocate::finish(built, work)
    }

    /// A block costs the same however few of its lanes are wanted, which a heavy trial would feel.
    pub(crate) fn is_wasteful_for(&self, trials: u64) -> bool {
        trials < BLOCK as u64 / 8 && self.work + self.steps.len() as f64 > 10_000.0
    }

    pub fn width(&self) -> Width {
        self.width
    }
}

/// Names a column. One step defines it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct ColumnId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Constant(Word),
    Column(ColumnId),
}

/// A pool is never stored. Its entries stream through the sinks that later steps will read.
pub(super) type Sinks = Vec<(Sink, ColumnId)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Sum,
    Size,
    /// How many entries are at least the threshold, or above it if `strictly`.
    Reaching {
        threshold: Operand,
        strictly: bool,
    },
    /// The next best entry from one end: each such sink takes what the one before it gave up.
    Ranked(End),
    First,
}

/// Says which lanes may raise an error, and at which instruction.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guard {
    pub live: Operand,
    pub at: usize,
}

/// Masks here are 0 or 1.
#[derive(Debug)]
pub(super) enum Step {
    /// Without a guard, the ranges have shown that it cannot fail.
    Unary {
        op: Unary,
        a: Operand,
        into: ColumnId,
        guard: Option<Guard>,
    },
    Binary {
        op: Binary,
        a: Operand,
        b: Operand,
        into: ColumnId,
        guard: Option<Guard>,
    },
    Choose {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
        into: ColumnId,
    },
    /// Fails where a value is below `least`.
    Require {
        value: Operand,
        least: Word,
        fault: fn(Word) -> Fault,
        guard: Guard,
    },
    /// Defines the sinks of a pool.
    Open {
        pool: usize,
    },
    Feed {
        pool: usize,
        value: Operand,
        live: Operand,
    },
    Roll {
        pool: usize,
        term: Box<Term>,
    },
    /// Gives a value to the sinks that nothing has reached.
    Close {
        pool: usize,
    },
    /// Jumps to the matching `Resume` if no lane is live.
    Skip {
        live: Operand,
        end: usize,
    },
    Resume,
    /// Loops to the block's largest count, and sets `live` to the lanes still within theirs.
    Repeat {
        count: Operand,
        most: Word,
        live: Option<ColumnId>,
        end: usize,
    },
    EndRepeat,
    Output {
        index: usize,
        value: Operand,
    },
}
