//! Names: their definitions, their references, and renaming.

use dicevm_compiler::syntax::is_name;
use dicevm_compiler::{Edit, Span, Symbol};

use crate::Document;
use crate::program::Program;

fn symbol_at(document: &Document, offset: usize) -> Option<(&Program, &Symbol)> {
    let (program, offset) = document.program_at(offset)?;
    Some((program, program.symbol_at(offset)?))
}

pub fn definition(document: &Document, offset: usize) -> Option<Span> {
    let (program, symbol) = symbol_at(document, offset)?;
    Some(program.in_document(symbol.definition?))
}

/// The uses of the name at an offset, in order.
pub fn references(document: &Document, offset: usize, with_definition: bool) -> Vec<Span> {
    let Some((program, symbol)) = symbol_at(document, offset) else { return Vec::new() };
    let definition = if with_definition { symbol.definition } else { None };
    definition.iter().chain(&symbol.uses).map(|&span| program.in_document(span)).collect()
}

/// The name at an offset, if there is one that [`rename`] can change.
pub fn name_at(document: &Document, offset: usize) -> Option<Span> {
    references(document, offset, true).into_iter().find(|span| span.touches(Span::at(offset)))
}

/// The edits, or why the name cannot be changed. The new name may be given without its `@`.
pub fn rename(document: &Document, offset: usize, new_name: &str) -> Result<Vec<Edit>, String> {
    let (program, symbol) = symbol_at(document, offset).ok_or("there is no name here")?;
    let name = format!("@{}", new_name.strip_prefix('@').unwrap_or(new_name));
    if !is_name(&name) {
        return Err("a name is a letter or `_`, and then letters, digits and `_`".into());
    }
    if symbol.uses.iter().any(|place| place.text(program.source()).ends_with('}')) {
        return Err("an attribute or a prompt has the name that the chat tool knows it by".into());
    }
    let clashes = |other: &Symbol| *other.name == name && other.scope.overlaps(symbol.scope);
    if *symbol.name != name && program.analysis.names.symbols.iter().any(clashes) {
        return Err(format!("`{name}` is already defined"));
    }
    let spans = references(document, offset, true);
    Ok(spans.into_iter().map(|span| Edit { span, text: name.clone() }).collect())
}
