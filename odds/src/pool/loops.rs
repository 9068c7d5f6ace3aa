//! Loops that draw again and again: explosions, implosions, roll-overs and rerolls.

use dicevm_compiler::ir::Word;

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::{Dist, Key, Measured};

/// The outcomes of one turn of a loop. The chances of both halves together add up to the turn's.
#[derive(Debug, Clone)]
pub(super) struct Turn<K, W> {
    pub ends: Dist<K, W>,
    pub goes_on: Dist<K, W>,
}

impl<K: Key, W: Weight> Turn<K, W> {
    pub fn last(ends: Dist<K, W>) -> Self {
        Self { ends, goes_on: Dist::empty() }
    }

    pub fn split(outcomes: &Dist<K, W>, goes_on: impl Fn(&K) -> bool) -> Self {
        let (goes_on, ends) = outcomes.partition(goes_on);
        Self { ends, goes_on }
    }

    pub fn map<J: Key>(&self, key: impl Fn(&K) -> J) -> Turn<J, W> {
        Turn { ends: self.ends.map(&key), goes_on: self.goes_on.map(&key) }
    }

    /// Does the same to each half.
    pub fn try_each<J>(
        &self,
        mut work: impl FnMut(&Dist<K, W>) -> Result<Dist<J, W>>,
    ) -> Result<Turn<J, W>> {
        Ok(Turn { ends: work(&self.ends)?, goes_on: work(&self.goes_on)? })
    }
}

/// Follows what goes on after a first turn, for up to `cap` more turns or until it is negligible.
pub(super) fn run<K: Measured, W: Weight>(
    cx: &mut Context<'_>,
    first: Turn<K, W>,
    cap: u32,
    mut turn: impl FnMut(&mut Context<'_>, &Dist<K, W>) -> Result<Turn<K, W>>,
) -> Result<Dist<K, W>> {
    let (mut ended, mut open) = (first.ends.items, first.goes_on);
    let (mut distinct, mut largest) = (ended.len(), Memory::WORD);
    let has_own_limit = cap < cx.ir.limits.iterations;
    for _ in 0..cap {
        if open.is_empty() || (!has_own_limit && cx.cut_if_negligible::<W>(open.mass().to_f64())) {
            return Ok(Dist::new(ended));
        }
        let Turn { ends, goes_on } = turn(cx, &open)?;
        largest = largest.max(ends.key_memory());
        cx.check_memory((largest + ends.weight_memory()) * (ended.len() + ends.len()) / 2)?;
        ended.extend(ends.items);
        open = goes_on;
        // Equal outcomes are merged only now and then, since that takes a sort.
        if ended.len() > 4 * distinct + 4096 {
            cx.spend(Steps(1 + largest.in_words() / 8) * ended.len())?;
            ended = Dist::new(ended).items;
            distinct = ended.len();
        }
    }
    ended.extend(open.items);
    Ok(Dist::new(ended))
}

/// The last of up to `draws` faces, each but the first drawn because the one before was rejected.
///
/// Let `r` be the chance of a rejection. An accepted face can come at any draw, which multiplies
/// its chance by `1 + r + … + r^(draws - 1)`. A rejected face stays only if it comes at the last.
pub(super) fn redrawn<W: Weight>(
    cx: &mut Context<'_>,
    faces: &Dist<Word, W>,
    is_rejected: impl Fn(Word) -> bool,
    draws: u32,
) -> Result<Dist<Word, W>> {
    let (rejected, accepted) = faces.partition(|&face| is_rejected(face));
    let again = rejected.mass();
    cx.spend(faces.cost() + W::loop_cost(faces.len() + 32, again.memory() * draws as usize))?;
    // Each bit of `draws` doubles the terms of the series, and a set bit adds one more.
    let (mut series, mut power) = (W::zero(), W::one());
    for bit in (0..=draws.max(1).ilog2()).rev() {
        series.add(&series.times(&power));
        power = power.times(&power);
        if draws >> bit & 1 == 1 {
            series.add(&power);
            power = power.times(&again);
        }
    }
    let accepted = accepted.scaled(&series);
    if draws >= cx.ir.limits.iterations && cx.cut_if_negligible::<W>(power.to_f64()) {
        return Ok(accepted);
    }
    Ok(accepted.plus(rejected.scaled(&again.power(draws as usize - 1))))
}
