//! Dice that share their random words.
//!
//! Small dice come several to a 16-bit word. Multiply the word by the sides: the high half of the
//! product is the index of a face, and the low half is the word for the next die. Take three d6
//! from the word 30,000:
//!
//! ```text
//! 30,000 × 6 = 2 × 65,536 + 48,928    the first die shows 3
//! 48,928 × 6 = 4 × 65,536 + 31,424    the second shows 5
//! 31,424 × 6 = 2 × 65,536 + 57,472    the third shows 3
//! ```
//!
//! The 216 outcomes do not divide the 65,536 words evenly, and 88 are left over. So a word is
//! *unfair* if its last low half is below 88, which leaves exactly 303 words for each outcome. A
//! group of words that holds an unfair one is not repaired. It is written like any other, and the
//! next group overwrites it, so the loop has no branch to mispredict.

use super::intrinsics::{multiply_high, pack, pack_wide};
use super::{Generator, Streams};
use crate::batch::lanes::{GROUP, Lane};
use crate::batch::plan::Packing;
use crate::batch::run::link::{Operand, with_operand};
use crate::batch::simd::{Pass, Splat, dispatch};
use fearless_simd::prelude::*;
use fearless_simd::{i8x32, i8x64, i16x32, u8x32, u16x32};

/// A lane type for dice that share a word.
pub(in crate::batch::run) trait PackedLane: Lane {
    /// Adds the indices of faces to a group of lanes.
    fn add_faces<S: Simd>(group: [Self; GROUP], faces: u16x32<S>) -> [Self; GROUP];

    /// Writes each die to a group of its own, with faces that count up from `low`.
    #[inline(always)]
    fn store<S: Simd, const DICE: usize>(
        groups: &mut [[Self; GROUP]; DICE],
        low: Self,
        faces: [u16x32<S>; DICE],
    ) {
        for die in 0..DICE {
            groups[die] = Self::add_faces([low; GROUP], faces[die]);
        }
    }
}

impl PackedLane for i8 {
    #[inline(always)]
    fn store<S: Simd, const DICE: usize>(
        groups: &mut [[Self; GROUP]; DICE],
        low: Self,
        faces: [u16x32<S>; DICE],
    ) {
        for pair in 0..DICE / 2 {
            let bytes: i8x64<S> = pack_wide(faces[2 * pair], faces[2 * pair + 1]).bitcast();
            (bytes + low).store_slice(groups[2 * pair..][..2].as_flattened_mut());
        }
        if DICE % 2 == 1 {
            groups[DICE - 1] = Self::add_faces([low; GROUP], faces[DICE - 1]);
        }
    }

    #[inline(always)]
    fn add_faces<S: Simd>(group: [Self; GROUP], faces: u16x32<S>) -> [Self; GROUP] {
        let (low, high) = faces.split();
        let bytes: u8x32<S> = pack(low, high);
        *(i8x32::load_array(faces.simd, group) + bytes.bitcast::<i8x32<S>>())
    }
}

impl PackedLane for i16 {
    #[inline(always)]
    fn add_faces<S: Simd>(group: [Self; GROUP], faces: u16x32<S>) -> [Self; GROUP] {
        *(i16x32::load_array(faces.simd, group) + faces.bitcast::<i16x32<S>>())
    }
}

/// What the dice of a word are added to: a constant, or a column.
trait Groups<L>: Copy {
    fn group(self, index: usize) -> [L; GROUP];
}

impl<L: Lane> Groups<L> for Splat<L> {
    #[inline(always)]
    fn group(self, _: usize) -> [L; GROUP] {
        [self.0; GROUP]
    }
}

impl<L: Lane> Groups<L> for &[L] {
    #[inline(always)]
    fn group(self, index: usize) -> [L; GROUP] {
        self.as_chunks().0[index]
    }
}

/// A [`Packing`] of `DICE` dice, in vectors.
struct Unpacker<S: Simd, const DICE: usize> {
    /// Two copies of the same vector, for the optimiser's sake. If LLVM sees that the multiplier
    /// never changes, it widens it to 32-bit lanes ahead of the loop, and the 16-bit multiply is
    /// lost. So the copies are hidden behind `black_box`, and the loop alternates between them.
    sides: [u16x32<S>; 2],
    outcomes: u16x32<S>,
    fair_from: u16x32<S>,
}

impl<S: Simd, const DICE: usize> Unpacker<S, DICE> {
    #[inline(always)]
    fn new(simd: S, packing: Packing) -> Self {
        Self {
            sides: std::hint::black_box([u16x32::splat(simd, packing.sides); 2]),
            outcomes: u16x32::splat(simd, packing.outcomes),
            fair_from: u16x32::splat(simd, packing.fair_from),
        }
    }

    #[inline(always)]
    fn all_fair(&self, words: u16x32<S>) -> bool {
        !(words * self.outcomes).simd_lt(self.fair_from).any_true()
    }

    /// The indices of each word's faces. `turn` counts the calls, and only picks a copy of `sides`.
    #[inline(always)]
    fn faces(&self, mut words: u16x32<S>, turn: usize) -> [u16x32<S>; DICE] {
        let (sides, mut faces) = (self.sides[turn % 2], [words; DICE]);
        for face in &mut faces {
            *face = multiply_high(words, sides);
            words *= sides;
        }
        faces
    }
}

/// Evaluates `$body` with the constant `$dice` set to the dice of a packing, so that loops unroll.
macro_rules! with_dice {
    ($dice:ident = $packing:expr => $body:expr) => {
        with_dice!(@arms $dice, $packing, $body, 1 2 3 4)
    };
    (@arms $dice:ident, $packing:expr, $body:expr, $($count:literal)+) => {
        match $packing.dice {
            $($count => {
                const $dice: usize = $count;
                $body
            })+
            _ => unreachable!("a word holds from one to four dice"),
        }
    };
}

impl Generator {
    /// Draws one die in each lane, with faces that count up from `low`.
    pub fn fill<L: PackedLane>(&mut self, pass: Pass, out: &mut [L], packing: Packing, low: L) {
        with_dice!(DICE = packing => self.fill_packed::<L, DICE>(pass, out, packing, low));
    }

    #[inline(never)]
    fn fill_packed<L: PackedLane, const DICE: usize>(
        &mut self,
        pass: Pass,
        out: &mut [L],
        packing: Packing,
        low: L,
    ) {
        let (state, wanted) = (&mut self.state, pass.len.div_ceil(GROUP));
        dispatch!(pass.simd, simd => {
            let mut streams = Streams::load(simd, state);
            let unpacker = Unpacker::<_, DICE>::new(simd, packing);
            let (groups, low) = (&mut out.as_chunks_mut::<GROUP>().0[..wanted + DICE - 1], low);
            let (mut filled, mut turn) = (0, 0);
            while let Some(next) = groups.get_mut(filled..).and_then(<[_]>::first_chunk_mut::<DICE>) {
                let words: u16x32<_> = streams.next().bitcast();
                let faces = unpacker.faces(words, turn);
                turn += 1;
                L::store(next, low, faces);
                // After an unfair group this adds 0, so the next one is written over it.
                filled += DICE * usize::from(unpacker.all_fair(words));
            }
            streams.store(state);
        });
    }

    /// Adds all the dice of one word to each lane of `plus`. Their faces count up from 0.
    pub fn add_words<L: PackedLane>(
        &mut self,
        pass: Pass,
        out: &mut [L],
        packing: Packing,
        plus: Operand<&[L], L>,
    ) {
        with_operand!(plus = plus => {
            with_dice!(DICE = packing => self.sum_packed::<L, DICE>(pass, out, packing, plus))
        });
    }

    #[inline(never)]
    fn sum_packed<L: PackedLane, const DICE: usize>(
        &mut self,
        pass: Pass,
        out: &mut [L],
        packing: Packing,
        plus: impl Groups<L>,
    ) {
        let (state, wanted) = (&mut self.state, pass.len.div_ceil(GROUP));
        dispatch!(pass.simd, simd => {
            let mut streams = Streams::load(simd, state);
            let unpacker = Unpacker::<_, DICE>::new(simd, packing);
            let (groups, plus) = (&mut out.as_chunks_mut::<GROUP>().0[..wanted], plus);
            let (mut filled, mut turn) = (0, 0);
            while let Some(next) = groups.get_mut(filled) {
                let words: u16x32<_> = streams.next().bitcast();
                let faces = unpacker.faces(words, turn);
                turn += 1;
                let mut sum = faces[0];
                for &face in &faces[1..] {
                    sum += face;
                }
                *next = L::add_faces(plus.group(filled), sum);
                filled += usize::from(unpacker.all_fair(words));
            }
            streams.store(state);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::SimdLevel;

    /// Every combination of faces comes from equally many of the 65,536 words.
    #[test]
    fn every_packing_is_exactly_fair() {
        let all_sides = (1..=1100).chain([4096, 10_000, 21_845, 32_767]);
        for densest in all_sides.filter_map(Packing::densest) {
            for packing in (1..=densest.dice).map(|dice| densest.at_most(dice)) {
                let levels = SimdLevel::available();
                let sides = usize::from(packing.sides);
                let level = levels[sides % levels.len()];
                let mut counts = vec![0u32; sides.pow(packing.dice as u32)];
                with_dice!(DICE = packing => dispatch!(level, simd => {
                    let unpacker = Unpacker::<_, DICE>::new(simd, packing);
                    for word in 0..=u16::MAX {
                        let (words, lane) = (u16x32::splat(simd, word), usize::from(word) % GROUP);
                        if unpacker.all_fair(words) {
                            let mut outcome = 0;
                            for faces in unpacker.faces(words, lane) {
                                outcome = outcome * sides + usize::from(faces[lane]);
                            }
                            counts[outcome] += 1;
                        }
                    }
                }));
                assert!(counts[0] > 0 && counts.iter().all(|&n| n == counts[0]), "{packing:?}");
            }
        }
    }
}
