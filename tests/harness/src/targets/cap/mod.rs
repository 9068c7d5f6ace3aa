//! Every loop ends, at the cap if not before: those of modifiers, those of games, and crafted ones.

pub mod crafted;
pub mod games;
pub mod modifiers;
mod turns;

use dicevm::Limits;
use dicevm_compiler::Options;
use dicevm_vm::{Fault, RunError};

use crate::Subject;

/// The manual's number, written out so that a change to the default shows.
const CAP: usize = 1000;

/// The first byte chooses the kind of loop.
pub fn check(input: &[u8]) {
    let Some((kind, choices)) = input.split_first() else { return };
    match kind % 4 {
        0 => _ = modifiers::check(choices),
        1 => _ = games::check(choices),
        2 => _ = crafted::check(choices),
        _ => _ = modifiers::check_formula(choices),
    }
}

/// The default options, with this limit on work.
pub fn options(steps: u64) -> Options {
    let mut limits = Limits::default();
    limits.steps = steps;
    Options { limits, ..Options::default() }
}

fn assert_ended_or_ran_out_of_work(subject: &Subject, ran: Result<(), RunError>) {
    let ran = ran.map_err(|error| error.fault);
    assert!(matches!(ran, Ok(()) | Err(Fault::TooMuchWork { .. })), "{subject}\n{ran:?}");
}
