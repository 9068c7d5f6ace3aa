//! Compile dice notation once, then roll it, simulate billions of trials, or get its exact odds.
//!
//! # Roll
//!
//! ```
//! let program = dicevm::compile("4d6kh3 + 2")?;
//! let mut roller = program.roller(7); // the same seed rolls the same in every release
//!
//! let total = roller.total()?.as_i64().unwrap(); // allocates nothing
//! assert!((5..=20).contains(&total));
//!
//! let roll = roller.roll()?; // every die, with its flags and its history
//! println!("{roll}");
//! assert_eq!(roll.outputs()[0].terms()[0].dice().len(), 4);
//!
//! let replayed = program.replay([5, 1, 4, 6]).roll()?;
//! assert_eq!(replayed.to_string(), "4d6kh3 + 2: [5, 1d, 4, 6]+2 = 17");
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Inputs, several outputs and your own generator
//!
//! ```
//! use rand::SeedableRng;
//!
//! let attack = dicevm::compile(
//!     "input @ac = 15
//!      let @hits = d20 + 7 >= @ac
//!      hit: @hits
//!      damage: if @hits then d8 + 4 else 0",
//! )?;
//! let mut roller = attack.roller_with(rand::rngs::SmallRng::seed_from_u64(1));
//! roller.set_input("ac", 30)?; // no recompiling
//! assert_eq!(roller.totals()?, [dicevm::Value::Boolean(false), dicevm::Value::Integer(0)]);
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Simulate
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! let program = dicevm::compile("input @dice = 2; (@dice)d6")?.with_input("dice", 3)?;
//! let cancel = AtomicBool::new(false); // set it from any thread to get a partial report
//! let report = (program.simulation().seed(7))
//!     .on_progress(&|done| eprintln!("{done} trials"))
//!     .cancel_on(&cancel)
//!     .run(1_000_000)?;
//! assert!((report.outputs()[0].mean() - 10.5).abs() < 0.02);
//!
//! let mut samples = [0i64; 10_000];
//! program.simulation().seed(7).fill(&mut samples)?;
//! assert!(samples.iter().all(|total| (3..=18).contains(total)));
//!
//! let mut sampler = program.sampler(7); // for your own hot loop: one trial at a time
//! assert!(sampler.total()?.as_i64() >= Some(3));
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Whole games
//!
//! ```
//! let duel = dicevm::compile(
//!     r#"var @hero = 20; var @orc = 20
//!        while @hero > 0 and @orc > 0 do @orc -= d8; @hero -= d6 end
//!        given @hero > 0 or @orc > 0
//!        winner: if @hero > 0 then "hero" else "orc""#,
//! )?;
//! let report = duel.simulation().seed(7).run(10_000)?;
//! assert!(report.trials() < report.attempts()); // the draws were thrown away
//! assert_eq!(report.capped(), 0); // no loop stopped at the iteration cap
//! let (winner, wins) = report.outputs()[0].counts().next().unwrap(); // texts are in source order
//! assert!(winner.to_string() == "hero" && wins > report.trials() / 2);
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Exact odds
//!
//! ```
//! let odds = dicevm::compile("3d6")?.odds().fractions().run()?;
//! let total = &odds.outputs()[0];
//! assert!((total.variance() - 8.75).abs() < 1e-12);
//! assert_eq!(total.fractions().unwrap().next().unwrap(), (dicevm::Value::Integer(3), "1/216".into()));
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Options, errors, and precompiled rolls
//!
//! ```
//! use dicevm::{Dialect, Options};
//!
//! let program = Options::new().dialect(Dialect::Rollem).compile("4d6++2")?;
//! let bytes = program.to_bytes(); // a .dicec file
//! assert_eq!(dicevm::load(&bytes)?.replay([1, 1, 1, 1]).roll()?.outputs()[0].total().as_i64(), Some(12));
//!
//! let error = dicevm::compile("4d6 kh3").unwrap_err();
//! assert_eq!(error.diagnostics()[0].code(), "misplaced-modifier");
//! assert_eq!(error.diagnostics()[0].fixes().next().unwrap().apply("4d6 kh3"), "4d6kh3");
//! eprintln!("{}", error.render("roll", false));
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! # Reading results
//!
//! A [`Summary`] gives the quantiles and the chances of a simulation or of exact odds alike, and a
//! [`Sweep`] runs a program with many settings of its inputs.
//!
//! # Features
//!
//! | Feature | What it adds |
//! |---|---|
//! | `threads` (default) | simulation on several threads, with rayon; the counts are the same without it |
//! | `serde` | [`Roll`], [`Report`], [`Odds`] and diagnostics serialize to the JSON of the `dice` command; `D7Format` |
//! | `export` | the module `export`: text charts, tables, CSV, NumPy arrays and SVG plots |
//! | `documents` | `Options::check` and `Options::format`, for programs and for the rolls in Markdown |

#![warn(missing_docs)]

mod compilation;
mod diagnostic;
#[cfg(feature = "documents")]
mod document;
mod error;
#[cfg(feature = "export")]
pub mod export;
mod listing;
mod loaded;
mod named_limits;
mod odds;
mod options;
mod program;
mod roll;
mod roller;
mod sampler;
mod simulate;
mod sitting;
mod source_text;
mod summary;
mod sweep;

pub use diagnostic::{Diagnostic, Fix};
pub use dicevm_compiler::{Dialect, Order};
pub use dicevm_vm::{Flag, Limits, Value};
#[cfg(feature = "documents")]
pub use document::DocumentKind;
pub use error::Error;
pub use odds::{Calculation, Distribution, Odds};
pub use options::Options;
pub use program::Program;
#[cfg(feature = "serde")]
pub use roll::d7::D7Format;
pub use roll::{Die, Highlight, Outcome, Roll, Term};
pub use roller::{Replay, Roller};
pub use sampler::Sampler;
pub use simulate::{Histogram, Report, Sample, Samples, Simulation, SweepShards};
pub use source_text::SourceText;
pub use summary::Summary;
pub use sweep::Sweep;

/// For this project's command, bindings, tests and benchmarks. None of this is promised to stay.
#[doc(hidden)]
pub mod unstable {
    pub use dicevm_vm::Kind;
    pub use dicevm_vm::batch::SimdLevel;
    pub use dicevm_vm::sim::CHUNK;

    pub use crate::diagnostic::reword_hints;
    #[cfg(feature = "export")]
    pub use crate::export::{
        array::{array_dtype, fill_array},
        plot::{Grouping, Picture, Readout},
        text::grid::{Grid, GridColumn},
        tidy::{Cell, Tidy},
    };
    pub use crate::named_limits::set_limit;
    pub use crate::simulate::Merger;
    pub use crate::sitting::{Entered, Sitting};
}

/// The most trials in one simulation: 2^53.
pub const MAX_TRIALS: u64 = dicevm_vm::sim::MAX_TRIALS;

/// Compiles notation in the standard dialect. [`Options`] has the other ways.
pub fn compile(source: &str) -> Result<Program, Error> {
    Options::new().compile(source)
}

/// Loads the bytes of a `.dicec` file from this release or any earlier one.
pub fn load(bytes: &[u8]) -> Result<Program, Error> {
    Options::new().load(bytes)
}

/// Whether the bytes start as a `.dicec` file does, and so are for [`load`] and not [`compile`].
pub fn is_compiled(bytes: &[u8]) -> bool {
    // The signature ends in a line break, which a transfer as text may have changed.
    bytes.starts_with(&dicevm_vm::MAGIC[..4])
}

/// Whether a word is the name of one of the notation's own functions, such as `floor`, in any case.
pub fn is_function(word: &str) -> bool {
    dicevm_compiler::catalog::Function::named(word).is_some()
}

/// The character itself, or a stand-in if it would command a terminal, break a line or reorder
/// text. Labels, descriptions and messages hold what a user typed, so pass them through this to
/// print them. Rendered diagnostics and charts have been through it already.
///
/// ```
/// assert_eq!("a\x1b[2J".chars().map(dicevm::printable).collect::<String>(), "a␛[2J");
/// ```
pub fn printable(c: char) -> char {
    dicevm_compiler::text::visible(c)
}

/// A fresh seed. It is below 2^53, so that JavaScript can hold it, and is no cryptographic secret.
pub fn random_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(()) >> 11
}
