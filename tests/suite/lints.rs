//! What a warning says of a roll is true, in whatever order its modifiers run.

use dicevm::{Diagnostic, Program};

use crate::common::*;

const MODIFIERS: [&str; 11] =
    ["kh1", "kl1", "dl2", "dh1", "min3", "max2", "ro2", "r3", "!!", "u", "i"];

/// The dice are few and have three sides, so a false warning is likely to show in this many rolls.
const ROLLS: usize = 150;

fn totals(program: &Program) -> Vec<i64> {
    let mut roller = program.roller(1);
    (0..ROLLS).map(|_| roller.total().unwrap().as_i64().unwrap()).collect()
}

/// Returns false for a kind of warning that makes no claim about the dice.
fn check_claim(source: &str, warning: &Diagnostic) -> bool {
    let (settings, term) = source.split_once(';').unwrap();
    let is_true = match warning.code() {
        "nothing-left" if warning.message().contains("dropped") => {
            totals(&compile(&format!("{settings}; count({term})"))) == [0; ROLLS]
        }
        // The other form says that `min` and `max` leave every die with the same value.
        "nothing-left" => {
            let term = &source[settings.len() + 1..warning.span().unwrap().end];
            let mut roller = compile(&format!("{settings};{term}")).roller(1);
            let mut values = Vec::new();
            for roll in (0..ROLLS).map(|_| roller.roll().unwrap()) {
                values.extend(
                    roll.outputs()[0].terms()[0].dice().iter().map(|die| die.value().clone()),
                );
            }
            values.iter().all(|value| *value == values[0])
        }
        "no-effect" => {
            let span = warning.span().unwrap();
            let without = [&source[..span.start], &source[span.end..]].concat();
            totals(&compile(&without)) == totals(&compile(source))
        }
        "reaches-cap" => {
            let mut roller = compile(source).roller(1);
            (0..ROLLS).any(|_| roller.roll().unwrap().is_capped())
        }
        _ => return false,
    };
    assert!(is_true, "{source}: {}", warning.message());
    true
}

#[test]
fn no_warning_is_false_for_any_three_modifiers() {
    let mut checked = 0;
    for first in MODIFIERS {
        for second in MODIFIERS {
            for third in MODIFIERS {
                for dice in ["2d3", "4d3"] {
                    let source = format!("order written; {dice}{first}{second}{third}");
                    // Two modifiers of one kind are an error.
                    let Ok(program) = dicevm::compile(&source) else { continue };
                    for warning in program.warnings() {
                        checked += usize::from(check_claim(&source, warning));
                    }
                }
            }
        }
    }
    assert!(checked > 500, "{checked}");
}

#[test]
fn two_keeps_can_drop_the_same_die_if_the_ranking_changes_between_them() {
    let program = compile("order written; 2d6kh1min3kl1");
    assert!(program.warnings().is_empty());
    assert!((program.odds().run().unwrap().outputs()[0].mean() - 0.25).abs() < 1e-12);
    assert_eq!(compile("order written; 2d6min3kh1kl1").warnings()[0].code(), "nothing-left");
}

/// The exact odds say which values a key has, and so which warnings its table should get.
#[test]
fn a_row_is_dead_and_a_gap_is_open_just_where_the_odds_say_so() {
    let keys = [
        "2d4",
        "4d3kh2",
        "3d3dl1 - d2",
        "-d4",
        "2dF",
        "2d{1, 5..6}",
        "d2 * 10 + d3",
        "d6 % 3",
        "3d6>=5",
        "2d6>=1",
        "count(3d4, == 4)",
        "highest(2d6kl1)",
        "sum(2d3>=2)",
        "max(d6, 4)",
        "d6 > 3",
        "if d2 == 1 then 7 else d3",
    ];
    for key in keys {
        let odds = compile(key).odds().run().unwrap();
        let values: Vec<_> =
            odds.outputs()[0].pmf().map(|(value, _)| value.as_i64().unwrap()).collect();
        let codes = |rows: &str| {
            let program = compile(&format!("let @key = {key}; table(@key, {rows})"));
            let codes = program.warnings().iter().map(|warning| warning.code().to_owned());
            codes.filter(|code| code != "counts-dice").collect::<Vec<_>>()
        };
        for value in -5..25 {
            // A name with one value is a setting, and gets no warnings.
            let (is_known, can_be) = (values.len() > 1, values.contains(&value));
            let dead = codes(&format!("{value}: 1, else: 0")) == ["unreachable-row"];
            let gap = codes(&format!("!= {value}: 1")) == ["table-gap"];
            assert_eq!((dead, gap), (is_known && !can_be, is_known && can_be), "{key}, {value}");
        }
    }
}
