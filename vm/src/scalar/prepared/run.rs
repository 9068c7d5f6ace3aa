//! The loop that runs the steps of a prepared program.

use rand_xoshiro::rand_core::Rng;

use super::step::{Slot, Step};
use super::term::{Buffers, Term};
use super::translate::translate;
use crate::scalar::Note;
use crate::scalar::interpreter::Interpreter;
use crate::scalar::trial::Trial;
use crate::word::Word;
use crate::{Fault, Program, Random, RunError};

/// A longer program is left to the interpreter, so that it does not take far more memory.
const MAX_OPS: usize = 1 << 12;

/// A program as steps.
#[derive(Debug, Clone)]
pub(in crate::scalar) struct Steps {
    steps: Vec<Step>,
    /// The last step, if that is an output. It is done after the loop, which saves a dispatch.
    last_output: Option<(usize, Slot)>,
    buffers: Buffers,
}

impl Steps {
    /// Adds the constants that it needs to the machine's words. `None` leaves the program to the
    /// interpreter.
    pub fn new(program: &Program, words: &mut impl Extend<Word>) -> Option<Box<Self>> {
        if program.ops().len() > MAX_OPS {
            return None;
        }
        let (mut steps, constants) = translate(program);
        let mut last_output = None;
        if let Some(&Step::Output { index, from }) = steps.last() {
            last_output = Some((index, from));
            steps.pop();
        }
        // Steps gain nothing if they hand all the work to the interpreter.
        if let [Step::Interpret { .. }] = steps[..] {
            return None;
        }
        words.extend(constants);
        Some(Box::new(Self { steps, last_output, buffers: Buffers::new() }))
    }

    /// Runs one trial, on the words, the pools and the outputs of the interpreter.
    #[inline(always)]
    pub fn run(
        &mut self,
        interpreter: &mut Interpreter<'_, impl Note, Random<impl Rng>>,
    ) -> Result<(), RunError> {
        let (steps, mut next) = (&mut self.steps[..], 0);
        while let Some(step) = steps.get_mut(next) {
            let Interpreter { program, inputs, outputs, state, trial } = interpreter;
            let words = &mut *trial.words;
            next += 1;
            match *step {
                Step::Copy { to, from } => words[to] = words[from],
                Step::Input { to, index } => words[to] = inputs[index],
                Step::Output { index, from } => outputs[index].word = words[from],
                Step::Unary { to, op, from, at } => {
                    words[to] = op.apply(words[from]).map_err(|fault| fault.at(at))?
                }
                Step::Binary(op, ref operands) => operands.apply(words, |a, b| op.apply(a, b))?,
                Step::Add(ref operands) => operands.checked(words, Word::checked_add)?,
                Step::Subtract(ref operands) => operands.checked(words, Word::checked_sub)?,
                Step::Multiply(ref operands) => operands.checked(words, Word::checked_mul)?,
                Step::Min(ref operands) => operands.apply(words, |a, b| Ok(a.min(b)))?,
                Step::Max(ref operands) => operands.apply(words, |a, b| Ok(a.max(b)))?,
                Step::Compare { to, ref condition } => words[to] = condition.holds(words).into(),

                Step::Jump { target } => next = target,
                Step::JumpUnless { ref condition, target } => {
                    if !condition.holds(words) {
                        next = target;
                    }
                }
                Step::Repeat { turns, entries, at, target } => {
                    let turns = trial.pay_for_turns(trial.words[turns], program.turn_cost(at));
                    let turns = turns.map_err(|fault| fault.at(at))?;
                    if !state.loops.begin_repeat(turns, entries, &mut state.tray.pool) {
                        next = target;
                    }
                }
                Step::EndRepeat { entries, entry, target } => {
                    if state.loops.end_repeat(words[entry], entries, &mut state.tray.pool) {
                        next = target;
                    }
                }
                Step::Map { entries, entry, at, target } => {
                    let first = state.begin_map(entries, program.turn_cost(at), trial);
                    match first.map_err(|fault| fault.at(at))? {
                        Some(first) => trial.words[entry] = first,
                        None => next = target,
                    }
                }
                Step::EndMap { entries, entry, result, target } => {
                    let tray = &mut state.tray.pool;
                    if let Some(value) = state.loops.end_map(words[result], entries, tray) {
                        (words[entry], next) = (value, target);
                    }
                }
                Step::Do { cost, ref condition, turns_left, at, target } => {
                    let (holds, left) = (condition.holds(words), words[turns_left]);
                    if holds
                        && trial.pay_for_turn(left, cost as usize).map_err(|fault| fault.at(at))?
                    {
                        trial.words[turns_left] = left - 1;
                    } else {
                        next = target;
                    }
                }
                Step::For { counter, last, at, target } => {
                    let (first, last) = (words[counter], words[last]);
                    let has_turns = trial.pay_for_range(first, last, program.turn_cost(at));
                    if !has_turns.map_err(|fault| fault.at(at))? {
                        next = target;
                    }
                }
                Step::EndFor { counter, last, target } => {
                    if words[counter] < words[last] {
                        (words[counter], next) = (words[counter] + 1, target);
                    }
                }
                Step::Given { word, at } => {
                    if words[word] == 0 {
                        return Err(Fault::NeverGiven.at(at));
                    }
                }
                Step::Matched { word, key, at } => {
                    if words[word] == 0 {
                        return Err(Fault::NoMatch { key: key.map(|key| words[key]) }.at(at));
                    }
                }

                Step::Sum { to, dice, offset, at } => {
                    // As in `State::roll_sum`, the work is paid in two parts.
                    trial.spend(dice.count()).map_err(|fault| fault.at(at))?;
                    let mut sum = offset + dice.count() as Word;
                    trial.source.handful(dice, |number| sum += number as Word);
                    trial.spend(dice.count()).map_err(|fault| fault.at(at))?;
                    trial.words[to] = sum;
                }
                Step::Term { to, ref mut site, top } => {
                    if let Some(term) = site.term_for(words, program)
                        && let Some(count) = term.checked_count(words, trial.steps_left)
                    {
                        trial.words[to] = roll_term(term, count, trial, &mut self.buffers);
                    } else {
                        interpreter.run(site.span.clone(), top, &mut ())?;
                        interpreter.trial.words[to] = interpreter.trial.words[top];
                    }
                }
                Step::Interpret { ref span, top } => interpreter.run(span.clone(), top, &mut ())?,
            }
        }
        if let Some((index, from)) = self.last_output {
            interpreter.outputs[index].word = interpreter.trial.words[from];
        }
        Ok(())
    }
}

/// This stays out of the loop, whose other steps need the registers.
#[inline(never)]
fn roll_term(
    term: &Term,
    count: usize,
    trial: &mut Trial<'_, Random<impl Rng>>,
    buffers: &mut Buffers,
) -> Word {
    let rolled = term.roll(count, trial.source, buffers);
    trial.steps_left -= rolled.work;
    trial.capped |= rolled.capped;
    rolled.word
}
