//! Finds the dice that draw again, without a branch for each die.
//!
//! Whether a die draws again is the one thing in a roll that the processor cannot predict. So the
//! dice are tested 64 at a time into the bits of a mask, and a loop takes the lowest bit. For the
//! explosions of 6, 2, 4, 6 the mask is 0b1001. Only the end of that loop is mispredicted, however
//! many dice draw.

/// The marked ones among some dice.
pub(super) struct Marks {
    /// The lowest bit stands for the die at `start`.
    mask: u64,
    start: usize,
    /// How many dice have been tested.
    tested: usize,
    len: usize,
}

impl Marks {
    #[inline(always)]
    pub fn new(len: usize) -> Self {
        Self { mask: 0, start: 0, tested: 0, len }
    }

    /// The index of the first die that is still marked. `passes` is asked once for each die.
    #[inline(always)]
    pub fn first(&mut self, passes: impl Fn(usize) -> bool) -> Option<usize> {
        while self.mask == 0 {
            if self.tested == self.len {
                return None;
            }
            (self.start, self.tested) =
                (self.tested, self.len.min(self.tested + u64::BITS as usize));
            let dice = self.start..self.tested;
            self.mask = dice.rfold(0, |mask, index| 2 * mask + u64::from(passes(index)));
        }
        Some(self.start + self.mask.trailing_zeros() as usize)
    }

    /// Unmarks the die that [`Marks::first`] gave, if it is done.
    #[inline(always)]
    pub fn clear_first(&mut self, is_done: bool) {
        self.mask &= self.mask - u64::from(is_done);
    }
}
