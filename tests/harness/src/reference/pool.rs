//! Dice or members in a list, and what draws nothing: keeping, dropping and scoring.

use dicevm_compiler::ir::{Compare, End};

use super::{Result, Shape, Value, number};

#[derive(Clone, Copy)]
pub(super) struct Die {
    pub value: f64,
    pub dropped: bool,
    /// It exploded, or was born of an explosion.
    pub chained: bool,
}

impl Die {
    pub fn new(value: f64) -> Self {
        Self { value, dropped: false, chained: false }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Test(pub Compare, pub f64);

impl Test {
    pub fn passes(self, value: f64) -> bool {
        self.0.holds(value, self.1)
    }
}

#[derive(Default)]
pub(super) struct Pool {
    pub dice: Vec<Die>,
    /// What is a success, and what a failure.
    pub target: Option<(Test, Option<Test>)>,
}

impl Pool {
    pub fn kept(&self) -> Vec<f64> {
        self.dice.iter().filter(|die| !die.dropped).map(|die| die.value).collect()
    }

    pub fn value(&self) -> Result<Value> {
        let score = |value: &f64| match self.target {
            None => *value,
            Some((success, _)) if success.passes(*value) => 1.0,
            Some((_, Some(failure))) if failure.passes(*value) => -1.0,
            Some(_) => 0.0,
        };
        let entries = self.kept();
        let shape = if self.target.is_some() { Shape::Number } else { Shape::Pool };
        let size = entries.iter().map(|entry| entry.abs()).sum();
        number(size)?;
        Ok(Value { shape, entries: entries.clone(), ..number(entries.iter().map(score).sum())? })
    }
}

/// Keeps or drops `count` dice at one end of the whole list.
pub(super) fn select<'a>(
    dice: impl IntoIterator<Item = &'a mut Die>,
    (keep, end, count): (bool, End, usize),
    spare_earlier: bool,
) {
    let mut ranking: Vec<_> = dice.into_iter().collect();
    let losing = if keep { end.opposite() } else { end };
    let losers = if keep { ranking.len().saturating_sub(count) } else { count };
    if spare_earlier && losing == End::Lowest {
        ranking.reverse();
    }
    ranking.sort_by(|a, b| a.value.total_cmp(&b.value));
    if losing == End::Highest {
        ranking.reverse();
    }
    ranking.into_iter().take(losers).for_each(|die| die.dropped = true);
}

/// The sum of `count` entries from one end.
pub(super) fn best(entries: &[f64], end: End, count: usize) -> f64 {
    let mut pool = Pool { dice: entries.iter().copied().map(Die::new).collect(), target: None };
    select(&mut pool.dice, (true, end, count), false);
    pool.kept().iter().sum()
}
