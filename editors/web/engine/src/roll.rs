//! One roll, cut down to what a page can show.

use dicevm::{Die, Outcome};
use dicevm_compiler::text::{one_line, shortened};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::problem::Problem;
use crate::setup::Setup;

const MAX_LINES: usize = 40;
const MAX_DICE_IN_LINE: usize = 60;
const MAX_TEXT_CHARS: usize = 400;

/// The outputs come last, so it is the first lines that are left out.
#[wasm_bindgen]
pub fn roll(setup: &str, seed: u64) -> Result<String, Problem> {
    let roll = Setup::parse(setup).compile()?.roller(seed).roll()?;
    let mut lines = roll.lines();
    let lines_left_out = lines.drain(..lines.len().saturating_sub(MAX_LINES)).count();
    let is_output =
        |line: &Outcome| roll.outputs().as_ptr_range().contains(&std::ptr::from_ref(line));
    let lines: Value = lines.into_iter().map(|outcome| line(outcome, is_output(outcome))).collect();
    Ok(json!({ "lines": lines, "linesLeftOut": lines_left_out, "capped": roll.is_capped() })
        .to_string())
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
