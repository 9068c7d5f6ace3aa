//! Exact distributions of typed IR. It knows nothing of bytecode or random numbers.
//!
//! For each value, `tree` rearranges the IR and `solve` works out its odds from the leaves up,
//! with `pool` for the dice. `tails` decides how far to follow loops that only the cap ends.
//!
//! This is an inner crate: only `dicevm` promises a stable API.

#![deny(clippy::wildcard_enum_match_arm)]

mod budget;
mod context;
mod dist;
mod distribution;
mod fraction;
mod intern;
mod pool;
mod refusal;
mod solve;
mod table;
mod tails;
mod tree;
mod weight;

use std::sync::atomic::AtomicBool;

use dicevm_compiler::ir::{Ir, NodeId};
pub use distribution::Distribution;
pub use fraction::Fraction;
pub use refusal::Refusal;
pub use weight::Weight;

use crate::budget::Memory;
use crate::context::Context;
use crate::tree::{Scope, Tree};

/// Steps that take a few seconds.
pub const DEFAULT_BUDGET: u64 = 60_000_000;

/// What an answer takes, besides its rows.
const OUTPUT_MEMORY: Memory = Memory::words(64);
const ROW_MEMORY: Memory = Memory::words(4);

/// What to work out, and how much may be spent on it.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub ir: &'a Ir,
    /// Empty for the defaults.
    pub inputs: &'a [i64],
    /// In steps, each of which takes about as long as one update of a hash map.
    pub budget: u64,
    pub cancel: Option<&'a AtomicBool>,
}

impl Request<'_> {
    /// The distribution of each output. One budget covers them all.
    pub fn outputs<W: Weight>(&self) -> Result<Vec<Distribution<W>>, Refusal> {
        tree::check_statements(self.ir)?;
        let outputs: Vec<NodeId> = self.ir.outputs().map(|output| output.value).collect();
        let (cx, scope) = (&mut Context::new(self), &Scope::new(self.ir));
        let mut memory = Memory::default();
        let answers = outputs.iter().enumerate().map(|(index, &output)| {
            cx.span = self.ir[output].span;
            // Once is enough to find the faults of `let`s that no output uses.
            let tree = match index {
                0 => Tree::of_trial(cx, scope, &[output])?,
                _ => Tree::of_output(cx, scope, output)?,
            };
            let answer = tails::distribution(cx, &tree, self.ir[output].ty.kind())?;
            memory = memory + OUTPUT_MEMORY + ROW_MEMORY * answer.pmf.len();
            cx.check_memory(memory).map(|()| answer)
        });
        let answers: Result<_, _> = answers.collect();
        match answers {
            // A trial fails if any of its outputs does.
            Err(Refusal::Fails { fault, span, chance }) if outputs.len() > 1 => {
                let trial = Tree::of_trial(cx, scope, &outputs)
                    .and_then(|tree| solve::solve::<f64>(cx, &tree));
                let chance = match (chance, trial) {
                    (Some(_), Ok(trial)) => Some(trial.failed),
                    (None, _) | (_, Err(_)) => None,
                };
                Err(Refusal::Fails { fault, span, chance })
            }
            answers => answers,
        }
    }

    /// The distribution of each node on its own, as if it were always reached. Each has the whole
    /// budget.
    pub fn nodes<W: Weight>(
        self,
        nodes: impl Iterator<Item = NodeId>,
    ) -> impl Iterator<Item = Result<Distribution<W>, Refusal>> {
        let scope = Scope::new(self.ir);
        nodes.map(move |node| {
            let cx = &mut Context::new(&self);
            let tree = Tree::of_node(cx, &scope, node)?;
            tails::distribution(cx, &tree, self.ir[node].ty.kind())
        })
    }
}
