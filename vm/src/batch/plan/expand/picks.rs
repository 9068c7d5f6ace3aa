//! The steps of the stages that have several tests, or a quota.

use super::term::{PassingDie, TermWriter};
use crate::arithmetic::{Binary, Compare};
use crate::batch::plan::term_plan::Picked;
use crate::batch::plan::value::Bounded;
use crate::rules::{RankArithmetic, Test};

impl TermWriter<'_> {
    /// Gives 1 in the lanes that still have the die after a filter.
    pub fn filter(&mut self, tests: &[Test<Bounded>], keep: bool, die: PassingDie) -> Bounded {
        let passes = self.passes_any(tests, die.value);
        let stays = self.builder.compare(passes, Compare::Equal, Bounded::constant(keep.into()));
        self.builder.only_where(die.exists, stays)
    }

    /// Gives the die as it is after the stage at `index`.
    pub fn picked(&mut self, index: usize, stage: &Picked, mut die: PassingDie) -> PassingDie {
        let wants_face = self.wants_face(index, stage, die.value);
        let starts = self.builder.only_where(die.exists, wants_face);
        if stage.bound.max_turns == 0 {
            return die;
        }
        if stage.adds_dice {
            die.in_explosion = self.builder.max(die.in_explosion, starts);
            self.store();
        } else {
            die.value = self.variable_for(die, self.range_of(&self.term.die, die.form));
        }
        let open = self.builder.begin_while(starts, stage.bound);
        let (face, live) = (self.draw(&self.term.die), self.builder.live);
        let value = self.as_value(face, die.form);
        if let Some(left) = self.quotas[index] {
            let fewer = self.builder.binary_within(Binary::Subtract, left, live, left.range);
            self.builder.assign(left, fewer);
        }
        if stage.adds_dice {
            self.pass(
                index + 1,
                PassingDie { value, exists: live, in_explosion: Bounded::ONE, ..die },
            );
        } else {
            let replaced = self.builder.choose(live, value, die.value);
            self.builder.assign(die.value, replaced);
        }
        let wants_face = self.wants_face(index, stage, value);
        self.builder.end_while_if(open, wants_face);
        die
    }

    fn wants_face(&mut self, index: usize, stage: &Picked, value: Bounded) -> Bounded {
        let passes = self.passes_any(&stage.tests, value);
        let Some(left) = self.quotas[index] else { return passes };
        let has_some = self.builder.compare(left, Compare::Greater, Bounded::ZERO);
        self.builder.only_where(has_some, passes)
    }

    fn passes_any(&mut self, tests: &[Test<Bounded>], value: Bounded) -> Bounded {
        tests.iter().fold(Bounded::ZERO, |any, &test| {
            let passes = self.builder.passes(value, test);
            self.builder.max(any, passes)
        })
    }
}
