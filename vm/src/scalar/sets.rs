//! The queries about equal and consecutive entries.
//!
//! Sorting puts such entries side by side. The roll 2, 5, 2, 3, 5, 6, 1 becomes 1, 2 2, 3, 5 5, 6,
//! whose largest sets have two entries, the higher of them 5s, and whose longest run is 1 to 3.

use crate::word::{Word, to_real};

/// The size and the value of the largest set, or zeros if there are no values.
pub(super) fn largest(sorted: &[Word]) -> (Word, Word) {
    sets(sorted).max().unwrap_or_default()
}

/// How many sets have at least this size.
pub(super) fn count(sorted: &[Word], least: Word) -> Word {
    sets(sorted).filter(|&(size, _)| size >= least).count() as Word
}

/// The length of the longest run of whole values. Fractions between them do not break it.
pub(super) fn straight(sorted: &[Word], real: bool) -> Word {
    let whole = |(_, value): (Word, Word)| match real {
        false => Some(i128::from(value)),
        true => Some(to_real(value)).filter(|real| real.fract() == 0.0).map(|real| real as i128),
    };
    let (mut longest, mut run, mut previous) = (0, 0, None);
    for value in sets(sorted).filter_map(whole) {
        run = if previous.replace(value) == value.checked_sub(1) { run + 1 } else { 1 };
        longest = longest.max(run);
    }
    longest
}

/// The size and the value of each set.
fn sets(sorted: &[Word]) -> impl Iterator<Item = (Word, Word)> {
    sorted.chunk_by(Word::eq).map(|set| (set.len() as Word, set[0]))
}
