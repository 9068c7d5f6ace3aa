//! The IR, rearranged for the odds of some values.
//!
//! All that depends on a name has to be worked out again for each of its values. So each binding
//! is pushed down as far as its uses allow, and those that nothing needs are left out. The queries
//! put to a named pool move to where it is rolled.
//!
//! ```text
//! let @a = d20                    +
//! let @p = 8d6                    ├─ block
//! let @unused = d100              │  ├─ @a = total of d20
//! @a * @a + highest(@p, 2)        │  └─ @a * @a
//!                                 └─ highest 2 of 8d6
//! ```
//!
//! The sum is now found once, from 20 products and 11 answers. In the program's own order it would
//! be found for each of 20 values, 1,287 sorted pools and 100 values. Bindings that end up in one
//! place are the steps of a block, which [`schedule`] puts in order.

mod build;
mod counters;
mod node;
mod reads;
mod schedule;
mod scope;

use dicevm_compiler::Span;
use dicevm_compiler::ir::{Binary, Keys, Local, Unary, Word};
use foldhash::HashMap;
use smallvec::SmallVec;

pub(crate) use self::node::*;
pub(crate) use self::scope::{Scope, Selection};
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};

const NODE_STEPS: Steps = Steps(24);

/// What a node and its turn in the solver take.
const NODE_MEMORY: Memory = Memory::words(40);

#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// A block, with a result for each value.
    pub root: Id,
    /// The locals in use: those of the IR, and then the tree's own.
    pub locals: u32,
    /// The locals that it reads which hold an input. They count as constants, and are never free.
    pub inputs: HashMap<Local, Word>,
    pub has_loop: bool,
    pub first_given: Option<Span>,
}

impl std::ops::Index<Id> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    fn new_local(&mut self) -> Local {
        self.locals += 1;
        Local(self.locals - 1)
    }

    fn add(
        &mut self,
        cx: &mut Context<'_>,
        expr: Expr,
        children: &[Id],
        reads: Locals,
        span: Span,
    ) -> Result<Id> {
        let id = self.nodes.len();
        cx.spend(NODE_STEPS)?;
        cx.check_memory(NODE_MEMORY * id)?;
        let (children, free) = (SmallVec::from_slice(children), Locals::new());
        let (is_random, may_fail) = (false, false);
        self.nodes.push(Node { expr, children, span, reads, free, is_random, may_fail });
        self.nodes[id].may_fail = self.may_fail_itself(id);
        self.update(cx, id)?;
        Ok(id)
    }

    /// Works out what a node has from its children.
    fn update(&mut self, cx: &mut Context<'_>, id: Id) -> Result<()> {
        let node = &self[id];
        let children = || node.children.iter().map(|&child| &self[child]);
        let free_in_children: usize = children().map(|child| child.free.len()).sum();
        cx.spend(Steps(4 + free_in_children + node.children.len()))?;
        // Most nodes of a small roll read no local, and it is quicker not to look.
        let reads_nothing = free_in_children == 0 && node.reads.is_empty();
        let free = if reads_nothing { Locals::new() } else { self.free_locals(node) };
        let is_random = self.is_random_itself(node) || children().any(|child| child.is_random);
        let may_fail = node.may_fail || children().any(|child| child.may_fail);
        let node = &mut self.nodes[id];
        (node.free, node.is_random, node.may_fail) = (free, is_random, may_fail);
        Ok(())
    }

    /// What a node reads itself, and what its children read that it does not bind.
    fn free_locals(&self, node: &Node) -> Locals {
        let mut bound = Self::bound_by(&node.expr);
        bound.sort_unstable();
        let uses = node.children.iter().flat_map(|&child| &self[child].free);
        let unbound = uses.filter(|local| bound.binary_search(local).is_err());
        let mut free: Locals = unbound.chain(&node.reads).copied().collect();
        free.sort_unstable();
        free.dedup();
        free
    }

    /// The locals that a node binds for its children.
    fn bound_by(expr: &Expr) -> Locals {
        match expr {
            Expr::Block(block) => block.targets.iter().flat_map(Target::locals).copied().collect(),
            Expr::Loop(repetition) => repetition.state.clone(),
            Expr::Pool { source: Source::Map(local), .. } | Expr::AskViews { held: local, .. } => {
                Locals::from_elem(*local, 1)
            }
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Tuple(_)
            | Expr::Unary(_)
            | Expr::Binary(_)
            | Expr::Turns
            | Expr::Switch { .. }
            | Expr::Ask(_)
            | Expr::Pool { .. }
            | Expr::Across { .. } => Locals::new(),
        }
    }

    fn is_random_itself(&self, node: &Node) -> bool {
        match &node.expr {
            Expr::Block(block) => block.targets.iter().any(|one| matches!(one, Target::Given)),
            // A list that is held has been sorted, so any of its entries may have been the first.
            Expr::Ask(wanted) => *wanted == Wanted::First,
            Expr::Pool { source, .. } => {
                matches!(source, Source::Term(_) | Source::Deal(_) | Source::Repeat(_))
            }
            Expr::Loop(_) | Expr::AskViews { .. } => true,
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Tuple(_)
            | Expr::Unary(_)
            | Expr::Binary(_)
            | Expr::Turns
            | Expr::Switch { .. }
            | Expr::Across { .. } => false,
        }
    }

    fn may_fail_itself(&self, id: Id) -> bool {
        let node = &self[id];
        let child = |at: usize| &self[node.children[at]].expr;
        match &node.expr {
            Expr::Unary(op) => matches!(op, Unary::ToWhole | Unary::Sqrt | Unary::Exp | Unary::Log),
            Expr::Binary(Binary::Power | Binary::PowerReal) | Expr::Turns => true,
            Expr::Binary(op) => op.divides() && !matches!(child(1), Expr::Constant(1..)),
            Expr::Switch { rows, .. } => rows.last() != Some(&Keys::Any),
            Expr::Loop(repetition) => matches!(repetition.turns, Turns::While { .. }),
            // The builder knows which arguments of a pool may be out of range.
            Expr::Ask(_) | Expr::AskViews { .. } | Expr::Pool { .. } | Expr::Across { .. } => false,
            Expr::Constant(_) | Expr::Load(_) | Expr::Tuple(_) | Expr::Block(_) => false,
        }
    }

    /// Whether a child runs exactly once whenever its parent does.
    fn always_runs(&self, id: Id, child: usize) -> bool {
        match self[id].expr {
            Expr::Switch { .. }
            | Expr::AskViews { .. }
            | Expr::Pool { source: Source::Map(_), .. } => child == 0,
            Expr::Loop(_) | Expr::Pool { source: Source::Repeat(_), .. } => false,
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Tuple(_)
            | Expr::Unary(_)
            | Expr::Binary(_)
            | Expr::Turns
            | Expr::Block(_)
            | Expr::Ask(_)
            | Expr::Pool { .. }
            | Expr::Across { .. } => true,
        }
    }
}
