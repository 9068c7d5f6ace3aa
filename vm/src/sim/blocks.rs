//! Blocks of trials from the batch VM, for a caller that takes the trials one at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::worker::seed_words;
use crate::batch::{Collector, Host, Plan, Runner, SimdLevel, Table, Values};
use crate::word::Word;
use crate::{Program, RunError};

/// With more outputs than this, a block of their words would take too much memory.
const MAX_OUTPUTS: usize = 1000;

/// An endless run of blocks. After the first few, it allocates nothing.
pub struct Blocks {
    plan: Plan,
    runner: Runner,
    tables: Vec<Option<Arc<Table>>>,
    /// How many trials the next block has.
    trials: usize,
    attempts: u64,
}

impl Blocks {
    /// `None` if the program has no plan, or too many outputs. Of a list, it gives the first entry.
    pub fn new(program: &Program, inputs: &[i64], seed: u64) -> Option<Self> {
        let plan =
            (program.outputs().len() <= MAX_OUTPUTS).then(|| Plan::new(program, inputs).ok())??;
        let mut runner = Runner::new(&plan, SimdLevel::best());
        runner.reserve(&plan);
        runner.seed(&mut seed_words(seed, 0));
        // One trial of a scalar span may be slow, and the caller may want only a few.
        let trials = if plan.has_scalar_spans() { 1 } else { plan.block };
        Some(Self {
            tables: plan.outputs().map(|column| column.table).collect(),
            runner,
            trials,
            attempts: 0,
            plan,
        })
    }

    /// The trials of all the blocks so far, kept or not.
    pub fn attempts(&self) -> u64 {
        self.attempts
    }

    /// Runs the next block, and returns how many trials it keeps. If any of them fails, so does this.
    /// `words` gets the first output of every trial, then the second, and so on.
    pub fn advance(&mut self, words: &mut Vec<Word>) -> Result<usize, RunError> {
        let Self { plan, runner, tables, .. } = self;
        let trials = self.trials;
        self.trials = plan.block.min(2 * trials);
        words.clear();
        words.reserve(plan.block * tables.len());
        let (collector, cancel) = (&mut Appender { tables, words }, &AtomicBool::new(false));
        runner.run(&mut Host { plan, collector, cancel }, trials)?;
        self.attempts += trials as u64;
        Ok(words.len() / tables.len())
    }
}

struct Appender<'a> {
    tables: &'a [Option<Arc<Table>>],
    words: &'a mut Vec<Word>,
}

impl Collector for Appender<'_> {
    fn collect(&mut self, output: usize, values: Values<'_>) {
        values.append_words(SimdLevel::best(), self.tables[output].as_deref(), self.words);
    }
}
