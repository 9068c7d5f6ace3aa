//! The names that a host can give values to.

use std::collections::{HashMap, HashSet};

use dicevm_compiler::syntax::{ExprKind, StatementKind, Tree};
use dicevm_compiler::{Analysis, Remedy, Span, SymbolKind};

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
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for Program { analysis, .. } in &document.programs {
        // The first default of a name counts, so it is put in last.
        let defaults: HashMap<_, _> = defaults(&analysis.tree).rev().collect();
        let mut mentions: Vec<_> = with_values(analysis).chain(without_values(analysis)).collect();
        mentions.sort_by_key(|(place, _)| place.start);
        for (_, name) in mentions {
            if seen.insert(name) {
                let default = defaults.get(name).copied();
                inputs.push(Input { name: name["@".len()..].into(), default });
            }
        }
    }
    inputs
}

/// Those of `input` statements, and then those of a chat tool's prompts.
fn defaults(tree: &Tree) -> impl DoubleEndedIterator<Item = (&str, i64)> {
    let declared = tree.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Input { name, default } => Some((&*name.text, *default)),
        _ => None,
    });
    declared.chain(tree.prompts.iter().map(|(name, default)| (&*name.text, *default)))
}

/// Where each input that has a value first appears, and its name.
fn with_values(analysis: &Analysis) -> impl Iterator<Item = (Span, &str)> {
    let symbols = analysis.names.symbols.iter();
    symbols.filter(|symbol| matches!(symbol.kind, SymbolKind::Input { .. })).filter_map(|symbol| {
        Some((symbol.definition.or(symbol.uses.first().copied())?, &*symbol.name))
    })
}

/// Each use of an unknown name that a value would mend.
fn without_values(analysis: &Analysis) -> impl Iterator<Item = (Span, &str)> {
    let errors = analysis.diagnostics.iter().filter(|one| one.remedy == Some(Remedy::SetInput));
    let starts: HashSet<_> = errors.filter_map(|error| Some(error.span?.start)).collect();
    analysis.tree.exprs.iter().filter_map(move |expr| match &expr.kind {
        ExprKind::Name { name, arguments: None } if starts.contains(&name.span.start) => {
            Some((name.span, &*name.text))
        }
        _ => None,
    })
}
