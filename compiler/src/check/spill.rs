//! Rolling ahead of the arithmetic.
//!
//! `4d6-L`, `{2d6+d8}kh2` and Rollem's `++` all look at dice again after they are rolled. While a
//! spill is open, everything that can draw is bound first, in source order, and each dice term goes
//! on a shelf. What is left is arithmetic that draws nothing.

use super::Checker;
use super::names::Bound;
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Rank};
use crate::{Code, Diagnostic, Span};

#[derive(Default)]
pub(super) struct Spill {
    pub rolled: Vec<Binding>,
    /// Bindings that read the shelves. They come after any keep across them.
    pub derived: Vec<Binding>,
    pub terms: Vec<SpilledTerm>,
    /// The modifier, if this is for a keep or drop across the terms.
    pub selecting: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) struct SpilledTerm {
    pub shelf: Shelf,
    pub expr: ExprId,
    pub value: NodeId,
}

impl Checker<'_> {
    /// Lowers under the spill that is open, or else under a new one.
    pub(super) fn with_spill(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if self.spill.is_some() {
            return lower(self);
        }
        self.spill = Some(Spill::default());
        let body = lower(self);
        let Spill { mut rolled, derived, .. } = self.spill.take().unwrap_or_default();
        rolled.extend(derived);
        self.block(rolled, body, span)
    }

    pub(super) fn must_spill(&self, id: ExprId) -> bool {
        self.spill.is_some()
            && match &self.tree[id].kind {
                ExprKind::Dice(_)
                | ExprKind::If { .. }
                | ExprKind::Let { .. }
                | ExprKind::Repeat { .. } => true,
                ExprKind::Name { name, .. } => self.is_def(name),
                ExprKind::Group { modifiers, .. } => !modifiers.is_empty(),
                ExprKind::Chain(_, links) => links
                    .iter()
                    .take(1)
                    .any(|link| matches!(link.operator, Operator::And | Operator::Or)),
                _ => false,
            }
    }

    pub(super) fn lower_spilled(&mut self, id: ExprId) -> NodeId {
        let (mut spill, terms_before) = (self.spill.take().unwrap_or_default(), self.dice_terms);
        let value = self.lower_here(id);
        let expr = &self.tree[id];
        let is_term = matches!(expr.kind, ExprKind::Dice(_));
        if let Some(modifier) = spill.selecting
            && self.dice_terms - terms_before > usize::from(is_term)
        {
            let message = match is_term {
                true => {
                    "the dice of this group cannot be pooled, because some decide what else is rolled"
                }
                false => "the dice in here cannot be pooled with the rest of the group",
            };
            self.report(
                Diagnostic::new(Code::NoDice, expr.span, message)
                    .related(modifier, "every die of the only member is ranked")
                    .hint("roll that part first with `let`: a name counts as a plain number here"),
            );
        }
        let bound = if is_term && self.ty(value) != Type::Unknown {
            let (shelf, binding) = self.shelve(value, false);
            spill.rolled.push(binding);
            spill.terms.push(SpilledTerm { shelf, expr: id, value });
            Bound::Pool(shelf, self.ty(value))
        } else {
            let (bound, binding) = self.bind(value);
            spill.rolled.extend(binding);
            bound
        };
        self.spill = Some(spill);
        self.load(bound, expr.span)
    }

    pub(super) fn spilled_terms(&self) -> usize {
        self.spill.as_ref().map_or(0, |spill| spill.terms.len())
    }

    pub(super) fn is_extreme(&self, id: ExprId) -> bool {
        matches!(self.tree[id].kind, ExprKind::Extreme(_))
    }

    /// The right operand of a link. In a sum it may be `L` or `H` of a term spilled since `from`.
    pub(super) fn summand(&mut self, link: &syntax::Link, from: usize) -> NodeId {
        let expr = &self.tree[link.operand];
        let nearest = self.spill.as_ref().and_then(|spill| spill.terms[from..].last().copied());
        match (&expr.kind, nearest) {
            (&ExprKind::Extreme(end), Some(term))
                if link.operator.rank() == Rank::Sum && self.has_room(expr.span) =>
            {
                let pool = self.load(Bound::Pool(term.shelf, self.ty(term.value)), expr.span);
                let one = self.integer(1, expr.span);
                let value = self.query(pool, Query::Best(end, one), expr.span);
                self.showing(value, link.operand)
            }
            _ => self.operand(link.operand),
        }
    }
}
