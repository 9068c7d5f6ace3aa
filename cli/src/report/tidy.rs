//! Tidy CSV: a row for each setting, output and value.

use std::collections::HashSet;

use dicevm_compiler::text::one_line;

use super::distribution::Run;
use crate::failure::Result;
use crate::terminal::Terminal;

#[derive(Default)]
pub struct Tidy {
    started: bool,
}

impl Tidy {
    pub fn write(&mut self, run: &Run, out: &mut Terminal) -> Result {
        let mut csv = csv::Writer::from_writer(out);
        let fractions = run
            .outputs
            .iter()
            .flat_map(|output| output.rows.first())
            .any(|row| row.fraction.is_some());
        if !std::mem::replace(&mut self.started, true) {
            let own: &[&str] = match run.sampling {
                Some(_) => {
                    &["output", "value", "count", "probability", "bin_width", "seed", "partial"]
                }
                None if fractions => &["output", "value", "probability", "fraction"],
                None => &["output", "value", "probability"],
            };
            // An input gives way if it has the name of one of these.
            let mut names = distinct(
                own.iter().copied().chain(run.inputs.iter().map(|(name, _)| name.as_str())),
            );
            names.rotate_left(own.len());
            csv.write_record(names.iter().map(|name| inert_cell(name)))?;
        }
        let titles = distinct(run.outputs.iter().map(|output| output.title.as_str()));
        for (output, title) in run.outputs.iter().zip(titles) {
            let leading: Vec<_> = run
                .inputs
                .iter()
                .map(|(_, value)| value.to_string())
                .chain([inert_cell(&title)])
                .collect();
            let bin_width = output.bin_width.as_ref().map(ToString::to_string).unwrap_or_default();
            let sampling = run.sampling.map(|sampling| {
                [bin_width, sampling.seed.to_string(), sampling.partial.to_string()]
            });
            for row in &output.rows {
                let own = [
                    Some(row.value.to_string()),
                    row.count.map(|count| count.to_string()),
                    Some(format!("{:?}", row.chance)),
                ];
                csv.write_record(
                    leading
                        .iter()
                        .chain(own.iter().flatten())
                        .chain(&row.fraction)
                        .chain(sampling.iter().flatten()),
                )?;
            }
        }
        Ok(csv.flush()?)
    }
}

/// Text that a spreadsheet will not run as a formula.
pub fn inert_cell(text: &str) -> String {
    let text = one_line(&text.replace(['\n', '\t'], " "));
    if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text
    }
}

/// Short names, with a number added to any that has been used before.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |(place, name): (usize, &str)| {
        let mut name: String = name.chars().take(200).collect();
        while !seen.insert(name.clone()) {
            name = format!("{name}_{}", place + 1);
        }
        name
    };
    names.into_iter().enumerate().map(name).collect()
}
