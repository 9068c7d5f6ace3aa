//! The private module `dicevm._native`, which turns the `dicevm` crate's values into Python's.
//!
//! The package in `python/dicevm` checks the arguments and gives these classes their public faces.
//! Only single rolls are public as they are, since a layer of Python would double their time.

mod background;
mod error;
mod export;
mod options;
mod program;
mod results;
mod roll;
mod value;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        error::{bad_setting, past_limit},
        export::{chart, svg, table},
        options::{compile, load, restore},
        program::Program,
        results::{Merger, Odds, Output, Report},
        roll::{Outcome, Roll, Roller},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const CHUNK: u64 = dicevm::unstable::CHUNK;
    #[pymodule_export]
    const MAX_SETTINGS: usize = dicevm::Sweep::MAX_SETTINGS;
    #[pymodule_export]
    const MAX_TRIALS: u64 = dicevm::MAX_TRIALS;
}
