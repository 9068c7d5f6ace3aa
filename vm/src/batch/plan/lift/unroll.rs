//! Writes out the turns of a short `for` or `map` one after another.
//!
//! Each turn is then like the arm of an `if`, which runs in the lanes that have that turn. It needs
//! no variables, and a counter is often a constant: in `for @i in 1..min(@n, 2)`, `nth(@p, @i)`
//! simply reads the highest entry of the pool, and then the second highest.

use super::Lifter;
use super::control::{Arm, Block};
use super::tray::contents_of;
use crate::arithmetic::{Binary, Compare};
use crate::batch::plan::kept::Copies;
use crate::batch::plan::range::Range;
use crate::batch::plan::value::Bounded;
use crate::batch::plan::work::Work;
use crate::rules::{Entries, Local};

pub(super) const MAX_UNROLLED_TURNS: i64 = 16;

/// Up to this many turns that only some lanes have cost less with masks than with a loop.
const MAX_MASKED_TURNS: u64 = 4;

/// The most instructions in all the copies of a body, with those of the unrolled loops around it.
const MAX_UNROLLED_OPS: usize = 2048;

pub(super) struct Unrolled {
    /// The instruction that opens the loop.
    at: usize,
    /// It holds the counter, or the entry.
    local: Local,
    /// The value of that local in each turn, and 1 in the lanes that have the turn.
    turns: Vec<Copies>,
    done: usize,
    /// That of the current turn.
    arm: Option<Arm>,
    results: Results,
    outer_copies: usize,
}

pub(super) enum Results {
    /// What the parameters of a `for` held before the current turn.
    Parameters(Vec<Bounded>),
    /// What the turns of a `map` have given so far.
    Entries { mapped: Vec<Copies>, entries: Entries, size: Bounded, is_in_order: bool },
}

impl Lifter<'_> {
    /// Whether the body of the loop at `at` is short enough to be written out so many times.
    pub(super) fn fits_unrolled(&self, at: usize, turns: i64) -> bool {
        let ops = self.program.partner(at) - at;
        turns <= MAX_UNROLLED_TURNS
            && (self.copies * turns as usize).saturating_mul(ops) <= MAX_UNROLLED_OPS
    }

    pub(super) fn unrolls(&self, at: usize, count: Bounded) -> bool {
        count.range.len() <= MAX_MASKED_TURNS + 1 && self.fits_unrolled(at, count.range.high)
    }

    /// The counter goes up from `first`, and stays within `values`.
    pub(super) fn unroll_for(
        &mut self,
        at: usize,
        counter: Local,
        first: Bounded,
        count: Bounded,
        values: Range,
    ) -> usize {
        let turn = |done| Copies {
            value: self.builder.binary_within(Binary::Add, first, done, values),
            count: self.builder.compare(count, Compare::Greater, done),
        };
        let turns = (0..count.range.high).map(Bounded::constant).map(turn).collect();
        let before = self.parameters(self.carried_by(at));
        self.unroll(at, counter, turns, Results::Parameters(before))
    }

    /// Starts the first turn. Returns the index of the next instruction to lift, as the others do.
    pub(super) fn unroll(
        &mut self,
        at: usize,
        local: Local,
        turns: Vec<Copies>,
        results: Results,
    ) -> usize {
        self.spend(Work::steps(self.program.turn_cost(at) as i64) * turns.len() as f64);
        let outer_copies = self.copies;
        self.copies *= turns.len();
        self.begin_unrolled_turn(Unrolled {
            at,
            local,
            turns,
            done: 0,
            arm: None,
            results,
            outer_copies,
        })
    }

    fn begin_unrolled_turn(&mut self, mut unrolled: Unrolled) -> usize {
        let at = unrolled.at;
        let Some(&Copies { value, count: exists }) = unrolled.turns.get(unrolled.done) else {
            self.copies = unrolled.outer_copies;
            if let Results::Entries { mapped, entries, size, is_in_order } = unrolled.results {
                let values: Vec<_> = mapped.iter().map(|entry| entry.value).collect();
                let mut contents = contents_of(&values, entries);
                contents.is_in_order = is_in_order;
                let pool = self.builder.pool_of(&mapped, size, contents);
                self.put_in_tray(pool);
            }
            return self.program.partner(at) + 1;
        };
        self.locals[unrolled.local.0 as usize] = value;
        unrolled.arm = Some(self.begin_arm(exists, at));
        self.blocks.push(Block::Unrolled(unrolled));
        at + 1
    }

    /// A `for` has left its results in its parameters, and a `map` has left one on the stack.
    pub(super) fn end_unrolled_turn(&mut self, mut unrolled: Unrolled) -> usize {
        self.end_arm(unrolled.arm.take().expect("a turn has begun"));
        let exists = unrolled.turns[unrolled.done].count;
        match &mut unrolled.results {
            Results::Parameters(before) => {
                let carried = self.carried_by(unrolled.at);
                for (before, after) in before.iter_mut().zip(self.parameters(carried)) {
                    *before = self.builder.choose(exists, after, *before);
                }
                self.set_parameters(carried, before.clone());
            }
            Results::Entries { mapped, .. } => {
                mapped.push(Copies { value: self.pop(), count: exists })
            }
        }
        unrolled.done += 1;
        self.begin_unrolled_turn(unrolled)
    }
}
