//! The IR, rearranged for one value: each `let` sits as low in the tree as its uses allow, so that
//! as little as possible is worked out again for each of its values. Those it never needs are gone.

mod build;

use dicevm_compiler::Span;
use dicevm_compiler::ir::*;
use foldhash::HashMap;
use smallvec::SmallVec;

use self::build::Builder;
use crate::Refusal;
use crate::budget::Steps;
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
        }
    }
}

/// What is wanted of a pool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wanted<A = Arg> {
    Queries(Vec<Query<A>>),
    /// The first entry of a list.
    First,
    Whole,
}

impl Wanted {
    const NOTHING: Self = Self::Queries(Vec::new());

    /// The answers to more queries than this tell about as much as the whole pool does.
    const MAX_QUERIES: usize = 8;

    fn query(query: Query) -> Self {
        Self::Queries(vec![query])
    }

    /// Widens it, so that it tells `more` as well.
    fn include(&mut self, more: Self) {
        match (&mut *self, more) {
            (Self::Queries(queries), Self::Queries(more)) => {
                for query in more {
                    if !queries.contains(&query) {
                        queries.push(query);
                    }
                }
                if queries.len() > Self::MAX_QUERIES {
                    *self = Self::Whole;
                }
            }
            (own, more) if *own == more || more == Self::NOTHING => {}
            (own, more) if *own == Self::NOTHING => *own = more,
            (own, _) => *own = Self::Whole,
        }
    }
}

pub(crate) type Id = usize;

#[derive(Debug)]
pub(crate) enum Expr {
    Constant(Word),
    Load(Local),
    Unary(Unary),
    Binary(Binary),
    /// Its children are the condition and the two arms.
    If,
    /// Its children are the value and the body.
    Let(Var),
    /// Questions put to a pool, after some steps. Several answers come as one interned word.
    Ask {
        source: Source,
        steps: Vec<Modifier>,
        wanted: Wanted,
    },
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
    own: SmallVec<[Var; 2]>,
    /// All that it depends on, in order.
    pub free: SmallVec<[Var; 2]>,
    /// Whether a fault is to be expected in it. Overflow is found only where a value is used.
    risky: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub root: Id,
    /// All that is asked of each shelf.
    pub wanted: HashMap<Shelf, Wanted>,
    /// The locals that it reads which hold an input.
    pub inputs: HashMap<Local, Word>,
}

impl Tree {
    /// The first of some outputs. The others, and `let`s that may fail, are run for their faults.
    pub fn of_trial(
        cx: &mut Context<'_>,
        statements: &Statements<'_>,
        outputs: &[NodeId],
    ) -> Result<Self> {
        let ir = cx.ir;
        let mut builder = Builder::new(cx, statements);
        let mut root = builder.value(outputs[0])?;
        for &output in &outputs[1..] {
            let other = builder.value(output)?;
            root = builder.add(Expr::Binary(Binary::Min), &[root, other], [], ir[output].span)?;
        }
        builder.tree.root = builder.bind_all(&statements.bindings, root, true)?;
        Ok(builder.tree)
    }

    /// A node with only the bindings that it needs.
    pub fn of_node(
        cx: &mut Context<'_>,
        statements: &Statements<'_>,
        node: NodeId,
    ) -> Result<Self> {
        // A block comes after all that is in it, so those that can enclose the node are later ones.
        let later = &cx.ir.nodes[..statements.end_of(node)][node.0 as usize + 1..];
        cx.spend(Steps(later.len() / 8))?;
        let blocks = later.iter().rev().filter_map(|node| {
            if let NodeKind::Block(bindings, _) = &node.kind { Some(bindings) } else { None }
        });
        let bindings: Vec<_> = blocks.flatten().collect();
        let mut builder = Builder::new(cx, statements);
        builder.declare(&bindings)?;
        let root = builder.value(node)?;
        let root = builder.bind_all(&bindings, root, false)?;
        builder.tree.root = builder.bind_needed(root)?;
        let closed = builder.tree.nodes[builder.tree.root].free.is_empty();
        if closed { Ok(builder.tree) } else { Err(Refusal::Invalid) }
    }
}

/// An index of what a program binds outside any block. All its trees share one.
#[derive(Debug, Default)]
pub(crate) struct Statements<'a> {
    bindings: Vec<&'a Binding>,
    places: HashMap<Var, usize>,
    /// Locals that hold the total of a shelf.
    totals: HashMap<Local, Shelf>,
    /// Locals that hold an input, and its index.
    inputs: HashMap<Local, u32>,
    /// Where the nodes of each statement end, in order.
    ends: Vec<usize>,
}

impl<'a> Statements<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        let mut all = Self::default();
        for item in &ir.items {
            let value = match item {
                Item::Output(output) => output.value,
                Item::Bind(binding, _) => all.add(ir, binding),
            };
            all.ends.push(value.0 as usize + 1);
        }
        all.ends.push(ir.nodes.len());
        all.ends.sort_unstable();
        all
    }

    /// Returns the value that is bound.
    fn add(&mut self, ir: &Ir, binding: &'a Binding) -> NodeId {
        self.places.extend(Var::of(binding).map(|var| (var, self.bindings.len())));
        self.bindings.push(binding);
        match *binding {
            Binding::Number(local, value) => {
                if let NodeKind::Input(index) = ir[value].kind {
                    self.inputs.insert(local, index);
                }
                value
            }
            Binding::Pool { shelf, total, value } => {
                self.totals.extend(total.map(|total| (total, shelf)));
                value
            }
            Binding::SelectAcross { .. } => unreachable!("a group is in a block of its own"),
        }
    }

    fn end_of(&self, node: NodeId) -> usize {
        self.ends[self.ends.partition_point(|&end| end <= node.0 as usize)]
    }

    /// The last of the bindings of these variables. None of the others can depend on it.
    fn latest_of(&self, vars: &[Var]) -> Option<&'a Binding> {
        Some(self.bindings[*vars.iter().filter_map(|var| self.places.get(var)).max()?])
    }
}
