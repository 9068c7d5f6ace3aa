//! Long work that Ctrl-C can stop.
//!
//! Python handles a signal only on its main thread, and only while that holds the interpreter lock.
//! So the work runs on a thread of its own, and the caller waits for it without the lock. Now and
//! then the caller takes the lock, lets Python handle its signals, and reports the progress.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::to_exception;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What the work and its caller tell each other.
#[derive(Default)]
pub struct Status {
    pub cancel: AtomicBool,
    done: AtomicU64,
}

impl Status {
    /// Several threads report, and not always in order.
    pub fn set_done(&self, done: u64) {
        self.done.fetch_max(done, Relaxed);
    }
}

/// Runs `work`, and meanwhile calls `poll` with how much is done.
///
/// If `poll` returns true, the work is cancelled and its partial result is returned. If `poll` or a
/// signal handler raises, the work is cancelled and that exception is the result.
pub fn run<T: Send>(
    py: Python<'_>,
    poll: Option<&Py<PyAny>>,
    work: impl FnOnce(&Status) -> Result<T, dicevm::Error> + Send,
) -> PyResult<T> {
    let status = &Status::default();
    let should_stop = |py: Python<'_>| {
        py.check_signals()?;
        poll.map_or(Ok(false), |poll| poll.call1(py, (status.done.load(Relaxed),))?.is_truthy(py))
    };
    let result = py.detach(|| {
        thread::scope(|scope| {
            // Nothing is ever sent. The channel closes when the work ends, even by a panic.
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                work(status)
            })?;
            let mut stopped = Ok(false);
            while matches!(stopped, Ok(false))
                && ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                stopped = Python::attach(should_stop);
            }
            status.cancel.store(true, Relaxed);
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            stopped.map(|_| result)
        })
    })?;
    result.map_err(to_exception)
}
