//! The chances of whole numbers that lie close together, in an array.

use dicevm_compiler::ir::{End, Word};

use super::sums::negligible_len;
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// An array is used if it has at most this many places for each value.
const MAX_SPARSENESS: u64 = 64;

/// Whether sums of some of these values lie close enough together, and so cannot overflow either.
pub(super) fn suits_array(mut values: impl ExactSizeIterator<Item = Word>) -> bool {
    let furthest = MAX_SPARSENESS * values.len() as u64;
    values.all(|value| value.unsigned_abs() <= furthest)
}

/// The chance of each number from `low` on. The first and the last are possible.
#[derive(Clone)]
pub(super) struct Array<W> {
    pub low: Word,
    pub chances: Vec<W>,
}

impl<W: Weight> Array<W> {
    pub fn of(dist: &Dist<Word, W>) -> Self {
        Self { low: dist.ends().unwrap_or_default().0, chances: dist.dense() }
    }

    pub fn into_dist(self) -> Dist<Word, W> {
        if self.chances.is_empty() {
            Dist::empty()
        } else {
            Dist::from_dense(self.low, self.chances)
        }
    }

    /// The size of a typical weight.
    pub fn weight_memory(&self) -> Memory {
        self.chances.last().map_or(Memory::WORD, W::memory)
    }

    /// The sum of two independent numbers.
    pub fn plus(&self, cx: &mut Context<'_>, other: &Self) -> Result<Self> {
        if self.chances.is_empty() || other.chances.is_empty() {
            return Ok(Self { low: 0, chances: Vec::new() });
        }
        let weight = Memory::WORD + self.weight_memory() + other.weight_memory();
        cx.check_memory(weight * (self.chances.len() + other.chances.len()))?;
        cx.spend(W::convolve_cost(&self.chances, &other.chances))?;
        Ok(Self { low: self.low + other.low, chances: W::convolve(&self.chances, &other.chances) })
    }

    /// Leaves out what is negligible at one end.
    pub fn cut_tail(&mut self, cx: &mut Context<'_>, end: End) {
        match end {
            End::Highest => {
                let len = negligible_len(cx, self.chances.iter().rev());
                self.chances.truncate(self.chances.len() - len);
            }
            End::Lowest => {
                let len = negligible_len(cx, self.chances.iter());
                self.chances.drain(..len);
                self.low += len as Word;
            }
        }
    }

    /// Each number `shift` higher, and `factor` times as likely.
    pub fn moved(&self, shift: Word, factor: &W) -> Self {
        let chances = self.chances.iter().map(|chance| chance.times(factor)).collect();
        Self { low: self.low + shift, chances }
    }

    /// Adds another array, as [moved](Self::moved).
    #[inline]
    pub fn add_moved(&mut self, other: &Self, shift: Word, factor: &W) {
        let low = other.low + shift;
        if low < self.low {
            self.chances.splice(..0, std::iter::repeat_n(W::zero(), (self.low - low) as usize));
            self.low = low;
        }
        let first = (low - self.low) as usize;
        if self.chances.len() < first + other.chances.len() {
            self.chances.resize(first + other.chances.len(), W::zero());
        }
        for (sum, chance) in self.chances[first..].iter_mut().zip(&other.chances) {
            sum.add_product(chance, factor);
        }
    }
}
