//! Operators on independent numbers.
//!
//! Any operator can be tried on every pair of values, but two kinds have a quicker way. A sum of
//! values that are close together is a convolution of two arrays. An operator that only asks which
//! side is larger takes one sweep through both: `max(d4, d6)` is 3 if one side is 3 and the other
//! is lower, or if both are 3, so its chance is 1/4 × 2/6 + 1/6 × 2/4 + 1/4 × 1/6.

use dicevm_compiler::ir::{Binary, End, Fault, Word};

use super::{Dist, Mixture};
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};

impl<W: Weight> Dist<Word, W> {
    /// The lowest value and the highest.
    pub fn ends(&self) -> Option<(Word, Word)> {
        Some((self.items.first()?.0, self.items.last()?.0))
    }

    pub fn apply(
        &self,
        cx: &mut Context<'_>,
        op: impl Fn(Word) -> Result<Word, Fault>,
    ) -> Result<Self> {
        cx.spend(self.cost())?;
        let (mut items, mut failed) = (Vec::with_capacity(self.len()), self.failed);
        for (word, weight) in &self.items {
            match op(*word) {
                Ok(word) => items.push((word, weight.clone())),
                Err(fault) => {
                    cx.note_fault(fault);
                    failed += weight.to_f64();
                }
            }
        }
        Ok(Self { failed, ..Self::new(items) })
    }

    /// The chance that this fails, or else an independent `other` does.
    fn either_fails(&self, other: &Self) -> f64 {
        self.failed + if other.failed > 0.0 { self.mass().to_f64() * other.failed } else { 0.0 }
    }

    /// An operator on two independent values.
    pub fn combine(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Self> {
        let mut result = match (op, &other.items[..]) {
            _ if self.is_empty() || other.is_empty() => Self::empty(),
            (_, [(right, weight)]) => Self { failed: 0.0, ..self.scaled(weight) }
                .apply(cx, |left| op.apply(left, *right))?,
            (Binary::Min | Binary::Max | Binary::Compare(_), _) => self.by_order(cx, op, other)?,
            _ => match self.dense_sum(cx, op, other)? {
                Some(sum) => sum,
                None => return self.pairwise(cx, other, |left, right| op.apply(left, right)),
            },
        };
        result.failed += self.either_fails(other);
        Ok(result)
    }

    /// Any function of two independent values.
    pub fn pairwise(
        &self,
        cx: &mut Context<'_>,
        other: &Self,
        op: impl Fn(Word, Word) -> Result<Word, Fault>,
    ) -> Result<Self> {
        let mut mixture = Mixture::new();
        mixture.failed = self.either_fails(other);
        for (left, a) in &self.items {
            mixture.pay(cx, other, a)?;
            for (right, b) in &other.items {
                match op(*left, *right) {
                    Ok(word) => mixture.add(word, a, b),
                    Err(fault) => {
                        cx.note_fault(fault);
                        mixture.failed += a.to_f64() * b.to_f64();
                    }
                }
            }
        }
        Ok(mixture.finish())
    }

    /// For an operator that depends only on which side is larger.
    fn by_order(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Self> {
        cx.spend((self.cost() + other.cost()) * 2)?;
        let winning_end = if op == Binary::Min { End::Lowest } else { End::Highest };
        let mut items = Vec::new();
        self.for_each_win(other, winning_end, |winner, loser, chance| {
            items.extend(op.apply(winner, loser).map(|result| (result, chance)));
        });
        other.for_each_win(self, winning_end, |winner, loser, chance| {
            items.extend(op.apply(loser, winner).map(|result| (result, chance)));
        });
        let ties = self.items.iter().filter_map(|(word, a)| {
            Some((op.apply(*word, *word).ok()?, a.times(other.get(word)?)))
        });
        items.extend(ties);
        Ok(Self::new(items))
    }

    /// Visits each value that can beat `other`, with one value that it beats, and with the chance
    /// that it comes up and wins.
    fn for_each_win(&self, other: &Self, winning_end: End, mut visit: impl FnMut(Word, Word, W)) {
        let beats = |a: Word, b: Word| match winning_end {
            End::Lowest => a < b,
            End::Highest => a > b,
        };
        let [own, others] = [self, other].map(|dist| {
            let mut weakest_first: Vec<_> = dist.items.iter().collect();
            if winning_end == End::Lowest {
                weakest_first.reverse();
            }
            weakest_first
        });
        let Some(&&(weakest, _)) = others.first() else { return };
        let (mut others, mut beaten) = (others.into_iter().peekable(), W::zero());
        for (value, chance) in own {
            while let Some((_, chance)) = others.next_if(|(other, _)| beats(*value, *other)) {
                beaten.add(chance);
            }
            if beats(*value, weakest) {
                visit(*value, weakest, chance.times(&beaten));
            }
        }
    }

    /// A sum or a difference by convolution, if the values are close together and nothing
    /// overflows.
    fn dense_sum(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Option<Self>> {
        let (Some((low, high)), Some((other_low, other_high))) = (self.ends(), other.ends()) else {
            return Ok(None);
        };
        let (first, last) =
            if op == Binary::Add { (other_low, other_high) } else { (other_high, other_low) };
        let (Binary::Add | Binary::Subtract, Ok(from), Ok(to)) =
            (op, op.apply(low, first), op.apply(high, last))
        else {
            return Ok(None);
        };
        let width = usize::try_from(to.abs_diff(from)).unwrap_or(usize::MAX);
        // An array that is mostly gaps is slower than trying every pair.
        if width / 16 > self.len() + other.len()
            && width / 4 > self.len().saturating_mul(other.len()).isqrt() * 16
        {
            return Ok(None);
        }
        cx.check_memory((Memory::WORD + self.weight_memory() + other.weight_memory()) * width)?;
        let (a, mut b) = (self.dense(), other.dense());
        if op == Binary::Subtract {
            b.reverse();
        }
        cx.spend(W::convolve_cost(&a, &b))?;
        Ok(Some(Self::from_dense(from, W::convolve(&a, &b))))
    }

    /// The chance of each number from the lowest value to the highest.
    pub fn dense(&self) -> Vec<W> {
        let (low, high) = self.ends().unwrap_or_default();
        let mut dense = vec![W::zero(); high.abs_diff(low) as usize + 1];
        self.items
            .iter()
            .for_each(|(word, weight)| dense[word.abs_diff(low) as usize] = weight.clone());
        dense
    }

    /// From the chances of `low` and the numbers after it. The first and the last must be possible,
    /// and are kept even if their chances have underflowed.
    pub fn from_dense(low: Word, weights: Vec<W>) -> Self {
        let last = weights.len() - 1;
        let mut items = Vec::with_capacity(weights.len());
        let kept = weights
            .into_iter()
            .enumerate()
            .filter(|(at, weight)| !weight.is_zero() || *at == 0 || *at == last);
        items.extend(kept.map(|(at, weight)| (low + at as Word, weight)));
        Self { items, failed: 0.0 }
    }
}
