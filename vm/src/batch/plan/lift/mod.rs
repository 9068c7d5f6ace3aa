//! Walks the bytecode once, as an interpreter would, but with columns and ranges in place of words.
//!
//! The stack and the locals exist only here, and leave no trace in the plan. Lanes can disagree
//! about a condition, so both arms of an `if` are lifted, and a last step chooses between their
//! results. Take `if d20 > 10 then d6 + 1 else 0`:
//!
//! ```text
//! instruction     steps emitted                 the stack afterwards
//! roll_sum        a pool with the sink c0       c0 in 1..=20
//! push 10                                       c0, 10
//! apply greater   c1 = greater c0 10            c1 in 0..=1
//! if
//!   roll_sum      a pool with the sink c2       c2 in 1..=6
//!   offset 1      c3 = add c2 1                 c3 in 2..=7
//! else            c4 = not c1
//!   push 0                                      0
//! end_if          c5 = if c1 then c3 else 0     c5 in 0..=7
//! ```
//!
//! The d6 is drawn in every lane. Those that take the other arm are *idle* meanwhile: their results
//! are not used, and their failures do not count.

mod control;
mod tray;

use self::tray::Contents;
use super::builder::{Bounded, Builder};
use super::range::Range;
use super::step::Step;
use super::work::Work;
use super::{Planned, Unsupported};
use crate::arithmetic::Binary;
use crate::rules::{Arg, Entries};
use crate::{Fault, Op, Program};

/// How deep `if`s and repeats may nest. The planner and the runner recurse into them, on whatever
/// stack the caller has.
const MAX_NESTING: usize = 128;

/// Gives the steps, and a bound on the work of one trial.
pub(super) fn lift(program: &Program, inputs: &[i64]) -> Planned<(Builder, Work)> {
    let layout = program.layout();
    let mut lifter = Lifter {
        program,
        inputs,
        builder: Builder::new(),
        stack: Vec::new(),
        locals: vec![Bounded::ZERO; layout.locals],
        shelves: vec![Contents::Unknown; layout.shelves],
        tray: Contents::Unknown,
        work: Work::ZERO,
        max_runs: 1.0,
        nesting: 0,
    };
    lifter.body(0, program.ops().len())?;
    if !lifter.work.is_within(program.limits()) {
        return Err(Unsupported::NearLimit);
    }
    Ok((lifter.builder, lifter.work))
}

struct Lifter<'a> {
    program: &'a Program,
    inputs: &'a [i64],
    builder: Builder,
    stack: Vec<Bounded>,
    locals: Vec<Bounded>,
    shelves: Vec<Contents>,
    tray: Contents,
    work: Work,
    /// How often one trial can run the current instruction: the product of the counts of the
    /// repeats around it. It is a float for the same reason as [`Work`].
    max_runs: f64,
    nesting: usize,
}

impl Lifter<'_> {
    /// Lifts the instructions from `at` up to `end`: a program, an arm or the body of a repeat.
    fn body(&mut self, mut at: usize, end: usize) -> Planned {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(Unsupported::TooLarge);
        }
        while at < end {
            self.builder.at = at;
            at = self.instruction(at)?;
            self.builder.check_length()?;
        }
        self.nesting -= 1;
        Ok(())
    }

    /// Returns the index of the next instruction to lift.
    fn instruction(&mut self, at: usize) -> Planned<usize> {
        match self.program.ops()[at] {
            Op::Push(arg) => self.stack.push(self.value(arg)),
            Op::Input(index) => self.stack.push(Bounded::constant(self.inputs[index as usize])),
            Op::Store(local) => self.locals[local.0 as usize] = self.pop(),
            Op::Output(index) => {
                let value = self.pop();
                self.output(index, value);
            }
            // A simulation counts only the first entry of a list.
            Op::OutputList(index) => {
                let first = self.ask(|builder, pool| Ok(builder.first_entry(&pool)))?;
                self.output(index, first);
            }
            Op::Unary(op) => self.replace_top(|builder, a| builder.unary(op, a)),
            Op::Binary(op) => {
                let b = self.pop();
                self.replace_top(|builder, a| builder.binary(op, a, b));
            }
            Op::Offset(by) => {
                self.replace_top(|builder, a| builder.binary(Binary::Add, a, Bounded::constant(by)))
            }
            Op::If => return self.branch(at),
            Op::Repeat(Entries::Integers) => return self.repeat(at),
            Op::Roll(count, ref die) => return self.roll(self.value(count), die, at),
            Op::RollSum(count, sides) => self.roll_sum(count, sides, at)?,
            Op::Gather(len, Entries::Integers) => self.gather(len as usize)?,
            Op::Shelve(shelf) => self.shelve(shelf),
            Op::Fetch(shelf) => self.fetch(shelf),
            Op::Join(ref shelves) => self.join(shelves)?,
            Op::Split(ref shelves) => self.split(shelves)?,
            Op::Query(query) => self.query(query)?,
            Op::Modify(ref modifier) => self.modify(modifier.map(|arg, _| self.value(arg)))?,
            Op::Repeat(Entries::Reals) | Op::Gather(_, Entries::Reals) => {
                return Err(Unsupported::RealPool);
            }
            // A roll-over gets here only if one of its modifiers could not be fused with the roll.
            Op::Rounds(_) | Op::EndRounds => return Err(Unsupported::Combination),
            Op::Else | Op::EndIf | Op::EndRepeat => unreachable!("a body ends before its bracket"),
        }
        Ok(at + 1)
    }

    fn pop(&mut self) -> Bounded {
        self.stack.pop().expect("the verifier has checked the stack")
    }

    fn replace_top(&mut self, step: impl FnOnce(&mut Builder, Bounded) -> Bounded) {
        let top = self.pop();
        self.stack.push(step(&mut self.builder, top));
    }

    fn value(&self, arg: Arg) -> Bounded {
        match arg {
            Arg::Integer(word) | Arg::Real(word) => Bounded::constant(word),
            Arg::Local(local) => self.locals[local.0 as usize],
        }
    }

    fn output(&mut self, index: u32, value: Bounded) {
        let value = self.builder.read(value);
        self.builder.steps.push(Step::Output { index: index as usize, value });
    }

    /// Charges for work that is done each time that the current instruction runs.
    fn spend(&mut self, work: Work) {
        self.work += work * self.max_runs;
    }

    /// Checks a count of dice or turns, and makes it 0 in idle lanes, so that they prolong no loop.
    fn checked_count(&mut self, count: Bounded) -> Planned<Bounded> {
        let count = self.builder.require(count, 0, Fault::NegativeCount);
        self.program.limits().check_count(count.range.high).map_err(|_| Unsupported::NearLimit)?;
        self.builder.make_room_for(count.range);
        if count.known().is_some() {
            return Ok(count);
        }
        let where_live = self.builder.choose(self.builder.live, count, Bounded::ZERO);
        Ok(where_live.within(Range::new(0, count.range.high)))
    }
}
