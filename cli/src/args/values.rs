//! The values that flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dicevm::{Dialect, MAX_TRIALS, Sweep};

/// What one `--set` gives an input: a value, or several to sweep.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub name: String,
    /// Never empty.
    pub values: Vec<i64>,
}

/// A name, `=`, and a list of numbers and ranges, such as `ac=10..15,20` or `n=10..100:10`.
pub fn assignment(text: &str) -> Result<Assignment, String> {
    // The name of a prompt may hold a `=` too, and so may a range.
    let at = text.match_indices('=').map(|(at, _)| at).rfind(|&at| !text[..at].ends_with(".."));
    let at = at.ok_or("expected NAME=VALUE, such as ac=15")?;
    let (name, list) = (&text[..at], &text[at + "=".len()..]);
    let mut values = Vec::new();
    for part in list.split(',') {
        // Whoever writes `1,000` means a thousand, and not a sweep of 1 and 0.
        let is_like_thousands = part.len() > 1 && part.starts_with('0') && !part.contains('.');
        if list.contains(',') && is_like_thousands {
            return Err(format!("`{list}` would be a sweep; a number has no thousands mark"));
        }
        values.extend(range(part)?.take(Sweep::MAX_SETTINGS + 1));
        if values.len() > Sweep::MAX_SETTINGS {
            return Err(format!("a sweep has a limit of {} settings", Sweep::MAX_SETTINGS));
        }
    }
    Ok(Assignment { name: name.trim().trim_start_matches('@').into(), values })
}

/// Such as `5`, `1..6` or `10..100:10`. It starts at its low end, and does not pass its high one.
fn range(text: &str) -> Result<impl Iterator<Item = i64>, String> {
    let (low, rest) = match text.split_once("..=").or(text.split_once("..")) {
        Some(parts) => parts,
        None if text.contains(':') => return Err("a step follows a range, as in 10..100:10".into()),
        None => (text, text),
    };
    let (high, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let (low, high, step) = (input_value(low)?, input_value(high)?, input_value(step)?);
    if low > high {
        let step = if step.unsigned_abs() > 1 {
            format!(":{}", step.unsigned_abs())
        } else {
            String::new()
        };
        return Err(format!("the range is empty; write {high}..{low}{step}"));
    }
    if step < 1 {
        return Err("a step is 1 or more, as in 10..100:10".into());
    }
    let values = std::iter::successors(Some(low), move |value| value.checked_add(step));
    Ok(values.take_while(move |&value| value <= high))
}

pub fn input_value(text: &str) -> Result<i64, String> {
    text.trim().replace('−', "-").parse().map_err(|_| format!("`{text}` is not a whole number"))
}

/// Lists the names, so that help and completions can.
pub fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::all().map(Dialect::name)).try_map(|name| name.parse())
}

/// Takes off the space that `arrange` put before a leading minus, in notation or in what looks like it.
pub fn notation(word: &str) -> Result<String, String> {
    Ok(if word.starts_with(" -") { &word[1..] } else { word }.into())
}

/// A whole number from 1, such as `1000`, `1_000`, `1e9` or `2.5e6`.
pub fn count(text: &str) -> Result<u64, String> {
    match whole_number(&text.trim().replace('_', "").to_lowercase()) {
        Some(number @ 1..=MAX_TRIALS) => Ok(number),
        _ => Err("expected a whole number from 1 to 2^53, such as 1000, 1_000 or 1e9".into()),
    }
}

/// Reads `2.5e6` as 25 with five zeros. A float would round a large number, or hide a fraction.
fn whole_number(text: &str) -> Option<u64> {
    // Without an exponent a point is refused, since `1.000` may mean a thousand.
    let Some((mantissa, exponent)) = text.split_once('e') else { return text.parse().ok() };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros)?)
}

/// Such as `4,6,6,2`, or `[4, 6, 6, 2]` as JSON has it.
pub fn faces(list: &str) -> Result<Vec<i64>, String> {
    let list = list.trim().trim_start_matches('[').trim_end_matches(']');
    if list.is_empty() {
        return Ok(Vec::new());
    }
    let faces = list.split(',').map(str::trim);
    faces.map(|face| face.parse().map_err(|_| format!("`{face}` is not a whole number"))).collect()
}

/// Such as `2/8`: the shard's index, from 1, and the number of shards.
pub fn shard(text: &str) -> Result<(u64, u64), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let valid = parsed.filter(|&(index, count)| (1..=count).contains(&index));
    valid.ok_or_else(|| "expected I/N with I from 1 to N, such as 2/8".into())
}
