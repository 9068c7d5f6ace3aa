//! The odds of an expression, in brief: exact if that is cheap, and otherwise an estimate.

use std::sync::atomic::AtomicBool;

use dicevm::Value;
use dicevm_compiler::ir::{Kind, NodeId};
use dicevm_compiler::syntax::ExprId;
use dicevm_compiler::text::percent;
use dicevm_odds::{Distribution, Refusal, Request};

use crate::document::Program;

/// In one request, since each takes far longer than exact odds that are refused.
const MOST_ESTIMATES: usize = 30;

pub(super) struct Summary {
    pub kind: Kind,
    pub mean: f64,
    pub deviation: f64,
    pub extremes: (Value, Value),
    /// Whether rarer values lie beyond the extremes.
    pub open: bool,
    pub pmf: Vec<(f64, f64)>,
    /// The number of trials, for an estimate.
    pub trials: Option<u64>,
}

impl Program {
    pub(super) fn node_of(&self, expr: ExprId) -> Option<NodeId> {
        *self.analysis.ir.lowered.get(expr.0 as usize)?
    }

    /// An error says why there are no odds, if there is anything to say. An expression that has no
    /// value of its own is left out.
    pub(super) fn summaries(
        &self,
        exprs: &[ExprId],
        budget: u64,
        cancel: &AtomicBool,
    ) -> Vec<(ExprId, Result<Summary, Option<String>>)> {
        let request = Request { ir: &self.analysis.ir, inputs: &[], budget, cancel: Some(cancel) };
        let valued = exprs.iter().filter_map(|&expr| Some((expr, self.node_of(expr)?)));
        let answers = request.nodes::<f64>(valued.clone().map(|(_, node)| node));
        let mut estimates = 0..MOST_ESTIMATES;
        let mut summary = |expr, answer: Result<Distribution<f64>, _>| match answer {
            Ok(odds) => Ok(Summary {
                kind: odds.kind,
                mean: odds.mean,
                deviation: odds.variance.sqrt(),
                extremes: (odds.kind.number(odds.extremes.0), odds.kind.number(odds.extremes.1)),
                open: odds.truncated > 0.0,
                pmf: odds
                    .pmf
                    .into_iter()
                    .map(|(key, chance)| {
                        (key as f64 / f64::from(odds.kind.keys_per_unit()), chance)
                    })
                    .collect(),
                trials: None,
            }),
            Err(Refusal::TooCostly(_)) if estimates.next().is_some() => {
                self.estimate(expr, budget, cancel)
            }
            Err(refusal @ Refusal::Fails { .. }) => {
                Err(Some(format!("On its own, {}.", refusal.diagnostic().message)))
            }
            Err(_) => Err(None),
        };
        valued.zip(answers).map(|((expr, _), answer)| (expr, summary(expr, answer))).collect()
    }

    fn estimate(
        &self,
        expr: ExprId,
        budget: u64,
        cancel: &AtomicBool,
    ) -> Result<Summary, Option<String>> {
        let too_heavy = || Some("This is too heavy for an editor; `dice sim` estimates it.".into());
        let is_limit =
            |error: &dicevm::Error| error.diagnostics().iter().any(|one| one.code() == "limit");
        let source = self.standalone(expr, self.analysis.tree[expr].span);
        // The heavier a trial, the fewer of them, so the work is bounded either way.
        for trials in [100_000, 10_000, 1000, 100] {
            let program = match self.compile(&source, budget * 100 / trials) {
                Ok(program) if program.code().ops().len() as u64 > budget * 100 / trials => {
                    continue;
                }
                Ok(program) => program,
                Err(error) => return Err(too_heavy().filter(|_| is_limit(&error))),
            };
            let report = match program.simulation().seed(1).threads(1).cancel_on(cancel).run(trials)
            {
                Ok(report) => report,
                Err(error) if is_limit(&error) => continue,
                Err(error) => {
                    return Err(Some(format!(
                        "On its own, this roll can fail: {}.",
                        error.diagnostics()[0].message()
                    )));
                }
            };
            let output = Some(&report.outputs()[0]).filter(|_| !report.is_partial()).ok_or(None)?;
            return Ok(Summary {
                kind: output.kind(),
                mean: output.mean(),
                deviation: output.variance().sqrt(),
                extremes: output.min().zip(output.max()).ok_or(None)?,
                open: false,
                pmf: output
                    .counts()
                    .filter_map(|(value, count)| {
                        Some((value.as_f64()?, count as f64 / trials as f64))
                    })
                    .collect(),
                trials: Some(trials),
            });
        }
        Err(too_heavy())
    }
}

impl Summary {
    /// Such as `mean 10.5, 3 to 18`, or `87.75% true`.
    pub fn headline(&self) -> String {
        let about = if self.trials.is_some() { "≈" } else { "" };
        match self.kind {
            Kind::Boolean => format!("{about}{} true", percent(self.mean)),
            _ => format!("mean {about}{}, {}", number(self.mean), self.range()),
        }
    }

    /// An end that an endless tail runs past is not shown.
    fn range(&self) -> String {
        let (min, max) = &self.extremes;
        let endless =
            |end: Option<&(f64, f64)>| self.open && end.is_some_and(|&(_, chance)| chance < 1e-15);
        match (endless(self.pmf.first()), endless(self.pmf.last())) {
            _ if self.trials.is_some() => format!("{min} to {max} seen"),
            (false, true) => format!("{min} and up"),
            (true, false) => format!("{max} and down"),
            _ => format!("{min} to {max}{}", if self.open { " and beyond" } else { "" }),
        }
    }

    pub fn chart(&self) -> String {
        const MOST_BARS: f64 = 20.0;
        let mut so_far = 0.0;
        let few = self.pmf.len() <= MOST_BARS as usize;
        let common = self.pmf.iter().filter(|&&(_, chance)| {
            so_far += chance;
            few || (so_far > 1e-3 && so_far - chance < 1.0 - 1e-3)
        });
        let common: Vec<(f64, f64)> = common.copied().collect();
        let (Some(&(low, _)), Some(&(high, _))) = (common.first(), common.last()) else {
            return String::new();
        };
        let width = if self.kind == Kind::Real {
            (high - low) / (MOST_BARS - 1.0)
        } else {
            ((high - low + 1.0) / MOST_BARS).ceil()
        };
        let bin = |value: f64| ((value - low) / width).floor();
        let bars: Vec<(String, f64)> = (common
            .chunk_by(|a, b| common.len() > MOST_BARS as usize && bin(a.0) == bin(b.0)))
        .map(|rows| {
            let label = if let [first, .., last] = rows {
                format!("{} to {}", first.0, last.0)
            } else {
                rows[0].0.to_string()
            };
            (label, rows.iter().map(|row| row.1).sum())
        })
        .collect();
        let (widest, tallest) =
            bars.iter().fold((0, 0.0f64), |(widest, tallest), (label, chance)| {
                (label.len().max(widest), tallest.max(*chance))
            });
        let line = |(label, chance): &(String, f64)| {
            let line = format!(
                "{label:>widest$} {:>7} {}",
                if *chance < 5e-5 { "<0.01%".into() } else { percent(*chance) },
                "█".repeat((chance / tallest * 24.0).round() as usize)
            );
            line.trim_end().to_owned()
        };
        bars.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn number(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}
