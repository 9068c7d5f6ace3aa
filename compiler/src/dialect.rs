//! The table of dialects. A dialect is one row of it, and no other file asks which one it has:
//! the parser, the checker and the editor only read the fields of [`DialectRules`].

use std::fmt;
use std::str::FromStr;

use crate::catalog::{Doc, look_up};
use crate::ir::{Among, Compare, End, Ranking, Ties};
use crate::order::ModifierKind::{self, *};

/// Everything in which dialects differ.
#[derive(Debug, PartialEq, Eq)]
pub struct DialectRules {
    pub name: &'static str,

    /// Modifier words of its own, each with the standard word that it stands for. The longest word
    /// that fits is read, and of two that are as long, the dialect's own. After dice it wins over any
    /// other reading, so with `x` among them, `3d6x2` is no longer a product.
    pub respellings: &'static [(&'static str, &'static str)],
    /// Whether `>=5` after dice tests each die. If not, it compares their total.
    pub compare_points: bool,
    /// How dice are compared with the 5 of `!5`. With `None`, only the top face is accepted there.
    pub bare_explosion: Option<Compare>,
    /// Whether `3x d6` is a list of three rolls. If not, it is a product.
    pub x_repeats: bool,
    /// Whether `d66` and `d666` are six-sided dice that are read digit by digit.
    pub digit_dice: bool,
    /// Whether words after a roll and a space describe it.
    pub trailing_words: bool,
    /// Whether it has `var`, assignments, blocks and `given`.
    pub actions: bool,

    pub division: Division,
    /// Whether a comparison can be added or multiplied, as 0 or 1.
    pub boolean_arithmetic: bool,
    /// Whether every value carries its dice along, for `++` and `--` to change, and for `>>` and
    /// `<<` to count.
    pub per_die_arithmetic: bool,

    pub sequence: Sequence,
    /// Whether to warn where people often expect modifiers to run as written, and they do not.
    pub warns_of_order: bool,
    pub ranking: Ranking,
    /// Where `r` stops, if that is before the iteration cap.
    pub reroll_cap: Option<u32>,
    /// Whether the extra faces of an explosion get the last reroll that runs before it.
    pub rerolls_extra_faces: bool,
    /// Whether a term may both mark critical successes and keep or drop.
    pub critical_with_keep: bool,

    /// The end that is shown first, where a term does not say.
    pub default_sort: Option<End>,
    /// Whether Fudge dice are shown as `+` and `-`.
    pub fudge_signs: bool,
    /// Whether its rolls can be written as the JSON of the Python package d7.
    pub d7_format: bool,
}

/// What `/` gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Division {
    Exact,
    RoundedDown,
}

/// Which modifiers a term may have, and when they run, unless an `order` line says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sequence {
    /// At most one of each. They run in this order however they are written, and targets last.
    OneOfEach([ModifierKind; 7]),
    /// Any number of each. They run exactly as they are written.
    AsWritten,
}

impl Sequence {
    pub(crate) const USUAL_ORDER: [ModifierKind; 7] =
        [Min, Max, Explode, Reroll, Unique, Keep, Drop];
}

impl DialectRules {
    /// The rules of `standard`, from which each row lists its differences.
    pub const USUAL: Self = Self {
        name: "standard",
        respellings: &[],
        compare_points: true,
        bare_explosion: None,
        x_repeats: true,
        digit_dice: false,
        trailing_words: false,
        actions: true,
        division: Division::Exact,
        boolean_arithmetic: true,
        per_die_arithmetic: false,
        sequence: Sequence::OneOfEach(Sequence::USUAL_ORDER),
        warns_of_order: true,
        ranking: Ranking { among: Among::All, ties: Ties::EarlierIsLower },
        reroll_cap: None,
        rerolls_extra_faces: false,
        critical_with_keep: true,
        default_sort: None,
        fudge_signs: false,
        d7_format: false,
    };
}

macro_rules! dialects {
    ($(
        $(#[$attribute:meta])*
        $variant:ident $name:literal, $summary:literal, $example:literal
        { $($field:ident: $value:expr),* $(,)? }
    )+) => {
        /// Whose meaning to use where tools disagree.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Dialect {
            $($(#[$attribute])* #[doc = $summary] $variant,)+
        }

        /// In the order of the variants.
        static RULES: &[DialectRules] =
            &[$(DialectRules { name: $name, $($field: $value,)* ..DialectRules::USUAL }),+];

        pub(crate) const DIALECTS: &[(&str, Dialect)] = &[$(($name, Dialect::$variant)),+];

        pub static DIALECT_DOCS: &[Doc] = &[$(Doc {
            word: $name,
            summary: $summary,
            example: concat!("dialect ", $name, "; ", $example),
        }),+];
    };
}

// A row is a variant, a name, a summary, an example, and the rules that are not the usual ones.
dialects! {
    #[default]
    Standard "standard", "The notation of rpg-dice-roller, and every spelling that has one meaning.", "5d10>=8" {}

    Rollem "rollem", "The Rollem bot: comparisons test the total, and `++` adds to each die.", "4d6++2" {
        compare_points: false,
        bare_explosion: Some(Compare::AtLeast),
        trailing_words: true,
        actions: false,
        boolean_arithmetic: false,
        per_die_arithmetic: true,
        critical_with_keep: false,
        default_sort: Some(End::Highest),
        fudge_signs: true,
    }

    D7 "d7", "The Python package d7: rerolls come first, and `/` rounds down.", "4d6rr1kh3/2" {
        bare_explosion: Some(Compare::Equal),
        division: Division::RoundedDown,
        sequence: Sequence::OneOfEach([Reroll, Explode, Min, Max, Unique, Keep, Drop]),
        warns_of_order: false,
        ranking: Ranking { among: Among::All, ties: Ties::EarlierStays },
        reroll_cap: Some(5),
        rerolls_extra_faces: true,
        d7_format: true,
    }

    Classic "classic", "Printed rulebooks: `d66` reads digits, and `x` always multiplies.", "5xd66" {
        x_repeats: false,
        digit_dice: true,
    }
}

impl Dialect {
    /// Every dialect of this release.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        DIALECTS.iter().map(|&(_, dialect)| dialect)
    }

    /// What it is called in a `dialect` line.
    pub fn name(self) -> &'static str {
        DialectRules::of(self).name
    }
}

impl DialectRules {
    pub fn of(dialect: Dialect) -> &'static Self {
        &RULES[dialect as usize]
    }

    /// The name of a dialect that has some rule, for a hint to suggest.
    pub(crate) fn name_of_one_with(rule: impl Fn(&Self) -> bool) -> &'static str {
        RULES.iter().find(|rules| rule(rules)).map_or("", |rules| rules.name)
    }
}

impl Default for &'static DialectRules {
    fn default() -> Self {
        DialectRules::of(Dialect::default())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        look_up(DIALECTS, "dialect", word)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
