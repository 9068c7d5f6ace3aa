//! The chance of each state of a loop at one moment, for each [tally](super::tallies).
//!
//! It is an array with a row for each state and a column for each tally, so that following an edge
//! needs no lookup. A counter of turns has just one tally at a time.

use std::ops::Range;
use std::rc::Rc;

use super::graph::Edges;
use super::tallies::{Move, Tallies};
use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::table::{Row, Rows};

/// So many multiply-adds take a step, where they go all over an array.
const SCATTERED_A_STEP: usize = 24;

pub(super) struct Frontier<W> {
    /// The states that it has rows for. States are numbered as they are met, so those that can
    /// occur together tend to be close.
    states: Range<usize>,
    tallies: Rc<Tallies>,
    chances: Vec<W>,
}

impl<W: Weight> Frontier<W> {
    pub fn new(counters: usize) -> Self {
        Self { states: 0..0, tallies: Rc::new(Tallies::zero(counters)), chances: Vec::new() }
    }

    /// One in which nothing has a chance yet, though it will have weights of this size.
    fn zeros(
        cx: &mut Context<'_>,
        states: Range<usize>,
        tallies: Rc<Tallies>,
        weight: Memory,
    ) -> Result<Self> {
        let len = states.len().saturating_mul(tallies.len());
        cx.check_memory(weight * len)?;
        cx.spend(Steps(2) + Steps(len) * size_of::<W>() / 128)?;
        Ok(Self { states, tallies, chances: vec![W::zero(); len] })
    }

    /// The rows of the states that have any chance.
    #[inline]
    fn rows(&self) -> impl Iterator<Item = (usize, &[W])> {
        let rows = self.states.clone().zip(self.chances.chunks_exact(self.tallies.len()));
        rows.filter(|(_, row)| !row.iter().all(W::is_impossible))
    }

    #[inline]
    fn row_mut(&mut self, state: usize) -> &mut [W] {
        let width = self.tallies.len();
        &mut self.chances[(state - self.states.start) * width..][..width]
    }

    #[inline]
    pub fn states(&self) -> impl Iterator<Item = usize> {
        self.rows().map(|(state, _)| state)
    }

    /// Each state and tally that has a chance.
    pub fn cases(&self) -> impl Iterator<Item = (usize, Row, &W)> {
        self.rows().flat_map(move |(state, row)| {
            let possible = row.iter().enumerate().filter(|(_, chance)| !chance.is_impossible());
            possible.map(move |(tally, chance)| (state, self.tallies.get(tally), chance))
        })
    }

    /// How many states have a chance, and that chance in all.
    pub fn size(&self) -> (usize, f64) {
        let chance = |row: &[W]| if W::EXACT { 1.0 } else { W::sum(row).to_f64() };
        self.rows().fold((0, 0.0), |(states, sum), (_, row)| (states + 1, sum + chance(row)))
    }

    /// So that the extremes and the faults of the unlikeliest trials are still found.
    pub fn keep_possible(&mut self) {
        self.chances.iter_mut().for_each(W::keep_possible);
    }

    fn weight_memory(&self) -> Memory {
        let largest = || self.rows().flat_map(|(_, row)| row).step_by(16).map(W::memory).max();
        if W::EXACT { largest().unwrap_or(W::one().memory()) } else { Memory::WORD }
    }

    /// Adds some states whose counters are all 0.
    pub fn enter<'w>(
        &mut self,
        cx: &mut Context<'_>,
        starts: impl Iterator<Item = (usize, &'w W)> + Clone,
    ) -> Result<()>
    where
        W: 'w,
    {
        let states = || starts.clone().map(|(state, _)| state).chain(self.states());
        let states = states().min().unwrap_or(0)..states().max().map_or(0, |last| last + 1);
        let (tallies, moved, zero) = self.tallies.with_zero();
        let mut all = Self::zeros(cx, states, Rc::new(tallies), self.weight_memory())?;
        self.rows().for_each(|(state, row)| {
            all.add_columns(state, row, held_columns(row), &W::one(), &moved)
        });
        starts.for_each(|(state, chance)| all.row_mut(state)[zero].add(chance));
        *self = all;
        Ok(())
    }

    /// Where some edges take it, and the chance of a fault on the way.
    pub fn follow(&self, cx: &mut Context<'_>, edges: &Edges<'_, W>) -> Result<(Self, f64)> {
        let (width, weight) = (self.tallies.len(), self.weight_memory());
        let (tallies, moves) = match edges.additions.filter(|_| edges.count > 0) {
            Some(additions) => self.next_tallies(cx, edges, additions)?,
            None => (self.tallies.clone(), Vec::new()),
        };
        let products = edges.count.saturating_mul(width);
        let is_scattered = moves.iter().any(|moved| matches!(moved, Move::Each(_)));
        let scattered = if is_scattered { products } else { edges.count * width.min(4) };
        let visits = Steps(scattered.saturating_add(4 * self.states.len())) / SCATTERED_A_STEP;
        cx.spend(visits + W::loop_cost(products, weight))?;

        let mut next = Self::zeros(cx, edges.reach.clone(), tallies, weight)?;
        let (mut failed, is_one_column) = (0.0, width == 1 && next.tallies.len() == 1);
        for (state, row) in self.rows() {
            let (edges, fails) = edges.from(state);
            if fails > 0.0 {
                failed += W::sum(row).share(fails);
            }
            if is_one_column {
                let (chances, first, own) =
                    (&mut next.chances[..], next.states.start, row[0].clone());
                for edge in edges {
                    chances[edge.to as usize - first].add_product(&own, &edge.chance);
                }
                continue;
            }
            // A tally often goes with only a few states, which leaves most of a row empty.
            let held = held_columns(row);
            for edge in edges {
                let moved = moves.get(edge.added as usize).unwrap_or(&Move::NONE);
                next.add_columns(edge.to as usize, row, held.clone(), &edge.chance, moved);
            }
        }
        Ok((next, failed))
    }

    /// Adds the `held` columns of another frontier's row to the row of a state.
    #[inline]
    fn add_columns(
        &mut self,
        state: usize,
        row: &[W],
        held: Range<usize>,
        factor: &W,
        moved: &Move,
    ) {
        let (target, chances) = (self.row_mut(state), &row[held.clone()]);
        match moved {
            Move::Shift { from, to } => {
                let pairs = target[held.start - from + to..].iter_mut().zip(chances);
                for (sum, chance) in
                    pairs.filter(|(_, chance)| !W::EXACT || !chance.is_impossible())
                {
                    sum.add_product(chance, factor);
                }
            }
            Move::Each(columns) => {
                let pairs = columns[held].iter().zip(chances);
                for (&column, chance) in pairs.filter(|(_, chance)| !chance.is_impossible()) {
                    target[column as usize].add_product(chance, factor);
                }
            }
        }
    }

    /// The tallies after some edges, and how each addition moves the columns.
    fn next_tallies(
        &self,
        cx: &mut Context<'_>,
        edges: &Edges<'_, W>,
        additions: &Rows,
    ) -> Result<(Rc<Tallies>, Vec<Move>)> {
        let mut is_held = vec![self.tallies.len() == 1; self.tallies.len()];
        let mut is_added = vec![additions.len() == 1; additions.len()];
        if is_held.len() > 1 || is_added.len() > 1 {
            for (state, row) in self.rows() {
                is_held
                    .iter_mut()
                    .zip(row)
                    .for_each(|(held, chance)| *held |= !chance.is_impossible());
                edges.from(state).0.iter().for_each(|edge| is_added[edge.added as usize] = true);
            }
        }
        let (tallies, moves) = self.tallies.after(cx, &is_held, additions, &is_added)?;
        Ok((Rc::new(tallies), moves))
    }
}

/// From the first column that has a chance to the last.
fn held_columns<W: Weight>(row: &[W]) -> Range<usize> {
    let has_chance = |chance: &W| !chance.is_impossible();
    row.iter().position(has_chance).unwrap_or(0)
        ..row.iter().rposition(has_chance).map_or(0, |last| last + 1)
}
