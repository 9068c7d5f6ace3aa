//! The bytecode, verifier and interpreters of dicevm. It knows nothing of notation.
//!
//! This is an inner crate: only `dicevm` promises a stable API. Depend on it alone, at an exact
//! version, to roll the `.dicec` files of that version without shipping the compiler:
//!
//! ```
//! use dicevm_vm::{Limits, Machine, Program, Random};
//!
//! # let bytes = include_bytes!("../tests/fixtures/current.dicec");
//! let program = Program::load(bytes, Limits::default())?;
//! let mut machine: Machine = Machine::new(&program);
//! machine.run(&mut Random::seeded(7))?;
//! println!("{}", machine.total(0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod arithmetic;
pub mod batch;
mod bytecode;
mod deck;
mod fault;
mod limits;
pub mod rules;
mod scalar;
pub mod sim;
mod source;
mod value;
pub mod word;

pub use bytecode::*;
pub use deck::Deck;
pub use fault::{Fault, RunError};
pub use limits::{Limits, MAX_TRIES};
pub use rand_xoshiro::{Xoshiro256PlusPlus, rand_core};
pub use scalar::*;
pub use source::{FaceSource, Faces, Logged, Random, Replay};
pub use value::{Kind, Value};
