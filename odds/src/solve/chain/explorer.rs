//! Works out where a state of a loop can go, the first time that a trial reaches it.

use std::ops::Range;

use dicevm_compiler::ir::{Local, Word};
use dicevm_compiler::recurse;

use super::graph::{Edge, Edges, Fan, Graph, Hop, Transitions, body_of};
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::solve::Solver;
use crate::tree::{Block, Loop, Node, Turns};
use crate::{Refusal, Weight};

/// All the graphs of a tree may take this many times what one distribution may.
const MEMORY_SHARES: usize = 3;

/// What a level of the search for an endless loop takes on the stack.
const LEVEL_MEMORY: Memory = Memory::words(64);

/// Adds to a graph.
pub(super) struct Explorer<'r, 'a, W> {
    solver: &'r mut Solver<'a, W>,
    graph: &'r mut Graph<W>,
    node: &'a Node,
    repetition: &'a Loop,
    body: &'a Block,
    result: &'a [Local],
}

impl<'r, 'a, W: Weight> Explorer<'r, 'a, W> {
    pub fn new(
        solver: &'r mut Solver<'a, W>,
        graph: &'r mut Graph<W>,
        node: &'a Node,
        repetition: &'a Loop,
    ) -> Result<Self> {
        let (body, result) = body_of(solver.tree, node)?;
        Ok(Self { solver, graph, node, repetition, body, result })
    }

    pub fn stages(&self) -> usize {
        self.body.stages.len()
    }

    pub fn exit(&self, number: usize) -> &[Word] {
        &self.graph.exits[number]
    }

    /// Makes sure of the edges from some states.
    pub fn explore(
        &mut self,
        cx: &mut Context<'_>,
        hop: Hop,
        states: impl Iterator<Item = usize>,
    ) -> Result<Edges<'_, W>> {
        let (mut count, mut lowest, mut highest) = (0, u32::MAX, 0);
        for state in states {
            let Fan { edges, reach, .. } = self.fan(cx, hop, state)?;
            count += edges.len();
            (lowest, highest) = (lowest.min(reach.start), highest.max(reach.end));
        }
        cx.span = self.node.span;
        let adds = hop == Hop::Stage(self.stages() - 1) && self.repetition.counters > 0;
        Ok(Edges {
            transitions: &self.graph.hops[hop.index()],
            additions: adds.then_some(&self.graph.additions),
            count,
            reach: lowest.min(highest) as usize..highest as usize,
        })
    }

    #[inline]
    fn fan(&mut self, cx: &mut Context<'_>, hop: Hop, state: usize) -> Result<Fan> {
        match self.graph.hops[hop.index()].fans.get(state) {
            Some(Some(fan)) => Ok(fan.clone()),
            Some(None) | None => self.add_fan(cx, hop, state),
        }
    }

    #[inline(never)]
    fn add_fan(&mut self, cx: &mut Context<'_>, hop: Hop, state: usize) -> Result<Fan> {
        let first = self.graph.hops[hop.index()].edges.len();
        let most_turns = match self.repetition.turns {
            Turns::While { cap } => (cap as usize).saturating_add(1),
            Turns::For { max, .. } => max,
        };
        let failed = cx.repeating(most_turns, |cx| match hop {
            Hop::Stop => self.add_exit(cx, hop, state, false),
            Hop::Cap => self.add_exit(cx, hop, state, true),
            Hop::Stage(stage) => self.add_stage(cx, stage, state),
        })?;
        let Transitions { fans, edges } = &mut self.graph.hops[hop.index()];
        let reach = edges[first..].iter().fold(Range { start: u32::MAX, end: 0 }, |reach, edge| {
            reach.start.min(edge.to)..reach.end.max(edge.to + 1)
        });
        let fan = Fan { edges: first as u32..edges.len() as u32, reach, failed };
        if fans.len() <= state {
            fans.resize(state + 1, None);
        }
        fans[state] = Some(fan.clone());
        let each_edge =
            Memory::WORD + edges.last().map_or(Memory::WORD, |edge| edge.chance.memory());
        let added = Memory::of::<Option<Fan>>() + each_edge * fan.edges.len();
        self.solver.graphs_size = self.solver.graphs_size + added;
        cx.span = self.node.span;
        cx.check_memory(self.solver.graphs_size / MEMORY_SHARES).map(|()| fan)
    }

    /// The chance that the condition is as wanted in a state of the loop, if it can be; and the
    /// chance that it fails. That of a `for` is always true.
    fn test(
        &mut self,
        cx: &mut Context<'_>,
        state: usize,
        wanted: bool,
    ) -> Result<(Option<W>, f64)> {
        self.solver.set_row(&self.repetition.state, &self.graph.states[0][state]);
        cx.spend(Steps(1))?;
        let Some(&condition) = self.node.children.get(1) else {
            return Ok((wanted.then(W::one), 0.0));
        };
        if !self.solver.tree[condition].is_random {
            let value = self.solver.value(cx, condition)?;
            let holds = value.is_some_and(|word| (word != 0) == wanted);
            return Ok((holds.then(W::one), if value.is_none() { 1.0 } else { 0.0 }));
        }
        let odds = self.solver.remembered(cx, condition)?;
        cx.spend(odds.cost())?;
        let (as_wanted, _): (Dist<_, W>, _) = odds.partition(|&word| (word != 0) == wanted);
        Ok(((!as_wanted.is_empty()).then(|| as_wanted.mass()), odds.failed))
    }

    /// Returns the chance of a fault. That of the condition is counted where it is false.
    fn add_exit(
        &mut self,
        cx: &mut Context<'_>,
        hop: Hop,
        state: usize,
        holds: bool,
    ) -> Result<f64> {
        let (chance, failed) = self.test(cx, state, holds)?;
        if let Some(chance) = chance {
            let to = self.graph.exits.number(&self.solver.row(&self.repetition.results)) as u32;
            self.graph.hops[hop.index()].edges.push(Edge { to, added: 0, chance });
        }
        Ok(if holds { 0.0 } else { failed })
    }

    /// Returns the chance of a fault.
    fn add_stage(&mut self, cx: &mut Context<'_>, at: usize, state: usize) -> Result<f64> {
        let (stages, next) = (&self.body.stages, (at + 1) % self.stages());
        let reached = if at == 0 {
            let (Some(chance), _) = self.test(cx, state, true)? else { return Ok(0.0) };
            chance
        } else {
            self.solver.set_row(&stages[at - 1].live, &self.graph.states[at][state]);
            W::one()
        };
        let (body, stage) = (&self.solver.tree[self.node.children[0]], &stages[at]);
        let rolls = self.solver.open_stage(cx, body, self.body, stage)?;

        let Graph { states, additions, hops, .. } = &mut *self.graph;
        let (states, edges) = (&mut states[next], &mut hops[Hop::Stage(at).index()].edges);
        let columns = if next == 0 { self.result } else { &stage.live };
        cx.check_memory(Memory::words(columns.len()) * rolls.len())?;
        cx.spend(Steps(4) + states.lookup_cost(2 * rolls.len() + 2) + rolls.cost())?;
        let (first, known) = (edges.len(), states.len());
        let add = |row: &[Word], chance: &W| {
            let (state, added) = row.split_at(states.width());
            let added = if added.is_empty() { 0 } else { additions.number(added) as u32 };
            edges.push(Edge {
                to: states.number(state) as u32,
                added,
                chance: reached.times(chance),
            });
        };
        let failed = self.solver.close_stage(cx, body, self.body, stage, columns, &rolls, add)?;
        merge_parallel(edges, first);
        let new_states = Memory::words(states.width() + 1) * (states.len() - known);
        self.solver.graphs_size = self.solver.graphs_size + new_states;
        Ok(reached.share(failed))
    }

    /// Refuses a loop that can reach its cap from a state, without working out any chance of a turn.
    pub fn forbid_cap(&mut self, cx: &mut Context<'_>, state: usize, cap: u32) -> Result<()> {
        self.height(cx, 0, state, cap, 0).map(drop)
    }

    /// The most turns that can end after a state, which must be no more than `turns_left`.
    fn height(
        &mut self,
        cx: &mut Context<'_>,
        stage: usize,
        state: usize,
        turns_left: u32,
        depth: usize,
    ) -> Result<u32> {
        let endless = Refusal::EndlessLoop(self.node.span);
        if let Some(&height) = self.graph.heights.get(&(stage, state)) {
            return if height <= turns_left { Ok(height) } else { Err(endless) };
        }
        if stage == 0 && turns_left == 0 {
            return if self.fan(cx, Hop::Cap, state)?.edges.is_empty() {
                Ok(0)
            } else {
                Err(endless)
            };
        }
        cx.check_memory(LEVEL_MEMORY * depth)?;
        let next = (stage + 1) % self.stages();
        let (turns, mut height) = (u32::from(next == 0), 0);
        for edge in self.fan(cx, Hop::Stage(stage), state)?.edges {
            cx.spend(Steps(1))?;
            let to = self.graph.hops[Hop::Stage(stage).index()].edges[edge as usize].to as usize;
            let turns_left = turns_left - turns;
            height =
                height.max(turns + recurse(|| self.height(cx, next, to, turns_left, depth + 1))?);
        }
        self.graph.heights.insert((stage, state), height);
        Ok(height)
    }
}

/// Makes one edge of those from `first` on that do the same.
fn merge_parallel<W: Weight>(edges: &mut Vec<Edge<W>>, first: usize) {
    let key = |edge: &Edge<W>| (edge.added, edge.to);
    edges[first..].sort_unstable_by_key(key);
    let mut last = first;
    for at in first + 1..edges.len() {
        if key(&edges[at]) == key(&edges[last]) {
            let chance = edges[at].chance.clone();
            edges[last].chance.add(&chance);
        } else {
            last += 1;
            edges.swap(last, at);
        }
    }
    edges.truncate(last + 1);
}
