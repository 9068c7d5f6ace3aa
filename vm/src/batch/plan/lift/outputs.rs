//! Lifts the outputs, and the `given`s that decide which lanes have any.
//!
//! After a `given`, the lanes that failed it are idle to the end of the plan. The outputs wait until
//! then, even those above it, and are handed over in a region that holds only the lanes that are left.

use super::Lifter;
use crate::batch::plan::range::Range;
use crate::batch::plan::step::{Control, Step};
use crate::batch::plan::value::{Bounded, Form};
use crate::rules::RankArithmetic;
use crate::word::Word;
use crate::{Fault, Kind};

impl Lifter<'_> {
    pub(super) fn output(&mut self, index: usize, mut value: Bounded) {
        if self.program.outputs()[index].kind == Kind::Text {
            let last = self.program.texts().len() as Word - 1;
            value = self.builder.require(value, 0, Fault::NoSuchText);
            value = self.builder.require_at_most(value, last, Fault::NoSuchText);
        }
        match &mut self.waiting_outputs {
            Some(waiting) => waiting.push(value),
            None => self.builder.steps.push(Step::Output { index, value, table: None }),
        }
    }

    pub(super) fn given(&mut self, at: usize) {
        let condition = self.pop_condition();
        self.pay();
        self.facts.assume(&self.builder, condition);
        let kept = self.builder.only_where(self.builder.live, condition);
        self.builder.live = match kept.known() {
            // A region needs a column to look at.
            Some(0) => self.builder.variable(kept, Range::BOOLEAN, Form::Integer),
            _ => kept,
        };
        self.begin_region_if_worthwhile(at..self.program.ops().len());
    }

    /// Notes that a `while` has stopped at its cap in the lanes where this is 1.
    pub(super) fn note_capped(&mut self, is_capped: Bounded) {
        let capped = self.capped.expect("the program has a `while`");
        let either = self.builder.max(capped, is_capped);
        self.builder.assign(capped, either);
    }

    /// Follows the last instruction.
    pub(super) fn finish(&mut self) {
        self.pay();
        if let Some(live) = self.builder.live.arg.column() {
            self.builder.begin(Control::Kept { live });
            self.regions += 1;
        }
        for (index, value) in self.waiting_outputs.take().into_iter().flatten().enumerate() {
            self.builder.steps.push(Step::Output { index, value, table: None });
        }
        self.builder.steps.extend(self.capped.map(|capped| Step::CountCapped(capped.column())));
        self.builder.steps.extend((0..self.regions).map(|_| Step::End));
    }
}
