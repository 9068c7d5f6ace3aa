//! Editor features as plain functions of a [`Document`] and a byte offset, and one thin layer that
//! serves them over the Language Server Protocol.
//!
//! This is an inner crate: only `dicevm` promises a stable API.

mod change;
mod document;
pub mod features;
mod server;

pub use change::{Change, edited};
pub use document::Document;
pub use server::{publishable, serve};
