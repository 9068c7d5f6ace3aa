//! The die of a prepared term. It gives the same faces as [`FaceSource`](crate::FaceSource) does.

use rand_xoshiro::rand_core::Rng;

use super::reading::Values;
use crate::rules::{Arg, Die, FaceRun};
use crate::source::Packing;
use crate::word::Word;
use crate::{Limits, Random};

/// A die whose faces are neighbouring integers in order, as those of numbered and Fudge dice are.
#[derive(Debug, Clone)]
pub(super) struct RangeDie {
    lowest: Word,
    packing: Packing,
}

impl RangeDie {
    pub fn new(die: &Die, limits: &Limits, mut word: impl FnMut(Arg) -> Word) -> Option<Self> {
        let (lowest, sides) = match die {
            Die::Numbered(sides) => (1, limits.check_sides(word(*sides)).ok()?.into()),
            Die::Listed(faces) if faces.is_sorted_by(|a, &b| a.checked_add(1) == Some(b)) => {
                (faces[0], faces.len() as u64)
            }
            Die::Ranged(faces) => match *faces.runs() {
                [FaceRun { first, copies: 1, .. }] => (first, faces.len().into()),
                _ => return None,
            },
            Die::Listed(_) | Die::Weighted(_) => return None,
        };
        Some(Self { lowest, packing: Packing::new(sides)? })
    }

    /// No face is further from 0 than this, even with 1 taken off by a penetration.
    pub fn magnitude(&self) -> u64 {
        self.lowest.unsigned_abs() + self.packing.bound()
    }

    #[inline(always)]
    pub fn draws<'a, R>(&'a self, count: usize, random: &'a mut Random<R>) -> Draws<'a, R> {
        Draws { die: self, count, random }
    }

    #[inline(always)]
    pub fn draw_one(&self, random: &mut Random<impl Rng>) -> Word {
        self.lowest + random.below(self.packing.bound()) as Word
    }

    #[inline(always)]
    pub fn fill(&self, values: &mut [Word], random: &mut Random<impl Rng>) {
        let (count, mut values) = (values.len(), values.iter_mut());
        self.draws(count, random).for_each(|face| {
            if let Some(value) = values.next() {
                *value = face;
            }
        });
    }
}

/// A term's initial dice, which are drawn as they are read.
pub(super) struct Draws<'a, R> {
    die: &'a RangeDie,
    count: usize,
    random: &'a mut Random<R>,
}

impl<R: Rng> Values for Draws<'_, R> {
    #[inline(always)]
    fn sum(self) -> Word {
        let mut sum = self.die.lowest * self.count as Word;
        self.random.packed(&self.die.packing, self.count, |number| sum += number as Word);
        sum
    }

    #[inline(always)]
    fn for_each(self, mut each: impl FnMut(Word)) {
        let RangeDie { lowest, ref packing } = *self.die;
        self.random.packed(packing, self.count, |number| each(lowest + number as Word));
    }
}
