//! Text to syntax tree. Parsing takes linear time, and always gives a tree.
//!
//! `narrow` replaces full-width characters, `lexer` reads one token, `cursor` keeps the place in the
//! text, and `parser` builds the tree.

mod class;
mod cursor;
mod id;
mod lexer;
mod narrow;
mod operator;
mod parser;
mod statement;
mod term;
mod tree;

pub use class::{Class, Classified, Edge};
pub use id::ExprId;
pub(crate) use narrow::narrow;
pub use operator::{Operator, Prefix, Rank};
pub(crate) use parser::parse;
pub use statement::{Assignment, Body, Statement, StatementKind};
pub use term::{Dice, FaceRange, Modifier, Operation, Point, Rule, Score, Selector, Sides};
pub use tree::*;

/// Whether the text is a valid name, with its `@`.
pub fn is_name(text: &str) -> bool {
    text.strip_prefix('@')
        .is_some_and(|rest| !rest.is_empty() && lexer::name_length(rest) == rest.len())
}
