//! What a simulation counted.

use std::ops::Range;
use std::sync::Arc;

use dicevm_vm::Kind;
use dicevm_vm::sim::{self, Counts, Tallied};
use xxhash_rust::xxh64::Xxh64;

use crate::{Program, Value};

/// The counts of a simulation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub(super) inputs: Vec<(String, i64)>,
    pub(super) seed: u64,
    /// Only for a program with a `given`.
    pub(crate) attempts: Option<u64>,
    /// Only for a program with a `while`.
    pub(crate) capped: Option<u64>,
    pub(super) outputs: Vec<Histogram>,
    /// Empty unless some output is a text.
    pub(super) texts: Texts,
    pub(super) partial: bool,
    pub(super) shard: Option<Shard>,
    pub(super) release: String,
    /// A hash that tells programs apart.
    pub(super) fingerprint: String,
}

/// All the texts of a program, in source order. A text is counted under its index here.
pub(super) type Texts = Arc<[Arc<str>]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Shard {
    /// From 1.
    pub index: u64,
    pub count: u64,
    pub total_trials: u64,
}

impl Shard {
    /// The numbers of the trials that it runs.
    pub fn trials(self) -> Range<u64> {
        sim::shard(self.total_trials, self.index - 1, self.count)
    }

    pub fn len(self) -> u64 {
        let trials = self.trials();
        trials.end - trials.start
    }
}

impl Report {
    pub(super) fn new(
        program: &Program,
        seed: u64,
        wanted_attempts: u64,
        shard: Option<Shard>,
        tallied: Tallied,
    ) -> Self {
        let (code, Tallied { outputs: counts, attempts, capped }) = (program.code(), tallied);
        let has_text_output = code.outputs().iter().any(|output| output.kind == Kind::Text);
        let texts: Texts = if has_text_output { code.texts().into() } else { Arc::default() };
        let outputs = code.outputs().iter().zip(program.output_titles()).zip(counts);
        let outputs: Vec<_> = outputs
            .map(|((output, title), counts)| Histogram {
                name: output.name.clone(),
                title: title.into(),
                kind: output.kind,
                counts,
                texts: texts.clone(),
            })
            .collect();
        Self {
            inputs: program.inputs().map(|(name, value)| (name.into(), value)).collect(),
            seed,
            attempts: code.has_given().then_some(attempts),
            capped: code.has_while().then_some(capped),
            outputs,
            texts,
            partial: attempts < wanted_attempts,
            shard,
            release: env!("CARGO_PKG_VERSION").into(),
            fingerprint: fingerprint(program),
        }
    }

    /// Each input's name and value.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (&str, i64)> {
        self.inputs.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The seed, whether it was given or chosen.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many trials were counted. With a `given` these are the ones that it kept, which may be
    /// none.
    pub fn trials(&self) -> u64 {
        self.outputs[0].counts.trials
    }

    /// How many trials were started. It is more than [`Report::trials`] only if a `given` threw
    /// some away.
    pub fn attempts(&self) -> u64 {
        self.attempts.unwrap_or_else(|| self.trials())
    }

    /// In how many of the counted trials a `while` stopped at the
    /// [iteration cap](crate::Limits::iterations), with its condition still true.
    pub fn capped(&self) -> u64 {
        self.capped.unwrap_or(0)
    }

    /// Whether the run was cancelled before its end.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// The index, from 1, and the number of shards, if this is a shard.
    pub fn shard(&self) -> Option<(u64, u64)> {
        self.shard.map(|shard| (shard.index, shard.count))
    }

    /// In source order; there is at least one.
    pub fn outputs(&self) -> &[Histogram] {
        &self.outputs
    }
}

/// A hash of all that decides the counts, besides the inputs, the seed and the release.
fn fingerprint(program: &Program) -> String {
    let (code, limits) = (program.code(), program.code().limits());
    let mut hash = Xxh64::new(0);
    hash.update(&code.code());
    for limit in [limits.steps, limits.dice as u64, limits.iterations.into(), limits.sides.into()] {
        hash.update(&limit.to_le_bytes());
    }
    format!("{:016x}", hash.digest())
}

/// How often each value of one output occurred. A boolean counts as 0 or 1, and a real is rounded
/// to two decimals. For a text, and with no trials, the mean and the variance are NaN.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Histogram {
    pub(super) name: Option<String>,
    pub(super) title: String,
    pub(super) kind: Kind,
    pub(super) counts: Counts,
    pub(super) texts: Texts,
}

impl Histogram {
    /// The output's label, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The mean of the trials.
    pub fn mean(&self) -> f64 {
        self.numbers().map_or(f64::NAN, Counts::mean) / f64::from(self.kind.keys_per_unit())
    }

    /// The variance of the trials, with their number as the divisor.
    pub fn variance(&self) -> f64 {
        self.numbers().map_or(f64::NAN, Counts::variance)
            / f64::from(self.kind.keys_per_unit().pow(2))
    }

    /// The lowest value, unless the output is a text or there were no trials.
    pub fn min(&self) -> Option<Value> {
        self.numbers()?.extremes.map(|(min, _)| self.kind.number(min))
    }

    /// The highest value, unless the output is a text or there were no trials.
    pub fn max(&self) -> Option<Value> {
        self.numbers()?.extremes.map(|(_, max)| self.kind.number(max))
    }

    /// Each value that occurred and how often. Numbers are in ascending order, and texts in that
    /// of their first appearance in the source.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = (Value, u64)> {
        self.counts.bins.iter().map(|&(key, count)| (self.value(key), count))
    }

    /// Past a million distinct values, [`Histogram::counts`] gives the low ends of bins this wide.
    /// The mean, the variance and the extremes stay exact.
    pub fn bin_width(&self) -> Option<Value> {
        self.counts.bin_width().map(|width| self.kind.number(width))
    }

    /// The label, or else the notation.
    pub fn title(&self) -> &str {
        &self.title
    }

    #[doc(hidden)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// For a text, the place of each counted value among all the texts of the program.
    #[cfg(feature = "export")]
    pub(crate) fn text_indices(&self) -> impl Iterator<Item = usize> {
        let bins = if self.kind == Kind::Text { &self.counts.bins[..] } else { &[] };
        bins.iter().map(|&(key, _)| key as usize)
    }

    /// The counts, if their keys stand for numbers.
    fn numbers(&self) -> Option<&Counts> {
        (self.kind != Kind::Text).then_some(&self.counts)
    }

    fn value(&self, key: i128) -> Value {
        crate::summary::value_of(self.kind, key, &self.texts)
    }
}
