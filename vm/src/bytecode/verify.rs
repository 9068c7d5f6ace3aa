//! The verifier: one pass that proves a program safe to run.
//!
//! It follows the code from top to bottom as the machine would, with a depth in place of the stack
//! and a [`TrayState`] in place of the pool. In `roll 4 d6; select …; query total; output 0`, the
//! `roll` leaves dice, the `select` finds them, the `query` uses them up and makes the depth 1, and
//! the `output` brings it back to 0. The opcode table gives each of these effects.
//!
//! Nothing jumps, except between the brackets of a block, and every loop has a count or a cap. So
//! code that passes always ends. No instruction can reach a loop's count of turns, and every turn of
//! a `while` passes its one `do`, which tests the cap.

#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use super::encoding::{Operand, Visitor};
use super::op::TrayEffect;
use super::{Op, Output};
use crate::rules::{Arg, Die, Local, Modifier, Shelf};
use crate::{Kind, Limits};

/// What is wrong with a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("the code is larger than the limit of {0} bytes")]
    TooLarge(usize),
    #[error("the stack is not balanced")]
    Stack,
    #[error("the blocks are not balanced")]
    Blocks,
    #[error("a slot is read before it is stored, stored twice or out of range")]
    Slot,
    #[error("the tray does not hold what the instruction needs")]
    Tray,
    #[error("an iteration cap is not within the limit of {0}")]
    Cap(u32),
    #[error("a die has no faces")]
    NoFaces,
    #[error("a die has more faces than the limit of {0}")]
    TooManyFaces(u32),
    #[error("a deck is not made of one die")]
    Deck,
    #[error("a text is held twice, or is an entry of a list")]
    Texts,
    #[error("the outputs are not each given once, in order, outside any block")]
    Outputs,
}

/// A [`Flaw`] and the index of the instruction that shows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{flaw}, at instruction {at}")]
pub struct VerifyError {
    pub flaw: Flaw,
    pub at: usize,
}

/// What the interpreters need to know of verified code.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub stack: usize,
    pub locals: usize,
    pub shelves: usize,
    /// `if` points to its `else`, and that to its `end_if`; the two ends of a loop point to each
    /// other, and `do` points to its `while`.
    pub partners: SmallVec<[u32; 16]>,
    pub has_given: bool,
    pub has_while: bool,
}

pub(super) fn verify(
    ops: &[Op],
    inputs: usize,
    outputs: &[Output],
    texts: &[Arc<str>],
    limits: &Limits,
) -> Result<Layout, VerifyError> {
    check_texts(texts, outputs).map_err(|flaw| VerifyError { flaw, at: 0 })?;
    let mut verifier = Verifier {
        ops,
        inputs,
        outputs_wanted: outputs.len(),
        outputs: outputs.iter().enumerate(),
        limits,
        depth: 0,
        peak: 0,
        tray: TrayState::Undefined,
        blocks: SmallVec::new(),
        locals: Slots::default(),
        shelves: Slots::default(),
        partners: smallvec![0; ops.len()],
        operand_flaw: None,
        has_given: false,
        has_while: false,
    };
    for at in 0..ops.len() {
        verifier.check(at).map_err(|flaw| VerifyError { flaw, at })?;
    }
    verifier.finish().map_err(|flaw| VerifyError { flaw, at: ops.len() })
}

/// Equal texts have to be equal words, or a report would count one text under two keys.
fn check_texts(texts: &[Arc<str>], outputs: &[Output]) -> Result<(), Flaw> {
    let are_distinct = texts.len() < 2 || HashSet::from_iter(texts).len() == texts.len();
    let is_listed = outputs.iter().any(|output| output.list && output.kind == Kind::Text);
    require(are_distinct && !is_listed, Flaw::Texts)
}

/// What the tray is sure to hold. Each variant will also do where an earlier one is needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TrayState {
    Undefined,
    Entries,
    /// Entries straight from a `roll`, whose kind of die can be drawn again.
    Dice,
}

/// An open arm or loop.
struct Block {
    start: usize,
    /// The body may not pop below this depth.
    floor: usize,
    /// How many locals and shelves were visible where it opened.
    visible_locals: usize,
    visible_shelves: usize,
    /// In an `else`, what the first arm left.
    first_arm: Option<ArmEnd>,
    /// In a `while`, whether its `do` has been seen.
    has_do: bool,
}

#[derive(Clone, Copy)]
struct ArmEnd {
    depth: usize,
    tray: TrayState,
}

/// The locals, or the shelves.
#[derive(Default)]
struct Slots {
    /// `None` until a slot is stored, then whether it is still visible.
    states: SmallVec<[Option<bool>; 16]>,
    visible: SmallVec<[u32; 16]>,
}

impl Slots {
    fn store(&mut self, slot: u32, limit: usize) -> Result<(), Flaw> {
        let index = slot as usize;
        require(index < limit, Flaw::Slot)?;
        self.states.resize(self.states.len().max(index + 1), None);
        self.visible.push(slot);
        require(self.states[index].replace(true).is_none(), Flaw::Slot)
    }

    fn is_visible(&self, slot: u32) -> bool {
        self.states.get(slot as usize) == Some(&Some(true))
    }

    fn hide_from(&mut self, len: usize) {
        for slot in self.visible.drain(len..) {
            self.states[slot as usize] = Some(false);
        }
    }
}

/// Its lists are inline while they are short: for a small file, allocating is most of loading.
struct Verifier<'a> {
    ops: &'a [Op],
    inputs: usize,
    outputs_wanted: usize,
    /// Those that have yet to be given.
    outputs: std::iter::Enumerate<std::slice::Iter<'a, Output>>,
    limits: &'a Limits,
    depth: usize,
    peak: usize,
    tray: TrayState,
    blocks: SmallVec<[Block; 2]>,
    locals: Slots,
    shelves: Slots,
    partners: SmallVec<[u32; 16]>,
    operand_flaw: Option<Flaw>,
    has_given: bool,
    has_while: bool,
}

impl Verifier<'_> {
    fn check(&mut self, at: usize) -> Result<(), Flaw> {
        let op = &self.ops[at];
        self.check_operands(op)?;
        self.check_stack(op)?;
        self.check_tray(op)?;
        if self.innermost(|opener| matches!(opener, Op::Rounds(_))) {
            require(matches!(op, Op::Modify(_) | Op::EndRounds), Flaw::Blocks)?;
        }
        if is_modifier(Some(op), |modifier| matches!(modifier, Modifier::Pick(_))) {
            let uses_pick = |next: &Modifier| matches!(next, Modifier::Pick(_) | Modifier::Act(_));
            require(is_modifier(self.ops.get(at + 1), uses_pick), Flaw::Blocks)?;
        }
        match *op {
            Op::Input(index) => require((index as usize) < self.inputs, Flaw::Slot),
            Op::Output(index) => self.check_output(index, false),
            Op::OutputList(index) => self.check_output(index, true),
            Op::Deal(_, Die::Weighted(_)) => Err(Flaw::Deck),
            Op::Roll(_, ref die) | Op::Deal(_, ref die) => self.check_die(die),
            Op::Rounds(_) if !matches!(self.ops[..at], [.., Op::Roll(..)]) => Err(Flaw::Blocks),
            Op::If | Op::Repeat(_) | Op::Rounds(_) => {
                self.open(at, None);
                Ok(())
            }
            Op::Else => self.begin_second_arm(at),
            Op::EndIf => self.end_if(at),
            Op::EndRepeat => self.end_loop(at, |opener| matches!(opener, Op::Repeat(_))),
            Op::EndRounds => self.end_loop(at, |opener| matches!(opener, Op::Rounds(_))),
            Op::While(cap, ref carried) => {
                self.has_while = true;
                self.limits
                    .check_cap(cap.0.into())
                    .map_err(|_| Flaw::Cap(self.limits.iterations))?;
                self.begin_loop(at, carried, None)
            }
            Op::Do => self.end_condition(at),
            Op::EndWhile(len) => {
                require(self.blocks.last().is_some_and(|block| block.has_do), Flaw::Blocks)?;
                self.end_loop(at, |opener| {
                    matches!(opener, Op::While(_, carried) if carried.len() == len as usize)
                })
            }
            Op::For(counter, ref carried) => self.begin_loop(at, carried, Some(counter)),
            Op::EndFor(len) => self.end_loop(
                at,
                |opener| matches!(opener, Op::For(_, carried) if carried.len() == len as usize),
            ),
            Op::Map(entry, _) => self.begin_loop(at, &[], Some(entry)),
            Op::EndMap => self.end_loop(at, |opener| matches!(opener, Op::Map(..))),
            Op::Given => {
                self.has_given = true;
                require(self.blocks.is_empty(), Flaw::Blocks)?;
                require(self.depth == 0, Flaw::Stack)
            }
            Op::Push(_)
            | Op::Store(_)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Offset(_)
            | Op::Matched(_)
            | Op::Filter(_)
            | Op::Without(_)
            | Op::Combine(_)
            | Op::RollSum(..)
            | Op::Gather(..)
            | Op::Shelve(_)
            | Op::Fetch(_)
            | Op::Join(_)
            | Op::Split(_)
            | Op::Query(_)
            | Op::Modify(_) => Ok(()),
        }
    }

    fn check_operands(&mut self, op: &Op) -> Result<(), Flaw> {
        // It takes an instruction to store a slot, which bounds the room that a machine needs.
        let max_slots = self.ops.len();
        if let Op::Store(local) = op {
            return self.locals.store(local.0, max_slots);
        }
        if let Op::Shelve(shelf) = op {
            return self.shelves.store(shelf.0, max_slots);
        }
        // The locals of a loop are stored by it, not read.
        if !matches!(op, Op::While(..) | Op::For(..) | Op::Map(..)) {
            op.visit(self);
        }
        self.operand_flaw.map_or(Ok(()), Err)
    }

    fn check_die(&self, die: &Die) -> Result<(), Flaw> {
        let limit = self.limits.sides;
        match die {
            Die::Listed(faces) => require(!faces.is_empty(), Flaw::NoFaces),
            Die::Ranged(faces) => require(faces.len() <= limit, Flaw::TooManyFaces(limit)),
            Die::Numbered(_) | Die::Weighted(_) => Ok(()),
        }
    }

    fn check_stack(&mut self, op: &Op) -> Result<(), Flaw> {
        let effect = op.stack_effect();
        let floor = self.blocks.last().map_or(0, |block| block.floor);
        require(self.depth - floor >= effect.pops, Flaw::Stack)?;
        self.depth = self.depth - effect.pops + effect.pushes;
        self.peak = self.peak.max(self.depth);
        Ok(())
    }

    fn check_tray(&mut self, op: &Op) -> Result<(), Flaw> {
        let (needs, leaves) = match op.tray_effect() {
            TrayEffect::Ignores => (TrayState::Undefined, self.tray),
            TrayEffect::Clobbers => (TrayState::Undefined, TrayState::Undefined),
            TrayEffect::Rolls => (TrayState::Undefined, TrayState::Dice),
            TrayEffect::Fills => (TrayState::Undefined, TrayState::Entries),
            TrayEffect::Uses => (TrayState::Entries, self.tray),
            TrayEffect::Redraws => (TrayState::Dice, self.tray),
            TrayEffect::Consumes => (TrayState::Entries, TrayState::Undefined),
            TrayEffect::Replaces => (TrayState::Entries, TrayState::Entries),
        };
        require(std::mem::replace(&mut self.tray, leaves) >= needs, Flaw::Tray)
    }

    /// Whether there is an open block, and its first instruction is of some kind.
    fn innermost(&self, is_wanted: impl Fn(&Op) -> bool) -> bool {
        self.blocks.last().is_some_and(|block| is_wanted(&self.ops[block.start]))
    }

    fn begin_second_arm(&mut self, at: usize) -> Result<(), Flaw> {
        let first_arm = ArmEnd { depth: self.depth, tray: self.tray };
        self.depth = self.close(at, |opener| *opener == Op::If)?.floor;
        self.tray = TrayState::Undefined;
        self.open(at, Some(first_arm));
        Ok(())
    }

    fn end_if(&mut self, at: usize) -> Result<(), Flaw> {
        let first_arm =
            self.close(at, |opener| *opener == Op::Else)?.first_arm.ok_or(Flaw::Blocks)?;
        // The arms may have rolled different kinds of die, so neither can be drawn again.
        self.tray = self.tray.min(first_arm.tray).min(TrayState::Entries);
        require(self.depth == first_arm.depth, Flaw::Stack)
    }

    /// The parameters are stored outside the block, so that they outlast it, and `own` inside.
    fn begin_loop(&mut self, at: usize, carried: &[Local], own: Option<Local>) -> Result<(), Flaw> {
        let max_slots = self.ops.len();
        carried.iter().try_for_each(|local| self.locals.store(local.0, max_slots))?;
        self.open(at, None);
        own.map_or(Ok(()), |local| self.locals.store(local.0, max_slots))
    }

    fn end_condition(&mut self, at: usize) -> Result<(), Flaw> {
        let is_in_while = self.innermost(|opener| matches!(opener, Op::While(..)));
        let block = self.blocks.last_mut().filter(|block| is_in_while && !block.has_do);
        let block = block.ok_or(Flaw::Blocks)?;
        block.has_do = true;
        self.partners[at] = block.start as u32;
        require(self.depth == block.floor, Flaw::Stack)
    }

    fn end_loop(&mut self, at: usize, is_opener: impl Fn(&Op) -> bool) -> Result<(), Flaw> {
        let block = self.close(at, is_opener)?;
        self.partners[at] = block.start as u32;
        require(self.depth == block.floor, Flaw::Stack)
    }

    fn open(&mut self, start: usize, first_arm: Option<ArmEnd>) {
        self.blocks.push(Block {
            start,
            floor: self.depth,
            visible_locals: self.locals.visible.len(),
            visible_shelves: self.shelves.visible.len(),
            first_arm,
            has_do: false,
        });
    }

    fn close(&mut self, at: usize, is_opener: impl Fn(&Op) -> bool) -> Result<Block, Flaw> {
        let block = self.blocks.pop().filter(|block| is_opener(&self.ops[block.start]));
        let block = block.ok_or(Flaw::Blocks)?;
        self.partners[block.start] = at as u32;
        self.locals.hide_from(block.visible_locals);
        self.shelves.hide_from(block.visible_shelves);
        Ok(block)
    }

    fn check_output(&mut self, index: u32, list: bool) -> Result<(), Flaw> {
        let next = self.outputs.next().map(|(index, output)| (index, output.list));
        require(self.blocks.is_empty() && next == Some((index as usize, list)), Flaw::Outputs)
    }

    fn finish(&mut self) -> Result<Layout, Flaw> {
        require(self.blocks.is_empty(), Flaw::Blocks)?;
        require(self.depth == 0, Flaw::Stack)?;
        require(self.outputs_wanted > 0 && self.outputs.len() == 0, Flaw::Outputs)?;
        Ok(Layout {
            stack: self.peak,
            locals: self.locals.states.len(),
            shelves: self.shelves.states.len(),
            partners: std::mem::take(&mut self.partners),
            has_given: self.has_given,
            has_while: self.has_while,
        })
    }
}

impl Visitor for Verifier<'_> {
    fn local(&mut self, local: Local) {
        if !self.locals.is_visible(local.0) {
            self.operand_flaw = Some(Flaw::Slot);
        }
    }

    fn shelf(&mut self, shelf: Shelf) {
        if !self.shelves.is_visible(shelf.0) {
            self.operand_flaw = Some(Flaw::Slot);
        }
    }

    /// A cap in a local is checked each time it is used.
    fn cap(&mut self, cap: Arg) {
        if cap.constant().is_some_and(|cap| self.limits.check_cap(cap).is_err()) {
            self.operand_flaw = Some(Flaw::Cap(self.limits.iterations));
        }
    }
}

fn is_modifier(op: Option<&Op>, wanted: impl Fn(&Modifier) -> bool) -> bool {
    matches!(op, Some(Op::Modify(modifier)) if wanted(modifier))
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}
