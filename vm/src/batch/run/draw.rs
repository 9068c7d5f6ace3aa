//! Columns of exactly unbiased faces, from eight xoshiro256++ streams in one vector.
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
//!
//! Large dice take a 32-bit word each, and the rare unfair word is replaced on its own.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u16x32, u32x16, u64x8};
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::columns::{ArgLanes, with_lanes};
use super::multiply::multiply_high;
use crate::batch::lanes::{BLOCK, Column, GROUP, Lane, Lanes, SimdLevel};
use crate::batch::plan::{FaceMap, Jump, Mapping, Packing};
use crate::{Random, Xoshiro256PlusPlus};

const STREAMS: usize = 8;
const GROUPS: usize = BLOCK / GROUP;

#[repr(C, align(64))]
pub(super) struct Generator {
    /// The four state words of each stream.
    state: [[u64; STREAMS]; 4],
    /// Draws a large die again if its word was unfair.
    fallback: Random,
    simd: SimdLevel,
}

/// What a pass of [`Generator::sum`] adds its dice to: a constant, or the pass before it.
trait Groups<L>: Copy {
    fn group(self, index: usize) -> [L; GROUP];
}

impl<L: Lane> Groups<L> for L {
    #[inline(always)]
    fn group(self, _: usize) -> [L; GROUP] {
        [self; GROUP]
    }
}

impl<L: Lane> Groups<L> for &Column<L> {
    #[inline(always)]
    fn group(self, index: usize) -> [L; GROUP] {
        self.as_chunks().0[index]
    }
}

/// The streams while they are in registers.
struct Streams<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> Streams<S> {
    #[inline(always)]
    fn load(simd: S, &[a, b, c, d]: &[[u64; STREAMS]; 4]) -> Self {
        Self([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }

    #[inline(always)]
    fn store(self, state: &mut [[u64; STREAMS]; 4]) {
        *state = [*self.0[0], *self.0[1], *self.0[2], *self.0[3]];
    }

    #[inline(always)]
    fn next(&mut self) -> u64x8<S> {
        let [a, b, c, d] = self.0;
        let sum = a + d;
        let word = ((sum << 23) | (sum >> 41)) + a;
        let (mixed_c, mixed_d) = (c ^ a, d ^ b);
        self.0 = [a ^ mixed_d, b ^ mixed_c, mixed_c ^ (b << 17), (mixed_d << 45) | (mixed_d >> 19)];
        word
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
    pub fn new(simd: SimdLevel, words: &mut impl Rng) -> Self {
        let state = [(); 4].map(|()| [(); STREAMS].map(|()| words.next_u64()));
        Self { simd, state, fallback: Random(Xoshiro256PlusPlus::from_rng(words)) }
    }

    /// Draws one die in each lane.
    pub fn fill<L: Lane>(&mut self, die: &FaceMap, out: &mut Column<L>) {
        match &die.mapping {
            Mapping::Stairs { .. } if die.is_consecutive() => {
                self.fill_indices(die, L::wrap(die.base), out);
            }
            Mapping::Stairs { slope, jumps } => {
                self.fill_indices(die, L::ZERO, out);
                let (indices, values) = (&out.clone(), &mut *out);
                let (base, slope) = (L::wrap(die.base), L::mask(*slope));
                self.simd.each(move |i| values[i] = base.add(indices[i] & slope));
                for &Jump { from_index, height } in jumps {
                    let (from, height, out) = (L::wrap(from_index), L::wrap(height), &mut *out);
                    self.simd
                        .each(move |i| out[i] = out[i].add(height & L::mask(indices[i] >= from)));
                }
            }
            Mapping::Table(values) => {
                self.fill_indices(die, L::ZERO, out);
                for lane in &mut out[..BLOCK] {
                    *lane = L::wrap(values[lane.word() as usize]);
                }
            }
        }
    }

    /// `base` plus the index of a face, in each lane.
    fn fill_indices<L: Lane>(&mut self, die: &FaceMap, base: L, out: &mut Column<L>) {
        match die.packing {
            Some(packing) => {
                with_dice!(DICE = packing => self.fill_packed::<L, DICE>(packing, base, out))
            }
            None => self.fill_wide(die.len, base, out),
        }
    }

    /// Draws one die in each lane, with that lane's sides.
    pub fn fill_varying<L: Lane>(&mut self, sides: ArgLanes<'_, L>, out: &mut Column<L>) {
        let words = &self.wide_words();
        // The exact test for an unfair word needs a division. This loop makes a cheaper one, which
        // every unfair word fails, and few others do.
        let suspect = with_lanes!(sides = sides => {
            let out = &mut *out;
            self.simd.any(move |i| {
                let sides = sides.at(i).word() as u32;
                let product = u64::from(words[i]) * u64::from(sides);
                out[i] = L::wrap((product >> 32) as i64 + 1);
                i32::from((product as u32) < sides)
            })
        });
        if !suspect {
            return;
        }
        for lane in 0..BLOCK {
            // An idle lane may have no sides.
            let sides = (sides.at(lane).word() as u32).max(1);
            if words[lane].wrapping_mul(sides) < sides.wrapping_neg() % sides {
                out[lane] = L::wrap(self.fallback.below(sides.into()) as i64 + 1);
            }
        }
    }

    /// The sum of `count` dice in each lane, for a die whose faces are consecutive.
    pub fn sum<L: Lane>(
        &mut self,
        die: &FaceMap,
        count: usize,
        out: &mut Column<L>,
        spare: &mut Column<L>,
    ) {
        match die.packing {
            _ if count == 0 => out.fill(L::ZERO),
            Some(densest) if count > 1 => self.sum_by_words(die, densest, count, out, spare),
            Some(_) | None => {
                self.fill(die, out);
                for _ in 1..count {
                    self.fill(die, spare);
                    let (out, faces) = (&mut *out, &*spare);
                    self.simd.each(move |i| out[i] = out[i].add(faces[i]));
                }
            }
        }
    }

    /// [`Generator::sum`], in passes that each add all the dice of one word to a lane.
    fn sum_by_words<L: Lane>(
        &mut self,
        die: &FaceMap,
        densest: Packing,
        count: usize,
        out: &mut Column<L>,
        spare: &mut Column<L>,
    ) {
        // An unfair group is written and then overwritten, so no pass can add in place. The passes
        // go back and forth between two columns, and the last one writes to `out`.
        let passes = count.div_ceil(densest.dice);
        let (mut to, mut from) = if passes % 2 == 1 { (out, spare) } else { (spare, out) };
        // The first pass takes the odd dice, and the base of all of them.
        let first = densest.at_most(count - (passes - 1) * densest.dice);
        let base = L::wrap(die.base.wrapping_mul(count as i64));
        with_dice!(DICE = first => self.sum_packed::<L, DICE>(first, base, to));
        for _ in 1..passes {
            std::mem::swap(&mut to, &mut from);
            with_dice!(DICE = densest => self.sum_packed::<L, DICE>(densest, &*from, to));
        }
    }

    #[inline(never)]
    fn fill_packed<L: Lane, const DICE: usize>(
        &mut self,
        packing: Packing,
        base: L,
        out: &mut Column<L>,
    ) {
        let state = &mut self.state;
        dispatch!(self.simd.0, simd => {
            let mut streams = Streams::load(simd, state);
            let unpacker = Unpacker::<_, DICE>::new(simd, packing);
            let (groups, base) = (out.as_chunks_mut::<GROUP>().0, [base; GROUP]);
            let (mut filled, mut turn) = (0, 0);
            while filled < GROUPS {
                let words: u16x32<_> = streams.next().bitcast();
                let faces = unpacker.faces(words, turn);
                turn += 1;
                for die in 0..DICE {
                    groups[filled + die] = L::add_faces(base, faces[die]);
                }
                // After an unfair group this adds 0, so the next one is written over it.
                filled += DICE * usize::from(unpacker.all_fair(words));
            }
            streams.store(state);
        });
    }

    /// Writes the sum of one word's dice, and of `start`, to each lane.
    #[inline(never)]
    fn sum_packed<L: Lane, const DICE: usize>(
        &mut self,
        packing: Packing,
        start: impl Groups<L>,
        out: &mut Column<L>,
    ) {
        let state = &mut self.state;
        dispatch!(self.simd.0, simd => {
            let mut streams = Streams::load(simd, state);
            let unpacker = Unpacker::<_, DICE>::new(simd, packing);
            let (groups, start) = (out.as_chunks_mut::<GROUP>().0, start);
            let (mut filled, mut turn) = (0, 0);
            while filled < GROUPS {
                let words: u16x32<_> = streams.next().bitcast();
                let faces = unpacker.faces(words, turn);
                turn += 1;
                let mut sum = faces[0];
                for &face in &faces[1..] {
                    sum += face;
                }
                groups[filled] = L::add_faces(start.group(filled), sum);
                filled += usize::from(unpacker.all_fair(words));
            }
            streams.store(state);
        });
    }

    /// [`Generator::fill_indices`] for a die that takes a 32-bit word.
    fn fill_wide<L: Lane>(&mut self, sides: u32, base: L, out: &mut Column<L>) {
        let (words, fair_from) = (&self.wide_words(), sides.wrapping_neg() % sides);
        let face =
            move |word: u32| base.add(L::wrap(((u64::from(word) * u64::from(sides)) >> 32) as i64));
        let unfair = move |word: u32| word.wrapping_mul(sides) < fair_from;
        let faces = &mut *out;
        let any_unfair = self.simd.any(move |i| {
            faces[i] = face(words[i]);
            i32::from(unfair(words[i]))
        });
        if any_unfair {
            for lane in (0..BLOCK).filter(|&lane| unfair(words[lane])) {
                out[lane] = base.add(L::wrap(self.fallback.below(sides.into()) as i64));
            }
        }
    }

    /// A random 32-bit word for each lane.
    fn wide_words(&mut self) -> [u32; BLOCK] {
        let (state, mut words) = (&mut self.state, [0; BLOCK]);
        dispatch!(self.simd.0, simd => {
            let mut streams = Streams::load(simd, state);
            for group in words.as_chunks_mut::<{ 2 * STREAMS }>().0 {
                *group = *streams.next().bitcast::<u32x16<_>>();
            }
            streams.store(state);
        });
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stream_is_xoshiro256_plus_plus() {
        for level in SimdLevel::available() {
            let mut generator = Generator::new(level, &mut Random::seeded(1).0);
            let state = generator.state;
            let words = generator.wide_words();
            for stream in 0..STREAMS {
                let seed: Vec<u8> =
                    state.iter().flat_map(|row| row[stream].to_le_bytes()).collect();
                let mut expected = Xoshiro256PlusPlus::from_seed(seed.try_into().unwrap());
                for halves in words.chunks(2).skip(stream).step_by(STREAMS) {
                    assert_eq!(
                        u64::from(halves[0]) | u64::from(halves[1]) << 32,
                        expected.next_u64()
                    );
                }
            }
        }
    }

    /// Every combination of faces comes from equally many of the 65,536 words.
    #[test]
    fn every_packing_is_exactly_fair() {
        let all_sides = (1..=1100).chain([4096, 10_000, 21_845, 32_768, 65_535]);
        for densest in all_sides.filter_map(Packing::densest) {
            for packing in (1..=densest.dice).map(|dice| densest.at_most(dice)) {
                let levels = SimdLevel::available();
                let sides = usize::from(packing.sides);
                let level = levels[sides % levels.len()];
                let mut counts = vec![0u32; sides.pow(packing.dice as u32)];
                with_dice!(DICE = packing => dispatch!(level.0, simd => {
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
