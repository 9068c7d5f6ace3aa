//! Ties the instructions of a game to its statements.

use super::Emitter;
use crate::emit::{Cue, Event};
use crate::ir::{Ir, Named, NodeId, Output};
use crate::syntax::{ExprId, Tree};

pub(super) struct Game<'a> {
    tree: &'a Tree,
    /// The IR's statements, sorted by the node that each binds.
    statements: Vec<Named>,
}

impl<'a> Game<'a> {
    pub fn new(ir: &Ir, tree: &'a Tree) -> Self {
        let mut statements = ir.statements.clone();
        statements.sort_by_key(|statement| statement.value);
        Self { tree, statements }
    }
}

impl Emitter<'_> {
    /// The statement that binds this node, unless the checker made the binding up.
    pub(super) fn statement_of(&self, value: NodeId) -> Option<ExprId> {
        let statements = &self.game.as_ref()?.statements;
        let index = statements.binary_search_by_key(&value, |statement| statement.value).ok()?;
        Some(statements[index].expr)
    }

    pub(super) fn statement_of_output(&self, output: &Output) -> Option<ExprId> {
        self.game.as_ref()?.tree.statements[output.statement].expr()
    }

    /// Says that a statement begins with the next instruction.
    pub(super) fn begin(&mut self, statement: Option<ExprId>) {
        self.cue_at(self.code.ops.len(), statement, Event::Begin);
    }

    /// Puts a cue on the latest instruction, if there is a statement to follow.
    pub(super) fn cue(&mut self, statement: Option<ExprId>, event: Event) {
        self.cue_at(self.code.ops.len() - 1, statement, event);
    }

    fn cue_at(&mut self, at: usize, statement: Option<ExprId>, event: Event) {
        if let (Some(expr), Some(_)) = (statement, &self.game) {
            crate::push_growing_slowly(&mut self.code.cues, Cue { at, expr, event });
        }
    }

    /// The condition of a `while`, a `given` or an arm.
    pub(super) fn test(&mut self, condition: NodeId, expr: ExprId) {
        self.node(condition);
        self.cue(Some(expr), Event::Tested);
    }
}
