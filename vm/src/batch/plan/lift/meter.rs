//! Accounts for the work of a trial.
//!
//! Nearly every program has a bound on its work that is within the limit, and its plan counts
//! nothing. Two nested `while`s have none, though they seldom take more than a few turns. Such a plan
//! is *metered*: each lane has a variable with the work that it may still do, and pays from that at
//! the end of each turn. It pays what the scalar VM would for turns, for dice and for visits to
//! them, but not for redraws. So it never fails a trial that the scalar VM would finish. Most
//! blocks skip all this, within their [allowance](crate::batch::plan::allowance).

use super::Lifter;
use crate::arithmetic::Binary;
use crate::batch::plan::builder::Builder;
use crate::batch::plan::range::Range;
use crate::batch::plan::value::{Bounded, Form};
use crate::batch::plan::work::Work;
use crate::rules::RankArithmetic;
use crate::word::Word;
use crate::{Fault, Limits};

/// A lane that might owe more than this pays at once, before the work is done.
const MAX_OWED: Word = 1 << 14;

/// The highest limit that a lane can count down from without overflow.
pub(super) const MAX_METERED_LIMIT: u64 = 1 << 62;

pub(super) struct Meter {
    /// On one trial, apart from its scalar spans.
    pub bound: Work,
    /// The same, if no loop took more than one turn.
    pub once: Work,
    /// How often one trial can run the current instruction: the product of the turns of the loops
    /// around it. It is a float for the same reason as [`Work`].
    pub max_runs: f64,
    pub is_on: bool,
    /// A variable with the work that each lane may still do. Scalar spans always pay from it.
    pub steps_left: Bounded,
    /// What each live lane has done in the current arm or turn, and has yet to pay for.
    pub owed: Bounded,
}

impl Meter {
    pub fn new(builder: &mut Builder, limits: &Limits, is_on: bool, has_spans: bool) -> Self {
        let limit = limits.steps.cast_signed();
        // The scalar VM reads and writes whole words.
        let range = match is_on && !has_spans {
            true => Range::new(-(limit + 1 + MAX_OWED), limit),
            false => Range::ANY,
        };
        let steps_left = builder.variable(Bounded::constant(limit), range, Form::Integer);
        Self {
            bound: Work::ZERO,
            once: Work::ZERO,
            max_runs: 1.0,
            is_on,
            steps_left,
            owed: Bounded::ZERO,
        }
    }
}

impl Lifter<'_> {
    /// Allows for the most work that the current instruction can do each time that it runs.
    pub(super) fn spend(&mut self, work: Work) {
        self.meter.bound += work * self.meter.max_runs;
        self.meter.once += work;
    }

    /// In a metered plan, charges each live lane for work that it is sure to do: `count` times `each`.
    pub(super) fn charge(&mut self, count: Bounded, each: usize) {
        if !self.meter.is_on {
            return;
        }
        let too_much = Bounded::constant(self.program.limits().steps.cast_signed() + 1);
        let work = self.builder.binary(Binary::Multiply, count, Bounded::constant(each as Word));
        let work = self.builder.min(work, too_much);
        self.meter.owed = self.builder.add(self.meter.owed, work);
        if self.meter.owed.range.high > MAX_OWED {
            self.pay();
        }
    }

    /// Takes what is owed from each live lane, and fails if any has too little.
    pub(super) fn pay(&mut self) {
        let (owed, left) =
            (std::mem::replace(&mut self.meter.owed, Bounded::ZERO), self.meter.steps_left);
        if owed.known() == Some(0) {
            return;
        }
        let owed = self.builder.only_where(self.builder.live, owed);
        let less = self.builder.binary_within(Binary::Subtract, left, owed, left.range);
        self.builder.assign(left, less);
        self.builder.require(left, 0, Fault::TooMuchWork { limit: self.program.limits().steps });
    }
}
