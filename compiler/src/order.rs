//! The setting that changes the order in which modifiers run.

use std::fmt;
use std::str::FromStr;

use crate::catalog::look_up;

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

/// In the order of the variants.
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

impl Order {
    pub(crate) fn is_written(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives the named kinds this order among the places that they hold.
    pub(crate) fn apply(&self, mut kinds: [ModifierKind; 7]) -> [ModifierKind; 7] {
        let places = kinds.iter_mut().filter(|kind| self.0.contains(kind));
        places.zip(&self.0).for_each(|(place, &kind)| *place = kind);
        kinds
    }
}

impl FromStr for Order {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut kinds = Vec::new();
        if list.trim().eq_ignore_ascii_case("written") {
            return Ok(Self(kinds));
        }
        for word in list.split(',') {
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
        if self.is_written() {
            return f.write_str("written");
        }
        let names: Vec<&str> = self.0.iter().map(|&kind| KINDS[kind as usize].0).collect();
        f.write_str(&names.join(","))
    }
}
