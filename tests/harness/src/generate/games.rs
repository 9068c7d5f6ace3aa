//! The shapes of whole games: actions, texts, tables, and the functions that make pools.
//!
//! A `var` takes only values of its own type, so each has a letter: an integer `$I`, a boolean `$B`,
//! a text `$Y`, and for a real any number. A block of actions is `$D`.

use super::{Generator, Shapes, only_if};

/// More of `$N`.
pub(super) const NUMBERS: Shapes = &[
    "$X",
    "$X",
    "$X",
    "$I",
    "$U",
    "$U",
    "table($N, <= 1: $N, 2..4: $N, else: $N)",
    "table($I, 3: $N, -1..2: $A, > 2: $N, < 0: 7,)",
    "table($N, 0..3: $A, != 4: $N)",
    "table($Y, \"b\": $N, \"a\": $A, else: $N)",
    "table($B, 0: $N, 1: $N)",
    "set_size($Q)",
    "set_value($Q)",
    "sets($Q, $W + 1)",
    "straight($Q)",
    "sum($U)",
];
/// More of `$B`.
pub(super) const BOOLEANS: Shapes = &["true", "false", "($Y == $Y)", "($Y != \"a\")", "$J", "$J"];
/// `$U`: a pool with no target. `$M` is the function of a `map`.
const POOLS: Shapes = &[
    "pool($X, $X, $A)",
    "deal($W, $H)",
    "pool($Q, $N)",
    "pool($U, $X, $Q)",
    "filter($Q, $R $N)",
    "filter($U, $R $K)",
    "map($Q, $M)",
    "map($U, $M)",
    "without($Q, $Q)",
    "without($U, $U)",
    "table($I, <= 2: $U, else: $U)",
];
/// `$I`
const INTEGERS: Shapes =
    &["$O", "$O", "1", "2", "floor($X)", "($I + $I)", "($I - $O)", "floor($N)"];
/// `$Y`
const TEXTS: Shapes = &[
    "\"a\"",
    "\"b\"",
    "\"=\\\"é\\\\\"",
    "(if $B then $Y else $Y)",
    "table($I, <= 1: $Y, 2..3: \"\", else: $Y)",
];
/// `$H`. Each has three cards or more.
const DECKS: Shapes =
    &["d3", "d6", "d{2,1,2,5}", "d{1..3:2}", "d{1..13:4}", "d{0:200, 1..3:50, -1}"];
const HUGE_DECKS: Shapes = &["d4000000000", "d{-1..1:1000000000}"];
/// The sides of a term.
pub(super) const RANGED_SIDES: Shapes = &["{0:2, 1..2}", "{1..3:100, 0:57}"];

/// The actions that hold others.
const BLOCKS: Shapes = &[
    "if $B do\n$Dend\n",
    "if $B do\n$Delse\n$Dend\n",
    "if $B do\n$Delse if $B do\n$Delse if $B do\n$Dend\n",
    "while $O > 2 do\n$Dend\n",
    "while $B do\n$Dend\n",
];

/// The dice of a [pinned game](Generator::pinned_game), which are also its first outputs.
pub const PINNED_SIDES: [u32; 3] = [6, 4, 5];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Integer,
    Real,
    Boolean,
    Text,
}

/// What the generator knows besides, when it makes a game.
#[derive(Default)]
pub(super) struct Game {
    /// The visible `var`s.
    vars: Vec<(String, Type)>,
    /// How many of them lie outside the innermost `do`, and so cannot be assigned.
    read_only: usize,
    /// Whether every die has only one value.
    pub is_pinned: bool,
}

impl Generator<'_> {
    /// Settings, a `var`, and then definitions, actions, `given`s and outputs in any order.
    pub fn game(mut self) -> String {
        self.game = Some(Game::default());
        self.settings() + &self.statements()
    }

    /// A game that follows from three dice, which it rolls and outputs first. Any engine has to give
    /// the same results for the same three faces, in whatever way it drew them.
    pub fn pinned_game(mut self) -> String {
        (self.game, self.nests_dice) = (Some(Game { is_pinned: true, ..Game::default() }), false);
        let mut program = self.settings();
        for sides in PINNED_SIDES {
            program += &format!("let @d{sides} = d{sides} + 0\n@d{sides}\n");
            self.numbers.push(format!("@d{sides}"));
        }
        program + &self.statements()
    }

    fn statements(&mut self) -> String {
        let mut program = if self.has_actions() { self.var() } else { String::new() };
        for _ in 0..=self.below(5) {
            program += &match self.below(10) {
                0..6 if self.has_actions() => self.action(),
                6 if self.has_actions() => self.one_of(&[&["given $O > 1\n", "given $B or $B\n"]]),
                7 => self.one_of(&[&["$N\n", "$Y\n"]]),
                _ => self.definition(),
            };
        }
        // Without these, most of what the actions did would go unseen.
        program.extend(self.state().vars.iter().map(|(name, _)| format!("{name}\n")));
        program + &self.one_of(&[&["$N\n", "$N\n", "$U\n", "$B\n", "$Y\n"]])
    }

    fn has_actions(&self) -> bool {
        self.dialect != "rollem"
    }

    fn state(&mut self) -> &mut Game {
        self.game.as_mut().expect("only a game has these parts")
    }

    /// More shapes of `$N`.
    pub(super) fn block_numbers(&self) -> Shapes {
        only_if(self.game.is_some() && self.has_actions(), &["$E", "$E"])
    }

    /// As [`Generator::part`], for the letters of games.
    pub(super) fn game_part(&mut self, letter: &str) -> String {
        let is_pinned = self.state().is_pinned;
        match letter {
            "I" => self.deeper(5, &[INTEGERS]),
            // A small roll.
            "O" if is_pinned => self.one_of(&[&["@d6", "@d4", "@d5", "(floor($X) % 4)"]]),
            "O" => self.one_of(&[&["d3", "d4", "d6", "2d2"]]),
            "U" => self.deeper(2, &[POOLS]),
            "H" if is_pinned => self.one_of(&[&["d{2:3}", "d{5:300}"]]),
            "H" => self.one_of(&[DECKS, only_if(self.size == super::Size::Full, HUGE_DECKS)]),
            "M" => {
                let name = self.new_name();
                format!("{name} => {name} * {} + {}", self.fill("$A"), self.number_that_sees(&name))
            }
            "Y" if self.once_in(3) => self.var_or(Type::Text, "\"a\""),
            "Y" => self.deeper(3, &[TEXTS]),
            // The name of a boolean.
            "J" => self.var_or(Type::Boolean, "($X > 1)"),
            "D" => self.in_block(Self::actions),
            // A `do … end`.
            "E" => self.in_block(|this| {
                let visible = this.state().vars.len();
                this.state().read_only = visible;
                format!("do\n{}{}{}\nend", this.var(), this.actions(), this.fill("($X + $N)"))
            }),
            _ => unreachable!("no part is called ${letter}"),
        }
    }

    fn var_or(&mut self, wanted: Type, otherwise: &str) -> String {
        let vars = self.state().vars.iter().filter(|(_, ty)| *ty == wanted);
        let names = vars.map(|(name, _)| name.clone()).collect();
        self.name_or(names, otherwise)
    }

    /// Makes a part whose names end with it.
    fn in_block(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        let (numbers, pools) = (self.numbers.len(), self.pools.len());
        let (vars, read_only) = (self.state().vars.len(), self.state().read_only);
        self.blocks += 1;
        let text = make(self);
        self.blocks -= 1;
        self.numbers.truncate(numbers);
        self.pools.truncate(pools);
        self.state().vars.truncate(vars);
        self.state().read_only = read_only;
        text
    }

    fn actions(&mut self) -> String {
        (0..[1, 2, 1, 3, 0][self.below(5)]).map(|_| self.action()).collect()
    }

    fn action(&mut self) -> String {
        const MAX_BLOCKS: usize = 3;
        // A block is likelier near the top, where it has room for more.
        if self.blocks < MAX_BLOCKS && self.once_in(2 + 2 * self.blocks) {
            return match self.below(4) {
                0 => self.countdown(),
                1 => self.for_loop(),
                _ => self.one_of(&[BLOCKS]),
            };
        }
        match self.below(8) {
            1 => self.var(),
            2 => self.let_number(),
            3 => self.let_pool(),
            _ => self.assignment(),
        }
    }

    fn var(&mut self) -> String {
        use Type::*;
        let (name, ty) =
            (self.new_name(), [Integer, Integer, Integer, Real, Boolean, Text][self.below(6)]);
        let value = self.fill(match ty {
            Integer => "$I",
            Real => "$I + 0.5",
            Boolean => "$B",
            Text => "$Y",
        });
        self.declare(&name, ty);
        format!("var {name} = {value}\n")
    }

    fn declare(&mut self, name: &str, ty: Type) {
        if matches!(ty, Type::Integer | Type::Real) {
            self.numbers.push(name.into());
        }
        self.state().vars.push((name.into(), ty));
    }

    fn assignment(&mut self) -> String {
        let Game { vars, read_only, .. } = self.state();
        let vars = vars[*read_only..].to_vec();
        let (name, ty) = &vars[self.below(vars.len())];
        // Another `var` as the whole value makes a loop's parameters change places.
        let other = self.var_or(*ty, name);
        let other = format!(":= {other}");
        let shapes: &[&str] = match ty {
            Type::Integer => &["+= $I", "-= $I", ":= $I", "+= $B", "+= 1", &other],
            Type::Real => &["+= $N", "-= $A", ":= $N + 0", ":= $X / 2", &other],
            Type::Boolean => &[":= $B", &other],
            Type::Text => &[":= $Y", &other],
        };
        format!("{name} {}\n", self.one_of(&[shapes]))
    }

    /// A loop like a fight's, whose condition bounds the `var` that ends it.
    fn countdown(&mut self) -> String {
        let (name, start) = (self.new_name(), self.one_of(&[&["5", "$O", "30", "$O * 3"]]));
        self.declare(&name, Type::Integer);
        let (test, step) = [("> 0", "-="), ("< 33", "+="), (">= $O", "-=")][self.below(3)];
        let also = self.one_of(&[&["", "", " and $B"]]);
        let (test, body) = (self.fill(test), self.fill("$D"));
        let by = self.one_of(&[&["$O", "1", "$O + $O"]]);
        format!(
            "var {name} = {start}\nwhile {name} {test}{also} do\n{body}{name} {step} {by}\nend\n"
        )
    }

    fn for_loop(&mut self) -> String {
        let (name, range) =
            (self.new_name(), self.one_of(&[&["1..3", "$W..$O", "-1..$W", "$O..2"]]));
        let body = self.in_block(|this| {
            this.numbers.push(name.clone());
            this.actions()
        });
        format!("for {name} in {range} do\n{body}end\n")
    }

    /// Loops in and after one another, some of which never want to end. Each counts its turns.
    pub fn looping_game(&mut self) -> String {
        let mut program = String::from("var @turns = 0\n");
        for _ in 0..=self.below(2) {
            program += &self.counted_loop(2);
            if self.once_in(4) {
                program +=
                    &self.one_of(&[&["given d6 > 1\n", "given false\n", "given @turns < 9\n"]]);
            }
        }
        program + "@turns\n"
    }

    fn counted_loop(&mut self, depth_left: usize) -> String {
        let name = self.new_name();
        let head = self.one_of(&[&[
            "while true",
            "while d6 > 1",
            "while @ < 3",
            "while @ < 999",
            "while @ < 1000",
            "while @ < 1001",
            "while @ < 1000 or d2 == 2",
            "while do var @_k = 0; while @_k < 2 do @_k += 1 end; @_k > 1 end",
            "for @_ in 1..2",
            "for @_ in 0..1000",
            "if d6 > 1",
        ]]);
        let head = head.replace("@_", &format!("{name}_")).replace("@ ", &format!("{name} "));
        let nests = depth_left > 0 && self.once_in(3);
        let inner = if nests { self.counted_loop(depth_left - 1) } else { String::new() };
        let padding = "@turns += 0\n".repeat([0, 0, 0, 20][self.below(4)]);
        format!("var {name} = 0\n{head} do\n{name} += 1\n{inner}{padding}end\n@turns += {name}\n")
    }
}
