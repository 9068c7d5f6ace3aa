//! The library's values as Python objects.

use dicevm::Value;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyNotImplementedError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::Serialize;

pub fn object<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Integer(integer) => integer.into_bound_py_any(py),
        Value::Real(real) => real.into_bound_py_any(py),
        Value::Boolean(boolean) => boolean.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(entries) => list(py, entries).map(Bound::into_any),
        other => Err(PyNotImplementedError::new_err(format!("{other:?} has no Python type"))),
    }
}

pub fn optional(py: Python<'_>, value: Option<Value>) -> PyResult<Option<Bound<'_, PyAny>>> {
    value.map(|value| object(py, &value)).transpose()
}

pub fn list<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyList>> {
    let objects: PyResult<Vec<_>> = values.iter().map(|value| object(py, value)).collect();
    PyList::new(py, objects?)
}

pub fn dict_by_value<'py>(
    py: Python<'py>,
    entries: impl Iterator<Item = (Value, impl IntoPyObject<'py>)>,
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (value, entry) in entries {
        py.check_signals()?;
        dict.set_item(object(py, &value)?, entry)?;
    }
    Ok(dict)
}

pub fn json(data: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(data).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// It goes through the text, so that it is just what a script would read from the command line.
pub fn parsed_json<'py>(
    py: Python<'py>,
    data: &(impl Serialize + Sync),
) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (py.detach(|| json(data))?,))
}
