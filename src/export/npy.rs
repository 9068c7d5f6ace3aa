//! NumPy's `.npy` format: a header that is a Python literal, and then the rows.

use std::sync::Arc;

use dicevm_compiler::text::visible;
use dicevm_vm::Kind;

use crate::Value;

/// `np.load` refuses a longer header, unless it is given `max_header_size`.
const DEFAULT_MAX_HEADER_SIZE: usize = 10_000;

/// The magic string, the version and the length of the rest.
const PREFIX_LEN: usize = 12;

/// NumPy's name for the type of a row.
#[derive(Debug, Clone)]
pub(super) struct RowType {
    descr: String,
    /// Every text is padded to so many characters.
    text_width: usize,
}

impl RowType {
    /// A plain array for one column, and a structured one for more. The type is written before any
    /// trial is known, so a text's field has room for the longest of the program's `texts`.
    pub fn new(names: &[String], kinds: &[Kind], texts: &[Arc<str>]) -> Self {
        let text_width = texts.iter().map(|text| text.chars().count()).fold(1, usize::max);
        let dtype = |kind| match kind {
            Kind::Integer => "'<i8'".into(),
            Kind::Real => "'<f8'".into(),
            Kind::Boolean => "'|b1'".into(),
            Kind::Text => format!("'<U{text_width}'"),
        };
        let field =
            |(name, &kind): (&String, _)| format!("({},{})", python_string(name), dtype(kind));
        let descr = match kinds {
            &[only] => dtype(only),
            _ => format!("[{}]", names.iter().zip(kinds).map(field).collect::<Vec<_>>().join(",")),
        };
        Self { descr, text_width }
    }

    /// Its length is the same for any number of rows, so that the number can be changed in place.
    pub fn header(&self, rows: u64) -> Vec<u8> {
        let descr = &self.descr;
        let fields =
            format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({rows:20},), }}");
        // Version 3 differs only in being UTF-8, and more programs read version 2.
        let version = if fields.is_ascii() { 2 } else { 3 };
        // Spaces and a line end pad the header, so that the rows start at a multiple of 64 bytes.
        let len = (PREFIX_LEN + fields.len() + 1).next_multiple_of(64) - PREFIX_LEN;
        let padding = " ".repeat(len - fields.len() - 1) + "\n";
        let prefix = [&b"\x93NUMPY"[..], &[version, 0], &(len as u32).to_le_bytes()].concat();
        [&prefix, fields.as_bytes(), padding.as_bytes()].concat()
    }

    /// The `max_header_size` to load a file with, if the default is too small.
    pub fn needed_header_size(&self) -> Option<usize> {
        Some(self.header(0).len() - PREFIX_LEN).filter(|&len| len > DEFAULT_MAX_HEADER_SIZE)
    }

    pub fn push_text(&self, row: &mut Vec<u8>, text: &str) {
        let end = row.len() + self.text_width * size_of::<u32>();
        text.chars().for_each(|c| row.extend(u32::from(c).to_le_bytes()));
        row.resize(end, 0);
    }
}

pub(super) fn push_number(row: &mut Vec<u8>, value: &Value) {
    match *value {
        Value::Boolean(boolean) => row.push(boolean.into()),
        Value::Real(real) => row.extend(real.to_le_bytes()),
        _ => row.extend(value.as_i64().unwrap_or_default().to_le_bytes()),
    }
}

/// Escapes no more than it must, since the header has little room.
fn python_string(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if visible(c) != c => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}
