//! Sums of independent values inside a pool.

use dicevm_compiler::ir::{Binary, Fault, Word};

use super::loops::Turn;
use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;

/// A sum or a difference. If it can overflow it is refused, without the chance of that.
pub(super) fn of_two<W: Weight>(
    cx: &mut Context<'_>,
    left: &Dist<Word, W>,
    op: Binary,
    right: &Dist<Word, W>,
) -> Result<Dist<Word, W>> {
    let sum = left.combine(cx, op, right)?;
    if sum.failed > 0.0 { Err(cx.refuse(Fault::Overflow)) } else { Ok(sum) }
}

/// What a first value comes to, if for as long as it goes on, up to `cap` more are added to it or
/// subtracted from it.
///
/// Every sum that goes on meets the same odds of ending, so those are applied once, to them all.
pub(super) fn of_series<W: Weight>(
    cx: &mut Context<'_>,
    first: Turn<Word, W>,
    op: Binary,
    extra: &Turn<Word, W>,
    cap: u32,
) -> Result<Dist<Word, W>> {
    if first.goes_on.is_empty() {
        return Ok(first.ends);
    }
    cx.forbid_endless::<W>(extra.goes_on.mass().to_f64(), cap)?;
    let may_cut = cap >= cx.ir.limits.iterations && !extra.ends.is_empty();
    let (mut open, mut all_open) = (first.goes_on, Accumulator::new());
    for _ in 0..cap {
        if may_cut {
            cut_both_tails(cx, &mut open);
        }
        if open.is_empty() {
            break;
        }
        if !extra.ends.is_empty() {
            all_open.add(cx, &open)?;
        }
        open = of_two(cx, &open, op, &extra.goes_on)?;
    }
    Ok(of_two(cx, &all_open.finish(), op, &extra.ends)?.plus(first.ends).plus(open))
}

fn cut_both_tails<W: Weight>(cx: &mut Context<'_>, sums: &mut Dist<Word, W>) {
    let high = cut_tail(cx, sums.items.iter().rev());
    sums.items.truncate(sums.len() - high);
    let low = cut_tail(cx, sums.items.iter());
    sums.items.drain(..low);
}

/// Adds up distributions whose values mostly overlap, by merging each into the sorted rest.
struct Accumulator<W>(Vec<(Word, W)>);

impl<W: Weight> Accumulator<W> {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn add(&mut self, cx: &mut Context<'_>, more: &Dist<Word, W>) -> Result<()> {
        let (Self(items), Some((lowest, _))) = (self, more.ends()) else { return Ok(()) };
        let (known, first) = (items.len(), items.partition_point(|(value, _)| *value < lowest));
        let mut at = first;
        for (value, chance) in &more.items {
            while at < known && items[at].0 < *value {
                at += 1;
            }
            match items[..known].get_mut(at) {
                Some((held, sum)) if held == value => sum.add(chance),
                Some(_) | None => items.push((*value, chance.clone())),
            }
        }
        if items.len() > known {
            items[first..].sort_by_key(|(value, _)| *value);
        }
        cx.check_memory((Memory::WORD + more.weight_memory()) * items.len() * 2)?;
        cx.spend(Steps((items.len() - first) / 16) + W::loop_cost(more.len(), more.weight_memory()))
    }

    fn finish(self) -> Dist<Word, W> {
        Dist { items: self.0, failed: 0.0 }
    }
}

/// The sum of `count` values with the same odds, by doubling: five are the sums of 1, 2, 4 and 5.
pub(super) fn of_many<W: Weight>(
    cx: &mut Context<'_>,
    one: &Dist<Word, W>,
    add: Binary,
    count: usize,
) -> Result<Dist<Word, W>> {
    if count == 0 {
        return Ok(Dist::certain(0));
    }
    // Where one value's tail has been cut, so can the sum's be, which keeps it from growing.
    let was_cut = |end: Option<&(Word, W)>| {
        cx.truncated > 0.0 && end.is_some_and(|(_, weight)| weight.to_f64() < cx.negligible.sqrt())
    };
    let (cuts_low, cuts_high) = (was_cut(one.items.first()), was_cut(one.items.last()));
    let mut sum = one.clone();
    for bit in (0..count.ilog2()).rev() {
        sum = of_two(cx, &sum, add, &sum)?;
        if count >> bit & 1 == 1 {
            sum = of_two(cx, &sum, add, one)?;
        }
        if cuts_high {
            let cut = cut_tail(cx, sum.items.iter().rev());
            sum.items.truncate(sum.len() - cut);
        }
        if cuts_low {
            let cut = cut_tail(cx, sum.items.iter());
            sum.items.drain(..cut);
        }
    }
    Ok(sum)
}

/// How many of these outcomes are negligible together. Their chance is counted as truncated.
fn cut_tail<'a, W: Weight + 'a>(
    cx: &mut Context<'_>,
    tail: impl Iterator<Item = &'a (Word, W)>,
) -> usize {
    if W::EXACT {
        return 0;
    }
    let (mut len, mut mass) = (0, 0.0);
    for chance in tail.map(|(_, weight)| weight.to_f64()) {
        if mass + chance >= cx.negligible {
            break;
        }
        (len, mass) = (len + 1, mass + chance);
    }
    if cx.cut_if_negligible::<W>(mass) { len } else { 0 }
}
