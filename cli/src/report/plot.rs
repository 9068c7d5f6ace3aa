//! `--plot`: distributions laid over each other, or a sweep as curves of the mean.

use std::error::Error;
use std::path::{Path, PathBuf};

use dicevm::unstable::Kind;
use dicevm_compiler::text;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::chart::tail_len;
use super::distribution::{Distribution, Run};
use super::numbers::rounded;
use crate::failure::{Failure, Result};
use crate::output::{self, OutputFile};

const PANEL: (u32, u32) = (760, 400);
const MOST_POINTS: usize = 400;
const MOST_SERIES: usize = 12;

/// The Okabe-Ito colours, which people with any colour vision can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub struct Plot {
    file: OutputFile,
    path: PathBuf,
    method: String,
    /// Numbers, and then booleans: they share no scale.
    panels: [Vec<Series>; 2],
}

struct Series {
    name: String,
    output: usize,
    points: Vec<(f64, f64)>,
}

impl Plot {
    pub fn create(path: &Path, source: Option<&Path>) -> Result<Self> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::Usage("--plot takes a file name that ends in .svg".into()));
        }
        output::spare_source(source, path)?;
        Ok(Self {
            file: OutputFile::create(path)?,
            path: path.into(),
            method: String::new(),
            panels: Default::default(),
        })
    }

    /// In a sweep, the first swept input runs along the axis, and the others make more curves.
    pub fn add(&mut self, run: &Run, swept: &[String]) {
        self.method = run.method();
        let value_of = |name: &String| {
            run.inputs.iter().find(|(input, _)| input == name).map_or(0, |(_, value)| *value)
        };
        for (index, output) in
            run.outputs.iter().enumerate().filter(|(_, output)| !output.rows.is_empty())
        {
            let (panel, title) = (
                &mut self.panels[usize::from(output.kind == Kind::Boolean)],
                text::title(&output.title),
            );
            let Some((along, others)) = swept.split_first() else {
                panel.push(Series {
                    name: format!("{title} (mean {})", rounded(output.mean)),
                    output: index,
                    points: points(output),
                });
                continue;
            };
            let name = others.iter().fold(title, |name, other| {
                format!("{name}, {}={}", text::title(other), value_of(other))
            });
            let point = (value_of(along) as f64, output.mean);
            match panel
                .iter_mut()
                .take(MOST_SERIES + 1)
                .find(|series| series.output == index && series.name == name)
            {
                Some(series) => series.points.push(point),
                None => panel.push(Series { name, output: index, points: vec![point] }),
            }
        }
    }

    pub fn save(mut self, swept: &[String]) -> Result {
        let mut svg = String::new();
        self.draw(&mut svg, swept.first())
            .map_err(|error| Failure::file(&self.path, format!("cannot be drawn: {error}")))?;
        // XML has no place for these two, even escaped.
        self.file.commit(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").as_bytes())
    }

    fn draw(
        &mut self,
        svg: &mut String,
        along: Option<&String>,
    ) -> std::result::Result<(), Box<dyn Error>> {
        let panels: Vec<_> = self
            .panels
            .iter_mut()
            .zip([false, true])
            .filter(|(series, _)| !series.is_empty())
            .collect();
        let page = SVGBackend::with_string(svg, (PANEL.0, PANEL.1 * panels.len().max(1) as u32))
            .into_drawing_area();
        page.fill(&WHITE)?;
        for (area, (series, booleans)) in
            page.split_evenly((panels.len().max(1), 1)).iter().zip(panels)
        {
            let cut = if series.len() > MOST_SERIES {
                format!("; the first {MOST_SERIES} curves")
            } else {
                String::new()
            };
            series.truncate(MOST_SERIES);
            series.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
            let axes = match (along, booleans) {
                (Some(input), false) => (text::title(input), "mean"),
                (Some(input), true) => (text::title(input), "chance of true"),
                (None, false) => ("value".into(), "chance"),
                (None, true) => ("0 is false, 1 is true".into(), "chance"),
            };
            panel(area, &format!("{}{cut}", self.method), axes, series)?;
        }
        Ok(page.present()?)
    }
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    caption: &str,
    (x_name, y_name): (String, &str),
    series: &[Series],
) -> std::result::Result<(), Box<dyn Error>> {
    let all = || series.iter().flat_map(|series| series.points.iter().copied());
    let (left, right) =
        all().fold((f64::MAX, f64::MIN), |(low, high), (x, _)| (low.min(x), high.max(x)));
    let (bottom, top) =
        all().fold((0.0f64, 0.0f64), |(low, high), (_, y)| (low.min(y), high.max(y)));
    let whole = all().all(|(x, _)| x.fract() == 0.0);
    let margin =
        ((right - left) * 0.03).max(if whole { 0.5 } else { 0.01 }).max(right.abs() * 1e-9);
    let headroom = (top - bottom).max(1e-9) * (0.1 + 0.08 * series.len() as f64);
    let mut chart = ChartBuilder::on(area)
        .caption(caption, ("sans-serif", 18))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(left - margin..right + margin, bottom..top + headroom)?;
    let x_label =
        |x: &f64| if whole && (x - x.round()).abs() > 1e-6 { String::new() } else { rounded(*x) };
    let y_label = |y: &f64| match y_name {
        "mean" => rounded(*y),
        _ if *y > 1.0 + 1e-9 => String::new(),
        _ => format!("{}%", rounded(y * 100.0)),
    };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x_name)
        .y_desc(y_name)
        .x_labels(16)
        .x_label_formatter(&x_label)
        .y_label_formatter(&y_label);
    mesh.max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(("sans-serif", 15))
        .draw()?;
    for (index, series) in series.iter().enumerate() {
        let colour =
            COLOURS[index % COLOURS.len()].mix(if index < COLOURS.len() { 1.0 } else { 0.45 });
        let dots = if series.points.len() <= 80 { 3 } else { 0 };
        let line = LineSeries::new(series.points.iter().copied(), colour.filled().stroke_width(2))
            .point_size(dots);
        chart
            .draw_series(line)?
            .label(&series.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(3)));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE.mix(0.85))
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(())
}

/// Without its far tails, and averaged down to as many points as a picture can show.
fn points(output: &Distribution) -> Vec<(f64, f64)> {
    let mut rows = &output.rows[..];
    if rows.len() > 40 {
        rows = &rows[tail_len(rows.iter())..rows.len() - tail_len(rows.iter().rev())];
    }
    let points = rows.chunks(rows.len().div_ceil(MOST_POINTS).max(1)).map(|rows| {
        let chance: f64 = rows.iter().map(|row| row.chance).sum();
        (rows[rows.len() / 2].value.as_f64().unwrap_or_default(), chance / rows.len() as f64)
    });
    points.collect()
}
