//! The optimiser. It works as chains are built, and never merges, drops or reorders a draw.

use dicevm_vm::Fault;

use crate::ir::{Action, Ir, Link, Node, NodeId, NodeKind, Type};

impl Ir {
    /// The fault that an action is sure to raise, whatever is rolled.
    pub(crate) fn certain_fault(&self, value: NodeId, action: Action) -> Option<Fault> {
        match (action, self.fold(value, action)) {
            (Action::Binary(op, right), _) if op.divides() && self.constant(right) == Some(0) => {
                Some(Fault::DivisionByZero)
            }
            (_, folded) => folded?.err(),
        }
    }

    fn fold(&self, value: NodeId, action: Action) -> Option<Result<i64, Fault>> {
        match action {
            Action::Unary(op) => Some(op.apply(self.constant(value)?)),
            Action::Binary(op, right) => {
                Some(op.apply(self.constant(value)?, self.constant(right)?))
            }
            Action::And(..) | Action::Or(..) => None,
        }
    }

    /// The value after one more action. An action that fails on constants is left to fail when it
    /// runs, since it may be on a branch that is never taken.
    ///
    /// `continues`: no expression has `value` as its whole value, so it may change in place.
    pub(crate) fn extend(
        &mut self,
        value: NodeId,
        link: Link,
        ty: Type,
        continues: bool,
        fold: bool,
    ) -> NodeId {
        let span = self[value].span.to(link.span);
        if fold && let Some(Ok(word)) = self.fold(value, link.action) {
            if !continues {
                return self.add(NodeKind::Constant(word), ty, span);
            }
            *self.node_mut(value) = Node { kind: NodeKind::Constant(word), ty, span, shows: None };
            return value;
        }
        self.least_code += 2;
        let node = self.node_mut(value);
        match &mut node.kind {
            NodeKind::Chain(_, links) if continues => {
                links.push(link);
                (node.ty, node.span) = (ty, span);
                value
            }
            _ => self.add(NodeKind::Chain(value, vec![link]), ty, span),
        }
    }
}
