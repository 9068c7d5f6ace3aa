//! Pools, built up a die at a time. The state is only as much as the questions need.

use dicevm_compiler::ir::*;
use smallvec::SmallVec;

use super::bag::{Answers, Asked, Entry};
use super::die::{Chain, Loop, redrawn};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::{Dist, Key, Mixture};

/// Runs a loop from the outcomes that are still `open`. A turn gives those that end and those that
/// go on.
pub(super) fn run_chain<K: Key, W: Weight>(
    cx: &mut Context<'_>,
    closed: Dist<K, W>,
    mut open: Dist<K, W>,
    cap: u32,
    mut turn: impl FnMut(&mut Context<'_>, &Dist<K, W>) -> Result<[Dist<K, W>; 2]>,
) -> Result<Dist<K, W>> {
    let mut items = closed.items;
    let mut merged = items.len();
    for _ in 0..cap {
        if open.is_empty() || (cap >= cx.ir.limits.iterations && cx.cuts::<W>(open.mass().to_f64()))
        {
            return Ok(Dist::new(items));
        }
        let [ends, goes_on] = turn(cx, &open)?;
        items.extend(ends.items);
        open = goes_on;
        if items.len() > 4 * merged + 4096 {
            cx.spend(items.len())?;
            items = Dist::new(items).items;
            merged = items.len();
            cx.has_room(merged * 4 * (size_of::<K>() / 8 + open.words()))?;
        }
    }
    items.extend(open.items);
    Ok(Dist::new(items))
}

/// A sum inside a pool, where the chance of overflow is not tracked.
pub(super) fn sum_of<W: Weight>(
    cx: &mut Context<'_>,
    a: &Dist<Word, W>,
    op: Binary,
    b: &Dist<Word, W>,
) -> Result<Dist<Word, W>> {
    let sum = a.combine(cx, op, b, cx.span)?;
    if sum.failed > 0.0 { Err(cx.refuse(Fault::Overflow)) } else { Ok(sum) }
}

/// The sum of `count` independent values, by squaring.
pub(super) fn times<W: Weight>(
    cx: &mut Context<'_>,
    one: &Dist<Word, W>,
    op: Binary,
    count: usize,
) -> Result<Dist<Word, W>> {
    let mut sum = if count == 0 { Dist::certain(0) } else { one.clone() };
    // Where one value's tail has been cut, so can the sum's be, which keeps it from growing.
    let was_cut = |item: Option<&(Word, W)>| {
        cx.lost > 0.0 && item.is_some_and(|(_, weight)| weight.to_f64() < cx.negligible.sqrt())
    };
    let [cut_low, cut_high] = [one.items.first(), one.items.last()].map(was_cut);
    for bit in (0..count.max(1).ilog2()).rev() {
        sum = sum_of(cx, &sum, op, &sum)?;
        if count >> bit & 1 == 1 {
            sum = sum_of(cx, &sum, op, one)?;
        }
        let high = if cut_high { cut_tail(cx, sum.items.iter().rev()) } else { 0 };
        sum.items.truncate(sum.len() - high);
        let low = if cut_low { cut_tail(cx, sum.items.iter()) } else { 0 };
        sum.items.drain(..low);
    }
    Ok(sum)
}

/// How many of these outcomes are negligible together. They are entered as lost.
fn cut_tail<'a, W: Weight + 'a>(
    cx: &mut Context<'_>,
    tail: impl Iterator<Item = &'a (Word, W)>,
) -> usize {
    let (mut len, mut mass) = (0, 0.0);
    for chance in tail.map(|(_, weight)| weight.to_f64()) {
        if mass + chance >= cx.negligible {
            break;
        }
        (len, mass) = (len + 1, mass + chance);
    }
    if cx.cuts::<W>(mass) { len } else { 0 }
}

pub(super) type States<F, W> = Dist<<F as Fold<W>>::State, W>;

pub(super) trait Fold<W: Weight> {
    type State: Key;

    fn start(&self) -> States<Self, W>;

    /// Adds one die.
    fn push(
        &self,
        cx: &mut Context<'_>,
        states: &States<Self, W>,
        dice: &Dist<Entry, W>,
    ) -> Result<States<Self, W>>;

    fn push_chain(
        &self,
        cx: &mut Context<'_>,
        states: &States<Self, W>,
        chain: &Chain<W>,
    ) -> Result<States<Self, W>> {
        let ended = self.push(cx, states, &chain.first[0])?;
        if !chain.explodes() {
            return Ok(ended);
        }
        cx.forbid_endless::<W>(chain.extra[1].mass().to_f64(), chain.cap)?;
        let open = self.push(cx, states, &chain.first[1])?;
        run_chain(cx, ended, open, chain.cap, |cx, open| {
            Ok([self.push(cx, open, &chain.extra[0])?, self.push(cx, open, &chain.extra[1])?])
        })
    }

    fn push_chains(
        &self,
        cx: &mut Context<'_>,
        states: States<Self, W>,
        chain: &Chain<W>,
        count: usize,
    ) -> Result<States<Self, W>> {
        (0..count).try_fold(states, |states, _| self.push_chain(cx, &states, chain))
    }
}

/// How to read a pool's entries.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub real: bool,
    pub scoring: Option<Scoring>,
}

/// For one question whose answer is a sum over all the dice.
pub(super) struct Summing(pub Asked, pub Reading);

impl<W: Weight> Fold<W> for Summing {
    type State = Word;

    fn start(&self) -> Dist<Word, W> {
        Dist::certain(0)
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        sums: &Dist<Word, W>,
        dice: &Dist<Entry, W>,
    ) -> Result<Dist<Word, W>> {
        let Self(asked, Reading { real, scoring }) = *self;
        cx.spend(dice.cost())?;
        let worths =
            dice.map(|die| if die.dropped { 0 } else { asked.worth(die.value, real, scoring) });
        sum_of(cx, sums, asked.addition(real), &worths)
    }

    fn push_chains(
        &self,
        cx: &mut Context<'_>,
        sums: Dist<Word, W>,
        chain: &Chain<W>,
        count: usize,
    ) -> Result<Dist<Word, W>> {
        let add = self.0.addition(self.1.real);
        // Reals are added in the VM's order, since that can show in the last bit.
        if count == 0 || (add == Binary::AddReal && !chain.explodes()) {
            return (0..count).try_fold(sums, |sums, _| self.push_chain(cx, &sums, chain));
        }
        let one = self.push_chain(cx, &self.start(), chain)?;
        let all = times(cx, &one, add, count)?;
        sum_of(cx, &sums, add, &all)
    }
}

/// Some sums, and the few lowest and highest values.
pub(super) struct Summarising {
    pub sums: Vec<Asked>,
    /// By [`End`].
    pub depths: [usize; 2],
    pub reading: Reading,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Summary {
    pub sums: Answers,
    /// By [`End`], from that end inwards.
    pub best: [SmallVec<[Word; 4]>; 2],
}

impl<W: Weight> Fold<W> for Summarising {
    type State = Summary;

    fn start(&self) -> Dist<Summary, W> {
        Dist::certain(Summary { sums: self.sums.iter().map(|_| 0).collect(), ..Summary::default() })
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        states: &Dist<Summary, W>,
        dice: &Dist<Entry, W>,
    ) -> Result<Dist<Summary, W>> {
        let Reading { real, scoring } = self.reading;
        let ranks = self.depths != [0, 0];
        // Dice that differ in nothing that is asked are one case.
        let effects = dice.map(|die| {
            let worths: Answers = self
                .sums
                .iter()
                .map(|asked| if die.dropped { 0 } else { asked.worth(die.value, real, scoring) })
                .collect();
            (worths, (ranks && !die.dropped).then_some(die.value))
        });
        let longest = states
            .items
            .iter()
            .map(|(state, _)| state.best[0].len() + state.best[1].len())
            .max()
            .unwrap_or(0);
        let mut mixture = Mixture::new(size_of::<Summary>() / 8 + longest);
        for (state, chance) in &states.items {
            mixture.pay(cx, effects.len(), chance.words() + effects.words())?;
            for ((worths, ranked), weight) in &effects.items {
                let mut next = state.clone();
                for ((sum, worth), asked) in next.sums.iter_mut().zip(worths).zip(&self.sums) {
                    *sum = asked
                        .addition(real)
                        .apply(*sum, *worth)
                        .map_err(|fault| cx.refuse(fault))?;
                }
                for ((best, depth), flip) in next.best.iter_mut().zip(self.depths).zip([0, -1]) {
                    if let Some(value) = ranked.filter(|_| depth > 0) {
                        best.insert(best.partition_point(|held| held ^ flip < value ^ flip), value);
                        best.truncate(depth);
                    }
                }
                mixture.add(next, chance, weight);
            }
        }
        Ok(mixture.finish())
    }
}

/// The whole list.
pub(super) struct Listing<W> {
    /// Whether a later step can tell the order of the list. If not, it is sorted.
    pub ordered: bool,
    /// With the faces that it draws from.
    pub unique: Option<(Loop, Dist<Word, W>)>,
}

impl<W: Weight> Fold<W> for Listing<W> {
    type State = Vec<Entry>;

    fn start(&self) -> Dist<Vec<Entry>, W> {
        Dist::certain(Vec::new())
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        lists: &Dist<Vec<Entry>, W>,
        dice: &Dist<Entry, W>,
    ) -> Result<Dist<Vec<Entry>, W>> {
        let longest = lists.items.iter().map(|(list, _)| list.len()).max().unwrap_or(0);
        let mut mixture = Mixture::new(8 + 2 * longest);
        for (list, chance) in &lists.items {
            let replaced = self.made_unique(cx, list, dice)?;
            let dice = replaced.as_ref().unwrap_or(dice);
            mixture.pay(cx, dice.len(), chance.words() + dice.words())?;
            for (die, weight) in &dice.items {
                let (before, after) = list.split_at(if self.ordered {
                    list.len()
                } else {
                    list.partition_point(|held| held < die)
                });
                mixture.add([before, &[*die], after].concat(), chance, weight);
            }
        }
        Ok(mixture.finish())
    }
}

impl<W: Weight> Listing<W> {
    /// What the next die becomes, with these to its left.
    fn made_unique(
        &self,
        cx: &mut Context<'_>,
        left: &[Entry],
        dice: &Dist<Entry, W>,
    ) -> Result<Option<Dist<Entry, W>>> {
        let Some((again, faces)) = self.unique.as_ref().filter(|(again, _)| again.cap > 0) else {
            return Ok(None);
        };
        let repeats =
            |value| again.band.contains(value) && left.iter().any(|other| other.value == value);
        let [mut result, clashing] = dice.split(|die| !die.dropped && repeats(die.value));
        for (chained, dice) in [false, true]
            .into_iter()
            .zip(clashing.split(|die| die.chained))
            .filter(|(_, dice)| !dice.is_empty())
        {
            let values = redrawn(cx, faces, repeats, again.cap)?.scaled(&dice.mass());
            result = result.plus(values.map(|&value| Entry { chained, ..Entry::new(value) }));
        }
        Ok(Some(result))
    }
}
