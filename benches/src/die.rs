//! The die that the plain loops roll: `rand`'s `Uniform`.

use rand::distr::{Distribution, Uniform};

use crate::Generator;

#[derive(Clone, Copy)]
pub struct Die {
    faces: Uniform<i32>,
    sides: i32,
}

pub fn d(sides: i32) -> Die {
    Die { faces: Uniform::new_inclusive(1, sides).unwrap(), sides }
}

impl Die {
    #[inline(always)]
    pub fn roll(self, g: &mut Generator) -> i32 {
        self.faces.sample(g)
    }

    #[inline(always)]
    pub fn sum(self, count: i32, g: &mut Generator) -> i32 {
        (0..count).map(|_| self.roll(g)).sum()
    }

    #[inline(always)]
    pub fn count(self, count: i32, g: &mut Generator, passes: impl Fn(i32) -> bool) -> i32 {
        (0..count).map(|_| i32::from(passes(self.roll(g)))).sum()
    }

    #[inline(always)]
    pub fn roll_until(self, g: &mut Generator, accepted: impl Fn(i32) -> bool) -> i32 {
        loop {
            let face = self.roll(g);
            if accepted(face) {
                return face;
            }
        }
    }

    #[inline(always)]
    pub fn explode(self, g: &mut Generator, mut each: impl FnMut(i32)) {
        loop {
            let face = self.roll(g);
            each(face);
            if face != self.sides {
                return;
            }
        }
    }

    /// The sum of one face, and of another for as long as the newest one passes.
    #[inline(always)]
    pub fn sum_while(self, g: &mut Generator, passes: impl Fn(i32) -> bool) -> i32 {
        let mut total = 0;
        loop {
            let face = self.roll(g);
            total += face;
            if !passes(face) {
                return total;
            }
        }
    }

    #[inline(always)]
    pub fn compound(self, g: &mut Generator) -> i32 {
        let mut total = 0;
        self.explode(g, |face| total += face);
        total
    }
}
