//! The ways in which a command ends badly, and their exit statuses.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use dicevm::Error;

use crate::{advice, input, interrupt, messages};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// What a shell reports of a program that a closed pipe has killed.
const CLOSED_PIPE: u8 = 141;

#[derive(Debug)]
pub enum Failure {
    /// An error in notation, a file or a roll.
    Error {
        error: Error,
        /// What to call the text that it points into.
        name: String,
        /// What the error itself does not know, such as the setting of a sweep that it came from.
        context: Option<String>,
    },
    /// An error that is about no notation and no file.
    Message(String),
    /// A wrong call that the argument parser could not see.
    Usage(String),
    /// Writing the results failed.
    Output(io::Error),
    /// The errors have been printed already.
    Reported,
}

impl Failure {
    /// For an error whose source is called `name`.
    pub fn from_dice(mut error: Error, name: &str) -> Self {
        advice::add(error.diagnostics_mut());
        Self::Error { error, name: name.into(), context: None }
    }

    /// For an error that is about a file as a whole.
    pub fn in_file(error: Error, path: &Path) -> Self {
        Self::from_dice(error, &input::display_name(path))
    }

    pub fn file(path: &Path, problem: impl Display) -> Self {
        Self::in_file(bad_file(path, problem), path)
    }

    pub fn with_context(mut self, line: Option<String>) -> Self {
        if let Self::Error { context, .. } = &mut self {
            *context = line;
        }
        self
    }

    /// Prints it, and gives the status that the command ends with.
    pub fn exit(self) -> ExitCode {
        let status = match &self {
            Self::Usage(_) => 2,
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => CLOSED_PIPE,
            Self::Error { .. } | Self::Message(_) | Self::Output(_) | Self::Reported => 1,
        };
        self.print();
        // A signal comes first, since it may be what closed the pipe or the terminal.
        ExitCode::from(interrupt::status().unwrap_or(status))
    }

    pub fn print(self) {
        match self {
            Self::Error { mut error, name, context } => {
                if messages::is_json()
                    && let Some(context) = &context
                {
                    add_to_hints(&mut error, context);
                }
                messages::diagnostics(&error.source_text(&name), error.diagnostics());
                if let Some(context) = &context {
                    messages::note(context);
                }
            }
            Self::Message(message) | Self::Usage(message) => {
                print_message(&message, Error::bad_setting);
            }
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            Self::Output(error) => {
                print_message(&format!("cannot write the output: {error}"), Error::bad_file);
            }
            Self::Reported => {}
        }
    }
}

/// JSON has no plain errors, so there the message becomes a diagnostic.
fn print_message(message: &str, as_error: fn(String) -> Error) {
    if messages::is_json() {
        Failure::from_dice(as_error(message.into()), "").print();
    } else {
        messages::plain_error(message);
    }
}

fn add_to_hints(error: &mut Error, context: &str) {
    for diagnostic in error.diagnostics_mut().iter_mut().filter(|one| one.is_error()) {
        diagnostic.set_hint(match diagnostic.hint() {
            Some(hint) => format!("{hint} ({context})"),
            None => context.into(),
        });
    }
}

pub fn bad_file(path: &Path, problem: impl Display) -> Error {
    Error::bad_file(format!("{}: {problem}", path.display()))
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
