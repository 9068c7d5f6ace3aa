//! The chance of each state of a loop at one moment, for each *tally*: what its counters hold.
//!
//! It is an array with a row for each state and a column for each tally, so that following an edge
//! needs no lookup. A counter of turns has just one tally at a time.

use std::ops::Range;
use std::rc::Rc;

use dicevm_compiler::ir::{Binary, Word};

use super::graph::{Edge, Edges};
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
    tallies: Rc<Rows>,
    chances: Vec<W>,
}

impl<W: Weight> Frontier<W> {
    pub fn new(counters: usize) -> Self {
        Self { states: 0..0, tallies: Rc::new(Rows::new(counters)), chances: Vec::new() }
    }

    /// One in which nothing has a chance yet, though it will have weights of this size.
    fn zeros(
        cx: &mut Context<'_>,
        states: Range<usize>,
        tallies: Rc<Rows>,
        weight: Memory,
    ) -> Result<Self> {
        let len = states.len().saturating_mul(tallies.len());
        cx.check_memory(weight * len)?;
        cx.spend(Steps(2 + len * size_of::<W>() / 128))?;
        Ok(Self { states, tallies, chances: vec![W::zero(); len] })
    }

    /// The rows of the states that have any chance.
    #[inline]
    fn rows(&self) -> impl Iterator<Item = (usize, &[W])> {
        let rows = self.states.clone().zip(self.chances.chunks_exact(self.tallies.len().max(1)));
        rows.filter(|(_, row)| !row.iter().all(W::is_zero))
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
    pub fn cases(&self) -> impl Iterator<Item = (usize, &[Word], &W)> {
        self.rows().flat_map(move |(state, row)| {
            let possible = row.iter().enumerate().filter(|(_, chance)| !chance.is_zero());
            possible.map(move |(tally, chance)| (state, &self.tallies[tally], chance))
        })
    }

    /// How many states have a chance, and that chance in all.
    pub fn size(&self) -> (usize, f64) {
        let chance = |row: &[W]| if W::EXACT { 1.0 } else { W::sum(row).to_f64() };
        self.rows().fold((0, 0.0), |(states, sum), (_, row)| (states + 1, sum + chance(row)))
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
        let mut tallies = Rows::clone(&self.tallies);
        let zero = tallies.number(&Row::from_elem(0, tallies.width()));
        let mut all = Self::zeros(cx, states, Rc::new(tallies), self.weight_memory())?;
        for (state, row) in self.rows() {
            all.row_mut(state)[..row.len()].clone_from_slice(row);
        }
        starts.for_each(|(state, chance)| all.row_mut(state)[zero].add(chance));
        *self = all;
        Ok(())
    }

    /// Where some edges take it, and the chance of a fault on the way.
    pub fn follow(&self, cx: &mut Context<'_>, edges: &Edges<'_, W>) -> Result<(Self, f64)> {
        let (width, weight) = (self.tallies.len(), self.weight_memory());
        let (tallies, columns) = match edges.additions {
            Some(additions) => self.next_tallies(cx, edges, additions)?,
            None => (self.tallies.clone(), Vec::new()),
        };
        let scattered = if columns.is_empty() { edges.count } else { edges.count * width };
        let additions = W::loop_cost(edges.count.saturating_mul(width), weight);
        cx.spend(Steps((scattered + 4 * self.states.len()) / SCATTERED_A_STEP) + additions)?;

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
                edges.iter().for_each(|edge| {
                    chances[edge.to as usize - first].add_product(&own, &edge.chance)
                });
            } else {
                edges.iter().for_each(|edge| next.add_row(row, edge, &columns));
            }
        }
        Ok((next, failed))
    }

    /// `columns` is empty if the edge leaves the counters alone.
    #[inline]
    fn add_row(&mut self, row: &[W], edge: &Edge<W>, columns: &[Vec<u32>]) {
        let target = self.row_mut(edge.to as usize);
        let Some(columns) = columns.get(edge.added as usize) else {
            for (sum, chance) in
                target.iter_mut().zip(row).filter(|(_, chance)| !W::EXACT || !chance.is_zero())
            {
                sum.add_product(chance, &edge.chance);
            }
            return;
        };
        for (&column, chance) in columns.iter().zip(row).filter(|(_, chance)| !chance.is_zero()) {
            target[column as usize].add_product(chance, &edge.chance);
        }
    }

    /// The tallies after some edges, and for each addition, the column to which it moves each one.
    fn next_tallies(
        &self,
        cx: &mut Context<'_>,
        edges: &Edges<'_, W>,
        additions: &Rows,
    ) -> Result<(Rc<Rows>, Vec<Vec<u32>>)> {
        let mut is_held = vec![self.tallies.len() == 1; self.tallies.len()];
        let mut is_added = vec![additions.len() == 1; additions.len()];
        if is_held.len() > 1 || is_added.len() > 1 {
            for (state, row) in self.rows() {
                is_held.iter_mut().zip(row).for_each(|(held, chance)| *held |= !chance.is_zero());
                edges.from(state).0.iter().for_each(|edge| is_added[edge.added as usize] = true);
            }
        }
        cx.spend(Steps(4 + additions.len() / 4))?;
        let (mut tallies, mut columns) =
            (Rows::new(additions.width()), vec![Vec::new(); additions.len()]);
        let mut memory = Memory::default();
        for added in (0..additions.len()).filter(|&added| is_added[added]) {
            memory = memory + Memory::WORD * is_held.len() / 2;
            cx.check_memory(memory + tallies.memory())?;
            cx.spend(tallies.lookup_cost(is_held.len()))?;
            columns[added] = vec![0; is_held.len()];
            for tally in (0..is_held.len()).filter(|&tally| is_held[tally]) {
                let pairs = self.tallies[tally].iter().zip(&additions[added]);
                let sums = pairs.map(|(&held, &more)| Binary::Add.apply(held, more));
                let sums = sums.collect::<Result<Row, _>>().map_err(|fault| cx.refuse(fault))?;
                columns[added][tally] = tallies.number(&sums) as u32;
            }
        }
        Ok((Rc::new(tallies), columns))
    }
}
