//! The rules of dice, each stated once: kinds of die, compare points, modifiers, the window that
//! keeps and drops leave, and the questions that can be put to a pool.
//!
//! The same types are the steps of the compiler's IR, the operands of the instructions, and what
//! each engine matches on. They are generic over their arguments. `kh(d4)` is a `Modifier<Arg>` in
//! the IR and the bytecode, where its count is a local. The scalar VM and the odds turn its
//! arguments into numbers, which [`ArgRole::check`] accepts or refuses, and the batch VM turns them
//! into columns.

#![deny(clippy::wildcard_enum_match_arm)]

mod argument;
mod compare;
mod die;
mod face_runs;
mod modifier;
mod pick;
mod query;
mod window;

pub use argument::{Arg, ArgRole, Cap, Entries, Local, Shelf, Sides};
pub use compare::{Band, Scoring, Target, Test};
pub use die::{Die, Weights};
pub use face_runs::{FaceRun, FaceRuns};
pub use modifier::{Explode, Modifier, Quota, Redraw};
pub use pick::{Act, Candidate, Selector};
pub use query::Query;
pub use window::{Among, Cut, End, Numbers, RankArithmetic, Ranking, Select, Slice, Ties, Window};
