//! Trials for a hot loop: one at a time, from blocks of the batch VM.

use std::fmt;
use std::ops::Range;

use dicevm_vm::sim::Blocks;
use dicevm_vm::word::Word;

use crate::{Error, Program, Roller, Value};

/// Blocks are given up if a `given` keeps fewer than one in so many attempts. Above that share, the
/// 1000 tries of a roll all fail with a chance below 1e-22, so blocks need not count tries.
const MAX_ATTEMPTS_PER_TRIAL: u64 = 20;

/// That share is not judged on fewer attempts than this.
const MIN_ATTEMPTS_TO_JUDGE: u64 = 256;

/// Gives the totals of one trial after another, several times as fast as a [`Roller`] does.
///
/// It rolls thousands of trials ahead, so the first takes as long as all of those, and its inputs
/// are fixed. After its first trials it allocates nothing. A program with a list as an output is
/// only as fast as with a roller, and so is one whose `given` keeps fewer than 1 trial in 20. As in a
/// roll, 1000 tries that are all thrown away are the error `never-given`.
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
    /// How many trials all the blocks have given.
    kept: u64,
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
        // The batch VM keeps only the first entry of a list.
        if self.code().outputs().iter().any(|output| output.list) {
            return Sampler::new(self, seed, None);
        }
        Sampler::new(self, seed, Blocks::new(self.code(), &self.inputs, seed))
    }
}

impl Sampler {
    fn new(program: &Program, seed: u64, blocks: Option<Blocks>) -> Self {
        let outputs = program.code().outputs();
        let supply = Supply {
            program: program.clone(),
            blocks,
            kept: 0,
            words: Vec::new(),
            total: program.code().total(outputs[0].kind, 0),
            totals: Vec::with_capacity(outputs.len()),
            roller: program.roller(seed),
        };
        Self { waiting: 0..0, supply: Box::new(supply) }
    }

    /// A sampler for [`Sampler::word`] alone, which needs no whole lists.
    pub(crate) fn of_words(program: &Program, seed: u64) -> Self {
        Self::new(program, seed, Blocks::new(program.code(), &program.inputs, seed))
    }

    /// The first output of the next trial, as a simulation counts it.
    #[inline]
    pub(crate) fn word(&mut self) -> Result<Word, Error> {
        match self.next_trial()? {
            Some(trial) => Ok(self.supply.words[trial]),
            None => self.supply.roller.word(),
        }
    }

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
        let code = program.code();
        let outputs = code.outputs().iter().enumerate();
        totals.clear();
        totals.extend(
            outputs.map(|(index, output)| code.total(output.kind, words[index * trials + trial])),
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
            let code = self.program.code();
            self.total = code.total(code.outputs()[0].kind, self.words[trial]);
            return Ok(());
        }
        match (&mut self.total, self.roller.total()?) {
            (Value::List(reused), Value::List(entries)) => reused.clone_from(entries),
            (total, rolled) => *total = rolled.clone(),
        }
        Ok(())
    }

    /// Runs blocks until one keeps some trials, and returns how many. It is 0 if the roller has to
    /// make the trials.
    #[cold]
    fn advance(&mut self) -> Result<usize, Error> {
        while let Some(blocks) = &mut self.blocks {
            let trials = match blocks.advance(&mut self.words) {
                Ok(trials) => trials,
                Err(error) => {
                    // A block is lost whole, so to go on with blocks would hide how often trials fail.
                    self.blocks = None;
                    return Err(self.program.run_error(error));
                }
            };
            self.kept += trials as u64;
            let attempts = blocks.attempts();
            if attempts >= MIN_ATTEMPTS_TO_JUDGE && self.kept < attempts / MAX_ATTEMPTS_PER_TRIAL {
                self.blocks = None;
            } else if trials > 0 {
                return Ok(trials);
            }
        }
        Ok(0)
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("program", &self.supply.program).finish_non_exhaustive()
    }
}
