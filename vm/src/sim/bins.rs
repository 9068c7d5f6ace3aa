//! An array of counts that takes a block of values at a time.
//!
//! A scattered increment costs more than most rolls do. So a narrow block is counted in vectors,
//! eight bins a pass: each value becomes a byte with one bit set, and carry-save adders count each
//! of the eight bits. The digits of those counts are added up only every hundred or so blocks.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};

use crate::batch::{BLOCK, Lane, SimdLevel};

/// Up to this many passes beat scattered increments. Their bins also have to fit in a byte.
const MOST_PASSES: usize = 20;

/// Only a short array is counted in vectors, which bounds the memory for digits.
const MOST_BINS: usize = 1 << 10;
const MOST_BINS_IN_ALL: usize = 1 << 17;

const PLACES: usize = 12;

/// The values that one tree of adders takes: 16 for each of 64 counters.
const TREE: usize = 16 * 64;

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
    blocks: u32,
    most_in_vectors: usize,
}

impl Bins {
    /// One of this many.
    pub fn new(arrays: usize) -> Self {
        let most_in_vectors = MOST_BINS.min(MOST_BINS_IN_ALL / arrays);
        Self { counts: Vec::new(), digits: Vec::new(), blocks: 0, most_in_vectors }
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
            if len <= self.most_in_vectors { len.div_ceil(8) } else { 0 },
            Digits([[0; 64]; PLACES]),
        );
    }

    #[inline]
    pub fn add(&mut self, bin: usize) {
        self.counts[bin] += 1;
    }

    /// Adds each value to the bin `value - base`, which is in `used`.
    pub fn add_block<L: Lane>(
        &mut self,
        simd: SimdLevel,
        values: &[L],
        base: L,
        used: RangeInclusive<usize>,
    ) {
        let passes = used.start() / 8..used.end() / 8 + 1;
        let low = base.add(L::wrap(8 * passes.start as i64));
        match (<&[L; BLOCK]>::try_from(values), self.digits.get_mut(passes)) {
            (Ok(values), Some(digits)) if digits.len() <= MOST_PASSES => {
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
                    (base.add(L::wrap(first as i64)).word(), &mut self.counts[used]);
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

    #[inline(always)]
    fn flush(&mut self) {
        if std::mem::take(&mut self.blocks) == 0 {
            return;
        }
        for (counts, digits) in self.counts.chunks_mut(8).zip(&mut self.digits) {
            for (place, digits) in
                digits.0.iter_mut().enumerate().filter(|(_, digits)| **digits != [0; 64])
            {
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

#[inline(always)]
fn count_bits<S: Simd, L: Lane>(simd: S, values: &[L; TREE], low: L, digits: &mut [Digits]) {
    const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
    let mut bytes = [0u8; TREE];
    for lane in 0..TREE {
        bytes[lane] = values[lane].sub(low).word() as u8;
    }
    let groups = bytes.as_chunks::<64>().0;
    let (bits, past) = (u8x64::block_splat(BITS.simd_into(simd)), u8x64::splat(simd, 8));

    for (pass, Digits(digits)) in digits.iter_mut().enumerate() {
        let mut places = [past; 4];
        for (place, &digits) in places.iter_mut().zip(&*digits) {
            *place = u8x64::load_array(simd, digits);
        }
        let mut fours = [past; 4];
        for (four, quad) in fours.iter_mut().zip(groups.as_chunks::<4>().0) {
            let mut marks = [past; 4];
            for (mark, &group) in marks.iter_mut().zip(quad) {
                *mark = bits.swizzle_dyn_within_blocks(
                    (u8x64::load_array(simd, group) - 8 * pass as u8).min(past),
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

#[inline(always)]
fn add_two<S: Simd>(sum: &mut u8x64<S>, a: u8x64<S>, b: u8x64<S>) -> u8x64<S> {
    let (either, before) = (a ^ b, *sum);
    *sum = either ^ before;
    (a & b) | (either & before)
}
