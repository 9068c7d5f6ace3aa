//! The scalar VM: it runs one trial at a time, and draws the dice from left to right.
//!
//! It can run every program, and it alone can replay given faces or say what happened to each die.
//! `interpreter` has the loop, and is the place to start reading. A `machine` that goes on rolling
//! totals runs a `prepared` form of its program instead.

#![deny(clippy::wildcard_enum_match_arm)]

mod entry;
mod functions;
mod interpreter;
mod lists;
mod loops;
mod machine;
mod marks;
mod modifiers;
mod note;
mod picks;
mod pool;
mod prepared;
mod ranking;
mod record;
mod sets;
mod state;
mod trial;

pub use entry::Entry;
pub use lists::{FaceList, FlagList};
pub use machine::Machine;
pub use note::{Flag, History, Note};
pub use pool::Pool;
pub use record::{Moment, Recorder};
