//! A panel with the chance of each value: bars for one distribution, and curves for several.
//!
//! A picture must not suggest a chance where there is none. So a bar stands on its own value, and a
//! curve comes down to zero at every value that cannot happen. For `if d2 > 1 then 0 else d2 + 3`:
//!
//! ```text
//! bars                    a curve
//! █                       ●
//! █           █  █         ╲          ●──●
//! 0  1  2  3  4  5        0  ‾‾‾‾‾‾‾ 4  5
//! ```

use dicevm_compiler::text::percent;
use plotters::style::Color;

use super::axis::{Axis, Lattice};
use super::palette::{FAINT_INK, MAIN, Pen};
use super::panel::{Legend, Mark, Panel, Point, Side, Swatch, USUAL_WIDTH};
use crate::export::View;
use crate::export::numbers::short_percent;
use crate::export::rows::{Key, ONE, Row, TAIL_CHANCE, key, key_text, round_numbers, split_tails};

/// With more distinct values than this, neighbours are added up in ranges.
const MAX_VALUES: usize = 250;
const MAX_RANGES: Key = 125;

/// With no more values than this, the tails are drawn however thin they are.
const MAX_VALUES_WITH_TAILS: usize = 25;

/// A curve of "at least" or "at most" is read off at no more places than this.
const MAX_CURVE_POINTS: Key = 750;

// These are in pixels.
const MIN_BAR_WIDTH: f64 = 2.0;
const MAX_BAR_WIDTH: f64 = 64.0;
const ROOM_FOR_A_LABEL: f64 = 40.0;

pub(super) struct Series<'a> {
    pub label: String,
    /// Not empty.
    pub pmf: &'a [Row],
    pub pen: Pen,
}

type Chances = Vec<(Key, f64)>;

pub(super) fn panel(heading: String, series: &[Series<'_>], view: View) -> Panel {
    let by_key =
        |one: &Series| one.pmf.iter().map(|(value, chance)| (key(value), *chance)).collect();
    let whole: Vec<Chances> = series.iter().map(by_key).collect();
    let shown = without_tails(&whole);
    let lattice = lattice_of(&shown);
    let mut panel = match view {
        View::AtLeast | View::AtMost => cumulative(heading, series, &whole, lattice, view),
        View::Exactly | View::Summary => exactly(heading, series, shown.clone(), lattice),
    };
    let keys = series.iter().map(|one| (Swatch::Curve(one.pen), one.label.clone()));
    panel.legend = Legend::Keys(keys.collect());
    if shown != whole {
        panel
            .notes
            .push(format!("far tails, of under {} each, are not drawn", percent(TAIL_CHANCE)));
    }
    panel
}

fn lattice_of(all: &[Chances]) -> Lattice {
    Lattice::through(all.iter().flatten().map(|row| row.0))
}

/// Leaves out the values that lie in the tails of them all, if that frees enough of the axis.
fn without_tails(all: &[Chances]) -> Vec<Chances> {
    let middles: Vec<Chances> = all.iter().map(|rows| split_tails(rows)[1].into()).collect();
    let (whole, middle) = (lattice_of(all), lattice_of(&middles));
    let frees_room = 10 * (middle.last - middle.first) < 9 * (whole.last - whole.first);
    if !frees_room || distinct_values(all) <= MAX_VALUES_WITH_TAILS {
        return all.into();
    }
    let is_shown = |row: &(Key, f64)| (middle.first..=middle.last).contains(&row.0);
    all.iter().map(|rows| rows.iter().copied().filter(is_shown).collect()).collect()
}

fn distinct_values(all: &[Chances]) -> usize {
    let mut keys: Vec<_> = all.iter().flatten().map(|row| row.0).collect();
    keys.sort();
    keys.dedup();
    keys.len()
}

fn exactly(
    heading: String,
    series: &[Series<'_>],
    mut all: Vec<Chances>,
    values: Lattice,
) -> Panel {
    let width = (distinct_values(&all) > MAX_VALUES).then(|| range_width(values));
    let mut y_name = "chance".to_owned();
    // How far apart two neighbours are, where nothing between them is impossible.
    let mut step = values.with_whole_numbers().step;
    if let Some(width) = width {
        all = all.iter().map(|rows| in_ranges(rows, values, width)).collect();
        y_name += &format!(" in each range of {}", key_text(width));
        step = width;
    }
    let highest = all.iter().flatten().map(|row| row.1).fold(0.0, f64::max);
    let spacing = width.unwrap_or(values.step) as f64;
    let [only] = &all[..] else {
        let x = values.axis("value", (step as f64).max(values.usual_room()));
        let curves = series.iter().zip(&all).map(|(one, rows)| curve(rows, values, step, one.pen));
        let (lines, markers): (Vec<_>, Vec<_>) = curves.unzip();
        let marks = lines.into_iter().chain(markers).collect();
        return Panel::new(heading, x, Axis::of_chances(&y_name, highest), marks);
    };

    let x = values.axis("value", (spacing * 0.75).max(values.usual_room() / 2.0));
    let pixel = (x.range.end - x.range.start) / USUAL_WIDTH;
    // Where whole numbers are skipped, as by `2*d6`, the gaps have to be plain to see.
    let share = if step as f64 == spacing || values.step < ONE { 0.82 } else { 0.4 };
    let half_width = (spacing * share).clamp(MIN_BAR_WIDTH * pixel, MAX_BAR_WIDTH * pixel) / 2.0;
    let nearest = only.windows(2).map(|pair| pair[1].0 - pair[0].0).min().unwrap_or(Key::MAX);
    let has_labels = nearest as f64 / pixel >= ROOM_FOR_A_LABEL;
    let mut marks = Vec::new();
    for &(key, chance) in only {
        let at = values.place(key);
        marks.push(Mark::Rectangle(
            [(at - half_width, chance), (at + half_width, 0.0)],
            MAIN.to_rgba(),
        ));
        marks.extend(
            has_labels
                .then(|| Mark::Label((at, chance), Side::Above, short_percent(chance), FAINT_INK)),
        );
    }
    Panel::new(heading, x, Axis::of_chances(&y_name, highest), marks)
}

/// A round multiple of the step, so that every range can hold the same number of values.
fn range_width(values: Lattice) -> Key {
    values.step
        * round_numbers().find(|each| values.len() / each < MAX_RANGES).unwrap_or(values.len())
}

/// The chance of each range, at its middle. As in the text, a range ends on a multiple of its width.
fn in_ranges(rows: &[(Key, f64)], values: Lattice, width: Key) -> Chances {
    let offset = values.first.rem_euclid(values.step);
    let end_of = |key: Key| ((key - offset - 1).div_euclid(width) + 1) * width + offset;
    let ranges = rows.chunk_by(|a, b| end_of(a.0) == end_of(b.0));
    let middle = |key| end_of(key) - (width - values.step) / 2;
    ranges.map(|rows| (middle(rows[0].0), rows.iter().map(|row| row.1).sum())).collect()
}

/// A line that is at zero on each side of every run of possible values, and markers on those values.
fn curve(rows: &[(Key, f64)], values: Lattice, step: Key, pen: Pen) -> (Mark, Mark) {
    let point = |&(key, chance): &(Key, f64)| (values.place(key), chance);
    let mut line = Vec::new();
    for run in rows.chunk_by(|a, b| b.0 - a.0 == step) {
        line.push(point(&(run[0].0 - step, 0.0)));
        line.extend(run.iter().map(point));
        line.push(point(&(run[run.len() - 1].0 + step, 0.0)));
    }
    (Mark::Line(line, pen.colour), Mark::markers(rows.iter().map(point).collect(), pen))
}

/// Curves of "at least" or "at most". They are level across values that cannot happen.
fn cumulative(
    heading: String,
    series: &[Series<'_>],
    all: &[Chances],
    values: Lattice,
    view: View,
) -> Panel {
    let fine = values.with_whole_numbers();
    let count = fine.len().min(MAX_CURVE_POINTS);
    let bound = |index: Key| fine.first + index * (fine.len() - 1) / (count - 1).max(1) * fine.step;
    let (mut lines, mut markers) = (Vec::new(), Vec::new());
    for (one, rows) in series.iter().zip(all) {
        let mut sums: Vec<_> = rows.iter().map(|row| row.1).collect();
        view.accumulate(&mut sums, |a, b| a + b);
        let point = |bound: Key| -> Point {
            let row = match view {
                View::AtMost => rows.partition_point(|row| row.0 <= bound).checked_sub(1),
                _ => Some(rows.partition_point(|row| row.0 < bound)),
            };
            (values.place(bound), row.and_then(|row| sums.get(row)).copied().unwrap_or(0.0))
        };
        lines.push(Mark::Line((0..count).map(bound).map(point).collect(), one.pen.colour));
        let possible =
            rows.iter().map(|row| row.0).filter(|key| (values.first..=values.last).contains(key));
        markers.push(Mark::markers(possible.map(point).collect(), one.pen));
    }
    lines.append(&mut markers);
    let y = Axis::of_chances(&format!("chance of {} the value", view.words()), 1.0);
    Panel::new(heading, values.axis("value", values.usual_room()), y, lines)
}
