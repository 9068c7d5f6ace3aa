//! The ways in which a command ends badly, and their exit statuses.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::{advice, interrupt, terminal};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// What a shell reports of a program that a closed pipe has killed.
const CLOSED_PIPE: u8 = 141;

#[derive(Debug)]
pub enum Failure {
    /// An error in notation, a file or a roll, drawn and ready to print.
    Error(String),
    /// A wrong call that the argument parser could not see.
    Usage(String),
    /// Writing the results failed.
    Output(io::Error),
}

impl Failure {
    /// For errors that have been printed already.
    pub const SILENT: Self = Self::Error(String::new());

    /// Draws an error whose source is called `name`.
    pub fn from_dice(mut error: dicevm::Error, name: &str) -> Self {
        advice::add(error.diagnostics_mut());
        Self::Error(error.render(name, terminal::colour_on_stderr()))
    }

    /// For an error that points into no source.
    pub fn from_placeless(error: dicevm::Error) -> Self {
        Self::from_dice(error, "")
    }

    pub fn file(path: &Path, problem: impl Display) -> Self {
        Self::from_placeless(bad_file(path, problem))
    }

    /// Adds a line below an error's report.
    pub fn followed_by(self, line: &str) -> Self {
        match self {
            Self::Error(report) => Self::Error(report + line),
            Self::Usage(_) | Self::Output(_) => self,
        }
    }

    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Error(report) => (report, 1),
            Self::Usage(message) => (error_line(&message), 2),
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                (String::new(), CLOSED_PIPE)
            }
            Self::Output(error) => (error_line(&format!("cannot write the output: {error}")), 1),
        };
        terminal::note(&message);
        // A signal comes first, since it may be what closed the pipe or the terminal.
        ExitCode::from(interrupt::status().unwrap_or(status))
    }
}

/// An error that is not a diagnostic, in the style of the argument parser's.
pub fn error_line(message: &str) -> String {
    let style = if terminal::colour_on_stderr() {
        AnsiColor::Red.on_default().bold()
    } else {
        Style::new()
    };
    format!("{style}error:{style:#} {}\n", terminal::one_line(message))
}

pub fn bad_file(path: &Path, problem: impl Display) -> dicevm::Error {
    dicevm::Error::bad_file(format!("{}: {problem}", path.display()))
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Output(error.into())
    }
}
