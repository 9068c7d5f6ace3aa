//! Marks for thousands and for decimals, and the full stop of a sentence.

use super::scan::{Site, is_digit, split_digits};
use super::{Valid, misread};
use crate::diagnostic::quote;
use crate::syntax::ExprId;
use crate::{Claim, Diagnostic, Span};

/// What stands between the groups of digits, in one country or another.
const MARKS: [char; 9] = [',', '.', '\'', '’', '_', ' ', '\u{a0}', '\u{2009}', '\u{202f}'];

/// Whether the parts of a number could be its groups of thousands.
fn are_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
    groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3)
}

impl Valid<'_> {
    /// `1.000` and `2.500`. Nobody ends a fraction in a zero, so `1.125` is left alone.
    pub(super) fn dotted_thousands(&self, span: Span) -> Option<Diagnostic> {
        let text = self.text(span);
        if !text.ends_with('0') || !are_thousands(text.split('.')) || !text.contains('.') {
            return None;
        }
        let fraction = text.trim_end_matches('0');
        let value = fraction.trim_end_matches('.');
        let fraction = if fraction == value { value.to_owned() } else { format!("{value}.0") };
        Some(
            misread(span, format!("{} is {value}, since a dot is the decimal mark", quote(text)))
                .fix("for thousands", &[(span, &text.replace('.', ""))])
                .fix("if that is meant", &[(span, &fraction)])
                .claiming(Claim::SameRoll),
        )
    }

    /// `min(1d6*1,000, 4000)`, in which the comma parts two arguments. `max(1d6*2,100)` may well
    /// mean that, so the digits have to start with a zero, or another comma has to have a space.
    pub(super) fn split_thousands(&self, items: &[ExprId]) -> Option<Diagnostic> {
        let gaps =
            || items.windows(2).map(|pair| self.tree[pair[0]].span.until(self.tree[pair[1]].span));
        let is_spaced = gaps().any(|gap| self.text(gap).starts_with(", "));
        let comma = gaps().filter(|&gap| self.text(gap) == ",").find(|&gap| {
            let (before, (group, after)) = (self.before(gap), split_digits(self.after(gap)));
            let lead = &before[before.trim_end_matches(is_digit).len()..];
            let is_round = group.starts_with('0') || (is_spaced && group.ends_with('0'));
            are_thousands([lead, group].into_iter())
                && is_round
                && !after.starts_with(['d', 'D', '.'])
        })?;
        // Any later groups of the same number go with it.
        let mut commas = vec![(comma, "")];
        for gap in gaps().filter(|&gap| self.text(gap) == ",") {
            let follows = commas.last().is_some_and(|(last, _)| last.end + 3 == gap.start);
            if follows && split_digits(self.after(gap)).0.len() == 3 {
                commas.push((gap, ""));
            }
        }
        Some(
            misread(comma, "this comma starts another item, and is no thousands mark")
                .fix("for thousands", &commas)
                .fix("if that is meant", &[(comma.after(), " ")])
                .claiming(Claim::SameRoll),
        )
    }
}

/// `1,000`, `1 000`, `1.000.000` and `1,5`, where they are errors.
pub(super) fn marks(site: &Site<'_>) -> Option<Diagnostic> {
    let mark = site.rest().chars().next().filter(|c| MARKS.contains(c));
    let mark = mark.or_else(|| site.before().chars().next_back().filter(|c| MARKS.contains(c)))?;
    let is_inside = |c: char| is_digit(c) || c == mark;
    let lead = site.before().trim_end_matches(is_inside);
    let from = site.line[lead.len()..].trim_start_matches(mark);
    let text = from[..from.len() - from.trim_start_matches(is_inside).len()].trim_end_matches(mark);
    let (span, groups) = (site.between(from, &from[text.len()..]), text.split(mark));
    let (_, last) = text.rsplit_once(mark)?;
    // In `2d6 100` and `2d6,100`, the sides are most likely a number of their own.
    let is_sides = site.line[..site.line.len() - from.len()].ends_with(char::is_alphabetic)
        && !lead.ends_with(['x', 'X']);
    let is_sure =
        last.starts_with('0') || (!is_sides && (!mark.is_whitespace() || last.ends_with("00")));
    let mut explained =
        site.explained(span, "a number has no thousands mark, and its decimal mark is `.`");
    if are_thousands(groups.clone()) && is_sure {
        explained = explained.fix("for thousands", &[(span, &text.replace(mark, ""))]);
    }
    if mark == ',' && groups.count() == 2 && !is_sides && !(last.len() == 3 && last.ends_with('0'))
    {
        explained = explained.fix("for a fraction", &[(span, &text.replace(mark, "."))]);
    }
    Some(explained)
}

/// The end of the sentence that a roll was copied from.
pub(super) fn full_stop(site: &Site<'_>) -> Option<Diagnostic> {
    let after = site.rest().strip_prefix(['.', ',', '。'])?;
    let span = site.between(site.rest(), after);
    let explained = site.explained(span, "this ends a sentence, and is no part of the roll");
    after.trim().is_empty().then(|| explained.fix("leave it out", &[(span, "")]))
}
