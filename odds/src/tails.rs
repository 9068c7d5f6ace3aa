//! Decides how far to follow endless tails, and which chances near a cut can be trusted.
//!
//! An explosion or a loop is followed until the chance of going on is negligible. That leaves the
//! chances near the cut too low: in `2d6!`, a total of 150 can come from one long die or from two
//! shorter ones, and the first way may have been cut. So a tree that was cut is solved again with a
//! deeper cut. A chance is *settled* if that did not change it, or if it is far above all that was
//! cut. All of this is measured among the trials that `given` keeps.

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

/// Floats cannot give the odds under a rarer condition, since the chances in it underflow.
pub(crate) const MIN_KEPT: f64 = 1e-250;

/// The odds of each result of a tree, among the trials that are kept.
pub(crate) struct Marginals<W> {
    pub results: Vec<Distribution<W>>,
    /// Only with a `given`.
    pub kept: Option<f64>,
}

impl<W: Weight> Marginals<W> {
    fn leaves_out_too_much(&self) -> bool {
        self.results.iter().any(|result| result.truncated > MAX_TRUNCATED)
    }
}

pub(crate) fn marginals<W: Weight>(
    cx: &mut Context<'_>,
    tree: &Tree,
    kinds: &[Kind],
) -> Result<Marginals<W>> {
    // A second solution of a loop costs more than its last few rows are worth.
    let negligible = if tree.has_loop { FIRST_CUT * CUT_RATIO } else { FIRST_CUT };
    let mut cuts = Cuts { tree, kinds, negligible, previous: Vec::new() };
    let mut answer = cuts.solve(cx)?;
    if cx.truncated == 0.0 {
        return Ok(answer);
    }
    if !tree.has_loop {
        answer = cuts.solve(cx)?;
    }
    while answer.leaves_out_too_much() {
        answer = cuts.solve(cx)?;
    }

    // In `d6!! > 200` the whole mean lies in a value that is not yet settled. It is worth looking
    // further, but no reason to refuse if that fails.
    for _ in 0..MAX_EXTRA_CUTS {
        if answer.results.iter().all(Distribution::is_consistent) {
            break;
        }
        match cx.attempt(|cx| cuts.solve(cx)) {
            Ok(deeper) if !deeper.leaves_out_too_much() => answer = deeper,
            Err(Refusal::Cancelled) => return Err(Refusal::Cancelled),
            Ok(_) | Err(_) => break,
        }
    }
    for result in answer.results.iter_mut().filter(|result| !result.is_consistent()) {
        result.drop_unlisted_from_moments();
    }
    Ok(answer)
}

/// The odds of each [key](Kind::key).
type ByKey<W> = Dist<i128, W>;

/// One tree, solved with ever deeper cuts.
struct Cuts<'a, W> {
    tree: &'a Tree,
    kinds: &'a [Kind],
    /// The next cut.
    negligible: f64,
    /// What the latest cut gave.
    previous: Vec<ByKey<W>>,
}

impl<W: Weight> Cuts<'_, W> {
    fn solve(&mut self, cx: &mut Context<'_>) -> Result<Marginals<W>> {
        let (results, kept) = self.solve_until_kept(cx)?;
        let (share, is_first) = (kept.unwrap_or(1.0), self.previous.is_empty());
        let truncated = if cx.truncated > 0.0 { cx.truncated / share } else { 0.0 };
        // What is cut weighs more under a condition, so the next cut has to be deeper for it.
        self.negligible *= CUT_RATIO * if is_first { share } else { 1.0 };
        let previous = std::mem::take(&mut self.previous);
        if truncated > 0.0 {
            self.previous = results.clone();
        }
        let results = results.into_iter().enumerate().map(|(at, odds)| {
            let is_settled = |key: i128, chance: f64| {
                let before = previous.get(at).and_then(|odds| odds.get(&key));
                let is_unchanged = |before: &W| (chance - before.to_f64()).abs() <= chance * 1e-11;
                truncated == 0.0 || chance > truncated * 1e10 || before.is_some_and(is_unchanged)
            };
            Distribution::new(self.kinds[at], odds, is_settled, truncated, share)
        });
        Ok(Marginals { results: results.collect(), kept })
    }

    /// The conditional odds of each result, and the chance of the condition. A tree that can fail
    /// is refused.
    fn solve_until_kept(&mut self, cx: &mut Context<'_>) -> Result<(Vec<ByKey<W>>, Option<f64>)> {
        loop {
            (cx.negligible, cx.truncated) = (self.negligible, 0.0);
            let solution = solve::<W>(cx, self.tree)?;
            if let Some((fault, span)) = cx.fault {
                let failed = solution.results.iter().map(|odds| odds.failed).fold(0.0, f64::max);
                return Err(Refusal::Fails {
                    fault,
                    span,
                    chance: (failed > 0.0).then_some(failed),
                });
            }
            let kept = self.tree.first_given.map(|_| solution.kept);
            if let (Some(kept), Some(span)) = (&kept, self.tree.first_given)
                && (kept.is_zero() || !W::EXACT && kept.to_f64() < MIN_KEPT)
            {
                if cx.truncated < MIN_KEPT {
                    return Err(Refusal::NeverGiven { span, in_floats: !W::EXACT });
                }
                // The condition may hold only in what was cut.
                self.negligible = self.negligible.powi(2).max(1e-300);
                continue;
            }
            let mut results = Vec::new();
            for (odds, kind) in solution.results.into_iter().zip(self.kinds) {
                // Long fractions take longer to reduce and print than to find.
                cx.spend(W::loop_cost(8 * odds.len(), odds.weight_memory()))?;
                let mut odds = odds.map(|&word| kind.key(word));
                if let Some(kept) = &kept {
                    odds.items.iter_mut().for_each(|(_, chance)| *chance = chance.given(kept));
                }
                results.push(odds);
            }
            return Ok((results, kept.map(|kept| kept.to_f64().min(1.0))));
        }
    }
}
