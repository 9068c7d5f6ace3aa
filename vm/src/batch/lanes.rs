//! The types that a lane can have, and the columns that hold lanes.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Table;
use super::simd::{SimdLevel, dispatch};
use crate::word::{Word, from_real, to_real};

/// The most trials in a block. Larger blocks spread the cost of each step, and smaller ones fit the
/// cache.
pub(crate) const MAX_BLOCK: usize = 8192;

/// Loops run over a whole number of strides, so that none ends in a part of a vector.
pub(crate) const STRIDE: usize = 64;

/// How many lanes are drawn together. It is fixed, so a seed rolls the same on every processor.
pub(super) const GROUP: usize = 32;

/// The most dice that come from one random word.
pub(super) const MAX_DICE_PER_WORD: usize = 4;

/// How a column stores its words. Each type stands for the same words: `F64` holds the real that
/// the word encodes, and the others hold the word itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum LaneType {
    I8,
    I16,
    I32,
    I64,
    F64,
}

impl LaneType {
    pub const ALL: [Self; 5] = [Self::I8, Self::I16, Self::I32, Self::I64, Self::F64];

    /// The narrowest integer type that holds this magnitude with either sign.
    pub fn holding(magnitude: u64) -> Self {
        match magnitude {
            0..=0x7f => Self::I8,
            0x80..=0x7fff => Self::I16,
            0x8000..=0x7fff_ffff => Self::I32,
            _ => Self::I64,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

impl fmt::Display for LaneType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Evaluates `$body` with `$name` as the Rust type of a [`LaneType`]. A list after `in` names the
/// only types that the planner gives this kernel, and no others are compiled.
macro_rules! with_lane {
    ($name:ident = $type:expr => $body:expr) => {
        with_lane!($name = $type, in [I8 I16 I32 I64 F64] => $body)
    };
    ($name:ident = $type:expr, in [$($variant:ident)+] => $body:expr) => {
        match $type {
            $($crate::batch::lanes::LaneType::$variant => {
                type $name = $crate::batch::lanes::rust_type::$variant;
                $body
            })+
            #[allow(unreachable_patterns, clippy::wildcard_enum_match_arm)]
            other => unreachable!("this kernel is never planned on {other} lanes"),
        }
    };
}
pub(super) use with_lane;

/// For [`with_lane`].
pub(super) mod rust_type {
    pub type I8 = i8;
    pub type I16 = i16;
    pub type I32 = i32;
    pub type I64 = i64;
    pub type F64 = f64;
}

/// One trial's number. Integer arithmetic wraps, because the planner has shown that live lanes do
/// not overflow, and idle ones may hold anything.
pub(crate) trait Lane: Copy + Default + PartialOrd + Send + 'static {
    /// An integer lane keeps the low bits.
    fn from_word(word: Word) -> Self;
    fn word(self) -> Word;
    fn values(lanes: &[Self]) -> Values<'_>;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;

    /// Unlike `f64::min`, this is one instruction, since it takes no care over NaNs.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn neg(self) -> Self {
        Self::default().sub(self)
    }
}

macro_rules! integer_lanes {
    ($($lane:ty: $variant:ident),+) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn from_word(word: Word) -> Self {
                word as Self
            }
            #[inline(always)]
            fn word(self) -> Word {
                self.into()
            }
            #[inline(always)]
            fn values(lanes: &[Self]) -> Values<'_> {
                Values::$variant(lanes)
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
        }
    )+};
}
integer_lanes!(i8: I8, i16: I16, i32: I32, i64: I64);

impl Lane for f64 {
    #[inline(always)]
    fn from_word(word: Word) -> Self {
        to_real(word)
    }
    #[inline(always)]
    fn word(self) -> Word {
        from_real(self)
    }
    #[inline(always)]
    fn values(lanes: &[Self]) -> Values<'_> {
        Values::F64(lanes)
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self - other
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self * other
    }
}

/// Some lanes of a column, of whatever type it has.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Values<'a> {
    I8(&'a [i8]),
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    F64(&'a [f64]),
}

impl Values<'_> {
    /// Appends the word of each lane, or with a table, the entry that it is the key of.
    pub fn append_words(self, simd: SimdLevel, table: Option<&Table>, words: &mut Vec<Word>) {
        fn append<L: Lane>(
            lanes: &[L],
            simd: SimdLevel,
            table: Option<&Table>,
            words: &mut Vec<Word>,
        ) {
            match table.map(Table::reader) {
                Some(at) => words.extend(lanes.iter().map(|key| at(key.word()))),
                None => dispatch!(simd, _ => words.extend(lanes.iter().map(|lane| lane.word()))),
            }
        }
        match self {
            Self::I8(lanes) => append(lanes, simd, table, words),
            Self::I16(lanes) => append(lanes, simd, table, words),
            Self::I32(lanes) => append(lanes, simd, table, words),
            Self::I64(lanes) => append(lanes, simd, table, words),
            Self::F64(lanes) => append(lanes, simd, table, words),
        }
    }
}

/// One value for each trial of a block. It is one pointer, so that two are quick to swap.
pub(crate) struct Column<L>(Box<Aligned<L>>);

struct Aligned<L> {
    lanes: Box<[L]>,
    /// The first lane that is aligned.
    start: usize,
}

impl<L: Lane> Column<L> {
    pub fn new(block: usize) -> Self {
        // A load waits for any recent store whose address has the same low 12 bits. When all columns
        // start on a page, a loop's stores are always behind its loads in those bits. Short columns do
        // not get a page each.
        let alignment = (block * size_of::<L>()).next_power_of_two().min(4096);
        // A group of words gives several groups of faces, and the last ones can run past the block.
        let (surplus, slack) = ((MAX_DICE_PER_WORD - 1) * GROUP, alignment / size_of::<L>());
        let lanes: Box<[L]> = vec![L::default(); block + surplus + slack].into();
        Self(Box::new(Aligned { start: lanes.as_ptr().align_offset(alignment).min(slack), lanes }))
    }
}

impl<L> Deref for Column<L> {
    type Target = [L];

    #[inline(always)]
    fn deref(&self) -> &[L] {
        &self.0.lanes[self.0.start..]
    }
}

impl<L> DerefMut for Column<L> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [L] {
        &mut self.0.lanes[self.0.start..]
    }
}
