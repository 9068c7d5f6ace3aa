//! Well-typed programs from arbitrary bytes.
//!
//! The grammar is tables of shapes, in which `$` and a letter stand for a smaller part. Once the
//! bytes run out every choice is the first, so each table starts with a shape that ends.

use arbitrary::Unstructured;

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

/// A term has at most one modifier of each row. `$C` is a compare operator, or in `rollem` nothing.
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

const ORDERS: Shapes = &[
    "",
    "",
    "",
    "order written\n",
    "order keep, unique, explode\n",
    "order reroll, max, explode\n",
    "order drop, reroll, min\n",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// One output, and often few enough faces to walk through every sequence of them.
    Tiny,
    Full,
}

pub struct Generator<'a> {
    choices: Unstructured<'a>,
    size: Size,
    dialect: &'static str,
    depth_left: usize,
    /// Whether a number in a term may itself be rolled.
    nests_dice: bool,
    names: usize,
    numbers: Vec<String>,
    pools: Vec<String>,
    /// The shape of a call to each `def`.
    calls: Vec<String>,
}

impl<'a> Generator<'a> {
    pub fn new(choices: &'a [u8], size: Size) -> Self {
        let mut choices = Unstructured::new(choices);
        let dialects = ["standard", "standard", "standard", "d7", "rollem", "classic"];
        Self {
            dialect: choices.choose(&dialects).unwrap(),
            choices,
            size,
            depth_left: if size == Size::Tiny { 2 } else { 4 },
            nests_dice: true,
            names: 0,
            numbers: Vec::new(),
            pools: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub fn program(mut self) -> String {
        let mut program = self.settings();
        let (definitions, outputs, lists) = match self.size {
            Size::Tiny => (3, 1, &[][..]),
            Size::Full => (5, 3, &["(2#$N)\n"][..]),
        };
        for _ in 0..self.below(definitions) {
            program += &self.definition();
        }
        for _ in 0..=self.below(outputs) {
            program += &self.one_of(&[&["$N\n", "$N\n", "$N\n", "$B\n"], lists]);
        }
        program
    }

    /// The `dialect` and `order` lines.
    pub fn settings(&mut self) -> String {
        format!("dialect {}\n", self.dialect) + &self.one_of(&[ORDERS])
    }

    /// A few dice, and a stack of modifiers in which half of the loops are present.
    pub fn looping_term(&mut self) -> String {
        self.nests_dice = false;
        let head =
            self.one_of(&[&["d", "2d", "3d"]]) + &self.one_of(&[&["1", "2", "6", "{-1,0,3}"]]);
        head + &self.modifiers(2).concat()
    }

    /// One loop in `rarity` is present, and any target comes last.
    pub fn modifiers(&mut self, rarity: usize) -> Vec<String> {
        let mut modifiers = Vec::new();
        let rows = LOOPS.map(|row| (row, rarity)).into_iter();
        for (row, rarity) in rows.chain(OTHER_MODIFIERS.map(|row| (row, 8))) {
            if self.below(rarity) == 1 {
                let place = self.below(modifiers.len() + 1);
                modifiers.insert(place, self.one_of(&[row]));
            }
        }
        if self.dialect != "rollem" && self.below(4) == 1 {
            // A modifier with no number would take the target for its compare point.
            let open =
                modifiers.last().is_some_and(|last| last.ends_with(['!', 'p', 'r', 'u', 'o']));
            let target = self.one_of(&[TARGETS]);
            modifiers.extend((!open).then_some(target));
        }
        modifiers
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.choices.choose_index(bound).unwrap()
    }

    fn one_of(&mut self, tables: &[&[&str]]) -> String {
        let shapes = tables.concat();
        let shape = shapes[self.below(shapes.len())];
        self.fill(shape)
    }

    /// As [`Generator::one_of`], with only the first few shapes once the tree is deep enough.
    fn deeper(&mut self, leaves: usize, tables: &[&[&str]]) -> String {
        let Some(depth_left) = self.depth_left.checked_sub(1) else {
            return self.one_of(&[&tables[0][..leaves]]);
        };
        self.depth_left = depth_left;
        let text = self.one_of(tables);
        self.depth_left += 1;
        text
    }

    fn fill(&mut self, shape: &str) -> String {
        let mut pieces = shape.split('$');
        let start = pieces.next().unwrap().to_owned();
        pieces.fold(start, |text, piece| text + &self.part(&piece[..1]) + &piece[1..])
    }

    fn part(&mut self, letter: &str) -> String {
        let only = |wanted: bool, shapes: Shapes| if wanted { shapes } else { &[] };
        let (full, rollem) = (self.size == Size::Full, self.dialect == "rollem");
        let rolled = self.nests_dice;
        match letter {
            "N" => {
                let dialect = if rollem { ROLLEM_NUMBERS } else { &["$B", "$B"] };
                self.deeper(3, &[NUMBERS, dialect, only(full, INEXACT_NUMBERS)])
            }
            "B" => self.deeper(2, &[BOOLEANS]),
            "P" => match self.below(3) {
                1 => self.named(self.pools.clone(), "$T"),
                _ => self.deeper(1, &[POOLS]),
            },
            "L" => self.one_of(&[LISTS]),
            "Q" => self.one_of(&[&["$P", "$P", "$P", "$L"]]),
            "S" => {
                self.nests_dice = false;
                let member = self.one_of(&[POOLED]);
                self.nests_dice = rolled;
                member
            }
            "T" => self.term(),
            "V" => {
                let (name, value) = (self.new_name(), self.fill("$N"));
                format!("(let {name} = {value} in {})", self.with_number(&name))
            }
            "F" => self.named(self.calls.clone(), "$N"),
            // A plain number, a whole count, and a number to hold a face against.
            "A" => {
                self.one_of(&[&["1", "2", "0.5", "3", "$X", "$X"], only(full, &["0", "(2^62)"])])
            }
            "X" => self.named(self.numbers.clone(), "2"),
            "W" => self.one_of(&[
                &["1", "2", "1", "2", "0", "3", "(1+1)", "(ceil(abs($X)) % 4)"],
                only(rolled, &["(d2)", "(d3-1)"]),
            ]),
            "K" => self.one_of(&[
                &["1", "2", "2", "3", "1.5", "($X)"],
                only(full, &["4", "5", "6", "(-1)"]),
                only(rolled, &["(d2+1)"]),
            ]),
            "C" if rollem => String::new(),
            "C" => self.one_of(&[&[">=", "=", "<", ">", "<=", "<>"]]),
            "R" => self.one_of(&[&[">=", "==", "<", ">", "<=", "!="]]),
            // The modifiers of a group: any at all, and those that keep across one member.
            "G" => self.one_of(&[&["", "dh$W", "sd"], only(!rollem, &["$C$K", "dh1$C$Kf$C$K"])]),
            "Z" => self.one_of(&[&["kh$W", "kl$W", "dl$W"]]),
            _ => unreachable!("no part is called ${letter}"),
        }
    }

    fn term(&mut self) -> String {
        let only = |wanted: bool, shapes: Shapes| if wanted { shapes } else { &[] };
        let full = self.size == Size::Full;
        let count = self.one_of(&[&["", "2", "2", "3", "$W"], only(full, &["4", "7", "40"])]);
        let sides = self.one_of(&[
            &["2", "3", "2", "{-1,1,1}", "($W+1)"],
            only(full, &["6", "6", "10", "20", "1", "66", "%", "1000", "4294967295"]),
        ]);
        let term = format!("{count}d{sides}{}", self.modifiers(8).concat());
        // In a group or a call, the comma of `e6,1` would be ambiguous.
        if term.contains(',') { format!("({term})") } else { term }
    }

    fn definition(&mut self) -> String {
        let name = self.new_name();
        let (keyword, value) = match self.below(4) {
            0 => ("input", self.below(4).to_string()),
            1 => ("let", self.fill("($N + 0)")),
            2 => {
                let pool = self.fill("$P");
                self.pools.push(name.clone());
                return format!("let {name} = {pool}\n");
            }
            _ => {
                let [number, pool] = [self.new_name(), self.new_name()];
                self.pools.push(pool.clone());
                let body = self.with_number(&number);
                self.pools.pop();
                self.calls.push(format!("{name}($N, $P)"));
                return format!("def {name}({number}, {pool}) = {body}\n");
            }
        };
        self.numbers.push(name.clone());
        format!("{keyword} {name} = {value}\n")
    }

    /// A number in which one more name is visible.
    fn with_number(&mut self, name: &str) -> String {
        self.numbers.push(name.into());
        let number = self.fill("$N");
        self.numbers.pop();
        number
    }

    fn named(&mut self, shapes: Vec<String>, otherwise: &str) -> String {
        let shapes: Vec<&str> = shapes.iter().map(String::as_str).collect();
        if shapes.is_empty() { self.fill(otherwise) } else { self.one_of(&[&shapes]) }
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("@v{}", self.names)
    }
}
