//! The typed IR, which the emitter turns into bytecode and the odds read directly.
//!
//! Dialects, shorthands and `def`s end before it. A term is explicit steps in run order, each with
//! its compare point and its cap, and every operator is in its integer or its real form. This is
//! `4d6r1kh3 + 2`, as `dice disasm --emit ir` lists it:
//!
//! ```text
//! chain: integer
//!   query total: integer
//!     roll 4 d6: pool of integers
//!       reroll =1 cap 1000
//!       select keep highest 3
//!   apply add
//!     2: integer
//! ```
//!
//! Nodes live in one arena. Each has one parent, and is evaluated once, children from left to
//! right. A value that is needed twice is bound to a [`Local`] or a [`Shelf`]. No draw is ever
//! merged, dropped or moved past another, since that would change what a seed rolls.

#![deny(clippy::wildcard_enum_match_arm)]

mod flow;
mod listing;

use std::sync::Arc;

pub use dicevm_vm::arithmetic::{Binary, Compare, Unary};
pub use dicevm_vm::rules::*;
pub use dicevm_vm::word::{Word, encode, from_real, to_real};
pub use dicevm_vm::{Fault, Input, Kind, Limits};

pub use self::flow::{Branch, BranchArm, Key, Keys, Loop, Path, Row, Turns, Version};
use crate::Span;
use crate::syntax::ExprId;

#[derive(Debug, Default)]
pub struct Ir {
    pub nodes: Vec<Node>,
    pub inputs: Vec<Input>,
    /// In the order of one trial.
    pub items: Vec<Item>,
    pub locals: u32,
    pub shelves: u32,
    /// What each expression outside a `def` became, for an editor. A `def` with
    /// no parameters has its body's entry too.
    pub lowered: Vec<Option<NodeId>>,
    /// The uses of `def`s, each after the uses inside it. Those that fold to a constant are left out.
    pub calls: Vec<Call>,
    /// The `let`s, `var`s and assignments that are statements, at any depth.
    pub statements: Vec<Named>,
    /// The `var`s of the top level, as they end.
    pub final_vars: Vec<Version>,
    /// A word of [`Kind::Text`] is an index into these.
    pub texts: Vec<Arc<str>>,
    pub limits: Limits,
    /// The code of these nodes takes at least this many bytes.
    pub(crate) min_code_bytes: usize,
    /// How many expressions came from expanding `def`s.
    pub expanded_exprs: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl std::ops::Index<NodeId> for Ir {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

/// A use of a `def`, and the node that it expanded to. The text of a roll shows the two together.
///
/// This is not a kind of node, so that a `def` is optimised exactly as its body would be.
#[derive(Debug, Clone, Copy)]
pub struct Call {
    pub expr: ExprId,
    pub value: NodeId,
}

/// The value of a statement as it is written, and the node that the statement binds.
#[derive(Debug, Clone, Copy)]
pub struct Named {
    pub expr: ExprId,
    pub value: NodeId,
}

#[derive(Debug)]
pub enum Item {
    /// With the index of its statement, if that is a `let`.
    Bind(Binding, Option<usize>),
    Output(Output),
    Given {
        condition: NodeId,
        /// The condition as it is written.
        expr: ExprId,
        span: Span,
    },
}

#[derive(Debug)]
pub struct Output {
    pub name: Option<String>,
    /// A number, a text or a list.
    pub value: NodeId,
    pub statement: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    /// A single word, which may also be a text.
    Number(Kind),
    /// Its total has the kind of its entries.
    Pool(Kind, Scored),
    List(Kind),
    /// The type of an error, and of a parameter outside any call. It raises no further errors.
    Unknown,
}

/// Whether a pool's total counts successes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scored {
    No,
    Yes,
    /// A target on exactly one die, which can serve as a condition.
    OneDie,
}

impl Type {
    pub const INTEGER: Self = Self::Number(Kind::Integer);
    pub const REAL: Self = Self::Number(Kind::Real);
    pub const BOOLEAN: Self = Self::Number(Kind::Boolean);
    pub const TEXT: Self = Self::Number(Kind::Text);

    /// The kind of the number, or of the entries.
    pub fn kind(self) -> Kind {
        match self {
            Self::Number(kind) | Self::Pool(kind, _) | Self::List(kind) => kind,
            Self::Unknown => Kind::Integer,
        }
    }

    pub fn has_entries(self) -> bool {
        matches!(self, Self::Pool(..) | Self::List(_))
    }
}

#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub ty: Type,
    pub span: Span,
    /// The expression whose text shows this node's dice, value or branch.
    pub shows: Option<ExprId>,
}

#[derive(Debug)]
pub enum NodeKind {
    /// Something that has been reported.
    Invalid,
    Constant(Word),
    /// The input with this index.
    Input(u32),
    Load(Local),
    /// A first value, and what is done to it in turn.
    Chain(NodeId, Vec<Link>),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// The value of the first row that the key chooses. It is a fault if there is none.
    Table {
        key: Key,
        rows: Box<[Row]>,
    },
    /// Bindings, and the body in which they are visible.
    Block(Vec<Binding>, NodeId),
    /// The pool is evaluated first, and then the argument.
    Query(NodeId, Query<NodeId>),

    Dice(Box<Term>),
    /// A group: a pool whose entries are these numbers.
    Members(Vec<NodeId>),
    Repeat {
        count: NodeId,
        body: NodeId,
    },
    /// A copy of a pool or a list that has been bound.
    Fetch(Shelf),
    /// Steps that draw nothing, on a pool that is not straight from a roll.
    Modify(NodeId, Vec<Step>),
    /// The body's value for each kept entry of the pool.
    Map {
        pool: NodeId,
        entry: Local,
        body: NodeId,
    },
    /// The pool is evaluated first, and then the number of the test.
    Filter(NodeId, Test<NodeId>),
    /// The first pool, less one equal entry for each entry of the second.
    Without(NodeId, NodeId),
    /// The kept entries of all these pools.
    Combine(Vec<NodeId>),
    Deal(Box<Deal>),
}

/// Cards from a deck that has one for each face of a die, which is never a weighted one.
#[derive(Debug)]
pub struct Deal {
    pub count: Arg,
    pub die: Die,
    /// As [`Term::shows_sides`].
    pub shows_sides: Option<ExprId>,
}

#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub action: Action,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Unary(Unary),
    Binary(Binary, NodeId),
    /// The operand is evaluated only if the value so far is true. The text of a roll needs its
    /// expression, to show whether it was.
    And(NodeId, ExprId),
    /// As `And`, but only if the value so far is false.
    Or(NodeId, ExprId),
}

#[derive(Debug)]
pub enum Binding {
    Number(Local, NodeId),
    /// `total`, if any, gets the pool's total.
    Pool {
        shelf: Shelf,
        total: Option<Local>,
        value: NodeId,
    },
    /// Keeps and drops across pools that are already bound: a one-member group.
    SelectAcross {
        pools: Vec<(Shelf, ExprId)>,
        rules: Vec<Select>,
        span: Span,
    },
    Loop(Box<Loop>),
    Branch(Box<Branch>),
}

#[derive(Debug)]
pub struct Term {
    pub count: Arg,
    pub die: Die,
    /// The term, if its sides are computed, so that a detailed roll cannot read them off the source.
    pub shows_sides: Option<ExprId>,
    /// The count and the kind of die.
    pub head: Span,
    pub steps: Vec<Step>,
    /// Roll-over: how many of the steps each round repeats, and the cap.
    pub rounds: Option<(usize, Cap)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Step<A = Arg> {
    pub modifier: Modifier<A>,
    pub span: Span,
}

impl<A> Step<A> {
    pub fn is_sort(&self) -> bool {
        matches!(self.modifier, Modifier::Sort(_))
    }

    pub fn is_target(&self) -> bool {
        matches!(self.modifier, Modifier::Target(_))
    }
}

impl Term {
    /// Whether it can end with more dice than its count.
    pub fn can_grow(&self) -> bool {
        self.rounds.is_some() || self.steps.iter().any(|step| step.modifier.adds_dice())
    }
}

impl Ir {
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Output(output) = item { Some(output) } else { None })
    }

    pub fn constant(&self, id: NodeId) -> Option<Word> {
        if let NodeKind::Constant(word) = self[id].kind { Some(word) } else { None }
    }

    /// What an action on a value comes to, if that does not depend on any roll.
    pub(crate) fn constant_result(
        &self,
        value: NodeId,
        action: Action,
    ) -> Option<Result<Word, Fault>> {
        match action {
            Action::Unary(op) => Some(op.apply(self.constant(value)?)),
            Action::Binary(op, right) if op.divides() && self.constant(right) == Some(0) => {
                Some(Err(Fault::DivisionByZero))
            }
            Action::Binary(op, right) => {
                Some(op.apply(self.constant(value)?, self.constant(right)?))
            }
            Action::And(..) | Action::Or(..) => None,
        }
    }

    /// A number as the argument of an instruction, unless it has to be computed.
    pub fn as_arg(&self, id: NodeId) -> Option<Arg> {
        if let NodeKind::Load(local) = self[id].kind {
            return Some(Arg::Local(local));
        }
        let word = self.constant(id)?;
        Some(if self[id].ty.kind() == Kind::Real { Arg::Real(word) } else { Arg::Integer(word) })
    }

    /// A query as an instruction takes it, and the bindings of the arguments that have to be
    /// computed. `new_local` supplies a local for each of those.
    pub fn bind_arguments(
        &self,
        query: Query<NodeId>,
        mut new_local: impl FnMut() -> Local,
    ) -> (Query, Vec<Binding>) {
        let mut bindings = Vec::new();
        let query = query.map(|node, _| {
            self.as_arg(node).unwrap_or_else(|| {
                let local = new_local();
                bindings.push(Binding::Number(local, node));
                Arg::Local(local)
            })
        });
        (query, bindings)
    }

    pub(crate) fn add(&mut self, kind: NodeKind, ty: Type, span: Span) -> NodeId {
        self.min_code_bytes += match &kind {
            NodeKind::Constant(_) | NodeKind::Block(..) | NodeKind::Chain(..) => 0,
            NodeKind::Dice(term) if term.steps.is_empty() => 1 + stored_faces(&term.die),
            NodeKind::Dice(term) => 4 + 2 * term.steps.len() + stored_faces(&term.die),
            NodeKind::Deal(deal) => 2 + stored_faces(&deal.die),
            NodeKind::Table { rows, .. } => 4 * (rows.len() - 1),
            NodeKind::Modify(_, steps) => steps.len(),
            NodeKind::Invalid
            | NodeKind::Input(_)
            | NodeKind::Load(_)
            | NodeKind::If { .. }
            | NodeKind::Query(..)
            | NodeKind::Members(_)
            | NodeKind::Repeat { .. }
            | NodeKind::Map { .. }
            | NodeKind::Filter(..)
            | NodeKind::Without(..)
            | NodeKind::Combine(_)
            | NodeKind::Fetch(_) => 2,
        };
        crate::push_growing_slowly(&mut self.nodes, Node { kind, ty, span, shows: None });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

/// How many faces the code has to spell out for a die.
fn stored_faces(die: &Die) -> usize {
    match die {
        Die::Listed(faces) => faces.len(),
        Die::Ranged(runs) => runs.runs().len(),
        Die::Numbered(_) | Die::Weighted(_) => 0,
    }
}
