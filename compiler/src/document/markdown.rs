//! Finds the dice programs in a Markdown document.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Snippet, obsidian};

/// The fenced `dice` blocks and the inline `dice: …` rolls, in order.
pub fn snippets(document: &str) -> Vec<Snippet> {
    let text = normalised(document);
    let mut snippets = Vec::new();
    let mut block = None;
    // Tables are read, so that a backtick in one cell does not pair with one in the next.
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) if is_dice(&info) => {
                block = Some(Snippet::default());
            }
            (Event::Text(_), Some(block)) if !range.is_empty() => block.push(document, range),
            (Event::End(TagEnd::CodeBlock), _) => {
                snippets.extend(block.take().filter(|block| !block.pieces.is_empty()))
            }
            (Event::Code(_), _) => snippets.extend(inline_roll(document, range)),
            _ => {}
        }
    }
    snippets
}

/// pulldown-cmark departs from CommonMark on a lone CR, a byte order mark, and a tab after a closing
/// fence. Each is replaced by as many bytes of something that it reads rightly, so no offset moves.
fn normalised(document: &str) -> String {
    let mut text = String::with_capacity(document.len());
    let mut after_fence = false;
    let mut chars = document.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\r' if chars.peek() != Some(&'\n') => text.push('\n'),
            '\u{feff}' if text.is_empty() => text.push_str("\n\n\n"),
            '\t' if after_fence => text.push(' '),
            _ => text.push(c),
        }
        after_fence =
            text.ends_with("```") || text.ends_with("~~~") || (after_fence && text.ends_with(' '));
    }
    text
}

fn is_dice(info: &str) -> bool {
    info.split([' ', '\t', ',', '{']).next().is_some_and(|word| word.eq_ignore_ascii_case("dice"))
}

fn inline_roll(document: &str, range: Range<usize>) -> Option<Snippet> {
    let code = document[range.clone()].trim_end_matches('`');
    let after_prefix = obsidian::after_prefix(code.trim_start_matches('`').trim_start())?;
    let roll = obsidian::roll(after_prefix)?;
    // Code that is wrapped over several lines reads as one, without the marks of a quote.
    let mut snippet = Snippet { inline: true, ..Snippet::default() };
    let mut end = range.start + code.len() - after_prefix.len();
    for line in roll.split_inclusive(['\n', '\r']) {
        let own = if snippet.pieces.is_empty() {
            line
        } else {
            line.trim_start_matches([' ', '\t', '>'])
        };
        end += line.len();
        snippet.push(document, end - own.len()..end);
    }
    snippet.source = snippet.source.replace(['\n', '\r'], " ");
    Some(snippet)
}
