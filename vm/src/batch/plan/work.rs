//! An upper bound on the work that the scalar VM would count.
//!
//! Kernels count no work as they run. Instead, the planner charges for each instruction at least
//! what the scalar VM would, and refuses a program that might pass the limit. So a change to what
//! the scalar VM spends needs the same change in the planner.

use std::ops::{Add, AddAssign, Mul};

use crate::Limits;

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
