//! Operations for which x86 has one instruction, that LLVM does not find from portable code.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u8x64, u16x16, u16x32};

/// The high halves of the products.
#[inline(always)]
pub(super) fn multiply_high<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    {
        let (simd, level) = (a.simd, a.simd.level());
        if let Some(avx512) = level.as_avx512() {
            return x86::multiply_32(avx512, *a, *b).simd_into(simd);
        }
        if let Some(avx2) = level.as_avx2() {
            let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
            let low = u16x16::load_array(simd, x86::multiply_16(avx2, *a_low, *b_low));
            return low.combine(x86::multiply_16(avx2, *a_high, *b_high));
        }
    }
    let (low, high) = a.widening_mul(b);
    (low >> 16).narrow(high >> 16)
}

/// Narrows numbers below 256 to bytes, taking eight from each vector in turn. Fresh dice are equally
/// good in any order, and this is the one that costs nothing to get.
#[inline(always)]
pub(super) fn pack<S: Simd>(a: u16x16<S>, b: u16x16<S>) -> u8x32<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return x86::pack_16(avx2, *a, *b).simd_into(a.simd);
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    a_low.relaxed_narrow(b_low).combine(a_high.relaxed_narrow(b_high))
}

/// [`pack`] for twice as many.
#[inline(always)]
pub(super) fn pack_wide<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u8x64<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.simd.level().as_avx512() {
        return x86::pack_32(avx512, *a, *b).simd_into(a.simd);
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    pack(a_low, b_low).combine(pack(a_high, b_high))
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        _mm256_mulhi_epu16, _mm256_packus_epi16, _mm512_mulhi_epu16, _mm512_packus_epi16,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{kernel, u8x32, u8x64, u16x16, u16x32};

    kernel!(
        #[inline(always)]
        pub fn multiply_32(simd: Avx512, a: [u16; 32], b: [u16; 32]) -> [u16; 32] {
            let (a, b) = (u16x32::load_array(simd, a), u16x32::load_array(simd, b));
            *u16x32::simd_from(simd, _mm512_mulhi_epu16(a.into(), b.into()))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn multiply_16(simd: Avx2, a: [u16; 16], b: [u16; 16]) -> [u16; 16] {
            let (a, b) = (u16x16::load_array(simd, a), u16x16::load_array(simd, b));
            *u16x16::simd_from(simd, _mm256_mulhi_epu16(a.into(), b.into()))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn pack_32(simd: Avx512, a: [u16; 32], b: [u16; 32]) -> [u8; 64] {
            let (a, b) = (u16x32::load_array(simd, a), u16x32::load_array(simd, b));
            *u8x64::simd_from(simd, _mm512_packus_epi16(a.into(), b.into()))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn pack_16(simd: Avx2, a: [u16; 16], b: [u16; 16]) -> [u8; 32] {
            let (a, b) = (u16x16::load_array(simd, a), u16x16::load_array(simd, b));
            *u8x32::simd_from(simd, _mm256_packus_epi16(a.into(), b.into()))
        }
    );
}
