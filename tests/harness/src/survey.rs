//! Runs a check on many programs, and counts how many of them it really judged.
//!
//! A check often has to pass over a program, for example because its odds cost too much. A test
//! that passed over nearly all of them would still succeed, so each test asserts its shares.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// How a check ended, when it found nothing wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Agreed,
    /// The engines agree that the program fails, or can.
    AgreedOnFailure,
    /// The compiler saw that every trial would fail.
    DidNotCompile,
    /// The batch VM has no plan for the program, or leaves a part of it to the scalar VM.
    NotVectorised,
    /// The odds cost more than the check allows.
    OddsTooCostly,
    /// There are too many sequences of faces to go through.
    TooManySequences,
    /// A trial passed a limit that the other engine knows nothing of.
    PassedLimit,
    ReferenceAbstained,
    /// No loop ran for long enough to test the iteration cap.
    StoppedBeforeCap,
    /// The translator refused it by name.
    Untranslatable,
    /// There was no fix to judge.
    NoFix,
    NoDefinitions,
}

/// How often each verdict was given.
#[derive(Debug, Default)]
pub struct Survey(BTreeMap<Verdict, u32>);

impl Survey {
    /// Runs a check on random [`choices`]. If it panics, the choices are shrunk, and the smallest
    /// failure is reported.
    pub fn run(cases: u32, check: impl Fn(&[u8]) -> Verdict) -> Self {
        let verdicts = RefCell::new(Vec::new());
        let result = TestRunner::new(config(cases)).run(&choices(), |choices| {
            let verdict = check(&choices);
            verdicts.borrow_mut().push(verdict);
            Ok(())
        });
        if let Err(failure) = result {
            let failure = failure.to_string();
            // The bytes themselves mean nothing to a reader; the message has the program.
            panic!("{}", failure.split("minimal failing input").next().unwrap());
        }
        verdicts.into_inner().into_iter().collect()
    }

    /// At least this percentage of the programs got one of the verdicts.
    #[track_caller]
    pub fn assert_at_least(&self, percent: u32, verdicts: &[Verdict]) -> &Self {
        assert!(self.percent(verdicts) >= percent.into(), "too few are {verdicts:?}: {self:?}");
        self
    }

    /// At most this percentage of the programs got one of the verdicts.
    #[track_caller]
    pub fn assert_at_most(&self, percent: u32, verdicts: &[Verdict]) -> &Self {
        assert!(self.percent(verdicts) <= percent.into(), "too many are {verdicts:?}: {self:?}");
        self
    }

    fn percent(&self, verdicts: &[Verdict]) -> f64 {
        let count: u32 = verdicts.iter().filter_map(|verdict| self.0.get(verdict)).sum();
        100.0 * f64::from(count) / f64::from(self.0.values().sum::<u32>())
    }
}

impl FromIterator<Verdict> for Survey {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut survey = Self::default();
        for verdict in verdicts {
            *survey.0.entry(verdict).or_default() += 1;
        }
        // `cargo test -- --nocapture` shows the counts.
        println!("{survey:?}");
        survey
    }
}

/// Seeded, unless `PROPTEST_RNG_SEED` says otherwise. `PROPTEST_CASES` is honoured too. A test
/// fails if `prop_assume!` discards more than half of its inputs.
pub fn config(cases: u32) -> Config {
    let default = Config::default();
    let rng_seed =
        if default.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { default.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, max_global_rejects: cases, ..default }
}

/// What a fuzzer would give the generator.
pub fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..300)
}
