//! The verifier: one pass that proves a program safe to run.

use super::encoding::{Operand, Visitor};
use super::{Op, Output};
use crate::Limits;
use crate::rules::{Arg, Die, Local, Shelf};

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
#[derive(Debug)]
pub(crate) struct Layout {
    pub stack: usize,
    pub locals: usize,
    pub shelves: usize,
    /// `if` points to its `else`, and that to its `end_if`; the two ends of a loop point to each
    /// other.
    pub partners: Vec<u32>,
}

pub(super) fn verify(
    ops: &[Op],
    inputs: usize,
    outputs: &[Output],
    limits: &Limits,
) -> Result<Layout, VerifyError> {
    let mut verifier = Verifier {
        ops,
        inputs,
        outputs: outputs.iter().enumerate(),
        limits,
        depth: 0,
        peak: 0,
        tray: Tray::Undefined,
        blocks: Vec::new(),
        locals: Slots::default(),
        shelves: Slots::default(),
        partners: vec![0; ops.len()],
        operand_flaw: None,
    };
    for at in 0..ops.len() {
        verifier.check(at).map_err(|flaw| VerifyError { flaw, at })?;
    }
    verifier.finish().map_err(|flaw| VerifyError { flaw, at: ops.len() })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tray {
    Undefined,
    Entries,
    /// Entries straight from a `roll`, whose kind of die can be drawn again.
    Dice,
}

/// An open `if`, `else`, `repeat` or `rounds`.
struct Block {
    start: usize,
    /// The body may not pop below this depth.
    floor: usize,
    visible: (usize, usize),
    /// In an `else`: the depth and the tray that the first arm left.
    first_arm: (usize, Tray),
}

#[derive(Default)]
struct Slots {
    /// `None` until a slot is stored, then whether it is still visible.
    states: Vec<Option<bool>>,
    visible: Vec<u32>,
}

impl Slots {
    fn store(&mut self, slot: u32, most: usize) -> Result<(), Flaw> {
        let index = slot as usize;
        require(index < most, Flaw::Slot)?;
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

struct Verifier<'a> {
    ops: &'a [Op],
    inputs: usize,
    outputs: std::iter::Enumerate<std::slice::Iter<'a, Output>>,
    limits: &'a Limits,
    depth: usize,
    peak: usize,
    tray: Tray,
    blocks: Vec<Block>,
    locals: Slots,
    shelves: Slots,
    partners: Vec<u32>,
    operand_flaw: Option<Flaw>,
}

impl Verifier<'_> {
    fn check(&mut self, at: usize) -> Result<(), Flaw> {
        let op = &self.ops[at];
        match *op {
            Op::Store(local) => self.locals.store(local.0, self.ops.len())?,
            Op::Shelve(shelf) => self.shelves.store(shelf.0, self.ops.len())?,
            _ => op.visit(self),
        }
        self.operand_flaw.map_or(Ok(()), Err)?;
        self.check_stack(op)?;
        self.check_tray(op)?;
        self.check_blocks(at)?;
        match *op {
            Op::Input(index) => require((index as usize) < self.inputs, Flaw::Slot),
            Op::Output(index) => self.check_output(index, false),
            Op::OutputList(index) => self.check_output(index, true),
            Op::Roll(_, Die::Listed(ref faces)) => require(!faces.is_empty(), Flaw::NoFaces),
            _ => Ok(()),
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
        let (needs, leaves) = match op {
            Op::Roll(..) => (Tray::Undefined, Tray::Dice),
            Op::Gather(..) | Op::Fetch(_) | Op::Join(_) | Op::EndRepeat => {
                (Tray::Undefined, Tray::Entries)
            }
            Op::RollSum(..) | Op::If | Op::Repeat(_) => (Tray::Undefined, Tray::Undefined),
            Op::Query(_) | Op::Split(_) | Op::OutputList(_) => (Tray::Entries, Tray::Undefined),
            Op::Shelve(_) => (Tray::Entries, Tray::Entries),
            _ if op.redraws() => (Tray::Dice, Tray::Dice),
            _ if op.is_modifier() => (Tray::Entries, self.tray),
            _ => (Tray::Undefined, self.tray),
        };
        require(std::mem::replace(&mut self.tray, leaves) >= needs, Flaw::Tray)
    }

    fn check_blocks(&mut self, at: usize) -> Result<(), Flaw> {
        let op = &self.ops[at];
        let opener = self.blocks.last().map(|block| &self.ops[block.start]);
        match (opener, op) {
            (Some(Op::Rounds(_)), Op::EndRounds) | (Some(Op::Repeat(_)), Op::EndRepeat) => {
                let block = self.close(at)?;
                self.partners[at] = block.start as u32;
                require(self.depth == block.floor, Flaw::Stack)?;
            }
            (Some(Op::Rounds(_)), _) => require(op.is_modifier(), Flaw::Blocks)?,
            (Some(Op::If), Op::Else) => {
                let first_arm = (self.depth, self.tray);
                self.depth = self.close(at)?.floor;
                self.tray = Tray::Undefined;
                self.open(at, first_arm);
            }
            (Some(Op::Else), Op::EndIf) => {
                let (depth, tray) = self.close(at)?.first_arm;
                self.tray = self.tray.min(tray).min(Tray::Entries);
                require(self.depth == depth, Flaw::Stack)?;
            }
            (_, Op::Else | Op::EndIf | Op::EndRepeat | Op::EndRounds) => return Err(Flaw::Blocks),
            (_, Op::Rounds(_)) if !matches!(self.ops[..at], [.., Op::Roll(..)]) => {
                return Err(Flaw::Blocks);
            }
            (_, Op::If | Op::Repeat(_) | Op::Rounds(_)) => self.open(at, (0, Tray::Undefined)),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, start: usize, first_arm: (usize, Tray)) {
        let visible = (self.locals.visible.len(), self.shelves.visible.len());
        self.blocks.push(Block { start, floor: self.depth, visible, first_arm });
    }

    fn close(&mut self, at: usize) -> Result<Block, Flaw> {
        let block = self.blocks.pop().ok_or(Flaw::Blocks)?;
        self.partners[block.start] = at as u32;
        self.locals.hide_from(block.visible.0);
        self.shelves.hide_from(block.visible.1);
        Ok(block)
    }

    fn check_output(&mut self, index: u32, list: bool) -> Result<(), Flaw> {
        let next = self.outputs.next().map(|(index, output)| (index, output.list));
        require(self.blocks.is_empty() && next == Some((index as usize, list)), Flaw::Outputs)
    }

    fn finish(self) -> Result<Layout, Flaw> {
        require(self.blocks.is_empty(), Flaw::Blocks)?;
        require(self.depth == 0, Flaw::Stack)?;
        let has_output = self.ops.iter().any(|op| matches!(op, Op::Output(_) | Op::OutputList(_)));
        require(has_output && self.outputs.len() == 0, Flaw::Outputs)?;
        Ok(Layout {
            stack: self.peak,
            locals: self.locals.states.len(),
            shelves: self.shelves.states.len(),
            partners: self.partners,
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

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}
