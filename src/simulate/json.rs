//! The stored form of a report. `docs/cli.md` describes it; every later release has to read it.
//!
//! A report has the lowest format that can hold it. Format 2 adds texts, `attempts` and `capped`.
//! A release that knows only format 1 would ignore those keys, and so it has to refuse the report.

use std::collections::HashMap;
use std::sync::Arc;

use dicevm_vm::sim::{Counts, I256, MAX_TRIALS};
use dicevm_vm::{Kind, word};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::report::{Histogram, Report, Shard, Texts};
use crate::Value;

const NEWEST_FORMAT: u32 = 2;

/// The largest key is that of a real: 2^63 in hundredths, which is below 2^70.
const KEY_BITS: u32 = 70;

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(with = "tuple_vec_map")]
    inputs: Vec<(String, i64)>,
    seed: u64,
    trials: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    capped: Option<u64>,
    outputs: Vec<StoredOutput>,
    /// The order in which to merge shards that saw different texts.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    texts: Texts,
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
        let Self {
            inputs,
            seed,
            attempts,
            capped,
            outputs,
            texts,
            partial,
            shard,
            release,
            fingerprint,
        } = self;
        let stored = Stored {
            inputs: inputs.clone(),
            seed: *seed,
            trials: self.trials(),
            attempts: *attempts,
            capped: *capped,
            outputs: outputs.iter().map(StoredOutput::new).collect(),
            texts: texts.clone(),
            partial: *partial,
            shard: *shard,
            format: self.format(),
            release: release.clone(),
            program: fingerprint.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Report {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let Stored { format, release, .. } = &stored;
        if *format > NEWEST_FORMAT {
            return Err(de::Error::custom(format!(
                "the report has the newer format {format}, from release {release}"
            )));
        }
        stored.restore().map_err(|why| de::Error::custom(format!("the report is damaged: {why}")))
    }
}

impl Report {
    fn format(&self) -> u32 {
        if self.attempts.is_none() && self.capped.is_none() && self.texts.is_empty() {
            1
        } else {
            2
        }
    }
}

impl Stored {
    /// Refuses, with the reason, whatever no simulation could have reported.
    fn restore(self) -> Result<Report, String> {
        self.check_totals()?;
        let texts = TextKeys::new(&self.texts).ok_or("a text is listed twice")?;
        let outputs = (1..).zip(self.outputs).map(|(number, output)| {
            output.restore(self.trials, &texts).map_err(|why| format!("in output {number}, {why}"))
        });
        let report = Report {
            inputs: self.inputs,
            seed: self.seed,
            attempts: self.attempts,
            capped: self.capped,
            outputs: outputs.collect::<Result<_, _>>()?,
            texts: self.texts,
            partial: self.partial,
            shard: self.shard,
            release: self.release,
            fingerprint: self.program,
        };
        if report.format() != self.format {
            return Err(format!("it does not have the keys of format {}", self.format));
        }
        Ok(report)
    }

    fn check_totals(&self) -> Result<(), &'static str> {
        let attempts = self.attempts.unwrap_or(self.trials);
        let fits = |shard: Shard| {
            let exists =
                (1..=shard.count).contains(&shard.index) && shard.total_trials <= MAX_TRIALS;
            exists && (shard.len() == attempts || self.partial)
        };
        if self.trials > attempts {
            Err("it has more trials than attempts")
        } else if self.capped > Some(self.trials) {
            Err("more trials are capped than were counted")
        } else if self.outputs.is_empty() || attempts > MAX_TRIALS || !self.shard.is_none_or(fits) {
            Err("its outputs, its trials and its shard do not agree")
        } else {
            Ok(())
        }
    }
}

/// The texts of a report, and the key under which each is counted.
struct TextKeys<'a> {
    all: &'a Texts,
    keys: HashMap<&'a Arc<str>, i128>,
}

impl<'a> TextKeys<'a> {
    /// `None` unless the texts are distinct.
    fn new(all: &'a Texts) -> Option<Self> {
        let keys: HashMap<_, _> = all.iter().zip(0..).collect();
        (keys.len() == all.len()).then_some(Self { all, keys })
    }
}

impl StoredOutput {
    fn new(output: &Histogram) -> Self {
        let counts = &output.counts;
        let has_numbers = output.min().is_some();
        Self {
            name: output.name.clone(),
            title: output.title.clone(),
            r#type: output.kind,
            mean: has_numbers.then(|| output.mean()),
            variance: has_numbers.then(|| output.variance()),
            min: output.min(),
            max: output.max(),
            counts: output.counts().collect(),
            bin_width: output.bin_width(),
            sums: output
                .bin_width()
                .map(|_| [counts.sum, counts.sum_of_squares].map(|sum| sum.to_string())),
        }
    }

    /// Refuses, with the reason, whatever no simulation could have counted.
    fn restore(self, trials: u64, texts: &TextKeys<'_>) -> Result<Histogram, &'static str> {
        let counted = self.counts.iter().try_fold(0u64, |sum, (_, count)| sum.checked_add(*count));
        if counted != Some(trials) || self.counts.iter().any(|&(_, count)| count == 0) {
            return Err("the counts do not agree with the trials");
        }
        let key = |value: &Value| match (self.r#type, value) {
            (Kind::Text, Value::Text(text)) => texts.keys.get(text).copied(),
            _ => self.key(value),
        };
        let pairs = self.counts.iter().map(|(value, count)| Some((key(value)?, *count)));
        let pairs: Vec<_> = pairs.collect::<Option<_>>().ok_or("a value is not of its type")?;
        let mut counts = Counts::from_pairs(pairs);
        if let Some(width) = &self.bin_width {
            counts = self.in_bins(counts, width).ok_or("the bins do not agree with the sums")?;
        }
        let output = Histogram {
            name: self.name.clone(),
            title: self.title.clone(),
            kind: self.r#type,
            counts,
            texts: texts.all.clone(),
        };
        if !self.summarises(&output) {
            return Err("the counts do not give the mean, the variance and the extremes");
        }
        Ok(output)
    }

    /// The key under which a number is counted, or `None` if the output cannot have that number.
    fn key(&self, value: &Value) -> Option<i128> {
        match (self.r#type, value) {
            (Kind::Real, _) => {
                value.as_f64().filter(|real| real.abs() <= 2f64.powi(63)).map(word::hundredths)
            }
            (Kind::Integer, &Value::Integer(integer))
            | (Kind::Boolean, &Value::Integer(integer @ (0 | 1))) => Some(integer.into()),
            (Kind::Integer | Kind::Boolean | Kind::Text, _) => None,
        }
    }

    /// Reads `counts` as the low ends of bins, and takes the sums and the extremes as stored.
    fn in_bins(&self, mut counts: Counts, width: &Value) -> Option<Counts> {
        let bin_bits = self.key(width)?.checked_ilog2().filter(|&bits| bits > 0)?;
        for (edge, _) in &mut counts.bins {
            // A huge real has lost its hundredths in being printed, so take the nearest edge.
            *edge = (*edge + (1 << bin_bits >> 1)) >> bin_bits << bin_bits;
        }
        // A sum of terms that each have so many bits. A larger one could overflow the variance.
        let bounded = |sum: &String, bits: u32| {
            let max = I256::from(counts.trials) << bits;
            sum.parse::<I256>().ok().filter(|sum| (-max..=max).contains(sum))
        };
        let [sum, squares] = self.sums.as_ref()?;
        let (min, max) = (self.key(self.min.as_ref()?)?, self.key(self.max.as_ref()?)?);
        let binned = Counts {
            bin_bits,
            extremes: Some((min, max)),
            sum: bounded(sum, KEY_BITS)?,
            sum_of_squares: bounded(squares, 2 * KEY_BITS)?,
            bins: Vec::new(),
            trials: counts.trials,
        };
        // Each value is within one width of the edge of its bin. So the stored extremes, mean and
        // deviation have to be within one width of those that the edges give.
        let (lowest_edge, highest_edge) = counts.extremes?;
        let slack = (1i128 << bin_bits) as f64 + rounding_error(min as f64, max as f64);
        let pairs = [
            (min as f64, lowest_edge as f64),
            (max as f64, highest_edge as f64),
            (binned.mean(), counts.mean()),
            (binned.variance().sqrt(), counts.variance().sqrt()),
        ];
        let is_sound = pairs.iter().all(|(exact, rough)| (exact - rough).abs() <= slack);
        is_sound.then_some(Counts { bins: counts.bins, ..binned })
    }

    /// Whether the stored figures are those of the output.
    fn summarises(&self, output: &Histogram) -> bool {
        let number = |value: Option<&Value>| value.and_then(Value::as_f64);
        let [Some(min), Some(max)] = [output.min(), output.max()].map(|end| number(end.as_ref()))
        else {
            return self.mean.or(self.variance).is_none()
                && self.min.is_none()
                && self.max.is_none();
        };
        let pairs = [
            (number(self.min.as_ref()), min),
            (number(self.max.as_ref()), max),
            (self.mean, output.mean()),
            (self.variance.map(f64::sqrt), output.variance().sqrt()),
        ];
        pairs.iter().all(|&(stored, own)| {
            stored.is_none_or(|stored| (stored - own).abs() <= rounding_error(min, max))
        })
    }
}

/// A generous bound on the error that a figure in this range gains by being written and read back.
fn rounding_error(min: f64, max: f64) -> f64 {
    min.abs().max(max.abs()) * 1e-9
}
