//! A program under test, in the forms that the engines take.

use std::fmt;

use dicevm_compiler::{Analysis, Diagnostic, Options};

/// The IR and the bytecode of one program. It prints as its source.
pub struct Subject {
    pub source: String,
    pub options: Options,
    pub analysis: Analysis,
    pub code: dicevm_vm::Program,
}

impl Subject {
    pub fn compile(source: &str, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let mut analysis = Analysis::new(source, &options);
        if analysis.has_errors() {
            analysis.diagnostics.retain(Diagnostic::is_error);
            return Err(analysis.diagnostics);
        }
        let code = dicevm_compiler::emit(&analysis).map_err(|error| vec![*error])?.program;
        Ok(Self { source: source.into(), options, analysis, code })
    }

    /// Compiles a generated program. It is well typed, so the only reason to refuse it is that
    /// every trial would fail, as one that divides by zero does.
    pub fn generated(source: &str, options: Options) -> Option<Self> {
        const CERTAIN_FAULTS: [&str; 4] = ["division-by-zero", "overflow", "not-real", "limit"];
        let compiled = Self::compile(source, options);
        if let Err(errors) = &compiled {
            let is_certain = |error: &Diagnostic| CERTAIN_FAULTS.contains(&error.code.name());
            assert!(errors.iter().all(is_certain), "{source}\n{errors:?}");
        }
        compiled.ok()
    }

    /// Compiles a program again, with its dialect, inputs and limits.
    pub fn of(program: &dicevm::Program) -> Self {
        let options = Options {
            dialect: program.dialect(),
            inputs: program.inputs().map(|(name, value)| (name.into(), value)).collect(),
            limits: *program.code().limits(),
            ..Options::default()
        };
        Self::compile(program.source(), options).unwrap()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n(with a cap of {})", self.source.trim_end(), self.options.limits.iterations)
    }
}
