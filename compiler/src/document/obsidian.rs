//! Inline rolls are also the syntax of Obsidian's Dice Roller plugin, which has more than dice in
//! them. This finds the part that is a roll.

use crate::formulas::starts_with_word;

/// The plugin's other three say whether to save a result, or to put it in place of the roll.
const PREFIXES: [&str; 4] = ["dice:", "dice+:", "dice-:", "dice-mod:"];

pub(super) fn after_prefix(code: &str) -> Option<&str> {
    let prefix = PREFIXES.iter().find(|prefix| starts_with_word(code, prefix))?;
    Some(&code[prefix.len()..])
}

/// The roll that some text starts with, without its flags. `None` if there is none, or if it picks
/// from notes, by a `[[link]]` or a `#tag`.
pub(super) fn roll(text: &str) -> Option<&str> {
    let (mut is_quoted, mut is_bracketed) = (false, false);
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '"' => is_quoted ^= !before.ends_with('\\'),
            _ if is_quoted => {}
            // In a table, the bar has a backslash before it.
            '|' if !is_bracketed => return non_empty(before.strip_suffix('\\').unwrap_or(before)),
            '[' if after.starts_with('[') => return None,
            '[' | ']' => is_bracketed = c == '[',
            '#' if is_tag(before, after) => return None,
            _ => {}
        }
    }
    non_empty(text)
}

fn non_empty(roll: &str) -> Option<&str> {
    (!roll.trim().is_empty()).then_some(roll)
}

/// Whether a `#` between these starts a tag. That of `6#d6` repeats, and one before a space starts a
/// comment.
fn is_tag(before: &str, after: &str) -> bool {
    let before_count = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let repeats = before_count.len() < before.len() && !before_count.ends_with(char::is_alphabetic);
    !repeats
        && after.starts_with(|c: char| !c.is_whitespace() && !c.is_ascii_punctuation() || c == '_')
}
