//! Why something failed: some diagnostics, and the source that they point into.

use std::fmt;
use std::sync::Arc;

use dicevm_compiler as compiler;
use dicevm_compiler::text::one_line;
use dicevm_compiler::{Code, Remedy};

use crate::{Diagnostic, SourceText};

/// Why notation, a file or a roll failed.
#[derive(Clone)]
pub struct Error(Box<Details>);

/// Boxed, so that the `Result` of a roll stays small.
#[derive(Clone)]
struct Details {
    source: Arc<str>,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(
        source: &Arc<str>,
        diagnostics: impl IntoIterator<Item = compiler::Diagnostic>,
    ) -> Self {
        let diagnostics = diagnostics.into_iter().map(Diagnostic).collect();
        Self(Box::new(Details { source: source.clone(), diagnostics }))
    }

    /// For a cause that lies outside any text.
    pub(crate) fn placeless(code: Code, message: impl Into<String>, hint: &str) -> Self {
        Self::new(&Arc::default(), [compiler::Diagnostic::new(code, None, message).hint(hint)])
    }

    /// Names the [remedy](Diagnostic::remedy) of a placeless error.
    pub(crate) fn remedy(mut self, remedy: Remedy) -> Self {
        self.0.diagnostics[0].0.remedy = Some(remedy);
        self
    }

    /// An error with the code `bad-file`, for a host that cannot read or write a file, and wants to
    /// report that as it reports the library's errors.
    pub fn bad_file(message: impl Into<String>) -> Self {
        Self::new(&Arc::default(), [compiler::Diagnostic::new(Code::BadFile, None, message)])
    }

    /// As [`Error::bad_file`], with the code `limit`, for a limit that the host itself enforces.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(&Arc::default(), [compiler::Diagnostic::new(Code::Limit, None, message)])
    }

    /// As [`Error::bad_file`], with the code `bad-setting`, for a wrong option of the host's own.
    pub fn bad_setting(message: impl Into<String>) -> Self {
        Self::new(&Arc::default(), [compiler::Diagnostic::new(Code::BadSetting, None, message)])
    }

    /// In source order. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The diagnostics, for a host to [give its own advice](Diagnostic::remedy) in them.
    pub fn diagnostics_mut(&mut self) -> &mut [Diagnostic] {
        &mut self.0.diagnostics
    }

    /// The first 20 diagnostics as reports that underline the source, which is called `name`.
    pub fn render(&self, name: &str, colour: bool) -> String {
        self.source_text(name).render(self.diagnostics(), colour)
    }

    /// The text that the diagnostics point into, under this name.
    pub fn source_text<'a>(&'a self, name: &'a str) -> SourceText<'a> {
        SourceText::new(name, &self.0.source)
    }
}

/// The first error, on one line.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.diagnostics().iter().find(|one| one.is_error()) else {
            return Ok(());
        };
        if let Some(span) = first.span() {
            let (line, column) = self.source_text("").locate(span.start);
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&one_line(first.message()))
    }
}

/// The whole report, since this is what `unwrap` and a `main` that fails will print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render("roll", false))
    }
}

impl std::error::Error for Error {}
