//! Counts and sums of a pool's kept entries, worked out from its sinks.
//!
//! Keeps, drops and compare points all make cuts in the ranking of the pool, and each question is
//! about the entries between two cuts. Take `6d10kh4>=8` on 9, 2, 8, 5, 10, 3:
//!
//! ```text
//! ranking     2 3 5 8 9 10
//! kh4         2 3 | 5 8 9 10 |    4 entries above the cut; that is a constant
//! >=8         2 3 5 | 8 9 10 |    3 entries above the cut; the sink `count >=8` says so
//! ```
//!
//! The higher cut wins, so there are min(4, 3) = 3 successes. The ranking itself is never built.
//!
//! A sum needs the values near one end or both, and takes the way that needs the fewest. The sum of
//! `6d10kh4` is the sum of all six, 37, less the two lowest, 2 and 3. That of `6d10kh2` is simply
//! the two highest.
//!
//! A sum of reals is rounded at each entry, so it has to be what the scalar VM gets by adding them in
//! their order. Any other order is taken only if it cannot matter: for two entries, or for numbers
//! such as halves, whose sums are exact.

use super::builder::Builder;
use super::pool::{Drops, Equals, PlannedPool};
use super::range::Range;
use super::value::Bounded;
use super::{Planned, Unsupported};
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::{Cut, End, RankArithmetic, Target, Test, Window};

impl Builder {
    /// The successes less the failures under a target, and otherwise the sum.
    pub fn total(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let Some(target) = pool.target else { return self.sum(pool) };
        let score = self.score(pool, target)?;
        Ok(if pool.contents.form.is_real() { self.unary(Unary::ToReal, score) } else { score })
    }

    fn score(&mut self, pool: &PlannedPool, target: Target<Bounded>) -> Planned<Bounded> {
        let Target { success, failure } = target;
        let successes = self.count(pool, &[success])?;
        let Some(failure) = failure else { return Ok(successes) };
        // An entry that passes both tests is only a success.
        let failures = self.count(pool, &[failure])?;
        let both = self.count(pool, &[failure, success])?;
        let failures = self.sub(failures, both).within(failures.range.union(Range::only(0)));
        Ok(self.sub(successes, failures))
    }

    /// How many kept entries pass all the tests.
    pub fn count(&mut self, pool: &PlannedPool, tests: &[Test<Bounded>]) -> Planned<Bounded> {
        let Some((&Test { compare, against }, rest)) = tests.split_first() else {
            return Ok(self.count_kept(pool));
        };
        let mut pool = *pool;
        let cuts: &[_] = match compare {
            Compare::Greater => &[(End::Lowest, Equals::Below)],
            Compare::AtLeast => &[(End::Lowest, Equals::Above)],
            Compare::Less => &[(End::Highest, Equals::Above)],
            Compare::AtMost => &[(End::Highest, Equals::Below)],
            Compare::Equal => &[(End::Lowest, Equals::Above), (End::Highest, Equals::Below)],
            // These entries do not lie between two cuts, so count the others.
            Compare::NotEqual => {
                let all = self.count(&pool, rest)?;
                let is_equal = Test { compare: Compare::Equal, against };
                let equal = self.count(&pool, &[&[is_equal], rest].concat())?;
                return Ok(self.excess(all, equal));
            }
        };
        for &(failing_end, equals) in cuts {
            let cut = self.cut_at(&pool, against, equals)?;
            self.drop_beyond(&mut pool.kept, failing_end, cut);
        }
        self.count(&pool, rest)
    }

    /// [`Window::drop_beyond`], in no steps at all if nothing has been dropped yet.
    fn drop_beyond(&mut self, window: &mut Window<Bounded>, end: End, cut: Cut<Bounded>) {
        let is_whole = window.top.above == Bounded::ZERO && window.bottom.below == Bounded::ZERO;
        if is_whole { window.move_edge(end, cut) } else { window.drop_beyond(self, end, cut) }
    }

    pub fn count_kept(&mut self, pool: &PlannedPool) -> Bounded {
        let Window { top, bottom, .. } = pool.kept;
        let count = if bottom.below == Bounded::ZERO {
            top.below
        } else {
            self.sub(bottom.above, top.above)
        };
        count.within(Range::new(0, top.below.range.high.min(bottom.above.range.high)))
    }

    /// The sum of the kept entries.
    pub fn sum(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        if pool.contents.form.is_real() {
            return self.sum_of_reals(pool);
        }
        // Each of the three ways costs as many entries as it has to find from the ends.
        let Window { top, bottom, .. } = pool.kept;
        let cost_of_dropped = top.above.range.high + bottom.below.range.high;
        let cost_from_top = bottom.above.range.high;
        let cost_from_bottom = top.below.range.high;

        let (sum, still_to_subtract) = if cost_of_dropped < cost_from_top.min(cost_from_bottom) {
            let all = self.sum_of_all(pool)?;
            let highest = self.sum_from_end(pool, End::Highest, top.above)?;
            let lowest = self.sum_from_end(pool, End::Lowest, bottom.below)?;
            (self.sub(all, highest), lowest)
        } else if cost_from_top <= cost_from_bottom {
            (self.sum_between(pool, End::Highest, top.above, bottom.above)?, Bounded::ZERO)
        } else {
            (self.sum_between(pool, End::Lowest, bottom.below, top.below)?, Bounded::ZERO)
        };
        let kept = self.count_kept(pool);
        let range = pool.contents.values.sum_of(kept.range).ok_or(Unsupported::NearLimit)?;
        Ok(self.sub(sum, still_to_subtract).within(range))
    }

    fn sum_of_reals(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let count = self.count_kept(pool).range.high;
        let takes_any_order = count <= 2 || pool.contents.has_exact_sums(count);
        let Window { top, bottom, .. } = pool.kept;
        if top.above == Bounded::ZERO && bottom.below == Bounded::ZERO {
            let is_in_order = pool.contents.is_in_order && !pool.contents.may_have_exploded;
            let is_same_sum = takes_any_order || (is_in_order && pool.drops == Drops::None);
            return if is_same_sum { self.sum_of_all(pool) } else { Err(Unsupported::RealSum) };
        }
        let entries = match takes_any_order {
            true => self.kept_entries(pool)?,
            false => self.kept_members(pool).ok_or(Unsupported::RealSum)?,
        };
        let mut sum = Bounded::ZERO;
        for entry in entries {
            let value = self.only_where(entry.exists, entry.value);
            sum = self.binary(Binary::AddReal, sum, value);
        }
        Ok(sum)
    }

    /// The sum of the `far` entries nearest to one end, less that of the `near` ones.
    fn sum_between(
        &mut self,
        pool: &PlannedPool,
        end: End,
        near: Bounded,
        far: Bounded,
    ) -> Planned<Bounded> {
        let skipped = self.sum_from_end(pool, end, near)?;
        let all = self.sum_from_end(pool, end, far)?;
        Ok(self.sub(all, skipped))
    }

    /// The sum of `count` entries from one end, dropped or not. `count` is at most the size.
    fn sum_from_end(&mut self, pool: &PlannedPool, end: End, count: Bounded) -> Planned<Bounded> {
        if pool.contents.values.sum_of(count.range).is_none() {
            return Err(Unsupported::NearLimit);
        }
        // One way takes a sink for each entry, and the other a sink for each value but the lowest.
        if count.range.high as u64 <= pool.contents.values.high.abs_diff(pool.contents.values.low) {
            self.sum_by_ranks(pool, end, count)
        } else {
            self.sum_by_thresholds(pool, end, count)
        }
    }

    fn sum_by_ranks(&mut self, pool: &PlannedPool, end: End, count: Bounded) -> Planned<Bounded> {
        let mut sum = Bounded::ZERO;
        for (depth, entry) in (0..).zip(self.ranked(pool, end, count.range.high)?) {
            let is_wanted = self.compare(count, Compare::Greater, Bounded::constant(depth));
            let entry = self.only_where(is_wanted, entry);
            sum = self.add(sum, entry);
        }
        Ok(sum)
    }

    /// Starts each wanted entry at the lowest value, and adds 1 for each threshold that it reaches.
    ///
    /// Take the highest four of 1, 3, 2, 3, 1, 2. All four reach 2, and two of them reach 3, so
    /// their sum is 4 × 1 + 4 + 2 = 10.
    fn sum_by_thresholds(
        &mut self,
        pool: &PlannedPool,
        end: End,
        count: Bounded,
    ) -> Planned<Bounded> {
        let Range { low, high } = pool.contents.values;
        let mut sum = self.binary(Binary::Multiply, count, Bounded::constant(low));
        for below_threshold in low..high {
            let cut = self.cut_at(pool, Bounded::constant(below_threshold + 1), Equals::Above)?;
            let wanted_above = match end {
                End::Highest => self.min(cut.above, count),
                End::Lowest => self.excess(count, cut.below),
            };
            sum = self.add(sum, wanted_above);
        }
        Ok(sum)
    }
}
