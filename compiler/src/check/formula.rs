//! A chat tool's whole roll: its inline rolls, and then its total.

use super::Checker;
use super::names::Bound;
use crate::Span;
use crate::ir::*;
use crate::syntax::{ExprId, ExprKind};

/// The value of an inline roll. A constant stays one, so that `4d6k[[2]]` is as quick as `4d6k2`.
#[derive(Clone, Copy)]
pub(super) enum Rolled {
    Constant(Word, Type),
    Bound(Bound),
}

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn formula(&mut self, value: ExprId, inline_rolls: &[ExprId], span: Span) -> NodeId {
        // A `def` that this formula uses is a formula too.
        let (outer, mut bindings) = (std::mem::take(&mut self.inline_rolls), Vec::new());
        for &id in inline_rolls {
            let ExprKind::Inline(inner) = self.tree[id].kind else { continue };
            let number = self.number(inner);
            let rolled = match self.ir.constant(number) {
                Some(word) => Rolled::Constant(word, self.ty(number)),
                None => {
                    let (bound, binding) = self.bind(number);
                    bindings.extend(binding);
                    Rolled::Bound(bound)
                }
            };
            self.inline_rolls.push((id, rolled));
        }
        let mut total = self.lower(value);
        self.inline_rolls = outer;
        if self.tree.rules.whole_totals && self.is_real(total) {
            let number = self.numeric(total);
            total = self.unary(number, Unary::Trunc, Type::INTEGER, span);
        } else if self.tree.rules.whole_totals {
            total = self.boolean_as_integer(total, span);
        }
        self.block(bindings, total, span)
    }

    /// Reads back a roll that its formula has made already.
    pub(super) fn inline_roll(&mut self, id: ExprId) -> NodeId {
        let span = self.tree[id].span;
        match self.inline_rolls[self.inline_rolls.partition_point(|&(other, _)| other < id)].1 {
            Rolled::Constant(word, ty) => self.ir.add(NodeKind::Constant(word), ty, span),
            Rolled::Bound(bound) => self.load(bound, span),
        }
    }
}
