//! What the writers need to know of results, whichever engine gave them.

use std::io;

use dicevm_compiler::text::percent;

use super::numbers::counted;
use crate::program::bare;
use crate::{Odds, Report, Summary, Value};

/// Where there are too many values to show, a tail is the values at one end whose chances add up
/// to less than this.
const TAIL_CHANCE: f64 = 1e-4;

/// A [`Report`] or some [`Odds`], in the one form that every writer takes. Make it with `from`.
#[derive(Debug, Clone)]
pub struct Results {
    pub(super) inputs: Vec<(String, i64)>,
    /// `None` for exact odds.
    pub(super) sampling: Option<Sampling>,
    /// Empty for a simulation.
    pub(super) shares: Shares,
    pub(super) outputs: Vec<Output>,
}

/// What exact odds say of whole trials.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shares {
    /// The chance that a trial is kept, for a program with a `given`.
    pub given: Option<f64>,
    /// The chance that one of those is capped, for a program with a `while`.
    pub capped: Option<f64>,
}

impl Shares {
    /// The chance of a capped trial, unless there is none.
    pub fn capped(self) -> Option<f64> {
        self.capped.filter(|&chance| chance > 0.0)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sampling {
    pub seed: u64,
    pub trials: u64,
    /// Only for a program with a `given`.
    pub attempts: Option<u64>,
    /// Only for a program with a `while`.
    pub capped: Option<u64>,
    pub is_partial: bool,
    pub shard: Option<(u64, u64)>,
}

impl Sampling {
    /// Such as `1,000 trials`, or with a `given` `1,000 attempts`.
    pub fn size(self) -> String {
        match self.attempts {
            Some(attempts) => counted(attempts, "attempt"),
            None => counted(self.trials, "trial"),
        }
    }

    /// The size of the run, and then what tells it from others.
    fn describe(self, size: &str) -> String {
        let partial = if self.is_partial { " (partial)" } else { "" };
        let shard = self.shard.map(|(index, count)| format!(", shard {index}/{count}"));
        format!("{size}{partial}, seed {}{}", self.seed, shard.unwrap_or_default())
    }
}

#[derive(Debug, Clone)]
pub(super) struct Output {
    pub title: String,
    pub summary: Summary,
    /// For a simulation, the count behind each chance of the summary.
    pub counts: Option<Vec<u64>>,
    /// For odds in fractions, the fraction behind each chance of the summary.
    pub fractions: Option<Vec<String>>,
    /// For a text, the place in source order of each value of the summary.
    pub text_indices: Vec<usize>,
}

impl Results {
    /// How the results were found, such as `1,000,000 trials, seed 7`, or with a `given`
    /// `250 trials kept of 1,000 attempts (25.00%), seed 7`.
    pub(super) fn method(&self) -> String {
        match self.sampling {
            Some(sampling @ Sampling { trials, attempts: Some(attempts @ 1..), .. }) => {
                let share = percent(trials as f64 / attempts as f64);
                let (trials, attempts) = (counted(trials, "trial"), counted(attempts, "attempt"));
                sampling.describe(&format!("{trials} kept of {attempts} ({share})"))
            }
            _ => match self.shares.given {
                Some(kept) => {
                    format!("exact odds among the {} of trials that are kept", percent(kept))
                }
                None => self.method_in_sweep(),
            },
        }
    }

    /// As [`Results::method`], with only what all the settings of a sweep have in common.
    pub(super) fn method_in_sweep(&self) -> String {
        self.sampling.map_or("exact odds".into(), |sampling| sampling.describe(&sampling.size()))
    }

    /// How many counted trials had a `while` stop at its cap.
    pub(super) fn capped(&self) -> u64 {
        self.sampling.and_then(|sampling| sampling.capped).unwrap_or(0)
    }

    /// The value of each of these inputs.
    pub(super) fn values_of(&self, names: &[String]) -> io::Result<Vec<i64>> {
        let value_of = |name: &String| match self.inputs.iter().find(|(input, _)| input == name) {
            Some(&(_, value)) => Ok(value),
            None => {
                let message = format!("`{name}` is swept, and the results have no such input");
                Err(io::Error::new(io::ErrorKind::InvalidInput, message))
            }
        };
        names.iter().map(value_of).collect()
    }
}

impl From<&Report> for Results {
    fn from(report: &Report) -> Self {
        let outputs = report.outputs().iter().map(|output| Output {
            title: output.title().into(),
            summary: output.summary(),
            counts: Some(output.counts().map(|(_, count)| count).collect()),
            fractions: None,
            text_indices: output.text_indices().collect(),
        });
        Self {
            inputs: report.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: Some(Sampling {
                seed: report.seed(),
                trials: report.trials(),
                attempts: report.attempts,
                capped: report.capped,
                is_partial: report.is_partial(),
                shard: report.shard(),
            }),
            shares: Shares::default(),
            outputs: outputs.collect(),
        }
    }
}

impl From<&Odds> for Results {
    fn from(odds: &Odds) -> Self {
        let outputs = odds.outputs().iter().map(|output| Output {
            title: output.title().into(),
            summary: output.summary(),
            counts: None,
            fractions: output.fractions().map(|all| all.map(|(_, fraction)| fraction).collect()),
            text_indices: output.text_indices(),
        });
        Self {
            inputs: odds.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: None,
            shares: Shares { given: odds.given, capped: odds.capped },
            outputs: outputs.collect(),
        }
    }
}

/// The names of swept inputs as results have them, which is without their `@`.
pub(super) fn input_names(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    swept.into_iter().map(|name| bare(name.as_ref()).into()).collect()
}

/// A value and its chance.
pub(super) type Row = (Value, f64);

pub(super) fn total_chance(rows: &[Row]) -> f64 {
    rows.iter().map(|(_, chance)| chance).sum()
}

/// The low tail, the middle and the high tail. Either tail may be empty.
pub(super) fn split_tails(rows: &[Row]) -> (&[Row], &[Row], &[Row]) {
    let (low, rest) = rows.split_at(tail_len(rows.iter()));
    let (middle, high) = rest.split_at(rest.len() - tail_len(rest.iter().rev()));
    (low, middle, high)
}

fn tail_len<'a>(from_the_end: impl Iterator<Item = &'a Row>) -> usize {
    let mut so_far = 0.0;
    let tail = from_the_end.take_while(|(_, chance)| {
        so_far += chance;
        so_far < TAIL_CHANCE
    });
    tail.count()
}
