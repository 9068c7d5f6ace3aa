//! `--inputs`: a JSON object, such as a character sheet, as a flat list of names and values.

use std::collections::BTreeMap;
use std::path::Path;

use dicevm::Limits;
use serde_json::Value as Json;

use crate::failure::{Failure, Result};
use crate::input;

/// Each nested key repeats the keys around it, so the names may be far longer than the file.
const MAX_BYTES_OF_NAMES: usize = 64 << 20;

/// A float this large may have been rounded on its way in.
const FIRST_INEXACT_FLOAT: f64 = (1u64 << 53) as f64;

/// A whole number, or else what the entry holds.
type Entry = Result<i64, String>;

pub fn read(path: &Path) -> Result<BTreeMap<String, Entry>> {
    let (text, _) = input::read_text(path, Limits::default().file_bytes)?;
    let json: Json = serde_json::from_str(&text)
        .map_err(|error| Failure::file(path, format!("is not JSON: {error}")))?;
    if !json.is_object() {
        return Err(Failure::file(path, r#"has to hold an object, such as {"str": 3}"#));
    }
    let mut sheet = Sheet { entries: BTreeMap::new(), bytes_left: MAX_BYTES_OF_NAMES };
    sheet.add_members("", &json).ok_or_else(|| {
        let limit = MAX_BYTES_OF_NAMES >> 20;
        let message = format!("{}: its names pass the limit of {limit} MiB", path.display());
        Failure::in_file(dicevm::Error::limit(message), path)
    })?;
    Ok(sheet.entries)
}

struct Sheet {
    entries: BTreeMap<String, Entry>,
    bytes_left: usize,
}

impl Sheet {
    /// Adds all that is inside an object or a list. `None` if that passes the limit.
    fn add_members(&mut self, prefix: &str, json: &Json) -> Option<()> {
        match json {
            Json::Object(members) => members.iter().try_for_each(|(key, member)| {
                self.add(format!("{prefix}{}", key.trim_start_matches('@')), member)
            }),
            Json::Array(items) => (items.iter().enumerate())
                .try_for_each(|(index, item)| self.add(format!("{prefix}{index}"), item)),
            Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => Some(()),
        }
    }

    fn add(&mut self, name: String, json: &Json) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(name.len())?;
        self.add_members(&format!("{name}."), json)?;
        let new = entry(json);
        // `{"a.b": 1, "a": {"b": 2}}` has one name twice.
        let held = self.entries.entry(name).or_insert_with(|| new.clone());
        if *held != new {
            *held = Err("given two values".into());
        }
        Some(())
    }
}

fn entry(json: &Json) -> Entry {
    let is_whole = |real: &f64| real.fract() == 0.0 && real.abs() < FIRST_INEXACT_FLOAT;
    let number = match json {
        Json::Object(_) => return Err("an object".into()),
        Json::Array(_) => return Err("a list".into()),
        Json::Null => None,
        Json::Bool(boolean) => Some(i64::from(*boolean)),
        Json::Number(number) => {
            number.as_i64().or(number.as_f64().filter(is_whole).map(|real| real as i64))
        }
        // Many sheets keep their numbers as text, such as "+3".
        Json::String(text) => crate::args::input_value(text).ok(),
    };
    number.ok_or_else(|| json.to_string())
}
