//! Lifts the instructions that fill the tray, change it and read it.

use super::Lifter;
use crate::Fault;
use crate::batch::plan::builder::Builder;
use crate::batch::plan::contents::Contents;
use crate::batch::plan::pool::{PlannedPool, PoolSize};
use crate::batch::plan::range::Range;
use crate::batch::plan::step::Failure;
use crate::batch::plan::value::{Bounded, Form};
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Entries, Modifier, Query, Select, Shelf, Slice};
use foldhash::HashSet;

/// The most pools that nested `if`s may choose between.
const MAX_ALTERNATIVES: usize = 16;

/// What the scalar VM would have in its tray, or on a shelf.
#[derive(Debug, Clone)]
pub(super) enum Tray {
    /// Nothing, or nothing that the planner can follow.
    Unknown,
    /// One pool, and how deep in `if`s and repeats it was made or last shelved.
    One { pool: Box<PlannedPool>, nesting: usize },
    /// In each lane, the last of these whose condition holds. That of the first always does.
    Either(Vec<Alternative>),
    /// The pools of these shelves, which are being ranked together.
    Joined { shelves: Box<[Shelf]>, pools: Vec<PlannedPool> },
}

/// A pool that one arm of an `if` left.
#[derive(Debug, Clone, Copy)]
pub(super) struct Alternative {
    condition: Bounded,
    pool: PlannedPool,
}

impl Tray {
    pub fn holds_reals(&self) -> bool {
        self.alternatives().iter().flatten().any(|one| one.pool.contents.form.is_real())
    }

    /// How many entries all the pools that it may hold can have together.
    pub fn max_entries(&self) -> i64 {
        self.alternatives().iter().flatten().map(|one| one.pool.max_entries()).sum()
    }

    fn alternatives(&self) -> Option<Vec<Alternative>> {
        match self {
            Self::One { pool, .. } => {
                Some(vec![Alternative { condition: Bounded::ONE, pool: **pool }])
            }
            Self::Either(alternatives) => Some(alternatives.clone()),
            Self::Unknown | Self::Joined { .. } => None,
        }
    }
}

impl Lifter<'_> {
    /// Accounts for an instruction that visits each entry in the tray.
    pub(super) fn visit_tray(&mut self) {
        if let Tray::One { ref pool, .. } = self.tray {
            self.charge(pool.size(), 1);
        }
        let entries = match &self.tray {
            Tray::Unknown => 0,
            Tray::One { pool, .. } => pool.max_visited(),
            Tray::Either(alternatives) => {
                alternatives.iter().map(|alternative| alternative.pool.max_visited()).sum()
            }
            Tray::Joined { pools, .. } => pools.iter().map(|pool| 1 + pool.max_visited()).sum(),
        };
        self.spend(Work::steps(entries));
    }

    pub(super) fn put_in_tray(&mut self, pool: PlannedPool) {
        self.tray = Tray::One { pool: Box::new(pool), nesting: self.blocks.len() };
    }

    /// Ends an `if`, whose first arm left `then`. The tray holds what its second arm left.
    pub(super) fn merge_trays(&mut self, condition: Bounded, then: Tray) {
        self.tray = match (then.alternatives(), self.tray.alternatives()) {
            (Some(then), Some(mut all)) if then.len() + all.len() <= MAX_ALTERNATIVES => {
                for Alternative { condition: inner, pool } in then {
                    let condition = self.builder.only_where(condition, inner);
                    all.push(Alternative { condition, pool });
                }
                Tray::Either(all)
            }
            _ => Tray::Unknown,
        };
    }

    pub(super) fn gather(&mut self, len: usize, entries: Entries) -> Planned {
        let count = self.checked_count(Bounded::constant(len as i64))?;
        let members = self.stack.split_off(self.stack.len() - len);
        let group = self.builder.open(false);
        self.builder.feed_group(group, &members);
        let group =
            self.builder.close(group, PoolSize::Given(count), contents_of(&members, entries));
        self.put_in_tray(group);
        self.visit_tray();
        Ok(())
    }

    /// Lifts the modifier at `at`, which was not fused with a roll. Returns the index of the next
    /// instruction to lift.
    pub(super) fn modify(&mut self, modifier: Modifier<Bounded>, at: usize) -> Planned<usize> {
        self.visit_tray();
        match modifier {
            Modifier::Select(rule) => self.select(rule)?,
            Modifier::Target(rule) => self.only_pool()?.target = Some(rule),
            Modifier::Critical(..) => {}
            Modifier::Sort(_) => self.sort(),
            Modifier::Widen
            | Modifier::Min(_)
            | Modifier::Max(_)
            | Modifier::Adjust(..)
            | Modifier::Explode(_)
            | Modifier::Implode(_)
            | Modifier::Reroll(_)
            | Modifier::Pick(_)
            | Modifier::Act(_)
            | Modifier::Quota(_)
            | Modifier::Unique(_) => return self.change_values(modifier, at),
        }
        Ok(at + 1)
    }

    pub(super) fn only_pool(&mut self) -> Planned<&mut PlannedPool> {
        match &mut self.tray {
            Tray::One { pool, .. } => Ok(pool),
            Tray::Unknown | Tray::Either(_) | Tray::Joined { .. } => Err(Unsupported::Combination),
        }
    }

    fn sort(&mut self) {
        match &mut self.tray {
            Tray::Unknown => {}
            Tray::One { pool, .. } => pool.contents.sort(),
            Tray::Either(all) => all.iter_mut().for_each(|one| one.pool.contents.sort()),
            Tray::Joined { pools, .. } => pools.iter_mut().for_each(|pool| pool.contents.sort()),
        }
    }

    fn select(&mut self, mut rule: Select<Bounded>) -> Planned {
        rule.count = self.builder.require(rule.count, 0, Failure::Naming(Fault::NegativeCount));
        match &mut self.tray {
            Tray::One { pool, .. } => self.builder.select(pool, rule),
            Tray::Joined { pools, .. } => self.builder.select_across(pools, rule),
            Tray::Unknown | Tray::Either(_) => Err(Unsupported::Combination),
        }
    }

    pub(super) fn shelve(&mut self, shelf: Shelf) {
        self.visit_tray();
        // The scalar VM settles a pool when it shelves it, and that ends a run of keeps and drops.
        if let Tray::One { pool, nesting } = &mut self.tray {
            pool.end_run();
            *nesting = self.blocks.len();
        }
        self.shelves[shelf.0 as usize] = self.tray.clone();
    }

    pub(super) fn fetch(&mut self, shelf: Shelf) {
        self.tray = self.shelves[shelf.0 as usize].clone();
        self.visit_tray();
    }

    pub(super) fn join(&mut self, shelves: &[Shelf]) -> Planned {
        // One window cannot stand for what two copies of a pool have dropped between them.
        if shelves.iter().collect::<HashSet<_>>().len() < shelves.len() {
            return Err(Unsupported::Combination);
        }
        let mut pools = Vec::new();
        for shelf in shelves {
            // `split` changes a shelf for every lane, once. That would be wrong for a pool from
            // outside the current arm or repeat.
            if let Tray::One { pool, nesting } = &self.shelves[shelf.0 as usize]
                && *nesting == self.blocks.len()
                && pool.is_dropped_by_rank()
                && pools.first().is_none_or(|first: &PlannedPool| {
                    first.contents.form.is_real() == pool.contents.form.is_real()
                })
            {
                pools.push(**pool);
            } else {
                return Err(Unsupported::Combination);
            }
        }
        self.tray = Tray::Joined { shelves: shelves.into(), pools };
        self.visit_tray();
        Ok(())
    }

    pub(super) fn split(&mut self, shelves: &[Shelf]) -> Planned {
        self.visit_tray();
        let tray = std::mem::replace(&mut self.tray, Tray::Unknown);
        let Tray::Joined { shelves: joined, pools } = tray else {
            return Err(Unsupported::Combination);
        };
        if *joined != *shelves {
            return Err(Unsupported::Combination);
        }
        for (shelf, mut pool) in shelves.iter().zip(pools) {
            pool.end_run();
            self.shelves[shelf.0 as usize] =
                Tray::One { pool: Box::new(pool), nesting: self.blocks.len() };
        }
        Ok(())
    }

    pub(super) fn query(&mut self, query: Query) -> Planned {
        let answer = match query.map(|arg, _| self.value(arg)) {
            Query::Total => self.ask(|builder, pool| builder.total(&pool)),
            Query::Sum => self.ask(|builder, pool| builder.sum(&pool)),
            Query::Count => self.ask(|builder, pool| builder.count(&pool, &[])),
            Query::CountWhere(test) => self.ask(|builder, pool| builder.count(&pool, &[test])),
            Query::Best(end, count) => {
                let count = self.builder.require(count, 0, Failure::Naming(Fault::NegativeCount));
                let slice = Slice::best(&mut self.builder, end, count);
                self.slice_sum(slice)
            }
            Query::SetSize => self.ask(|builder, pool| builder.set_size(&pool)),
            Query::SetValue => self.ask(|builder, pool| builder.set_value(&pool)),
            Query::Sets(size) => {
                let size = self.builder.require(size, 1, Failure::Naming(Fault::EmptySet));
                self.ask(|builder, pool| builder.sets(&pool, size))
            }
            Query::Straight => self.ask(|builder, pool| builder.straight(&pool)),
            Query::Nth(rank) => {
                let slice = Slice::nth(&mut self.builder, rank);
                self.slice_sum(slice)
            }
        }?;
        self.stack.push(answer);
        Ok(())
    }

    fn slice_sum(&mut self, slice: Slice<Bounded>) -> Planned<Bounded> {
        self.ask(|builder, mut pool| {
            pool.kept.slice(builder, slice);
            builder.sum(&pool)
        })
    }

    /// Puts a question to each pool that may be in the tray, and gives each lane its own answer.
    pub(super) fn ask(
        &mut self,
        question: impl Fn(&mut Builder, PlannedPool) -> Planned<Bounded>,
    ) -> Planned<Bounded> {
        self.visit_tray();
        let (outer_live, mut answer) = (self.builder.live, None);
        for (pool, has_it) in self.pools_in_tray()? {
            let builder = &mut self.builder;
            builder.live = builder.only_where(outer_live, has_it);
            let own = question(builder, pool)?;
            answer = Some(answer.map_or(own, |others| builder.choose(has_it, own, others)));
        }
        self.builder.live = outer_live;
        answer.ok_or(Unsupported::Combination)
    }

    /// Each pool that may be in the tray, and 1 in the lanes that have it there.
    pub(super) fn pools_in_tray(&mut self) -> Planned<Vec<(PlannedPool, Bounded)>> {
        let alternatives = self.tray.alternatives().ok_or(Unsupported::Combination)?;
        // This is 1 in the lanes that none of the pools so far belongs to.
        let mut unclaimed = Bounded::ONE;
        let claim = |Alternative { condition, pool }| {
            let has_it = self.builder.only_where(unclaimed, condition);
            unclaimed = self.builder.sub(unclaimed, has_it).within(Range::BOOLEAN);
            (pool, has_it)
        };
        Ok(alternatives.into_iter().rev().map(claim).collect())
    }
}

/// What a group or a list holds, if each entry is one of these.
pub(super) fn contents_of(members: &[Bounded], entries: Entries) -> Contents {
    let values = members.iter().map(|member| member.range).reduce(Range::union);
    let fraction_bits = members.iter().map(|member| member.fraction_bits()).max().unwrap_or(0);
    let form = match entries {
        Entries::Integers => Form::Integer,
        Entries::Reals => Form::Real { fraction_bits },
    };
    Contents::new(values.unwrap_or(Range::only(0)), form)
}
