//! Lifts `while`, `for` and `repeat`.
//!
//! A region tests its lanes before each turn, so the condition of a `while` is lifted twice: ahead of
//! the region, and at the end of its body. Take `var @hp = 9; while @hp > 0 do @hp -= d4 end`:
//!
//! ```text
//! c0: i8 = 9                        the variable
//! c1: i8 = 1                        the live lanes; the first test has folded away
//! while c1, cap 1000
//!   c2: i8 = draw 1..=4
//!   c3: i8 = subtract c0 c2
//!   c0: i8 = if c1 then c3 else c0  a lane whose loop is over keeps its value
//!   c1: i8 = c1 and c3 > 0          the second copy of the condition
//! end
//! ```
//!
//! Any lane that is still live afterwards has stopped at the cap. A `for` with few turns is
//! [unrolled](super::unroll) instead.

use super::Lifter;
use super::carried::Carried;
use super::control::{Block, MAX_REGIONS};
use super::tray::contents_of;
use crate::arithmetic::Binary;
use crate::batch::plan::facts::Checkpoint;
use crate::batch::plan::loop_bound::LoopBound;
use crate::batch::plan::loops::{CountedLoop, OpenLoop};
use crate::batch::plan::pool::{OpenPool, PoolSize};
use crate::batch::plan::range::Range;
use crate::batch::plan::value::{Bounded, Form};
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Cap, Entries, Local, RankArithmetic};
use crate::word::Word;
use crate::{Fault, Op};

/// What a loop's region has set aside of the code around it.
pub(super) struct Outside {
    max_runs: f64,
    owed: Bounded,
    facts: Checkpoint,
}

pub(super) struct While {
    outside: Outside,
    region: OpenLoop,
    carried: Carried,
}

pub(super) struct For {
    outside: Outside,
    turns: CountedLoop,
    counter: Bounded,
    carried: Carried,
}

/// A `repeat` or a `map`, whose turns each add an entry to a pool.
pub(super) struct Listing {
    outside: Outside,
    turns: CountedLoop,
    count: Bounded,
    list: OpenPool,
    entries: Entries,
    /// A variable that counts the turns from 0.
    pub index: Bounded,
}

impl<'a> Lifter<'a> {
    /// Comes before the region of the loop at `at`.
    fn enter_loop(&mut self, at: usize, max_turns: i64) -> Planned<Outside> {
        if self.regions >= MAX_REGIONS {
            return Err(Unsupported::TooLarge);
        }
        self.regions += 1;
        let max_runs = self.meter.max_runs;
        self.meter.max_runs *= max_turns as f64;
        self.spend(Work::steps(self.program.turn_cost(at) as i64));
        let owed = std::mem::replace(&mut self.meter.owed, Bounded::ZERO);
        Ok(Outside { max_runs, owed, facts: self.facts.checkpoint() })
    }

    fn leave_loop(&mut self, Outside { max_runs, owed, facts }: Outside) {
        self.regions -= 1;
        (self.meter.max_runs, self.meter.owed) = (max_runs, owed);
        self.facts.forget(facts);
    }

    /// The parameters of the loop that opens at `at`.
    pub(super) fn carried_by(&self, at: usize) -> &'a [Local] {
        let (Op::While(_, carried) | Op::For(_, carried)) = &self.program.ops()[at] else {
            unreachable!("the verifier has paired the brackets");
        };
        carried
    }

    pub(super) fn begin_while(&mut self, cap: Cap, carried: &[Local]) {
        self.pop_parameters(carried);
        self.blocks.push(Block::FirstTest(cap));
    }

    /// Lifts the `do` at `at`, and returns the index of the next instruction to lift.
    pub(super) fn test_while(&mut self, at: usize) -> Planned<usize> {
        let (condition, start) = (self.pop_condition(), self.program.partner(at));
        match self.blocks.pop() {
            Some(Block::FirstTest(_)) if condition.known() == Some(0) => {}
            Some(Block::FirstTest(Cap(cap))) => {
                let outside = self.enter_loop(start, cap.into())?;
                let carried =
                    self.begin_carrying(start, self.carried_by(start), cap.into(), condition);
                let bound = LoopBound { max_turns: cap, is_cap: true };
                let region = self.builder.begin_while(condition, bound);
                self.charge(Bounded::ONE, self.program.turn_cost(start));
                self.blocks.push(Block::While(While { outside, region, carried }));
                return Ok(at + 1);
            }
            Some(Block::While(While { outside, region, carried })) => {
                let live = self.builder.live;
                self.builder.at = start;
                self.pay();
                let parts = self.builder.unchanging_parts(condition);
                self.end_carrying(carried, live, condition);
                let again = parts
                    .into_iter()
                    .fold(live, |so_far, part| self.builder.only_where(so_far, part));
                self.builder.end_while(region, again);
                self.leave_loop(outside);
                self.note_capped(live);
            }
            _ => unreachable!("the verifier has paired the brackets"),
        }
        Ok(self.program.partner(start) + 1)
    }

    /// Goes back from the `end_while` at `at`, to lift the condition again.
    pub(super) fn end_while(&mut self, at: usize) -> usize {
        let start = self.program.partner(at);
        self.pop_parameters(self.carried_by(start));
        start + 1
    }

    /// Lifts the `for` at `at`, and returns the index of the next instruction to lift.
    pub(super) fn begin_for(
        &mut self,
        at: usize,
        counter: Local,
        carried: &[Local],
    ) -> Planned<usize> {
        let (last, first) = (self.pop(), self.pop());
        let count = self.count_turns(first, last)?;
        self.pop_parameters(carried);
        self.charge(count, self.program.turn_cost(at));
        let values = Range::new(first.range.low, last.range.high.max(first.range.low));
        if self.unrolls(at, count) {
            return Ok(self.unroll_for(at, counter, first, count, values));
        }
        let outside = self.enter_loop(at, count.range.high)?;
        let carried = self.begin_carrying(at, carried, count.range.high, Bounded::ONE);
        let variable = self.builder.variable(first, values, Form::Integer);
        self.builder.carried.insert(variable.column());
        self.locals[counter.0 as usize] = variable.within(values);
        let turns = self.builder.begin_counted(count);
        self.blocks.push(Block::For(For { outside, turns, counter: variable, carried }));
        Ok(at + 1)
    }

    /// How many whole numbers there are from `first` to `last`, checked against the limit.
    fn count_turns(&mut self, first: Bounded, last: Bounded) -> Planned<Bounded> {
        let limit = self.program.limits().dice;
        let too_many = Fault::TooManyTurns { limit };
        // The difference is one less than the count, which leaves room to add that 1.
        let fits = |range: Range| range.high < Word::MAX;
        let difference =
            match last.range.binary(Binary::Subtract, first.range).filter(|&range| fits(range)) {
                Some(_) => self.builder.sub(last, first),
                None => self.clamped_difference(first, last)?,
            };
        let count = self.builder.add(difference, Bounded::ONE);
        let count = self.builder.max(count, Bounded::ZERO);
        Ok(self.builder.require_at_most(
            count,
            Word::try_from(limit).unwrap_or(Word::MAX),
            too_many,
        ))
    }

    /// `last - first` for a `last` about which nothing is known. It is right from -1 up to any limit.
    fn clamped_difference(&mut self, first: Bounded, last: Bounded) -> Planned<Bounded> {
        const FAR: Word = 1 << 61;
        if first.range.magnitude() > FAR as u64 / 2 {
            return Err(Unsupported::NearLimit);
        }
        let last = self.builder.min(last, Bounded::constant(FAR));
        let last = self.builder.max(last, Bounded::constant(-FAR));
        Ok(self.builder.sub(last, first))
    }

    pub(super) fn end_for(&mut self, at: usize) -> usize {
        let start = self.program.partner(at);
        self.builder.at = start;
        self.pop_parameters(self.carried_by(start));
        match self.blocks.pop() {
            Some(Block::Unrolled(unrolled)) => return self.end_unrolled_turn(unrolled),
            Some(Block::For(For { outside, turns, counter, carried })) => {
                self.pay();
                self.end_carrying(carried, turns.has_turn(&self.builder), Bounded::ONE);
                self.count_turn(counter);
                self.builder.end_counted(turns);
                self.leave_loop(outside);
            }
            _ => unreachable!("the verifier has paired the brackets"),
        }
        at + 1
    }

    /// Adds 1 to a variable. That may take it out of its range, but only after its last turn.
    fn count_turn(&mut self, counter: Bounded) {
        let next = self.builder.binary_within(Binary::Add, counter, Bounded::ONE, counter.range);
        self.builder.assign(counter, next);
    }

    /// Starts the region of the `repeat` or the `map` at `at`.
    pub(super) fn begin_listing(
        &mut self,
        at: usize,
        count: Bounded,
        entries: Entries,
    ) -> Planned<Listing> {
        let outside = self.enter_loop(at, count.range.high)?;
        let index =
            self.builder.variable(Bounded::ZERO, Range::new(0, count.range.high), Form::Integer);
        let list = self.builder.open(true);
        let turns = self.builder.begin_counted(count);
        Ok(Listing { outside, turns, count, list, entries, index })
    }

    /// Takes the result of a turn from the stack, and leaves the whole pool in the tray.
    pub(super) fn end_listing(&mut self, listing: Listing, is_in_order: bool) {
        let Listing { outside, turns, count, list, entries, index } = listing;
        let entry = self.pop();
        self.pay();
        self.builder.feed(list, entry, turns.has_turn(&self.builder));
        self.count_turn(index);
        self.builder.end_counted(turns);
        self.leave_loop(outside);
        let mut contents = contents_of(&[entry], entries);
        contents.is_in_order = is_in_order;
        let list = self.builder.close(list, PoolSize::Given(count), contents);
        self.put_in_tray(list);
    }

    pub(super) fn begin_repeat(&mut self, at: usize, entries: Entries) -> Planned {
        let count = self.pop();
        let count = self.checked_count(count)?;
        self.charge(count, self.program.turn_cost(at));
        let listing = self.begin_listing(at, count, entries)?;
        self.blocks.push(Block::Repeat(listing));
        Ok(())
    }

    pub(super) fn end_repeat(&mut self) {
        let Some(Block::Repeat(listing)) = self.blocks.pop() else {
            unreachable!("the verifier has paired the brackets");
        };
        self.end_listing(listing, true);
    }
}
