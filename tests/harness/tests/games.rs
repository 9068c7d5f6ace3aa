//! Every engine against the others, on generated games.

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::agreement::*;
use dicevm_harness::distributions::*;
use dicevm_harness::games::{batch_fits_scalar, batch_matches_scalar_trial_for_trial};
use dicevm_harness::generate::{Generator, Size};
use dicevm_harness::targets::{cap, editor, programs, text, tight_limits};
use dicevm_harness::{Subject, Survey, Verdict};

/// Surveys a check on games of the size of real ones, under a cap of 1000 or a low one.
fn survey(
    cases: u32,
    write: impl Fn(Generator<'_>) -> String,
    check: impl Fn(&Subject) -> Verdict,
) -> Survey {
    Survey::run(cases, |choices| {
        let mut generator = Generator::in_any_rules(choices, Size::Medium);
        let mut options = Options { limits: tight_limits(), ..Options::default() };
        options.limits.iterations = [2, 12, 40][generator.below(3)];
        options.limits.steps = 200_000;
        let subject = Subject::under(generator.free_rules(), &write(generator), options);
        subject.as_ref().map_or(DidNotCompile, &check)
    })
}

#[test]
fn the_scalar_vm_matches_the_reference_face_for_face() {
    survey(1500, |generator| generator.game(), |subject| face_for_face(subject, Singly::seeded(1)))
        .assert_at_least(92, &[Agreed]);
}

#[test]
fn detailed_rolls_of_the_largest_games_match_the_reference() {
    Survey::run(700, |choices| match programs::compile_game(choices) {
        Some(program) => face_for_face_as_shown(&program, Singly::seeded(choices.len() as u64)),
        None => DidNotCompile,
    })
    .assert_at_least(68, &[Agreed]);
}

/// The limit on work is low, so that a mistake in counting it changes which trials fail.
#[test]
fn prepared_games_match_the_interpreter() {
    Survey::run(1000, |choices| {
        let mut generator = Generator::in_any_rules(choices, Size::Medium);
        let mut options = cap::options([60, 200, 1000][generator.below(3)]);
        options.limits.iterations = [1, 3, 20][generator.below(3)];
        let subject = Subject::under(generator.free_rules(), &generator.game(), options);
        subject.map_or(DidNotCompile, |subject| {
            prepared_matches_interpreter(&subject.code, &[3, 0], 30, &subject)
        })
    })
    .assert_at_least(82, &[Agreed]);
}

#[test]
fn the_batch_vm_matches_the_scalar_vm_trial_for_trial() {
    survey(500, |generator| generator.pinned_game(), batch_matches_scalar_trial_for_trial)
        .assert_at_least(85, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_scalar_vm_at_each_simd_level() {
    let check = |subject: &Subject| {
        assert_simd_levels_agree(subject);
        batch_fits_scalar(subject)
    };
    survey(200, |generator| generator.game(), check).assert_at_least(80, &[Agreed]);
}

#[test]
fn the_odds_match_every_sequence_of_faces() {
    Survey::run(700, |choices| {
        // Fewer choices make a smaller game, which has fewer sequences.
        let mut generator = Generator::new(&choices[..choices.len() / 4], Size::Tiny);
        let mut options = Options::default();
        options.limits.iterations = [1, 2, 3][generator.below(3)];
        Subject::generated(&generator.game(), options)
            .as_ref()
            .map_or(DidNotCompile, odds_match_brute_force)
    })
    .assert_at_least(60, &[Agreed]);
}

#[test]
fn simulations_fit_the_odds() {
    let check = |subject: &Subject| match batch_fits_odds(subject, CHEAP_ODDS) {
        NotVectorised => scalar_fits_odds(subject, CHEAP_ODDS, 2000),
        verdict => verdict,
    };
    survey(400, |generator| generator.game(), check).assert_at_least(75, &[Agreed]);
}

#[test]
fn each_while_reaches_exactly_the_cap() {
    for source in [
        "while true do end; 1",
        "while d6 > 1 do end; 1",
        "var @n = 0; while @n < 1000 do @n += 1 end; @n",
        "for @_ in 1..3 do while true do end end; 1",
        "while true do while false do end end; 1",
        "sum(map(2d6, @x => do while @x > 0 do end; 1 end))",
    ] {
        let subject = Subject::compile(source, cap::options(100_000)).unwrap();
        assert_eq!(cap::games::run(&subject), 1000, "{source}");
    }
}

#[test]
fn no_while_passes_the_cap() {
    Survey::run(250, |choices| match cap::games::check(choices) {
        1000 => Agreed,
        _ => StoppedBeforeCap,
    })
    .assert_at_least(36, &[Agreed]);
}

#[test]
fn crafted_code_is_refused_or_ends() {
    Survey::run(2000, cap::crafted::check).assert_at_least(15, &[Agreed]);
}

#[test]
fn formatting_and_saving_keep_the_code() {
    Survey::run(400, |choices| {
        let Some(program) = programs::compile_game(choices) else { return DidNotCompile };
        text::format_then_parse(&program);
        save_then_load(&program);
        Agreed
    })
    .assert_at_least(96, &[Agreed]);
}

/// One word is left out, and the cursor goes to some place in the game.
#[test]
fn a_broken_game_is_answered() {
    Survey::run(300, |choices| {
        let source = Generator::new(choices, Size::Tiny).game();
        let mut words: Vec<_> = source.split_inclusive([' ', '\n']).collect();
        words.remove(choices.len() % words.len());
        let (line, column) = (choices.len() % 10, choices.len() / 10 % 10);
        for source in [&source, &words.concat()] {
            editor::check(format!("{source}|{line}{column}{line}{column}").as_bytes());
            text::check(source.as_bytes());
        }
        Agreed
    });
}
