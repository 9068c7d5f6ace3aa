//! Inlay hints, and rolling an output.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use dicevm_compiler::Span;
use dicevm_compiler::ir::NodeKind;
use dicevm_compiler::text::one_line;

use super::figures::headline;
use super::odds::{Odds, odds_of};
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

/// The offset and the text of a hint after each output in a span.
pub fn hints(document: &Document, span: Span, cancel: &AtomicBool) -> Vec<(usize, String)> {
    let (mut hints, mut room) = (Vec::new(), MAX_HINTS);
    for program in &document.programs {
        let ends: BTreeMap<_, _> = (program.outputs())
            .map(|output| (output.value, program.in_document(output.statement).after()))
            .filter(|&(_, end)| end.touches(span))
            .take(room)
            .collect();
        room -= ends.len();
        let values: Vec<_> = ends.keys().copied().collect();
        for (value, odds) in odds_of(program, &values, MAX_HINT_STEPS, cancel) {
            if let Odds::Known(summary) = odds {
                hints.push((ends[&value].range().start, headline(&summary)));
            }
        }
    }
    hints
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

/// The dice of the output at an offset and of the `let`s that it uses, or why it cannot be rolled.
pub fn roll(document: &Document, offset: usize, seed: u64) -> Result<String, String> {
    const NO_ROLL: &str = "there is no roll here";
    let (program, offset) = document.program_at(offset).ok_or(NO_ROLL)?;
    let is_here = |output: &Output| output.statement.touches(Span::at(offset));
    let output = program.outputs().find(is_here).ok_or(NO_ROLL)?;
    let roll = Standalone::new(program, output.value, output.statement)
        .compile(MAX_ROLL_STEPS)
        .and_then(|compiled| compiled.roller(seed).roll())
        .map_err(|error| first_message(&error))?;

    let lines = roll.lines();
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
