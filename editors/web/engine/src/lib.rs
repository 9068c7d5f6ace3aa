//! The WebAssembly module of the playground: a thin layer over the editor features and the library.
//!
//! Arguments and results that are strings hold JSON, whose types are in `../src/engine/protocol.ts`.
//! Offsets count UTF-16 units, as CodeMirror's do.

mod catalog;
mod display;
mod editor;
mod problem;
mod roll;
mod run;
mod setup;
mod text;
