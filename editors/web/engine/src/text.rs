//! Between byte offsets and the page's.

use dicevm_compiler::{Edit, Lines, Span, Unit};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub lines: &'a Lines,
}

impl Text<'_> {
    /// An offset inside a character moves back to its start.
    pub fn byte_offset(self, units: usize) -> usize {
        let mut so_far = 0;
        let past = self.text.char_indices().find(|(_, c)| {
            so_far += c.len_utf16();
            so_far > units
        });
        past.map_or(self.text.len(), |(at, _)| at)
    }

    pub fn range(self, span: Span) -> [usize; 2] {
        [span.start, span.end].map(|at| self.lines.length_to(self.text, at as usize, Unit::Utf16))
    }

    pub fn edit(self, edit: &Edit) -> Value {
        let [from, to] = self.range(edit.span);
        json!({ "from": from, "to": to, "insert": edit.text })
    }
}
