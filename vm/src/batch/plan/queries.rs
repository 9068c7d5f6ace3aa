//! Answers questions about a pool from its sinks, and adds the sinks that the answers need.
//!
//! Keeps, drops and compare points all cut the pool's ranking. What lies between two cuts is counted
//! by subtraction, and summed from whichever end is nearer. Nothing is ever sorted.

use super::builder::{Builder, Val};
use super::range::Range;
use super::{Operand, Sink, Step, Unsupported};
use crate::arithmetic::{Binary, Compare};
use crate::rules::End;

/// The most entries that a running top-k may hold.
const DEEPEST: i64 = 256;

/// A place in a ranking. The two counts add up to the size; each is kept for its own range.
#[derive(Debug, Clone, Copy)]
struct Cut {
    above: Val,
    below: Val,
}

/// The entries between two cuts.
#[derive(Debug, Clone, Copy)]
struct Window {
    top: Cut,
    bottom: Cut,
}

pub(super) type Condition = (Compare, Val);

/// What the planner knows of a pool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pool {
    pub id: usize,
    /// Columns numbered below this exist before the pool does, so its sinks can read them.
    older_columns: u32,
    size: Val,
    values: Range,
    kept: Window,
    pub target: Option<(Condition, Option<Condition>)>,
    /// Its drops break ties in a way that no cut describes.
    pub irregular_ties: bool,
}

impl Pool {
    pub fn most_entries(&self) -> i64 {
        self.size.range.high
    }
}

type Planned<T = Val> = Result<T, Unsupported>;

impl Builder {
    /// Starts a pool. [`Builder::close`] follows once its entries are known.
    pub fn open(&mut self) -> (usize, u32) {
        self.steps.push(Step::Open { pool: self.pools.len() });
        self.pools.push(Vec::new());
        (self.pools.len() - 1, self.columns)
    }

    /// `size` is a value, or the range of a size that only counting the entries can tell.
    pub fn close(
        &mut self,
        (id, older_columns): (usize, u32),
        size: Result<Val, Range>,
        values: Range,
    ) -> Pool {
        self.steps.push(Step::Close { pool: id });
        let size = size.unwrap_or_else(|range| self.sink(id, Sink::Size, 0, range));
        let kept = Window {
            top: Cut { above: Val::ZERO, below: size },
            bottom: Cut { above: size, below: Val::ZERO },
        };
        self.fit(values);
        Pool { id, older_columns, size, values, kept, target: None, irregular_ties: false }
    }

    /// The `nth` sink of this sort, which is added if it is the next one.
    fn sink(&mut self, pool: usize, sink: Sink, nth: usize, range: Range) -> Val {
        let found = self.pools[pool].iter().filter(|(other, _)| *other == sink).nth(nth);
        if let Some(&(_, column)) = found {
            return Val { operand: Operand::Column(column), range };
        }
        let (column, value) = self.column(range);
        self.pools[pool].push((sink, column));
        value
    }

    pub fn first_entry(&mut self, pool: &Pool) -> Val {
        self.require(pool.size, 1, |_| crate::Fault::EmptyList);
        self.sink(pool.id, Sink::First, 0, pool.values)
    }

    /// The cut that has `count` entries on its `end` side, or all of them if there are fewer.
    fn cut(&mut self, pool: &Pool, end: End, count: Val) -> Cut {
        let (near, far) = (self.min(count, pool.size), self.excess(pool.size, count));
        match end {
            End::Highest => Cut { above: near, below: far },
            End::Lowest => Cut { above: far, below: near },
        }
    }

    fn lower(&mut self, a: Cut, b: Cut) -> Cut {
        Cut { above: self.max(a.above, b.above), below: self.min(a.below, b.below) }
    }

    fn higher(&mut self, a: Cut, b: Cut) -> Cut {
        Cut { above: self.min(a.above, b.above), below: self.max(a.below, b.below) }
    }

    /// Drops what lies on the `end` side of a cut.
    fn drop_beyond(&mut self, pool: &mut Pool, end: End, cut: Cut) {
        let Window { top, bottom } = pool.kept;
        // Keep the new cut inside the window, so that an empty window has no negative width.
        let cut = self.lower(cut, top);
        let cut = self.higher(cut, bottom);
        match end {
            End::Highest => pool.kept.top = cut,
            End::Lowest => pool.kept.bottom = cut,
        }
    }

    /// Keeps or drops `count` entries at one end of the whole ranking.
    pub fn select(&mut self, pool: &mut Pool, keep: bool, end: End, count: Val) {
        let cut = self.cut(pool, end, count);
        self.drop_beyond(pool, if keep { end.opposite() } else { end }, cut);
    }

    /// [`Builder::select`] across several pools, in which an earlier pool's equals rank lower.
    pub fn select_across(
        &mut self,
        pools: &mut [Pool],
        keep: bool,
        end: End,
        count: Val,
    ) -> Planned<()> {
        if let [only] = pools {
            self.select(only, keep, end, count);
            return Ok(());
        }
        let whole = pools.to_vec();
        for (index, pool) in pools.iter_mut().enumerate() {
            // An entry is chosen if fewer than `count` entries of all pools are nearer the end.
            let mut chosen = Val::ZERO;
            for (place, entry) in (0..).zip(self.ranked(pool, end, count.range.high)?) {
                let mut nearer = Val::constant(place);
                for (other_index, other) in whole.iter().enumerate().filter(|&(i, _)| i != index) {
                    let cut = self.threshold(other, entry, other_index < index)?;
                    nearer =
                        self.add(nearer, if end == End::Highest { cut.above } else { cut.below });
                }
                let is_chosen = self.compare(nearer, Compare::Less, count);
                let exists = self.compare(pool.size, Compare::Greater, Val::constant(place));
                let is_chosen = self.min(is_chosen, exists);
                chosen = self.add(chosen, is_chosen);
            }
            self.select(pool, keep, end, chosen);
        }
        Ok(())
    }

    /// Narrows a pool to `take` of its kept entries, after skipping `skip` from one end.
    pub fn slice(&mut self, pool: &mut Pool, end: End, skip: Val, take: Val) {
        let most = Val::constant(pool.size.range.high);
        let (skip, take) = (self.min(skip, most), self.min(take, most));
        let start = match end {
            End::Highest => self.add(pool.kept.top.above, skip),
            End::Lowest => self.add(pool.kept.bottom.below, skip),
        };
        let stop = self.add(start, take);
        self.select(pool, false, end, start);
        self.select(pool, true, end, stop);
    }

    /// Up to `depth` entries from one end. Those past the size of a lane's pool mean nothing.
    fn ranked(&mut self, pool: &Pool, end: End, depth: i64) -> Planned<Vec<Val>> {
        let depth = depth.min(pool.size.range.high);
        if depth > DEEPEST || self.steps.len() > super::allocate::MOST_STEPS {
            return Err(Unsupported::TooLarge);
        }
        Ok((0..depth as usize)
            .map(|n| self.sink(pool.id, Sink::Ranked(end), n, pool.values))
            .collect())
    }

    /// The cut below the entries that reach a threshold.
    fn threshold(&mut self, pool: &Pool, threshold: Val, strictly: bool) -> Planned<Cut> {
        let compare = if strictly { Compare::Greater } else { Compare::AtLeast };
        let verdict = pool.values.binary(Binary::Compare(compare), threshold.range);
        let sizes = Range::new(0, pool.size.range.high);
        let above = match (verdict.map(|verdict| (verdict.low, verdict.high)), threshold.operand) {
            (Some((0, 0)), _) => return Ok(Cut { above: Val::ZERO, below: pool.size }),
            (Some((1, 1)), _) => return Ok(Cut { above: pool.size, below: Val::ZERO }),
            (_, Operand::Constant(word)) => {
                let threshold = Operand::Constant(word + i64::from(strictly));
                self.sink(pool.id, Sink::Reaching { threshold, strictly: false }, 0, sizes)
            }
            (_, Operand::Column(column)) if column.0 < pool.older_columns => self.sink(
                pool.id,
                Sink::Reaching { threshold: threshold.operand, strictly },
                0,
                sizes,
            ),
            _ => {
                let entries = self.ranked(pool, End::Highest, i64::MAX)?;
                let reached = entries.into_iter().fold(Val::ZERO, |count, entry| {
                    let reaches = self.compare(entry, compare, threshold);
                    self.add(count, reaches)
                });
                self.min(reached, pool.size)
            }
        };
        if self.pools[pool.id].len() > 4 * DEEPEST as usize {
            return Err(Unsupported::TooLarge);
        }
        Ok(Cut { above, below: self.sub(pool.size, above).within(sizes) })
    }

    /// How many kept entries meet all the conditions.
    pub fn count(&mut self, pool: &Pool, conditions: &[Condition]) -> Planned {
        let Some((&(compare, against), rest)) = conditions.split_first() else {
            return Ok(self.width(pool));
        };
        if compare == Compare::NotEqual {
            let all = self.count(pool, rest)?;
            let equal = self.count(pool, &[&[(Compare::Equal, against)], rest].concat())?;
            return Ok(self.excess(all, equal));
        }
        let mut narrowed = *pool;
        if matches!(compare, Compare::Equal | Compare::AtLeast | Compare::Greater) {
            let cut = self.threshold(pool, against, compare == Compare::Greater)?;
            self.narrow(&mut narrowed, End::Lowest, cut);
        }
        if matches!(compare, Compare::Equal | Compare::AtMost | Compare::Less) {
            let cut = self.threshold(pool, against, compare != Compare::Less)?;
            self.narrow(&mut narrowed, End::Highest, cut);
        }
        self.count(&narrowed, rest)
    }

    /// [`Builder::drop_beyond`], in no steps at all if nothing has been dropped yet.
    fn narrow(&mut self, pool: &mut Pool, end: End, cut: Cut) {
        let whole = pool.kept.top.above == Val::ZERO && pool.kept.bottom.below == Val::ZERO;
        match end {
            End::Highest if whole => pool.kept.top = cut,
            End::Lowest if whole => pool.kept.bottom = cut,
            _ => self.drop_beyond(pool, end, cut),
        }
    }

    fn width(&mut self, pool: &Pool) -> Val {
        let Window { top, bottom } = pool.kept;
        let width = match bottom.below {
            Val::ZERO => top.below,
            _ => self.sub(bottom.above, top.above),
        };
        width.within(Range::new(0, top.below.range.high.min(bottom.above.range.high)))
    }

    pub fn total(&mut self, pool: &Pool) -> Planned {
        let Some((success, failure)) = pool.target else { return self.sum(pool) };
        let successes = self.count(pool, &[success])?;
        let Some(failure) = failure else { return Ok(successes) };
        let (failures, both) =
            (self.count(pool, &[failure])?, self.count(pool, &[failure, success])?);
        let failures = self.sub(failures, both).within(failures.range.union(Range::only(0)));
        Ok(self.sub(successes, failures))
    }

    /// The sum of the kept entries.
    pub fn sum(&mut self, pool: &Pool) -> Planned {
        let Window { top, bottom } = pool.kept;
        let fits = |count: Range| pool.values.sum_of(count).ok_or(Unsupported::NearLimit);
        let depth = |count: Val| count.range.high;
        let from_ends = depth(top.above) + depth(bottom.below);
        let (whole, outer, inner) = if from_ends < depth(bottom.above).min(depth(top.below)) {
            let all = self.sink(pool.id, Sink::Sum, 0, fits(pool.size.range)?);
            (
                all,
                self.best(pool, End::Highest, top.above)?,
                self.best(pool, End::Lowest, bottom.below)?,
            )
        } else if depth(bottom.above) <= depth(top.below) {
            let outer = self.best(pool, End::Highest, top.above)?;
            (self.best(pool, End::Highest, bottom.above)?, outer, Val::ZERO)
        } else {
            let outer = self.best(pool, End::Lowest, bottom.below)?;
            (self.best(pool, End::Lowest, top.below)?, outer, Val::ZERO)
        };
        let rest = self.sub(whole, outer);
        let range = fits(self.width(pool).range)?;
        Ok(self.sub(rest, inner).within(range))
    }

    /// The sum of `count` entries from one end, where `count` is at most the size.
    fn best(&mut self, pool: &Pool, end: End, count: Val) -> Planned {
        let Range { low, high } = pool.values;
        pool.values.sum_of(count.range).ok_or(Unsupported::NearLimit)?;
        if high.abs_diff(low) >= count.range.high as u64 {
            let entries = self.ranked(pool, end, count.range.high)?;
            return Ok((0..).zip(entries).fold(Val::ZERO, |sum, (place, entry)| {
                let wanted = self.compare(count, Compare::Greater, Val::constant(place));
                let entry = self.choose(wanted, entry, Val::ZERO);
                self.add(sum, entry)
            }));
        }
        // Few distinct values: each step up adds 1 for every wanted entry that reaches it.
        let mut sum = self.binary(Binary::Multiply, count, Val::constant(low));
        for step in (low..high).map(|value| value + 1) {
            let cut = self.threshold(pool, Val::constant(step), false)?;
            let reaching = match end {
                End::Highest => self.min(cut.above, count),
                End::Lowest => self.excess(count, cut.below),
            };
            sum = self.add(sum, reaching);
        }
        Ok(sum)
    }
}
