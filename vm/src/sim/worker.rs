//! Runs one chunk of trials, on whichever interpreter the plan allows.

use std::iter::repeat;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::Tallied;
use super::tally::{MAX_DISTINCT_IN_ALL, Tally};
use crate::batch::{Collector, Host, OutputColumn, Plan, Runner, SimdLevel, Values, first_word};
use crate::word::Word;
use crate::{Fault, Machine, Output, Program, Random, RunError, Xoshiro256PlusPlus};

/// What a job does with the outputs of its trials.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub counts: bool,
    pub samples: bool,
}

/// What one thread has found.
pub(super) struct Findings {
    simd: SimdLevel,
    counts_values: bool,
    tallies: Vec<Tally>,
    attempts: u64,
    capped: u64,
    /// The current chunk's words, if they are wanted.
    pub samples: Option<Vec<Vec<Word>>>,
    /// The sum of [`Tally::sparse_len`].
    sparse_len: usize,
}

impl Findings {
    pub fn new(program: &Program, plan: Option<&Plan>, simd: SimdLevel, wanted: Wanted) -> Self {
        let outputs = program.outputs();
        let columns = plan.into_iter().flat_map(Plan::outputs).chain(repeat(OutputColumn::UNKNOWN));
        let tally =
            |(output, column): (&Output, _)| Tally::new(output.kind, column, simd, outputs.len());
        Self {
            simd,
            counts_values: wanted.counts,
            tallies: outputs.iter().zip(columns).map(tally).collect(),
            attempts: 0,
            capped: 0,
            samples: wanted.samples.then(|| vec![Vec::new(); outputs.len()]),
            sparse_len: 0,
        }
    }

    pub fn finish(self) -> Tallied {
        let Self { tallies, attempts, capped, .. } = self;
        Tallied { outputs: tallies.into_iter().map(Tally::finish).collect(), attempts, capped }
    }

    /// Counts, unless no counts are wanted or there are too many distinct values already.
    #[inline(always)]
    fn count(&mut self, output: usize, add: impl FnOnce(&mut Tally)) {
        if self.counts_values && !self.is_full() {
            let tally = &mut self.tallies[output];
            self.sparse_len -= tally.sparse_len();
            add(tally);
            self.sparse_len += tally.sparse_len();
        }
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.sparse_len > MAX_DISTINCT_IN_ALL
    }
}

impl Collector for Findings {
    fn count_capped(&mut self, trials: usize) {
        self.capped += trials as u64;
    }

    fn count_attempts(&mut self, attempts: usize) {
        self.attempts += attempts as u64;
    }

    fn collect(&mut self, output: usize, values: Values<'_>) {
        self.count(output, |tally| tally.add_block(values));
        if let Some(samples) = &mut self.samples {
            values.append_words(self.simd, self.tallies[output].table(), &mut samples[output]);
        }
    }
}

pub(super) enum Engine<'a> {
    Batch(&'a Plan, Box<Runner>),
    Scalar(&'a Program, Box<Machine>),
}

impl<'a> Engine<'a> {
    pub fn new(
        program: &'a Program,
        inputs: &[i64],
        plan: Option<&'a Plan>,
        simd: SimdLevel,
    ) -> Self {
        match plan {
            Some(plan) => Self::Batch(plan, Runner::new(plan, simd).into()),
            None => {
                let mut machine = Machine::new(program);
                machine.inputs_mut().copy_from_slice(inputs);
                Self::Scalar(program, machine.into())
            }
        }
    }

    /// Runs the first `trials` trials of a chunk, or fewer if cancelled.
    pub fn run_chunk(
        &mut self,
        seed: u64,
        chunk: u64,
        trials: u64,
        cancel: &AtomicBool,
        findings: &mut Findings,
    ) -> Result<(), RunError> {
        let (words, trials) = (&mut seed_words(seed, chunk), trials as usize);
        match self {
            Self::Batch(plan, runner) => {
                run_blocks(runner, words, trials, &mut Host { plan, collector: findings, cancel })
            }
            Self::Scalar(program, machine) => {
                run_trials(program, machine, words, trials, cancel, findings)
            }
        }?;
        if findings.is_full() { Err(too_many_values()) } else { Ok(()) }
    }
}

/// The words that seed a chunk's generators. Each chunk has its own stretch of one SplitMix64
/// sequence, so no two chunks start from the same word.
pub(super) fn seed_words(seed: u64, chunk: u64) -> SplitMix64 {
    /// What SplitMix64 adds to its state for each word, so adding a multiple skips ahead.
    const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;
    const WORDS_PER_CHUNK: u64 = 64;
    let start = SplitMix64::seed_from_u64(seed).next_u64();
    SplitMix64::seed_from_u64(start.wrapping_add((chunk * WORDS_PER_CHUNK).wrapping_mul(INCREMENT)))
}

fn run_blocks(
    runner: &mut Runner,
    words: &mut SplitMix64,
    trials: usize,
    host: &mut Host,
) -> Result<(), RunError> {
    runner.seed(words);
    for start in (0..trials).step_by(host.plan.block) {
        if host.cancel.load(Relaxed) {
            break;
        }
        runner.run(host, host.plan.block.min(trials - start))?;
    }
    Ok(())
}

fn run_trials(
    program: &Program,
    machine: &mut Machine,
    words: &mut SplitMix64,
    trials: usize,
    cancel: &AtomicBool,
    findings: &mut Findings,
) -> Result<(), RunError> {
    let source = &mut Random(Xoshiro256PlusPlus::from_rng(words));
    for _ in 0..trials {
        if cancel.load(Relaxed) || findings.is_full() {
            break;
        }
        findings.attempts += 1;
        if !machine.attempt(source)? {
            continue;
        }
        findings.capped += u64::from(machine.loop_capped());
        for output in 0..findings.tallies.len() {
            let word = first_word(machine, program, output)?;
            findings.count(output, |tally| tally.add_word(word));
            if let Some(samples) = &mut findings.samples {
                samples[output].push(word);
            }
        }
    }
    Ok(())
}

pub(super) fn too_many_values() -> RunError {
    Fault::TooManyValues { limit: MAX_DISTINCT_IN_ALL }.at(0)
}
