//! A compiled program, and all the ways to run one.

use std::sync::Arc;

use dicevm_compiler::{self as compiler, Analysis};
use dicevm_vm::batch::Plan;
use dicevm_vm::rand_core::Rng;
use dicevm_vm::{Container, Kind, Origin, Random, RunError};

use crate::compilation::Compilation;
use crate::{Calculation, Diagnostic, Error, Replay, Roller, Simulation, options};

/// Compiled notation, with a value for each of its inputs. It is immutable, cheap to clone, and
/// can be shared between threads.
#[derive(Debug, Clone)]
pub struct Program {
    pub(crate) unit: Arc<Unit>,
    pub(crate) inputs: Vec<i64>,
}

pub(crate) type Unit = Compilation;

impl Program {
    pub(crate) fn compile(source: &str, options: compiler::Options) -> Result<Self, Error> {
        let compilation = Compilation::new(source.into(), options)?;
        let inputs = compilation.compiled.program.default_inputs();
        Ok(Self { unit: Arc::new(compilation), inputs })
    }

    /// The text that was compiled.
    pub fn source(&self) -> &str {
        &self.unit.source
    }

    /// Valid notation that may not mean what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.unit.warnings
    }

    /// The warnings, drawn as [`Error::render`] draws errors.
    pub fn render_warnings(&self, name: &str, colour: bool) -> String {
        crate::error::render(self.warnings(), name, self.source(), colour)
    }

    /// Each input's name, without its `@`, and its value.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (&str, i64)> {
        self.code()
            .inputs()
            .iter()
            .zip(&self.inputs)
            .map(|(input, &value)| (input.name.as_str(), value))
    }

    /// Each output's label, if it has one, in source order.
    pub fn output_names(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.code().outputs().iter().map(|output| output.name.as_deref())
    }

    /// The same program with another value for an input. Nothing is compiled again.
    pub fn with_input(&self, name: &str, value: i64) -> Result<Self, Error> {
        let mut program = self.clone();
        program.inputs[self.input_index(name)?] = value;
        Ok(program)
    }

    /// Rolls from a seed, which gives the same rolls on every platform and in every release.
    pub fn roller(&self, seed: u64) -> Roller {
        Roller::new(self, Random::seeded(seed), Some(seed))
    }

    /// Rolls from any generator of `rand` 0.10, or a `&mut` to one.
    pub fn roller_with<R: Rng>(&self, generator: R) -> Roller<R> {
        Roller::new(self, Random(generator), None)
    }

    /// Rolls these faces, in draw order.
    pub fn replay(&self, faces: impl Into<Vec<i64>>) -> Replay {
        Replay::new(self, faces.into())
    }

    /// Sets up a simulation.
    pub fn simulation(&self) -> Simulation<'_> {
        Simulation::new(self)
    }

    /// Sets up the calculation of exact odds.
    pub fn odds(&self) -> Calculation<'_> {
        Calculation::new(self)
    }

    /// The bytes of a `.dicec` file, with the inputs' present values as their defaults.
    pub fn to_bytes(&self) -> Vec<u8> {
        let options = options::encode(&self.unit.options, self.inputs());
        let origin = Origin { options, source: self.source().into() };
        Container::write(self.code(), &self.inputs, &origin)
    }

    /// The bytecode, and how a simulation would run it. The text is for people, and may change.
    pub fn disassemble(&self) -> String {
        format!("{}; {} bytes\n; sim: {}\n", self.code(), self.code().code().len(), self.engine())
    }

    /// The typed IR that the bytecode was made from. The text is for people, and may change.
    pub fn disassemble_ir(&self) -> Result<String, Error> {
        Ok(self.compilation()?.analysis.ir.to_string())
    }

    /// The steps that a simulation would run on columns of trials, or why it has none. The text is
    /// for people, and may change.
    pub fn disassemble_plan(&self) -> String {
        let steps = Plan::new(self.code(), &self.inputs).map(|plan| plan.to_string());
        format!("{}; sim: {}\n", steps.unwrap_or_default(), self.engine())
    }

    pub(crate) fn compilation(&self) -> Result<&Arc<Compilation>, Error> {
        Ok(&self.unit)
    }

    #[doc(hidden)]
    pub fn engine(&self) -> String {
        match Plan::new(self.code(), &self.inputs) {
            Ok(plan) => format!("vectorised, {}", plan.summary()),
            Err(reason) => format!("scalar, because {reason}"),
        }
    }

    /// The kind of each output, or of its entries if it is a list.
    pub fn output_kinds(&self) -> impl Iterator<Item = Kind> {
        self.code().outputs().iter().map(|output| output.kind)
    }

    /// What to call each output in a table: its label, or else its notation.
    pub fn output_titles(&self) -> impl Iterator<Item = &str> {
        let Analysis { ir, tree, .. } = &self.unit.analysis;
        ir.outputs().map(|output| {
            let statement = &tree.statements[output.statement];
            output.name.as_deref().unwrap_or(statement.span.text(self.source()).trim())
        })
    }

    #[doc(hidden)]
    pub fn dialect(&self) -> crate::Dialect {
        self.unit.analysis.tree.dialect
    }

    #[inline]
    #[doc(hidden)]
    pub fn code(&self) -> &dicevm_vm::Program {
        &self.unit.compiled.program
    }

    pub(crate) fn input_index(&self, name: &str) -> Result<usize, Error> {
        let name = options::bare(name);
        let unknown =
            || compiler::Diagnostic::unknown_input(name, self.inputs().map(|(name, _)| name));
        self.code().input_index(name).ok_or_else(|| self.error(unknown()))
    }

    pub(crate) fn error(&self, diagnostic: compiler::Diagnostic) -> Error {
        Error::new(&self.unit.source, [diagnostic])
    }

    #[cold]
    pub(crate) fn run_error(&self, error: RunError) -> Error {
        self.error(compiler::Diagnostic::from_fault(
            error.fault,
            self.unit.compiled.sites[error.at].span,
        ))
    }
}
