//! What the planner knows of a pool, and the facts that it can get from the pool's sinks.
//!
//! Sinks are added on demand. The steps that fill a pool refer to it only by its number, so a later
//! question can still give it another sink, and the runner will feed that one with the rest.

use super::builder::{Bounded, Builder};
use super::range::Range;
use super::step::{Sink, Step, StepArg};
use super::{Planned, Unsupported};
use crate::Fault;
use crate::arithmetic::{Binary, Compare};
use crate::rules::{Cut, End, RankArithmetic, Ranking, Target, Window};

/// The most ranked sinks that a pool may have at one end.
const MAX_RANKED: i64 = 256;

/// The most sinks that a pool may have once thresholds are added to them.
const MAX_SINKS: usize = 1024;

/// A pool that is still being fed.
#[derive(Debug, Clone, Copy)]
pub(super) struct OpenPool {
    pub id: usize,
    /// Columns numbered below this exist before the pool does, so its sinks can read them.
    older_columns: u32,
}

/// How many entries a pool has.
#[derive(Debug, Clone, Copy)]
pub(super) enum PoolSize {
    /// It is known before the pool is fed.
    Given(Bounded),
    /// A sink has to count the entries, and will find a number in this range.
    Counted(Range),
}

impl PoolSize {
    pub fn range(self) -> Range {
        match self {
            Self::Given(size) => size.range,
            Self::Counted(range) => range,
        }
    }
}

/// A pool that has all its entries.
#[derive(Debug, Clone, Copy)]
pub(super) struct PlannedPool {
    id: usize,
    older_columns: u32,
    /// The range of one entry.
    pub values: Range,
    pub kept: Window<Bounded>,
    pub target: Option<Target<Bounded>>,
    pub drops: Drops,
}

/// How the keeps and drops so far have chosen among equal entries.
///
/// A window says how many of some equal entries have gone, but not which. That is enough for every
/// query. But a later keep or drop that ranks the dropped entries too has to know whether it is
/// choosing the same ones again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Drops {
    /// There has been no keep or drop.
    None,
    /// With earlier equals ranked lower, the dropped entries are exactly those outside the window.
    ByRank,
    /// They all come from one run with this ranking, and the run may go on.
    OneRun(Ranking),
    /// It is not known which of some equal entries have gone.
    Irregular,
}

impl PlannedPool {
    pub fn size(&self) -> Bounded {
        self.kept.size
    }

    pub fn max_entries(&self) -> i64 {
        self.size().range.high
    }

    /// Whether it can be ranked together with other pools.
    pub fn can_be_joined(&self) -> bool {
        match self.drops {
            Drops::None | Drops::ByRank => true,
            Drops::OneRun(_) | Drops::Irregular => false,
        }
    }

    /// Makes the next keep or drop start a new run.
    pub fn end_run(&mut self) {
        if let Drops::OneRun(_) = self.drops {
            self.drops = Drops::Irregular;
        }
    }
}

/// Where a threshold puts the entries that are equal to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Equals {
    Above,
    Below,
}

impl Builder {
    /// Starts a pool. [`Builder::close`] follows once the steps that feed it have been emitted.
    pub fn open(&mut self) -> OpenPool {
        let id = self.pools.len();
        self.steps.push(Step::Open { pool: id });
        self.pools.push(Vec::new());
        OpenPool { id, older_columns: self.column_count }
    }

    /// Ends a pool whose entries lie in the range `values`.
    pub fn close(&mut self, pool: OpenPool, size: PoolSize, values: Range) -> PlannedPool {
        let OpenPool { id, older_columns } = pool;
        self.steps.push(Step::Close { pool: id });
        let size = match size {
            PoolSize::Given(size) => size,
            PoolSize::Counted(range) => self.sink(id, Sink::Size, 0, range),
        };
        let kept = Window::whole(self, size);
        self.make_room_for(values);
        PlannedPool { id, older_columns, values, kept, target: None, drops: Drops::None }
    }

    /// The sum of all the entries, dropped or not.
    pub fn sum_of_all(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let range = pool.values.sum_of(pool.size().range).ok_or(Unsupported::NearLimit)?;
        Ok(self.sink(pool.id, Sink::Sum, 0, range))
    }

    pub fn first_entry(&mut self, pool: &PlannedPool) -> Bounded {
        self.require(pool.size(), 1, |_| Fault::EmptyList);
        self.sink(pool.id, Sink::First, 0, pool.values)
    }

    /// Up to `depth` entries from one end, dropped or not. In a lane whose pool is smaller than
    /// that, the surplus ones mean nothing.
    pub fn ranked(&mut self, pool: &PlannedPool, end: End, depth: i64) -> Planned<Vec<Bounded>> {
        let depth = depth.min(pool.max_entries());
        if depth > MAX_RANKED {
            return Err(Unsupported::TooLarge);
        }
        self.check_length()?;
        let sink = |nth| self.sink(pool.id, Sink::Ranked(end), nth, pool.values);
        Ok((0..depth as usize).map(sink).collect())
    }

    /// The cut that a threshold makes in the ranking of all the entries.
    pub fn cut_at(
        &mut self,
        pool: &PlannedPool,
        threshold: Bounded,
        equals: Equals,
    ) -> Planned<Cut<Bounded>> {
        let compare = match equals {
            Equals::Above => Compare::AtLeast,
            Equals::Below => Compare::Greater,
        };
        let is_above = pool.values.binary(Binary::Compare(compare), threshold.range);
        match is_above.and_then(Range::single) {
            Some(0) => return Ok(Cut { above: Bounded::ZERO, below: pool.size() }),
            Some(_) => return Ok(Cut { above: pool.size(), below: Bounded::ZERO }),
            None => {}
        }
        let counts = Range::new(0, pool.max_entries());
        let or_equal = equals == Equals::Above;
        let above = match threshold.arg {
            StepArg::Constant(word) => {
                // `>7` becomes `>=8`, so that the two share a sink and the runner needs one loop.
                let threshold = StepArg::Constant(word + i64::from(!or_equal));
                self.sink(pool.id, Sink::CountAbove { threshold, or_equal: true }, 0, counts)
            }
            StepArg::Column(column) if column.0 < pool.older_columns => {
                let sink = Sink::CountAbove { threshold: threshold.arg, or_equal };
                self.sink(pool.id, sink, 0, counts)
            }
            StepArg::Column(_) => self.count_afterwards(pool, compare, threshold)?,
        };
        if self.pools[pool.id].len() > MAX_SINKS {
            return Err(Unsupported::TooLarge);
        }
        Ok(Cut { above, below: self.sub(pool.size(), above).within(counts) })
    }

    /// Counts the entries above a threshold that is not yet known when they arrive. Every entry has
    /// to be kept in a ranked sink, and compared later.
    fn count_afterwards(
        &mut self,
        pool: &PlannedPool,
        compare: Compare,
        threshold: Bounded,
    ) -> Planned<Bounded> {
        let mut count = Bounded::ZERO;
        for entry in self.ranked(pool, End::Highest, pool.max_entries())? {
            let is_above = self.compare(entry, compare, threshold);
            count = self.add(count, is_above);
        }
        Ok(self.min(count, pool.size()))
    }

    /// The pool's `nth` sink of this sort, counted from 0. It is added if the pool lacks it, and
    /// then the pool must already have those before it.
    fn sink(&mut self, pool: usize, sink: Sink, nth: usize, range: Range) -> Bounded {
        let found = self.pools[pool].iter().filter(|(other, _)| *other == sink).nth(nth);
        if let Some(&(_, column)) = found {
            return Bounded { arg: StepArg::Column(column), range };
        }
        let (column, value) = self.new_column(range);
        self.pools[pool].push((sink, column));
        value
    }
}
