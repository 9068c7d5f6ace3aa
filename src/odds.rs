//! Exact odds.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use dicevm_odds::{self as odds, Fraction, Request, Weight};
use dicevm_vm::Kind;

use crate::summary::{unless_text, value_of};
use crate::{Error, Program, Summary, Value};

/// A calculation of exact odds that is being set up.
#[derive(Debug, Clone)]
#[must_use]
pub struct Calculation<'a> {
    program: &'a Program,
    effort: f64,
    cancel: Option<&'a AtomicBool>,
    fractions: bool,
}

impl Program {
    /// Sets up the calculation of exact odds.
    pub fn odds(&self) -> Calculation<'_> {
        Calculation::new(self)
    }
}

impl<'a> Calculation<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, effort: 1.0, cancel: None, fractions: false }
    }

    /// Works in fractions and not floats. A roll with an endless tail is then an error, as is a
    /// `while` that can reach the iteration cap.
    pub fn fractions(self) -> Self {
        Self { fractions: true, ..self }
    }

    /// Scales the work that may be done. The default, 1, allows a few seconds.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Ends the calculation, with an error, soon after the flag is set.
    pub fn cancel_on(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// The distribution of each output, or of the first entry of a list. A roll that can fail is an
    /// error that gives the chance of that, and one that costs too much has the code `too-costly`.
    ///
    /// With a `given`, these are the odds among the trials that it keeps. If it keeps none, the
    /// error has the code `never-given`.
    pub fn run(&self) -> Result<Odds, Error> {
        match self.fractions {
            true => self.run_with(Request::in_fractions, Chances::Fractions),
            false => self.run_with(Request::in_floats, Chances::Floats),
        }
    }

    fn run_with<W>(
        &self,
        solve: fn(&Request<'a>) -> Result<odds::Odds<W>, odds::Refusal>,
        chances: fn(odds::Distribution<W>) -> Chances,
    ) -> Result<Odds, Error> {
        let (program, ir) = (self.program, &self.program.compilation()?.analysis.ir);
        let budget = (odds::DEFAULT_BUDGET as f64 * self.effort) as u64;
        let request = Request { ir, inputs: &program.inputs, budget, cancel: self.cancel };
        let odds::Odds { outputs, kept, capped } =
            solve(&request).map_err(|refusal| program.error(refusal.diagnostic()))?;
        let texts: Arc<[_]> = ir.texts[..].into();
        let named = program.output_names().zip(program.output_titles()).zip(outputs);
        let outputs = named.map(|((name, title), output)| Distribution {
            name: name.map(String::from),
            title: title.into(),
            chances: chances(output),
            texts: texts.clone(),
        });
        Ok(Odds {
            inputs: program.inputs().map(|(name, value)| (name.into(), value)).collect(),
            given: kept,
            capped: program.code().has_while().then_some(capped),
            outputs: outputs.collect(),
        })
    }
}

/// The exact odds of a program, for one setting of its inputs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Odds {
    #[cfg_attr(feature = "serde", serde(with = "tuple_vec_map"))]
    inputs: Vec<(String, i64)>,
    /// Only for a program with a `given`.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) given: Option<f64>,
    /// Only for a program with a `while`.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) capped: Option<f64>,
    outputs: Vec<Distribution>,
}

impl Odds {
    /// Each input's name and value.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (&str, i64)> {
        self.inputs.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The chance that a trial is kept, which is 1 without a `given`.
    pub fn given(&self) -> f64 {
        self.given.unwrap_or(1.0)
    }

    /// The chance that a trial which is kept has a `while` stop at the iteration cap. It is 0 where
    /// it lies within what is [truncated](Distribution::truncated).
    pub fn capped(&self) -> f64 {
        self.capped.unwrap_or(0.0)
    }

    /// In source order; there is at least one.
    pub fn outputs(&self) -> &[Distribution] {
        &self.outputs
    }
}

/// The chance of each value of one output. A boolean counts as 0 or 1, and a real is rounded to
/// two decimals. For a [text](Distribution::is_text), the mean and the variance are NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Distribution {
    name: Option<String>,
    title: String,
    chances: Chances,
    /// All those of the program.
    texts: Arc<[Arc<str>]>,
}

#[derive(Debug, Clone, PartialEq)]
enum Chances {
    Floats(odds::Distribution<f64>),
    Fractions(odds::Distribution<Fraction>),
}

/// Evaluates one expression on the distribution, whether it holds floats or fractions.
macro_rules! with_distribution {
    ($chances:expr, $name:ident => $value:expr) => {
        match &$chances {
            Chances::Floats($name) => $value,
            Chances::Fractions($name) => $value,
        }
    };
}

impl Distribution {
    /// The output's label, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether the output is a text. Texts are in the order of their first appearance in the source.
    pub fn is_text(&self) -> bool {
        self.kind() == Kind::Text
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        with_distribution!(self.chances, own => unless_text(own.kind, own.mean))
    }

    /// The variance.
    pub fn variance(&self) -> f64 {
        with_distribution!(self.chances, own => unless_text(own.kind, own.variance))
    }

    /// The lowest value, or the first text, that is not [truncated](Distribution::truncated).
    pub fn min(&self) -> Value {
        with_distribution!(self.chances, own => self.value(own.extremes.0))
    }

    /// The highest value, or the last text, that is not [truncated](Distribution::truncated).
    pub fn max(&self) -> Value {
        with_distribution!(self.chances, own => self.value(own.extremes.1))
    }

    /// The chance that is left out of endless tails: at most 1e-15.
    pub fn truncated(&self) -> f64 {
        with_distribution!(self.chances, own => own.truncated)
    }

    /// Each value and its chance, in ascending order, with a relative error under 1e-9. Floats leave
    /// out chances below 1e-280.
    pub fn pmf(&self) -> impl ExactSizeIterator<Item = (Value, f64)> {
        let len = with_distribution!(self.chances, own => own.pmf.len());
        (0..len).map(|at| {
            let (key, chance) =
                with_distribution!(self.chances, own => (own.pmf[at].0, own.pmf[at].1.to_f64()));
            (self.value(key), chance)
        })
    }

    /// Each value and its chance in lowest terms, such as `1/216`, after [`Calculation::fractions`].
    pub fn fractions(&self) -> Option<impl ExactSizeIterator<Item = (Value, String)>> {
        let Chances::Fractions(own) = &self.chances else { return None };
        Some(own.pmf.iter().map(|(key, chance)| (self.value(*key), chance.to_string())))
    }

    /// The label, or else the notation.
    pub fn title(&self) -> &str {
        &self.title
    }

    #[doc(hidden)]
    pub fn kind(&self) -> Kind {
        with_distribution!(self.chances, own => own.kind)
    }

    /// The same chances as floats, with quantiles and the chances of ranges.
    pub fn summary(&self) -> Summary {
        with_distribution!(self.chances, own => Summary::from_odds(own, &self.texts))
    }

    /// The chance of a number in this range as a fraction, after [`Calculation::fractions`].
    #[doc(hidden)]
    pub fn fraction_within(&self, range: RangeInclusive<f64>) -> Option<String> {
        let Chances::Fractions(own) = &self.chances else { return None };
        let is_within = |key| self.value(key).as_f64().is_some_and(|value| range.contains(&value));
        let chances = own.pmf.iter().filter(|(key, _)| is_within(*key));
        let sum = chances.map(|(_, chance)| chance.clone()).reduce(|sum, chance| sum.plus(&chance));
        Some(sum.unwrap_or_else(Fraction::zero).to_string())
    }

    /// The fraction behind each chance, after [`Calculation::fractions`].
    #[cfg(feature = "export")]
    pub(crate) fn exact_chances(&self) -> Option<Vec<Fraction>> {
        let Chances::Fractions(own) = &self.chances else { return None };
        Some(own.pmf.iter().map(|(_, chance)| chance.clone()).collect())
    }

    /// For a text, the place of each value among all the texts of the program.
    #[cfg(feature = "export")]
    pub(crate) fn text_indices(&self) -> Vec<usize> {
        if !self.is_text() {
            return Vec::new();
        }
        with_distribution!(self.chances, own => own.pmf.iter().map(|(key, _)| *key as usize).collect())
    }

    fn value(&self, key: i128) -> Value {
        value_of(self.kind(), key, &self.texts)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Distribution {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut output = serializer.serialize_struct("Distribution", 9)?;
        output.serialize_field("name", &self.name)?;
        output.serialize_field("title", &self.title)?;
        output.serialize_field("type", &self.kind())?;
        let is_number = !self.is_text();
        output.serialize_field("mean", &is_number.then(|| self.mean()))?;
        output.serialize_field("variance", &is_number.then(|| self.variance()))?;
        output.serialize_field("min", &is_number.then(|| self.min()))?;
        output.serialize_field("max", &is_number.then(|| self.max()))?;
        match self.fractions() {
            Some(fractions) => output.serialize_field("pmf", &fractions.collect::<Vec<_>>())?,
            None => output.serialize_field("pmf", &self.pmf().collect::<Vec<_>>())?,
        }
        output.serialize_field("truncated", &self.truncated())?;
        output.end()
    }
}
