//! A program, and all that the page has chosen about how to read it.

use std::sync::Arc;

use dicevm::{Error, Program, Sweep};
use serde::Deserialize;

/// Every setting's results are kept, so that they can be shown in another way at once.
const MAX_SETTINGS: usize = 500;

#[derive(Deserialize)]
pub struct Setup {
    pub source: String,
    dialect: String,
    /// They may name inputs that the program no longer has.
    inputs: Vec<(String, Chosen)>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Chosen {
    One(i64),
    /// `from` is at most `to`, and `step` is at least 1.
    Range {
        from: i64,
        to: i64,
        step: u64,
    },
}

impl Setup {
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).expect("the page has checked it")
    }

    pub fn compiler_options(&self) -> dicevm_compiler::Options {
        let sheet = self.sheet().map(|(name, value)| (name.into(), value)).collect();
        let (dialect, sheet) = (self.dialect(), Some(Arc::new(sheet)));
        dicevm_compiler::Options { dialect, sheet, ..Default::default() }
    }

    /// A swept input has its first value.
    pub fn compile(&self) -> Result<Program, Error> {
        dicevm::Options::new().dialect(self.dialect()).sheet(self.sheet()).compile(&self.source)
    }

    pub fn sweep(&self, program: &Program) -> Result<Sweep, Error> {
        let ranges = program.inputs().filter_map(|(name, _)| {
            match self.inputs.iter().find(|(own, _)| own == name)?.1 {
                Chosen::One(_) => None,
                Chosen::Range { from, to, step } => Some((name, values(from, to, step))),
            }
        });
        let sweep = Sweep::new(ranges).ok().filter(|sweep| sweep.setting_count() <= MAX_SETTINGS);
        sweep.ok_or_else(|| {
            Error::limit(format!(
                "a sweep here has a limit of {MAX_SETTINGS} settings, all combinations counted; \
                 take a shorter range or a longer step"
            ))
        })
    }

    fn dialect(&self) -> dicevm::Dialect {
        self.dialect.parse().expect("the page has checked it")
    }

    fn sheet(&self) -> impl Iterator<Item = (&str, Result<i64, String>)> {
        self.inputs.iter().map(|(name, chosen)| match *chosen {
            Chosen::One(first) | Chosen::Range { from: first, .. } => (name.as_str(), Ok(first)),
        })
    }
}

fn values(from: i64, to: i64, step: u64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(from), move |value| value.checked_add_unsigned(step))
        .take_while(move |&value| value <= to)
}
