//! What a compilation depends on besides its text.

use std::fmt;
use std::str::FromStr;

use dicevm_vm::Limits;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    /// A `dialect` line in the source wins.
    pub dialect: Dialect,
    /// An `order` line in the source wins.
    pub order: Option<Order>,
    /// Where `r` stops, if not where the dialect says.
    pub max_reroll: Option<u32>,
    /// New defaults for inputs. They also declare names that the source uses and does not define.
    pub inputs: Vec<(String, i64)>,
    /// If not empty, the labels of the only outputs to report. The others are still rolled.
    pub only: Vec<String>,
    pub limits: Limits,
    /// Off only in tests, to show that folding changes no result.
    pub fold: bool,
    /// Whether the tree lists every token, which only editors need.
    pub tokens: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::Standard,
            order: None,
            max_reroll: None,
            inputs: Vec::new(),
            only: Vec::new(),
            limits: Limits::default(),
            fold: true,
            tokens: false,
        }
    }
}

/// Whose meaning to use where tools disagree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The notation of rpg-dice-roller, and every other spelling that has one meaning.
    #[default]
    Standard,
    /// The Rollem bot: `10d6>4` compares the total, and `4d6++2` adds to each die.
    Rollem,
    /// The Python package d7: rerolls come first, and `/` rounds down.
    D7,
    /// Printed rulebooks: `d66` reads digits, and `x` always multiplies.
    Classic,
}

pub(crate) const DIALECTS: [(&str, Dialect); 4] = [
    ("standard", Dialect::Standard),
    ("rollem", Dialect::Rollem),
    ("d7", Dialect::D7),
    ("classic", Dialect::Classic),
];

/// A kind of modifier whose place in the order can be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ModifierKind {
    Min,
    Max,
    Explode,
    Reroll,
    Unique,
    Keep,
    Drop,
}

pub(crate) const KINDS: [(&str, ModifierKind); 7] = [
    ("min", ModifierKind::Min),
    ("max", ModifierKind::Max),
    ("explode", ModifierKind::Explode),
    ("reroll", ModifierKind::Reroll),
    ("unique", ModifierKind::Unique),
    ("keep", ModifierKind::Keep),
    ("drop", ModifierKind::Drop),
];

/// The order in which modifiers run. Parse one from `written`, or from a list such as
/// `reroll,explode`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Order(
    /// Empty for `written`.
    pub(crate) Vec<ModifierKind>,
);

impl Dialect {
    pub(crate) fn default_order(self) -> [ModifierKind; 7] {
        use ModifierKind::*;
        match self {
            Self::D7 => [Reroll, Explode, Min, Max, Unique, Keep, Drop],
            _ => [Min, Max, Explode, Reroll, Unique, Keep, Drop],
        }
    }
}

impl Order {
    /// Gives the named kinds this order among the places that they hold. `None` for `written`.
    pub(crate) fn apply(&self, mut kinds: [ModifierKind; 7]) -> Option<[ModifierKind; 7]> {
        let places = kinds.iter_mut().filter(|kind| self.0.contains(kind));
        places.zip(&self.0).for_each(|(place, &kind)| *place = kind);
        (!self.0.is_empty()).then_some(kinds)
    }
}

pub(crate) fn look_up<T: Copy>(table: &[(&str, T)], what: &str, word: &str) -> Result<T, String> {
    let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = table.iter().map(|&(name, _)| name).collect();
        format!(
            "unknown {what} {}; choose from {}",
            crate::diagnostic::quote(word),
            names.join(", ")
        )
    })
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, other)| other == value).map_or("", |(name, _)| name)
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        look_up(&DIALECTS, "dialect", word)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(name_in(&DIALECTS, self))
    }
}

impl FromStr for Order {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut kinds = Vec::new();
        for word in list.split(',').filter(|_| !list.trim().eq_ignore_ascii_case("written")) {
            match look_up(&KINDS, "kind of modifier", word)? {
                kind if kinds.contains(&kind) => {
                    return Err(format!("`{}` is named twice", word.trim()));
                }
                kind => kinds.push(kind),
            }
        }
        Ok(Self(kinds))
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.0.iter().map(|kind| name_in(&KINDS, kind)).collect();
        f.write_str(&if names.is_empty() { "written".into() } else { names.join(",") })
    }
}
