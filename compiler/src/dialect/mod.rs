//! The table of dialects. A dialect is one row of it, and no other file asks which one it has:
//! the parser, the checker and the editor only read the fields of [`DialectRules`].

mod avrae;
pub mod formulas;
mod foundry;
mod roll20;

use std::fmt;
use std::str::FromStr;

use self::formulas::Formulas;
use crate::catalog::{Doc, Function, look_up};
use crate::ir::{Among, Compare, End, Ranking, Ties};
use crate::order::ModifierKind::{self, *};

/// Everything in which dialects differ.
#[derive(Debug, PartialEq, Eq)]
pub struct DialectRules {
    pub name: &'static str,

    /// The grammar of a chat tool, which takes the place of the standard one for every value. The
    /// next six fields are about the standard one.
    pub formulas: Option<&'static Formulas>,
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
    pub remainder: Remainder,
    /// Whether a roll's total is always an integer: a fraction is cut off, and a truth is 1 or 0.
    pub whole_totals: bool,
    /// Whether a fractional count or number of sides is rounded, halves up. If not, it is an error.
    pub rounds_terms: bool,
    pub zero_sides: ZeroSides,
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
    /// Whether a term may have several ranges of critical successes, or of failures.
    pub repeats_criticals: bool,
    /// Whether a test after `min` or `max` sees the face that was drawn, and not its new value.
    pub tests_faces: bool,
    pub lone_member: LoneMember,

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

/// What `%` gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remainder {
    /// It has the divisor's sign.
    Floored,
    /// The same, but exact in binary: `1 % 0.1` is nearly 0.1.
    FlooredInBinary,
    /// It has the dividend's sign.
    Truncated,
}

/// What a die with no sides is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ZeroSides {
    Error,
    /// An error, except that `0d0` is 0.
    ErrorIfRolled,
    /// It is not rolled, and is worth 0.
    Nothing,
}

/// What the modifiers of a group with one member work on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoneMember {
    /// Keeps and drops rank its dice, and a target tests its total.
    RanksDice,
    /// Keeps and drops rank its dice, and a target tests each, after the member's arithmetic. If
    /// it has no dice of its own, they work on its total.
    EachDie,
    Total,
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
        formulas: None,
        respellings: &[],
        compare_points: true,
        bare_explosion: None,
        x_repeats: true,
        digit_dice: false,
        trailing_words: false,
        actions: true,
        division: Division::Exact,
        remainder: Remainder::Floored,
        whole_totals: false,
        rounds_terms: false,
        zero_sides: ZeroSides::Error,
        boolean_arithmetic: true,
        per_die_arithmetic: false,
        sequence: Sequence::OneOfEach(Sequence::USUAL_ORDER),
        warns_of_order: true,
        ranking: Ranking { among: Among::All, ties: Ties::EarlierIsLower },
        reroll_cap: None,
        rerolls_extra_faces: false,
        critical_with_keep: true,
        repeats_criticals: false,
        tests_faces: false,
        lone_member: LoneMember::RanksDice,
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

    Roll20 "roll20", "Roll20: `>` includes its number, `[[…]]` is rolled first, and `@{name}` is an input.", "/r {3d20+5}>21" {
        formulas: Some(&roll20::FORMULAS),
        actions: false,
        remainder: Remainder::Truncated,
        rounds_terms: true,
        zero_sides: ZeroSides::Nothing,
        sequence: Sequence::OneOfEach([Reroll, Explode, Min, Max, Unique, Keep, Drop]),
        warns_of_order: false,
        ranking: Ranking { among: Among::Kept, ties: Ties::EarlierIsLower },
        rerolls_extra_faces: true,
        repeats_criticals: true,
        lone_member: LoneMember::EachDie,
    }

    Foundry "foundry", "Foundry VTT: `x` explodes, `cs` counts, `r` rerolls once, and `@a.path` is an input.", "/r 5d10x10cs>=8" {
        formulas: Some(&foundry::FORMULAS),
        actions: false,
        remainder: Remainder::Truncated,
        zero_sides: ZeroSides::Nothing,
        sequence: Sequence::AsWritten,
        ranking: Ranking { among: Among::Kept, ties: Ties::EarlierIsLower },
        tests_faces: true,
        lone_member: LoneMember::Total,
    }

    Avrae "avrae", "The Avrae bot: `k3` keeps the threes, comparisons test the total, and `adv` gives advantage.", "!r 1d20ro1+5 adv" {
        formulas: Some(&avrae::FORMULAS),
        actions: false,
        remainder: Remainder::FlooredInBinary,
        whole_totals: true,
        zero_sides: ZeroSides::ErrorIfRolled,
        sequence: Sequence::AsWritten,
        ranking: Ranking { among: Among::Kept, ties: Ties::EarlierStays },
        lone_member: LoneMember::Total,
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

    /// The function that a word calls.
    pub fn function(&self, word: &str) -> Option<&'static Function> {
        self.formulas.map_or_else(|| Function::named(word), |tool| tool.function(word))
    }

    /// Whether `#name` calls a macro, and so is no comment.
    pub(crate) fn has_macros(&self) -> bool {
        self.formulas.is_some_and(|tool| tool.chat_only.iter().any(|&(start, _)| start == "#"))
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
