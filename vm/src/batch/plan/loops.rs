//! Emits variables, and the regions that loop.

use super::builder::Builder;
use super::compaction::Compaction;
use super::loop_bound::LoopBound;
use super::range::Range;
use super::step::{Control, Expr, Region, Step};
use super::value::{Bounded, Form};
use crate::arithmetic::{Binary, Compare};

impl Builder {
    /// A column that starts as `initial`, and that [`Builder::assign`] keeps within `range`.
    pub fn variable(&mut self, initial: Bounded, range: Range, form: Form) -> Bounded {
        let (_, variable) = self.new_column(range.union(initial.range), form);
        self.assign(variable, initial);
        variable
    }

    pub fn assign(&mut self, variable: Bounded, value: Bounded) {
        if value.arg != variable.arg {
            self.steps.push(Step::Set {
                into: variable.column(),
                expr: Expr::Copy(value),
                guard: None,
            });
        }
    }

    /// Starts a region. [`Step::End`] follows its steps.
    pub fn begin(&mut self, control: Control) {
        let region = Region { control, end: 0, compaction: Compaction::default() };
        self.steps.push(Step::Begin(Box::new(region)));
    }

    /// Starts a loop in the live lanes where the condition holds. They are `self.live` inside it.
    pub fn begin_while(&mut self, condition: Bounded, bound: LoopBound) -> OpenLoop {
        let initial = self.only_where(self.live, condition);
        let (live, variable) = self.new_column(Range::BOOLEAN, Form::Integer);
        self.assign(variable, initial);
        self.begin(Control::While { live, bound, at: self.at });
        OpenLoop { outer_live: std::mem::replace(&mut self.live, variable) }
    }

    /// Ends a loop, which goes on in the lanes where `again` is 1. That has to be 0 in idle lanes.
    pub fn end_while(&mut self, open: OpenLoop, again: Bounded) {
        self.assign(self.live, again);
        self.steps.push(Step::End);
        self.live = open.outer_live;
    }

    /// The same for a condition that may be anything in idle lanes.
    pub fn end_while_if(&mut self, open: OpenLoop, condition: Bounded) {
        let again = self.only_where(self.live, condition);
        self.end_while(open, again);
    }

    /// Starts a loop of as many turns as each lane's count says.
    pub fn begin_counted(&mut self, count: Bounded) -> CountedLoop {
        if let Some(turns) = count.known() {
            self.begin(Control::Repeat { turns: turns as u64 });
            return CountedLoop::Fixed;
        }
        let count = self.only_where(self.live, count);
        let turns_left = self.variable(count, Range::new(0, count.range.high), Form::Integer);
        let has_turns = self.compare(count, Compare::Greater, Bounded::ZERO);
        let max_turns = u32::try_from(count.range.high).unwrap_or(u32::MAX);
        let open = self.begin_while(has_turns, LoopBound { max_turns, is_cap: true });
        CountedLoop::Varying { open, turns_left }
    }

    pub fn end_counted(&mut self, counted: CountedLoop) {
        match counted {
            CountedLoop::Fixed => self.steps.push(Step::End),
            CountedLoop::Varying { open, turns_left } => {
                let fewer =
                    self.binary_within(Binary::Subtract, turns_left, self.live, turns_left.range);
                self.assign(turns_left, fewer);
                let again = self.compare(turns_left, Compare::Greater, Bounded::ZERO);
                self.end_while(open, again);
            }
        }
    }
}

/// A `While` whose steps are being emitted.
#[must_use]
pub(super) struct OpenLoop {
    outer_live: Bounded,
}

#[must_use]
pub(super) enum CountedLoop {
    Fixed,
    Varying { open: OpenLoop, turns_left: Bounded },
}

impl CountedLoop {
    /// 1 in the lanes that have the current turn. With a fixed count, idle lanes may as well have it.
    pub fn has_turn(&self, builder: &Builder) -> Bounded {
        match self {
            Self::Fixed => Bounded::ONE,
            Self::Varying { .. } => builder.live,
        }
    }
}
