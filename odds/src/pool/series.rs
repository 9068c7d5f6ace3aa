//! The sum of a die that goes on: an explosion that is only added up, or an implosion.
//!
//! Every sum that goes on meets the same odds of ending. So all that are ever open are gathered in
//! one array, and the faces that end are added to that just once.

use dicevm_compiler::ir::{Binary, End, Word};

use super::array::{Array, suits_array};
use super::loops::{self, Turn};
use super::sums;
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// What a first value comes to, if for as long as it goes on, up to `cap` more are added to it or
/// subtracted from it.
pub(super) fn sum<W: Weight>(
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
    let are_close = |dist: &Dist<Word, W>| suits_array(dist.items.iter().map(|(value, _)| *value));
    // With one face that goes on there is one open sum at a time, and nothing to gain.
    let uses_arrays = matches!(op, Binary::Add | Binary::Subtract)
        && extra.goes_on.len() > 1
        && !extra.ends.is_empty()
        && cap > 0
        && are_close(&first.goes_on)
        && are_close(&extra.goes_on);
    if !uses_arrays {
        return loops::run(cx, first, cap, |cx, open| {
            extra.try_each(|faces| sums::of_two(cx, open, op, faces))
        });
    }
    let sign = if op == Binary::Add { 1 } else { -1 };
    let step = Array::of(&extra.goes_on.map(|face| sign * face));
    let mut open = Array::of(&first.goes_on);
    let mut ever_open = open.clone();
    for turn in 1..=cap {
        open = open.plus(cx, &step)?;
        if cap >= cx.ir.limits.iterations {
            open.cut_tail(cx, End::Highest);
            open.cut_tail(cx, End::Lowest);
        }
        if open.chances.is_empty() {
            break;
        }
        if turn < cap {
            let (len, weight) =
                (ever_open.chances.len() + open.chances.len(), open.weight_memory());
            cx.check_memory((Memory::WORD + weight) * len)?;
            cx.spend(W::loop_cost(if W::EXACT { open.chances.len() } else { len / 4 }, weight))?;
            ever_open.add_moved(&open, 0, &W::one());
        }
    }
    let ended = sums::of_two(cx, &ever_open.into_dist(), op, &extra.ends)?;
    Ok(ended.plus(first.ends).plus(open.into_dist()))
}
