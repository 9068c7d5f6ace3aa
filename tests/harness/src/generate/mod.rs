//! Makes well-typed programs from arbitrary bytes.
//!
//! The grammar is tables of *shapes*, in which `$` and a letter stand for a smaller part, and each
//! choice among shapes takes a byte. A number `$N` may become `($N + $N)`, then `($T + $A)`, and at
//! last `(2d6! + 3)`. `Generator::part` says what each letter is. Once the bytes run out every
//! choice is the first, so each table starts with a shape that ends.

mod formulas;
mod games;

use arbitrary::Unstructured;

use self::games::Game;
pub use self::games::PINNED_SIDES;
use crate::FreeRules;

type Shapes = &'static [&'static str];

/// `$N`. Each is an operand as it stands.
const NUMBERS: Shapes = &[
    "$T",
    "$T",
    "$A",
    "$P",
    "($N + $N)",
    "($N - $N + $N)",
    "($N * $N)",
    "($N / $N)",
    "($N /^ $N)",
    "($N % $N)",
    "floor($N / $N)",
    "round($N / 2)",
    "ceil($N)",
    "abs($N)",
    "sign($N)",
    "(-$N)",
    "($N^2)",
    "max($N, $N)",
    "min($N, $N, $N)",
    "(if $B then $N else $N)",
    "($T - L)",
    "($N + $T + H)",
    "($Q >> $N)",
    "($Q << $K)",
    "sum($Q)",
    "count($Q)",
    "count($Q, $R $N)",
    "highest($Q)",
    "highest($Q, $W)",
    "lowest($Q, $W)",
    "nth($Q, $W)",
    "$V",
    "$F",
];
const INEXACT_NUMBERS: Shapes = &["sqrt($N)", "log($N)", "exp($N)", "sin($N)", "pow($N, $N)"];
const ROLLEM_NUMBERS: Shapes =
    &["($T ++ $N)", "($T + $T -- $A)", "($T ++ $A >> $N)", "($T * $A - $N << $N)", "($T / 2 >> 1)"];
/// `$B`
const BOOLEANS: Shapes = &["($N $R $N)", "($N $R $K)", "($B and $B)", "($B or $B)", "(not $B)"];
/// `$P`
const POOLS: Shapes = &[
    "$T",
    "{$N, $N}$G",
    "{$N, $N}$Z",
    "{$N, $N, $N}$Z$G",
    "{$S}$Z$G",
    "{$N}",
    "(if $B then $P else $P)",
];
/// `$L`
const LISTS: Shapes = &["(2#$N)", "repeat($W, $N)"];
/// `$S`: the only member of a group that keeps across its dice.
const POOLED: Shapes = &["$T", "$T + $T", "$T - $T * $A", "$T - L", "max($T, $T) + $A"];

/// Ways to read one term. Each takes other sinks in the batch VM, and other paths in the odds.
const QUESTIONS: Shapes = &[
    "$T",
    "$T",
    "$T",
    "$T",
    "count($T, $R $K)",
    "highest($T, $W)",
    "lowest($T, $W)",
    "nth($T, $W)",
    "(let @p = $T in highest(@p) - lowest(@p) + count(@p))",
    "(if d3 > 1 then $T else 0)",
    "{$S}$Z",
];

/// The modifiers that draw again. In a dialect, a term has at most one of each row.
const LOOPS: [Shapes; 5] = [
    &["!", "!!", "!p", "!!p", "!$C$K", "!!$C$K", "!p$C$K", "!!p$C$K", "e", "e$K", "e$K,$W"],
    &["i", "i$K", "i$K,$W"],
    &["aro"],
    &["r", "r$C$K", "ro$C$K"],
    &["u", "u$C$K", "uo"],
];
const OTHER_MODIFIERS: [Shapes; 8] = [
    &["min$K"],
    &["max$K"],
    &["kh", "kh$W"],
    &["kl$W"],
    &["dl$W"],
    &["dh$W"],
    &["cf$C$K"],
    &["sa", "sd"],
];
const TARGETS: Shapes = &["$C$K", "$C$Kf$C$K"];

/// Under free rules, half of all modifiers are these, since they differ most from a dialect's.
const KEEPS: Shapes = &["kh$W", "kh2", "kh3", "kl$W", "kl2", "dl$W", "dl1", "dh$W", "dh1"];
/// Modifiers that do next to nothing, for making a list long.
const PADDING: Shapes = &["dl0", "min(-9)", "cf=1", "sa", "kh99", "ro=77"];

const ORDERS: Shapes = &[
    "",
    "",
    "",
    "order written\n",
    "order keep, unique, explode\n",
    "order reroll, max, explode\n",
    "order drop, reroll, min\n",
];

/// Every ordered pair of some modifiers, each of which often acts on a d4. Random programs meet any
/// one pair too seldom to show a kernel that is only wrong beside another.
pub fn modifier_pairs() -> impl Iterator<Item = String> {
    const MODIFIERS: Shapes = &[
        "!>3", "!!>3", "!p>3", "!!p=1", "e3,2", "i2", "aro", "r=1", "ro<3", "u>0", "uo>1", "min2",
        "max3", "kh2", "dl1", "kl(d2)", ">=3f<4", ">=(d3)",
    ];
    MODIFIERS.iter().flat_map(|first| MODIFIERS.iter().map(move |second| [*first, second].concat()))
}

/// How large the programs, their dice and their numbers get.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// One output, and often few enough faces to go through every sequence of them.
    Tiny,
    /// One output, and the dice of real games. The batch VM and the odds can run most of these.
    Medium,
    /// Several outputs, lists, inexact functions, and numbers that overflow.
    Full,
}

/// The shapes, if they are wanted, or else none.
fn only_if(wanted: bool, shapes: Shapes) -> Shapes {
    if wanted { shapes } else { &[] }
}

/// Whether a compare point that followed this modifier would be read as its own.
pub fn takes_a_point(modifier: &str) -> bool {
    modifier.ends_with(['!', 'p', 'r', 'u', 'o'])
}

pub struct Generator<'a> {
    choices: Unstructured<'a>,
    size: Size,
    dialect: &'static str,
    /// Rules that take the place of the dialect's.
    free_rules: Option<FreeRules>,
    depth_left: usize,
    /// Whether a number in a term may itself be rolled.
    nests_dice: bool,
    /// How many names have been made.
    names: usize,
    /// The visible names of numbers.
    numbers: Vec<String>,
    /// The visible names of pools.
    pools: Vec<String>,
    /// The shape of a call to each `def`.
    calls: Vec<String>,
    /// `None` keeps to what the exact odds can do.
    game: Option<Game>,
    /// How many blocks of actions are open.
    blocks: usize,
}

impl<'a> Generator<'a> {
    pub fn new(choices: &'a [u8], size: Size) -> Self {
        let mut choices = Unstructured::new(choices);
        let dialects = ["standard", "standard", "standard", "d7", "rollem", "classic"];
        Self {
            dialect: choices.choose(&dialects).unwrap(),
            free_rules: None,
            choices,
            size,
            depth_left: if size == Size::Full { 4 } else { 2 },
            nests_dice: true,
            names: 0,
            numbers: Vec::new(),
            pools: Vec::new(),
            calls: Vec::new(),
            game: None,
            blocks: 0,
        }
    }

    /// Makes programs that have the grammar of `standard`, and another dialect's rules.
    pub fn in_other_dialect(choices: &'a [u8], size: Size) -> Self {
        let mut this = Self::new(choices, size);
        this.dialect = ["d7", "rollem", "classic"][this.below(3)];
        this
    }

    /// Makes terms that are any list of modifiers. They compile under [`Generator::free_rules`].
    pub fn in_free_rules(choices: &'a [u8], size: Size) -> Self {
        let mut this = Self { dialect: "standard", ..Self::new(choices, size) };
        let mut rankings = [FreeRules::RANKINGS[this.below(4)]; 4];
        if this.once_in(2) {
            rankings = rankings.map(|_| FreeRules::RANKINGS[this.below(4)]);
        }
        this.free_rules = Some(FreeRules { rankings, rerolls_extra_faces: this.once_in(3) });
        this
    }

    /// Uses free rules for one input in three, and otherwise a dialect.
    pub fn in_any_rules(choices: &'a [u8], size: Size) -> Self {
        if choices.len() % 3 == 2 {
            Self::in_free_rules(choices, size)
        } else {
            Self::new(choices, size)
        }
    }

    pub fn free_rules(&self) -> Option<FreeRules> {
        self.free_rules
    }

    /// Settings, a few definitions, and outputs.
    pub fn program(mut self) -> String {
        let is_full = self.size == Size::Full;
        let (max_definitions, max_outputs) = if is_full { (4, 3) } else { (2, 1) };
        let mut program = self.settings();
        for _ in 0..self.below(max_definitions + 1) {
            program += &self.definition();
        }
        for _ in 0..=self.below(max_outputs) {
            let lists = only_if(is_full, &["(2#$N)\n"]);
            program += &self.one_of(&[&["$N\n", "$N\n", "$N\n", "$B\n"], lists]);
        }
        program
    }

    /// Settings, and one question about a term. No arithmetic then blurs a small error in a kernel.
    pub fn question(mut self) -> String {
        self.settings() + &self.one_of(&[QUESTIONS])
    }

    /// The `dialect` and `order` lines.
    pub fn settings(&mut self) -> String {
        if self.free_rules.is_some() {
            return String::new();
        }
        format!("dialect {}\n", self.dialect) + &self.one_of(&[ORDERS])
    }

    /// A few dice, and a stack of modifiers in which half of the loops are present.
    pub fn looping_term(&mut self) -> String {
        self.nests_dice = false;
        let head =
            self.one_of(&[&["d", "2d", "3d"]]) + &self.one_of(&[&["1", "2", "6", "{-1,0,3}"]]);
        head + &self.modifiers(2).concat()
    }

    /// The higher `loop_rarity` is, the fewer of the modifiers draw again.
    pub fn modifiers(&mut self, loop_rarity: usize) -> Vec<String> {
        if self.free_rules.is_some() {
            self.any_list(loop_rarity)
        } else {
            self.one_of_each(loop_rarity)
        }
    }

    /// Up to five modifiers of any kinds, now and then after forty that do next to nothing.
    fn any_list(&mut self, loop_rarity: usize) -> Vec<String> {
        let mut modifiers: Vec<String> = Vec::new();
        if self.once_in(12) {
            let padding = [self.one_of(&[PADDING]), self.one_of(&[PADDING])];
            modifiers.extend(padding.into_iter().cycle().take(40));
        }
        for _ in 0..self.below(6) {
            let row = if self.below(loop_rarity + 3) >= loop_rarity {
                // The row of explosions comes up twice as often as each other one.
                LOOPS[self.below(LOOPS.len() + 1) % LOOPS.len()]
            } else if self.once_in(2) {
                KEEPS
            } else if self.once_in(3) {
                TARGETS
            } else {
                OTHER_MODIFIERS[self.below(OTHER_MODIFIERS.len())]
            };
            let modifier = self.one_of(&[row]);
            let last = modifiers.last().map_or("", String::as_str);
            let is_misread = (row == TARGETS && takes_a_point(last))
                || (last == "r" && modifier.starts_with("ro"));
            let is_second_roll_over = modifier == "aro" && modifiers.contains(&modifier);
            if !is_misread && !is_second_roll_over {
                modifiers.push(modifier);
            }
        }
        modifiers
    }

    /// Each loop is present once in `loop_rarity` times, and any target comes last.
    fn one_of_each(&mut self, loop_rarity: usize) -> Vec<String> {
        let mut modifiers = Vec::new();
        let loops = LOOPS.map(|row| (row, loop_rarity));
        for (row, rarity) in loops.into_iter().chain(OTHER_MODIFIERS.map(|row| (row, 8))) {
            if self.once_in(rarity) {
                let place = self.below(modifiers.len() + 1);
                modifiers.insert(place, self.one_of(&[row]));
            }
        }
        let is_open = modifiers.last().is_some_and(|last| takes_a_point(last));
        if self.dialect != "rollem" && !is_open && self.once_in(4) {
            modifiers.push(self.one_of(&[TARGETS]));
        }
        modifiers
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.choices.choose_index(bound).unwrap()
    }

    /// False once the bytes have run out.
    fn once_in(&mut self, times: usize) -> bool {
        self.below(times) == 1
    }

    /// Chooses a shape from any of the tables, and fills it in.
    fn one_of(&mut self, tables: &[&[&str]]) -> String {
        let shapes = tables.concat();
        let shape = shapes[self.below(shapes.len())];
        self.fill(shape)
    }

    /// As [`Generator::one_of`], one level down. At the bottom, only the first `leaves` shapes of
    /// the first table are used.
    fn deeper(&mut self, leaves: usize, tables: &[&[&str]]) -> String {
        if self.depth_left == 0 {
            return self.one_of(&[&tables[0][..leaves]]);
        }
        self.depth_left -= 1;
        let text = self.one_of(tables);
        self.depth_left += 1;
        text
    }

    fn fill(&mut self, shape: &str) -> String {
        let mut pieces = shape.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &self.part(letter);
            text += rest;
        }
        text
    }

    fn part(&mut self, letter: &str) -> String {
        let (is_full, is_rollem) = (self.size == Size::Full, self.dialect == "rollem");
        let is_game = self.game.is_some();
        match letter {
            // A number.
            "N" => {
                let of_dialect = if is_rollem { ROLLEM_NUMBERS } else { &["$B", "$B"] };
                let (inexact, of_games) =
                    (only_if(is_full, INEXACT_NUMBERS), only_if(is_game, games::NUMBERS));
                self.deeper(3, &[NUMBERS, of_dialect, inexact, of_games, self.block_numbers()])
            }
            // A boolean.
            "B" => self.deeper(2, &[BOOLEANS, only_if(is_game, games::BOOLEANS)]),
            // A pool.
            "P" if self.once_in(3) => self.name_or(self.pools.clone(), "$T"),
            "P" => self.deeper(1, &[POOLS, only_if(is_game, &["$U", "$U", "$U"])]),
            // A list.
            "L" => self.one_of(&[LISTS]),
            // Anything that has entries.
            "Q" => self.one_of(&[&["$P", "$P", "$P", "$L"]]),
            // The single member of a group.
            "S" => {
                let nests_dice = std::mem::replace(&mut self.nests_dice, false);
                let member = self.one_of(&[POOLED]);
                self.nests_dice = nests_dice;
                member
            }
            "T" => self.term(),
            // A `let ... in`.
            "V" => {
                let (name, value) = (self.new_name(), self.fill("$N"));
                format!("(let {name} = {value} in {})", self.number_that_sees(&name))
            }
            // A call of a `def`.
            "F" => self.name_or(self.calls.clone(), "$N"),
            // A number that rolls nothing.
            "A" => self
                .one_of(&[&["1", "2", "0.5", "3", "$X", "$X"], only_if(is_full, &["0", "(2^62)"])]),
            // The name of a number.
            "X" => self.name_or(self.numbers.clone(), "2"),
            // A whole count.
            "W" => self.one_of(&[
                &["1", "2", "1", "2", "0", "3", "(1+1)", "(ceil(abs($X)) % 4)"],
                only_if(self.nests_dice, &["(d2)", "(d3-1)"]),
            ]),
            // A number to compare a face with.
            "K" => {
                let larger: Shapes = match self.size {
                    Size::Tiny => &[],
                    Size::Medium => &["3", "3", "4", "4", "4", "5", "5", "6", "6"],
                    Size::Full => &["4", "5", "6", "(-1)"],
                };
                let rolled = only_if(self.nests_dice, &["(d2+1)"]);
                self.one_of(&[&["1", "2", "2", "3", "1.5", "($X)"], larger, rolled])
            }
            // The operator of a compare point, which `rollem` does not write.
            "C" if is_rollem => String::new(),
            "C" => self.one_of(&[&[">=", "=", "<", ">", "<=", "<>"]]),
            // An operator that compares two numbers.
            "R" => self.one_of(&[&[">=", "==", "<", ">", "<=", "!="]]),
            // The modifiers of a group.
            "G" => {
                let targets = only_if(!is_rollem, &["$C$K", "dh1$C$Kf$C$K"]);
                self.one_of(&[&["", "dh$W", "sd"], targets])
            }
            // A keep or a drop, or under free rules several.
            "Z" if self.free_rules.is_some() => {
                (0..=self.below(3)).map(|_| self.one_of(&[KEEPS])).collect()
            }
            "Z" => self.one_of(&[&["kh$W", "kl$W", "dl$W"]]),
            _ if letter.starts_with(char::is_lowercase) => self.formula_part(letter),
            _ => self.game_part(letter),
        }
    }

    fn term(&mut self) -> String {
        let (more_counts, more_sides): (Shapes, Shapes) = match self.size {
            Size::Tiny => (&[], &[]),
            Size::Medium => {
                (&["3", "4", "4", "5", "7"], &["4", "6", "6", "6", "6", "8", "10", "20", "66"])
            }
            Size::Full => {
                (&["4", "7", "40"], &["6", "6", "10", "20", "1", "66", "%", "1000", "4294967295"])
            }
        };
        let count = self.one_of(&[&["", "2", "2", "3", "$W"], more_counts]);
        let sides = match self.game {
            Some(Game { is_pinned: true, .. }) => self.one_of(&[&["1", "{2}", "{3:300}"]]),
            _ => {
                let ranged = only_if(self.game.is_some(), games::RANGED_SIDES);
                self.one_of(&[&["2", "3", "2", "{-1,1,1}", "($W+1)"], more_sides, ranged])
            }
        };
        let loop_rarity = if self.size == Size::Medium { 5 } else { 8 };
        // A game has many terms, and would seldom be vectorised if each had a stack of modifiers.
        let is_plain = self.game.is_some() && !self.once_in(4);
        let modifiers = if is_plain { Vec::new() } else { self.modifiers(loop_rarity) };
        let term = format!("{count}d{sides}{}", modifiers.concat());
        // In a group or a call, the comma of `e6,1` would be ambiguous.
        if term.contains(',') { format!("({term})") } else { term }
    }

    fn definition(&mut self) -> String {
        match self.below(4) {
            0 => {
                let name = self.new_name();
                self.numbers.push(name.clone());
                format!("input {name} = {}\n", self.below(4))
            }
            1 => self.let_number(),
            2 => self.let_pool(),
            _ => {
                let [name, number, pool] = [self.new_name(), self.new_name(), self.new_name()];
                self.pools.push(pool.clone());
                let body = self.number_that_sees(&number);
                self.pools.pop();
                self.calls.push(format!("{name}($N, $P)"));
                format!("def {name}({number}, {pool}) = {body}\n")
            }
        }
    }

    fn let_number(&mut self) -> String {
        let (name, number) = (self.new_name(), self.fill("($N + 0)"));
        self.numbers.push(name.clone());
        format!("let {name} = {number}\n")
    }

    fn let_pool(&mut self) -> String {
        let (name, pool) = (self.new_name(), self.fill("$P"));
        self.pools.push(name.clone());
        format!("let {name} = {pool}\n")
    }

    /// A number in which one more name is visible.
    fn number_that_sees(&mut self, name: &str) -> String {
        self.numbers.push(name.into());
        let number = self.fill("$N");
        self.numbers.pop();
        number
    }

    /// One of the shapes that use a name, or the other shape if nothing has a name yet.
    fn name_or(&mut self, shapes: Vec<String>, otherwise: &str) -> String {
        let shapes: Vec<&str> = shapes.iter().map(String::as_str).collect();
        if shapes.is_empty() { self.fill(otherwise) } else { self.one_of(&[&shapes]) }
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("@v{}", self.names)
    }
}
