//! The outline of a program: all of its text that is the same in every roll.
//!
//! Folding leaves no trace of `1+2` in the code, so a roll's text has to take its spelling from the
//! syntax. That is done once, here. Each expression that runs as a whole or not at all becomes a
//! *template*: fixed text, with a *hole* wherever a trial has a result to show. The statement
//! `(if d20 > 10 then 2d6+3 else 0) * 2` has three:
//!
//! ```text
//! the statement     (if ▢>10▢)*2     the holes are a term, and a branch to one of the arms
//! the first arm     ▢+3              the hole is a term
//! the second arm    0
//! ```
//!
//! A *game* is a program with a `var`, a loop, an `if … do`, a `do … end` or a `given`. Its outline
//! also has each of its [statements](Statement).
//!
//! An outline says nothing of what runs, or in what order. The [marks](super::Mark) do that.

mod builder;
mod statement;
mod template;

pub(super) use self::builder::build;
pub use self::statement::{Statement, StatementKind};
pub use self::template::{
    DieStyle, ENDS_AS, Filling, Hole, HoleId, Line, Outline, Template, TemplateId, Total,
};
