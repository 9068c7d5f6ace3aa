//! The simulations that a programmer writes around a roll: each counts its totals in the simplest
//! table that suits them.

use std::hint::black_box;

use foldhash::HashMap;
use rand_xoshiro::rand_core::SeedableRng;

use crate::Generator;

/// Small totals are counted modulo this.
const BINS: usize = 1 << 12;

/// How often each total came up.
pub enum Counts {
    /// For each output, by the total modulo [`BINS`].
    Small(Vec<[u64; BINS]>),
    /// By the total less 1.
    Large(Vec<u64>),
    Hundredths(Vec<u64>),
    Sparse(HashMap<i32, u64>),
}

impl Counts {
    /// For each output, each total and its count.
    pub fn totals(&self) -> Vec<Vec<(f64, u64)>> {
        let by_index = |counts: &[u64], total: fn(f64) -> f64| {
            counts.iter().enumerate().map(|(index, &count)| (total(index as f64), count)).collect()
        };
        match self {
            Self::Small(outputs) => {
                // The last few bins hold negative totals.
                let total = |bin| (bin + 100.0) % BINS as f64 - 100.0;
                outputs.iter().map(|counts| by_index(counts, total)).collect()
            }
            Self::Large(counts) => vec![by_index(counts, |index| index + 1.0)],
            Self::Hundredths(counts) => vec![by_index(counts, |index| index / 100.0)],
            Self::Sparse(counts) => {
                vec![counts.iter().map(|(&total, &n)| (total.into(), n)).collect()]
            }
        }
    }
}

fn generator() -> Generator {
    Generator::seed_from_u64(black_box(1))
}

/// Counts small whole totals.
#[inline(always)]
pub fn histogram<const OUTPUTS: usize>(
    trials: u64,
    mut roll: impl FnMut(&mut Generator) -> [i32; OUTPUTS],
) -> Counts {
    kept(
        trials,
        #[inline(always)]
        |g| Some(roll(g)),
    )
}

/// Counts the small whole totals of the attempts that give any.
#[inline(always)]
pub fn kept<const OUTPUTS: usize>(
    attempts: u64,
    mut attempt: impl FnMut(&mut Generator) -> Option<[i32; OUTPUTS]>,
) -> Counts {
    let mut generator = generator();
    let mut counts = [[0u64; BINS]; OUTPUTS];
    for _ in 0..attempts {
        let Some(totals) = attempt(&mut generator) else { continue };
        for (counts, total) in counts.iter_mut().zip(totals) {
            counts[total as usize % BINS] += 1;
        }
    }
    Counts::Small(black_box(&counts).to_vec())
}

/// Counts totals from 1 to `highest`.
#[inline(always)]
pub fn large(trials: u64, highest: usize, mut roll: impl FnMut(&mut Generator) -> i32) -> Counts {
    Counts::Large(indices(trials, highest, |g| roll(g) as usize - 1))
}

/// Counts fractional totals from 0 to 100, rounded to hundredths.
#[inline(always)]
pub fn hundredths(trials: u64, mut roll: impl FnMut(&mut Generator) -> f64) -> Counts {
    Counts::Hundredths(indices(trials, 100 * 100 + 1, |g| (roll(g) * 100.0).round() as usize))
}

#[inline(always)]
fn indices(trials: u64, len: usize, mut roll: impl FnMut(&mut Generator) -> usize) -> Vec<u64> {
    let (mut generator, mut counts) = (generator(), vec![0; len]);
    for _ in 0..trials {
        counts[roll(&mut generator)] += 1;
    }
    counts
}

/// Counts a few totals that lie far apart. With the standard hasher, hashing would be most of the
/// time, so this has a fast one.
#[inline(always)]
pub fn sparse(trials: u64, mut roll: impl FnMut(&mut Generator) -> i32) -> Counts {
    let (mut generator, mut counts) = (generator(), HashMap::default());
    for _ in 0..trials {
        *counts.entry(roll(&mut generator)).or_default() += 1;
    }
    Counts::Sparse(counts)
}
