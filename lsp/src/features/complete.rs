//! Completions.
//!
//! The compiler decides what is valid at a place: each candidate is put there, and the statement up
//! to the cursor is analysed. After `4d6k`, `kh` is tried in place of the `k`. `4d6kh` reads it as a
//! modifier and has no error, so it is offered. `f` is not, since in `4d6kf1` it has no target.

use std::ops::Range;

use dicevm_compiler::DIALECT_DOCS;
use dicevm_compiler::catalog::{
    self, COMPARISONS, Doc, FUNCTIONS, KEYWORDS, MODIFIERS, ORDER_DOCS,
};
use dicevm_compiler::syntax::{Class, Rank, StatementKind};
use dicevm_compiler::{Analysis, Code, Diagnostic, Options, Span};

use super::block::Block;
use crate::Document;
use crate::program::Program;

/// A longer statement gets no completions, since it is analysed for each candidate.
const MAX_STATEMENT_BYTES: usize = 20_000;
const MAX_NAMES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    /// What has been typed of it.
    pub replaces: Span,
    pub docs: Vec<Block>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Modifier,
    Operator,
    Function,
    Keyword,
    Name,
}

impl Completion {
    /// The same edit, widened to the start of the word at the cursor: `4d6kh` for `4d6k`, in place
    /// of `kh` for `k`. Some editors offer only what matches that whole word.
    pub fn as_whole_word(&self, document: &Document) -> (Span, String) {
        let Range { start, end } = self.replaces.range();
        let word_start = start.min(end - last_word(&document.text[..end]).len());
        (Span::new(word_start, end), format!("{}{}", &document.text[word_start..start], self.text))
    }
}

/// The word that a text ends in, which may be empty.
fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..]
}

pub fn complete(document: &Document, offset: usize) -> Vec<Completion> {
    let Some((program, cursor)) = document.program_at(offset) else { return Vec::new() };
    let Some(probe) = Probe::new(program, cursor, &document.options) else { return Vec::new() };
    let word = last_word(&probe.text);
    let mut completer = Completer { program, cursor, probe: &probe, word, found: Vec::new() };
    if probe.text[..probe.text.len() - word.len()].ends_with('@') {
        completer.names("@".len() + word.len());
        return completer.found;
    }
    if word.is_empty() {
        completer.names(0);
    }
    completer.modifiers();
    completer.comparisons();
    completer.functions();
    completer.words(KEYWORDS, |class| matches!(class, Class::Keyword | Class::Infix(_)));
    completer.words(DIALECT_DOCS, |class| class == Class::Setting);
    completer.words(ORDER_DOCS, |class| class == Class::Setting);
    completer.found
}

/// Gathers the completions at one place. In its methods, `typed` is how many bytes before the cursor
/// a completion replaces.
struct Completer<'a> {
    program: &'a Program,
    cursor: usize,
    probe: &'a Probe,
    /// The word that ends at the cursor.
    word: &'a str,
    found: Vec<Completion>,
}

impl Completer<'_> {
    fn offer(&mut self, text: &str, kind: CompletionKind, typed: usize, docs: Vec<Block>) {
        let replaces = self.program.in_document(Span::new(self.cursor - typed, self.cursor));
        self.found.push(Completion { text: text.into(), kind, replaces, docs });
    }

    /// The names that are in scope, the latest first.
    fn names(&mut self, typed: usize) {
        let (program, start) = (self.program, self.cursor - typed);
        let any_name = Candidate { word: "@_", tail: "", fits: |class| class == Class::Name };
        if self.expects_new_name(start) || !self.probe.accepts(any_name, typed) {
            return;
        }
        let symbols = program.analysis.names.symbols.iter().rev();
        for symbol in symbols.filter(|one| one.scope.touches(Span::at(start))).take(MAX_NAMES) {
            let docs = vec![Block::Notation(program.definition_text(symbol))];
            self.offer(&symbol.name, CompletionKind::Name, typed, docs);
        }
    }

    fn expects_new_name(&self, offset: usize) -> bool {
        let Some(before) = self.program.tokens_before(offset).last() else { return false };
        let text = before.span.text(self.program.source());
        before.class == Class::Keyword
            && ["let", "def", "input"].iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
    }

    /// The standard words, and then the dialect's own. A word that it respells is offered once.
    fn modifiers(&mut self) {
        let respellings = self.program.analysis.tree.rules.respellings;
        for doc in MODIFIERS {
            if !respellings.iter().any(|(own, _)| own.eq_ignore_ascii_case(doc.word)) {
                self.modifier(doc.word, doc.word, Block::of_doc(doc));
            }
        }
        for &(own, standard) in respellings {
            let mut docs = vec![Block::Docs(format!("`{own}` stands for `{standard}` here."))];
            docs.extend(
                catalog::find(MODIFIERS, standard).map(|doc| Block::Docs(doc.summary.into())),
            );
            self.modifier(own, standard, docs);
        }
    }

    fn modifier(&mut self, word: &str, standard_word: &str, docs: Vec<Block>) {
        let needs_number = matches!(standard_word, "min" | "max" | "f");
        let tail = if needs_number { "1" } else { "" };
        let candidate = Candidate { word, tail, fits: |class| class == Class::Modifier };
        if let Some(typed) = self.probe.typed_part(candidate) {
            self.offer(word, CompletionKind::Modifier, typed, docs);
        }
    }

    fn comparisons(&mut self) {
        let fits =
            |class| matches!(class, Class::Modifier | Class::Prefix | Class::Infix(Rank::Compare));
        for doc in COMPARISONS {
            let candidate = Candidate { word: doc.word, tail: "1", fits };
            if let Some(typed) = self.probe.typed_part(candidate) {
                self.offer(doc.word, CompletionKind::Operator, typed, Block::of_doc(doc));
            }
        }
    }

    fn functions(&mut self) {
        for function in FUNCTIONS {
            let word = function.doc.word;
            if self.finishes_word(Candidate { word, tail: "(", fits: |c| c == Class::Function }) {
                let mut docs = vec![Block::Docs(format!("`{}`", function.signature()))];
                docs.extend(Block::of_doc(&function.doc));
                self.offer(word, CompletionKind::Function, self.word.len(), docs);
            }
        }
    }

    /// Keywords, or the words of a setting.
    fn words(&mut self, docs: &[Doc], fits: fn(Class) -> bool) {
        for doc in docs {
            // The stray `?` takes the blame for whatever is missing after the word.
            if self.finishes_word(Candidate { word: doc.word, tail: " ?", fits }) {
                self.offer(doc.word, CompletionKind::Keyword, self.word.len(), Block::of_doc(doc));
            }
        }
    }

    /// Whether a candidate starts with the word at the cursor, and is valid in its place.
    fn finishes_word(&self, candidate: Candidate<'_>) -> bool {
        let typed = self.word.len();
        candidate.word.get(..typed).is_some_and(|start| start.eq_ignore_ascii_case(self.word))
            && self.probe.accepts(candidate, typed)
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    word: &'a str,
    /// What has to follow the word for the parser to read it as it is meant.
    tail: &'a str,
    /// Whether a token of this class is what the word is meant to be.
    fits: fn(Class) -> bool,
}

/// The statement up to the cursor, as a program in which to try candidates.
struct Probe {
    text: String,
    options: Options,
}

impl Probe {
    /// `None` if the statement is too long.
    fn new(program: &Program, cursor: usize, options: &Options) -> Option<Self> {
        let (start, earlier) = match program.statements_through(cursor) {
            [earlier @ .., current] => (current.span.range().start, earlier.last()),
            [] => (0, None),
        };
        // Settings have to come first, so `0;` stands in for the statements that rule them out.
        let is_past_settings =
            earlier.is_some_and(|one| !matches!(one.kind, StatementKind::Setting));
        let lead = if is_past_settings { "0;" } else { "" };
        let text = format!("{lead}{}", &program.source()[start..cursor]);
        let options =
            Options { custom_rules: Some(program.analysis.tree.rules), ..options.clone() };
        (text.len() <= MAX_STATEMENT_BYTES).then_some(Self { text, options })
    }

    /// Whether a candidate is valid in place of the last `typed` bytes.
    fn accepts(&self, candidate: Candidate<'_>, typed: usize) -> bool {
        let Candidate { word, tail, fits } = candidate;
        let start = self.text.len() - typed;
        let span = Span::new(start, start + word.len());
        let analysis =
            Analysis::new(&format!("{}{word}{tail}", &self.text[..start]), &self.options);
        let rules_it_out = |diagnostic: &Diagnostic| {
            let Some(blamed) = diagnostic.span else { return false };
            match diagnostic.code {
                // With no tail, this only says that more has to follow the word.
                Code::Expected => blamed == span && !tail.is_empty(),
                Code::RepeatedModifier
                | Code::MisplacedModifier
                | Code::NotInDialect
                | Code::BadSetting
                | Code::Ambiguous => blamed.end > span.start,
                // The statement is unfinished, and the names in it are not defined.
                _ => false,
            }
        };
        analysis.tree.tokens.iter().any(|token| token.span == span && fits(token.class))
            && !analysis.diagnostics.iter().any(rules_it_out)
    }

    /// How many bytes of a modifier or an operator are typed already, if it is valid here at all.
    /// No space marks where one starts, so each start that fits is tried, the longest first.
    fn typed_part(&self, candidate: Candidate<'_>) -> Option<usize> {
        let text = self.text.to_ascii_lowercase();
        let word = candidate.word.to_ascii_lowercase();
        (0..=word.len()).rev().find(|&typed| {
            word.get(..typed).is_some_and(|start| text.ends_with(start))
                && self.accepts(candidate, typed)
        })
    }
}
