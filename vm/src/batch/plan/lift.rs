//! Walks the bytecode once, with values of the plan in place of words.

use super::allocate::MOST_STEPS;
use super::builder::{Builder, Val};
use super::queries::{Condition, Pool};
use super::range::Range;
use super::term::Fused;
use super::{Step, Unsupported};
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::{Arg, Die, End, Entries, Query, Select, Shelf, Test};
use crate::{Fault, Op, Program};

/// An arm of an `if` with more work than this is skipped when no lane of a block takes it.
const WORTH_SKIPPING: f64 = 64.0;

/// The planner and the runner recurse into blocks, on whatever stack the caller has.
const DEEPEST: usize = 128;

/// The most pools that a chain of `if`s may choose between.
const MOST_ALTERNATIVES: usize = 16;

type Planned<T = ()> = Result<T, Unsupported>;

pub(super) fn lift(program: &Program, inputs: &[i64]) -> Planned<Builder> {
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
    Ok(lifter.out)
}

#[derive(Debug, Clone)]
enum Tray {
    Unknown,
    /// A pool, and how deep in blocks it was made.
    One(Box<Pool>, usize),
    /// The last pool whose condition holds. The first always does.
    Either(Vec<(Val, Pool)>),
    Joined(Box<[Shelf]>, Vec<Pool>),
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
            Op::Select(rule) => self.select(rule)?,
            Op::Target(ref rule) => {
                let target =
                    (self.condition(rule.success), rule.failure.map(|f| self.condition(f)));
                self.visit_tray();
                let Tray::One(pool, _) = &mut self.tray else {
                    return Err(Unsupported::Combination);
                };
                pool.target = Some(target);
            }
            Op::Critical(..) | Op::Sort(_) => self.visit_tray(),
            Op::Widen | Op::Repeat(Entries::Reals) | Op::Gather(_, Entries::Reals) => {
                return Err(Unsupported::RealPool);
            }
            _ => return Err(Unsupported::Combination),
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
        value(&self.locals, arg)
    }

    fn condition(&self, test: Test) -> Condition {
        (test.compare, self.value(test.against))
    }

    fn output(&mut self, index: u32, value: Val) {
        let value = self.out.read(value);
        self.out.steps.push(Step::Output { index: index as usize, value });
    }

    fn spend(&mut self, work: f64) {
        self.work += self.turns * work;
    }

    /// Counts the work of an instruction that visits each entry.
    fn visit_tray(&mut self) {
        let entries = match &self.tray {
            Tray::Unknown => 0,
            Tray::One(pool, _) => pool.most_entries(),
            Tray::Either(pools) => pools.iter().map(|(_, pool)| pool.most_entries()).sum(),
            Tray::Joined(_, pools) => pools.iter().map(|pool| 1 + pool.most_entries()).sum(),
        };
        self.spend(entries as f64);
    }

    fn hold(&mut self, pool: Pool) {
        self.tray = Tray::One(Box::new(pool), self.nesting);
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

    fn merge_trays(&mut self, condition: Val, then: Tray) {
        let pools = then.alternatives().zip(self.tray.alternatives());
        self.tray = match pools {
            Some((then, mut pools)) if then.len() + pools.len() <= MOST_ALTERNATIVES => {
                pools.extend(
                    then.into_iter().map(|(inner, pool)| (self.out.min(condition, inner), pool)),
                );
                Tray::Either(pools)
            }
            _ => Tray::Unknown,
        };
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

    fn gather(&mut self, len: usize) -> Planned {
        let count = self.count(Val::constant(len as i64))?;
        let members = self.stack.split_off(self.stack.len() - len);
        let opened = self.out.open();
        for member in &members {
            let value = self.out.read(*member);
            self.out.steps.push(Step::Feed { pool: opened.0, value, live: Val::ONE.operand });
        }
        let values = members.iter().map(|member| member.range).reduce(Range::union);
        let group = self.out.close(opened, Ok(count), values.unwrap_or(Range::only(0)));
        self.hold(group);
        self.visit_tray();
        Ok(())
    }

    fn fuse(&mut self, count: Val, die: &Die, at: usize) -> Planned<(Val, Fused)> {
        let count = self.count(count)?;
        let sides = match *die {
            Die::Numbered(sides) => Some(self.out.require(self.value(sides), 1, Fault::NoSides)),
            _ => None,
        };
        let most = sides.map_or(1, |sides| sides.range.high);
        self.program.limits().check_sides(most).map_err(|_| Unsupported::NearLimit)?;
        Ok((count, Fused::new(count, die, sides, at)))
    }

    fn roll(&mut self, count: Val, die: &Die, at: usize) -> Planned<usize> {
        let (count, mut fused) = self.fuse(count, die, at)?;
        let (ops, limits) = (self.program.ops(), self.program.limits());
        let mut next = at + 1;
        while let Some(op) = ops.get(next)
            && fused.absorb(op, |arg| value(&self.locals, arg), limits)?
        {
            limits.check_count(fused.dice.high).map_err(|_| Unsupported::NearLimit)?;
            next += 1;
        }
        self.emit_term((count, fused));
        Ok(next)
    }

    fn emit_term(&mut self, (count, fused): (Val, Fused)) {
        self.spend(fused.work);
        self.out.fit(fused.passing);
        let opened = self.out.open();
        self.out.steps.push(Step::Roll { pool: opened.0, term: Box::new(fused.term) });
        let size = if fused.grows { Err(fused.dice) } else { Ok(count) };
        let dice = self.out.close(opened, size, fused.values);
        self.hold(dice);
    }

    fn select(&mut self, rule: Select) -> Planned {
        self.visit_tray();
        let count = self.out.require(self.value(rule.count), 0, Fault::NegativeCount);
        match &mut self.tray {
            // Which of two equals goes shows in a total only when pools are joined.
            Tray::One(pool, _) => {
                pool.irregular_ties |= rule.spare_earlier;
                self.out.select(pool, rule.keep, rule.end, count);
                Ok(())
            }
            Tray::Joined(_, pools) if !rule.spare_earlier => {
                self.out.select_across(pools, rule.keep, rule.end, count)
            }
            _ => Err(Unsupported::Combination),
        }
    }

    fn join(&mut self, shelves: &[Shelf]) -> Planned {
        let pool = |shelf: &Shelf| match &self.shelves[shelf.0 as usize] {
            Tray::One(pool, nesting) if *nesting == self.nesting && !pool.irregular_ties => {
                Ok(**pool)
            }
            _ => Err(Unsupported::Combination),
        };
        self.tray = Tray::Joined(shelves.into(), shelves.iter().map(pool).collect::<Planned<_>>()?);
        self.visit_tray();
        Ok(())
    }

    fn split(&mut self, shelves: &[Shelf]) -> Planned {
        self.visit_tray();
        match std::mem::replace(&mut self.tray, Tray::Unknown) {
            Tray::Joined(joined, pools) if *joined == *shelves => {
                for (shelf, pool) in shelves.iter().zip(pools) {
                    self.shelves[shelf.0 as usize] = Tray::One(Box::new(pool), self.nesting);
                }
                Ok(())
            }
            _ => Err(Unsupported::Combination),
        }
    }

    fn query(&mut self, query: Query) -> Planned {
        let slice_sum = |end, skip, take| {
            move |out: &mut Builder, mut pool: Pool| {
                out.slice(&mut pool, end, skip, take);
                out.sum(&pool)
            }
        };
        let answer = match query {
            Query::Total => self.ask(|out, pool| out.total(&pool)),
            Query::Sum => self.ask(|out, pool| out.sum(&pool)),
            Query::Count => self.ask(|out, pool| out.count(&pool, &[])),
            Query::CountWhere(test) => {
                let condition = self.condition(test);
                self.ask(|out, pool| out.count(&pool, &[condition]))
            }
            Query::Best(end, count) => {
                let count = self.out.require(self.value(count), 0, Fault::NegativeCount);
                self.ask(slice_sum(end, Val::ZERO, count))
            }
            Query::Nth(rank) => {
                let rank = self.out.max(self.value(rank), Val::ZERO);
                let (skip, take) = (self.out.excess(rank, Val::ONE), self.out.min(rank, Val::ONE));
                self.ask(slice_sum(End::Highest, skip, take))
            }
        }?;
        self.stack.push(answer);
        Ok(())
    }

    /// Puts a question to whichever pool is in the tray.
    fn ask(&mut self, question: impl Fn(&mut Builder, Pool) -> Planned<Val>) -> Planned<Val> {
        self.visit_tray();
        let pools = self.tray.alternatives().ok_or(Unsupported::Combination)?;
        let outer = self.out.live;
        let mut answer = None;
        let mut unanswered = Val::ONE;
        for (condition, pool) in pools.into_iter().rev() {
            let chosen = self.out.min(unanswered, condition);
            self.out.live = self.out.min(outer, chosen);
            let this = question(&mut self.out, pool)?;
            answer =
                Some(answer.map_or(this, |earlier| self.out.choose(unanswered, this, earlier)));
            unanswered = self.out.sub(unanswered, chosen).within(Range::BOOLEAN);
        }
        self.out.live = outer;
        answer.ok_or(Unsupported::Combination)
    }
}

impl Tray {
    fn alternatives(&self) -> Option<Vec<(Val, Pool)>> {
        match self {
            Self::One(pool, _) => Some(vec![(Val::ONE, **pool)]),
            Self::Either(pools) => Some(pools.clone()),
            Self::Unknown | Self::Joined(..) => None,
        }
    }
}

fn value(locals: &[Val], arg: Arg) -> Val {
    match arg {
        Arg::Integer(word) | Arg::Real(word) => Val::constant(word),
        Arg::Local(local) => locals[local.0 as usize],
    }
}
