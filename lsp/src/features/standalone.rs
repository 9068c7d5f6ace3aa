//! One expression of a document as a program of its own, to roll or to simulate.
//!
//! The rest of the document may have errors, or be slow to run. So the expression is compiled with
//! only the statements that it needs. In `let @a = d6; let @b = d8; @a + 1`, the program for
//! `@a + 1` is `let @a = d6` and then `@a + 1`.

use std::collections::BTreeSet;

use dicevm::{Limits, Options};
use dicevm_compiler::Span;
use dicevm_compiler::syntax::{ExprId, ExprKind, Statement, Tree};

use crate::program::Program;

/// The most source and code that is compiled beside the document's own analysis.
const MAX_BYTES: usize = 1 << 18;

pub(super) struct Standalone<'a> {
    source: String,
    /// The tree that it was taken from, which has its settings.
    tree: &'a Tree,
}

impl<'a> Standalone<'a> {
    /// `written` is the span of the expression, or of its whole statement.
    pub fn new(program: &'a Program, expr: ExprId, written: Span) -> Self {
        let mut source = String::new();
        for statement in needed_statements(program, expr, written) {
            // The line break ends any comment, and the `;` any line that could go on.
            source.extend([statement.text(program.source()), "\n;"]);
        }
        source.push_str(written.text(program.source()));
        Self { source, tree: &program.analysis.tree }
    }

    /// Compiles it as the document is read, with at most so many steps in a trial.
    pub fn compile(&self, max_steps: u64) -> Result<dicevm::Program, dicevm::Error> {
        let mut limits = Limits::default();
        limits.source_bytes = MAX_BYTES;
        limits.code_bytes = MAX_BYTES;
        limits.steps = limits.steps.min(max_steps);
        let mut options = Options::new().dialect(self.tree.dialect).limits(limits);
        if let Some(order) = &self.tree.order {
            options = options.order(order.clone());
        }
        options.compile(&self.source)
    }
}

/// The earlier statements that define what an expression uses, and what those use in turn. The
/// search stops once they are too long to compile.
fn needed_statements(program: &Program, expr: ExprId, written: Span) -> BTreeSet<Span> {
    let mut needed = BTreeSet::new();
    let mut unvisited = vec![expr];
    let mut bytes = written.range().len();
    while bytes <= MAX_BYTES
        && let Some(id) = unvisited.pop()
    {
        program.analysis.tree[id].for_each_child(|child| unvisited.push(child));
        if let Some(statement) = definition_used_by(program, id)
            && statement.span.end <= written.start
            && needed.insert(statement.span)
        {
            unvisited.extend(statement.expr());
            bytes += statement.span.range().len();
        }
    }
    needed
}

fn definition_used_by(program: &Program, expr: ExprId) -> Option<&Statement> {
    let ExprKind::Name { name, .. } = &program.analysis.tree[expr].kind else { return None };
    let names = &program.analysis.names;
    program.defining_statement(&names[names.symbol_of(name)?])
}
