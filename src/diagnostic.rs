//! One error or warning, as data.

use std::ops::Range;

use dicevm_compiler as compiler;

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
        self.0.remedy.map(compiler::Remedy::name)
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

/// Gives `reword` the [remedy](Diagnostic::remedy) and the hint of each diagnostic that has them. If
/// it returns a hint, that takes the place of the library's.
pub fn reword_hints(diagnostics: &mut [Diagnostic], reword: fn(&str, &str) -> Option<String>) {
    for diagnostic in diagnostics {
        if let (Some(remedy), Some(hint)) = (diagnostic.remedy(), diagnostic.hint())
            && let Some(reworded) = reword(remedy, hint)
        {
            diagnostic.set_hint(reworded);
        }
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
