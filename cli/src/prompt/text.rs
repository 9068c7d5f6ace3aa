//! The prompt for people.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use dicevm::SourceText;
use dicevm::export::Results;

use super::answer::{Answer, Answerer, Reply};
use super::editor::Editor;
use super::{LINE_NAME, lines};
use crate::commands::roll;
use crate::failure::Result;
use crate::terminal::Terminal;
use crate::{interrupt, messages, printer};

const GREETING: &str = "Type a roll such as 4d6kh3, or `help`. Tab completes, and Ctrl-D leaves.";

const HELP: &str = "  2d20kh1 + 7                rolls
  odds 2d20kh1 + 7 >= 15     gives the exact odds; --exact gives fractions
  sim -n 1e7 10d6!           simulates; Ctrl-C stops it early
  odds --view at-least 3d6   also at-most and summary; --all-rows merges no rows
  odds 2d6; 1d12             compares rolls
  def @hit = 1d20 + @str     names a roll, until you leave
  input @str = 3             names a number
  dialect roll20             reads another tool's notation from here on
  quit                       leaves";

/// At a terminal, with history, completion and colour.
pub fn converse(mut answerer: Answerer, out: &mut Terminal) -> Result {
    let stop = interrupt::stop_only_lines();
    let mut editor = Editor::new(out.has_colour())?;
    writeln!(out, "{GREETING}")?;
    out.flush()?;
    while let Some(line) = editor.read_line(&answerer.sitting)? {
        stop.store(false, SeqCst);
        if !answer(&line, &mut answerer, stop, out)? {
            break;
        }
    }
    Ok(())
}

/// From a pipe or a file, with no prompt.
pub fn answer_lines(mut answerer: Answerer, out: &mut Terminal) -> Result {
    let never = AtomicBool::new(false);
    lines::for_each(|line| match line {
        Ok(line) => answer(line, &mut answerer, &never, out),
        Err(unreadable) => print("", unreadable.into(), &never, out).map(|()| true),
    })
}

/// Returns whether to go on.
fn answer(
    line: &str,
    answerer: &mut Answerer,
    stop: &AtomicBool,
    out: &mut Terminal,
) -> Result<bool> {
    match line.trim().to_lowercase().as_str() {
        "quit" | "exit" => return Ok(false),
        "help" | "?" => writeln!(out, "{HELP}")?,
        "" => {}
        _ => {
            let reply = answerer.reply(line, stop);
            // The terminal has echoed a `^C`, and stayed on that line.
            if stop.swap(false, SeqCst) {
                writeln!(out)?;
                out.flush()?;
            }
            print(line, reply, stop, out)?;
        }
    }
    out.flush()?;
    Ok(true)
}

fn print(line: &str, reply: Reply, stop: &AtomicBool, out: &mut Terminal) -> Result {
    messages::diagnostics(&SourceText::new(LINE_NAME, line), &reply.warnings);
    let results = match reply.answer {
        Ok(Answer::Kept {}) => return Ok(()),
        Ok(Answer::Roll(roll)) => return roll::print_text(&roll, true, out),
        Ok(Answer::Odds(odds)) => Results::from(&odds),
        Ok(Answer::Report(report)) => Results::from(&report),
        Err(error) => {
            messages::diagnostics(&error.source_text(LINE_NAME), error.diagnostics());
            return Ok(());
        }
    };
    let chart = printer::chart(reply.showing).colour(out.has_colour());
    let written = chart.write(&results, UntilStopped { out, stop });
    Ok(if stop.load(SeqCst) { writeln!(out) } else { written }?)
}

/// Fails once the flag is set, so that Ctrl-C also ends a long chart.
struct UntilStopped<'a> {
    out: &'a mut Terminal,
    stop: &'a AtomicBool,
}

impl Write for UntilStopped<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stop.load(SeqCst) {
            Err(io::Error::other("stopped"))
        } else {
            self.out.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
