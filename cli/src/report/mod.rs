//! Printing distributions. `sim`, `odds` and `merge` all come through here.

mod chart;
mod distribution;
mod numbers;
mod plot;
mod table;
pub mod tidy;

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use self::distribution::Run;
use self::plot::Plot;
use self::table::SweepTable;
use self::tidy::Tidy;
use crate::args::TableFormat;
use crate::failure::Result;
use crate::terminal::Terminal;

/// Prints one run, or the runs of a sweep as they come.
pub struct Printer {
    format: TableFormat,
    swept: Vec<String>,
    table: SweepTable,
    tidy: Tidy,
    plot: Option<Plot>,
}

impl Printer {
    pub fn new<'a>(format: TableFormat, swept: impl Iterator<Item = &'a str>) -> Self {
        Self {
            format,
            swept: swept.map(String::from).collect(),
            table: SweepTable::default(),
            tidy: Tidy::default(),
            plot: None,
        }
    }

    /// Draws the runs too. A path that cannot be written is an error now, before any work is done.
    pub fn plotting(self, path: Option<&Path>, source: Option<&Path>) -> Result<Self> {
        Ok(Self { plot: path.map(|path| Plot::create(path, source)).transpose()?, ..self })
    }

    /// Leaves the old plot as it is.
    pub fn without_plot(self) -> Self {
        Self { plot: None, ..self }
    }

    pub fn add<'a, R: Serialize>(&mut self, results: &'a R, out: &mut Terminal) -> Result
    where
        Run: From<&'a R>,
    {
        let run = Run::from(results);
        match self.format {
            TableFormat::Json => out.json(results)?,
            TableFormat::Csv => self.tidy.write(&run, out)?,
            TableFormat::Text if self.swept.is_empty() => chart::print(&run, out)?,
            TableFormat::Text => self.table.add(&run, &self.swept),
        }
        self.plot.iter_mut().for_each(|plot| plot.add(&run, &self.swept));
        Ok(out.flush()?)
    }

    pub fn finish(self, out: &mut Terminal) -> Result {
        self.plot.map_or(Ok(()), |plot| plot.save(&self.swept))?;
        self.table.print(out)
    }
}
