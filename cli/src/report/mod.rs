//! Printing distributions. `sim`, `odds` and `merge` all come through here.

mod chart;
mod distribution;
mod numbers;
mod table;
pub mod tidy;

use std::io::Write;

use serde::Serialize;

use self::distribution::Run;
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
}

impl Printer {
    pub fn new<'a>(format: TableFormat, swept: impl Iterator<Item = &'a str>) -> Self {
        Self {
            format,
            swept: swept.map(String::from).collect(),
            table: SweepTable::default(),
            tidy: Tidy::default(),
        }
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
        Ok(out.flush()?)
    }

    pub fn finish(self, out: &mut Terminal) -> Result {
        self.table.print(out)
    }
}
