//! The names that a host can give values to.

use std::collections::HashSet;

use dicevm_compiler::syntax::{ExprKind, StatementKind};
use dicevm_compiler::{Remedy, SymbolKind};

use crate::Document;
use crate::program::Program;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Without its `@`.
    pub name: String,
    /// The value that the source gives it, whatever the options do. Without one, it is an error
    /// until the options set it.
    pub default: Option<i64>,
}

/// Each input once, in the order in which they first appear.
pub fn inputs(document: &Document) -> Vec<Input> {
    let mut seen = HashSet::new();
    let all = document.programs.iter().flat_map(inputs_of_program);
    all.filter(|input| seen.insert(input.name.clone())).collect()
}

fn inputs_of_program(program: &Program) -> impl Iterator<Item = Input> {
    let analysis = &program.analysis;
    let declared = analysis.tree.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Input { name, default } => {
            Some((name.span.start, &name.text, Some(*default)))
        }
        _ => None,
    });
    let prompts = analysis.tree.prompts.iter();
    let prompts = prompts.map(|(name, default)| (name.span.start, &name.text, Some(*default)));
    let has_default: HashSet<_> =
        declared.clone().chain(prompts.clone()).map(|(_, name, _)| name).collect();
    let set_by_options = analysis.names.symbols.iter().filter_map(|symbol| {
        let is_input = matches!(symbol.kind, SymbolKind::Input { .. });
        (is_input && !has_default.contains(&symbol.name)).then_some((
            symbol.uses.first()?.start,
            &symbol.name,
            None,
        ))
    });
    let diagnostics = analysis.diagnostics.iter();
    let unset_errors = diagnostics.filter(|one| one.remedy == Some(Remedy::SetInput));
    let unset_starts: HashSet<_> = unset_errors.filter_map(|one| Some(one.span?.start)).collect();
    let unset = analysis.tree.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Name { name, arguments: None } if unset_starts.contains(&name.span.start) => {
            Some((name.span.start, &name.text, None))
        }
        _ => None,
    });
    let mut all: Vec<_> = declared.chain(prompts).chain(set_by_options).chain(unset).collect();
    all.sort_by_key(|&(start, ..)| start);
    all.into_iter().map(|(_, name, default)| Input { name: name["@".len()..].into(), default })
}
