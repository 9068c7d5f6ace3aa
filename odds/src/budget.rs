//! The units in which the odds count their work and their memory.
//!
//! Arithmetic on them saturates, so an estimate that is too large for a number is still refused.
//! In WebAssembly a `usize` has 32 bits, so a product of two lengths has to saturate too.

use std::iter::Sum;
use std::ops::{Add, Div, Mul};

/// Work. A step takes about as long as one update of a hash map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Steps(pub usize);

/// Memory, in 8-byte words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memory(usize);

impl Memory {
    pub const WORD: Self = Self(1);

    pub const fn words(words: usize) -> Self {
        Self(words)
    }

    /// The size of a type, without what it has on the heap.
    pub const fn of<T>() -> Self {
        Self(size_of::<T>().div_ceil(8))
    }

    pub const fn in_words(self) -> usize {
        self.0
    }
}

macro_rules! saturating_arithmetic {
    ($($unit:ident),+) => {$(
        impl Add for $unit {
            type Output = Self;

            #[inline]
            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }

        impl Mul<usize> for $unit {
            type Output = Self;

            #[inline]
            fn mul(self, times: usize) -> Self {
                Self(self.0.saturating_mul(times))
            }
        }

        impl Div<usize> for $unit {
            type Output = Self;

            /// An amount that has saturated may be any size, and so may a part of it.
            #[inline]
            fn div(self, parts: usize) -> Self {
                if self.0 == usize::MAX { self } else { Self(self.0 / parts) }
            }
        }

        impl Sum for $unit {
            fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
                amounts.fold(Self(0), Add::add)
            }
        }
    )+};
}

saturating_arithmetic!(Steps, Memory);
