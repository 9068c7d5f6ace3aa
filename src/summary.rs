//! One view of a distribution, whether it was simulated or worked out exactly.

use std::sync::Arc;

use dicevm_odds::{self as odds, Weight};
use dicevm_vm::{Kind, Value};

use crate::Histogram;

/// The mean of many trials is within this many standard errors of the true mean 95% of the time.
pub(crate) const STANDARD_ERRORS_FOR_95_PERCENT: f64 = 1.96;

/// A sum of chances may fall short of its true value by this much through rounding.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// The chances of one output's values, and the statistics that follow from them.
///
/// [`Histogram::summary`](crate::Histogram::summary) and
/// [`Distribution::summary`](crate::Distribution::summary) both give one, so the same code can read
/// a simulation and exact odds. A boolean counts as 0 or 1, and a real is rounded to two decimals.
/// A [text](Summary::is_text) has only its chances.
///
/// ```
/// use dicevm::Value;
///
/// let program = dicevm::compile("2d6")?;
/// let exact = program.odds().run()?.outputs()[0].summary();
/// assert_eq!(exact.quantile(0.5), Some(Value::Integer(7)));
/// assert!((exact.at_least(10.0) - 6.0 / 36.0).abs() < 1e-12);
/// assert!((exact.at_most(3.0) - 3.0 / 36.0).abs() < 1e-12);
/// assert_eq!(exact.margin_of_error(), None);
///
/// let simulated = program.simulation().seed(7).run(10_000)?.outputs()[0].summary();
/// let margin = simulated.margin_of_error().unwrap();
/// assert!((0.046..0.049).contains(&margin)); // 1.96 × 2.415 / √10,000
/// assert!((simulated.mean() - 7.0).abs() < 2.0 * margin);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    kind: Kind,
    mean: f64,
    variance: f64,
    extremes: Option<(Value, Value)>,
    pmf: Vec<(Value, f64)>,
    bin_width: Option<Value>,
    truncated: f64,
    trials: Option<u64>,
}

impl Histogram {
    /// The counts as chances, with quantiles, the chances of ranges and the margin of error.
    pub fn summary(&self) -> Summary {
        let trials: u64 = self.counts().map(|(_, count)| count).sum();
        Summary {
            kind: self.kind(),
            mean: self.mean(),
            variance: self.variance(),
            extremes: self.min().zip(self.max()),
            pmf: self
                .counts()
                .map(|(value, count)| (value, count as f64 / trials as f64))
                .collect(),
            bin_width: self.bin_width(),
            truncated: 0.0,
            trials: Some(trials),
        }
    }
}

impl Summary {
    /// For the language server, which works out the odds of single expressions.
    #[doc(hidden)]
    pub fn from_odds<W: Weight>(odds: &odds::Distribution<W>, texts: &[Arc<str>]) -> Self {
        let (kind, (min, max)) = (odds.kind, odds.extremes);
        let pmf =
            odds.pmf.iter().map(|(key, weight)| (value_of(kind, *key, texts), weight.to_f64()));
        Self {
            kind,
            mean: unless_text(kind, odds.mean),
            variance: unless_text(kind, odds.variance),
            extremes: (kind != Kind::Text).then(|| (kind.number(min), kind.number(max))),
            pmf: pmf.collect(),
            bin_width: None,
            truncated: odds.truncated,
            trials: None,
        }
    }

    #[doc(hidden)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the output is true or false, which count as 1 and 0.
    pub fn is_boolean(&self) -> bool {
        self.kind == Kind::Boolean
    }

    /// Whether the output is a text. Texts have no order and no sum, so its mean and its variance are
    /// NaN, and it has no extremes, quantiles or margin of error.
    pub fn is_text(&self) -> bool {
        self.kind == Kind::Text
    }

    /// How many trials were counted, or `None` for exact odds.
    pub fn trials(&self) -> Option<u64> {
        self.trials
    }

    /// The mean, which for a boolean is the chance of true. It is NaN if there were no trials.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The variance. For a simulation, the divisor is the number of trials.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// The square root of the variance.
    pub fn standard_deviation(&self) -> f64 {
        self.variance.sqrt()
    }

    /// Half the width of the 95% confidence interval of a simulated mean. It is `None` for exact
    /// odds, and for fewer than two trials.
    pub fn margin_of_error(&self) -> Option<f64> {
        let trials = self.trials.filter(|&trials| trials >= 2 && !self.is_text())?;
        Some(STANDARD_ERRORS_FOR_95_PERCENT * (self.variance / (trials - 1) as f64).sqrt())
    }

    /// The lowest value that is not [truncated](Summary::truncated), unless there were no trials.
    pub fn min(&self) -> Option<Value> {
        self.extremes.as_ref().map(|(min, _)| min.clone())
    }

    /// The highest value that is not [truncated](Summary::truncated), unless there were no trials.
    pub fn max(&self) -> Option<Value> {
        self.extremes.as_ref().map(|(_, max)| max.clone())
    }

    /// Each value and its chance, in ascending order, or for texts in source order. For a simulation, a
    /// chance is a share of the trials.
    pub fn pmf(&self) -> &[(Value, f64)] {
        &self.pmf
    }

    /// If a simulation saw over a million distinct values, it counted them in bins this wide. The
    /// chances and the quantiles then treat each value as the low end of its bin.
    pub fn bin_width(&self) -> Option<Value> {
        self.bin_width.clone()
    }

    /// The chance that exact odds leave out of endless tails: at most 1e-15.
    pub fn truncated(&self) -> f64 {
        self.truncated
    }

    /// The lowest value at or below which this share of the results lies, so 0.5 gives the median.
    /// It is `None` if there were no trials, or if the share is not from 0 to 1.
    pub fn quantile(&self, share: f64) -> Option<Value> {
        if self.is_text() || !(0.0..=1.0).contains(&share) {
            return None;
        }
        // For a share of 1, the tolerance would stop the search short of a thin tail's end.
        if share < 1.0 {
            let mut so_far = 0.0;
            for (value, chance) in &self.pmf {
                so_far += chance;
                if so_far >= share - ROUNDING_TOLERANCE {
                    return Some(value.clone());
                }
            }
        }
        self.pmf.last().map(|(value, _)| value.clone())
    }

    /// The chance of a result that is `bound` or higher. It is NaN if there were no trials.
    pub fn at_least(&self, bound: f64) -> f64 {
        self.chance_that(|number| number >= bound)
    }

    /// The chance of a result that is `bound` or lower. It is NaN if there were no trials.
    pub fn at_most(&self, bound: f64) -> f64 {
        self.chance_that(|number| number <= bound)
    }

    /// Adds up the chances that pass. Taking the others from 1 would lose a thin tail to rounding.
    fn chance_that(&self, passes: impl Fn(f64) -> bool) -> f64 {
        if self.trials == Some(0) {
            return f64::NAN;
        }
        let is_passing = |(value, _): &&(Value, f64)| value.as_f64().is_some_and(&passes);
        // Rounding must not leave a certain result just short of 1.
        if self.truncated == 0.0 && self.pmf.iter().all(|row| is_passing(&row)) {
            return 1.0;
        }
        self.pmf.iter().filter(is_passing).fold(0.0, |sum, (_, chance)| sum + chance).min(1.0)
    }
}

/// The value that is counted under a key. `texts` are all those of the program.
pub(crate) fn value_of(kind: Kind, key: i128, texts: &[Arc<str>]) -> Value {
    match kind {
        Kind::Text => Value::Text(texts[key as usize].clone()),
        Kind::Integer | Kind::Real | Kind::Boolean => kind.number(key),
    }
}

/// A mean or a variance, which texts do not have.
pub(crate) fn unless_text(kind: Kind, moment: f64) -> f64 {
    if kind == Kind::Text { f64::NAN } else { moment }
}
