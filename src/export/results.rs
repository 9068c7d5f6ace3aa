//! What the writers need to know of results, whichever engine gave them.

use std::io;

use dicevm_compiler::text::{percent, title};
use dicevm_odds::Fraction;

use super::chance::{ALMOST_CERTAIN, Chance};
use super::comparable::Extent;
use super::numbers::counted;
use crate::program::bare;
use crate::{Odds, Report, Summary};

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

/// What became of whole trials.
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
    pub fractions: Option<Vec<Fraction>>,
    /// For a text, the place in source order of each value of the summary.
    pub text_indices: Vec<usize>,
    /// `None` for a text.
    extent: Option<Extent>,
}

impl Output {
    fn new(title: &str, summary: Summary, text_indices: Vec<usize>) -> Self {
        let (title, extent) = (title.into(), Extent::of(&summary));
        Self { title, summary, counts: None, fractions: None, text_indices, extent }
    }

    /// The title, on one short line.
    pub fn short_title(&self) -> String {
        title(&self.title)
    }

    pub fn is_number(&self) -> bool {
        !self.summary.is_boolean() && !self.summary.is_text()
    }

    pub fn chance(&self, value: f64) -> Chance {
        Chance { value, trials: self.summary.trials() }
    }

    /// For a boolean. Each side is read by itself, since taking the other from 1 would lose a
    /// small one to rounding.
    pub fn chance_of(&self, side: bool) -> Chance {
        let (yes, no) = (self.summary.at_least(1.0), self.summary.at_most(0.0));
        let (own, other) = if side { (yes, no) } else { (no, yes) };
        // Rounding must not make a likely side look certain, or a certain one look only likely.
        self.chance(match self.summary.trials() {
            None if other == 0.0 => 1.0,
            None => own.min(ALMOST_CERTAIN),
            Some(_) => own,
        })
    }

    /// What its values lack, if they are in bins or have lost an endless tail.
    pub fn left_out(&self) -> Option<String> {
        if let Some(width) = self.summary.bin_width() {
            return Some(format!(
                "over a million distinct values, so they are counted in bins {width} wide"
            ));
        }
        let truncated = self.summary.truncated();
        (truncated > 0.0).then(|| format!("a tail with a chance of {truncated:.1e} is left out"))
    }

    /// Whether the two can be read on one scale.
    pub fn is_comparable(&self, other: &Self) -> bool {
        let (own, others) = (&self.summary, &other.summary);
        if own.is_boolean() || others.is_boolean() {
            return own.is_boolean() && others.is_boolean();
        }
        if let (Some(own), Some(others)) = (self.extent, other.extent) {
            return own.is_comparable(others);
        }
        let is_shared = |index: &&usize| other.text_indices.binary_search(index).is_ok();
        let shared = self.text_indices.iter().filter(is_shared).count();
        2 * shared > self.text_indices.len().max(other.text_indices.len())
    }
}

impl Results {
    /// A copy that has only the outputs with these indices.
    #[doc(hidden)]
    pub fn with_outputs(&self, indices: &[usize]) -> Self {
        let outputs = indices.iter().map(|&index| self.outputs[index].clone()).collect();
        Self { inputs: self.inputs.clone(), outputs, ..*self }
    }

    /// The outputs that have any values, which is all of them if there was a trial.
    pub(super) fn counted_outputs(&self) -> impl Iterator<Item = &Output> {
        self.outputs.iter().filter(|output| !output.summary.pmf().is_empty())
    }

    /// Such as `, ac=15, bonus=3`, for the inputs that are not swept.
    pub(super) fn fixed_inputs(&self, swept: &[String]) -> String {
        let fixed = self.inputs.iter().filter(|(name, _)| !swept.contains(name));
        fixed.map(|(name, value)| format!(", {}={value}", title(name))).collect()
    }

    /// What a reader has to know before trusting the figures, if anything.
    pub(super) fn warning(&self) -> Option<String> {
        const CAPPED: &str =
            "capped: a `while` stopped at the iteration cap, with its condition still true";
        let Some(sampling) = self.sampling else {
            return Some(format!("{} of trials are {CAPPED}", percent(self.shares.capped()?)));
        };
        match sampling {
            Sampling { trials: 0, attempts: Some(1..), .. } => {
                Some("a `given` was false in every attempt, so there is nothing to count".into())
            }
            Sampling { trials, capped: Some(capped @ 1..), .. } => Some(format!(
                "{} ({}) {CAPPED}",
                counted(capped, "trial"),
                percent(capped as f64 / trials as f64),
            )),
            Sampling { .. } => None,
        }
    }

    /// How the results were found, such as `1,000,000 trials, seed 7`, or with a `given`
    /// `250 trials kept of 1,000 attempts (25.00%), seed 7`.
    pub(super) fn method(&self) -> String {
        match self.sampling {
            Some(sampling @ Sampling { trials, attempts: Some(attempts @ 1..), .. }) => {
                let share = percent(trials as f64 / attempts as f64);
                let (trials, attempts) = (counted(trials, "trial"), counted(attempts, "attempt"));
                sampling.describe(&format!("{trials} kept of {attempts} ({share})"))
            }
            _ => match self.shares.given.filter(|&kept| kept < ALMOST_CERTAIN) {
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

    /// The shares of trials that were kept and capped, whichever engine gave them.
    pub(super) fn shares_of_trials(&self) -> Shares {
        let Some(Sampling { trials, attempts, capped, .. }) = self.sampling else {
            return self.shares;
        };
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        Shares {
            given: attempts.and_then(|attempts| share(trials, attempts)),
            capped: capped.and_then(|capped| share(capped, trials)),
        }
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
            counts: Some(output.counts().map(|(_, count)| count).collect()),
            ..Output::new(output.title(), output.summary(), output.text_indices().collect())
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
            fractions: output.exact_chances(),
            ..Output::new(output.title(), output.summary(), output.text_indices())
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
