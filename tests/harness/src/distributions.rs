//! Compares whole distributions: the exact odds with brute force, and simulations with the exact
//! odds. Each check panics if they disagree.

use std::collections::BTreeMap;

use dicevm_odds::{Distribution, Odds, Refusal, Request, Weight};
use dicevm_vm::batch::{Plan, SimdLevel};
use dicevm_vm::sim::{CHUNK, Counts, Job, Tallied};
use dicevm_vm::{Fault, Kind};

use crate::sequences::{Enumerated, enumerate, is_unknown_to_odds};
use crate::statistics::{MIN_EXPECTED, SIGNIFICANCE, p_value};
use crate::{Subject, Verdict};

/// Steps of exact odds that take a few milliseconds.
pub const CHEAP_ODDS: u64 = 300_000;

/// Enough to show a chance that is out by a few hundredths. It is also a whole block or more, and
/// only a much shorter run ever leaves its plan for the scalar VM.
pub const BATCH_TRIALS: u64 = CHUNK / 2;

fn request(subject: &Subject, budget: u64) -> Request<'_> {
    Request { ir: &subject.analysis.ir, inputs: &[], budget, cancel: None }
}

/// The odds, in floats and in fractions, are those that every sequence of faces adds up to.
pub fn odds_match_brute_force(subject: &Subject) -> Verdict {
    let Some(expected) = enumerate(&subject.code) else { return Verdict::TooManySequences };
    if expected.passes_limit {
        return Verdict::PassedLimit;
    }
    let request = request(subject, dicevm_odds::DEFAULT_BUDGET);
    assert_same_odds(subject, request.in_floats(), &expected);
    assert_same_odds(subject, request.in_fractions(), &expected);
    if expected.failure > 0.0 { Verdict::AgreedOnFailure } else { Verdict::Agreed }
}

fn assert_same_odds<W: Weight>(
    subject: &Subject,
    odds: Result<Odds<W>, Refusal>,
    expected: &Enumerated,
) {
    let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b;
    match odds {
        Ok(odds) => {
            let is_same_output = |(output, pmf): (&Distribution<W>, &BTreeMap<i128, f64>)| {
                let is_close =
                    |(key, chance): &(i128, W)| close(chance.to_f64(), pmf[key] / expected.kept);
                output.pmf.iter().map(|(key, _)| key).eq(pmf.keys())
                    && output.pmf.iter().all(is_close)
            };
            let is_same = expected.failure == 0.0
                && odds.outputs.len() == expected.pmfs.len()
                && odds.outputs.iter().zip(&expected.pmfs).all(is_same_output)
                && close(odds.kept.unwrap_or(1.0), expected.kept)
                && close(odds.capped, expected.capped / expected.kept);
            assert!(is_same, "{subject}\nhas the odds {odds:?}, and not {expected:?}");
        }
        Err(Refusal::EndlessLoop(_))
            if W::EXACT
                && (expected.reaches_cap
                    || expected.failure > 0.0
                    || expected.kept < 1.0 - 1e-9) => {}
        Err(Refusal::NeverGiven { .. }) if expected.kept == 0.0 && expected.failure == 0.0 => {}
        Err(Refusal::Fails { chance: Some(chance), .. }) if close(chance, expected.failure) => {}
        Err(refusal) => panic!("{subject}\nis refused as {refusal:?}, and not {expected:?}"),
    }
}

/// The batch VM's counts fit the exact odds, if it has a plan and they are within the budget. A
/// plan that leaves a part to the scalar VM is checked too, but does not count as vectorised.
pub fn batch_fits_odds(subject: &Subject, budget: u64) -> Verdict {
    let Ok(plan) = Plan::new(&subject.code, &subject.code.default_inputs()) else {
        return Verdict::NotVectorised;
    };
    let sampler = Sampler { subject, simd: Some(SimdLevel::best()), trials: BATCH_TRIALS };
    let verdict = sampler.fits_odds(budget);
    if plan.has_scalar_spans() { Verdict::NotVectorised } else { verdict }
}

/// The same for a simulation on the scalar VM.
pub fn scalar_fits_odds(subject: &Subject, budget: u64, trials: u64) -> Verdict {
    Sampler { subject, simd: None, trials }.fits_odds(budget)
}

/// A seed gives the same counts, or the same fault, at the highest and the lowest SIMD level.
pub fn assert_simd_levels_agree(subject: &Subject) {
    let [highest, lowest] = [Some(SimdLevel::best()), SimdLevel::available().pop()]
        .map(|simd| Sampler { subject, simd, trials: 20 }.run(1).map(|tallied| tallied.outputs));
    assert_eq!(highest, lowest, "{subject}");
}

#[derive(Clone, Copy)]
struct Sampler<'a> {
    subject: &'a Subject,
    /// `None` for the scalar VM.
    simd: Option<SimdLevel>,
    trials: u64,
}

impl Sampler<'_> {
    fn run(self, seed: u64) -> Result<Tallied, Fault> {
        let (code, inputs) = (&self.subject.code, self.subject.code.default_inputs());
        let job = Job { threads: 1, simd: self.simd, ..Job::new(code, &inputs, seed, self.trials) };
        job.run().map_err(|error| error.fault)
    }

    fn fits_odds(self, budget: u64) -> Verdict {
        let subject = self.subject;
        let odds = match request(subject, budget).in_floats() {
            Ok(odds) => odds,
            Err(Refusal::TooCostly(_)) => return Verdict::OddsTooCostly,
            Err(Refusal::Fails { chance, .. }) => {
                // With 30 failures expected, the chance of none is under 1e-13.
                let must_fail = chance.is_some_and(|chance| chance * self.trials as f64 > 30.0);
                assert!(!must_fail || self.run(1).is_err(), "{subject}\nnever fails");
                return Verdict::AgreedOnFailure;
            }
            Err(Refusal::NeverGiven { .. }) => {
                let kept = self.run(1).map_or(0, |tallied| kept(&tallied));
                assert_eq!(kept, 0, "{subject}\nkeeps trials, though its odds do not");
                return Verdict::AgreedOnFailure;
            }
            Err(refusal) => panic!("{subject}\nis refused as {refusal:?}"),
        };
        let tallied = match self.run(1) {
            Ok(tallied) => tallied,
            Err(fault) if is_unknown_to_odds(fault) => return Verdict::PassedLimit,
            Err(fault) => panic!("{subject}\nfails, though its odds do not: {fault}"),
        };
        // Among thousands of programs one may be unlucky. A wrong kernel is wrong again.
        if self.misfit(&tallied, &odds).is_some()
            && let Ok(again) = (Self { trials: 4 * self.trials, ..self }).run(2)
            && let Some(misfit) = self.misfit(&again, &odds)
        {
            panic!("{subject}\n{misfit}");
        }
        Verdict::Agreed
    }

    /// The first thing in a simulation that does not fit the odds.
    fn misfit(self, tallied: &Tallied, odds: &Odds<f64>) -> Option<String> {
        let kept = kept(tallied);
        let shares = [
            ("kept", kept, tallied.attempts, odds.kept.unwrap_or(1.0)),
            ("capped", tallied.capped, kept, odds.capped),
        ];
        for (what, count, of, chance) in shares.into_iter().filter(|&(_, _, of, _)| of > 0) {
            let cells = [(count, chance), (of - count, 1.0 - chance)];
            let cells = cells.map(|(count, chance)| (count as f64, chance * of as f64));
            if (count > 0 && chance == 0.0) || p_value(cells, MIN_EXPECTED) <= SIGNIFICANCE {
                return Some(format!(
                    "has {count} of {of} trials {what}, with a chance of {chance}"
                ));
            }
        }
        let mut outputs =
            tallied.outputs.iter().zip(&odds.outputs).enumerate().filter(|_| kept > 0);
        let (output, (counts, exact)) =
            outputs.find(|(_, (counts, exact))| !self.fits(counts, exact, kept))?;
        Some(format!(
            "counts {:?} for output {output}, whose odds are {:?}",
            &counts.bins[..counts.bins.len().min(12)],
            &exact.pmf[..exact.pmf.len().min(12)],
        ))
    }

    /// Panics on a value that the odds rule out, since that cannot be bad luck.
    fn fits(self, counts: &Counts, exact: &Distribution<f64>, trials: u64) -> bool {
        let (subject, trials) = (self.subject, trials as f64);
        let mass: f64 = exact.pmf.iter().map(|(_, chance)| chance).sum();
        assert!((mass - 1.0).abs() < 1e-9, "{subject}\nhas chances that add up to {mass}");

        let mut cells: Vec<_> =
            exact.pmf.iter().map(|(_, chance)| (0.0, chance * trials)).collect();
        for &(key, count) in &counts.bins {
            let Some(row) = row_of(exact, key) else {
                panic!("{subject}\ngives {}, which its odds rule out", exact.kind.number(key));
            };
            cells[row].0 += count as f64;
        }
        // Narrow cells show a wrong pattern, and a few wide ones show a small shift.
        [MIN_EXPECTED, MIN_EXPECTED.max(trials / 8.0)]
            .into_iter()
            .all(|min_expected| p_value(cells.iter().copied(), min_expected) > SIGNIFICANCE)
    }
}

fn kept(tallied: &Tallied) -> u64 {
    tallied.outputs[0].bins.iter().map(|(_, count)| count).sum()
}

/// Where the odds list a key. Reals that are added in another order may round to a nearby one.
fn row_of(exact: &Distribution<f64>, key: i128) -> Option<usize> {
    let slack = if exact.kind == Kind::Real { 1 + key.abs() / 1_000_000_000_000 } else { 0 };
    exact.pmf.binary_search_by_key(&key, |row| row.0).ok().or_else(|| {
        let row = exact.pmf.partition_point(|row| row.0 < key - slack);
        (exact.pmf.get(row)?.0 <= key + slack).then_some(row)
    })
}
