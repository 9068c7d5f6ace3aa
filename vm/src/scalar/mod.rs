//! The scalar interpreter: one trial at a time, in draw order.

#![deny(clippy::wildcard_enum_match_arm)]

mod context;
mod machine;
mod modifiers;
mod pool;
mod ranking;
mod record;
mod state;

pub use machine::Machine;
pub use pool::{Entry, Pool};
pub use record::{Flag, History, Moment, Note, Recorder};
