//! Signals on Unix. They are blocked and waited for, since a handler would undo the choice of
//! `nohup`, or of a shell's background job, to ignore one.

use nix::sys::signal::{SigSet, Signal};

/// Calls `on_signal` with the number of each signal, on a thread of its own.
pub(super) fn listen(on_signal: fn(u8)) {
    let ignored = ignored_signals();
    let signals: SigSet = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]
        .into_iter()
        .filter(|&signal| ignored & (1 << (signal as u8 - 1)) == 0)
        .collect();
    let wait = move || {
        while let Ok(signal) = signals.wait() {
            on_signal(signal as u8);
        }
    };
    // Threads that start later inherit the block, so only the waiting one gets the signals.
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(wait).is_err() {
        _ = signals.thread_unblock();
    }
}

/// A mask with signal 1 in its lowest bit. Only Linux hands an ignored signal to a thread that waits
/// for it, so only Linux has to be asked.
fn ignored_signals() -> u64 {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
