//! The nodes of a tree.

use std::ops::Range;

use dicevm_compiler::Span;
use dicevm_compiler::ir::{
    Arg, Binary, Keys, Local, Modifier, NodeId, Query, Select, Test, Unary, Word,
};
use smallvec::SmallVec;

pub(crate) type Id = usize;

/// Each holds one word: a number, or a pool that has been [interned](crate::intern).
pub(crate) type Locals = SmallVec<[Local; 4]>;

#[derive(Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    pub children: SmallVec<[Id; 3]>,
    pub span: Span,
    /// The locals that it reads itself.
    pub(super) reads: Locals,
    /// All the locals that it depends on and does not bind, in order.
    pub free: Locals,
    /// Whether anything is left to chance once those are known.
    pub is_random: bool,
    /// Whether it can fail or reach the cap of a `while`, so that it has to run just when the
    /// program would run it. An overflow does not count, since nearly anything can have one.
    pub(super) may_fail: bool,
}

impl Node {
    /// Whether it is a pool whose entries are reals once its steps have run.
    pub fn ends_real(&self) -> bool {
        matches!(&self.expr, Expr::Pool { real, steps, .. } if *real || steps.contains(&Modifier::Widen))
    }

    pub(super) fn depends_on(&self, local: Local) -> bool {
        self.free.binary_search(&local).is_ok()
    }

    pub(super) fn depends_on_any(&self, locals: &[Local]) -> bool {
        locals.iter().any(|&local| self.depends_on(local))
    }
}

#[derive(Debug)]
pub(crate) enum Expr {
    Constant(Word),
    Load(Local),
    /// Several locals as one interned word. One alone stands for itself.
    Tuple(Locals),
    Unary(Unary),
    Binary(Binary),
    /// How often a `for` turns. Its children are the bounds.
    Turns,
    /// Its children are a key, and then an arm for each row.
    Switch {
        rows: Vec<Keys>,
        has_integer_key: bool,
    },
    /// Its children are the value of each step, and then the result. A root may have several.
    Block(Block),
    /// Its children are the body, and then any condition. It gives a tuple.
    Loop(Box<Loop>),
    /// What is wanted of its child, which is a pool. Several answers come as a tuple.
    Ask(Wanted),
    /// One query for each of some views of a pool. Its children are the pool and then the views,
    /// which are pools that read `held`. The answers come as a tuple.
    AskViews {
        held: Local,
        queries: Vec<Query>,
    },
    /// A pool, after some steps that draw nothing. It has no odds of its own.
    Pool {
        source: Source,
        steps: Vec<Modifier>,
        /// Whether its entries are reals before the steps.
        real: bool,
    },
    /// Keeps and drops across some pools. It gives a tuple of what is left of them.
    Across {
        pools: Locals,
        rules: Vec<Select>,
    },
}

/// Where the entries of a pool come from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Source {
    /// The term that is this node of the IR.
    Term(NodeId),
    /// The same for a `deal`.
    Deal(NodeId),
    /// A pool that a local holds.
    Held(Local),
    /// Its children are the members.
    Members,
    /// So many of its child.
    Repeat(Arg),
    /// Its children are a pool, and the body that reads each entry from this local.
    Map(Local),
    Filter(Test),
    Without,
    Combine,
}

/// What is wanted of a pool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wanted<A = Arg> {
    Queries(Vec<Query<A>>),
    /// The first entry of a list.
    First,
    /// The entries that have not been dropped.
    Kept,
    /// The dropped ones too, which a keep across pools may rank again.
    Whole,
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    /// What becomes of the value of each step.
    pub targets: Vec<Target>,
    /// These are filled in once the tree is built.
    pub stages: Vec<Stage>,
}

#[derive(Debug, Clone)]
pub(crate) enum Target {
    /// Several take a tuple. With none, the step runs only for its faults.
    Bind(Locals),
    /// Trials in which it is false are thrown away.
    Given,
}

impl Target {
    pub fn locals(&self) -> &[Local] {
        match self {
            Self::Bind(locals) => locals,
            Self::Given => &[],
        }
    }
}

/// Some steps of a block, of which at most one is random.
#[derive(Debug)]
pub(crate) struct Stage {
    pub steps: Range<usize>,
    pub roll: Option<usize>,
    /// The locals that tell one case from another afterwards.
    pub live: Locals,
}

/// The body is a block whose result is the next `state`, and then what it adds to each counter.
#[derive(Debug)]
pub(crate) struct Loop {
    pub turns: Turns,
    /// All that a turn can depend on: what the loop carries, and then what it only reads.
    pub state: Locals,
    /// Where each of those is before the first turn.
    pub start: Locals,
    /// The part of the state that it gives. What it has added to each counter follows.
    pub results: Locals,
    pub counters: usize,
    /// Whether it gives one more word, last: 1 if it stopped at its cap, and otherwise 0.
    pub tells_cap: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Turns {
    While {
        cap: u32,
    },
    /// As many as this local holds, which is at most `max`.
    For {
        count: Local,
        max: usize,
    },
}
