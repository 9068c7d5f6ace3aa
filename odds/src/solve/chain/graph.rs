//! The transitions of a loop, as far as they have been needed.
//!
//! A turn is cut into the stages of its body, with states of their own between them. Two blows of 9
//! outcomes each then take 18 edges for a state, and not 81.

use std::ops::Range;

use dicevm_compiler::ir::{Local, Word};
use foldhash::HashMap;

use crate::context::Result;
use crate::table::Rows;
use crate::tree::{Block, Expr, Loop, Node, Tree};
use crate::{Refusal, Weight};

/// A step from one set of states to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hop {
    /// Out of the loop, because its condition is false.
    Stop,
    /// Out of the loop, because it has no turns left.
    Cap,
    /// Through a stage of the body. The first starts with the condition being true.
    Stage(usize),
}

pub(super) struct Edge<W> {
    pub to: u32,
    /// The number of what it adds to the counters, if it ends a turn.
    pub added: u32,
    pub chance: W,
}

/// Where one state can go in one hop.
#[derive(Clone)]
pub(super) struct Fan {
    pub edges: Range<u32>,
    /// The lowest state that it reaches, up to the highest.
    pub reach: Range<u32>,
    pub failed: f64,
}

/// The edges of one hop.
pub(super) struct Transitions<W> {
    /// By the state that they leave.
    pub fans: Vec<Option<Fan>>,
    pub edges: Vec<Edge<W>>,
}

/// The edges of one hop, which are known for the states that it was explored from.
pub(super) struct Edges<'g, W> {
    pub transitions: &'g Transitions<W>,
    /// What the edges add to the counters, if they end a turn of a loop that has some.
    pub additions: Option<&'g Rows>,
    /// How many leave those states, and the states that they reach.
    pub count: usize,
    pub reach: Range<usize>,
}

impl<W> Edges<'_, W> {
    /// The edges from a state, and the chance that it fails instead.
    #[inline]
    pub fn from(&self, state: usize) -> (&[Edge<W>], f64) {
        let Some(Fan { edges, failed, .. }) = &self.transitions.fans[state] else {
            return (&[], 0.0);
        };
        (&self.transitions.edges[edges.start as usize..edges.end as usize], *failed)
    }
}

pub(in crate::solve) struct Graph<W> {
    /// The states before each stage. Those before the first are the loop's own.
    pub(super) states: Vec<Rows>,
    /// The results with which it can be left.
    pub(super) exits: Rows,
    pub(super) additions: Rows,
    /// Those of `Stop`, of `Cap`, and of each stage.
    pub(super) hops: Vec<Transitions<W>>,
    /// The most turns that can follow a state before a stage, where that is known.
    pub(super) heights: HashMap<(usize, usize), u32>,
}

impl<W: Weight> Graph<W> {
    pub(super) fn new(tree: &Tree, node: &Node, repetition: &Loop) -> Result<Self> {
        let (block, _) = body_of(tree, node)?;
        let inner = block.stages[..block.stages.len() - 1].iter().map(|stage| stage.live.len());
        let no_transitions = |_| Transitions { fans: Vec::new(), edges: Vec::new() };
        Ok(Self {
            states: [repetition.state.len()].into_iter().chain(inner).map(Rows::new).collect(),
            exits: Rows::new(repetition.results.len()),
            additions: Rows::new(repetition.counters),
            hops: (0..block.stages.len() + 2).map(no_transitions).collect(),
            heights: HashMap::default(),
        })
    }

    /// The number of a state at the start of a turn.
    pub(super) fn state(&mut self, row: &[Word]) -> usize {
        self.states[0].number(row)
    }
}

/// The body of a loop, and the locals of its result.
pub(super) fn body_of<'a>(tree: &'a Tree, node: &Node) -> Result<(&'a Block, &'a [Local])> {
    let body = &tree[node.children[0]];
    let Expr::Block(block) = &body.expr else { return Err(Refusal::Invalid) };
    let Expr::Tuple(result) = &tree[body.children[block.targets.len()]].expr else {
        return Err(Refusal::Invalid);
    };
    Ok((block, result))
}

impl Hop {
    pub fn index(self) -> usize {
        match self {
            Self::Stop => 0,
            Self::Cap => 1,
            Self::Stage(stage) => 2 + stage,
        }
    }
}
