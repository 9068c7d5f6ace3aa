//! The states of a walk, and the chances that each one carries.
//!
//! A running sum has no bearing on what comes next. So where one sum is all that is asked, it stays
//! out of the state, which carries the chance of each sum instead.

use dicevm_compiler::ir::Word;

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::pool::array::Array;
use crate::table::Rows;

/// What a state carries: one chance, or one for each sum.
pub(super) trait Load: Sized {
    type Weight: Weight;

    /// Whether it takes the sum out of the state.
    const HAS_SUMS: bool;

    fn start(chance: Self::Weight) -> Self;
    /// With each sum `shift` higher, and `factor` times as likely.
    fn moved(&self, shift: Word, factor: &Self::Weight) -> Self;
    fn add_moved(&mut self, other: &Self, shift: Word, factor: &Self::Weight);
    /// How many chances it has.
    fn len(&self) -> usize;
    fn weight_memory(&self) -> Memory;
    /// Each sum with its chance.
    fn into_items(self) -> impl Iterator<Item = (Word, Self::Weight)>;
}

pub(super) struct Single<W>(W);

impl<W: Weight> Load for Single<W> {
    type Weight = W;

    const HAS_SUMS: bool = false;

    fn start(chance: W) -> Self {
        Self(chance)
    }

    #[inline]
    fn moved(&self, _: Word, factor: &W) -> Self {
        Self(self.0.times(factor))
    }

    #[inline]
    fn add_moved(&mut self, other: &Self, _: Word, factor: &W) {
        self.0.add_product(&other.0, factor);
    }

    fn len(&self) -> usize {
        1
    }

    fn weight_memory(&self) -> Memory {
        self.0.memory()
    }

    fn into_items(self) -> impl Iterator<Item = (Word, W)> {
        [(0, self.0)].into_iter()
    }
}

impl<W: Weight> Load for Array<W> {
    type Weight = W;

    const HAS_SUMS: bool = true;

    fn start(chance: W) -> Self {
        Self { low: 0, chances: vec![chance] }
    }

    fn moved(&self, shift: Word, factor: &W) -> Self {
        self.moved(shift, factor)
    }

    fn add_moved(&mut self, other: &Self, shift: Word, factor: &W) {
        self.add_moved(other, shift, factor);
    }

    fn len(&self) -> usize {
        self.chances.len()
    }

    fn weight_memory(&self) -> Memory {
        self.weight_memory()
    }

    fn into_items(self) -> impl Iterator<Item = (Word, W)> {
        self.into_dist().items.into_iter()
    }
}

pub(super) struct States<L> {
    rows: Rows,
    loads: Vec<L>,
    /// How many chances they hold in all, and how many of those have been paid for.
    chances: usize,
    paid: usize,
}

impl<W: Weight, L: Load<Weight = W>> States<L> {
    pub fn new(width: usize) -> Self {
        Self { rows: Rows::new(width), loads: Vec::new(), chances: 0, paid: 0 }
    }

    pub fn width(&self) -> usize {
        self.rows.width()
    }

    pub fn is_empty(&self) -> bool {
        self.loads.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Word], &L)> {
        self.loads.iter().enumerate().map(|(number, load)| (&self.rows[number], load))
    }

    /// Visits each state and empties the table.
    pub fn drain(&mut self, mut visit: impl FnMut(&[Word], L) -> Result<()>) -> Result<()> {
        let mut loads = self.loads.drain(..).enumerate();
        loads.try_for_each(|(number, load)| visit(&self.rows[number], load))
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.loads.clear();
        (self.chances, self.paid) = (0, 0);
    }

    #[inline]
    pub fn add(&mut self, state: &[Word], load: &L, shift: Word, factor: &W) {
        let number = self.rows.number(state);
        if let Some(own) = self.loads.get_mut(number) {
            self.chances -= own.len();
            own.add_moved(load, shift, factor);
            self.chances += own.len();
        } else {
            self.loads.push(load.moved(shift, factor));
            self.chances += load.len();
        }
    }

    /// Pays for the room that the latest additions took.
    #[inline]
    pub fn settle(&mut self, cx: &mut Context<'_>, weight: Memory) -> Result<()> {
        cx.check_memory(
            self.rows.memory() + Memory::of::<L>() * self.loads.len() + weight * self.chances,
        )?;
        let unpaid = (self.chances - self.paid) / 32;
        self.paid += unpaid * 32;
        cx.spend(Steps(unpaid))
    }

    /// What it takes to add so many loads like this one.
    #[inline]
    pub fn cost(&self, count: usize, load: &L, weight: Memory) -> Steps {
        let each_state = Steps(self.width() + if L::HAS_SUMS { 16 } else { 0 }) * count / 16;
        self.rows.lookup_cost(count)
            + each_state
            + W::loop_cost(count.saturating_mul(load.len()), weight)
    }
}
