//! Columns of exactly unbiased faces, from eight xoshiro256++ streams in one vector.

mod intrinsics;
mod packed;
mod single;

use self::single::Words;
use crate::batch::lanes::{Column, MAX_BLOCK};
use crate::batch::run::selection::Selection;
use crate::{Random, Xoshiro256PlusPlus};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const STREAMS: usize = 8;

#[repr(C, align(64))]
pub(super) struct Generator {
    /// The four state words of each stream.
    state: [[u64; STREAMS]; 4],
    /// Draws a single die again if its word was unfair.
    scalar: Random,
    /// Working memory for single dice.
    words: Words,
    suspects: Column<i8>,
    selection: Selection,
}

/// All that decides what a [`Generator`] draws next.
pub(super) struct Position([[u64; STREAMS]; 4], Xoshiro256PlusPlus);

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

impl Generator {
    pub fn new() -> Self {
        Self {
            state: [[0; STREAMS]; 4],
            scalar: Random::seeded(0),
            words: Words::default(),
            suspects: Column::new(MAX_BLOCK),
            selection: Selection::new(),
        }
    }

    /// Starts new streams from these words.
    pub fn seed(&mut self, words: &mut impl Rng) {
        self.state = [(); 4].map(|()| [(); STREAMS].map(|()| words.next_u64()));
        self.scalar = Random(Xoshiro256PlusPlus::from_rng(words));
    }

    pub fn position(&self) -> Position {
        Position(self.state, self.scalar.0.clone())
    }

    pub fn rewind(&mut self, Position(state, scalar): Position) {
        (self.state, self.scalar) = (state, Random(scalar));
    }

    /// A scalar generator whose draws do not affect this one's.
    pub fn split(&mut self) -> Random {
        Random::seeded(self.scalar.0.next_u64())
    }
}
