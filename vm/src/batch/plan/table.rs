//! A function of a small range, as the list of its results.

use super::range::Range;
use crate::arithmetic::Compare;
use crate::rules::Test;
use crate::word::Word;

/// How many bytes one shuffle instruction chooses from.
pub(in crate::batch) const SHUFFLE_LEN: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Table {
    /// The key of the first entry.
    pub(in crate::batch) low: Word,
    /// There is at least one.
    pub(in crate::batch) entries: Vec<Word>,
    /// The entries again, in rows for shuffling. It is empty unless each fits in a byte.
    pub(in crate::batch) rows: Vec<[i8; SHUFFLE_LEN]>,
}

impl Table {
    pub(super) fn new(low: Word, entries: Vec<Word>) -> Self {
        let to_row = |entries: &[Word]| {
            let mut row = [0; SHUFFLE_LEN];
            for (byte, &entry) in row.iter_mut().zip(entries) {
                *byte = i8::try_from(entry).ok()?;
            }
            Some(row)
        };
        let rows = entries.chunks(SHUFFLE_LEN).map(to_row).collect::<Option<_>>();
        Self { low, rows: rows.unwrap_or_default(), entries }
    }

    /// A key outside the table, as an idle lane may hold, gets the last entry.
    pub fn at(&self, key: Word) -> Word {
        self.reader()(key)
    }

    /// [`Table::at`] for a loop. It holds its own copy of the table's bounds, which stay in registers.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(Word) -> Word {
        let (low, entries) = (self.low, &self.entries[..]);
        let last = entries.len().checked_sub(1).expect("a table has entries");
        move |key| entries[(key.wrapping_sub(low) as u64).min(last as u64) as usize]
    }

    /// The comparison of the key that gives every entry, if they are all 0 on one side of some key,
    /// and all 1 on the other.
    pub(super) fn as_test(&self) -> Option<Test<Word>> {
        let runs: Vec<_> = self.entries.chunk_by(Word::eq).take(3).collect();
        let compare = match runs[..] {
            [[0, ..], [1, ..]] => Compare::AtLeast,
            [[1, ..], [0, ..]] => Compare::Less,
            _ => return None,
        };
        Some(Test { compare, against: self.low + runs[0].len() as Word })
    }

    pub(super) fn range(&self) -> Range {
        let entries = self.entries.iter().map(|&entry| Range::only(entry));
        entries.reduce(Range::union).expect("a table has entries")
    }
}
