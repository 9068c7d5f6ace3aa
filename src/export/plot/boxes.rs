//! A panel that sums up each of some numbers as a box of percentiles, with its median and its mean.

use dicevm_compiler::text::shortened;
use plotters::style::Color;

use super::axis::{Axis, extremes};
use super::frame::Frame;
use super::names;
use super::palette::{ACCENT, INK, MAIN, Pen, Shape};
use super::panel::{Legend, Mark, Panel, Side, Swatch};
use super::trend::BANDS;
use crate::export::numbers::short;
use crate::export::results::Output;
use crate::export::statistics::Statistics;

/// In pixels.
const ROW_HEIGHT: f64 = 44.0;

pub(super) fn panel(outputs: &[&Output], frame: Frame) -> Panel {
    let mean_pen = Pen { colour: ACCENT, shape: Shape::Diamond };
    let rows = outputs.iter().filter_map(|output| {
        Some((
            shortened(&output.short_title(), frame.max_label_chars()),
            Statistics::of(&output.summary)?,
        ))
    });
    let (labels, all): (Vec<_>, Vec<_>) = rows.unzip();
    let ends = all.iter().flat_map(|own| [own.percentile(5), own.mean, own.percentile(95)]);
    let x = Axis::of_numbers("value", extremes(ends), frame.steps_across());

    let mut marks = Vec::new();
    for (row, own) in all.iter().enumerate() {
        let y = row as f64;
        for band in &BANDS {
            let corners =
                [(own.percentile(band.low), y + 0.3), (own.percentile(band.high), y - 0.3)];
            marks.push(Mark::Rectangle(corners, MAIN.mix(band.opacity)));
        }
        marks.push(Mark::Line(
            vec![(own.percentile(50), y - 0.3), (own.percentile(50), y + 0.3)],
            INK,
        ));
        marks.push(Mark::Markers(vec![(own.mean, y)], mean_pen));
        let mut label = format!("mean {}", short(own.mean));
        if !frame.is_narrow() {
            label += &format!(", sd {}", short(own.deviation));
        }
        marks.push(Mark::Label((x.range.end, y), Side::RightOfData, label, INK));
    }
    let mut keys =
        vec![(Swatch::Marker(mean_pen), "mean".into()), (Swatch::Upright(INK), "median".into())];
    keys.extend(BANDS.iter().rev().map(|band| band.key(MAIN)));
    let heading = names(outputs.iter().map(|output| output.short_title()).collect());
    Panel {
        legend: Legend::Keys(keys),
        height: Some(ROW_HEIGHT * all.len() as f64),
        ..Panel::new(heading, x, Axis::of_rows(labels), marks)
    }
}
