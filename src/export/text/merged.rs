//! The rows of a table that some distributions of numbers share.
//!
//! Each value has a row of its own, unless there are more than 50. Then each tail becomes one row,
//! and if the middle is still too long it is cut into ranges of a round width. `d100` has no tails,
//! and its 100 values become 20 rows: `1 to 5`, `6 to 10` and so on.

use std::io::{self, Write};

use crate::export::View;
use crate::export::chance::ALMOST_CERTAIN;
use crate::export::rows::{
    Key, Row, key, key_text, range_of, range_text, round_numbers, split_tails,
};

pub(super) const MAX_ROWS: usize = 50;

/// The most ranges that the middle is cut into.
const MAX_RANGES: usize = 30;

/// The lowest and the highest value of each row, in ascending order.
pub(super) struct MergedRows(Vec<(Key, Key)>);

impl MergedRows {
    pub fn new(pmfs: &[&[Row]], keeps_all: bool) -> Self {
        let values = mixture(pmfs);
        let each_alone = |values| <[_]>::chunks(values, 1).collect::<Vec<_>>();
        let rows = if keeps_all || values.len() <= MAX_ROWS {
            each_alone(&values)
        } else {
            let [low, middle, high] = split_tails(&values);
            let middle = if middle.len() <= MAX_ROWS { each_alone(middle) } else { ranges(middle) };
            [vec![low], middle, vec![high]].concat()
        };
        Self(rows.iter().filter_map(|row| Some((row.first()?.0, row.last()?.0))).collect())
    }

    /// Says so if a view's labels skip some values. In the other views, a label shows its range.
    pub fn write_note(&self, view: View, out: &mut dyn Write) -> io::Result<()> {
        let is_merged = self.0.iter().any(|(first, last)| first != last);
        if is_merged && matches!(view, View::AtLeast | View::AtMost) {
            writeln!(out, "  there are too many values for each to have a row")?;
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// In the views that add chances up, a range stands for one of its ends.
    pub fn labels(&self, view: View) -> impl Iterator<Item = String> {
        self.0.iter().map(move |&(first, last)| match view {
            View::AtMost => key_text(last),
            View::AtLeast => key_text(first),
            View::Exactly | View::Summary => range_text(first, last),
        })
    }

    /// What a view shows in each row. It is `None` where that cannot happen.
    pub fn chances(&self, pmf: &[Row], view: View) -> Vec<Option<f64>> {
        let sums = self.gather(pmf, pmf.iter().map(|row| row.1), view, |a, b| a + b);
        let (Some((least, _)), Some((most, _))) = (pmf.first(), pmf.last()) else { return sums };
        let (least, most) = (key(least), key(most));
        let shown = sums.into_iter().zip(&self.0).map(|(sum, &(first, last))| {
            let has_all_below = view == View::AtMost || first <= least;
            let has_all_above = view == View::AtLeast || last >= most;
            Some(if has_all_below && has_all_above { 1.0 } else { sum?.min(ALMOST_CERTAIN) })
        });
        shown.collect()
    }

    /// As [`MergedRows::chances`], for chances of any type: one for each value of `pmf`.
    pub fn gather<T: Clone>(
        &self,
        pmf: &[Row],
        chances: impl Iterator<Item = T>,
        view: View,
        add: impl Fn(&T, &T) -> T,
    ) -> Vec<Option<T>> {
        let add = |a: &Option<T>, b: &Option<T>| match (a, b) {
            (Some(a), Some(b)) => Some(add(a, b)),
            _ => a.clone().or_else(|| b.clone()),
        };
        let mut sums = vec![None; self.len()];
        for ((value, _), chance) in pmf.iter().zip(chances) {
            let row = self.0.partition_point(|&(_, last)| last < key(value));
            sums[row] = add(&sums[row], &Some(chance));
        }
        view.accumulate(&mut sums, add);
        sums
    }
}

/// Every value that any of them has, with its mean chance.
fn mixture(pmfs: &[&[Row]]) -> Vec<(Key, f64)> {
    let rows = pmfs.iter().copied().flatten();
    let mut all: Vec<_> =
        rows.map(|(value, chance)| (key(value), chance / pmfs.len() as f64)).collect();
    all.sort_by_key(|row| row.0);
    let same_values = all.chunk_by(|a, b| a.0 == b.0);
    same_values.map(|same| (same[0].0, same.iter().map(|row| row.1).sum())).collect()
}

/// The narrowest ranges of which few enough have any values. So a gap before an outlier costs no rows.
fn ranges(values: &[(Key, f64)]) -> Vec<&[(Key, f64)]> {
    let cut = |width| values.chunk_by(move |a, b| range_of(a.0, width) == range_of(b.0, width));
    let fitting = round_numbers().map(cut).find(|ranges| ranges.clone().nth(MAX_RANGES).is_none());
    fitting.map_or_else(|| vec![values], Iterator::collect)
}
