//! Decides how far to follow endless tails, and which chances near a cut can be trusted.
//!
//! An explosion is followed until the chance of going on is negligible. That leaves the chances
//! near the cut too low: in `2d6!`, a total of 150 can come from one long die or from two shorter
//! ones, and the first way may have been cut. So a tree that was cut is solved again with a deeper
//! cut. A chance is *settled* if that did not change it, or if it is far above all that was cut.

use dicevm_compiler::ir::Kind;

use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::distribution::Distribution;
use crate::solve::solve;
use crate::tree::Tree;
use crate::{Refusal, Weight};

/// What is negligible at first.
const FIRST_CUT: f64 = 1e-20;

/// How much less is negligible at each deeper cut.
const CUT_RATIO: f64 = 1e-11;

/// The most that is ever left out.
const MAX_TRUNCATED: f64 = 1e-15;

/// How many more times a tail is followed for the sake of a value that decides the mean.
const MAX_EXTRA_CUTS: usize = 2;

pub(crate) fn distribution<W: Weight>(
    cx: &mut Context<'_>,
    tree: &Tree,
    kind: Kind,
) -> Result<Distribution<W>> {
    let first = solve_with_cut(cx, tree, kind, FIRST_CUT)?;
    if cx.truncated == 0.0 {
        return Ok(Distribution::new(kind, first, |_, _| true, 0.0));
    }
    let mut cuts = Cuts { tree, kind, negligible: FIRST_CUT, previous: first };
    let mut answer = cuts.deepen(cx)?;
    while answer.truncated > MAX_TRUNCATED {
        answer = cuts.deepen(cx)?;
    }

    // In `d6!! > 200` the whole mean lies in a value that is not yet settled. It is worth looking
    // further, but no reason to refuse if that fails.
    for _ in 0..MAX_EXTRA_CUTS {
        if answer.is_consistent() {
            break;
        }
        match cx.attempt(|cx| cuts.deepen(cx)) {
            Ok(deeper) if deeper.truncated <= MAX_TRUNCATED => answer = deeper,
            Err(Refusal::Cancelled) => return Err(Refusal::Cancelled),
            Ok(_) | Err(_) => break,
        }
    }
    if !answer.is_consistent() {
        answer.drop_unlisted_from_moments();
    }
    Ok(answer)
}

/// One tree, solved with ever deeper cuts.
struct Cuts<'a, W> {
    tree: &'a Tree,
    kind: Kind,
    /// The latest cut, and the odds that it gave.
    negligible: f64,
    previous: Dist<i128, W>,
}

impl<W: Weight> Cuts<'_, W> {
    fn deepen(&mut self, cx: &mut Context<'_>) -> Result<Distribution<W>> {
        self.negligible *= CUT_RATIO;
        let deeper = solve_with_cut(cx, self.tree, self.kind, self.negligible)?;
        let previous = std::mem::replace(&mut self.previous, deeper.clone());
        let is_settled = |key: i128, chance: f64| {
            let is_unchanged = |before: &W| (chance - before.to_f64()).abs() <= chance * 1e-11;
            chance > cx.truncated * 1e10 || previous.get(&key).is_some_and(is_unchanged)
        };
        Ok(Distribution::new(self.kind, deeper, is_settled, cx.truncated))
    }
}

/// The odds of each [key](Kind::key). A tree that can fail is refused.
fn solve_with_cut<W: Weight>(
    cx: &mut Context<'_>,
    tree: &Tree,
    kind: Kind,
    negligible: f64,
) -> Result<Dist<i128, W>> {
    (cx.negligible, cx.truncated) = (negligible, 0.0);
    let odds = solve::<W>(cx, tree)?;
    // Long fractions take longer to reduce and print than to find.
    cx.spend(W::loop_cost(8 * odds.len(), odds.weight_memory()))?;
    if let Some((fault, span)) = cx.fault {
        let chance = (odds.failed > 0.0).then_some(odds.failed);
        return Err(Refusal::Fails { fault, span, chance });
    }
    Ok(odds.map(|&word| kind.key(word)))
}
