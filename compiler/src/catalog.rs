//! The words of the language, with their docs. Suggestions, hovers and completions all read this.

use dicevm_vm::arithmetic::Unary;
use dicevm_vm::rules::End;

/// What a reader is told about a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Doc {
    pub word: &'static str,
    pub summary: &'static str,
    /// A program that uses the word.
    pub example: &'static str,
}

const fn doc(word: &'static str, summary: &'static str, example: &'static str) -> Doc {
    Doc { word, summary, example }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    /// Keeps the kind of its argument, or gives an integer.
    Plain(Unary),
    /// From a real to an integer.
    Rounding(Unary),
    /// From a real to a real.
    Real(Unary),
    RoundHalfUp,
    Pow,
    Hypot,
    Clamp,
    Extreme(End),
    Sum,
    Count,
    Best(End),
    Nth,
    Repeat,
    Table,
    Map,
    Pool,
    Filter,
    Without,
    SetSize,
    SetValue,
    Sets,
    Straight,
    Deal,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub builtin: Builtin,
    /// Those that end in `?` may be left out; `…` stands for any number more.
    pub parameters: &'static [&'static str],
    pub doc: Doc,
}

impl Function {
    pub fn named(word: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.doc.word.eq_ignore_ascii_case(word))
    }

    /// How many arguments it takes.
    pub fn arity(&self) -> std::ops::RangeInclusive<usize> {
        let needed = self.parameters.iter().filter(|name| !name.ends_with(['?', '…'])).count();
        needed..=if self.parameters.contains(&"…") { usize::MAX } else { self.parameters.len() }
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.doc.word, self.parameters.join(", "))
    }
}

macro_rules! functions {
    ($($word:literal ($($parameter:literal),+) $builtin:expr, $summary:literal, $example:literal;)+) => {{
        use Builtin::*;
        &[$(Function { builtin: $builtin, parameters: &[$($parameter),+], doc: doc($word, $summary, $example) }),+]
    }};
}

pub static FUNCTIONS: &[Function] = functions! {
    "abs" ("x") Plain(Unary::Abs), "The distance of x from zero.", "abs(d6-d6)";
    "sign" ("x") Plain(Unary::Sign), "-1, 0 or 1, as x is below, at or above zero.", "sign(d6-d6)";
    "floor" ("x") Rounding(Unary::Floor), "Rounds down.", "floor(8d6/2)";
    "ceil" ("x") Rounding(Unary::Ceil), "Rounds up.", "ceil(d6/2)";
    "round" ("x") Rounding(Unary::Round), "Rounds to the nearest whole number, halves away from zero.", "round(d20/3)";
    "sqrt" ("x") Real(Unary::Sqrt), "The square root.", "sqrt(d100)";
    "exp" ("x") Real(Unary::Exp), "e to the power x.", "exp(d4)";
    "log" ("x") Real(Unary::Log), "The natural logarithm.", "log(d100)";
    "sin" ("x") Real(Unary::Sin), "The sine of x radians.", "sin(d6)";
    "cos" ("x") Real(Unary::Cos), "The cosine of x radians.", "cos(d6)";
    "tan" ("x") Real(Unary::Tan), "The tangent of x radians.", "tan(d6)";
    "pow" ("base", "exponent") Pow, "The base to the power of the exponent.", "pow(d6, 2)";
    "min" ("a", "b", "…") Extreme(End::Lowest), "The smallest argument.", "min(2d6, 10)";
    "max" ("a", "b", "…") Extreme(End::Highest), "The largest argument.", "max(d8!, d6!)";
    "sum" ("pool") Sum, "The sum of the entries of a pool or list.", "sum(6#4d6d1)";
    "count" ("pool", "test?") Count, "How many entries there are, or how many pass the test.", "count(6d6, >= 5)";
    "highest" ("pool", "k?") Best(End::Highest), "The sum of the k highest entries (default 1).", "highest(4d6, 3)";
    "lowest" ("pool", "k?") Best(End::Lowest), "The sum of the k lowest entries (default 1).", "lowest(2d20)";
    "nth" ("pool", "k") Nth, "The k-th highest entry, or 0 if there is none.", "nth(3d20, 2)";
    "repeat" ("n", "roll") Repeat, "A list of n fresh rolls.", "repeat(d4, 2d6)";
    "table" ("x", "row", "…") Table, "The value of the first row that x matches. Only that row is rolled.", "table(2d6, <= 6: \"miss\", 7..9: \"partial\", else: \"hit\")";
    "pool" ("a", "…") Pool, "One pool of all the entries of its arguments. A number is one entry.", "highest(pool(2d6, d8), 2)";
    "filter" ("pool", "test") Filter, "The entries that pass the test.", "filter(6d6, >= 5)";
    "map" ("pool", "@x => value") Map, "A pool with a new value for each entry, from the left.", "map(4d6, @x => if @x == 1 then d6 else @x)";
    "without" ("pool", "others") Without, "The pool, less one equal entry for each entry of the others.", "without(5d6, 2d6)";
    "set_size" ("pool") SetSize, "The size of the largest set of equal entries.", "set_size(5d6)";
    "set_value" ("pool") SetValue, "The value of the largest set of equal entries; the highest, if there are several.", "set_value(5d6)";
    "sets" ("pool", "k") Sets, "How many different values appear at least k times.", "sets(5d6, 2)";
    "straight" ("pool") Straight, "The length of the longest run of consecutive whole values.", "straight(5d6)";
    "deal" ("k", "die") Deal, "k cards, without replacement, from a deck with a card for each face of the die.", "deal(5, d{1..13:4})";
};

/// The functions that only chat tools have, or that they define in another way.
pub static FORMULA_FUNCTIONS: &[Function] = functions! {
    "round" ("x") RoundHalfUp, "Rounds to the nearest whole number, halves up.", "round(1d20/3)";
    "trunc" ("x") Rounding(Unary::Trunc), "Rounds towards zero.", "trunc((1d20-10)/2)";
    "min" ("a", "…") Extreme(End::Lowest), "The smallest argument.", "min(2d6, 10)";
    "max" ("a", "…") Extreme(End::Highest), "The largest argument.", "max(1, 1d6-2)";
    "clamp" ("x", "low", "high") Clamp, "x, raised to low and then lowered to high.", "clamp(3d6, 6, 15)";
    "hypot" ("a", "…") Hypot, "The square root of the sum of the squares.", "hypot(1d6, 1d6)";
    "cbrt" ("x") Real(Unary::Cbrt), "The cube root.", "cbrt(1d100)";
    "log2" ("x") Real(Unary::Log2), "The logarithm to base 2.", "log2(1d100)";
    "log10" ("x") Real(Unary::Log10), "The logarithm to base 10.", "log10(1d100)";
};

pub static MODIFIERS: &[Doc] = &[
    doc("kh", "Keeps the highest dice (default 1) and drops the rest.", "4d6kh3"),
    doc("kl", "Keeps the lowest dice (default 1) and drops the rest.", "2d20kl1"),
    doc("dl", "Drops the lowest dice (default 1).", "4d6dl1"),
    doc("dh", "Drops the highest dice (default 1).", "4d6dh1"),
    doc("!", "Explodes: a matching die (default: the top face) adds another die.", "3d6!"),
    doc(
        "!!",
        "Compounds: a matching die (default: the top face) adds another face to itself.",
        "5d10!!kh3",
    ),
    doc("!p", "Penetrates: explodes, and each extra die counts one less.", "2d6!p"),
    doc("!!p", "Compounds, and each extra face counts one less.", "2d6!!p"),
    doc("r", "Rerolls a die for as long as it matches (default: the bottom face).", "4d6r<3"),
    doc("ro", "Rerolls a matching die once (default: the bottom face).", "2d6ro<=2"),
    doc("u", "Rerolls a die for as long as it repeats one to its left.", "4d10u"),
    doc("uo", "Rerolls, once, a die that repeats one to its left.", "4d10uo"),
    doc("min", "Raises any lower value to this one.", "4d6min2"),
    doc("max", "Lowers any higher value to this one.", "4d6max5"),
    doc("e", "Compounds on this face or more; a second number limits the extra faces.", "3d6e5,2"),
    doc("i", "Implodes: on this face or less (default 1), subtracts another face.", "d100i5"),
    doc("aro", "Rolls over: while all dice are equal, rolls them again and adds.", "2d6aro"),
    doc("f", "After a target: a matching die that is no success scores -1.", "6d10>=8f1"),
    doc(
        "cs",
        "Marks critical successes (default: the top face). The total does not change.",
        "d20cs>=19",
    ),
    doc(
        "cf",
        "Marks critical failures (default: the bottom face). The total does not change.",
        "d20cf",
    ),
    doc("sa", "Shows the dice in ascending order.", "4d6sa"),
    doc("sd", "Shows the dice in descending order.", "4d6sd"),
    doc("ns", "Shows the dice in the order rolled.", "4d6ns"),
];

pub static COMPARISONS: &[Doc] = &[
    doc(">=", "At least. Touching dice, it tests each die; with spaces, the total.", "5d10>=8"),
    doc(">", "More than. Touching dice, it tests each die; with spaces, the total.", "5d10>7"),
    doc("<=", "At most. Touching dice, it tests each die; with spaces, the total.", "5d10<=3"),
    doc("<", "Less than. Touching dice, it tests each die; with spaces, the total.", "5d10<4"),
    doc("=", "Equal to. Touching dice, it tests each die; with spaces, the total.", "5d6=6"),
    doc("<>", "Not equal to. Touching dice, it tests each die; with spaces, the total.", "5d6<>1"),
];

pub static ASSIGNMENTS: &[Doc] = &[
    doc(":=", "Gives a `var` a new value.", "var @best = d6; @best := max(@best, d6); @best"),
    doc("+=", "Adds to a `var`.", "var @gold = 10; @gold += 2d6; @gold"),
    doc("-=", "Subtracts from a `var`.", "var @hp = 20; @hp -= 2d6; @hp"),
];

pub static KEYWORDS: &[Doc] = &[
    doc("let", "Rolls once and names the result.", "let @roll = d20; @roll + @roll"),
    doc(
        "def",
        "Names a roll that is made afresh at each use.",
        "def @hit(@bonus) = d20+@bonus; @hit(5)",
    ),
    doc(
        "input",
        "A whole number that can be set at run time, with its default.",
        "input @ac = 15; d20 >= @ac",
    ),
    doc("dialect", "Chooses whose notation the file is in.", "dialect classic; d66"),
    doc("order", "Changes the order in which modifiers run.", "order reroll, explode; 3d6r!"),
    doc(
        "if",
        "Chooses between two rolls, or with `do` between actions. Only the chosen one runs.",
        "if d20 >= 15 then 2d6 else 0",
    ),
    doc("then", "What an `if` gives when its condition is true.", "if d20 >= 15 then 2d6 else 0"),
    doc(
        "else",
        "What an `if` gives or does when its condition is false.",
        "if d20 >= 15 then 2d6 else 0",
    ),
    doc(
        "in",
        "Starts the expression in which a `let` is visible, or the range of a `for`.",
        "let @n = d6 in @n * @n",
    ),
    doc(
        "and",
        "True if both sides are. The right is rolled only if the left is true.",
        "d20 > 10 and d6 > 3",
    ),
    doc(
        "or",
        "True if either side is. The right is rolled only if the left is false.",
        "d20 > 10 or d6 > 3",
    ),
    doc("not", "The opposite of a condition.", "not d20 == 1"),
    doc(
        "var",
        "Names a value that `:=`, `+=` and `-=` can change. Its first value fixes its type.",
        "var @hp = 20; @hp -= 2d6; @hp",
    ),
    doc(
        "while",
        "Runs its actions for as long as the condition is true, for at most 1000 turns.",
        "var @n = 1; while d6 < 6 do @n += 1 end; @n",
    ),
    doc(
        "for",
        "Runs its actions once for each whole number of a range, with both ends.",
        "var @sum = 0; for @i in 1..3 do @sum += @i * d6 end; @sum",
    ),
    doc(
        "do",
        "Starts the actions of a block. On its own, the block has the value of its last line.",
        "do let @r = d6; @r * @r end",
    ),
    doc("end", "Closes a block.", "var @hp = 9; if d20 >= 12 do @hp -= d8 end; @hp"),
    doc(
        "given",
        "Throws away the trials in which the condition is false, for all the outputs.",
        "let @roll = d20; given @roll >= 12; @roll",
    ),
    doc("true", "The condition that always holds.", "if d6 > 4 then true else d6 > 5"),
    doc("false", "The condition that never holds.", "if d6 > 4 then false else d6 > 5"),
];

pub static ORDER_DOCS: &[Doc] = &[
    doc(
        "written",
        "Runs modifiers in the order in which they are written.",
        "order written; 8d4kh4!",
    ),
    doc("min", "The place of `min`.", "order reroll, min; 4d6min2r<3"),
    doc("max", "The place of `max`.", "order explode, max; 4d6!max5"),
    doc(
        "explode",
        "The place of explosions, implosions and roll-overs.",
        "order reroll, explode; 3d6r!",
    ),
    doc("reroll", "The place of `r` and `ro`.", "order reroll, explode; 3d6r!"),
    doc("unique", "The place of `u` and `uo`.", "order unique, explode; 3d6u!"),
    doc("keep", "The place of `kh` and `kl`.", "order keep, explode; 4d6kh3!"),
    doc("drop", "The place of `dl` and `dh`.", "order drop, explode; 4d6dl1!"),
];

/// The doc of a word in one of the tables above.
pub fn find(table: &'static [Doc], word: &str) -> Option<&'static Doc> {
    table.iter().find(|doc| doc.word.eq_ignore_ascii_case(word))
}

/// The value of a word in a table, or a message that lists the words.
pub(crate) fn look_up<T: Copy>(table: &[(&str, T)], what: &str, word: &str) -> Result<T, String> {
    let trimmed = word.trim();
    let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(trimmed));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = table.iter().map(|&(name, _)| name).collect();
        format!(
            "unknown {what} {}; choose from {}",
            crate::diagnostic::quote(word),
            names.join(", ")
        )
    })
}
