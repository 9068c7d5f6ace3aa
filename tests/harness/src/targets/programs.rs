//! Generated well-typed programs, on which every engine has to agree.

use dicevm::Program;
use dicevm_compiler::Options;

use crate::agreement::{Singly, face_for_face_as_shown, save_then_load};
use crate::distributions::{assert_simd_levels_agree, batch_fits_odds, scalar_fits_odds};
use crate::generate::{Generator, Size};
use crate::{Subject, Verdict};

/// Steps of exact odds that take well under a millisecond.
const ODDS_BUDGET: u64 = 30_000;

pub fn check(choices: &[u8]) {
    let Some(program) = compile(choices) else { return };
    for seed in 0..3 {
        face_for_face_as_shown(&program, Singly::seeded(seed));
    }
    // The batch VM always runs thousands of lanes, so it gets only some of the programs.
    if choices.len().is_multiple_of(8) {
        check_simulation(&Subject::of(&program));
    }
    save_then_load(&program);
}

/// Compares a simulation with the odds: a long one on the batch VM, or else a short one.
pub fn check_simulation(subject: &Subject) -> Verdict {
    assert_simd_levels_agree(subject);
    match batch_fits_odds(subject, ODDS_BUDGET) {
        Verdict::NotVectorised => scalar_fits_odds(subject, ODDS_BUDGET, 20),
        verdict => verdict,
    }
}

/// `None` if every trial would fail, as one that divides by zero does.
pub fn compile(choices: &[u8]) -> Option<Program> {
    let mut generator = Generator::new(choices, Size::Full);
    let mut limits = super::tight_limits();
    limits.iterations = [1000, 3][generator.below(2)];
    let subject =
        Subject::generated(&generator.program(), Options { limits, ..Options::default() })?;
    Some(dicevm::Options::new().limits(limits).compile(&subject.source).unwrap())
}
