//! Slashes that part the figures of a rule, and do not divide.

use super::dice::with_half_die;
use super::scan::{Site, is_digit, number};
use super::{Valid, misread};
use crate::syntax::{ExprId, ExprKind, Link, Operator, Prefix};
use crate::{Claim, Diagnostic, Span};

/// The text after a critical range such as `19-20`.
fn after_critical_range(text: &str) -> Option<&str> {
    let (low, rest) = number(text)?;
    let (high, rest) = number(rest.strip_prefix(['-', '–', '−'])?)?;
    ((12..20).contains(&low) && high == 20 && !rest.starts_with(['d', '.'])).then_some(rest)
}

/// The text after a critical multiplier such as `/x3`.
fn after_multiplier(text: &str) -> Option<&str> {
    let factor = text.strip_prefix('/')?.strip_prefix(['x', 'X', '×'])?;
    Some(number(factor)?.1)
}

impl Valid<'_> {
    /// Looks at each `/` of a product that touches both its sides.
    pub(super) fn slash(&self, first: ExprId, links: &[Link]) -> Option<Diagnostic> {
        let mut divisions =
            links.iter().enumerate().filter(|(_, link)| link.operator == Operator::Divide);
        divisions.find_map(|(index, link)| {
            let left = index.checked_sub(1).map_or(first, |before| links[before].operand);
            let touches = self.tree[left].span.until(self.tree[link.operand].span) == link.span;
            if !touches {
                return None;
            }
            (self.critical_range(link).or_else(|| self.attack_bonuses(link)))
                .or_else(|| self.half_die(left, link))
        })
    }

    /// `1d8+6/19-20`.
    fn critical_range(&self, link: &Link) -> Option<Diagnostic> {
        let rest = after_critical_range(self.after(link.span))?;
        let span = Span::new(link.span.range().start, self.source.len() - rest.len());
        Some(
            misread(span, "this divides and then subtracts, and is not a critical range")
                .fix("leave it out", &[(span, "")])
                .fix_around("to divide", " ", link.span, " ")
                .claiming(Claim::SameRoll),
        )
    }

    /// `1d20+11/+6/+1`.
    fn attack_bonuses(&self, link: &Link) -> Option<Diagnostic> {
        let operand = &self.tree[link.operand];
        matches!(operand.kind, ExprKind::Prefix(Prefix::Plus, _)).then(|| {
            misread(
                link.span.to(operand.span),
                "this divides, and is not the bonus of another attack",
            )
            .hint("give each attack a roll of its own, as in `1d20+11; 1d20+6`")
        })
    }

    /// `1/2d6`.
    fn half_die(&self, left: ExprId, link: &Link) -> Option<Diagnostic> {
        let (one, term) = (self.tree[left].span, self.tree[link.operand].span);
        let die = self.after(link.span).strip_prefix('2').filter(|_| self.text(one) == "1")?;
        let (roll, rest) = with_half_die(self.before(one), 0, die)?;
        (self.source.len() - rest.len() == term.range().end).then(|| {
            misread(one.to(term), "this divides 1 by two dice, and is not half a die")
                .fix("for a half die", &[(one.to(term), &roll)])
                .fix_around("to divide", " ", link.span, " ")
                .claiming(Claim::SameRoll)
        })
    }

    /// `1/1d6` and `1d3/1d10` give one loss for a success, and a larger one for a failure. It has
    /// to be a whole value, but for a bonus at its end.
    pub(super) fn either_or(&self, value: ExprId) -> Option<Diagnostic> {
        let mut id = self.tree.unwrapped(value);
        if let ExprKind::Chain(first, links) = &self.tree[id].kind
            && matches!(links[..], [Link { operator: Operator::Add, .. }])
        {
            id = *first;
        }
        let ExprKind::Chain(left, links) = &self.tree[id].kind else { return None };
        let [link @ Link { operator: Operator::Divide, .. }] = &links[..] else { return None };
        let span = self.tree[id].span;
        let (smaller, larger) = (self.highest(*left)?, self.highest(link.operand)?);
        let is_rolled = matches!(self.tree[link.operand].kind, ExprKind::Dice(_));
        let is_small = smaller <= 2 || matches!(self.tree[*left].kind, ExprKind::Dice(_));
        let is_half_die = self.half_die(*left, link).is_some();
        (is_rolled && is_small && smaller < larger && !is_half_die && !self.text(span).contains(' ')).then(|| {
            misread(span, "this divides, and is not a choice between two results")
                .hint("a choice reads `if 1d100 <= 50 then 1 else 1d6`; to divide, put spaces around the `/`")
        })
    }

    /// The highest total of a number, or of plain dice.
    fn highest(&self, id: ExprId) -> Option<i64> {
        let text = self.text(self.tree[id].span);
        let (count, die) = if text.starts_with(is_digit) { number(text)? } else { (1, text) };
        if die.is_empty() {
            return Some(count);
        }
        let (sides, rest) = number(die.strip_prefix(['d', 'D'])?)?;
        count.checked_mul(sides).filter(|_| rest.is_empty())
    }
}

/// `1d8+6/x3` and `1d8+6/19-20/x2`.
pub(super) fn multiplier(site: &Site<'_>) -> Option<Diagnostic> {
    let (at, rest) = site.line.match_indices('/').find_map(|(at, _)| {
        let figures = &site.line[at..];
        let range =
            after_critical_range(&figures["/".len()..]).or_else(|| figures.strip_prefix("/20"));
        Some((at, after_multiplier(range.unwrap_or(figures))?))
    })?;
    let span = site.between(&site.line[at..], rest);
    let explained =
        site.explained(span, "this is a rule for critical hits, and no part of the roll");
    span.touches(site.error.span?).then(|| explained.fix("leave it out", &[(span, "")]))
}
