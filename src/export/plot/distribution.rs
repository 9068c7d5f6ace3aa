//! A panel with the chance of each value: bars for one distribution, and curves for several.
//!
//! A picture must not suggest a chance where there is none. So a bar stands on its own value, and a
//! curve comes down to zero at every value that cannot happen. For `if d2 > 1 then 0 else d2 + 3`:
//!
//! ```text
//! bars                  a curve
//! █                     ●
//! █           █  █       ╲          ●──●
//! █           █  █        ╲________╱
//! 0  1  2  3  4  5      0  1  2  3  4  5
//! ```

use std::collections::BTreeMap;

use dicevm_compiler::text::percent;
use plotters::style::Color;

use super::axis::{Axis, Lattice, STEPS_UP};
use super::cumulative;
use super::frame::Frame;
use super::palette::{FAINT_INK, MAIN, Pen};
use super::panel::{Legend, Mark, Panel, Point, Readout, Side, Swatch};
use crate::export::View;
use crate::export::numbers::{short, short_percent};
use crate::export::rows::{
    Key, ONE, Row, TAIL_CHANCE, key, key_text, range_of, range_text, round_numbers, split_tails,
};

/// If the closest values need more bars than this across the axis, they are added up in ranges,
/// of which there are up to half as many. A narrow frame has fewer.
const MAX_BARS: f64 = 250.0;

/// With no more values than this, the tails are drawn however thin they are.
const MAX_VALUES_WITH_TAILS: usize = 25;

// These are in pixels.
const MIN_BAR_WIDTH: f64 = 2.0;
const MAX_BAR_WIDTH: f64 = 64.0;
const ROOM_FOR_A_LABEL: f64 = 40.0;

pub(super) struct Series<'a> {
    pub name: String,
    /// For the legend.
    pub mean: Option<f64>,
    /// Not empty.
    pub pmf: &'a [Row],
    pub pen: Pen,
}

impl Series<'_> {
    fn key(&self) -> (Swatch, String) {
        let mean = self.mean.map(|mean| format!(" (mean {})", short(mean)));
        (Swatch::Curve(self.pen), format!("{}{}", self.name, mean.unwrap_or_default()))
    }
}

pub(super) type Chances = Vec<(Key, f64)>;

pub(super) fn panel(heading: String, series: &[Series<'_>], view: View, frame: Frame) -> Panel {
    let by_key =
        |one: &Series| one.pmf.iter().map(|(value, chance)| (key(value), *chance)).collect();
    let whole: Vec<Chances> = series.iter().map(by_key).collect();
    let shown = without_tails(&whole);
    let lattice = lattice_of(&shown);
    let mut panel = match view {
        View::AtLeast | View::AtMost => {
            cumulative::panel(heading, series, &whole, lattice, view, frame)
        }
        View::Exactly | View::Summary => exactly(heading, series, &shown, lattice, frame),
    };
    panel.legend = Legend::Keys(series.iter().map(Series::key).collect());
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
    if !frees_room || distinct_values(all).len() <= MAX_VALUES_WITH_TAILS {
        return all.into();
    }
    let is_shown = |row: &(Key, f64)| (middle.first..=middle.last).contains(&row.0);
    all.iter().map(|rows| rows.iter().copied().filter(is_shown).collect()).collect()
}

fn distinct_values(all: &[Chances]) -> Vec<Key> {
    let mut keys: Vec<_> = all.iter().flatten().map(|row| row.0).collect();
    keys.sort();
    keys.dedup();
    keys
}

/// One value, or the values of one range, with their chance.
#[derive(Clone, Copy)]
struct Cell {
    /// Neighbours with nothing impossible between them have consecutive numbers.
    number: Key,
    low: Key,
    high: Key,
    chance: f64,
}

fn exactly(
    heading: String,
    series: &[Series<'_>],
    all: &[Chances],
    values: Lattice,
    frame: Frame,
) -> Panel {
    let range_width = range_width(all, values, frame);
    let width = range_width.unwrap_or(values.with_whole_numbers().step);
    let all: Vec<_> = all.iter().map(|rows| cells(rows, values, width)).collect();
    let highest = all.iter().flatten().map(|cell| cell.chance).fold(0.0, f64::max);
    let (mut y_name, mut notes) = ("chance".into(), Vec::new());
    match range_width.map(|width| format!("chance in each range of {}", key_text(width))) {
        // The panel is too low for such a long name.
        Some(in_range) if frame.is_embedded => notes.push(in_range),
        Some(in_range) => y_name = in_range,
        None => {}
    }
    let y = Axis::of_chances(&y_name, highest, STEPS_UP);
    let (x, marks) = if let [only] = &all[..] {
        bars(only, values, width, frame)
    } else {
        let curves =
            series.iter().zip(&all).map(|(one, cells)| curve(cells, values, width, one.pen));
        let (lines, markers): (Vec<_>, Vec<_>) = curves.unzip();
        let x = values.axis("value", (width as f64).max(values.usual_room()), frame);
        (x, lines.into_iter().chain(markers).collect())
    };
    let readouts = if frame.is_embedded { readouts(series, &all, values) } else { Vec::new() };
    Panel { notes, readouts, ..Panel::new(heading, x, y, marks) }
}

/// One for each value or range, with the chance of it in each series that has one.
fn readouts(series: &[Series<'_>], all: &[Vec<Cell>], values: Lattice) -> Vec<Readout> {
    let mut by_number: BTreeMap<Key, (Cell, Vec<_>)> = BTreeMap::new();
    for (one, cells) in series.iter().zip(all) {
        for cell in cells {
            let (joined, figures) = by_number.entry(cell.number).or_insert((*cell, Vec::new()));
            joined.low = joined.low.min(cell.low);
            joined.high = joined.high.max(cell.high);
            joined.chance = joined.chance.max(cell.chance);
            figures.push((one.name.clone(), percent(cell.chance)));
        }
    }
    let readout = |(cell, figures): (Cell, _)| Readout {
        at: cell.top(values),
        heading: range_text(cell.low, cell.high),
        figures,
    };
    by_number.into_values().map(readout).collect()
}

/// `None` if no two values are so close that one bar would hide the other. Otherwise it is a round
/// multiple of the step, so that every range can hold the same number of values.
fn range_width(all: &[Chances], values: Lattice, frame: Frame) -> Option<Key> {
    let max_bars = frame.fitting(MAX_BARS) as Key;
    let nearest = distinct_values(all).windows(2).map(|pair| pair[1] - pair[0]).min()?;
    let each = round_numbers().find(|each| values.len() / each < max_bars / 2)?;
    ((values.last - values.first) / nearest > max_bars).then_some(values.step * each)
}

fn cells(rows: &[(Key, f64)], values: Lattice, width: Key) -> Vec<Cell> {
    let offset = values.first.rem_euclid(values.step);
    let number = |row: &(Key, f64)| range_of(row.0 - offset, width);
    let cell = |rows: &[(Key, f64)]| Cell {
        number: number(&rows[0]),
        low: rows[0].0,
        high: rows[rows.len() - 1].0,
        chance: rows.iter().map(|row| row.1).sum(),
    };
    rows.chunk_by(|a, b| number(a) == number(b)).map(cell).collect()
}

impl Cell {
    fn top(&self, values: Lattice) -> Point {
        ((values.place(self.low) + values.place(self.high)) / 2.0, self.chance)
    }
}

/// The bar of a range is only as wide as the values that it really holds.
fn bars(cells: &[Cell], values: Lattice, width: Key, frame: Frame) -> (Axis, Vec<Mark>) {
    let x = values.axis("value", (values.step as f64 * 0.75).max(values.usual_room()), frame);
    let pixel = (x.range.end - x.range.start) / frame.data_width();
    // Where whole numbers are skipped, as by `2*d6`, the gaps have to be plain to see.
    let share = if width < values.step && values.step > ONE { 0.4 } else { 0.82 };
    let has_labels = cells
        .windows(2)
        .all(|pair| pair[1].top(values).0 - pair[0].top(values).0 >= ROOM_FOR_A_LABEL * pixel);
    let mut marks = Vec::new();
    for cell in cells {
        let (middle, chance) = cell.top(values);
        let covered = (cell.high - cell.low + values.step) as f64;
        let half = (covered * share).clamp(MIN_BAR_WIDTH * pixel, MAX_BAR_WIDTH * pixel) / 2.0;
        marks
            .push(Mark::Rectangle([(middle - half, chance), (middle + half, 0.0)], MAIN.to_rgba()));
        if has_labels {
            marks.push(Mark::Label(
                (middle, chance),
                Side::Above,
                short_percent(chance),
                FAINT_INK,
            ));
        }
    }
    (x, marks)
}

/// A line that is at zero on each side of every run of possible values, and markers on those values.
fn curve(cells: &[Cell], values: Lattice, width: Key, pen: Pen) -> (Mark, Mark) {
    let top = |cell: &Cell| cell.top(values);
    // The nearest value that cannot happen.
    let gap = width.min(values.step);
    let mut line = Vec::new();
    for run in cells.chunk_by(|a, b| b.number == a.number + 1) {
        line.push((values.place(run[0].low - gap), 0.0));
        line.extend(run.iter().map(top));
        line.push((values.place(run[run.len() - 1].high + gap), 0.0));
    }
    (Mark::Line(line, pen.colour), Mark::markers(cells.iter().map(top).collect(), pen))
}
