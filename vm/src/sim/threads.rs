//! Which threads run a simulation.
//!
//! The counts do not depend on the threads. So where the system refuses to start some, the others do
//! their work, down to the calling thread alone.

use std::error::Error;
use std::sync::LazyLock;
use std::thread;

#[derive(Clone, Copy)]
pub(super) struct Threads {
    pub count: usize,
    /// Whether they are those of rayon's current pool, or are started for this run.
    pooled: bool,
}

impl Threads {
    /// As many as are `wanted`, where 0 means rayon's current pool, and at most one for each chunk.
    pub fn new(wanted: usize, chunks: u64) -> Self {
        let (count, pooled) = match wanted {
            _ if chunks <= 1 => (1, false),
            0 if has_pool() => (rayon::current_num_threads(), true),
            0 => (thread::available_parallelism().map_or(1, usize::from), false),
            _ => (wanted, false),
        };
        Self { count: chunks.clamp(1, count as u64) as usize, pooled }
    }

    /// Runs `work` on each thread that can be had, and waits for them all.
    pub fn run_on_each(self, work: impl Fn() + Sync) {
        if self.pooled && self.count > 1 {
            return rayon::scope(|scope| (0..self.count).for_each(|_| scope.spawn(|_| work())));
        }
        thread::scope(|scope| {
            for _ in 1..self.count {
                if thread::Builder::new().spawn_scoped(scope, &work).is_err() {
                    break;
                }
            }
            work();
        });
    }
}

/// Whether rayon has a pool for this thread to use. Left to start its global pool by itself, it
/// panics if the system refuses a thread.
fn has_pool() -> bool {
    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        // An error with no source only says that the host has started the pool already.
        let built = rayon::ThreadPoolBuilder::new().build_global();
        built.err().is_none_or(|error| error.source().is_none())
    });
    rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL
}
