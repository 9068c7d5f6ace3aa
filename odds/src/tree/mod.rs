//! The IR, rearranged for the odds of one value.
//!
//! All that is under a `let` has to be worked out again for each of its values. So each `let` is
//! pushed down as far as its uses allow, and those that the value never needs are left out. A pool
//! is never a node of its own: the queries put to it are moved to where it is rolled.
//!
//! ```text
//! let @a = d20                    +
//! let @p = 8d6                    ├─ let @a = total of d20
//! let @unused = d100              │  └─ @a * @a
//! @a * @a + highest(@p, 2)        └─ let @p = highest 2 of 8d6
//!                                    └─ that answer
//! ```
//!
//! The sum is now found once, from 20 products and 11 answers. In the program's own order it would
//! be found for each of 20 values, 1,287 sorted pools and 100 values.

mod build;
mod scope;
mod unsupported;
mod wanted;

use dicevm_compiler::Span;
use dicevm_compiler::ir::*;
use foldhash::HashMap;
use smallvec::SmallVec;

use self::build::Builder;
pub(crate) use self::scope::Scope;
pub(crate) use self::unsupported::check_statements;
pub(crate) use self::wanted::Wanted;
use crate::context::{Context, Result};

/// A local or a shelf.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Var {
    Number(Local),
    Pool(Shelf),
    /// The pools of a keep across shelves, by the first of them.
    Across(Shelf),
}

impl Var {
    fn of(binding: &Binding) -> Option<Self> {
        match *binding {
            Binding::Number(local, _) => Some(Self::Number(local)),
            Binding::Pool { shelf, .. } => Some(Self::Pool(shelf)),
            Binding::SelectAcross { ref pools, .. } => Some(Self::Across(pools.first()?.0)),
            Binding::Loop(_) | Binding::Branch(_) => None,
        }
    }
}

pub(crate) type Id = usize;

#[derive(Debug)]
pub(crate) enum Expr {
    Constant(Word),
    Load(Local),
    /// A fault whenever it is reached.
    Fail(Fault),
    Unary(Unary),
    Binary(Binary),
    /// Its first child. The second is worked out only for its faults.
    Both,
    /// Its children are the condition and the two arms.
    If,
    /// Its children are the value and the body.
    Let(Var),
    /// What is wanted of a pool, after some steps. Several answers come as one interned word.
    Ask {
        source: Source,
        steps: Vec<Modifier>,
        wanted: Wanted,
    },
    /// Keeps and drops across some shelves, which is the value of a [`Var::Across`].
    Across {
        shelves: Vec<Shelf>,
        rules: Vec<Select>,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Source {
    Dice(NodeId),
    /// Its children are the members.
    Members {
        real: bool,
    },
    /// Its children are the count and the body.
    Repeat {
        real: bool,
    },
    Shelf(Shelf),
    /// One of the pools of a [`Var::Across`].
    Selected(Shelf, usize),
}

#[derive(Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    pub children: SmallVec<[Id; 3]>,
    pub span: Span,
    /// The variables that it reads itself.
    reads: SmallVec<[Var; 2]>,
    /// All the variables that it depends on and does not bind, in order.
    pub free: SmallVec<[Var; 2]>,
    /// Whether a fault is to be expected in it. Overflow is found only where a value is used.
    may_fail: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub root: Id,
    /// All that is wanted of each shelf.
    pub wanted: HashMap<Shelf, Wanted>,
    /// The locals that it reads which hold an input.
    pub inputs: HashMap<Local, Word>,
}

impl Node {
    fn depends_on(&self, var: Var) -> bool {
        self.free.binary_search(&var).is_ok()
    }
}

impl Tree {
    /// The first of some outputs. The others, and `let`s that may fail, are run for their faults.
    pub fn of_trial(cx: &mut Context<'_>, scope: &Scope<'_>, outputs: &[NodeId]) -> Result<Self> {
        let ir = cx.ir;
        let mut builder = Builder::new(cx, scope);
        let mut root = builder.value(outputs[0])?;
        for &output in &outputs[1..] {
            let other = builder.value(output)?;
            root = builder.add(Expr::Both, &[root, other], ir[output].span)?;
        }
        let root = builder.bind_all(scope.statements.iter().copied(), root)?;
        builder.finish(root)
    }

    /// An output, with only the statements that it needs.
    pub fn of_output(cx: &mut Context<'_>, scope: &Scope<'_>, output: NodeId) -> Result<Self> {
        Self::within(cx, scope, &[], output)
    }

    /// Any node, with only the bindings that it needs.
    pub fn of_node<'a>(cx: &mut Context<'a>, scope: &Scope<'a>, node: NodeId) -> Result<Self> {
        unsupported::check_answer(cx.ir, node)?;
        let bindings = scope.needed_from_blocks(cx, node)?;
        Self::within(cx, scope, &bindings, node)
    }

    fn within(
        cx: &mut Context<'_>,
        scope: &Scope<'_>,
        bindings: &[&Binding],
        node: NodeId,
    ) -> Result<Self> {
        let mut builder = Builder::new(cx, scope);
        builder.declare(bindings.iter().copied())?;
        let mut root = builder.value(node)?;
        for binding in bindings.iter().rev() {
            root = builder.bind_if_used(binding, root)?;
        }
        while let Some(statement) = scope.latest_statement(builder.free_vars(root)) {
            // A `given` changes the odds of whatever has been rolled into a name.
            if let Some(span) = scope.given {
                return unsupported::refuse(unsupported::GIVEN, span);
            }
            unsupported::check_binding(statement)?;
            root = builder.bind_if_used(statement, root)?;
        }
        builder.finish(root)
    }
}
