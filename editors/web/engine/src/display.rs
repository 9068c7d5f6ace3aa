//! Results as the page shows and exports them. The library does all the drawing.

use std::collections::HashSet;
use std::io;

use dicevm::export::{Csv, Plot, Results, View};
use dicevm::unstable::{Grid, Grouping, Picture, Readout};
use dicevm::{Program, Sweep};
use dicevm_compiler::text::{shortened, title};
use serde::Deserialize;
use serde_json::{Value, json};

/// The page offers only the first so many outputs. A CSV file has the later ones too.
const MAX_OUTPUTS: usize = 24;

/// A longer note, such as one that lists hundreds of inputs, is cut short.
const MAX_NOTE_CHARS: usize = 300;

/// How the page wants results shown.
#[derive(Deserialize)]
pub struct Display {
    view: String,
    layout: Layout,
    /// The short titles of the outputs to leave out.
    hidden: Vec<String>,
    /// In pixels.
    width: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Layout {
    Charts,
    Overlay,
    Table,
}

impl Display {
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).expect("the page has checked it")
    }

    fn view(&self) -> View {
        self.view.parse().expect("the page has checked it")
    }
}

/// The results of a program in every setting.
pub struct RunResults {
    swept: Vec<String>,
    /// The short title of each output.
    titles: Vec<String>,
    has_list: bool,
    pub settings: Vec<Results>,
}

impl RunResults {
    pub fn new(program: &Program, sweep: &Sweep) -> Self {
        let (swept, titles) = (sweep.names().map(String::from), program.output_titles().map(title));
        let has_list = program.code().outputs().iter().any(|output| output.list);
        Self { swept: swept.collect(), titles: titles.collect(), has_list, settings: Vec::new() }
    }

    /// The values that the swept inputs have in one setting, if there are any.
    pub fn describe_setting(&self, setting: &Program) -> Option<String> {
        let swept = setting.inputs().filter(|(name, _)| self.swept.iter().any(|own| own == name));
        let values: Vec<_> =
            swept.map(|(name, value)| format!("{}={value}", title(name))).collect();
        if values.is_empty() { None } else { Some(values.join(", ")) }
    }

    pub fn show(&self, display: &Display) -> io::Result<Value> {
        let settings = self.without_hidden(display, MAX_OUTPUTS);
        let plot = self.plot(&settings, display)?.embedded(display.width);
        let mut notes: Vec<_> =
            plot.notes().iter().map(|note| shortened(note, MAX_NOTE_CHARS)).collect();
        if self.has_list {
            notes.push("of a list, only the first entry is counted; `sum(…)` adds them all".into());
        }
        if self.titles.len() > MAX_OUTPUTS {
            notes.push(format!(
                "only the first {MAX_OUTPUTS} outputs are shown; the CSV has them all"
            ));
        }
        let mut seen = HashSet::new();
        let titles = self.titles.iter().take(MAX_OUTPUTS).filter(|title| seen.insert(*title));
        let mut shown = json!({ "outputs": titles.collect::<Vec<_>>(), "notes": notes });
        if display.layout == Layout::Table {
            shown["tables"] = self.grids(&settings, display)?.into_iter().map(table).collect();
        } else {
            shown["picture"] = picture(plot.draw()?);
        }
        Ok(shown)
    }

    pub fn csv(&self, display: &Display) -> io::Result<Vec<u8>> {
        let mut csv = if display.view() == View::Summary { Csv::summary() } else { Csv::new() };
        let mut bytes = Vec::new();
        self.without_hidden(display, usize::MAX)
            .iter()
            .try_for_each(|results| csv.write(results, &mut bytes))?;
        Ok(bytes)
    }

    pub fn svg(&self, display: &Display) -> io::Result<Vec<u8>> {
        Ok(self.plot(&self.without_hidden(display, MAX_OUTPUTS), display)?.draw()?.svg.into())
    }

    /// Each setting, with those of its first outputs that are not hidden.
    fn without_hidden(&self, display: &Display, first_outputs: usize) -> Vec<Results> {
        let outputs = self.titles.iter().enumerate().take(first_outputs);
        // The page has no control for a lone output, so that one cannot be hidden.
        let is_alone = self.titles.iter().all(|title| *title == self.titles[0]);
        let shown = outputs.filter(|(_, title)| is_alone || !display.hidden.contains(title));
        let indices: Vec<_> = shown.map(|(index, _)| index).collect();
        self.settings.iter().map(|results| results.with_outputs(&indices)).collect()
    }

    fn plot(&self, settings: &[Results], display: &Display) -> io::Result<Plot> {
        let grouping =
            if display.layout == Layout::Overlay { Grouping::Together } else { Grouping::Apart };
        let mut plot = Plot::new(&self.swept).view(display.view()).grouping(grouping);
        settings.iter().try_for_each(|results| plot.add(results))?;
        Ok(plot)
    }

    fn grids(&self, settings: &[Results], display: &Display) -> io::Result<Vec<Grid>> {
        if self.swept.is_empty() {
            return Ok(Grid::of_results(&settings[0], display.view()));
        }
        Grid::of_sweep(&self.swept, settings, display.view())
    }
}

fn table(Grid { title, notes, columns }: Grid) -> Value {
    let columns = columns.into_iter().map(
        |column| json!({ "heading": column.heading, "cells": column.cells, "bars": column.bars }),
    );
    json!({ "title": title, "notes": notes, "columns": columns.collect::<Value>() })
}

fn picture(Picture { svg, readouts }: Picture) -> Value {
    let panels = readouts.into_iter().map(|(rows, readouts)| {
        let readouts: Value = readouts.into_iter().map(readout).collect();
        json!({ "top": rows.start, "bottom": rows.end, "readouts": readouts })
    });
    json!({ "svg": svg, "panels": panels.collect::<Value>() })
}

fn readout(Readout { at: (x, y), heading, figures }: Readout) -> Value {
    json!({ "x": x, "y": y, "heading": heading, "figures": figures })
}
