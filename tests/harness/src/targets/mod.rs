//! The fuzz targets, as plain functions that panic on a finding.

pub mod cap;
pub mod dicec;
#[cfg(feature = "editor")]
pub mod editor;
pub mod programs;
#[cfg(feature = "editor")]
pub mod text;

use dicevm::Limits;

/// Low enough that a run takes microseconds, and that a fuzzer meets each limit often.
pub fn tight_limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.dice, limits.code_bytes) = (3000, 1200, 1 << 14);
    limits
}
