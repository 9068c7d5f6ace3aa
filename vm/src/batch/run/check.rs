//! Finds the lanes in which a step has failed.
//!
//! Kernels take no care over failures. So a quick pass marks the lanes that look wrong, and the
//! scalar operator is then asked about the first of them that count.

use std::ops::RangeInclusive;

use super::arithmetic::FAILED;
use super::{Runner, Stopped, Workspace};
use crate::Fault;
use crate::arithmetic::checked_real;
use crate::batch::lanes::{Lane, LaneType, with_lane};
use crate::batch::plan::{Bounded, ColumnId, Expr, Failure, Guard, Plan, StepArg};
use crate::batch::simd::Pass;
use crate::word::Word;

impl Runner {
    /// Follows the step that computed `result`.
    pub(super) fn check_result(
        &mut self,
        plan: &Plan,
        result: ColumnId,
        expr: &Expr,
        guard: Guard,
    ) -> Stopped {
        match plan.registers.of(result).lanes {
            LaneType::F64 => {
                let Workspace { pass, registers, .. } = &self.workspace;
                let reals = registers.read(plan.registers.of(result));
                pass.map(&mut self.suspects, reals, |real| checked_real(real).is_err().into());
            }
            LaneType::I64 => self.suspect(plan, StepArg::Column(result), FAILED..=FAILED),
            // In narrow lanes only a division can fail, and only by zero.
            LaneType::I8 | LaneType::I16 | LaneType::I32 => {
                self.suspect(plan, expr.operands().last().expect("it has a divisor").arg, 0..=0)
            }
        }
        self.first_fault(plan, guard, |this, lane| {
            expr.evaluate(|operand| Some(this.word(plan, operand.arg, lane)))?.err()
        })
    }

    pub(super) fn require(
        &mut self,
        plan: &Plan,
        value: Bounded,
        min: Word,
        failure: Failure,
        guard: Guard,
    ) -> Stopped {
        self.suspect(plan, value.arg, value.range.low..=min - 1);
        self.first_fault(plan, guard, |this, lane| {
            let word = |value: Bounded| this.word(plan, value.arg, lane);
            Some(match failure {
                Failure::Always(fault) => fault,
                Failure::Naming(fault) => fault(word(value)),
                Failure::NoMatch { key } => Fault::NoMatch { key: key.map(word) },
                Failure::TooFewCards { wanted, deck } => {
                    Fault::TooFewCards { wanted: word(wanted), deck: word(deck) as u32 }
                }
            })
        })
    }

    /// Marks the lanes in which an integer is one of these, which its lane type has to hold.
    fn suspect(&mut self, plan: &Plan, arg: StepArg, words: RangeInclusive<Word>) {
        let Workspace { pass, registers, .. } = &self.workspace;
        match arg {
            StepArg::Constant(word) => self.suspects.fill(words.contains(&word).into()),
            StepArg::Column(column) => {
                let register = plan.registers.of(column);
                with_lane!(L = register.lanes, in [I8 I16 I32 I64] => {
                    let (low, high) = (L::from_word(*words.start()), L::from_word(*words.end()));
                    let is_suspect = move |value: L| i8::from((low <= value) & (value <= high));
                    pass.map(&mut self.suspects, registers.read(register), is_suspect)
                })
            }
        }
    }

    /// Fails with the first fault among the suspect lanes that are live and counted.
    fn first_fault(
        &mut self,
        plan: &Plan,
        guard: Guard,
        fault_in: impl Fn(&Self, usize) -> Option<Fault>,
    ) -> Stopped {
        let counted = Pass { len: self.counted, ..self.workspace.pass };
        if guard.live == StepArg::Constant(0) || self.selection.select(counted, &self.suspects) == 0
        {
            return Ok(());
        }
        if let StepArg::Column(live) = guard.live {
            self.selection.keep(counted, self.workspace.registers.read(plan.registers.of(live)));
        }
        let fault = self.selection.lanes().find_map(|lane| fault_in(self, lane));
        fault.map_or(Ok(()), |fault| Err(fault.at(guard.at).into()))
    }
}
