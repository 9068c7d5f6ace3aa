//! All that compiling a source gives.

use std::sync::Arc;

use dicevm_compiler::{self as compiler, Analysis, Compiled};
use dicevm_vm::{Annotations, SourceRange};

use crate::{Diagnostic, Error};

#[derive(Debug)]
pub(crate) struct Compilation {
    pub source: Arc<str>,
    pub options: compiler::Options,
    pub analysis: Analysis,
    pub compiled: Compiled,
    pub warnings: Vec<Diagnostic>,
}

impl Compilation {
    pub fn new(source: Arc<str>, options: compiler::Options) -> Result<Arc<Self>, Error> {
        let mut analysis = Analysis::new(&source, &options);
        if analysis.has_errors() {
            return Err(Error::new(&source, analysis.diagnostics));
        }
        let compiled = compiler::emit(&analysis).map_err(|error| Error::new(&source, [*error]))?;
        let warnings = analysis.diagnostics.drain(..).map(Diagnostic).collect();
        Ok(Arc::new(Self { source, options, analysis, compiled, warnings }))
    }

    pub fn annotations(&self) -> Annotations {
        let Analysis { ir, tree, .. } = &self.analysis;
        let titles = ir.outputs().map(|output| {
            let span = tree.statements[output.statement].span;
            SourceRange { start: span.start, end: span.end }
        });
        Annotations { titles: titles.collect(), has_warnings: !self.warnings.is_empty() }
    }
}
