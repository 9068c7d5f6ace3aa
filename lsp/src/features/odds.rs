//! The odds of an expression: exact if that is cheap, and otherwise an estimate.

use std::sync::atomic::AtomicBool;

use dicevm::Summary;
use dicevm_compiler::ir::Ir;
use dicevm_compiler::syntax::ExprId;
use dicevm_odds::{Refusal, Request};

use super::standalone::{Dependent, Standalone};
use crate::program::Program;

/// In one request, since compiling one and perhaps simulating it takes far longer than the odds of
/// a node.
const MAX_STANDALONES: usize = 30;

/// A step of a simulation is far cheaper than one of exact odds, so an estimate may take more.
const SIMULATED_STEPS_PER_EXACT_STEP: u64 = 100;

pub(super) enum Odds {
    Known(Figures),
    /// A sentence that says why there are none.
    Refused(String),
    /// There is nothing to say, as when the expression has an error or the request is cancelled.
    Unknown,
}

pub(super) struct Figures {
    pub summary: Summary,
    /// The share of the trials that `given` keeps, if any was taken into account.
    pub kept: Option<f64>,
    /// The share of those in which a `while` stopped at its cap.
    pub capped: f64,
}

impl From<Dependent> for Odds {
    fn from(dependent: Dependent) -> Self {
        match dependent {
            Dependent::OnName => Self::Unknown,
            Dependent::OnTurn => Self::Refused("Its odds change as the game goes on.".into()),
        }
    }
}

/// How much work each answer may take.
#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    /// Of exact odds.
    pub steps: u64,
    pub cancel: &'a AtomicBool,
}

impl Budget<'_> {
    /// The odds of each expression. One that has no value of its own is left out.
    pub fn odds_of(self, program: &Program, exprs: &[ExprId]) -> Vec<(ExprId, Odds)> {
        let (exprs, nodes): (Vec<_>, Vec<_>) =
            exprs.iter().filter_map(|&expr| Some((expr, program.node_of(expr)?))).unzip();
        let ir = &program.analysis.ir;
        let request = Request { ir, inputs: &[], budget: self.steps, cancel: Some(self.cancel) };
        let (mut all, mut standalones) = (Vec::new(), 0);
        for (expr, answer) in exprs.into_iter().zip(request.nodes::<f64>(nodes.into_iter())) {
            let odds = match answer {
                Err(refusal) if can_be_estimated(&refusal) && standalones < MAX_STANDALONES => {
                    standalones += 1;
                    let span = program.analysis.tree[expr].span;
                    match Standalone::of_part(program, span, span.text(program.source())) {
                        Ok(alone) if matches!(refusal, Refusal::TooCostly(_)) => {
                            self.estimate(&alone)
                        }
                        // Its odds depend on where it stands among the loops and conditions.
                        Ok(alone) => self.odds_of_program(&alone),
                        Err(dependent) => dependent.into(),
                    }
                }
                answer => exact(ir, answer),
            };
            all.push((expr, odds));
        }
        all
    }

    pub fn odds_of_program(self, standalone: &Standalone<'_>) -> Odds {
        let analysis = standalone.analyse();
        let ir = &analysis.ir;
        if analysis.has_errors() {
            return Odds::Unknown;
        }
        let request = Request { ir, inputs: &[], budget: self.steps, cancel: Some(self.cancel) };
        match request.in_floats() {
            Err(refusal) if can_be_estimated(&refusal) => self.estimate(standalone),
            answer => exact(ir, answer),
        }
    }

    /// Simulates a program. The heavier a trial, the fewer of them, so the work is bounded either way.
    fn estimate(self, standalone: &Standalone<'_>) -> Odds {
        let is_limit =
            |error: &dicevm::Error| error.diagnostics().iter().any(|one| one.code() == "limit");
        for trials in [100_000, 10_000, 1000, 100] {
            let steps_per_trial = self.steps * SIMULATED_STEPS_PER_EXACT_STEP / trials;
            let compiled = match standalone.compile(steps_per_trial) {
                Ok(compiled) if compiled.code().ops().len() as u64 > steps_per_trial => continue,
                Ok(compiled) => compiled,
                Err(error) if is_limit(&error) => break,
                Err(_) => return Odds::Unknown,
            };
            return match compiled.simulation().seed(1).threads(1).cancel_on(self.cancel).run(trials)
            {
                Ok(report) if report.is_partial() => Odds::Unknown,
                Ok(report) if report.trials() == 0 => Odds::Refused(format!(
                    "In an estimate, the conditions kept none of {trials} trials."
                )),
                Ok(report) => Odds::Known(Figures {
                    summary: report.outputs()[0].summary(),
                    kept: compiled
                        .has_given()
                        .then(|| report.trials() as f64 / report.attempts() as f64),
                    capped: report.capped() as f64 / report.trials() as f64,
                }),
                Err(error) if is_limit(&error) => continue,
                Err(error) => {
                    let message = error.diagnostics()[0].message();
                    Odds::Refused(format!("On its own, this roll can fail: {message}."))
                }
            };
        }
        Odds::Refused("This is too heavy for an editor; a simulation can estimate it.".into())
    }
}

fn can_be_estimated(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::TooCostly(_) | Refusal::Unsupported { .. })
}

fn exact(ir: &Ir, answer: Result<dicevm_odds::Odds<f64>, Refusal>) -> Odds {
    match answer {
        Ok(dicevm_odds::Odds { outputs, kept, capped }) => match outputs.first() {
            Some(odds) => {
                Odds::Known(Figures { summary: Summary::from_odds(odds, &ir.texts), kept, capped })
            }
            None => Odds::Unknown,
        },
        Err(Refusal::NeverGiven { .. }) => Odds::Refused("No trial meets the conditions.".into()),
        Err(refusal @ Refusal::Fails { .. }) => {
            Odds::Refused(format!("On its own, {}.", refusal.diagnostic().message))
        }
        Err(_) => Odds::Unknown,
    }
}
