//! Trials for a hot loop: one at a time, from blocks of the batch VM.

use std::fmt;
use std::ops::Range;

use dicevm_vm::sim::Blocks;
use dicevm_vm::word::Word;

use crate::{Error, Program, Roller, Value};

/// Gives the totals of one trial after another, several times as fast as a [`Roller`] does.
///
/// It rolls thousands of trials ahead, so the first takes as long as all of those, and its inputs
/// are fixed. After its first trials it allocates nothing. A program with a list as an output is
/// only as fast as with a roller.
///
/// Within one release, a seed gives the same trials on any processor. They are not the rolls of
/// [`Program::roller`], and a later release may draw different ones.
///
/// ```
/// let mut sampler = dicevm::compile("4d6kh3")?.sampler(7);
/// let mut best = 0;
/// for _ in 0..100_000 {
///     best = best.max(sampler.total()?.as_i64().unwrap());
/// }
/// assert_eq!(best, 18);
/// # Ok::<(), dicevm::Error>(())
/// ```
pub struct Sampler {
    /// The trials of the latest block that have yet to be given. Everything else is boxed, so that a
    /// caller's loop can keep these in registers.
    waiting: Range<usize>,
    supply: Box<Supply>,
}

struct Supply {
    program: Program,
    /// `None` if the roller makes every trial.
    blocks: Option<Blocks>,
    /// The latest block, one output after another.
    words: Vec<Word>,
    /// What [`Sampler::total`] gave last, or a value of the same kind.
    total: Value,
    totals: Vec<Value>,
    roller: Roller,
}

impl Program {
    /// Sets up a [`Sampler`].
    pub fn sampler(&self, seed: u64) -> Sampler {
        let outputs = self.code().outputs();
        // The batch VM keeps only the first entry of a list.
        let has_list = outputs.iter().any(|output| output.list);
        let supply = Supply {
            program: self.clone(),
            blocks: (!has_list).then(|| Blocks::new(self.code(), &self.inputs, seed)).flatten(),
            words: Vec::new(),
            total: outputs[0].kind.total(0),
            totals: Vec::with_capacity(outputs.len()),
            roller: self.roller(seed),
        };
        Sampler { waiting: 0..0, supply: Box::new(supply) }
    }
}

impl Sampler {
    /// The first output of the next trial. It fails as [`Sampler::totals`] does.
    #[inline]
    pub fn total(&mut self) -> Result<&Value, Error> {
        // Every way writes to the same place, so a caller's loop need not read the total back.
        let (trial, supply) = (self.next_trial()?, &mut *self.supply);
        if let (Some(trial), Value::Integer(total)) = (trial, &mut supply.total) {
            *total = supply.words[trial];
        } else {
            supply.set_other_total(trial)?;
        }
        Ok(&supply.total)
    }

    /// Every output of the next trial, in source order.
    ///
    /// A trial that fails is an error, and the sampler can go on after it. The first such error may
    /// come early, when the trial is rolled ahead. From then on, trials are rolled one at a time.
    #[inline]
    pub fn totals(&mut self) -> Result<&[Value], Error> {
        let Some(trial) = self.next_trial()? else { return self.supply.roller.totals() };
        let (Supply { program, words, totals, .. }, trials) = (&mut *self.supply, self.waiting.end);
        let outputs = program.code().outputs().iter().enumerate();
        totals.clear();
        totals.extend(
            outputs.map(|(index, output)| output.kind.total(words[index * trials + trial])),
        );
        Ok(totals)
    }

    /// The place of the next trial in the latest block, or `None` if the roller has to make it.
    #[inline]
    fn next_trial(&mut self) -> Result<Option<usize>, Error> {
        if self.waiting.is_empty() {
            self.waiting = 0..self.supply.advance()?;
        }
        Ok(self.waiting.next())
    }
}

impl Supply {
    /// Sets the total of a trial that is not an integer, or that the roller has to make.
    #[cold]
    fn set_other_total(&mut self, trial: Option<usize>) -> Result<(), Error> {
        if let Some(trial) = trial {
            self.total = self.program.code().outputs()[0].kind.total(self.words[trial]);
            return Ok(());
        }
        match (&mut self.total, self.roller.total()?) {
            (Value::List(reused), Value::List(entries)) => reused.clone_from(entries),
            (total, rolled) => *total = rolled.clone(),
        }
        Ok(())
    }

    /// Runs the next block, if there are blocks, and returns how many trials it has.
    #[cold]
    fn advance(&mut self) -> Result<usize, Error> {
        let Some(blocks) = &mut self.blocks else { return Ok(0) };
        // A block is lost whole, so to go on with blocks would hide how often trials fail.
        blocks.advance(&mut self.words).map_err(|error| {
            self.blocks = None;
            self.program.run_error(error)
        })
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("program", &self.supply.program).finish_non_exhaustive()
    }
}
