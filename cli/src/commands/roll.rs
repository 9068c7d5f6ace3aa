//! `dice roll`

use std::io::Write;

use anstyle::{AnsiColor, Style};
use dicevm::{D7Format, Highlight, Outcome, Replay, Roll, Roller};

use crate::args::{self, RollFormat};
use crate::failure::Result;
use crate::input::Loaded;
use crate::sweep;
use crate::terminal::{Terminal, inert};

enum Dice {
    Random(Roller),
    Given(Replay),
}

pub fn run(args: &args::Roll, out: &mut Terminal) -> Result {
    sweep::forbid(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let (program, failure) = (&loaded.program, |error| loaded.failure(error));
    let d7 = (args.format == RollFormat::D7)
        .then(|| D7Format::new(program))
        .transpose()
        .map_err(failure)?;
    let mut dice = match &args.faces {
        Some(faces) => Dice::Given(program.replay(faces.clone())),
        None => Dice::Random(program.roller(args.seed.unwrap_or_else(dicevm::random_seed))),
    };
    for left in (0..args.times).rev() {
        let mut traced = Ok(());
        // Standard output holds nothing but JSON when that is asked for.
        let step = |line: &str| match args.format {
            RollFormat::Text if traced.is_ok() => traced = writeln!(out, "{line}"),
            RollFormat::Text => {}
            _ => out.write_to_stderr(&format!("{line}\n")),
        };
        let roll = match (&mut dice, args.trace) {
            (Dice::Random(roller), false) => roller.roll(),
            (Dice::Random(roller), true) => roller.trace(step),
            (Dice::Given(replay), false) => replay.roll(),
            (Dice::Given(replay), true) => replay.trace(step),
        };
        traced?;
        let roll = roll.map_err(failure)?;
        if let (Dice::Given(replay), 0) = (&dice, left) {
            replay.finish().map_err(failure)?;
        }
        match (&d7, args.format) {
            (Some(d7), _) => {
                writeln!(out, "{}", inert(&serde_json::to_string_pretty(&d7.object(&roll))?))?
            }
            (_, RollFormat::Json) => out.json(&roll)?,
            _ => print_text(&roll, left > 0, out)?,
        }
    }
    Ok(())
}

fn print_text(roll: &Roll, more: bool, out: &mut Terminal) -> Result {
    let lines = roll.lines();
    for line in &lines {
        writeln!(
            out,
            "{}",
            if out.has_colour() { painted(line, out) } else { inert(line.text()) }
        )?;
    }
    if more && lines.len() > 1 {
        writeln!(out)?;
    }
    Ok(())
}

fn painted(line: &Outcome, out: &Terminal) -> String {
    let (mut painted, mut done) = (String::new(), 0);
    for (range, highlight) in line.highlights() {
        let style = match highlight {
            Highlight::Dropped => Style::new().dimmed(),
            Highlight::Critical => AnsiColor::Green.on_default().bold(),
            Highlight::Success => AnsiColor::Green.on_default(),
            Highlight::Failure => AnsiColor::Red.on_default(),
            Highlight::Changed => AnsiColor::Yellow.on_default(),
            Highlight::Total => Style::new().bold(),
        };
        painted += &inert(&line.text()[done..range.start]);
        painted += &out.paint(style, &line.text()[range.clone()]);
        done = range.end;
    }
    painted + &inert(&line.text()[done..])
}
