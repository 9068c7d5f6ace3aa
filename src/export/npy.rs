//! NumPy's `.npy` format: a header that is a Python literal, and then the rows.

use std::sync::Arc;

use dicevm_compiler::text::visible;
use dicevm_vm::Kind;
use dicevm_vm::word::Word;

/// `np.load` refuses a longer header, unless it is given `max_header_size`.
const DEFAULT_MAX_HEADER_SIZE: usize = 10_000;

/// The magic string, the version and the length of the rest.
const PREFIX_LEN: usize = 12;

/// The type of a row, and how its fields become bytes.
#[derive(Debug, Clone)]
pub(super) struct RowType {
    /// NumPy's name for it.
    descr: String,
    kinds: Vec<Kind>,
    texts: Vec<Arc<str>>,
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
        Self { descr, kinds: kinds.into(), texts: texts.into(), text_width }
    }

    pub fn descr(&self) -> &str {
        &self.descr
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

    pub fn row_bytes(&self) -> usize {
        self.kinds.iter().map(|&kind| self.field_bytes(kind)).sum()
    }

    /// Adds one field to the end of a row.
    #[inline]
    pub fn push_field(&self, row: &mut Vec<u8>, kind: Kind, word: Word) {
        let start = row.len();
        row.resize(start + self.field_bytes(kind), 0);
        self.write_field(kind, word, &mut row[start..]);
    }

    /// Overwrites `rows` with the words of some trials, which come as a column for each field.
    pub fn write_rows(&self, columns: &[&[Word]], rows: &mut [u8]) {
        // Most rolls have one whole number. With the size of a row known, this is a plain copy.
        if self.kinds == [Kind::Integer] {
            for (row, &word) in rows.chunks_exact_mut(size_of::<i64>()).zip(columns[0]) {
                self.write_field(Kind::Integer, word, row);
            }
            return;
        }
        if self.kinds.contains(&Kind::Text) {
            rows.fill(0);
        }
        let (row_bytes, mut start) = (self.row_bytes(), 0);
        for (&kind, &column) in self.kinds.iter().zip(columns) {
            let end = start + self.field_bytes(kind);
            for (row, &word) in rows.chunks_exact_mut(row_bytes).zip(column) {
                self.write_field(kind, word, &mut row[start..end]);
            }
            start = end;
        }
    }

    #[inline]
    fn field_bytes(&self, kind: Kind) -> usize {
        match kind {
            Kind::Integer => size_of::<i64>(),
            Kind::Real => size_of::<f64>(),
            Kind::Boolean => size_of::<bool>(),
            Kind::Text => self.text_width * size_of::<char>(),
        }
    }

    /// The field of a text has to be zeroed already, since zeros are its padding.
    #[inline(always)]
    fn write_field(&self, kind: Kind, word: Word, field: &mut [u8]) {
        match kind {
            Kind::Integer => field.copy_from_slice(&word.to_le_bytes()),
            Kind::Real => {
                let real = kind.total(word).as_f64().unwrap_or_default();
                field.copy_from_slice(&real.to_le_bytes());
            }
            Kind::Boolean => field[0] = u8::from(word != 0),
            Kind::Text => {
                let chars = self.texts[word as usize].chars();
                for (bytes, c) in field.chunks_exact_mut(size_of::<char>()).zip(chars) {
                    bytes.copy_from_slice(&u32::from(c).to_le_bytes());
                }
            }
        }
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
