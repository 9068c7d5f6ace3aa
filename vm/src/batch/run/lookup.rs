//! Looks each lane up in a table.

use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i8x64, u8x64};

use crate::batch::lanes::{Lane, STRIDE};
use crate::batch::plan::{SHUFFLE_LEN, Table};
use crate::batch::simd::{Pass, dispatch};

pub(super) fn lookup<K: Lane, L: Lane>(pass: Pass, out: &mut [L], keys: &[K], table: &Table) {
    let at = table.reader();
    for (out, key) in out.iter_mut().zip(&keys[..pass.len]) {
        *out = L::from_word(at(key.word()));
    }
}

/// A table's entry for every byte, so that a key needs no test of its bounds.
pub(super) struct ByByte<L>([L; 256]);

impl<L: Lane> ByByte<L> {
    pub fn new(table: &Table) -> Self {
        Self(std::array::from_fn(|byte| L::from_word(table.at((byte as i8).into()))))
    }

    #[inline(never)]
    pub fn lookup(&self, pass: Pass, out: &mut [L], keys: &[i8]) {
        for (out, &key) in out.iter_mut().zip(&keys[..pass.len]) {
            *out = self.0[usize::from(key as u8)];
        }
    }
}

/// For keys and entries that are bytes. A shuffle looks a whole vector up in one row of the table,
/// and each lane takes its result from the row that its key is in.
#[inline(never)]
pub(super) fn lookup_bytes(pass: Pass, out: &mut [i8], keys: &[i8], table: &Table) {
    let (keys, low, rows) = (&keys[..pass.padded_len()], table.low as i8, &table.rows[..]);
    dispatch!(pass.simd, simd => {
        for (out, keys) in out.as_chunks_mut::<STRIDE>().0.iter_mut().zip(keys.as_chunks().0) {
            let indices: u8x64<_> = (i8x64::load_array_ref(simd, keys) - low).bitcast();
            let in_row = indices & (SHUFFLE_LEN as u8 - 1);
            let row_start = indices - in_row;
            let (mut found, mut start) = (i8x64::splat(simd, 0), u8x64::splat(simd, 0));
            for row in rows {
                let row = i8x64::block_splat(i8x16::load_array_ref(simd, row));
                found = row_start.simd_eq(start).select(row.swizzle_dyn_within_blocks(in_row), found);
                start += SHUFFLE_LEN as u8;
            }
            found.store_array(out);
        }
    });
}
