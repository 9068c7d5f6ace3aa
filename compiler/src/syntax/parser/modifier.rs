//! Modifiers. They touch their term, so all of this reads the text directly.

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::End;

use super::{Enclosure, Parser};
use crate::syntax::lexer::{self, Explosion, ModifierWord, Token};
use crate::syntax::{Class, ExprId, ExprKind, Modifier, Point, Rule, Sides};
use crate::{Claim, Code, Diagnostic, Sequence, Span};

/// A modifier that could not be read. It has been reported.
struct Broken;

type Read<T> = Result<T, Broken>;

/// The most modifiers on one term or group.
pub(super) const MAX_MODIFIERS: usize = 256;

pub(super) fn too_many_modifiers(span: Span) -> Diagnostic {
    let message = format!("this passes the limit of {MAX_MODIFIERS} modifiers in a row");
    Diagnostic::new(Code::Limit, span, message)
        .hint("one compare point can cover several faces, as in `r<=2`")
}

impl Parser<'_> {
    /// Reads the modifiers of a term with these sides, or of a group. Returns whether all is well.
    pub(super) fn modifiers(&mut self, sides: Option<&Sides>, list: &mut Vec<Modifier>) -> bool {
        // A run of letters is checked as a whole, so that `keep` is one unknown word and not a `k`
        // and two `e`s. This is how much text is left after the latest run.
        let mut unchecked_len = usize::MAX;
        while !self.recovering {
            let rest = self.cursor.rest();
            if rest.len() <= unchecked_len {
                let Some(len) = self.modifier_run(rest) else {
                    self.unknown_modifier(rest);
                    break;
                };
                unchecked_len = rest.len() - len;
            }
            let start = self.cursor.span_ahead(0, 0);
            match self.modifier(sides, list.last()) {
                Ok(Some(_)) if list.len() == MAX_MODIFIERS => {
                    self.limit_modifiers(start.to(self.cursor.previous))
                }
                Ok(Some(rule)) => {
                    // Most terms have one modifier, and a large source has very many terms.
                    if list.is_empty() {
                        list.reserve_exact(1);
                    }
                    list.push(Modifier { rule, span: start.to(self.cursor.previous) })
                }
                Ok(None) => return self.end_of_term(list.last()),
                Err(Broken) => break,
            }
        }
        false
    }

    fn limit_modifiers(&mut self, span: Span) {
        // Where a term has one of each, so long a list has a repeat, which is the better error.
        if self.tree.rules.sequence == Sequence::AsWritten {
            self.fail(|_| too_many_modifiers(span));
        }
    }

    fn broken<T>(&mut self, diagnostic: Diagnostic) -> Read<T> {
        self.fail(|_| diagnostic);
        Err(Broken)
    }

    /// Reads one modifier, or gives `None` at the end of the term.
    fn modifier(
        &mut self,
        sides: Option<&Sides>,
        previous: Option<&Modifier>,
    ) -> Read<Option<Rule>> {
        if self.at_bracketed_selection() {
            self.cursor.eat(1, Class::Modifier);
            let rule = self.modifier(sides, None)?;
            // This skips any zero-width characters before the `)`.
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
                count: Some(self.drop_count(span, previous)?),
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

    /// The number that `min` and `max` need.
    fn bound(&mut self, word: &str, span: Span) -> Read<ExprId> {
        if let Some(bound) = self.signed_number(Class::Modifier) {
            return Ok(bound);
        }
        let missing =
            Diagnostic::new(Code::IncompleteModifier, span, format!("`{word}` needs a number"));
        self.broken(missing.hint(format!("for example `4d6{word}3`")))
    }

    /// The number that a lone `d` needs.
    fn drop_count(&mut self, span: Span, previous: Option<&Modifier>) -> Read<ExprId> {
        let Some(count) = self.whole_number(Class::Modifier) else {
            let message = "`d` needs the number of dice to drop";
            return self.broken(
                Diagnostic::new(Code::IncompleteModifier, span, message)
                    .fix("to drop the lowest die", &[(span.after(), "l1")]),
            );
        };
        // `3d6>2d6` looks like a comparison of two rolls.
        if let Some(operator) = previous.and_then(|modifier| modifier.rule.lone_target_operator()) {
            let message = "this is a target and then a drop, not a second roll";
            self.report(
                Diagnostic::new(Code::TargetThenDrop, operator.to(self.cursor.previous), message)
                    .fix_around("to compare two rolls", " ", operator, " ")
                    .fix("to drop dice", &[(span.after(), "l")])
                    .claiming(Claim::SameRoll),
            );
        }
        Ok(count)
    }

    /// The numbers of `e5,2` or `i5,2`. Both may be left out, or the second.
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
            None if sides.is_none_or(|sides| self.is_top_face(face, sides)) => Compare::Equal,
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

    fn is_top_face(&self, face: ExprId, sides: &Sides) -> bool {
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

    /// Reads a compare point, such as `>=5`, if one touches. In a dialect that has none, the operator
    /// ends the term if `may_be_total`, and is otherwise an error.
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
}
