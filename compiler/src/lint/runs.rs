//! Sets of whole numbers, stored as their runs: the values of `d4 * 10 + d2` are 11..12, 21..22, ….

use crate::ir::Word;

/// Sorted, and with a gap between each run and the next.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Runs(Vec<(Word, Word)>);

impl Runs {
    /// The runs may come in any order, and overlap.
    pub fn new(runs: impl IntoIterator<Item = (Word, Word)>) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|(low, high)| low <= high).collect();
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let joins = next.0 <= run.1.saturating_add(1);
            if joins {
                run.1 = run.1.max(next.1);
            }
            joins
        });
        Self(runs)
    }

    pub fn of(values: impl IntoIterator<Item = Word>) -> Self {
        Self::new(values.into_iter().map(|value| (value, value)))
    }

    pub fn runs(&self) -> &[(Word, Word)] {
        &self.0
    }

    pub fn values(&self) -> impl Iterator<Item = Word> + Clone {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    /// How many values there are, or else the largest number.
    pub fn len(&self) -> usize {
        let lens = self.0.iter().map(|&(low, high)| high.abs_diff(low).saturating_add(1));
        lens.fold(0, u64::saturating_add).try_into().unwrap_or(usize::MAX)
    }

    /// Each sum of one value from each. `None` if one overflows.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let sums = pairs.map(|(a, b)| Some((a.0.checked_add(b.0)?, a.1.checked_add(b.1)?)));
        Some(Self::new(sums.collect::<Option<Vec<_>>>()?))
    }

    pub fn negated(&self) -> Option<Self> {
        let runs = self.0.iter().map(|(low, high)| Some((high.checked_neg()?, low.checked_neg()?)));
        Some(Self::new(runs.collect::<Option<Vec<_>>>()?))
    }
}
