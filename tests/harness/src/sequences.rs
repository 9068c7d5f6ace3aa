//! Exact odds by brute force: the scalar VM is run on every sequence of faces.
//!
//! The sequences are counted through like an odometer whose length varies. `d2!` with a cap of 2
//! draws `1`, then `2 1`, then `2 2 1` and last `2 2 2`, with the chances 1/2, 1/4, 1/8 and 1/8.

use std::collections::BTreeMap;

use dicevm_vm::{FaceSource, Faces, Fault, Machine, Output, Program};

const MAX_SEQUENCES: usize = 8000;

/// All are chances of a whole attempt, whether or not it is kept.
#[derive(Debug, Default)]
pub struct Enumerated {
    /// For each output, by [key](dicevm_vm::Kind::key). A list has its first entry.
    pub pmfs: Vec<BTreeMap<i128, f64>>,
    /// That it passes every `given`.
    pub kept: f64,
    /// That it is kept, and a `while` stops at its cap in it.
    pub capped: f64,
    /// That a `while` does so in any attempt.
    pub reaches_cap: bool,
    pub failure: f64,
    /// Whether it can pass a limit that the odds know nothing of.
    pub passes_limit: bool,
}

/// `None` if there are too many sequences.
pub fn enumerate(program: &Program) -> Option<Enumerated> {
    let (mut machine, mut odometer) = (Machine::<()>::new(program), Odometer::default());
    let pmfs = vec![BTreeMap::new(); program.outputs().len()];
    let mut odds = Enumerated { pmfs, ..Enumerated::default() };
    for _ in 0..MAX_SEQUENCES {
        let (attempt, outputs) = (machine.attempt(&mut odometer), program.outputs().iter());
        let chance = odometer.chance();
        let key = |(at, output): (usize, &Output)| Some(output.kind.key(machine.word(at)?));
        odds.reaches_cap |= machine.loop_capped();
        match attempt {
            Ok(false) => {}
            Ok(true) => match outputs.enumerate().map(key).collect::<Option<Vec<_>>>() {
                Some(keys) => {
                    odds.kept += chance;
                    odds.capped += if machine.loop_capped() { chance } else { 0.0 };
                    for (pmf, key) in odds.pmfs.iter_mut().zip(keys) {
                        *pmf.entry(key).or_default() += chance;
                    }
                }
                None => odds.failure += chance,
            },
            Err(error) => {
                odds.failure += chance;
                odds.passes_limit |= is_unknown_to_odds(error.fault);
            }
        }
        if !odometer.advance() {
            return Some(odds);
        }
    }
    None
}

/// The odds know nothing of the limits, nor of overflow in a value that is never used.
pub fn is_unknown_to_odds(fault: Fault) -> bool {
    matches!(fault, Fault::TooMuchWork { .. } | Fault::TooManyDice { .. } | Fault::Overflow)
}

#[derive(Default)]
struct Odometer {
    /// One for each draw of the present sequence.
    wheels: Vec<Wheel>,
    drawn: usize,
}

struct Wheel {
    index: u32,
    faces: u32,
}

impl Odometer {
    fn chance(&self) -> f64 {
        self.wheels.iter().map(|wheel| 1.0 / f64::from(wheel.faces)).product()
    }

    /// Moves to the next sequence, and returns whether there is one.
    fn advance(&mut self) -> bool {
        while self.wheels.pop_if(|wheel| wheel.index + 1 == wheel.faces).is_some() {}
        let Some(last) = self.wheels.last_mut() else { return false };
        last.index += 1;
        self.drawn = 0;
        true
    }
}

impl FaceSource for Odometer {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        for _ in 0..count {
            if self.drawn == self.wheels.len() {
                self.wheels.push(Wheel { index: 0, faces: faces.len() });
            }
            let index = self.wheels[self.drawn].index;
            self.drawn += 1;
            each(faces.face(index));
        }
        Ok(())
    }
}
