//! The warning that a set function sees a group's sums, and not its dice.
//!
//! `{3d6, 2d8}` has two entries, so `set_size` of it is 1 or 2. Its author wants `pool(3d6, 2d8)`.

use super::Linter;
use crate::syntax::{Dice, Expr, ExprId, ExprKind, Rule, Tree};
use crate::{Code, Diagnostic, Names, Span, SymbolKind};

/// How many names in a row are followed to their definitions, and how many members are looked at.
const MAX_NAMES: usize = 8;
const MAX_MEMBERS: usize = 100;

impl Linter<'_> {
    pub fn set_function(&mut self, function: &str, pool: ExprId, tree: &Tree, names: &Names) {
        let group = definition(pool, tree, names);
        let ExprKind::Group { members, modifiers } = &group.kind else { return };
        let is_sum = |&member: &ExprId| matches!(&definition(member, tree, names).kind, ExprKind::Dice(dice) if is_several(dice, tree));
        if !members.iter().take(MAX_MEMBERS).any(is_sum) {
            return;
        }
        let message =
            format!("`{function}` sees each member of this group as one sum, and not its dice");
        let warning = Diagnostic::new(Code::GroupOfSums, tree[pool].span, message);
        let text = group.span.text(self.source);
        self.diagnostics.push(
            if modifiers.is_empty() && text.starts_with('{') && text.ends_with('}') {
                let Span { start, end } = group.span;
                let (open, close) = (Span { start, end: start + 1 }, Span { start: end - 1, end });
                warning.fix("to look at each die", &[(open, "pool("), (close, ")")])
            } else {
                warning.hint("`pool(3d6, 2d8)` has an entry for each die")
            },
        );
    }
}

/// The expression that a `let` or a `def` stands for. Any other stands for itself.
fn definition<'t>(mut id: ExprId, tree: &'t Tree, names: &Names) -> &'t Expr {
    for _ in 0..MAX_NAMES {
        let ExprKind::Name { name, .. } = &tree[tree.unbracketed(id)].kind else { break };
        id = match names.symbol_of(name).map(|symbol| names[symbol].kind) {
            Some(SymbolKind::Let { value }) => value,
            Some(SymbolKind::Def { statement }) => tree.statements[statement].expr().unwrap_or(id),
            Some(_) | None => break,
        };
    }
    &tree[tree.unbracketed(id)]
}

/// Whether a term can keep more than one of the dice that it starts with.
fn is_several(dice: &Dice, tree: &Tree) -> bool {
    let at_most_one = |count: Option<ExprId>| {
        count.is_none_or(|count| matches!(tree[count].kind, ExprKind::Integer(0 | 1)))
    };
    let keeps_one =
        |rule| matches!(rule, Rule::Select { keep: true, count, .. } if at_most_one(count));
    !at_most_one(dice.count) && !dice.modifiers.iter().any(|modifier| keeps_one(modifier.rule))
}
