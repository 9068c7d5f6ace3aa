//! One program on every engine. Each check panics if they disagree.

use dicevm::unstable::{Kind, SimdLevel};
use dicevm::{Flag, Program, Roll, Value};
use dicevm_compiler::{Analysis, Options};
use dicevm_vm::{FaceSource, Faces, Fault, Logged, Machine, Random};

use crate::reference::{self, Stop, Trial};

/// Draws each face on its own, so that the faces do not depend on how they are asked for.
#[derive(Clone)]
pub struct Singly(Random);

impl Singly {
    pub fn seeded(seed: u64) -> Self {
        Self(Random::seeded(seed))
    }
}

impl FaceSource for Singly {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        (0..count).try_for_each(|_| self.0.draw(faces, 1, &mut each))
    }
}

/// The totals or the fault of a trial on the scalar VM, and the faces that it drew.
fn run(
    code: &dicevm_vm::Program,
    mut faces: impl FaceSource,
) -> (Result<Vec<Value>, Fault>, Vec<i64>) {
    let (mut machine, mut faces) = (Machine::<()>::new(code), Logged::new(&mut faces));
    let ran = machine.run(&mut faces).map_err(|error| error.fault);
    (
        ran.map(|()| (0..code.outputs().len()).map(|output| machine.total(output)).collect()),
        faces.faces,
    )
}

fn numbers(total: &Value) -> Vec<f64> {
    match total {
        Value::List(entries) => entries.iter().flat_map(numbers).collect(),
        _ => vec![total.as_f64().unwrap()],
    }
}

/// The reference, the scalar VM with and without folding, and the recorded roll, on the same faces.
/// Returns whether the reference had an opinion.
pub fn face_for_face(program: &Program, mut faces: impl FaceSource + Clone) -> bool {
    let (source, limits) = (program.source(), *program.code().limits());
    let (totals, drawn) = run(program.code(), faces.clone());
    let roll = program.replay(drawn.clone()).roll();
    match (&totals, &roll) {
        (Ok(totals), Ok(roll)) => {
            assert!(roll.outputs().iter().map(|output| output.total()).eq(totals), "{roll}");
            assert_eq!(roll.faces(), drawn, "{roll}");
        }
        (Err(fault), Err(error)) => assert_eq!(error.diagnostics()[0].message(), fault.to_string()),
        _ => panic!("{source}\ngives {totals:?}, and in detail {roll:?}"),
    }

    let options = Options { dialect: program.dialect(), limits, fold: false, ..Options::default() };
    let analysis = Analysis::new(source, &options);
    // Only a count that folds to 1 makes a target a condition, and only folded code need fit.
    let unfolded =
        (!analysis.has_errors()).then(|| dicevm_compiler::emit(&analysis).ok()).flatten();
    let runs = [Some((totals, drawn)), unfolded.map(|code| run(&code.program, faces.clone()))];
    let too_large = |fault| matches!(fault, Fault::TooMuchWork { .. } | Fault::TooManyDice { .. });
    if runs
        .iter()
        .flatten()
        .any(|(totals, _)| totals.as_ref().is_err_and(|&fault| too_large(fault)))
    {
        return false;
    }

    let mut faces = Logged::new(&mut faces);
    let expected = reference::run(&analysis.tree, limits.iterations, &mut faces);
    for (totals, drawn) in runs.into_iter().flatten() {
        match (&expected, totals) {
            (Err(Stop::Abstains), _) => return false,
            (Err(Stop::Fails), Err(_)) => {}
            (Ok(expected), Ok(totals)) => {
                assert_eq!(drawn, faces.faces, "{source}");
                assert!(
                    rounds_to(&expected.outputs, &totals),
                    "{source}\n{expected:?}\n{totals:?}"
                );
            }
            (_, totals) => panic!("{source}\ngives {totals:?} on {drawn:?}, and not {expected:?}"),
        }
    }
    expected.iter().zip(&roll).for_each(|(expected, roll)| assert_same_dice(expected, roll));
    true
}

fn rounds_to(expected: &[Vec<f64>], totals: &[Value]) -> bool {
    let near = |a: &[f64], b: &[f64]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.0051)
    };
    expected.len() == totals.len() && expected.iter().zip(totals).all(|(a, b)| near(a, &numbers(b)))
}

fn assert_same_dice(expected: &Trial, roll: &Roll) {
    let terms = roll.lets().iter().chain(roll.outputs()).flat_map(|outcome| outcome.terms());
    let dice = terms.flat_map(|term| term.dice());
    let shown =
        dice.map(|die| (die.value().as_f64().unwrap(), die.flags().contains(&Flag::Dropped)));
    let [shown, expected] = [shown.collect(), expected.dice.clone()].map(|mut dice: Vec<_>| {
        dice.sort_by(|a, b| a.partial_cmp(b).unwrap());
        dice
    });
    assert_eq!(shown, expected, "{roll}");
}

/// The batch VM counts the same at its highest and lowest SIMD levels, and gives only values that
/// the exact odds allow, if those are cheap. Returns whether they were.
pub fn within_exact_range(program: &Program) -> bool {
    let source = program.source();
    let [report, plainest] = [Some(SimdLevel::best()), SimdLevel::available().pop()].map(|level| {
        let report = program.simulation().seed(1).threads(1).simd(level).run(20);
        report.map_err(|error| error.diagnostics()[0].code())
    });
    assert_eq!(report, plainest, "{source}");
    let Ok(odds) = program.odds().effort(0.0005).run() else { return false };
    // The odds know nothing of the work limit, nor of overflow in a value that is never used.
    assert!(matches!(report, Ok(_) | Err("limit" | "overflow")), "{source}\ngives {report:?}");
    for (index, exact) in odds.outputs().iter().enumerate() {
        let mass: f64 = exact.pmf().map(|(_, chance)| chance).sum();
        assert!((mass - 1.0).abs() < 1e-9, "{source}\nhas chances that add up to {mass}");
        let [min, max] = [exact.min(), exact.max()].map(|value| value.as_f64().unwrap());
        // Reals that are added in another order may round to the next hundredth.
        let slack = if exact.kind() == Kind::Real { 0.011 + max.max(-min) * 1e-12 } else { 0.0 };
        for (value, _) in report.iter().flat_map(|report| report.outputs()[index].counts()) {
            let possible = (min - slack..=max + slack).contains(&value.as_f64().unwrap());
            assert!(possible, "{source}\ngives {value}, outside {min} to {max}");
        }
    }
    true
}

/// A `.dicec` file loads to the same code, and saves to the same bytes.
pub fn save_then_load(program: &Program) {
    let bytes = program.to_bytes();
    let loaded = dicevm::Options::new().limits(*program.code().limits()).load(&bytes).unwrap();
    assert_eq!((loaded.code().ops(), loaded.to_bytes()), (program.code().ops(), bytes.clone()));
    let bare = dicevm_vm::Program::load(&bytes, *program.code().limits()).unwrap();
    assert_eq!(bare.ops(), program.code().ops());
}
