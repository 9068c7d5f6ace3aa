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
//! that the runner can leave the idle lanes out when they are many. A later pass removes it if it is cheap.
//!
//! One walk may not be enough. An instruction that cannot be lifted ends it, and those around it are
//! marked as a span for the scalar VM. A loop may turn out to need wider ranges than were guessed for
//! its variables, or the program to need a meter. The walk then starts again.

mod carried;
mod control;
mod functions;
mod loops;
mod meter;
mod outputs;
mod span;
mod terms;
mod tray;
mod unroll;

use std::collections::BTreeMap;

use self::control::{Block, MAX_REGIONS_AROUND_ARM};
use self::meter::{MAX_METERED_LIMIT, Meter};
use self::span::{Marked, Spans};
use self::tray::Tray;
use super::builder::Builder;
use super::drift::LoopDrifts;
use super::faces::FaceValues;
use super::facts::Facts;
use super::fixpoint::Fixpoint;
use super::range::Range;
use super::step::Failure;
use super::value::{Bounded, Form};
use super::work::Work;
use super::{Planned, Unplanned, Unsupported};
use crate::arithmetic::Binary;
use crate::rules::{Arg, Test};
use crate::word::Word;
use crate::{Fault, Op, Program, TrayEffect};

/// The most instructions, steps and effort that all the abandoned walks may take together. A
/// program that needs more has so many scalar spans that a plan would gain little.
const MAX_WASTED: usize = 1 << 22;

/// The work of scalar spans is counted as they run, against the whole limit. So that a trial
/// cannot pass the limit by much, the other steps then get only this share of it.
const SHARE_BESIDE_SPANS: f64 = 1.0 / 16.0;

pub(super) struct Lifted {
    pub builder: Builder,
    /// A bound on the work of the steps in one trial.
    pub work: Work,
    /// The same, if no loop took more than one turn.
    pub work_once: Work,
    pub traits: Traits,
}

/// What sort of plan a program gets.
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) struct Traits {
    /// Whether it has a `while` or a `for`.
    pub has_loops: bool,
    /// Whether its lanes count their work as they go.
    pub is_metered: bool,
    /// Whether the outputs come after all the other steps. A `given` needs that, and so does a block
    /// that can take so long that a cancelled run has to stop inside it.
    pub outputs_wait: bool,
}

pub(super) fn lift(program: &Program, inputs: &[i64]) -> Result<Lifted, Unplanned> {
    let has_loops = program.ops().iter().any(|op| matches!(op, Op::While(..) | Op::For(..)));
    let outputs_wait = has_loops || program.has_given();
    let mut traits = Traits { has_loops, is_metered: false, outputs_wait };
    let (mut marked, mut spans, mut wasted) = (BTreeMap::new(), None, 0);
    let (costly_before, mut fixpoint) = (count_costly(program), Fixpoint::default());
    loop {
        let mut lifter =
            Lifter::new(program, inputs, traits, &marked, &costly_before, &mut fixpoint);
        let lifted = lifter.lift_all();
        let Lifter { builder, meter: Meter { bound: work, once: work_once, .. }, .. } = lifter;
        let has_new_guesses = fixpoint.revise();
        wasted += builder.steps.len() + builder.effort + program.layout().locals + 1;
        if lifted.is_ok() && !has_new_guesses {
            let share = if marked.is_empty() { 1.0 } else { SHARE_BESIDE_SPANS };
            if traits.is_metered || (work * share.recip()).is_within(program.limits()) {
                return Ok(Lifted { builder, work, work_once, traits });
            }
            if !has_loops || program.limits().steps > MAX_METERED_LIMIT {
                return Err(Unplanned::NearWorkLimit);
            }
            traits.is_metered = true;
        }
        if wasted > MAX_WASTED || builder.is_too_long() {
            return Err(Unplanned::TooLarge);
        }
        if let Err(reason) = lifted {
            let ops = spans.get_or_insert_with(|| Spans::new(program)).around(builder.at);
            if program.ops()[ops.clone()].contains(&Op::Given) {
                return Err(Unplanned::SpanAcrossGiven);
            }
            wasted += ops.len() + program.layout().shelves;
            marked.insert(ops.start, Marked { ops, reason });
            traits.outputs_wait = true;
        }
    }
}

/// Whether an instruction rolls dice or starts a loop.
fn is_costly(op: &Op) -> bool {
    use Op::*;
    matches!(op, RollSum(..) | Deal(..) | Repeat(_) | While(..) | For(..) | Map(..))
        || op.tray_effect() == TrayEffect::Rolls
}

/// For each index, how many of the instructions before it are costly.
fn count_costly(program: &Program) -> Vec<u32> {
    let counts = program.ops().iter().scan(0, |count, op| {
        *count += u32::from(is_costly(op));
        Some(*count)
    });
    [0].into_iter().chain(counts).collect()
}

struct Lifter<'a> {
    program: &'a Program,
    inputs: &'a [i64],
    has_loops: bool,
    /// The spans for the scalar VM, by their first instruction.
    marked: &'a BTreeMap<usize, Marked>,
    costly_before: &'a [u32],
    fixpoint: &'a mut Fixpoint,
    builder: Builder,
    stack: Vec<Bounded>,
    locals: Vec<Bounded>,
    shelves: Vec<Tray>,
    tray: Tray,
    /// The die of the latest `roll`.
    die: FaceValues,
    /// The open blocks, outermost first.
    blocks: Vec<Block>,
    /// How many regions are open.
    regions: usize,
    /// How many times the unrolled loops around it write out the current instruction.
    copies: usize,
    facts: Facts,
    loop_drifts: LoopDrifts,
    meter: Meter,
    /// The outputs so far, if [they wait](Traits::outputs_wait).
    waiting_outputs: Option<Vec<Bounded>>,
    /// A variable that is 1 where a `while` has stopped at its cap, if the program has one.
    capped: Option<Bounded>,
}

impl<'a> Lifter<'a> {
    fn new(
        program: &'a Program,
        inputs: &'a [i64],
        traits: Traits,
        marked: &'a BTreeMap<usize, Marked>,
        costly_before: &'a [u32],
        fixpoint: &'a mut Fixpoint,
    ) -> Self {
        let (mut builder, layout) = (Builder::new(), program.layout());
        let meter =
            Meter::new(&mut builder, program.limits(), traits.is_metered, !marked.is_empty());
        let capped = program
            .has_while()
            .then(|| builder.variable(Bounded::ZERO, Range::BOOLEAN, Form::Integer));
        Self {
            program,
            inputs,
            has_loops: traits.has_loops,
            marked,
            costly_before,
            fixpoint,
            builder,
            stack: Vec::new(),
            locals: vec![Bounded::ZERO; layout.locals],
            shelves: vec![Tray::Unknown; layout.shelves],
            tray: Tray::Unknown,
            die: FaceValues::numbered(Bounded::ONE),
            blocks: Vec::new(),
            regions: 0,
            copies: 1,
            facts: Facts::default(),
            loop_drifts: LoopDrifts::default(),
            meter,
            waiting_outputs: traits.outputs_wait.then(Vec::new),
            capped,
        }
    }

    /// If this fails, `builder.at` is the instruction that did.
    fn lift_all(&mut self) -> Planned {
        let mut at = 0;
        while at < self.program.ops().len() {
            self.builder.at = at;
            self.builder.effort += 1;
            at = match self.marked.get(&at) {
                Some(span) => self.scalar_span(span),
                None => self.instruction(at)?,
            };
            if self.builder.is_too_long() {
                return Err(Unsupported::TooLarge);
            }
        }
        self.finish();
        Ok(())
    }

    /// Returns the index of the next instruction to lift.
    fn instruction(&mut self, at: usize) -> Planned<usize> {
        // So deep an arm has no region, and would do its work unmetered when no lane is live.
        let is_too_deep = self.meter.is_on && self.regions >= MAX_REGIONS_AROUND_ARM;
        if is_too_deep && is_costly(&self.program.ops()[at]) {
            return Err(Unsupported::TooLarge);
        }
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
            Op::While(cap, ref carried) => self.begin_while(cap, carried),
            Op::Do => return self.test_while(at),
            Op::EndWhile(_) => return Ok(self.end_while(at)),
            Op::For(counter, ref carried) => return self.begin_for(at, counter, carried),
            Op::EndFor(_) => return Ok(self.end_for(at)),
            Op::Map(entry, entries) => return self.begin_map(at, entry, entries),
            Op::EndMap => return Ok(self.end_map(at)),
            Op::Given => self.given(at),
            Op::Matched(key) => self.matched(key),
            Op::Filter(Test { compare, against }) => {
                self.filter(Test { compare, against: self.value(against) })?
            }
            Op::Without(shelf) => self.without(shelf)?,
            Op::Combine(ref shelves) => self.combine(shelves)?,
            Op::Deal(count, ref die) => self.deal(self.value(count), die)?,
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
            Arg::Local(local) => self.facts.narrowed(self.locals[local.0 as usize]),
        }
    }

    /// Checks a count of dice or entries.
    fn checked_count(&mut self, count: Bounded) -> Planned<Bounded> {
        let count = self.builder.require(count, 0, Failure::Naming(Fault::NegativeCount));
        let limit = self.program.limits().dice;
        self.at_most(
            count,
            Word::try_from(limit).unwrap_or(Word::MAX),
            Fault::TooManyDice { limit },
        )
    }

    /// Checks a number against a limit. A loop's variables often have ranges far wider than their
    /// real values, so there the lanes are checked. Elsewhere the number is likely to be huge.
    fn at_most(&mut self, value: Bounded, limit: Word, fault: Fault) -> Planned<Bounded> {
        if value.range.high > limit && !self.has_loops {
            return Err(Unsupported::NearLimit);
        }
        Ok(self.builder.require_at_most(value, limit, fault))
    }
}
