//! Standard output and standard error, and whether they get colour.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anstyle::Style;
use dicevm_compiler::text::{self, visible};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::failure::Result;

pub struct Terminal {
    out: BufWriter<Stdout>,
    colour: bool,
}

impl Terminal {
    pub fn stdout() -> Self {
        Self {
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            colour: wants_colour(&io::stdout()),
        }
    }

    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn has_colour(&self) -> bool {
        self.colour
    }

    /// One object, on a line of its own.
    pub fn json(&mut self, value: &impl Serialize) -> Result {
        value.serialize(&mut Serializer::with_formatter(&mut self.out, InertJson))?;
        Ok(writeln!(self)?)
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    let is = |name, test: fn(&std::ffi::OsStr) -> bool| {
        std::env::var_os(name).is_some_and(|value| test(&value))
    };
    stream.is_terminal()
        && !is("NO_COLOR", |value| !value.is_empty())
        && !is("TERM", |value| value == "dumb")
}

pub fn colour_on_stderr() -> bool {
    wants_colour(&io::stderr())
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn note(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Users' text, with its line breaks and tabs, and nothing that would command a terminal.
pub fn inert(text: &str) -> String {
    text::inert(text, &['\n', '\t'])
}

/// JSON that also escapes the characters beyond ASCII's controls that a terminal would obey.
struct InertJson;

impl Formatter for InertJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut done = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| visible(c) != c) {
            write!(out, "{}\\u{:04x}", &text[done..at], u32::from(c))?;
            done = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[done..])
    }
}
