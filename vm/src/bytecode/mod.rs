//! The instruction set, its encoding, its verifier and the `.dicec` file.

mod disassembly;
mod encoding;
mod file;
mod interface;
mod listing;
mod op;
mod program;
mod verify;

pub use file::{CODE_VERSION, Container, FORMAT_VERSION, LoadError, MAGIC};
use interface::CompileLimits;
pub use interface::{Annotations, Input, Output, SourceRange};
pub(crate) use listing::Listed;
pub use op::{Op, StackEffect};
pub(crate) use op::{Slot, TrayEffect};
pub use program::Program;
pub use verify::{Flaw, VerifyError};
