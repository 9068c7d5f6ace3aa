//! Errors and warnings.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dicevm_compiler as compiler;
use dicevm_compiler::render::Renderer;
use dicevm_compiler::text::one_line;
use dicevm_compiler::{Code, Lines};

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
    pub(crate) fn remedy(mut self, remedy: &'static str) -> Self {
        self.0.diagnostics[0].0.remedy = Some(remedy);
        self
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
        render(self.diagnostics(), name, &self.0.source, colour)
    }
}

pub(crate) fn render(diagnostics: &[Diagnostic], name: &str, source: &str, colour: bool) -> String {
    Renderer::new(name, source, colour)
        .render_all(diagnostics.iter().map(|diagnostic| &diagnostic.0))
}

/// The first error, on one line.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.diagnostics().iter().find(|one| one.is_error()) else {
            return Ok(());
        };
        if let Some(span) = first.span() {
            let (line, column) = Lines::new(&self.0.source).locate(&self.0.source, span.start);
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

/// One error or warning.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) compiler::Diagnostic);

impl Diagnostic {
    /// A stable name for the kind of problem, such as `unknown-name`.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// False for a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// What is wrong, in plain words. The wording may change.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the source at fault, or `None` if the cause lies elsewhere.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.map(compiler::Span::range)
    }

    /// Advice that is not a ready fix.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// A stable name for what the hint advises, if only the host can offer that.
    ///
    /// Hints name no flags, commands or methods, since every host has its own. A host can match on
    /// this name, and [reword the hint](Diagnostic::set_hint). Later releases may add names.
    ///
    /// | Name | The advice is to |
    /// |---|---|
    /// | `set-input` | give the name a value, as [`Options::input`](crate::Options::input) does |
    /// | `select-outputs` | report fewer outputs, as [`Options::only`](crate::Options::only) does |
    /// | `raise-step-limit` | allow more [`Limits::steps`](crate::Limits::steps) |
    /// | `use-d7-dialect` | choose [`Dialect::D7`](crate::Dialect::D7) |
    /// | `compile` | make a `.dicec` file, as [`Program::to_bytes`](crate::Program::to_bytes) does |
    /// | `roll` | roll, in place of simulating |
    /// | `roll-totals` | ask for [totals](crate::Roller::totals), without the detail |
    /// | `simulate` | [simulate](crate::Program::simulation), in place of calculating the odds |
    /// | `calculate-odds` | calculate the [odds](crate::Program::odds), in place of rolling |
    /// | `use-floats` | calculate without [fractions](crate::Calculation::fractions) |
    ///
    /// ```
    /// let mut error = dicevm::compile("d20 + @strength").unwrap_err();
    /// for diagnostic in error.diagnostics_mut() {
    ///     if diagnostic.remedy() == Some("set-input") {
    ///         diagnostic.set_hint("add it to your character sheet");
    ///     }
    /// }
    /// assert!(error.render("roll", false).contains("Help: add it to your character sheet"));
    /// ```
    pub fn remedy(&self) -> Option<&'static str> {
        self.0.remedy
    }

    /// Replaces the hint with the host's own.
    pub fn set_hint(&mut self, hint: impl Into<String>) {
        self.0.hint = Some(hint.into());
    }

    /// Alternative edits, each of which removes this diagnostic.
    pub fn fixes(&self) -> impl Iterator<Item = Fix<'_>> {
        self.0.fixes.iter().map(Fix)
    }
}

/// An edit that removes a [`Diagnostic`].
#[derive(Debug, Clone, Copy)]
pub struct Fix<'a>(&'a compiler::Fix);

impl Fix<'_> {
    /// What it does, or when to choose it.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// The source with the edit made.
    ///
    /// # Panics
    /// It may, if `source` is not the text that was compiled.
    pub fn apply(&self, source: &str) -> String {
        compiler::Edit::apply_all(source, &self.0.edits)
    }
}
