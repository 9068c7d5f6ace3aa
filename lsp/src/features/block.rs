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
    pub fn of_doc(doc: &Doc) -> [Self; 2] {
        [Self::Docs(doc.summary.into()), Self::Notation(doc.example.into())]
    }

    /// As Markdown or as plain text. Users' text stays text in both.
    pub fn join(blocks: &[Self], markdown: bool) -> String {
        let fenced = |language, text: &str| {
            let text = inert(text.trim_end(), &['\n']);
            let fence =
                "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            if markdown { format!("{fence}{language}\n{text}\n{fence}") } else { text }
        };
        let escape = |c: char| {
            (markdown && "\\`*_[]<>#|~&$".contains(c)).then_some('\\').into_iter().chain([c])
        };
        let block = |block: &Self| match block {
            Self::Words(words) => one_line(words).chars().flat_map(escape).collect(),
            Self::Docs(docs) => docs.clone(),
            Self::Notation(notation) => fenced("dice", notation),
            Self::Figure(figure) => fenced("text", figure),
        };
        blocks.iter().map(block).collect::<Vec<_>>().join("\n\n")
    }
}
