//! Dice that take a random word each: large ones, and those whose sides differ from lane to lane.
//!
//! The face is the high half of the word times the sides, as in `packed`. A word has so many more
//! values than the die has sides that few are unfair, and each of those is replaced on its own.

use super::{Generator, STREAMS, Streams};
use crate::batch::lanes::{Lane, MAX_BLOCK};
use crate::batch::run::link::{Operand, with_operand};
use crate::batch::simd::{Pass, Splat, dispatch};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

/// The random words of a block, in each width.
#[derive(Default)]
pub(in crate::batch::run) struct Words {
    narrow: Vec<u16>,
    wide: Vec<u32>,
}

/// A lane type for a die with a word of its own.
pub(in crate::batch::run) trait SingleLane: Lane {
    /// Wide enough that few words are unfair.
    type Word: Copy + Default + Into<u64>;
    const WORD_BITS: u32 = 8 * size_of::<Self::Word>() as u32;

    fn words(words: &mut Words) -> &mut Vec<Self::Word>;
    fn store<S: Simd>(random: u64x8<S>, words: &mut [Self::Word]);
    /// The face, from 1, and the low half of the product.
    fn multiply(word: Self::Word, sides: Self) -> (Self, Self::Word);
    /// Whether a low half is below this number, read as a word.
    fn is_below(low: Self::Word, bound: Self) -> bool;
}

macro_rules! single_lanes {
    ($($lane:ty: $word:ty, $product:ty, $vector:ident, $field:ident;)+) => {$(
        impl SingleLane for $lane {
            type Word = $word;

            fn words(words: &mut Words) -> &mut Vec<$word> {
                &mut words.$field
            }
            #[inline(always)]
            fn store<S: Simd>(random: u64x8<S>, words: &mut [$word]) {
                random.bitcast::<fearless_simd::$vector<S>>().store_slice(words);
            }
            #[inline(always)]
            fn multiply(word: $word, sides: Self) -> (Self, $word) {
                let product = <$product>::from(word) * <$product>::from(sides as $word);
                let high = product >> <$word>::BITS;
                ((high as Self).wrapping_add(1), word.wrapping_mul(sides as $word))
            }
            #[inline(always)]
            fn is_below(low: $word, bound: Self) -> bool {
                low < bound as $word
            }
        }
    )+};
}

single_lanes! {
    i16: u16, u32, u16x32, narrow;
    i32: u32, u64, u32x16, wide;
    i64: u32, u64, u32x16, wide;
}

impl Generator {
    /// Draws one die in each lane, from 1 to that lane's sides.
    pub fn fill_singly<L: SingleLane>(
        &mut self,
        pass: Pass,
        out: &mut [L],
        sides: Operand<&[L], L>,
    ) {
        let Self { state, words, suspects, selection, scalar } = self;
        let words = L::words(words);
        words.resize(MAX_BLOCK, L::Word::default());
        fill_words::<L>(pass, state, words);
        let words = &words[..];
        let fair_from = |sides: u64| (1 << L::WORD_BITS) % sides;
        with_operand!(sides = sides => {
            pass.map(out, (words, sides), |(word, sides)| L::multiply(word, sides).0)
        });
        match sides {
            Operand::Constant(Splat(sides)) => {
                let bound = L::from_word(fair_from(sides.word() as u64) as i64);
                pass.map(suspects, words, move |word| {
                    L::is_below(L::multiply(word, sides).1, bound).into()
                });
            }
            // The exact test needs a division. Every unfair word fails this one, and few others do.
            Operand::Column(sides) => pass.map(suspects, (words, sides), |(word, sides)| {
                L::is_below(L::multiply(word, sides).1, sides).into()
            }),
        }
        selection.select(pass, suspects);
        for lane in selection.lanes() {
            // A lane that has failed may have no sides.
            let (low, sides) =
                (L::multiply(words[lane], sides.at(lane)).1, sides.at(lane).word().max(1));
            if low.into() < fair_from(sides as u64) {
                out[lane] = L::from_word(scalar.below(sides as u64) as i64 + 1);
            }
        }
    }
}

/// A random word for each lane.
#[inline(never)]
fn fill_words<L: SingleLane>(pass: Pass, state: &mut [[u64; STREAMS]; 4], words: &mut [L::Word]) {
    dispatch!(pass.simd, simd => {
        let mut streams = Streams::load(simd, state);
        let per_vector = size_of::<[u64; STREAMS]>() / size_of::<L::Word>();
        for words in words[..pass.padded_len()].chunks_exact_mut(per_vector) {
            L::store(streams.next(), words);
        }
        streams.store(state);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::SimdLevel;
    use crate::rand_core::{Rng, SeedableRng};
    use crate::{Random, Xoshiro256PlusPlus};

    #[test]
    fn each_stream_is_xoshiro256_plus_plus() {
        for level in SimdLevel::available() {
            let mut generator = Generator::new();
            generator.seed(&mut Random::seeded(1).0);
            let (state, mut words) = (generator.state, [0; 2048]);
            fill_words::<i32>(Pass { simd: level, len: 2048 }, &mut generator.state, &mut words);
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
}
