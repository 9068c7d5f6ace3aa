//! Editor [`features`] as plain functions of a [`Document`] and a byte offset. They start no thread
//! and do no I/O.
//!
//! The Cargo feature `server`, which is on by default, adds a thin layer that serves them over the
//! Language Server Protocol.
//!
//! This is an inner crate: only `dicevm` promises a stable API.

mod change;
mod document;
pub mod features;
mod program;
#[cfg(feature = "server")]
mod server;

pub use change::{Change, edited};
pub use document::Document;
#[cfg(feature = "server")]
pub use server::{publishable, serve};
