//! Byte offsets as lines and columns. Lines end at LF, CRLF or CR.

use std::ops::Range;

/// The start of each line of a text.
#[derive(Debug, Clone)]
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&(at, &byte): &(usize, &u8)| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let starts = bytes.iter().enumerate().filter(ends_line).map(|(at, _)| at + 1);
        Self(std::iter::once(0).chain(starts).collect())
    }

    /// The line that holds an offset, from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its ending. Past the last line, the end of the text.
    pub fn range(&self, text: &str, line: usize) -> Range<usize> {
        let [start, next] = [line, line + 1].map(|line| *self.0.get(line).unwrap_or(&text.len()));
        start..start + text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// The line and the column in characters, both from 1.
    pub fn locate(&self, text: &str, offset: usize) -> (usize, usize) {
        let line = self.line_of(offset);
        (line + 1, text[self.0[line]..offset].chars().count() + 1)
    }
}
