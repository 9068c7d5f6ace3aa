//! The benchmark workloads, and what dicevm is measured against.

pub mod counts;
mod die;
pub mod games;
pub mod measure;
pub mod peers;
pub mod plain;
pub mod server;
pub mod tuned;

use rand_xoshiro::Xoshiro256PlusPlus;

use crate::counts::Counts;

pub type Generator = Xoshiro256PlusPlus;

/// Runs some trials of one roll, and returns the counts of its outputs.
pub type Loop = fn(u64) -> Counts;

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    /// The inputs that do not have their defaults.
    pub inputs: &'static [(&'static str, i64)],
    pub plain: Loop,
    /// The trials of a timed run, if a short one would mostly time the making of its counts.
    pub long_run: Option<u64>,
}

impl Workload {
    /// A workload that is named by its source.
    const fn new(source: &'static str, plain: Loop) -> Self {
        Self { name: source, source, inputs: &[], plain, long_run: None }
    }

    pub fn program(&self) -> dicevm::Program {
        let set = |program: dicevm::Program, &(name, value)| program.with_input(name, value);
        self.inputs.iter().try_fold(dicevm::compile(self.source).unwrap(), set).unwrap()
    }
}

/// Counts the totals that a `Sampler` gives, one at a time, as a plain loop counts its own.
pub fn sampled(program: &dicevm::Program, trials: u64) -> Counts {
    let mut sampler = program.sampler(1);
    counts::histogram(trials, |_| [sampler.total().unwrap().as_i64().unwrap() as i32])
}

#[cfg(test)]
mod tests {
    use dicevm::{Histogram, Program, Value};

    use super::*;

    const TRIALS: u64 = 50_000;

    /// Each total and its count.
    type Totals = Vec<(f64, u64)>;

    /// The totals of each output. A text is its place among the program's texts.
    fn simulated(program: &Program) -> Vec<Totals> {
        let number = |value: Value| {
            let is_same = |text: &_| Value::Text(Clone::clone(text)) == value;
            value.as_f64().or_else(|| Some(program.code().texts().iter().position(is_same)? as f64))
        };
        let totals = |output: &Histogram| {
            output.counts().map(|(value, count)| (number(value).unwrap(), count)).collect()
        };
        program.simulation().seed(1).run(TRIALS).unwrap().outputs().iter().map(totals).collect()
    }

    fn trials(totals: &Totals) -> f64 {
        totals.iter().map(|&(_, count)| count as f64).sum()
    }

    fn mean_of(totals: &Totals, function: impl Fn(f64) -> f64) -> f64 {
        totals.iter().map(|&(total, n)| function(total) * n as f64).sum::<f64>() / trials(totals)
    }

    fn check_mean(name: &str, ours: &Totals, theirs: f64) {
        let mean = mean_of(ours, |total| total);
        let error = (mean_of(ours, |total| (total - mean).powi(2)) / trials(ours)).sqrt();
        assert!((theirs - mean).abs() <= 7.0 * error, "{name}: {theirs}, not {mean}");
    }

    /// Compares each output's means, and its shapes by the two-sample Kolmogorov-Smirnov test. The
    /// shapes are those of the counts, so the rival also has to keep as many trials.
    fn check_counts(name: &str, ours: &[Totals], rival: impl Fn(u64) -> Counts) {
        let theirs = rival(TRIALS).totals();
        assert_eq!(ours.len(), theirs.len(), "{name}");
        for (ours, theirs) in ours.iter().zip(&theirs) {
            check_mean(name, ours, mean_of(theirs, |total| total));
            let bound = 4.0 * trials(ours).sqrt();
            let ours = ours.iter().map(|&(total, n)| (total, -(n as i64)));
            let theirs =
                theirs.iter().filter(|&&(_, n)| n > 0).map(|&(total, n)| (total, n as i64));
            let mut steps: Vec<_> = theirs.chain(ours).collect();
            steps.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut gap = 0;
            for equal in steps.chunk_by(|a, b| a.0 == b.0) {
                gap += equal.iter().map(|&(_, n)| n).sum::<i64>();
                assert!((gap.abs() as f64) < bound, "{name}: {equal:?}");
            }
        }
    }

    /// A baseline that rolled something else would make every ratio meaningless.
    #[test]
    fn every_rival_rolls_what_dicevm_rolls() {
        for workload in plain::all().chain(plain::CHAT) {
            check_counts(workload.name, &simulated(&workload.program()), workload.plain);
        }
        for (workload, tuned) in plain::TEN.iter().zip(tuned::TEN) {
            let (source, program) = (workload.source, workload.program());
            let ours = simulated(&program);
            check_counts(source, &ours, tuned);
            check_counts(source, &ours, |trials| sampled(&program, trials));
            let totals = peers::rollers(source).into_iter().map(|(_, roller)| roller);
            for mut roll in totals.chain(peers::tyche_with_text(source)) {
                check_mean(source, &ours[0], roll(TRIALS) as f64 / TRIALS as f64);
            }
        }
    }

    #[test]
    fn every_plain_loop_plays_the_game_of_its_program() {
        for game in games::ALL {
            check_counts(game.name, &simulated(&game.program()), game.plain);
        }
    }
}
