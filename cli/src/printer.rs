//! Printing and plotting distributions. `sim`, `odds` and `merge` all come through here.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use dicevm::export::{Chart, Csv, Plot, Results, SweepTable, View};
use serde::Serialize;

use crate::args::{self, Reporting, Showing, TableFormat};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::{self, OutputFile};
use crate::terminal::Terminal;

/// Prints the results of one setting, or those of a sweep as they come.
pub struct Printer {
    layout: Layout,
    plot: Option<PlotFile>,
}

enum Layout {
    Chart(Chart),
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
    /// The path of a plot that cannot be written is an error now, before any work is done. `source`
    /// is the file that the program came from, if any.
    pub fn new<'a>(
        args: &Reporting,
        swept: impl Iterator<Item = &'a str>,
        source: Option<&Path>,
    ) -> Result<Self> {
        let swept: Vec<_> = swept.collect();
        let Showing { view, all_rows } = args.showing;
        let layout = match args.format {
            TableFormat::Text if swept.is_empty() => Layout::Chart(chart(args.showing)),
            TableFormat::Text => {
                let table = SweepTable::new(&swept).all_rows(all_rows);
                Layout::SweepTable(match view {
                    Some(view) => table.view(view.into()),
                    None => table,
                })
            }
            TableFormat::Json => Layout::Json,
            TableFormat::Csv if view == Some(args::View::Summary) => Layout::Csv(Csv::summary()),
            TableFormat::Csv => Layout::Csv(Csv::new()),
        };
        let plot = args.plot.as_ref().map(|path| PlotFile::create(path, args, &swept, source));
        Ok(Self { layout, plot: plot.transpose()? })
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
            Layout::Chart(chart) => {
                chart.clone().colour(out.has_colour()).write(&results, &mut *out)?
            }
            Layout::SweepTable(table) => table.add(&results).map_err(explain_size)?,
            Layout::Json => out.json(answer)?,
            Layout::Csv(csv) => csv.write(&results, &mut *out)?,
        }
        if let Some(PlotFile { plot, .. }) = &mut self.plot {
            plot.add(&results).map_err(explain_size)?;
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
            table.write(out).map_err(explain_size)?;
        }
        Ok(())
    }
}

impl PlotFile {
    fn create(
        path: &Path,
        args: &Reporting,
        swept: &[&str],
        source: Option<&Path>,
    ) -> Result<Self> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::Usage("--plot takes a file name that ends in .svg".into()));
        }
        output::refuse_to_overwrite(source, path)?;
        let mut plot = Plot::new(swept);
        if let Some(view) = args.showing.view {
            plot = plot.view(view.into());
        }
        if let Some(title) = &args.title {
            plot = plot.title(title);
        }
        if let Some(stem) =
            source.filter(|path| !input::is_standard_stream(path)).and_then(Path::file_stem)
        {
            plot = plot.name(&stem.to_string_lossy());
        }
        Ok(Self { plot, file: OutputFile::create(path)?, path: path.into() })
    }
}

pub fn chart(showing: Showing) -> Chart {
    Chart::new().view(showing.view.map_or(View::Exactly, View::from)).all_rows(showing.all_rows)
}

/// A view that would keep too many values is a limit, and no failure to write.
fn explain_size(error: io::Error) -> Failure {
    if error.kind() != io::ErrorKind::OutOfMemory {
        return error.into();
    }
    let mut limit = dicevm::Error::limit(error.to_string());
    limit.diagnostics_mut()[0].set_hint("use `--view summary`, or `--format csv` for every value");
    Failure::from_dice(limit, "")
}

impl From<args::View> for View {
    fn from(view: args::View) -> Self {
        match view {
            args::View::Exactly => Self::Exactly,
            args::View::AtLeast => Self::AtLeast,
            args::View::AtMost => Self::AtMost,
            args::View::Summary => Self::Summary,
        }
    }
}
