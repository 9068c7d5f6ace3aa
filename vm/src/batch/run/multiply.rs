//! The high halves of 16-bit products. x86 has one instruction for this, but LLVM does not find it
//! from the portable code, so it is named here.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

#[inline(always)]
pub(super) fn multiply_high<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    {
        let (simd, level) = (a.simd, a.simd.level());
        if let Some(avx512) = level.as_avx512() {
            return x86::by_32(avx512, *a, *b).simd_into(simd);
        }
        if let Some(avx2) = level.as_avx2() {
            let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
            let low = fearless_simd::u16x16::load_array(simd, x86::by_16(avx2, *a_low, *b_low));
            return low.combine(x86::by_16(avx2, *a_high, *b_high));
        }
    }
    let (low, high) = a.widening_mul(b);
    (low >> 16).narrow(high >> 16)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{_mm256_mulhi_epu16, _mm512_mulhi_epu16};

    use fearless_simd::prelude::*;
    use fearless_simd::{kernel, u16x16, u16x32};

    kernel!(
        #[inline(always)]
        pub fn by_32(simd: Avx512, a: [u16; 32], b: [u16; 32]) -> [u16; 32] {
            let (a, b) = (u16x32::load_array(simd, a), u16x32::load_array(simd, b));
            *u16x32::simd_from(simd, _mm512_mulhi_epu16(a.into(), b.into()))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn by_16(simd: Avx2, a: [u16; 16], b: [u16; 16]) -> [u16; 16] {
            let (a, b) = (u16x16::load_array(simd, a), u16x16::load_array(simd, b));
            *u16x16::simd_from(simd, _mm256_mulhi_epu16(a.into(), b.into()))
        }
    );
}
