//! Completions.
//!
//! The parser decides what is valid at a place: each candidate is put there and parsed.

use std::ops::Range;

use dicevm_compiler::catalog::{
    COMPARISONS, DIALECT_DOCS, Doc, FUNCTIONS, KEYWORDS, MODIFIERS, ORDER_DOCS,
};
use dicevm_compiler::syntax::{Class, Rank, StatementKind};
use dicevm_compiler::{Analysis, Code, Diagnostic, Options, Span, Symbol};

use super::Block;
use crate::Document;
use crate::document::{Program, touches};
use dicevm_compiler::text::title;

/// A statement longer than this gets no completions, since each candidate parses it.
const LONGEST_STATEMENT: usize = 20_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    /// What has been typed of it.
    pub replaces: Span,
    pub docs: Vec<Block>,
}

impl Completion {
    /// The same edit, widened to the start of the word at the cursor: `4d6kh` for `4d6k`, in place
    /// of `kh` for `k`. Some editors offer only what matches that whole word.
    pub fn as_whole_word(&self, document: &Document) -> (Span, String) {
        let Range { start, end } = self.replaces.range();
        let word_start = start.min(end - word_length(&document.text[..end]));
        (Span::new(word_start, end), format!("{}{}", &document.text[word_start..start], self.text))
    }
}

/// The bytes of the word that a text ends in.
fn word_length(text: &str) -> usize {
    text.len() - text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Modifier,
    Operator,
    Function,
    Keyword,
    Name,
}

/// The statement up to the cursor.
struct Probe {
    text: String,
    options: Options,
}

impl Probe {
    /// Whether `word` is read as a token of this class, in place of the last `typed` bytes.
    fn accepts(&self, typed: usize, word: &str, tail: &str, class: fn(Class) -> bool) -> bool {
        let start = self.text.len() - typed;
        let (span, analysis) = (
            Span::new(start, start + word.len()),
            Analysis::new(&format!("{}{word}{tail}", &self.text[..start]), &self.options),
        );
        let forbids = |code| {
            matches!(
                code,
                Code::RepeatedModifier
                    | Code::MisplacedModifier
                    | Code::NotInDialect
                    | Code::BadSetting
                    | Code::Ambiguous
            )
        };
        let objects = |one: &Diagnostic| match one.span {
            Some(own) if one.code == Code::Expected => own == span && !tail.is_empty(),
            own => forbids(one.code) && own.is_some_and(|own| own.end > span.start),
        };
        analysis.tree.tokens.iter().any(|token| token.span == span && class(token.class))
            && !analysis.diagnostics.iter().any(objects)
    }

    /// The bytes that a modifier or an operator would replace: a start of it, or nothing.
    fn touching(&self, word: &str, tail: &str, class: fn(Class) -> bool) -> Option<usize> {
        let is_typed = |&len: &usize| self.text.to_ascii_lowercase().ends_with(&word[..len]);
        (0..=word.len())
            .rev()
            .filter(is_typed)
            .find(|&typed| self.accepts(typed, word, tail, class))
    }
}

pub fn complete(document: &Document, offset: usize) -> Vec<Completion> {
    let Some((program, own)) = document.program_at(offset) else { return Vec::new() };
    let Some(probe) = program.probe(own, &document.options) else { return Vec::new() };
    let word = word_length(&probe.text);
    let sigil = probe.text[..probe.text.len() - word].ends_with('@');
    let mut found = Vec::new();
    let mut offer = |text: &str, kind, typed: usize, docs: Vec<Block>| {
        found.push(Completion {
            text: text.into(),
            kind,
            replaces: program.place(Span::new(own - typed, own)),
            docs,
        });
    };

    let typed_name = word + usize::from(sigil);
    let defining = program.tokens_before(own - typed_name).last().is_some_and(|token| {
        ["let", "def", "input"].iter().any(|keyword| {
            token.class == Class::Keyword
                && token.span.text(program.source()).eq_ignore_ascii_case(keyword)
        })
    });
    if (sigil || word == 0)
        && !defining
        && probe.accepts(typed_name, "@_", "", |class| class == Class::Name)
    {
        let visible =
            program.analysis.names.symbols.iter().filter(|symbol| {
                touches(symbol.scope, Span::new(own - typed_name, own - typed_name))
            });
        for symbol in visible.rev().take(1000) {
            offer(
                &symbol.name,
                CompletionKind::Name,
                typed_name,
                vec![Block::Notation(program.definition_text(symbol))],
            );
        }
    }
    if sigil {
        return found;
    }

    let docs = |doc: &Doc| Block::of_doc(doc).to_vec();
    for doc in MODIFIERS {
        let tail = if matches!(doc.word, "min" | "max" | "f") { "1" } else { "" };
        probe
            .touching(doc.word, tail, |class| class == Class::Modifier)
            .into_iter()
            .for_each(|typed| offer(doc.word, CompletionKind::Modifier, typed, docs(doc)));
    }
    for doc in COMPARISONS {
        let compares =
            |class| matches!(class, Class::Modifier | Class::Prefix | Class::Infix(Rank::Compare));
        probe
            .touching(doc.word, "1", compares)
            .into_iter()
            .for_each(|typed| offer(doc.word, CompletionKind::Operator, typed, docs(doc)));
    }
    let begun = |doc: &&Doc| {
        doc.word
            .get(..word)
            .is_some_and(|start| start.eq_ignore_ascii_case(&probe.text[probe.text.len() - word..]))
    };
    for function in FUNCTIONS.iter().filter(|function| begun(&&function.doc)) {
        if probe.accepts(word, function.doc.word, "(", |class| class == Class::Function) {
            offer(
                function.doc.word,
                CompletionKind::Function,
                word,
                [vec![Block::Docs(format!("`{}`", function.signature()))], docs(&function.doc)]
                    .concat(),
            );
        }
    }
    for (table, class) in [
        (
            KEYWORDS,
            (|class| matches!(class, Class::Keyword | Class::Infix(_))) as fn(Class) -> bool,
        ),
        (DIALECT_DOCS, |class| class == Class::Setting),
        (ORDER_DOCS, |class| class == Class::Setting),
    ] {
        let valid =
            table.iter().filter(begun).filter(|doc| probe.accepts(word, doc.word, " ?", class));
        valid.for_each(|doc| offer(doc.word, CompletionKind::Keyword, word, docs(doc)));
    }
    found
}

impl Program {
    fn probe(&self, offset: usize, options: &Options) -> Option<Probe> {
        let tree = &self.analysis.tree;
        let (index, start) = self
            .statement_at(offset)
            .map_or((0, 0), |(index, statement)| (index, statement.span.range().start));
        let follows = tree.statements[..index]
            .last()
            .is_some_and(|before| !matches!(before.kind, StatementKind::Setting));
        let text = format!("{}{}", if follows { "0;" } else { "" }, &self.source()[start..offset]);
        (text.len() <= LONGEST_STATEMENT)
            .then(|| Probe { text, options: Options { dialect: tree.dialect, ..options.clone() } })
    }

    pub(super) fn definition_text(&self, symbol: &Symbol) -> String {
        let statement = symbol.definition.and_then(|span| self.statement_at(span.range().start));
        statement.map_or(symbol.name.to_string(), |(_, statement)| {
            title(statement.span.text(self.source()))
        })
    }
}
