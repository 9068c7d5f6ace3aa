//! Replaces the steps on pools with draws, arithmetic and loops, now that every sink is known.
//!
//! The runner therefore knows nothing of terms. This is the pool of `2d6kh1`, and what it becomes:
//!
//! ```text
//! open p0 [c0 = next highest]     c1 = draw 1..=6
//! roll p0 2 of 1..=6              c2 = draw 1..=6
//! close p0                        c3 = max c1 c2
//!                                 c0 = c3
//! ```
//!
//! A few dice are written out one after another, and many go round a loop.

mod draw;
mod picks;
mod sinks;
mod stages;
mod term;

use self::sinks::Pools;
use super::Unplanned;
use super::builder::Builder;
use super::kept::Copies;
use super::range::Range;
use super::step::{PoolStep, Step};
use super::value::{Bounded, Form};

/// `is_read` says which columns some step reads.
pub(super) fn expand(builder: &mut Builder, is_read: &[bool]) -> Result<(), Unplanned> {
    let mut pools = Pools::new(std::mem::take(&mut builder.pools), is_read);
    for step in std::mem::take(&mut builder.steps) {
        let Step::Pool(step) = step else {
            builder.steps.push(step);
            continue;
        };
        match step {
            PoolStep::Open { for_loop: false, .. } => {}
            PoolStep::Open { pool, for_loop: true } | PoolStep::Close { pool } => {
                pools.store(builder, pool)
            }
            PoolStep::Feed { pool, value, count } => {
                pools.feed(builder, pool, Copies { value, count })
            }
            PoolStep::Roll { pool, term } => term::roll(builder, &mut pools, pool, &term),
        }
        if builder.is_too_long() {
            return Err(Unplanned::TooLarge);
        }
    }
    Ok(())
}

/// A number that each die may change, such as a sum.
///
/// At first each change makes a new value, whose range is only as wide as it has to be so far. So
/// the first dice of `8d6!` are added in bytes. A loop needs one place for the number, and so it is
/// *stored* in its variable before one starts, and stays there.
#[derive(Debug, Clone, Copy)]
struct Running {
    variable: Bounded,
    value: Bounded,
}

impl Running {
    fn new(builder: &mut Builder, initial: Bounded, range: Range, form: Form) -> Self {
        Self { variable: builder.new_column(range.union(initial.range), form).1, value: initial }
    }

    fn store(&mut self, builder: &mut Builder) {
        builder.assign(self.variable, self.value);
        self.value = self.variable;
    }

    fn set(&mut self, builder: &mut Builder, value: Bounded) {
        if self.value.arg == self.variable.arg {
            builder.assign(self.variable, value);
        } else {
            self.value = value;
        }
    }

    /// The value plus an amount, which cannot take it out of its range.
    fn plus(&self, builder: &mut Builder, amount: Bounded) -> Bounded {
        builder.binary_within(self.variable.form.add(), self.value, amount, self.variable.range)
    }

    fn add(&mut self, builder: &mut Builder, amount: Bounded) {
        let sum = self.plus(builder, amount);
        self.set(builder, sum);
    }
}
