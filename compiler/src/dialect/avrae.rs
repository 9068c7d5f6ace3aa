//! Avrae's grammar, which is that of the Python package `d20`.

use super::formulas::Meaning::*;
use super::formulas::{Command, Comparisons, Formulas, References, Spelling, spelling};
use crate::ir::End::{Highest, Lowest};
use crate::syntax::{Operation, Operator, Sides};

pub(super) static FORMULAS: Formulas = Formulas {
    tool: "Avrae",
    commands: &[
        ("!r", Command::RollOrD20),
        ("!roll", Command::RollOrD20),
        ("!rr", Command::Repeat),
        ("!rrr", Command::RepeatAndCount),
    ],
    chat_only: &[("c:", "a character's check"), ("s:", "a character's save"), ("{{", "alias code")],
    inline_rolls: false,
    references: References::Names,
    trailing_words: true,
    advantage: true,
    ignores_case: false,
    exponents: false,
    operators: &[Operator::DivideDown],
    comparisons: Comparisons::OfTotals,
    functions: &[],
    sets: true,
    computed_terms: false,
    dice: &[("%", Sides::Tens)],
    modifiers: MODIFIERS,
    foreign_modifiers: &[
        ("!", Some("e")),
        ("!!", None),
        ("!p", None),
        ("x", Some("e")),
        ("dl", Some("pl")),
        ("dh", Some("ph")),
        ("d", Some("pl")),
        ("r", Some("rr")),
        ("min", Some("mi")),
        ("max", Some("ma")),
        ("cs", None),
        ("cf", None),
        ("f", None),
        ("u", None),
        ("s", None),
    ],
};

#[rustfmt::skip]
const MODIFIERS: &[Spelling] = &[
    spelling("k", OnSelectors(Operation::Keep), "Keeps what its selector picks: `h3`, `l1`, `>3`, `<3`, or `3` for the threes.", "4d6kh3"),
    spelling("p", OnSelectors(Operation::Drop), "Drops what its selector picks.", "4d6pl1"),
    spelling("ro", OnSelectors(Operation::RerollOnce), "Rerolls, once, the dice that its selector picks.", "2d6ro<3"),
    spelling("rr", OnSelectors(Operation::Reroll), "Rerolls until its selector picks no die.", "4d6rr1"),
    spelling("ra", OnSelectors(Operation::AddOne), "Adds one die, if its selector picks any.", "2d6ra6"),
    spelling("e", OnSelectors(Operation::Explode), "Adds a die for each one that its selector picks, and picks again.", "3d6e6"),
    spelling("mi", Bound(Lowest), "Raises any lower value to this one.", "8d6mi2"),
    spelling("ma", Bound(Highest), "Lowers any higher value to this one.", "4d6ma5"),
];
