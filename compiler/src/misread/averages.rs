//! An average beside its roll, as in `12 (2d8 + 3)`, and other notes in brackets.

use super::scan::{Site, is_digit, number};
use super::{Valid, misread};
use crate::syntax::{Expr, ExprId, ExprKind, Link};
use crate::{Claim, Diagnostic, Span};

/// No roll in a stat block is longer.
const MAX_ROLL_BYTES: usize = 60;

/// The mean of plain dice and numbers that are added and subtracted, if there are any dice.
fn mean(roll: &str) -> Option<f64> {
    if roll.len() > MAX_ROLL_BYTES || !roll.contains(['d', 'D']) {
        return None;
    }
    let signed = roll.replace(char::is_whitespace, "").replace(['−', '–'], "-").replace('-', "+-");
    let of_part = |part: &str| {
        let (sign, part) = part.strip_prefix('-').map_or((1.0, part), |part| (-1.0, part));
        let Some((count, sides)) = part.split_once(['d', 'D']) else {
            return Some(sign * part.parse::<f64>().ok()?);
        };
        let count = if count.is_empty() { 1 } else { count.parse::<u32>().ok()? };
        Some(sign * f64::from(count) * (f64::from(sides.parse::<u32>().ok()?) + 1.0) / 2.0)
    };
    signed.split('+').map(of_part).sum()
}

/// Books round an average down, and people either way.
fn is_average(number: i64, roll: &str) -> bool {
    mean(roll).is_some_and(|mean| (mean - number as f64).abs() < 1.0)
}

/// The plain roll that a text ends in.
fn trailing_roll(text: &str) -> &str {
    let is_inside = |c: &char| is_digit(*c) || "dD+-−– ".contains(*c);
    let len: usize =
        text.chars().rev().take(MAX_ROLL_BYTES).take_while(is_inside).map(char::len_utf8).sum();
    text[text.len() - len..].trim_start_matches(|c: char| !is_digit(c) && c != 'd').trim_end()
}

impl Valid<'_> {
    /// `12(2d8+3)` and `2d+8(2)`, which are products. `3(d6+4)` is meant as one.
    pub(super) fn bracketed_note(
        &self,
        chain: &Expr,
        first: ExprId,
        links: &[Link],
    ) -> Option<Diagnostic> {
        let link = links.first().filter(|link| link.span.start == link.span.end)?;
        let (left, brackets) = (&self.tree[first], self.tree[link.operand].span);
        let inside = self.tree[self.tree.unbracketed(link.operand)].span;
        let multiply = |warning: Diagnostic| {
            warning.fix("to multiply", &[(link.span, "*")]).claiming(Claim::SameRoll)
        };
        if let ExprKind::Integer(average) = left.kind
            && is_average(average, self.text(inside))
            && average > 3
        {
            let warning = misread(chain.span, "this multiplies the roll by its average");
            return Some(multiply(without_average(
                warning,
                left.span.to(inside.before()),
                inside.after().to(brackets.after()),
            )));
        }
        let (note, roll) = (self.tree.literal(link.operand)?, trailing_roll(self.before(brackets)));
        if !roll.contains(['d', 'D']) || !roll.ends_with(is_digit) {
            return None;
        }
        let warning = misread(brackets, format!("this multiplies by {note}, and is not a note"));
        Some(match is_average(note, roll) {
            true => multiply(warning.fix("leave out the average", &[(brackets, "")])),
            false => warning.hint("a note goes in `[…]`, and a product is clearer with `*`"),
        })
    }
}

/// Adds the fix that leaves only the roll of `12 (2d8 + 3)`.
fn without_average(diagnostic: Diagnostic, lead: Span, closer: Span) -> Diagnostic {
    diagnostic.fix("leave out the average", &[(lead, ""), (closer, "")])
}

/// `12 (2d8 + 3)` and `2d8 + 3 (12)`.
pub(super) fn spaced(site: &Site<'_>) -> Option<Diagnostic> {
    let (inside, after) = site.rest().strip_prefix('(')?.split_once(')')?;
    let (before, brackets) = (site.before().trim_end(), site.between(site.rest(), after));
    let explained = site.explained(brackets, "a roll and its average stand side by side");
    if let Some((average, "")) = number(inside.trim()) {
        let note = site.span(before.len(), before.len()).to(brackets);
        return is_average(average, trailing_roll(before))
            .then(|| explained.fix("leave out the average", &[(note, "")]));
    }
    let lead = before.trim_end_matches(is_digit).len();
    let (average, _) = number(&before[lead..])?;
    let closer = Span { start: brackets.end - 1, ..brackets };
    is_average(average, inside)
        .then(|| without_average(explained, site.span(lead, site.start + "(".len()), closer))
}
