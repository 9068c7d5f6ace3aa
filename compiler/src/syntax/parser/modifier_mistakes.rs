//! Works out what went wrong in or just after a modifier, and what would put it right.

use dicevm_vm::rules::End;

use super::Parser;
use crate::catalog::MODIFIERS;
use crate::diagnostic::quote;
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, Modifier, Rule};
use crate::{Code, Diagnostic, Span};

/// Words that people guess, and the modifiers that they mean.
const GUESSES: [(&str, &str); 10] = [
    ("keep", "kh"),
    ("best", "kh"),
    ("b", "kh"),
    ("h", "kh"),
    ("w", "kl"),
    ("l", "kl"),
    ("drop", "dl"),
    ("explode", "!"),
    ("reroll", "r"),
    ("sort", "sa"),
];

impl Parser<'_> {
    /// For a compare operator that touches a term, when no number touches it in turn.
    pub(super) fn point_without_number(&mut self, operator: Span) -> Diagnostic {
        let rest = self.cursor.rest();
        if let (Token::Compare(_), len) = lexer::token(rest) {
            return self.no_such_comparison(operator.to(self.cursor.span_ahead(0, len)));
        }
        let value = rest.trim_start_matches([' ', '\t']);
        let spaces = rest.len() - value.len();
        let len =
            value.find(|c: char| !c.is_alphanumeric() && !"@_.".contains(c)).unwrap_or(value.len());
        if len == 0 && !value.starts_with(['(', '-', '{']) {
            let message = "this compare point has no number";
            return Diagnostic::new(Code::IncompleteModifier, operator, message)
                .hint(format!("for example `{}4`", operator.text(self.source)));
        }
        let (gap, word) = (self.cursor.span_ahead(0, spaces), self.cursor.span_ahead(spaces, len));
        let after_dot = value.strip_prefix('.');
        if after_dot.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            return Diagnostic::new(Code::BadNumber, word, "a number needs a digit before its dot")
                .fix("add one", &[(word.before(), "0")]);
        }

        // In `d6!= x`, the `!` was read as an explosion, but may be half of `!=`.
        let before_bang = self.source[..operator.range().start].strip_suffix('!');
        let not_equal = match before_bang {
            Some(before) if operator.text(self.source) == "=" => {
                Some(Span::new(before.len(), operator.range().end))
            }
            _ => None,
        };
        let whole = not_equal.unwrap_or(operator);
        let mut ambiguous =
            Diagnostic::new(Code::Ambiguous, whole, "this may test each die, or compare the total");
        // A fix can be offered only if the word is all of the value, and not the start of a call.
        if not_equal.is_none() && len > 0 && !value[len..].starts_with('(') {
            ambiguous = match lexer::token(value) {
                (Token::Number, _) => ambiguous.fix("to test each die", &[(gap, "")]),
                _ => ambiguous.fix("to test each die", &[(gap, "("), (word.after(), ")")]),
            };
        }
        ambiguous.fix("to compare the total", &[(whole.before(), " "), (gap, " ")])
    }

    /// Consumes and reports the letters at the start of `rest`.
    pub(super) fn unknown_modifier(&mut self, rest: &str) {
        let word = &rest[..rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())];
        let before = self.cursor.previous;
        let span = self.cursor.eat(word.len(), Class::Invalid);
        let diagnostic = if before.text(self.source).eq_ignore_ascii_case("d") {
            let message = format!("no such die: {}", quote(&format!("d{word}")));
            Diagnostic::new(Code::BadDie, before.to(span), message)
                .hint("a die is `d` and its sides, `d%`, `dF` or `d{…}`")
        } else {
            no_such_modifier(word, span)
        };
        self.fail(|_| diagnostic);
    }

    /// Refuses a number that touches the end of a term, where it could be taken for part of it.
    /// Returns whether there is none.
    pub(super) fn end_of_term(&mut self, last: Option<&Modifier>) -> bool {
        let (Token::Number, len) = lexer::token(self.cursor.rest()) else { return true };
        let (before, number) = (self.cursor.previous, self.cursor.span_ahead(0, len));
        let message = format!("{} takes no number", quote(before.text(self.source)));
        let diagnostic = Diagnostic::new(Code::MissingOperator, before.to(number), message);
        self.fail(|this| match (last.map(|modifier| modifier.rule), before.text(this.source)) {
            (Some(Rule::Sort(Some(End::Highest))), _) => {
                diagnostic.fix("to sort and then drop", &[(before, "sadl")])
            }
            (None, "%") => diagnostic.fix("for the remainder", &[(before.after(), "%")]),
            _ => diagnostic.fix("to add it", &[(number.before(), "+")]),
        });
        false
    }
}

fn no_such_modifier(word: &str, span: Span) -> Diagnostic {
    let message = format!("unknown modifier {}", quote(word));
    let mut unknown = Diagnostic::new(Code::UnknownModifier, span, message);
    if let Some((_, meant)) = GUESSES.iter().find(|(guess, _)| guess.eq_ignore_ascii_case(word)) {
        return unknown.fix(format!("use `{meant}`"), &[(span, meant)]);
    }
    // A single letter is close to too many of them.
    if word.len() > 1 {
        unknown = unknown.suggest(span, word, MODIFIERS.iter().map(|doc| doc.word));
    }
    if !unknown.fixes.is_empty() {
        return unknown;
    }
    unknown.hint(
        "the usual ones are `kh`, `kl`, `dh`, `dl`, `!`, `r` and `>=`; a description goes in `[…]`",
    )
}
