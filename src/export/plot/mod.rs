//! SVG plots.
//!
//! A plot is a page of *panels*, and a panel is plain data: two axes, some marks and a legend. Each
//! kind of panel has a file that makes it, and only [`draw`] knows how anything is drawn.
//!
//! | Results | A number | A boolean or a text |
//! |---|---|---|
//! | one setting | [`distribution`], or for a summary [`boxes`] | [`shares`] |
//! | one swept input | [`trend`], or a [`distribution`] for each setting | [`trend`] |
//! | more | [`heat_map`], or a [`distribution`] for each setting | [`heat_map`] |

mod axis;
mod boxes;
mod cumulative;
mod distribution;
mod draw;
mod frame;
mod heat_map;
mod overlay;
mod page;
mod palette;
mod panel;
mod shares;
mod trend;

use std::io::{self, Write};

use dicevm_compiler::text::{listed, one_line, percent, shortened, title};

pub use self::draw::Picture;
use self::frame::Frame;
use self::page::Page;
use self::palette::MAX_PENS;
use self::panel::Panel;
pub use self::panel::Readout;
use super::View;
use super::collected::Collected;
use super::comparable::{even_chunks, groups};
use super::results::{Output, Results};

const MAX_PANELS: usize = 24;
const MAX_TITLE_CHARS: usize = 200;

/// A title names this many outputs, and counts the others.
const MAX_OUTPUTS_IN_TITLE: usize = 4;

/// Which numbers share a panel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// Those that can be read on one scale.
    Comparable,
    /// None.
    Apart,
    /// All of them.
    Together,
}

impl Grouping {
    fn joins(self, are_comparable: bool) -> bool {
        match self {
            Self::Comparable => are_comparable,
            Self::Apart => false,
            Self::Together => true,
        }
    }
}

/// Collects results, and draws them as one picture.
///
/// With no swept inputs, an output is a bar chart, and comparable numbers are laid over each other.
/// A [sweep](crate::Sweep) of one input draws curves along it, and one of more inputs draws heat maps.
#[derive(Debug, Clone)]
#[must_use]
pub struct Plot {
    title: Option<String>,
    name: Option<String>,
    view: Option<View>,
    grouping: Grouping,
    frame: Frame,
    /// It stays empty if no input is swept.
    sweep: Collected,
    /// The results that have been added, if no input is swept.
    unswept: Vec<Results>,
}

impl Plot {
    /// An empty plot, for results in which these inputs are swept. There may be none.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            title: None,
            name: None,
            view: None,
            grouping: Grouping::Comparable,
            frame: Frame::USUAL,
            sweep: Collected::new(swept),
            unswept: Vec::new(),
        }
    }

    /// Replaces the usual title, which names the outputs and the swept inputs.
    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Starts the usual title with a name for the program, such as that of its file.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// What to show of each number. Choose it before adding results. The default is
    /// [`View::Exactly`], and in a sweep [`View::Summary`].
    pub fn view(self, view: View) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Chooses which numbers share a panel.
    #[doc(hidden)]
    pub fn grouping(self, grouping: Grouping) -> Self {
        Self { grouping, ..self }
    }

    /// Draws for a host's page: at this width in pixels, with readouts, and without the title and
    /// the [notes](Plot::notes).
    #[doc(hidden)]
    pub fn embedded(self, width: u16) -> Self {
        Self { frame: Frame::embedded(width), ..self }
    }

    /// Adds the results of one setting. The errors are those of
    /// [`SweepTable::add`](super::SweepTable::add).
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        if self.sweep.swept.is_empty() {
            self.unswept.push(results.clone());
            return Ok(());
        }
        self.sweep.add(results, self.view.unwrap_or(View::Summary))
    }

    /// Writes the picture as an SVG document.
    pub fn write_svg(self, mut out: impl Write) -> io::Result<()> {
        out.write_all(self.draw()?.svg.as_bytes())
    }

    /// How the results were found, and what a reader has to know before trusting them.
    #[doc(hidden)]
    pub fn notes(&self) -> Vec<String> {
        if self.sweep.swept.is_empty() {
            self.notes_of_one_setting()
        } else {
            self.notes_of_sweep()
        }
    }

    /// What [`Plot::write_svg`] writes, with the readouts if the plot is embedded.
    #[doc(hidden)]
    pub fn draw(&self) -> io::Result<Picture> {
        let mut panels = if self.sweep.swept.is_empty() {
            self.panels_of_one_setting()
        } else {
            self.panels_of_sweep()
        };
        let mut notes = self.notes();
        if panels.len() > MAX_PANELS {
            panels.truncate(MAX_PANELS);
            // An embedded plot has no notes of its own.
            let notes = if self.frame.is_embedded { &mut panels[0].notes } else { &mut notes };
            notes.push(format!("only the first {MAX_PANELS} panels are drawn"));
        }
        let title = self.title.clone().unwrap_or_else(|| self.usual_title());
        let title = one_line(&shortened(&title, MAX_TITLE_CHARS));
        let page = Page { frame: self.frame, title, notes, panels };
        page.draw().map_err(|error| io::Error::other(error.to_string()))
    }

    /// Such as `attack: hit and damage by ac`.
    fn usual_title(&self) -> String {
        let unswept =
            self.unswept.iter().flat_map(|results| &results.outputs).map(Output::short_title);
        let swept = self.sweep.outputs.iter().map(|output| output.title.clone());
        let mut text = names(unswept.chain(swept).collect());
        if !self.sweep.swept.is_empty() {
            text += &format!(
                " by {}",
                names(self.sweep.swept.iter().map(|name| title(name)).collect())
            );
        }
        self.name.as_ref().map_or_else(|| text.clone(), |name| format!("{}: {text}", title(name)))
    }

    fn notes_of_one_setting(&self) -> Vec<String> {
        let notes = self.unswept.iter().flat_map(|results| {
            [Some(results.method() + &results.fixed_inputs(&[])), results.warning()]
        });
        let mut notes: Vec<_> = notes.flatten().collect();
        notes.dedup();
        notes
    }

    fn notes_of_sweep(&self) -> Vec<String> {
        let mut notes = vec![self.sweep.caption.clone()];
        notes.extend(self.sweep.partial.clone());
        for measure in self.sweep.measures_of_trials() {
            let (least, most) = axis::extremes(measure.values());
            notes.push(format!(
                "{} to {} of trials are {}",
                percent(least),
                percent(most),
                measure.heading()
            ));
        }
        notes
    }

    /// It gives one more than [`MAX_PANELS`] if there are too many.
    fn panels_of_one_setting(&self) -> Vec<Panel> {
        let outputs = self.unswept.iter().flat_map(Results::counted_outputs);
        let groups = groups(outputs, |a, b| {
            if a.is_number() && b.is_number() {
                return self.grouping.joins(a.is_comparable(b));
            }
            // Each text has its own bars, whatever other outputs have the same texts.
            a.summary.is_boolean() && b.summary.is_boolean()
        });
        let panels = groups.iter().flat_map(|group| even_chunks(group, MAX_PENS)).map(|outputs| {
            match (&outputs[0].summary, self.view.unwrap_or(View::Exactly)) {
                (first, _) if first.is_text() => shares::of_text(outputs[0], self.frame),
                (first, _) if first.is_boolean() => shares::of_booleans(outputs, self.frame),
                (_, View::Summary) => boxes::panel(outputs, self.frame),
                (_, view) => overlay::of_outputs(outputs, view, self.frame),
            }
        });
        panels.take(MAX_PANELS + 1).collect()
    }

    /// As [`Plot::panels_of_one_setting`].
    fn panels_of_sweep(&self) -> Vec<Panel> {
        let (sweep, view) = (&self.sweep, self.view.unwrap_or(View::Summary));
        let (by_value, measured) = sweep.split(view);
        let overlays = by_value.into_iter().filter_map(|(output, pmfs)| {
            overlay::of_settings(sweep, output, pmfs, view, self.frame)
        });
        if sweep.swept.len() == 1 {
            overlays
                .chain(trend::panels(sweep, &measured, self.grouping, self.frame))
                .take(MAX_PANELS + 1)
                .collect()
        } else {
            overlays
                .chain(heat_map::panels(sweep, &measured, self.frame))
                .take(MAX_PANELS + 1)
                .collect()
        }
    }
}

/// Such as `a, b and c`, or `a, b, c and 9 more`.
fn names(mut all: Vec<String>) -> String {
    if all.len() > MAX_OUTPUTS_IN_TITLE {
        let others = all.split_off(MAX_OUTPUTS_IN_TITLE - 1).len();
        all.push(format!("{others} more"));
    }
    listed(&all, "and")
}
