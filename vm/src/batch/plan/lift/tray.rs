//! Lifts the instructions that fill the tray, change it and read it.

use foldhash::HashSet;

use super::Lifter;
use crate::batch::plan::builder::{Bounded, Builder};
use crate::batch::plan::pool::{PlannedPool, PoolSize};
use crate::batch::plan::range::Range;
use crate::batch::plan::step::Step;
use crate::batch::plan::term::TermBuilder;
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Arg, Die, Modifier, Query, RankArithmetic, Select, Shelf, Sides, Slice};
use crate::{Fault, Op};

/// The most pools that nested `if`s may choose between.
const MAX_ALTERNATIVES: usize = 16;

/// What the scalar VM would have in its tray, or on a shelf.
#[derive(Debug, Clone)]
pub(super) enum Contents {
    /// Nothing, or nothing that the planner can follow.
    Unknown,
    /// One pool, and how deep in `if`s and repeats it was made.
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

impl Contents {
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
    /// Charges for an instruction that visits each entry in the tray.
    fn spend_on_tray(&mut self) {
        let entries = match &self.tray {
            Contents::Unknown => 0,
            Contents::One { pool, .. } => pool.max_entries(),
            Contents::Either(alternatives) => {
                alternatives.iter().map(|alternative| alternative.pool.max_entries()).sum()
            }
            Contents::Joined { pools, .. } => pools.iter().map(|pool| 1 + pool.max_entries()).sum(),
        };
        self.spend(Work::steps(entries));
    }

    pub(super) fn put_in_tray(&mut self, pool: PlannedPool) {
        self.tray = Contents::One { pool: Box::new(pool), nesting: self.nesting };
    }

    /// Ends an `if`, whose first arm left `then`. The tray holds what its second arm left.
    pub(super) fn merge_trays(&mut self, condition: Bounded, then: Contents) {
        self.tray = match (then.alternatives(), self.tray.alternatives()) {
            (Some(then), Some(mut all)) if then.len() + all.len() <= MAX_ALTERNATIVES => {
                for Alternative { condition: inner, pool } in then {
                    all.push(Alternative { condition: self.builder.min(condition, inner), pool });
                }
                Contents::Either(all)
            }
            _ => Contents::Unknown,
        };
    }

    pub(super) fn gather(&mut self, len: usize) -> Planned {
        let count = self.checked_count(Bounded::constant(len as i64))?;
        let members = self.stack.split_off(self.stack.len() - len);
        let group = self.builder.open();
        for &member in &members {
            let value = self.builder.read(member);
            self.builder.steps.push(Step::Feed { pool: group.id, value, live: Bounded::ONE.arg });
        }
        let values = members.iter().map(|member| member.range).reduce(Range::union);
        let values = values.unwrap_or(Range::only(0));
        let group = self.builder.close(group, PoolSize::Given(count), values);
        self.put_in_tray(group);
        self.spend_on_tray();
        Ok(())
    }

    /// Lifts the `roll` at `at` with all that can be fused to it, and returns the index of the
    /// first instruction that is left.
    pub(super) fn roll(&mut self, count: Bounded, die: &Die, at: usize) -> Planned<usize> {
        let mut term = self.begin_term(count, die, at)?;
        let (ops, limits) = (self.program.ops(), self.program.limits());
        let mut next = at + 1;
        while let Some(op) = ops.get(next)
            && self.fuse(&mut term, op)?
        {
            term.end_instruction();
            limits.check_count(term.max_dice()).map_err(|_| Unsupported::NearLimit)?;
            next += 1;
        }
        self.end_term(term);
        Ok(next)
    }

    pub(super) fn roll_sum(&mut self, count: u32, sides: Sides, at: usize) -> Planned {
        let die = Die::Numbered(Arg::Integer(sides.0.into()));
        let term = self.begin_term(Bounded::constant(count.into()), &die, at)?;
        self.end_term(term);
        self.query(Query::Total)
    }

    fn begin_term(&mut self, count: Bounded, die: &Die, at: usize) -> Planned<TermBuilder> {
        let count = self.checked_count(count)?;
        let sides = match *die {
            Die::Numbered(sides) => {
                Some(self.builder.require(self.value(sides), 1, Fault::NoSides))
            }
            Die::Listed(_) | Die::Weighted(_) => None,
        };
        let max_sides = sides.map_or(1, |sides| sides.range.high);
        self.program.limits().check_sides(max_sides).map_err(|_| Unsupported::NearLimit)?;
        Ok(TermBuilder::new(count, die, sides, at))
    }

    /// Makes an instruction part of the term, or returns `false` if it cannot be.
    fn fuse(&self, term: &mut TermBuilder, op: &Op) -> Planned<bool> {
        if let Op::Modify(modifier) = op {
            term.absorb(modifier.map(|arg, _| self.value(arg)), self.program.limits())
        } else if let Op::Rounds(cap) = op {
            term.roll_over(cap.0)?;
            Ok(true)
        } else {
            // A stage acts on one die, so it does the same inside the rounds as after them.
            Ok(*op == Op::EndRounds)
        }
    }

    fn end_term(&mut self, term: TermBuilder) {
        self.spend(term.work);
        self.builder.make_room_for(term.intermediates);
        let dice = self.builder.open();
        self.builder.steps.push(Step::Roll { pool: dice.id, term: Box::new(term.plan) });
        let dice = self.builder.close(dice, term.size, term.values);
        self.put_in_tray(dice);
    }

    /// Lifts a modifier that was not fused with a roll.
    pub(super) fn modify(&mut self, modifier: Modifier<Bounded>) -> Planned {
        self.spend_on_tray();
        match modifier {
            Modifier::Select(rule) => self.select(rule),
            Modifier::Target(rule) => {
                let Contents::One { pool, .. } = &mut self.tray else {
                    return Err(Unsupported::Combination);
                };
                pool.target = Some(rule);
                Ok(())
            }
            Modifier::Critical(..) | Modifier::Sort(_) => Ok(()),
            Modifier::Widen => Err(Unsupported::RealPool),
            // The entries have already gone to the sinks, so their values cannot change.
            Modifier::Min(_)
            | Modifier::Max(_)
            | Modifier::Adjust(..)
            | Modifier::Explode(_)
            | Modifier::Implode(_)
            | Modifier::Reroll(_)
            | Modifier::Unique(_) => Err(Unsupported::Combination),
        }
    }

    fn select(&mut self, mut rule: Select<Bounded>) -> Planned {
        rule.count = self.builder.require(rule.count, 0, Fault::NegativeCount);
        match &mut self.tray {
            Contents::One { pool, .. } => self.builder.select(pool, rule),
            Contents::Joined { pools, .. } => self.builder.select_across(pools, rule),
            Contents::Unknown | Contents::Either(_) => Err(Unsupported::Combination),
        }
    }

    pub(super) fn shelve(&mut self, shelf: Shelf) {
        self.spend_on_tray();
        // The scalar VM settles a pool when it shelves it, and that ends a run of keeps and drops.
        if let Contents::One { pool, .. } = &mut self.tray {
            pool.end_run();
        }
        self.shelves[shelf.0 as usize] = self.tray.clone();
    }

    pub(super) fn fetch(&mut self, shelf: Shelf) {
        self.tray = self.shelves[shelf.0 as usize].clone();
        self.spend_on_tray();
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
            if let Contents::One { pool, nesting } = &self.shelves[shelf.0 as usize]
                && *nesting == self.nesting
                && pool.can_be_joined()
            {
                pools.push(**pool);
            } else {
                return Err(Unsupported::Combination);
            }
        }
        self.tray = Contents::Joined { shelves: shelves.into(), pools };
        self.spend_on_tray();
        Ok(())
    }

    pub(super) fn split(&mut self, shelves: &[Shelf]) -> Planned {
        self.spend_on_tray();
        let tray = std::mem::replace(&mut self.tray, Contents::Unknown);
        let Contents::Joined { shelves: joined, pools } = tray else {
            return Err(Unsupported::Combination);
        };
        if *joined != *shelves {
            return Err(Unsupported::Combination);
        }
        for (shelf, pool) in shelves.iter().zip(pools) {
            self.shelves[shelf.0 as usize] =
                Contents::One { pool: Box::new(pool), nesting: self.nesting };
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
                let count = self.builder.require(count, 0, Fault::NegativeCount);
                let slice = Slice::best(&mut self.builder, end, count);
                self.slice_sum(slice)
            }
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
        self.spend_on_tray();
        let alternatives = self.tray.alternatives().ok_or(Unsupported::Combination)?;
        let builder = &mut self.builder;
        let outer_live = builder.live;
        let mut answer = None;
        // This is 1 in the lanes that none of the pools so far belongs to.
        let mut unanswered = Bounded::ONE;
        for Alternative { condition, pool } in alternatives.into_iter().rev() {
            let has_this_pool = builder.min(unanswered, condition);
            builder.live = builder.min(outer_live, has_this_pool);
            let from_this_pool = question(builder, pool)?;
            answer = Some(match answer {
                Some(so_far) => builder.choose(unanswered, from_this_pool, so_far),
                None => from_this_pool,
            });
            unanswered = builder.sub(unanswered, has_this_pool).within(Range::BOOLEAN);
        }
        builder.live = outer_live;
        answer.ok_or(Unsupported::Combination)
    }
}
