//! The instructions that fill the tray, change it and read it.

use super::{Lifter, Planned, value};
use crate::Fault;
use crate::batch::plan::builder::{Builder, Val};
use crate::batch::plan::queries::Pool;
use crate::batch::plan::range::Range;
use crate::batch::plan::term::Fused;
use crate::batch::plan::{Step, Unsupported};
use crate::rules::{Die, End, Query, Select, Shelf};

/// The most pools that a chain of `if`s may choose between.
const MOST_ALTERNATIVES: usize = 16;

#[derive(Debug, Clone)]
pub(super) enum Tray {
    Unknown,
    /// A pool, and how deep in blocks it was made.
    One(Box<Pool>, usize),
    /// The last pool whose condition holds. The first always does.
    Either(Vec<(Val, Pool)>),
    Joined(Box<[Shelf]>, Vec<Pool>),
}

impl Tray {
    fn alternatives(&self) -> Option<Vec<(Val, Pool)>> {
        match self {
            Self::One(pool, _) => Some(vec![(Val::ONE, **pool)]),
            Self::Either(pools) => Some(pools.clone()),
            Self::Unknown | Self::Joined(..) => None,
        }
    }
}

impl Lifter<'_> {
    /// Counts the work of an instruction that visits each entry.
    pub(super) fn visit_tray(&mut self) {
        let entries = match &self.tray {
            Tray::Unknown => 0,
            Tray::One(pool, _) => pool.most_entries(),
            Tray::Either(pools) => pools.iter().map(|(_, pool)| pool.most_entries()).sum(),
            Tray::Joined(_, pools) => pools.iter().map(|pool| 1 + pool.most_entries()).sum(),
        };
        self.spend(entries as f64);
    }

    pub(super) fn hold(&mut self, pool: Pool) {
        self.tray = Tray::One(Box::new(pool), self.nesting);
    }

    pub(super) fn merge_trays(&mut self, condition: Val, then: Tray) {
        let pools = then.alternatives().zip(self.tray.alternatives());
        self.tray = match pools {
            Some((then, mut pools)) if then.len() + pools.len() <= MOST_ALTERNATIVES => {
                pools.extend(
                    then.into_iter().map(|(inner, pool)| (self.out.min(condition, inner), pool)),
                );
                Tray::Either(pools)
            }
            _ => Tray::Unknown,
        };
    }

    pub(super) fn gather(&mut self, len: usize) -> Planned {
        let count = self.count(Val::constant(len as i64))?;
        let members = self.stack.split_off(self.stack.len() - len);
        let opened = self.out.open();
        for member in &members {
            let value = self.out.read(*member);
            self.out.steps.push(Step::Feed { pool: opened.0, value, live: Val::ONE.operand });
        }
        let values = members.iter().map(|member| member.range).reduce(Range::union);
        let group = self.out.close(opened, Ok(count), values.unwrap_or(Range::only(0)));
        self.hold(group);
        self.visit_tray();
        Ok(())
    }

    pub(super) fn fuse(&mut self, count: Val, die: &Die, at: usize) -> Planned<(Val, Fused)> {
        let count = self.count(count)?;
        let sides = match *die {
            Die::Numbered(sides) => Some(self.out.require(self.value(sides), 1, Fault::NoSides)),
            _ => None,
        };
        let most = sides.map_or(1, |sides| sides.range.high);
        self.program.limits().check_sides(most).map_err(|_| Unsupported::NearLimit)?;
        Ok((count, Fused::new(count, die, sides, at)))
    }

    pub(super) fn roll(&mut self, count: Val, die: &Die, at: usize) -> Planned<usize> {
        let (count, mut fused) = self.fuse(count, die, at)?;
        let (ops, limits) = (self.program.ops(), self.program.limits());
        let mut next = at + 1;
        while let Some(op) = ops.get(next)
            && fused.absorb(op, |arg| value(&self.locals, arg), limits)?
        {
            limits.check_count(fused.dice.high).map_err(|_| Unsupported::NearLimit)?;
            next += 1;
        }
        self.emit_term((count, fused));
        Ok(next)
    }

    pub(super) fn emit_term(&mut self, (count, fused): (Val, Fused)) {
        self.spend(fused.work);
        self.out.fit(fused.passing);
        let opened = self.out.open();
        self.out.steps.push(Step::Roll { pool: opened.0, term: Box::new(fused.term) });
        let size = if fused.grows { Err(fused.dice) } else { Ok(count) };
        let dice = self.out.close(opened, size, fused.values);
        self.hold(dice);
    }

    pub(super) fn select(&mut self, rule: Select) -> Planned {
        self.visit_tray();
        let count = self.out.require(self.value(rule.count), 0, Fault::NegativeCount);
        match &mut self.tray {
            // Which of two equals goes shows in a total only when pools are joined.
            Tray::One(pool, _) => {
                pool.irregular_ties |= rule.spare_earlier;
                self.out.select(pool, rule.keep, rule.end, count);
                Ok(())
            }
            Tray::Joined(_, pools) if !rule.spare_earlier => {
                self.out.select_across(pools, rule.keep, rule.end, count)
            }
            _ => Err(Unsupported::Combination),
        }
    }

    pub(super) fn join(&mut self, shelves: &[Shelf]) -> Planned {
        let pool = |shelf: &Shelf| match &self.shelves[shelf.0 as usize] {
            Tray::One(pool, nesting) if *nesting == self.nesting && !pool.irregular_ties => {
                Ok(**pool)
            }
            _ => Err(Unsupported::Combination),
        };
        self.tray = Tray::Joined(shelves.into(), shelves.iter().map(pool).collect::<Planned<_>>()?);
        self.visit_tray();
        Ok(())
    }

    pub(super) fn split(&mut self, shelves: &[Shelf]) -> Planned {
        self.visit_tray();
        match std::mem::replace(&mut self.tray, Tray::Unknown) {
            Tray::Joined(joined, pools) if *joined == *shelves => {
                for (shelf, pool) in shelves.iter().zip(pools) {
                    self.shelves[shelf.0 as usize] = Tray::One(Box::new(pool), self.nesting);
                }
                Ok(())
            }
            _ => Err(Unsupported::Combination),
        }
    }

    pub(super) fn query(&mut self, query: Query) -> Planned {
        let slice_sum = |end, skip, take| {
            move |out: &mut Builder, mut pool: Pool| {
                out.slice(&mut pool, end, skip, take);
                out.sum(&pool)
            }
        };
        let answer = match query {
            Query::Total => self.ask(|out, pool| out.total(&pool)),
            Query::Sum => self.ask(|out, pool| out.sum(&pool)),
            Query::Count => self.ask(|out, pool| out.count(&pool, &[])),
            Query::CountWhere(test) => {
                let condition = self.condition(test);
                self.ask(|out, pool| out.count(&pool, &[condition]))
            }
            Query::Best(end, count) => {
                let count = self.out.require(self.value(count), 0, Fault::NegativeCount);
                self.ask(slice_sum(end, Val::ZERO, count))
            }
            Query::Nth(rank) => {
                let rank = self.out.max(self.value(rank), Val::ZERO);
                let (skip, take) = (self.out.excess(rank, Val::ONE), self.out.min(rank, Val::ONE));
                self.ask(slice_sum(End::Highest, skip, take))
            }
        }?;
        self.stack.push(answer);
        Ok(())
    }

    /// Puts a question to whichever pool is in the tray.
    pub(super) fn ask(
        &mut self,
        question: impl Fn(&mut Builder, Pool) -> Planned<Val>,
    ) -> Planned<Val> {
        self.visit_tray();
        let pools = self.tray.alternatives().ok_or(Unsupported::Combination)?;
        let outer = self.out.live;
        let mut answer = None;
        let mut unanswered = Val::ONE;
        for (condition, pool) in pools.into_iter().rev() {
            let chosen = self.out.min(unanswered, condition);
            self.out.live = self.out.min(outer, chosen);
            let this = question(&mut self.out, pool)?;
            answer =
                Some(answer.map_or(this, |earlier| self.out.choose(unanswered, this, earlier)));
            unanswered = self.out.sub(unanswered, chosen).within(Range::BOOLEAN);
        }
        self.out.live = outer;
        answer.ok_or(Unsupported::Combination)
    }
}
