//! The code of `filter`, `without` and `pool`.

use dicevm_vm::Op;

use super::Emitter;
use crate::emit::Role;
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn filter(&mut self, pool: NodeId, test: Test<NodeId>, node: &Node) {
        let Query::CountWhere(bound) = self.pool_and_arguments(pool, Query::CountWhere(test))
        else {
            unreachable!("binding its arguments does not change a query")
        };
        self.push(Op::Filter(bound), node);
        self.mark_named_argument(test.against);
    }

    pub(super) fn without(&mut self, pool: NodeId, others: NodeId, node: &Node) {
        let shelf = if self.is_shelved(pool) || self.shelf_of(others).is_some() {
            // At most one of them draws, so their order does not matter.
            let shelf = self.on_shelf(others);
            self.node(pool);
            shelf
        } else {
            let (first, second) = (self.shelve(pool), self.shelve(others));
            self.push(Op::Fetch(first), &self.ir[pool]);
            second
        };
        self.push(Op::Without(shelf), node);
        self.mark_named_pool(others);
    }

    pub(super) fn combine(&mut self, parts: &[NodeId], node: &Node) {
        let shelves = parts.iter().map(|&part| self.on_shelf(part)).collect();
        self.push(Op::Combine(shelves), node);
        for &part in parts {
            self.mark_named_pool(part);
        }
    }

    fn shelf_of(&self, pool: NodeId) -> Option<Shelf> {
        if let NodeKind::Fetch(shelf) = self.ir[pool].kind { Some(shelf) } else { None }
    }

    /// The shelf that a pool is on already, or else a new one.
    fn on_shelf(&mut self, pool: NodeId) -> Shelf {
        self.shelf_of(pool).unwrap_or_else(|| self.shelve(pool))
    }

    /// In `pool(@a, d6)` the instruction reads the shelf itself, so the name has none of its own.
    fn mark_named_pool(&mut self, pool: NodeId) {
        if let Some(shelf) = self.shelf_of(pool) {
            self.mark(self.ir[pool].shows, Role::Shelf(shelf));
            self.mark_calls(pool);
        }
    }
}
