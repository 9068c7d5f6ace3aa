//! Which entries lie outside a [`Window`], and what those inside add up to, in linear time.
//!
//! A total needs no sorting. For `4d6kh3` on 5, 1, 4, 6 it is the sum of all four, 16, less the
//! lowest one, which a running minimum finds. For `4d6kh1` it is cheaper to find the highest.

use crate::rules::{End, Ties, Window};
use crate::word::Word;

/// A value and its index in the list.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ranked {
    pub value: Word,
    pub index: u32,
}

/// How many entries a [`Window`] leaves out at each end. That is all that has to be stored of one
/// whose size is known, and the optimiser then skips the arithmetic for the rest of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dropped {
    pub low: usize,
    pub high: usize,
}

impl From<Window> for Dropped {
    #[inline(always)]
    fn from(window: Window) -> Self {
        Self {
            low: window.dropped(End::Lowest) as usize,
            high: window.dropped(End::Highest) as usize,
        }
    }
}

/// Room for ranking, which is reused between calls.
pub(super) type Scratch = Vec<Ranked>;

/// Moves the ranked entries that are outside the window to the front, and gives them.
pub(super) fn outside(
    ranked: &mut Scratch,
    Dropped { low, high }: Dropped,
    ties: Ties,
) -> &[Ranked] {
    if low + high >= ranked.len() {
        return ranked;
    }
    if low > 0 {
        let earlier_stays = match ties {
            Ties::EarlierIsLower => false,
            Ties::EarlierStays => true,
        };
        move_to_front(ranked, low, End::Lowest, earlier_stays);
    }
    // Under either rule, the high end loses the last of some equals.
    if high > 0 {
        move_to_front(&mut ranked[low..], high, End::Highest, true);
    }
    &ranked[..low + high]
}

/// Moves `count` entries from one end of the ranking to the front. That is fewer than all.
fn move_to_front(ranked: &mut [Ranked], count: usize, end: End, earlier_stays: bool) {
    const FEW: usize = 32;
    let (value_mask, index_mask) = (order_mask(end), if earlier_stays { u32::MAX } else { 0 });
    let key = |entry: &Ranked| (entry.value ^ value_mask, entry.index ^ index_mask);
    if count == 1 {
        // As one number with its place, a key is compared without a branch.
        let packed = ranked.iter().map(key).zip(0u32..).map(|((value, index), place)| {
            i128::from(value) << 64 | i128::from(index) << 32 | i128::from(place)
        });
        return ranked.swap(0, packed.fold(i128::MAX, i128::min) as u32 as usize);
    }
    let is_small = |entry: &Ranked| (-500..500).contains(&entry.value) && entry.index < FEW as u32;
    if !ranked.iter().all(is_small) {
        ranked.select_nth_unstable_by_key(count, key);
        return;
    }
    // For a few small values, it is faster to compare every pair: that vectorises, and no branch is
    // mispredicted. The rank of an entry is the number of keys below its own.
    let mut keys = [0; FEW];
    for (small, (value, index)) in keys.iter_mut().zip(ranked.iter().map(key)) {
        *small = value as i16 * FEW as i16 + (index % FEW as u32) as i16;
    }
    let (keys, mut moved) = (&keys[..ranked.len()], 0);
    for (place, &own) in keys.iter().enumerate() {
        let rank: u16 = keys.iter().map(|&other| u16::from(other < own)).sum();
        ranked.swap(moved, place);
        moved += usize::from(usize::from(rank) < count);
    }
}

#[inline(always)]
pub(super) fn sum_of_all(values: impl Iterator<Item = Word>) -> i128 {
    values.map(i128::from).sum()
}

/// The sum of the values inside the window.
#[inline(always)]
pub(super) fn sum(
    values: impl ExactSizeIterator<Item = Word> + Clone,
    dropped: Dropped,
    scratch: &mut Scratch,
) -> i128 {
    let (len, values) = (values.len(), || values.clone());
    match (dropped.low, dropped.high) {
        (low, high) if low + high >= len => 0,
        (low, 0) if len - low <= low => sum_from_end(values(), End::Highest, len - low, scratch),
        (0, high) if len - high <= high => sum_from_end(values(), End::Lowest, len - high, scratch),
        (low, 0) => sum_of_all(values()) - sum_from_end(values(), End::Lowest, low, scratch),
        (low, high) => {
            sum_of_all(values())
                - sum_from_end(values(), End::Lowest, low, scratch)
                - sum_from_end(values(), End::Highest, high, scratch)
        }
    }
}

/// What to XOR values with, so that those at this end become the lowest. Complementing turns `x`
/// into `-x - 1`, which reverses the order and cannot overflow.
#[inline(always)]
pub(super) fn order_mask(end: End) -> Word {
    if end == End::Highest { -1 } else { 0 }
}

/// The sum of `count` values from one end, where `count` is less than the length.
#[inline(always)]
fn sum_from_end(
    values: impl Iterator<Item = Word> + Clone,
    end: End,
    count: usize,
    scratch: &mut Scratch,
) -> i128 {
    let mask = order_mask(end);
    let values = values.map(|value| value ^ mask);
    let sum = match count {
        0 => 0,
        1 => lowest_few::<1>(values).into_iter().map(i128::from).sum(),
        2 => lowest_few::<2>(values).into_iter().map(i128::from).sum(),
        3..=4 => lowest_few::<4>(values).into_iter().take(count).map(i128::from).sum(),
        _ => lowest_many(values, count, scratch),
    };
    // Each flipped value was `-x - 1`.
    if end == End::Highest { -sum - count as i128 } else { sum }
}

/// The lowest `COUNT` values, in order. They stay in registers, and no branch can be mispredicted.
#[inline(always)]
fn lowest_few<const COUNT: usize>(values: impl Iterator<Item = Word>) -> [Word; COUNT] {
    let mut lowest = [Word::MAX; COUNT];
    for mut value in values {
        for held in &mut lowest {
            (*held, value) = (value.min(*held), value.max(*held));
        }
    }
    lowest
}

/// The sum of the lowest `count` values. It tallies them if they lie close together, as faces do.
fn lowest_many(
    values: impl Iterator<Item = Word> + Clone,
    count: usize,
    scratch: &mut Scratch,
) -> i128 {
    const TALLY_LEN: usize = 32;
    let (min, max) = values.clone().fold((Word::MAX, Word::MIN), |(a, b), v| (a.min(v), b.max(v)));
    if max.abs_diff(min) >= TALLY_LEN as u64 {
        scratch.clear();
        scratch.extend(values.map(|value| Ranked { value, index: 0 }));
        let (lowest, ..) = scratch.select_nth_unstable_by_key(count, |entry| entry.value);
        return lowest.iter().map(|entry| i128::from(entry.value)).sum();
    }
    let mut tally = [0u32; TALLY_LEN];
    // The `%` changes nothing, but it lets the optimiser drop the bounds check.
    values.for_each(|value| tally[(value - min) as usize % TALLY_LEN] += 1);
    // Start each wanted value at the minimum. Each step up adds 1 for those that are higher still.
    let (mut wanted, mut excess) = (count as u64, 0);
    for &found in &tally[..(max - min) as usize] {
        wanted = wanted.saturating_sub(found.into());
        excess += wanted;
    }
    i128::from(min) * count as i128 + i128::from(excess)
}
