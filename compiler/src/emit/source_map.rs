//! What ties instructions to the source. It is kept beside the bytecode and never in it, so a roll
//! that wants only totals pays nothing for it.

use crate::Span;
use crate::ir::{Kind, Local, Shelf};
use crate::syntax::ExprId;

/// Where an instruction came from.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub span: Span,
    /// The kind of the word that the instruction pushes, or of the entries that it leaves.
    pub kind: Kind,
}

/// Says that an expression has a result once an instruction has run.
///
/// A mark on the instruction that closes a loop is for when the loop is over, even if it had no
/// turns.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    /// The index of the instruction.
    pub at: usize,
    pub expr: ExprId,
    pub role: Role,
}

/// What the result of a marked expression is, or where to find it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The entries in the tray.
    Tray,
    /// The entries on a shelf.
    Shelf(Shelf),
    /// The word on top of the stack.
    Top(Kind),
    /// The word in a local that the instruction has read as its argument.
    Local(Local, Kind),
    /// The body of the `def` that this expression uses has run.
    Call,
    /// One arm of this `if` has run.
    Arm(Arm),
    /// This operand of `and` or `or` has run.
    Reached,
    /// This operand of `and` or `or` was not needed.
    Skipped,
    /// The body of this repeat has run once more.
    Turn,
}

/// One of the two ways through an `if`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arm {
    Then,
    Else,
}
