//! Text files, however they were saved.

use std::path::Path;

use dicevm::{Error, SourceText};

use crate::failure::bad_file;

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

/// The text of the file at `path`, and how it was saved.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<(String, Encoding), Error> {
    text_of(bytes).map_err(|problem| {
        let mut error = bad_file(path, problem);
        error.diagnostics_mut()[0].set_hint("save it as plain text in UTF-8");
        error
    })
}

/// The first bytes tell the encoding, or show that this is not a text file.
fn text_of(bytes: &[u8]) -> Result<(String, Encoding), String> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Err("the file's encoding is UTF-32".into())
        }
        [0xff, 0xfe, rest @ ..] => Ok((utf16(rest, u16::from_le_bytes)?, Encoding::Utf16Little)),
        [0xfe, 0xff, rest @ ..] => Ok((utf16(rest, u16::from_be_bytes)?, Encoding::Utf16Big)),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => {
            Err("this is a compressed file or a word processor's document".into())
        }
        [b'{', b'\\', b'r', b't', b'f', ..] => Err("this is rich text (RTF)".into()),
        _ if bytes.iter().take(4).any(|&byte| byte == 0) => {
            Err("the file has zero bytes in it: its encoding may be UTF-16 with no byte order mark"
                .into())
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => Ok((utf8(rest)?, Encoding::Utf8WithBom)),
        _ => Ok((utf8(bytes)?, Encoding::Utf8)),
    }
}

fn utf16(bytes: &[u8], to_unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(to_unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd_byte.is_empty() => Ok(text),
        _ => Err("the file starts as UTF-16, and is damaged or cut short".into()),
    }
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    let Some(chunk) = bytes.utf8_chunks().next() else { return Ok(String::new()) };
    let valid = chunk.valid();
    let Some(byte) = chunk.invalid().first() else { return Ok(valid.into()) };
    let (line, column) = SourceText::new("", valid).locate(valid.len());
    Err(format!(
        "the file's encoding is not UTF-8 (byte {byte:#04x} at line {line}, column {column}); it \
         may be Windows-1252 or Latin-1"
    ))
}
