//! Results as the JSON of the command line, in a form that JavaScript reads without loss.
//!
//! `JSON.parse` rounds an integer past 2^53. So such a one is written as `{"":"9007199254740993"}`,
//! which `json.ts` turns into a `bigint`.

use std::fmt::Display;
use std::io::{self, Write};

use dicevm::Error;
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};

use crate::value::{MAX_SAFE_INTEGER, is_safe_integer};

/// The objects of a result take several times the room of its JSON. An engine that runs out of
/// room ends the whole process, so a larger result is an error. This holds a million dice.
const MAX_BYTES: usize = 128 << 20;

pub fn text(data: &impl Serialize) -> Result<String, Error> {
    let mut out = Bounded(Vec::with_capacity(1024));
    data.serialize(&mut Serializer::with_formatter(&mut out, MarkingBigIntegers)).map_err(
        |_| {
            Error::limit(format!("this result passes the limit of {} MiB of JSON", MAX_BYTES >> 20))
        },
    )?;
    Ok(String::from_utf8(out.0).expect("JSON is UTF-8"))
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct MarkingBigIntegers;

impl Formatter for MarkingBigIntegers {
    fn write_i64<W: ?Sized + Write>(&mut self, out: &mut W, integer: i64) -> io::Result<()> {
        if is_safe_integer(integer) {
            return CompactFormatter.write_i64(out, integer);
        }
        write_marked(out, integer)
    }

    fn write_u64<W: ?Sized + Write>(&mut self, out: &mut W, integer: u64) -> io::Result<()> {
        if integer <= MAX_SAFE_INTEGER {
            return CompactFormatter.write_u64(out, integer);
        }
        write_marked(out, integer)
    }
}

fn write_marked(out: &mut (impl ?Sized + Write), integer: impl Display) -> io::Result<()> {
    write!(out, r#"{{"":"{integer}"}}"#)
}
