//! When a region's live lanes are worth moving together, and which columns have to move.
//!
//! A step costs as much for an idle lane as for a live one. So once few lanes are live, the runner
//! gathers them into short columns, runs the region on those, and scatters the results back. That is
//! scalar work for each live lane, so it pays only if enough vector work is saved.

use super::builder::Builder;
use super::kernel::{KernelSpec, SCALAR_COST};
use super::step::{Control, Step};
use super::value::{Bounded, ColumnId};
use crate::batch::lanes::{MAX_BLOCK, STRIDE};

/// In columns that are shorter than this, starting a step costs more than its lanes do.
const MIN_LEN: usize = 2 * STRIDE;

/// Each compaction at least halves the lanes, so no more than this many are ever nested, with the
/// one that gathers the outputs of a `given`.
pub(in crate::batch) const MAX_COMPACTIONS: usize = (MAX_BLOCK / MIN_LEN).ilog2() as usize + 2;

/// What it costs to look through each lane for the live ones. A loop will do that sooner or later.
const SEARCH_COST: u64 = 4;

/// Steps that cost no more than this, such as one small die, would pay to be compacted only if
/// hardly any lane were live.
const MAX_CHEAP_COST: u64 = 3 * SEARCH_COST;

#[derive(Debug, Default)]
pub(in crate::batch) struct Compaction {
    /// The columns from outside that the region uses.
    pub inputs: Vec<ColumnId>,
    /// Those of them that it changes, and that are read afterwards.
    pub updated: Vec<ColumnId>,
    /// The region's own columns that are read afterwards.
    pub results: Vec<ColumnId>,
    /// Of running the region once, in the unit of [`KernelSpec::cost`](super::kernel::KernelSpec).
    pub cost: u64,
}

impl Compaction {
    /// Whether to compact `len` lanes now, when `live` of them are live.
    ///
    /// A loop could instead wait one turn, and then have fewer to move. `live_later` is how many it
    /// expects to be live by then, and is 0 for a region that runs once.
    pub fn pays(&self, len: usize, live: usize, live_later: usize) -> bool {
        if len < MIN_LEN || live > len / 2 {
            return false;
        }
        // Finding a lane costs about as much as moving it in two more columns.
        let moves = (2 + self.inputs.len() + self.updated.len() + self.results.len()) as u64;
        let mut spent = (live - live_later) as u64 * moves * SCALAR_COST;
        if live_later == 0 {
            spent += len as u64 * SEARCH_COST;
        }
        spent < self.cost.saturating_mul((len - live) as u64)
    }
}

/// Lets the steps of a condition run in every lane, if they are too cheap for its region to pay.
pub(super) fn remove_cheap_regions(builder: &mut Builder) {
    let mut kept: Vec<Step> = Vec::with_capacity(builder.steps.len());
    for step in std::mem::take(&mut builder.steps) {
        if let Step::End = step
            && let Some(begin) = begin_of_cheap_condition(&kept, &builder.columns)
        {
            kept.remove(begin);
        } else {
            kept.push(step);
        }
    }
    builder.steps = kept;
}

/// Where the innermost open region begins, if it is a condition that holds only cheap arithmetic and draws.
fn begin_of_cheap_condition(steps: &[Step], columns: &[Bounded]) -> Option<usize> {
    let mut cost = 0;
    for (at, step) in steps.iter().enumerate().rev() {
        if let Step::Begin(region) = step {
            return matches!(region.control, Control::When { .. }).then_some(at);
        }
        let Step::Set { into, expr, guard } = step else { return None };
        cost += KernelSpec::of(expr, columns[into.index()], guard.is_some()).cost;
        if cost > MAX_CHEAP_COST {
            return None;
        }
    }
    None
}

/// Sets the end of each region, and the cost of running its steps once. Returns the cost of the whole
/// plan. No step may move after this.
pub(super) fn measure_regions(steps: &mut [Step], columns: &[Bounded]) -> u64 {
    /// Most loops of redraws cost about as much as this many turns of all their lanes.
    const USUAL_TURNS: u64 = 2;
    // The end and the cost so far of the plan and of each open region, as this goes from the last
    // step to the first.
    let mut open: Vec<(usize, u64)> = vec![(steps.len(), 0)];
    for (at, step) in steps.iter_mut().enumerate().rev() {
        let cost = match step {
            Step::End => {
                open.push((at, 0));
                0
            }
            Step::Begin(region) => {
                (region.end, region.compaction.cost) = open.pop().expect("every region is ended");
                region.compaction.cost.saturating_mul(match region.control {
                    Control::When { .. } | Control::Kept { .. } => 1,
                    Control::Repeat { turns } => turns,
                    Control::While { .. } => USUAL_TURNS,
                })
            }
            Step::Set { into, expr, guard } => {
                KernelSpec::of(expr, columns[into.index()], guard.is_some()).cost
            }
            // A scalar span spends no time on idle lanes.
            Step::Require { .. }
            | Step::Scalar(_)
            | Step::Output { .. }
            | Step::CountCapped(_)
            | Step::Pool(_) => 1,
        };
        if let Some((_, so_far)) = open.last_mut() {
            *so_far = so_far.saturating_add(cost);
        }
    }
    open[0].1
}
