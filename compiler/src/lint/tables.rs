//! Warnings about rows that can never be chosen, keys that no row takes, and misspelt texts.
//!
//! Each row in turn takes its keys out of those that are left. For `table(2d6, <= 6: …, 3..5: …,
//! 8..12: …)` the first row leaves 7..12, the second takes nothing, and the third leaves 7.
//!
//! If the key may be a fraction, every number is doubled first. An odd number then stands for all
//! the fractions between two whole ones, so `1..2` and `3..4` leave some of `1..4`.

use std::collections::BTreeMap;

use super::{Linter, Outcomes};
use crate::diagnostic::quote;
use crate::ir::{Compare, Kind};
use crate::syntax::{Pattern, Row, Tree};
use crate::{Code, Diagnostic, Span};

/// No message lists more runs or texts than this.
const MAX_LISTED: usize = 6;
const MAX_CANDIDATES: usize = 50;

/// A first and a last key.
type Run = (i128, i128);

const EVERY_KEY: Run = (i128::MIN / 2, i128::MAX / 2);

/// A table as it is written, and what is known of its key.
pub(crate) struct Lookup<'a> {
    pub tree: &'a Tree,
    pub span: Span,
    pub rows: &'a [Row],
    pub key: Span,
    /// `Real` for a number of unknown type.
    pub kind: Kind,
    pub outcomes: Option<Outcomes>,
}

/// The last key of each run, by its first.
struct Keys(BTreeMap<i128, i128>);

impl Keys {
    fn meets(&self, (low, high): Run) -> bool {
        self.0.range(..=high).next_back().is_some_and(|(_, &last)| last >= low)
    }

    /// Returns whether any of them was there.
    fn remove(&mut self, (low, high): Run) -> bool {
        let was_there = self.meets((low, high));
        while let Some((&first, &last)) = self.0.range(..=high).next_back()
            && last >= low
        {
            self.0.remove(&first);
            let ends = [(first, low - 1), (high + 1, last)];
            self.0.extend(ends.into_iter().filter(|(first, last)| first <= last));
        }
        was_there
    }

    fn runs(&self) -> impl Iterator<Item = Run> {
        self.0.iter().map(|(&first, &last)| (first, last))
    }
}

impl Outcomes {
    fn runs(&self) -> impl Iterator<Item = Run> {
        self.values.runs().iter().map(|&(low, high)| (low.into(), high.into()))
    }
}

impl Linter<'_> {
    pub fn table(&mut self, lookup: &Lookup<'_>) {
        let all = || match (&lookup.outcomes, lookup.kind) {
            (Some(outcomes), _) => Keys(outcomes.runs().collect()),
            (None, Kind::Boolean) => Keys([(0, 1)].into()),
            (None, Kind::Integer | Kind::Real | Kind::Text) => Keys([EVERY_KEY].into()),
        };
        let (possible, mut left) = (all(), all());
        let scale = if lookup.kind == Kind::Real && lookup.outcomes.is_none() { 2 } else { 1 };
        for (index, row) in lookup.rows.iter().enumerate() {
            // The parser has warned of a range that is the wrong way round.
            if matches!(row.pattern, Pattern::Range(low, high) if low > high) {
                continue;
            }
            let keys = keys_of(row.pattern, scale);
            if keys.iter().filter(|&&run| left.remove(run)).count() == 0 {
                let is_shadowed = keys.iter().any(|&run| possible.meets(run));
                self.unreachable_row(lookup, index, (!is_shadowed).then_some(&possible));
            }
        }
        if !left.0.is_empty() && lookup.outcomes.as_ref().is_some_and(|known| known.is_exact) {
            let missing = describe(left.runs(), lookup.kind, lookup.tree);
            let message = format!("this can be {missing}, and no row matches that");
            self.diagnostics
                .push(Diagnostic::new(Code::TableGap, lookup.key, message).hint(
                    "the roll fails when it happens; widen a row, or end with an `else` row",
                ));
        }
    }

    /// `possible` is what the key can be, if the row is for none of that.
    fn unreachable_row(&mut self, lookup: &Lookup<'_>, index: usize, possible: Option<&Keys>) {
        let Lookup { tree, rows, kind, .. } = *lookup;
        let row = rows[index];
        let why = match possible {
            Some(keys) => format!("the key can only be {}", describe(keys.runs(), kind, tree)),
            None if row.pattern == Pattern::Else => "the rows above it leave nothing".into(),
            None => "the rows above it match first".into(),
        };
        let message = format!("this row is never chosen: {why}");
        let mut warning = Diagnostic::new(Code::UnreachableRow, row.span, message);
        if let (Some(keys), Kind::Text) = (possible, kind) {
            warning = self.suggest_text(warning, row.span, keys.runs(), tree);
        }
        if warning.fixes.is_empty() && rows.len() > 1 {
            // A last row leaves a comma behind, which a table allows.
            let bracket =
                lookup.span.text(self.source).chars().next_back().map_or(0, char::len_utf8);
            let last_end = lookup.span.end - bracket as u32;
            let end = rows.get(index + 1).map_or(last_end, |next| next.span.start);
            let end = end.max(tree[row.value].span.end);
            warning = warning.fix("remove it", &[(Span { end, ..row.span }, "")]);
        }
        self.diagnostics.push(warning);
    }

    /// Warns if the text at `span`, with this index, is compared with something that is never it.
    pub fn compared_text(&mut self, text: u32, span: Span, other: &Outcomes, tree: &Tree) {
        if other.values.values().any(|value| value == text.into()) {
            return;
        }
        let message = format!(
            "the other side is never this text: it can only be {}",
            describe(other.runs(), Kind::Text, tree)
        );
        let warning = Diagnostic::new(Code::NeverEqual, span, message);
        self.diagnostics.push(self.suggest_text(warning, span, other.runs(), tree));
    }

    fn suggest_text(
        &self,
        warning: Diagnostic,
        span: Span,
        texts: impl Iterator<Item = Run>,
        tree: &Tree,
    ) -> Diagnostic {
        let texts: Vec<_> = spelt(texts, tree).take(MAX_CANDIDATES).collect();
        warning.suggest(span, span.text(self.source), texts.iter().map(String::as_str))
    }
}

fn keys_of(pattern: Pattern, scale: i128) -> Vec<Run> {
    let (lowest, highest) = EVERY_KEY;
    match pattern {
        Pattern::Range(low, high) => vec![(i128::from(low) * scale, i128::from(high) * scale)],
        Pattern::Compare(compare, against) => {
            let at = i128::from(against) * scale;
            match compare {
                Compare::Less => vec![(lowest, at - 1)],
                Compare::AtMost => vec![(lowest, at)],
                Compare::Equal => vec![(at, at)],
                Compare::NotEqual => vec![(lowest, at - 1), (at + 1, highest)],
                Compare::AtLeast => vec![(at, highest)],
                Compare::Greater => vec![(at + 1, highest)],
            }
        }
        Pattern::Text(index) => vec![(index.into(), index.into())],
        Pattern::Else => vec![EVERY_KEY],
    }
}

/// Some texts as they would be written. Those that are cut short are too long to be suggested.
fn spelt(indices: impl Iterator<Item = Run>, tree: &Tree) -> impl Iterator<Item = String> {
    indices.flat_map(|(first, last)| first..=last).map(|index| {
        let text = crate::text::shortened(&tree.texts[index as usize], 100);
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    })
}

/// Some keys in words: `3, 5..7 or 9`.
fn describe(keys: impl Iterator<Item = Run>, kind: Kind, tree: &Tree) -> String {
    let number = |(low, high): Run| match high - low {
        0 => low.to_string(),
        _ => format!("{low}..{high}"),
    };
    let mut parts: Vec<_> = if kind == Kind::Text {
        spelt(keys, tree).take(MAX_LISTED + 1).map(|text| quote(&text)).collect()
    } else {
        keys.take(MAX_LISTED + 1).map(number).collect()
    };
    if let Some(excess) = parts.get_mut(MAX_LISTED) {
        *excess = "…".into();
    }
    match &parts[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => parts.concat(),
    }
}
