//! One module a command.

pub mod check;
pub mod compile;
pub mod completions;
pub mod disasm;
pub mod fmt;
pub mod lsp;
pub mod merge;
pub mod odds;
pub mod repl;
pub mod roll;
pub mod sim;
pub mod translate;
