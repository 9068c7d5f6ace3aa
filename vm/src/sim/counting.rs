//! The histogram of one block.
//!
//! A scattered increment costs over a cycle a value, which is more than most rolls. So narrow
//! ranges are counted in vectors, eight bins a pass: each value becomes a byte with one bit set, and
//! carry-save adders count each of the eight bits across the block.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};

use crate::batch::{BLOCK, Lane, SimdLevel};

/// Up to this many bins, the passes beat scattered increments.
const FEW_BINS: usize = 112;

/// Adds each value to `counts[value - low]`.
pub(super) fn count<L: Lane>(simd: SimdLevel, values: &[L], low: L, counts: &mut [u64]) {
    match <&[L; BLOCK]>::try_from(values) {
        Ok(values) if counts.len() <= FEW_BINS => {
            dispatch!(simd.0, simd => count_by_bits(simd, values, low, counts))
        }
        _ => values
            .iter()
            .for_each(|value| counts[value.word().wrapping_sub(low.word()) as usize] += 1),
    }
}

#[inline(always)]
fn count_by_bits<S: Simd, L: Lane>(simd: S, values: &[L; BLOCK], low: L, counts: &mut [u64]) {
    let mut bytes = [0u8; BLOCK];
    for lane in 0..BLOCK {
        bytes[lane] = values[lane].sub(low).word() as u8;
    }
    let groups = bytes.as_chunks::<64>().0;
    let bits = u8x64::from_fn(simd, |index| if index % 16 < 8 { 1 << (index % 16) } else { 0 });
    let (zero, past) = (u8x64::splat(simd, 0), u8x64::splat(simd, 8));

    for (pass, counts) in counts.chunks_mut(8).enumerate() {
        // Place n holds bit n of the count, for each of 64 lanes and 8 bins.
        let mut places = [zero; 5];
        let mut carries = [zero; 4];
        for (index, quad) in groups.as_chunks::<4>().0.iter().enumerate() {
            let mut marks = [zero; 4];
            for (mark, &group) in marks.iter_mut().zip(quad) {
                *mark = bits.swizzle_dyn_within_blocks(
                    (u8x64::load_array(simd, group) - 8 * pass as u8).min(past),
                );
            }
            let first = add(&mut places[0], marks[0], marks[1]);
            let second = add(&mut places[0], marks[2], marks[3]);
            carries[index] = add(&mut places[1], first, second);
        }
        let first = add(&mut places[2], carries[0], carries[1]);
        let second = add(&mut places[2], carries[2], carries[3]);
        places[4] = add(&mut places[3], first, second);

        for (bin, count) in counts.iter_mut().enumerate() {
            let mut found = 0;
            for (place, digits) in places.into_iter().enumerate() {
                found += (digits & (1 << bin)).simd_ne(zero).to_bitmask().count_ones() << place;
            }
            *count += u64::from(found);
        }
    }
}

/// Adds two bits to one, and returns the carry.
#[inline(always)]
fn add<S: Simd>(sum: &mut u8x64<S>, a: u8x64<S>, b: u8x64<S>) -> u8x64<S> {
    let (either, before) = (a ^ b, *sum);
    *sum = either ^ before;
    (a & b) | (either & before)
}
