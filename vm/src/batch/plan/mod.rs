//! The planner: from bytecode and inputs to steps on columns.
//!
//! Its passes are these, with [`dead_code`] tidying between them:
//!
//! 1. [`lift`] walks the bytecode, emits steps, and finds out what is asked of each pool.
//! 2. [`tabulate`] turns functions of a small range into tables.
//! 3. [`expand`] writes each term out as draws, arithmetic and loops.
//! 4. [`compaction`] and [`update`] remove the regions and masks that would not pay.
//! 5. [`fuse`] merges the pairs of steps that have a kernel together.
//! 6. [`convert`] gives each column a lane type.
//! 7. [`allocate`] gives each column a register.

#![deny(clippy::wildcard_enum_match_arm)]

mod allocate;
mod allowance;
mod builder;
mod compaction;
mod contents;
mod convert;
mod dead_code;
mod deal;
mod drift;
mod expand;
mod faces;
mod facts;
mod fixpoint;
mod fuse;
mod kept;
mod kernel;
mod lift;
mod listing;
mod loop_bound;
mod loops;
mod packing;
mod pool;
mod queries;
mod range;
mod select;
mod sets;
mod step;
mod table;
mod tabulate;
mod term;
mod term_plan;
mod update;
mod value;
mod work;

use std::sync::Arc;

pub(super) use allocate::{PerLaneType, Register};
pub(super) use compaction::{Compaction, MAX_COMPACTIONS};
pub(super) use kernel::shift_for;
pub(super) use loop_bound::LoopBound;
pub(super) use packing::Packing;
pub use step::ScalarSpan;
pub(super) use step::{Control, Expr, Failure, Guard, Place, Region, Step};
pub(super) use table::SHUFFLE_LEN;
pub(crate) use table::Table;
pub(super) use value::{Bounded, ColumnId, StepArg};

use self::allocate::Allocation;
use self::allowance::Allowance;
use self::dead_code::remove_dead_code;
use self::lift::{Lifted, Traits};
use self::work::Work;
use super::lanes::{LaneType, MAX_BLOCK, STRIDE};
use crate::Program;
use crate::word::Word;

/// The most bytes of columns that one thread may hold.
const MAX_COLUMN_BYTES: usize = 8 << 20;

/// The longest block is only for registers of this many bytes a lane, which then still fit the
/// first-level cache. Other plans get half of it, since shorter blocks measure no faster.
const MAX_BYTES_FOR_LONGEST_BLOCK: usize = 6;

/// A trial that takes more work than this is too slow to run in many lanes that nobody asked for.
const HEAVY_TRIAL: Work = Work::steps(10_000);

/// About what a kernel spends on one unit of [`Work`]. A die that goes to many sinks costs far more
/// than its work says, so the cost of the steps is added to that.
const COST_OF_A_DRAW: u64 = 8;

/// A block is shortened if it would take more work than this, since a run is cancelled only between
/// blocks. In one shorter than `MIN_BLOCK`, starting the steps would take most of the time.
const MAX_BLOCK_WORK: Work = Work::steps(1 << 30);
const MIN_BLOCK: usize = 4 * STRIDE;

/// Why the scalar VM has to run a part of a program, lane by lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("the sum of these fractions depends on their order")]
    RealSum,
    #[error("a cap, or the dice of a roll-over, depend on an earlier roll")]
    VaryingLoop,
    #[error("there is no kernel for this combination or order of modifiers")]
    Combination,
    #[error("a count or a value might pass its limit")]
    NearLimit,
    #[error("too many values would be held at once")]
    TooLarge,
}

type Planned<T = ()> = Result<T, Unsupported>;

/// Why a program has no plan at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unplanned {
    #[error("a trial might pass the work limit")]
    NearWorkLimit,
    #[error("the program is too large to plan")]
    TooLarge,
    #[error("a pool that has no kernel is used on both sides of a `given`")]
    SpanAcrossGiven,
}

/// What the column of an output holds.
#[derive(Clone)]
pub(crate) struct OutputColumn {
    /// With a table, the output is the table's entry for the word in the column.
    pub table: Option<Arc<Table>>,
    /// No word of a counted lane is below the first or above the second.
    pub bounds: (Word, Word),
}

impl OutputColumn {
    /// For words that come from no plan.
    pub const UNKNOWN: Self = Self { table: None, bounds: (Word::MIN, Word::MAX) };
}

/// A program as steps on columns, for one setting of its inputs.
#[derive(Debug)]
pub struct Plan {
    pub(super) program: Program,
    pub(super) inputs: Vec<i64>,
    pub(super) steps: Vec<Step>,
    pub(super) registers: Allocation,
    /// How many trials run together. It is a power of two.
    pub(crate) block: usize,
    pub(super) traits: Traits,
    /// Only a metered plan has one, and only if it has no scalar spans, whose work has no bound.
    pub(super) allowance: Option<Allowance>,
    /// Of one trial, apart from its scalar spans. With loops it is an estimate, and otherwise a bound.
    work: Work,
}

impl Plan {
    pub fn new(program: &Program, inputs: &[i64]) -> Result<Self, Unplanned> {
        let Lifted { mut builder, work, work_once, traits } = lift::lift(program, inputs)?;
        let work = if traits.has_loops { work::probe(program, inputs)? } else { work };
        remove_dead_code(&mut builder);
        tabulate::tabulate(&mut builder);
        let is_read = remove_dead_code(&mut builder);
        expand::expand(&mut builder, &is_read)?;
        remove_dead_code(&mut builder);
        compaction::remove_cheap_regions(&mut builder);
        update::remove_needless_masks(&mut builder);
        remove_dead_code(&mut builder);
        fuse::fuse(&mut builder);
        remove_dead_code(&mut builder);
        let lanes = convert::convert(&mut builder);
        let mut steps = builder.steps;
        let cost = compaction::measure_regions(&mut steps, &builder.columns);
        let registers = Allocation::assign(&mut steps, &lanes);

        let work = work + Work::steps((cost / COST_OF_A_DRAW) as i64);
        let (program, inputs) = (program.clone(), inputs.to_vec());
        let mut plan =
            Self { program, inputs, steps, registers, block: 0, traits, allowance: None, work };
        if traits.is_metered && !plan.has_scalar_spans() {
            plan.allowance =
                Allowance::new(&plan.steps, lanes.len(), work_once, plan.program.limits());
        }
        plan.block = plan.best_block().ok_or(Unplanned::TooLarge)?;
        Ok(plan)
    }

    /// The parts that the scalar VM runs, in order.
    pub fn scalar_spans(&self) -> impl Iterator<Item = &ScalarSpan> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Scalar(span) = step { Some(&**span) } else { None })
    }

    /// Whether any instructions are run lane by lane, on the scalar VM.
    pub fn has_scalar_spans(&self) -> bool {
        self.scalar_spans().next().is_some()
    }

    /// What the column of each output holds, in order.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = OutputColumn> {
        self.steps.iter().filter_map(|step| {
            let Step::Output { value, table, .. } = step else { return None };
            Some(OutputColumn { table: table.clone(), bounds: (value.range.low, value.range.high) })
        })
    }

    /// Whether the scalar VM would finish sooner. A block costs the same however few of its lanes
    /// are wanted, and that matters when each trial is heavy.
    pub(crate) fn is_wasteful_for(&self, trials: u64) -> bool {
        self.work > HEAVY_TRIAL && trials < MIN_BLOCK as u64
    }

    /// How many registers there are of each lane type.
    fn lane_counts(&self) -> impl Iterator<Item = (LaneType, usize)> {
        LaneType::ALL.into_iter().zip(self.registers.counts)
    }

    /// The most buffers that the runner can need besides those of the registers.
    pub(super) fn spare_buffers(&self) -> PerLaneType {
        let mut most = PerLaneType::default();
        for step in &self.steps {
            let Step::Begin(region) = step else { continue };
            let mut moved = PerLaneType::default();
            for &column in &region.compaction.inputs {
                moved[self.registers.of(column).lanes as usize] += 1;
            }
            most = std::array::from_fn(|lanes| most[lanes].max(moved[lanes]));
        }
        most.map(|moved| 1 + MAX_COMPACTIONS * moved)
    }

    fn best_block(&self) -> Option<usize> {
        let bytes_per_lane = |buffers: PerLaneType| {
            LaneType::ALL.into_iter().zip(buffers).map(|(lanes, count)| lanes.bytes() * count).sum()
        };
        let in_registers: usize = bytes_per_lane(self.registers.counts);
        let in_all = in_registers + bytes_per_lane(self.spare_buffers());
        let longest =
            if in_registers <= MAX_BYTES_FOR_LONGEST_BLOCK { MAX_BLOCK } else { MAX_BLOCK / 2 };
        let blocks = std::iter::successors(Some(longest), |block| Some(block / 2));
        let is_quick = |block| block == MIN_BLOCK || self.work * block as f64 <= MAX_BLOCK_WORK;
        blocks
            .take_while(|&block| block >= MIN_BLOCK)
            .find(|&block| block * in_all <= MAX_COLUMN_BYTES && is_quick(block))
    }
}
