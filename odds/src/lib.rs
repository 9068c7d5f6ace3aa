//! Exact distributions of typed IR. It knows nothing of bytecode or random numbers.
//!
//! `trial` says which outputs are solved together. For each such group, `tree` rearranges the IR
//! and `solve` works out its odds, with `pool` for the dice. `tails` decides how far to follow what
//! only the cap ends.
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
mod trial;
mod weight;

use std::sync::atomic::AtomicBool;

use dicevm_compiler::ir::{Ir, NodeId};
pub use distribution::Distribution;
pub use fraction::Fraction;
pub use refusal::Refusal;
pub use trial::Odds;
pub use weight::Weight;

use crate::context::Context;
use crate::tree::Scope;

/// Steps that take a few seconds.
pub const DEFAULT_BUDGET: u64 = 60_000_000;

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
    /// The odds of the program. One budget covers all its outputs.
    pub fn in_floats(&self) -> Result<Odds<f64>, Refusal> {
        self.program()
    }

    /// The same as fractions, of which nothing is cut off.
    pub fn in_fractions(&self) -> Result<Odds<Fraction>, Refusal> {
        self.program()
    }

    fn program<W: Weight>(&self) -> Result<Odds<W>, Refusal> {
        let scope = Scope::new(self.ir);
        Context::new(self).eagerly(|cx| trial::of_program(cx, &scope))
    }

    /// The odds of each node on its own, as if it were always reached. Each has the whole
    /// budget.
    pub fn nodes<W: Weight>(
        self,
        nodes: impl Iterator<Item = NodeId>,
    ) -> impl Iterator<Item = Result<Odds<W>, Refusal>> {
        let scope = Scope::new(self.ir);
        nodes.map(move |node| Context::new(&self).eagerly(|cx| trial::of_node(cx, &scope, node)))
    }
}
