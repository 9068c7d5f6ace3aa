//! A program that was loaded from a `.dicec` file, and whose source may never need compiling.
//!
//! The file's source is the promise, and its code is what runs. Totals and simulations need only
//! the code. The text of a roll, the odds and the place of an error need the source to be compiled,
//! and that has to give the stored code again, or they would describe some other program.

use std::sync::{Arc, OnceLock};

use dicevm_compiler::{self as compiler, Code, Remedy};
use dicevm_vm::{Annotations, LoadError};

use crate::Error;
use crate::compilation::Compilation;

#[derive(Debug)]
pub(crate) struct LoadedFile {
    pub source: Arc<str>,
    pub options: compiler::Options,
    pub code: dicevm_vm::Program,
    pub annotations: Annotations,
    compilation: OnceLock<Option<Arc<Compilation>>>,
}

impl LoadedFile {
    pub fn new(
        source: &str,
        options: compiler::Options,
        code: dicevm_vm::Program,
        annotations: Annotations,
    ) -> Self {
        Self { source: source.into(), options, code, annotations, compilation: OnceLock::new() }
    }

    /// Compiles the source on the first call.
    pub fn compilation(&self) -> Result<&Arc<Compilation>, Error> {
        let compile = || {
            let compilation = Compilation::new(self.source.clone(), self.options.clone()).ok()?;
            // Only the titles are compared, since a later release may warn of more.
            let matches = compilation.compiled.program == self.code
                && compilation.annotations().titles == self.annotations.titles;
            matches.then_some(compilation)
        };
        self.compilation.get_or_init(compile).as_ref().ok_or_else(|| {
            let message = "the file is damaged: its code is not that of its source";
            Error::placeless(Code::BadFile, message, DAMAGE_HINT)
        })
    }
}

const DAMAGE_HINT: &str = "copy the file again, or compile it again from its source";

pub(crate) fn refusal(error: LoadError) -> Error {
    let refuse = |code, hint| Error::placeless(code, error.to_string(), hint);
    match error {
        LoadError::Foreign => refuse(Code::BadFile, "source text has to be compiled, not loaded")
            .remedy(Remedy::Compile),
        LoadError::Newer(_) => {
            refuse(Code::BadFile, "upgrade dicevm, or compile the source with this release")
        }
        LoadError::TooLarge(_) => refuse(Code::Limit, "split the program into several files"),
        LoadError::Truncated
        | LoadError::Checksum
        | LoadError::Malformed
        | LoadError::OtherCode
        | LoadError::Invalid(_) => refuse(Code::BadFile, DAMAGE_HINT),
    }
}

/// The options that a `.dicec` keeps, one a line.
pub(crate) fn encode_options<'a>(
    options: &compiler::Options,
    inputs: impl Iterator<Item = (&'a str, i64)>,
) -> String {
    let mut text = format!("dialect {}\n", options.dialect);
    if let Some(order) = &options.order {
        text += &format!("order {order}\n");
    }
    if let Some(rerolls) = options.max_reroll {
        text += &format!("max-reroll {rerolls}\n");
    }
    for (name, value) in inputs {
        text += &format!("input {name} {value}\n");
    }
    for label in &options.only {
        text += &format!("only {label}\n");
    }
    text
}

pub(crate) fn decode_options(text: &str) -> Option<compiler::Options> {
    let mut options = compiler::Options::default();
    // Most files have only this line, and splitting lines would be a tenth of their loading.
    let lone_dialect = text.strip_prefix("dialect ").and_then(|rest| rest.strip_suffix('\n'));
    if lone_dialect == Some(options.dialect.name()) {
        return Some(options);
    }
    for line in text.lines() {
        if let Some(name) = line.strip_prefix("dialect ") {
            options.dialect = name.parse().ok()?;
        } else if let Some(list) = line.strip_prefix("order ") {
            options.order = Some(list.parse().ok()?);
        } else if let Some(rerolls) = line.strip_prefix("max-reroll ") {
            options.max_reroll = Some(rerolls.parse().ok()?);
        } else if let Some(label) = line.strip_prefix("only ") {
            options.only.push(label.into());
        } else {
            // The name of a prompt may have spaces in it.
            let (name, value) = line.strip_prefix("input ")?.rsplit_once(' ')?;
            options.inputs.push((name.into(), value.parse().ok()?));
        }
    }
    Some(options)
}
