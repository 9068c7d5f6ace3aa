//! A compiled program. Each way to run one adds its own method, in its own file.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use dicevm_compiler as compiler;
use dicevm_vm::{Annotations, Container, RunError};

use crate::compilation::Compilation;
use crate::loaded::{LoadedFile, encode_options};
use crate::{Diagnostic, Error, SourceText};

/// Compiled notation, with a value for each of its inputs. It is immutable, cheap to clone, and
/// can be shared between threads.
#[derive(Clone)]
pub struct Program {
    origin: Origin,
    pub(crate) inputs: Vec<i64>,
}

#[derive(Clone)]
enum Origin {
    Compiled(Arc<Compilation>),
    Loaded(Arc<LoadedFile>),
}

impl Program {
    pub(crate) fn compile(source: &str, options: compiler::Options) -> Result<Self, Error> {
        let compilation = Compilation::new(source.into(), options)?;
        let inputs = compilation.compiled.program.default_inputs();
        Ok(Self { origin: Origin::Compiled(compilation), inputs })
    }

    pub(crate) fn loaded(file: LoadedFile) -> Self {
        Self { inputs: file.code.default_inputs(), origin: Origin::Loaded(file.into()) }
    }

    /// The text that was compiled.
    pub fn source(&self) -> &str {
        self.source_and_options().0
    }

    /// Makes sure that a loaded program's code is that of its source. The text of a roll, the odds
    /// and the place of an error do so by themselves. Totals and simulations just run the code.
    pub fn check_source(&self) -> Result<(), Error> {
        self.compilation().map(drop)
    }

    /// Valid notation that may not mean what was meant. A loaded program that fails
    /// [`Program::check_source`] has none.
    pub fn warnings(&self) -> &[Diagnostic] {
        if let Origin::Loaded(file) = &self.origin
            && !file.annotations.has_warnings
        {
            return &[];
        }
        self.compilation().map_or(&[], |compilation| &compilation.warnings)
    }

    /// The warnings, drawn as [`Error::render`] draws errors.
    pub fn render_warnings(&self, name: &str, colour: bool) -> String {
        SourceText::new(name, self.source()).render(self.warnings(), colour)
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

    /// Whether it has a `given`, so that a simulation may count fewer trials than it attempts.
    pub fn has_given(&self) -> bool {
        self.code().has_given()
    }

    /// The same program with another value for an input. Nothing is compiled again.
    pub fn with_input(&self, name: &str, value: i64) -> Result<Self, Error> {
        let mut program = self.clone();
        program.set_input(name, value)?;
        Ok(program)
    }

    /// The bytes of a `.dicec` file, with the inputs' present values as their defaults.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (source, options) = self.source_and_options();
        let options = encode_options(options, self.inputs());
        Container::write(&options, source, self.code(), &self.annotations(), &self.inputs)
    }

    /// The kind of each output, or of its entries if it is a list.
    #[cfg(feature = "export")]
    pub(crate) fn output_kinds(&self) -> impl Iterator<Item = dicevm_vm::Kind> {
        self.code().outputs().iter().map(|output| output.kind)
    }

    /// What to call each output in a table: its label, or else its notation.
    pub fn output_titles(&self) -> impl ExactSizeIterator<Item = &str> {
        let titles = self.annotations().into_owned().titles;
        self.output_names().zip(titles).map(|(name, title)| {
            name.unwrap_or_else(|| title.text(self.source()).expect("loading checks titles").trim())
        })
    }

    /// Whether its trace tells a game turn by turn, and not each step with the stack.
    #[doc(hidden)]
    pub fn is_game(&self) -> bool {
        self.compilation().is_ok_and(|compilation| compilation.compiled.is_game())
    }

    /// For tests. It compiles a loaded program.
    #[doc(hidden)]
    pub fn dialect(&self) -> crate::Dialect {
        self.compilation().expect("a test's program matches its source").analysis.tree.dialect
    }

    #[inline]
    #[doc(hidden)]
    pub fn code(&self) -> &dicevm_vm::Program {
        match &self.origin {
            Origin::Compiled(compilation) => &compilation.compiled.program,
            Origin::Loaded(file) => &file.code,
        }
    }

    /// For a loaded program, the first call compiles its source.
    pub(crate) fn compilation(&self) -> Result<&Arc<Compilation>, Error> {
        match &self.origin {
            Origin::Compiled(compilation) => Ok(compilation),
            Origin::Loaded(file) => file.compilation(),
        }
    }

    fn source_and_options(&self) -> (&Arc<str>, &compiler::Options) {
        match &self.origin {
            Origin::Compiled(compilation) => (&compilation.source, &compilation.options),
            Origin::Loaded(file) => (&file.source, &file.options),
        }
    }

    fn annotations(&self) -> Cow<'_, Annotations> {
        match &self.origin {
            Origin::Compiled(compilation) => Cow::Owned(compilation.annotations()),
            Origin::Loaded(file) => Cow::Borrowed(&file.annotations),
        }
    }

    pub(crate) fn set_input(&mut self, name: &str, value: i64) -> Result<(), Error> {
        let index = self.input_index(name)?;
        self.inputs[index] = value;
        Ok(())
    }

    pub(crate) fn input_index(&self, name: &str) -> Result<usize, Error> {
        let name = bare(name);
        let unknown =
            || compiler::Diagnostic::unknown_input(name, self.inputs().map(|(name, _)| name));
        self.code().input_index(name).ok_or_else(|| self.error(unknown()))
    }

    pub(crate) fn error(&self, diagnostic: compiler::Diagnostic) -> Error {
        Error::new(self.source_and_options().0, [diagnostic])
    }

    #[cold]
    pub(crate) fn run_error(&self, error: RunError) -> Error {
        match self.compilation() {
            Ok(compilation) => {
                let place = compilation.compiled.sites[error.at].span;
                self.error(compiler::Diagnostic::from_fault(error.fault, place))
            }
            Err(mismatch) => mismatch,
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("source", &self.source())
            .field("inputs", &self.inputs().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

/// A name without its `@`.
pub(crate) fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name)
}
