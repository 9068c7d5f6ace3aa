//! The odds of an expression: exact if that is cheap, and otherwise an estimate.

use std::sync::atomic::AtomicBool;

use dicevm::Summary;
use dicevm_compiler::syntax::ExprId;
use dicevm_odds::{Refusal, Request};

use super::standalone::Standalone;
use crate::program::Program;

/// In one request, since each takes far longer than exact odds that are refused.
const MAX_ESTIMATES: usize = 30;

/// A step of a simulation is far cheaper than one of exact odds, so an estimate may take more.
const SIMULATED_STEPS_PER_EXACT_STEP: u64 = 100;

pub(super) enum Odds {
    Known(Summary),
    /// A sentence that says why there are none.
    Refused(String),
    /// There is nothing to say, as when the expression has an error or the request is cancelled.
    Unknown,
}

/// The odds of each expression, within `max_steps` for each. One that has no value of its own is
/// left out.
pub(super) fn odds_of(
    program: &Program,
    exprs: &[ExprId],
    max_steps: u64,
    cancel: &AtomicBool,
) -> Vec<(ExprId, Odds)> {
    let (exprs, nodes): (Vec<_>, Vec<_>) =
        exprs.iter().filter_map(|&expr| Some((expr, program.node_of(expr)?))).unzip();
    let ir = &program.analysis.ir;
    let request = Request { ir, inputs: &[], budget: max_steps, cancel: Some(cancel) };
    let (mut all, mut estimates) = (Vec::new(), 0);
    for (expr, answer) in exprs.into_iter().zip(request.nodes::<f64>(nodes.into_iter())) {
        let odds = match answer {
            Ok(exact) => Odds::Known(Summary::from_odds(&exact)),
            Err(Refusal::TooCostly(_)) if estimates < MAX_ESTIMATES => {
                estimates += 1;
                estimate(program, expr, max_steps, cancel)
            }
            Err(refusal @ Refusal::Fails { .. }) => {
                Odds::Refused(format!("On its own, {}.", refusal.diagnostic().message))
            }
            Err(_) => Odds::Unknown,
        };
        all.push((expr, odds));
    }
    all
}

/// Simulates an expression. The heavier a trial, the fewer of them, so the work is bounded either way.
fn estimate(program: &Program, expr: ExprId, max_steps: u64, cancel: &AtomicBool) -> Odds {
    let standalone = Standalone::new(program, expr, program.analysis.tree[expr].span);
    let is_limit =
        |error: &dicevm::Error| error.diagnostics().iter().any(|one| one.code() == "limit");
    for trials in [100_000, 10_000, 1000, 100] {
        let steps_per_trial = max_steps * SIMULATED_STEPS_PER_EXACT_STEP / trials;
        let compiled = match standalone.compile(steps_per_trial) {
            Ok(compiled) if compiled.code().ops().len() as u64 > steps_per_trial => continue,
            Ok(compiled) => compiled,
            Err(error) if is_limit(&error) => break,
            Err(_) => return Odds::Unknown,
        };
        return match compiled.simulation().seed(1).threads(1).cancel_on(cancel).run(trials) {
            Ok(report) if report.is_partial() => Odds::Unknown,
            Ok(report) => Odds::Known(report.outputs()[0].summary()),
            Err(error) if is_limit(&error) => continue,
            Err(error) => {
                let message = error.diagnostics()[0].message();
                Odds::Refused(format!("On its own, this roll can fail: {message}."))
            }
        };
    }
    Odds::Refused("This is too heavy for an editor; a simulation can estimate it.".into())
}
