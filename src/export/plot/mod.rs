//! SVG plots: distributions laid over each other, or a sweep as curves of the mean.

mod bars;
mod curves;

use std::error::Error;
use std::io::{self, Write};

use dicevm_compiler::text;
use plotters::coord::Shift;
use plotters::prelude::*;

use self::bars::Bars;
use self::curves::{Curve, Curves, MAX_CURVES, Scale};
use super::numbers::{grouped, rounded};
use super::results::{Output, Results, input_names};
use super::texts::{self, TextChances};

const WIDTH: u32 = 760;
const MAX_PANELS_OF_BARS: usize = 12;
const LABEL_FONT: (&str, u32) = ("sans-serif", 15);

/// In the name of a curve, a longer text is cut short.
const MAX_TEXT_CHARS: usize = 32;

/// The Okabe-Ito colours, which people with any colour vision can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

/// Collects results, and draws them as one picture.
///
/// With no swept inputs, each output is a curve of its chances, and a text is a bar chart. In a
/// [sweep](crate::Sweep), each is a curve of its mean, and a text has a curve for the chance of each
/// of its values. The first swept input runs along the axis, and the others make more curves.
#[derive(Debug, Clone)]
pub struct Plot {
    swept: Vec<String>,
    method: String,
    /// How many trials were capped, in all the results.
    capped: u64,
    /// For exact odds, the highest chance of that.
    capped_chance: f64,
    // Numbers, booleans and texts share no scale, so each have panels of their own.
    numbers: Curves,
    booleans: Curves,
    /// Only without a sweep.
    bars: Vec<Bars>,
    /// Whether some outputs were left out, since they came after the first [`MAX_PANELS_OF_BARS`].
    are_bars_cut: bool,
    /// Only in a sweep. They become curves once it is known which texts any setting gives.
    swept_texts: Vec<SweptText>,
}

/// One output that is a text, with one setting of the inputs that are not on the axis.
#[derive(Debug, Clone)]
struct SweptText {
    output: usize,
    title: String,
    other_inputs: String,
    /// By the place on the axis.
    chances: TextChances<f64>,
}

impl Plot {
    /// An empty plot, for results in which these inputs are swept. There may be none.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let swept = input_names(swept);
        let (numbers, booleans) = match swept.first() {
            Some(input) => (
                Curves::new(&text::title(input), "mean", Scale::Number),
                Curves::new(&text::title(input), "chance of true", Scale::Percent),
            ),
            None => (
                Curves::new("value", "chance", Scale::Percent),
                Curves::new("0 is false, 1 is true", "chance", Scale::Percent),
            ),
        };
        Self {
            swept,
            method: String::new(),
            capped: 0,
            capped_chance: 0.0,
            numbers,
            booleans,
            bars: Vec::new(),
            are_bars_cut: false,
            swept_texts: Vec::new(),
        }
    }

    /// Adds the results of one setting. It is an error if they lack one of the swept inputs.
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        let values = results.values_of(&self.swept)?;
        let other_inputs: String = (self.swept.iter().zip(&values).skip(1))
            .map(|(name, value)| format!(", {}={value}", text::title(name)))
            .collect();
        self.method = if values.is_empty() { results.method() } else { results.method_in_sweep() };
        self.capped =
            self.capped.saturating_add(results.sampling.and_then(|one| one.capped).unwrap_or(0));
        self.capped_chance = self.capped_chance.max(results.shares.capped().unwrap_or(0.0));
        for (index, output) in results.outputs.iter().enumerate() {
            if output.summary.pmf().is_empty() {
                continue;
            }
            match values.first() {
                Some(&x) => self.add_to_sweep(index, output, x as f64, &other_inputs),
                None => self.add_distribution(index, output),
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

    fn add_distribution(&mut self, index: usize, output: &Output) {
        let summary = &output.summary;
        if !summary.is_text() {
            let name = format!("{} (mean {})", text::title(&output.title), rounded(summary.mean()));
            self.curves_for(output).push(Curve {
                name,
                output: index,
                points: curves::points(summary),
            });
        } else if self.bars.len() < MAX_PANELS_OF_BARS {
            self.bars.push(Bars::new(output));
        } else {
            self.are_bars_cut = true;
        }
    }

    fn add_to_sweep(&mut self, index: usize, output: &Output, x: f64, other_inputs: &str) {
        let title = text::title(&output.title);
        if !output.summary.is_text() {
            let point = (x, output.summary.mean());
            return self.curves_for(output).extend(index, title + other_inputs, point);
        }
        let is_same = |text: &SweptText| text.output == index && text.other_inputs == other_inputs;
        if let Some(text) = self.swept_texts.iter_mut().find(|text| is_same(text)) {
            text.chances.add(x, output);
        } else if self.swept_texts.len() <= MAX_CURVES {
            // Each has a curve at least, so one more than fits is enough to show that some are cut.
            let (other_inputs, mut chances) = (other_inputs.into(), TextChances::new());
            chances.add(x, output);
            self.swept_texts.push(SweptText { output: index, title, other_inputs, chances });
        }
    }

    fn curves_for(&mut self, output: &Output) -> &mut Curves {
        if output.summary.is_boolean() { &mut self.booleans } else { &mut self.numbers }
    }

    fn curves_of_texts(&self) -> Curves {
        let input = self.swept.first().map(|input| text::title(input)).unwrap_or_default();
        let mut curves = Curves::new(&input, "chance", Scale::Percent);
        for SweptText { output, title, other_inputs, chances } in &self.swept_texts {
            for (text, chances) in chances.by_text().take(MAX_CURVES + 1) {
                curves.push(Curve {
                    name: format!("{title}: {}{other_inputs}", texts::label(text, MAX_TEXT_CHARS)),
                    output: *output,
                    points: chances.map(|(&x, chance)| (x, chance)).collect(),
                });
            }
        }
        curves
    }

    fn draw(self, svg: &mut String) -> Drawn {
        let caption = match self.capped {
            0 if self.capped_chance > 0.0 => {
                let at_most = if self.swept.is_empty() { "" } else { "up to " };
                format!("{}; {at_most}{} capped", self.method, text::percent(self.capped_chance))
            }
            0 => self.method.clone(),
            capped => format!("{}; {} capped", self.method, grouped(capped)),
        };
        let mut panels = vec![self.curves_of_texts(), self.numbers, self.booleans];
        panels.retain(|panel| !panel.is_empty());
        let height =
            self.bars.iter().map(Bars::height).sum::<u32>() + curves::HEIGHT * panels.len() as u32;
        let size = (WIDTH, if height == 0 { curves::HEIGHT } else { height });
        let page = SVGBackend::with_string(svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        if height == 0 {
            // With no trials to draw, the caption still says why.
            frame(&page, &caption).build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
        }
        let mut rest = page.clone();
        let mut next_area = |height: u32| {
            let area;
            (area, rest) = rest.split_vertically(height);
            area
        };
        let cut = format!("; the first {MAX_PANELS_OF_BARS} outputs");
        for bars in &self.bars {
            let caption = caption.clone() + if self.are_bars_cut { &cut } else { "" };
            bars.draw(&next_area(bars.height()), &caption)?;
        }
        for panel in panels {
            panel.draw(&next_area(curves::HEIGHT), &caption)?;
        }
        Ok(page.present()?)
    }
}

/// What every panel has around its data.
fn frame<'a, 'b>(area: &'a Area<'b>, caption: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    // A long caption is set smaller, to fit. A character is about half as wide as its size.
    let size = (2 * WIDTH / (caption.len() as u32 + 1)).min(18);
    let mut frame = ChartBuilder::on(area);
    frame.caption(caption, ("sans-serif", size)).margin(16).x_label_area_size(44);
    frame
}

/// Once every colour has been used, they come again, paler.
fn colour(index: usize) -> RGBAColor {
    let opacity = if index < COLOURS.len() { 1.0 } else { 0.45 };
    COLOURS[index % COLOURS.len()].mix(opacity)
}
