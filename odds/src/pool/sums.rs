//! Sums of independent values inside a pool.

use dicevm_compiler::ir::{Binary, Fault, Word};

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
            let cut = cut_tail(cx, sum.items.iter().rev().map(|(_, chance)| chance));
            sum.items.truncate(sum.len() - cut);
        }
        if cuts_low {
            let cut = cut_tail(cx, sum.items.iter().map(|(_, chance)| chance));
            sum.items.drain(..cut);
        }
    }
    Ok(sum)
}

/// How many of these outcomes are negligible together. Their chance is counted as truncated.
pub(super) fn cut_tail<'a, W: Weight + 'a>(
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
