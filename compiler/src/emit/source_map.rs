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
    /// The instruction has rolled this term's dice, and holds their number of sides.
    Sides,
    /// The body of the `def` that this expression uses has run.
    Call,
    /// One arm of this `if` has run.
    Arm(Arm),
    /// This operand of `and` or `or` has run.
    Reached,
    /// This operand of `and` or `or` was not needed.
    Skipped,
    /// The row of this table with this index has run.
    Row(u32),
    /// The body of this repeat or `map` has run once more.
    Turn,
}

/// Says what an instruction means for a statement of a game. It is due when a [`Mark`] would be.
#[derive(Debug, Clone, Copy)]
pub struct Cue {
    /// The index of the instruction.
    pub at: usize,
    /// The first expression of the statement, or the condition of one arm of an `if … do`.
    pub expr: ExprId,
    pub event: Event,
}

/// What an instruction is to its statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Its first.
    Begin,
    /// It leaves the value of a `let`, a `var`, an assignment or an output on the stack.
    Number(Kind),
    /// As `Number`, for a list in the tray.
    List(Kind),
    /// It leaves a condition on the stack.
    Tested,
    /// It starts a turn of a `while`, or leaves the loop.
    Decided,
    /// It goes back to the condition of a `while`.
    Again,
    /// It leaves the second bound of a `for` on the stack.
    Bounds,
    /// It starts the first turn of a `for` with this counter, or skips the loop.
    FirstTurn(Local),
    /// It goes back for another turn of a `for`, or leaves the loop.
    NextTurn(Local),
    /// It ends an `if … do`.
    End,
}

/// One of the two ways through an `if`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arm {
    Then,
    Else,
}
