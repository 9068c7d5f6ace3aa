//! Panels for a sweep of two inputs or more: a cell for each setting of the first two, coloured by a
//! mean or a chance. Each setting of any other inputs has a panel of its own, on the same scale.

use std::collections::BTreeMap;

use dicevm_compiler::text::{percent, title};
use plotters::style::{Color, WHITE};

use super::axis::{Axis, extremes, labels_that_fit};
use super::frame::Frame;
use super::page::{SMALL_SIZE, text_width};
use super::palette::{CELL_INK, on_scale};
use super::panel::{Legend, Mark, Panel, Readout, Side};
use crate::export::collected::{Collected, SweptOutput};
use crate::export::measure::Measure;
use crate::export::numbers::{in_one_format, short, short_percent};

// These are in pixels.
const ROW_HEIGHT: f64 = 32.0;
const MAX_HEIGHT: f64 = 520.0;
const MIN_ROW_WITH_TEXT: f64 = 17.0;

pub(super) fn panels<'a>(
    sweep: &'a Collected,
    outputs: &'a [&'a SweptOutput],
    frame: Frame,
) -> impl Iterator<Item = Panel> {
    let mut by_other_inputs: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, setting) in sweep.settings.iter().enumerate() {
        by_other_inputs.entry(&setting.values[2..]).or_default().push(index);
    }
    let measures = outputs.iter().flat_map(|output| sweep.measures(output));
    measures.filter(|measure| !measure.is_empty()).flat_map(move |measure| {
        let maps = by_other_inputs.iter().take(super::MAX_PANELS + 1);
        maps.map(|(others, settings)| panel(sweep, &measure, others, settings, frame))
            .collect::<Vec<_>>()
    })
}

fn panel(
    sweep: &Collected,
    measure: &Measure<'_>,
    other_values: &[i64],
    settings: &[usize],
    frame: Frame,
) -> Panel {
    let [columns, rows] = [0, 1].map(|input| sweep.values_of_input(input));
    let height = (ROW_HEIGHT * rows.len() as f64).min(MAX_HEIGHT);
    let (cell_width, cell_height) =
        (frame.data_width() / columns.len() as f64, height / rows.len() as f64);

    let (least, most) = extremes(measure.values());
    // Values that differ only by rounding get one colour. A mean of 0 is a sum of larger terms, so its
    // error does not shrink with it.
    let size = if matches!(measure, Measure::Mean { .. }) { most.abs().max(1.0) } else { most };
    let is_flat = most - least <= size * 1e-9;
    let mean = in_one_format(measure.values(), 1);
    let text = |value: f64| match measure {
        Measure::Mean { .. } => mean(value),
        Measure::Chance { .. } => short_percent(value),
    };
    let widest =
        measure.values().map(|value| text_width(&text(value), SMALL_SIZE)).fold(0.0, f64::max);
    let has_texts = cell_height >= MIN_ROW_WITH_TEXT && widest + 4.0 <= cell_width;
    // Large cells have a hairline between them. Small ones overlap, or their seams would show.
    let gap = if cell_width.min(cell_height) >= 8.0 { 0.5 } else { -0.4 };
    let (half_width, half_height) = (0.5 - gap / cell_width, 0.5 - gap / cell_height);

    let (mut marks, mut readouts) = (Vec::new(), Vec::new());
    for &setting in settings {
        let Some(value) = measure.value(setting) else { continue };
        let values = &sweep.settings[setting].values;
        let x = columns.partition_point(|&column| column < values[0]) as f64;
        let y = rows.partition_point(|&row| row < values[1]) as f64;
        let place = if is_flat { 0.5 } else { (value - least) / (most - least) };
        let corners = [(x - half_width, y + half_height), (x + half_width, y - half_height)];
        marks.push(Mark::Rectangle(corners, on_scale(place).to_rgba()));
        let ink = if place < 0.55 { WHITE } else { CELL_INK };
        marks.extend(has_texts.then(|| Mark::Label((x, y), Side::Over, text(value), ink)));
        if frame.is_embedded {
            let figures = Vec::from_iter(measure.figure(setting));
            readouts.push(Readout { at: (x, y), heading: sweep.describe(0, values), figures });
        }
    }

    let labels = |values: &[i64]| values.iter().map(i64::to_string).collect::<Vec<_>>();
    let fitting = labels_that_fit(labels(&columns).iter().map(String::as_str), frame);
    let x = Axis::of_categories(
        &title(&sweep.swept[0]),
        labels(&columns),
        columns.len().div_ceil(fitting),
    );
    let row_step = (MIN_ROW_WITH_TEXT / cell_height).ceil() as usize;
    let y = Axis::of_categories(&title(&sweep.swept[1]), labels(&rows), row_step);
    let (mut heading, end): (_, fn(f64) -> String) = match measure {
        Measure::Mean { .. } => (measure.heading(), short),
        Measure::Chance { title, .. } => (format!("chance of {title}"), percent),
    };
    if !other_values.is_empty() {
        heading += &format!(", with {}", sweep.describe(2, other_values));
    }
    Panel {
        notes: Vec::from_iter(measure.accuracy()),
        legend: Legend::Scale(end(least), end(most)),
        height: Some(height),
        readouts,
        ..Panel::new(heading, x, y, marks)
    }
}
