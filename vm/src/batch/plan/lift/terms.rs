//! Lifts terms: a `roll` with the modifiers that follow it, and a change to entries that exist.

use super::Lifter;
use crate::batch::plan::contents::{Change, Contents};
use crate::batch::plan::faces::FaceValues;
use crate::batch::plan::pool::{Drops, PlannedPool};
use crate::batch::plan::step::{Failure, PoolStep, Step};
use crate::batch::plan::term::TermBuilder;
use crate::batch::plan::term_plan::Dice;
use crate::batch::plan::value::Bounded;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Arg, Die, Modifier, Query, Sides};
use crate::{Fault, Op};

impl Lifter<'_> {
    /// Lifts the `roll` at `at` with all that can be fused to it, and returns the index of the
    /// first instruction that is left.
    pub(super) fn roll(&mut self, count: Bounded, die: &Die, at: usize) -> Planned<usize> {
        let mut term = self.begin_term(count, die)?;
        let next = self.fuse(&mut term, at + 1)?;
        let dice = self.end_term(term)?;
        self.put_in_tray(dice);
        Ok(next)
    }

    pub(super) fn roll_sum(&mut self, count: u32, sides: Sides) -> Planned {
        let die = Die::Numbered(Arg::Integer(sides.0.into()));
        let term = self.begin_term(Bounded::constant(count.into()), &die)?;
        let dice = self.end_term(term)?;
        self.put_in_tray(dice);
        self.query(Query::Total)
    }

    fn begin_term(&mut self, count: Bounded, die: &Die) -> Planned<TermBuilder> {
        let count = self.checked_count(count)?;
        self.die = self.faces_of(die)?;
        self.charge(count, 1);
        Ok(TermBuilder::drawing(&self.builder, count, self.die.clone()))
    }

    pub(super) fn faces_of(&mut self, die: &Die) -> Planned<FaceValues> {
        let faces = match *die {
            Die::Numbered(sides) => {
                let sides =
                    self.builder.require(self.value(sides), 1, Failure::Naming(Fault::NoSides));
                let limit = self.program.limits().sides;
                FaceValues::numbered(self.at_most(
                    sides,
                    limit.into(),
                    Fault::TooManySides { limit },
                )?)
            }
            Die::Ranged(ref faces) => FaceValues::ranged(faces),
            Die::Listed(_) | Die::Weighted(_) => {
                FaceValues::listed(die.listed_values().expect("these have a list"))
            }
        };
        self.builder.effort += faces.effort();
        Ok(faces)
    }

    /// Makes the instructions from `next` on part of the term, for as long as they can be. Returns
    /// the index of the first that is left.
    fn fuse(&mut self, term: &mut TermBuilder, mut next: usize) -> Planned<usize> {
        let limits = self.program.limits();
        while let Some(op) = self.program.ops().get(next) {
            let is_fused = if let Op::Modify(modifier) = op {
                term.absorb(modifier.map(|arg, _| self.value(arg)), limits)?
            } else if let Op::Rounds(cap) = op {
                term.roll_over(cap.0)?;
                true
            } else {
                // A stage acts on one die, so it does the same inside the rounds as after them.
                *op == Op::EndRounds && matches!(term.plan.dice, Dice::Drawn { .. })
            };
            if !is_fused {
                break;
            }
            term.end_instruction(limits)?;
            if let (Op::Modify(_), Dice::Drawn { count, .. }) = (op, &term.plan.dice) {
                self.charge(*count, 1);
            }
            next += 1;
        }
        Ok(next)
    }

    fn end_term(&mut self, term: TermBuilder) -> Planned<PlannedPool> {
        // Redraws are not metered, so they must not be able to do most of a trial's work.
        if self.meter.is_on && term.plan.may_redraw_long() {
            return Err(Unsupported::NearLimit);
        }
        self.spend(term.work);
        let dice = self.builder.open(false);
        let roll = PoolStep::Roll { pool: dice.id, term: Box::new(term.plan) };
        self.builder.steps.push(Step::Pool(roll));
        Ok(self.builder.close(dice, term.size, term.contents))
    }

    /// The entries have already gone to the sinks, so new values need a new pool.
    pub(super) fn change_values(
        &mut self,
        modifier: Modifier<Bounded>,
        at: usize,
    ) -> Planned<usize> {
        let pool = *self.only_pool()?;
        if modifier == Modifier::Widen && pool.target.is_some() {
            return Err(Unsupported::Combination);
        }
        let derived = Change::of(modifier).and_then(|change| self.builder.derive(&pool, change));
        if let Some(derived) = derived {
            self.put_in_tray(derived);
            return Ok(at + 1);
        }
        let mut contents = Contents { is_in_order: false, ..pool.contents };
        if pool.drops != Drops::None {
            contents.max_forgotten = pool.max_visited();
        }
        let (entries, size) = (self.builder.kept_entries(&pool)?, self.builder.count_kept(&pool));
        let mut term = TermBuilder::given(&self.builder, entries, size, contents, self.die.clone());
        let next = self.fuse(&mut term, at)?;
        let mut changed = self.end_term(term)?;
        changed.target = pool.target;
        self.put_in_tray(changed);
        Ok(next)
    }
}
