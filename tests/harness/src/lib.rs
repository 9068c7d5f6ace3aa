//! Test code that `cargo test` and the fuzz targets share: a generator of programs, a naive
//! reference evaluator, and the check behind each target.

pub mod agreement;
pub mod drawing;
pub mod generate;
pub mod reference;
pub mod targets;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Seeded, unless `PROPTEST_RNG_SEED` says otherwise. `PROPTEST_CASES` is honoured too.
pub fn config(cases: u32) -> Config {
    let default = Config::default();
    let rng_seed =
        if default.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { default.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, max_global_rejects: u32::MAX, ..default }
}

/// What a fuzzer would give the generator.
pub fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..300)
}
