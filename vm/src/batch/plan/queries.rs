//! Answers questions about a pool from its sinks, and adds the sinks that the answers need.
//!
//! Keeps, drops and compare points all cut the pool's ranking. What lies between two cuts is counted
//! by subtraction, and summed from whichever end is nearer. Nothing is ever sorted.

use super::builder::{Builder, Val};
use super::range::Range;
use super::{Operand, Sink, Step, Unsupported};
use crate::arithmetic::{Binary, Compare};
use crate::rules::{Among, Cut, End, RankArithmetic, Ranking, Select, Target, Test, Ties, Window};

/// The most entries that a running top-k may hold.
const DEEPEST: i64 = 256;

/// What the planner knows of a pool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pool {
    pub id: usize,
    /// Columns numbered below this exist before the pool does, so its sinks can read them.
    older_columns: u32,
    values: Range,
    pub kept: Window<Val>,
    pub target: Option<Target<Val>>,
    drops: Drops,
}

/// How the keeps and drops so far have chosen among equal entries. A window says how many of them
/// have gone, and not which, but a later ranking that includes dropped entries has to know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Drops {
    None,
    /// The entries that have gone are exactly those outside the window.
    ByRank,
    /// They come from one run with this ranking, which more of the same may continue.
    OneRun(Ranking),
    Irregular,
}

impl Pool {
    pub fn most_entries(&self) -> i64 {
        self.size().range.high
    }

    fn size(&self) -> Val {
        self.kept.size
    }

    /// Whether it can be ranked together with other pools.
    pub fn can_be_joined(&self) -> bool {
        matches!(self.drops, Drops::None | Drops::ByRank)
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
        let kept = Window::whole(self, size);
        self.fit(values);
        Pool { id, older_columns, values, kept, target: None, drops: Drops::None }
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
        self.require(pool.size(), 1, |_| crate::Fault::EmptyList);
        self.sink(pool.id, Sink::First, 0, pool.values)
    }

    /// Keeps or drops, by a count that is not negative.
    pub fn select(&mut self, pool: &mut Pool, rule: Select<Val>) -> Planned<()> {
        let ranking = rule.ranking;
        pool.drops = match (pool.drops, ranking.ties) {
            (Drops::None | Drops::ByRank, Ties::EarlierIsLower) => Drops::ByRank,
            (Drops::None, Ties::EarlierStays) => Drops::OneRun(ranking),
            (Drops::OneRun(earlier), _) if ranking.continues_run(earlier) => pool.drops,
            _ if ranking.among == Among::Kept => Drops::Irregular,
            _ => return Err(Unsupported::Combination),
        };
        pool.kept.select(self, rule);
        Ok(())
    }

    /// [`Builder::select`] across several pools, in which an earlier pool's equals rank lower.
    pub fn select_across(&mut self, pools: &mut [Pool], rule: Select<Val>) -> Planned<()> {
        let Select { end, count, ranking, .. } = rule;
        let ranks_every_entry =
            ranking.among == Among::All || pools.iter().all(|pool| pool.drops == Drops::None);
        if ranking.ties != Ties::EarlierIsLower {
            return Err(Unsupported::Combination);
        }
        if let [only] = pools {
            return self.select(only, rule);
        }
        if !ranks_every_entry {
            return Err(Unsupported::Combination);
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
                let exists = self.compare(pool.size(), Compare::Greater, Val::constant(place));
                let is_chosen = self.min(is_chosen, exists);
                chosen = self.add(chosen, is_chosen);
            }
            self.select(pool, Select { count: chosen, ..rule })?;
        }
        Ok(())
    }

    /// Up to `depth` entries from one end. Those past the size of a lane's pool mean nothing.
    fn ranked(&mut self, pool: &Pool, end: End, depth: i64) -> Planned<Vec<Val>> {
        let depth = depth.min(pool.size().range.high);
        if depth > DEEPEST || self.steps.len() > super::allocate::MOST_STEPS {
            return Err(Unsupported::TooLarge);
        }
        Ok((0..depth as usize)
            .map(|n| self.sink(pool.id, Sink::Ranked(end), n, pool.values))
            .collect())
    }

    /// The cut below the entries that reach a threshold.
    fn threshold(&mut self, pool: &Pool, threshold: Val, strictly: bool) -> Planned<Cut<Val>> {
        let compare = if strictly { Compare::Greater } else { Compare::AtLeast };
        let verdict = pool.values.binary(Binary::Compare(compare), threshold.range);
        let sizes = Range::new(0, pool.size().range.high);
        let above = match (verdict.map(|verdict| (verdict.low, verdict.high)), threshold.operand) {
            (Some((0, 0)), _) => return Ok(Cut { above: Val::ZERO, below: pool.size() }),
            (Some((1, 1)), _) => return Ok(Cut { above: pool.size(), below: Val::ZERO }),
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
                self.min(reached, pool.size())
            }
        };
        if self.pools[pool.id].len() > 4 * DEEPEST as usize {
            return Err(Unsupported::TooLarge);
        }
        Ok(Cut { above, below: self.sub(pool.size(), above).within(sizes) })
    }

    /// How many kept entries meet all the conditions.
    pub fn count(&mut self, pool: &Pool, conditions: &[Test<Val>]) -> Planned {
        let Some((&Test { compare, against }, rest)) = conditions.split_first() else {
            return Ok(self.width(pool));
        };
        if compare == Compare::NotEqual {
            let all = self.count(pool, rest)?;
            let equal =
                self.count(pool, &[&[Test { compare: Compare::Equal, against }], rest].concat())?;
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

    /// [`Window::drop_beyond`], in no steps at all if nothing has been dropped yet.
    fn narrow(&mut self, pool: &mut Pool, end: End, cut: Cut<Val>) {
        let whole = pool.kept.top.above == Val::ZERO && pool.kept.bottom.below == Val::ZERO;
        match end {
            End::Highest if whole => pool.kept.top = cut,
            End::Lowest if whole => pool.kept.bottom = cut,
            End::Highest | End::Lowest => pool.kept.drop_beyond(self, end, cut),
        }
    }

    fn width(&mut self, pool: &Pool) -> Val {
        let Window { top, bottom, .. } = pool.kept;
        let width = match bottom.below {
            Val::ZERO => top.below,
            _ => self.sub(bottom.above, top.above),
        };
        width.within(Range::new(0, top.below.range.high.min(bottom.above.range.high)))
    }

    pub fn total(&mut self, pool: &Pool) -> Planned {
        let Some(Target { success, failure }) = pool.target else { return self.sum(pool) };
        let successes = self.count(pool, &[success])?;
        let Some(failure) = failure else { return Ok(successes) };
        let (failures, both) =
            (self.count(pool, &[failure])?, self.count(pool, &[failure, success])?);
        let failures = self.sub(failures, both).within(failures.range.union(Range::only(0)));
        Ok(self.sub(successes, failures))
    }

    /// The sum of the kept entries.
    pub fn sum(&mut self, pool: &Pool) -> Planned {
        let Window { top, bottom, .. } = pool.kept;
        let fits = |count: Range| pool.values.sum_of(count).ok_or(Unsupported::NearLimit);
        let depth = |count: Val| count.range.high;
        let from_ends = depth(top.above) + depth(bottom.below);
        let (whole, outer, inner) = if from_ends < depth(bottom.above).min(depth(top.below)) {
            let all = self.sink(pool.id, Sink::Sum, 0, fits(pool.size().range)?);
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
