//! The work that the scalar VM would count.
//!
//! Most plans count no work as they run. Instead, the planner allows for each instruction at least
//! what the scalar VM would spend, and knows that the sum is within the limit. The others are
//! [metered](super::lift). So a change to what the scalar VM spends needs the same change here.

use std::ops::{Add, AddAssign, Mul};

use super::Unplanned;
use crate::{Fault, Limits, Machine, Program, Random, RunError};

/// How many trials [`probe`] runs, if they are light.
const PROBES: usize = 16;

/// Work in one trial, in the unit of [`Limits::steps`]: a draw, a loop turn or a die visited.
///
/// It is a float because nested repeats multiply their counts, and four of them can overflow 64
/// bits. A float is exact up to 2^53, which is far past any work that can be waited for.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Work(f64);

impl Work {
    pub const ZERO: Self = Self(0.0);

    pub const fn steps(count: i64) -> Self {
        Self(count as f64)
    }

    /// An infinite number of turns of an empty loop makes a NaN, which is not within any limit.
    pub fn is_within(self, limits: &Limits) -> bool {
        self.0 <= limits.steps as f64
    }

    /// How many times this work can be done within the limit.
    pub fn times_within(self, limits: &Limits) -> u64 {
        (limits.steps as f64 / self.0) as u64
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// The same work, done this many times.
impl Mul<f64> for Work {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self(self.0 * times)
    }
}

/// The most work of a few trials on the scalar VM. The bound of a loop says little, since it seldom
/// comes near its cap.
///
/// A whole block would take far longer than one trial to pass the limit, so a program that does so
/// here gets no plan. These trials are the same in every run, and none of them is counted.
pub(super) fn probe(program: &Program, inputs: &[i64]) -> Result<Work, Unplanned> {
    let (mut machine, mut source) = (Machine::<()>::new(program), Random::seeded(0));
    machine.inputs_mut().copy_from_slice(inputs);
    let (limit, mut most, mut in_all) = (program.limits().steps, 0, 0u64);
    for _ in 0..PROBES {
        let mut left = limit;
        let ran = machine.run_span(0..program.ops().len(), 0, &mut left, &mut source);
        if let Err(RunError { fault: Fault::TooMuchWork { .. }, .. }) = ran {
            return Err(Unplanned::NearWorkLimit);
        }
        (most, in_all) = (most.max(limit - left), in_all.saturating_add(limit - left));
        if in_all >= limit {
            break;
        }
    }
    Ok(Work(most as f64))
}
