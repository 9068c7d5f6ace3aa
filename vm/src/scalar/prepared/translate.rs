//! Turns instructions into steps.
//!
//! It follows the code as the machine would, with a stack of the slots where the words will lie. A
//! `push` makes no step: it only notes the slot of its local or constant. For `@a * 2 + 1`:
//!
//! ```text
//! instruction      the slots afterwards   step
//! push $0          $0
//! push 2           $0, constant 2
//! apply multiply   stack 0                stack 0 = $0 * constant 2
//! offset 1         stack 0                stack 0 = stack 0 + constant 1
//! ```
//!
//! Such a word is *spilled* to its place on the stack only where two arms meet, and for the
//! interpreter. A loop keeps its count in a slot of its own, among the constants.

use super::builder::take_offset;
use super::site::Site;
use super::step::{Condition, Operands, Slot, Step};
use crate::arithmetic::{Binary, Compare};
use crate::rules::{Arg, Local};
use crate::source::Handful;
use crate::word::Word;
use crate::{Kind, Op, Program};

/// The steps, and the constants that have to follow the machine's stack.
pub(super) fn translate(program: &Program) -> (Vec<Step>, Vec<Word>) {
    let (steps, constants, stack, blocks, whiles) = Default::default();
    let mut translator = Translator { program, next: 0, steps, constants, stack, blocks, whiles };
    while translator.next < program.ops().len() {
        translator.translate_next();
    }
    (translator.steps, translator.constants)
}

struct Translator<'a> {
    program: &'a Program,
    /// The first instruction that has not been translated.
    next: usize,
    steps: Vec<Step>,
    constants: Vec<Word>,
    stack: Vec<Slot>,
    blocks: Vec<Block>,
    whiles: Vec<While>,
}

/// An open `while`. Its body is a [`Block`].
struct While {
    /// The first step of its condition.
    condition: usize,
    turns_left: Slot,
}

/// An open arm, or the body of a loop.
struct Block {
    /// The step that jumps past it.
    jump: usize,
    /// How deep the stack was where it opened.
    floor: usize,
}

impl Translator<'_> {
    /// Translates the next instruction, and any that can share its step.
    fn translate_next(&mut self) {
        let at = self.next;
        self.next += 1;
        match self.program.ops()[at] {
            Op::Push(arg) => {
                let slot = match arg {
                    Arg::Integer(word) | Arg::Real(word) => self.constant(word),
                    Arg::Local(local) => local.0 as Slot,
                };
                self.stack.push(slot);
            }
            Op::Input(index) => self.give(|to| Step::Input { to, index: index as usize }),
            Op::Store(local) => {
                let from = self.pop();
                self.steps.push(Step::Copy { to: local.0 as Slot, from });
            }
            // The interpreter checks that the text exists.
            Op::Output(index) if self.program.outputs()[index as usize].kind == Kind::Text => {
                self.interpret(at)
            }
            Op::Output(index) => {
                let from = self.pop();
                self.steps.push(Step::Output { index: index as usize, from });
            }
            Op::Unary(op) => {
                let from = self.pop();
                self.give(|to| Step::Unary { to, op, from, at });
            }
            Op::Binary(op) => {
                let right = self.pop();
                self.binary(op, right, at);
            }
            Op::Offset(by) => {
                let right = self.constant(by);
                self.binary(Binary::Add, right, at);
            }

            Op::If | Op::Do => {
                let condition = Condition::new(self.pop(), Compare::NotEqual, self.constant(0));
                self.branch(condition, at);
            }
            Op::Else => {
                let first_arm = self.close();
                self.spill(first_arm.floor);
                self.stack.truncate(first_arm.floor);
                self.open(Step::Jump { target: 0 });
                self.land(first_arm);
            }
            Op::EndIf => {
                let second_arm = self.close();
                self.spill(second_arm.floor);
                self.land(second_arm);
            }
            Op::Repeat(entries) => {
                let turns = self.pop();
                self.open(Step::Repeat { turns, entries, at, target: 0 });
            }
            Op::Map(entry, entries) => {
                self.open(Step::Map { entries, entry: entry.0 as Slot, at, target: 0 })
            }
            Op::EndRepeat | Op::EndMap | Op::EndWhile(_) | Op::EndFor(_) => self.end_loop(at),
            Op::While(cap, ref carried) => {
                self.carry(carried);
                let (turns_left, cap) = (self.constant(0), self.constant(cap.0.into()));
                self.steps.push(Step::Copy { to: turns_left, from: cap });
                self.whiles.push(While { condition: self.steps.len(), turns_left });
            }
            Op::For(counter, ref carried) => {
                let (counter, last) = (counter.0 as Slot, self.constant(0));
                for to in [last, counter] {
                    let from = self.pop();
                    self.steps.push(Step::Copy { to, from });
                }
                self.carry(carried);
                self.open(Step::For { counter, last, at, target: 0 });
            }
            Op::Given => {
                let word = self.pop();
                self.steps.push(Step::Given { word, at });
            }
            Op::Matched(key) => {
                let (word, key) = (self.pop(), key.map(|key| key.0 as Slot));
                self.steps.push(Step::Matched { word, key, at });
            }

            Op::Roll(..)
            | Op::Filter(_)
            | Op::Without(_)
            | Op::Combine(_)
            | Op::Deal(..)
            | Op::RollSum(..)
            | Op::Rounds(_)
            | Op::EndRounds
            | Op::Modify(_)
            | Op::Query(_)
            | Op::Gather(..)
            | Op::Shelve(_)
            | Op::Fetch(_)
            | Op::Join(_)
            | Op::Split(_)
            | Op::OutputList(_) => self.on_pools(at),
        }
    }

    /// Opens the block of the `if` or the `do` at `at`.
    fn branch(&mut self, condition: Condition, at: usize) {
        let step = match (&self.program.ops()[at], self.whiles.last()) {
            (Op::Do, Some(&While { turns_left, .. })) => {
                let cost = self.program.turn_cost(self.program.partner(at)) as u32;
                Step::Do { cost, condition, turns_left, at, target: 0 }
            }
            _ => Step::JumpUnless { condition, target: 0 },
        };
        self.open(step);
    }

    /// Adds the step that goes back for another turn, which follows from the one that opened it.
    fn end_loop(&mut self, at: usize) {
        if let Op::While(_, carried) | Op::For(_, carried) =
            &self.program.ops()[self.program.partner(at)]
        {
            self.carry(carried);
        }
        let body = self.close();
        let target = body.jump + 1;
        #[expect(clippy::wildcard_enum_match_arm, reason = "only four steps open a loop")]
        let step = match self.steps[body.jump] {
            Step::Repeat { entries, .. } => Step::EndRepeat { entries, entry: self.pop(), target },
            Step::Map { entries, entry, .. } => {
                Step::EndMap { entries, entry, result: self.pop(), target }
            }
            Step::For { counter, last, .. } => Step::EndFor { counter, last, target },
            _ => Step::Jump { target: self.whiles.pop().expect("this is a `while`").condition },
        };
        self.steps.push(step);
        self.land(body);
    }

    /// Pops words into a loop's parameters, as if all at once.
    fn carry(&mut self, parameters: &[Local]) {
        let floor = self.stack.len() - parameters.len();
        // A word that lies in an earlier parameter, as after a swap, is saved before that changes.
        for (index, depth) in (floor..self.stack.len()).enumerate() {
            if parameters[..index].iter().any(|local| local.0 as Slot == self.stack[depth]) {
                self.spill_one(depth);
            }
        }
        let moves = parameters.iter().map(|local| local.0 as Slot).zip(self.stack.drain(floor..));
        self.steps.extend(
            moves.filter(|(to, from)| to != from).map(|(to, from)| Step::Copy { to, from }),
        );
    }

    fn on_pools(&mut self, at: usize) {
        let (top, limits) = (self.top(), self.program.limits());
        if let Op::RollSum(count, sides) = self.program.ops()[at]
            && limits.check_count(count.into()).is_ok()
            && limits.check_sides(sides.0.into()).is_ok()
            && let Some(dice) = Handful::new(sides.0.into(), count as usize)
        {
            let offset = take_offset(self.program.ops(), &mut self.next);
            self.give(|to| Step::Sum { to, dice, offset, at });
        } else if let Some(site) = Site::new(self.program, at) {
            self.next = site.span.end;
            self.give(|to| Step::Term { to, site: site.into(), top });
        } else {
            self.interpret(at);
        }
    }

    fn binary(&mut self, op: Binary, right: Slot, at: usize) {
        let left = self.pop();
        if let (Binary::Compare(compare), Some(Op::If | Op::Do)) =
            (op, self.program.ops().get(self.next))
        {
            self.next += 1;
            return self.branch(Condition::new(left, compare, right), at + 1);
        }
        let operands = |to| Operands { to, left, right, at };
        #[expect(clippy::wildcard_enum_match_arm, reason = "the last step serves any operator")]
        self.give(|to| match op {
            Binary::Add => Step::Add(operands(to)),
            Binary::Subtract => Step::Subtract(operands(to)),
            Binary::Multiply => Step::Multiply(operands(to)),
            Binary::Min => Step::Min(operands(to)),
            Binary::Max => Step::Max(operands(to)),
            Binary::Compare(compare) => {
                Step::Compare { to, condition: Condition::new(left, compare, right) }
            }
            _ => Step::Binary(op, operands(to)),
        });
    }

    /// Leaves one instruction to the interpreter, with those just before it if they are left too.
    fn interpret(&mut self, at: usize) {
        let (top, effect) = (self.top(), self.program.ops()[at].stack_effect());
        let kept = self.stack.len() - effect.pops;
        self.spill(kept);
        match self.steps.last_mut() {
            Some(Step::Interpret { span, .. }) if span.end == at => span.end += 1,
            _ => self.steps.push(Step::Interpret { span: at..at + 1, top }),
        }
        self.stack.truncate(kept);
        for _ in 0..effect.pushes {
            self.stack.push(self.top());
        }
    }

    fn pop(&mut self) -> Slot {
        self.stack.pop().expect("verified code has its operands")
    }

    fn close(&mut self) -> Block {
        self.blocks.pop().expect("verified code has balanced blocks")
    }

    /// The slot above the top of the stack.
    fn top(&self) -> Slot {
        self.stack_slot(self.stack.len())
    }

    /// Adds a step that gives a word. If that is stored next, it goes straight to its local.
    fn give(&mut self, step: impl FnOnce(Slot) -> Step) {
        let mut to = self.top();
        if let Some(Op::Store(local)) = self.program.ops().get(self.next) {
            to = local.0 as Slot;
            self.next += 1;
        } else {
            self.stack.push(to);
        }
        self.steps.push(step(to));
    }

    /// Puts the words above a depth in their places on the stack.
    fn spill(&mut self, floor: usize) {
        (floor..self.stack.len()).for_each(|depth| self.spill_one(depth));
    }

    fn spill_one(&mut self, depth: usize) {
        let to = self.stack_slot(depth);
        let from = std::mem::replace(&mut self.stack[depth], to);
        if from != to {
            self.steps.push(Step::Copy { to, from });
        }
    }

    /// Starts a block with a jump, whose target is not known yet.
    fn open(&mut self, jump: Step) {
        self.blocks.push(Block { jump: self.steps.len(), floor: self.stack.len() });
        self.steps.push(jump);
    }

    /// Makes the jump past a block land on the next step.
    fn land(&mut self, block: Block) {
        let next = self.steps.len();
        if let Step::Jump { target }
        | Step::JumpUnless { target, .. }
        | Step::Repeat { target, .. }
        | Step::Map { target, .. }
        | Step::Do { target, .. }
        | Step::For { target, .. } = &mut self.steps[block.jump]
        {
            *target = next;
        }
    }

    fn stack_slot(&self, depth: usize) -> Slot {
        self.program.layout().locals + depth
    }

    fn constant(&mut self, word: Word) -> Slot {
        self.constants.push(word);
        self.stack_slot(self.program.layout().stack + self.constants.len() - 1)
    }
}
