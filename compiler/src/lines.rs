//! Byte offsets as lines and columns. Lines end at LF, CRLF or CR.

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
}

/// Both from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// An index of a text, in which finding a column does not depend on the length of its line.
#[derive(Debug, Clone)]
pub struct Lines {
    starts: Vec<usize>,
    /// The text before every [`STRIDE`]th byte, in each [`Unit`]. Empty if it is all ASCII.
    milestones: Vec<[usize; 3]>,
}

const STRIDE: usize = 128;

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&(at, &byte): &(usize, &u8)| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let starts = bytes.iter().enumerate().filter(ends_line).map(|(at, _)| at + 1);
        let mut milestones = Vec::new();
        if !text.is_ascii() {
            let mut so_far = [0; 3];
            for (at, c) in text.char_indices() {
                if (at + c.len_utf8()) / STRIDE >= milestones.len() {
                    milestones.push(so_far);
                }
                for unit in [Unit::Char, Unit::Utf16, Unit::Byte] {
                    so_far[unit as usize] += unit.width(c);
                }
            }
        }
        Self { starts: std::iter::once(0).chain(starts).collect(), milestones }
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
        let before = |offset: usize| match self.milestones.get(offset / STRIDE) {
            Some(milestone) => {
                let rest = text[milestone[Unit::Byte as usize]..offset].chars();
                milestone[unit as usize] + rest.map(|c| unit.width(c)).sum::<usize>()
            }
            None => offset,
        };
        let line = self.line_of(offset);
        let Range { start, end } = self.range(text, line);
        Position { line, column: before(offset.min(end)) - before(start) }
    }

    /// A position past the end of a line, or inside a character, moves back to the nearest place.
    pub fn offset(&self, text: &str, position: Position, unit: Unit) -> usize {
        let line = self.range(text, position.line);
        if self.milestones.is_empty() {
            return line.end.min(line.start.saturating_add(position.column));
        }
        let mut column = 0;
        let past = text[line.clone()].char_indices().find(|&(_, c)| {
            column += unit.width(c);
            column > position.column
        });
        past.map_or(line.end, |(at, _)| line.start + at)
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
