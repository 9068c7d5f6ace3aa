//! Fixtures with a `$` at the cursor.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::{Edit, Options, Span};
use dicevm_lsp::{Document, features};

pub static GOING: AtomicBool = AtomicBool::new(false);

/// A text with a backtick in it is Markdown.
pub fn document(text: &str) -> Document {
    Document::new("a", text.into(), text.contains('`'), &Options::default())
}

pub fn at_cursor(fixtures: &[&str], feature: impl Fn(&Document, usize) -> String) -> String {
    let one = |fixture: &&str| {
        let answer = feature(&document(&fixture.replacen('$', "", 1)), fixture.find('$').unwrap());
        format!(
            "{fixture}\n{}\n",
            answer
                .lines()
                .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
                .collect::<String>()
        )
    };
    fixtures.iter().map(one).collect()
}

/// The text with each span in angle brackets.
pub fn marked(document: &Document, spans: impl DoubleEndedIterator<Item = Span>) -> String {
    spans.rev().fold(document.text.clone(), |mut text, span| {
        text.replace_range(span.range(), &format!("‹{}›", span.text(&document.text)));
        text
    })
}

pub fn formatted(text: &str) -> Option<String> {
    Some(Edit::apply_all(text, features::format(&document(text))?))
}
