//! Text for people: what the reports, the command line and the editor all need to show it.

/// A stand-in for any character that would command a terminal, break a line or reorder text.
pub fn visible(c: char) -> char {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

/// Text that stays text on one line of a terminal.
pub fn one_line(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// As [`one_line`], keeping the characters that lay it out.
pub fn inert(text: &str, layout: &[char]) -> String {
    text.chars().map(|c| if layout.contains(&c) { c } else { visible(c) }).collect()
}

/// At most so many characters, and then an ellipsis.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

/// A label or some notation, on one short line.
pub fn title(text: &str) -> String {
    const LONGEST: usize = 60;
    let words: Vec<_> = text.split_whitespace().take(LONGEST).collect();
    one_line(&shortened(&words.join(" "), LONGEST))
}

/// A chance that is never rounded to 0% or 100% unless it is so.
pub fn percent(chance: f64) -> String {
    match chance * 100.0 {
        percent if percent > 0.0 && percent < 0.005 => format!("{percent:.1e}%"),
        percent if (99.995..100.0 - 1e-11).contains(&percent) => ">99.99%".into(),
        percent => format!("{percent:.2}%"),
    }
}
