//! Tries out each fix before it is offered, and looks for better ones.
//!
//! The parser and the checker only guess at a fix, from the text around one place. Here the guess
//! is made in a copy of the source, which is analysed again. So is the source under each other
//! dialect. For `4d6x>5`:
//!
//! ```text
//! guess                        from          the copy
//! remove the `>`               the parser    compiles, but a better fix has been found
//! write `4d6!>5`               foreign       compiles, so it is offered
//! add `dialect roll20`         dialects      has an error
//! add `dialect foundry`        dialects      compiles, so it is offered
//! ```

mod dialects;
mod foreign;
mod verify;

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Analysis, Code, Diagnostic, Options, Span, misread};

/// How much may be analysed again for the sake of one document's fixes, in bytes and nodes
/// together. Once it is spent, diagnostics have no fixes.
#[derive(Debug)]
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(1 << 20)
    }
}

/// The diagnostics of an analysis, with only the fixes that work.
pub(crate) fn checked(
    source: &str,
    options: &Options,
    analysis: &Analysis,
    allowance: &mut Allowance,
    cancel: &AtomicBool,
) -> Vec<Diagnostic> {
    let options = &Options { for_editor: false, ..options.clone() };
    let mut adviser = Adviser { source, options, analysis, allowance, cancel };
    let first_mistake = analysis.mistakes().next();
    let advised = |diagnostic: &Diagnostic| {
        let explained = adviser.explained(diagnostic);
        let is_explained = explained.is_some();
        let mut advised =
            explained.unwrap_or_else(|| adviser.with_working_fixes(diagnostic.clone()));
        if first_mistake.is_some_and(|first| std::ptr::eq(first, diagnostic)) {
            let may_be_comment = diagnostic.code == Code::LooseWords && !is_explained;
            adviser.offer_dialects(&mut advised, may_be_comment);
        }
        advised
    };
    analysis.diagnostics.iter().map(advised).collect()
}

struct Adviser<'a> {
    source: &'a str,
    options: &'a Options,
    analysis: &'a Analysis,
    allowance: &'a mut Allowance,
    cancel: &'a AtomicBool,
}

impl Adviser<'_> {
    /// A better account of an error, if there is one whose fix works.
    fn explained(&mut self, error: &Diagnostic) -> Option<Diagnostic> {
        if !error.is_error() || error.code == Code::Limit {
            return None;
        }
        let line = self.line_around(error.span?);
        self.spend(line.range().len())?;
        let guesses = misread::explanations(self.source, line, error);
        let foreign = self.foreign_term(line, error);
        let mut tried =
            guesses.into_iter().chain(foreign).map(|guess| self.with_working_fixes(guess));
        tried.find(|guess| !guess.fixes.is_empty())
    }

    /// The part of a line in which the cause of an error is looked for.
    fn line_around(&self, span: Span) -> Span {
        const MAX_CHARS_EACH_WAY: usize = 200;
        let is_inside = |c: &char| !matches!(c, '\n' | '\r' | ';');
        let len = |chars: &mut dyn Iterator<Item = char>| -> usize {
            chars.take(MAX_CHARS_EACH_WAY).take_while(is_inside).map(char::len_utf8).sum()
        };
        let (before, after) = self.source.split_at(span.range().start);
        Span::new(
            before.len() - len(&mut before.chars().rev()),
            before.len() + len(&mut after.chars()),
        )
    }

    /// `None` if there is not so much left, or if the work has been cancelled.
    fn spend(&mut self, size: usize) -> Option<()> {
        self.allowance.0 = self.allowance.0.checked_sub(size)?;
        (!self.cancel.load(Ordering::Relaxed)).then_some(())
    }

    /// Analyses a variant of the source, or of a part of it, if the allowance has room.
    fn analyse(&mut self, text: &str, options: &Options) -> Option<Analysis> {
        // Its `def`s are likely to expand as far as those of the source.
        let expansion = if text.contains('@') { self.analysis.ir.expanded_exprs } else { 0 };
        self.spend(text.len() + expansion)?;
        let analysis = Analysis::trial(text, options);
        self.allowance.0 = self.allowance.0.saturating_sub(analysis.size_in_nodes());
        Some(analysis)
    }

    /// The options under which a part of the source means what it does in its place.
    fn options_for_part(&self) -> Options {
        let tree = &self.analysis.tree;
        let (dialect, custom_rules, order) = (tree.dialect, Some(tree.rules), tree.order.clone());
        Options { dialect, custom_rules, order, only: Vec::new(), ..self.options.clone() }
    }
}
