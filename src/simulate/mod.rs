//! Setting up a simulation, and running it.

mod fill;
#[cfg(feature = "serde")]
mod json;
mod kept;
mod merge;
mod report;
mod samples;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use dicevm_compiler::{Code, Remedy};
use dicevm_vm::batch::SimdLevel;
use dicevm_vm::sim::{Job, MAX_TRIALS, SampleCallback};
pub use merge::{Merger, SweepShards};
pub use report::{Histogram, Report};
pub use samples::{Sample, Samples};

use self::report::Shard;
use crate::{Error, Program};

const MAX_OUTPUTS: usize = 100_000;
const MAX_SAMPLED_OUTPUTS: usize = 1000;

/// A simulation that is being set up.
///
/// Within one release, a seed gives the same results on any processor, any number of threads and
/// any split into shards. They are not the rolls of [`Program::roller`], and a later release may
/// draw different ones.
#[derive(Clone)]
#[must_use]
pub struct Simulation<'a> {
    pub(crate) program: &'a Program,
    seed: Option<u64>,
    threads: usize,
    shard: Option<(u64, u64)>,
    simd: Option<SimdLevel>,
    progress: Option<&'a (dyn Fn(u64) + Sync)>,
    cancel: Option<&'a AtomicBool>,
}

impl Program {
    /// Sets up a simulation.
    pub fn simulation(&self) -> Simulation<'_> {
        Simulation::new(self)
    }
}

impl<'a> Simulation<'a> {
    fn new(program: &'a Program) -> Self {
        Self {
            program,
            seed: None,
            threads: 0,
            shard: None,
            simd: Some(SimdLevel::best()),
            progress: None,
            cancel: None,
        }
    }

    /// Without one, a fresh seed is chosen, and the report has it.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The default, 0, uses rayon's current pool, or for samples as many threads as that has. 1
    /// stays on the calling thread. If the system refuses some threads, the others do their work.
    ///
    /// Without the feature `threads`, every simulation stays on the calling thread.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Runs only part `index` (from 1) of `count`. It needs a seed; [`Report::merge`] joins the parts.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Some((index, count)), ..self }
    }

    /// Calls `progress` often, from any thread, with the number of trials done. Those that a `given`
    /// threw away count too.
    pub fn on_progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Ends the run soon after the flag is set, with a [partial](Report::is_partial) report.
    pub fn cancel_on(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// For tests and benchmarks. `None` keeps to the scalar VM.
    #[doc(hidden)]
    pub fn simd(self, simd: Option<SimdLevel>) -> Self {
        Self { simd, ..self }
    }

    /// How many trials [`Simulation::run`] would run: all of `trials`, or this shard's part. It is
    /// an error if the trials or the shard are out of range.
    pub fn share_of(&self, trials: u64) -> Result<u64, Error> {
        let shard = self.checked_shard(trials)?;
        Ok(shard.map_or(trials, Shard::len))
    }

    /// Runs from 1 to 2^53 trials, and counts each output's values. For a list, it counts the first
    /// entry. An error in any trial is the error of the whole run.
    ///
    /// With a `given`, `trials` is the number of [attempts](Report::attempts), and only those that it
    /// keeps are counted.
    pub fn run(&self, trials: u64) -> Result<Report, Error> {
        self.run_job(trials, None)
    }

    /// Like [`Simulation::run`], and passes every counted trial to `on_samples`, in order, a batch
    /// at a time. It runs on the calling thread, and may itself use rayon. Breaking cancels the run.
    pub fn run_with_samples(
        &self,
        trials: u64,
        mut on_samples: impl FnMut(Samples<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Report, Error> {
        let program = self.program.code();
        self.check_sampled_outputs()?;
        self.run_job(trials, Some(&mut |columns| on_samples(Samples { program, columns })))
    }

    /// As [`Simulation::run_with_samples`], without the work of counting.
    fn run_for_samples(&self, trials: u64, on_samples: SampleCallback<'_>) -> Result<(), Error> {
        self.check_sampled_outputs()?;
        let job = self.job(trials, self.checked_shard(trials)?);
        let job = Job { samples: Some(on_samples), counts_values: false, ..job };
        job.run().map(drop).map_err(|error| self.program.run_error(error))
    }

    fn check_sampled_outputs(&self) -> Result<(), Error> {
        self.check_outputs(MAX_SAMPLED_OUTPUTS, "samples are kept for")
    }

    fn check_outputs(&self, limit: usize, what: &str) -> Result<(), Error> {
        if self.program.output_names().len() <= limit {
            return Ok(());
        }
        let message = format!("this passes the limit of {limit} outputs that {what}");
        Err(Error::placeless(Code::Limit, message, "choose some").remedy(Remedy::SelectOutputs))
    }

    fn checked_shard(&self, trials: u64) -> Result<Option<Shard>, Error> {
        let refuse = |message, hint| Err(Error::placeless(Code::BadSetting, message, hint));
        if !(1..=MAX_TRIALS).contains(&trials) {
            return refuse("the number of trials is out of range", "it is from 1 to 2^53");
        }
        let Some((index, count)) = self.shard else { return Ok(None) };
        if self.seed.is_none() {
            return refuse("a shard needs a seed", "give every shard the same one");
        }
        if !(1..=count).contains(&index) {
            return refuse("there is no such shard", "they are numbered from 1");
        }
        Ok(Some(Shard { index, count, total_trials: trials }))
    }

    fn run_job(&self, trials: u64, samples: Option<SampleCallback<'_>>) -> Result<Report, Error> {
        let shard = self.checked_shard(trials)?;
        self.check_outputs(MAX_OUTPUTS, "a simulation counts")?;
        // The cast shortens the callback's lifetime to that of the job.
        let samples = samples.map(|callback| callback as SampleCallback<'_>);
        let job = Job { samples, ..self.job(trials, shard) };
        let (seed, attempts) = (job.seed, job.trials.end - job.trials.start);
        let tallied = job.run().map_err(|error| self.program.run_error(error))?;
        Ok(Report::new(self.program, seed, attempts, shard, tallied))
    }

    fn job(&self, trials: u64, shard: Option<Shard>) -> Job<'a> {
        let seed = self.seed.unwrap_or_else(crate::random_seed);
        Job {
            trials: shard.map_or(0..trials, Shard::trials),
            threads: self.threads,
            simd: self.simd,
            progress: self.progress,
            cancel: self.cancel,
            ..Job::new(self.program.code(), &self.program.inputs, seed, trials)
        }
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Simulation");
        debug
            .field("seed", &self.seed)
            .field("threads", &self.threads)
            .field("shard", &self.shard)
            .finish_non_exhaustive()
    }
}
