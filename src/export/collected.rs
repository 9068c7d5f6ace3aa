//! The results of a sweep, cut down to what its table and its plot can show.

use std::collections::BTreeMap;
use std::io;

use dicevm_compiler::text::title;

use super::View;
use super::chance::Chance;
use super::measure::Measure;
use super::numbers::grouped;
use super::results::{Output, Results, Shares, input_names};
use super::rows::{Row, text_label};
use super::statistics::Statistics;
use crate::Value;

/// The most values of numbers that are kept, or shown in one table, for all settings together.
pub(super) const MAX_VALUES: usize = 4_000_000;

/// A longer text is cut short.
const MAX_TEXT_CHARS: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Collected {
    pub swept: Vec<String>,
    /// How the results were found, and the inputs that are not swept.
    pub caption: String,
    /// What the last setting came to, if it was interrupted.
    pub partial: Option<String>,
    pub settings: Vec<Setting>,
    pub outputs: Vec<SweptOutput>,
    kept_values: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Setting {
    /// Of the swept inputs.
    pub values: Vec<i64>,
    /// `None` for exact odds.
    pub trials: Option<u64>,
    pub shares: Shares,
}

#[derive(Debug, Clone)]
pub(super) struct SweptOutput {
    pub title: String,
    pub figures: Figures,
    /// For a number, what its values lack in the latest setting where they lack anything.
    pub left_out: Option<String>,
}

/// A number, and its distribution in each setting.
pub(super) type ByValue<'a> = (&'a SweptOutput, &'a [Vec<Row>]);

/// Each list has an entry for every setting.
#[derive(Debug, Clone)]
pub(super) enum Figures {
    Number {
        /// `None` where there were no trials.
        statistics: Vec<Option<Statistics>>,
        /// They are empty unless the view shows each value.
        pmfs: Vec<Vec<Row>>,
    },
    /// The chance of true.
    Boolean(Vec<f64>),
    /// By the place of each text in source order: the text, and its chance in the settings that gave it.
    Text(BTreeMap<usize, (Value, BTreeMap<usize, f64>)>),
}

impl Collected {
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            swept: input_names(swept),
            caption: String::new(),
            partial: None,
            settings: Vec::new(),
            outputs: Vec::new(),
            kept_values: 0,
        }
    }

    /// Adds the results of one setting, and keeps as much of them as the view needs.
    pub fn add(&mut self, results: &Results, view: View) -> io::Result<()> {
        let values = results.values_of(&self.swept)?;
        if self.settings.is_empty() {
            let each = if results.sampling.is_some() { " for each setting" } else { "" };
            self.caption = results.method_in_sweep() + each + &results.fixed_inputs(&self.swept);
            self.outputs = results.outputs.iter().map(SweptOutput::new).collect();
        }
        let is_alike = |(own, new): (&SweptOutput, &Output)| {
            std::mem::discriminant(&own.figures) == std::mem::discriminant(&Figures::new(new))
        };
        if self.outputs.len() != results.outputs.len()
            || !self.outputs.iter().zip(&results.outputs).all(is_alike)
        {
            let message = "these results have other outputs than the first ones";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let keeps_values = view != View::Summary;
        if keeps_values {
            self.kept_values +=
                results.outputs.iter().map(|one| one.summary.pmf().len()).sum::<usize>();
            check_size(self.kept_values)?;
        }
        for (own, output) in self.outputs.iter_mut().zip(&results.outputs) {
            own.figures.add(self.settings.len(), output, keeps_values);
            if matches!(own.figures, Figures::Number { .. }) {
                own.left_out = output.left_out().or(own.left_out.take());
            }
        }
        if let Some(sampling) = results.sampling.filter(|sampling| sampling.is_partial) {
            self.partial = Some(format!("the last setting is partial: {}", sampling.size()));
        }
        let trials = results.sampling.map(|sampling| sampling.trials);
        self.settings.push(Setting { values, trials, shares: results.shares_of_trials() });
        Ok(())
    }

    /// The numbers that a view shows value by value, and the outputs that it shows by their measures.
    pub fn split(&self, view: View) -> (Vec<ByValue<'_>>, Vec<&SweptOutput>) {
        let (mut by_value, mut measured) = (Vec::new(), Vec::new());
        for output in &self.outputs {
            match &output.figures {
                Figures::Number { pmfs, .. } if view != View::Summary => {
                    by_value.push((output, &pmfs[..]))
                }
                Figures::Number { .. } | Figures::Boolean(_) | Figures::Text(_) => {
                    measured.push(output)
                }
            }
        }
        (by_value, measured)
    }

    pub fn is_simulated(&self) -> bool {
        self.settings.iter().any(|setting| setting.trials.is_some())
    }

    /// The mean of a number, the chance of a boolean, or that of each text in source order.
    pub fn measures<'a>(
        &'a self,
        output: &'a SweptOutput,
    ) -> Box<dyn Iterator<Item = Measure<'a>> + 'a> {
        let title = &output.title;
        match &output.figures {
            Figures::Number { statistics, .. } => {
                Box::new([Measure::Mean { title, statistics }].into_iter())
            }
            Figures::Boolean(chances) => {
                Box::new([self.chances(title.clone(), |setting| chances[setting])].into_iter())
            }
            Figures::Text(texts) => Box::new(texts.values().map(move |(text, chances)| {
                let title = format!("{title}: {}", text_label(text, MAX_TEXT_CHARS));
                self.chances(title, |setting| chances.get(&setting).copied().unwrap_or(0.0))
            })),
        }
    }

    fn chances(&self, title: String, in_setting: impl Fn(usize) -> f64) -> Measure<'_> {
        let chances = self.settings.iter().enumerate().map(|(index, &Setting { trials, .. })| {
            (trials != Some(0)).then(|| Chance { value: in_setting(index), trials })
        });
        Measure::Chance { title, chances: chances.collect() }
    }

    /// The shares of trials that were kept and capped, unless all were kept or none was capped.
    pub fn measures_of_trials(&self) -> Vec<Measure<'_>> {
        let measure = |title: &str, share: fn(Shares) -> Option<f64>, usual: f64| {
            let shares = || self.settings.iter().map(|setting| share(setting.shares));
            let chances = shares().map(|share| Some(Chance { value: share?, trials: None }));
            (shares().flatten().any(|share| share != usual))
                .then(|| Measure::Chance { title: title.into(), chances: chances.collect() })
        };
        let kept = measure("kept", |shares| shares.given, 1.0);
        kept.into_iter().chain(measure("capped", |shares| shares.capped, 0.0)).collect()
    }

    /// Such as `ac=15, bonus=3`, for the values of the swept inputs from `first_input` on.
    pub fn describe(&self, first_input: usize, values: &[i64]) -> String {
        let inputs = self.swept[first_input..].iter().zip(values);
        inputs
            .map(|(name, value)| format!("{}={value}", title(name)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The values that an input takes, in ascending order.
    pub fn values_of_input(&self, input: usize) -> Vec<i64> {
        let mut values: Vec<_> =
            self.settings.iter().map(|setting| setting.values[input]).collect();
        values.sort_unstable();
        values.dedup();
        values
    }
}

/// It is an error of the kind `OutOfMemory` to have more than [`MAX_VALUES`].
pub(super) fn check_size(values: usize) -> io::Result<()> {
    if values <= MAX_VALUES {
        return Ok(());
    }
    let limit = grouped(MAX_VALUES as u64);
    let message = format!("this view of the sweep passes the limit of {limit} values");
    Err(io::Error::new(io::ErrorKind::OutOfMemory, message))
}

impl SweptOutput {
    fn new(output: &Output) -> Self {
        Self { title: output.short_title(), figures: Figures::new(output), left_out: None }
    }
}

impl Figures {
    fn new(output: &Output) -> Self {
        if output.summary.is_text() {
            Self::Text(BTreeMap::new())
        } else if output.summary.is_boolean() {
            Self::Boolean(Vec::new())
        } else {
            Self::Number { statistics: Vec::new(), pmfs: Vec::new() }
        }
    }

    fn add(&mut self, setting: usize, output: &Output, keeps_values: bool) {
        let pmf = output.summary.pmf();
        match self {
            Self::Number { statistics, pmfs } => {
                statistics.push(Statistics::of(&output.summary));
                pmfs.push(if keeps_values { pmf.to_vec() } else { Vec::new() });
            }
            Self::Boolean(chances) => chances.push(output.chance_of(true).value),
            Self::Text(texts) => {
                for (&index, (text, chance)) in output.text_indices.iter().zip(pmf) {
                    let (_, chances) =
                        texts.entry(index).or_insert_with(|| (text.clone(), BTreeMap::new()));
                    chances.insert(setting, *chance);
                }
            }
        }
    }
}
