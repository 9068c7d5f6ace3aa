//! The batch VM: it runs the same bytecode as the scalar VM, for many trials at once.
//!
//! A *block* is a few thousand trials. Each trial has a *lane*, and a *column* holds one number for
//! every lane. Once the inputs are known, the planner turns the bytecode into *steps* on columns,
//! and works out the range of each column. The runner then does one step at a time for a whole
//! block, in a loop that vectorises, with the narrowest lanes that the step's own numbers allow.
//!
//! A pool is not kept as a list. The planner finds out what will be asked of it, and gives it one
//! *sink* for each fact that the answers need. A sink is updated as each die is drawn. `3d6dl1`
//! needs the sum and the lowest die. This is its plan, and what it does in three lanes:
//!
//! ```text
//! c0: i8 = draw 1..=6          5    2    6
//! c1: i8 = draw 1..=6          1    2    6
//! c2: i8 = add c0 c1           6    4   12
//! c3: i8 = min c0 c1           1    2    6
//! c4: i8 = draw 1..=6          4    3    3
//! c5: i8 = add c2 c4          10    7   15
//! c6: i8 = min c3 c4           1    2    3
//! c7: i8 = subtract c5 c6      9    5   12
//! output 0 c7
//! ```
//!
//! A term that cannot be run in this way is left to the scalar VM, as a [`ScalarSpan`], and the
//! steps around it stay as they are.

mod lanes;
mod plan;
mod run;
mod simd;

pub(crate) use lanes::{Lane, MAX_BLOCK, STRIDE, Values};
pub(crate) use plan::{OutputColumn, Table};
pub use plan::{Plan, ScalarSpan, Unplanned, Unsupported};
pub use run::first_word;
pub(crate) use run::{Collector, Host, Runner};
pub use simd::SimdLevel;
pub(crate) use simd::{Pass, dispatch};
