//! The runner: it does the steps of a plan for one block of trials.

#![deny(clippy::wildcard_enum_match_arm)]

mod arithmetic;
mod check;
mod draw;
mod link;
mod lookup;
mod regions;
mod registers;
mod scalar;
mod selection;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

pub use scalar::first_word;

use self::draw::Generator;
use self::link::{Kernel, Linker};
use self::registers::Registers;
use self::selection::{IndexBuffer, Selection};
use super::lanes::{Column, Values};
use super::plan::{MAX_COMPACTIONS, Plan, Step, StepArg};
use super::simd::{Pass, SimdLevel};
use crate::word::Word;
use crate::{Machine, RunError};

/// Takes each output of each block, in order.
pub(crate) trait Collector {
    /// If the output [has a table](Plan::outputs), the values are its keys.
    fn collect(&mut self, output: usize, values: Values<'_>);

    /// Says in how many of those trials a `while` stopped at its cap.
    fn count_capped(&mut self, _trials: usize) {}

    /// Follows the outputs of a block that ran so many trials, kept or not.
    fn count_attempts(&mut self, _attempts: usize) {}
}

/// What a runner works for.
pub(crate) struct Host<'a> {
    /// The one that the runner was made for.
    pub plan: &'a Plan,
    pub collector: &'a mut dyn Collector,
    /// Once set, a slow block may be abandoned. None of its outputs are then collected.
    pub cancel: &'a AtomicBool,
}

/// Why a block did not run to its end.
enum Stop {
    Failed(RunError),
    Cancelled,
    /// It ran without its meter, and has used up its allowance.
    OutOfTurns,
}

impl From<RunError> for Stop {
    fn from(error: RunError) -> Self {
        Self::Failed(error)
    }
}

type Stopped = Result<(), Stop>;

/// All that a kernel works on.
struct Workspace {
    /// The lanes that steps run on. They are fewer than the block's inside a compacted region.
    pass: Pass,
    registers: Registers,
    generator: Generator,
}

/// What the runner needs of a step at every turn.
struct Linked {
    /// If the step computes a column.
    kernel: Option<Kernel>,
    /// Whether there is more to the step than that.
    does_more: bool,
    is_for_meter: bool,
}

pub(crate) struct Runner {
    linked: Vec<Linked>,
    /// What the current block has left of its plan's allowance. It is `None` if there is none, and
    /// once any block has needed the meter, since the next is likely to.
    turns_left: Option<u64>,
    workspace: Workspace,
    /// A byte for each lane that may have failed.
    suspects: Column<i8>,
    /// How many lanes are trials. The rest run too, so that a short run starts as a longer one
    /// does, but nothing of theirs counts.
    counted: usize,
    selection: Selection,
    /// Those that no compacted region is using.
    index_buffers: Vec<Box<IndexBuffer>>,
    /// For scalar spans.
    machine: Option<Machine>,
}

impl Runner {
    pub fn new(plan: &Plan, simd: SimdLevel) -> Self {
        let allowance = plan.allowance.as_ref();
        let link = |(at, step): (usize, &Step)| {
            let is_for_meter = allowance.is_some_and(|allowance| allowance.is_for_meter[at]);
            let Step::Set { into, ref expr, guard } = *step else {
                return Linked { kernel: None, does_more: true, is_for_meter };
            };
            let kernel = Linker { plan, into }.link(expr, guard.is_some());
            Linked { kernel: Some(kernel), does_more: guard.is_some(), is_for_meter }
        };
        let pass = Pass { simd, len: plan.block };
        Self {
            linked: plan.steps.iter().enumerate().map(link).collect(),
            turns_left: allowance.map(|allowance| allowance.turns),
            workspace: Workspace {
                pass,
                registers: Registers::new(plan),
                generator: Generator::new(),
            },
            suspects: Column::new(plan.block),
            counted: 0,
            selection: Selection::new(),
            index_buffers: Vec::new(),
            machine: None,
        }
    }

    /// Allocates now what a rare block might need later.
    pub fn reserve(&mut self, plan: &Plan) {
        self.workspace.registers.reserve(plan.spare_buffers());
        self.index_buffers.resize_with(MAX_COMPACTIONS, || Box::new([0; _]));
    }

    /// Starts new random streams from these words.
    pub fn seed(&mut self, words: &mut impl crate::rand_core::Rng) {
        self.workspace.generator.seed(words);
    }

    /// Runs one block, of at most [`Plan::block`] trials.
    pub fn run(&mut self, host: &mut Host, trials: usize) -> Result<(), RunError> {
        self.counted = trials;
        // Only a lane that counts can fail, so no other may run a loop that only the meter would end.
        self.workspace.pass.len =
            if host.plan.traits.is_metered { trials } else { host.plan.block };
        match self.run_block(host) {
            Ok(()) => host.collector.count_attempts(trials),
            Err(Stop::Cancelled) => {}
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::OutOfTurns) => unreachable!("the block is then run with its meter"),
        }
        Ok(())
    }

    fn run_block(&mut self, host: &mut Host) -> Stopped {
        let steps = 0..host.plan.steps.len();
        if let (Some(allowance), Some(_)) = (&host.plan.allowance, self.turns_left) {
            let start = self.workspace.generator.position();
            self.turns_left = Some(allowance.turns);
            match self.run_steps(host, steps.clone()) {
                // With the meter, a `for` pays in advance, so the limit may come before a fault.
                Err(Stop::OutOfTurns | Stop::Failed(_)) => {}
                stopped @ (Ok(()) | Err(Stop::Cancelled)) => return stopped,
            }
            self.turns_left = None;
            self.workspace.generator.rewind(start);
        }
        self.run_steps(host, steps)
    }

    /// One lane of a column or a constant.
    fn word(&self, plan: &Plan, arg: StepArg, lane: usize) -> Word {
        match arg {
            StepArg::Constant(word) => word,
            StepArg::Column(column) => {
                self.workspace.registers.word(plan.registers.of(column), lane)
            }
        }
    }

    fn run_steps(
        &mut self,
        host: &mut Host,
        Range { start: mut at, end }: Range<usize>,
    ) -> Stopped {
        while at < end {
            let Linked { kernel, does_more, is_for_meter } = &self.linked[at];
            let is_skipped = *is_for_meter && self.turns_left.is_some();
            if let (Some(kernel), false) = (kernel, is_skipped) {
                kernel(&mut self.workspace);
            }
            if !does_more || is_skipped {
                at += 1;
                continue;
            }
            match host.plan.steps[at] {
                Step::Set { guard: None, .. } => {}
                Step::Set { into, ref expr, guard: Some(guard) } => {
                    self.check_result(host.plan, into, expr, guard)?
                }
                Step::Require { value, min, failure, guard } => {
                    self.require(host.plan, value, min, failure, guard)?
                }
                Step::Begin(ref region) => {
                    self.run_region(host, at, region)?;
                    at = region.end;
                }
                Step::Scalar(ref span) => self.run_span(host, span)?,
                // In a short run, a `given` may keep only lanes that pad the block and are no trials.
                Step::Output { .. } if self.counted == 0 => {}
                Step::Output { index, value, .. } => {
                    let register = host.plan.registers.of(value.column());
                    host.collector
                        .collect(index, self.workspace.registers.values(register, self.counted))
                }
                Step::CountCapped(column) => {
                    let counted = Pass { len: self.counted, ..self.workspace.pass };
                    let capped = self.workspace.registers.read(host.plan.registers.of(column));
                    host.collector.count_capped(self.selection.select(counted, capped))
                }
                Step::End | Step::Pool(_) => unreachable!("neither is ever run"),
            }
            at += 1;
        }
        Ok(())
    }
}
