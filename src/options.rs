//! Ways to compile and to load.

use std::sync::Arc;

use dicevm_compiler as compiler;
use dicevm_compiler::Code;
use dicevm_vm::{Container, LoadError};

use crate::loaded::{LoadedFile, decode_options, refusal};
use crate::program::bare;
use crate::{Dialect, Error, Limits, Order, Program};

/// How to read notation.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Options {
    /// Kept apart, so that loading can tell a choice from the default.
    dialect: Option<Dialect>,
    rest: compiler::Options,
}

impl Options {
    /// The standard dialect and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// A `dialect` line in the source wins over this.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// An `order` line in the source wins over this.
    pub fn order(mut self, order: Order) -> Self {
        self.rest.order = Some(order);
        self
    }

    /// Stops `r` after this many rerolls of a die. The default is the iteration cap, or 5 in `d7`.
    pub fn max_reroll(mut self, rerolls: u32) -> Self {
        self.rest.max_reroll = Some(rerolls);
        self
    }

    /// Sets an input, with or without its `@`. This also declares a name that the source uses and
    /// does not define. Setting any other name is an error.
    pub fn input(mut self, name: &str, value: i64) -> Self {
        self.rest.inputs.push((bare(name).into(), value));
        self
    }

    /// Sets inputs from a character sheet, or any other list of which a program may use only a
    /// part. [`Options::input`] wins over it.
    ///
    /// An entry that is no whole number has an `Err` that says what it holds. Using it is an error.
    ///
    /// ```
    /// let sheet = [("str", Ok(3)), ("dex", Ok(1)), ("name", Err("\"Mira\"".into()))];
    /// let options = dicevm::Options::new().sheet(sheet);
    /// assert!(options.compile("d20 + @str")?.inputs().eq([("str", 3)]));
    /// assert!(options.compile("d20 + @name").unwrap_err().to_string().contains("Mira"));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn sheet(
        mut self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, Result<i64, String>)>,
    ) -> Self {
        let entries = entries.into_iter().map(|(name, value)| (bare(name.as_ref()).into(), value));
        self.rest.sheet = Some(Arc::new(entries.collect()));
        self
    }

    /// Reports only the outputs that are named this way. The others are still rolled.
    pub fn only(mut self, label: &str) -> Self {
        self.rest.only.push(label.into());
        self
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.rest.limits = limits;
        self
    }

    /// Compiles a roll or a whole program.
    pub fn compile(&self, source: &str) -> Result<Program, Error> {
        Program::compile(source, self.for_compiler())
    }

    /// The source as a program in `standard` that has the same odds. What `standard` cannot say is
    /// an error with the code `untranslatable`.
    ///
    /// An attribute or a prompt becomes a name, with `_` for what a name cannot hold. It gets an
    /// `input` line if it has a value, and otherwise stays unset.
    ///
    /// ```
    /// use dicevm::{Dialect, Options};
    ///
    /// let roll20 = Options::new().dialect(Dialect::Roll20);
    /// assert_eq!(roll20.translate("/r 3d6>4 + @{dex-mod}")?, "3d6>=4 + @dex_mod");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn translate(&self, source: &str) -> Result<String, Error> {
        compiler::translate(source, &self.for_compiler())
            .map_err(|errors| Error::new(&source.into(), errors))
    }

    pub(crate) fn for_compiler(&self) -> compiler::Options {
        compiler::Options { dialect: self.dialect.unwrap_or_default(), ..self.rest.clone() }
    }

    /// Loads the bytes of a `.dicec` file. Inputs, limits and [`Options::only`] apply. The dialect,
    /// the order and the reroll limit are the file's, and asking for others is an error.
    ///
    /// The stored code is verified, and runs with nothing compiled; see [`Program::check_source`].
    /// The source is compiled at once only if the file has another version of code, or if these
    /// options would change the code.
    pub fn load(&self, bytes: &[u8]) -> Result<Program, Error> {
        let limits = self.rest.limits;
        let container = Container::open(bytes, &limits).map_err(refusal)?;
        let mut stored =
            decode_options(container.options).ok_or_else(|| refusal(LoadError::Malformed))?;
        stored.limits = limits;
        self.refuse_other_meaning(&stored)?;

        let same_outputs = self.rest.only.is_empty() || self.rest.only == stored.only;
        let mut program = if same_outputs && container.has_code_for(&limits).map_err(refusal)? {
            let (code, annotations) = container.program(limits).map_err(refusal)?;
            Program::loaded(LoadedFile::new(container.source, stored, code, annotations))
        } else {
            if !same_outputs {
                stored.only.clone_from(&self.rest.only);
            }
            Program::compile(container.source, stored)?
        };
        self.set_inputs_from_sheet(&mut program)?;
        for (name, value) in &self.rest.inputs {
            program.set_input(name, *value)?;
        }
        Ok(program)
    }

    fn set_inputs_from_sheet(&self, program: &mut Program) -> Result<(), Error> {
        let Some(sheet) = &self.rest.sheet else { return Ok(()) };
        let is_set = |name: &str| self.rest.inputs.iter().any(|(set, _)| set == name);
        let values = program.inputs().map(|(name, stored)| match sheet.get(name) {
            Some(Ok(value)) => Ok(*value),
            Some(Err(held)) if !is_set(name) => {
                Err(program.error(compiler::Diagnostic::bad_sheet_entry(name, held, None)))
            }
            Some(Err(_)) | None => Ok(stored),
        });
        program.inputs = values.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn refuse_other_meaning(&self, stored: &compiler::Options) -> Result<(), Error> {
        let differs = self.dialect.is_some_and(|dialect| dialect != stored.dialect)
            || self.rest.order.as_ref().is_some_and(|order| stored.order.as_ref() != Some(order))
            || self.rest.max_reroll.is_some_and(|rerolls| stored.max_reroll != Some(rerolls));
        if differs {
            let message = "the file was compiled with another dialect, order or reroll limit";
            return Err(Error::placeless(
                Code::BadFile,
                message,
                "leave the option out, or compile the source again",
            ));
        }
        Ok(())
    }
}
