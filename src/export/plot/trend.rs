//! Panels of curves along one swept input: means in bands of percentiles, and chances.

use dicevm_compiler::text::title;
use plotters::style::{Color, RGBColor};

use super::axis::{Axis, Lattice, STEPS_UP, extremes};
use super::frame::Frame;
use super::palette::{FAINT_INK, MAX_PENS, Pen};
use super::panel::{Legend, Mark, Panel, Point, Readout, Swatch};
use super::{Grouping, names};
use crate::export::collected::{Collected, Figures, SweptOutput};
use crate::export::comparable::{Extent, even_chunks, groups};
use crate::export::measure::Measure;
use crate::export::rows::{Key, ONE};

/// More bands than this in one panel cannot be told apart.
const MAX_MEANS: usize = 4;

/// The results between two percentiles.
pub(super) struct Band {
    pub low: u8,
    pub high: u8,
    pub opacity: f64,
}

/// The wider one is drawn first.
pub(super) const BANDS: [Band; 2] =
    [Band { low: 5, high: 95, opacity: 0.14 }, Band { low: 25, high: 75, opacity: 0.24 }];

impl Band {
    pub fn key(&self, colour: RGBColor) -> (Swatch, String) {
        // The inner band lies on the outer one, and so looks darker than it is.
        let opacity =
            BANDS.iter().filter(|band| band.low <= self.low).map(|band| band.opacity).sum();
        (Swatch::Area(colour.mix(opacity)), format!("{}th to {}th percentile", self.low, self.high))
    }
}

/// Booleans share a panel, and numbers may. Each text has its own.
pub(super) fn panels<'a>(
    sweep: &'a Collected,
    outputs: &[&'a SweptOutput],
    grouping: Grouping,
    frame: Frame,
) -> impl Iterator<Item = Panel> + use<'a> {
    let with_extents = outputs.iter().map(|&output| (output, extent(output)));
    let groups = groups(with_extents, |a, b| match (&a.0.figures, &b.0.figures) {
        (Figures::Boolean(_), Figures::Boolean(_)) => true,
        _ => a.1.zip(b.1).is_some_and(|(own, others)| grouping.joins(own.is_comparable(others))),
    });
    groups.into_iter().flat_map(move |group| {
        let measures = group.iter().flat_map(|(output, _)| sweep.measures(output));
        // Past this many, a text's panels alone would fill the page.
        let measures: Vec<_> = measures.take(MAX_PENS * (super::MAX_PANELS + 1)).collect();
        let max_curves = if group[0].1.is_some() { MAX_MEANS } else { MAX_PENS };
        let panel = |measures: &[Measure]| {
            let heading = match group[0].0.figures {
                Figures::Text(_) => group[0].0.title.clone(),
                _ => names(measures.iter().map(|measure| measure.title().into()).collect()),
            };
            let y_name = if matches!(group[0].0.figures, Figures::Boolean(_)) {
                "chance of true"
            } else {
                "chance"
            };
            Trend::new(sweep, frame).panel(heading, y_name, measures)
        };
        even_chunks(&measures, max_curves).filter_map(panel).collect::<Vec<_>>()
    })
}

/// Where a number lies over all the settings.
fn extent(output: &SweptOutput) -> Option<Extent> {
    let Figures::Number { statistics, .. } = &output.figures else { return None };
    statistics.iter().flatten().map(|own| own.extent).reduce(Extent::join)
}

struct Trend<'a> {
    sweep: &'a Collected,
    frame: Frame,
    inputs: Lattice,
    /// The index of each setting and its place on the axis, from left to right.
    settings: Vec<(usize, f64)>,
}

impl<'a> Trend<'a> {
    fn new(sweep: &'a Collected, frame: Frame) -> Self {
        let keys = sweep.settings.iter().map(|setting| Key::from(setting.values[0]) * ONE);
        let inputs = Lattice::through(keys.clone());
        let mut settings: Vec<_> = keys.map(|key| inputs.place(key)).enumerate().collect();
        settings.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { sweep, frame, inputs, settings }
    }

    /// The measures are all means, or all chances. `None` if no setting kept a trial.
    fn panel(&self, heading: String, chance_name: &str, measures: &[Measure<'_>]) -> Option<Panel> {
        if measures[0].is_empty() {
            return None;
        }
        let pens = Pen::distinct(measures.len(), self.frame);
        let is_mean = matches!(measures[0], Measure::Mean { .. });
        // Several means have only their inner bands, since the outer ones would hide each other.
        let bands = if measures.len() == 1 { &BANDS[..] } else { &BANDS[1..] };
        let (mut areas, mut curves, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (measure, &pen) in measures.iter().zip(&pens) {
            areas.extend(self.areas_around(measure, bands, pen.colour));
            for run in self.runs(|setting| measure.value(setting)) {
                curves.extend([Mark::Line(run.clone(), pen.colour), Mark::markers(run, pen)]);
            }
            keys.push((Swatch::Curve(pen), measure.heading()));
        }
        let key_colour = if measures.len() == 1 { pens[0].colour } else { FAINT_INK };
        if is_mean && measures.len() == 1 {
            keys.extend(bands.iter().rev().map(|band| band.key(key_colour)));
        } else if is_mean {
            keys.push((Swatch::Area(key_colour.mix(bands[0].opacity)), bands[0].key(key_colour).1));
        } else if self.sweep.is_simulated() {
            keys.push((Swatch::Area(key_colour.mix(BANDS[1].opacity)), "95% interval".into()));
        }

        areas.append(&mut curves);
        let heights = areas.iter().flat_map(|mark| match mark {
            Mark::Area(points, _) | Mark::Line(points, _) => &points[..],
            Mark::Rectangle(..) | Mark::Markers(..) | Mark::Label(..) => &[],
        });
        let (least, most) = extremes(heights.map(|point| point.1));
        let y = if is_mean {
            Axis::of_numbers("value", (least, most), STEPS_UP)
        } else {
            Axis::of_chances(chance_name, most, STEPS_UP)
        };
        let x =
            self.inputs.axis(&title(&self.sweep.swept[0]), self.inputs.usual_room(), self.frame);
        // One plain curve needs no legend.
        let legend = if keys.len() > 1 { Legend::Keys(keys) } else { Legend::None };
        let readouts = if self.frame.is_embedded { self.readouts(measures) } else { Vec::new() };
        Some(Panel { legend, readouts, ..Panel::new(heading, x, y, areas) })
    }

    fn readouts(&self, measures: &[Measure<'_>]) -> Vec<Readout> {
        let readout = |&(setting, x): &(usize, f64)| {
            let highest = measures.iter().filter_map(|one| one.value(setting)).reduce(f64::max)?;
            Some(Readout {
                at: (x, highest),
                heading: self.sweep.describe(0, &self.sweep.settings[setting].values),
                figures: measures.iter().filter_map(|one| one.figure(setting)).collect(),
            })
        };
        self.settings.iter().filter_map(readout).collect()
    }

    /// Bands of percentiles round a mean, or the interval of a simulated chance.
    fn areas_around(&self, measure: &Measure<'_>, bands: &[Band], colour: RGBColor) -> Vec<Mark> {
        match measure {
            Measure::Mean { statistics, .. } => {
                let areas = bands.iter().flat_map(|band| {
                    self.areas(colour, band.opacity, |setting| {
                        let own = statistics[setting].as_ref()?;
                        Some((own.percentile(band.low), own.percentile(band.high)))
                    })
                });
                areas.collect()
            }
            Measure::Chance { chances, .. } => {
                self.areas(colour, BANDS[1].opacity, |setting| chances[setting]?.interval())
            }
        }
    }

    fn areas(
        &self,
        colour: RGBColor,
        opacity: f64,
        ends: impl Fn(usize) -> Option<(f64, f64)>,
    ) -> Vec<Mark> {
        let outline = |mut run: Vec<(f64, (f64, f64))>| -> Vec<Point> {
            // A setting with no neighbour still needs some width to be seen.
            if let [(x, ends)] = run[..] {
                run = [-0.3, 0.3].map(|side| (x + side * self.inputs.usual_room(), ends)).into();
            }
            let lower = run.iter().map(|&(x, (low, _))| (x, low));
            lower.chain(run.iter().rev().map(|&(x, (_, high))| (x, high))).collect()
        };
        self.runs(ends)
            .into_iter()
            .map(|run| Mark::Area(outline(run), colour.mix(opacity)))
            .collect()
    }

    /// Each run of neighbouring settings that have a figure. No line crosses one that kept no trial.
    fn runs<T>(&self, figure: impl Fn(usize) -> Option<T>) -> Vec<Vec<(f64, T)>> {
        let runs = self.settings.split(|&(setting, _)| figure(setting).is_none());
        let points = |run: &[(usize, f64)]| {
            run.iter().filter_map(|&(setting, x)| Some((x, figure(setting)?))).collect()
        };
        runs.filter(|run| !run.is_empty()).map(points).collect()
    }
}
