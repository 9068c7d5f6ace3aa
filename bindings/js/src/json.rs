//! Results as the JSON of the command line, in a form that JavaScript reads without loss.
//!
//! `JSON.parse` rounds an integer past 2^53. So such a one is written as `{"":"9007199254740993"}`,
//! which `json.ts` turns into a `bigint`.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};

use crate::value::{MAX_SAFE_INTEGER, is_safe_integer};

pub fn text(data: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(256);
    let mut serializer = Serializer::with_formatter(&mut bytes, MarkingBigIntegers);
    data.serialize(&mut serializer).expect("results have only texts as keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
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
