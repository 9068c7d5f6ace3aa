//! A panel with curves of "at least" or "at most". They are level across values that cannot happen.

use dicevm_compiler::text::percent;

use super::axis::{Axis, Lattice, STEPS_UP};
use super::distribution::{Chances, Series};
use super::frame::Frame;
use super::panel::{Mark, Panel, Point, Readout};
use crate::export::View;
use crate::export::rows::{Key, key_text};

/// A curve is read off at no more places than this.
const MAX_CURVE_POINTS: Key = 750;

pub(super) fn panel(
    heading: String,
    series: &[Series<'_>],
    all: &[Chances],
    values: Lattice,
    view: View,
    frame: Frame,
) -> Panel {
    let bounds = bounds(values);
    let (mut curves, mut markers) = (Vec::new(), Vec::new());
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
        curves.push(bounds.iter().copied().map(point).collect());
        let possible =
            rows.iter().map(|row| row.0).filter(|key| (values.first..=values.last).contains(key));
        markers.push(Mark::markers(possible.map(point).collect(), one.pen));
    }
    let readouts =
        if frame.is_embedded { readouts(series, &curves, &bounds, view) } else { Vec::new() };
    let lines =
        curves.into_iter().zip(series).map(|(curve, one)| Mark::Line(curve, one.pen.colour));
    let y = Axis::of_chances(&format!("chance of {} the value", view.words()), 1.0, STEPS_UP);
    let x = values.axis("value", values.usual_room(), frame);
    Panel { readouts, ..Panel::new(heading, x, y, lines.chain(markers).collect()) }
}

/// The values at which the curves are read off.
fn bounds(values: Lattice) -> Vec<Key> {
    let fine = values.with_whole_numbers();
    let count = fine.len().min(MAX_CURVE_POINTS);
    let bound = |index: Key| fine.first + index * (fine.len() - 1) / (count - 1).max(1) * fine.step;
    (0..count).map(bound).collect()
}

/// One for each bound, on the highest curve there.
fn readouts(
    series: &[Series<'_>],
    curves: &[Vec<Point>],
    bounds: &[Key],
    view: View,
) -> Vec<Readout> {
    let readout = |(index, &bound): (usize, &Key)| {
        let chances = curves.iter().map(|curve| curve[index].1);
        Readout {
            at: (curves[0][index].0, chances.clone().fold(0.0, f64::max)),
            heading: format!("{} {}", view.words(), key_text(bound)),
            figures: series.iter().map(|one| one.name.clone()).zip(chances.map(percent)).collect(),
        }
    };
    bounds.iter().enumerate().map(readout).collect()
}
