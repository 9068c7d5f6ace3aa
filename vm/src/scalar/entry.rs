//! One entry of a pool.

use crate::word::Word;

/// A die, a member of a group or an entry of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry<N> {
    pub value: Word,
    pub dropped: bool,
    /// Whether it exploded, or came from an explosion. Such a die does not implode.
    pub(super) in_explosion: bool,
    /// For an extra die that waits at the end of the list, the index that it belongs at. That is
    /// never 0, which is what every other entry has here.
    pub(super) place: u32,
    pub note: N,
}

impl<N> Entry<N> {
    #[inline(always)]
    pub(super) fn new(value: Word, note: N) -> Self {
        Self { value, dropped: false, in_explosion: false, place: 0, note }
    }
}
