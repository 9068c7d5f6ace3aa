//! The kept entries of a pool, one by one, for what a sum or a count of them cannot answer.

use super::Planned;
use super::builder::Builder;
use super::contents::Contents;
use super::pool::{Drops, PlannedPool};
use super::value::Bounded;
use crate::arithmetic::Compare;
use crate::rules::{End, RankArithmetic, Test, Window};

/// The most members of a group that are each compared with all the others.
const MAX_COMPARED_MEMBERS: usize = 16;

/// The most entries that are listed in the order of their arrival, with a sink for each.
const MAX_ARRIVALS: i64 = 64;

/// One entry of a pool, in each lane that has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub value: Bounded,
    /// 1 in those lanes, and 0 in the others.
    pub exists: Bounded,
}

/// Some equal entries of a pool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Copies {
    /// It may be anything in a lane that has none.
    pub value: Bounded,
    pub count: Bounded,
}

impl From<Entry> for Copies {
    fn from(Entry { value, exists }: Entry) -> Self {
        Self { value, count: exists }
    }
}

/// The kept entries of a pool, as plain values.
pub(super) struct Listed {
    pub entries: Vec<Copies>,
    /// The sum of their counts.
    pub size: Bounded,
    pub contents: Contents,
}

impl Listed {
    pub fn is_real(&self) -> bool {
        self.contents.form.is_real()
    }
}

impl PlannedPool {
    /// Whether to count each value costs less than to sort the entries. For each entry that arrives,
    /// the one takes a step for each value, and the other up to two for each earlier entry.
    fn has_few_values(&self) -> bool {
        let Contents { values, form, .. } = self.contents;
        !form.is_real() && values.len() <= self.max_entries() as u64 * 3 / 2
    }

    /// The end that is nearer to the kept entries.
    fn nearer_end(&self) -> End {
        let Window { top, bottom, .. } = self.kept;
        if bottom.above.range.high <= top.below.range.high { End::Highest } else { End::Lowest }
    }
}

impl Builder {
    /// The kept entries, in whichever way costs least. With `singly`, no count is above 1.
    pub fn list(&mut self, pool: &PlannedPool, singly: bool) -> Planned<Listed> {
        let mut contents = pool.contents.of_plain_values();
        let by_value = !singly && pool.has_few_values();
        contents.is_in_order &=
            !by_value && pool.drops == Drops::None && pool.max_entries() <= MAX_ARRIVALS;
        let entries = if by_value {
            self.kept_by_value(pool)?
        } else if contents.is_in_order {
            let entry = |earlier| Copies {
                value: self.arrival(pool, earlier),
                count: self.compare(pool.size(), Compare::Greater, Bounded::constant(earlier)),
            };
            (0..pool.max_entries()).map(entry).collect()
        } else {
            self.kept_entries(pool)?.into_iter().map(Copies::from).collect()
        };
        Ok(Listed { entries, size: self.count_kept(pool), contents })
    }

    /// The kept entries, from the lowest up. Even where a count is 0, the value is in its place.
    pub fn kept_ascending(&mut self, pool: &PlannedPool) -> Planned<Vec<Copies>> {
        if pool.has_few_values() {
            return self.kept_by_value(pool);
        }
        let mut entries = Vec::from_iter(self.kept_entries(pool)?.into_iter().map(Copies::from));
        if pool.nearer_end() == End::Highest {
            entries.reverse();
        }
        Ok(entries)
    }

    fn kept_by_value(&mut self, pool: &PlannedPool) -> Planned<Vec<Copies>> {
        let copies = |value| {
            let count = self.count(pool, &[Test { compare: Compare::Equal, against: value }])?;
            Ok(Copies { value, count })
        };
        pool.contents.values.words().map(Bounded::constant).map(copies).collect()
    }

    /// The kept entries, from whichever end is nearer to them.
    pub fn kept_entries(&mut self, pool: &PlannedPool) -> Planned<Vec<Entry>> {
        let (Window { top, bottom, .. }, end) = (pool.kept, pool.nearer_end());
        let (near, far) = match end {
            End::Highest => (top.above, bottom.above),
            End::Lowest => (bottom.below, top.below),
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
