//! The part that each token plays, for colours, completions and the formatter.

use super::Rank;
use crate::Span;

/// A token and the part that it plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Classified {
    pub class: Class,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Comment,
    Description,
    Keyword,
    /// A keyword that starts or ends the body of a block.
    Block(Edge),
    /// A word after `dialect` or `order`.
    Setting,
    Label,
    Name,
    Function,
    Number,
    Boolean,
    /// With its quotes.
    Text,
    /// The count, the `d` or the sides of a term; also `L` and `H`.
    Die,
    /// A modifier's word, compare operator or number.
    Modifier,
    /// An operator between two operands.
    Infix(Rank),
    /// A sign, or the operator of a test.
    Prefix,
    /// The `#` or `x` of a repeat.
    Repeat,
    /// The `=` of a definition, the operator of an assignment, or the `=>` of a `map`.
    Define,
    /// `..`, or the `:` in a list of faces.
    Range,
    /// The `:` of a row.
    Colon,
    Open,
    Close,
    Comma,
    Semicolon,
    /// Skipped after an error.
    Invalid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// `do`.
    Open,
    /// An `else` that ends one body and starts the next.
    Middle,
    /// `end`, or the `else` of an `else if`.
    Close,
}
