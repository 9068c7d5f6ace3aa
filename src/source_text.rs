//! Showing diagnostics against the text that they point into.

use std::sync::OnceLock;

use dicevm_compiler::render::Renderer;
use dicevm_compiler::{Lines, Position, Unit};

use crate::Diagnostic;

/// A text and its name, which together give [diagnostics](Diagnostic) their lines and columns.
///
/// ```
/// let text = "d20\n4d6 kh3";
/// let error = dicevm::compile(text).unwrap_err();
/// let source = dicevm::SourceText::new("rules.dice", text);
/// assert_eq!(source.locate(error.diagnostics()[0].span().unwrap().start), (2, 5));
/// assert!(source.render(error.diagnostics(), false).contains("rules.dice:2:5"));
/// ```
///
/// # Panics
/// Its methods may, if they are given an offset or a diagnostic from some other text.
#[derive(Debug)]
pub struct SourceText<'a> {
    name: &'a str,
    text: &'a str,
    lines: OnceLock<Lines>,
    columns: Unit,
}

impl<'a> SourceText<'a> {
    /// The `name` is only shown, and may be that of a file or anything else.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, lines: OnceLock::new(), columns: Unit::Char }
    }

    /// Counts columns in UTF-16 units, as JavaScript does. Rendered reports are unchanged.
    #[doc(hidden)]
    pub fn in_utf16(self) -> Self {
        Self { columns: Unit::Utf16, ..self }
    }

    /// The line and the column of a byte offset. Both count from 1, and columns count characters.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let Position { line, column } = self.lines().position(self.text, offset, self.columns);
        (line + 1, column + 1)
    }

    /// Reports that underline the text: at most 20, and then a count of the others.
    pub fn render(&self, diagnostics: &[Diagnostic], colour: bool) -> String {
        if diagnostics.is_empty() {
            return String::new();
        }
        let renderer = Renderer::new(self.name, self.text, self.lines(), colour);
        renderer.render_all(diagnostics.iter().map(|diagnostic| &diagnostic.0))
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self.text))
    }
}

#[cfg(feature = "serde")]
mod json {
    use dicevm_compiler::{self as compiler, Span};
    use serde::Serialize;

    use super::{Diagnostic, SourceText};

    #[derive(Serialize)]
    struct Object<'a> {
        file: &'a str,
        #[serde(flatten)]
        place: Place,
        severity: &'static str,
        code: &'static str,
        message: &'a str,
        hint: Option<&'a str>,
        fixes: Vec<Fix<'a>>,
    }

    #[derive(Serialize)]
    struct Place {
        line: usize,
        column: usize,
        end_line: usize,
        end_column: usize,
    }

    #[derive(Serialize)]
    struct Fix<'a> {
        title: &'a str,
        edits: Vec<Edit<'a>>,
    }

    #[derive(Serialize)]
    struct Edit<'a> {
        #[serde(flatten)]
        place: Place,
        text: &'a str,
    }

    impl SourceText<'_> {
        /// A diagnostic as data, with the keys of the JSON that `dice check` prints. One that has
        /// no span is placed at the start of the text. This needs the feature `serde`.
        pub fn object<'a>(&'a self, diagnostic: &'a Diagnostic) -> impl Serialize + 'a {
            Object {
                file: self.name,
                place: self.place(diagnostic.0.span.unwrap_or_default()),
                severity: if diagnostic.is_error() { "error" } else { "warning" },
                code: diagnostic.code(),
                message: diagnostic.message(),
                hint: diagnostic.hint(),
                fixes: diagnostic.0.fixes.iter().map(|fix| self.fix(fix)).collect(),
            }
        }

        fn fix<'a>(&self, fix: &'a compiler::Fix) -> Fix<'a> {
            let edits = fix
                .edits
                .iter()
                .map(|edit| Edit { place: self.place(edit.span), text: &edit.text });
            Fix { title: &fix.title, edits: edits.collect() }
        }

        fn place(&self, span: Span) -> Place {
            let (line, column) = self.locate(span.range().start);
            let (end_line, end_column) = self.locate(span.range().end);
            Place { line, column, end_line, end_column }
        }
    }
}
