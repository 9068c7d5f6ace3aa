//! Generated well-typed programs, on which every engine has to agree.

use dicevm::Program;
use dicevm_compiler::Options;

use crate::agreement::{Singly, face_for_face, face_for_face_as_shown, save_then_load};
use crate::distributions::{assert_simd_levels_agree, batch_fits_odds, scalar_fits_odds};
use crate::generate::{Generator, Size};
use crate::{Subject, Verdict};

/// Steps of exact odds that take well under a millisecond.
const ODDS_BUDGET: u64 = 30_000;

pub fn check(choices: &[u8]) {
    let Some(subject) = generate(Generator::in_any_rules(choices, Size::Full)) else { return };
    let trials = (0..3).map(Singly::seeded);
    // The library has no way to ask for free rules, so those programs stop at the VM.
    if subject.free_rules.is_some() {
        trials.for_each(|faces| _ = face_for_face(&subject, faces));
    } else {
        let program = in_library(&subject);
        trials.for_each(|faces| _ = face_for_face_as_shown(&program, faces));
        save_then_load(&program);
    }
    // The batch VM always runs thousands of lanes, so it gets only some of the programs.
    if choices.len().is_multiple_of(8) {
        check_simulation(&subject);
    }
}

/// Compares a simulation with the odds: a long one on the batch VM, or else a short one.
pub fn check_simulation(subject: &Subject) -> Verdict {
    assert_simd_levels_agree(subject);
    match batch_fits_odds(subject, ODDS_BUDGET) {
        Verdict::NotVectorised => scalar_fits_odds(subject, ODDS_BUDGET, 20),
        verdict => verdict,
    }
}

/// A program in some dialect. `None` if every trial would fail, as one that divides by zero does.
pub fn compile(choices: &[u8]) -> Option<Program> {
    generate(Generator::new(choices, Size::Full)).as_ref().map(in_library)
}

fn generate(mut generator: Generator<'_>) -> Option<Subject> {
    let mut limits = super::tight_limits();
    limits.iterations = [1000, 3][generator.below(2)];
    let options = Options { limits, ..Options::default() };
    Subject::under(generator.free_rules(), &generator.program(), options)
}

fn in_library(subject: &Subject) -> Program {
    dicevm::Options::new().limits(subject.options.limits).compile(&subject.source).unwrap()
}
