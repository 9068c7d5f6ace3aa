//! The lines of a prompt, which share their definitions.
//!
//! A *sitting* keeps the text of each `def` and `input` that it has been given. A line is compiled as
//! a program of its own, with the definitions that it needs pasted in. So it rolls just as a file
//! would, and costs nothing for the definitions that it does not use:
//!
//! ```text
//! line                     what is compiled
//! input @str = 3           nothing; it is checked and kept
//! def @hit = d20 + @str    nothing; it is checked with `input @str = 3`, and kept
//! 2d6                      2d6
//! @hit >= 15               input @str = 3; def @hit = d20 + @str; @hit >= 15
//! ```
//!
//! A new definition of a name replaces the old one, for all that use it.

mod definitions;
mod pasted;

use std::sync::Arc;

use dicevm_compiler::syntax::{Statement, StatementKind};
use dicevm_compiler::{self as compiler, Analysis, Code, Span};

use self::definitions::{Definition, Definitions, Uses};
use self::pasted::Pasted;
use crate::program::bare;
use crate::{Diagnostic, Error, Options, Order, Program};

/// The definitions and the settings that the lines so far have left.
#[derive(Debug, Clone)]
pub struct Sitting {
    options: compiler::Options,
    /// The order of modifiers that it was started with, which a `dialect` line goes back to.
    first_order: Option<Order>,
    definitions: Definitions,
}

/// A line that has no errors.
#[derive(Debug)]
pub struct Entered {
    /// `None` if it holds only definitions and settings.
    pub program: Option<Program>,
    /// With their places in the line.
    pub warnings: Vec<Diagnostic>,
    pasted: Pasted,
}

impl Entered {
    /// An error of the program, with its places in the line.
    pub fn locate(&self, error: &Error) -> Error {
        self.pasted.error(error.diagnostics().iter().map(|one| one.0.clone()))
    }
}

impl Sitting {
    /// No line has to use the inputs that the options set.
    pub fn new(options: &Options) -> Self {
        let mut options = options.for_compiler();
        for (name, value) in std::mem::take(&mut options.inputs) {
            Arc::make_mut(options.sheet.get_or_insert_default()).insert(name, Ok(value));
        }
        let definitions = Definitions::new(options.limits.source_bytes);
        Self { first_order: options.order.clone(), options, definitions }
    }

    /// Takes the settings of a file, and its `def`s, `input`s and `let`s. Gives its warnings.
    pub fn read_file(&mut self, source: &str) -> Result<Vec<Diagnostic>, Error> {
        let analysis = Analysis::new(source, &checking(&self.options));
        if analysis.has_errors() {
            return Err(Error::new(&source.into(), analysis.diagnostics));
        }
        let is_kept =
            |kind: &StatementKind| lasts(kind) || matches!(kind, StatementKind::Let { .. });
        let new = Definition::all_in(source, &analysis, &Uses::of(&analysis), is_kept);
        self.definitions.add(new)?;
        self.take_settings(&analysis);
        let warnings = analysis.diagnostics.into_iter().filter(|one| one.code != Code::Unused);
        Ok(warnings.map(Diagnostic).collect())
    }

    /// Compiles the notation in a line, which begins at `start`. If it has no errors, its `def`s
    /// and `input`s are kept, and so are its settings unless it also rolls.
    pub fn enter(&mut self, line: &str, start: usize) -> Result<Entered, Error> {
        let text = &line[start..];
        let mut options = self.options.clone();
        // A `dialect` starts afresh, as at the top of a file. Nothing else could undo an `order`.
        if text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("dialect")) {
            options.order.clone_from(&self.first_order);
        }
        let alone = Analysis::trial(text, &options);
        let uses = Uses::of(&alone);
        let pasted = self.definitions.paste_into(line, start, &alone, &uses)?;
        forget_typed_inputs(&mut options, &alone);

        let statements = &alone.tree.statements;
        let only_defines = !statements.is_empty()
            && statements
                .iter()
                .all(|one| lasts(&one.kind) || matches!(one.kind, StatementKind::Setting));
        let (program, found) = if only_defines {
            (None, Analysis::new(pasted.source(), &checking(&options)).diagnostics)
        } else {
            let inner = |all: &[Diagnostic]| all.iter().map(|one| one.0.clone()).collect();
            match Program::compile(pasted.source(), options.clone()) {
                Ok(program) => (Some(program.clone()), inner(program.warnings())),
                Err(error) => (None, inner(error.diagnostics())),
            }
        };
        let new = Definition::all_in(text, &alone, &uses, lasts);
        let found = found.into_iter().map(|one| explain_at_prompt(one, &alone));
        let mut found = pasted.locate_all(found);
        // What is kept may be used by a later line.
        let is_kept = |span: Span| {
            new.binary_search_by_key(&span.range().start, |one| start + one.name_start).is_ok()
        };
        found.retain(|one| !(one.code == Code::Unused && one.span.is_some_and(is_kept)));
        if found.iter().any(compiler::Diagnostic::is_error) {
            return Err(Error::new(pasted.line(), found));
        }

        self.definitions.add(new)?;
        self.options.sheet = options.sheet;
        if only_defines {
            self.take_settings(&alone);
        }
        Ok(Entered { program, warnings: found.into_iter().map(Diagnostic).collect(), pasted })
    }

    /// What the editor features need to read the lines to come.
    pub fn options(&self) -> &compiler::Options {
        &self.options
    }

    /// All that a line can name, as a text that an editor can put before it.
    pub fn preamble(&self) -> String {
        self.definitions.all_text()
    }

    fn take_settings(&mut self, analysis: &Analysis) {
        self.options.dialect = analysis.tree.dialect;
        self.options.order.clone_from(&analysis.tree.order);
    }
}

/// An `input` that is typed at the prompt wins over what the sitting was started with.
fn forget_typed_inputs(options: &mut compiler::Options, line: &Analysis) {
    let Some(sheet) = &mut options.sheet else { return };
    for statement in &line.tree.statements {
        if let StatementKind::Input { name, .. } = &statement.kind
            && sheet.contains_key(bare(&name.text))
        {
            Arc::make_mut(sheet).remove(bare(&name.text));
        }
    }
}

fn lasts(statement: &StatementKind) -> bool {
    matches!(statement, StatementKind::Def { .. } | StatementKind::Input { .. })
}

/// As for an editor, the body of a `def` is checked even if nothing uses it yet.
fn checking(options: &compiler::Options) -> compiler::Options {
    compiler::Options { for_editor: true, ..options.clone() }
}

/// People expect a `let` to last, as it does at other prompts.
fn explain_at_prompt(diagnostic: compiler::Diagnostic, line: &Analysis) -> compiler::Diagnostic {
    let names_a_value =
        |one: &Statement| matches!(one.kind, StatementKind::Let { .. } | StatementKind::Var { .. });
    if diagnostic.code != Code::NothingToRoll || !line.tree.statements.iter().any(names_a_value) {
        return diagnostic;
    }
    diagnostic
        .hint("a `let` or a `var` ends with its line; `def` keeps a roll, and `input` a number")
}
