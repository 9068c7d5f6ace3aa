//! Loops, branches and tables.
//!
//! A `var` is a series of locals, each bound once. Where paths meet, a new local takes over from
//! whichever path was run. This is `var @n = 0; while d6 > 2 do @n += 1 end; @n`:
//!
//! ```text
//! let $0 = 0
//! while d6 > 2, carrying $1 from $0
//!   let $2 = $1 + 1
//!   results $2
//! output $1
//! ```

use super::{Binding, Cap, Kind, Local, NodeId, Test, Word};
use crate::syntax::ExprId;
use crate::{Span, SymbolId};

/// The local that holds a `var` for a time.
#[derive(Debug, Clone, Copy)]
pub struct Version {
    pub symbol: SymbolId,
    pub local: Local,
    pub kind: Kind,
}

/// The actions of a loop or of one arm of a branch.
#[derive(Debug)]
pub struct Path {
    pub bindings: Vec<Binding>,
    /// Where it leaves each `var` that the loop carries or the branch merges, in their order.
    pub results: Vec<Local>,
}

#[derive(Debug)]
pub struct Loop {
    pub turns: Turns,
    /// The outer `var`s that the body assigns. They stay visible after the loop.
    pub carried: Vec<Version>,
    /// Where each of them is before the first turn.
    pub initial: Vec<Local>,
    pub body: Path,
    /// The condition or the first bound, by which the text of a roll knows the statement.
    pub expr: ExprId,
    /// From the keyword up to the `do`.
    pub span: Span,
}

/// What decides how often a loop turns.
#[derive(Debug, Clone, Copy)]
pub enum Turns {
    /// The condition sees the carried locals.
    While { condition: NodeId, cap: Cap },
    /// The bounds are evaluated once, before the carried locals exist.
    For { counter: Local, first: NodeId, last: NodeId },
}

/// `if … do`, with all its `else if`s. It is flat, so that no pass has to recurse along it.
#[derive(Debug)]
pub struct Branch {
    pub arms: Vec<BranchArm>,
    /// It has no bindings if there is no `else`.
    pub otherwise: Path,
    /// The outer `var`s that any path assigns, as they are afterwards.
    pub merged: Vec<Version>,
    /// From the keyword up to the first `do`.
    pub span: Span,
}

#[derive(Debug)]
pub struct BranchArm {
    pub condition: NodeId,
    /// The condition as it is written.
    pub expr: ExprId,
    pub path: Path,
}

impl Branch {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.arms.iter().map(|arm| &arm.path).chain([&self.otherwise])
    }
}

/// Where a table finds what it looks up.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub local: Local,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub keys: Keys,
    pub value: NodeId,
    /// Of the pattern.
    pub span: Span,
}

/// The keys that choose a row, as words of the key's kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Passing(Test<Word>),
    /// With both ends.
    Between(Word, Word),
    /// Only a last row has this.
    Any,
}
