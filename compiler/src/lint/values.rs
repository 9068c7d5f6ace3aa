//! The values that a die may have at some point in its term.

use crate::ir::{Band, Die};

/// A set that holds every value that the die can have, and perhaps others.
#[derive(Clone)]
pub(super) enum Values {
    /// From the first to the last.
    Between(i64, i64),
    /// In ascending order, each once.
    Listed(Vec<i64>),
}

/// These stand for "no bound". They leave room to count the values between them.
pub(super) const FAR_BELOW: i64 = i64::MIN / 2;
pub(super) const FAR_ABOVE: i64 = i64::MAX / 2;

impl Values {
    pub const ANY: Self = Self::Between(FAR_BELOW, FAR_ABOVE);

    /// `None` if the sides are rolled, or the faces are too large to reason about.
    pub fn of(die: &Die) -> Option<Self> {
        if let Die::Numbered(sides) = die {
            return Some(Self::Between(1, sides.constant()?));
        }
        let mut values = die.listed_values()?;
        values.dedup();
        let moderate = values.iter().all(|value| value.unsigned_abs() < 1 << 60);
        moderate.then_some(Self::Listed(values))
    }

    /// The lowest and the highest.
    pub fn ends(&self) -> (i64, i64) {
        match self {
            Self::Between(low, high) => (*low, *high),
            Self::Listed(values) => (values[0], values[values.len() - 1]),
        }
    }

    pub fn count_in(&self, band: Band) -> u64 {
        match self {
            Self::Between(low, high) => band.count_within(*low, *high),
            Self::Listed(values) => {
                values.iter().filter(|&&value| band.contains(value)).count() as u64
            }
        }
    }

    pub fn len(&self) -> u64 {
        self.count_in(Band::ALL)
    }

    pub fn all_in(&self, band: Band) -> bool {
        self.count_in(band) == self.len()
    }

    pub fn none_in(&self, band: Band) -> bool {
        self.count_in(band) == 0
    }

    /// Stretched to take in these too.
    pub fn spanning(&self, (low, high): (i64, i64)) -> Self {
        let (own_low, own_high) = self.ends();
        Self::Between(own_low.min(low), own_high.max(high))
    }

    /// After any number of values from `low` to `high` have been added to each.
    pub fn plus_many(&self, (low, high): (i64, i64)) -> Self {
        let (own_low, own_high) = self.ends();
        let lowest = if low < 0 { FAR_BELOW } else { own_low };
        self.spanning((lowest, if high > 0 { FAR_ABOVE } else { own_high }))
    }
}
