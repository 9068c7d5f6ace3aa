//! Works out what was meant by a word that stands in place of an operand.

use super::{Enclosure, Parser};
use crate::catalog::{Builtin, FUNCTIONS, Function, KEYWORDS};
use crate::diagnostic::quote;
use crate::syntax::lexer::{self, Token};
use crate::{Code, Diagnostic, Remedy, Span};

/// What people write when they want a statistic of a roll, which no single roll can give.
const STATISTICS: [&str; 20] = [
    "mean",
    "average",
    "avg",
    "expected",
    "expectation",
    "ev",
    "median",
    "mode",
    "percentile",
    "variance",
    "deviation",
    "stddev",
    "stdev",
    "std",
    "chance",
    "probability",
    "prob",
    "odds",
    "distribution",
    "stats",
];

pub(super) fn is_statistic(word: &str) -> bool {
    STATISTICS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn point_to_odds(diagnostic: Diagnostic) -> Diagnostic {
    diagnostic
        .hint("a roll gives one result; its odds give its mean, its spread and every chance")
        .remedy(Remedy::CalculateOdds)
}

/// What to do in place of a word that other languages have.
fn instead_of(word: &str) -> Option<&'static str> {
    Some(match word.to_ascii_lowercase().as_str() {
        "break" => "put the test in the loop's condition, as in `while not @done do`",
        "continue" => "put the rest of the turn in an `if … do … end`",
        "return" => "the last line of a `do … end` is its value",
        "until" | "loop" => "a loop reads `while not @done do … end`",
        "switch" | "match" | "case" => "`table(…)` chooses by a value",
        "elif" | "elseif" | "elsif" => "write `else if`",
        _ => return None,
    })
}

impl Parser<'_> {
    /// A label right after `do` or `else`, where the cursor looks for none.
    fn label_after_do(&self) -> Option<Span> {
        const MAX_CHARS: usize = 100;
        let rest = self.cursor.text_from(self.cursor.next);
        let end = rest.char_indices().nth(MAX_CHARS).map_or(rest.len(), |(at, _)| at);
        let len = lexer::label_length(&rest[..end])?;
        let is_first = self.enclosure == Enclosure::None && self.around.owner.is_some();
        is_first.then(|| self.cursor.span_from_next(len))
    }

    pub(super) fn unknown_word(&self) -> Diagnostic {
        let rest = self.cursor.text_from(self.cursor.next);
        let word = &rest[..lexer::name_length(rest)];
        let span = self.cursor.span_from_next(word.len());
        if self.at_assignment_to_word() {
            return Diagnostic::new(
                Code::LooseWords,
                span,
                format!("unknown word {}", quote(word)),
            )
            .fix("names start with `@`", &[(span.before(), "@")]);
        }
        if let Some(label) = self.label_after_do() {
            return Diagnostic::new(
                Code::Misplaced,
                label,
                "an output stands only at the top level",
            );
        }
        if let Some(hint) = instead_of(word) {
            let unknown =
                Diagnostic::new(Code::LooseWords, span, format!("there is no {}", quote(word)))
                    .hint(hint);
            return match word.eq_ignore_ascii_case("return") {
                true => unknown
                    .fix("leave it out", &[(span.to(self.cursor.second().span.before()), "")]),
                false => unknown,
            };
        }
        if let Some(function) = Function::named(word) {
            let message = format!("`{}` needs its arguments in brackets", function.doc.word);
            let example = format!("for example `{}`", function.doc.example);
            return Diagnostic::new(Code::ArgumentCount, span, message).hint(
                match function.builtin {
                    Builtin::Repeat if self.do_is_on_this_line() => {
                        "a loop reads `for @i in 1..3 do … end`".into()
                    }
                    _ => example,
                },
            );
        }
        let unknown =
            Diagnostic::new(Code::LooseWords, span, format!("unknown word {}", quote(word)));
        if word.starts_with(['b', 'g', 'w']) && word[1..].parse::<u32>().is_ok() {
            return unknown
                .fix("Burning Wheel dice are upper case", &[(span, &word.to_uppercase())]);
        }
        if is_statistic(word) {
            return point_to_odds(unknown);
        }
        let known = KEYWORDS
            .iter()
            .map(|doc| doc.word)
            .chain(FUNCTIONS.iter().map(|function| function.doc.word));
        let hint = "a name starts with `@`, a label ends with `:`, and a description goes in `[…]`";
        let unknown = if self.cursor.second().token == Token::Name {
            unknown.suggest(span, word, known)
        } else {
            unknown
        };
        if !unknown.fixes.is_empty() {
            return unknown;
        }
        let may_be_text = [":", "==", "!=", ":=", "then", "else"]
            .iter()
            .any(|before| before.eq_ignore_ascii_case(self.previous_text()));
        if may_be_text {
            unknown
                .fix_around("as a text", "\"", span, "\"")
                .fix("as a name", &[(span.before(), "@")])
        } else {
            unknown.hint(hint).fix("as a name", &[(span.before(), "@")])
        }
    }
}
