//! `dice merge`

use std::collections::HashMap;
use std::path::Path;

use dicevm::Report;

use crate::failure::{Failure, Result};
use crate::report::Printer;
use crate::terminal::{self, Terminal};
use crate::{args, encoding, input};

const MOST_BYTES: usize = 1 << 30;

pub fn run(args: &args::Merge, out: &mut Terminal) -> Result {
    // A sweep has a run for each setting of the inputs.
    let mut runs: Vec<Vec<Report>> = Vec::new();
    let mut by_inputs = HashMap::new();
    for path in &args.files {
        for report in read(path)? {
            let inputs: Vec<_> =
                report.inputs().map(|(name, value)| (name.to_owned(), value)).collect();
            let run = *by_inputs.entry(inputs).or_insert(runs.len());
            runs.resize_with(runs.len().max(run + 1), Vec::new);
            runs[run].push(report);
        }
    }
    let first = &runs[0][0];
    if let Some(problem) = runs.iter().find_map(|run| run[0].differs_from(first)) {
        return Err(Failure::file(
            &args.files[0],
            format!("cannot be merged with a shard that {problem}"),
        ));
    }
    let varies = |&(index, (_, value)): &(usize, (&str, i64))| {
        runs.iter().any(|run| run[0].inputs().nth(index).is_some_and(|other| other.1 != value))
    };
    let swept: Vec<String> =
        first.inputs().enumerate().filter(varies).map(|(_, (name, _))| name.into()).collect();

    let mut merged = Vec::new();
    for run in runs {
        let setting: Vec<_> =
            run[0].inputs().map(|(name, value)| format!("{name}={value}")).collect();
        merged.push(Report::merge(run).map_err(|error| {
            let setting = if swept.is_empty() {
                String::new()
            } else {
                format!("with {}\n", terminal::inert(&setting.join(", ")))
            };
            Failure::Error(error.render("", terminal::colour_on_stderr()) + &setting)
        })?);
    }
    let mut printer = Printer::new(args.format, swept.iter().map(String::as_str));
    merged.iter().try_for_each(|report| printer.add(report, out))?;
    printer.finish(out)
}

fn read(path: &Path) -> Result<Vec<Report>> {
    let text = input::read(path, MOST_BYTES).and_then(|bytes| encoding::decode(path, &bytes));
    let (text, _) = text.map_err(|diagnostic| Failure::from_diagnostic(&diagnostic))?;
    match serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<serde_json::Result<Vec<Report>>>()
    {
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
