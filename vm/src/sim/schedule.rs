//! Hands chunks to threads, and gathers what they count.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use super::tally::{MOST_IN_ALL, Tally};
use super::worker::{Engine, Results, too_many_values};
use super::{CHUNK, Counts, Job, SampleSink};
use crate::RunError;
use crate::batch::{Plan, SimdLevel};

/// Chunks are claimed this many at a time while plenty are left, to keep the threads apart.
const CLAIM: u64 = 32;

pub(super) fn run(mut job: Job<'_>) -> Result<Vec<Counts>, RunError> {
    let plan = job.simd.and_then(|_| Plan::new(job.program, job.inputs).ok());
    // A run this short is all in one chunk, so every split into shards decides alike.
    let plan = plan.filter(|plan| !plan.is_wasteful_for(job.trials.end));
    let chunks = job.trials.start.div_ceil(CHUNK)..job.trials.end.div_ceil(CHUNK);
    let wanted = if job.threads == 0 { rayon::current_num_threads() } else { job.threads };
    let threads = (chunks.end.saturating_sub(chunks.start)).clamp(1, wanted as u64) as usize;
    let shared = Shared {
        samples: job.samples.take().map(|sink| Mutex::new((chunks.start, sink))),
        turn: Condvar::new(),
        next_chunk: AtomicU64::new(chunks.start),
        end_chunk: AtomicU64::new(chunks.end),
        done: AtomicU64::new(0),
        failure: Mutex::new(None),
        totals: Mutex::new(None),
        plan: plan.as_ref(),
        threads: threads as u64,
        simd: job.simd.unwrap_or_else(SimdLevel::best),
        program: job.program,
        inputs: job.inputs,
        seed: job.seed,
        end_trial: job.trials.end,
        progress: job.progress,
        cancel: job.cancel.unwrap_or(&NEVER),
    };
    let spread = || rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| shared.work())));
    match (threads, job.threads) {
        (1, _) => shared.work(),
        (_, 0) => spread(),
        // The counts do not depend on the threads, so one will do if the system refuses more.
        _ => match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.install(spread),
            Err(_) => shared.work(),
        },
    }
    if let Some((_, error)) = lock(&shared.failure).take() {
        return Err(error);
    }
    let counts: Vec<_> =
        lock(&shared.totals).take().into_iter().flatten().map(Tally::finish).collect();
    // Threads check only their own share, so the whole is checked here.
    if counts.iter().map(Counts::distinct).sum::<usize>() > MOST_IN_ALL {
        Err(too_many_values())
    } else {
        Ok(counts)
    }
}

static NEVER: AtomicBool = AtomicBool::new(false);

struct Shared<'a, 's> {
    program: &'a crate::Program,
    inputs: &'a [i64],
    plan: Option<&'a Plan>,
    simd: SimdLevel,
    seed: u64,
    end_trial: u64,
    threads: u64,
    progress: Option<&'a (dyn Fn(u64) + Sync)>,
    cancel: &'a AtomicBool,
    next_chunk: AtomicU64,
    /// No chunk from here on is needed. A failure lowers it.
    end_chunk: AtomicU64,
    done: AtomicU64,
    failure: Mutex<Option<(u64, RunError)>>,
    totals: Mutex<Option<Vec<Tally>>>,
    /// The chunk whose samples are due, and where they go.
    samples: Option<Mutex<(u64, SampleSink<'s>)>>,
    turn: Condvar,
}

impl Shared<'_, '_> {
    fn work(&self) {
        let _on_panic_or_cancel = StopOthers(self);
        let mut engine = Engine::new(self.program, self.inputs, self.plan, self.simd);
        let mut results = Results::new(self.program, self.simd, self.samples.is_some());
        while let Some(chunks) = self.claim() {
            let mut done = 0;
            for chunk in chunks.take_while(|&chunk| self.is_needed(chunk)) {
                let trials = CHUNK.min(self.end_trial - chunk * CHUNK);
                match engine.run_chunk(self.seed, chunk, trials, self.cancel, &mut results) {
                    Ok(()) => self.deliver(chunk, &mut results),
                    Err(error) => self.fail(chunk, error),
                }
                done += trials;
            }
            if let Some(progress) = self.progress {
                progress(self.done.fetch_add(done, Relaxed) + done);
            }
        }
        match &mut *lock(&self.totals) {
            _ if lock(&self.failure).is_some() => {}
            Some(totals) => {
                totals.iter_mut().zip(results.tallies).for_each(|(all, own)| all.merge(own))
            }
            first => *first = Some(results.tallies),
        }
    }

    fn is_needed(&self, chunk: u64) -> bool {
        chunk < self.end_chunk.load(Relaxed) && !self.cancel.load(Relaxed)
    }

    fn claim(&self) -> Option<Range<u64>> {
        let left = self.end_chunk.load(Relaxed).saturating_sub(self.next_chunk.load(Relaxed));
        let quick = self.plan.is_some() && self.samples.is_none();
        let count = if quick { (left / (8 * self.threads)).clamp(1, CLAIM) } else { 1 };
        let start = self.next_chunk.fetch_add(count, Relaxed);
        self.is_needed(start).then_some(start..start + count)
    }

    fn fail(&self, chunk: u64, error: RunError) {
        let mut failure = lock(&self.failure);
        if failure.is_none_or(|(lowest, _)| chunk < lowest) {
            *failure = Some((chunk, error));
        }
        drop(failure);
        self.stop_at(chunk);
    }

    fn stop_at(&self, chunk: u64) {
        let _no_waiter_misses_this = self.samples.as_ref().map(lock);
        self.end_chunk.fetch_min(chunk, Relaxed);
        self.turn.notify_all();
    }

    /// Waits for the chunk's turn, and passes its samples on.
    fn deliver(&self, chunk: u64, results: &mut Results) {
        let (Some(samples), Some(columns)) = (&self.samples, &mut results.samples) else { return };
        let waiting = |(due, _): &mut (u64, _)| *due != chunk && self.is_needed(chunk);
        let mut guard =
            self.turn.wait_while(lock(samples), waiting).unwrap_or_else(PoisonError::into_inner);
        let (due, sink) = &mut *guard;
        if self.is_needed(chunk) && sink(columns).is_break() {
            self.end_chunk.fetch_min(chunk, Relaxed);
        }
        *due += 1;
        columns.iter_mut().for_each(Vec::clear);
        self.turn.notify_all();
    }
}

/// Wakes the threads that wait for a turn which this one will never take.
struct StopOthers<'a, 'b, 's>(&'a Shared<'b, 's>);

impl Drop for StopOthers<'_, '_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() || self.0.cancel.load(Relaxed) {
            self.0.stop_at(0);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
