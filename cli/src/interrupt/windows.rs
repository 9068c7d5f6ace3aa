//! Ctrl-C on Windows, which counts as the signal that it is elsewhere.

use super::SIGINT;

/// Calls `on_signal` for each Ctrl-C, on a thread of its own.
pub(super) fn listen(on_signal: fn(u8)) {
    _ = ctrlc::set_handler(move || on_signal(SIGINT));
}
