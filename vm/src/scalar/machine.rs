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

use smallvec::{SmallVec, smallvec};

use super::state::State;
use super::trial::{ResolvedDie, Trial};
use super::{Moment, Note, Recorder};
use crate::rules::Query;
use crate::source::{FaceSource, Random};
use crate::word::Word;
use crate::{Fault, Kind, Op, Output, Program, RunError, Value};

/// Runs a program, one trial at a time. After its first few trials it allocates nothing.
///
/// `N` is what it remembers of each die: `()` for totals, [`History`](super::History) for detail.
#[derive(Debug, Clone)]
pub struct Machine<N = ()> {
    program: Program,
    inputs: Vec<i64>,
    /// The locals, and then the stack.
    words: SmallVec<[Word; 8]>,
    state: State<N>,
    outputs: Vec<OutputSlot>,
    capped: bool,
}

/// An output of the latest trial.
#[derive(Debug, Clone)]
struct OutputSlot {
    word: Word,
    /// The entries, if it is a list.
    list: Vec<Word>,
    /// Whether it is a plain integer, which is the fast case of `write_total`.
    is_integer: bool,
}

impl<N: Note> Machine<N> {
    pub fn new(program: &Program) -> Self {
        let layout = program.layout();
        let slot = |output: &Output| OutputSlot {
            word: 0,
            list: Vec::new(),
            is_integer: output.kind == Kind::Integer && !output.list,
        };
        Self {
            program: program.clone(),
            inputs: program.default_inputs(),
            words: smallvec![0; layout.locals + layout.stack],
            state: State::new(layout.shelves),
            outputs: program.outputs().iter().map(slot).collect(),
            capped: false,
        }
    }

    /// The inputs of later trials, in the order of [`Program::inputs`].
    pub fn inputs_mut(&mut self) -> &mut [i64] {
        &mut self.inputs
    }

    pub fn inputs(&self) -> &[i64] {
        &self.inputs
    }

    /// Whether a modifier stopped at the iteration cap in the latest trial.
    pub fn capped(&self) -> bool {
        self.capped
    }

    /// An output of the latest trial, or the first entry of a list output.
    #[inline]
    pub fn word(&self, output: usize) -> Option<Word> {
        match self.program.outputs()[output].list {
            true => self.outputs[output].list.first().copied(),
            false => Some(self.outputs[output].word),
        }
    }

    /// An output of the latest trial.
    pub fn total(&self, output: usize) -> Value {
        let mut total = Value::Integer(0);
        self.write_total(output, &mut total);
        total
    }

    /// [`Machine::total`], reusing the allocation of a list.
    #[inline]
    pub fn write_total(&self, output: usize, total: &mut Value) {
        match (&self.outputs[output], total) {
            (&OutputSlot { is_integer: true, word, .. }, Value::Integer(total)) => *total = word,
            (_, total) => self.write_any_total(output, total),
        }
    }

    #[inline(never)]
    fn write_any_total(&self, output: usize, total: &mut Value) {
        let Output { kind, list, .. } = self.program.outputs()[output];
        let entries = || self.outputs[output].list.iter().map(|&word| kind.total(word));
        if !list {
            *total = kind.total(self.outputs[output].word);
        } else if let Value::List(reused) = total {
            reused.clear();
            reused.extend(entries());
        } else {
            *total = Value::List(entries().collect());
        }
    }

    /// Runs one trial.
    #[inline]
    pub fn run(&mut self, source: &mut impl FaceSource) -> Result<(), RunError> {
        self.run_recorded(source, &mut ())
    }

    /// Runs one trial, and shows the recorder every step.
    #[inline]
    pub fn run_recorded(
        &mut self,
        source: &mut impl FaceSource,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), RunError> {
        let (whole, mut steps_left) = (0..self.program.ops().len(), self.program.limits().steps);
        self.run_from(whole, 0, &mut steps_left, source, recorder)
    }

    /// The locals and the stack, which hold what a [span](Machine::run_span) takes and gives.
    #[allow(dead_code)]
    pub(crate) fn locals_and_stack(&mut self) -> (&mut [Word], &mut [Word]) {
        self.words.split_at_mut(self.program.layout().locals)
    }

    /// Runs a part of a trial: instructions whose brackets are balanced, and across whose ends no
    /// tray or shelf is live. They start with `depth` words at the bottom of the stack, and leave
    /// their results from the bottom up. [`Machine::capped`] then speaks of this part alone.
    #[allow(dead_code)]
    pub(crate) fn run_span(
        &mut self,
        span: Range<usize>,
        depth: usize,
        steps_left: &mut u64,
        source: &mut Random,
    ) -> Result<(), RunError> {
        self.run_from(span, depth, steps_left, source, &mut ())
    }

    #[inline(always)]
    fn run_from(
        &mut self,
        span: Range<usize>,
        depth: usize,
        steps_left: &mut u64,
        source: &mut impl FaceSource,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), RunError> {
        let mut at = span.start;
        self.interpret(&mut at, span.end, depth, steps_left, source, recorder).map_err(|fault| {
            self.state.abandon_loops();
            fault.at(at)
        })
    }

    /// Runs from `at` up to `end`. If this fails, `at` is left at the instruction that did.
    #[inline(always)]
    fn interpret(
        &mut self,
        at: &mut usize,
        end: usize,
        mut depth: usize,
        steps_left: &mut u64,
        source: &mut impl FaceSource,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), Fault> {
        let Self { program, state, .. } = self;
        let (ops, limits) = (&program.ops()[..end], program.limits());
        let (locals, stack) = self.words.split_at_mut(program.layout().locals);
        let trial = &mut Trial {
            locals,
            limits,
            source,
            die: ResolvedDie::Numbered(1),
            steps_left: *steps_left,
            capped: false,
        };
        macro_rules! push {
            ($word:expr) => {{
                stack[depth] = $word;
                depth += 1;
            }};
        }
        macro_rules! pop {
            () => {{
                depth -= 1;
                stack[depth]
            }};
        }

        while let Some(op) = ops.get(*at) {
            let mut next = *at + 1;
            match *op {
                Op::Push(arg) => push!(trial.word(arg)),
                Op::Input(index) => push!(self.inputs[index as usize]),
                Op::Store(local) => trial.locals[local.0 as usize] = pop!(),
                Op::Output(index) => self.outputs[index as usize].word = pop!(),
                Op::OutputList(index) => {
                    state.copy_values(&mut self.outputs[index as usize].list, trial)?
                }
                Op::Unary(op) => stack[depth - 1] = op.apply(stack[depth - 1])?,
                Op::Binary(op) => {
                    let right = pop!();
                    stack[depth - 1] = op.apply(stack[depth - 1], right)?;
                }
                Op::Offset(by) => {
                    stack[depth - 1] = stack[depth - 1].checked_add(by).ok_or(Fault::Overflow)?
                }

                Op::If => {
                    if pop!() == 0 {
                        next = program.partner(*at) + 1;
                    }
                }
                Op::Else => next = program.partner(*at),
                Op::EndIf => {}
                Op::Repeat(entries) => {
                    let turns = limits.check_count(pop!())?;
                    // All the turns are paid for now, so that a hopeless repeat fails at once.
                    trial.spend(turns.saturating_mul(program.turn_cost(*at)))?;
                    if !state.begin_repeat(turns, entries) {
                        next = program.partner(*at) + 1;
                    }
                }
                Op::EndRepeat => {
                    let start = program.partner(*at);
                    if state.end_turn(pop!(), &ops[start]) {
                        next = start + 1;
                    }
                }
                Op::Rounds(cap) => state.begin_rounds(cap.0),
                Op::EndRounds => {
                    if state.end_round(trial)? {
                        next = program.partner(*at) + 1;
                    }
                }

                Op::Roll(count, ref die) => state.roll(count, die, trial)?,
                Op::RollSum(count, sides) => push!(state.roll_sum(count, sides.0, trial)?),
                Op::Gather(len, entries) => {
                    depth -= len as usize;
                    state.gather(&stack[depth..][..len as usize], entries, trial)?;
                }
                Op::Shelve(shelf) => state.shelve(shelf, trial)?,
                Op::Fetch(shelf) => state.fetch(shelf, trial)?,
                Op::Join(ref shelves) => state.join(shelves, trial)?,
                Op::Split(ref shelves) => state.split(shelves, trial)?,
                Op::Query(Query::Total) => push!(state.total(trial)?),
                Op::Query(ref query) => push!(state.query(query, trial)?),
                Op::Modify(ref modifier) => state.tray.modify(modifier, trial)?,
            }
            let (stack, tray, shelves) = (&stack[..depth], &state.tray.pool, &state.shelves);
            recorder.record(Moment { at: *at, next, stack, locals: trial.locals, tray, shelves });
            *at = next;
        }
        (self.capped, *steps_left) = (trial.capped, trial.steps_left);
        state.release_excess_room();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::arithmetic::Binary;
    use crate::rules::{Arg, Die, Local, Sides};

    /// `let @n = 2d4; 100 + (if @n then (@n)d6 else 0)`.
    fn program() -> Program {
        let n = Arg::Local(Local(0));
        let ops = vec![
            Op::RollSum(2, Sides(4)),
            Op::Store(Local(0)),
            Op::Push(Arg::Integer(100)),
            Op::Push(n),
            Op::If,
            Op::Roll(n, Die::Numbered(Arg::Integer(6))),
            Op::Query(Query::Total),
            Op::Else,
            Op::Push(Arg::Integer(0)),
            Op::EndIf,
            Op::Binary(Binary::Add),
            Op::Output(0),
        ];
        let output = Output { name: None, kind: Kind::Integer, list: false };
        Program::new([].into(), [output].into(), ops, Limits::default()).unwrap()
    }

    #[test]
    fn spans_one_after_another_make_a_whole_trial() {
        let program = program();
        let (mut whole, mut parts) = (Machine::<()>::new(&program), Machine::<()>::new(&program));
        let (mut one, mut other) = (Random::seeded(1), Random::seeded(1));
        for _ in 0..100 {
            whole.run(&mut one).unwrap();
            let mut steps_left = 1000;
            for (span, depth) in [(0..2, 0), (2..4, 0), (4..10, 2), (10..12, 2)] {
                parts.run_span(span, depth, &mut steps_left, &mut other).unwrap();
            }
            assert_eq!(parts.word(0), whole.word(0));
            let dice = 2 + parts.locals_and_stack().0[0] as u64;
            assert_eq!(steps_left, 1000 - 2 * dice);
        }
    }

    #[test]
    fn a_span_reads_the_given_words_and_fails_at_its_place_in_the_program() {
        let (mut machine, mut source) = (Machine::<()>::new(&program()), Random::seeded(1));
        let mut run = |mut steps_left| {
            let (locals, stack) = machine.locals_and_stack();
            (locals[0], stack[0], stack[1]) = (3, 200, 1);
            machine.run_span(4..11, 2, &mut steps_left, &mut source)?;
            Ok(machine.locals_and_stack().1[0])
        };
        let too_much = Fault::TooMuchWork { limit: Limits::default().steps };
        for _ in 0..100 {
            assert!((203..=218).contains(&run(6).unwrap()));
            assert_eq!(run(5), Err(too_much.at(6)));
            assert_eq!(run(2), Err(too_much.at(5)));
        }
    }
}
