//! The stored form of a report. `docs/cli.md` describes it; every later release has to read it.

use dicevm_vm::sim::{Counts, I256, MOST_TRIALS};
use dicevm_vm::{Kind, word};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::report::{Histogram, Report, Shard};
use crate::Value;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(with = "tuple_vec_map")]
    inputs: Vec<(String, i64)>,
    seed: u64,
    trials: u64,
    outputs: Vec<StoredOutput>,
    partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
    format: u32,
    release: String,
    program: String,
}

#[derive(Serialize, Deserialize)]
struct StoredOutput {
    name: Option<String>,
    title: String,
    r#type: Kind,
    mean: Option<f64>,
    variance: Option<f64>,
    min: Option<Value>,
    max: Option<Value>,
    counts: Vec<(Value, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bin_width: Option<Value>,
    /// With bins, the exact sums of the keys and of their squares, which the counts cannot give.
    #[serde(skip_serializing_if = "Option::is_none")]
    sums: Option<[String; 2]>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { inputs, seed, outputs, partial, shard, release, program } = self;
        let stored = Stored {
            inputs: inputs.clone(),
            seed: *seed,
            trials: self.trials(),
            outputs: outputs.iter().map(StoredOutput::new).collect(),
            partial: *partial,
            shard: *shard,
            format: FORMAT,
            release: release.clone(),
            program: program.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Report {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { inputs, seed, trials, outputs, partial, shard, format, release, program } =
            Stored::deserialize(deserializer)?;
        if format > FORMAT {
            return Err(de::Error::custom(format!(
                "the report has the newer format {format}, from release {release}"
            )));
        }
        let fits = |shard: Shard| {
            let exists =
                (1..=shard.count).contains(&shard.index) && shard.total_trials <= MOST_TRIALS;
            exists && (shard.len() == trials || partial)
        };
        let outputs: Option<Vec<_>> =
            outputs.into_iter().map(|output| output.restore(trials)).collect();
        match outputs {
            Some(outputs) if !outputs.is_empty() && shard.is_none_or(fits) => {
                Ok(Self { inputs, seed, outputs, partial, shard, release, program })
            }
            _ => Err(de::Error::custom(
                "the report is damaged: its counts do not agree with its trials",
            )),
        }
    }
}

impl StoredOutput {
    fn new(output: &Histogram) -> Self {
        let counts = &output.counts;
        Self {
            name: output.name.clone(),
            title: output.title.clone(),
            r#type: output.kind,
            mean: (counts.trials > 0).then(|| output.mean()),
            variance: (counts.trials > 0).then(|| output.variance()),
            min: output.min(),
            max: output.max(),
            counts: output.counts().collect(),
            bin_width: output.bin_width(),
            sums: output
                .bin_width()
                .map(|_| [counts.sum, counts.sum_of_squares].map(|sum| sum.to_string())),
        }
    }

    fn restore(self, trials: u64) -> Option<Histogram> {
        let kind = self.r#type;
        let key = |value: &Value| match (kind, value) {
            (Kind::Real, _) => {
                value.as_f64().filter(|real| real.abs() <= 2f64.powi(63)).map(word::hundredths)
            }
            (_, Value::Integer(integer)) => Some((*integer).into()),
            _ => None,
        };
        let counted =
            self.counts.iter().try_fold(0u64, |sum, (_, count)| sum.checked_add(*count))?;
        let pairs: Vec<_> = self
            .counts
            .iter()
            .map(|(value, count)| Some((key(value)?, *count)))
            .collect::<Option<_>>()?;
        if counted != trials || trials > MOST_TRIALS {
            return None;
        }
        let mut counts = Counts::from_pairs(pairs);
        if let Some(width) = &self.bin_width {
            let bits = key(width)?.checked_ilog2()?;
            // A huge real is printed to less than a hundredth, so take the nearest edge.
            counts
                .bins
                .iter_mut()
                .for_each(|(edge, _)| *edge = (*edge + (1 << bits >> 1)) >> bits << bits);
            let [sum, squares] = self.sums?.map(|sum| sum.parse::<I256>().ok());
            let bounded = |sum: Option<I256>, bits: u32| {
                let most = I256::from(trials) << bits;
                sum.filter(|sum| (-most..=most).contains(sum))
            };
            let extremes = Some((key(&self.min?)?, key(&self.max?)?));
            counts = Counts {
                bin_bits: bits,
                extremes,
                sum: bounded(sum, 70)?,
                sum_of_squares: bounded(squares, 140)?,
                ..counts
            };
        }
        Some(Histogram { name: self.name, title: self.title, kind, counts })
    }
}
