//! Generated well-typed programs, on which every engine has to agree.

use dicevm::Program;
use dicevm_compiler::Options;

use crate::agreement::*;
use crate::distributions::{assert_simd_levels_agree, batch_fits_odds, scalar_fits_odds};
use crate::games::{batch_fits_scalar, batch_matches_scalar_trial_for_trial};
use crate::generate::{Generator, Size};
use crate::translation::has_the_same_odds;
use crate::{Subject, Verdict};

/// Steps of exact odds that take well under a millisecond.
const ODDS_BUDGET: u64 = 30_000;

/// The first byte chooses between a roll, a game, a pinned game and a chat formula.
pub fn check(input: &[u8]) {
    let Some((kind, choices)) = input.split_first() else { return };
    let generator = |size| Generator::in_any_rules(choices, size);
    // The batch VM always runs thousands of lanes, so it gets only some of the programs.
    let is_simulated = choices.len().is_multiple_of(8);
    let (subject, check_batch): (_, fn(&Subject) -> Verdict) = match kind % 5 {
        0 | 1 => (generate(generator(Size::Full), Generator::program), check_simulation),
        2 => (generate(generator(Size::Full), Generator::game), check_simulation),
        3 => (
            generate(generator(Size::Medium), Generator::pinned_game),
            batch_matches_scalar_trial_for_trial,
        ),
        _ => (formula(choices), |subject| {
            has_the_same_odds(subject);
            check_simulation(subject)
        }),
    };
    let Some(subject) = subject else { return };
    let trials = (0..3).map(Singly::seeded);
    // The library has no way to ask for free rules, so those programs stop at the VM.
    if subject.free_rules.is_some() {
        trials.for_each(|faces| _ = face_for_face(&subject, faces));
    } else {
        let program = in_library(&subject);
        trials.for_each(|faces| _ = face_for_face_as_shown(&program, faces));
        save_then_load(&program);
    }
    if is_simulated {
        prepared_matches_interpreter(&subject.code, &[1], 20, &subject);
        check_batch(&subject);
    }
}

/// Compares a simulation with the odds: a long one on the batch VM, or else a short one. A program
/// whose odds cost too much is compared with the scalar VM.
pub fn check_simulation(subject: &Subject) -> Verdict {
    assert_simd_levels_agree(subject);
    match batch_fits_odds(subject, ODDS_BUDGET) {
        Verdict::NotVectorised => scalar_fits_odds(subject, ODDS_BUDGET, 20),
        Verdict::OddsTooCostly => batch_fits_scalar(subject),
        verdict => verdict,
    }
}

/// A program in some dialect. `None` if every trial would fail, as one that divides by zero does.
pub fn compile(choices: &[u8]) -> Option<Program> {
    generate(Generator::new(choices, Size::Full), Generator::program).as_ref().map(in_library)
}

/// The same for a game.
pub fn compile_game(choices: &[u8]) -> Option<Program> {
    generate(Generator::new(choices, Size::Full), Generator::game).as_ref().map(in_library)
}

/// A chat tool's formula, unless it is refused.
pub fn formula(choices: &[u8]) -> Option<Subject> {
    let options = Options { limits: super::tight_limits(), ..Options::default() };
    Subject::compile(&Generator::in_chat_dialect(choices, Size::Medium).formula(), options).ok()
}

/// Compiles what `write` makes, under tight limits and one of two caps.
pub fn generate<'a>(
    mut generator: Generator<'a>,
    write: fn(Generator<'a>) -> String,
) -> Option<Subject> {
    let mut limits = super::tight_limits();
    limits.iterations = [1000, 3][generator.below(2)];
    let options = Options { limits, ..Options::default() };
    Subject::under(generator.free_rules(), &write(generator), options)
}

pub fn in_library(subject: &Subject) -> Program {
    dicevm::Options::new().limits(subject.options.limits).compile(&subject.source).unwrap()
}
