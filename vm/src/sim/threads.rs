//! Which threads run a simulation.
//!
//! The counts do not depend on the threads. So where the system refuses to start some, the others do
//! their work, down to the calling thread alone. Without the feature `threads`, it is always alone.

use std::thread;

#[derive(Clone, Copy)]
pub(super) struct Threads {
    pub count: usize,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    /// The calling thread, and any others that are started for this run.
    Own,
    /// Rayon's current pool.
    #[cfg(feature = "threads")]
    Pool,
}

impl Threads {
    const CALLER: Self = Self { count: 1, origin: Origin::Own };

    /// As many as are `wanted`, where 0 means rayon's current pool, and at most one for each chunk.
    #[cfg(feature = "threads")]
    pub fn new(wanted: usize, chunks: u64) -> Self {
        if chunks <= 1 {
            return Self::CALLER;
        }
        let (available, origin) = match wanted {
            0 if has_pool() => (rayon::current_num_threads(), Origin::Pool),
            0 => (thread::available_parallelism().map_or(1, usize::from), Origin::Own),
            _ => (wanted, Origin::Own),
        };
        match chunks.min(available as u64) as usize {
            1 => Self::CALLER,
            count => Self { count, origin },
        }
    }

    #[cfg(not(feature = "threads"))]
    pub fn new(_wanted: usize, _chunks: u64) -> Self {
        Self::CALLER
    }

    /// Runs `work` on each thread that can be had, and waits for them all.
    pub fn run_on_each(self, work: impl Fn() + Sync) {
        match self.origin {
            Origin::Own => thread::scope(|scope| {
                for _ in 1..self.count {
                    if thread::Builder::new().spawn_scoped(scope, &work).is_err() {
                        break;
                    }
                }
                work();
            }),
            #[cfg(feature = "threads")]
            Origin::Pool => rayon::scope(|scope| {
                for _ in 0..self.count {
                    scope.spawn(|_| work());
                }
            }),
        }
    }
}

/// Whether rayon has a pool for this thread to use. Left to start its global pool by itself, it
/// panics if the system refuses a thread.
#[cfg(feature = "threads")]
fn has_pool() -> bool {
    use std::error::Error;
    use std::sync::LazyLock;

    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        // An error with no source only says that the host has started the pool already.
        let built = rayon::ThreadPoolBuilder::new().build_global();
        built.err().is_none_or(|error| error.source().is_none())
    });
    rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL
}
