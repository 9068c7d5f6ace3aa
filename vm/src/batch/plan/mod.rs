//! The planner: from bytecode and inputs to steps on columns.
//!
//! It has three passes. [`lift`] walks the bytecode and emits steps, [`simplify`] removes what
//! nothing reads, and [`allocate`] gives each column a buffer.

#![deny(clippy::wildcard_enum_match_arm)]

mod allocate;
mod builder;
mod faces;
mod lift;
mod listing;
mod loop_bound;
mod packing;
mod pool;
mod queries;
mod range;
mod select;
mod simplify;
mod step;
mod term;
mod work;

pub(super) use faces::{FaceMap, Jump, Mapping};
pub(super) use loop_bound::LoopBound;
pub(super) use packing::Packing;
pub(super) use step::{ColumnId, Guard, RerollPlan, Sink, Stage, Step, StepArg, TermPlan};

use self::allocate::Buffers;
use self::builder::Builder;
use self::step::Sinks;
use self::work::Work;
use super::BLOCK;
use crate::Program;

/// The most bytes of columns that one thread may hold.
const MAX_BUFFER_BYTES: usize = 8 << 20;

/// A trial that takes more work than this is too slow to run in lanes that nobody asked for.
const HEAVY_TRIAL: Work = Work::steps(10_000);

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

type Planned<T = ()> = Result<T, Unsupported>;

/// The type of a plan's lanes. A real takes 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    I16 = 16,
    I32 = 32,
    I64 = 64,
}

impl Width {
    /// The narrowest lanes that hold this magnitude with room to spare. A lane's lowest and highest
    /// values stay unused, so that a compare point which is clamped to one of them equals no entry.
    fn holding(magnitude: u64) -> Self {
        match magnitude {
            ..0x7fff => Self::I16,
            0x7fff..0x7fff_ffff => Self::I32,
            _ => Self::I64,
        }
    }

    fn bytes(self) -> usize {
        self as usize / 8
    }
}

/// A program as steps on columns, for one setting of its inputs.
#[derive(Debug)]
pub struct Plan {
    pub(super) steps: Vec<Step>,
    /// The sinks of each pool.
    pub(super) pools: Vec<Sinks>,
    pub(super) buffers: Buffers,
    width: Width,
    work: Work,
}

impl Plan {
    pub fn new(program: &Program, inputs: &[i64]) -> Result<Self, Unsupported> {
        let (builder, work) = lift::lift(program, inputs)?;
        let Builder { mut steps, mut pools, column_count, max_magnitude, .. } = builder;
        simplify::simplify(&mut steps, &mut pools, column_count as usize);
        let buffers = Buffers::assign(&steps, &pools, column_count as usize);
        let width = Width::holding(max_magnitude);
        if buffers.count * BLOCK * width.bytes() > MAX_BUFFER_BYTES {
            return Err(Unsupported::TooLarge);
        }
        Ok(Self { steps, pools, buffers, width, work })
    }

    /// Whether the scalar VM would finish sooner. A block costs the same however few of its lanes
    /// are wanted, and that matters when each trial is heavy.
    pub(crate) fn is_wasteful_for(&self, trials: u64) -> bool {
        let per_lane = self.work + Work::steps(self.steps.len() as i64);
        trials < BLOCK as u64 / 8 && per_lane > HEAVY_TRIAL
    }

    pub fn width(&self) -> Width {
        self.width
    }
}
