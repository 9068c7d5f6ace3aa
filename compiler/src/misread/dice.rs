//! Dice that are written in another way, and words and ranges that are taken for dice or numbers.

use super::scan::{Site, is_digit, number, split_digits};
use super::{Valid, misread};
use crate::diagnostic::quote;
use crate::syntax::{Dice, Expr, ExprId, ExprKind, Operator, Rule, Sides};
use crate::{Claim, Code, Diagnostic, Span};

/// The dice of a usual set.
const COMMON_SIDES: [i64; 7] = [6, 4, 8, 10, 12, 20, 100];

/// Words that a count may touch, and that are also a `d` and modifiers.
const WORDS: [&str; 9] = ["dice", "die", "dies", "dex", "des", "dis", "dc", "dr", "dur"];

impl Valid<'_> {
    pub(super) fn term(&self, expr: &Expr, dice: &Dice) -> Option<Diagnostic> {
        // Most terms have written sides, and none of these does.
        let (Sides::Implied(sides), None) = (&dice.sides, self.tree.rules.formulas) else {
            return None;
        };
        let head = self.text(dice.head);
        match sides {
            6 if head.ends_with(['d', 'D']) => {
                self.word(expr, dice).or_else(|| self.sides_as_description(expr, dice))
            }
            6 if head.starts_with('W') => self.german_die(dice),
            10 => self.polish_die(dice),
            _ => None,
        }
    }

    /// `dex` is a d6 with `e`, times what follows. Only `de` and `di` are usual as terms.
    fn word(&self, expr: &Expr, dice: &Dice) -> Option<Diagnostic> {
        let from_d = &self.source[dice.head.range().end - "d".len()..];
        let word = &from_d
            [..from_d.len() - from_d.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len()];
        let has_number = from_d[word.len()..].starts_with(is_digit);
        let is_known = WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
        let is_word = match dice.count {
            Some(_) => is_known && !has_number,
            None if has_number => {
                is_known && (word.eq_ignore_ascii_case("dc") || word.starts_with('D'))
            }
            None => !matches!(word, "d" | "D" | "de" | "di" | "dx" | "Dx" | "DX"),
        };
        let span = Span::new(
            self.source.len() - from_d.len(),
            self.source.len() - from_d.len() + word.len(),
        );
        let message = format!("{} is read as six-sided dice with modifiers", quote(word));
        let hint = "a name starts with `@`; for the dice, write their sides, as in `d6e`";
        (is_word && !dice.modifiers.is_empty())
            .then(|| misread(span.to(expr.span), message).hint(hint))
    }

    /// `2d[5,15]` and `2d#monster` are 2d6 with a description.
    fn sides_as_description(&self, expr: &Expr, dice: &Dice) -> Option<Diagnostic> {
        let description = expr.description.filter(|_| dice.modifiers.is_empty())?;
        let (text, replaced) = (self.text(description), dice.head.after().to(description));
        let message = format!("{} is a description, so these dice have 6 sides", quote(text));
        let warning = misread(dice.head.to(description), message);
        if let Some(tag) = text.strip_prefix('#') {
            let is_tag =
                description.start == dice.head.end && tag.starts_with(char::is_alphanumeric);
            return is_tag.then(|| {
                warning.hint("write the sides after the `d`; `table(…)` rolls on a list")
            });
        }
        let inside = text.strip_prefix('[')?.strip_suffix(']')?.trim();
        let is_numeric = |c: char| is_digit(c) || c.is_whitespace() || ",.-–−+:".contains(c);
        let is_numbers =
            inside.contains(is_digit) && inside.chars().all(|c| is_numeric(c) || c == 'd');
        if !is_numbers && !inside.starts_with('@') {
            return None;
        }
        let range = number(inside).and_then(|(low, rest)| {
            let (high, rest) = number(rest.trim_start_matches([' ', '-', '–', '.', ':']))?;
            rest.is_empty().then_some((low, high))
        });
        let sides = match (inside.matches(',').count(), range) {
            (0, Some((1, high))) => high.to_string(),
            (0, Some((low, high))) => format!("{{{low}..{high}}}"),
            (0, None) if inside.chars().all(is_digit) => inside.into(),
            (0, None) => format!("({inside})"),
            // Some tools take two numbers for the ends of a range, and others for two faces.
            (1, _) => {
                return Some(
                    warning.hint("`d{3..5}` has a range of faces, and `d{3, 5}` has just two"),
                );
            }
            _ => format!("{{{inside}}}"),
        };
        Some(warning.fix("for the sides", &[(replaced, &sides)]))
    }

    /// `W20` is a d20 in German, and twenty dice in Burning Wheel.
    fn german_die(&self, dice: &Dice) -> Option<Diagnostic> {
        let count = self
            .tree
            .literal(dice.count?)
            .filter(|count| COMMON_SIDES.contains(count) && *count != 4)?;
        let message = format!(
            "this is Burning Wheel's {count} six-sided dice, of which those above 1 are counted"
        );
        Some(
            misread(dice.head, message)
                .fix("for one die", &[(dice.head, &format!("d{count}"))])
                .fix("if that is meant", &[(dice.head, &format!("{count}d6>=2"))])
                .claiming(Claim::SameRoll),
        )
    }

    /// `1k20` is a d20 in Polish and Czech. As roll and keep, it would keep more than it rolls.
    fn polish_die(&self, dice: &Dice) -> Option<Diagnostic> {
        let keep = dice.modifiers.first()?;
        let Rule::Select { count: Some(kept), .. } = keep.rule else { return None };
        let (rolled, kept) = (self.tree.literal(dice.count?)?, self.tree.literal(kept)?);
        let message = format!("this rolls {rolled} ten-sided dice, and keeps up to {kept}");
        let letter = Span { end: keep.span.start + 1, ..keep.span };
        (kept > rolled && self.text(keep.span).starts_with(['k', 'K'])).then(|| {
            misread(dice.head.to(keep.span), message)
                .fix(format!("for {kept} sides"), &[(letter, "d")])
        })
    }

    /// `2-12` stands for 2d6 in old books. It has to be a whole value, with no spaces.
    pub(super) fn range(&self, value: ExprId) -> Option<Diagnostic> {
        let expr = &self.tree[self.tree.unwrapped(value)];
        let ExprKind::Chain(first, links) = &expr.kind else { return None };
        let ([link], low) = (&links[..], self.tree.literal(*first)?) else { return None };
        // In `2-12 x 10`, the product binds first.
        let top = match &self.tree[link.operand].kind {
            ExprKind::Chain(top, factors)
                if self.text(factors[0].span).contains(['x', 'X', '×']) =>
            {
                *top
            }
            _ => link.operand,
        };
        let (high, span) =
            (self.tree.literal(top)?, self.tree[*first].span.to(self.tree[top].span));
        let is_plain = !self.text(span).contains([' ', '(']);
        if link.operator != Operator::Subtract || !is_plain || low < 1 || high <= low {
            return None;
        }
        let mut warning = misread(span, "this subtracts, and is not a range");
        if let Some(roll) = roll_between(low, high) {
            let is_bare = top == link.operand || !roll.contains(['+', '-']);
            warning = warning
                .fix("to roll it", &[(span, &if is_bare { roll } else { format!("({roll})") })]);
        }
        Some(warning.fix_around("to subtract", " ", link.span, " ").claiming(Claim::SameRoll))
    }
}

/// The usual roll that gives every number from `low` to `high`.
fn roll_between(low: i64, high: i64) -> Option<String> {
    let written = |count: i64, sides: i64| match low - count {
        0 => format!("{count}d{sides}"),
        bonus => format!("{count}d{sides}{bonus:+}"),
    };
    let sizes = || COMMON_SIDES.into_iter().chain([3, 2]);
    let plain =
        sizes().find(|sides| low.checked_mul(*sides) == Some(high)).map(|sides| (low, sides));
    let with_bonus = || {
        let counts = sizes()
            .filter(|sides| (high - low) % (sides - 1) == 0)
            .map(|sides| ((high - low) / (sides - 1), sides));
        counts.filter(|&(count, _)| count <= low).min()
    };
    plain.or_else(with_bonus).map(|(count, sides)| written(count, sides))
}

/// The roll for `whole` dice and a half, and what is left of the text. `before` and `die` are the
/// text before the count and after it.
pub(super) fn with_half_die<'a>(
    before: &str,
    whole: i64,
    die: &'a str,
) -> Option<(String, &'a str)> {
    let (sides, rest) = number(die.trim_start().strip_prefix(['d', 'D'])?)?;
    if sides % 2 != 0 || rest.starts_with(|c: char| c.is_alphanumeric() && !"xX".contains(c)) {
        return None;
    }
    let half = format!("1d{}", sides / 2);
    let binds_tighter = before.trim_end().ends_with(['-', '*', '/', 'x', '×'])
        || rest.trim_start().starts_with(['*', '/', 'x', '×']);
    let roll = match (whole, binds_tighter) {
        (0, _) => half,
        (_, false) => format!("{whole}d{sides}+{half}"),
        (_, true) => format!("({whole}d{sides}+{half})"),
    };
    Some((roll, rest))
}

/// `2½d6`, `2 1/2 d6` and `2.5d6`.
pub(super) fn half_die(site: &Site<'_>) -> Option<Diagnostic> {
    let halves = ["½", "1/2", ".5"].into_iter().flat_map(|half| site.line.match_indices(half));
    halves.into_iter().find_map(|(at, half)| {
        let joined = if half == ".5" { &site.line[..at] } else { site.line[..at].trim_end() };
        let before = joined.trim_end_matches(is_digit);
        let (before, whole) = match number(&joined[before.len()..]) {
            Some((whole, _)) if !before.ends_with(char::is_alphabetic) => (before, whole),
            _ => (&site.line[..at], 0),
        };
        let (roll, rest) = with_half_die(before, whole, &site.line[at + half.len()..])?;
        let span = site.between(&site.line[before.len()..], rest);
        let place = site.error.span?;
        let explained =
            site.explained(place, "a count is whole, and half a die has half the sides");
        span.touches(place).then(|| explained.fix("for a half die", &[(span, &roll)]))
    })
}

/// `d00` is how two ten-sided dice show 100.
pub(super) fn percentile(site: &Site<'_>) -> Option<Diagnostic> {
    let (zeros, _) = split_digits(site.rest());
    let is_percentile =
        zeros.len() > 1 && zeros.chars().all(|c| c == '0') && site.before().ends_with(['d', 'D']);
    let span = site.span(site.start, site.start + zeros.len());
    let explained = site.explained(span, format!("`d{zeros}` has no sides"));
    is_percentile.then(|| explained.fix(format!("for 1{zeros} sides"), &[(span.before(), "1")]))
}

/// `3B6` of BCDice, and `k20` or `w20` with no count.
pub(super) fn other_letter(site: &Site<'_>) -> Option<Diagnostic> {
    let after_count = site.before().ends_with(is_digit);
    let count = site.before().trim_end_matches(is_digit);
    let letters: &[char] = if after_count { &['b', 'B'] } else { &['k', 'K', 'w'] };
    let sides = site.rest().strip_prefix(letters).filter(|sides| sides.starts_with(is_digit))?;
    let follows_operand =
        count.trim_end().ends_with(|c: char| c.is_alphanumeric() || ")}".contains(c));
    if follows_operand {
        return None;
    }
    let letter = site.between(site.rest(), sides);
    let message = format!("{} is not a letter for dice here", quote(&site.rest()[..1]));
    let mut explained = site.explained(letter, message).fix("use `d`", &[(letter, "d")]);
    explained
        .fixes
        .extend(site.error.fixes.iter().filter(|_| site.rest().starts_with('w')).cloned());
    Some(explained)
}

/// `@nd6` is one name. The fix works only if the name before the `d` is defined.
pub(super) fn name_as_count(site: &Site<'_>) -> Option<Diagnostic> {
    let name =
        Some(&site.line[site.start..site.end]).filter(|_| site.error.code == Code::UnknownName)?;
    let mut dice =
        name.match_indices(['d', 'D']).filter(|(at, _)| name[at + 1..].starts_with(is_digit));
    let (at, _) = dice.next_back()?;
    let count = site.span(site.start, site.start + at);
    let message = format!("{} is one name, and a name as a count needs brackets", quote(name));
    Some(site.explained(site.error.span?, message).fix_around("bracket it", "(", count, ")"))
}
