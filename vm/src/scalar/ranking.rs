//! Which entries lie outside a [`Window`], and what those inside add up to, in linear time.
//!
//! A total needs no sorting. For `4d6kh3` on 5, 1, 4, 6 it is the sum of all four, 16, less the
//! lowest one, which a running minimum finds. For `4d6kh1` it is cheaper to find the highest.

use crate::rules::{End, Ties, Window};
use crate::word::Word;

/// A value and its index in the list. The derived order ranks earlier equals lower.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
        let tie = |index: u32| match ties {
            Ties::EarlierIsLower => index,
            Ties::EarlierStays => !index,
        };
        ranked.select_nth_unstable_by_key(low, |entry| (entry.value, tie(entry.index)));
    }
    // Under either rule, the high end loses the last of some equals.
    if high > 0 {
        ranked[low..].select_nth_unstable_by(high, |a, b| b.cmp(a));
    }
    &ranked[..low + high]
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
