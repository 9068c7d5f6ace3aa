//! Rewriting a program of another dialect in `standard`.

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
        let separator = if source.trim().contains('\n') { "\n" } else { "; " };
        text = format!("dialect {}{separator}{text}", Dialect::Standard);
    }
    let span = program.in_document(Span::new(0, source.len()));
    Some(Edit { span, text: with_margin(&text, span.text(&document.text), source) })
}

/// In a Markdown quote or list, each line of a block has some marks before it. This gives a new
/// text those that are `written` before the second line of the old `source`.
fn with_margin(text: &str, written: &str, source: &str) -> String {
    let second_lines = written.lines().nth(1).zip(source.lines().nth(1));
    let margin = second_lines.and_then(|(marked, bare)| marked.strip_suffix(bare));
    text.split_inclusive('\n').collect::<Vec<_>>().join(margin.unwrap_or_default())
}
