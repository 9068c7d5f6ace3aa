//! Counts values that lie close together in vectors, with one pass for each eight bins.
//!
//! In a pass, a value becomes a byte in which only its bin's bit is set, or no bit if its bin is not
//! one of the eight. The bytes are added as eight binary counters side by side, with one byte for
//! each binary place.
//!
//! Say that the values 2, 5 and 2 come to the same counters. They become `00000100`, `00100000` and
//! `00000100`. Afterwards the ones place is `00100000` and the twos place is `00000100`: bin 5 has a
//! count of 1, and bin 2 a count of 2. A vector holds 64 such bytes. Only every few hundred blocks are
//! these digits turned into ordinary counts.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::batch::{SimdLevel, dispatch};

/// The bins of one pass.
pub(super) const BINS_PER_PASS: usize = 8;

/// How many counters each bin has. The values go to them in turn.
const COUNTERS: usize = 64;

/// The binary places of a counter.
const PLACES: usize = 14;

/// The values that one tree of adders takes: 16 for each counter.
pub(super) const TREE: usize = 16 * COUNTERS;

const MAX_TREES: usize = ((1 << PLACES) - 1) / (TREE / COUNTERS);

/// The counters of eight bins. Bit b of `self.0[place][counter]` is a binary digit of a
/// counter for bin b.
#[derive(Clone)]
#[repr(align(64))]
struct Digits([[u8; COUNTERS]; PLACES]);

/// What has yet to be added to an array of counts.
#[derive(Default)]
pub(super) struct DigitCounters {
    /// For each run of eight bins.
    passes: Vec<Digits>,
    /// How many trees they hold.
    trees: usize,
}

impl DigitCounters {
    /// Counts whole trees of bytes, whose bins are all in these passes. `low` is the byte of the
    /// first such bin, and the others follow it, wrapping round if they have to.
    pub fn add(
        &mut self,
        simd: SimdLevel,
        trees: &[[i8; TREE]],
        low: i8,
        passes: Range<usize>,
        counts: &mut [u64],
    ) {
        if self.trees + trees.len() > MAX_TREES {
            self.flush(simd, counts);
        }
        if self.passes.len() < passes.end {
            self.passes.resize(passes.end, Digits([[0; COUNTERS]; PLACES]));
        }
        self.trees += trees.len();
        let passes = &mut self.passes[passes];
        dispatch!(simd, simd => {
            // A shuffle chooses from 16 bytes, so with no more bins than that, none is cut off.
            let is_narrow = passes.len() <= 2;
            for (pass, digits) in passes.iter_mut().enumerate() {
                let first = low.wrapping_add((pass * BINS_PER_PASS) as i8);
                for trees in trees.chunks(4) {
                    if is_narrow {
                        count_pass::<_, false>(simd, trees, low, BITS[pass], digits);
                    } else {
                        count_pass::<_, true>(simd, trees, first, BITS[0], digits);
                    }
                }
            }
        });
    }

    /// Moves what the digits have counted into `counts`.
    #[inline(never)]
    pub fn flush(&mut self, simd: SimdLevel, counts: &mut [u64]) {
        if std::mem::take(&mut self.trees) == 0 {
            return;
        }
        let passes = counts.chunks_mut(BINS_PER_PASS).zip(&mut self.passes);
        dispatch!(simd, _ => for (counts, digits) in passes {
            digits.drain_into(counts);
        });
    }
}

impl Digits {
    #[inline(always)]
    fn drain_into(&mut self, counts: &mut [u64]) {
        for (place, digits) in self.0.iter_mut().enumerate() {
            if *digits == [0; COUNTERS] {
                continue;
            }
            for (bin, count) in counts.iter_mut().enumerate() {
                let (bit_of_bin, mut ones) = (0x0101_0101_0101_0101 << bin, 0);
                for &eight in digits.as_chunks().0 {
                    ones += (u64::from_ne_bytes(eight) & bit_of_bin).count_ones();
                }
                *count += u64::from(ones) << place;
            }
            *digits = [0; COUNTERS];
        }
    }
}

/// The bit of each of sixteen bins, in a pass over the first eight and in one over the others.
const BITS: [[u8; 16]; 2] = [
    [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128],
];

/// Counts the bit of each byte in at most four trees. `bits` is for the bytes from `low` up. With
/// `CUT_OFF`, its last entry stands for all other bytes too.
#[inline(always)]
fn count_pass<S: Simd, const CUT_OFF: bool>(
    simd: S,
    trees: &[[i8; TREE]],
    low: i8,
    bits: [u8; 16],
    Digits(digits): &mut Digits,
) {
    let (bits, last) = (S::u8s::block_splat(bits.simd_into(simd)), S::u8s::splat(simd, 15));
    let (zero, width) = (S::u8s::splat(simd, 0), S::u8s::LEN);
    // Taking only as many counters as one register holds leaves enough registers for the places.
    for start in (0..COUNTERS).step_by(width) {
        let mut places = [zero; 6];
        for (place, digits) in places.iter_mut().zip(&*digits) {
            *place = S::u8s::from_slice(simd, &digits[start..][..width]);
        }
        // A tree adds sixteen vectors to the four lowest places, and leaves one carry for the next two.
        let mut sixteens = [zero; 4];
        for (sixteen, tree) in sixteens.iter_mut().zip(trees) {
            let mut fours = [zero; 4];
            for (four, quad) in
                fours.iter_mut().zip(tree.as_chunks::<COUNTERS>().0.as_chunks::<4>().0)
            {
                let mut marks = [zero; 4];
                for (mark, bytes) in marks.iter_mut().zip(quad) {
                    let bins: S::u8s =
                        (S::i8s::from_slice(simd, &bytes[start..][..width]) - low).bitcast();
                    *mark =
                        bits.swizzle_dyn_within_blocks(if CUT_OFF { bins.min(last) } else { bins });
                }
                *four = add_four::<S>(&mut places[..2], marks);
            }
            *sixteen = add_four::<S>(&mut places[2..4], fours);
        }
        let mut carry = add_four::<S>(&mut places[4..], sixteens);
        let (low_places, high_places) = digits.split_at_mut(places.len());
        for (digits, place) in low_places.iter_mut().zip(places) {
            place.store_slice(&mut digits[start..][..width]);
        }
        for digits in high_places {
            let before = S::u8s::from_slice(simd, &digits[start..][..width]);
            (before ^ carry).store_slice(&mut digits[start..][..width]);
            carry &= before;
        }
    }
}

/// Adds four bits to a number of two digits, and returns the carry.
#[inline(always)]
fn add_four<S: Simd>(places: &mut [S::u8s], [a, b, c, d]: [S::u8s; 4]) -> S::u8s {
    let (first, second) = (add_two::<S>(&mut places[0], a, b), add_two::<S>(&mut places[0], c, d));
    add_two::<S>(&mut places[1], first, second)
}

/// A full adder: adds two bits to a digit, and returns the carry.
#[inline(always)]
fn add_two<S: Simd>(sum: &mut S::u8s, a: S::u8s, b: S::u8s) -> S::u8s {
    let (either, before) = (a ^ b, *sum);
    *sum = either ^ before;
    (a & b) | (either & before)
}
