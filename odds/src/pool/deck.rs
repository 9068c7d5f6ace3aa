//! Cards that are dealt without replacement.

use dicevm_compiler::ir::{Word, encode};

use crate::Weight;
use crate::context::Result;
use crate::dist::Dist;

#[derive(Debug, Clone)]
pub(crate) struct Deck {
    /// Each value in ascending order, with its number of copies.
    pub(super) cards: Vec<(Word, usize)>,
    /// How many are dealt, which is no more than there are.
    pub(super) hand: usize,
}

impl Deck {
    /// From values in any order, which may repeat.
    pub fn new(cards: impl IntoIterator<Item = (Word, usize)>, hand: usize) -> Self {
        let mut cards: Vec<_> = cards.into_iter().collect();
        cards.sort_unstable();
        cards.dedup_by(|(value, copies), (kept_value, kept_copies)| {
            *kept_copies += if value == kept_value { *copies } else { 0 };
            value == kept_value
        });
        Self { cards, hand }
    }

    pub(super) fn widened(self) -> Self {
        let widen = |(value, copies)| (encode(value, true), copies);
        Self::new(self.cards.into_iter().map(widen), self.hand)
    }

    /// The deck with another value on each card, if `body` leaves none of them to chance.
    pub(super) fn mapped<W: Weight>(
        &self,
        mut body: impl FnMut(Word) -> Result<Dist<Word, W>>,
    ) -> Result<Option<Self>> {
        let mut cards = Vec::new();
        for &(value, copies) in self.cards.iter().filter(|_| self.hand > 0) {
            let result = body(value)?;
            match result.items[..] {
                [(value, _)] if result.failed == 0.0 => cards.push((value, copies)),
                _ => return Ok(None),
            }
        }
        Ok(Some(Self::new(cards, self.hand)))
    }
}

/// The chance that a hand holds 0, 1, 2 … of the `copies` of one value in a deck of this size.
///
/// It is the same with the hand and the copies swapped, so the fewer are placed one at a time.
pub(super) fn hypergeometric<W: Weight>(deck: usize, copies: usize, hand: usize) -> Vec<W> {
    let (placed, marked) = (copies.min(hand), copies.max(hand));
    let mut chances = vec![W::zero(); placed + 1];
    chances[0] = W::one();
    for done in 0..placed {
        let places = deck - done;
        for hits in (0..=done).rev() {
            let marked_left = marked - hits;
            let hit = chances[hits].times(&W::ratio(marked_left as u64, places as u64));
            let miss = W::ratio(places.saturating_sub(marked_left) as u64, places as u64);
            chances[hits + 1].add(&hit);
            chances[hits] = chances[hits].times(&miss);
        }
    }
    chances
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fraction;

    #[test]
    fn a_hand_of_three_from_five_holds_at_least_one_of_three_copies() {
        let chances = hypergeometric::<Fraction>(5, 3, 3);
        let chances: Vec<_> = chances.iter().map(Fraction::to_string).collect();
        assert_eq!(chances, ["0/1", "3/10", "3/5", "1/10"]);
    }
}
