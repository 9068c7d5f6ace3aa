//! How many dice to take from each 16-bit word.

use crate::batch::lanes::{GROUP, MOST_PACKED};

const WORDS: u32 = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Packing {
    pub sides: u16,
    pub dice: usize,
    /// sides^dice, modulo 2^16.
    pub outcomes: u16,
    /// 2^16 mod sides^dice: a word is fair if its product with `outcomes` is at least this.
    pub fair_from: u16,
}

impl Packing {
    /// The packing with the most dice for each group of words drawn, rejected groups included.
    /// `None` if 32-bit words do better.
    pub fn densest(sides: u32) -> Option<Self> {
        let sides = u16::try_from(sides).ok()?;
        let fits = |&dice: &usize| u64::from(sides).pow(dice as u32) <= WORDS.into();
        let packings = (1..=MOST_PACKED).take_while(fits).map(|dice| Self::new(sides, dice));
        let best = packings.max_by(|a, b| a.yield_per_word().total_cmp(&b.yield_per_word()))?;
        (best.yield_per_word() > 0.25).then_some(best)
    }

    pub fn at_most(self, dice: usize) -> Self {
        if dice < self.dice { Self::new(self.sides, dice) } else { self }
    }

    fn new(sides: u16, dice: usize) -> Self {
        let outcomes = u32::from(sides).pow(dice as u32);
        Self { sides, dice, outcomes: outcomes as u16, fair_from: (WORDS % outcomes) as u16 }
    }

    fn yield_per_word(self) -> f64 {
        let fair = 1.0 - f64::from(self.fair_from) / f64::from(WORDS);
        (0..GROUP).fold(self.dice as f64, |dice, _| dice * fair)
    }
}
