//! Inlay hints, and rolling an output.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use dicevm_compiler::Span;
use dicevm_compiler::ir::NodeKind;
use dicevm_compiler::syntax::StatementKind;
use dicevm_compiler::text::{one_line, percent};

use super::figures::{about, headline};
use super::odds::{Budget, Figures, Odds};
use super::standalone::Standalone;
use crate::Document;
use crate::program::Output;

/// Steps of exact odds for one hint: a few hundredths of a second at most.
const MAX_HINT_STEPS: u64 = 400_000;
const MAX_HINTS: usize = 300;

/// Work in a roll. A message has no room for more dice than this anyway.
const MAX_ROLL_STEPS: u64 = 1_000_000;
const MAX_ROLL_LINES: usize = 6;
const MAX_LINE_CHARS: usize = 600;

/// The offset and the text of a hint after each output and each `given` in a span.
pub fn hints(document: &Document, span: Span, cancel: &AtomicBool) -> Vec<(usize, String)> {
    let (mut hints, mut room) = (Vec::new(), MAX_HINTS);
    let budget = Budget { steps: MAX_HINT_STEPS, cancel };
    for program in &document.programs {
        let places: BTreeMap<_, _> = (program.analysis.tree.statements.iter())
            .filter_map(|statement| {
                let (value, words): (_, fn(&Figures) -> String) = match statement.kind {
                    StatementKind::Output { value, .. } => (value, about_output),
                    StatementKind::Given(condition) => (condition, about_given),
                    _ => return None,
                };
                let end = program.in_document(statement.span).after();
                let has_hint = end.touches(span) && !program.has_error_in(statement.span);
                has_hint.then_some((value, (end.range().start, words)))
            })
            .take(room)
            .collect();
        room -= places.len();
        let values: Vec<_> = places.keys().copied().collect();
        for (value, odds) in budget.odds_of(program, &values) {
            if let Odds::Known(figures) = odds {
                let (offset, words) = places[&value];
                hints.push((offset, words(&figures)));
            }
        }
    }
    hints
}

fn about_output(figures: &Figures) -> String {
    let headline = headline(&figures.summary);
    if figures.capped == 0.0 {
        return headline;
    }
    format!("{headline}; {}{} capped", about(&figures.summary), percent(figures.capped))
}

fn about_given(Figures { summary, .. }: &Figures) -> String {
    format!("{}{} kept", about(summary), percent(summary.mean()))
}

/// The outputs that have no error, and use no definition that has one.
pub fn rollable(document: &Document) -> impl Iterator<Item = Span> {
    document.programs.iter().flat_map(|program| {
        let is_valid = |output: &Output| {
            let node = program.node_of(output.value);
            node.is_some_and(|node| !matches!(program.analysis.ir[node].kind, NodeKind::Invalid))
        };
        program.outputs().filter(is_valid).map(|output| program.in_document(output.statement))
    })
}

/// The dice of the output at an offset and the `let`s and `var`s that it uses, or why it cannot be rolled.
pub fn roll(document: &Document, offset: usize, seed: u64) -> Result<String, String> {
    const NO_ROLL: &str = "there is no roll here";
    let (program, offset) = document.program_at(offset).ok_or(NO_ROLL)?;
    let is_here = |output: &Output| output.statement.touches(Span::at(offset));
    let output = program.outputs().find(is_here).ok_or(NO_ROLL)?;
    let roll = Standalone::of_statement(
        program,
        output.statement,
        output.statement.text(program.source()),
    )
    .compile(MAX_ROLL_STEPS)
    .and_then(|compiled| compiled.roller(seed).roll())
    .map_err(|error| first_message(&error))?;

    let mut lines = roll.lines();
    // What comes after the output is there only for a `given`.
    let is_output = |line: &&dicevm::Outcome| std::ptr::eq(*line, &roll.outputs()[0]);
    lines.truncate(lines.iter().position(is_output).map_or(0, |at| at + 1));
    let last_lines = &lines[lines.len().saturating_sub(MAX_ROLL_LINES)..];
    let shown: Vec<_> = last_lines.iter().map(|outcome| short_line(outcome)).collect();
    // Some editors show links in a message, so users' text must not make one.
    Ok(shown.join("; ").replace("](", "] ("))
}

fn first_message(error: &dicevm::Error) -> String {
    let first = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
    first.map(|diagnostic| one_line(diagnostic.message())).unwrap_or_default()
}

/// A line that is cut short still ends in its total.
fn short_line(outcome: &dicevm::Outcome) -> String {
    let text = outcome.text();
    match text.char_indices().nth(MAX_LINE_CHARS) {
        Some((cut, _)) => {
            format!(
                "{}… = {:.MAX_LINE_CHARS$}",
                one_line(&text[..cut]),
                outcome.total().to_string()
            )
        }
        None => one_line(text),
    }
}
