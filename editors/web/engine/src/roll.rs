//! One roll, cut down to what a page can show.

use dicevm::{Die, Outcome};
use dicevm_compiler::text::{one_line, shortened};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::problem::Problem;
use crate::setup::Setup;

const MAX_LINES: usize = 40;
const MAX_DICE_IN_LINE: usize = 60;
const MAX_TRACE_LINES: usize = 300;
const MAX_TEXT_CHARS: usize = 400;

/// The outputs come last, so it is the first lines that are left out.
#[wasm_bindgen]
pub fn roll(setup: &str, seed: u64) -> Result<String, Problem> {
    let program = Setup::parse(setup).compile()?;
    let (mut roller, mut trace) = (program.roller(seed), Vec::new());
    let roll = if program.is_game() {
        roller.trace(|line| trace.push(one_line(line)))?
    } else {
        roller.roll()?
    };
    let mut lines = roll.lines();
    let lines_left_out = lines.drain(..lines.len().saturating_sub(MAX_LINES)).count();
    let is_output =
        |line: &Outcome| roll.outputs().as_ptr_range().contains(&std::ptr::from_ref(line));
    let lines: Value = lines.into_iter().map(|outcome| line(outcome, is_output(outcome))).collect();
    let game = program.is_game().then(|| game(roll.faces(), trace));
    let shown = json!({
        "lines": lines,
        "linesLeftOut": lines_left_out,
        "capped": roll.is_capped(),
        "game": game,
    });
    Ok(shown.to_string())
}

/// The lines of a game leave out the dice of its turns, so they are shown apart.
fn game(faces: &[i64], mut trace: Vec<String>) -> Value {
    if trace.len() > MAX_TRACE_LINES {
        trace.splice(MAX_TRACE_LINES.., ["…".into()]);
    }
    let dice = faces
        .iter()
        .take(MAX_DICE_IN_LINE)
        .map(|face| json!({ "value": face.to_string(), "sides": null, "flags": [] }));
    json!({
        "dice": dice.collect::<Value>(),
        "diceLeftOut": faces.len().saturating_sub(MAX_DICE_IN_LINE),
        "trace": trace.join("\n"),
    })
}

fn line(outcome: &Outcome, is_output: bool) -> Value {
    let all_dice = outcome.terms().iter().map(|term| term.dice().len()).sum::<usize>();
    let dice = outcome.terms().iter().flat_map(|term| {
        let sides = term.numbered_sides();
        term.dice().iter().map(move |one| die(one, sides))
    });
    let cut = |text: &str| one_line(&shortened(text, MAX_TEXT_CHARS));
    json!({
        "name": outcome.name().map(cut),
        "isOutput": is_output,
        "total": cut(&outcome.total().to_string()),
        "text": cut(outcome.text()),
        "dice": dice.take(MAX_DICE_IN_LINE).collect::<Value>(),
        "diceLeftOut": all_dice.saturating_sub(MAX_DICE_IN_LINE),
    })
}

fn die(die: &Die, sides: Option<i64>) -> Value {
    json!({ "value": die.value().to_string(), "sides": sides, "flags": die.flags() })
}
