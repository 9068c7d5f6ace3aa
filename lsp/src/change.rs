//! An editor's changes to a text.

use dicevm_compiler::{Lines, Position, Unit};

#[derive(Debug, Clone)]
pub struct Change {
    /// `None` for the whole text.
    pub range: Option<[Position; 2]>,
    pub text: String,
}

/// Makes each change in the text that the one before it left.
pub fn edited(text: &str, mut changes: &[Change], unit: Unit) -> String {
    let mut text = text.to_owned();
    while !changes.is_empty() {
        text = edited_backwards(&text, &mut changes, unit);
    }
    text
}

/// Takes changes for as long as each lies before the last, and so has not been moved by it. That
/// is how editors send a reformatting, and one pass makes them all.
fn edited_backwards(text: &str, changes: &mut &[Change], unit: Unit) -> String {
    let lines = Lines::new(text);
    let (mut pieces, mut untouched) = (Vec::new(), text.len());
    while let [change, rest @ ..] = *changes {
        let boundary = lines.position(text, untouched, unit);
        let unmoved = change.range.is_some_and(|ends| ends.iter().all(|&end| end < boundary));
        if !pieces.is_empty() && !unmoved {
            break;
        }
        let (start, end) = match change.range {
            Some([start, end]) => {
                let [start, end] =
                    [start, end.max(start)].map(|at| Cut::new(text, &lines, at, unit));
                (start, end)
            }
            None => (Cut::at(0), Cut::at(text.len())),
        };
        let kept = &text[end.after..untouched];
        pieces.extend([kept, end.remnant, &change.text, start.remnant]);
        (untouched, *changes) = (start.before, rest);
    }
    pieces.push(&text[..untouched]);
    pieces.into_iter().rev().collect()
}

/// One end of a change. In UTF-16 it may part the two halves of a character. The half that stays is
/// then replaced, so that the columns after it still agree with the editor's.
struct Cut {
    /// Where the whole characters on each side end and start.
    before: usize,
    after: usize,
    remnant: &'static str,
}

impl Cut {
    fn at(offset: usize) -> Self {
        Self { before: offset, after: offset, remnant: "" }
    }

    fn new(text: &str, lines: &Lines, position: Position, unit: Unit) -> Self {
        let offset = lines.offset(text, position, unit);
        let is_inside = unit == Unit::Utf16 && lines.position(text, offset, unit) < position;
        match text[offset..].chars().next() {
            Some(pair) if is_inside && pair.len_utf16() == 2 => {
                Self { before: offset, after: offset + pair.len_utf8(), remnant: "\u{fffd}" }
            }
            _ => Self::at(offset),
        }
    }
}
