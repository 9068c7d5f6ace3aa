//! The interpreter loop.
//!
//! Numbers live on a stack, and the pool that is being worked on lives in the tray. Take
//! `4d6kh3 + 2` on the faces 5, 1, 4, 6:
//!
//! ```text
//! instruction   the tray afterwards                the stack afterwards
//! roll          5 1 4 6
//! select        5 1 4 6, without the lowest one
//! query total                                      15
//! offset 2                                         17
//! output 0
//! ```
//!
//! The verifier has shown that the stack is deep enough, and that each instruction finds what it
//! needs. The common instructions are inlined into the loop. The others are `#[inline(never)]`, to
//! keep the loop small enough for its state to stay in registers.

use std::ops::Range;

use super::state::State;
use super::trial::Trial;
use super::{Moment, Note, Recorder};
use crate::rules::Query;
use crate::source::FaceSource;
use crate::word::Word;
use crate::{Fault, Kind, Op, Program, RunError};

/// A trial under way, with all that its instructions read and write.
pub(super) struct Interpreter<'a, N, S> {
    pub program: &'a Program,
    pub inputs: &'a [i64],
    pub outputs: &'a mut [OutputSlot],
    pub state: &'a mut State<N>,
    pub trial: Trial<'a, S>,
}

/// An output of the latest trial.
#[derive(Debug, Clone)]
pub(super) struct OutputSlot {
    pub word: Word,
    /// The entries, if it is a list.
    pub list: Vec<Word>,
    /// The kind, unless it is a list. It is copied here so that a total is quick to read.
    pub kind: Option<Kind>,
}

impl<N: Note, S: FaceSource> Interpreter<'_, N, S> {
    /// Runs some instructions. `top` is the index of the first free word of the stack.
    ///
    /// A false `given` ends them with [`Fault::NeverGiven`], and the caller may try again.
    #[inline(never)]
    pub fn run(
        &mut self,
        span: Range<usize>,
        top: usize,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), RunError> {
        let mut at = span.start;
        self.interpret(&mut at, span.end, top, recorder).map_err(|fault| fault.at(at))
    }

    /// Runs from `at` up to `end`. If this fails, `at` is left at the instruction that did.
    #[inline(always)]
    fn interpret<R: Recorder<N>>(
        &mut self,
        at: &mut usize,
        end: usize,
        mut top: usize,
        recorder: &mut R,
    ) -> Result<(), Fault> {
        let Self { program, inputs, outputs, state, trial } = self;
        let ops = &program.ops()[..end];
        macro_rules! push {
            ($word:expr) => {{
                let word = $word;
                trial.words[top] = word;
                top += 1;
            }};
        }
        macro_rules! pop {
            () => {{
                top -= 1;
                trial.words[top]
            }};
        }

        while let Some(op) = ops.get(*at) {
            let mut next = *at + 1;
            match *op {
                Op::Push(arg) => push!(trial.word(arg)),
                Op::Input(index) => push!(inputs[index as usize]),
                Op::Store(local) => trial.words[local.0 as usize] = pop!(),
                Op::Output(index) => {
                    let output = &mut outputs[index as usize];
                    output.word = pop!();
                    if output.kind == Some(Kind::Text) {
                        program.text(output.word)?;
                    }
                }
                Op::OutputList(index) => {
                    state.copy_values(&mut outputs[index as usize].list, trial)?
                }
                Op::Unary(op) => trial.words[top - 1] = op.apply(trial.words[top - 1])?,
                Op::Binary(op) => {
                    let right = pop!();
                    trial.words[top - 1] = op.apply(trial.words[top - 1], right)?;
                }
                Op::Offset(by) => {
                    trial.words[top - 1] =
                        trial.words[top - 1].checked_add(by).ok_or(Fault::Overflow)?
                }

                Op::If => {
                    if pop!() == 0 {
                        next = program.partner(*at) + 1;
                    }
                }
                Op::Else => next = program.partner(*at),
                Op::EndIf => {}
                Op::Repeat(entries) => {
                    let turns = pop!();
                    let turns = trial.pay_for_turns(turns, program.turn_cost(*at))?;
                    if !state.loops.begin_repeat(turns, entries, &mut state.tray.pool) {
                        next = program.partner(*at) + 1;
                    }
                }
                Op::EndRepeat => {
                    let start = program.partner(*at);
                    if let Op::Repeat(entries) = ops[start]
                        && state.loops.end_repeat(pop!(), entries, &mut state.tray.pool)
                    {
                        next = start + 1;
                    }
                }
                Op::Rounds(cap) => state.begin_rounds(cap.0),
                Op::EndRounds => {
                    if state.end_round(trial)? {
                        next = program.partner(*at) + 1;
                    }
                }

                Op::While(cap, ref carried) => {
                    top = trial.carry(carried, top);
                    state.loops.begin_while(cap);
                }
                Op::Do => {
                    let start = program.partner(*at);
                    if !state.loops.test_while(pop!(), program.turn_cost(start), trial)? {
                        next = program.partner(start) + 1;
                    }
                }
                Op::EndWhile(_) => {
                    let start = program.partner(*at);
                    if let Op::While(_, ref carried) = ops[start] {
                        top = trial.carry(carried, top);
                    }
                    next = start + 1;
                }
                Op::For(counter, ref carried) => {
                    let (last, first) = (pop!(), pop!());
                    top = trial.carry(carried, top);
                    if !state.loops.begin_for(
                        counter,
                        [first, last],
                        program.turn_cost(*at),
                        trial,
                    )? {
                        next = program.partner(*at) + 1;
                    }
                }
                Op::EndFor(_) => {
                    let start = program.partner(*at);
                    if let Op::For(counter, ref carried) = ops[start] {
                        top = trial.carry(carried, top);
                        if state.loops.end_for(&mut trial.words[counter.0 as usize]) {
                            next = start + 1;
                        }
                    }
                }
                Op::Map(entry, entries) => {
                    match state.begin_map(entries, program.turn_cost(*at), trial)? {
                        Some(first) => trial.words[entry.0 as usize] = first,
                        None => next = program.partner(*at) + 1,
                    }
                }
                Op::EndMap => {
                    let start = program.partner(*at);
                    if let Op::Map(entry, entries) = ops[start]
                        && let Some(value) =
                            state.loops.end_map(pop!(), entries, &mut state.tray.pool)
                    {
                        trial.words[entry.0 as usize] = value;
                        next = start + 1;
                    }
                }
                Op::Given => match pop!() {
                    // A recorder is shown this moment before the attempt ends.
                    0 if R::SEES_STEPS => next = 0,
                    0 => return Err(Fault::NeverGiven),
                    _ => {}
                },
                Op::Matched(key) => {
                    if pop!() == 0 {
                        let key = key.map(|key| trial.words[key.0 as usize]);
                        return Err(Fault::NoMatch { key });
                    }
                }

                Op::Roll(count, ref die) => state.roll(count, die, trial)?,
                Op::RollSum(count, sides) => push!(state.roll_sum(count, sides.0, trial)?),
                Op::Gather(len, entries) => {
                    top -= len as usize;
                    state.gather(top..top + len as usize, entries, trial)?;
                }
                Op::Shelve(shelf) => state.shelve(shelf, trial)?,
                Op::Fetch(shelf) => state.fetch(shelf, trial)?,
                Op::Join(ref shelves) => state.join(shelves, trial)?,
                Op::Split(ref shelves) => state.split(shelves, trial)?,
                Op::Filter(test) => state.filter(test, trial)?,
                Op::Without(shelf) => state.without(shelf, trial)?,
                Op::Combine(ref shelves) => state.combine(shelves, trial)?,
                Op::Deal(count, ref die) => state.deal(count, die, trial)?,
                Op::Query(Query::Total) => push!(state.total(trial)?),
                Op::Query(ref query) => push!(state.query(query, trial)?),
                Op::Modify(ref modifier) => state.tray.modify(modifier, trial)?,
            }
            if R::SEES_STEPS {
                let (locals, stack) = trial.words[..top].split_at(program.layout().locals);
                let (tray, shelves) = (&state.tray.pool, &state.shelves);
                recorder.record(Moment { at: *at, next, stack, locals, tray, shelves });
            }
            if R::SEES_STEPS && next == 0 {
                return Err(Fault::NeverGiven);
            }
            *at = next;
        }
        Ok(())
    }
}
