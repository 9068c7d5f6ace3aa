//! An array of counts that takes a block of values at a time.
//!
//! Adding 1 to a bin for each value costs more than most rolls do. So a block whose values lie close
//! together is counted in vectors, with one pass for each eight bins. In a pass, a value becomes a
//! byte in which only its bin's bit is set, or no bit if its bin is not one of the eight. The bytes
//! are added as eight binary counters side by side, with one byte for each binary place.
//!
//! Say that the values 2, 5 and 2 come to the same counters. They become `00000100`, `00100000` and
//! `00000100`. Afterwards the ones place is `00100000` and the twos place is `00000100`: bin 5 has a
//! count of 1, and bin 2 a count of 2. A vector holds 64 such bytes. Only every hundred or so blocks
//! are these digits turned into ordinary counts.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};

use super::BLOCK;
use crate::batch::{Lane, SimdLevel};

/// With more passes than this, adding 1 for each value is faster. The passes' bins also have to be
/// few enough to number in a byte.
const MAX_PASSES: usize = 20;

/// Only a short array is counted in vectors, which bounds the memory for digits.
const MAX_VECTOR_BINS: usize = 1 << 10;
const MAX_VECTOR_BINS_IN_ALL: usize = 1 << 17;

/// The binary places of a counter.
const PLACES: usize = 12;

/// The values that one tree of adders takes: 16 for each of 64 counters.
const TREE: usize = 16 * 64;

/// Each block adds at most `BLOCK / 64` to a counter.
const BLOCKS_TO_OVERFLOW: u32 = ((1 << PLACES) / (BLOCK / 64)) as u32;

/// 64 counters for each of eight bins. Bit b of `self.0[place][counter]` is a binary digit of a
/// counter for bin b.
#[derive(Clone)]
#[repr(align(64))]
struct Digits([[u8; 64]; PLACES]);

pub(super) struct Bins {
    counts: Vec<u64>,
    /// What has yet to be added to `counts`, for each run of eight bins.
    digits: Vec<Digits>,
    /// How many blocks `digits` holds.
    blocks: u32,
    max_len_in_vectors: usize,
}

impl Bins {
    /// One of so many `arrays`, which share the limit on memory for digits.
    pub fn new(arrays: usize) -> Self {
        let max_len_in_vectors = MAX_VECTOR_BINS.min(MAX_VECTOR_BINS_IN_ALL / arrays);
        Self { counts: Vec::new(), digits: Vec::new(), blocks: 0, max_len_in_vectors }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Adds empty bins: `before` of them in front, and then enough to make `len`.
    pub fn grow(&mut self, before: usize, len: usize) {
        self.flush();
        self.counts.splice(..0, std::iter::repeat_n(0, before));
        self.counts.resize(len, 0);
        self.digits.resize(
            if len <= self.max_len_in_vectors { len.div_ceil(8) } else { 0 },
            Digits([[0; 64]; PLACES]),
        );
    }

    #[inline]
    pub fn add(&mut self, bin: usize) {
        self.counts[bin] += 1;
    }

    /// Adds each value to the bin `value - base`, which is in `used`.
    pub fn add_block<L: Lane + Ord>(
        &mut self,
        simd: SimdLevel,
        values: &[L],
        base: L,
        used: RangeInclusive<usize>,
    ) {
        let passes = used.start() / 8..used.end() / 8 + 1;
        let low = base.add(L::from_word(8 * passes.start as i64));
        match (<&[L; BLOCK]>::try_from(values), self.digits.get_mut(passes)) {
            (Ok(values), Some(digits)) if digits.len() <= MAX_PASSES => {
                dispatch!(simd.0, simd => {
                    for values in values.as_chunks().0 {
                        count_bits(simd, values, low, digits);
                    }
                });
                self.blocks += 1;
                if self.blocks + 1 == BLOCKS_TO_OVERFLOW {
                    dispatch!(simd.0, _ => self.flush());
                }
            }
            _ => {
                let first = *used.start();
                let (lowest, counts) =
                    (base.add(L::from_word(first as i64)).word(), &mut self.counts[used]);
                values
                    .iter()
                    .for_each(|value| counts[value.word().wrapping_sub(lowest) as usize] += 1);
            }
        }
    }

    pub fn counts(&mut self) -> &[u64] {
        self.flush();
        &self.counts
    }

    /// Moves what the digits have counted into `counts`.
    #[inline(always)]
    fn flush(&mut self) {
        if std::mem::take(&mut self.blocks) == 0 {
            return;
        }
        for (counts, digits) in self.counts.chunks_mut(8).zip(&mut self.digits) {
            for (place, digits) in digits.0.iter_mut().enumerate() {
                if *digits == [0; 64] {
                    continue;
                }
                for (bin, count) in counts.iter_mut().enumerate() {
                    let mut ones = 0;
                    for &eight in digits.as_chunks().0 {
                        ones += (u64::from_ne_bytes(eight) & (0x0101_0101_0101_0101 << bin))
                            .count_ones();
                    }
                    *count += u64::from(ones) << place;
                }
                *digits = [0; 64];
            }
        }
    }
}

/// Counts the values into `digits`, whose first bin is that of the value `low`.
#[inline(always)]
fn count_bits<S: Simd, L: Lane>(simd: S, values: &[L; TREE], low: L, digits: &mut [Digits]) {
    /// The byte for each of the eight bins of a pass. Index 8 stands for all other bins.
    const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
    let mut bytes = [0u8; TREE];
    for lane in 0..TREE {
        bytes[lane] = values[lane].sub(low).word() as u8;
    }
    let groups = bytes.as_chunks::<64>().0;
    let (bits, outside) = (u8x64::block_splat(BITS.simd_into(simd)), u8x64::splat(simd, 8));

    for (pass, Digits(digits)) in digits.iter_mut().enumerate() {
        // Sixteen vectors are added to the four lowest places, which leaves one carry for the rest.
        let mut places = [outside; 4];
        for (place, &digits) in places.iter_mut().zip(&*digits) {
            *place = u8x64::load_array(simd, digits);
        }
        let mut fours = [outside; 4];
        for (four, quad) in fours.iter_mut().zip(groups.as_chunks::<4>().0) {
            let mut marks = [outside; 4];
            for (mark, &group) in marks.iter_mut().zip(quad) {
                *mark = bits.swizzle_dyn_within_blocks(
                    (u8x64::load_array(simd, group) - 8 * pass as u8).min(outside),
                );
            }
            *four = add_four(&mut places[..2], marks);
        }
        let mut carry = add_four(&mut places[2..], fours);
        let (low_places, high_places) = digits.split_at_mut(4);
        for (digits, place) in low_places.iter_mut().zip(places) {
            *digits = *place;
        }
        for digits in high_places {
            let before = u8x64::load_array(simd, *digits);
            (*digits, carry) = (*(before ^ carry), before & carry);
        }
    }
}

/// Adds four bits to a number of two digits, and returns the carry.
#[inline(always)]
fn add_four<S: Simd>(places: &mut [u8x64<S>], [a, b, c, d]: [u8x64<S>; 4]) -> u8x64<S> {
    let (first, second) = (add_two(&mut places[0], a, b), add_two(&mut places[0], c, d));
    add_two(&mut places[1], first, second)
}

/// A full adder: adds two bits to a digit, and returns the carry.
#[inline(always)]
fn add_two<S: Simd>(sum: &mut u8x64<S>, a: u8x64<S>, b: u8x64<S>) -> u8x64<S> {
    let (either, before) = (a ^ b, *sum);
    *sum = either ^ before;
    (a & b) | (either & before)
}
