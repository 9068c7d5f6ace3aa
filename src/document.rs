//! Checking and formatting whole documents, without running them.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::{self as compiler, Code, document, format};

use crate::{Diagnostic, Error};

/// What a text holds. This needs the feature `documents`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DocumentKind {
    /// One program, as in a `.dice` file.
    Program,
    /// Markdown, with a program in each `dice` block and each inline roll.
    Markdown,
}

impl DocumentKind {
    /// Markdown if the name ends in `.md`, `.markdown` or the like, and otherwise a program.
    pub fn from_file_name(name: &str) -> Self {
        if document::is_markdown(name) { Self::Markdown } else { Self::Program }
    }
}

/// Every error and warning of a document, in source order.
pub fn check(options: &compiler::Options, text: &str, kind: DocumentKind) -> Vec<Diagnostic> {
    let is_markdown = kind == DocumentKind::Markdown;
    let (_, mut diagnostics) =
        document::analyse(text, is_markdown, options, &AtomicBool::new(false))
            .expect("nothing sets the flag");
    // An unknown name that has no place in the text comes from the options.
    diagnostics
        .retain(|diagnostic| diagnostic.span.is_some() || diagnostic.code != Code::UnknownName);
    diagnostics.into_iter().map(Diagnostic).collect()
}

/// The document with the usual spacing in its programs.
pub fn format(
    options: &compiler::Options,
    text: &str,
    kind: DocumentKind,
) -> Result<String, Error> {
    format::formatted(text, kind == DocumentKind::Markdown, options)
        .map_err(|errors| Error::new(&text.into(), errors))
}
