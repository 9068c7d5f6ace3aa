//! The short lists in the history of a die.
//!
//! A detailed roll copies every die. These lists are plain fields, which are copied in registers,
//! where cloning a `SmallVec` takes a loop and a trip through memory.

use std::fmt;
use std::ops::Deref;

use super::Flag;

/// The faces of one die.
#[derive(Default)]
pub struct FaceList {
    inline: [i64; Self::INLINE],
    inline_len: usize,
    /// All the faces, once there are too many to be inline.
    #[expect(clippy::box_collection, reason = "it keeps every die small")]
    spilled: Option<Box<Vec<i64>>>,
}

impl FaceList {
    pub(super) const INLINE: usize = 2;

    #[inline]
    pub(super) fn one(face: i64) -> Self {
        Self { inline_len: 1, inline: [face, 0], spilled: None }
    }

    #[inline]
    pub(super) fn push(&mut self, face: i64) {
        if let Some(free) = self.inline.get_mut(self.inline_len) {
            *free = face;
            self.inline_len += 1;
        } else {
            self.spilled.get_or_insert_with(|| self.inline.to_vec().into()).push(face);
        }
    }
}

/// It copies face by face, because the whole array would go through the stack, which is slow.
impl Clone for FaceList {
    #[inline]
    fn clone(&self) -> Self {
        let spilled = self.spilled.clone();
        Self { inline: self.inline.map(|face| face), inline_len: self.inline_len, spilled }
    }
}

impl Deref for FaceList {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        match &self.spilled {
            Some(faces) => faces,
            None => &self.inline[..self.inline_len],
        }
    }
}

/// The flags of one die. It has room for every flag, once.
#[derive(Clone, Copy)]
pub struct FlagList {
    len: u32,
    flags: [Flag; Flag::COUNT],
}

impl FlagList {
    #[inline]
    pub(super) fn push(&mut self, flag: Flag) {
        self.flags[self.len as usize] = flag;
        self.len += 1;
    }

    pub(super) fn remove(&mut self, place: usize) {
        self.flags.copy_within(place + 1.., place);
        self.len -= 1;
    }
}

impl Default for FlagList {
    #[inline]
    fn default() -> Self {
        Self { len: 0, flags: [Flag::Raised; _] }
    }
}

impl Deref for FlagList {
    type Target = [Flag];

    #[inline]
    fn deref(&self) -> &[Flag] {
        &self.flags[..self.len as usize]
    }
}

macro_rules! compare_and_show_as_slices {
    ($($list:ty),+) => {$(
        impl PartialEq for $list {
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl Eq for $list {}

        impl fmt::Debug for $list {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )+};
}

compare_and_show_as_slices!(FaceList, FlagList);
