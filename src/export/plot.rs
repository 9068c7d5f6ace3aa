//! SVG plots: distributions laid over each other, or a sweep as curves of the mean.

use std::error::Error;
use std::io::{self, Write};
use std::ops::Range;

use dicevm_compiler::text;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::numbers::rounded;
use super::results::{Results, input_names, split_tails, total_chance};
use crate::Summary;

const PANEL_WIDTH: u32 = 760;
const PANEL_HEIGHT: u32 = 400;
const MAX_CURVES: usize = 12;
const MAX_POINTS: usize = 400;

/// A distribution with more values than this is drawn without its tails.
const MAX_POINTS_WITH_TAILS: usize = 40;

/// A curve with more points than this is a plain line.
const MAX_POINTS_WITH_DOTS: usize = 80;

/// The Okabe-Ito colours, which people with any colour vision can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

type Drawn = Result<(), Box<dyn Error>>;

/// Collects results, and draws them as one picture.
///
/// With no swept inputs, each output is a curve of its chances. In a [sweep](crate::Sweep), each is
/// a curve of its mean: the first swept input runs along the axis, and the others make more curves.
#[derive(Debug, Clone)]
pub struct Plot {
    swept: Vec<String>,
    caption: String,
    // Numbers and booleans share no scale, so each have a panel of their own.
    numbers: Panel,
    booleans: Panel,
}

#[derive(Debug, Clone)]
struct Panel {
    x_name: String,
    y_name: &'static str,
    y_scale: Scale,
    curves: Vec<Curve>,
    /// Whether some curves were left out, since they came after the first [`MAX_CURVES`].
    is_cut: bool,
}

#[derive(Debug, Clone, Copy)]
enum Scale {
    Number,
    Percent,
}

#[derive(Debug, Clone)]
struct Curve {
    name: String,
    /// The index of the output, since two may have the same title.
    output: usize,
    points: Vec<(f64, f64)>,
}

impl Plot {
    /// An empty plot, for results in which these inputs are swept. There may be none.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let swept = input_names(swept);
        let (numbers, booleans) = match swept.first() {
            Some(input) => (
                Panel::new(&text::title(input), "mean", Scale::Number),
                Panel::new(&text::title(input), "chance of true", Scale::Percent),
            ),
            None => (
                Panel::new("value", "chance", Scale::Percent),
                Panel::new("0 is false, 1 is true", "chance", Scale::Percent),
            ),
        };
        Self { swept, caption: String::new(), numbers, booleans }
    }

    /// Adds the results of one setting. It is an error if they lack one of the swept inputs.
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        let values = results.values_of(&self.swept)?;
        let other_inputs: String = (self.swept.iter().zip(&values).skip(1))
            .map(|(name, value)| format!(", {}={value}", text::title(name)))
            .collect();
        self.caption = results.method();
        for (index, output) in results.outputs.iter().enumerate() {
            let (summary, title) = (&output.summary, text::title(&output.title));
            if summary.pmf().is_empty() {
                continue;
            }
            let is_boolean = summary.is_boolean();
            let panel = if is_boolean { &mut self.booleans } else { &mut self.numbers };
            match values.first() {
                Some(&x) => panel.extend(index, title + &other_inputs, (x as f64, summary.mean())),
                None => {
                    let name = format!("{title} (mean {})", rounded(summary.mean()));
                    panel.push(Curve { name, output: index, points: points(summary) });
                }
            }
        }
        Ok(())
    }

    /// Writes the picture as an SVG document.
    pub fn write_svg(self, mut out: impl Write) -> io::Result<()> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| io::Error::other(error.to_string()))?;
        // XML does not allow these two characters, even escaped.
        out.write_all(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").as_bytes())
    }

    fn draw(self, svg: &mut String) -> Drawn {
        let mut panels = vec![self.numbers, self.booleans];
        panels.retain(|panel| !panel.curves.is_empty());
        let rows = panels.len().max(1);
        let size = (PANEL_WIDTH, PANEL_HEIGHT * rows as u32);
        let page = SVGBackend::with_string(svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        for (panel, area) in panels.into_iter().zip(page.split_evenly((rows, 1))) {
            panel.draw(&area, &self.caption)?;
        }
        Ok(page.present()?)
    }
}

impl Panel {
    fn new(x_name: &str, y_name: &'static str, y_scale: Scale) -> Self {
        Self { x_name: x_name.into(), y_name, y_scale, curves: Vec::new(), is_cut: false }
    }

    fn push(&mut self, curve: Curve) {
        if self.curves.len() < MAX_CURVES {
            self.curves.push(curve);
        } else {
            self.is_cut = true;
        }
    }

    /// Adds a point to a curve, which may be a new one.
    fn extend(&mut self, output: usize, name: String, point: (f64, f64)) {
        match self.curves.iter_mut().find(|curve| curve.output == output && curve.name == name) {
            Some(curve) => curve.points.push(point),
            None => self.push(Curve { name, output, points: vec![point] }),
        }
    }

    fn draw(mut self, area: &DrawingArea<SVGBackend<'_>, Shift>, caption: &str) -> Drawn {
        for curve in &mut self.curves {
            curve.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let caption = if self.is_cut {
            format!("{caption}; the first {MAX_CURVES} curves")
        } else {
            caption.into()
        };
        let has_whole_xs = self.points().all(|(x, _)| x.fract() == 0.0);
        let mut chart = ChartBuilder::on(area)
            .caption(caption, ("sans-serif", 18))
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(self.x_range(has_whole_xs), self.y_range())?;
        chart
            .configure_mesh()
            .x_desc(&self.x_name)
            .y_desc(self.y_name)
            .x_labels(16)
            .x_label_formatter(&|&x| x_label(x, has_whole_xs))
            .y_label_formatter(&|&y| y_label(y, self.y_scale))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 15))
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
            .label_font(("sans-serif", 15))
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

fn y_label(y: f64, scale: Scale) -> String {
    match scale {
        Scale::Number => rounded(y),
        // The room for the legend may reach past 100%.
        Scale::Percent if y > 1.0 + 1e-9 => String::new(),
        Scale::Percent => format!("{}%", rounded(y * 100.0)),
    }
}

/// Once every colour has been used, they come again, paler.
fn colour(index: usize) -> RGBAColor {
    let opacity = if index < COLOURS.len() { 1.0 } else { 0.45 };
    COLOURS[index % COLOURS.len()].mix(opacity)
}

/// A distribution without its tails, averaged down to as many points as a picture can show.
fn points(summary: &Summary) -> Vec<(f64, f64)> {
    let mut rows = summary.pmf();
    if rows.len() > MAX_POINTS_WITH_TAILS {
        (_, rows, _) = split_tails(rows);
    }
    let points = rows.chunks(rows.len().div_ceil(MAX_POINTS).max(1)).map(|rows| {
        let (middle, _) = &rows[rows.len() / 2];
        (middle.as_f64().unwrap_or_default(), total_chance(rows) / rows.len() as f64)
    });
    points.collect()
}
