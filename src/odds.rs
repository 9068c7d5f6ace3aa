//! Exact odds.

use std::sync::atomic::AtomicBool;

use dicevm_odds::{self as odds, Fraction, Request, Weight};
use dicevm_vm::Kind;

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

    /// Works in fractions and not floats. A roll with an endless tail is then an error.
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
    pub fn run(&self) -> Result<Odds, Error> {
        let outputs = if self.fractions {
            self.outputs(Chances::Fractions)?
        } else {
            self.outputs(Chances::Floats)?
        };
        Ok(Odds {
            inputs: self.program.inputs().map(|(name, value)| (name.into(), value)).collect(),
            outputs,
        })
    }

    fn outputs<W: Weight>(
        &self,
        chances: fn(odds::Distribution<W>) -> Chances,
    ) -> Result<Vec<Distribution>, Error> {
        let request = Request {
            ir: &self.program.compilation()?.analysis.ir,
            inputs: &self.program.inputs,
            budget: (odds::DEFAULT_BUDGET as f64 * self.effort) as u64,
            cancel: self.cancel,
        };
        let outputs =
            request.outputs().map_err(|refusal| self.program.error(refusal.diagnostic()))?;
        let named = self.program.output_names().zip(self.program.output_titles()).zip(outputs);
        Ok(named
            .map(|((name, title), output)| Distribution {
                name: name.map(String::from),
                title: title.into(),
                chances: chances(output),
            })
            .collect())
    }
}

/// The exact odds of a program, for one setting of its inputs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Odds {
    #[cfg_attr(feature = "serde", serde(with = "tuple_vec_map"))]
    inputs: Vec<(String, i64)>,
    outputs: Vec<Distribution>,
}

impl Odds {
    /// Each input's name and value.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (&str, i64)> {
        self.inputs.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// In source order; there is at least one.
    pub fn outputs(&self) -> &[Distribution] {
        &self.outputs
    }
}

/// The chance of each value of one output. A boolean counts as 0 or 1, and a real is rounded to
/// two decimals.
#[derive(Debug, Clone, PartialEq)]
pub struct Distribution {
    name: Option<String>,
    title: String,
    chances: Chances,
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

    /// The mean.
    pub fn mean(&self) -> f64 {
        with_distribution!(self.chances, own => own.mean)
    }

    /// The variance.
    pub fn variance(&self) -> f64 {
        with_distribution!(self.chances, own => own.variance)
    }

    /// The lowest value that is not [truncated](Distribution::truncated).
    pub fn min(&self) -> Value {
        with_distribution!(self.chances, own => own.kind.number(own.extremes.0))
    }

    /// The highest value that is not [truncated](Distribution::truncated).
    pub fn max(&self) -> Value {
        with_distribution!(self.chances, own => own.kind.number(own.extremes.1))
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
            (self.kind().number(key), chance)
        })
    }

    /// Each value and its chance in lowest terms, such as `1/216`, after [`Calculation::fractions`].
    pub fn fractions(&self) -> Option<impl ExactSizeIterator<Item = (Value, String)>> {
        let Chances::Fractions(own) = &self.chances else { return None };
        Some(own.pmf.iter().map(|(key, chance)| (own.kind.number(*key), chance.to_string())))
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
        with_distribution!(self.chances, own => Summary::from_odds(own))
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
        output.serialize_field("mean", &self.mean())?;
        output.serialize_field("variance", &self.variance())?;
        output.serialize_field("min", &self.min())?;
        output.serialize_field("max", &self.max())?;
        match self.fractions() {
            Some(fractions) => output.serialize_field("pmf", &fractions.collect::<Vec<_>>())?,
            None => output.serialize_field("pmf", &self.pmf().collect::<Vec<_>>())?,
        }
        output.serialize_field("truncated", &self.truncated())?;
        output.end()
    }
}
