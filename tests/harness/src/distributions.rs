//! Compares whole distributions: the exact odds with brute force, and simulations with the exact
//! odds. Each check panics if they disagree.

use dicevm_odds::{Distribution, Fraction, Refusal, Request, Weight};
use dicevm_vm::batch::{Plan, SimdLevel};
use dicevm_vm::sim::{CHUNK, Counts, Job};
use dicevm_vm::{Fault, Kind};

use crate::sequences::{Enumerated, enumerate};
use crate::statistics::{MIN_EXPECTED, SIGNIFICANCE, p_value};
use crate::{Subject, Verdict};

/// Steps of exact odds that take a few milliseconds.
pub const CHEAP_ODDS: u64 = 300_000;

/// Enough to show a chance that is out by a few hundredths. It is also a whole block or more, and
/// only a much shorter run ever leaves its plan for the scalar VM.
pub const BATCH_TRIALS: u64 = CHUNK / 2;

fn exact<W: Weight>(subject: &Subject, budget: u64) -> Result<Vec<Distribution<W>>, Refusal> {
    let inputs = subject.code.default_inputs();
    Request { ir: &subject.analysis.ir, inputs: &inputs, budget, cancel: None }.outputs()
}

/// Whether the program has something that the odds refuse by name.
pub fn odds_lack_a_method(subject: &Subject) -> bool {
    matches!(exact::<f64>(subject, CHEAP_ODDS), Err(Refusal::Unsupported { .. }))
}

/// The odds, in floats and in fractions, are those that every sequence of faces adds up to.
pub fn odds_match_brute_force(subject: &Subject) -> Verdict {
    let Some(expected) = enumerate(&subject.code) else { return Verdict::TooManySequences };
    assert_same_odds::<f64>(subject, &expected);
    assert_same_odds::<Fraction>(subject, &expected);
    if expected.failure > 0.0 { Verdict::AgreedOnFailure } else { Verdict::Agreed }
}

fn assert_same_odds<W: Weight>(subject: &Subject, expected: &Enumerated) {
    let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b;
    match exact::<W>(subject, dicevm_odds::DEFAULT_BUDGET) {
        Ok(outputs) => {
            let pmf: Vec<_> =
                outputs[0].pmf.iter().map(|(key, chance)| (*key, chance.to_f64())).collect();
            let is_same = expected.failure == 0.0
                && pmf.iter().map(|(key, _)| key).eq(expected.pmf.keys())
                && pmf.iter().all(|(key, chance)| close(*chance, expected.pmf[key]));
            assert!(is_same, "{subject}\nhas the odds {pmf:?}, and not {expected:?}");
        }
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
        .map(|simd| Sampler { subject, simd, trials: 20 }.run(1));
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
    fn run(self, seed: u64) -> Result<Vec<Counts>, Fault> {
        let (code, inputs) = (&self.subject.code, self.subject.code.default_inputs());
        let job = Job { threads: 1, simd: self.simd, ..Job::new(code, &inputs, seed, self.trials) };
        job.run().map(|tallied| tallied.outputs).map_err(|error| error.fault)
    }

    fn fits_odds(self, budget: u64) -> Verdict {
        let subject = self.subject;
        let odds = match exact::<f64>(subject, budget) {
            Ok(odds) => odds,
            Err(Refusal::TooCostly(_)) => return Verdict::OddsTooCostly,
            Err(Refusal::Fails { chance, .. }) => {
                // With 30 failures expected, the chance of none is under 1e-13.
                let must_fail = chance.is_some_and(|chance| chance * self.trials as f64 > 30.0);
                assert!(!must_fail || self.run(1).is_err(), "{subject}\nnever fails");
                return Verdict::AgreedOnFailure;
            }
            Err(refusal) => panic!("{subject}\nis refused as {refusal:?}"),
        };
        let counts = match self.run(1) {
            Ok(counts) => counts,
            // The odds know nothing of the limits, nor of overflow in a value that is never used.
            Err(Fault::TooMuchWork { .. } | Fault::TooManyDice { .. } | Fault::Overflow) => {
                return Verdict::PassedLimit;
            }
            Err(fault) => panic!("{subject}\nfails, though its odds do not: {fault}"),
        };
        for (output, exact) in odds.iter().enumerate() {
            // Among thousands of programs one may be unlucky. A wrong kernel is wrong again.
            if !self.fits(&counts[output], exact) {
                let longer = Self { trials: 4 * self.trials, ..self };
                let again = &longer.run(2).unwrap()[output];
                assert!(
                    longer.fits(again, exact),
                    "{subject}\ncounts {:?} for output {output}, whose odds are {:?}",
                    &again.bins[..again.bins.len().min(12)],
                    &exact.pmf[..exact.pmf.len().min(12)],
                );
            }
        }
        Verdict::Agreed
    }

    /// Panics on a value that the odds rule out, since that cannot be bad luck.
    fn fits(self, counts: &Counts, exact: &Distribution<f64>) -> bool {
        let (subject, trials) = (self.subject, self.trials as f64);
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

/// Where the odds list a key. Reals that are added in another order may round to a nearby one.
fn row_of(exact: &Distribution<f64>, key: i128) -> Option<usize> {
    let slack = if exact.kind == Kind::Real { 1 + key.abs() / 1_000_000_000_000 } else { 0 };
    exact.pmf.binary_search_by_key(&key, |row| row.0).ok().or_else(|| {
        let row = exact.pmf.partition_point(|row| row.0 < key - slack);
        (exact.pmf.get(row)?.0 <= key + slack).then_some(row)
    })
}
