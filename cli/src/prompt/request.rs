//! What a line asks for: its command and its flags, which come before its notation.

use clap::{Parser, Subcommand};
use dicevm::Error;

use crate::args::{Showing, arrange, count};

pub const COMMANDS: [&str; 3] = ["roll", "odds", "sim"];

/// The flags that take the next word for their value.
const FLAGS_WITH_VALUES: [&str; 2] = ["-n", "--view"];

/// No line can name a file, since it may be a stranger's.
#[derive(Subcommand)]
pub enum Request {
    Roll,
    Odds {
        #[arg(long)]
        exact: bool,
        #[command(flatten)]
        showing: Showing,
    },
    Sim {
        #[arg(short = 'n', value_name = "N", default_value = "1e6", value_parser = count)]
        trials: u64,
        #[command(flatten)]
        showing: Showing,
    },
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Line {
    #[command(subcommand)]
    request: Request,
}

/// Splits a line into the words of its request and the offset of its notation.
pub fn split(line: &str) -> (Vec<&str>, usize) {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    loop {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let belongs = match words.last() {
            // `odds : d6` is an output with a label.
            None => {
                COMMANDS.iter().any(|one| one.eq_ignore_ascii_case(word))
                    && !after.trim_start().starts_with(':')
            }
            Some(last) => FLAGS_WITH_VALUES.contains(last) || is_flag(word),
        };
        if !belongs {
            let start = if words.is_empty() { 0 } else { line.len() - rest.len() };
            return (words, start);
        }
        words.push(word);
        rest = after.trim_start();
    }
}

/// Notation may start with a minus too, as in `-d6` and `-nth(3d6, 1)`.
fn is_flag(word: &str) -> bool {
    let is_trials =
        word.strip_prefix("-n").is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    is_trials || word.strip_prefix("--").is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// The request, and the offset of the notation.
pub fn parse(line: &str) -> Result<(Request, usize), Error> {
    let (words, start) = split(line);
    if words.is_empty() {
        return Ok((Request::Roll, start));
    }
    match Line::try_parse_from(words.iter().map(|word| word.to_lowercase())) {
        Ok(Line { request }) => Ok((request, start)),
        Err(refusal) => {
            let mut error = Error::bad_setting(arrange::summary(&refusal));
            error.diagnostics_mut()[0].set_hint(
                "here `odds` takes --exact, `sim` takes -n, and both take --view and --all-rows",
            );
            Err(error)
        }
    }
}

/// A shell takes flags after the notation too, so people try that here.
pub fn explain_late_flag(mut error: Error, line: &str) -> Error {
    for diagnostic in error.diagnostics_mut() {
        let Some(span) = diagnostic.span() else { continue };
        let word = line[..span.end].rsplit(char::is_whitespace).next().unwrap_or_default();
        if ["-n", "--exact", "--view", "--all"].contains(&word) {
            diagnostic.set_hint("a flag goes before the notation, as in `sim -n 1e7 3d6`");
        }
    }
    error
}
