//! Records what each instruction did, for a trace.

use std::collections::HashSet;

use dicevm_compiler::Span;
use dicevm_compiler::ir::NodeKind;
use dicevm_vm::{History, Moment, Op, Pool, Value};

use super::text::value_of;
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
    /// How many repeats and `map`s are open both before it and after it.
    pub depth: usize,
    /// The turn that it ends, or else the one that it is in.
    pub turn: Turn,
    /// The row of a table that it helps to test, or branches on.
    pub row: Option<RowTest>,
}

#[derive(Debug, Clone)]
pub(super) struct RowTest {
    /// Of the row's pattern.
    pub span: Span,
    pub key: Value,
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
    /// The present turn of each open repeat or `map`, outermost first.
    turns: Vec<Turn>,
    /// How many turns the next `map` has. It is counted beforehand, since the `map` takes the tray.
    map_turns: usize,
    /// The pattern of each row of each table. The instructions that test a row have its span.
    patterns: HashSet<Span>,
    row: Option<RowTest>,
}

impl<'a> StepRecorder<'a> {
    pub fn new(compilation: &'a Compilation) -> Self {
        let mut patterns = HashSet::new();
        for node in &compilation.analysis.ir.nodes {
            if let NodeKind::Table { rows, .. } = &node.kind {
                patterns.extend(rows.iter().map(|row| row.span));
            }
        }
        Self {
            compilation,
            stack: Vec::new(),
            operands: Vec::new(),
            turns: Vec::new(),
            map_turns: 0,
            patterns,
            row: None,
        }
    }

    pub fn record<'s>(&'s mut self, moment: &Moment<'s, History>) -> Executed<'s> {
        let compiled = &self.compilation.compiled;
        let (op, site) = (&compiled.program.ops()[moment.at], compiled.sites[moment.at]);
        let untouched = self.stack.len() - op.stack_effect().pops;
        self.operands.clear();
        self.operands.extend(self.stack.drain(untouched..));
        let pushed = moment.stack[untouched..].iter();
        self.stack.extend(pushed.map(|&word| value_of(&compiled.program, site.kind, word)));

        let (depth_before, turn) = (self.turns.len(), self.turns.last().copied());
        let loops_back = moment.next <= moment.at;
        self.count_turns(op, loops_back);
        if matches!(compiled.program.ops().get(moment.next), Some(Op::Map(..))) {
            self.map_turns = moment.tray.entries().iter().filter(|entry| !entry.dropped).count();
        }
        let row = self.follow_row(site.span);
        Executed {
            op,
            span: site.span,
            operands: &self.operands,
            stack: &self.stack,
            tray: moment.tray,
            loops_back,
            depth: depth_before.min(self.turns.len()),
            turn: turn.unwrap_or_default(),
            row,
        }
    }

    /// The test of a row starts by pushing the key, and the instruction after it takes its result.
    fn follow_row(&mut self, span: Span) -> Option<RowTest> {
        if !self.patterns.contains(&span) {
            return self.row.take();
        }
        let key = self.stack.last()?.clone();
        Some(self.row.get_or_insert(RowTest { span, key }).clone())
    }

    fn count_turns(&mut self, op: &Op, loops_back: bool) {
        if let Op::Repeat(_) = op
            && let Some(count @ 1..) = self.operands[0].as_i64()
        {
            self.turns.push(Turn { number: 1, count });
        } else if matches!(op, Op::Map(..)) && self.map_turns > 0 {
            self.turns.push(Turn { number: 1, count: self.map_turns as i64 });
        } else if let Op::EndRepeat | Op::EndMap = op
            && let Some(turn) = self.turns.pop()
            && loops_back
        {
            self.turns.push(Turn { number: turn.number + 1, ..turn });
        }
    }
}
