//! The grammar of core Foundry VTT 12 and 13, after its articles on dice.

use super::formulas::Meaning::*;
use super::formulas::{Command, Comparisons, Formulas, References, Spelling, spelling};
use crate::ir::End::{Highest, Lowest};
use crate::syntax::Sides;

pub(super) static FORMULAS: Formulas = Formulas {
    tool: "Foundry",
    commands: &[
        ("/r", Command::Roll),
        ("/roll", Command::Roll),
        ("/pr", Command::Roll),
        ("/publicroll", Command::Roll),
        ("/gmr", Command::Roll),
        ("/gmroll", Command::Roll),
        ("/br", Command::Roll),
        ("/broll", Command::Roll),
        ("/blindroll", Command::Roll),
        ("/sr", Command::Roll),
        ("/selfroll", Command::Roll),
    ],
    chat_only: &[("lookup", "a game system's look-up"), ("&", "a game system's reference")],
    inline_rolls: false,
    references: References::Paths,
    trailing_words: false,
    advantage: false,
    ignores_case: true,
    exponents: false,
    operators: &[],
    comparisons: Comparisons::InModifiers,
    functions: &[
        "floor", "ceil", "round", "trunc", "abs", "sign", "min", "max", "clamp", "pow", "sqrt",
        "cbrt", "hypot", "exp", "log", "log2", "log10", "sin", "cos", "tan",
    ],
    sets: false,
    computed_terms: true,
    dice: &[("f", Sides::Fudge(2)), ("c", Sides::Coin)],
    modifiers: MODIFIERS,
    foreign_modifiers: &[
        ("!", Some("x")),
        ("!!", None),
        ("!p", None),
        ("e", Some("x")),
        ("ro", Some("r")),
        ("f", Some("df")),
        ("mi", Some("min")),
        ("ma", Some("max")),
        ("pl", Some("dl")),
        ("ph", Some("dh")),
        ("u", None),
        ("i", None),
        ("s", None),
        ("sa", None),
        ("sd", None),
        ("aro", None),
    ],
};

#[rustfmt::skip]
const MODIFIERS: &[Spelling] = &[
    spelling("kh", Select { keep: true, end: Highest }, "Keeps the highest of the dice that are left (default 1).", "2d20kh"),
    spelling("k", Select { keep: true, end: Highest }, "The same as `kh`.", "4d6k3"),
    spelling("kl", Select { keep: true, end: Lowest }, "Keeps the lowest of the dice that are left (default 1).", "2d20kl"),
    spelling("dl", Select { keep: false, end: Lowest }, "Drops the lowest of the dice that are left (default 1).", "4d6dl"),
    spelling("d", Select { keep: false, end: Lowest }, "The same as `dl`.", "4d6d1"),
    spelling("dh", Select { keep: false, end: Highest }, "Drops the highest of the dice that are left (default 1).", "4d6dh"),
    spelling("r", Redraw { adds_dice: false, once: true }, "Rerolls a matching die once (default: the bottom face). A number before an operator limits the term's rerolls.", "2d6r<=2"),
    spelling("rr", Redraw { adds_dice: false, once: false }, "Rerolls a die for as long as it matches (default: the bottom face).", "4d6rr1"),
    spelling("x", Redraw { adds_dice: true, once: false }, "A matching die (default: the top face) adds another. A number before an operator limits the term's extra dice.", "5d10x2>=9"),
    spelling("xo", Redraw { adds_dice: true, once: true }, "A matching die adds another, which cannot explode in turn.", "2d4xo"),
    spelling("min", Bound(Lowest), "A lower die counts as this number.", "4d6min2"),
    spelling("max", Bound(Highest), "A higher die counts as this number.", "4d6max5"),
    spelling("cs", Count(Highest), "Counts the dice that match.", "5d10cs>=8"),
    spelling("cf", Count(Lowest), "Counts the dice that match, as `cs` does.", "5d10cf<3"),
    spelling("even", Parity { odd: false }, "Counts the even dice.", "5d6even"),
    spelling("odd", Parity { odd: true }, "Counts the odd dice.", "5d6odd"),
    spelling("df", Deduct, "A matching die counts -1. After `cs`, the default is every die that missed.", "5d10cs>=8df=1"),
    spelling("sf", SubtractFace, "A matching die counts as minus its face.", "3d6sf<3"),
    spelling("ms", Margin, "The total less this number; with `<`, this number less the total.", "3d6ms10"),
    spelling("c", Call, "Counts the coins that show heads (1) or tails (0).", "4dcc1"),
];
