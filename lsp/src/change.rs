//! An editor's changes to a text.

use dicevm_compiler::{Position, Unit};
use ropey::Rope;

#[derive(Debug, Clone)]
pub struct Change {
    /// The start and the end of what is replaced, or `None` for the whole text.
    pub range: Option<[Position; 2]>,
    pub text: String,
}

/// Makes each change in the text that the one before it left. A rope keeps that cheap for the
/// thousands of changes of a reformatting or a replacement, in whatever order they come.
pub fn edited(text: &str, changes: &[Change], unit: Unit) -> String {
    let mut rope = Rope::from_str(text);
    for Change { range, text } in changes {
        let Some([start, end]) = *range else {
            rope = Rope::from_str(text);
            continue;
        };
        let [start, end] = [start, end.max(start)].map(|at| Boundary::new(&rope, at, unit));
        rope.remove(start.index..end.index + usize::from(end.splits_pair));
        rope.insert(start.index, &[start.remnant(), text, end.remnant()].concat());
    }
    rope.into()
}

/// One end of a change.
struct Boundary {
    /// In characters.
    index: usize,
    /// Whether it lies between the two UTF-16 halves of the character at `index`.
    splits_pair: bool,
}

impl Boundary {
    /// A position past the end of a line, or inside a character, moves back to the nearest place.
    fn new(rope: &Rope, position: Position, unit: Unit) -> Self {
        let Some(line) = rope.get_line(position.line) else {
            return Self { index: rope.len_chars(), splits_pair: false };
        };
        let backwards = line.chars_at(line.len_chars()).reversed();
        let ending = backwards.take_while(|c| matches!(c, '\n' | '\r')).count();
        let line = line.slice(..line.len_chars() - ending);
        let (column, splits_pair) = match unit {
            Unit::Char => (position.column.min(line.len_chars()), false),
            Unit::Byte => (line.byte_to_char(position.column.min(line.len_bytes())), false),
            Unit::Utf16 => {
                let units = position.column.min(line.len_utf16_cu());
                let column = line.utf16_cu_to_char(units);
                (column, line.char_to_utf16_cu(column) < units)
            }
        };
        Self { index: rope.line_to_char(position.line) + column, splits_pair }
    }

    /// A string cannot hold half of a pair. U+FFFD stands in for the half that stays, so that the
    /// columns after it still agree with the editor's.
    fn remnant(&self) -> &'static str {
        if self.splits_pair { "\u{fffd}" } else { "" }
    }
}
