//! `dice roll`

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use dicevm::{D7Format, Error, Highlight, Outcome, Replay, Roll, Roller, Value};

use crate::args::{self, RollFormat};
use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::sweep;
use crate::terminal::{Terminal, inert, one_line};

enum Dice {
    Random(Roller),
    Given(Replay),
}

enum Layout {
    Text,
    Totals,
    Json,
    D7(Box<D7Format>),
}

pub fn run(args: &args::Roll, out: &mut Terminal) -> Result {
    sweep::forbid(&args.source.reading.set)?;
    if args.totals && args.format != RollFormat::Text {
        let message = "--totals prints text, so it takes no other --format";
        return Err(Failure::Usage(message.into()));
    }
    let loaded = Loaded::new(&args.source)?;
    let (program, failure) = (&loaded.program, |error| loaded.failure(error));
    let layout = match args.format {
        RollFormat::Text if args.totals => Layout::Totals,
        RollFormat::Text => Layout::Text,
        RollFormat::Json => Layout::Json,
        RollFormat::D7 => Layout::D7(D7Format::new(program).map_err(failure)?.into()),
    };
    let mut dice = match &args.faces {
        Some(faces) => Dice::Given(program.replay(faces.clone())),
        None => Dice::Random(program.roller(args.seed.unwrap_or_else(dicevm::random_seed))),
    };
    for number in 1..=args.times {
        // Without the detail a roll is far faster, and is not held to the limit on detail.
        if let (Layout::Totals, Dice::Random(roller)) = (&layout, &mut dice) {
            print_totals(roller.totals().map_err(failure)?, out)?;
            continue;
        }
        let is_last = number == args.times;
        let roll = if args.trace { dice.trace(args.format, out)? } else { dice.roll() };
        let roll = roll.map_err(failure)?;
        if is_last && let Dice::Given(replay) = &dice {
            replay.finish().map_err(failure)?;
        }
        match &layout {
            Layout::Text => print_text(&roll, is_last, out)?,
            Layout::Totals => print_totals(roll.outputs().iter().map(Outcome::total), out)?,
            Layout::Json => out.json(&roll)?,
            Layout::D7(d7) => {
                writeln!(out, "{}", inert(&serde_json::to_string_pretty(&d7.object(&roll))?))?;
            }
        }
    }
    Ok(())
}

impl Dice {
    fn roll(&mut self) -> Result<Roll, Error> {
        match self {
            Self::Random(roller) => roller.roll(),
            Self::Given(replay) => replay.roll(),
        }
    }

    /// Rolls, and prints each step. The outer error is a failure to print.
    fn trace(&mut self, format: RollFormat, out: &mut Terminal) -> io::Result<Result<Roll, Error>> {
        let mut printed = Ok(());
        let print_step = |line: &str| {
            if format != RollFormat::Text {
                // Standard output holds nothing but JSON when that is asked for.
                out.write_to_stderr(&format!("{line}\n"));
            } else if printed.is_ok() {
                printed = writeln!(out, "{line}");
            }
        };
        let roll = match self {
            Self::Random(roller) => roller.trace(print_step),
            Self::Given(replay) => replay.trace(print_step),
        };
        printed.map(|()| roll)
    }
}

fn print_totals<'a>(
    totals: impl IntoIterator<Item = &'a Value>,
    out: &mut Terminal,
) -> io::Result<()> {
    for (index, total) in totals.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b"\t")?;
        }
        match total {
            // A tab inside a text would make another column.
            Value::Text(_) | Value::List(_) => write!(out, "{}", one_line(&total.to_string()))?,
            number => write!(out, "{number}")?,
        }
    }
    writeln!(out)
}

/// A blank line parts rolls that take more than one line each.
pub fn print_text(roll: &Roll, is_last: bool, out: &mut Terminal) -> Result {
    let lines = roll.lines();
    for line in &lines {
        writeln!(out, "{}", if out.has_colour() { painted(line) } else { inert(line.text()) })?;
    }
    if roll.has_capped_loop() {
        writeln!(out, "(capped: a `while` was stopped with its condition still true)")?;
    }
    if !is_last && (lines.len() > 1 || roll.has_capped_loop()) {
        writeln!(out)?;
    }
    Ok(())
}

fn painted(line: &Outcome) -> String {
    let (mut painted, mut done) = (String::new(), 0);
    for (range, highlight) in line.highlights() {
        let style = match highlight {
            Highlight::Dropped => Style::new().dimmed(),
            Highlight::Critical => AnsiColor::Green.on_default().bold(),
            Highlight::Success => AnsiColor::Green.on_default(),
            Highlight::Failure => AnsiColor::Red.on_default(),
            Highlight::Changed => AnsiColor::Yellow.on_default(),
            Highlight::Total => Style::new().bold(),
            _ => Style::new(),
        };
        painted += &inert(&line.text()[done..range.start]);
        painted += &format!("{style}{}{style:#}", inert(&line.text()[range.clone()]));
        done = range.end;
    }
    painted + &inert(&line.text()[done..])
}
