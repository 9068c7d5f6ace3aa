//! Finds the lanes in which a column of bytes is not 0.
//!
//! Counting them takes one comparison for each stride, which leaves a bit for each lane. Their
//! indices are read from those bits only if they are wanted.

use fearless_simd::i8x64;
use fearless_simd::prelude::*;

use crate::batch::lanes::{MAX_BLOCK, STRIDE};
use crate::batch::simd::{Pass, SimdLevel, dispatch};

/// Indices are written this many at a time, whether or not so many are left in the stride.
const BATCH: usize = 4;

/// Room for the indices of a whole block.
pub(super) type IndexBuffer = [u16; MAX_BLOCK + STRIDE];

/// Some lanes of a block.
pub(super) struct Selection {
    masks: [u64; MAX_BLOCK / STRIDE],
    strides: usize,
    count: usize,
}

impl Selection {
    pub fn new() -> Self {
        Self { masks: [0; _], strides: 0, count: 0 }
    }

    /// Selects the lanes that are not 0, and returns how many they are. It leaves out the padding.
    #[inline(never)]
    pub fn select(&mut self, pass: Pass, bytes: &[i8]) -> usize {
        self.strides = pass.len.div_ceil(STRIDE);
        let masks = &mut self.masks[..self.strides];
        self.count = dispatch!(pass.simd, simd => {
            let mut count = 0;
            for (mask, stride) in masks.iter_mut().zip(bytes.as_chunks::<STRIDE>().0) {
                *mask = !i8x64::load_array_ref(simd, stride).simd_eq(0).to_bitmask();
                count += mask.count_ones();
            }
            if let Some(last) = masks.last_mut() {
                let padding = *last & !(u64::MAX >> (pass.padded_len() - pass.len));
                (*last, count) = (*last ^ padding, count - padding.count_ones());
            }
            count as usize
        });
        self.count
    }

    /// Leaves selected only the lanes that are not 0 in another column too.
    pub fn keep(&mut self, pass: Pass, bytes: &[i8]) {
        let before = self.masks;
        self.select(pass, bytes);
        let masks = &mut self.masks[..self.strides];
        masks.iter_mut().zip(before).for_each(|(mask, before)| *mask &= before);
        self.count = masks.iter().map(|mask| mask.count_ones() as usize).sum();
    }

    /// The selected lanes, in ascending order. This is for when they are expected to be very few.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        let strides = if self.count == 0 { 0 } else { self.strides };
        self.masks[..strides].iter().enumerate().flat_map(|(stride, &mask)| {
            let rests =
                std::iter::successors(Some(mask), |&rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| stride * STRIDE + rest.trailing_zeros() as usize)
        })
    }

    /// Writes the selected lanes to a buffer, in ascending order.
    #[inline(never)]
    pub fn write_indices<'a>(&self, simd: SimdLevel, buffer: &'a mut IndexBuffer) -> &'a [u16] {
        // A loop that stopped at each stride's last lane would be mispredicted every time. So each
        // stride writes as many indices as nearly all of them need, and the next overwrites the rest.
        let mean = self.count / self.strides.max(1);
        let usual = (mean + mean / 2 + 2).min(STRIDE);
        dispatch!(simd, _ => {
            let mut len = 0;
            for (first, &mask) in (0..).step_by(STRIDE).zip(&self.masks[..self.strides]) {
                let (count, mut rest) = (mask.count_ones() as usize, mask);
                let batches = buffer[len..][..STRIDE].as_chunks_mut::<BATCH>().0;
                for batch in &mut batches[..count.max(usual).div_ceil(BATCH)] {
                    for index in batch {
                        *index = first + rest.trailing_zeros() as u16;
                        rest &= rest.wrapping_sub(1);
                    }
                }
                len += count;
            }
        });
        &buffer[..self.count]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_every_lane_and_none_of_the_padding() {
        for (simd, every) in SimdLevel::available().into_iter().cycle().zip([1, 2, 3, 7, 50, 5000])
        {
            let bytes: Vec<i8> =
                (0..MAX_BLOCK).map(|lane| (lane * lane % every == 0).into()).collect();
            for len in [1, 63, 64, 65, 1000, MAX_BLOCK] {
                let expected: Vec<usize> = (0..len).filter(|&lane| bytes[lane] != 0).collect();
                let (mut selection, mut buffer) = (Selection::new(), [0; _]);
                assert_eq!(selection.select(Pass { simd, len }, &bytes), expected.len());
                assert_eq!(Vec::from_iter(selection.lanes()), expected);
                let indices = selection.write_indices(simd, &mut buffer);
                assert!(indices.iter().map(|&index| usize::from(index)).eq(expected));
            }
        }
    }
}
