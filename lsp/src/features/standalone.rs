//! One expression of a document as a program of its own, to roll or to simulate.

use std::collections::BTreeSet;

use dicevm::{Limits, Options};
use dicevm_compiler::Span;
use dicevm_compiler::syntax::{ExprId, ExprKind};

use crate::document::Program;

/// The most source and code that is compiled beside the document's own analysis.
const MOST_BYTES: usize = 1 << 18;

impl Program {
    /// The statements that an expression needs, and then the text of `last`.
    pub(super) fn standalone(&self, expr: ExprId, last: Span) -> String {
        let (tree, names) = (&self.analysis.tree, &self.analysis.names);
        let (mut needed, mut unvisited, mut bytes) =
            (BTreeSet::new(), vec![expr], last.range().len());
        while let Some(id) = unvisited.pop().filter(|_| bytes <= MOST_BYTES) {
            tree[id].for_each_child(|child| unvisited.push(child));
            if let ExprKind::Name { name, .. } = &tree[id].kind
                && let Some(definition) = names.symbol_of(name).and_then(|id| names[id].definition)
                && let Some((_, statement)) = self.statement_at(definition.range().start)
                && statement.span.end <= last.start
                && needed.insert(statement.span)
            {
                unvisited.extend(statement.expr());
                bytes += statement.span.range().len();
            }
        }
        let definitions = needed.into_iter().flat_map(|span| [span.text(self.source()), "\n;"]);
        definitions.chain([last.text(self.source())]).collect()
    }

    /// Compiles as the document is read, with at most this much work in a trial.
    pub(super) fn compile(
        &self,
        source: &str,
        steps: u64,
    ) -> Result<dicevm::Program, dicevm::Error> {
        let mut limits = Limits::default();
        (limits.source_bytes, limits.code_bytes) = (MOST_BYTES, MOST_BYTES);
        limits.steps = limits.steps.min(steps);
        let tree = &self.analysis.tree;
        let options = Options::new().dialect(tree.dialect).limits(limits);
        tree.order.iter().cloned().fold(options, Options::order).compile(source)
    }
}
