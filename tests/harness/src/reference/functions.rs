//! Tables, the functions that make a pool, and those that look for sets in one.

use dicevm_compiler::syntax::{ExprId, ExprKind, Name, Pattern, Row};
use dicevm_vm::{FaceSource, Faces};

use super::pool::{Die, Pool};
use super::{Result, Shape, Stop, Value, Walker, checked, count};

impl<'a, S: FaceSource> Walker<'a, '_, S> {
    pub(super) fn table(&mut self, key: ExprId, rows: &[Row]) -> Result<Value> {
        let key = self.total(key)?;
        let row = rows.iter().find(|row| match row.pattern {
            Pattern::Range(low, high) => low as f64 <= key && key <= high as f64,
            Pattern::Compare(compare, against) => compare.holds(key, against as f64),
            Pattern::Text(index) => key == f64::from(index),
            Pattern::Else => true,
        });
        Ok(Value { from_if: true, ..self.value(row.ok_or(Stop::Fails)?.value)? })
    }

    pub(super) fn map(&mut self, pool: ExprId, name: &'a Name, body: ExprId) -> Result<Value> {
        let mut results = Vec::new();
        for entry in self.value(pool)?.unsorted() {
            results.push(self.in_own_scope(|this| {
                this.define(name, super::number(entry)?);
                this.total(body)
            })?);
        }
        pool_of(results)
    }

    /// `None` if the function does not make a pool.
    pub(super) fn new_pool(&mut self, word: &str, arguments: &[ExprId]) -> Result<Option<Value>> {
        let mut entries = Vec::new();
        match word {
            "pool" => {
                for &argument in arguments {
                    let value = self.value(argument)?;
                    match value.shape {
                        Shape::Number => entries.push(value.total),
                        // The other arm may be a number, and this one then counts as its total.
                        _ if value.from_if => return Err(Stop::Abstains),
                        _ => entries.extend(value.unsorted()),
                    }
                }
            }
            "filter" => {
                entries = self.value(arguments[0])?.unsorted();
                let ExprKind::Test(compare, against) = self.tree[arguments[1]].kind else {
                    unreachable!("the program compiles");
                };
                let against = self.total(against)?;
                entries.retain(|&entry| compare.holds(entry, against));
            }
            "without" => {
                entries = self.value(arguments[0])?.unsorted();
                for unwanted in self.value(arguments[1])?.entries {
                    if let Some(leftmost) = entries.iter().position(|&entry| entry == unwanted) {
                        entries.remove(leftmost);
                    }
                }
            }
            "deal" => entries = self.deal(arguments[0], arguments[1])?,
            _ => return Ok(None),
        }
        pool_of(entries).map(Some)
    }

    fn deal(&mut self, hand: ExprId, deck: ExprId) -> Result<Vec<f64>> {
        let hand = count(self.total(hand)?)?;
        let ExprKind::Dice(die) = &self.tree[self.tree.unbracketed(deck)].kind else {
            unreachable!("the program compiles");
        };
        let deck = self.die_kind(&die.sides)?.cards();
        let size: i64 = deck.iter().map(|run| run.len()).sum();
        if hand as i64 > size {
            return Err(Stop::Fails);
        }
        // The positions that have been dealt, in ascending order.
        let (mut gone, mut cards) = (Vec::new(), Vec::new());
        for left in (0..=size).rev().take(hand) {
            let mut position = 0;
            let die = Faces::Numbered(left as u32);
            self.source.draw(die, 1, |face| position = face - 1).map_err(|_| Stop::Fails)?;
            for &other in &gone {
                position += i64::from(other <= position);
            }
            gone.push(position);
            gone.sort_unstable();
            let mut runs = deck.iter();
            let card = loop {
                let run = runs.next().unwrap();
                if position < run.len() {
                    break run.first + position / run.copies;
                }
                position -= run.len();
            };
            // The faces of a roll list a card by its value.
            *self.source.faces.last_mut().unwrap() = card;
            cards.push(checked(card as f64)?);
        }
        self.trial.dice.extend(cards.iter().map(|&card| (card, false)));
        Ok(cards)
    }
}

fn pool_of(entries: Vec<f64>) -> Result<Value> {
    Pool::of(entries.into_iter().map(Die::new).collect()).value()
}

/// The size and the value of each set of equal entries.
pub(super) fn sets(entries: &[f64]) -> Vec<(f64, f64)> {
    let size = |value| entries.iter().filter(|&&other| other == value).count() as f64;
    let firsts = entries.iter().enumerate().filter(|&(at, value)| !entries[..at].contains(value));
    firsts.map(|(_, &value)| (size(value), value)).collect()
}

pub(super) fn largest_set(entries: &[f64]) -> (f64, f64) {
    sets(entries).into_iter().fold((0.0, 0.0), |best, set| if set > best { set } else { best })
}

pub(super) fn straight(entries: &[f64]) -> f64 {
    let starts =
        entries.iter().filter(|&&entry| entry.fract() == 0.0 && !entries.contains(&(entry - 1.0)));
    let run =
        |start: &f64| (0..).take_while(|&n| entries.contains(&(start + f64::from(n)))).count();
    starts.map(run).max().unwrap_or(0) as f64
}
