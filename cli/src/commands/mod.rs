//! One module a command.

pub mod check;
pub mod compile;
pub mod disasm;
pub mod merge;
pub mod roll;
pub mod sim;
