//! The prompt. Each line is a [`request`], which an [`Answerer`] answers.
//!
//! People get the answers as [`text`], with a line [`editor`] if they are at a terminal. Bots get
//! them as [`json`].

mod answer;
mod editor;
mod json;
mod lines;
mod request;
mod text;

pub use self::answer::Answerer;
pub use self::json::serve_json;
pub use self::text::{answer_lines, converse};

/// What diagnostics call the line.
const LINE_NAME: &str = crate::input::ARGUMENTS_NAME;
