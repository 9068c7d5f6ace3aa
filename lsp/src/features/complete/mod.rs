//! Completions.
//!
//! The compiler decides what is valid at a place: each candidate is put there, and the statement up
//! to the cursor is analysed. After `4d6k`, `kh` is tried in place of the `k`. `4d6kh` reads it as a
//! modifier and has no error, so it is offered. `f` is not, since in `4d6kf1` it has no target.

mod probe;

use std::collections::HashSet;
use std::ops::Range;

use dicevm_compiler::DIALECT_DOCS;
use dicevm_compiler::catalog::{
    self, ASSIGNMENTS, COMPARISONS, Doc, FUNCTIONS, KEYWORDS, MODIFIERS, ORDER_DOCS,
};
use dicevm_compiler::formulas::Spelling;
use dicevm_compiler::syntax::{Class, Rank};
use dicevm_compiler::{Span, Symbol, SymbolKind};

use self::probe::{Candidate, Probe};
use super::block::Block;
use crate::Document;
use crate::program::Program;

const MAX_NAMES: usize = 1000;

/// Whole constructs, each with the word after which it is offered, and its places to fill in as the
/// protocol writes them.
const SNIPPETS: [(&str, &str, &str); 7] = [
    ("while", "while … do … end", "while ${1:condition} do\n\t$0\nend"),
    ("for", "for … do … end", "for @${1:i} in ${2:1}..${3:3} do\n\t$0\nend"),
    ("if", "if … do … end", "if ${1:condition} do\n\t$0\nend"),
    ("if", "if … then … else …", "if ${1:condition} then ${2:1} else ${3:0}"),
    ("do", "do … end", "do\n\t$0\nend"),
    ("table", "table(…)", "table(${1:d6},\n\t${2:1..3}: ${3:0},\n\telse: ${4:1},\n)"),
    ("map", "map(…)", "map(${1:3d6}, @${2:x} => ${3:@$2})"),
];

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
    Text,
    /// What is inserted in place of the completion's text.
    Snippet(&'static str),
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
    let starts_action = probe.starts_action(
        word.len() + usize::from(probe.text[..probe.text.len() - word.len()].ends_with('@')),
    );
    let mut completer =
        Completer { program, cursor, probe: &probe, word, starts_action, found: Vec::new() };
    if let Some(typed) = completer.typed_text() {
        completer.texts(typed);
        return completer.found;
    }
    if probe.text[..probe.text.len() - word.len()].ends_with('@') {
        completer.names("@".len() + word.len());
        return completer.found;
    }
    if word.is_empty() {
        completer.names(0);
    }
    completer.modifiers();
    completer.comparisons();
    completer.assignments();
    completer.functions();
    completer.words(KEYWORDS, |class| {
        matches!(class, Class::Keyword | Class::Block(_) | Class::Boolean | Class::Infix(_))
    });
    completer.words(DIALECT_DOCS, |class| class == Class::Setting);
    completer.words(ORDER_DOCS, |class| class == Class::Setting);
    completer.snippets();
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
    /// Whether that word starts a line of a body in which no value may stand.
    starts_action: bool,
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
        let any_name = Candidate { word: "@_", tail: " ?", fits: |class| class == Class::Name };
        if self.expects_new_name(start) || !self.probe.accepts(any_name, typed) {
            return;
        }
        let symbols = program.analysis.names.symbols.iter().rev();
        let only_vars = self.starts_action;
        let fits =
            |one: &&Symbol| one.scope.touches(Span::at(start)) && (!only_vars || is_var(one));
        for symbol in symbols.filter(fits).take(MAX_NAMES) {
            let docs = vec![Block::Notation(program.definition_text(symbol))];
            self.offer(program.spelling_of(symbol), CompletionKind::Name, typed, docs);
        }
    }

    fn expects_new_name(&self, offset: usize) -> bool {
        let Some(before) = self.program.tokens_before(offset).last() else { return false };
        let text = before.span.text(self.program.source());
        before.class == Class::Keyword
            && ["let", "var", "for", "def", "input"]
                .iter()
                .any(|keyword| text.eq_ignore_ascii_case(keyword))
    }

    /// The standard words, and then the dialect's own. A word that it respells is offered once.
    fn modifiers(&mut self) {
        let rules = self.program.analysis.tree.rules;
        if let Some(tool) = rules.formulas {
            for Spelling { meaning, doc } in tool.modifiers {
                self.modifier(doc.word, meaning.needs_number(), Block::of_doc(doc));
            }
            return;
        }
        let respellings = rules.respellings;
        let needs_number = |word| matches!(word, "min" | "max" | "f");
        for doc in MODIFIERS {
            if !respellings.iter().any(|(own, _)| own.eq_ignore_ascii_case(doc.word)) {
                self.modifier(doc.word, needs_number(doc.word), Block::of_doc(doc));
            }
        }
        for &(own, standard) in respellings {
            let mut docs = vec![Block::Docs(format!("`{own}` stands for `{standard}` here."))];
            docs.extend(
                catalog::find(MODIFIERS, standard).map(|doc| Block::Docs(doc.summary.into())),
            );
            self.modifier(own, needs_number(standard), docs);
        }
    }

    fn modifier(&mut self, word: &str, needs_number: bool, docs: Vec<Block>) {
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

    fn assignments(&mut self) {
        let tokens = self.program.tokens_before(self.cursor).iter().rev();
        let name = tokens.take(2).find(|token| token.class == Class::Name);
        let names = &self.program.analysis.names;
        if !name.and_then(|name| names.symbol_at(name.span)).is_some_and(|id| is_var(&names[id])) {
            return;
        }
        for doc in ASSIGNMENTS {
            let candidate =
                Candidate { word: doc.word, tail: "1", fits: |class| class == Class::Define };
            if let Some(typed) = self.probe.typed_part(candidate) {
                self.offer(doc.word, CompletionKind::Operator, typed, Block::of_doc(doc));
            }
        }
    }

    /// How many bytes of a text are typed, after its opening quote, if the cursor is in one.
    fn typed_text(&self) -> Option<usize> {
        let token = self.program.tokens_before(self.cursor).last()?;
        let inside = token.span.text(self.program.source()).strip_prefix('"')?;
        let typed = self.cursor - token.span.range().start - 1;
        let len = inside.strip_suffix('"').unwrap_or(inside).len();
        (token.class == Class::Text && typed <= len).then_some(typed)
    }

    /// The other texts of the program, as they are written. A misspelt one would never be equal.
    fn texts(&mut self, typed: usize) {
        let (program, cursor, mut seen) = (self.program, self.cursor, HashSet::new());
        let texts = program.analysis.tree.tokens.iter().filter(|token| token.class == Class::Text);
        let others = texts.filter(|token| !token.span.touches(Span::at(cursor)));
        let insides = others.filter_map(|token| {
            token.span.text(program.source()).strip_prefix('"')?.strip_suffix('"')
        });
        for text in insides.filter(|text| !text.is_empty() && seen.insert(*text)).take(MAX_NAMES) {
            let docs = vec![Block::Words("A text that this program has elsewhere.".into())];
            self.offer(text, CompletionKind::Text, typed, docs);
        }
    }

    /// A whole construct for each word that has been offered, and that starts one here.
    fn snippets(&mut self) {
        let (typed, probe) = (self.word.len(), self.probe);
        let is_keyword = |class| class == Class::Keyword;
        for (word, label, snippet) in SNIPPETS {
            let Some(plain) = self.found.iter().find(|one| one.text == word) else { continue };
            let fits = match label {
                "if … do … end" => {
                    probe.accepts(Candidate { word: "while", tail: " ?", fits: is_keyword }, typed)
                }
                "if … then … else …" => !self.starts_action,
                _ => true,
            };
            if fits {
                self.offer(label, CompletionKind::Snippet(snippet), typed, plain.docs.clone());
            }
        }
    }

    fn functions(&mut self) {
        if self.starts_action {
            return;
        }
        let functions: Vec<_> = match self.program.analysis.tree.rules.formulas {
            Some(tool) => tool.functions.iter().filter_map(|word| tool.function(word)).collect(),
            None => FUNCTIONS.iter().collect(),
        };
        for function in functions {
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
        let starts_value = |doc: &&Doc| matches!(doc.word, "not" | "true" | "false" | "do");
        let starts_action = self.starts_action;
        for doc in docs.iter().filter(|doc| !(starts_action && starts_value(doc))) {
            // The stray `?` takes the blame for whatever is missing after the word. A definition
            // needs its name to be found misplaced.
            let tail = if matches!(doc.word, "def" | "input") { " @_ = ?" } else { " ?" };
            if self.finishes_word(Candidate { word: doc.word, tail, fits }) {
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

fn is_var(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Var { .. })
}
