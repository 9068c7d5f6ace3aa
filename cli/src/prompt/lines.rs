//! Reads lines from a pipe in bounded memory, however long they are.

use std::io::{self, BufRead, Read};
use std::path::Path;

use dicevm::{Error, Limits};

use crate::failure::{Failure, Result};

/// Calls `serve` on each line of standard input, or on the error that it is, until that gives false.
pub fn for_each(mut serve: impl FnMut(Result<&str, Error>) -> Result<bool>) -> Result {
    let unreadable = |error| Failure::file(Path::new("-"), format!("cannot be read: {error}"));
    let (mut input, limit) = (io::stdin().lock(), Limits::default().source_bytes);
    loop {
        // A new buffer for each line, so that one long line does not keep its memory.
        let mut bytes = Vec::new();
        let enough = (limit + "\r\n".len()) as u64;
        if input.by_ref().take(enough).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            return Ok(());
        }
        if bytes.len() as u64 == enough && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
        }
        let line = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let line = if line.len() > limit {
            Err(Error::limit(format!("the line is longer than the limit of {limit} bytes")))
        } else {
            str::from_utf8(line)
                .map_err(|error| Error::bad_file(format!("the line is not UTF-8: {error}")))
        };
        if !serve(line.map(|line| line.trim_start_matches('\u{feff}')))? {
            return Ok(());
        }
    }
}
