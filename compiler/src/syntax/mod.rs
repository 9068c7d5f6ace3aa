//! Text to syntax tree. Parsing takes linear time, and always gives a tree.

mod class;
mod cursor;
mod lexer;
mod parser;
mod term;
mod tree;

pub use class::{Class, Classified};
pub(crate) use parser::parse;
pub use term::{Dice, Modifier, Point, Rule, Sides};
pub use tree::*;

/// Whether the text is a valid name, with its `@`.
pub fn is_name(text: &str) -> bool {
    text.strip_prefix('@')
        .is_some_and(|rest| !rest.is_empty() && lexer::name_length(rest) == rest.len())
}
