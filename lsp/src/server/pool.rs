//! The few threads that do all the work, so that the one that carries messages is always free.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

/// A pool for each kind of work, so that a slow kind holds up no other.
pub(super) struct Pools {
    /// One thread, so that all who wait for a text share its analysis, and no two are made at once.
    pub analysis: Pool,
    /// Requests that need no odds.
    pub quick: Pool,
    /// Odds that a person is waiting for.
    pub hovers: Pool,
    /// Odds for a whole screen, which the editor asks for by itself.
    pub hints: Pool,
}

impl Pools {
    /// Where the system refuses more threads, a kind of work shares the pool of the one before it.
    pub fn start() -> io::Result<Self> {
        let analysis = Pool::start("analysis", 1)?;
        let quick = Pool::start("quick", 2).unwrap_or_else(|_| analysis.clone());
        let hovers = Pool::start("hovers", 2).unwrap_or_else(|_| quick.clone());
        let hints = Pool::start("hints", 1).unwrap_or_else(|_| hovers.clone());
        Ok(Self { analysis, quick, hovers, hints })
    }
}

/// Takes work in the order that it comes.
#[derive(Clone)]
pub(super) struct Pool(Arc<ThreadPool>);

impl Pool {
    fn start(name: &'static str, threads: usize) -> io::Result<Self> {
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| name.into());
        // A panic fails its own request, and the server lives on.
        let pool = builder.panic_handler(drop).build().map_err(io::Error::other)?;
        Ok(Self(Arc::new(pool)))
    }

    /// Dropping the future cancels the work. If it has not started it never does, and all that it
    /// holds is freed at once. If it has, the flag that it was given is set.
    pub async fn run<R: Send + 'static>(
        &self,
        work: impl FnOnce(&AtomicBool) -> R + Send + 'static,
    ) -> Result<R> {
        // This future owns the work, and the queue has only a weak reference to it.
        let work = Arc::new(Mutex::new(Some(work)));
        let queued = Arc::downgrade(&work);
        let flag = Arc::new(AtomicBool::new(false));
        let _cancel = SetOnDrop(flag.clone());
        let (sender, result) = oneshot::channel();
        self.0.spawn_fifo(move || {
            if let Some(work) = queued.upgrade().and_then(|work| work.lock().ok()?.take()) {
                _ = sender.send(work(&flag));
            }
        });
        result.await.map_err(|_| Error::internal_error())
    }

    /// Drops something large on this pool, so that the caller does not wait for that.
    pub fn discard(&self, garbage: impl Send + 'static) {
        self.0.spawn_fifo(move || drop(garbage));
    }
}

struct SetOnDrop(Arc<AtomicBool>);

impl Drop for SetOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    fn wait<R>(future: impl Future<Output = R>) -> R {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
    }

    #[test]
    fn cancelled_work_never_starts_and_work_under_way_is_told() {
        let pool = Pool::start("test", 1).unwrap();
        let (events, log) = mpsc::channel();
        let [first, second] = [events.clone(), events];
        let mut running = Box::pin(pool.run(move |cancel| {
            first.send("started").unwrap();
            while !cancel.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
        }));
        let mut waiting = Box::pin(pool.run(move |_| second.send("too late")));
        assert!((&mut running).now_or_never().is_none() && (&mut waiting).now_or_never().is_none());
        assert_eq!(log.recv(), Ok("started"));
        drop((waiting, running));
        assert_eq!(wait(pool.run(|_| 7)), Ok(7));
        assert_eq!(log.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }

    #[test]
    fn a_panic_fails_only_its_own_work() {
        let pool = Pool::start("test", 1).unwrap();
        assert_eq!(
            wait(pool.run(|_| -> u8 { panic!("on purpose") })),
            Err(Error::internal_error())
        );
        assert_eq!(wait(pool.run(|_| 7)), Ok(7));
    }
}
