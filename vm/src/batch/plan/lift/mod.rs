//! Walks the bytecode once, with values of the plan in place of words.

#![deny(clippy::wildcard_enum_match_arm)]

mod tray;

use self::tray::Tray;
use super::allocate::MOST_STEPS;
use super::builder::{Builder, Val};
use super::range::Range;
use super::{Step, Unsupported};
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::{Arg, Die, Entries, Query, RankArithmetic};
use crate::{Fault, Op, Program};

/// An arm of an `if` with more work than this is skipped when no lane of a block takes it.
const WORTH_SKIPPING: f64 = 64.0;

/// The planner and the runner recurse into blocks, on whatever stack the caller has.
const DEEPEST: usize = 128;

type Planned<T = ()> = Result<T, Unsupported>;

/// The steps, and at least the work that the scalar VM would count in any trial.
pub(super) fn lift(program: &Program, inputs: &[i64]) -> Planned<(Builder, f64)> {
    let layout = program.layout();
    let mut lifter = Lifter {
        program,
        inputs,
        out: Builder::new(),
        stack: Vec::new(),
        locals: vec![Val::ZERO; layout.locals],
        shelves: vec![Tray::Unknown; layout.shelves],
        tray: Tray::Unknown,
        work: 0.0,
        turns: 1.0,
        nesting: 0,
    };
    lifter.block(0, program.ops().len())?;
    if lifter.work > program.limits().steps as f64 {
        return Err(Unsupported::NearLimit);
    }
    Ok((lifter.out, lifter.work))
}

struct Lifter<'a> {
    program: &'a Program,
    inputs: &'a [i64],
    out: Builder,
    stack: Vec<Val>,
    locals: Vec<Val>,
    shelves: Vec<Tray>,
    tray: Tray,
    /// At least what the scalar VM would count in any trial.
    work: f64,
    /// How many times the code being lifted can run in a trial.
    turns: f64,
    nesting: usize,
}

impl Lifter<'_> {
    fn block(&mut self, mut at: usize, end: usize) -> Planned {
        self.nesting += 1;
        if self.nesting > DEEPEST {
            return Err(Unsupported::TooLarge);
        }
        while at < end {
            self.out.at = at;
            at = self.instruction(at)?;
            if self.out.steps.len() > MOST_STEPS {
                return Err(Unsupported::TooLarge);
            }
        }
        self.nesting -= 1;
        Ok(())
    }

    /// Returns the next instruction to lift.
    fn instruction(&mut self, at: usize) -> Planned<usize> {
        let op = &self.program.ops()[at];
        match *op {
            Op::Push(arg) => self.stack.push(self.value(arg)),
            Op::Input(index) => self.stack.push(Val::constant(self.inputs[index as usize])),
            Op::Store(local) => self.locals[local.0 as usize] = self.pop(),
            Op::Output(index) => {
                let value = self.pop();
                self.output(index, value);
            }
            Op::OutputList(index) => {
                let first = self.ask(|out, pool| Ok(out.first_entry(&pool)))?;
                self.output(index, first);
            }
            Op::Unary(op) => self.replace_top(|out, a| out.unary(op, a)),
            Op::Binary(op) => {
                let b = self.pop();
                self.replace_top(|out, a| out.binary(op, a, b));
            }
            Op::Offset(by) => {
                self.replace_top(|out, a| out.binary(Binary::Add, a, Val::constant(by)))
            }
            Op::If => return self.branch(at),
            Op::Repeat(Entries::Integers) => return self.repeat(at),
            Op::Roll(count, ref die) => return self.roll(self.value(count), die, at),
            Op::RollSum(count, sides) => {
                let die = Die::Numbered(Arg::Integer(sides.0.into()));
                let fused = self.fuse(Val::constant(count.into()), &die, at)?;
                self.emit_term(fused);
                self.query(Query::Total)?;
            }
            Op::Gather(len, Entries::Integers) => self.gather(len as usize)?,
            Op::Shelve(shelf) => {
                self.visit_tray();
                self.shelves[shelf.0 as usize] = self.tray.clone();
            }
            Op::Fetch(shelf) => {
                self.tray = self.shelves[shelf.0 as usize].clone();
                self.visit_tray();
            }
            Op::Join(ref shelves) => self.join(shelves)?,
            Op::Split(ref shelves) => self.split(shelves)?,
            Op::Query(query) => self.query(query)?,
            Op::Modify(ref modifier) => self.modify(modifier.map(|arg, _| self.value(arg)))?,
            Op::Repeat(Entries::Reals) | Op::Gather(_, Entries::Reals) => {
                return Err(Unsupported::RealPool);
            }
            // A roll-over gets here only if the term's kernel could not take all of it.
            Op::Rounds(_) | Op::EndRounds => return Err(Unsupported::Combination),
            Op::Else | Op::EndIf | Op::EndRepeat => unreachable!("a block ends before its bracket"),
        }
        Ok(at + 1)
    }

    fn pop(&mut self) -> Val {
        self.stack.pop().expect("the verifier has checked the stack")
    }

    fn replace_top(&mut self, step: impl FnOnce(&mut Builder, Val) -> Val) {
        let top = self.pop();
        self.stack.push(step(&mut self.out, top));
    }

    fn value(&self, arg: Arg) -> Val {
        match arg {
            Arg::Integer(word) | Arg::Real(word) => Val::constant(word),
            Arg::Local(local) => self.locals[local.0 as usize],
        }
    }

    fn output(&mut self, index: u32, value: Val) {
        let value = self.out.read(value);
        self.out.steps.push(Step::Output { index: index as usize, value });
    }

    fn spend(&mut self, work: f64) {
        self.work += self.turns * work;
    }

    fn branch(&mut self, at: usize) -> Planned<usize> {
        let middle = self.program.partner(at);
        let end = self.program.partner(middle);
        let condition = self.pop();
        let condition = match condition.range {
            Range::BOOLEAN => condition,
            _ => self.out.compare(condition, Compare::NotEqual, Val::ZERO),
        };
        match condition.known() {
            Some(0) => self.block(middle + 1, end)?,
            Some(_) => self.block(at + 1, middle)?,
            None => {
                let depth = self.stack.len();
                self.arm(condition, at + 1, middle)?;
                let (values, tray) = (self.stack.split_off(depth), self.tray.clone());
                let opposite = self.out.unary(Unary::Not, condition);
                self.arm(opposite, middle + 1, end)?;
                for (otherwise, then) in self.stack[depth..].iter_mut().zip(values) {
                    *otherwise = self.out.choose(condition, then, *otherwise);
                }
                self.merge_trays(condition, tray);
            }
        }
        Ok(end + 1)
    }

    fn arm(&mut self, condition: Val, start: usize, end: usize) -> Planned {
        let (outer, work) = (self.out.live, self.work);
        self.out.live = self.out.min(outer, condition);
        self.tray = Tray::Unknown;
        let skip = self.out.steps.len();
        self.out.steps.push(Step::Skip { live: self.out.live.operand, end: 0 });
        self.block(start, end)?;
        if self.work - work > WORTH_SKIPPING * self.turns {
            self.out.steps.push(Step::Resume);
        } else {
            self.out.steps.remove(skip);
        }
        self.out.live = outer;
        Ok(())
    }

    /// A count of dice or turns: checked, and 0 in idle lanes so that they prolong no loop.
    fn count(&mut self, count: Val) -> Planned<Val> {
        let count = self.out.require(count, 0, Fault::NegativeCount);
        self.program.limits().check_count(count.range.high).map_err(|_| Unsupported::NearLimit)?;
        self.out.fit(count.range);
        Ok(match count.known() {
            Some(_) => count,
            None => self
                .out
                .choose(self.out.live, count, Val::ZERO)
                .within(Range::new(0, count.range.high)),
        })
    }

    fn repeat(&mut self, at: usize) -> Planned<usize> {
        let end = self.program.partner(at);
        let count = self.pop();
        let count = self.count(count)?;
        let (outer_live, outer_turns, most) = (self.out.live, self.turns, count.range.high);
        self.turns *= most as f64;
        self.spend(self.program.turn_cost(at) as f64);

        let opened = self.out.open();
        let varying = count.known().is_none().then(|| self.out.column(Range::BOOLEAN));
        let live = varying.map(|(column, _)| column);
        self.out.steps.push(Step::Repeat { count: count.operand, most, live, end: 0 });
        self.out.live = varying.map_or(outer_live, |(_, live)| live);
        self.block(at + 1, end)?;
        let entry = self.pop();
        let (value, live) =
            (self.out.read(entry), varying.map_or(Val::ONE, |(_, live)| live).operand);
        self.out.steps.extend([Step::Feed { pool: opened.0, value, live }, Step::EndRepeat]);

        (self.out.live, self.turns) = (outer_live, outer_turns);
        let list = self.out.close(opened, Ok(count), entry.range);
        self.hold(list);
        Ok(end + 1)
    }
}
