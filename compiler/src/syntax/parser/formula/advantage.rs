//! `adv` and `dis`, which may stand anywhere on a line, and change the d20 that starts its roll.

use super::Reader;
use crate::diagnostic::quote;
use crate::ir::End;
use crate::syntax::{Class, ExprId, ExprKind, Modifier, Rule, Sides};
use crate::{Code, Diagnostic, Span};

#[derive(Clone, Copy)]
pub(super) struct Advantage {
    /// The die that is kept.
    end: End,
    word: Span,
}

const WORD_LEN: usize = 3;

/// The end that is kept, if the text starts with one of the two words.
fn end_for(text: &str) -> Option<End> {
    let (word, after) = text.split_at_checked(WORD_LEN)?;
    let is_whole = after.chars().next().is_none_or(|c| c.is_whitespace() || c == ';')
        || after.starts_with("]]");
    match word {
        "adv" if is_whole => Some(End::Highest),
        "dis" if is_whole => Some(End::Lowest),
        _ => None,
    }
}

impl Reader<'_, '_> {
    /// Only the first word counts. Any other is part of a comment.
    fn wants_advantage(&self) -> bool {
        self.tool.advantage && self.advantage.is_none()
    }

    /// Takes the word, if it comes next.
    pub fn take_advantage(&mut self) -> bool {
        let may_come = self.wants_advantage() && self.is_spaced;
        let Some(end) = end_for(self.rest()).filter(|_| may_come) else { return false };
        self.advantage = Some(Advantage { end, word: self.eat(WORD_LEN, Class::Modifier) });
        true
    }

    /// Looks for the word in the next `len` bytes, which are a label or a comment.
    pub fn find_advantage(&mut self, len: usize) {
        if self.wants_advantage() {
            let text = &self.rest()[..len];
            self.advantage = text.match_indices(char::is_whitespace).find_map(|(at, space)| {
                let start = at + space.len();
                let end = end_for(&text[start..])?;
                Some(Advantage { end, word: self.parser.cursor.span_ahead(start, WORD_LEN) })
            });
        }
    }

    /// Makes a leading `1d20` into `2d20`, and keeps one of them before any other modifier runs.
    pub fn apply_advantage(&mut self, value: ExprId) {
        let Some(Advantage { end, word }) = self.advantage else { return };
        let term = self.leftmost(value);
        let Some(count) = self.count_of_d20(term) else {
            let message = format!(
                "{} does nothing, since the roll does not start with `1d20`",
                quote(self.text(word))
            );
            let hint = "put the d20 first, or write `2d20kh1` or `2d20kl1`";
            return self.warn(Diagnostic::new(Code::NoEffect, word, message).hint(hint));
        };
        let exprs = &mut self.parser.tree.exprs;
        exprs[count.0 as usize].kind = ExprKind::Integer(2);
        if let ExprKind::Dice(dice) = &mut exprs[term.0 as usize].kind {
            let rule = Rule::Select { keep: true, end, count: None };
            dice.modifiers.insert(0, Modifier { rule, span: word });
        }
    }

    fn leftmost(&self, mut id: ExprId) -> ExprId {
        loop {
            id = match *self.kind_of(id) {
                ExprKind::Paren(first) | ExprKind::Prefix(_, first) | ExprKind::Chain(first, _) => {
                    first
                }
                ExprKind::Group { ref members, .. } => members[0],
                _ => return id,
            };
        }
    }

    /// The count of a term that is a single d20.
    fn count_of_d20(&self, term: ExprId) -> Option<ExprId> {
        let tree = &self.parser.tree;
        let ExprKind::Dice(dice) = &tree[term].kind else { return None };
        let is_d20 = match dice.sides {
            Sides::Written(sides) => tree.literal(sides) == Some(20),
            ref sides => *sides == Sides::Implied(20),
        };
        dice.count.filter(|&count| is_d20 && tree.literal(count) == Some(1))
    }
}
