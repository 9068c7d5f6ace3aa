//! Every engine against the others on the chat tools' formulas, and each dialect against its
//! translation.

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::agreement::*;
use dicevm_harness::distributions::*;
use dicevm_harness::generate::{Generator, Size};
use dicevm_harness::targets::{cap, editor, programs, text};
use dicevm_harness::translation::has_the_same_odds;
use dicevm_harness::{Subject, Survey, Verdict};

/// Surveys a check on formulas, half of which are a single term.
fn survey(cases: u32, size: Size, cap: u32, check: impl Fn(&Subject) -> Verdict) -> Survey {
    Survey::run(cases, |choices| {
        let (mut generator, mut options) =
            (Generator::in_chat_dialect(choices, size), Options::default());
        options.limits.iterations = cap;
        let source =
            if generator.below(2) == 0 { generator.formula() } else { generator.formula_term() };
        Subject::compile(&source, options).as_ref().map_or(DidNotCompile, &check)
    })
}

#[test]
fn detailed_prepared_saved_and_formatted_formulas_roll_alike() {
    Survey::run(1500, |choices| {
        let Some(subject) = programs::formula(choices) else { return DidNotCompile };
        let program = programs::in_library(&subject);
        face_for_face_as_shown(&program, Singly::seeded(1));
        save_then_load(&program);
        text::format_then_parse(&program);
        prepared_matches_interpreter(&subject.code, &[1, 3], 20, &subject)
    })
    .assert_at_least(95, &[Agreed]);
}

#[test]
fn the_odds_match_every_sequence_of_faces() {
    survey(1000, Size::Tiny, 1, odds_match_brute_force).assert_at_least(93, &[Agreed]);
    survey(500, Size::Tiny, 2, odds_match_brute_force).assert_at_least(92, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds() {
    let check = |subject: &Subject| batch_fits_odds(subject, CHEAP_ODDS);
    survey(900, Size::Medium, 1000, check)
        .assert_at_most(4, &[NotVectorised])
        .assert_at_least(90, &[Agreed]);
    survey(500, Size::Tiny, 2, check)
        .assert_at_most(4, &[NotVectorised])
        .assert_at_least(94, &[Agreed]);
}

#[test]
fn the_translation_of_a_formula_has_its_odds() {
    survey(2000, Size::Tiny, 1000, has_the_same_odds)
        .assert_at_most(20, &[Untranslatable])
        .assert_at_least(78, &[Agreed]);
    survey(1000, Size::Medium, 1000, has_the_same_odds)
        .assert_at_most(20, &[Untranslatable])
        .assert_at_least(76, &[Agreed]);
}

#[test]
fn the_translation_of_any_other_dialect_has_its_odds() {
    Survey::run(1500, |choices| {
        let mut generator = Generator::in_other_dialect(choices, Size::Tiny);
        let source = if generator.below(4) == 0 { generator.game() } else { generator.program() };
        let subject = Subject::generated(&source, Options::default());
        subject.as_ref().map_or(DidNotCompile, has_the_same_odds)
    })
    .assert_at_most(17, &[Untranslatable])
    .assert_at_least(68, &[Agreed]);
}

#[test]
fn each_loop_reaches_exactly_the_cap() {
    for source in [
        "roll20; 2d6r2r6",
        "roll20; 2d6!>5",
        "foundry; 2d6rr6",
        "foundry; 2d6x5000>5",
        "foundry; 2d6rr5000=6",
        "avrae; 2d6rr1rr6",
        "avrae; 2d6e1e6",
        "avrae; 2d6e6eh1",
    ] {
        let subject = Subject::compile(&format!("dialect {source}"), cap::options(10_000_000));
        assert_eq!(cap::modifiers::run(&subject.unwrap(), 5), 1000, "{source}");
    }
}

#[test]
fn no_loop_passes_the_cap() {
    Survey::run(500, |choices| match cap::modifiers::check_formula(choices) {
        1000 => Agreed,
        _ => StoppedBeforeCap,
    })
    .assert_at_least(10, &[Agreed]);
}

#[test]
fn every_editor_feature_answers_at_any_place_in_a_formula() {
    Survey::run(300, |choices| {
        let source = Generator::in_chat_dialect(choices, Size::Tiny).formula();
        // A bar would start an edit.
        let source = source.replace("?{Bonus|2}", "2").replace("?{Dice|2}", "2");
        let column = char::from(b'0' + (choices.len() % 20) as u8);
        let input = format!("{source}|1{column}1{column}");
        match editor::check_with(input.as_bytes(), editor::Odds::Wanted) {
            0 => DidNotCompile,
            _ => Agreed,
        }
    })
    .assert_at_least(95, &[Agreed]);
}
