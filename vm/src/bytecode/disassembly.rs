//! A whole program as text.

use std::fmt;

use super::{Op, Program};

/// One instruction a line, after its byte offset, and then the texts.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_INDENT: usize = 32;
        let mut depth = 0;
        for (op, offset) in self.ops().iter().zip(self.offsets()) {
            depth -= usize::from(op.closes_block());
            let indent = MAX_INDENT.min(2 * depth);
            write!(f, "{offset:04}  {:indent$}{op}", "")?;
            let name = match *op {
                Op::Input(index) => Some(&self.inputs()[index as usize].name),
                Op::Output(index) | Op::OutputList(index) => {
                    self.outputs()[index as usize].name.as_ref()
                }
                _ => None,
            };
            match name {
                Some(name) => writeln!(f, "  ; {}", name.escape_debug())?,
                None => writeln!(f)?,
            }
            depth += usize::from(op.opens_block());
        }
        for (index, text) in self.texts().iter().enumerate() {
            writeln!(f, "; text {index}: {text:?}")?;
        }
        Ok(())
    }
}
