//! Text for people: what the reports, the command line and the editor all need to show it.

/// The character itself, or a stand-in if it would command a terminal, break a line or reorder text.
pub fn visible(c: char) -> char {
    match c {
        // Unicode has a picture of each ASCII control character, from U+2400 on.
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

/// The text with every character [`visible`], so that it is safe to print, and takes one line.
pub fn one_line(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// As [`one_line`], but the characters in `layout`, such as a line break, are kept.
pub fn inert(text: &str, layout: &[char]) -> String {
    text.chars().map(|c| if layout.contains(&c) { c } else { visible(c) }).collect()
}

/// A text as the source writes it, with its quotes and escapes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// At most so many characters, and then an ellipsis.
pub fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

/// A label or some notation, on one short line.
pub fn title(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let words: Vec<_> = text.split_whitespace().take(MAX_CHARS).collect();
    one_line(&shortened(&words.join(" "), MAX_CHARS))
}

/// The first line's ending, which is taken for that of every line.
pub(crate) fn line_ending(source: &str) -> &str {
    match source.find(['\n', '\r']).map(|at| &source[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) => &rest[..1],
        None => "\n",
    }
}

/// What follows a statement that is added to a source: a line break, if it has several lines.
pub fn separator(source: &str) -> &str {
    if source.trim().contains(['\n', '\r']) { line_ending(source) } else { "; " }
}

/// Such as `a, b and c`, where `and` is the conjunction.
pub fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

/// A chance that is never rounded to 0% or 100% unless it is so.
pub fn percent(chance: f64) -> String {
    match chance * 100.0 {
        percent if percent > 0.0 && percent < 1e-4 => format!("{percent:.1e}%"),
        percent if percent > 0.0 && percent < 1e-3 => format!("{percent:.5}%"),
        percent if percent > 0.0 && percent < 1e-2 => format!("{percent:.4}%"),
        percent if (99.995..100.0 - 1e-11).contains(&percent) => ">99.99%".into(),
        percent => format!("{percent:.2}%"),
    }
}
