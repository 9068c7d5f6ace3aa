//! Generated well-typed programs, on which every engine has to agree.

use dicevm::{Options, Program};

use crate::agreement::{Singly, face_for_face, save_then_load, within_exact_range};
use crate::generate::{Generator, Size};

pub fn check(choices: &[u8]) {
    let Some(program) = compile(choices) else { return };
    (0..3).for_each(|seed| _ = face_for_face(&program, Singly::seeded(seed)));
    // The batch VM always runs thousands of lanes, so it gets only some of the programs.
    if choices.len().is_multiple_of(8) {
        within_exact_range(&program);
    }
    save_then_load(&program);
}

/// `None` if every trial would fail, as one that divides by zero does.
pub fn compile(choices: &[u8]) -> Option<Program> {
    let mut generator = Generator::new(choices, Size::Full);
    let mut limits = super::tight_limits();
    limits.iterations = [1000, 3][generator.below(2)];
    let certain_faults = ["division-by-zero", "overflow", "not-real", "limit"];
    let compiled = Options::new().limits(limits).compile(&generator.program());
    let check_cause = |error: &dicevm::Error| {
        let mut errors = error.diagnostics().iter().filter(|one| one.is_error());
        assert!(
            errors.all(|one| certain_faults.contains(&one.code())),
            "{}",
            error.render("", false)
        );
    };
    compiled.inspect_err(check_cause).ok()
}
