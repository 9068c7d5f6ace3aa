//! The nodes of `outputs[].tree`. Their names and keys are promised, and `docs/roll-json.md` lists them.

use dicevm_vm::{Flag, Value};
use serde::Serialize;

use super::sides::Sides;
use crate::Die;

#[derive(Serialize)]
pub(super) struct Node<'a> {
    #[serde(flatten)]
    pub kind: Kind<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Kind<'a> {
    /// A number, a boolean or a text that is written out.
    Constant {
        value: Value,
    },
    /// A name, `L` or `H`, with a `value` or else the `dice` of a pool.
    Name {
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        dice: Option<&'a [Die]>,
    },
    /// The children are what was rolled for its count, its sides or its modifiers.
    Term {
        notation: &'a str,
        sides: Option<Sides>,
        dice: &'a [Die],
    },
    /// An operator stands between each child and the next. They all have one rank.
    Operation {
        operators: Vec<&'static str>,
    },
    /// An operator before its one child. In `count` and `filter` it may be a comparison.
    Prefix {
        operator: &'static str,
    },
    Brackets,
    /// The children are what was rolled for its modifiers, and then its members.
    Group {
        notation: &'a str,
    },
    Member {
        value: &'a Value,
        flags: &'a [Flag],
    },
    /// The children are its arguments. `filter` and `without` have the `dice` that they leave.
    Function {
        name: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        dice: Option<&'a [Die]>,
    },
    /// A use of a `def`. The children are its arguments, and then its body.
    Call {
        name: &'a str,
    },
    /// The children are the condition, and the arm that was taken.
    If {
        condition: bool,
    },
    /// The children are the key, and the value of the row that was chosen.
    Table {
        row: &'a str,
    },
    /// The children are what was rolled for its count, and then one of [`Kind::Turns`].
    Repeat,
    /// The children are the pool, and one of [`Kind::Turns`].
    Map {
        name: &'a str,
    },
    /// A child for each turn.
    Turns,
    /// `do … end`, or `let … in`. The children are its `let`s and `var`s, and then its value.
    Block,
    Let {
        name: &'a str,
    },
    /// The child is its first value, and `value` its last.
    Var {
        name: &'a str,
        value: Value,
    },
    /// An operand of `and` or `or` that was not needed.
    Skipped,
}
