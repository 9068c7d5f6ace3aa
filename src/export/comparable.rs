//! Which outputs belong in one table, or on one pair of axes.
//!
//! `2d6` and `1d12` do, since they are alternatives. The total of six ability scores and the best of
//! them do not: on one axis, neither could be read.

use std::collections::BTreeMap;

use crate::Summary;

/// An extent leaves out a tail with this chance at each end.
const TAIL_CHANCE: f64 = 1e-3;

/// Of two comparable outputs, neither is more than this many times as wide as the other.
const MAX_RATIO_OF_WIDTHS: f64 = 4.0;

/// Each output is compared with all before it, so past this many each stands alone.
const MAX_COMPARED: usize = 200;

/// Where nearly all of a distribution lies.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extent {
    low: f64,
    high: f64,
}

impl Extent {
    /// `None` for a text, or if there were no trials.
    pub fn of(summary: &Summary) -> Option<Self> {
        let quantile = |share| summary.quantile(share)?.as_f64();
        Some(Self { low: quantile(TAIL_CHANCE)?, high: quantile(1.0 - TAIL_CHANCE)? })
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn is_comparable(self, other: Self) -> bool {
        // A constant is one value wide.
        let [own, others] = [self, other].map(|extent| extent.high - extent.low + 1.0);
        let overlaps = self.low <= other.high && other.low <= self.high;
        overlaps && own.max(others) <= MAX_RATIO_OF_WIDTHS * own.min(others)
    }
}

/// Puts items in one group if they are alike, or if a chain of others links them, as `d8` links `d4`
/// and `d20`. The order of the items is kept.
pub(super) fn groups<T>(
    items: impl IntoIterator<Item = T>,
    is_like: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<T>> {
    let items: Vec<T> = items.into_iter().collect();
    // A group is known by the index of its first item.
    let mut group_of: Vec<usize> = (0..items.len()).collect();
    let compared = items.len().min(MAX_COMPARED);
    for later in 0..compared {
        for earlier in (0..later).filter(|&earlier| is_like(&items[earlier], &items[later])) {
            let (a, b) = (group_of[earlier], group_of[later]);
            group_of[..compared]
                .iter_mut()
                .filter(|group| **group == a.max(b))
                .for_each(|group| *group = a.min(b));
        }
    }
    let mut groups: BTreeMap<usize, Vec<T>> = BTreeMap::new();
    for (item, group) in items.into_iter().zip(group_of) {
        groups.entry(group).or_default().push(item);
    }
    groups.into_values().collect()
}

/// Cuts a group that is too large into parts of about one size.
pub(super) fn even_chunks<T>(group: &[T], max_len: usize) -> std::slice::Chunks<'_, T> {
    let parts = group.len().div_ceil(max_len).max(1);
    group.chunks(group.len().div_ceil(parts).max(1))
}
