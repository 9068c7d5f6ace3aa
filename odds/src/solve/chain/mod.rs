//! A loop as a Markov chain over the locals that it needs.
//!
//! Where a state can go is worked out once, a stage at a time, and kept in a [`Graph`]. The chances
//! of the states, a [`Frontier`], then go round that graph once for each turn. What the loop has
//! added to its counters is no part of a state, so it costs no more transitions. This is
//! `while @hp > 0 do @hp -= d2; @turns += 1 end` from 3 hit points, with chances in quarters:
//!
//! ```text
//! graph      3 -> 2 or 1      2 -> 1 or 0      1 -> 0 or -1
//!
//! turns      frontier              leaves
//! 0          3:4
//! 1          2:2  1:2
//! 2          1:1  0:2  -1:1        0:2  -1:1
//! 3          0:1/2  -1:1/2         all
//! ```

mod explorer;
mod frontier;
mod graph;
mod tallies;

use dicevm_compiler::ir::{Local, Word};

use self::explorer::Explorer;
use self::frontier::Frontier;
pub(super) use self::graph::Graph;
use self::graph::Hop;
use super::Solver;
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::table::{Row, Table};
use crate::tree::{Id, Loop, Turns};

/// A state in which the loop starts.
struct Start<W> {
    state: usize,
    /// Those of a `for`.
    turns: usize,
    chance: W,
}

impl<'a, W: Weight> Solver<'a, W> {
    /// The odds of a loop's tuple, where it starts from each case of a table.
    pub(super) fn run_loop(
        &mut self,
        cx: &mut Context<'_>,
        id: Id,
        repetition: &'a Loop,
        columns: &[Local],
        cases: &Table<W>,
    ) -> Result<Dist<Word, W>> {
        let node = &self.tree[id];
        let mut graph =
            self.graphs.remove(&id).map_or_else(|| Graph::new(self.tree, node, repetition), Ok)?;
        cx.span = node.span;
        cx.spend(Steps(16 + 2 * cases.len()))?;
        let mut starts = Vec::with_capacity(cases.len());
        for (row, chance) in cases.iter() {
            self.set_row(columns, row);
            let turns = match repetition.turns {
                Turns::For { count, .. } => self.get(count) as usize,
                Turns::While { .. } => 0,
            };
            let state = graph.state(&self.row(&repetition.start));
            starts.push(Start { state, turns, chance: chance.clone() });
        }
        let mut run = Run {
            explorer: Explorer::new(self, &mut graph, node, repetition)?,
            frontier: Frontier::new(repetition.counters),
            ends: Table::new(
                repetition.results.len() + repetition.counters + usize::from(repetition.tells_cap),
            ),
            tells_cap: repetition.tells_cap,
            failed: 0.0,
        };
        match repetition.turns {
            Turns::While { cap } => run.repeat_while(cx, &starts, cap)?,
            Turns::For { .. } => run.repeat_for(cx, &mut starts)?,
        }
        let Run { ends, failed, .. } = run;
        self.graphs.insert(id, graph);
        cx.spend(Steps(2 * ends.len()))?;
        let ends = ends.iter().map(|(row, chance)| (self.interner.of_tuple(row), chance.clone()));
        let ends = Dist { failed, ..Dist::new(ends.collect()) };
        self.interner.check_memory(cx).map(|()| ends)
    }
}

/// One run of a loop.
struct Run<'r, 'a, W> {
    explorer: Explorer<'r, 'a, W>,
    /// The trials that are about to start a turn.
    frontier: Frontier<W>,
    /// Those that have left, by their results and their counters.
    ends: Table<W>,
    tells_cap: bool,
    failed: f64,
}

impl<W: Weight> Run<'_, '_, W> {
    fn repeat_while(&mut self, cx: &mut Context<'_>, starts: &[Start<W>], cap: u32) -> Result<()> {
        if W::EXACT {
            starts.iter().try_for_each(|start| self.explorer.forbid_cap(cx, start.state, cap))?;
        }
        self.enter(cx, starts)?;
        let mut states_before = 0;
        for _ in 0..cap {
            // A loop whose states dwindle is about to end, and is followed until it does.
            let (states, chance) = self.frontier.size();
            if states == 0 || (states >= states_before && cx.cut_if_negligible::<W>(chance)) {
                return Ok(());
            }
            states_before = states;
            self.leave(cx, Hop::Stop)?;
            self.turn(cx)?;
        }
        self.leave(cx, Hop::Stop)?;
        let capped = self.hop(cx, Hop::Cap)?;
        let (states, chance) = capped.size();
        cx.reaches_cap |= states > 0;
        if cx.cap_is_fault && !self.tells_cap {
            self.failed += chance;
            return Ok(());
        }
        self.record(cx, &capped, Hop::Cap)
    }

    /// Those with fewer turns join later, so that all end together.
    fn repeat_for(&mut self, cx: &mut Context<'_>, starts: &mut [Start<W>]) -> Result<()> {
        starts.sort_by_key(|start| std::cmp::Reverse(start.turns));
        let mut turns_left = starts.first().map_or(0, |start| start.turns);
        for alike in starts.chunk_by(|a, b| a.turns == b.turns) {
            (alike[0].turns..turns_left).try_for_each(|_| self.turn(cx))?;
            turns_left = alike[0].turns;
            self.enter(cx, alike)?;
        }
        (0..turns_left).try_for_each(|_| self.turn(cx))?;
        self.leave(cx, Hop::Cap)
    }

    fn enter(&mut self, cx: &mut Context<'_>, starts: &[Start<W>]) -> Result<()> {
        self.frontier.enter(cx, starts.iter().map(|start| (start.state, &start.chance)))
    }

    fn turn(&mut self, cx: &mut Context<'_>) -> Result<()> {
        self.frontier.keep_possible();
        for stage in 0..self.explorer.stages() {
            self.frontier = self.hop(cx, Hop::Stage(stage))?;
        }
        Ok(())
    }

    fn hop(&mut self, cx: &mut Context<'_>, hop: Hop) -> Result<Frontier<W>> {
        let edges = self.explorer.explore(cx, hop, self.frontier.states())?;
        let (moved, failed) = self.frontier.follow(cx, &edges)?;
        self.failed += failed;
        Ok(moved)
    }

    fn leave(&mut self, cx: &mut Context<'_>, hop: Hop) -> Result<()> {
        let leaving = self.hop(cx, hop)?;
        self.record(cx, &leaving, hop)
    }

    fn record(&mut self, cx: &mut Context<'_>, leaving: &Frontier<W>, hop: Hop) -> Result<()> {
        let mut row = Row::new();
        for (exit, tally, chance) in leaving.cases() {
            row.clear();
            row.extend_from_slice(self.explorer.exit(exit));
            row.extend_from_slice(&tally);
            row.extend(self.tells_cap.then_some(Word::from(hop == Hop::Cap)));
            self.ends.pay(cx, 1, chance.memory())?;
            self.ends.add(&row, chance, &W::one());
        }
        Ok(())
    }
}
