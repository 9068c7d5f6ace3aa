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
//! if … else … end_if       both arms push the same number of words
//! repeat … end_repeat      the body pushes one word a turn; the list ends up in the tray
//! map … end_map            the same, with a turn for each kept entry of the tray
//! rounds … end_rounds      follows a roll, and holds only modifiers
//! while … do … end_while   the condition pushes one word, and the body one for each parameter
//! for … end_for            the body pushes one word for each parameter
//! ```
//!
//! A loop carries its variables in *parameters*: locals that it fills from the stack as it starts,
//! and again after each turn. They stay visible after the loop, and nothing else can store them.
//!
//! Each row of the table gives an opcode byte, a mnemonic, the operands, the words popped and
//! pushed, and the effect on the tray. The bytes from 0x40 up are [modifiers](Modifier): there the
//! opcode is the tag that `encoding` gives the variant.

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

/// What an instruction needs to find in the tray, and what it leaves there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TrayEffect {
    Ignores,
    /// Leaves it undefined.
    Clobbers,
    /// Leaves dice, whose kind can be drawn again.
    Rolls,
    /// Leaves entries that have no kind of die.
    Fills,
    /// Needs entries, and leaves them there.
    Uses,
    /// Needs dice, and leaves them there.
    Redraws,
    /// Needs entries, and leaves it undefined.
    Consumes,
    /// Needs entries, and leaves others that have no kind of die.
    Replaces,
}

const FIRST_MODIFIER: u8 = 0x40;

macro_rules! opcodes {
    ($(
        $(#[$doc:meta])*
        $byte:literal $mnemonic:literal $name:ident $(($($operand:ident: $type:ty),+))?
        [$pops:expr => $pushes:expr] $tray:ident
    )+) => {
        /// One decoded instruction.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name $(($($type),+))?,)+
            /// Changes the tray in place.
            Modify(Box<Modifier>),
        }

        impl Op {
            pub fn mnemonic(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => $mnemonic,)+
                    Self::Modify(modifier) => modifier.mnemonic(),
                }
            }

            #[allow(unused_variables, reason = "only some effects depend on an operand")]
            pub fn stack_effect(&self) -> StackEffect {
                match self {
                    $(Self::$name $(($($operand),+))? => {
                        StackEffect { pops: $pops, pushes: $pushes }
                    })+
                    Self::Modify(_) => StackEffect { pops: 0, pushes: 0 },
                }
            }

            pub(crate) fn tray_effect(&self) -> TrayEffect {
                match self {
                    $(Self::$name { .. } => TrayEffect::$tray,)+
                    Self::Modify(modifier) if modifier.draws() => TrayEffect::Redraws,
                    Self::Modify(_) => TrayEffect::Uses,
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
                    Self::Modify(modifier) => modifier.encode(out),
                }
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
                if reader.0.first().is_some_and(|&opcode| opcode >= FIRST_MODIFIER) {
                    return Operand::decode(reader).map(Self::Modify);
                }
                match reader.byte()? {
                    $($byte => Ok(Self::$name $(($(<$type>::decode(reader)?),+))?),)+
                    _ => Err(Malformed),
                }
            }

            #[inline]
            fn visit(&self, visitor: &mut impl Visitor) {
                match self {
                    $(Self::$name $(($($operand),+))? => { $($($operand.visit(visitor);)+)? })+
                    Self::Modify(modifier) => modifier.visit(visitor),
                }
            }
        }

        impl fmt::Display for Op {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$name $(($($operand),+))? => {
                        f.write_str($mnemonic)?;
                        $($(write_operand(f, &$operand.listed())?;)+)?
                        Ok(())
                    })+
                    Self::Modify(modifier) => f.write_str(&modifier.listed()),
                }
            }
        }
    };
}

opcodes! {
    /// Pushes a constant or a local.
    0x01 "push"        Push(arg: Arg)                          [0 => 1] Ignores
    /// Pushes the value of an input.
    0x02 "input"       Input(index: u32)                       [0 => 1] Ignores
    /// Pops into a local.
    0x03 "store"       Store(local: Local)                     [1 => 0] Ignores
    /// Pops into the next output.
    0x04 "output"      Output(index: u32)                      [1 => 0] Ignores
    /// Makes the tray's entries the next output.
    0x05 "output_list" OutputList(index: u32)                  [0 => 0] Consumes

    /// Replaces the top word.
    0x10 "apply"       Unary(op: Unary)                        [1 => 1] Ignores
    /// Replaces the top two words; the top one is the right operand.
    0x11 "apply"       Binary(op: Binary)                      [2 => 1] Ignores
    /// Adds a constant to the top integer.
    0x12 "offset"      Offset(by: Word)                        [1 => 1] Ignores

    /// Runs the first arm unless the popped word is zero.
    0x20 "if"          If                                      [1 => 0] Clobbers
    0x21 "else"        Else                                    [0 => 0] Ignores
    0x22 "end_if"      EndIf                                   [0 => 0] Ignores
    /// Runs its body as many times as the popped word says, to make a list of these entries.
    0x23 "repeat"      Repeat(entries: Entries)                [1 => 0] Clobbers
    0x24 "end_repeat"  EndRepeat                               [1 => 0] Fills
    /// Rolls over: while a round's faces are all equal, adds another round, at most `cap` more.
    0x25 "rounds"      Rounds(cap: Cap)                        [0 => 0] Ignores
    0x26 "end_rounds"  EndRounds                               [0 => 0] Ignores
    /// Pops its parameters, the deepest first. The code of the condition follows.
    0x27 "while"       While(cap: Cap, carried: Box<[Local]>)  [carried.len() => 0] Clobbers
    /// Leaves the loop if the popped word is zero, or else if `cap` turns are done.
    0x28 "do"          Do                                      [1 => 0] Clobbers
    /// Pops the parameters, and goes back to the condition.
    0x29 "end_while"   EndWhile(len: u32)                      [*len as usize => 0] Clobbers
    /// Pops the last and the first value of its counter, and below them its parameters.
    0x2a "for"         For(counter: Local, carried: Box<[Local]>) [carried.len() + 2 => 0] Clobbers
    0x2b "end_for"     EndFor(len: u32)                        [*len as usize => 0] Clobbers
    /// Runs its body with each kept entry in a local, to make a pool of these entries.
    0x2c "map"         Map(entry: Local, entries: Entries)     [0 => 0] Consumes
    0x2d "end_map"     EndMap                                  [1 => 0] Fills
    /// Ends the attempt if the popped word is zero. No block is open, and the stack is left empty.
    0x2e "given"       Given                                   [1 => 0] Clobbers
    /// Fails if the popped word is zero, as no row of a table matches. The error names an integer key.
    0x2f "matched"     Matched(key: Option<Local>)             [1 => 0] Ignores

    /// Fills the tray with new dice.
    0x30 "roll"        Roll(count: Arg, die: Die)              [0 => 0] Rolls
    /// `roll` and `query total` in one, for plain `NdS`.
    0x31 "roll_sum"    RollSum(count: u32, sides: Sides)       [0 => 1] Clobbers
    /// Pops `len` words into the tray, the deepest first.
    0x32 "gather"      Gather(len: u32, entries: Entries)      [*len as usize => 0] Fills
    /// Copies the tray to a shelf.
    0x33 "shelve"      Shelve(shelf: Shelf)                    [0 => 0] Uses
    /// Copies a shelf to the tray.
    0x34 "fetch"       Fetch(shelf: Shelf)                     [0 => 0] Fills
    /// Lines up the entries of several shelves in the tray.
    0x35 "join"        Join(shelves: Box<[Shelf]>)             [0 => 0] Fills
    /// Undoes a `join`: what was dropped in the tray is dropped on its shelf.
    0x36 "split"       Split(shelves: Box<[Shelf]>)            [0 => 0] Consumes
    /// Pushes a number read from the tray.
    0x37 "query"       Query(query: Query)                     [0 => 1] Consumes
    /// Leaves the kept entries that pass.
    0x38 "filter"      Filter(test: Test)                      [0 => 0] Replaces
    /// Leaves the kept entries, less the leftmost equal one for each kept entry of a shelf.
    0x39 "without"     Without(shelf: Shelf)                   [0 => 0] Replaces
    /// Fills the tray with the kept entries of several shelves.
    0x3a "combine"     Combine(shelves: Box<[Shelf]>)          [0 => 0] Fills
    /// Fills the tray with cards from a full deck, which has one for each face of the die.
    0x3b "deal"        Deal(count: Arg, die: Die)              [0 => 0] Fills
}

/// An empty list, such as the parameters of a loop that carries nothing, is left out.
fn write_operand(f: &mut fmt::Formatter<'_>, operand: &str) -> fmt::Result {
    if operand.is_empty() { Ok(()) } else { write!(f, " {operand}") }
}

impl From<Modifier> for Op {
    fn from(modifier: Modifier) -> Self {
        Self::Modify(Box::new(modifier))
    }
}

/// A local or a shelf.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Slot {
    Local(Local),
    Shelf(Shelf),
}

impl Op {
    /// Whether the next instruction is the first of a block, an arm or the body of a `while`.
    pub fn opens_block(&self) -> bool {
        use Op::*;
        matches!(self, If | Else | Repeat(_) | Rounds(_) | While(..) | Do | For(..) | Map(..))
    }

    /// Whether the instruction before is the last of a block, an arm or a condition.
    pub fn closes_block(&self) -> bool {
        use Op::*;
        matches!(self, Else | EndIf | EndRepeat | EndRounds | Do | EndWhile(_) | EndFor(_) | EndMap)
    }

    /// Calls `visit` on each slot that the instruction reads or stores.
    pub(crate) fn for_each_slot(&self, visit: impl FnMut(Slot)) {
        struct Slots<F>(F);

        impl<F: FnMut(Slot)> Visitor for Slots<F> {
            fn local(&mut self, local: Local) {
                self.0(Slot::Local(local));
            }
            fn shelf(&mut self, shelf: Shelf) {
                self.0(Slot::Shelf(shelf));
            }
            fn cap(&mut self, _: Arg) {}
        }
        self.visit(&mut Slots(visit));
    }
}
