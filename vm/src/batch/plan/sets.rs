//! Sets of equal entries, straights, and what one pool leaves of another.
//!
//! All of them walk up a pool's values with a small running state. A pool with few values is walked
//! value by value, with a count of each, and any other entry by entry, in sorted order. These are the
//! two walks of 5, 2, 5, 3:
//!
//! ```text
//! by value     1 2 3 4 5 6        by entry     2 3 5 5
//! copies       0 1 1 0 2 0        copies       1 1 1 1
//! so far       0 1 1 0 2 0        so far       1 1 1 2
//! ```
//!
//! The last row counts the equal entries up to that point, so its highest is the size of the largest
//! set.

use super::builder::Builder;
use super::kept::Copies;
use super::pool::PlannedPool;
use super::range::Range;
use super::value::Bounded;
use super::{Planned, Unsupported};
use crate::arithmetic::{Binary, Compare};
use crate::rules::{RankArithmetic, Test};

/// One point of the walk.
#[derive(Clone, Copy)]
struct Stop {
    value: Bounded,
    copies: Bounded,
    so_far: Bounded,
}

impl Builder {
    fn walk(&mut self, pool: &PlannedPool) -> Planned<Vec<Stop>> {
        let mut stops = Vec::<Stop>::new();
        for Copies { value, count: copies } in self.kept_ascending(pool)? {
            let earlier = stops.last().map_or(Bounded::ZERO, |last| {
                let is_equal = self.compare(value, Compare::Equal, last.value);
                self.only_where(is_equal, last.so_far)
            });
            stops.push(Stop { value, copies, so_far: self.add(earlier, copies) });
        }
        Ok(stops)
    }

    pub fn set_size(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        Ok(self
            .walk(pool)?
            .into_iter()
            .fold(Bounded::ZERO, |size, stop| self.max(size, stop.so_far)))
    }

    pub fn set_value(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let (mut size, mut best) = (Bounded::ONE, Bounded::ZERO);
        for Stop { value, so_far, .. } in self.walk(pool)? {
            let is_best = self.compare(so_far, Compare::AtLeast, size);
            (size, best) = (self.max(size, so_far), self.choose(is_best, value, best));
        }
        let is_never_empty = self.count_kept(pool).range.low > 0;
        Ok(if is_never_empty { best.within(pool.contents.values) } else { best })
    }

    /// How many values have at least `size` entries, which is 1 or more.
    pub fn sets(&mut self, pool: &PlannedPool, size: Bounded) -> Planned<Bounded> {
        let mut sets = Bounded::ZERO;
        for Stop { copies, so_far, .. } in self.walk(pool)? {
            let before = self.sub(so_far, copies);
            let was_short = self.compare(before, Compare::Less, size);
            let is_enough = self.compare(so_far, Compare::AtLeast, size);
            let is_new_set = self.only_where(was_short, is_enough);
            sets = self.add(sets, is_new_set);
        }
        Ok(sets)
    }

    pub fn straight(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let values = pool.contents.values;
        if pool.contents.form.is_real() {
            return Err(Unsupported::Combination);
        }
        values.binary(Binary::Subtract, values).ok_or(Unsupported::NearLimit)?;
        let (mut longest, mut run, mut previous) = (Bounded::ZERO, Bounded::ZERO, None);
        for Copies { value, count } in self.kept_ascending(pool)? {
            let gap = self.sub(value, previous.replace(value).unwrap_or(value));
            let is_joined = self.compare(gap, Compare::AtMost, Bounded::ONE);
            let is_new = self.compare(gap, Compare::NotEqual, Bounded::ZERO);
            let before = self.only_where(is_joined, run);
            let longer = self.add(before, is_new);
            let longer = self.max(longer, Bounded::ONE);
            let exists = self.compare(count, Compare::Greater, Bounded::ZERO);
            run = self.only_where(exists, longer);
            longest = self.max(longest, run);
        }
        Ok(longest)
    }

    /// The kept entries of a pool, less one for each equal entry of another of the same form.
    pub fn without(&mut self, pool: &PlannedPool, other: &PlannedPool) -> Planned<Vec<Copies>> {
        let mut left = Vec::new();
        for Stop { value, copies, so_far } in self.walk(pool)? {
            let taken = self.count(other, &[Test { compare: Compare::Equal, against: value }])?;
            let surplus = self.excess(so_far, taken);
            let count = if so_far == copies { surplus } else { self.min(copies, surplus) };
            left.push(Copies { value, count: count.within(Range::new(0, copies.range.high)) });
        }
        Ok(left)
    }
}
