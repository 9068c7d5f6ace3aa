//! Columns, their lane types, and loops over them compiled for each SIMD level.

use std::ops::{BitAnd, BitOr, BitXor, Deref, DerefMut, Not, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32, i32x16, i64x8, u16x32};

/// Trials in a block. Larger blocks spread the cost of each step, and smaller ones fit the cache.
pub(crate) const BLOCK: usize = 2048;

/// How many lanes are drawn together. It is fixed, so a seed rolls the same on every processor.
pub(crate) const GROUP: usize = 32;

/// The most dice that come from one random word.
pub(super) const MAX_DICE_PER_WORD: usize = 4;

/// A group of words gives several groups of faces, and the last ones can run past the block.
const COLUMN_LEN: usize = BLOCK + (MAX_DICE_PER_WORD - 1) * GROUP;

/// The integer type that holds one trial's number. Its arithmetic wraps, because the planner has
/// shown that live lanes do not overflow, and idle ones may hold anything.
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

    /// The low bits of a word.
    fn wrap(word: i64) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// The quotient, rounded down. A divisor of 0 gives a meaningless result, and no panic.
    fn floor_div(self, divisor: Self) -> Self;
    /// Widens a vector of 16-bit faces, and adds it to a group of lanes.
    fn add_faces<S: Simd>(group: [Self; GROUP], faces: u16x32<S>) -> [Self; GROUP];

    #[inline(always)]
    fn word(self) -> i64 {
        self.into()
    }

    /// All ones if `on`, and otherwise all zeros. Code that ANDs with this needs no branch.
    #[inline(always)]
    fn mask(on: bool) -> Self {
        Self::ZERO.sub(on.into())
    }

    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO.sub(self)
    }
}

/// Implements [`Lane`]. Each row gives the type, its 512-bit vector, how to widen faces to such
/// vectors, and how to divide.
macro_rules! lanes {
    ($(
        $lane:ty: $vector:ident,
        |$faces:ident| $widened:expr,
        |$a:ident, $b:ident| $floor_div:expr;
    )+) => {$(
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
                    let before = $vector::from_slice($faces.simd, part);
                    (before + faces.bitcast::<$vector<S>>()).store_slice(part);
                }
                group
            }
        }
    )+};
}

// No SIMD unit divides integers, so the narrow lanes divide as floats. The float has enough spare
// bits that rounding never carries a quotient across a whole number. Adding 1.5 * 2^23 to an `f32`,
// or 1.5 * 2^52 to an `f64`, then leaves that whole number in its low bits. That is cheaper than
// converting with `as`, which has to saturate.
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

/// One value for each trial of a block. The spare groups at the end take surplus faces. They also
/// keep the size off a power of two, so that columns do not compete for the same cache sets.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Column<L>(pub [L; COLUMN_LEN]);

impl<L: Lane> Column<L> {
    pub fn boxed() -> Box<Self> {
        Box::new(Self([L::ZERO; COLUMN_LEN]))
    }
}

impl<L> Deref for Column<L> {
    type Target = [L; COLUMN_LEN];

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

/// What a loop reads: a column, or one constant for every lane.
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
            // The closure moves to a local for the optimiser's sake. Otherwise it has to assume
            // that each store changes what the closure has captured, and it cannot vectorise.
            let mut step = step;
            for lane in 0..BLOCK {
                step(lane);
            }
        });
    }

    /// Like [`SimdLevel::each`], and says whether `step` returned anything but 0 for some lane.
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
