//! What is remembered of each die. A total-only roll remembers nothing, and pays nothing.

use super::lists::{FaceList, FlagList};

/// Something that happened to a die.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Flag {
    /// `^`: raised by `min`.
    Raised,
    /// `v`: lowered by `max`.
    Lowered,
    /// `!`
    Exploded,
    /// `!p`
    Penetrated,
    /// `!!`
    Compounded,
    /// `!!p`
    CompoundedPenetrated,
    /// `i`
    Imploded,
    /// `r`
    Rerolled,
    /// `ro`
    RerolledOnce,
    /// `u`
    Unique,
    /// `uo`
    UniqueOnce,
    /// `d`
    Dropped,
    /// `*`
    Success,
    /// `_`
    Failure,
    /// `**`
    CriticalSuccess,
    /// `__`
    CriticalFailure,
}

impl Flag {
    pub(super) const COUNT: usize = Self::CriticalFailure as usize + 1;

    /// The flag of a reroll with this cap.
    #[inline(always)]
    pub(super) fn of_reroll(cap: u32) -> Self {
        if cap == 1 { Self::RerolledOnce } else { Self::Rerolled }
    }

    /// How the flag is written after a die's value.
    #[inline]
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Raised => "^",
            Self::Lowered => "v",
            Self::Exploded => "!",
            Self::Penetrated => "!p",
            Self::Compounded => "!!",
            Self::CompoundedPenetrated => "!!p",
            Self::Imploded => "i",
            Self::Rerolled => "r",
            Self::RerolledOnce => "ro",
            Self::Unique => "u",
            Self::UniqueOnce => "uo",
            Self::Dropped => "d",
            Self::Success => "*",
            Self::Failure => "_",
            Self::CriticalSuccess => "**",
            Self::CriticalFailure => "__",
        }
    }
}

/// What is remembered of a die besides its value.
pub trait Note: Clone + Default {
    /// If false, the interpreter skips all work that only a reader would see.
    const DETAILED: bool;

    /// The note of a die that has drawn just this face.
    fn first(face: i64) -> Self;
    /// The note of the `generation`-th extra die that one die's explosions have added.
    fn extra(generation: u32) -> Self;
    /// What was given to [`Note::extra`], or else 0.
    fn generation(&self) -> u32;
    /// Adds a face that was drawn for the die.
    fn drew(&mut self, face: i64);
    /// Adds a flag, unless the die has it already.
    fn flag(&mut self, flag: Flag);
    /// Takes back a flag that no longer holds.
    fn unflag(&mut self, flag: Flag);
}

impl Note for () {
    const DETAILED: bool = false;

    fn first(_: i64) {}
    fn extra(_: u32) {}
    fn generation(&self) -> u32 {
        0
    }
    fn drew(&mut self, _: i64) {}
    fn flag(&mut self, _: Flag) {}
    fn unflag(&mut self, _: Flag) {}
}

/// Everything that happened to a die.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct History {
    /// Every face drawn for the die, in order.
    pub faces: FaceList,
    /// In the order earned, each at most once.
    pub flags: FlagList,
    /// 0 for a die of the term itself, 1 for a die born of its explosion, and so on.
    pub generation: u32,
}

impl History {
    /// The memory that a copy takes besides its own size. Only a long history takes any.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        if self.faces.len() > FaceList::INLINE {
            self.faces.len().next_power_of_two() * size_of::<i64>()
        } else {
            0
        }
    }
}

impl Note for History {
    const DETAILED: bool = true;

    #[inline]
    fn first(face: i64) -> Self {
        Self { faces: FaceList::one(face), ..Self::default() }
    }

    #[inline]
    fn extra(generation: u32) -> Self {
        Self { generation, ..Self::default() }
    }

    #[inline]
    fn generation(&self) -> u32 {
        self.generation
    }

    #[inline]
    fn drew(&mut self, face: i64) {
        self.faces.push(face);
    }

    #[inline]
    fn flag(&mut self, flag: Flag) {
        if !self.flags.contains(&flag) {
            self.flags.push(flag);
        }
    }

    #[inline]
    fn unflag(&mut self, flag: Flag) {
        if let Some(place) = self.flags.iter().position(|&other| other == flag) {
            self.flags.remove(place);
        }
    }
}
