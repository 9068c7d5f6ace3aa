//! Runs trials: on the interpreter, or as a prepared program once that is worth making.

use std::ops::Range;

use rand_xoshiro::rand_core::Rng;
use smallvec::{SmallVec, smallvec};

use super::interpreter::{Interpreter, OutputSlot};
use super::prepared::{LoneTerm, Steps, WARM_UP};
use super::state::State;
use super::trial::{ResolvedDie, Trial};
use super::{Note, Recorder};
use crate::source::{FaceSource, Random};
use crate::word::Word;
use crate::{Fault, Kind, MAX_TRIES, Output, Program, RunError, Value};

/// Runs a program, one trial at a time. After its first few trials it allocates nothing.
///
/// `N` is what it remembers of each die: `()` for totals, [`History`](super::History) for detail.
#[derive(Debug, Clone)]
pub struct Machine<N = ()> {
    program: Program,
    inputs: Vec<i64>,
    /// The locals, then the stack, and then the constants of the prepared program.
    words: SmallVec<[Word; 8]>,
    state: State<N>,
    outputs: Vec<OutputSlot>,
    capped: bool,
    loop_capped: bool,
    /// What the latest attempt that failed had left of the work limit.
    steps_left_at_fault: u64,
    /// How many trials could have been run as a prepared program, while there was none.
    unprepared_trials: u64,
    /// The prepared program is one of these two, or neither.
    lone_term: Option<Box<LoneTerm>>,
    steps: Option<Box<Steps>>,
}

impl<N: Note> Machine<N> {
    pub fn new(program: &Program) -> Self {
        let layout = program.layout();
        let slot = |output: &Output| OutputSlot {
            word: 0,
            list: Vec::new(),
            kind: (!output.list).then_some(output.kind),
        };
        Self {
            program: program.clone(),
            inputs: program.default_inputs(),
            words: smallvec![0; layout.locals + layout.stack],
            state: State::new(layout.shelves),
            outputs: program.outputs().iter().map(slot).collect(),
            capped: false,
            loop_capped: false,
            steps_left_at_fault: 0,
            unprepared_trials: 0,
            lone_term: None,
            steps: None,
        }
    }

    /// The inputs of later trials, in the order of [`Program::inputs`].
    pub fn inputs_mut(&mut self) -> &mut [i64] {
        &mut self.inputs
    }

    pub fn inputs(&self) -> &[i64] {
        &self.inputs
    }

    /// Whether a modifier or a `while` stopped at the iteration cap in the latest trial. An attempt
    /// that was thrown away does not count.
    pub fn capped(&self) -> bool {
        self.capped | self.loop_capped
    }

    /// The same, for a `while` alone.
    pub fn loop_capped(&self) -> bool {
        self.loop_capped
    }

    /// An output of the latest trial, or the first entry of a list output.
    #[inline]
    pub fn word(&self, output: usize) -> Option<Word> {
        let OutputSlot { word, list, kind } = &self.outputs[output];
        if kind.is_some() { Some(*word) } else { list.first().copied() }
    }

    /// An output of the latest trial.
    #[inline]
    pub fn total(&self, output: usize) -> Value {
        if let OutputSlot { kind: Some(Kind::Integer), word, .. } = self.outputs[output] {
            return Value::Integer(word);
        }
        let mut total = Value::Integer(0);
        self.write_any_total(output, &mut total);
        total
    }

    /// [`Machine::total`], reusing the allocation of a list.
    #[inline]
    pub fn write_total(&self, output: usize, total: &mut Value) {
        let OutputSlot { kind, word, .. } = self.outputs[output];
        match (kind, total) {
            (Some(Kind::Integer), Value::Integer(total)) => *total = word,
            (Some(Kind::Boolean), Value::Boolean(total)) => *total = word != 0,
            (_, total) => self.write_any_total(output, total),
        }
    }

    #[inline(never)]
    fn write_any_total(&self, output: usize, total: &mut Value) {
        let Output { kind, list, .. } = self.program.outputs()[output];
        let entries = || self.outputs[output].list.iter().map(|&word| kind.total(word));
        if !list {
            *total = self.program.total(kind, self.outputs[output].word);
        } else if let Value::List(reused) = total {
            reused.clear();
            reused.extend(entries());
        } else {
            *total = Value::List(entries().collect());
        }
    }

    /// Runs one trial. After a false `given` it starts again, for at most [`MAX_TRIES`] attempts
    /// that share one work limit.
    #[inline]
    pub fn run(&mut self, source: &mut impl FaceSource) -> Result<(), RunError> {
        self.try_once(None, source).or_else(|error| {
            self.try_again(error, |this, steps_left| this.try_once(Some(steps_left), source))
        })
    }

    /// Makes one attempt at a trial, and returns whether every `given` held. If not, the outputs
    /// mean nothing.
    #[inline]
    pub fn attempt(&mut self, source: &mut impl FaceSource) -> Result<bool, RunError> {
        match self.try_once(None, source) {
            Ok(()) => Ok(true),
            Err(RunError { fault: Fault::NeverGiven, .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// If the error is a false `given`, makes more attempts with the work that is left. It lies
    /// outside the code of an attempt, which a loop around it would slow down.
    #[cold]
    fn try_again(
        &mut self,
        mut error: RunError,
        mut attempt: impl FnMut(&mut Self, u64) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        for _ in 1..MAX_TRIES {
            let RunError { fault: Fault::NeverGiven, at } = error else { break };
            let too_much = Fault::TooMuchWork { limit: self.program.limits().steps }.at(at);
            let cost = self.program.restart_cost(at) as u64;
            match attempt(self, self.steps_left_at_fault.checked_sub(cost).ok_or(too_much)?) {
                Ok(()) => return Ok(()),
                Err(next) => error = next,
            }
        }
        Err(error)
    }

    /// The first attempt of a trial has the whole work limit, and so no `steps_left`.
    #[inline(always)]
    fn try_once(
        &mut self,
        steps_left: Option<u64>,
        source: &mut impl FaceSource,
    ) -> Result<(), RunError> {
        if const { !N::DETAILED }
            && let Some(random) = source.as_random()
        {
            if let Some(term) = &mut self.lone_term {
                (self.outputs[0].word, self.capped) = term.roll(random);
                return Ok(());
            }
            if self.steps.is_some() {
                return self.run_steps(steps_left.unwrap_or(self.program.limits().steps), random);
            }
            self.unprepared_trials += 1;
            if self.unprepared_trials == WARM_UP {
                self.prepare();
            }
        }
        self.interpret(steps_left, source, &mut ())
    }

    #[cold]
    fn prepare(&mut self) {
        self.lone_term = LoneTerm::new(&self.program);
        if self.lone_term.is_none() {
            self.steps = Steps::new(&self.program, &mut self.words);
        }
    }

    #[inline(never)]
    fn run_steps(
        &mut self,
        mut work_left: u64,
        random: &mut Random<impl Rng>,
    ) -> Result<(), RunError> {
        self.in_trial(&mut work_left, random, |interpreter, steps| match steps {
            Some(steps) => steps.run(interpreter),
            None => Ok(()),
        })
    }

    /// As [`Machine::run`], and shows the recorder every step of every attempt.
    #[inline]
    pub fn run_recorded(
        &mut self,
        source: &mut impl FaceSource,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), RunError> {
        self.interpret(None, source, recorder).or_else(|error| {
            self.try_again(error, |this, left| this.interpret(Some(left), source, recorder))
        })
    }

    #[inline(always)]
    fn interpret(
        &mut self,
        steps_left: Option<u64>,
        source: &mut impl FaceSource,
        recorder: &mut impl Recorder<N>,
    ) -> Result<(), RunError> {
        let (whole, top) = (0..self.program.ops().len(), self.program.layout().locals);
        let mut steps_left = steps_left.unwrap_or(self.program.limits().steps);
        self.in_trial(&mut steps_left, source, |interpreter, _| {
            interpreter.run(whole, top, recorder)
        })
    }

    /// The locals and the stack, which hold what a [span](Machine::run_span) takes and gives.
    pub(crate) fn locals_and_stack(&mut self) -> (&mut [Word], &mut [Word]) {
        let layout = self.program.layout();
        self.words[..layout.locals + layout.stack].split_at_mut(layout.locals)
    }

    /// Runs a part of a trial: instructions whose brackets are balanced, and across whose ends no
    /// tray or shelf is live, and which hold no `given`. They start with `depth` words at the
    /// bottom of the stack, and leave their results from the bottom up. [`Machine::capped`] then
    /// speaks of this part alone.
    pub(crate) fn run_span(
        &mut self,
        span: Range<usize>,
        depth: usize,
        steps_left: &mut u64,
        source: &mut Random,
    ) -> Result<(), RunError> {
        let top = self.program.layout().locals + depth;
        self.in_trial(steps_left, source, |interpreter, _| interpreter.run(span, top, &mut ()))
    }

    /// Starts a trial for `run`, and afterwards gets the pools ready for the next one.
    #[inline(always)]
    fn in_trial<S: FaceSource>(
        &mut self,
        steps_left: &mut u64,
        source: &mut S,
        run: impl FnOnce(&mut Interpreter<'_, N, S>, Option<&mut Steps>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let Self { program, inputs, words, state, outputs, steps, .. } = self;
        let trial = Trial {
            words,
            limits: program.limits(),
            source,
            die: ResolvedDie::Numbered(1),
            steps_left: *steps_left,
            capped: false,
            loop_capped: false,
        };
        let mut interpreter = Interpreter { program, inputs, outputs, state, trial };
        if let Err(error) = run(&mut interpreter, steps.as_deref_mut()) {
            self.steps_left_at_fault = interpreter.trial.steps_left;
            state.abandon_trial();
            return Err(error);
        }
        Trial { capped: self.capped, loop_capped: self.loop_capped, steps_left: *steps_left, .. } =
            interpreter.trial;
        state.release_excess_room();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arithmetic::Binary;
    use crate::rules::{Arg, Die, Local, Query, Sides};
    use crate::{Limits, Op};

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
