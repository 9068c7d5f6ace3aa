//! Notation in plain words.

// A new kind of modifier or of expression must not compile until it has its words.
#![deny(clippy::wildcard_enum_match_arm)]

mod expression;
mod steps;
mod words;

pub(super) use expression::in_words;
pub(super) use steps::steps_in_words;
