//! The steps that take one die through the stages of its term, and on to the sinks.

use super::term::{PassingDie, TermWriter};
use crate::arithmetic::{Binary, Compare, Unary};
use crate::batch::plan::contents::Change;
use crate::batch::plan::faces::FaceValues;
use crate::batch::plan::kept::Copies;
use crate::batch::plan::loop_bound::LoopBound;
use crate::batch::plan::range::Range;
use crate::batch::plan::term_plan::{Explosion, Redraws, Reroll, Stage};
use crate::batch::plan::value::{Bounded, Form};
use crate::rules::RankArithmetic;

/// One face of an explosion or an implosion.
struct ExtraFace {
    /// What it adds, which is one less than it shows if the explosion penetrates.
    worth: Bounded,
    /// What it shows, which decides whether it is the last.
    shown: Bounded,
}

impl TermWriter<'_> {
    /// Passes a die through the stages, starting with the one at index `from`, and feeds it.
    pub fn pass(&mut self, from: usize, mut die: PassingDie) {
        for (index, stage) in self.term.stages.iter().enumerate().skip(from) {
            die.value = match *stage {
                Stage::Change(change) => {
                    if let Change::Widen = change {
                        die.form = Form::WHOLE_REAL;
                    }
                    change.apply(self.builder, die.value)
                }
                Stage::Filter { ref tests, keep } => {
                    die.exists = self.filter(tests, keep, die);
                    die.value
                }
                Stage::Picked(ref stage) => {
                    die = self.picked(index, stage, die);
                    die.value
                }
                Stage::Ranked(_) => return self.waiting[index].push(die),
                Stage::Reroll(ref reroll) => self.reroll(reroll, die),
                Stage::Unique(again) => self.unique(index, again, die),
                Stage::Implode { extra, values } => self.implode(extra, values, die),
                Stage::Explode(ref explosion) => {
                    let passes = self.builder.passes(die.value, explosion.extra.test);
                    let may_draw = Bounded::constant((explosion.extra.bound.max_turns > 0).into());
                    let passes = self.builder.only_where(may_draw, passes);
                    let explodes = self.builder.only_where(die.exists, passes);
                    die.in_explosion = self.builder.max(die.in_explosion, explodes);
                    self.explode(index, explosion, die, explodes)
                }
            };
        }
        self.pools.feed(self.builder, self.pool, Copies { value: die.value, count: die.exists });
    }

    /// A face as a value of dice that have this form.
    pub fn as_value(&mut self, face: Bounded, form: Form) -> Bounded {
        if form.is_real() { self.builder.unary(Unary::ToReal, face) } else { face }
    }

    /// The range of some faces, as values of dice that have this form.
    pub fn range_of(&self, faces: &FaceValues, form: Form) -> Range {
        match form {
            Form::Integer => faces.range(),
            Form::Real { .. } => faces.range().unary(Unary::ToReal).unwrap_or(Range::REALS),
        }
    }

    /// Replaces a die with a draw for as long as `is_rejected` gives 1 for it.
    fn replace_while(
        &mut self,
        die: PassingDie,
        faces: &FaceValues,
        bound: LoopBound,
        is_rejected: impl Fn(&mut Self, Bounded) -> Bounded,
    ) -> Bounded {
        let rejected = is_rejected(self, die.value);
        let draw = |this: &mut Self| {
            let face = this.draw(faces);
            this.as_value(face, die.form)
        };
        if bound == LoopBound::ONCE {
            let face = draw(self);
            return self.builder.choose(rejected, face, die.value);
        }
        let value = self.variable_for(die, self.range_of(faces, die.form));
        let rejected = self.builder.only_where(die.exists, rejected);
        let open = self.builder.begin_while(rejected, bound);
        let face = draw(self);
        let replaced = self.builder.choose(self.builder.live, face, value);
        self.builder.assign(value, replaced);
        let rejected = is_rejected(self, face);
        self.builder.end_while_if(open, rejected);
        value
    }

    /// A variable that starts as the die, and may take any value in `range` too.
    pub fn variable_for(&mut self, die: PassingDie, range: Range) -> Bounded {
        let form = match die.form {
            Form::Integer => Form::Integer,
            Form::Real { .. } => Form::Real { fraction_bits: die.value.fraction_bits() },
        };
        self.builder.variable(die.value, range, form)
    }

    fn reroll(&mut self, Reroll { again, die: faces }: &Reroll, die: PassingDie) -> Bounded {
        self.replace_while(die, faces, again.bound, |this, value| {
            this.builder.passes(value, again.test)
        })
    }

    /// Redraws while a die passes the test and equals an earlier one, and then adds it to those.
    fn unique(&mut self, index: usize, again: Redraws, die: PassingDie) -> Bounded {
        let clashes = |this: &mut Self, value| {
            let mut repeats = Bounded::ZERO;
            for &earlier in &this.earlier[index] {
                let is_equal = this.builder.compare(value, Compare::Equal, earlier);
                repeats = this.builder.max(repeats, is_equal);
            }
            let passes = this.builder.passes(value, again.test);
            this.builder.only_where(passes, repeats)
        };
        let value = match self.earlier[index].len() {
            0 => die.value,
            _ => self.replace_while(die, &self.term.die, again.bound, clashes),
        };
        self.earlier[index].push(value);
        value
    }

    fn implode(&mut self, extra: Redraws, values: Range, die: PassingDie) -> Bounded {
        let may_implode = self.builder.compare(die.exists, Compare::Greater, die.in_explosion);
        let passes = self.builder.passes(die.value, extra.test);
        let implodes = self.builder.only_where(may_implode, passes);
        let subtract = if die.form.is_real() { Binary::SubtractReal } else { Binary::Subtract };
        self.accumulate(die, implodes, extra, subtract, values, |this| {
            let face = this.draw(&this.term.die);
            let shown = this.as_value(face, die.form);
            ExtraFace { worth: shown, shown }
        })
    }

    /// Gives the value of a die, after its explosion in the lanes where `explodes` is 1.
    fn explode(
        &mut self,
        index: usize,
        explosion: &Explosion,
        die: PassingDie,
        explodes: Bounded,
    ) -> Bounded {
        let extra = explosion.extra;
        if let Some(debt) = &mut self.debts[index] {
            debt.owed.add(self.builder, explodes);
            debt.form = die.form;
        } else if let Some(values) = explosion.compound {
            let next = |this: &mut Self| this.extra_face(explosion, die.form);
            return self.accumulate(die, explodes, extra, die.form.add(), values, next);
        } else {
            self.store();
            let open = self.builder.begin_while(explodes, extra.bound);
            let shown = self.extra_die(index, explosion, die.form);
            let explodes = self.builder.passes(shown, extra.test);
            self.builder.end_while_if(open, explodes);
        }
        die.value
    }

    /// Folds extra faces into a die with `op`, in the lanes where `starts` is 1. The die stays
    /// within `values`.
    fn accumulate(
        &mut self,
        die: PassingDie,
        starts: Bounded,
        extra: Redraws,
        op: Binary,
        values: Range,
        next: impl FnOnce(&mut Self) -> ExtraFace,
    ) -> Bounded {
        let value = self.variable_for(die, values);
        let open = self.builder.begin_while(starts, extra.bound);
        let ExtraFace { worth, shown } = next(self);
        let worth = self.builder.only_where(self.builder.live, worth);
        let changed = self.builder.binary_within(op, value, worth, value.range);
        self.builder.assign(value, changed);
        let goes_on = self.builder.passes(shown, extra.test);
        self.builder.end_while_if(open, goes_on);
        value
    }

    /// Gives each live lane one more die from the explosion at stage `index`. Returns the face that it
    /// shows.
    pub fn extra_die(&mut self, index: usize, explosion: &Explosion, form: Form) -> Bounded {
        let ExtraFace { worth, shown } = self.extra_face(explosion, form);
        let exists = self.builder.live;
        self.pass(index + 1, PassingDie { value: worth, form, exists, in_explosion: Bounded::ONE });
        shown
    }

    fn extra_face(&mut self, explosion: &Explosion, form: Form) -> ExtraFace {
        let face = self.draw(&self.term.die);
        let mut shown = self.as_value(face, form);
        if let Some(reroll) = &explosion.reroll {
            let die =
                PassingDie { value: shown, form, exists: Bounded::ONE, in_explosion: Bounded::ONE };
            shown = self.reroll(reroll, die);
        }
        let penalty = self.as_value(Bounded::constant(-i64::from(explosion.penetrate)), form);
        ExtraFace { worth: self.builder.binary(form.add(), shown, penalty), shown }
    }
}
