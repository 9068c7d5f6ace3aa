//! Running until a number of trials have been kept.
//!
//! For 5,000 trials of `given d10 = 1; d6`, it starts a run with no end in sight. Each chunk of 16,384
//! attempts keeps about 1,600, so three chunks are passed on whole. The fourth is cut short, and ends
//! the run. Chunks come in order, so the trials are the same on any number of threads.

use std::ops::ControlFlow;

use dicevm_compiler::Code;
use dicevm_vm::sim::{CHUNK, MAX_TRIALS};
use dicevm_vm::word::Word;

use super::Simulation;
use crate::Error;

/// If a `given` keeps none of this many attempts, it is taken to be impossible.
const MAX_ATTEMPTS_BEFORE_FIRST: u64 = 10_000_000;

impl Simulation<'_> {
    /// Passes on the first `count` trials that are kept, in order, as a column for each output.
    /// Returns how many it passed on, which is fewer only if the run was cancelled.
    ///
    /// It is never a shard, and its progress is in trials that were kept.
    #[doc(hidden)]
    pub fn take_kept(
        &self,
        count: u64,
        mut on_trials: impl FnMut(&[&[Word]]) + Send,
    ) -> Result<u64, Error> {
        if count == 0 {
            return Ok(0);
        }
        let (mut kept, mut attempts) = (0, 0);
        let is_hopeless = |kept, attempts| kept == 0 && attempts >= MAX_ATTEMPTS_BEFORE_FIRST;
        let mut on_chunk = |columns: &[Vec<Word>]| {
            let len = (count - kept).min(columns[0].len() as u64);
            on_trials(&columns.iter().map(|column| &column[..len as usize]).collect::<Vec<_>>());
            kept += len;
            attempts += CHUNK;
            if let Some(progress) = self.progress {
                progress(kept);
            }
            if kept == count || is_hopeless(kept, attempts) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        let max_attempts = if self.program.has_given() { MAX_TRIALS } else { count };
        let whole = Self { shard: None, progress: None, ..self.clone() };
        let ran = whole.run_for_samples(max_attempts, &mut on_chunk);

        if is_hopeless(kept, attempts) {
            let message = "a `given` was false in each of the first ten million attempts";
            let hint = "the conditions are impossible, or too rare to sample";
            return Err(Error::placeless(Code::NeverGiven, message, hint));
        }
        // Other threads run ahead, and may have failed in trials that turned out not to be needed.
        if kept < count {
            ran?;
        }
        Ok(kept)
    }
}
