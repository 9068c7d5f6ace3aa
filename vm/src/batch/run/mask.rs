//! Masks, with which a loop treats lanes differently and still has no branch.
//!
//! A mask is all ones in the lanes that take part, and all zeros in the others. So `value & mask`
//! is the value or 0, and subtracting a mask adds 1 to the lanes that take part.

use crate::batch::lanes::{Column, Lane, Lanes};
use crate::rules::Band;

/// A column of masks, or `None` if every lane takes part.
pub(super) type Mask<'a, L> = Option<&'a Column<L>>;

/// Evaluates `$body` with `$name` bound to the lanes of a [`Mask`]. Each case is compiled to a loop
/// of its own, and the optimiser removes the masking from the one for [`EveryLane`].
macro_rules! with_mask {
    ($name:ident = $mask:expr => $body:expr) => {
        match $mask {
            Some($name) => $body,
            None => {
                let $name = $crate::batch::run::mask::EveryLane;
                $body
            }
        }
    };
}
pub(super) use with_mask;

#[derive(Clone, Copy)]
pub(super) struct EveryLane;

impl<L: Lane> Lanes<L> for EveryLane {
    #[inline(always)]
    fn at(self, _: usize) -> L {
        !L::ZERO
    }
}

#[inline(always)]
pub(super) fn blend<L: Lane>(mask: L, then: L, otherwise: L) -> L {
    (mask & then) | (!mask & otherwise)
}

/// A [`Band`] in the type of the lanes.
///
/// [`Band::contains`] compares two distances as unsigned numbers, which AVX2 has no instruction
/// for. Adding the lane's minimum to both makes a signed comparison give the same answer.
#[derive(Clone, Copy)]
pub(super) struct LaneBand<L> {
    /// The band's low end, plus the lane's minimum.
    offset: L,
    /// The band's high end, less `offset`.
    last: L,
    outside: L,
}

impl<L: Lane> LaneBand<L> {
    pub fn new(band: Band) -> Self {
        let [low, high] =
            [band.low, band.high].map(|end| L::wrap(end.clamp(L::MIN.word(), L::MAX.word())));
        let offset = low.add(L::MIN);
        Self { offset, last: high.sub(offset), outside: L::mask(band.outside) }
    }

    /// All ones if the value is in the band.
    #[inline(always)]
    pub fn mask(self, value: L) -> L {
        L::mask(value.sub(self.offset) <= self.last) ^ self.outside
    }
}
