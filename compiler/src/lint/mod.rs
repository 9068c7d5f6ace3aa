//! Warnings about notation that is valid, and cannot do what it seems to.

#![deny(clippy::wildcard_enum_match_arm)]

mod outcomes;
mod runs;
mod sets;
mod steps;
mod tables;
mod values;

pub(crate) use self::outcomes::{Outcomes, Survey};
pub(crate) use self::tables::Lookup;
use crate::DialectRules;
use crate::diagnostic::Diagnostics;

pub(crate) struct Linter<'a> {
    pub source: &'a str,
    pub rules: &'static DialectRules,
    pub iteration_cap: u32,
    /// Those of the term that is being looked at.
    pub term: Option<steps::Places>,
    pub diagnostics: &'a mut Diagnostics,
}
