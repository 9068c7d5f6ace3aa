//! Builds the IR's chains: a first value, and the operators that are applied to it in turn.
//!
//! `d6 + 2 - d4` is one node with two links, however long the sum, so that no pass has to recurse
//! along it. Constants are folded on the way: in `2 * 3 + d6`, the product never gets a link.

use super::{Checker, INVALID};
use crate::Span;
use crate::ir::*;

/// A value that more operators may be applied to.
#[derive(Clone, Copy)]
pub(super) struct Partial {
    pub node: NodeId,
    /// Whether the node was made for this chain, and so can take the next link in place. Any other
    /// is the whole value of some expression, which an editor may still ask about.
    is_own: bool,
}

impl From<NodeId> for Partial {
    fn from(node: NodeId) -> Self {
        Self { node, is_own: false }
    }
}

/// The two forms of an operator.
#[derive(Clone, Copy)]
pub(super) struct Forms {
    pub on_integers: Binary,
    pub on_reals: Binary,
}

impl Forms {
    pub const ADD: Self = Self::new(Binary::Add, Binary::AddReal);
    pub const SUBTRACT: Self = Self::new(Binary::Subtract, Binary::SubtractReal);
    pub const MULTIPLY: Self = Self::new(Binary::Multiply, Binary::MultiplyReal);
    pub const DIVIDE: Self = Self::new(Binary::Divide, Binary::DivideReal);
    pub const REMAINDER: Self = Self::new(Binary::Remainder, Binary::RemainderReal);
    pub const POWER: Self = Self::new(Binary::Power, Binary::PowerReal);

    pub const fn new(on_integers: Binary, on_reals: Binary) -> Self {
        Self { on_integers, on_reals }
    }

    /// For an operator that only depends on the order of words, which is that of their reals too.
    pub const fn by_order(op: Binary) -> Self {
        Self::new(op, op)
    }
}

impl Checker<'_> {
    /// Applies one action, whose result has the type `ty`.
    pub(super) fn link(&mut self, left: Partial, action: Action, ty: Type, span: Span) -> Partial {
        let right = match action {
            Action::Unary(_) => left.node,
            Action::Binary(_, right) | Action::And(right, _) | Action::Or(right, _) => right,
        };
        if self.ty(left.node) == Type::Unknown || self.ty(right) == Type::Unknown {
            return INVALID.into();
        }
        let whole = self.ir[left.node].span.to(span);
        let kind = match self.ir.constant_result(left.node, action) {
            Some(Ok(word)) if self.options.fold => NodeKind::Constant(word),
            Some(Err(fault)) => {
                // The action stays, and fails when it runs: it may be on a branch that is never taken.
                self.report_certain_fault(fault, span);
                return self.append(left, Link { action, span }, ty, whole);
            }
            Some(Ok(_)) | None => return self.append(left, Link { action, span }, ty, whole),
        };
        if !left.is_own {
            return Partial { node: self.ir.add(kind, ty, whole), is_own: true };
        }
        *self.ir.node_mut(left.node) = Node { kind, ty, span: whole, shows: None };
        left
    }

    fn append(&mut self, left: Partial, link: Link, ty: Type, whole: Span) -> Partial {
        self.ir.min_code_bytes += 2;
        let node = self.ir.node_mut(left.node);
        if let (true, NodeKind::Chain(_, links)) = (left.is_own, &mut node.kind) {
            links.push(link);
            (node.ty, node.span) = (ty, whole);
            return left;
        }
        Partial {
            node: self.ir.add(NodeKind::Chain(left.node, vec![link]), ty, whole),
            is_own: true,
        }
    }

    pub(super) fn unary(&mut self, number: NodeId, op: Unary, ty: Type, span: Span) -> NodeId {
        self.link(number.into(), Action::Unary(op), ty, span).node
    }

    /// Applies the integer form of an operator, or the real form if either side is real.
    pub(super) fn apply(
        &mut self,
        forms: Forms,
        left: Partial,
        right: NodeId,
        span: Span,
    ) -> Partial {
        let on_reals = self.is_real(left.node) || self.is_real(right);
        let (op, left, right) = if on_reals {
            (forms.on_reals, self.partial_as_real(left), self.real(right))
        } else {
            (forms.on_integers, left, right)
        };
        let ty = if matches!(op, Binary::Compare(_)) {
            Type::BOOLEAN
        } else if on_reals || op == Binary::Divide {
            Type::REAL
        } else {
            Type::INTEGER
        };
        self.link(left, Action::Binary(op, right), ty, span)
    }

    pub(super) fn real(&mut self, number: NodeId) -> NodeId {
        self.partial_as_real(number.into()).node
    }

    fn partial_as_real(&mut self, number: Partial) -> Partial {
        if self.is_real(number.node) {
            return number;
        }
        self.link(number, Action::Unary(Unary::ToReal), Type::REAL, self.ir[number.node].span)
    }
}
