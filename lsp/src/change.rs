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
        let offsets = change.range.map(|ends| ends.map(|end| lines.offset(text, end, unit)));
        let [start, end] = offsets.unwrap_or([0, text.len()]);
        pieces.extend([&text[end.max(start)..untouched], &change.text]);
        (untouched, *changes) = (start, rest);
    }
    pieces.push(&text[..untouched]);
    pieces.into_iter().rev().collect()
}
