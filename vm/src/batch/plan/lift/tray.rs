//! The instructions that fill the tray, change it and read it.

use super::{Lifter, Planned};
use crate::batch::plan::builder::{Builder, Val};
use crate::batch::plan::queries::Pool;
use crate::batch::plan::range::Range;
use crate::batch::plan::term::Fused;
use crate::batch::plan::{Step, Unsupported};
use crate::rules::{Die, Modifier, Query, RankArithmetic, Select, Shelf, Slice};
use crate::{Fault, Op};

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
            Die::Listed(_) | Die::Weighted(_) => None,
        };
        let most = sides.map_or(1, |sides| sides.range.high);
        self.program.limits().check_sides(most).map_err(|_| Unsupported::NearLimit)?;
        Ok((count, Fused::new(count, die, sides, at)))
    }

    pub(super) fn roll(&mut self, count: Val, die: &Die, at: usize) -> Planned<usize> {
        let (count, mut fused) = self.fuse(count, die, at)?;
        let (ops, limits) = (self.program.ops(), self.program.limits());
        let mut next = at + 1;
        while let Some(op) = ops.get(next) {
            if let Op::Modify(modifier) = op {
                if !fused.absorb(modifier.map(|arg, _| self.value(arg)), limits)? {
                    break;
                }
            } else if let Op::Rounds(cap) = op {
                fused.roll_over(cap.0)?;
            } else if *op != Op::EndRounds {
                break;
            }
            fused.visit_dice();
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

    /// A modifier that is not part of a term's kernel.
    pub(super) fn modify(&mut self, modifier: Modifier<Val>) -> Planned {
        self.visit_tray();
        match modifier {
            Modifier::Select(rule) => self.select(rule),
            Modifier::Target(rule) => {
                let Tray::One(pool, _) = &mut self.tray else {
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

    fn select(&mut self, rule: Select<Val>) -> Planned {
        let rule = Select { count: self.out.require(rule.count, 0, Fault::NegativeCount), ..rule };
        match &mut self.tray {
            Tray::One(pool, _) => self.out.select(pool, rule),
            Tray::Joined(_, pools) => self.out.select_across(pools, rule),
            Tray::Unknown | Tray::Either(_) => Err(Unsupported::Combination),
        }
    }

    pub(super) fn join(&mut self, shelves: &[Shelf]) -> Planned {
        let pool = |shelf: &Shelf| match &self.shelves[shelf.0 as usize] {
            Tray::One(pool, nesting) if *nesting == self.nesting && pool.can_be_joined() => {
                Ok(**pool)
            }
            Tray::Unknown | Tray::One(..) | Tray::Either(_) | Tray::Joined(..) => {
                Err(Unsupported::Combination)
            }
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
            Tray::Unknown | Tray::One(..) | Tray::Either(_) | Tray::Joined(..) => {
                Err(Unsupported::Combination)
            }
        }
    }

    pub(super) fn query(&mut self, query: Query) -> Planned {
        let answer = match query.map(|arg, _| self.value(arg)) {
            Query::Total => self.ask(|out, pool| out.total(&pool)),
            Query::Sum => self.ask(|out, pool| out.sum(&pool)),
            Query::Count => self.ask(|out, pool| out.count(&pool, &[])),
            Query::CountWhere(test) => self.ask(|out, pool| out.count(&pool, &[test])),
            Query::Best(end, count) => {
                let count = self.out.require(count, 0, Fault::NegativeCount);
                let slice = Slice::best(&mut self.out, end, count);
                self.slice_sum(slice)
            }
            Query::Nth(rank) => {
                let slice = Slice::nth(&mut self.out, rank);
                self.slice_sum(slice)
            }
        }?;
        self.stack.push(answer);
        Ok(())
    }

    fn slice_sum(&mut self, slice: Slice<Val>) -> Planned<Val> {
        self.ask(|out, mut pool| {
            pool.kept.slice(out, slice);
            out.sum(&pool)
        })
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
