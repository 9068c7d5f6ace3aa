//! A bound on the parts of a roll's JSON that the limit on detail does not count.
//!
//! `1000000#d{1..100000}` is a small record, but its faces, listed for each term, would be hundreds
//! of gigabytes. Such a roll still has its totals, texts and dice, and null for what does not fit.

use std::cell::Cell;

const MAX_BYTES: u64 = 16 << 20;

/// About how many more bytes may be written.
pub(super) struct Budget(Cell<u64>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(MAX_BYTES))
    }
}

impl Budget {
    /// `None` if that is more than is left, and then nothing is left.
    pub fn spend(&self, bytes: u64) -> Option<()> {
        let left = self.0.get().checked_sub(bytes);
        self.0.set(left.unwrap_or(0));
        left.map(drop)
    }
}
