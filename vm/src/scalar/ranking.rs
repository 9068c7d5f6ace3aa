//! Keep and drop in linear time.

use super::Entry;
use crate::rules::End;
use crate::word::Word;

/// Values paired with their places in the list, reused between calls.
pub(super) type Scratch = Vec<(Word, u32)>;

/// How many entries go from each end of the ranking. Every keep and drop ranks the whole list,
/// so any run of them comes down to this.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Window {
    low: usize,
    high: usize,
    pub spare_earlier: bool,
}

impl Window {
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.low | self.high == 0
    }

    #[inline(always)]
    pub fn drop(&mut self, end: End, count: usize) {
        match end {
            End::Lowest => self.low = self.low.max(count),
            End::Highest => self.high = self.high.max(count),
        }
    }
}

/// The entries outside the window, as values and indices.
pub(super) fn losers<'a, N>(
    entries: &[Entry<N>],
    window: Window,
    scratch: &'a mut Scratch,
) -> &'a [(Word, u32)] {
    load(entries, scratch);
    let Window { low, high, spare_earlier } = window;
    if low + high >= scratch.len() {
        return scratch;
    }
    if low > 0 {
        let tie = |index: u32| if spare_earlier { !index } else { index };
        scratch.select_nth_unstable_by_key(low, |&(value, index)| (value, tie(index)));
    }
    if high > 0 {
        scratch[low..].select_nth_unstable_by(high, |a, b| b.cmp(a));
    }
    &scratch[..low + high]
}

/// The sum of the values inside the window.
#[inline(always)]
pub(super) fn sum<N>(entries: &[Entry<N>], window: Window, scratch: &mut Scratch) -> i128 {
    let len = entries.len();
    let total = || entries.iter().map(|entry| i128::from(entry.value)).sum::<i128>();
    match (window.low, window.high) {
        (0, 0) => total(),
        (low, high) if low + high >= len => 0,
        (low, 0) if len - low < low => best(entries, End::Highest, len - low, scratch),
        (0, high) if len - high < high => best(entries, End::Lowest, len - high, scratch),
        (low, high) => {
            total()
                - best(entries, End::Lowest, low, scratch)
                - best(entries, End::Highest, high, scratch)
        }
    }
}

/// The sum of `count` values from one end, where `count` is less than the length.
#[inline(always)]
fn best<N>(entries: &[Entry<N>], end: End, count: usize, scratch: &mut Scratch) -> i128 {
    // Complementing reverses the order and cannot overflow, so one routine serves both ends.
    let flip = if end == End::Highest { -1 } else { 0 };
    let values = entries.iter().map(|entry| entry.value ^ flip);
    let sum = match count {
        0 => 0,
        1 => lowest_few::<1>(values).into_iter().map(i128::from).sum(),
        2..=4 => lowest_few::<4>(values).into_iter().take(count).map(i128::from).sum(),
        _ => lowest_many(values, count, scratch),
    };
    if end == End::Highest { -sum - count as i128 } else { sum }
}

/// A running minimum in registers, with no branch to mispredict.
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

fn lowest_many(
    values: impl Iterator<Item = Word> + Clone,
    count: usize,
    scratch: &mut Scratch,
) -> i128 {
    const NARROW: usize = 32;
    let (min, max) = values.clone().fold((Word::MAX, Word::MIN), |(a, b), v| (a.min(v), b.max(v)));
    if max.abs_diff(min) >= NARROW as u64 {
        scratch.clear();
        scratch.extend(values.map(|value| (value, 0)));
        let (lowest, ..) = scratch.select_nth_unstable_by_key(count, |&(value, _)| value);
        return lowest.iter().map(|&(value, _)| i128::from(value)).sum();
    }
    let mut tally = [0u32; NARROW];
    values.for_each(|value| tally[(value - min) as usize % NARROW] += 1);
    // Each step up from the minimum adds 1 for every wanted value that is still to come.
    let (mut wanted, mut excess) = (count as u64, 0);
    for &found in &tally[..(max - min) as usize] {
        wanted = wanted.saturating_sub(found.into());
        excess += wanted;
    }
    i128::from(min) * count as i128 + i128::from(excess)
}

fn load<N>(entries: &[Entry<N>], scratch: &mut Scratch) {
    scratch.clear();
    scratch.extend(entries.iter().zip(0..).map(|(entry, index)| (entry.value, index)));
}
