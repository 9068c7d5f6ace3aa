//! Distributions, and arithmetic on independent ones.

use std::hash::Hash;

use dicevm_compiler::ir::{Binary, Fault, Word};
use foldhash::HashMap;

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};

pub(crate) trait Key: Clone + Ord + Hash {}

impl<K: Clone + Ord + Hash> Key for K {}

/// Outcomes in ascending order, with their chances. These may add up to less than 1.
#[derive(Debug, Clone)]
pub(crate) struct Dist<K, W> {
    pub items: Vec<(K, W)>,
    /// The chance of a fault.
    pub failed: f64,
}

impl<K: Key, W: Weight> Dist<K, W> {
    pub fn empty() -> Self {
        Self::failing(0.0)
    }

    pub fn failing(failed: f64) -> Self {
        Self { items: Vec::new(), failed }
    }

    pub fn certain(key: K) -> Self {
        Self { items: vec![(key, W::one())], failed: 0.0 }
    }

    /// From outcomes in any order, which may repeat.
    pub fn new(mut items: Vec<(K, W)>) -> Self {
        items.sort_by(|a, b| a.0.cmp(&b.0));
        items.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1.add(&later.1)).is_some());
        Self { items, failed: 0.0 }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&W> {
        self.items.binary_search_by(|(other, _)| other.cmp(key)).ok().map(|at| &self.items[at].1)
    }

    pub fn mass(&self) -> W {
        let mut mass = W::zero();
        self.items.iter().for_each(|(_, weight)| mass.add(weight));
        mass
    }

    /// The size of a typical weight.
    pub fn weight_memory(&self) -> Memory {
        [self.items.first(), self.items.last()]
            .into_iter()
            .flatten()
            .map(|(_, weight)| weight.memory())
            .max()
            .unwrap_or(Memory::WORD)
    }

    /// The steps that it takes to go through it once.
    pub fn cost(&self) -> Steps {
        Steps(1 + self.len() / 2) + W::loop_cost(self.len(), self.weight_memory())
    }

    pub fn map<J: Key>(&self, mut key: impl FnMut(&K) -> J) -> Dist<J, W> {
        Dist {
            failed: self.failed,
            ..Dist::new(self.items.iter().map(|(old, weight)| (key(old), weight.clone())).collect())
        }
    }

    pub fn try_map<J: Key, E>(&self, key: impl Fn(&K) -> Result<J, E>) -> Result<Dist<J, W>, E> {
        let items = self.items.iter().map(|(old, weight)| Ok((key(old)?, weight.clone())));
        Ok(Dist { failed: self.failed, ..Dist::new(items.collect::<Result<_, E>>()?) })
    }

    /// The outcomes that pass a test, and those that do not.
    pub fn partition(&self, passes: impl Fn(&K) -> bool) -> (Self, Self) {
        let (passing, others) = self.items.iter().cloned().partition(|(key, _)| passes(key));
        (Self { items: passing, failed: 0.0 }, Self { items: others, failed: 0.0 })
    }

    pub fn scaled(&self, factor: &W) -> Self {
        let items =
            self.items.iter().map(|(key, weight)| (key.clone(), weight.times(factor))).collect();
        Self { items, failed: if self.failed > 0.0 { self.failed * factor.to_f64() } else { 0.0 } }
    }

    /// Either this or that.
    pub fn plus(mut self, other: Self) -> Self {
        self.items.extend(other.items);
        Self { failed: self.failed + other.failed, ..Self::new(self.items) }
    }
}

/// An outcome that a [`Mixture`] can hold, and so has to know the size of.
pub(crate) trait Measured: Key {
    fn memory(&self) -> Memory;
}

impl Measured for Word {
    fn memory(&self) -> Memory {
        Memory::WORD
    }
}

/// Gathers weighted outcomes, and pays for the work and the memory that they take.
pub(crate) struct Mixture<K, W> {
    weights: HashMap<K, W>,
    pub failed: f64,
    /// The size of the largest outcome.
    key_memory: Memory,
}

impl<K: Measured, W: Weight> Mixture<K, W> {
    pub fn new() -> Self {
        Self { weights: HashMap::default(), failed: 0.0, key_memory: Memory::WORD }
    }

    /// For outcomes that are about as large as these.
    pub fn sized_for(dist: &Dist<K, W>) -> Self {
        let mut mixture = Self::new();
        mixture.make_room_for(dist);
        mixture
    }

    fn make_room_for(&mut self, dist: &Dist<K, W>) {
        let sizes = dist.items.iter().map(|(key, _)| key.memory());
        self.key_memory = sizes.fold(self.key_memory, Memory::max);
    }

    fn add(&mut self, key: K, a: &W, b: &W) {
        self.weights.entry(key).or_insert_with(W::zero).add_product(a, b);
    }

    /// Pays to add an outcome for each one of `dist`.
    fn pay<J: Key>(&self, cx: &mut Context<'_>, dist: &Dist<J, W>, factor: &W) -> Result<()> {
        let (slot, weight) =
            (self.key_memory + Memory::words(2), dist.weight_memory() + factor.memory());
        cx.check_memory((slot + weight) * (self.weights.len() + dist.len()))?;
        // A map that has outgrown the cache is several times slower.
        let slowdown = if self.weights.len() > 1 << 16 { 3 } else { 1 };
        let update = Steps(1 + slot.in_words() / 8) * slowdown;
        cx.spend(update * dist.len() + W::loop_cost(dist.len(), weight))
    }

    pub fn add_all(&mut self, cx: &mut Context<'_>, dist: &Dist<K, W>, factor: &W) -> Result<()> {
        self.make_room_for(dist);
        if dist.failed > 0.0 {
            self.failed += dist.failed * factor.to_f64();
        }
        self.add_mapped(cx, dist, factor, |key| Ok(key.clone()))
    }

    /// Adds what `key` makes of each outcome of `dist`. A fault in that is a refusal.
    pub fn add_mapped<J: Key>(
        &mut self,
        cx: &mut Context<'_>,
        dist: &Dist<J, W>,
        factor: &W,
        key: impl Fn(&J) -> Result<K, Fault>,
    ) -> Result<()> {
        self.pay(cx, dist, factor)?;
        for (old, weight) in &dist.items {
            self.add(key(old).map_err(|fault| cx.refuse(fault))?, factor, weight);
        }
        Ok(())
    }

    pub fn finish(self) -> Dist<K, W> {
        let mut items: Vec<_> = self.weights.into_iter().collect();
        items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Dist { items, failed: self.failed }
    }
}

impl<W: Weight> Dist<Word, W> {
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

    /// An operator on two independent values.
    pub fn combine(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Self> {
        let failed = self.failed
            + if other.failed > 0.0 { self.mass().to_f64() * other.failed } else { 0.0 };
        let mut result = match (op, &other.items[..]) {
            _ if self.is_empty() || other.is_empty() => Self::empty(),
            (_, [(right, weight)]) => Self { failed: 0.0, ..self.scaled(weight) }
                .apply(cx, |left| op.apply(left, *right))?,
            (Binary::Min | Binary::Max | Binary::Compare(_), _) => self.by_order(cx, op, other)?,
            _ => match self.dense_sum(cx, op, other)? {
                Some(sum) => sum,
                None => self.pairwise(cx, op, other)?,
            },
        };
        result.failed += failed;
        Ok(result)
    }

    fn pairwise(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Self> {
        let mut mixture = Mixture::new();
        for (left, a) in &self.items {
            mixture.pay(cx, other, a)?;
            for (right, b) in &other.items {
                match op.apply(*left, *right) {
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

    /// For an operator that depends only on which side is larger: one sweep up through both.
    fn by_order(&self, cx: &mut Context<'_>, op: Binary, other: &Self) -> Result<Self> {
        cx.spend((self.cost() + other.cost()) * 2)?;
        let mut items = Vec::new();
        for (near, far, is_left) in [(self, other, true), (other, self, false)] {
            // `beaten` is the chance that the far side loses to this value.
            let mut order: Vec<_> = far
                .items
                .iter()
                .map(|item| (item, false))
                .chain(near.items.iter().map(|item| (item, true)))
                .collect();
            let flip = if op == Binary::Min { -1 } else { 0 };
            order.sort_by_key(|&((word, _), is_near)| (word ^ flip, !is_near));
            let mut beaten: Option<(Word, W)> = None;
            for ((word, weight), is_near) in order {
                match &mut beaten {
                    Some((loser, chance)) if is_near => {
                        let (left, right) = if is_left { (*word, *loser) } else { (*loser, *word) };
                        items.extend(
                            op.apply(left, right).map(|result| (result, weight.times(chance))),
                        );
                    }
                    Some((_, chance)) => chance.add(weight),
                    None => beaten = (!is_near).then(|| (*word, weight.clone())),
                }
            }
        }
        let ties = self.items.iter().filter_map(|(word, a)| {
            Some((op.apply(*word, *word).ok()?, a.times(other.get(word)?)))
        });
        items.extend(ties);
        Ok(Self::new(items))
    }

    /// A sum or a difference by convolution, if the values are close together and nothing overflows.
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

    fn dense(&self) -> Vec<W> {
        let (low, high) = self.ends().unwrap_or_default();
        let mut dense = vec![W::zero(); high.abs_diff(low) as usize + 1];
        self.items
            .iter()
            .for_each(|(word, weight)| dense[word.abs_diff(low) as usize] = weight.clone());
        dense
    }

    /// Both ends must be possible. They are kept even if they have underflowed.
    pub fn from_dense(low: Word, weights: Vec<W>) -> Self {
        let last = weights.len() - 1;
        let kept = weights
            .into_iter()
            .enumerate()
            .filter(|(at, weight)| !weight.is_zero() || *at == 0 || *at == last);
        Self { items: kept.map(|(at, weight)| (low + at as Word, weight)).collect(), failed: 0.0 }
    }
}
