//! The ways in which a command ends badly, and their exit statuses.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use dicevm_compiler::render::Renderer;
use dicevm_compiler::{Code, Diagnostic};

use crate::terminal;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// An error in notation, a file or a roll, drawn and ready to print.
    Error(String),
    /// A wrong call that the argument parser could not see.
    Usage(String),
    /// Writing to standard output failed.
    Output(io::Error),
    Interrupted,
}

impl Failure {
    /// For errors that have been printed already.
    pub const SILENT: Self = Self::Error(String::new());

    pub fn from_dice(error: &dicevm::Error, name: &str) -> Self {
        Self::Error(error.render(name, terminal::colour_on_stderr()))
    }

    pub fn from_diagnostic(diagnostic: &Diagnostic) -> Self {
        Self::Error(Renderer::new("", "", false).render(diagnostic))
    }

    pub fn file(path: &Path, problem: impl Display) -> Self {
        Self::from_diagnostic(&bad_file(path, problem))
    }

    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Error(report) => (report, 1),
            Self::Usage(message) => {
                (format!("error: {}\n", dicevm_compiler::text::one_line(&message)), 2)
            }
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => (String::new(), 0),
            Self::Output(error) => (format!("error: cannot write the output: {error}\n"), 1),
            Self::Interrupted => (String::new(), crate::interrupt::STATUS),
        };
        terminal::note(&message);
        ExitCode::from(status)
    }
}

pub fn bad_file(path: &Path, problem: impl Display) -> Diagnostic {
    Diagnostic::new(Code::BadFile, None, format!("{}: {problem}", path.display()))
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

impl From<csv::Error> for Failure {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(error) => Self::Output(error),
            other => Self::Output(io::Error::other(format!("{other:?}"))),
        }
    }
}
