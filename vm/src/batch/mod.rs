//! The batch VM: it runs the same bytecode as the scalar VM, for many trials at once.
//!
//! A *block* is 2,048 trials. Each trial has a *lane*, and a *column* holds one number for every
//! lane. Once the inputs are known, the planner turns the bytecode into *steps* on columns, and
//! works out the range of each column. The runner then does one step at a time for a whole block,
//! in a loop that vectorises, with the narrowest lanes that the ranges allow.
//!
//! A pool is not kept as a list. The planner finds out what will be asked of it, and gives it one
//! *sink* for each fact that the answers need. A sink is a column that is updated as each die is
//! drawn. This is the plan of `4d6kh3`, and what it does in three lanes:
//!
//! ```text
//! open p0 [c0 = sum, c1 = next lowest]
//! roll p0 4 of 1..=6           first die     5   2   6
//!                              second die    1   2   6
//!                              third die     4   3   3
//!                              fourth die    6   2   4
//! close p0                     c0           16   9  19
//!                              c1            1   2   3
//! c2 = subtract c0 c1          c2           15   7  16
//! output 0 c2
//! ```
//!
//! The planner refuses a program that it cannot run in this way, and says why with an
//! [`Unsupported`]. The scalar VM then runs all of that program's trials.

mod lanes;
mod plan;
mod run;

pub use lanes::SimdLevel;
pub(crate) use lanes::{BLOCK, Lane};
pub use plan::{Plan, Unsupported, Width};
pub(crate) use run::{Collector, Runner};
