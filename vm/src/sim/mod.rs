//! Simulation: many trials, on several threads, counted.
//!
//! Random streams belong to fixed chunks of trials, not to threads. So a seed gives the same counts
//! on any processor, any number of threads and any split into shards.
//!
//! A run of 40,000 trials has three chunks: two of 16,384 trials and one of 7,232. `schedule` hands
//! them to threads. For each, a `worker` seeds its generators from the seed and the chunk's number,
//! runs the trials, and adds each output's values to its thread's `tally`. At the end, the tallies
//! are added together.

mod bins;
mod blocks;
mod counts;
mod schedule;
mod tally;
mod threads;
mod worker;

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicBool;

pub use blocks::Blocks;
pub use counts::{Counts, MAX_DISTINCT};
pub use ethnum::I256;

use crate::batch::{MAX_BLOCK, SimdLevel};
use crate::word::Word;
use crate::{Program, RunError};

/// Trials that share their random streams. Shards are whole chunks.
pub const CHUNK: u64 = 2 * MAX_BLOCK as u64;

/// The most trials in one simulation: every count is then exact as a float, and no sum overflows.
pub const MAX_TRIALS: u64 = 1 << 53;

/// Takes the results of consecutive trials, as one column of words for each output. Only the trials
/// that are kept have any, so the columns may be empty.
pub type SampleCallback<'a> = &'a mut (dyn FnMut(&[Vec<Word>]) -> ControlFlow<()> + Send);

/// What a simulation has counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tallied {
    /// Of the trials that passed every `given`.
    pub outputs: Vec<Counts>,
    /// The trials that were started, kept or not.
    pub attempts: u64,
    /// The kept trials in which a `while` stopped at its cap.
    pub capped: u64,
}

impl Tallied {
    fn merge(self, other: Self) -> Self {
        let pairs = self.outputs.into_iter().zip(other.outputs);
        Self {
            outputs: pairs.map(|(own, other)| Counts::merge([own, other])).collect(),
            attempts: self.attempts + other.attempts,
            capped: self.capped + other.capped,
        }
    }
}

/// One simulation.
pub struct Job<'a> {
    pub program: &'a Program,
    pub inputs: &'a [i64],
    pub seed: u64,
    /// The trials to run, by number. The first must start a chunk.
    pub trials: Range<u64>,
    /// 0 for as many as rayon's current pool has. It is ignored without the feature `threads`.
    pub threads: usize,
    /// `None` runs the scalar VM even where the batch VM could run.
    pub simd: Option<SimdLevel>,
    /// Called now and then, from any thread, with the number of trials done.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
    /// Once set, the job ends early with what it has counted.
    pub cancel: Option<&'a AtomicBool>,
    /// Gets every trial, in order, on the calling thread. Breaking cancels the job.
    pub samples: Option<SampleCallback<'a>>,
    /// Whether to count the outputs' values. A caller that wants only the samples can save that work.
    pub counts_values: bool,
}

impl<'a> Job<'a> {
    pub fn new(program: &'a Program, inputs: &'a [i64], seed: u64, trials: u64) -> Self {
        Self {
            program,
            inputs,
            seed,
            trials: 0..trials,
            threads: 0,
            simd: Some(SimdLevel::best()),
            progress: None,
            cancel: None,
            samples: None,
            counts_values: true,
        }
    }

    /// The counts, or the error of the lowest chunk that fails.
    pub fn run(self) -> Result<Tallied, RunError> {
        schedule::run(self)
    }
}

/// The trials that shard `index` (from 0) of `shards` runs.
pub fn shard(trials: u64, index: u64, shards: u64) -> Range<u64> {
    let start = |index: u64| {
        let chunk = u128::from(trials.div_ceil(CHUNK)) * u128::from(index) / u128::from(shards);
        trials.min(chunk as u64 * CHUNK)
    };
    start(index)..start(index + 1)
}
