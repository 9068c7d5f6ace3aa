//! What goes to standard error: diagnostics, and notes.
//!
//! With `--format json`, a script has to be able to parse every line there. So each diagnostic is
//! an object, and notes are left out.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstyle::{AnsiColor, Style};
use dicevm::{Diagnostic, SourceText};

use crate::terminal::{self, colour_on_stderr};

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// Makes every later diagnostic JSON.
pub fn use_json() {
    IS_JSON.store(true, Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Relaxed)
}

pub fn diagnostics(source: &SourceText<'_>, diagnostics: &[Diagnostic]) {
    if is_json() {
        for diagnostic in diagnostics {
            terminal::write_message(&terminal::json_line(&source.object(diagnostic)));
        }
    } else {
        terminal::write_message(&source.render(diagnostics, colour_on_stderr()));
    }
}

/// A line that is only for people.
pub fn note(line: &str) {
    if !is_json() {
        terminal::write_message(&format!("{}\n", terminal::one_line(line)));
    }
}

/// An error that is not a diagnostic, in the style of the argument parser's.
pub fn plain_error(message: &str) {
    let style = if colour_on_stderr() { AnsiColor::Red.on_default().bold() } else { Style::new() };
    terminal::write_message(&format!("{style}error:{style:#} {}\n", terminal::one_line(message)));
}
