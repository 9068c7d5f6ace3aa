//! Detailed rolls.
//!
//! While a trial runs, the [`recorder`] builds a [`tree`] of its results. A [`Roll`] keeps that
//! tree, and draws its [`text`], its terms and its JSON from it when they are first wanted. A [`trace`] can
//! be far larger than the tree, so each [`step`] of it is drawn as soon as it is recorded.
//!
//! A [`game`] is followed statement by statement as well, and its trace is a [`story`].

#![deny(clippy::wildcard_enum_match_arm)]

#[cfg(feature = "serde")]
pub(crate) mod d7;
mod detailed;
mod die;
mod game;
#[cfg(feature = "serde")]
mod json;
mod moment;
mod outcome;
mod recorder;
mod step;
mod story;
mod text;
mod trace;
mod tree;

pub(crate) use self::detailed::Detailed;
pub use self::die::Die;
pub use self::outcome::{Outcome, Roll, Term};
pub use self::text::Highlight;
