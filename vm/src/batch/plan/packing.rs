//! How many dice to take from each random 16-bit word.
//!
//! The 65,536 words seldom divide evenly among the ways in which some dice can fall. The words that
//! are left over are *unfair*, and the runner throws away any group of 32 words that holds one. So
//! more dice in a word can mean fewer dice in the end. For a d6:
//!
//! ```text
//! dice in a word   outcomes   unfair words   groups kept   dice for each word drawn
//!       2              36          16           99.2%              1.98
//!       3             216          88           95.8%              2.87    the best
//!       4           1,296         736           69.7%              2.79
//! ```

use crate::batch::lanes::{GROUP, MAX_DICE_PER_WORD};

const WORDS: u32 = 1 << 16;

/// At this many dice for each word drawn, or fewer, it is faster to give each die a 32-bit word.
const MIN_YIELD: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Packing {
    pub sides: u16,
    /// How many dice come from one word.
    pub dice: usize,
    /// sides^dice, modulo 2^16.
    pub outcomes: u16,
    /// 2^16 mod sides^dice. A word is fair if the low half of `word * outcomes` is at least this.
    pub fair_from: u16,
}

impl Packing {
    /// The packing that gives the most dice for each word drawn, or `None` if none is worth using.
    pub fn densest(sides: u64) -> Option<Self> {
        // Faces go into signed lanes of 16 bits at most.
        let sides = i16::try_from(sides).ok()?.cast_unsigned();
        let fits = |&dice: &usize| u64::from(sides).pow(dice as u32) <= WORDS.into();
        let packings = (1..=MAX_DICE_PER_WORD).take_while(fits).map(|dice| Self::new(sides, dice));
        let best = packings.max_by(|a, b| a.yield_per_word().total_cmp(&b.yield_per_word()))?;
        (best.yield_per_word() > MIN_YIELD).then_some(best)
    }

    /// The packing of the same die, with no more than this many in a word.
    pub fn at_most(self, dice: usize) -> Self {
        if dice < self.dice { Self::new(self.sides, dice) } else { self }
    }

    fn new(sides: u16, dice: usize) -> Self {
        let outcomes = u32::from(sides).pow(dice as u32);
        Self { sides, dice, outcomes: outcomes as u16, fair_from: (WORDS % outcomes) as u16 }
    }

    fn yield_per_word(self) -> f64 {
        let fair = 1.0 - f64::from(self.fair_from) / f64::from(WORDS);
        // `powi` may round differently on another platform, which would change what a seed rolls.
        (0..GROUP).fold(self.dice as f64, |dice, _| dice * fair)
    }
}
