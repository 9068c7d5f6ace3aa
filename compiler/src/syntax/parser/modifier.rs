//! Modifiers. They touch their term, so all of this reads the text directly.

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::End;

use super::{Enclosure, Parser};
use crate::catalog::MODIFIERS;
use crate::diagnostic::quote;
use crate::syntax::lexer::{self, Explosion, ModifierWord, Token};
use crate::syntax::{Class, ExprId, ExprKind, Modifier, Point, Rule, Sides};
use crate::{Code, Diagnostic, Span};

/// A modifier that could not be read. It has been reported.
struct Broken;

type Read<T> = Result<T, Broken>;

/// The most modifiers on one term or group.
const MAX_MODIFIERS: usize = 256;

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
    /// Reads the modifiers of a term with these sides, or of a group. Returns whether all is well.
    pub(super) fn modifiers(&mut self, sides: Option<&Sides>, list: &mut Vec<Modifier>) -> bool {
        let mut letters_checked_to = usize::MAX;
        while !self.recovering {
            let rest = self.cursor.rest();
            if rest.len() <= letters_checked_to {
                let Some(len) = self.modifier_run(rest) else {
                    self.unknown_modifier(rest);
                    break;
                };
                letters_checked_to = rest.len() - len;
            }
            let start = self.cursor.span_ahead(0, 0);
            match self.modifier(sides, list.last()) {
                Ok(Some(_)) if list.len() == MAX_MODIFIERS => {
                    let message =
                        format!("this passes the limit of {MAX_MODIFIERS} modifiers in a row");
                    let span = start.to(self.cursor.previous);
                    self.fail(|_| {
                        Diagnostic::new(Code::Limit, span, message)
                            .hint("one compare point can cover several faces, as in `r<=2`")
                    });
                }
                Ok(Some(rule)) => {
                    // Most terms have one modifier, and a large source has very many terms.
                    list.reserve_exact(usize::from(list.is_empty()));
                    list.push(Modifier { rule, span: start.to(self.cursor.previous) })
                }
                Ok(None) => return self.end_of_term(list.last()),
                Err(Broken) => break,
            }
        }
        false
    }

    fn broken<T>(&mut self, diagnostic: Diagnostic) -> Read<T> {
        self.fail(|_| diagnostic);
        Err(Broken)
    }

    fn modifier(
        &mut self,
        sides: Option<&Sides>,
        previous: Option<&Modifier>,
    ) -> Read<Option<Rule>> {
        if self.at_bracketed_selection() {
            self.cursor.eat(1, Class::Modifier);
            let rule = self.modifier(sides, None)?;
            self.cursor.rest();
            self.cursor.eat(1, Class::Modifier);
            return Ok(rule);
        }
        let rest = self.cursor.rest();
        let Some((word, len)) = self.modifier_word(rest) else { return self.target() };
        let (text, span) = (&rest[..len], self.cursor.eat(len, Class::Modifier));
        Ok(Some(match word {
            ModifierWord::Min => Rule::Min(self.bound(text, span)?),
            ModifierWord::Max => Rule::Max(self.bound(text, span)?),
            ModifierWord::Explode(Explosion { compound, penetrate }) => {
                Rule::Explode { compound, penetrate, point: self.explode_point(sides, span)? }
            }
            ModifierWord::Threshold => {
                let (from, cap) = self.threshold_and_cap()?;
                Rule::Threshold { from, cap }
            }
            ModifierWord::Implode => {
                let (up_to, cap) = self.threshold_and_cap()?;
                Rule::Implode { up_to, cap }
            }
            ModifierWord::RollOver => Rule::RollOver,
            ModifierWord::Reroll(once) => {
                Rule::Reroll { once, point: self.point_or_face(Compare::Equal)? }
            }
            ModifierWord::Unique(once) => {
                Rule::Unique { once, point: self.point_or_face(Compare::Equal)? }
            }
            ModifierWord::Critical(end) => {
                Rule::Critical { end, point: self.point_or_face(Compare::Equal)? }
            }
            ModifierWord::CriticalFrom => {
                Rule::Critical { end: End::Highest, point: self.point_or_face(Compare::AtLeast)? }
            }
            ModifierWord::Keep(end) => {
                Rule::Select { keep: true, end, count: self.whole_number(Class::Modifier) }
            }
            ModifierWord::Drop(end) => {
                Rule::Select { keep: false, end, count: self.whole_number(Class::Modifier) }
            }
            ModifierWord::DropCounted => Rule::Select {
                keep: false,
                end: End::Lowest,
                count: self.drop_count(span, previous)?,
            },
            ModifierWord::Sort(first) => Rule::Sort(Some(first)),
            ModifierWord::NoSort => Rule::Sort(None),
            ModifierWord::Failure => {
                let message = "a failure needs a success target just before it";
                return self.broken(
                    Diagnostic::new(Code::MisplacedModifier, span, message)
                        .hint("for example `6d10>=8f1`"),
                );
            }
        }))
    }

    /// Whether `(k3)` or the like touches.
    pub(super) fn at_bracketed_selection(&mut self) -> bool {
        let Some(inside) = self.cursor.rest().strip_prefix('(') else { return false };
        match self.modifier_word(inside) {
            Some((ModifierWord::Keep(_) | ModifierWord::Drop(_), len)) => {
                inside[len..].trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(')')
            }
            _ => false,
        }
    }

    fn next_modifier_word(&mut self) -> Option<(ModifierWord, usize)> {
        let rest = self.cursor.rest();
        self.modifier_word(rest)
    }

    fn target(&mut self) -> Read<Option<Rule>> {
        let Some(success) = self.point(true)? else { return Ok(None) };
        let mut failure = None;
        if let Some((ModifierWord::Failure, len)) = self.next_modifier_word() {
            let span = self.cursor.eat(len, Class::Modifier);
            failure = self.point_or_face(Compare::Equal)?;
            if failure.is_none() {
                let incomplete = Diagnostic::new(
                    Code::IncompleteModifier,
                    span,
                    "a failure needs a compare point",
                );
                return self
                    .broken(incomplete.fix("to count 1s as failures", &[(span.after(), "1")]));
            }
        }
        Ok(Some(Rule::Target { success, failure }))
    }

    fn bound(&mut self, word: &str, span: Span) -> Read<ExprId> {
        let missing =
            Diagnostic::new(Code::IncompleteModifier, span, format!("`{word}` needs a number"));
        match self.signed_number(Class::Modifier) {
            Some(bound) => Ok(bound),
            None => self.broken(missing.hint(format!("for example `4d6{word}3`"))),
        }
    }

    fn drop_count(&mut self, span: Span, previous: Option<&Modifier>) -> Read<Option<ExprId>> {
        let count = self.whole_number(Class::Modifier);
        match (count, previous.map(|modifier| modifier.rule)) {
            (None, _) => {
                let incomplete = Diagnostic::new(
                    Code::IncompleteModifier,
                    span,
                    "`d` needs the number of dice to drop",
                );
                return self
                    .broken(incomplete.fix("to drop the lowest die", &[(span.after(), "l1")]));
            }
            (Some(_), Some(Rule::Target { success, failure: None }))
                if success.operator != success.operator.before() =>
            {
                let whole = success.operator.to(self.cursor.previous);
                self.report(
                    Diagnostic::new(
                        Code::TargetThenDrop,
                        whole,
                        "this is a target and then a drop, not a second roll",
                    )
                    .fix_around("to compare two rolls", " ", success.operator, " ")
                    .fix("to drop dice", &[(span.after(), "l")]),
                );
            }
            _ => {}
        }
        Ok(count)
    }

    fn threshold_and_cap(&mut self) -> Read<(Option<ExprId>, Option<ExprId>)> {
        let Some(threshold) = self.whole_number(Class::Modifier) else { return Ok((None, None)) };
        let capped = self
            .cursor
            .rest()
            .strip_prefix(',')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == '('));
        if !capped || self.recovering {
            return Ok((Some(threshold), None));
        }
        let comma = self.cursor.eat(1, Class::Modifier);
        let cap = self.whole_number(Class::Modifier);
        if self.enclosure == Enclosure::Commas {
            return self.broken(
                Diagnostic::new(
                    Code::Ambiguous,
                    comma,
                    "this comma may limit the extra draws, or start the next item",
                )
                .hint("to limit the draws, put the whole term in brackets, as in `(d6e6,1)`")
                .fix("to start the next item", &[(comma.after(), " ")]),
            );
        }
        Ok((Some(threshold), cap))
    }

    fn explode_point(&mut self, sides: Option<&Sides>, bang: Span) -> Read<Option<Point>> {
        let Some(face) = self.whole_number(Class::Modifier) else {
            return self.point(true);
        };
        let compare = match self.tree.rules.bare_explosion {
            Some(compare) => compare,
            None if sides.is_none_or(|sides| self.is_top(face, sides)) => Compare::Equal,
            None => {
                let span = bang.to(self.tree[face].span);
                return self.broken(
                    Diagnostic::new(
                        Code::Ambiguous,
                        span,
                        "tools disagree on what a number after `!` means",
                    )
                    .fix("to explode on this face or more", &[(bang.after(), ">=")])
                    .fix("to explode on this face only", &[(bang.after(), "=")]),
                );
            }
        };
        Ok(Some(Point { compare, value: face, operator: bang.after() }))
    }

    fn is_top(&self, face: ExprId, sides: &Sides) -> bool {
        let literal =
            |id: ExprId| if let ExprKind::Integer(n) = self.tree[id].kind { Some(n) } else { None };
        let top = match sides {
            Sides::Written(sides) => literal(*sides),
            _ => sides.extreme_faces().map(|(_, top)| top),
        };
        top.is_some() && top == literal(face)
    }

    /// A compare point, or a bare number that is compared in the given way.
    fn point_or_face(&mut self, compare: Compare) -> Read<Option<Point>> {
        let operator = self.cursor.previous.after();
        match self.whole_number(Class::Modifier) {
            Some(value) => Ok(Some(Point { compare, value, operator })),
            None => self.point(false),
        }
    }

    /// `may_be_total`: with spaces around it, the operator would compare the term's total.
    fn point(&mut self, may_be_total: bool) -> Read<Option<Point>> {
        let (Token::Compare(compare), len) = lexer::token(self.cursor.rest()) else {
            return Ok(None);
        };
        if !self.tree.rules.compare_points {
            let message = format!("`{}` has no compare points", self.tree.rules.name);
            let operator = self.cursor.span_ahead(0, len);
            let refusal = Diagnostic::new(Code::NotInDialect, operator, message)
                .hint("a bare number, as in `r1`, names one face")
                .fix_around("to compare the total", " ", operator, " ");
            return if may_be_total { Ok(None) } else { self.broken(refusal) };
        }
        let operator = self.cursor.eat(len, Class::Modifier);
        match self.signed_number(Class::Modifier) {
            Some(value) => Ok(Some(Point { compare, value, operator })),
            None => {
                let diagnostic = self.point_without_number(operator);
                self.broken(diagnostic)
            }
        }
    }

    fn point_without_number(&mut self, operator: Span) -> Diagnostic {
        let rest = self.cursor.rest();
        if let (Token::Compare(_), len) = lexer::token(rest) {
            return self.no_such_comparison(operator.to(self.cursor.span_ahead(0, len)));
        }
        let value = rest.trim_start_matches([' ', '\t']);
        let spaces = rest.len() - value.len();
        let len =
            value.find(|c: char| !c.is_alphanumeric() && !"@_.".contains(c)).unwrap_or(value.len());
        if len == 0 && !value.starts_with(['(', '-', '{']) {
            return Diagnostic::new(
                Code::IncompleteModifier,
                operator,
                "this compare point has no number",
            )
            .hint(format!("for example `{}4`", operator.text(self.source)));
        }
        let (gap, operand) =
            (self.cursor.span_ahead(0, spaces), self.cursor.span_ahead(spaces, len));
        if value
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Diagnostic::new(
                Code::BadNumber,
                operand,
                "a number needs a digit before its dot",
            )
            .fix("add one", &[(operand.before(), "0")]);
        }
        let bang = self.source[..operator.range().start]
            .strip_suffix('!')
            .filter(|_| operator.text(self.source) == "=");
        let whole = bang.map_or(operator, |before| Span::new(before.len(), operator.range().end));
        let ambiguous =
            Diagnostic::new(Code::Ambiguous, whole, "this may test each die, or compare the total");
        let ambiguous = match lexer::token(value).0 {
            _ if bang.is_some() || value[len..].starts_with('(') && len > 0 => ambiguous,
            _ if len == 0 => ambiguous,
            Token::Number => ambiguous.fix("to test each die", &[(gap, "")]),
            _ => ambiguous.fix("to test each die", &[(gap, "("), (operand.after(), ")")]),
        };
        ambiguous.fix("to compare the total", &[(whole.before(), " "), (gap, " ")])
    }

    fn unknown_modifier(&mut self, rest: &str) {
        let word = &rest[..rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())];
        let after_d = self.cursor.previous.text(self.source).eq_ignore_ascii_case("d");
        let (d, span) = (self.cursor.previous, self.cursor.eat(word.len(), Class::Invalid));
        let guess = GUESSES.iter().find(|(guess, _)| guess.eq_ignore_ascii_case(word));
        let unknown = Diagnostic::new(
            Code::UnknownModifier,
            span,
            format!("unknown modifier {}", quote(word)),
        );
        let mut diagnostic = match guess {
            _ if after_d => Diagnostic::new(
                Code::BadDie,
                d.to(span),
                format!("no such die: {}", quote(&format!("d{word}"))),
            )
            .hint("a die is `d` and its sides, `d%`, `dF` or `d{…}`"),
            Some((_, meant)) => unknown.fix(format!("use `{meant}`"), &[(span, meant)]),
            None if word.len() > 1 => {
                unknown.suggest(span, word, MODIFIERS.iter().map(|doc| doc.word))
            }
            None => unknown,
        };
        if diagnostic.fixes.is_empty() && !after_d {
            diagnostic = diagnostic.hint(
                "the usual ones are `kh`, `kl`, `dh`, `dl`, `!`, `r` and `>=`; a description \
                 goes in `[…]`",
            );
        }
        self.fail(|_| diagnostic);
    }

    /// Refuses a number that touches the end of a term, where it could be taken for part of it.
    fn end_of_term(&mut self, last: Option<&Modifier>) -> bool {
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
