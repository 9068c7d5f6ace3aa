//! Tidies the lifted steps, now that everything that is asked of each pool is known.

use super::step::{Sink, Sinks, Stage, Step};
use crate::rules::End;

pub(super) fn simplify(steps: &mut Vec<Step>, pools: &mut [Sinks], column_count: usize) {
    remove_dead_code(steps, pools, column_count);
    for step in steps.iter_mut() {
        if let Step::Roll { pool, term } = step
            && let [(Sink::Sum, _)] = pools[*pool][..]
            && let Some(last) = term.stages.last_mut()
        {
            compound_as_extra_dice(last);
        }
    }
    for sinks in pools {
        put_ranked_sinks_last(sinks);
    }
    link_jumps(steps);
}

/// Removes the arithmetic and the sinks whose columns nothing reads. Rolls always stay, and so does
/// whatever can fail.
///
/// It goes from the last step to the first, so it meets every reader of a column before the step
/// that defines it.
fn remove_dead_code(steps: &mut Vec<Step>, pools: &mut [Sinks], column_count: usize) {
    let mut is_read = vec![false; column_count];
    steps.reverse();
    steps.retain(|step| {
        if let Step::Unary { into, guard: None, .. }
        | Step::Binary { into, guard: None, .. }
        | Step::Choose { into, .. } = *step
            && !is_read[into.index()]
        {
            return false;
        }
        if let Step::Close { pool } = *step {
            remove_dead_sinks(&mut pools[pool], &is_read);
        }
        for column in step.reads(pools) {
            is_read[column.index()] = true;
        }
        true
    });
    steps.reverse();
}

/// A ranked sink passes entries on to the next one at its end, so it stays if a later one is read.
fn remove_dead_sinks(sinks: &mut Sinks, is_read: &[bool]) {
    let (mut lowest_is_read, mut highest_is_read) = (false, false);
    sinks.reverse();
    sinks.retain(|&(sink, column)| {
        let this_or_later_is_read = match sink {
            Sink::Ranked(End::Lowest) => &mut lowest_is_read,
            Sink::Ranked(End::Highest) => &mut highest_is_read,
            Sink::Sum | Sink::Size | Sink::CountAbove { .. } | Sink::First => {
                return is_read[column.index()];
            }
        };
        *this_or_later_is_read |= is_read[column.index()];
        *this_or_later_is_read
    });
    sinks.reverse();
}

/// For the last stage of a term that is only summed. It does not matter which die an extra face
/// belongs to, and extra dice are faster: they take one loop for the term, not one for each die.
fn compound_as_extra_dice(stage: &mut Stage) {
    if let Stage::Compound { band, penetrate, ref reroll, term_bound: Some(bound), .. } = *stage {
        *stage = Stage::Explode { band, bound, penetrate, reroll: reroll.clone() };
    }
}

/// Ranked sinks overwrite the column that they are fed, so the others have to see it first. The
/// sort is stable, which keeps those of each end in their order.
fn put_ranked_sinks_last(sinks: &mut Sinks) {
    sinks.sort_by_key(|(sink, _)| match sink {
        Sink::Sum | Sink::Size | Sink::CountAbove { .. } | Sink::First => 0,
        Sink::Ranked(End::Lowest) => 1,
        Sink::Ranked(End::Highest) => 2,
    });
}

/// Points each `Skip` and `Repeat` at the step that ends it. No step may move after this.
fn link_jumps(steps: &mut [Step]) {
    let mut ends = Vec::new();
    for (index, step) in steps.iter_mut().enumerate().rev() {
        if let Step::Resume | Step::EndRepeat = step {
            ends.push(index);
        } else if let Step::Skip { end, .. } | Step::Repeat { end, .. } = step {
            *end = ends.pop().expect("the lifter ends every block that it starts");
        }
    }
}
