//! Results as text, as SVG and as the columns of a table.
//!
//! Each function takes the results of every setting, and the names of the swept inputs if it needs
//! them. Without a sweep there is one setting, and no name.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering::Relaxed;

use dicevm::Error;
use dicevm::export::{Chart, Plot, Results, SweepTable};
use dicevm::unstable::{Cell, Tidy};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::background::{self, Status};
use crate::error::bad_setting;
use crate::results::{Odds, Report};
use crate::value;

#[derive(FromPyObject)]
pub enum AnyResults {
    Odds(Py<Odds>),
    Report(Py<Report>),
}

impl AnyResults {
    fn results(&self) -> Results {
        match self {
            Self::Odds(odds) => Results::from(&odds.get().0),
            Self::Report(report) => Results::from(&report.get().0),
        }
    }
}

/// What the command line prints.
#[pyfunction]
pub fn chart(py: Python<'_>, all: Vec<AnyResults>, swept: Vec<String>) -> PyResult<String> {
    write_text(py, |status, out| {
        if swept.is_empty() {
            return Chart::new().write(&all[0].results(), out);
        }
        let mut table = SweepTable::new(&swept);
        until_cancelled(&all, status).try_for_each(|results| table.add(&results))?;
        table.write(out)
    })
}

#[pyfunction]
pub fn svg(
    py: Python<'_>,
    all: Vec<AnyResults>,
    swept: Vec<String>,
    view: Option<&str>,
    title: Option<&str>,
) -> PyResult<String> {
    let mut plot = Plot::new(&swept);
    if let Some(view) = view {
        plot = plot.view(view.parse().map_err(bad_setting)?);
    }
    if let Some(title) = title {
        plot = plot.title(title);
    }
    write_text(py, |status, out| {
        until_cancelled(&all, status).try_for_each(|results| plot.add(&results))?;
        plot.write_svg(out)
    })
}

/// Each column's heading and cells. `parse_fraction` makes a `Fraction` of a text such as `1/216`.
#[pyfunction]
pub fn table<'py>(
    py: Python<'py>,
    all: Vec<AnyResults>,
    summary: bool,
    parse_fraction: Bound<'py, PyAny>,
) -> PyResult<Vec<(String, Bound<'py, PyList>)>> {
    let mut columns = Vec::new();
    for one in &all {
        let results = py.detach(|| one.results());
        let table = Tidy::new(&results, summary);
        if columns.is_empty() {
            columns.extend(table.headings().into_iter().map(|name| (name, PyList::empty(py))));
        }
        table.try_for_each_row(|row| {
            py.check_signals()?;
            for ((_, column), cell) in columns.iter().zip(row) {
                column.append(cell_object(cell, &parse_fraction)?)?;
            }
            PyResult::Ok(())
        })?;
    }
    Ok(columns)
}

fn cell_object<'py>(
    cell: &Cell,
    parse_fraction: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = parse_fraction.py();
    match cell {
        // With `None`, a column that has no other cells would not be one of numbers.
        Cell::Empty => f64::NAN.into_bound_py_any(py),
        Cell::Value(value) => value::object(py, value),
        Cell::Unsigned(number) => number.into_bound_py_any(py),
        Cell::Float(number) => number.into_bound_py_any(py),
        Cell::Fraction(fraction) => parse_fraction.call1((fraction,)),
    }
}

fn until_cancelled(all: &[AnyResults], status: &Status) -> impl Iterator<Item = Results> {
    all.iter().take_while(|_| !status.cancel.load(Relaxed)).map(AnyResults::results)
}

fn write_text(
    py: Python<'_>,
    write: impl FnOnce(&Status, &mut Vec<u8>) -> io::Result<()> + Send,
) -> PyResult<String> {
    let bytes = background::run(py, None, |status| {
        let mut bytes = Vec::new();
        write(status, &mut bytes).map(|()| bytes).map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => Error::limit(error.to_string()),
            _ => Error::bad_setting(error.to_string()),
        })
    })?;
    Ok(String::from_utf8(bytes)?)
}
