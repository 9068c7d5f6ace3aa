//! The names that a host can give values to.

use std::collections::HashSet;

use dicevm_compiler::syntax::ExprKind;
use dicevm_compiler::{Remedy, SymbolKind};

use crate::Document;
use crate::program::Program;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Without its `@`.
    pub name: String,
    /// `None` for a name that is used and has no value, which is an error until it is given one.
    pub value: Option<i64>,
}

/// Each input once, in the order in which they first appear.
pub fn inputs(document: &Document) -> Vec<Input> {
    let mut seen = HashSet::new();
    let all = document.programs.iter().flat_map(inputs_of_program);
    all.filter(|input| seen.insert(input.name.clone())).collect()
}

fn inputs_of_program(program: &Program) -> impl Iterator<Item = Input> {
    let analysis = &program.analysis;
    let with_values = analysis.names.symbols.iter().filter_map(|symbol| {
        let SymbolKind::Input { default } = symbol.kind else { return None };
        let first = symbol.definition.or(symbol.uses.first().copied())?;
        Some((first.start, &symbol.name, Some(default)))
    });
    let diagnostics = analysis.diagnostics.iter();
    let unset = diagnostics.filter(|one| one.remedy == Some(Remedy::SetInput));
    let unset_starts: HashSet<_> = unset.filter_map(|one| Some(one.span?.start)).collect();
    let without_values = analysis.tree.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Name { name, arguments: None } if unset_starts.contains(&name.span.start) => {
            Some((name.span.start, &name.text, None))
        }
        _ => None,
    });
    let mut all: Vec<_> = with_values.chain(without_values).collect();
    all.sort_by_key(|&(start, ..)| start);
    all.into_iter().map(|(_, name, value)| Input { name: name["@".len()..].into(), value })
}
