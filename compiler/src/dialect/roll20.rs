//! Roll20's grammar, after its Dice Reference.

use super::formulas::Meaning::*;
use super::formulas::{Command, Comparisons, Formulas, References, Spelling, spelling};
use crate::ir::End::{Highest, Lowest};
use crate::syntax::{Operation, Operator, Sides};

pub(super) static FORMULAS: Formulas = Formulas {
    tool: "Roll20",
    commands: &[
        ("/r", Command::Roll),
        ("/roll", Command::Roll),
        ("/gr", Command::Roll),
        ("/gmroll", Command::Roll),
    ],
    chat_only: &[
        ("&{", "a roll template"),
        ("%{", "an ability"),
        ("$[[", "a reused roll"),
        ("t[", "a rollable table"),
        ("#", "a macro"),
    ],
    inline_rolls: true,
    references: References::Braces,
    trailing_words: true,
    advantage: false,
    ignores_case: true,
    exponents: true,
    operators: &[Operator::Power],
    comparisons: Comparisons::InclusiveTargets,
    functions: &["floor", "ceil", "round", "abs"],
    sets: false,
    computed_terms: true,
    dice: &[("f", Sides::Fudge(2)), ("%", Sides::Implied(100))],
    modifiers: MODIFIERS,
    foreign_modifiers: &[
        ("!!p", None),
        ("min", None),
        ("mi", None),
        ("max", None),
        ("ma", None),
        ("u", None),
        ("i", None),
        ("aro", None),
        ("e", Some("!")),
        ("x", Some("!")),
        ("rr", Some("r")),
        ("pl", Some("dl")),
        ("ph", Some("dh")),
    ],
};

#[rustfmt::skip]
const MODIFIERS: &[Spelling] = &[
    spelling("kh", Select { keep: true, end: Highest }, "Keeps the highest dice (default 1).", "4d6kh3"),
    spelling("k", Select { keep: true, end: Highest }, "The same as `kh`.", "4d6k3"),
    spelling("kl", Select { keep: true, end: Lowest }, "Keeps the lowest dice (default 1).", "2d20kl1"),
    spelling("dl", Select { keep: false, end: Lowest }, "Drops the lowest dice (default 1).", "4d6dl1"),
    spelling("d", Select { keep: false, end: Lowest }, "The same as `dl`.", "4d6d1"),
    spelling("dh", Select { keep: false, end: Highest }, "Drops the highest dice (default 1).", "4d6dh1"),
    spelling("!", Explode { compound: false, penetrate: false }, "A matching die (default: the top face) adds another die.", "3d6!>5"),
    spelling("!!", Explode { compound: true, penetrate: false }, "A matching die (default: the top face) adds another face to itself.", "5d10!!k3"),
    spelling("!p", Explode { compound: false, penetrate: true }, "Explodes, and each extra die counts one less.", "2d6!p"),
    spelling("r", OnPoints(Operation::Reroll), "Rerolls a die until it matches no `r` of its term (default: the bottom face).", "8d6r2r4r6"),
    spelling("ro", OnPoints(Operation::RerollOnce), "Rerolls a matching die once (default: the bottom face).", "2d6ro<2"),
    spelling("f", Failure, "After a target: each matching die takes 1 off the count.", "6d10>8f1"),
    spelling("cs", Critical(Highest), "Marks critical successes. The total does not change.", "1d20cs>19"),
    spelling("cf", Critical(Lowest), "Marks critical failures. The total does not change.", "1d20cf<2"),
    spelling("s", Sort(Lowest), "The same as `sa`.", "4d6s"),
    spelling("sa", Sort(Lowest), "Shows the dice in ascending order.", "4d6sa"),
    spelling("sd", Sort(Highest), "Shows the dice in descending order.", "4d6sd"),
    spelling("m", Matches { counts: false }, "Roll20 marks equal dice. The total does not change.", "2d6m"),
    spelling("mt", Matches { counts: true }, "Counts the values that so many dice show (default 2), and that pass any compare point.", "5d6mt3>4"),
];
