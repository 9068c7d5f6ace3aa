//! What a sweep's table has a column for, and its plot a curve or a heat map.

use super::chance::Chance;
use super::numbers::{widest_margin, with_margin};
use super::statistics::Statistics;

/// One figure that every setting has.
pub(super) enum Measure<'a> {
    Mean {
        title: &'a str,
        statistics: &'a [Option<Statistics>],
    },
    /// It is `None` where there were no trials.
    Chance {
        title: String,
        chances: Vec<Option<Chance>>,
    },
}

impl Measure<'_> {
    /// That of its output, and for a text the text too.
    pub fn title(&self) -> &str {
        match self {
            Self::Mean { title, .. } => title,
            Self::Chance { title, .. } => title,
        }
    }

    /// What to call it.
    pub fn heading(&self) -> String {
        match self {
            Self::Mean { title, .. } => format!("mean of {title}"),
            Self::Chance { title, .. } => title.clone(),
        }
    }

    /// `None` if the setting had no trials.
    pub fn value(&self, setting: usize) -> Option<f64> {
        match self {
            Self::Mean { statistics, .. } => statistics[setting].as_ref().map(|own| own.mean),
            Self::Chance { chances, .. } => chances[setting].map(|chance| chance.value),
        }
    }

    /// The heading, and the value as a text.
    pub fn figure(&self, setting: usize) -> Option<(String, String)> {
        let text = match self {
            Self::Mean { statistics, .. } => {
                statistics[setting].as_ref().map(|own| with_margin(own.mean, own.margin))
            }
            Self::Chance { chances, .. } => chances[setting].map(Chance::percent),
        };
        Some((self.heading(), text?))
    }

    /// Whether no setting had any trials.
    pub fn is_empty(&self) -> bool {
        self.values().next().is_none()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        let settings = match self {
            Self::Mean { statistics, .. } => statistics.len(),
            Self::Chance { chances, .. } => chances.len(),
        };
        (0..settings).filter_map(|setting| self.value(setting))
    }

    /// Such as `each within ± 0.098 (95% interval)`, if it was simulated.
    pub fn accuracy(&self) -> Option<String> {
        match self {
            Self::Mean { statistics, .. } => {
                widest_margin(statistics.iter().flatten().filter_map(|own| own.margin), "")
            }
            Self::Chance { chances, .. } => Chance::accuracy(chances.iter().flatten().copied()),
        }
    }
}
