//! What the writers need to know of results, whichever engine gave them.

use std::io;

use super::numbers::grouped;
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
    pub(super) outputs: Vec<Output>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sampling {
    pub seed: u64,
    pub trials: u64,
    pub is_partial: bool,
    pub shard: Option<(u64, u64)>,
}

#[derive(Debug, Clone)]
pub(super) struct Output {
    pub title: String,
    pub summary: Summary,
    /// For a simulation, the count behind each chance of the summary.
    pub counts: Option<Vec<u64>>,
    /// For odds in fractions, the fraction behind each chance of the summary.
    pub fractions: Option<Vec<String>>,
}

impl Results {
    /// How the results were found, such as `1,000,000 trials, seed 7`.
    pub(super) fn method(&self) -> String {
        let Some(Sampling { seed, trials, is_partial, shard }) = self.sampling else {
            return "exact odds".into();
        };
        let plural = if trials == 1 { "" } else { "s" };
        let partial = if is_partial { " (partial)" } else { "" };
        let shard =
            shard.map(|(index, count)| format!(", shard {index}/{count}")).unwrap_or_default();
        format!("{} trial{plural}{partial}, seed {seed}{shard}", grouped(trials))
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
        });
        Self {
            inputs: report.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: Some(Sampling {
                seed: report.seed(),
                trials: report.trials(),
                is_partial: report.is_partial(),
                shard: report.shard(),
            }),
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
        });
        Self {
            inputs: odds.inputs().map(|(name, value)| (name.into(), value)).collect(),
            sampling: None,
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
