//! A panel of curves that share their axes.

use std::ops::Range;

use plotters::prelude::*;

use super::{Area, Drawn, LABEL_FONT, colour, frame};
use crate::Summary;
use crate::export::numbers::rounded;
use crate::export::rows::split_tails;

pub(super) const HEIGHT: u32 = 400;
pub(super) const MAX_CURVES: usize = 12;
const MAX_POINTS: usize = 400;

/// A distribution with more values than this is drawn without its tails.
const MAX_POINTS_WITH_TAILS: usize = 40;

/// A curve with more points than this is a plain line.
const MAX_POINTS_WITH_DOTS: usize = 80;

#[derive(Debug, Clone)]
pub(super) struct Curves {
    x_name: String,
    y_name: &'static str,
    y_scale: Scale,
    curves: Vec<Curve>,
    /// Whether some curves were left out, since they came after the first [`MAX_CURVES`].
    is_cut: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Scale {
    Number,
    Percent,
}

#[derive(Debug, Clone)]
pub(super) struct Curve {
    pub name: String,
    /// The index of the output, since two may have the same title.
    pub output: usize,
    pub points: Vec<(f64, f64)>,
}

impl Curves {
    pub fn new(x_name: &str, y_name: &'static str, y_scale: Scale) -> Self {
        Self { x_name: x_name.into(), y_name, y_scale, curves: Vec::new(), is_cut: false }
    }

    pub fn is_empty(&self) -> bool {
        self.curves.is_empty()
    }

    pub fn push(&mut self, curve: Curve) {
        if self.curves.len() < MAX_CURVES {
            self.curves.push(curve);
        } else {
            self.is_cut = true;
        }
    }

    /// Adds a point to a curve, which may be a new one.
    pub fn extend(&mut self, output: usize, name: String, point: (f64, f64)) {
        match self.curves.iter_mut().find(|curve| curve.output == output && curve.name == name) {
            Some(curve) => curve.points.push(point),
            None => self.push(Curve { name, output, points: vec![point] }),
        }
    }

    pub fn draw(mut self, area: &Area<'_>, caption: &str) -> Drawn {
        for curve in &mut self.curves {
            curve.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let caption = if self.is_cut {
            format!("{caption}; the first {MAX_CURVES} curves")
        } else {
            caption.into()
        };
        let has_whole_xs = self.points().all(|(x, _)| x.fract() == 0.0);
        let mut chart = frame(area, &caption)
            .y_label_area_size(64)
            .build_cartesian_2d(self.x_range(has_whole_xs), self.y_range())?;
        chart
            .configure_mesh()
            .x_desc(&self.x_name)
            .y_desc(self.y_name)
            .x_labels(16)
            .x_label_formatter(&|&x| x_label(x, has_whole_xs))
            .y_label_formatter(&|&y| tick_label(y, self.y_scale))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(LABEL_FONT)
            .draw()?;
        for (index, curve) in self.curves.iter().enumerate() {
            let colour = colour(index);
            let dot_size = if curve.points.len() <= MAX_POINTS_WITH_DOTS { 3 } else { 0 };
            let style = colour.filled().stroke_width(2);
            let line = LineSeries::new(curve.points.iter().copied(), style).point_size(dot_size);
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(3));
            chart.draw_series(line)?.label(&curve.name).legend(key);
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE.mix(0.85))
            .label_font(LABEL_FONT)
            .draw()?;
        Ok(())
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.curves.iter().flat_map(|curve| curve.points.iter().copied())
    }

    /// The points, with some room on each side. The room never rounds to nothing, even for a single
    /// huge value.
    fn x_range(&self, has_whole_xs: bool) -> Range<f64> {
        let xs = || self.points().map(|(x, _)| x);
        let (left, right) = (xs().fold(f64::MAX, f64::min), xs().fold(f64::MIN, f64::max));
        let min_room = if has_whole_xs { 0.5 } else { 0.01 };
        let room = ((right - left) * 0.03).max(min_room).max(right.abs() * 1e-9);
        left - room..right + room
    }

    /// The points and zero, with room above for the legend.
    fn y_range(&self) -> Range<f64> {
        let ys = || self.points().map(|(_, y)| y);
        let (bottom, top) = (ys().fold(0.0, f64::min), ys().fold(0.0, f64::max));
        let room = (top - bottom).max(1e-9) * (0.1 + 0.08 * self.curves.len() as f64);
        bottom..top + room
    }
}

/// Where only whole values occur, the ticks between them have no label.
fn x_label(x: f64, has_whole_xs: bool) -> String {
    if has_whole_xs && (x - x.round()).abs() > 1e-6 { String::new() } else { rounded(x) }
}

pub(super) fn tick_label(y: f64, scale: Scale) -> String {
    match scale {
        Scale::Number => rounded(y),
        // The room for the legend may reach past 100%.
        Scale::Percent if y > 1.0 + 1e-9 => String::new(),
        Scale::Percent => format!("{}%", rounded(y * 100.0)),
    }
}

/// A distribution without its tails, averaged down to as many points as a picture can show.
pub(super) fn points(summary: &Summary) -> Vec<(f64, f64)> {
    let mut rows = summary.pmf();
    if rows.len() > MAX_POINTS_WITH_TAILS {
        [_, rows, _] = split_tails(rows);
    }
    let points = rows.chunks(rows.len().div_ceil(MAX_POINTS).max(1)).map(|rows| {
        let (middle, _) = &rows[rows.len() / 2];
        (
            middle.as_f64().unwrap_or_default(),
            rows.iter().map(|row| row.1).sum::<f64>() / rows.len() as f64,
        )
    });
    points.collect()
}
