//! Distributions of any kind of outcome, and mixtures of them.

mod arithmetic;

use std::hash::Hash;

use dicevm_compiler::ir::{Fault, Word};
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
        items.dedup_by(|(key, weight), (kept_key, kept_weight)| {
            let is_repeat = key == kept_key;
            if is_repeat {
                kept_weight.add(weight);
            }
            is_repeat
        });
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

    /// The chances of all the outcomes together.
    pub fn mass(&self) -> W {
        W::sum(self.items.iter().map(|(_, weight)| weight))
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
        Self { items, failed: factor.share(self.failed) }
    }

    /// The outcomes of two cases that exclude each other.
    pub fn plus(mut self, other: Self) -> Self {
        self.items.extend(other.items);
        Self { failed: self.failed + other.failed, ..Self::new(self.items) }
    }
}

/// An outcome that a [`Mixture`] can hold, and so has to know the size of.
pub(crate) trait Measured: Key {
    fn memory(&self) -> Memory;
}

impl<K: Measured, W> Dist<K, W> {
    /// The size of the largest outcome.
    pub fn key_memory(&self) -> Memory {
        self.items.iter().map(|(key, _)| key.memory()).fold(Memory::WORD, Memory::max)
    }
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
        self.key_memory = self.key_memory.max(dist.key_memory());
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

    pub fn add_one(&mut self, cx: &mut Context<'_>, key: K, chance: &W) -> Result<()> {
        cx.check_memory(
            (self.key_memory + Memory::words(2) + chance.memory()) * self.weights.len(),
        )?;
        cx.spend(W::loop_cost(1, chance.memory()))?;
        self.weights.entry(key).or_insert_with(W::zero).add(chance);
        Ok(())
    }

    pub fn add_all(&mut self, cx: &mut Context<'_>, dist: &Dist<K, W>, factor: &W) -> Result<()> {
        self.make_room_for(dist);
        self.failed += factor.share(dist.failed);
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
