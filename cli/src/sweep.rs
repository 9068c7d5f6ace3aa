//! The sweep that `--set` asks for.

use dicevm::Sweep;

use crate::args::Assignment;
use crate::failure::{Failure, Result};

/// A sweep of the inputs that are given more than one value.
pub fn from_assignments(assignments: &[Assignment]) -> Result<Sweep> {
    for (index, Assignment { name, .. }) in assignments.iter().enumerate() {
        if assignments[..index].iter().any(|earlier| earlier.name == *name) {
            let message = format!("`{name}` is set twice; a sweep is written `{name}=1,3,5`");
            return Err(Failure::Usage(message));
        }
    }
    let swept = assignments.iter().filter(|assignment| assignment.values.len() > 1);
    Sweep::new(swept.map(|Assignment { name, values }| (name, values.iter().copied())))
        .map_err(|error| Failure::Usage(error.to_string()))
}

/// Refuses a sweep, for a command that has no use for one.
pub fn forbid(assignments: &[Assignment]) -> Result {
    match from_assignments(assignments)?.names().next() {
        Some(name) => Err(Failure::Usage(format!(
            "`{name}` has several values, and only sim and odds can sweep"
        ))),
        None => Ok(()),
    }
}

/// Adds to an error the setting that it came from, if any inputs are swept.
pub fn blame(failure: Failure, sweep: &Sweep, values: &[i64]) -> Failure {
    if values.is_empty() {
        return failure;
    }
    failure.with_context(Some(describe(sweep.names().zip(values.iter().copied()))))
}

/// A line such as `with ac=15, bonus=3`.
pub fn describe<'a>(setting: impl Iterator<Item = (&'a str, i64)>) -> String {
    let inputs: Vec<_> = setting.map(|(name, value)| format!("{name}={value}")).collect();
    format!("with {}", inputs.join(", "))
}
