//! The batch interpreter: the same bytecode, over columns of trials.
//!
//! Once the inputs are known, the planner lifts the bytecode to steps on columns and works out the
//! range of each. The runner does each step for a block of trials, in the narrowest lanes that fit.

mod lanes;
mod plan;
mod run;

pub use lanes::SimdLevel;
pub(crate) use lanes::{BLOCK, Lane};
pub use plan::{Plan, Range, Unsupported, Width};
pub(crate) use run::{Collector, Runner};
