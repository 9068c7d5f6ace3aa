//! Filling a slice with the first output of as many trials.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;

use dicevm_compiler::Code;
use dicevm_vm::Kind;
use dicevm_vm::sim::CHUNK;
use xxhash_rust::xxh64::xxh64;

use super::report::Shard;
use super::{Sample, Simulation};
use crate::{Error, Sampler};

impl Simulation<'_> {
    /// Fills a slice with the first output of as many trials, which has to be a number or a boolean.
    /// Returns how many were written, which is fewer only for a shard or a cancelled run.
    ///
    /// A trial that a `given` throws away is started again, as in a roll, and 1000 such tries in a
    /// row are the error `never-given`. Such a program runs on the calling thread.
    pub fn fill<T: Sample>(&self, mut samples: &mut [T]) -> Result<usize, Error> {
        let (len, kind) = (samples.len(), self.program.code().outputs()[0].kind);
        check_holds::<T>(kind)?;
        if len == 0 {
            return Ok(0);
        }
        if self.program.has_given() {
            let trials = self.checked_shard(len as u64)?.map_or(0..len as u64, Shard::trials);
            return self.fill_with_retries(trials, kind, samples);
        }
        self.run_for_samples(len as u64, &mut |columns| {
            let filled = samples.split_off_mut(..columns[0].len()).unwrap_or_default();
            for (sample, &word) in filled.iter_mut().zip(&columns[0]) {
                *sample = T::from_word(word, kind);
            }
            ControlFlow::Continue(())
        })?;
        Ok(len - samples.len())
    }

    /// Each chunk of trials has a sampler of its own, so that a split into shards changes none.
    fn fill_with_retries<T: Sample>(
        &self,
        trials: Range<u64>,
        kind: Kind,
        samples: &mut [T],
    ) -> Result<usize, Error> {
        let seed = self.seed.unwrap_or_else(crate::random_seed);
        let chunks = samples[..(trials.end - trials.start) as usize].chunks_mut(CHUNK as usize);
        let mut written = 0;
        for (chunk, samples) in (trials.start / CHUNK..).zip(chunks) {
            let mut sampler = Sampler::of_words(self.program, xxh64(&chunk.to_le_bytes(), seed));
            for sample in samples {
                if self.cancel.is_some_and(|flag| flag.load(Relaxed)) {
                    return Ok(written);
                }
                *sample = T::from_word(sampler.word()?, kind);
                written += 1;
            }
            if let Some(progress) = self.progress {
                progress(written as u64);
            }
        }
        Ok(written)
    }
}

fn check_holds<T: Sample>(kind: Kind) -> Result<(), Error> {
    let refuse = |message, hint| Err(Error::placeless(Code::WrongType, message, hint));
    match kind {
        Kind::Text => refuse(
            "this roll gives a text",
            "take its values from a sampler, or turn them into numbers with `table`",
        ),
        Kind::Real if !T::HOLDS_REALS => {
            refuse("this roll can be fractional", "fill a slice of `f64`, or use `floor`")
        }
        Kind::Integer | Kind::Real | Kind::Boolean => Ok(()),
    }
}
