//! Printing and plotting distributions. `sim`, `odds` and `merge` all come through here.

use std::io::Write;
use std::path::{Path, PathBuf};

use dicevm::export::{Chart, Csv, Plot, Results, SweepTable};
use serde::Serialize;

use crate::args::TableFormat;
use crate::failure::{Failure, Result};
use crate::output::{self, OutputFile};
use crate::terminal::Terminal;

/// Prints the results of one setting, or those of a sweep as they come.
pub struct Printer {
    swept: Vec<String>,
    layout: Layout,
    plot: Option<PlotFile>,
}

enum Layout {
    Chart,
    SweepTable(SweepTable),
    Json,
    Csv(Csv),
}

struct PlotFile {
    plot: Plot,
    file: OutputFile,
    path: PathBuf,
}

impl Printer {
    pub fn new<'a>(format: TableFormat, swept: impl Iterator<Item = &'a str>) -> Self {
        let swept: Vec<_> = swept.map(String::from).collect();
        let layout = match format {
            TableFormat::Text if swept.is_empty() => Layout::Chart,
            TableFormat::Text => Layout::SweepTable(SweepTable::new(&swept)),
            TableFormat::Json => Layout::Json,
            TableFormat::Csv => Layout::Csv(Csv::new()),
        };
        Self { swept, layout, plot: None }
    }

    /// Draws the results too. A path that cannot be written is an error now, before any work is done.
    pub fn plot_to(&mut self, path: &Path, source: Option<&Path>) -> Result {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::Usage("--plot takes a file name that ends in .svg".into()));
        }
        output::refuse_to_overwrite(source, path)?;
        let (plot, file) = (Plot::new(&self.swept), OutputFile::create(path)?);
        self.plot = Some(PlotFile { plot, file, path: path.into() });
        Ok(())
    }

    /// Leaves the plot's file as it was before the command.
    pub fn discard_plot(&mut self) {
        self.plot = None;
    }

    /// Takes a `Report` or some `Odds`.
    pub fn add<'a, R: Serialize>(&mut self, answer: &'a R, out: &mut Terminal) -> Result
    where
        Results: From<&'a R>,
    {
        let results = Results::from(answer);
        match &mut self.layout {
            Layout::Chart => Chart::new().colour(out.has_colour()).write(&results, &mut *out)?,
            Layout::SweepTable(table) => table.add(&results)?,
            Layout::Json => out.json(answer)?,
            Layout::Csv(csv) => csv.write(&results, &mut *out)?,
        }
        if let Some(PlotFile { plot, .. }) = &mut self.plot {
            plot.add(&results)?;
        }
        Ok(out.flush()?)
    }

    pub fn finish(self, out: &mut Terminal) -> Result {
        if let Some(PlotFile { plot, file, path }) = self.plot {
            let mut svg = Vec::new();
            plot.write_svg(&mut svg)
                .map_err(|error| Failure::file(&path, format!("cannot be drawn: {error}")))?;
            file.save(&svg)?;
        }
        if let Layout::SweepTable(table) = self.layout {
            table.write(out)?;
        }
        Ok(())
    }
}
