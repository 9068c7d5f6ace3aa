//! A simulation among the host's own threads.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rayon::prelude::*;

use crate::common::*;

const TRIALS: u64 = 200_000;

/// Fails, where a deadlock would hang the tests.
fn finishes<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> R {
    let (done, result) = mpsc::channel();
    thread::spawn(move || done.send(work()));
    result.recv_timeout(Duration::from_secs(120)).expect("it deadlocked or panicked")
}

/// Adds up the samples with rayon, and checks that against the report.
fn sum_in_parallel(threads: usize) {
    let (program, caller, mut sum) = (compile("3d6"), thread::current().id(), 0);
    let report = program.simulation().seed(1).threads(threads).run_with_samples(TRIALS, |batch| {
        assert_eq!(thread::current().id(), caller);
        let total = |trial| batch.trial(trial).next().unwrap().as_i64().unwrap();
        sum += (0..batch.len()).into_par_iter().map(total).sum::<i64>();
        ControlFlow::Continue(())
    });
    assert_eq!(report.unwrap().outputs()[0].mean(), sum as f64 / TRIALS as f64);
}

#[test]
fn a_sink_may_use_rayon() {
    finishes(|| {
        [0, 1, 5].into_iter().for_each(sum_in_parallel);
        // Here every thread of the pool is itself inside a simulation.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        pool.install(|| [0, 0, 0, 2, 5, 0].into_par_iter().for_each(sum_in_parallel));
    });
}

#[test]
fn the_default_threads_are_those_of_the_current_pool() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let progress = |_| assert!(pool.current_thread_index().is_some());
    let program = compile("3d6");
    let report = pool.install(|| program.simulation().on_progress(&progress).run(TRIALS));
    assert_eq!(report.unwrap().trials(), TRIALS);
}

#[test]
fn a_panic_in_a_callback_ends_the_run_and_reaches_the_caller() {
    for threads in [0, 1, 3] {
        let panicked = finishes(move || {
            let program = compile("3d6");
            let endless = program.simulation().threads(threads);
            let in_sink = || endless.run_with_samples(1 << 50, |_| panic!("in the sink"));
            let in_progress =
                || endless.clone().on_progress(&|_| panic!("in progress")).run(1 << 50);
            catch_unwind(AssertUnwindSafe(in_sink)).is_err()
                && catch_unwind(AssertUnwindSafe(in_progress)).is_err()
        });
        assert!(panicked);
    }
}
