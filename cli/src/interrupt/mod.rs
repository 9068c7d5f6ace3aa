//! Ctrl-C, and the other signals that ask a program to end. A simulation gets the first one and
//! winds down; any other ends the program at once, after removing half-written files. At the prompt,
//! Ctrl-C stops only the line that is running.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};

const SIGINT: u8 = 2;

static AT_PROMPT: AtomicBool = AtomicBool::new(false);
static WINDS_DOWN: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static STATUS: OnceLock<u8> = OnceLock::new();
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this lives, the first signal only sets a flag.
pub struct WindDown(());

impl WindDown {
    pub fn allow() -> Self {
        WINDS_DOWN.store(true, SeqCst);
        listen();
        Self(())
    }

    pub fn flag(&self) -> &'static AtomicBool {
        &INTERRUPTED
    }
}

impl Drop for WindDown {
    fn drop(&mut self) {
        WINDS_DOWN.store(false, SeqCst);
    }
}

/// From now on, Ctrl-C only sets this flag. The prompt clears it before each line.
pub fn stop_only_lines() -> &'static AtomicBool {
    AT_PROMPT.store(true, SeqCst);
    listen();
    &INTERRUPTED
}

/// The exit status that the first signal calls for, if one has come.
pub fn status() -> Option<u8> {
    STATUS.get().copied()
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

/// This has to be called before any other thread starts. If it fails, a signal still ends the
/// program and leaves the old file whole, but the temporary file stays behind.
fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| system::listen(on_signal));
}

fn on_signal(number: u8) {
    if number == SIGINT && AT_PROMPT.load(SeqCst) {
        return INTERRUPTED.store(true, SeqCst);
    }
    // As a shell reports a program that the signal has killed.
    let status = 128 + number;
    let is_first = STATUS.set(status).is_ok();
    INTERRUPTED.store(true, SeqCst);
    if !(is_first && WINDS_DOWN.load(SeqCst)) {
        // The lock is held until the exit, so that no new file can be started.
        let unfinished = unfinished();
        unfinished.iter().for_each(|path| _ = std::fs::remove_file(path));
        std::process::exit(status.into());
    }
}
