//! Leaves the instructions that have no kernel to the scalar VM, and as few others as it can.
//!
//! Numbers pass between the two VMs, but pools do not. So a *span* has to hold every instruction
//! that touches its pools, and whole blocks. In `100d6 + 3d6!u`, it is the second term:
//!
//! ```text
//! roll_sum 100 d6
//! roll 3 d6          ┐ fills the tray that `unique` finds
//! explode            │
//! unique             │ cannot be lifted
//! query total        ┘ reads the tray that `unique` leaves
//! apply add
//! ```
//!
//! For a pool with a name, the span runs on to the last use of its shelf.

use std::ops::Range;

use foldhash::HashSet;

use super::Lifter;
use super::tray::Tray;
use crate::batch::plan::Unsupported;
use crate::batch::plan::range::Range as WordRange;
use crate::batch::plan::step::{Place, ScalarSpan, Step};
use crate::batch::plan::value::Form;
use crate::rules::Arg;
use crate::{Op, Program, Slot, TrayEffect};

/// A span, and why it is one.
pub(super) struct Marked {
    pub ops: Range<usize>,
    pub reason: Unsupported,
}

/// For each instruction, the others that any span with it has to hold too.
pub(super) struct Spans(Vec<Range<usize>>);

impl Spans {
    pub fn new(program: &Program) -> Self {
        let ops = program.ops();
        let mut spans = Self((0..ops.len()).map(|at| at..at + 1).collect());
        let mut latest_use = vec![None; program.layout().shelves];
        for (at, op) in ops.iter().enumerate() {
            if op.opens_block() {
                let partner = program.partner(at);
                spans.tie(at.min(partner), at.max(partner));
            }
            op.for_each_slot(|slot| {
                if let Slot::Shelf(shelf) = slot
                    && let Some(earlier) = latest_use[shelf.0 as usize].replace(at)
                {
                    spans.tie(earlier, at);
                }
            });
        }
        // This says whether some later instruction needs what is in the tray before each one.
        let mut is_needed = vec![false; ops.len() + 1];
        for (at, op) in ops.iter().enumerate().rev() {
            let next = if *op == Op::Else { program.partner(at) } else { at + 1 };
            is_needed[at] = match op.tray_effect() {
                TrayEffect::Ignores => is_needed[next],
                TrayEffect::Clobbers | TrayEffect::Rolls | TrayEffect::Fills => false,
                TrayEffect::Uses
                | TrayEffect::Redraws
                | TrayEffect::Consumes
                | TrayEffect::Replaces => true,
            };
            if is_needed[at] && at > 0 {
                spans.tie(at - 1, at);
            }
        }
        spans
    }

    fn tie(&mut self, earlier: usize, later: usize) {
        self.0[earlier].end = self.0[earlier].end.max(later + 1);
        self.0[later].start = self.0[later].start.min(earlier);
    }

    /// The shortest span that holds an instruction.
    pub fn around(&self, at: usize) -> Range<usize> {
        let (mut visited, mut span) = (at..at, at..at + 1);
        while visited != span {
            let new = (span.start..visited.start).chain(visited.end..span.end);
            visited = span.clone();
            for tied in new.map(|at| &self.0[at]) {
                span = span.start.min(tied.start)..span.end.max(tied.end);
            }
        }
        span
    }
}

impl Lifter<'_> {
    /// Emits the step for a span, and returns the index of the instruction after it.
    pub(super) fn scalar_span(&mut self, Marked { ops, reason }: &Marked) -> usize {
        let code = &self.program.ops()[ops.clone()];
        let (pops, pushes) = stack_effect(code);
        let mut span = ScalarSpan {
            ops: ops.clone(),
            reason: *reason,
            live: self.builder.live.arg,
            steps_left: self.meter.steps_left.column(),
            stack: self.stack.split_off(self.stack.len() - pops),
            locals: Vec::new(),
            results: Vec::new(),
        };
        let (mut places, mut seen) =
            (Vec::from_iter((0..pushes).map(Place::Stack)), HashSet::default());
        for op in code {
            if let Op::Output(index) | Op::OutputList(index) = *op {
                places.push(Place::Output(index as usize));
            }
            // A local is stored before it is read, so its first mention says where it comes from.
            op.for_each_slot(|slot| {
                if let Slot::Local(local) = slot
                    && seen.insert(local)
                {
                    let index = local.0 as usize;
                    if let Op::Store(_) | Op::While(..) | Op::For(..) | Op::Map(..) = op {
                        places.push(Place::Local(index));
                    } else {
                        span.locals.push((index, self.value(Arg::Local(local))));
                    }
                }
            });
        }
        if code.iter().any(|op| matches!(op, Op::While(..))) {
            places.push(Place::Capped);
        }
        let (mut outputs, mut capped) = (Vec::new(), None);
        for place in places {
            let (column, value) = self.builder.new_column(WordRange::ANY, Form::Integer);
            span.results.push((place, column));
            match place {
                Place::Stack(_) => self.stack.push(value),
                Place::Local(index) => self.locals[index] = value,
                Place::Output(index) => outputs.push((index, value)),
                Place::Capped => capped = Some(value.within(WordRange::BOOLEAN)),
            }
        }
        self.builder.steps.push(Step::Scalar(Box::new(span)));
        outputs.into_iter().for_each(|(index, value)| self.output(index, value));
        capped.into_iter().for_each(|capped| self.note_capped(capped));
        self.tray = Tray::Unknown;
        ops.end
    }
}

/// How many words some balanced code takes from the stack, and how many it leaves in their place.
fn stack_effect(code: &[Op]) -> (usize, usize) {
    let (mut pops, mut depth) = (0, 0);
    // The depth at the start of each open first arm. No arm pops below its start.
    let mut arms = Vec::new();
    for op in code {
        let effect = op.stack_effect();
        pops += effect.pops.saturating_sub(depth);
        depth = depth.saturating_sub(effect.pops) + effect.pushes;
        if *op == Op::If {
            arms.push(depth);
        } else if *op == Op::Else {
            depth = arms.pop().expect("a span holds whole blocks");
        }
    }
    (pops, depth)
}
