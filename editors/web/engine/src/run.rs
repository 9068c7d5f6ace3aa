//! Finds the odds of a program in every setting, in steps that are short enough to draw between.
//!
//! Exact odds take a step for each setting. A simulation goes in *rounds*: each is a whole run with
//! more trials than the last, and takes a step for each shard of each setting. So what is shown is
//! always just what the command line gives for that many trials and that seed.

use std::mem::take;

use dicevm::export::Results;
use dicevm::unstable::{CHUNK, Merger};
use dicevm::{Error, Program};
use wasm_bindgen::prelude::*;

use crate::display::{Display, RunResults};
use crate::problem::Problem;
use crate::setup::Setup;

/// It is fixed, so that a link shows everybody the same figures.
const SEED: u64 = 1;

/// A round is cut into about this many steps, or one for each setting if those are more.
const MAX_SHARDS: u64 = 100;

/// The most distinct values that a round may keep, in all its settings together.
const MAX_VALUES: usize = 3_000_000;

#[wasm_bindgen]
pub struct Run {
    /// The program in each setting.
    programs: Vec<Program>,
    /// The results of the latest round that was finished.
    latest: RunResults,
    round: Round,
}

#[derive(Default)]
struct Round {
    /// Those of the settings that are done.
    results: Vec<Results>,
    values: usize,
    /// The shards of the next setting that are done.
    merger: Merger,
    shards_done: u64,
}

#[wasm_bindgen]
impl Run {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str) -> Result<Self, Problem> {
        let setup = Setup::parse(setup);
        let program = setup.compile()?;
        let sweep = setup.sweep(&program)?;
        let programs = sweep.programs(&program)?.map(|(program, _)| program).collect();
        Ok(Self { programs, latest: RunResults::new(&program, &sweep), round: Round::default() })
    }

    /// Returns whether that was the last setting.
    #[wasm_bindgen(js_name = calculateStep)]
    pub fn calculate_step(&mut self) -> Result<bool, Problem> {
        let odds = self.in_next_setting(|program| program.odds().run())?;
        let values = odds.outputs().iter().map(|output| output.pmf().len()).sum();
        self.finish_setting(Results::from(&odds), values)
    }

    /// Returns whether that was the end of the round. All the steps of a round have the same `trials`.
    #[wasm_bindgen(js_name = simulateStep)]
    pub fn simulate_step(&mut self, trials: u32) -> Result<bool, Problem> {
        let trials = u64::from(trials);
        let shards = trials.div_ceil(CHUNK).min(MAX_SHARDS.div_ceil(self.programs.len() as u64));
        let index = self.round.shards_done + 1;
        let shard = self.in_next_setting(|program| {
            program.simulation().seed(SEED).shard(index, shards).run(trials)
        })?;
        self.round.merger.add(shard)?;
        if index < shards {
            self.round.shards_done = index;
            return Ok(false);
        }
        self.round.shards_done = 0;
        let report = take(&mut self.round.merger).finish()?;
        let values = report.outputs().iter().map(|output| output.counts().len()).sum();
        self.finish_setting(Results::from(&report), values)
    }

    /// The results as charts or as tables.
    pub fn show(&self, display: &str) -> Result<String, Problem> {
        Ok(self.latest.show(&Display::parse(display))?.to_string())
    }

    pub fn csv(&self, display: &str) -> Result<Vec<u8>, Problem> {
        Ok(self.latest.csv(&Display::parse(display))?)
    }

    pub fn svg(&self, display: &str) -> Result<Vec<u8>, Problem> {
        Ok(self.latest.svg(&Display::parse(display))?)
    }
}

impl Run {
    fn in_next_setting<T>(
        &self,
        run: impl FnOnce(&Program) -> Result<T, Error>,
    ) -> Result<T, Problem> {
        let program = &self.programs[self.round.results.len()];
        run(program)
            .map_err(|error| Problem { error, setting: self.latest.describe_setting(program) })
    }

    /// Returns whether that was the end of the round.
    fn finish_setting(&mut self, results: Results, values: usize) -> Result<bool, Problem> {
        self.round.values += values;
        if self.round.values > MAX_VALUES {
            let message = "these results have too many different values for a page to keep";
            return Err(Error::limit(message).into());
        }
        self.round.results.push(results);
        let is_finished = self.round.results.len() == self.programs.len();
        if is_finished {
            self.latest.settings = take(&mut self.round).results;
        }
        Ok(is_finished)
    }
}
