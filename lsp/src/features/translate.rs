//! Rewriting a program of another dialect in `standard`.

use dicevm_compiler::text::separator;
use dicevm_compiler::{Dialect, Edit, Options, Span};

use crate::Document;

/// A client asks for code actions at each move of the cursor, so a longer program gets none.
const MAX_BYTES: usize = 1 << 16;

/// The edit that translates the program at an offset. `None` if it is in `standard` already, has a
/// mistake, or cannot be translated.
pub fn translation(document: &Document, offset: usize) -> Option<Edit> {
    let (program, _) = document.program_at(offset)?;
    let source = program.source();
    if program.analysis.tree.dialect == Dialect::Standard
        || source.len() > MAX_BYTES
        || program.analysis.mistakes().next().is_some()
    {
        return None;
    }
    let options = Options { for_editor: false, ..document.options.clone() };
    let mut text = dicevm_compiler::translate(source, &options).ok()?;
    if options.dialect != Dialect::Standard {
        text = format!("dialect {}{}{text}", Dialect::Standard, separator(source));
    }
    let whole = Edit { span: Span::new(0, source.len()), text };
    let text = program.snippet.with_margins(&document.text, &whole);
    Some(Edit { span: program.in_document(whole.span), text })
}
