//! A compiled program, and each way to run it.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use dicevm::unstable::{array_dtype, fill_array};
use dicevm::{Simulation, Sweep};
use numpy::PyReadwriteArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::background;
use crate::error::{to_exception, warning};
use crate::options::LimitChanges;
use crate::results::{Odds, Report};
use crate::roll::{Roll, Roller};

/// Each input's name and value.
pub type Inputs = Vec<(String, i64)>;

static PROCESSORS: LazyLock<usize> =
    LazyLock::new(|| available_parallelism().map_or(1, usize::from));

#[pyclass(frozen, module = "dicevm._native")]
pub struct Program {
    pub compiled: dicevm::Program,
    /// A `.dicec` file holds no limits, so a pickle needs these beside its bytes.
    pub limits: LimitChanges,
}

#[pymethods]
impl Program {
    fn source(&self) -> &str {
        self.compiled.source()
    }

    fn inputs(&self) -> Vec<(&str, i64)> {
        self.compiled.inputs().collect()
    }

    fn limits(&self) -> LimitChanges {
        self.limits.clone()
    }

    fn warning(&self) -> PyResult<Option<PyErr>> {
        warning(&self.compiled)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.compiled.to_bytes()
    }

    /// Shards take it to other processes.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let restore = py.import("dicevm._native")?.getattr("restore")?;
        (restore, (self.to_bytes(), self.limits())).into_bound_py_any(py)
    }

    fn with_inputs(&self, inputs: Inputs) -> PyResult<Self> {
        let mut compiled = self.compiled.clone();
        for (name, value) in inputs {
            compiled = compiled.with_input(&name, value).map_err(to_exception)?;
        }
        Ok(self.with_same_limits(compiled))
    }

    /// The names of the swept inputs, and the program with each setting of them.
    fn settings(&self, swept: Vec<(String, Vec<i64>)>) -> PyResult<(Vec<String>, Vec<Self>)> {
        let sweep = Sweep::new(swept).map_err(to_exception)?;
        let programs = sweep.programs(&self.compiled).map_err(to_exception)?;
        let programs = programs.map(|(compiled, _)| self.with_same_limits(compiled)).collect();
        Ok((sweep.names().map(String::from).collect(), programs))
    }

    fn roller(&self, seed: u64) -> Roller {
        Roller(self.compiled.roller(seed))
    }

    fn roll(&self, py: Python<'_>, seed: u64) -> PyResult<Roll> {
        py.detach(|| self.compiled.roller(seed).roll()).map(Roll).map_err(to_exception)
    }

    fn replay(&self, py: Python<'_>, faces: Vec<i64>) -> PyResult<Roll> {
        let mut replay = self.compiled.replay(faces);
        let roll = py.detach(|| replay.roll()).map_err(to_exception)?;
        replay.finish().map_err(to_exception)?;
        Ok(Roll(roll))
    }

    fn odds(&self, py: Python<'_>, exact: bool) -> PyResult<Odds> {
        background::run(py, None, |status| {
            let calculation = self.compiled.odds().cancel_on(&status.cancel);
            let calculation = if exact { calculation.fractions() } else { calculation };
            calculation.run().map(Odds)
        })
    }

    /// `shard` is an index, from 1, and the number of shards.
    fn simulate(
        &self,
        py: Python<'_>,
        trials: u64,
        seed: u64,
        threads: Option<usize>,
        shard: Option<(u64, u64)>,
        poll: Option<Py<PyAny>>,
    ) -> PyResult<Report> {
        self.run_simulation(py, seed, threads, poll, |simulation| match shard {
            Some((index, count)) => simulation.shard(index, count).run(trials).map(Report),
            None => simulation.run(trials).map(Report),
        })
    }

    fn dtype(&self) -> String {
        array_dtype(&self.compiled)
    }

    /// Fills the bytes of an array that has the program's `dtype`.
    fn fill(
        &self,
        py: Python<'_>,
        mut array: PyReadwriteArray1<'_, u8>,
        seed: u64,
        threads: Option<usize>,
        poll: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let bytes = array.as_slice_mut()?;
        self.run_simulation(py, seed, threads, poll, |simulation| fill_array(&simulation, bytes))?;
        Ok(())
    }
}

impl Program {
    fn with_same_limits(&self, compiled: dicevm::Program) -> Self {
        Self { compiled, limits: self.limits() }
    }

    fn run_simulation<T: Send>(
        &self,
        py: Python<'_>,
        seed: u64,
        threads: Option<usize>,
        poll: Option<Py<PyAny>>,
        run: impl FnOnce(Simulation<'_>) -> Result<T, dicevm::Error> + Send,
    ) -> PyResult<T> {
        // The library's default is rayon's global pool, whose threads a forked child would wait for
        // in vain. More threads than processors gain nothing, and each has counts of its own.
        let threads = threads.unwrap_or(usize::MAX).min(*PROCESSORS);
        background::run(py, poll.as_ref(), |status| {
            let simulation = self.compiled.simulation().seed(seed).threads(threads);
            run(simulation.cancel_on(&status.cancel).on_progress(&|done| status.set_done(done)))
        })
    }
}
