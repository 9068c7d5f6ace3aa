//! Deals cards without replacement, and with no deck in memory.
//!
//! Each card is drawn as an index among the cards that are left. To make that an index into the
//! full deck, the earlier cards are put back, the latest first: one that goes in at or below the
//! index moves it up by 1. Take three of the five cards A to E, with the draws 1, 3 and 1:
//!
//! ```text
//! draw   among        putting back the earlier draws     card
//!  1     A B C D E                                       1, which is B
//!  3     A C D E      1 makes it 4                       4, which is E
//!  1     A C D        3 leaves it, and 1 makes it 2      2, which is C
//! ```

use super::builder::Builder;
use super::faces::FaceValues;
use super::kept::Copies;
use super::range::Range;
use super::step::Failure;
use super::value::Bounded;
use super::{Planned, Unsupported};
use crate::arithmetic::Compare;
use crate::rules::RankArithmetic;

/// Each card takes a step for every earlier one, so a larger hand is quicker on the scalar VM.
const MAX_CARDS: i64 = 256;

impl Builder {
    /// Checks that the deck has `wanted` cards, and gives how many there are and each of them.
    pub fn deal(&mut self, wanted: Bounded, deck: &FaceValues) -> Planned<(Bounded, Vec<Copies>)> {
        let size = deck.len();
        let are_enough = self.compare(wanted, Compare::AtMost, size);
        self.require(are_enough, 1, Failure::TooFewCards { wanted, deck: size });
        let count = self.min(wanted, size);
        if count.range.high > MAX_CARDS {
            return Err(Unsupported::TooLarge);
        }
        let (mut draws, mut cards) = (Vec::new(), Vec::new());
        for dealt in (0..count.range.high).map(Bounded::constant) {
            let left = self.sub(size, dealt);
            let draw = self.draw_index(left);
            let index = draws.iter().rev().fold(draw, |index, &earlier| {
                let moves_up = self.compare(index, Compare::AtLeast, earlier);
                self.add(index, moves_up)
            });
            draws.push(draw);
            let exists = self.compare(count, Compare::Greater, dealt);
            cards.push(Copies { value: self.face_at(deck, index), count: exists });
        }
        Ok((count, cards))
    }

    /// A number from 0 to just below `len`, or 0 where there is none.
    fn draw_index(&mut self, len: Bounded) -> Bounded {
        if let Some(len) = len.known() {
            return self.draw(&FaceValues::Span(Range::new(0, len - 1)));
        }
        let sides = self.max(len, Bounded::ONE);
        let sides = self.sides_in_every_lane(sides);
        let face = self.draw(&FaceValues::numbered(sides));
        self.sub(face, Bounded::ONE)
    }
}
