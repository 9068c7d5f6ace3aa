//! Hands chunks to threads, and gathers what they count.
//!
//! When only counts are wanted, each thread claims the next chunks as soon as it is free. When
//! samples are wanted too, they have to arrive in order. So helpers take the chunks in rotation, and
//! the calling thread collects from each in turn and runs the callback. With two helpers, one runs
//! chunks 0, 2, 4 and the other 1, 3, 5.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread;

use super::tally::MAX_DISTINCT_IN_ALL;
use super::threads::Threads;
use super::worker::{Engine, Findings, Wanted, too_many_values};
use super::{CHUNK, Counts, Job, SampleCallback, Tallied};
use crate::batch::{Plan, SimdLevel};
use crate::word::Word;
use crate::{Program, RunError};

/// The most chunks that a thread claims at once. The batch VM is so quick with a chunk that threads
/// would otherwise contend for the counter. Claims shrink near the end, so that all finish together.
const MAX_CLAIM: u64 = 32;

/// A helper that may run this many chunks ahead of the callback seldom waits.
const CHUNKS_AHEAD: usize = 4;

/// With many outputs that would take much memory, so the columns that wait are limited too.
const SAMPLE_COLUMNS_AHEAD: usize = 64;

pub(super) fn run(job: Job<'_>) -> Result<Tallied, RunError> {
    let plan = job.simd.and_then(|_| Plan::new(job.program, job.inputs).ok());
    // A plan is wasteful only for a run that is shorter than a chunk. Such a run cannot be split, so
    // sharding never changes which interpreter runs it.
    let plan = plan.filter(|plan| !plan.is_wasteful_for(job.trials.end));
    let chunks = job.trials.start.div_ceil(CHUNK)..job.trials.end.div_ceil(CHUNK);
    let threads = Threads::new(job.threads, chunks.end.saturating_sub(chunks.start));
    let shared = Shared {
        program: job.program,
        inputs: job.inputs,
        plan: plan.as_ref(),
        simd: job.simd.unwrap_or_else(SimdLevel::best),
        seed: job.seed,
        end_trial: job.trials.end,
        wanted: Wanted { counts: job.counts_values, samples: job.samples.is_some() },
        progress: job.progress,
        cancel: job.cancel.unwrap_or(&NEVER_CANCELLED),
        end_chunk: AtomicU64::new(chunks.end),
        trials_done: AtomicU64::new(0),
        failure: Mutex::new(None),
        totals: Mutex::new(None),
    };
    match job.samples {
        None => shared.count(chunks, threads),
        Some(on_samples) => shared.sample(chunks, threads.count, on_samples),
    }
    if let Some((_, error)) = lock(&shared.failure).take() {
        return Err(error);
    }
    let totals = lock(&shared.totals).take().unwrap_or_default();
    // Threads check only their own share, so the whole is checked here.
    if totals.outputs.iter().map(Counts::distinct).sum::<usize>() > MAX_DISTINCT_IN_ALL {
        Err(too_many_values())
    } else {
        Ok(totals)
    }
}

static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);

/// The samples of one chunk: a column for each output.
type Columns = Vec<Vec<Word>>;

/// What the threads of one job share.
struct Shared<'a> {
    program: &'a Program,
    inputs: &'a [i64],
    plan: Option<&'a Plan>,
    simd: SimdLevel,
    seed: u64,
    end_trial: u64,
    wanted: Wanted,
    progress: Option<&'a (dyn Fn(u64) + Sync)>,
    cancel: &'a AtomicBool,
    /// No chunk from here on is needed. A failure lowers it.
    end_chunk: AtomicU64,
    trials_done: AtomicU64,
    /// The lowest chunk that has failed, and its error.
    failure: Mutex<Option<(u64, RunError)>>,
    totals: Mutex<Option<Tallied>>,
}

impl Shared<'_> {
    fn count(&self, chunks: Range<u64>, threads: Threads) {
        let next = AtomicU64::new(chunks.start);
        let is_quick = self.plan.is_some_and(|plan| !plan.has_scalar_spans());
        let max_claim = if is_quick { MAX_CLAIM } else { 1 };
        let claim = || {
            let left = self.end_chunk.load(Relaxed).saturating_sub(next.load(Relaxed));
            let count = (left / (8 * threads.count as u64)).clamp(1, max_claim);
            let start = next.fetch_add(count, Relaxed);
            start..start + count
        };
        threads.run_on_each(|| self.work(std::iter::repeat_with(claim), |_, _| {}));
    }

    /// The callback runs on the calling thread with no lock held, and the helpers belong to no pool.
    /// So it may use rayon, or run another simulation.
    fn sample(&self, chunks: Range<u64>, threads: usize, on_samples: SampleCallback<'_>) {
        let mut deliver = |chunk: u64, columns: &Columns| {
            if self.is_needed(chunk) && on_samples(columns).is_break() {
                self.stop_at(chunk);
            }
        };
        let chunks_ahead = CHUNKS_AHEAD.min(SAMPLE_COLUMNS_AHEAD / self.program.outputs().len());
        // The number of helpers, which is known only once the system has started all that it will.
        let stride = OnceLock::new();
        thread::scope(|scope| {
            let start_helper = |index: usize| {
                let (sender, receiver) = mpsc::sync_channel(chunks_ahead);
                let (chunks, stride) = (chunks.clone(), &stride);
                let help =
                    move || self.send_samples(chunks.skip(index).step_by(*stride.wait()), sender);
                thread::Builder::new().spawn_scoped(scope, help).ok().map(|_| receiver)
            };
            // With one thread, or if no helper starts, the calling thread does the work too.
            let wanted = if threads > 1 { threads } else { 0 };
            let helpers: Vec<_> = (0..wanted).map_while(start_helper).collect();
            stride.get_or_init(|| helpers.len());
            if helpers.is_empty() {
                let all = chunks.map(|chunk| chunk..chunk + 1);
                return self.work(all, |chunk, columns| deliver(chunk, columns));
            }
            let _on_panic = StopOnPanic(self);
            let in_order = helpers.iter().cycle().map_while(|helper| helper.recv().ok());
            chunks.zip(in_order).for_each(|(chunk, columns)| deliver(chunk, &columns));
        });
    }

    /// One helper's part.
    fn send_samples(&self, chunks: impl Iterator<Item = u64>, sender: mpsc::SyncSender<Columns>) {
        self.work(chunks.map(|chunk| chunk..chunk + 1), |_, columns| {
            let next = columns.iter().map(|old| Vec::with_capacity(old.len())).collect();
            // Sending fails only when the receiver is gone, and by then no more chunks are needed.
            _ = sender.send(std::mem::replace(columns, next));
        });
    }

    /// One thread's part: runs each claim for as long as its chunks are needed, and passes on each
    /// chunk's samples if they are kept.
    fn work(
        &self,
        claims: impl Iterator<Item = Range<u64>>,
        mut pass_on: impl FnMut(u64, &mut Columns),
    ) {
        let _on_panic = StopOnPanic(self);
        let mut engine = Engine::new(self.program, self.inputs, self.plan, self.simd);
        let mut findings = Findings::new(self.program, self.plan, self.simd, self.wanted);
        for chunks in claims.take_while(|chunks| self.is_needed(chunks.start)) {
            let mut done = 0;
            for chunk in chunks.take_while(|&chunk| self.is_needed(chunk)) {
                let trials = CHUNK.min(self.end_trial - chunk * CHUNK);
                let ran = engine.run_chunk(self.seed, chunk, trials, self.cancel, &mut findings);
                match (ran, &mut findings.samples) {
                    (Err(error), _) => self.fail(chunk, error),
                    (Ok(()), Some(columns)) => {
                        pass_on(chunk, columns);
                        columns.iter_mut().for_each(Vec::clear);
                    }
                    (Ok(()), None) => {}
                }
                done += trials;
            }
            if let Some(progress) = self.progress {
                progress(self.trials_done.fetch_add(done, Relaxed) + done);
            }
        }
        self.add_to_totals(findings);
    }

    fn add_to_totals(&self, findings: Findings) {
        let mut totals = lock(&self.totals);
        // After a failure the counts are not wanted, and merging them could take much memory.
        if lock(&self.failure).is_some() {
            return;
        }
        let own = findings.finish();
        *totals = Some(match totals.take() {
            Some(all) => all.merge(own),
            None => own,
        });
    }

    fn is_needed(&self, chunk: u64) -> bool {
        chunk < self.end_chunk.load(Relaxed) && !self.cancel.load(Relaxed)
    }

    fn fail(&self, chunk: u64, error: RunError) {
        let mut failure = lock(&self.failure);
        if failure.is_none_or(|(lowest, _)| chunk < lowest) {
            *failure = Some((chunk, error));
        }
        self.stop_at(chunk);
    }

    fn stop_at(&self, chunk: u64) {
        self.end_chunk.fetch_min(chunk, Relaxed);
    }
}

/// Ends the run for every thread if the host's sample or progress callback panics on this one.
struct StopOnPanic<'a, 'b>(&'a Shared<'b>);

impl Drop for StopOnPanic<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop_at(0);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
