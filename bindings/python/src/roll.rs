//! Single rolls. These classes are public, so their comments are Python's docstrings.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::error::to_exception;
use crate::value;

/// Rolls a program again and again. Make one with `Program.roller`.
///
/// Totals and detailed rolls take the same faces from the generator, so they can be mixed freely.
/// Unlike `Program.roll`, it keeps the interpreter lock while it rolls.
#[pyclass(module = "dicevm")]
pub struct Roller(pub dicevm::Roller);

#[pymethods]
impl Roller {
    /// Roll, and give every die and the text.
    fn roll(&mut self) -> PyResult<Roll> {
        self.0.roll().map(Roll).map_err(to_exception)
    }

    /// Roll, and give only the first output. This is several times as fast as `roll`.
    fn total<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        value::object(py, self.0.total().map_err(to_exception)?)
    }

    /// Roll, and give a list of every output, in source order.
    fn totals<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        value::list(py, self.0.totals().map_err(to_exception)?)
    }
}

/// One trial, in full. `str` gives its text.
#[pyclass(frozen, eq, module = "dicevm")]
#[derive(PartialEq)]
pub struct Roll(pub dicevm::Roll);

#[pymethods]
impl Roll {
    /// The first output: an int, a float, a bool, a str, or a list for a repeat such as `6#4d6`.
    #[getter]
    fn total<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        value::object(py, self.0.outputs()[0].total())
    }

    /// Such as `4d6kh3+2: [1d, 2, 6, 6]+2 = 16`, with a line for each `let`, `var` and output.
    #[getter]
    fn text(&self) -> String {
        self.0.to_string()
    }

    /// A list of the outputs, in source order.
    #[getter]
    fn outputs(&self) -> Vec<Outcome> {
        self.0.outputs().iter().cloned().map(Outcome).collect()
    }

    /// Every face that was drawn, in order. `Program.replay` takes them.
    #[getter]
    fn faces(&self) -> &[i64] {
        self.0.faces()
    }

    /// The seed of its roller, or None for a replay.
    #[getter]
    fn seed(&self) -> Option<u64> {
        self.0.seed()
    }

    /// Whether a modifier or a `while` stopped at the iteration cap.
    #[getter]
    fn capped(&self) -> bool {
        self.0.is_capped()
    }

    /// The JSON of `dice roll`, with every die and its flags.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        value::parsed_json(py, &self.0)
    }

    fn __str__(&self) -> String {
        self.text()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Roll {}>", PyString::new(py, &self.text()).repr()?))
    }
}

/// What one output of a roll came to. `str` gives its text.
#[pyclass(frozen, eq, module = "dicevm")]
#[derive(PartialEq)]
pub struct Outcome(dicevm::Outcome);

#[pymethods]
impl Outcome {
    /// The label, or None.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The result, of one of the types that `Roll.total` has.
    #[getter]
    fn total<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        value::object(py, self.0.total())
    }

    /// Its line of the roll's text.
    #[getter]
    fn text(&self) -> &str {
        self.0.text()
    }

    fn __str__(&self) -> &str {
        self.text()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Outcome {}>", PyString::new(py, self.text()).repr()?))
    }
}
