//! The statements of a game, as a recorder follows them and a trace tells them.

use std::ops::Range;

use super::TemplateId;
use crate::SymbolId;

/// A statement that runs, or one arm of an `if … do`. [Cues](crate::Cue) say when.
#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// What its line of a trace starts with, such as `@hp -= ` or `while @hp > 0`.
    pub lead: Range<usize>,
    /// Its value, its condition or its bounds.
    pub template: TemplateId,
    /// The heading of the `do … end` that it is the first statement of.
    pub opens: Option<Range<usize>>,
    /// Whether it stands directly in a `do … end`.
    pub is_in_block: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatementKind {
    /// A `let` or an output.
    Result,
    Var(SymbolId),
    Assign {
        var: SymbolId,
        /// True for `:=`.
        replaces: bool,
    },
    While,
    For {
        counter: SymbolId,
    },
    /// The first arm stands for the whole `if`.
    Arm {
        /// Whether a plain `else` comes next.
        precedes_else: bool,
    },
    Given,
}
