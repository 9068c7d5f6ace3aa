//! Records what each instruction did, for a trace.

use dicevm_compiler::Span;
use dicevm_vm::{History, Moment, Op, Pool, Value};

use crate::compilation::Compilation;

/// The results of one instruction. It lasts until the next one runs.
pub(super) struct Executed<'a> {
    pub op: &'a Op,
    pub span: Span,
    /// What it took from the stack, deepest first.
    pub operands: &'a [Value],
    /// The whole stack after it.
    pub stack: &'a [Value],
    pub tray: &'a Pool<History>,
    /// Whether it ends a turn or a round, and another follows.
    pub loops_back: bool,
    /// How many repeats are open both before it and after it.
    pub depth: usize,
    /// The turn that it ends, or else the one that it is in.
    pub turn: Turn,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Turn {
    /// Counted from 1, and 0 outside any repeat.
    pub number: i64,
    pub count: i64,
}

/// Keeps what the machine does not: the kind of each word on its stack, and the number of each turn.
pub(super) struct StepRecorder<'a> {
    compilation: &'a Compilation,
    stack: Vec<Value>,
    operands: Vec<Value>,
    /// The present turn of each open repeat, outermost first.
    turns: Vec<Turn>,
}

impl<'a> StepRecorder<'a> {
    pub fn new(compilation: &'a Compilation) -> Self {
        Self { compilation, stack: Vec::new(), operands: Vec::new(), turns: Vec::new() }
    }

    pub fn record<'s>(&'s mut self, moment: &Moment<'s, History>) -> Executed<'s> {
        let compiled = &self.compilation.compiled;
        let (op, site) = (&compiled.program.ops()[moment.at], compiled.sites[moment.at]);
        let untouched = self.stack.len() - op.stack_effect().pops;
        self.operands.clear();
        self.operands.extend(self.stack.drain(untouched..));
        self.stack.extend(moment.stack[untouched..].iter().map(|&word| site.kind.value(word)));

        let (depth_before, turn) = (self.turns.len(), self.turns.last().copied());
        let loops_back = moment.next <= moment.at;
        self.count_turns(op, loops_back);
        Executed {
            op,
            span: site.span,
            operands: &self.operands,
            stack: &self.stack,
            tray: moment.tray,
            loops_back,
            depth: depth_before.min(self.turns.len()),
            turn: turn.unwrap_or_default(),
        }
    }

    fn count_turns(&mut self, op: &Op, loops_back: bool) {
        if let Op::Repeat(_) = op
            && let Some(count @ 1..) = self.operands[0].as_i64()
        {
            self.turns.push(Turn { number: 1, count });
        } else if let Op::EndRepeat = op
            && let Some(turn) = self.turns.pop()
            && loops_back
        {
            self.turns.push(Turn { number: turn.number + 1, ..turn });
        }
    }
}
