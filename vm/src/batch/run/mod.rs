//! The runner: it does the steps of a plan for one block of trials.
//!
//! Each loop over the lanes is a `move` closure that [`SimdLevel::each`] compiles for every
//! instruction set. Lines such as `let out = &mut *out;` give the closure a reference of its own,
//! so that the optimiser can keep it in a register.

#![deny(clippy::wildcard_enum_match_arm)]

mod arithmetic;
mod columns;
mod draw;
mod mask;
mod multiply;
mod sinks;
mod term;

use self::columns::{ArgLanes, Columns, with_lanes};
use self::draw::Generator;
use self::sinks::Feeder;
use self::term::Kernel;
use super::lanes::{Column, Lane, Lanes, SimdLevel};
use super::plan::{Guard, Plan, Step};
use crate::{Fault, RunError};

/// Takes each output of each block.
pub(crate) trait Collector {
    fn collect<L: Lane>(&mut self, output: usize, values: &[L]);
}

pub(crate) struct Runner<'p, L> {
    columns: Columns<'p, L>,
    kernel: Kernel<L>,
    /// How many times each pool has been fed since it was opened.
    feed_counts: Vec<usize>,
    /// Holds a constant as a column, or the entries that a `Feed` passes on.
    spare: Box<Column<L>>,
    /// Holds the live lanes of a `Feed` as a mask.
    feed_mask: Box<Column<L>>,
    /// How many trials this block has. The lanes after them run too, but nothing of theirs counts.
    trials: usize,
}

impl<'p, L: Lane> Runner<'p, L> {
    pub fn new(plan: &'p Plan, simd: SimdLevel) -> Self {
        Self {
            columns: Columns::new(plan, simd),
            kernel: Kernel::new(simd),
            feed_counts: vec![0; plan.pools.len()],
            spare: Column::boxed(),
            feed_mask: Column::boxed(),
            trials: 0,
        }
    }

    /// Starts new random streams from these words.
    pub fn seed(&mut self, words: &mut impl crate::rand_core::Rng) {
        self.kernel.generator = Generator::new(self.columns.simd, words);
    }

    /// Runs one block, of at most [`BLOCK`](super::BLOCK) trials.
    pub fn run(&mut self, trials: usize, collector: &mut impl Collector) -> Result<(), RunError> {
        self.trials = trials;
        self.run_steps(0, self.columns.plan.steps.len(), collector)
    }

    /// Runs the steps from `at` up to `end`, and follows their jumps.
    fn run_steps(
        &mut self,
        mut at: usize,
        end: usize,
        collector: &mut impl Collector,
    ) -> Result<(), RunError> {
        let (plan, simd) = (self.columns.plan, self.columns.simd);
        while at < end {
            let step = &plan.steps[at];
            if let Step::Skip { live, end } = *step {
                if self.columns.largest(self.columns.read(live).lanes(), 1) <= 0 {
                    at = end;
                }
            } else if let Step::Repeat { count, max_count, live, end } = *step {
                let turns = self.columns.largest(self.columns.read(count).lanes(), max_count);
                for turn in 0..turns {
                    if let Some(live) = live {
                        let count = self.columns.read(count);
                        let live = &mut *self.columns.write(live);
                        let (count, turn) = (count.lanes(), L::wrap(turn));
                        simd.each(move |i| live[i] = (count.at(i) > turn).into());
                    }
                    self.run_steps(at + 1, end, collector)?;
                }
                at = end;
            } else {
                self.run_step(step, collector)?;
            }
            at += 1;
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Step, collector: &mut impl Collector) -> Result<(), RunError> {
        let Self { columns, kernel, feed_counts, spare, feed_mask, trials } = self;
        let simd = columns.simd;
        // A loop says only that some lane may have failed. This then finds the first live one that
        // did, if there is one.
        let check = |guard: Guard, fault_in: &dyn Fn(usize) -> Option<Fault>| {
            let live = columns.read(guard.live);
            let mut live_lanes = (0..*trials).filter(|&lane| live.lanes().at(lane) != L::ZERO);
            live_lanes.find_map(fault_in).map_or(Ok(()), |fault| Err(fault.at(guard.at)))
        };
        match *step {
            Step::Unary { op, a, into, guard } => {
                let a = columns.read(a);
                let (a, out) = (a.lanes().as_column(spare), &mut columns.write(into));
                let suspect = arithmetic::unary(simd, op, a, out, guard.is_some());
                if suspect && let Some(guard) = guard {
                    check(guard, &|lane| op.apply(a[lane].word()).err())?;
                }
            }
            Step::Binary { op, a, b, into, guard } => {
                let (a, b, out) = (columns.read(a), columns.read(b), &mut columns.write(into));
                let (a, b) = (a.lanes().as_column(spare), b.lanes());
                let suspect = arithmetic::binary(simd, op, a, b, out, guard.is_some());
                if suspect && let Some(guard) = guard {
                    check(guard, &|lane| op.apply(a[lane].word(), b.at(lane).word()).err())?;
                }
            }
            Step::Choose { condition, then, otherwise, into } => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|arg| columns.read(arg));
                let (condition, out) =
                    (condition.lanes().as_column(spare), &mut columns.write(into));
                arithmetic::choose(simd, condition, then.lanes(), otherwise.lanes(), out);
            }
            Step::Require { value, min, fault, guard } => {
                let (value, live) = (columns.read(value), columns.read(guard.live));
                let (value, min) = (value.lanes().as_column(spare), L::wrap(min));
                let suspect = with_lanes!(live = live.lanes() => {
                    simd.any(move |i| L::mask(value[i] < min) & live.at(i))
                });
                if suspect {
                    check(guard, &|lane| (value[lane] < min).then(|| fault(value[lane].word())))?;
                }
            }
            Step::Open { pool } => feed_counts[pool] = 0,
            Step::Feed { pool, value, live } => {
                let (value, live) = (columns.read(value), columns.read(live));
                let mask = match live.lanes() {
                    ArgLanes::Constant(_) => None,
                    ArgLanes::Column(live) => {
                        // Negating turns each 1 into all ones.
                        let mask = &mut **feed_mask;
                        simd.each(move |i| mask[i] = live[i].neg());
                        Some(&**feed_mask)
                    }
                };
                // Feeding overwrites the entries, so it gets a copy.
                with_lanes!(value = value.lanes() => {
                    let copy = &mut **spare;
                    simd.each(move |i| copy[i] = value.at(i));
                });
                Feeder::new(columns, pool, feed_counts).feed(spare, mask);
            }
            Step::Roll { pool, ref term } => {
                let mut feeder = Feeder::new(columns, pool, feed_counts);
                kernel.roll(term, columns, &mut feeder).map_err(|fault| fault.at(term.at))?;
            }
            Step::Close { pool } => Feeder::new(columns, pool, feed_counts).close(),
            Step::Output { index, value } => {
                collector.collect(index, &columns.read(value).lanes().as_column(spare)[..*trials]);
            }
            Step::Skip { .. } | Step::Resume | Step::Repeat { .. } | Step::EndRepeat => {}
        }
        Ok(())
    }
}
