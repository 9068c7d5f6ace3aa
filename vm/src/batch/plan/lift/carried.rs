//! The variables that a `while` or a `for` carries from turn to turn.
//!
//! Each is a column that the last steps of a turn write again. It has two ranges. The one that it
//! has at the start of a turn comes from the [fixpoint](crate::batch::plan::fixpoint), and the body
//! is lifted with that. The one that it can end with decides its lane type, and is known only
//! afterwards: hit points are at least 1 in the body of a fight, and may be -10 after it.

use super::Lifter;
use crate::batch::plan::drift::drift;
use crate::batch::plan::fixpoint::Guess;
use crate::batch::plan::range::Range;
use crate::batch::plan::value::{Bounded, ColumnId};
use crate::rules::Local;

pub(super) struct Variable {
    local: Local,
    column: ColumnId,
    initial: Bounded,
    /// What it holds at the start of the first turn, and of any turn.
    first: Guess,
    guess: Guess,
}

/// The variables of one loop.
pub(super) struct Carried {
    /// The instruction that opens the loop.
    at: usize,
    max_turns: i64,
    variables: Vec<Variable>,
}

fn guess_of(value: Bounded) -> Guess {
    Guess { range: value.range, is_real: value.form.is_real() }
}

impl Lifter<'_> {
    pub(super) fn parameters(&self, carried: &[Local]) -> Vec<Bounded> {
        carried.iter().map(|local| self.locals[local.0 as usize]).collect()
    }

    pub(super) fn set_parameters(&mut self, carried: &[Local], values: Vec<Bounded>) {
        for (local, value) in carried.iter().zip(values) {
            self.locals[local.0 as usize] = value;
        }
    }

    pub(super) fn pop_parameters(&mut self, carried: &[Local]) {
        let values = self.stack.split_off(self.stack.len() - carried.len());
        self.set_parameters(carried, values);
    }

    /// Makes variables of a loop's parameters. It starts in the lanes where `condition` holds.
    pub(super) fn begin_carrying(
        &mut self,
        at: usize,
        carried: &[Local],
        max_turns: i64,
        condition: Bounded,
    ) -> Carried {
        let checkpoint = self.facts.assume(&self.builder, condition);
        let variable = |(index, &local): (usize, &Local)| {
            let initial = self.locals[local.0 as usize];
            let first = guess_of(self.facts.narrowed(initial));
            let guess = self.fixpoint.guess((at, index), first);
            let variable = self.builder.variable(initial, guess.range, guess.form());
            self.builder.carried.insert(variable.column());
            self.locals[local.0 as usize] = variable.within(guess.range);
            Variable { local, column: variable.column(), initial, first, guess }
        };
        let variables = carried.iter().enumerate().map(variable).collect();
        self.facts.forget(checkpoint);
        Carried { at, max_turns, variables }
    }

    /// Ends a turn, whose results are in the parameters. The lanes where `has_turn` is 1 take them,
    /// and those where `condition` holds may take another turn.
    pub(super) fn end_carrying(&mut self, carried: Carried, has_turn: Bounded, condition: Bounded) {
        let checkpoint = self.facts.assume(&self.builder, condition);
        let mut updates = Vec::new();
        for (index, variable) in carried.variables.iter().enumerate() {
            let Variable { local, column, initial, first, guess } = *variable;
            let next = self.locals[local.0 as usize];
            let limit = self.limit_of(variable, next, carried.max_turns);
            let within_limit =
                |guess: Guess| Guess { range: guess.range.intersection(limit), ..guess };
            let needed = within_limit(first.union(guess_of(self.facts.narrowed(next))));
            self.fixpoint.report((carried.at, index), guess, needed, limit);

            let last = within_limit(guess_of(initial).union(guess_of(next)));
            let held = last.union(guess);
            let whole = &mut self.builder.columns[column.index()];
            (whole.range, whole.form) = (held.range, held.form());
            let whole = *whole;
            updates.push((whole, self.builder.prepare_update(whole, has_turn, next)));
            self.locals[local.0 as usize] = whole.within(last.range);
        }
        self.facts.forget(checkpoint);
        for (variable, update) in updates {
            self.builder.update(variable, update);
        }
    }

    /// A range that no number of turns can take a variable out of.
    fn limit_of(&mut self, variable: &Variable, next: Bounded, max_turns: i64) -> Range {
        let Variable { column, initial, guess, .. } = *variable;
        if guess.is_real || next.form.is_real() {
            return Range::REALS.union(initial.range).union(next.range);
        }
        let turn = drift(&mut self.builder, &self.loop_drifts, column, next);
        let Some(whole_loop) = turn.repeated(max_turns) else { return Range::ANY };
        self.loop_drifts.insert(column, (initial, whole_loop));
        whole_loop.applied_to(initial.range).unwrap_or(Range::ANY)
    }
}
