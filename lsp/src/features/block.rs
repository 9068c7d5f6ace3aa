//! What hovers and docs are made of, as Markdown or as plain text.

use dicevm_compiler::catalog::Doc;
use dicevm_compiler::text::{inert, one_line};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    /// Prose that may hold users' text.
    Words(String),
    /// Prose of our own, in which backticks mark notation.
    Docs(String),
    Notation(String),
    /// Lines to show as they are.
    Figure(String),
}

impl Block {
    pub fn of_doc(doc: &Doc) -> Vec<Self> {
        vec![Self::Docs(doc.summary.into()), Self::Notation(doc.example.into())]
    }

    /// As Markdown or as plain text. Users' text stays text in both.
    pub fn join(blocks: &[Self], markdown: bool) -> String {
        let write = if markdown { Self::to_markdown } else { Self::to_plain_text };
        blocks.iter().map(write).collect::<Vec<_>>().join("\n\n")
    }

    pub fn to_plain_text(&self) -> String {
        match self {
            Self::Words(words) => one_line(words),
            Self::Docs(docs) => docs.clone(),
            Self::Notation(lines) | Self::Figure(lines) => inert(lines.trim_end(), &['\n']),
        }
    }

    fn to_markdown(&self) -> String {
        let text = self.to_plain_text();
        match self {
            Self::Words(_) => escaped(&text),
            Self::Docs(_) => text,
            Self::Notation(_) => fenced("dice", &text),
            Self::Figure(_) => fenced("text", &text),
        }
    }
}

fn escaped(words: &str) -> String {
    let mut escaped = String::new();
    for c in words.chars() {
        if "\\`*_[]<>#|~&$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// The fence is longer than any run of backticks in the text, so that the text cannot close it.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}")
}
