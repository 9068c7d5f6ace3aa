//! Trying a candidate at the cursor, to see whether the compiler takes it there.

use dicevm_compiler::syntax::{Class, Classified, Edge, Statement, StatementKind};
use dicevm_compiler::{Analysis, Code, Diagnostic, Options, Span};

use crate::program::Program;

/// A longer statement gets no completions, since it is analysed for each candidate.
const MAX_STATEMENT_BYTES: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub word: &'a str,
    /// What has to follow the word for the parser to read it as it is meant.
    pub tail: &'a str,
    /// Whether a token of this class is what the word is meant to be.
    pub fits: fn(Class) -> bool,
}

/// The statement up to the cursor, as a program in which to try candidates.
pub(super) struct Probe {
    pub text: String,
    options: Options,
}

impl Probe {
    /// `None` if the statement is too long.
    pub fn new(program: &Program, cursor: usize, options: &Options) -> Option<Self> {
        let (start, earlier) = match program.statements_through(cursor) {
            // A line that is not indented is read as coming after such a block, but may be its `end`.
            [earlier @ .., block, _] if lacks_end(program, block) => (block.span, earlier.last()),
            [earlier @ .., current] => (current.span, earlier.last()),
            [] => (Span::at(0), None),
        };
        let start = start.range().start;
        // Settings have to come first, so `0;` stands in for the statements that rule them out.
        let is_past_settings =
            earlier.is_some_and(|one| !matches!(one.kind, StatementKind::Setting));
        let lead = if is_past_settings { "0;" } else { "" };
        let text = format!("{lead}{}", &program.source()[start..cursor]);
        let options =
            Options { custom_rules: Some(program.analysis.tree.rules), ..options.clone() };
        (text.len() <= MAX_STATEMENT_BYTES).then_some(Self { text, options })
    }

    /// Whether a value in place of the last `typed` bytes would be an output inside a block.
    pub fn starts_action(&self, typed: usize) -> bool {
        let start = self.text.len() - typed;
        let analysis = Analysis::trial(&format!("{}0", &self.text[..start]), &self.options);
        let blamed = Some(Span::new(start, start + 1));
        analysis.diagnostics.iter().any(|one| one.code == Code::Misplaced && one.span == blamed)
    }

    /// Whether a candidate is valid in place of the last `typed` bytes.
    pub fn accepts(&self, candidate: Candidate<'_>, typed: usize) -> bool {
        let Candidate { word, tail, fits } = candidate;
        let start = self.text.len() - typed;
        let span = Span::new(start, start + word.len());
        let analysis =
            Analysis::trial(&format!("{}{word}{tail}", &self.text[..start]), &self.options);
        // Such as the `do` that is missing in `while true var`.
        let gap_start = self.text[..start].trim_end_matches([' ', '\t']).len();
        let wants_more_first = |diagnostic: &Diagnostic| {
            let is_on_line = !self.text[..gap_start].ends_with(['\n', '\r']);
            let first_edit = diagnostic.fixes.first().and_then(|fix| fix.edits.first());
            is_on_line && first_edit.is_some_and(|edit| edit.span == Span::at(gap_start))
        };
        let rules_it_out = |diagnostic: &Diagnostic| {
            let Some(blamed) = diagnostic.span else { return false };
            match diagnostic.code {
                // With no tail, this only says that more has to follow the word.
                Code::Expected => {
                    (blamed == span && !tail.is_empty()) || wants_more_first(diagnostic)
                }
                Code::Misplaced => blamed.start == span.start,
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
    pub fn typed_part(&self, candidate: Candidate<'_>) -> Option<usize> {
        let text = self.text.to_ascii_lowercase();
        let word = candidate.word.to_ascii_lowercase();
        (0..=word.len()).rev().find(|&typed| {
            word.get(..typed).is_some_and(|start| text.ends_with(start))
                && self.accepts(candidate, typed)
        })
    }
}

/// Whether a statement is a block that has not been closed.
fn lacks_end(program: &Program, statement: &Statement) -> bool {
    let tokens = program.tokens_before(statement.span.range().end).iter().rev();
    let own = tokens.take_while(|token| token.span.start >= statement.span.start);
    let depth = |token: &Classified| match token.class {
        Class::Block(Edge::Open) => 1,
        Class::Block(Edge::Close) => -1,
        _ => 0,
    };
    own.map(depth).sum::<i64>() > 0
}
