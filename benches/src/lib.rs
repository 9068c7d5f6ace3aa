//! The benchmark workloads, and what dicevm is measured against.

pub mod counts;
pub mod measure;
pub mod peers;
pub mod plain;
pub mod server;
pub mod tuned;

use rand_xoshiro::Xoshiro256PlusPlus;

use crate::counts::Counts;

pub type Generator = Xoshiro256PlusPlus;

/// Runs some trials of one roll, and returns the counts of its last output.
pub type Loop = fn(u64) -> Counts;

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub plain: Loop,
    /// The trials of a timed run, if a short one would mostly time the making of its counts.
    pub long_run: Option<u64>,
}

impl Workload {
    /// A workload that is named by its source.
    const fn new(source: &'static str, plain: Loop) -> Self {
        Self { name: source, source, plain, long_run: None }
    }
}

/// Counts the totals that a `Sampler` gives, one at a time, as a plain loop counts its own.
pub fn sampled(program: &dicevm::Program, trials: u64) -> Counts {
    let mut sampler = program.sampler(1);
    counts::histogram(trials, |_| [sampler.total().unwrap().as_i64().unwrap() as i32])
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRIALS: u64 = 50_000;

    fn simulated(source: &str) -> dicevm::Histogram {
        let report = dicevm::compile(source).unwrap().simulation().seed(1).run(TRIALS).unwrap();
        report.outputs().last().unwrap().clone()
    }

    fn check_mean(name: &str, ours: &dicevm::Histogram, sum: f64) {
        let (mean, error) = (sum / TRIALS as f64, (ours.variance() / TRIALS as f64).sqrt());
        assert!((mean - ours.mean()).abs() <= 7.0 * error, "{name}: {mean}");
    }

    /// Compares the means, and the shapes by the two-sample Kolmogorov-Smirnov test.
    fn check_counts(name: &str, ours: &dicevm::Histogram, rival: impl Fn(u64) -> Counts) {
        let theirs = rival(TRIALS).totals();
        check_mean(name, ours, theirs.iter().map(|&(total, n)| total * n as f64).sum());
        let ours = ours.counts().map(|(total, n)| (total.as_f64().unwrap(), -(n as i64)));
        let theirs = theirs.into_iter().filter(|&(_, n)| n > 0).map(|(total, n)| (total, n as i64));
        let mut steps: Vec<_> = theirs.chain(ours).collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut gap = 0;
        for equal in steps.chunk_by(|a, b| a.0 == b.0) {
            gap += equal.iter().map(|&(_, n)| n).sum::<i64>();
            assert!((gap.abs() as f64) < 4.0 * (TRIALS as f64).sqrt(), "{name}: {equal:?}");
        }
    }

    /// A baseline that rolled something else would make every ratio meaningless.
    #[test]
    fn every_rival_rolls_what_dicevm_rolls() {
        for workload in plain::all() {
            check_counts(workload.name, &simulated(workload.source), workload.plain);
        }
        for (&Workload { source, .. }, tuned) in plain::TEN.iter().zip(tuned::TEN) {
            let ours = simulated(source);
            check_counts(source, &ours, tuned);
            check_counts(source, &ours, |trials| {
                sampled(&dicevm::compile(source).unwrap(), trials)
            });
            let totals = peers::rollers(source).into_iter().map(|(_, roller)| roller);
            for mut roll in totals.chain(peers::tyche_with_text(source)) {
                check_mean(source, &ours, roll(TRIALS) as f64);
            }
        }
    }
}
