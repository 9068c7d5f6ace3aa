//! Text files, however they were saved.

use std::path::Path;

use dicevm_compiler::Lines;

use crate::failure::bad_file;
use crate::input::Read;

/// How a text file was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => marked().into(),
            Self::Utf16Little => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub fn decode(path: &Path, bytes: &[u8]) -> Read<(String, Encoding)> {
    let refuse =
        |cause: &str| Box::new(bad_file(path, cause).hint("save it as plain text in UTF-8"));
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (units, []) => {
            String::from_utf16(&units.iter().copied().map(unit).collect::<Vec<_>>()).ok()
        }
        _ => None,
    };
    let (text, encoding) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(refuse("the file's encoding is UTF-32"));
        }
        [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes), Encoding::Utf16Little),
        [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes), Encoding::Utf16Big),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => {
            return Err(refuse("this is a compressed file or a word processor's document"));
        }
        [b'{', b'\\', b'r', b't', b'f', ..] => return Err(refuse("this is rich text (RTF)")),
        _ if bytes.iter().take(4).any(|&byte| byte == 0) => {
            return Err(refuse(
                "the file has zero bytes in it: its encoding may be UTF-16 with no byte order mark",
            ));
        }
        _ => {
            let rest = bytes.strip_prefix("\u{feff}".as_bytes());
            let encoding = if rest.is_some() { Encoding::Utf8WithBom } else { Encoding::Utf8 };
            let chunk = rest.unwrap_or(bytes).utf8_chunks().next();
            let (valid, invalid) =
                chunk.map_or(("", &[][..]), |chunk| (chunk.valid(), chunk.invalid()));
            if let [byte, ..] = invalid {
                let (line, column) = Lines::new(valid).locate(valid, valid.len());
                let place = format!("byte {byte:#04x} at line {line}, column {column}");
                return Err(refuse(&format!(
                    "the file's encoding is not UTF-8 ({place}); it may be Windows-1252 or Latin-1"
                )));
            }
            (Some(valid.to_owned()), encoding)
        }
    };
    Ok((
        text.ok_or_else(|| refuse("the file starts as UTF-16, and is damaged or cut short"))?,
        encoding,
    ))
}
