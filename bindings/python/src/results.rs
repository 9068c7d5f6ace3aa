//! Exact odds, the reports of simulations, and their outputs.

use std::mem::take;

use dicevm::{Distribution, Error, Histogram, Summary};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::to_exception;
use crate::value::{self, dict_by_value};

#[pyclass(frozen, eq, module = "dicevm._native")]
#[derive(PartialEq)]
pub struct Odds(pub dicevm::Odds);

#[pymethods]
impl Odds {
    fn inputs(&self) -> Vec<(&str, i64)> {
        self.0.inputs().collect()
    }

    fn given(&self) -> f64 {
        self.0.given()
    }

    fn capped(&self) -> f64 {
        self.0.capped()
    }

    fn outputs(&self, py: Python<'_>) -> Vec<Output> {
        py.detach(|| self.0.outputs().iter().map(Output::calculated).collect())
    }

    /// How many values its outputs have together.
    fn size(&self) -> usize {
        self.0.outputs().iter().map(|output| output.pmf().len()).sum()
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| value::json(&self.0))
    }
}

#[pyclass(frozen, eq, module = "dicevm._native")]
#[derive(PartialEq)]
pub struct Report(pub dicevm::Report);

#[pymethods]
impl Report {
    fn inputs(&self) -> Vec<(&str, i64)> {
        self.0.inputs().collect()
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn trials(&self) -> u64 {
        self.0.trials()
    }

    fn attempts(&self) -> u64 {
        self.0.attempts()
    }

    fn capped(&self) -> u64 {
        self.0.capped()
    }

    fn outputs(&self, py: Python<'_>) -> Vec<Output> {
        py.detach(|| self.0.outputs().iter().map(Output::simulated).collect())
    }

    /// How many values its outputs have together.
    fn size(&self) -> usize {
        self.0.outputs().iter().map(|output| output.counts().len()).sum()
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| value::json(&self.0))
    }

    /// Shards bring it back from other processes.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py)?,)))
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, json: &str) -> PyResult<Self> {
        let report = py.detach(|| serde_json::from_str(json));
        report.map(Self).map_err(|error| to_exception(Error::bad_file(error.to_string())))
    }
}

#[pyclass(module = "dicevm._native")]
#[derive(Default)]
pub struct Merger(dicevm::unstable::Merger);

#[pymethods]
impl Merger {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, py: Python<'_>, shard: &Report) -> PyResult<()> {
        py.detach(|| self.0.add(shard.0.clone())).map_err(to_exception)
    }

    fn finish(&mut self) -> PyResult<Report> {
        take(&mut self.0).finish().map(Report).map_err(to_exception)
    }
}

/// One output of some odds or of a report.
#[pyclass(frozen, module = "dicevm._native")]
pub struct Output {
    summary: Summary,
    origin: Origin,
}

enum Origin {
    Calculated(Distribution),
    Simulated(Histogram),
}

impl Output {
    fn calculated(output: &Distribution) -> Self {
        Self { summary: output.summary(), origin: Origin::Calculated(output.clone()) }
    }

    fn simulated(output: &Histogram) -> Self {
        Self { summary: output.summary(), origin: Origin::Simulated(output.clone()) }
    }
}

#[pymethods]
impl Output {
    fn name(&self) -> Option<&str> {
        match &self.origin {
            Origin::Calculated(output) => output.name(),
            Origin::Simulated(output) => output.name(),
        }
    }

    fn title(&self) -> &str {
        match &self.origin {
            Origin::Calculated(output) => output.title(),
            Origin::Simulated(output) => output.title(),
        }
    }

    fn is_text(&self) -> bool {
        self.summary.is_text()
    }

    fn mean(&self) -> f64 {
        self.summary.mean()
    }

    fn variance(&self) -> f64 {
        self.summary.variance()
    }

    fn standard_deviation(&self) -> f64 {
        self.summary.standard_deviation()
    }

    fn margin_of_error(&self) -> Option<f64> {
        self.summary.margin_of_error()
    }

    fn min<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        value::optional(py, self.summary.min())
    }

    fn max<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        value::optional(py, self.summary.max())
    }

    fn bin_width<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        value::optional(py, self.summary.bin_width())
    }

    fn quantile<'py>(&self, py: Python<'py>, share: f64) -> PyResult<Option<Bound<'py, PyAny>>> {
        value::optional(py, self.summary.quantile(share))
    }

    fn at_least(&self, bound: f64) -> f64 {
        self.summary.at_least(bound)
    }

    fn at_most(&self, bound: f64) -> f64 {
        self.summary.at_most(bound)
    }

    fn pmf<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        dict_by_value(py, self.summary.pmf().iter().cloned())
    }

    /// `None` for odds.
    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Origin::Simulated(output) = &self.origin else { return Ok(None) };
        dict_by_value(py, output.counts()).map(Some)
    }

    /// Each chance as a text such as `1/216`. It is `None` unless these are odds in fractions.
    fn fractions<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Origin::Calculated(output) = &self.origin else { return Ok(None) };
        output.fractions().map(|fractions| dict_by_value(py, fractions)).transpose()
    }

    /// As [`Output::fractions`], for the chance of a range that includes its ends.
    fn fraction_within(&self, py: Python<'_>, low: f64, high: f64) -> Option<String> {
        let Origin::Calculated(output) = &self.origin else { return None };
        py.detach(|| output.fraction_within(low..=high))
    }
}
