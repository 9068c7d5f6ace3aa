//! Detailed rolls.

#[cfg(feature = "serde")]
pub(crate) mod d7;
mod detailed;
mod log;
mod text;
mod trace;

use std::fmt;
use std::ops::Range;

use dicevm_vm::History;

pub(crate) use self::detailed::Detailed;
use crate::{Flag, Value};

/// One trial, in full.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Roll {
    seed: Option<u64>,
    faces: Vec<i64>,
    capped: bool,
    outputs: Vec<Outcome>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    lets: Vec<Outcome>,
}

impl Roll {
    /// The seed of its roller, if that has one. All the rolls of a roller share it.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Every face that was drawn, in order. [`Program::replay`](crate::Program::replay) takes them.
    pub fn faces(&self) -> &[i64] {
        &self.faces
    }

    /// Whether a modifier stopped at the iteration cap.
    pub fn is_capped(&self) -> bool {
        self.capped
    }

    /// In source order; there is at least one.
    pub fn outputs(&self) -> &[Outcome] {
        &self.outputs
    }

    /// The program's `let` statements, in source order. Their names have no `@`.
    pub fn lets(&self) -> &[Outcome] {
        &self.lets
    }

    /// The `let`s and the outputs together, in source order.
    pub fn lines(&self) -> Vec<&Outcome> {
        let mut lines: Vec<_> = self.lets.iter().chain(&self.outputs).collect();
        lines.sort_by_key(|line| line.statement);
        lines
    }
}

/// The text of each `let` and each output, one a line.
impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().iter().map(|line| line.text()).collect::<Vec<_>>().join("\n"))
    }
}

/// What an output or a `let` came to.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Outcome {
    name: Option<String>,
    total: Value,
    text: String,
    terms: Vec<Term>,
    #[cfg_attr(feature = "serde", serde(skip))]
    highlights: Vec<(Range<usize>, Highlight)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    statement: usize,
}

impl Outcome {
    /// The label, if there is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The result.
    pub fn total(&self) -> &Value {
        &self.total
    }

    /// Such as `4d6kh3+2: [5, 1d, 4, 6]+2 = 17`. It repeats the user's descriptions as they are.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each dice term that was rolled.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Parts of the text, in order and not overlapping.
    pub fn highlights(&self) -> &[(Range<usize>, Highlight)] {
        &self.highlights
    }
}

/// Why a part of a roll's text deserves a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Highlight {
    /// A die or a member that does not count.
    Dropped,
    /// A critical success.
    Critical,
    /// A die that meets its target.
    Success,
    /// A die that scores -1, or a critical failure.
    Failure,
    /// A die that any other modifier has touched.
    Changed,
    /// The result.
    Total,
}

/// A dice term as it was rolled.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Term {
    notation: Box<str>,
    description: Option<Box<str>>,
    dice: Vec<Die>,
}

impl Term {
    /// The term as it was written, such as `4d6kh3`.
    pub fn notation(&self) -> &str {
        &self.notation
    }

    /// `fire`, for `2d6 [fire]`.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// In displayed order, dropped ones included.
    pub fn dice(&self) -> &[Die] {
        &self.dice
    }
}

/// One die of a [`Term`].
#[derive(Debug, Clone, PartialEq)]
pub struct Die {
    value: Value,
    note: History,
}

impl Die {
    /// What the die is worth, after its modifiers.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// In the order earned.
    pub fn flags(&self) -> &[Flag] {
        &self.note.flags
    }

    /// Every face that was drawn for this die, in order.
    pub fn history(&self) -> &[i64] {
        &self.note.faces
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Die {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut die = serializer.serialize_struct("Die", 3)?;
        die.serialize_field("value", self.value())?;
        die.serialize_field("flags", self.flags())?;
        die.serialize_field("history", self.history())?;
        die.end()
    }
}
