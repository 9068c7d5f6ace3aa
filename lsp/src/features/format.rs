//! Formatting a document that has been analysed already.

use dicevm_compiler::{Diagnostic, Edit};

use crate::Document;

/// The edits, in order, or `None` if the document has errors.
pub fn format(document: &Document) -> Option<impl Iterator<Item = Edit>> {
    if document.diagnostics.iter().any(Diagnostic::is_error) {
        return None;
    }
    Some(document.programs.iter().flat_map(|program| {
        dicevm_compiler::format::edits(&document.text, &program.snippet, &program.analysis.tree)
    }))
}
