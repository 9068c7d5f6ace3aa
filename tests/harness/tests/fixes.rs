//! The fixes that are offered for generated programs, with and without a slip in them.

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::generate::{Generator, Size};
use dicevm_harness::targets::tight_limits;
use dicevm_harness::{Subject, Survey, fixes};

/// What people leave in a roll that they paste or type.
const SLIPS: &[&str] = &[
    "",
    " ",
    "(",
    ")",
    "}",
    ",",
    ".",
    "x",
    "!",
    "=",
    ">",
    "k",
    "d",
    "@",
    "/r ",
    "[[",
    " adv",
    "½",
    ",000",
    ".000",
    " vs 15",
    " fire",
    "+dex",
    "—",
    " drop lowest",
    "/+6",
    " (12)",
    "[1,2]",
    "ph1",
    "cs",
    "mi",
    "r1",
    "kh9",
    "f1",
    "++",
    "--",
    "\n",
];

fn program(choices: &[u8]) -> String {
    match choices.len() % 3 {
        0 => Generator::new(choices, Size::Tiny).program(),
        1 => Generator::new(choices, Size::Medium).question(),
        _ => Generator::in_chat_dialect(choices, Size::Medium).formula(),
    }
}

#[test]
fn every_fix_compiles() {
    Survey::run(6000, |choices| {
        let Some((&[slip, place, cut], choices)) = choices.split_first_chunk() else {
            return NoFix;
        };
        let mut source = program(choices);
        // The slip goes in the last line, and may take the place of a character.
        let last_line = source.trim_end().rfind('\n').map_or(0, |at| at + 1);
        let start = last_line + usize::from(place) % (source.len() - last_line);
        let end = source.len().min(start + usize::from(cut % 2));
        source.replace_range(start..end, SLIPS[usize::from(slip) % SLIPS.len()]);
        fixes::all_compile(&source, &Options::default())
    })
    .assert_at_least(32, &[Agreed]);
}

#[test]
fn a_fix_that_claims_to_change_nothing_does_not() {
    let options = Options { limits: tight_limits(), ..Options::default() };
    Survey::run(2000, |choices| match Subject::compile(&program(choices), options.clone()) {
        Ok(subject) => fixes::harmless_ones_roll_the_same(&subject),
        Err(_) => DidNotCompile,
    })
    .assert_at_least(24, &[Agreed]);
}
