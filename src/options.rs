//! Ways to compile and to load.

use dicevm_compiler as compiler;
use dicevm_compiler::Code;
use dicevm_vm::{Container, LoadError};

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

    pub(crate) fn for_compiler(&self) -> compiler::Options {
        compiler::Options { dialect: self.dialect.unwrap_or_default(), ..self.rest.clone() }
    }

    /// Loads the bytes of a `.dicec` file. Inputs, limits and [`Options::only`] apply. The dialect,
    /// the order and the reroll limit are the file's, and asking for others is an error.
    pub fn load(&self, bytes: &[u8]) -> Result<Program, Error> {
        let container = Container::open(bytes, &self.rest.limits).map_err(refusal)?;
        // The source is compiled again, for its text and its odds. Bad code is still a bad file.
        let widest = Limits::default().iterations.max(self.rest.limits.iterations);
        let mut verifying = self.rest.limits;
        verifying.iterations = widest;
        container.program(verifying).map_err(refusal)?;
        let mut stored =
            decode(&container.origin.options).ok_or_else(|| refusal(LoadError::Malformed))?;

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
        stored.limits = self.rest.limits;
        stored.inputs.extend_from_slice(&self.rest.inputs);
        if !self.rest.only.is_empty() {
            stored.only.clone_from(&self.rest.only);
        }
        Program::compile(&container.origin.source, stored)
    }
}

pub(crate) fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name)
}

fn refusal(error: LoadError) -> Error {
    let (code, hint) = match error {
        LoadError::Foreign => (
            Code::BadFile,
            "`dice compile` makes such files; source text needs a name that ends in `.dice`",
        ),
        LoadError::Newer(_) => {
            (Code::BadFile, "upgrade dicevm, or compile the source with this release")
        }
        LoadError::TooLarge(_) => (Code::Limit, "split the program into several files"),
        _ => (Code::BadFile, "copy the file again, or compile it again from its source"),
    };
    Error::placeless(code, error.to_string(), hint)
}

/// The options that a `.dicec` keeps, one a line.
pub(crate) fn encode<'a>(
    options: &compiler::Options,
    inputs: impl Iterator<Item = (&'a str, i64)>,
) -> String {
    let lines = [format!("dialect {}\n", options.dialect)].into_iter();
    lines
        .chain(options.order.iter().map(|order| format!("order {order}\n")))
        .chain(options.max_reroll.map(|rerolls| format!("max-reroll {rerolls}\n")))
        .chain(inputs.map(|(name, value)| format!("input {name} {value}\n")))
        .chain(options.only.iter().map(|label| format!("only {label}\n")))
        .collect()
}

fn decode(text: &str) -> Option<compiler::Options> {
    let mut options = compiler::Options::default();
    for line in text.lines() {
        match line.split_once(' ')? {
            ("dialect", name) => options.dialect = name.parse().ok()?,
            ("order", list) => options.order = Some(list.parse().ok()?),
            ("max-reroll", rerolls) => options.max_reroll = Some(rerolls.parse().ok()?),
            ("only", label) => options.only.push(label.into()),
            ("input", setting) => {
                let (name, value) = setting.split_once(' ')?;
                options.inputs.push((name.into(), value.parse().ok()?));
            }
            _ => return None,
        }
    }
    Some(options)
}
