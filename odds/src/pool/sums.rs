//! Sums of independent values inside a pool.

use dicevm_compiler::ir::{Binary, End, Fault, Word};

use super::array::{Array, suits_array};
use crate::Weight;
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

/// The sum of `count` values with the same odds.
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
    let ends = [(End::Highest, one.items.last()), (End::Lowest, one.items.first())];
    let cut_ends = ends.map(|(end, outcome)| was_cut(outcome).then_some(end));
    let cut_ends = || cut_ends.into_iter().flatten();
    if add == Binary::Add && one.len() > 1 && is_dense(one) {
        let cut = |cx: &mut Context<'_>, sum: &mut Array<W>| {
            cut_ends().for_each(|end| sum.cut_tail(cx, end))
        };
        return by_doubling(cx, &Array::of(one), count, |cx, a, b| a.plus(cx, b), cut)
            .map(Array::into_dist);
    }
    let cut = |cx: &mut Context<'_>, sum: &mut Dist<Word, W>| {
        cut_ends().for_each(|end| cut_tail(cx, sum, end))
    };
    by_doubling(cx, one, count, |cx, a, b| of_two(cx, a, add, b), cut)
}

/// Whether its values are small, and leave few gaps.
fn is_dense<W: Weight>(dist: &Dist<Word, W>) -> bool {
    suits_array(dist.items.iter().map(|(value, _)| *value))
        && dist.ends().is_some_and(|(low, high)| high.abs_diff(low) < 4 * dist.len() as u64)
}

/// Adds up `count` copies of something, which is at least one: five are the sums of 1, 2, 4 and 5.
/// `trim` runs on each of those.
pub(super) fn by_doubling<T: Clone>(
    cx: &mut Context<'_>,
    one: &T,
    count: usize,
    add: impl Fn(&mut Context<'_>, &T, &T) -> Result<T>,
    trim: impl Fn(&mut Context<'_>, &mut T),
) -> Result<T> {
    let mut sum = one.clone();
    for bit in (0..count.ilog2()).rev() {
        sum = add(cx, &sum, &sum)?;
        if count >> bit & 1 == 1 {
            sum = add(cx, &sum, one)?;
        }
        trim(cx, &mut sum);
    }
    Ok(sum)
}

fn cut_tail<W: Weight>(cx: &mut Context<'_>, sums: &mut Dist<Word, W>, end: End) {
    let chances = sums.items.iter().map(|(_, chance)| chance);
    match end {
        End::Highest => {
            let len = negligible_len(cx, chances.rev());
            sums.items.truncate(sums.len() - len);
        }
        End::Lowest => drop(sums.items.drain(..negligible_len(cx, chances))),
    }
}

/// How many of these outcomes are negligible together. Their chance is counted as truncated.
pub(super) fn negligible_len<'a, W: Weight + 'a>(
    cx: &mut Context<'_>,
    tail: impl Iterator<Item = &'a W>,
) -> usize {
    if W::EXACT {
        return 0;
    }
    let (mut len, mut mass) = (0, 0.0);
    for chance in tail.map(W::to_f64) {
        if mass + chance >= cx.negligible {
            break;
        }
        (len, mass) = (len + 1, mass + chance);
    }
    if cx.cut_if_negligible::<W>(mass) { len } else { 0 }
}
