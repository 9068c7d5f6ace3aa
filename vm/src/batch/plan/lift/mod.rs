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
//! else            c4 = equal c1 0
//!   push 0                                      0
//! end_if          c5 = if c1 then c3 else 0     c5 in 0..=7
//! ```
//!
//! The d6 may be drawn in every lane. Those that take the other arm are *idle* meanwhile: their
//! results are not used, and their failures do not count. An arm that rolls is also made a region, so
//! that the runner can leave the idle lanes out when they are many.
//!
//! An instruction that cannot be lifted ends the walk. The instructions around it are marked as a
//! span for the scalar VM, and the walk starts again.

mod control;
mod span;
mod terms;
mod tray;

use std::collections::BTreeMap;

use self::control::Block;
use self::span::{Marked, Spans};
use self::tray::Tray;
use super::builder::Builder;
use super::faces::FaceValues;
use super::range::Range;
use super::step::Step;
use super::value::{Bounded, ColumnId, Form};
use super::work::Work;
use super::{Planned, Unplanned, Unsupported};
use crate::arithmetic::Binary;
use crate::rules::Arg;
use crate::{Fault, Op, Program, TrayEffect};

/// The most instructions, steps and effort that all the abandoned walks may take together. A
/// program that needs more has so many scalar spans that a plan would gain little.
const MAX_WASTED: usize = 1 << 22;

/// The work of scalar spans is counted as they run, against the whole limit. So that a trial
/// cannot pass the limit by much, the other steps then get only this share of it.
const SHARE_BESIDE_SPANS: f64 = 1.0 / 16.0;

/// Gives the steps, and a bound on their work in one trial.
pub(super) fn lift(program: &Program, inputs: &[i64]) -> Result<(Builder, Work), Unplanned> {
    let is_control = |op: &Op| matches!(op, Op::While(..) | Op::For(..) | Op::Map(..) | Op::Given);
    if program.ops().iter().any(is_control) {
        return Err(Unplanned::TooLarge);
    }
    let (mut marked, mut spans, mut wasted) = (BTreeMap::new(), None, 0);
    let pools_before = count_pools(program);
    loop {
        let mut lifter = Lifter::new(program, inputs, &marked, &pools_before);
        let lifted = lifter.lift_all();
        let Lifter { builder, work, .. } = lifter;
        let Err(reason) = lifted else {
            let share = if marked.is_empty() { 1.0 } else { SHARE_BESIDE_SPANS };
            let is_within = (work * share.recip()).is_within(program.limits());
            return if is_within { Ok((builder, work)) } else { Err(Unplanned::NearWorkLimit) };
        };
        wasted += builder.at + builder.steps.len() + builder.effort + program.layout().locals + 1;
        if wasted > MAX_WASTED || builder.is_too_long() {
            return Err(Unplanned::TooLarge);
        }
        let ops = spans.get_or_insert_with(|| Spans::new(program)).around(builder.at);
        wasted += ops.len() + program.layout().shelves;
        marked.insert(ops.start, Marked { ops, reason });
    }
}

/// For each index, how many of the instructions before it make a pool.
fn count_pools(program: &Program) -> Vec<u32> {
    let makes_pool = |op: &Op| {
        matches!(op, Op::RollSum(..) | Op::Repeat(_)) || op.tray_effect() == TrayEffect::Rolls
    };
    let counts = program.ops().iter().scan(0, |count, op| {
        *count += u32::from(makes_pool(op));
        Some(*count)
    });
    [0].into_iter().chain(counts).collect()
}

struct Lifter<'a> {
    program: &'a Program,
    inputs: &'a [i64],
    /// The spans for the scalar VM, by their first instruction.
    marked: &'a BTreeMap<usize, Marked>,
    pools_before: &'a [u32],
    builder: Builder,
    stack: Vec<Bounded>,
    locals: Vec<Bounded>,
    shelves: Vec<Tray>,
    tray: Tray,
    /// The die of the latest `roll`.
    die: FaceValues,
    /// The open `if`s and repeats, outermost first.
    blocks: Vec<Block>,
    /// How many of them have a region.
    regions: usize,
    work: Work,
    /// How often one trial can run the current instruction: the product of the counts of the
    /// repeats around it. It is a float for the same reason as [`Work`].
    max_runs: f64,
    /// See [`ScalarSpan::steps_left`](super::step::ScalarSpan). It is unused if nothing is marked.
    steps_left: ColumnId,
}

impl<'a> Lifter<'a> {
    fn new(
        program: &'a Program,
        inputs: &'a [i64],
        marked: &'a BTreeMap<usize, Marked>,
        pools_before: &'a [u32],
    ) -> Self {
        let (mut builder, layout) = (Builder::new(), program.layout());
        let (steps_left, variable) = builder.new_column(Range::ANY, Form::Integer);
        builder.assign(variable, Bounded::constant(program.limits().steps.cast_signed()));
        Self {
            program,
            inputs,
            marked,
            pools_before,
            builder,
            stack: Vec::new(),
            locals: vec![Bounded::ZERO; layout.locals],
            shelves: vec![Tray::Unknown; layout.shelves],
            tray: Tray::Unknown,
            die: FaceValues::numbered(Bounded::ONE),
            blocks: Vec::new(),
            regions: 0,
            work: Work::ZERO,
            max_runs: 1.0,
            steps_left,
        }
    }

    /// If this fails, `builder.at` is the instruction that did.
    fn lift_all(&mut self) -> Planned {
        let mut at = 0;
        while at < self.program.ops().len() {
            self.builder.at = at;
            at = match self.marked.get(&at) {
                Some(span) => self.scalar_span(span),
                None => self.instruction(at)?,
            };
            if self.builder.is_too_long() {
                return Err(Unsupported::TooLarge);
            }
        }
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
                self.output(index as usize, value);
            }
            // A simulation counts only the first entry of a list.
            Op::OutputList(index) => {
                let first = self.ask(|builder, pool| builder.first_entry(&pool))?;
                self.output(index as usize, first);
            }
            Op::Unary(op) => self.replace_top(|builder, a| builder.unary(op, a)),
            Op::Binary(op) => {
                let b = self.pop();
                self.replace_top(|builder, a| builder.binary(op, a, b));
            }
            Op::Offset(by) => {
                self.replace_top(|builder, a| builder.binary(Binary::Add, a, Bounded::constant(by)))
            }
            Op::If => return Ok(self.begin_if(at)),
            Op::Else => return Ok(self.begin_else(at)),
            Op::EndIf => self.end_if(),
            Op::Repeat(entries) => self.begin_repeat(at, entries)?,
            Op::EndRepeat => self.end_repeat(),
            Op::Roll(count, ref die) => return self.roll(self.value(count), die, at),
            Op::RollSum(count, sides) => self.roll_sum(count, sides)?,
            Op::Gather(len, entries) => self.gather(len as usize, entries)?,
            Op::Shelve(shelf) => self.shelve(shelf),
            Op::Fetch(shelf) => self.fetch(shelf),
            Op::Join(ref shelves) => self.join(shelves)?,
            Op::Split(ref shelves) => self.split(shelves)?,
            Op::Query(query) => self.query(query)?,
            Op::Modify(ref modifier) => {
                return self.modify(modifier.map(|arg, _| self.value(arg)), at);
            }
            Op::While(..)
            | Op::Do
            | Op::EndWhile(_)
            | Op::For(..)
            | Op::EndFor(_)
            | Op::Map(..)
            | Op::EndMap
            | Op::Given
            | Op::Matched
            | Op::Filter(_)
            | Op::Without(_)
            | Op::Combine(_)
            | Op::Deal(..) => return Err(Unsupported::Combination),
            // A roll-over gets here only if one of its modifiers could not be fused with the roll.
            Op::Rounds(_) | Op::EndRounds => return Err(Unsupported::Combination),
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
            Arg::Integer(word) => Bounded::constant(word),
            Arg::Real(word) => Bounded::real_constant(word),
            Arg::Local(local) => self.locals[local.0 as usize],
        }
    }

    fn output(&mut self, index: usize, value: Bounded) {
        self.builder.steps.push(Step::Output { index, value, table: None });
    }

    /// Charges for work that is done each time that the current instruction runs.
    fn spend(&mut self, work: Work) {
        self.work += work * self.max_runs;
    }

    /// Checks a count of dice or turns.
    fn checked_count(&mut self, count: Bounded) -> Planned<Bounded> {
        let count = self.builder.require(count, 0, Fault::NegativeCount);
        self.program.limits().check_count(count.range.high).map_err(|_| Unsupported::NearLimit)?;
        Ok(count)
    }
}
