//! Lets a metered plan run without its meter, for as long as no lane can be near the work limit.
//!
//! No lane takes more turns than its block does, and no turn does more work than all of the code
//! would if each instruction ran once. Two nested fights may have 100 steps of such work, so under a
//! limit of 10,000,000 their block is allowed 99,999 turns, and takes a few hundred.
//!
//! A block that uses up its allowance is run again with the meter, from the same random state. The
//! meter draws nothing, so the same dice come up, and no long trial is lost.

use super::dead_code::{columns_read, only_effect};
use super::step::{Failure, Step};
use super::work::Work;
use crate::{Fault, Limits};

#[derive(Debug)]
pub(in crate::batch) struct Allowance {
    /// Of all the loops of a block together.
    pub turns: u64,
    /// For each step, whether only the meter needs it.
    pub is_for_meter: Vec<bool>,
}

impl Allowance {
    /// `None` if the code might pass the limit before its first turn.
    pub(super) fn new(steps: &[Step], columns: usize, once: Work, limits: &Limits) -> Option<Self> {
        let turns = once.times_within(limits).checked_sub(1)?;
        let is_meter = |step: &Step| {
            matches!(
                step,
                Step::Require { failure: Failure::Always(Fault::TooMuchWork { .. }), .. }
            )
        };
        let draws = |step: &Step| matches!(step, Step::Set { expr, .. } if expr.is_random());
        let is_needed =
            |step: &Step| draws(step) || (only_effect(step).is_none() && !is_meter(step));
        let is_read = columns_read(steps, columns, Vec::new(), is_needed);
        let is_for_meter = |step: &Step| {
            !is_needed(step) && only_effect(step).is_none_or(|column| !is_read[column.index()])
        };
        Some(Self { turns, is_for_meter: steps.iter().map(is_for_meter).collect() })
    }
}
