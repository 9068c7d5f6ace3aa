//! Exact odds by brute force: the scalar VM is run on every sequence of faces.
//!
//! The sequences are counted through like an odometer whose length varies. `d2!` with a cap of 2
//! draws `1`, then `2 1`, then `2 2 1` and last `2 2 2`, with the chances 1/2, 1/4, 1/8 and 1/8.

use std::collections::BTreeMap;

use dicevm_vm::{FaceSource, Faces, Fault, Kind, Machine, Program};

const MAX_SEQUENCES: usize = 8000;

/// The odds of a program's first output, which must not be a list.
#[derive(Debug, Default)]
pub struct Enumerated {
    /// By [key](Kind::key).
    pub pmf: BTreeMap<i128, f64>,
    /// The chance that a trial fails.
    pub failure: f64,
}

/// `None` if there are too many sequences.
pub fn enumerate(program: &Program) -> Option<Enumerated> {
    let (mut machine, mut odometer) = (Machine::<()>::new(program), Odometer::default());
    let mut odds = Enumerated::default();
    for _ in 0..MAX_SEQUENCES {
        if machine.run(&mut odometer).is_ok() {
            let total = machine.total(0);
            let key = match program.outputs()[0].kind {
                Kind::Real => (total.as_f64().unwrap() * 100.0).round() as i128,
                Kind::Integer | Kind::Boolean => total.as_i64().unwrap().into(),
                Kind::Text => machine.word(0).unwrap().into(),
            };
            *odds.pmf.entry(key).or_default() += odometer.chance();
        } else {
            odds.failure += odometer.chance();
        }
        if !odometer.advance() {
            return Some(odds);
        }
    }
    None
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
