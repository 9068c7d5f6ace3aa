//! Ctrl-C. A simulation gets the first one and winds down; any other ends the program at once,
//! after removing half-written files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

pub const STATUS: u8 = 130;

static WINDS_DOWN: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The flag that the first interrupt sets.
pub fn wind_down() -> &'static AtomicBool {
    WINDS_DOWN.store(true, SeqCst);
    listen();
    &INTERRUPTED
}

/// Makes a file that an interrupt will remove, unless it has been renamed by then.
pub fn with_cleanup<F: AsRef<Path>, E>(create: impl FnOnce() -> Result<F, E>) -> Result<F, E> {
    listen();
    let mut unfinished = unfinished();
    create().inspect(|file| unfinished.push(file.as_ref().into()))
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen() {
    static LISTENING: Once = Once::new();
    // Without a handler, an interrupt still ends the program, and still spares the old file.
    LISTENING.call_once(|| {
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, SeqCst) || !WINDS_DOWN.load(SeqCst) {
                let unfinished = unfinished();
                unfinished.iter().for_each(|path| _ = std::fs::remove_file(path));
                std::process::exit(STATUS.into());
            }
        });
    });
}
