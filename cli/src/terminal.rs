//! Standard output and standard error, and whether they get colour.

use std::io::{self, BufWriter, Stderr, Stdout, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use dicevm::printable;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Where a command's results go. [`Terminal::finish`] says whether all of them got there.
pub struct Terminal {
    out: BufWriter<AutoStream<Stdout>>,
    err: AutoStream<Stderr>,
    colour: bool,
    outlives_reader: bool,
    reader_has_gone: bool,
    /// The first failure to write that did not stop the command.
    lost: Option<io::Error>,
}

impl Terminal {
    pub fn stdout() -> Self {
        Self {
            out: BufWriter::with_capacity(1 << 16, stream(io::stdout())),
            err: stream(io::stderr()),
            colour: wants_colour(&io::stdout()),
            outlives_reader: false,
            reader_has_gone: false,
            lost: None,
        }
    }

    /// Lets the command go on after its standard output is closed, as by `| head`. This is for one
    /// that still has files to write, or an exit status to decide.
    pub fn outlive_reader(&mut self) {
        self.outlives_reader = true;
    }

    /// Writes to standard error something that was asked for, as opposed to a message.
    pub fn write_to_stderr(&mut self, text: &str) {
        if let Err(error) = self.err.write_all(text.as_bytes()) {
            self.lost.get_or_insert(error);
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.lost.map_or(Ok(()), Err)
    }

    /// After [`Terminal::outlive_reader`], a closed pipe is kept for `finish` to report, and all later
    /// output is dropped.
    fn if_still_read(
        &mut self,
        write: impl FnOnce(&mut BufWriter<AutoStream<Stdout>>) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.reader_has_gone {
            return Ok(());
        }
        match write(&mut self.out) {
            Err(error) if self.outlives_reader && error.kind() == io::ErrorKind::BrokenPipe => {
                self.reader_has_gone = true;
                self.lost.get_or_insert(error);
                Ok(())
            }
            written => written,
        }
    }

    pub fn has_colour(&self) -> bool {
        self.colour
    }

    /// One object, on a line of its own.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.if_still_read(|out| {
            Ok(value.serialize(&mut Serializer::with_formatter(out, InertJson))?)
        })?;
        writeln!(self)
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.if_still_read(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.if_still_read(Write::flush)
    }
}

fn wants_colour(raw: &impl RawStream) -> bool {
    AutoStream::choice(raw) != ColorChoice::Never
}

/// A stream that shows colours on any console. Where colour is not wanted, none is written, so the
/// stream need not strip any. It passes bytes through untouched, as bytecode and UTF-16 require.
fn stream<S: RawStream>(raw: S) -> AutoStream<S> {
    if wants_colour(&raw) { AutoStream::always(raw) } else { AutoStream::always_ansi(raw) }
}

pub fn colour_on_stderr() -> bool {
    wants_colour(&io::stderr())
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn write_message(text: &str) {
    _ = stream(io::stderr()).write_all(text.as_bytes());
}

/// As [`Terminal::json`], for a line that goes elsewhere.
pub fn json_line(value: &impl Serialize) -> String {
    let mut line = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut line, InertJson)).expect("keys are texts");
    String::from_utf8(line).expect("JSON is UTF-8") + "\n"
}

/// Users' text, with its line breaks and tabs, and nothing that would command a terminal.
pub fn inert(text: &str) -> String {
    text.chars().map(|c| if matches!(c, '\n' | '\t') { c } else { printable(c) }).collect()
}

/// As [`inert`], with stand-ins for line breaks and tabs too.
pub fn one_line(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// JSON escapes only ASCII's controls. This also escapes the other characters that a terminal obeys.
struct InertJson;

impl Formatter for InertJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut done = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| printable(c) != c) {
            write!(out, "{}\\u{:04x}", &text[done..at], u32::from(c))?;
            done = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[done..])
    }
}
