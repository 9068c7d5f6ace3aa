//! Between byte offsets and the page's.

use dicevm_compiler::{Edit, Lines, Span, Unit};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub lines: &'a Lines,
}

impl Text<'_> {
    pub fn byte_offset(self, units: usize) -> usize {
        Unit::Utf16.byte_offset(self.text, units)
    }

    pub fn range(self, span: Span) -> [usize; 2] {
        [span.start, span.end].map(|at| self.lines.length_to(self.text, at as usize, Unit::Utf16))
    }

    pub fn edit(self, edit: &Edit) -> Value {
        let [from, to] = self.range(edit.span);
        json!({ "from": from, "to": to, "insert": edit.text })
    }
}
