//! Hoists rolls ahead of the arithmetic that uses them.
//!
//! `4d6-L`, `{2d6+d8}kh2` and `++` all look at dice again after they are rolled. So while a hoist
//! is open, everything that can draw is bound first, in source order, and each dice term goes on a
//! shelf. What is left draws nothing, and can read the shelves as often as it likes. `4d6+d4-L`
//! becomes:
//!
//! ```text
//! let %0 = 4d6
//! let %1 = d4
//! total(%0) + total(%1) - lowest(%1)
//! ```

use super::Checker;
use super::names::Bound;
use crate::catalog::Builtin;
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Rank};
use crate::{Code, Diagnostic, Span};

#[derive(Default)]
pub(super) struct Hoist {
    /// Everything that draws.
    pub rolled: Vec<Binding>,
    /// Bindings that read the shelves. They come after any keep across them.
    pub derived: Vec<Binding>,
    pub terms: Vec<HoistedTerm>,
    /// The modifier, if this is for a keep or drop across the terms.
    pub selecting: Option<Span>,
    /// A term, if this is for arithmetic on each of its dice, and the local that holds the die.
    pub each_die: Option<(ExprId, Local)>,
}

#[derive(Clone, Copy)]
pub(super) struct HoistedTerm {
    pub shelf: Shelf,
    pub expr: ExprId,
    pub value: NodeId,
}

impl Checker<'_> {
    /// Lowers with another hoist open, or with none, and gives back what that has collected.
    pub(super) fn with_hoist(
        &mut self,
        hoist: Option<Hoist>,
        lower: impl FnOnce(&mut Self) -> NodeId,
    ) -> (NodeId, Hoist) {
        let outer = std::mem::replace(&mut self.hoist, hoist);
        let value = lower(self);
        (value, std::mem::replace(&mut self.hoist, outer).unwrap_or_default())
    }

    /// Lowers under the hoist that is open, or else under a new one.
    pub(super) fn hoisting(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if self.hoist.is_some() {
            return lower(self);
        }
        let (body, Hoist { mut rolled, derived, .. }) =
            self.with_hoist(Some(Hoist::default()), lower);
        rolled.extend(derived);
        self.block(rolled, body, span)
    }

    /// Whether a hoist is open, and the expression draws or decides whether something is drawn.
    pub(super) fn must_hoist(&self, id: ExprId) -> bool {
        let Some(hoist) = &self.hoist else { return false };
        // What is left then runs once for each die, so it can hold nothing that a roll's text shows.
        let is_repeated = hoist.each_die.is_some();
        match &self.tree[id].kind {
            ExprKind::Dice(_)
            | ExprKind::If { .. }
            | ExprKind::Let { .. }
            | ExprKind::Do { .. }
            | ExprKind::Table { .. }
            | ExprKind::Map { .. }
            | ExprKind::Formula { .. }
            | ExprKind::Repeat { .. } => true,
            ExprKind::Name { name, .. } => is_repeated || self.is_def(name),
            ExprKind::Call { function, .. } => function.builtin == Builtin::Deal,
            ExprKind::Group { modifiers, .. } => is_repeated || !modifiers.is_empty(),
            ExprKind::Chain(_, links) => links
                .first()
                .is_some_and(|link| matches!(link.operator, Operator::And | Operator::Or)),
            // These draw only through their operands, which are hoisted one by one.
            ExprKind::Error(_)
            | ExprKind::Integer(_)
            | ExprKind::Real(_)
            | ExprKind::Boolean(_)
            | ExprKind::Text(_)
            | ExprKind::Paren(_)
            | ExprKind::Inline(_)
            | ExprKind::Prefix(..)
            | ExprKind::Extreme(_)
            | ExprKind::Test(..) => false,
        }
    }

    /// Binds an expression in the open hoist, and gives a node that reads it back.
    pub(super) fn lower_hoisted(&mut self, id: ExprId) -> NodeId {
        let (expr, terms_before) = (&self.tree[id], self.dice_terms);
        // It is hoisted as a whole, so its own parts stay where they are.
        let (value, _) = self.with_hoist(None, |this| this.lower_in_place(id));
        // A term that has scores is only a number.
        let is_term =
            matches!(expr.kind, ExprKind::Dice(_)) && !matches!(self.ty(value), Type::Number(_));
        let has_inner_terms = self.dice_terms - terms_before > usize::from(is_term);
        if has_inner_terms && let Some(modifier) = self.open_hoist().selecting {
            self.report(cannot_pool(expr.span, is_term, modifier));
        }
        let bound = if is_term && self.ty(value) != Type::Unknown {
            let (shelf, binding) = self.shelve(value, None);
            self.open_hoist().rolled.push(binding);
            self.open_hoist().terms.push(HoistedTerm { shelf, expr: id, value });
            match self.open_hoist().each_die {
                Some((term, die)) if term == id => Bound::Number(die, self.ty(value).kind()),
                _ => Bound::Pool(shelf, self.ty(value)),
            }
        } else {
            let (bound, binding) = self.bind(value);
            self.open_hoist().rolled.extend(binding);
            bound
        };
        self.load(bound, expr.span)
    }

    pub(super) fn open_hoist(&mut self) -> &mut Hoist {
        self.hoist.as_mut().expect("only code under a hoist gets here")
    }

    pub(super) fn hoisted_terms(&self) -> usize {
        self.hoist.as_ref().map_or(0, |hoist| hoist.terms.len())
    }

    /// Whether it is `L` or `H`.
    pub(super) fn is_extreme(&self, id: ExprId) -> bool {
        matches!(self.tree[id].kind, ExprKind::Extreme(_))
    }

    /// The right operand of a link. In a sum it may be `L` or `H` of the nearest term, where the
    /// sum's own terms start at `first_term`.
    pub(super) fn right_operand(&mut self, link: &syntax::Link, first_term: usize) -> NodeId {
        let expr = &self.tree[link.operand];
        if let ExprKind::Extreme(end) = expr.kind
            && link.operator.rank() == Rank::Sum
            && let Some(&term) =
                self.hoist.as_ref().and_then(|hoist| hoist.terms[first_term..].last())
            && self.has_room(expr.span)
        {
            let pool = self.load(Bound::Pool(term.shelf, self.ty(term.value)), expr.span);
            let one = self.integer(1, expr.span);
            let value = self.query(pool, Query::Best(end, one), expr.span);
            return self.showing(value, link.operand);
        }
        self.operand(link.operand)
    }
}

fn cannot_pool(span: Span, is_term: bool, modifier: Span) -> Diagnostic {
    let message = if is_term {
        "the dice of this group cannot be pooled, because some decide what else is rolled"
    } else {
        "the dice in here cannot be pooled with the rest of the group"
    };
    Diagnostic::new(Code::NoDice, span, message)
        .related(modifier, "every die of the only member is ranked")
        .hint("roll that part first with `let`: a name counts as a plain number here")
}
