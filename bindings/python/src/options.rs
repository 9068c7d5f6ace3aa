//! Compiling and loading, with their options.

use dicevm::unstable::set_limit;
use dicevm::{Limits, Options};
use pyo3::prelude::*;

use crate::error::{bad_setting, to_exception};
use crate::program::{Inputs, Program};

/// Each limit's name and its new value.
pub type LimitChanges = Vec<(String, u64)>;

/// The limits that bound memory can be raised to so many times their defaults.
const MAX_MEMORY_FACTOR: usize = 10;

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are those of `dicevm.compile`")]
pub fn compile(
    py: Python<'_>,
    source: &str,
    dialect: &str,
    order: Option<&str>,
    max_reroll: Option<u32>,
    only: Vec<String>,
    inputs: Inputs,
    limits: LimitChanges,
) -> PyResult<Program> {
    let mut options = options(inputs, &limits)?.dialect(dialect.parse().map_err(bad_setting)?);
    if let Some(order) = order {
        options = options.order(order.parse().map_err(bad_setting)?);
    }
    if let Some(rerolls) = max_reroll {
        options = options.max_reroll(rerolls);
    }
    for label in &only {
        options = options.only(label);
    }
    let compiled = py.detach(|| options.compile(source)).map_err(to_exception)?;
    Ok(Program { compiled, limits })
}

#[pyfunction]
pub fn load(
    py: Python<'_>,
    data: &[u8],
    inputs: Inputs,
    limits: LimitChanges,
) -> PyResult<Program> {
    let options = options(inputs, &limits)?;
    let compiled = py.detach(|| options.load(data)).map_err(to_exception)?;
    Ok(Program { compiled, limits })
}

/// Loads a program from a pickle.
#[pyfunction]
pub fn restore(py: Python<'_>, data: &[u8], mut limits: LimitChanges) -> PyResult<Program> {
    // That limit is for files from elsewhere, and must not refuse a program its own bytes.
    limits.retain(|(name, _)| name != "file_bytes");
    limits.push(("file_bytes".into(), data.len() as u64));
    load(py, data, Vec::new(), limits)
}

fn options(inputs: Inputs, changes: &LimitChanges) -> PyResult<Options> {
    let mut limits = Limits::default();
    for (name, value) in changes {
        set_limit(&mut limits, name, *value, MAX_MEMORY_FACTOR).map_err(to_exception)?;
    }
    let options = Options::new().limits(limits);
    Ok(inputs.iter().fold(options, |options, (name, value)| options.input(name, *value)))
}
