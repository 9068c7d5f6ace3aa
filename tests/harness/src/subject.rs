//! A program under test, in the forms that the engines take.

use std::fmt;

use dicevm_compiler::{Analysis, Diagnostic, Options};

use crate::FreeRules;

/// The IR and the bytecode of one program. It prints as its source.
pub struct Subject {
    pub source: String,
    pub options: Options,
    /// Rules that take the place of the dialect's.
    pub free_rules: Option<FreeRules>,
    pub analysis: Analysis,
    pub code: dicevm_vm::Program,
}

impl Subject {
    pub fn compile(source: &str, options: Options) -> Result<Self, Vec<Diagnostic>> {
        Self::compile_under(None, source, options)
    }

    fn compile_under(
        free_rules: Option<FreeRules>,
        source: &str,
        mut options: Options,
    ) -> Result<Self, Vec<Diagnostic>> {
        if let Some(rules) = free_rules {
            options.custom_rules = Some(rules.row());
        }
        let mut analysis = Analysis::new(source, &options);
        if analysis.has_errors() {
            analysis.diagnostics.retain(Diagnostic::is_error);
            return Err(analysis.diagnostics);
        }
        if let Some(rules) = free_rules {
            rules.mix_rankings(&mut analysis.ir);
        }
        let code = dicevm_compiler::emit(&analysis).map_err(|error| vec![*error])?.program;
        Ok(Self { source: source.into(), options, free_rules, analysis, code })
    }

    /// Compiles a generated program. It is well typed, so the only reason to refuse it is that
    /// every trial would fail, as one that divides by zero does.
    pub fn generated(source: &str, options: Options) -> Option<Self> {
        Self::under(None, source, options)
    }

    /// As [`Subject::generated`], under free rules if there are any.
    pub fn under(free_rules: Option<FreeRules>, source: &str, options: Options) -> Option<Self> {
        const CERTAIN_FAULTS: [&str; 5] =
            ["division-by-zero", "overflow", "not-real", "limit", "no-match"];
        let compiled = Self::compile_under(free_rules, source, options);
        if let Err(errors) = &compiled {
            let is_certain = |error: &Diagnostic| CERTAIN_FAULTS.contains(&error.code.name());
            assert!(errors.iter().all(is_certain), "{source}\n{errors:?}");
        }
        compiled.ok()
    }

    /// The same program without constant folding. It may then be too long, or have other types,
    /// and so not compile.
    pub fn unfolded(&self) -> Option<Self> {
        let options = Options { fold: false, ..self.options.clone() };
        Self::compile_under(self.free_rules, &self.source, options).ok()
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
        write!(f, "{}\n(cap {}", self.source.trim_end(), self.options.limits.iterations)?;
        if let Some(rules) = self.free_rules {
            write!(f, ", {rules}")?;
        }
        f.write_str(")")
    }
}
