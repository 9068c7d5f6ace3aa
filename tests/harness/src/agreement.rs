//! Runs one trial of a program in every way, on the same faces. Each check panics if the results
//! disagree.

use std::fmt::Display;
use std::sync::Arc;

use dicevm::{Flag, Program, Roll, Value};
use dicevm_compiler::syntax::{ExprKind, StatementKind, Tree};
use dicevm_vm::{FaceSource, Faces, Fault, History, Logged, Machine, Note, Random};

use crate::reference::{self, Stop, Trial};
use crate::{Subject, Verdict};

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

/// One trial on the scalar VM.
#[derive(Debug, PartialEq)]
struct Run {
    totals: Result<Vec<Value>, Fault>,
    faces: Vec<i64>,
    loop_capped: bool,
}

impl Run {
    /// `N` is `()` for a total-only roll, and [`History`] for a detailed one.
    fn new<N: Note>(code: &dicevm_vm::Program, mut source: impl FaceSource) -> Self {
        let (mut machine, mut log) = (Machine::<N>::new(code), Logged::new(&mut source));
        let totals = match machine.run(&mut log) {
            Ok(()) => Ok((0..code.outputs().len()).map(|output| machine.total(output)).collect()),
            Err(error) => Err(error.fault),
        };
        Self { totals, faces: log.faces, loop_capped: machine.loop_capped() }
    }

    fn passed_limit(&self) -> bool {
        self.totals.as_ref().is_err_and(|&fault| is_limit(fault))
    }
}

/// Whether it is a limit that only some engines know of.
pub(crate) fn is_limit(fault: Fault) -> bool {
    matches!(
        fault,
        Fault::TooMuchWork { .. } | Fault::TooManyDice { .. } | Fault::TooManyTurns { .. }
    )
}

/// Compares the reference with the scalar VM: total-only, detailed, and without folding.
pub fn face_for_face(subject: &Subject, source: impl FaceSource + Clone) -> Verdict {
    match compare_with_reference(subject, source) {
        Ok(_) => Verdict::Agreed,
        Err(verdict) => verdict,
    }
}

/// As [`face_for_face`], and also compares the roll that the library shows, die by die.
pub fn face_for_face_as_shown(program: &Program, source: impl FaceSource + Clone) -> Verdict {
    let subject = Subject::of(program);
    let Run { totals, faces, .. } = Run::new::<()>(&subject.code, source.clone());
    let roll = program.replay(faces.clone()).roll();
    match (&totals, &roll) {
        (Ok(totals), Ok(roll)) => {
            assert!(roll.outputs().iter().map(|output| output.total()).eq(totals), "{roll}");
            assert_eq!(roll.faces(), faces, "{roll}");
        }
        (Err(fault), Err(error)) => assert_eq!(error.diagnostics()[0].message(), fault.to_string()),
        _ => panic!("{subject}\ngives {totals:?}, and in detail {roll:?}"),
    }
    match compare_with_reference(&subject, source) {
        Ok(expected) => {
            assert_same_dice(&expected, &roll.unwrap(), &subject.analysis.tree);
            Verdict::Agreed
        }
        Err(verdict) => verdict,
    }
}

/// Returns the reference's trial, or why there is none to show.
fn compare_with_reference(
    subject: &Subject,
    mut source: impl FaceSource + Clone,
) -> Result<Trial, Verdict> {
    let total_only = Run::new::<()>(&subject.code, source.clone());
    assert_eq!(Run::new::<History>(&subject.code, source.clone()), total_only, "{subject}");

    let mut runs = vec![total_only];
    runs.extend(subject.unfolded().map(|unfolded| Run::new::<()>(&unfolded.code, source.clone())));
    if runs.iter().any(Run::passed_limit) {
        return Err(Verdict::PassedLimit);
    }

    let mut log = Logged::new(&mut source);
    let expected = reference::run(subject, &mut log);
    for run in runs {
        let agrees = match (&expected, &run.totals) {
            (Ok(expected), Ok(totals)) => {
                run.faces == log.faces
                    && run.loop_capped == expected.loop_capped
                    && rounds_to(expected, totals, &subject.analysis.tree.texts)
            }
            (Err(Stop::Abstains), _) | (Err(Stop::Fails), Err(_)) => true,
            (Ok(_), Err(_)) | (Err(Stop::Fails), Ok(_)) => false,
        };
        assert!(agrees, "{subject}\ngives {run:?}, and not {expected:?} on {:?}", log.faces);
    }
    expected.map_err(|stop| match stop {
        Stop::Fails => Verdict::AgreedOnFailure,
        Stop::Abstains => Verdict::ReferenceAbstained,
    })
}

/// The VM rounds its totals to two decimals, and the reference does not.
fn rounds_to(expected: &Trial, totals: &[Value], texts: &[Arc<str>]) -> bool {
    let near = |a: &[f64], b: &[f64]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.0051)
    };
    expected.outputs.len() == totals.len()
        && expected.outputs.iter().zip(totals).all(|(a, b)| near(a, &numbers(b, texts)))
}

fn numbers(total: &Value, texts: &[Arc<str>]) -> Vec<f64> {
    match total {
        Value::List(entries) => entries.iter().flat_map(|entry| numbers(entry, texts)).collect(),
        Value::Text(text) => vec![texts.iter().position(|other| other == text).unwrap() as f64],
        _ => vec![total.as_f64().unwrap()],
    }
}

fn assert_same_dice(expected: &Trial, roll: &Roll, tree: &Tree) {
    let terms = roll.lets().iter().chain(roll.outputs()).flat_map(|outcome| outcome.terms());
    let dice = terms.flat_map(|term| term.dice());
    let shown =
        dice.map(|die| (die.value().as_f64().unwrap(), die.flags().contains(&Flag::Dropped)));
    let [shown, expected] = [shown.collect(), expected.dice.clone()].map(|mut dice: Vec<_>| {
        dice.sort_by(|a, b| a.partial_cmp(b).unwrap());
        dice
    });
    if shows_every_die(tree) {
        assert_eq!(shown, expected, "{roll}");
    } else {
        let mut rolled = expected.iter();
        assert!(shown.iter().all(|die| rolled.any(|other| other == die)), "{roll}\n{expected:?}");
    }
}

/// A roll leaves out the dice of actions and conditions, so that its text does not grow with them.
fn shows_every_die(tree: &Tree) -> bool {
    use StatementKind::*;
    let has_do = tree.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Do { .. }));
    let is_shown =
        |kind: &_| matches!(kind, Setting | Input { .. } | Let { .. } | Def { .. } | Output { .. });
    !has_do && tree.statements.iter().all(|statement| is_shown(&statement.kind))
}

/// Compares a prepared program with the interpreter: the totals, the errors and their places, the
/// caps, and the state of the generator. Every input takes each of the values in turn.
///
/// A machine prepares its program only if it can draw straight from a generator. So one that draws
/// through a log interprets every trial.
pub fn prepared_matches_interpreter(
    code: &dicevm_vm::Program,
    inputs: &[i64],
    trials: usize,
    shown: &impl Display,
) -> Verdict {
    let (mut prepared, mut interpreted) = (Machine::<()>::new(code), Machine::<()>::new(code));
    let (mut ours, mut theirs) = (Random::seeded(7), Random::seeded(7));
    let results = |machine: &Machine| {
        // Crafted code can make a real that is no number, which only its text is equal to.
        let totals = (0..code.outputs().len()).map(|output| format!("{:?}", machine.total(output)));
        (Vec::from_iter(totals), machine.capped(), machine.loop_capped())
    };
    let mut verdict = Verdict::AgreedOnFailure;
    for &input in inputs {
        prepared.inputs_mut().fill(input);
        interpreted.inputs_mut().fill(input);
        for _ in 0..trials {
            let found = prepared.run(&mut ours).map(|()| results(&prepared));
            let wanted = interpreted.run(&mut Logged::new(&mut theirs));
            let wanted = wanted.map(|()| results(&interpreted));
            let limits = code.limits();
            assert_eq!((&found, &ours.0), (&wanted, &theirs.0), "{shown}\n{input} {limits:?}");
            if found.is_ok() {
                verdict = Verdict::Agreed;
            }
        }
    }
    verdict
}

/// A `.dicec` file loads to the same code, and saves to the same bytes.
pub fn save_then_load(program: &Program) {
    let bytes = program.to_bytes();
    let loaded = dicevm::Options::new().limits(*program.code().limits()).load(&bytes).unwrap();
    assert_eq!((loaded.code().ops(), loaded.to_bytes()), (program.code().ops(), bytes.clone()));
    let bare = dicevm_vm::Program::load(&bytes, *program.code().limits()).unwrap();
    assert_eq!((bare.ops(), bare.texts()), (program.code().ops(), program.code().texts()));
}
