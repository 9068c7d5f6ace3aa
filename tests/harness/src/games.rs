//! Judges the batch VM by the scalar VM, for programs whose exact odds are not known. Each check
//! panics if they disagree.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use dicevm_vm::batch::{Plan, SimdLevel};
use dicevm_vm::sim::{Job, Tallied};
use dicevm_vm::word::Word;
use dicevm_vm::{FaceSource, Faces, Fault, Machine, Program};

use crate::agreement::is_limit;
use crate::distributions::BATCH_TRIALS;
use crate::generate::PINNED_SIDES;
use crate::statistics::{MIN_EXPECTED, SIGNIFICANCE, p_value_of_two};
use crate::{Subject, Verdict};

/// Gives the verdict of a check, unless the batch VM left some of the program to the scalar VM.
fn if_vectorised(code: &Program, verdict: Verdict) -> Verdict {
    match Plan::new(code, &code.default_inputs()) {
        Ok(plan) if !plan.has_scalar_spans() => verdict,
        _ => Verdict::NotVectorised,
    }
}

fn simulate(
    code: &Program,
    simd: Option<SimdLevel>,
    seed: u64,
    trials: u64,
) -> Result<Tallied, Fault> {
    let inputs = code.default_inputs();
    let job = Job { threads: 1, simd, ..Job::new(code, &inputs, seed, trials) };
    job.run().map_err(|error| error.fault)
}

/// The two VMs' counts, kept trials and capped trials could have come from one distribution.
pub fn batch_fits_scalar(subject: &Subject) -> Verdict {
    let both = |seed, trials| {
        [Some(SimdLevel::best()), None].map(|simd| simulate(&subject.code, simd, seed, trials))
    };
    let verdict = match both(1, BATCH_TRIALS) {
        [Ok(batch), Ok(scalar)] => {
            // Among thousands of programs one may be unlucky. A wrong kernel is wrong again.
            if !are_alike(&batch, &scalar)
                && let [Ok(batch), Ok(scalar)] = both(2, 4 * BATCH_TRIALS)
            {
                assert!(are_alike(&batch, &scalar), "{subject}\n{batch:?}\n{scalar:?}");
            }
            Verdict::Agreed
        }
        [Err(_), Err(_)] => Verdict::AgreedOnFailure,
        // A rare fault may meet only one VM, but then not the same one every time.
        [batch, scalar] => {
            let differs_again = |seed| {
                both(seed, BATCH_TRIALS).map(|run| run.is_ok()) == [batch.is_ok(), scalar.is_ok()]
            };
            let faults = [batch.as_ref().err(), scalar.as_ref().err()];
            let may_differ = faults.into_iter().flatten().any(|&fault| may_fail_one_vm(fault));
            assert!(may_differ || !(2..16).all(differs_again), "{subject}\nfails so: {faults:?}");
            Verdict::PassedLimit
        }
    };
    if_vectorised(&subject.code, verdict)
}

/// The batch VM counts work in its own way, and leaves out values that nothing uses.
fn may_fail_one_vm(fault: Fault) -> bool {
    is_limit(fault) || fault == Fault::Overflow
}

fn are_alike(one: &Tallied, other: &Tallied) -> bool {
    assert_eq!(one.attempts, other.attempts);
    let attempts = one.attempts;
    // The attempts that a histogram does not count have a cell of their own, after the others.
    let histograms = |tallied: &Tallied| {
        let outputs = tallied.outputs.iter().map(|counts| counts.bins.clone());
        Vec::from_iter(outputs.chain([vec![(0, tallied.capped)]]).map(|mut bins| {
            bins.push((i128::MAX, attempts - bins.iter().map(|(_, count)| count).sum::<u64>()));
            bins
        }))
    };
    histograms(one).into_iter().zip(histograms(other)).all(|(one, other)| {
        let mut cells = BTreeMap::<i128, [u64; 2]>::new();
        for (side, bins) in [one, other].into_iter().enumerate() {
            bins.into_iter().for_each(|(key, count)| cells.entry(key).or_default()[side] = count);
        }
        // Narrow cells show a wrong pattern, and a few wide ones show a small shift.
        [2.0 * MIN_EXPECTED, attempts as f64 / 4.0]
            .into_iter()
            .all(|min_count| p_value_of_two(cells.values().copied(), min_count) > SIGNIFICANCE)
    })
}

/// Each trial of a [pinned game](crate::generate::Generator::pinned_game) on the batch VM has just
/// the outputs that the scalar VM gives for its three faces.
pub fn batch_matches_scalar_trial_for_trial(subject: &Subject) -> Verdict {
    let (code, inputs) = (&subject.code, subject.code.default_inputs());
    let mut columns = vec![Vec::new(); code.outputs().len()];
    let mut keep = |samples: &[Vec<Word>]| {
        columns.iter_mut().zip(samples).for_each(|(column, more)| column.extend(more));
        ControlFlow::Continue(())
    };
    // Each way for the faces to fall is expected 68 times, so all of them come up.
    let job =
        Job { threads: 1, samples: Some(&mut keep), ..Job::new(code, &inputs, 1, BATCH_TRIALS) };
    let verdict = match (job.run().map_err(|error| error.fault), kept_trials(code)) {
        (Ok(tallied), Ok(expected)) => {
            let (mut unseen, mut capped) = (expected.clone(), 0);
            for trial in 0..columns[0].len() {
                let found: Vec<Word> = columns.iter().map(|column| column[trial]).collect();
                let faces = [found[0], found[1], found[2]];
                let wanted = expected.get(&faces);
                let is_same = wanted.is_some_and(|wanted| are_same(code, &found, &wanted.words));
                assert!(is_same, "{subject}\ngives {found:?}, and not {wanted:?}");
                capped += u64::from(expected[&faces].loop_capped);
                unseen.remove(&faces);
            }
            assert!(unseen.is_empty(), "{subject}\nnever keeps {unseen:?}");
            let counted = (tallied.outputs[0].trials, tallied.attempts, tallied.capped);
            assert_eq!(counted, (columns[0].len() as u64, BATCH_TRIALS, capped), "{subject}");
            Verdict::Agreed
        }
        (Err(_), Err(_)) => Verdict::AgreedOnFailure,
        (Err(fault), _) | (_, Err(fault)) if may_fail_one_vm(fault) => Verdict::PassedLimit,
        (batch, scalar) => {
            panic!("{subject}\nfails with {:?}, and not {:?}", batch.err(), scalar.err())
        }
    };
    if_vectorised(code, verdict)
}

/// Reals that are added in another order may round to a neighbouring hundredth.
fn are_same(code: &Program, found: &[Word], wanted: &[Word]) -> bool {
    code.outputs().iter().zip(found.iter().zip(wanted)).all(|(output, (&found, &wanted))| {
        let [found, wanted] = [found, wanted].map(|word| output.kind.key(word));
        let is_real = output.kind == dicevm_vm::Kind::Real;
        (found - wanted).abs() <= i128::from(is_real) * (1 + wanted.abs() / 1_000_000_000_000)
    })
}

#[derive(Debug, Clone)]
struct Kept {
    words: Vec<Word>,
    loop_capped: bool,
}

/// What the scalar VM makes of each three faces that it keeps.
fn kept_trials(code: &Program) -> Result<HashMap<[Word; 3], Kept>, Fault> {
    let (mut machine, mut kept) = (Machine::<()>::new(code), HashMap::new());
    let [a, b, c] = PINNED_SIDES.map(Word::from);
    for number in 0..a * b * c {
        let faces = [number % a, number / a % b, number / a / b].map(|index| index + 1);
        if machine.attempt(&mut Pinned(faces.iter())).map_err(|error| error.fault)? {
            let words = (0..code.outputs().len()).map(|output| machine.word(output));
            let words = words.collect::<Option<_>>().ok_or(Fault::EmptyList)?;
            kept.insert(faces, Kept { words, loop_capped: machine.loop_capped() });
        }
    }
    Ok(kept)
}

/// Gives some faces, and then the first face of every die.
struct Pinned<'a>(std::slice::Iter<'a, Word>);

impl FaceSource for Pinned<'_> {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        (0..count).for_each(|_| each(self.0.next().copied().unwrap_or(faces.face(0))));
        Ok(())
    }
}
