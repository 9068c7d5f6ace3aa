//! The benchmark workloads, and what dicevm is measured against.

pub mod measure;
pub mod peers;
pub mod plain;
pub mod server;
pub mod tuned;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

pub type Generator = Xoshiro256PlusPlus;

/// Runs some trials of one roll, and returns the histogram of its last output.
pub type Loop = fn(u64) -> Vec<u64>;

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub plain: Loop,
}

/// Totals are counted modulo this.
pub const BINS: usize = 1 << 12;

/// The simulation that a programmer writes around a roll.
#[inline(always)]
pub fn histogram<const OUTPUTS: usize>(
    trials: u64,
    mut roll: impl FnMut(&mut Generator) -> [i32; OUTPUTS],
) -> Vec<u64> {
    let mut generator = Generator::seed_from_u64(std::hint::black_box(1));
    let mut counts = [[0u64; BINS]; OUTPUTS];
    for _ in 0..trials {
        for (counts, total) in counts.iter_mut().zip(roll(&mut generator)) {
            counts[total as usize % BINS] += 1;
        }
    }
    std::hint::black_box(&counts)[OUTPUTS - 1].to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A baseline that rolled something else would make every ratio meaningless.
    #[test]
    fn every_rival_rolls_what_dicevm_rolls() {
        const TRIALS: u64 = 20_000;
        let check = |source: &str, mean: f64| {
            let report = dicevm::compile(source).unwrap().simulation().seed(1).run(TRIALS).unwrap();
            let output = report.outputs().last().unwrap();
            assert!(
                (mean - output.mean()).abs() <= 7.0 * (output.variance() / TRIALS as f64).sqrt(),
                "{source}: {mean}"
            );
        };
        let signed =
            |bin: usize| if bin < BINS - 100 { bin as f64 } else { bin as f64 - BINS as f64 };
        let mean = |counts: Vec<u64>| {
            counts.iter().enumerate().map(|(bin, &n)| signed(bin) * n as f64).sum::<f64>()
                / TRIALS as f64
        };
        for workload in plain::TEN.iter().chain(plain::MORE) {
            check(workload.source, mean((workload.plain)(TRIALS)));
        }
        for (workload, tuned) in plain::TEN.iter().zip(tuned::TEN) {
            check(workload.source, mean(tuned(TRIALS)));
            for (_, mut roll) in peers::rollers(workload.source) {
                check(workload.source, roll(TRIALS) as f64 / TRIALS as f64);
            }
        }
    }
}
