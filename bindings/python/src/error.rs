//! The library's errors and warnings as Python exceptions.

use dicevm::unstable::reword_hints;
use dicevm::{Diagnostic, Error, Program, SourceText};
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::value::parsed_json;

import_exception!(dicevm._errors, DiceError);
import_exception!(dicevm._errors, DiceWarning);

/// What a report calls the source, as the command line does.
const SOURCE_NAME: &str = "roll";

pub fn to_exception(mut error: Error) -> PyErr {
    reword_hints(error.diagnostics_mut(), advice);
    let arguments = exception_arguments(&error.source_text(SOURCE_NAME), error.diagnostics());
    match arguments {
        Ok(arguments) => DiceError::new_err(arguments),
        Err(failure) => failure,
    }
}

/// One warning for all those of a program, if it has any.
pub fn warning(program: &Program) -> PyResult<Option<PyErr>> {
    let mut diagnostics = program.warnings().to_vec();
    if diagnostics.is_empty() {
        return Ok(None);
    }
    reword_hints(&mut diagnostics, advice);
    let source = SourceText::new(SOURCE_NAME, program.source());
    Ok(Some(DiceWarning::new_err(exception_arguments(&source, &diagnostics)?)))
}

/// The error for an argument that has the right type and a wrong value.
#[pyfunction]
pub fn bad_setting(message: String) -> PyErr {
    to_exception(Error::bad_setting(message))
}

/// The error for a limit that the package itself enforces.
#[pyfunction]
pub fn past_limit(message: String) -> PyErr {
    to_exception(Error::limit(message))
}

/// The report, and the diagnostics as data.
fn exception_arguments(
    source: &SourceText<'_>,
    diagnostics: &[Diagnostic],
) -> PyResult<(String, Py<PyAny>)> {
    let report = source.render(diagnostics, false).trim_end().to_owned();
    let objects: Vec<_> = diagnostics.iter().map(|diagnostic| source.object(diagnostic)).collect();
    Python::attach(|py| Ok((report, parsed_json(py, &objects)?.unbind())))
}

/// The library's hints name no methods or arguments, so this adds Python's.
fn advice(remedy: &str, hint: &str) -> Option<String> {
    Some(match remedy {
        "set-input" => format!("{hint}, or give it with `inputs={{\"NAME\": VALUE}}`"),
        "select-outputs" => format!("{hint} with `compile(…, only=[…])`"),
        "raise-step-limit" => format!("{hint}; `limits={{\"steps\": N}}` sets the limit"),
        "compile" => "`Program.to_bytes` makes such bytes; `compile` takes source text".into(),
        "roll" => "`Program.roll` has no such bound".into(),
        "roll-totals" => "`Roller.totals` gives its totals".into(),
        "simulate" => "`Program.simulate` estimates the odds of any roll".into(),
        "calculate-odds" => "a roll gives one result; `Program.odds` gives every chance".into(),
        "use-floats" => {
            "leave out `exact=True`, or limit a loop's turns or a die's extra faces, as in `e6,3`"
                .into()
        }
        _ => return None,
    })
}
