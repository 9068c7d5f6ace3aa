//! Sums over a range of ranks, without listing pools.
//!
//! The walk goes over faces and not dice: from the nearer end, how many of the remaining dice show
//! each face. It stops as soon as the ranks that count have been placed.

use std::ops::Range;

use dicevm_compiler::ir::{Binary, Word};

use super::die::Cascade;
use super::loops::Turn;
use super::{Entry, sums};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};

type Worth<'a> = &'a dyn Fn(Word) -> Word;

/// The sum of the worths of `count` such dice and their extra dice, over the ranks that `ranks`
/// gives for each length of list. `None` if this method does not apply.
pub(super) fn sum<W: Weight>(
    cx: &mut Context<'_>,
    cascade: &Cascade<W>,
    count: usize,
    ranks: &dyn Fn(usize) -> Range<usize>,
    worth: Worth<'_>,
) -> Result<Option<Dist<Word, W>>> {
    let values = |dice: &Dist<Entry, W>| dice.map(|die| die.value);
    let Turn { ends, goes_on } = cascade.first.map(|die| die.value);
    if !cascade.explodes() || count == 0 {
        return walk(cx, &ends, count, ranks(count), worth);
    }
    // Exactly `count` dice end a cascade. If all the others rank above those, or below, then given how
    // many others there are, the two kinds are independent pools.
    let same = |a: &Dist<Word, W>, b: &Dist<Word, W>| {
        a.len() == b.len()
            && a.items.iter().zip(&b.items).all(|(a, b)| a.0 == b.0 && a.1.to_f64() == b.1.to_f64())
    };
    let (Some((end_low, end_high)), Some((on_low, on_high))) = (ends.ends(), goes_on.ends()) else {
        return Ok(None);
    };
    let (again, above) = (goes_on.mass().to_f64(), on_low >= end_high);
    let alike = same(&ends, &values(&cascade.extra.ends))
        && same(&goes_on, &values(&cascade.extra.goes_on));
    if W::EXACT
        || !alike
        || (!above && on_high > end_low)
        || count > 200
        || !cx.cut_if_negligible::<W>(again.powi(cascade.cap as i32) * count as f64)
    {
        return Ok(None);
    }
    let mut mixture = Mixture::new();
    let (mut ways, mut chance) = (W::one(), ends.mass().to_f64().powi(count as i32));
    let mut known: Option<(Range<usize>, Dist<Word, W>)> = None;
    for extra in 0.. {
        let all = ranks(count + extra);
        let part = |from: usize, len: usize| {
            all.start.clamp(from, from + len) - from..all.end.clamp(from, from + len) - from
        };
        let (own, others) = if above {
            (part(0, count), part(count, extra))
        } else {
            (part(extra, count), part(0, extra))
        };
        if known.as_ref().is_none_or(|(ranks, _)| *ranks != own) {
            known = walk(cx, &ends, count, own.clone(), worth)?.map(|sum| (own, sum));
        }
        let (Some((_, own)), Some(others), true) =
            (&known, walk(cx, &goes_on, extra, others, worth)?, ways.to_f64() < 1e200)
        else {
            return Ok(None);
        };
        let both = sums::of_two(cx, own, Binary::Add, &others)?;
        mixture.add_all(cx, &both, &ways)?;
        // The negative binomial's next term, and a geometric bound on all that follow it.
        let growth = (count + extra) as f64 / (extra + 1) as f64;
        (ways, chance) = (
            ways.times(&W::ratio((count + extra) as u64, extra as u64 + 1)),
            chance * growth * again,
        );
        if growth * again < 1.0 && cx.cut_if_negligible::<W>(chance / (1.0 - growth * again)) {
            break;
        }
    }
    Ok(Some(mixture.finish()))
}

/// `None` if the sums are too far apart for arrays.
fn walk<W: Weight>(
    cx: &mut Context<'_>,
    die: &Dist<Word, W>,
    count: usize,
    ranks: Range<usize>,
    worth: Worth<'_>,
) -> Result<Option<Dist<Word, W>>> {
    if ranks.len() == count {
        return sums::of_many(cx, &die.map(|&value| worth(value)), Binary::Add, count).map(Some);
    }
    cx.spend(die.cost() + W::loop_cost(1, die.weight_memory() * count))?;
    if ranks.is_empty() || die.is_empty() {
        return Ok(Some(Dist::new(vec![(0, die.mass().power(count))])));
    }
    let mut faces: Vec<(Word, &W)> =
        die.items.iter().map(|(value, weight)| (worth(*value), weight)).collect();
    let Range { start, end } = if count - ranks.start < ranks.end {
        faces.reverse();
        count - ranks.end..count - ranks.start
    } else {
        ranks
    };
    let (least, most) = faces
        .iter()
        .fold((Word::MAX, Word::MIN), |(low, high), face| (low.min(face.0), high.max(face.0)));
    let (spread, taken) =
        (usize::try_from(most.abs_diff(least)).unwrap_or(usize::MAX), end - start);
    let words = die.weight_memory() * if W::EXACT { end } else { 1 };
    let (Some(base), Some(_), true) = (
        least.checked_mul(taken as Word),
        most.checked_mul(taken as Word),
        spread / 64 <= faces.len(),
    ) else {
        return Ok(None);
    };
    cx.check_memory(words * (spread * taken + 1) * (end + 1) / 2)?;

    // `placed[n]` is the sums so far, less `least` for each, where n dice have been placed.
    let counted = |placed: usize| placed.saturating_sub(start);
    let mut placed: Vec<Sums<W>> = (0..=end).map(|n| Sums::new(spread * counted(n) + 1)).collect();
    let mut rests = vec![W::zero(); faces.len() + 1];
    for at in (0..faces.len()).rev() {
        rests[at] = rests[at + 1].clone();
        rests[at].add(faces[at].1);
    }
    placed[0].weights[0] = W::walk_start(&rests[0], count);
    placed[0].used = 0..1;
    for ((worth, weight), rest) in faces.into_iter().zip(&rests[1..]) {
        for n in (0..end).rev() {
            let (from, later) = placed[n..].split_first_mut().expect("n is below the end");
            if from.used.is_empty() {
                continue;
            }
            let row = if W::EXACT {
                W::loop_cost(4, die.weight_memory() * count)
            } else {
                Steps((count - n).isqrt() * 4)
            };
            cx.spend(
                row + Steps(later.len() / 4)
                    + W::loop_cost(from.used.len() * (later.len() + 1), words),
            )?;
            let (few, many) = W::walk_step(count - n, weight, rest, end - n);
            for ((to, factor), total) in
                later.iter_mut().zip(few[1..].iter().chain([&many])).zip(n + 1..)
            {
                to.add(
                    from,
                    worth.abs_diff(least) as usize * (counted(total) - counted(n)),
                    factor,
                );
            }
            if !W::EXACT {
                from.weights[from.used.clone()]
                    .iter_mut()
                    .for_each(|sum| *sum = sum.times(&few[0]));
            }
        }
    }
    // All dice can show the same face, so both ends are possible.
    Ok(placed.pop().map(|sums| Dist::from_dense(base, sums.weights)))
}

struct Sums<W> {
    weights: Vec<W>,
    used: Range<usize>,
}

impl<W: Weight> Sums<W> {
    fn new(len: usize) -> Self {
        Self { weights: vec![W::zero(); len], used: 0..0 }
    }

    fn add(&mut self, other: &Self, shift: usize, factor: &W) {
        if factor.is_zero() {
            return;
        }
        let target = other.used.start + shift..other.used.end + shift;
        for (sum, weight) in
            self.weights[target.clone()].iter_mut().zip(&other.weights[other.used.clone()])
        {
            sum.add_product(weight, factor);
        }
        self.used = if self.used.is_empty() {
            target
        } else {
            self.used.start.min(target.start)..self.used.end.max(target.end)
        };
    }
}
