//! What the manual says of each dialect. The compiler's table is not read, so that a mistake in it
//! shows.

use dicevm_compiler::Dialect;
use dicevm_compiler::ir::{Among, End, Ranking, Ties};

use crate::FreeRules;

/// Kinds of modifier, by their words in an `order` line.
pub(super) type Order = [&'static str; 7];

pub(super) struct Rules {
    /// `None` if modifiers run exactly as they are written.
    pub order: Option<Order>,
    pub division_rounds_down: bool,
    /// Whether every value carries entries, for `++` and `>>` to work on.
    pub carries_entries: bool,
    pub sorts_highest_first: bool,
    pub max_rerolls: u32,
    pub rerolls_extra_faces: bool,
    ranking: Ranking,
    free: Option<FreeRules>,
}

impl Rules {
    const STANDARD: Self = Self {
        order: Some(["min", "max", "explode", "reroll", "unique", "keep", "drop"]),
        division_rounds_down: false,
        carries_entries: false,
        sorts_highest_first: false,
        max_rerolls: u32::MAX,
        rerolls_extra_faces: false,
        ranking: Ranking { among: Among::All, ties: Ties::EarlierIsLower },
        free: None,
    };

    pub fn of_dialect(dialect: Dialect) -> Self {
        match dialect {
            // The parser has already dealt with all that `classic` changes.
            Dialect::Standard | Dialect::Classic => Self::STANDARD,
            // The reference abstains before it has read any rule of theirs.
            Dialect::Roll20 | Dialect::Foundry | Dialect::Avrae => Self::STANDARD,
            Dialect::Rollem => {
                Self { carries_entries: true, sorts_highest_first: true, ..Self::STANDARD }
            }
            Dialect::D7 => Self {
                order: Some(["reroll", "explode", "min", "max", "unique", "keep", "drop"]),
                division_rounds_down: true,
                max_rerolls: 5,
                rerolls_extra_faces: true,
                ranking: Ranking { among: Among::All, ties: Ties::EarlierStays },
                ..Self::STANDARD
            },
            _ => unreachable!("the reference lacks the dialect `{dialect}`"),
        }
    }

    pub fn free(free: FreeRules) -> Self {
        let rerolls_extra_faces = free.rerolls_extra_faces;
        Self { order: None, rerolls_extra_faces, free: Some(free), ..Self::STANDARD }
    }

    pub fn ranking(&self, keep: bool, end: End) -> Ranking {
        self.free.map_or(self.ranking, |free| free.ranking(keep, end))
    }
}
