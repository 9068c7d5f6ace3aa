//! Byte offsets as lines and columns. Lines end at LF, CRLF or CR.
//!
//! A line is found by a search among the starts of all lines. In ASCII text, the column is then a
//! subtraction. Other text has to be counted, so the index keeps a running count every [`STRIDE`]
//! bytes, and counts on from the nearest one. In `é+d6`, the `d` at byte 3 is at column 3 in bytes,
//! and at column 2 in characters or in UTF-16.

use std::ops::Range;

/// What a column counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Char,
    Utf16,
    Byte,
}

impl Unit {
    fn width(self, c: char) -> usize {
        match self {
            Self::Char => 1,
            Self::Utf16 => c.len_utf16(),
            Self::Byte => c.len_utf8(),
        }
    }

    /// The byte offset that lies so many units into a text. Past its end, or inside a character, it
    /// moves back to the nearest place.
    pub fn byte_offset(self, text: &str, units: usize) -> usize {
        let mut so_far = 0;
        let past = text.char_indices().find(|&(_, c)| {
            so_far += self.width(c);
            so_far > units
        });
        past.map_or(text.len(), |(at, _)| at)
    }
}

/// Both count from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// An index of a text, in which finding a column does not depend on the length of its line.
#[derive(Debug, Clone)]
pub struct Lines {
    starts: Vec<usize>,
    /// The length of the text up to the last character that starts before every [`STRIDE`]th byte.
    /// Empty if the text is all ASCII.
    checkpoints: Vec<Length>,
}

const STRIDE: usize = 128;

#[derive(Debug, Clone, Copy, Default)]
struct Length {
    chars: usize,
    utf16: usize,
    bytes: usize,
}

impl Length {
    fn in_unit(self, unit: Unit) -> usize {
        match unit {
            Unit::Char => self.chars,
            Unit::Utf16 => self.utf16,
            Unit::Byte => self.bytes,
        }
    }
}

fn checkpoints(text: &str) -> Vec<Length> {
    let (mut checkpoints, mut so_far) = (Vec::new(), Length::default());
    for c in text.chars() {
        if (so_far.bytes + c.len_utf8()) / STRIDE >= checkpoints.len() {
            checkpoints.push(so_far);
        }
        so_far.chars += 1;
        so_far.utf16 += c.len_utf16();
        so_far.bytes += c.len_utf8();
    }
    checkpoints
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&(at, &byte): &(usize, &u8)| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let later_starts = bytes.iter().enumerate().filter(ends_line).map(|(at, _)| at + 1);
        Self {
            starts: std::iter::once(0).chain(later_starts).collect(),
            checkpoints: if text.is_ascii() { Vec::new() } else { checkpoints(text) },
        }
    }

    /// The line that holds an offset.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its ending. Past the last line, the end of the text.
    pub fn range(&self, text: &str, line: usize) -> Range<usize> {
        let [start, next] =
            [line, line + 1].map(|line| *self.starts.get(line).unwrap_or(&text.len()));
        start..start + text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    pub fn position(&self, text: &str, offset: usize, unit: Unit) -> Position {
        let line = self.line_of(offset);
        let Range { start, end } = self.range(text, line);
        let length_to = |offset| self.length_to(text, offset, unit);
        Position { line, column: length_to(offset.min(end)) - length_to(start) }
    }

    /// The length of all the text before an offset.
    pub fn length_to(&self, text: &str, offset: usize, unit: Unit) -> usize {
        let Some(checkpoint) = self.checkpoints.get(offset / STRIDE) else { return offset };
        let rest = text[checkpoint.bytes..offset].chars();
        checkpoint.in_unit(unit) + rest.map(|c| unit.width(c)).sum::<usize>()
    }

    /// A position past the end of a line, or inside a character, moves back to the nearest place.
    pub fn offset(&self, text: &str, position: Position, unit: Unit) -> usize {
        let line = self.range(text, position.line);
        if self.checkpoints.is_empty() {
            return line.end.min(line.start.saturating_add(position.column));
        }
        line.start + unit.byte_offset(&text[line], position.column)
    }

    /// The line and the column as people count them: in characters, and from 1.
    pub fn locate(&self, text: &str, offset: usize) -> (usize, usize) {
        let Position { line, column } = self.position(text, offset, Unit::Char);
        (line + 1, column + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_right_all_along_a_long_line() {
        let text = format!("é\r\n{}", "a😀é€".repeat(100));
        let lines = Lines::new(&text);
        for offset in (4..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
            let before = &text[4..offset];
            let columns = [before.chars().count(), before.encode_utf16().count(), before.len()];
            for (unit, column) in [Unit::Char, Unit::Utf16, Unit::Byte].into_iter().zip(columns) {
                let position = Position { line: 1, column };
                assert_eq!(lines.position(&text, offset, unit), position);
                assert_eq!(lines.offset(&text, position, unit), offset);
            }
        }
    }
}
