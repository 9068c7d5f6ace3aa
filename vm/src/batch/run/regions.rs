//! Runs conditions and loops, and compacts their live lanes once those have thinned out.
//!
//! Take the loop of `d6!` in eight lanes, of which two have rolled a 6:
//!
//! ```text
//! sum                3 6 1 5 2 6 4 4
//! live               0 1 0 0 0 1 0 0    the indices are 1 and 5
//! sum, gathered      6 6                the loop goes on in these two lanes
//! sum, afterwards    9 14
//! sum, scattered     3 9 1 5 2 14 4 4
//! ```
//!
//! The lanes keep their order, and whether to compact depends only on how many are live. So a seed
//! rolls the same at every SIMD level.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::{Host, Runner, Stop, Stopped};
use crate::Fault;
use crate::batch::lanes::with_lane;
use crate::batch::plan::{ColumnId, Compaction, Control, LoopBound, Plan, Region};

/// A `While` that is being run.
struct RunningLoop<'a> {
    body: Range<usize>,
    compaction: &'a Compaction,
    live: ColumnId,
    /// With the turns that are left.
    bound: LoopBound,
    at: usize,
}

impl Runner {
    /// Runs the region whose `Begin` is step `begin`.
    pub(super) fn run_region(&mut self, host: &mut Host, begin: usize, region: &Region) -> Stopped {
        let (body, compaction) = (begin + 1..region.end, &region.compaction);
        match region.control {
            Control::Repeat { turns } => {
                (0..turns).try_for_each(|_| self.run_turn(host, body.clone()))
            }
            Control::When { live } => match self.select(host.plan, live) {
                0 => Ok(()),
                count if compaction.pays(self.workspace.pass.len, count, 0) => {
                    self.compacted(host.plan, live, compaction, |this| this.run_steps(host, body))
                }
                _ => self.run_steps(host, body),
            },
            Control::Kept { live } => match self.select(host.plan, live) {
                0 => Ok(()),
                _ => self.compacted(host.plan, live, compaction, |this| this.run_steps(host, body)),
            },
            Control::While { live, bound, at } => {
                self.run_loop(host, RunningLoop { body, compaction, live, bound, at })
            }
        }
    }

    fn run_loop(&mut self, host: &mut Host, mut rest: RunningLoop<'_>) -> Stopped {
        let mut live_before = self.workspace.pass.len;
        loop {
            let live = self.select(host.plan, rest.live);
            if live == 0 {
                return Ok(());
            }
            if rest.bound.max_turns == 0 {
                let is_counted =
                    self.selection.lanes().next().is_some_and(|lane| lane < self.counted);
                let is_failure = is_counted && !rest.bound.is_cap;
                return if is_failure {
                    Err(Stop::Failed(Fault::Improbable.at(rest.at)))
                } else {
                    Ok(())
                };
            }
            // The next turn is expected to end the same share of the lanes as the last did.
            if rest.compaction.pays(
                self.workspace.pass.len,
                live,
                live * live / live_before.max(live),
            ) {
                return self.compacted(host.plan, rest.live, rest.compaction, |this| {
                    this.run_loop(host, rest)
                });
            }
            self.run_turn(host, rest.body.clone())?;
            rest.bound.max_turns -= 1;
            live_before = live;
        }
    }

    fn run_turn(&mut self, host: &mut Host, body: Range<usize>) -> Stopped {
        if host.plan.traits.outputs_wait && host.cancel.load(Relaxed) {
            return Err(Stop::Cancelled);
        }
        if let Some(turns) = &mut self.turns_left {
            *turns = turns.checked_sub(1).ok_or(Stop::OutOfTurns)?;
        }
        self.run_steps(host, body)
    }

    /// Selects the live lanes, and returns how many they are.
    fn select(&mut self, plan: &Plan, live: ColumnId) -> usize {
        self.selection
            .select(self.workspace.pass, self.workspace.registers.read(plan.registers.of(live)))
    }

    /// Runs a region on the selected lanes alone.
    fn compacted(
        &mut self,
        plan: &Plan,
        live: ColumnId,
        compaction: &Compaction,
        run: impl FnOnce(&mut Self) -> Stopped,
    ) -> Stopped {
        let mut buffer = self.index_buffers.pop().unwrap_or_else(|| Box::new([0; _]));
        let indices = self.selection.write_indices(self.workspace.pass.simd, &mut buffer);
        let registers = &mut self.workspace.registers;
        // Every gathered lane is live, so that column need not be read.
        for &column in &compaction.inputs {
            let register = plan.registers.of(column);
            let indices = if column == live { &[] } else { indices };
            with_lane!(L = register.lanes => registers.gather::<L>(register.into(), indices));
        }
        registers.lanes_mut::<i8>(plan.registers.of(live))[..indices.len()].fill(1);

        let outer = (self.workspace.pass, self.counted);
        self.workspace.pass.len = indices.len();
        if self.counted < outer.0.len {
            self.counted = indices.partition_point(|&lane| usize::from(lane) < self.counted);
        } else {
            self.counted = indices.len();
        }
        let result = run(self);
        (self.workspace.pass, self.counted) = outer;

        let registers = &mut self.workspace.registers;
        for &column in compaction.inputs.iter().rev() {
            let register = plan.registers.of(column);
            let indices = if compaction.updated.contains(&column) { indices } else { &[] };
            with_lane!(L = register.lanes => registers.restore::<L>(register.into(), indices));
        }
        for register in compaction.results.iter().map(|&column| plan.registers.of(column)) {
            with_lane!(L = register.lanes => registers.scatter::<L>(register.into(), indices));
        }
        self.index_buffers.push(buffer);
        result
    }
}
