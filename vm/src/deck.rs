//! The cards that are left in a deck, in their written order.
//!
//! A deck may have four billion cards, so only those that were dealt are stored. Their positions
//! lie in a binary tree. Each node covers half of its parent's positions and counts those dealt,
//! a leaf covers 64 with a bit for each, and a node with none dealt does not exist.
//!
//! Take a deck of 200, from which the positions 3 and 10 have gone, and find the card with 100
//! others before it. The first 128 positions have 126 cards left, so it is among them. Their first
//! 64 have 62 left, so it has 38 before it in the next leaf, and lies at 64 + 38.

use crate::Faces;

/// A deck with one card for each face of a die, less those that have been dealt.
#[derive(Debug)]
pub struct Deck<'a> {
    faces: Faces<'a>,
    /// How many levels of nodes are above the leaves.
    height: u32,
    nodes: &'a mut Vec<Node>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Node {
    dealt: u32,
    /// The indices of its children. A leaf has instead the two halves of its mask of dealt cards.
    halves: [u32; 2],
}

/// It stands for every node that does not exist.
const UNTOUCHED: usize = 0;
const ROOT: usize = 1;
const LEAF_POSITIONS: u32 = u64::BITS;

impl Node {
    fn mask(self) -> u64 {
        u64::from(self.halves[0]) | u64::from(self.halves[1]) << 32
    }
}

impl<'a> Deck<'a> {
    /// A full deck. `nodes` is only room, which a caller keeps to save allocations.
    pub(crate) fn new(faces: Faces<'a>, nodes: &'a mut Vec<Node>) -> Self {
        nodes.clear();
        nodes.resize(ROOT + 1, Node::default());
        let height = faces.len().div_ceil(LEAF_POSITIONS).next_power_of_two().ilog2();
        Self { faces, height, nodes }
    }

    /// The work that one card counts for: 1 for a deck of up to 8,192, and at most 4.
    pub(crate) fn card_cost(&self) -> usize {
        1 + self.height as usize / 8
    }

    /// How many cards are left.
    pub(crate) fn left(&self) -> u32 {
        self.faces.len() - self.nodes[ROOT].dealt
    }

    /// Takes the card that has this many of the remaining ones before it, and gives its value.
    pub(crate) fn take(&mut self, mut before: u32) -> i64 {
        let (mut node, mut position) = (ROOT, 0);
        for level in (0..self.height).rev() {
            let (half, left_in_first) = self.first_half(node, level);
            let is_in_second = before >= left_in_first;
            if is_in_second {
                (before, position) = (before - left_in_first, position + half);
            }
            self.nodes[node].dealt += 1;
            node = self.child(node, is_in_second.into());
        }
        let leaf = &mut self.nodes[node];
        let bit = nth_set_bit(!leaf.mask(), before);
        leaf.dealt += 1;
        leaf.halves[bit as usize / 32] |= 1 << (bit % 32);
        self.faces.face(position + bit)
    }

    /// Takes the first card with this value, and returns whether there was one.
    pub(crate) fn take_value(&mut self, value: i64) -> bool {
        let remaining = self.faces.find_indices(value, |positions| {
            self.left_before(positions.start) < self.left_before(positions.end)
        });
        remaining.map(|positions| self.take(self.left_before(positions.start))).is_some()
    }

    /// How many of the cards before a position are left.
    fn left_before(&self, mut position: u32) -> u32 {
        if position == self.faces.len() {
            return self.left();
        }
        let (mut node, mut left) = (ROOT, 0);
        for level in (0..self.height).rev() {
            let (half, left_in_first) = self.first_half(node, level);
            let is_in_second = position >= half;
            if is_in_second {
                (position, left) = (position - half, left + left_in_first);
            }
            node = self.nodes[node].halves[usize::from(is_in_second)] as usize;
        }
        left + (!self.nodes[node].mask() & ((1 << position) - 1)).count_ones()
    }

    /// The positions that a node's first child covers, and how many of them are not dealt.
    fn first_half(&self, node: usize, level_of_child: u32) -> (u32, u32) {
        let half = LEAF_POSITIONS << level_of_child;
        (half, half - self.nodes[self.nodes[node].halves[0] as usize].dealt)
    }

    /// A child of a node, which is made if it does not exist.
    fn child(&mut self, node: usize, side: usize) -> usize {
        if self.nodes[node].halves[side] as usize == UNTOUCHED {
            self.nodes[node].halves[side] = self.nodes.len() as u32;
            self.nodes.push(Node::default());
        }
        self.nodes[node].halves[side] as usize
    }
}

/// The place of the set bit that has `n` others below it.
fn nth_set_bit(bits: u64, mut n: u32) -> u32 {
    let mut place = 0;
    for width in [32, 16, 8, 4, 2, 1] {
        let below = (bits >> place & ((1 << width) - 1)).count_ones();
        // The card is random, so a branch here would be mispredicted half of the time.
        let is_above = u32::from(n >= below);
        (n, place) = (n - below * is_above, place + width * is_above);
    }
    place
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn a_deck_acts_as_a_list_from_which_cards_are_removed() {
        let (mut random, mut nodes) = (Random::seeded(1), Vec::new());
        for len in [1, 2, 52, 63, 64, 65, 128, 129, 1000] {
            let faces: Vec<_> = (0..len).map(|_| random.below(len / 2 + 1) as i64).collect();
            let (mut deck, mut list) =
                (Deck::new(Faces::Listed(&faces), &mut nodes), faces.clone());
            while !list.is_empty() {
                let index = random.below(list.len() as u64) as usize;
                assert_eq!(deck.take(index as u32), list.remove(index));
                let value = random.below(len) as i64;
                let first = list.iter().position(|&card| card == value);
                assert_eq!(deck.take_value(value), first.map(|first| list.remove(first)).is_some());
                assert_eq!(deck.left() as usize, list.len());
            }
        }
    }

    #[test]
    fn the_largest_deck_has_both_its_ends() {
        let mut nodes = Vec::new();
        let mut deck = Deck::new(Faces::Numbered(u32::MAX), &mut nodes);
        let top = i64::from(u32::MAX);
        assert_eq!(
            [top, top, top + 1, 0].map(|card| deck.take_value(card)),
            [true, false, false, false]
        );
        assert_eq!([0, 0, u32::MAX - 4].map(|before| deck.take(before)), [1, 2, top - 1]);
    }
}
