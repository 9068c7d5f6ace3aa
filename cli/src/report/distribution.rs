//! What the printers need to know of results, whichever engine gave them.

use dicevm::unstable::Kind;
use dicevm::{Odds, Report, Value};

use super::numbers::grouped;

/// The results for one setting of the inputs.
pub struct Run {
    pub inputs: Vec<(String, i64)>,
    /// `None` for exact odds.
    pub sampling: Option<Sampling>,
    pub outputs: Vec<Distribution>,
}

#[derive(Clone, Copy)]
pub struct Sampling {
    pub seed: u64,
    pub trials: u64,
    pub partial: bool,
    pub shard: Option<(u64, u64)>,
}

pub struct Distribution {
    pub title: String,
    pub kind: Kind,
    pub mean: f64,
    pub variance: f64,
    pub extremes: Option<(Value, Value)>,
    /// In ascending order.
    pub rows: Vec<Row>,
    pub bin_width: Option<Value>,
    /// The chance that is left out of an endless tail.
    pub truncated: f64,
}

pub struct Row {
    pub value: Value,
    pub chance: f64,
    pub count: Option<u64>,
    pub fraction: Option<String>,
}

impl Run {
    /// Such as `1,000,000 trials, seed 7`.
    pub fn method(&self) -> String {
        let Some(Sampling { seed, trials, partial, shard }) = self.sampling else {
            return "exact odds".into();
        };
        let shard =
            shard.map(|(index, count)| format!(", shard {index}/{count}")).unwrap_or_default();
        let plural = if trials == 1 { "" } else { "s" };
        format!(
            "{} trial{plural}{}, seed {seed}{shard}",
            grouped(trials),
            if partial { " (partial)" } else { "" }
        )
    }

    /// Half the width of the 95% interval of a simulated mean.
    pub fn margin(&self, output: &Distribution) -> Option<f64> {
        let trials = self.sampling?.trials.checked_sub(1).filter(|&degrees| degrees > 0)?;
        Some(1.96 * (output.variance / trials as f64).sqrt())
    }
}

impl Distribution {
    /// The lowest value at or below which this share of the results lies.
    pub fn quantile(&self, share: f64) -> Option<&Value> {
        let mut so_far = 0.0;
        let reached = self.rows.iter().find(|row| {
            so_far += row.chance;
            so_far >= share - 1e-12
        });
        reached.or(self.rows.last()).map(|row| &row.value)
    }
}

impl From<&Report> for Run {
    fn from(report: &Report) -> Self {
        let trials = report.trials();
        let row = |(value, count)| Row {
            value,
            chance: count as f64 / trials as f64,
            count: Some(count),
            fraction: None,
        };
        let outputs = report.outputs().iter().map(|output| Distribution {
            title: output.title().into(),
            kind: output.kind(),
            mean: output.mean(),
            variance: output.variance(),
            extremes: output.min().zip(output.max()),
            rows: output.counts().map(row).collect(),
            bin_width: output.bin_width(),
            truncated: 0.0,
        });
        Self {
            inputs: report.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: Some(Sampling {
                seed: report.seed(),
                trials,
                partial: report.is_partial(),
                shard: report.shard(),
            }),
            outputs: outputs.collect(),
        }
    }
}

impl From<&Odds> for Run {
    fn from(odds: &Odds) -> Self {
        let outputs = odds.outputs().iter().map(|output| {
            let mut fractions =
                output.fractions().into_iter().flatten().map(|(_, fraction)| fraction);
            Distribution {
                title: output.title().into(),
                kind: output.kind(),
                mean: output.mean(),
                variance: output.variance(),
                extremes: Some((output.min(), output.max())),
                rows: output
                    .pmf()
                    .map(|(value, chance)| Row {
                        value,
                        chance,
                        count: None,
                        fraction: fractions.next(),
                    })
                    .collect(),
                bin_width: None,
                truncated: output.truncated(),
            }
        });
        Self {
            inputs: odds.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: None,
            outputs: outputs.collect(),
        }
    }
}
