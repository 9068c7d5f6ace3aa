//! Ctrl-C on Windows, which counts as the signal that it is elsewhere.

const SIGINT: u8 = 2;

/// Calls `on_signal` for each Ctrl-C, on a thread of its own.
pub(super) fn listen(on_signal: fn(u8)) {
    _ = ctrlc::set_handler(move || on_signal(SIGINT));
}
