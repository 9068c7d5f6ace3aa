//! What a simulation counted, and how shards are joined.

use dicevm_compiler::Code;
use dicevm_vm::Kind;
use dicevm_vm::sim::{self, Counts};
use xxhash_rust::xxh64::Xxh64;

use crate::{Error, Program, Summary, Value};

/// The counts of a simulation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub(super) inputs: Vec<(String, i64)>,
    pub(super) seed: u64,
    pub(super) outputs: Vec<Histogram>,
    pub(super) partial: bool,
    pub(super) shard: Option<Shard>,
    pub(super) release: String,
    /// Tells programs apart.
    pub(super) program: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Shard {
    /// From 1.
    pub index: u64,
    pub count: u64,
    pub total_trials: u64,
}

impl Shard {
    pub fn len(self) -> u64 {
        let trials = sim::shard(self.total_trials, self.index - 1, self.count);
        trials.end - trials.start
    }
}

impl Report {
    pub(super) fn new(
        program: &Program,
        seed: u64,
        wanted: u64,
        shard: Option<Shard>,
        counts: Vec<Counts>,
    ) -> Self {
        let outputs = program.code().outputs().iter().zip(program.output_titles()).zip(counts);
        let outputs: Vec<_> = outputs
            .map(|((output, title), counts)| Histogram {
                name: output.name.clone(),
                title: title.into(),
                kind: output.kind,
                counts,
            })
            .collect();
        Self {
            inputs: program.inputs().map(|(name, value)| (name.into(), value)).collect(),
            seed,
            partial: outputs[0].counts.trials < wanted,
            outputs,
            shard,
            release: env!("CARGO_PKG_VERSION").into(),
            program: fingerprint(program),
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

    /// How many trials were counted.
    pub fn trials(&self) -> u64 {
        self.outputs[0].counts.trials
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

    /// Joins all the shards of one run, in any order, into the report of the unsplit run. Shards
    /// that are repeated, missing or partial, or are from another run, are an error.
    pub fn merge(shards: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let refuse = |message: String| {
            let hint = "run each of the shards once, to its end, with the same program, options, \
                        trials and seed";
            Error::placeless(Code::BadFile, message, hint)
        };
        let mut shards = shards.into_iter();
        let mut merged =
            shards.next().ok_or_else(|| refuse("there are no shards to merge".into()))?;
        let mut seen = vec![merged.complete_shard(&merged).map_err(refuse)?];
        let mut parts = Vec::new();
        for shard in shards {
            seen.push(shard.complete_shard(&merged).map_err(refuse)?);
            parts.push(shard.outputs);
        }
        seen.sort_unstable();
        let count = merged.shard.map_or(1, |shard| shard.count);
        if let Some(pair) = seen.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(refuse(format!("shard {}/{count} is repeated", pair[0])));
        }
        if let Some(missing) =
            (1..=count).find(|&index| seen.get(index as usize - 1) != Some(&index))
        {
            return Err(refuse(format!("shard {missing}/{count} is missing")));
        }
        for (index, output) in merged.outputs.iter_mut().enumerate() {
            let others = parts.iter_mut().map(|part| std::mem::take(&mut part[index].counts));
            output.counts =
                Counts::merge([std::mem::take(&mut output.counts)].into_iter().chain(others));
        }
        Ok(Self { shard: None, ..merged })
    }

    /// The index of this shard, if it can be merged with `first`. A whole run is shard 1 of 1.
    fn complete_shard(&self, first: &Self) -> Result<u64, String> {
        let (index, count) = self.shard().unwrap_or((1, 1));
        let problem = match self.differs_from(first) {
            Some(problem) => problem,
            None if self.inputs != first.inputs => "has other inputs".into(),
            None if self.partial => "is partial".into(),
            None => return Ok(index),
        };
        Err(format!("shard {index}/{count} {problem}"))
    }

    /// Why this cannot belong to the same sweep as another report.
    #[doc(hidden)]
    pub fn differs_from(&self, other: &Self) -> Option<String> {
        let split = |report: &Self| report.shard.map(|shard| (shard.count, shard.total_trials));
        let shape = |report: &Self| {
            let outputs = report.outputs.iter().map(|output| (output.name.clone(), output.kind));
            (
                report.inputs.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>(),
                outputs.collect::<Vec<_>>(),
            )
        };
        Some(if self.release != other.release {
            format!("is from another release: {}, not {}", self.release, other.release)
        } else if self.program != other.program || shape(self) != shape(other) {
            "is from another program".into()
        } else if self.seed != other.seed {
            format!("has another seed: {}, not {}", self.seed, other.seed)
        } else if split(self) != split(other) {
            "is from another split, or another number of trials".into()
        } else {
            return None;
        })
    }
}

/// Covers all that decides the counts, besides the inputs, the seed and the release.
fn fingerprint(program: &Program) -> String {
    let (code, limits) = (program.code(), program.code().limits());
    let mut hash = Xxh64::new(0);
    hash.update(code.code());
    for limit in [limits.steps, limits.dice as u64, limits.iterations.into(), limits.sides.into()] {
        hash.update(&limit.to_le_bytes());
    }
    format!("{:016x}", hash.digest())
}

/// How often each value of one output occurred. A boolean counts as 0 or 1, and a real is rounded
/// to two decimals. With no trials, the mean and the variance are NaN.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Histogram {
    pub(super) name: Option<String>,
    pub(super) title: String,
    pub(super) kind: Kind,
    pub(super) counts: Counts,
}

impl Histogram {
    /// The output's label, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The mean of the trials.
    pub fn mean(&self) -> f64 {
        self.counts.mean() / f64::from(self.kind.keys_per_unit())
    }

    /// The variance of the trials, with their number as the divisor.
    pub fn variance(&self) -> f64 {
        self.counts.variance() / f64::from(self.kind.keys_per_unit().pow(2))
    }

    /// The lowest value, unless there were no trials.
    pub fn min(&self) -> Option<Value> {
        self.counts.extremes.map(|(min, _)| self.kind.number(min))
    }

    /// The highest value, unless there were no trials.
    pub fn max(&self) -> Option<Value> {
        self.counts.extremes.map(|(_, max)| self.kind.number(max))
    }

    /// Each value that occurred and how often, in ascending order.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = (Value, u64)> {
        self.counts.bins.iter().map(|&(key, count)| (self.kind.number(key), count))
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

    /// The type of the output.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The counts as chances, with quantiles, the chances of ranges and the margin of error.
    pub fn summary(&self) -> Summary {
        Summary::from_counts(self.kind, &self.counts)
    }
}
