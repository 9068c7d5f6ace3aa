//! Formulas of the chat tools. Their shapes have small letters, and each tool has its own tables.
//!
//! A few of them are refused by name, as Foundry's `4d6min3r2` is, so not every one compiles.

use super::{Generator, Shapes, Size, only_if};

struct Tool {
    dialect: &'static str,
    /// All that may stand around a formula.
    lines: Shapes,
    /// `$n`. The first three have no smaller number in them.
    numbers: Shapes,
    /// Terms besides `NdS` and its modifiers.
    other_terms: Shapes,
    /// Each row is one kind of modifier.
    modifiers: &'static [Shapes],
    /// Whether a term may have several of a kind.
    repeats_modifiers: bool,
    /// The modifiers that come last.
    scores: Shapes,
    /// `$c`: what a compare point or a selector starts with.
    operators: Shapes,
    /// `$a`: numbers that roll nothing.
    constants: Shapes,
    /// Numbers that may stand in a term in place of digits.
    computed: Shapes,
}

static ROLL20: Tool = Tool {
    dialect: "roll20",
    lines: &["$n", "$n", "/r $n", "[[$n]]", "/gmroll $n to hit", "/roll $n[fire] &{tracker}"],
    numbers: &[
        "$t",
        "$t",
        "$a",
        "$n+$n",
        "$n - $n",
        "($n)*$a",
        "($n)/2",
        "($n-7)%3",
        "(-($n))",
        "($n)**2",
        "round(($n-5)/2)",
        "floor(($n)/2)",
        "abs($n-4)",
        "[[$n]]",
        "{$n,$n}kh1",
        "{$n,$n,$n}dl1$c$k",
        "{$n,$a}$c$kf$c$k",
        "{$t+$t}kh$w",
        "{2d$s+$a}$c$k",
        "{3d$s*2-d2}kl2",
        "{3d$sdh1}kh1",
        "{$t}$c$k",
    ],
    other_terms: &["2dF", "2dFr", "(3/2)d$s", "0d0", "2D$sKH1"],
    modifiers: &[
        &["r", "r$c$k", "r$kr$k", "ro$k", "ro$c$k", "ro1ro$k"],
        &["!$k", "!$c$k", "!!$c$k", "!p$c$k"],
        &["kh$w", "k$w", "kl$w"],
        &["dl$w", "d$w", "dh$w"],
        &["cs$c$k", "cs1cs$k", "cf$k"],
    ],
    repeats_modifiers: false,
    scores: &["$c$k", "$c$k", "$c$kf$c$k", "mt", "mt2$c$k", "m", "sd"],
    operators: &[">", "<", "="],
    constants: &["1", "2", ".5", "3", "?{Bonus|2}"],
    computed: &["[[1+1]]", "[[d2]]", "?{Dice|2}"],
};

static FOUNDRY: Tool = Tool {
    dialect: "foundry",
    lines: &["$n", "$n", "/r $n", "[[/r $n]]{Damage}", "/gmr $n # to hit", "[[$n]]"],
    numbers: &[
        "$t",
        "$t",
        "$a",
        "$n+$n",
        "$n - $n",
        "($n)*$a",
        "($n)/2",
        "($n-7)%3",
        "(-($n))",
        "$t[fire]",
        "round(($n-5)/2)",
        "trunc(($n-5)/2)",
        "max($n,$n)",
        "min($n)",
        "clamp($n,2,4)",
        "floor(hypot($n,2))",
        "{$n,$n}kh",
        "{$n}kl",
        "{$n,$n,$n}dl1kl1",
        "{$n,$n,$n}dhcs$c$k",
    ],
    other_terms: &["2df", "3dFr=0kh2", "2dc", "3dcc1", "2dcc0", "0d0"],
    modifiers: &[
        &["r", "r$c$k", "rr$k", "rr$c$k", "r1$c$k", "rr2$c$k"],
        &["x$k", "x$c$k", "xo", "xo$c$k", "x2$c$k"],
        &["kh", "k2", "kl2", "kh2"],
        &["dl1", "d1", "dh"],
        &["min$k", "max$k"],
    ],
    repeats_modifiers: true,
    scores: &[
        "cs$c$k",
        "cf$c$k",
        "even",
        "odd",
        "cs$c$kdf",
        "cs$c$kdf$c$k",
        "df$c$k",
        "sf$c$k",
        "ms$k",
        "ms<$k",
    ],
    operators: &[">", "<", "=", ">=", "<="],
    constants: &["1", "2", "0.5", "3"],
    computed: &["(1+1)", "(d2)"],
};

static AVRAE: Tool = Tool {
    dialect: "avrae",
    lines: &["$n", "$n", "!r $n", "[[$n]]", "!roll $n to hit", "!r 1d20ro<3+$a adv", "!rr 2 $n"],
    numbers: &[
        "$t",
        "$t",
        "$a",
        "$n+$n",
        "$n - $n",
        "($n)*$a",
        "($n-7)/2",
        "($n-7)//2",
        "($n-7)%3",
        "(-($n))",
        "($n>$n)",
        "($n==$n!=$a)",
        "$t [fire]",
        "($n,$n)kh1",
        "($n,)p$c$k",
        "($n,$n,$n)kh1kl1",
        "($n,$n,$n)k$c$kpl1",
        "($t)kh2",
    ],
    other_terms: &["0d0", "1d%", "2d%kh1"],
    modifiers: &[
        &["ro$c$k", "rr$k", "rr$c$k", "ro$kro$k", "rr1rr$k", "rol$w", "roh1ro1"],
        &["e$k", "e$c$k", "e$ke$k", "ra$c$k", "rah1"],
        &["kh$w", "kl$w", "k$c$k", "kh1kl1", "k1k$c$k"],
        &["pl$w", "ph$w", "p$c$k", "pl1ph1"],
        &["mi$k", "ma$k"],
    ],
    repeats_modifiers: true,
    scores: &[""],
    operators: &[">", "<", ""],
    constants: &["1", "2", ".5", "3"],
    computed: &[],
};

static TOOLS: [&Tool; 3] = [&ROLL20, &FOUNDRY, &AVRAE];

impl<'a> Generator<'a> {
    pub fn in_chat_dialect(choices: &'a [u8], size: Size) -> Self {
        let mut this = Self::new(choices, size);
        this.dialect = TOOLS[this.below(TOOLS.len())].dialect;
        this
    }

    /// A `dialect` line, and a formula as it is typed in the chat.
    pub fn formula(mut self) -> String {
        let line = self.one_of(&[self.tool().lines]);
        format!("dialect {}\n{line}\n", self.dialect)
    }

    /// The same with a single term, so that no arithmetic blurs a small error in a kernel.
    pub fn formula_term(mut self) -> String {
        let term = self.fill("$t");
        format!("dialect {}\n{term}\n", self.dialect)
    }

    fn tool(&self) -> &'static Tool {
        TOOLS.iter().find(|tool| tool.dialect == self.dialect).expect("a chat dialect")
    }

    pub(super) fn formula_part(&mut self, letter: &str) -> String {
        let (tool, is_tiny) = (self.tool(), self.size == Size::Tiny);
        match letter {
            "n" => self.deeper(3, &[tool.numbers]),
            "a" => self.one_of(&[tool.constants]),
            "c" => self.one_of(&[tool.operators]),
            "t" if self.once_in(10) => self.one_of(&[tool.other_terms]),
            "t" => {
                let more_counts = only_if(!is_tiny, &["4", "4", "5", "7"]);
                let count = self.one_of(&[&["", "2", "2", "3", "$w"], more_counts]);
                format!("{count}d{}{}", self.fill("$s"), self.formula_modifiers())
            }
            // A number of sides.
            "s" => self.one_of(&[&["2", "3", "3"], only_if(!is_tiny, &["4", "6", "6", "6", "10"])]),
            // A number to compare a face with.
            "k" => self.one_of(&[&["1", "2", "2", "3"], only_if(!is_tiny, &["3", "4", "5", "6"])]),
            // A whole count.
            "w" => self.one_of(&[&["1", "2", "1", "2", "3"], tool.computed]),
            _ => unreachable!("no part is called `${letter}`"),
        }
    }

    fn formula_modifiers(&mut self) -> String {
        let (tool, mut modifiers) = (self.tool(), String::new());
        let mut rows = tool.modifiers.to_vec();
        for _ in 0..self.below(4) {
            let row = self.below(rows.len());
            let row = if tool.repeats_modifiers { rows[row] } else { rows.remove(row) };
            modifiers += &self.one_of(&[row]);
        }
        if self.once_in(3) {
            modifiers += &self.one_of(&[tool.scores]);
        }
        modifiers
    }
}
