//! NumPy's `.npy` format: a header that is a Python literal, and then the rows.

use dicevm_compiler::text::visible;

use dicevm_vm::Kind;

use crate::Value;

/// `np.load` refuses a longer header, unless it is given `max_header_size`.
const DEFAULT_MAX_HEADER_SIZE: usize = 10_000;

/// The magic string, the version and the length of the rest.
const PREFIX_LEN: usize = 12;

/// A plain array for one column, and a structured one for more.
pub(super) fn header(names: &[String], kinds: &[Kind], rows: u64) -> Vec<u8> {
    let field = |(name, &kind): (&String, _)| format!("({},{})", python_string(name), dtype(kind));
    let descr = match kinds {
        &[only] => dtype(only).into(),
        _ => format!("[{}]", names.iter().zip(kinds).map(field).collect::<Vec<_>>().join(",")),
    };
    // As NumPy does, leave room for a tool that appends rows to raise their number in place.
    let fields = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({rows:20},), }}");
    // Version 3 differs only in being UTF-8, and more programs read version 2.
    let version = if fields.is_ascii() { 2 } else { 3 };
    // Spaces and a line end pad the header, so that the rows start at a multiple of 64 bytes.
    let len = (PREFIX_LEN + fields.len() + 1).next_multiple_of(64) - PREFIX_LEN;
    let padding = " ".repeat(len - fields.len() - 1) + "\n";
    let prefix = [&b"\x93NUMPY"[..], &[version, 0], &(len as u32).to_le_bytes()].concat();
    [&prefix, fields.as_bytes(), padding.as_bytes()].concat()
}

/// The `max_header_size` to load a file with, if the default is too small.
pub(super) fn needed_header_size(header: &[u8]) -> Option<usize> {
    Some(header.len() - PREFIX_LEN).filter(|&len| len > DEFAULT_MAX_HEADER_SIZE)
}

pub(super) fn push(row: &mut Vec<u8>, value: &Value) {
    match *value {
        Value::Boolean(boolean) => row.push(boolean.into()),
        Value::Real(real) => row.extend(real.to_le_bytes()),
        _ => row.extend(value.as_i64().unwrap_or_default().to_le_bytes()),
    }
}

fn dtype(kind: Kind) -> &'static str {
    match kind {
        Kind::Integer | Kind::Text => "'<i8'",
        Kind::Real => "'<f8'",
        Kind::Boolean => "'|b1'",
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
