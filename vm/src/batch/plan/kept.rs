//! The kept entries of a pool, one by one, for what a sum or a count of them cannot answer.

use super::Planned;
use super::builder::Builder;
use super::pool::PlannedPool;
use super::value::Bounded;
use crate::arithmetic::Compare;
use crate::rules::{End, RankArithmetic, Window};

/// The most members of a group that are each compared with all the others.
const MAX_COMPARED_MEMBERS: usize = 16;

/// One entry of a pool, in each lane that has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub value: Bounded,
    /// 1 in those lanes, and 0 in the others.
    pub exists: Bounded,
}

impl Builder {
    /// The kept entries, from whichever end is nearer to them.
    pub fn kept_entries(&mut self, pool: &PlannedPool) -> Planned<Vec<Entry>> {
        let Window { top, bottom, .. } = pool.kept;
        let (end, near, far) = if bottom.above.range.high <= top.below.range.high {
            (End::Highest, top.above, bottom.above)
        } else {
            (End::Lowest, bottom.below, top.below)
        };
        let mut entries = Vec::new();
        for (depth, value) in (0..).zip(self.ranked(pool, end, far.range.high)?) {
            let is_past_near = self.compare(near, Compare::AtMost, Bounded::constant(depth));
            let is_before_far = self.compare(far, Compare::Greater, Bounded::constant(depth));
            let exists = self.only_where(is_past_near, is_before_far);
            entries.extend((exists.known() != Some(0)).then_some(Entry { value, exists }));
        }
        Ok(entries)
    }

    /// Each member of a small group, in its order, in the lanes where it is kept. It is `None` for
    /// any other pool, and if it is not known which of some equal members have gone.
    pub fn kept_members(&mut self, pool: &PlannedPool) -> Option<Vec<Entry>> {
        let members = self.pools[pool.id].members.clone();
        let is_known = pool.contents.is_in_order && pool.is_dropped_by_rank();
        if !is_known || !(1..=MAX_COMPARED_MEMBERS).contains(&members.len()) {
            return None;
        }
        let entry = |(index, &value): (usize, &Bounded)| {
            let mut below = Bounded::ZERO;
            for (other_index, &other) in
                members.iter().enumerate().filter(|&(other, _)| other != index)
            {
                let compare = if other_index < index { Compare::AtMost } else { Compare::Less };
                let is_below = self.compare(other, compare, value);
                below = self.add(below, is_below);
            }
            let is_high_enough = self.compare(below, Compare::AtLeast, pool.kept.bottom.below);
            let is_low_enough = self.compare(below, Compare::Less, pool.kept.top.below);
            Entry { value, exists: self.only_where(is_high_enough, is_low_enough) }
        };
        Some(members.iter().enumerate().map(entry).collect())
    }
}
