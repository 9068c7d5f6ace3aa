//! The *tallies* that a loop can have at one moment: what its counters hold.

use dicevm_compiler::ir::Word;

use crate::Refusal;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::table::{Row, Rows};

/// A range is used while it grows by at most this many numbers for each addition.
const MAX_SPARSENESS: u64 = 16;

/// Each has a column in a frontier.
pub(super) enum Tallies {
    /// Of a single counter: so many consecutive numbers. Adding to it then shifts the columns.
    Range {
        low: Word,
        len: usize,
    },
    Listed(Rows),
}

/// Where the columns go.
#[derive(Clone)]
pub(super) enum Move {
    /// Those from the first go to those from the second.
    Shift {
        from: usize,
        to: usize,
    },
    Each(Vec<u32>),
}

impl Move {
    pub const NONE: Self = Self::Shift { from: 0, to: 0 };
}

impl Tallies {
    /// Just one, in which every counter is 0.
    pub fn zero(counters: usize) -> Self {
        if counters == 1 {
            return Self::Range { low: 0, len: 1 };
        }
        let mut rows = Rows::new(counters);
        rows.number(&Row::from_elem(0, counters));
        Self::Listed(rows)
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Range { len, .. } => *len,
            Self::Listed(rows) => rows.len(),
        }
    }

    pub fn get(&self, column: usize) -> Row {
        match self {
            Self::Range { low, .. } => Row::from_elem(low + column as Word, 1),
            Self::Listed(rows) => Row::from_slice(&rows[column]),
        }
    }

    /// These and one in which every counter is 0: where these go, and the column of that one.
    pub fn with_zero(&self) -> (Self, Move, usize) {
        if let Self::Range { low, len } = *self
            && low.unsigned_abs() <= MAX_SPARSENESS * len as u64
        {
            let (first, end) = (low.min(0), (low + len as Word).max(1));
            let moved = Move::Shift { from: 0, to: (low - first) as usize };
            return (
                Self::Range { low: first, len: (end - first) as usize },
                moved,
                -first as usize,
            );
        }
        let mut rows = Rows::new(self.get(0).len());
        (0..self.len()).for_each(|column| _ = rows.number(&self.get(column)));
        let zero = rows.number(&Row::from_elem(0, rows.width()));
        (Self::Listed(rows), Move::NONE, zero)
    }

    /// The tallies that come of adding any of some rows to any that is held, and how each addition
    /// moves the columns. At least one is added and one is held.
    pub fn after(
        &self,
        cx: &mut Context<'_>,
        is_held: &[bool],
        additions: &Rows,
        is_added: &[bool],
    ) -> Result<(Self, Vec<Move>)> {
        let added = || (0..additions.len()).filter(|&at| is_added[at]);
        let held = || (0..self.len()).filter(|&column| is_held[column]);
        let mut moves = vec![Move::NONE; additions.len()];
        cx.spend(Steps(4 + additions.len() / 4))?;
        if let Self::Range { low, .. } = *self {
            let amounts = || added().map(|at| additions[at][0]);
            let (least, most) = (amounts().min().unwrap_or(0), amounts().max().unwrap_or(0));
            if most.abs_diff(least) <= MAX_SPARSENESS * added().count() as u64 {
                let (from, last) = (held().next().unwrap_or(0), held().next_back().unwrap_or(0));
                let sum = |column, amount| add(low + column as Word, amount);
                let (low, high) = (sum(from, least)?, sum(last, most)?);
                for at in added() {
                    moves[at] = Move::Shift { from, to: (additions[at][0] - least) as usize };
                }
                return Ok((Self::Range { low, len: (high - low) as usize + 1 }, moves));
            }
        }
        let (mut tallies, mut memory) = (Rows::new(additions.width()), Memory::default());
        for at in added() {
            memory = memory + Memory::WORD * self.len() / 2;
            cx.check_memory(memory + tallies.memory())?;
            cx.spend(tallies.lookup_cost(2 * self.len()))?;
            let mut columns = vec![0; self.len()];
            for column in held() {
                let mut tally = self.get(column);
                for (count, &more) in tally.iter_mut().zip(&additions[at]) {
                    *count = add(*count, more)?;
                }
                columns[column] = tallies.number(&tally) as u32;
            }
            moves[at] = Move::Each(columns);
        }
        Ok((Self::Listed(tallies), moves))
    }
}

/// A count that is large enough to overflow once its start is added ends the eager try.
fn add(count: Word, more: Word) -> Result<Word> {
    count.checked_add(more).filter(|sum| sum.unsigned_abs() < 1 << 62).ok_or(Refusal::TooEager)
}
