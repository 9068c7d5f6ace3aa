//! Generated nests of loops and `given`s, against dice that always show their top face.

use dicevm_vm::sim::Job;
use dicevm_vm::{FaceSource, Faces, Fault};

use super::turns::run_watched;
use super::{assert_ended_or_ran_out_of_work, options};
use crate::Subject;
use crate::agreement::face_for_face;
use crate::generate::{Generator, Size};

/// Returns the most turns of any `while`.
pub fn check(choices: &[u8]) -> usize {
    let mut generator = Generator::new(choices, Size::Full);
    let steps = [30_000, 8000, 500][generator.below(3)];
    let source = generator.looping_game();
    Subject::generated(&source, options(steps)).map_or(0, |subject| run(&subject))
}

/// Returns the most turns of any `while`.
pub fn run(subject: &Subject) -> usize {
    let (ran, longest) = run_watched(&subject.code, &mut TopFaces);
    if !ran.is_err_and(|error| error.fault == Fault::NeverGiven) {
        assert_ended_or_ran_out_of_work(subject, ran);
    }
    // The reference counts its turns itself, so it also checks the caps in the bytecode.
    face_for_face(subject, TopFaces);
    let simulated = Job { threads: 1, ..Job::new(&subject.code, &[], 1, 64) }.run();
    assert_ended_or_ran_out_of_work(subject, simulated.map(drop));
    longest
}

#[derive(Clone)]
struct TopFaces;

impl FaceSource for TopFaces {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        (0..count).for_each(|_| each(faces.face(faces.len() - 1)));
        Ok(())
    }
}
