//! Every engine against the others, on generated programs.

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::agreement::{Singly, face_for_face_as_shown};
use dicevm_harness::distributions::*;
use dicevm_harness::generate::{Generator, Size, modifier_pairs};
use dicevm_harness::targets::programs;
use dicevm_harness::{Subject, Survey, Verdict};

/// Surveys a check on the programs that `generate` makes, with the default options.
fn survey(
    cases: u32,
    generate: impl Fn(&[u8]) -> String,
    check: impl Fn(&Subject) -> Verdict,
) -> Survey {
    Survey::run(cases, |choices| {
        let subject = Subject::generated(&generate(choices), Options::default());
        subject.as_ref().map_or(DidNotCompile, &check)
    })
}

/// Surveys a check on tiny programs whose loops stop after one or two turns.
fn survey_at_a_low_cap(cases: u32, check: impl Fn(&Subject) -> Verdict) -> Survey {
    Survey::run(cases, |choices| {
        let (mut generator, mut options) =
            (Generator::new(choices, Size::Tiny), Options::default());
        options.limits.iterations = [1, 2][generator.below(2)];
        Subject::generated(&generator.program(), options).as_ref().map_or(DidNotCompile, &check)
    })
}

#[test]
fn the_scalar_vm_matches_the_reference_face_for_face() {
    Survey::run(700, |choices| match programs::compile(choices) {
        Some(program) => face_for_face_as_shown(&program, Singly::seeded(choices.len() as u64)),
        None => DidNotCompile,
    })
    .assert_at_least(55, &[Agreed]);
}

#[test]
fn the_odds_match_every_sequence_of_faces() {
    survey_at_a_low_cap(900, odds_match_brute_force).assert_at_least(66, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds_of_single_terms() {
    let generate = |choices: &[u8]| Generator::new(choices, Size::Medium).question();
    survey(800, generate, |subject| batch_fits_odds(subject, CHEAP_ODDS))
        .assert_at_most(14, &[NotVectorised])
        .assert_at_least(72, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds_of_each_pair_of_modifiers() {
    // A rolled count leaves some lanes without a die, and `d7` rerolls the dice of an explosion.
    let heads = ["order written; 3d4", "order written; (d3)d4", "dialect d7; 3d4"];
    let sources =
        heads.iter().flat_map(|head| modifier_pairs().map(move |pair| format!("{head}{pair}")));
    // Two modifiers of one kind do not compile.
    let subjects = sources.filter_map(|source| Subject::compile(&source, Options::default()).ok());
    let survey: Survey = subjects.map(|subject| batch_fits_odds(&subject, CHEAP_ODDS)).collect();
    survey.assert_at_most(11, &[NotVectorised]).assert_at_least(84, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds_of_whole_programs() {
    let generate = |choices: &[u8]| Generator::new(choices, Size::Medium).program();
    survey(600, generate, |subject| batch_fits_odds(subject, CHEAP_ODDS))
        .assert_at_most(22, &[NotVectorised])
        .assert_at_least(59, &[Agreed]);
}

/// Here loops end at the cap, which takes other kernels than a cap that is out of reach.
#[test]
fn the_batch_vm_fits_the_odds_at_a_low_cap() {
    survey_at_a_low_cap(700, |subject| batch_fits_odds(subject, CHEAP_ODDS))
        .assert_at_most(14, &[NotVectorised])
        .assert_at_least(76, &[Agreed]);
}

#[test]
fn a_scalar_simulation_fits_the_odds() {
    survey_at_a_low_cap(650, |subject| scalar_fits_odds(subject, CHEAP_ODDS, 3000))
        .assert_at_least(82, &[Agreed]);
}

/// These have wide lanes, reals, lists and faults.
#[test]
fn simulations_of_the_largest_programs_fit_the_odds() {
    Survey::run(900, |choices| match programs::compile(choices) {
        Some(program) => programs::check_simulation(&Subject::of(&program)),
        None => DidNotCompile,
    })
    .assert_at_least(32, &[Agreed]);
}
