//! `dice merge`

use std::path::Path;

use dicevm::{Report, SweepShards};

use crate::failure::{Failure, Result};
use crate::printer::Printer;
use crate::terminal::Terminal;
use crate::{args, input, sweep};

const MAX_FILE_BYTES: usize = 1 << 30;

pub fn run(args: &args::Merge, out: &mut Terminal) -> Result {
    let mut reports = Vec::new();
    for path in &args.files {
        reports.extend(read(path)?);
    }
    let shards = SweepShards::new(reports).map_err(|error| Failure::file(&args.files[0], error))?;
    let is_sweep = shards.swept().next().is_some();
    let mut printer = Printer::new(&args.report, shards.swept(), None)?;
    if args.report.plot.is_some() {
        out.outlive_reader();
    }

    // Nothing is printed until every setting is known to be whole.
    let mut merged = Vec::new();
    for setting in shards.into_settings() {
        let blame = is_sweep.then(|| sweep::describe(setting[0].inputs()));
        let report = Report::merge(setting);
        merged.push(report.map_err(|error| Failure::from_dice(error, "").with_context(blame))?);
    }
    for report in &merged {
        printer.add(report, out)?;
    }
    printer.finish(out)
}

fn read(path: &Path) -> Result<Vec<Report>> {
    let (text, _) = input::read_text(path, MAX_FILE_BYTES)?;
    let reports: serde_json::Result<Vec<Report>> =
        serde_json::Deserializer::from_str(&text).into_iter().collect();
    match reports {
        Ok(reports) if reports.is_empty() => {
            Err(Failure::file(path, "the file is empty, so its shard is missing"))
        }
        Ok(reports) => Ok(reports),
        Err(error) if error.is_eof() => Err(Failure::file(path, "the report is truncated")),
        Err(error) => {
            Err(Failure::file(path, format!("not a report of `dice sim --format json`: {error}")))
        }
    }
}
