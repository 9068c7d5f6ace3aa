//! The steps of the stages that have several tests, a quota, or picks by rank.

use super::term::{PassingDie, TermWriter};
use crate::arithmetic::{Binary, Compare};
use crate::batch::plan::term_plan::{Picked, Ranked, SingleAct};
use crate::batch::plan::value::Bounded;
use crate::rules::{End, RankArithmetic, Selector, Test};

impl TermWriter<'_> {
    /// Gives 1 in the lanes that still have the die after a filter.
    pub fn filter(&mut self, tests: &[Test<Bounded>], keep: bool, die: PassingDie) -> Bounded {
        let passes = self.passes_any(tests, die.value);
        self.stays(die, passes, keep)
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

    /// Acts on the dice that wait at the stage at `index`, and passes them on.
    pub fn release(&mut self, index: usize, stage: &Ranked) {
        let dice = std::mem::take(&mut self.waiting[index]);
        let mut any_picked = Bounded::ZERO;
        for (place, mut die) in dice.iter().copied().enumerate() {
            let picked = stage.selectors.iter().fold(Bounded::ZERO, |picked, &selector| {
                let by_this = self.is_picked(&dice, place, selector);
                self.builder.max(picked, by_this)
            });
            match stage.act {
                SingleAct::Filter { keep } => die.exists = self.stays(die, picked, keep),
                SingleAct::Reroll => {
                    let face = self.draw(&self.term.die);
                    let value = self.as_value(face, die.form);
                    die.value = self.builder.choose(picked, value, die.value);
                }
                SingleAct::AddOne => {
                    let picked = self.builder.only_where(die.exists, picked);
                    // Only the first die that is picked counts as having exploded.
                    die.in_explosion = self.builder.compare(picked, Compare::Greater, any_picked);
                    any_picked = self.builder.max(any_picked, picked);
                }
            }
            self.pass(index + 1, die);
        }
        if let (SingleAct::AddOne, Some(&PassingDie { form, .. })) = (stage.act, dice.first()) {
            let face = self.draw(&self.term.die);
            let (value, in_explosion) = (self.as_value(face, form), Bounded::ONE);
            self.pass(index + 1, PassingDie { value, form, exists: any_picked, in_explosion });
        }
    }

    /// Gives 1 in the lanes where a selector picks the die at `place`, if they have that die.
    fn is_picked(
        &mut self,
        dice: &[PassingDie],
        place: usize,
        selector: Selector<Bounded>,
    ) -> Bounded {
        let value = dice[place].value;
        let (end, count) = match selector {
            Selector::Value(test) => return self.builder.passes(value, test),
            Selector::Rank(end, count) => (end, count),
        };
        let mut ahead = Bounded::ZERO;
        for (other_place, other) in dice.iter().enumerate().filter(|&(other, _)| other != place) {
            // Of equal dice, either end takes the earliest.
            let beats = match (end, other_place < place) {
                (End::Highest, true) => Compare::AtLeast,
                (End::Highest, false) => Compare::Greater,
                (End::Lowest, true) => Compare::AtMost,
                (End::Lowest, false) => Compare::Less,
            };
            let beats = self.builder.compare(other.value, beats, value);
            let is_ahead = self.builder.only_where(other.exists, beats);
            ahead = self.builder.binary(Binary::Add, ahead, is_ahead);
        }
        self.builder.compare(ahead, Compare::Less, count)
    }

    fn stays(&mut self, die: PassingDie, picked: Bounded, keep: bool) -> Bounded {
        let stays = self.builder.compare(picked, Compare::Equal, Bounded::constant(keep.into()));
        self.builder.only_where(die.exists, stays)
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
