//! The instruction set, its encoding, its verifier and the `.dicec` file.

mod disassembly;
mod encoding;
mod file;
mod listing;
mod op;
mod program;
mod verify;

pub use file::{Container, FORMAT_VERSION, LoadError, MAGIC, Origin};
pub(crate) use listing::Listed;
pub use op::{Op, StackEffect};
pub use program::{Input, Output, Program};
pub use verify::{Flaw, VerifyError};
