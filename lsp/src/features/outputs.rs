//! Inlay hints, and rolling an output.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use dicevm_compiler::Span;
use dicevm_compiler::ir::NodeKind;
use dicevm_compiler::text::one_line;

use crate::Document;
use crate::document::touches;

/// Steps of exact odds for one hint: a few hundredths of a second at most.
const BUDGET: u64 = 400_000;
const MOST_HINTS: usize = 300;

/// Work in a roll. A message has no room for more dice than this anyway.
const ROLL_STEPS: u64 = 1_000_000;

/// The offset and the text of a hint after each output in a span.
pub fn hints(document: &Document, span: Span, cancel: &AtomicBool) -> Vec<(usize, String)> {
    let (mut hints, mut room) = (Vec::new(), MOST_HINTS);
    for program in &document.programs {
        let ends =
            program.outputs().map(|(statement, value)| (value, program.place(statement).after()));
        let ends: BTreeMap<_, _> = ends.filter(|&(_, end)| touches(end, span)).take(room).collect();
        room -= ends.len();
        let values: Vec<_> = ends.keys().copied().collect();
        for (value, summary) in program.summaries(&values, BUDGET, cancel) {
            hints.extend(
                summary.ok().map(|summary| (ends[&value].range().start, summary.headline())),
            );
        }
    }
    hints
}

/// The outputs that have no error.
pub fn rollable(document: &Document) -> impl Iterator<Item = Span> {
    document.programs.iter().flat_map(|program| {
        let sound = |&(_, value): &(Span, _)| {
            program
                .node_of(value)
                .is_some_and(|node| !matches!(program.analysis.ir[node].kind, NodeKind::Invalid))
        };
        program.outputs().filter(sound).map(|(span, _)| program.place(span))
    })
}

/// The dice of the output at an offset and of the `let`s that it uses, or why it cannot be rolled.
pub fn roll(document: &Document, offset: usize, seed: u64) -> Result<String, String> {
    const LONGEST: usize = 600;
    let no_roll = || "there is no roll here".to_owned();
    let (program, offset) = document.program_at(offset).ok_or_else(no_roll)?;
    let (span, value) = program
        .outputs()
        .find(|(span, _)| touches(*span, Span::new(offset, offset)))
        .ok_or_else(no_roll)?;
    let source = program.standalone(value, span);
    let rolled =
        program.compile(&source, ROLL_STEPS).and_then(|program| program.roller(seed).roll());
    let roll = rolled.map_err(|error| {
        error
            .diagnostics()
            .iter()
            .filter(|one| one.is_error())
            .take(1)
            .map(|one| one_line(one.message()))
            .collect::<String>()
    })?;
    let line = |outcome: &dicevm::Outcome| match outcome.text().char_indices().nth(LONGEST) {
        Some((cut, _)) => format!(
            "{}… = {:.LONGEST$}",
            one_line(&outcome.text()[..cut]),
            outcome.total().to_string()
        ),
        None => one_line(outcome.text()),
    };
    let lines = roll.lines();
    // Some editors show links in a message, so users' text must not make one.
    Ok(lines[lines.len().saturating_sub(6)..]
        .iter()
        .map(|outcome| line(outcome))
        .collect::<Vec<_>>()
        .join("; ")
        .replace("](", "] ("))
}
