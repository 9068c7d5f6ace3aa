//! Columns, their lane types, and loops over them compiled for each SIMD level.

use std::ops::{BitAnd, BitOr, BitXor, Deref, DerefMut, Not, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32, i32x16, i64x8, u16x32};

/// Trials in a block. Larger blocks spread the cost of each step, and smaller ones fit the cache.
pub(crate) const BLOCK: usize = 2048;

/// Lanes that are drawn together. It is fixed, so that a seed means the same on every processor.
pub(crate) const GROUP: usize = 32;

/// The most dice that come from one random word.
pub(super) const MOST_PACKED: usize = 4;

const LEN: usize = BLOCK + (MOST_PACKED - 1) * GROUP;

/// One word of a trial. Arithmetic wraps: the planner has shown that live lanes do not overflow,
/// and the others may hold anything.
pub(crate) trait Lane:
    Copy
    + Ord
    + Into<i64>
    + From<bool>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shr<u32, Output = Self>
    + Send
    + 'static
{
    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;

    fn wrap(word: i64) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// The quotient, rounded down. Anything, for a divisor of 0.
    fn floor_div(self, divisor: Self) -> Self;
    fn add_faces<S: Simd>(group: [Self; GROUP], faces: u16x32<S>) -> [Self; GROUP];

    #[inline(always)]
    fn word(self) -> i64 {
        self.into()
    }

    /// All ones or all zeros.
    #[inline(always)]
    fn mask(on: bool) -> Self {
        Self::ZERO.sub(on.into())
    }

    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO.sub(self)
    }
}

macro_rules! lanes {
    ($($lane:ty: $vector:ident, |$faces:ident| $widened:expr, |$a:ident, $b:ident| $floor_div:expr;)+) => {$(
        impl Lane for $lane {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN: Self = <$lane>::MIN;
            const MAX: Self = <$lane>::MAX;

            #[inline(always)]
            fn wrap(word: i64) -> Self {
                word as Self
            }
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn mul(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
            #[inline(always)]
            fn floor_div(self, divisor: Self) -> Self {
                let ($a, $b) = (self, divisor);
                $floor_div
            }
            #[inline(always)]
            fn add_faces<S: Simd>(mut group: [Self; GROUP], $faces: u16x32<S>) -> [Self; GROUP] {
                for (part, faces) in group.chunks_exact_mut($vector::<S>::LEN).zip($widened) {
                    ($vector::from_slice($faces.simd, part) + faces.bitcast::<$vector<S>>()).store_slice(part);
                }
                group
            }
        }
    )+};
}

// No SIMD unit divides integers. A float with bits to spare cannot round a quotient across a whole
// number, and adding 1.5 * 2^mantissa leaves that whole number in the low bits.
lanes! {
    i16: i16x32, |faces| [faces],
        |a, b| ((f32::from(a) / f32::from(b)).floor() + 12_582_912.0).to_bits() as i16;
    i32: i32x16, |faces| <[_; 2]>::from(faces.widen()),
        |a, b| ((f64::from(a) / f64::from(b)).floor() + 6_755_399_441_055_744.0).to_bits() as i32;
    i64: i64x8, |faces| {
            let (low, high) = faces.widen();
            let ((a, b), (c, d)) = (low.widen(), high.widen());
            [a, b, c, d]
        },
        |a, b| crate::arithmetic::Binary::FloorDivide.apply(a, b).unwrap_or(0);
}

/// One value for each trial of a block. The spare groups at the end take surplus faces, and keep
/// columns from competing for the same cache sets.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Column<L>(pub [L; LEN]);

impl<L: Lane> Column<L> {
    pub fn boxed() -> Box<Self> {
        Box::new(Self([L::ZERO; LEN]))
    }
}

impl<L> Deref for Column<L> {
    type Target = [L; LEN];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<L> DerefMut for Column<L> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// An operand of a loop: a column, or one constant for every lane.
pub(super) trait Lanes<L>: Copy {
    fn at(self, lane: usize) -> L;
}

impl<L: Lane> Lanes<L> for &Column<L> {
    #[inline(always)]
    fn at(self, lane: usize) -> L {
        self[lane]
    }
}

impl<L: Lane> Lanes<L> for L {
    #[inline(always)]
    fn at(self, _: usize) -> L {
        self
    }
}

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// The fastest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// All of them, fastest first. Every level gives the same results.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            Some(Level::baseline()),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// Such as `avx512`, `avx2` or `neon`.
    pub fn name(self) -> String {
        format!("{:?}", self.0).split('(').next().unwrap_or_default().to_lowercase()
    }

    /// The smallest and the largest of some values.
    #[inline(never)]
    pub(crate) fn range<L: Lane>(self, values: &[L]) -> (L, L) {
        dispatch!(self.0, _ => {
            let (mut low, mut high) = (L::MAX, L::MIN);
            for &value in values {
                (low, high) = (low.min(value), high.max(value));
            }
            (low, high)
        })
    }

    /// Calls `step` for each lane of a block, in a loop that vectorises.
    #[inline(never)]
    pub(super) fn each(self, step: impl FnMut(usize)) {
        dispatch!(self.0, _ => {
            // A local copy, or each store might be changing what the closure has captured.
            let mut step = step;
            for lane in 0..BLOCK {
                step(lane);
            }
        });
    }

    /// Like [`SimdLevel::each`], and says whether any lane returned more than zeros.
    #[inline(never)]
    pub(super) fn any<L: Lane>(self, step: impl FnMut(usize) -> L) -> bool {
        dispatch!(self.0, _ => {
            let (mut step, mut any) = (step, L::ZERO);
            for lane in 0..BLOCK {
                any = any | step(lane);
            }
            any != L::ZERO
        })
    }
}
