//! What has to be known of a chat tool's grammar. Each tool's is a table in a file beside this one.

use crate::catalog::{Doc, FORMULA_FUNCTIONS, Function};
use crate::ir::End;
use crate::syntax::{Operation, Operator, Sides};

/// How a chat tool writes a roll, and all that may stand around one on its line.
#[derive(Debug, PartialEq, Eq)]
pub struct Formulas {
    /// As its users write it.
    pub tool: &'static str,
    /// With their `/` or `!`.
    pub commands: &'static [(&'static str, Command)],
    /// What only the tool itself can run, by how it starts, each with what it is.
    pub chat_only: &'static [(&'static str, &'static str)],
    /// Whether `[[…]]` may stand for any number. If not, it can only wrap a whole roll.
    pub inline_rolls: bool,
    pub references: References,
    /// Whether any words after a roll are a comment. If not, one starts with `#`.
    pub trailing_words: bool,
    /// Whether `adv` and `dis` change a leading d20.
    pub advantage: bool,

    pub ignores_case: bool,
    /// Whether a number may be written `1e3`.
    pub exponents: bool,
    /// Those besides `+ - * / %`.
    pub operators: &'static [Operator],
    pub comparisons: Comparisons,
    /// Names in [`FORMULA_FUNCTIONS`], or else of the standard functions.
    pub functions: &'static [&'static str],
    /// Whether a group is written `(a, b)`, and not `{a, b}`.
    pub sets: bool,

    /// Whether a count, sides or a modifier's number may be any operand, and not only digits.
    pub computed_terms: bool,
    /// What may follow a `d` in place of a number.
    pub dice: &'static [(&'static str, Sides)],
    pub modifiers: &'static [Spelling],
    /// Other tools' modifiers, each with this tool's own word for it, if it has one.
    pub foreign_modifiers: &'static [(&'static str, Option<&'static str>)],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Roll,
    /// With nothing after it, it rolls `1d20`.
    RollOrD20,
    /// A number of rolls comes next.
    Repeat,
    /// It repeats a roll, and counts the totals that meet a last number.
    RepeatAndCount,
}

/// How a character's numbers are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum References {
    /// The tool has none, so there are only the standard names.
    Names,
    /// `@abilities.str.mod`.
    Paths,
    /// `@{strength}` and `?{Bonus|0}`.
    Braces,
}

/// What an operator such as `>` is, when it follows dice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparisons {
    /// It compares totals.
    OfTotals,
    /// It counts dice. There and after a modifier, `<` and `>` include their number.
    InclusiveTargets,
    /// It has a meaning only after a modifier.
    InModifiers,
}

/// A modifier's word.
#[derive(Debug, PartialEq, Eq)]
pub struct Spelling {
    pub meaning: Meaning,
    pub doc: Doc,
}

pub(super) const fn spelling(
    word: &'static str,
    meaning: Meaning,
    summary: &'static str,
    example: &'static str,
) -> Spelling {
    Spelling { meaning, doc: Doc { word, summary, example } }
}

/// What a modifier does, which also decides what may follow its word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Any compare point follows.
    Explode {
        compound: bool,
        penetrate: bool,
    },
    /// Any compare point follows, and a number before its operator is a quota.
    Redraw {
        adds_dice: bool,
        once: bool,
    },
    /// Any compare point follows. Several on one term are one modifier.
    OnPoints(Operation),
    /// A selector has to follow. Neighbours are one modifier.
    OnSelectors(Operation),
    Select {
        keep: bool,
        end: End,
    },
    /// Limits each value at one end.
    Bound(End),
    Critical(End),
    Sort(End),
    /// The `f` after a target.
    Failure,
    /// Counts the dice that match. The end is that of the face which a fix suggests.
    Count(End),
    /// Counts the coins that show a side.
    Call,
    Parity {
        odd: bool,
    },
    Deduct,
    SubtractFace,
    Margin,
    Matches {
        counts: bool,
    },
}

impl Meaning {
    /// Whether it is incomplete without a number.
    pub fn needs_number(self) -> bool {
        use Meaning::*;
        match self {
            OnSelectors(_) | Bound(_) | Failure | Count(_) | Call | Deduct | SubtractFace
            | Margin => true,
            Explode { .. }
            | Redraw { .. }
            | OnPoints(_)
            | Select { .. }
            | Critical(_)
            | Sort(_) => false,
            Parity { .. } | Matches { .. } => false,
        }
    }
}

impl Formulas {
    pub fn function(&self, word: &str) -> Option<&'static Function> {
        let word = self.functions.iter().find(|known| known.eq_ignore_ascii_case(word))?;
        let own = FORMULA_FUNCTIONS.iter().find(|function| function.doc.word == *word);
        own.or_else(|| Function::named(word))
    }

    /// The longest modifier word of its own at the start of a text, in either case.
    pub fn modifier(&self, text: &str) -> Option<&'static Spelling> {
        let fitting = self.modifiers.iter().filter(|one| starts_with_word(text, one.doc.word));
        fitting.max_by_key(|one| one.doc.word.len())
    }

    /// The same among other tools' words.
    pub fn foreign_modifier(&self, text: &str) -> Option<(&'static str, Option<&'static str>)> {
        let fitting =
            self.foreign_modifiers.iter().filter(|(word, _)| starts_with_word(text, word));
        fitting.max_by_key(|(word, _)| word.len()).copied()
    }
}

/// Case is ignored.
pub(crate) fn starts_with_word(text: &str, word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}
