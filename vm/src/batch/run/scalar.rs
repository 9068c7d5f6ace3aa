//! Runs a span of instructions on the scalar VM, once for each live lane.

use std::sync::atomic::Ordering::Relaxed;

use super::{Host, Runner, Stop, Stopped};
use crate::batch::plan::{ColumnId, Place, Plan, ScalarSpan, StepArg};
use crate::word::Word;
use crate::{Fault, Machine, Op, Program, Random, RunError};

impl Runner {
    pub(super) fn run_span(&mut self, host: &Host, span: &ScalarSpan) -> Stopped {
        let plan = host.plan;
        let mut machine = self.machine.take().unwrap_or_else(|| {
            let mut machine = Machine::new(&plan.program);
            machine.inputs_mut().copy_from_slice(&plan.inputs);
            machine
        });
        // The lanes that are not counted are skipped, so the span has a generator of its own.
        let source = &mut self.workspace.generator.split();
        for lane in 0..self.workspace.pass.len {
            if host.cancel.load(Relaxed) {
                return Err(Stop::Cancelled);
            }
            if lane < self.counted && self.word(plan, span.live, lane) != 0 {
                self.run_lane(plan, span, lane, &mut machine, source)?;
            } else {
                span.results.iter().for_each(|&(_, column)| self.set_word(plan, column, lane, 0));
            }
        }
        self.machine = Some(machine);
        Ok(())
    }

    fn run_lane(
        &mut self,
        plan: &Plan,
        span: &ScalarSpan,
        lane: usize,
        machine: &mut Machine,
        source: &mut Random,
    ) -> Result<(), RunError> {
        let (locals, stack) = machine.locals_and_stack();
        for (word, value) in stack.iter_mut().zip(&span.stack) {
            *word = self.word(plan, value.arg, lane);
        }
        for &(local, value) in &span.locals {
            locals[local] = self.word(plan, value.arg, lane);
        }
        let mut steps_left =
            self.word(plan, StepArg::Column(span.steps_left), lane).cast_unsigned();
        machine.run_span(span.ops.clone(), span.stack.len(), &mut steps_left, source)?;
        self.set_word(plan, span.steps_left, lane, steps_left.cast_signed());
        for &(place, column) in &span.results {
            let word = match place {
                Place::Stack(index) => machine.locals_and_stack().1[index],
                Place::Local(index) => machine.locals_and_stack().0[index],
                Place::Output(index) => first_word(machine, &plan.program, index)?,
                Place::Capped => machine.loop_capped().into(),
            };
            self.set_word(plan, column, lane, word);
        }
        Ok(())
    }

    fn set_word(&mut self, plan: &Plan, column: ColumnId, lane: usize, word: Word) {
        self.workspace.registers.lanes_mut(plan.registers.of(column))[lane] = word;
    }
}

/// An output of the latest trial as a simulation counts it: of a list, the first entry.
pub fn first_word(machine: &Machine, program: &Program, output: usize) -> Result<Word, RunError> {
    machine.word(output).ok_or_else(|| {
        let at = program.ops().iter().position(|op| *op == Op::OutputList(output as u32));
        Fault::EmptyList.at(at.unwrap_or(0))
    })
}
