//! Setting limits by name, for the hosts that take them from another language.

use crate::{Error, Limits};

/// Sets the field of [`Limits`] that has this name.
///
/// The library trusts its host with the limits that bound its memory, and an allocation that fails
/// would abort that host. So those can be at most `memory_factor` times their defaults.
pub fn set_limit(
    limits: &mut Limits,
    name: &str,
    value: u64,
    memory_factor: usize,
) -> Result<(), Error> {
    let at_most = |max: u64| {
        if value > max {
            return Err(Error::bad_setting(format!("the limit `{name}` can be at most {max}")));
        }
        Ok(value)
    };
    let any_u32 = || at_most(u32::MAX.into()).map(|value| value as u32);
    let memory_limit =
        |default: usize| at_most((default * memory_factor) as u64).map(|value| value as usize);
    let defaults = Limits::default();
    match name {
        "iterations" => limits.iterations = any_u32()?,
        "dice" => limits.dice = memory_limit(defaults.dice)?,
        "sides" => limits.sides = any_u32()?,
        "steps" => limits.steps = value,
        "nesting" => limits.nesting = memory_limit(defaults.nesting)?,
        "source_bytes" => limits.source_bytes = memory_limit(defaults.source_bytes)?,
        "code_bytes" => limits.code_bytes = memory_limit(defaults.code_bytes)?,
        "file_bytes" => limits.file_bytes = memory_limit(defaults.file_bytes)?,
        _ => {
            return Err(Error::bad_setting(format!(
                "there is no limit `{name}`; the limits are iterations, dice, sides, steps, \
                 nesting, source_bytes, code_bytes and file_bytes"
            )));
        }
    }
    Ok(())
}
