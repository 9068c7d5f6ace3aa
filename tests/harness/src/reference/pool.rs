//! Dice or members in a list, and what draws nothing: keeping, dropping and scoring.

use dicevm_compiler::ir::{Among, Compare, End, Ranking, Select, Ties};

use super::{Result, Shape, Value, checked, number};

#[derive(Clone, Copy)]
pub(super) struct Die {
    pub value: f64,
    pub dropped: bool,
    /// It exploded, or came from an explosion.
    pub exploded: bool,
}

impl Die {
    pub fn new(value: f64) -> Self {
        Self { value, dropped: false, exploded: false }
    }
}

/// A compare point.
#[derive(Clone, Copy)]
pub(super) struct Test(pub Compare, pub f64);

impl Test {
    pub fn passes(self, value: f64) -> bool {
        self.0.holds(value, self.1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub success: Test,
    pub failure: Option<Test>,
}

impl Target {
    fn score(self, value: f64) -> f64 {
        if self.success.passes(value) {
            1.0
        } else if self.failure.is_some_and(|failure| failure.passes(value)) {
            -1.0
        } else {
            0.0
        }
    }
}

#[derive(Default)]
pub(super) struct Pool {
    pub dice: Vec<Die>,
    pub target: Option<Target>,
    pub run: Run,
    /// The kept values as they were before any sort.
    before_sort: Option<Vec<f64>>,
}

impl Pool {
    pub fn of(dice: Vec<Die>) -> Self {
        Self { dice, ..Self::default() }
    }

    pub fn kept(&self) -> Vec<f64> {
        self.dice.iter().filter(|die| !die.dropped).map(|die| die.value).collect()
    }

    /// Equal dice keep their order.
    pub fn sort(&mut self, first: End) {
        let kept = self.kept();
        self.before_sort.get_or_insert(kept);
        self.dice.sort_by(|a, b| match first {
            End::Lowest => a.value.total_cmp(&b.value),
            End::Highest => b.value.total_cmp(&a.value),
        });
    }

    pub fn value(&self) -> Result<Value> {
        let entries = self.kept();
        // Any part of the pool may be summed later, so each such sum must be exact as a float.
        checked(entries.iter().map(|entry| entry.abs()).sum())?;
        let (shape, total) = match self.target {
            None => (Shape::Pool, entries.iter().sum()),
            Some(target) => (Shape::Scored, entries.iter().map(|&entry| target.score(entry)).sum()),
        };
        Ok(Value { shape, entries, before_sort: self.before_sort.clone(), ..number(total)? })
    }
}

/// How many dice the latest keeps and drops have taken from each end.
///
/// Most keeps and drops can be done one by one. But where all dice are ranked and the earlier of
/// two equals stays, both ends want the same die. There the low end chooses first, for the whole
/// run of them. On 3, 3, 3, `dh1dl1` gives the last die to `dl1`, and so the middle one to `dh1`.
#[derive(Default)]
pub(super) struct Run {
    low: usize,
    high: usize,
}

impl Run {
    pub fn select<'a>(&mut self, dice: impl IntoIterator<Item = &'a mut Die>, rule: Select<usize>) {
        let Select { keep, end, count, ranking: Ranking { among, ties } } = rule;
        let is_shared = among == Among::All && ties == Ties::EarlierStays;
        let mut alone = Self::default();
        if !is_shared {
            *self = Self::default();
        }
        let run = if is_shared { self } else { &mut alone };

        let mut ranked: Vec<_> = dice.into_iter().enumerate().collect();
        if among == Among::Kept {
            ranked.retain(|(_, die)| !die.dropped);
        }
        let losers =
            if keep { ranked.len().saturating_sub(count) } else { count.min(ranked.len()) };
        match (keep, end) {
            (true, End::Highest) | (false, End::Lowest) => run.low = run.low.max(losers),
            (true, End::Lowest) | (false, End::Highest) => run.high = run.high.max(losers),
        }

        // The sort is stable, so among equals the low end loses whichever is first in the list.
        if ties == Ties::EarlierStays {
            ranked.reverse();
        }
        ranked.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        let (low, rest) = ranked.split_at_mut(run.low);
        // Under either rule, the high end loses the last of equals.
        rest.sort_by(|(i, a), (j, b)| b.value.total_cmp(&a.value).then(j.cmp(i)));
        for (_, die) in low.iter_mut().chain(rest.iter_mut().take(run.high)) {
            die.dropped = true;
        }
    }
}

/// The sum of `count` entries from one end.
pub(super) fn best(entries: &[f64], end: End, count: usize) -> f64 {
    let mut pool = Pool::of(entries.iter().copied().map(Die::new).collect());
    let rule = Select { keep: true, end, count, ranking: Ranking::default() };
    pool.run.select(&mut pool.dice, rule);
    pool.kept().iter().sum()
}
