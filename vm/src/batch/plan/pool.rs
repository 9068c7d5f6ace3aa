//! What the planner knows of a pool, and the facts that it can get from the pool's sinks.
//!
//! Sinks are added on demand. The steps that fill a pool refer to it only by its number, so a later
//! question can still give it another sink, and the runner will feed that one with the rest.

use super::builder::Builder;
use super::contents::{Change, Contents};
use super::kept::Copies;
use super::range::Range;
use super::step::{PoolStep, Step};
use super::value::{Bounded, Form, StepArg};
use super::{Planned, Unsupported};
use crate::Fault;
use crate::arithmetic::{Binary, Compare};
use crate::rules::{Cut, End, RankArithmetic, Ranking, Target, Test, Window};

/// The most ranked sinks that a pool may have at one end.
const MAX_RANKED: i64 = 256;

/// The most sinks that a pool may have once thresholds are added to them. With many more, feeding
/// them a die takes longer than the scalar VM does to rank it.
const MAX_SINKS: usize = 320;

/// The longest chain of derived pools. Feeding one recurses into the next.
const MAX_DERIVATIONS: u8 = 16;

/// One fact about a pool, which is kept up to date as the entries arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Sum,
    Size,
    /// How many entries pass a test, which is `>` or `>=`.
    CountAbove(Test<Bounded>),
    /// An entry near one end. A pool's first such sink holds the entry nearest to that end, its
    /// second holds the next, and so on.
    Ranked(End),
    /// The entry that arrives after this many others. A pool that has such a sink has one for its size.
    Arrival(i64),
}

/// All that a pool's entries go to.
#[derive(Debug, Clone, Default)]
pub(super) struct Sinks {
    /// Each sink, and the column that holds it once the pool is closed.
    pub own: Vec<(Sink, Bounded)>,
    /// Other pools, which get each entry after a change.
    pub derived: Vec<(Change, usize)>,
    /// The entries themselves, in order, if the pool is a group.
    pub members: Vec<Bounded>,
}

impl Sinks {
    /// The numbers that feeding these sinks reads.
    pub fn operands(&self) -> impl Iterator<Item = Bounded> {
        let thresholds = self.own.iter().filter_map(|(sink, _)| match sink {
            Sink::CountAbove(test) => Some(test.against),
            Sink::Sum | Sink::Size | Sink::Ranked(_) | Sink::Arrival(_) => None,
        });
        thresholds.chain(self.derived.iter().filter_map(|(change, _)| change.operand()))
    }
}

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
    pub id: usize,
    older_columns: u32,
    /// Through how many other pools its entries come.
    derivations: u8,
    pub contents: Contents,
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

    /// The most entries that the scalar VM would visit.
    pub fn max_visited(&self) -> i64 {
        self.max_entries() + self.contents.max_forgotten
    }

    /// Whether the window says just which entries have gone, with earlier equals ranked lower.
    pub fn is_dropped_by_rank(&self) -> bool {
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

impl Equals {
    /// How an entry compares with the threshold if it is above the cut.
    pub fn above(self) -> Compare {
        match self {
            Self::Above => Compare::AtLeast,
            Self::Below => Compare::Greater,
        }
    }
}

impl Builder {
    /// Starts a pool. [`Builder::close`] follows once the steps that feed it have been emitted.
    pub fn open(&mut self, for_loop: bool) -> OpenPool {
        let id = self.pools.len();
        self.steps.push(Step::Pool(PoolStep::Open { pool: id, for_loop }));
        self.pools.push(Sinks::default());
        OpenPool { id, older_columns: self.columns.len() as u32 }
    }

    /// Adds as many entries of one value as each lane's count says.
    pub fn feed(&mut self, pool: OpenPool, value: Bounded, count: Bounded) {
        self.steps.push(Step::Pool(PoolStep::Feed { pool: pool.id, value, count }));
    }

    /// A new pool of entries that come to `size` in all.
    pub fn pool_of(
        &mut self,
        entries: &[Copies],
        size: Bounded,
        contents: Contents,
    ) -> PlannedPool {
        let pool = self.open(false);
        entries.iter().for_each(|entry| self.feed(pool, entry.value, entry.count));
        self.close(pool, PoolSize::Given(size), contents)
    }

    pub fn feed_group(&mut self, pool: OpenPool, members: &[Bounded]) {
        members.iter().for_each(|&member| self.feed(pool, member, Bounded::ONE));
        self.pools[pool.id].members = members.to_vec();
    }

    pub fn close(&mut self, pool: OpenPool, size: PoolSize, contents: Contents) -> PlannedPool {
        let OpenPool { id, older_columns } = pool;
        self.steps.push(Step::Pool(PoolStep::Close { pool: id }));
        let size = match size {
            PoolSize::Given(size) => size,
            PoolSize::Counted(range) => self.sink(id, Sink::Size, 0, range, Form::Integer),
        };
        let kept = Window::whole(self, size);
        let drops = if contents.max_forgotten > 0 { Drops::Irregular } else { Drops::None };
        PlannedPool { id, older_columns, derivations: 0, contents, kept, target: None, drops }
    }

    /// A pool that gets each entry of another as it arrives, after a change. There is none if the
    /// change comes too late for that: after a keep or a drop, or with a number that is rolled later.
    pub fn derive(&mut self, pool: &PlannedPool, change: Change) -> Option<PlannedPool> {
        let operand = change.operand().and_then(|operand| operand.arg.column());
        let is_too_late = operand.is_some_and(|column| column.0 >= pool.older_columns);
        if pool.drops != Drops::None || is_too_late || pool.derivations == MAX_DERIVATIONS {
            return None;
        }
        let (contents, id) = (pool.contents.changed(change)?, self.pools.len());
        self.pools.push(Sinks::default());
        self.pools[pool.id].derived.push((change, id));
        Some(PlannedPool { id, contents, derivations: pool.derivations + 1, ..*pool })
    }

    /// The sum of all the entries, dropped or not, in the order of their arrival.
    pub fn sum_of_all(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        let Contents { values, form, .. } = pool.contents;
        let range = match form {
            Form::Integer => values.sum_of(pool.size().range),
            Form::Real { .. } => values.real_sum_of(pool.size().range),
        };
        Ok(self.sink(pool.id, Sink::Sum, 0, range.ok_or(Unsupported::NearLimit)?, form))
    }

    pub fn first_entry(&mut self, pool: &PlannedPool) -> Planned<Bounded> {
        if !pool.contents.of_plain_values().is_in_order {
            return Err(Unsupported::Combination);
        }
        self.require(pool.size(), 1, Fault::EmptyList);
        Ok(self.arrival(pool, 0))
    }

    /// The entry that arrived after so many others. It may be anything in a lane that has no more.
    pub fn arrival(&mut self, pool: &PlannedPool, earlier: i64) -> Bounded {
        let Contents { values, form, .. } = pool.contents;
        let entry = self.sink(pool.id, Sink::Arrival(earlier), 0, values, form);
        self.sink(pool.id, Sink::Size, 0, Range::new(0, pool.max_entries()), Form::Integer);
        entry
    }

    /// Up to `depth` entries from one end, dropped or not. In a lane whose pool is smaller than
    /// that, the surplus ones are at the far end of the range of values.
    pub fn ranked(&mut self, pool: &PlannedPool, end: End, depth: i64) -> Planned<Vec<Bounded>> {
        let depth = depth.min(pool.max_entries());
        if depth > MAX_RANKED || self.is_too_long() {
            return Err(Unsupported::TooLarge);
        }
        let Contents { values, form, .. } = pool.contents;
        let sink = |nth| self.sink(pool.id, Sink::Ranked(end), nth, values, form);
        Ok((0..depth as usize).map(sink).collect())
    }

    /// The cut that a threshold makes in the ranking of all the entries.
    pub fn cut_at(
        &mut self,
        pool: &PlannedPool,
        threshold: Bounded,
        equals: Equals,
    ) -> Planned<Cut<Bounded>> {
        let compare = equals.above();
        let is_above = pool.contents.values.binary(Binary::Compare(compare), threshold.range);
        match is_above.and_then(Range::single) {
            Some(0) => return Ok(Cut { above: Bounded::ZERO, below: pool.size() }),
            Some(_) => return Ok(Cut { above: pool.size(), below: Bounded::ZERO }),
            None => {}
        }
        let counts = Range::new(0, pool.max_entries());
        let test = match (threshold.arg, equals) {
            (StepArg::Column(column), _) if column.0 >= pool.older_columns => None,
            // `>7` becomes `>=8`, so that the two share a sink.
            (StepArg::Constant(word), Equals::Below) if !threshold.form.is_real() => {
                Some(Test { compare: Compare::AtLeast, against: Bounded::constant(word + 1) })
            }
            _ => Some(Test { compare, against: threshold }),
        };
        let above = match test {
            Some(test) => self.sink(pool.id, Sink::CountAbove(test), 0, counts, Form::Integer),
            // The threshold is not known when the entries arrive, so they all have to be kept.
            None => {
                let test = Test { compare, against: threshold };
                self.count_ranked(pool, End::Highest, pool.max_entries(), test)?
            }
        };
        if self.pools[pool.id].own.len() > MAX_SINKS {
            return Err(Unsupported::TooLarge);
        }
        Ok(Cut { above, below: self.sub(pool.size(), above).within(counts) })
    }

    /// How many of the `depth` entries nearest to an end pass a test, which favours that end.
    pub fn count_ranked(
        &mut self,
        pool: &PlannedPool,
        end: End,
        depth: i64,
        test: Test<Bounded>,
    ) -> Planned<Bounded> {
        let mut count = Bounded::ZERO;
        for entry in self.ranked(pool, end, depth)? {
            let passes = self.passes(entry, test);
            count = self.add(count, passes);
        }
        // A surplus entry passes only if all the true ones do.
        Ok(self.min(count, pool.size()))
    }

    /// The pool's `nth` sink of this sort, counted from 0. It is added if the pool lacks it, and
    /// then the pool must already have those before it.
    fn sink(&mut self, pool: usize, sink: Sink, nth: usize, range: Range, form: Form) -> Bounded {
        self.effort += self.pools[pool].own.len() / 8;
        let found = self.pools[pool].own.iter().filter(|(other, _)| *other == sink).nth(nth);
        if let Some(&(_, column)) = found {
            return column;
        }
        let (_, column) = self.new_column(range, form);
        self.pools[pool].own.push((sink, column));
        column
    }
}
