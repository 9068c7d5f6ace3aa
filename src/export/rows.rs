//! The rows of a distribution: its values, each with its chance.

use dicevm_compiler::text::{one_line, shortened};

use crate::Value;

/// Where there are too many values to show, a tail is the values at one end whose chances add up
/// to less than this.
pub(super) const TAIL_CHANCE: f64 = 1e-4;

/// How many keys make a whole number.
pub(super) const ONE: Key = 100;

pub(super) type Row = (Value, f64);

/// A number in hundredths. Reals are counted to two decimals, so this holds any value exactly, and
/// puts integers and reals in one order.
pub(super) type Key = i128;

pub(super) fn key(value: &Value) -> Key {
    match *value {
        Value::Real(real) => dicevm_vm::word::hundredths(real),
        ref other => Key::from(other.as_i64().unwrap_or_default()) * ONE,
    }
}

/// The number as a value is written: `12`, or `-0.5`.
pub(super) fn key_text(key: Key) -> String {
    let (sign, whole, hundredths) =
        (if key < 0 { "-" } else { "" }, key.abs() / ONE, key.abs() % ONE);
    let decimals = format!(".{hundredths:02}");
    format!("{sign}{whole}{}", decimals.trim_end_matches('0').trim_end_matches('.'))
}

/// Such as `1 to 5`, or `3` if that is all that it holds.
pub(super) fn range_text(low: Key, high: Key) -> String {
    if low == high { key_text(low) } else { format!("{} to {}", key_text(low), key_text(high)) }
}

/// 1, 2 and 5 times each power of ten, in ascending order.
pub(super) fn round_numbers() -> impl Iterator<Item = Key> {
    (0..30).flat_map(|power| [1, 2, 5].map(|digit| digit * Key::pow(10, power)))
}

/// Numbers the ranges of some width. Each ends on a multiple of it, as in a game's tables: 1 to 5,
/// then 6 to 10.
pub(super) fn range_of(key: Key, width: Key) -> Key {
    (key - 1).div_euclid(width)
}

/// The low tail, the middle and the high tail. Either tail may be empty.
pub(super) fn split_tails<T>(rows: &[(T, f64)]) -> [&[(T, f64)]; 3] {
    let (low, rest) = rows.split_at(tail_len(rows.iter().map(|row| row.1)));
    let (middle, high) = rest.split_at(rest.len() - tail_len(rest.iter().rev().map(|row| row.1)));
    [low, middle, high]
}

fn tail_len(from_the_end: impl Iterator<Item = f64>) -> usize {
    let mut so_far = 0.0;
    let tail = from_the_end.take_while(|chance| {
        so_far += chance;
        so_far < TAIL_CHANCE
    });
    tail.count()
}

/// A text on one line of at most `max_chars` and an ellipsis. One that is blank, or has a space at
/// either end, is in quotes, or it could not be told from others.
pub(super) fn text_label(text: &Value, max_chars: usize) -> String {
    let label = one_line(&shortened(&text.to_string(), max_chars));
    if label.is_empty() || label.trim() != label { format!("\"{label}\"") } else { label }
}
