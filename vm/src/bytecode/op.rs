//! The instruction set. This table is the bytecode reference.
//!
//! An instruction is its opcode byte, then its operands in order (see `encoding`).
//!
//! The machine has a **stack** of words, **locals** that hold a word each, a **tray** that holds
//! the pool being worked on, and **shelves** that hold a pool each. A term is a `roll` into the
//! tray, its modifiers in run order, and a `query` that pushes a number.
//!
//! Control flow is structured, and has no jump operands: the verifier pairs up the brackets.
//!
//! ```text
//! if … else … end_if      both arms push the same number of words
//! repeat … end_repeat     the body pushes one word a turn; the list ends up in the tray
//! rounds … end_rounds     follows a roll, and holds only modifiers
//! ```
//!
//! Opcode bytes are stored in `.dicec` files: add new ones, and never renumber.

use std::fmt;

use super::encoding::{Malformed, Operand, Reader, Visitor};
use super::listing::Listed;
use crate::arithmetic::{Binary, Unary};
use crate::rules::*;
use crate::word::Word;

/// How many words an instruction takes from the stack, and how many it leaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StackEffect {
    pub pops: usize,
    pub pushes: usize,
}

macro_rules! opcodes {
    ($(
        $(#[$doc:meta])*
        $byte:literal $mnemonic:literal $name:ident $(($($operand:ident: $type:ty),+))?
        [$pops:expr => $pushes:expr]
    )+) => {
        /// One decoded instruction.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name $(($($type),+))?,)+
        }

        impl Op {
            pub fn mnemonic(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => $mnemonic,)+
                }
            }

            #[allow(unused_variables, reason = "only some effects depend on an operand")]
            pub fn stack_effect(&self) -> StackEffect {
                match self {
                    $(Self::$name $(($($operand),+))? => {
                        StackEffect { pops: $pops, pushes: $pushes }
                    })+
                }
            }
        }

        impl Operand for Op {
            fn encode(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$name $(($($operand),+))? => {
                        out.push($byte);
                        $($($operand.encode(out);)+)?
                    })+
                }
            }

            fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
                match reader.byte()? {
                    $($byte => Ok(Self::$name $(($(<$type>::decode(reader)?),+))?),)+
                    _ => Err(Malformed),
                }
            }

            fn visit(&self, visitor: &mut impl Visitor) {
                match self {
                    $(Self::$name $(($($operand),+))? => { $($($operand.visit(visitor);)+)? })+
                }
            }
        }

        impl fmt::Display for Op {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.mnemonic())?;
                match self {
                    $(Self::$name $(($($operand),+))? => {
                        $($(write!(f, " {}", $operand.listed())?;)+)?
                    })+
                }
                Ok(())
            }
        }
    };
}

opcodes! {
    /// Pushes a constant or a local.
    0x01 "push"        Push(arg: Arg)                          [0 => 1]
    /// Pushes the value of an input.
    0x02 "input"       Input(index: u32)                       [0 => 1]
    /// Pops into a local.
    0x03 "store"       Store(local: Local)                     [1 => 0]
    /// Pops into the next output.
    0x04 "output"      Output(index: u32)                      [1 => 0]
    /// Makes the tray's entries the next output.
    0x05 "output_list" OutputList(index: u32)                  [0 => 0]

    /// Replaces the top word.
    0x10 "apply"       Unary(op: Unary)                        [1 => 1]
    /// Replaces the top two words; the top one is the right operand.
    0x11 "apply"       Binary(op: Binary)                      [2 => 1]
    /// Adds a constant to the top integer.
    0x12 "offset"      Offset(by: Word)                        [1 => 1]

    /// Runs the first arm unless the popped word is zero.
    0x20 "if"          If                                      [1 => 0]
    0x21 "else"        Else                                    [0 => 0]
    0x22 "end_if"      EndIf                                   [0 => 0]
    /// Runs its body as many times as the popped word says, to make a list of these entries.
    0x23 "repeat"      Repeat(entries: Entries)                [1 => 0]
    0x24 "end_repeat"  EndRepeat                               [1 => 0]
    /// Rolls over: while a round's faces are all equal, adds another round, at most `cap` more.
    0x25 "rounds"      Rounds(cap: Cap)                        [0 => 0]
    0x26 "end_rounds"  EndRounds                               [0 => 0]

    /// Fills the tray with new dice.
    0x30 "roll"        Roll(count: Arg, die: Die)              [0 => 0]
    /// `roll` and `query total` in one, for plain `NdS`. It leaves the tray undefined.
    0x31 "roll_sum"    RollSum(count: u32, sides: Sides)       [0 => 1]
    /// Pops `len` words into the tray, the deepest first.
    0x32 "gather"      Gather(len: u32, entries: Entries)      [*len as usize => 0]
    /// Copies the tray to a shelf.
    0x33 "shelve"      Shelve(shelf: Shelf)                    [0 => 0]
    /// Copies a shelf to the tray.
    0x34 "fetch"       Fetch(shelf: Shelf)                     [0 => 0]
    /// Lines up the entries of several shelves in the tray.
    0x35 "join"        Join(shelves: Box<[Shelf]>)             [0 => 0]
    /// Undoes a `join`: what was dropped in the tray is dropped on its shelf.
    0x36 "split"       Split(shelves: Box<[Shelf]>)            [0 => 0]
    /// Pushes a number read from the tray. It leaves the tray undefined.
    0x37 "query"       Query(query: Query)                     [0 => 1]

    /// Turns the tray's integers into reals.
    0x40 "widen"       Widen                                   [0 => 0]
    /// Raises values below `floor` to it.
    0x41 "min"         Min(floor: Arg)                         [0 => 0]
    /// Lowers values above `ceiling` to it.
    0x42 "max"         Max(ceiling: Arg)                       [0 => 0]
    /// Draws an extra face for as long as the newest one passes.
    0x43 "explode"     Explode(rule: Box<Explode>)             [0 => 0]
    /// Subtracts an extra face for as long as the newest one passes. Skips exploded dice.
    0x44 "implode"     Implode(rule: Box<Redraw>)              [0 => 0]
    /// Replaces a value for as long as it passes.
    0x45 "reroll"      Reroll(rule: Box<Redraw>)               [0 => 0]
    /// Replaces a value for as long as it passes and equals one to its left.
    0x46 "unique"      Unique(rule: Box<Redraw>)               [0 => 0]
    /// Keeps or drops by rank.
    0x47 "select"      Select(rule: Select)                    [0 => 0]
    /// Makes `query total` count successes.
    0x48 "target"      Target(rule: Box<Target>)               [0 => 0]
    /// Flags critical successes (`highest`) or failures (`lowest`). It changes no result.
    0x49 "critical"    Critical(end: End, test: Test)          [0 => 0]
    /// Sorts for display, with this end first. It changes no result.
    0x4a "sort"        Sort(first: End)                        [0 => 0]
    /// Applies an operator to every value, with `by` on the right.
    0x4b "adjust"      Adjust(op: Binary, by: Arg)             [0 => 0]
}

impl Op {
    /// Whether the instruction changes the tray in place, and nothing else.
    pub fn is_modifier(&self) -> bool {
        use Op::*;
        matches!(self, Widen | Min(_) | Max(_) | Adjust(..) | Select(_) | Target(_))
            || matches!(self, Critical(..) | Sort(_))
            || self.redraws()
    }

    /// Whether the instruction is a modifier that draws from the tray's kind of die.
    pub fn redraws(&self) -> bool {
        matches!(self, Self::Explode(_) | Self::Implode(_) | Self::Reroll(_) | Self::Unique(_))
    }
}
