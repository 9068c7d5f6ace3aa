//! Characters that look like an operator or a digit, as other keyboards and scanned books give them.

use super::scan::{Site, is_digit};
use crate::Diagnostic;
use crate::diagnostic::quote;

/// The look-alikes, what they stand for, and the title of the fix.
const LOOK_ALIKES: [(&str, &str, &str); 9] = [
    ("—‒‐‑―ー一ｰ─━﹣﹘⁃➖˗", "-", "use a minus"),
    ("·⋅∙•∗✕✖✗⨯╳хХχΧ", "*", "to multiply"),
    ("➕﹢✚⁺", "+", "use a plus"),
    ("∕⁄➗", "/", "to divide"),
    ("≧⩾", ">=", "use `>=`"),
    ("≦⩽", "<=", "use `<=`"),
    ("ԁⅾ", "d", "use `d`"),
    ("lI", "1", "use the digit 1"),
    ("OoОо", "0", "use the digit 0"),
];

pub(super) fn look_alike(site: &Site<'_>) -> Option<Diagnostic> {
    let found = site.rest().chars().next()?;
    let &(alike, meant, title) = LOOK_ALIKES.iter().find(|(alike, ..)| alike.contains(found))?;
    // A letter stands for a digit only beside another, or as the count of `ld6`.
    let stands_in = |at: usize, after: &str| {
        let (before, after) = (&site.line[..at], after.trim_start_matches(|c| alike.contains(c)));
        let is_count = meant == "1"
            && after.strip_prefix('d').is_some_and(|sides| sides.starts_with(is_digit));
        let is_in_number =
            before.trim_end_matches(|c| alike.contains(c)).ends_with(is_digit) && meant == "0";
        !meant.starts_with(is_digit)
            || is_count
            || (is_in_number && !after.starts_with(char::is_alphabetic))
    };
    // One is seldom alone, and a fix has to leave no error. A description keeps its own.
    let notation = site.rest().split(['[', '#', '"']).next()?;
    let places = notation
        .match_indices(found)
        .map(|(at, text)| (site.start + at, site.start + at + text.len()));
    let edits: Vec<_> = places
        .filter(|&(start, end)| stands_in(start, &site.line[end..]))
        .map(|(start, end)| (site.span(start, end), meant))
        .collect();
    let &(first, _) = edits.first()?;
    let message = format!(
        "{} (U+{:04X}) only looks like `{}`",
        quote(&found.to_string()),
        u32::from(found),
        if found.is_alphabetic() && meant == "*" { "x" } else { meant }
    );
    Some(site.explained(first, message).fix(title, &edits))
}
