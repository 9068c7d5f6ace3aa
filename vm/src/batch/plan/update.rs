//! Writes the variables of a loop as a turn ends.
//!
//! One variable may be the next value of another, so all the updates are prepared before any is made.
//!
//! A pass over 64-bit lanes costs as much as eight over bytes. So if only an `if` assigns such a
//! variable, its update is a region, which the runner can compact or skip. This is
//! `if c do @x := @x / 2 end`, in a loop whose live lanes are `c0`:
//!
//! ```text
//! c3: i8 = if c0 then c else 0
//! when c3
//!   c4: f64 = multiply_real x 0.5
//!   x: f64 = if c3 then c4 else x
//! end
//! ```

use super::builder::Builder;
use super::step::{Control, Expr, Step};
use super::value::Bounded;
use crate::batch::lanes::LaneType;

/// The next value of a variable. Writing other variables does not change it.
pub(super) enum Update {
    Everywhere(Bounded),
    /// In the lanes where `is_assigned` is 1, `expr` gives it. `value` has its range.
    Where {
        is_assigned: Bounded,
        value: Bounded,
        expr: Expr,
    },
}

impl Builder {
    /// The update that gives a variable `next`, in the lanes that have had the turn.
    pub fn prepare_update(
        &mut self,
        variable: Bounded,
        has_turn: Bounded,
        next: Bounded,
    ) -> Update {
        if let Some(&Expr::Choose { condition, then, otherwise }) = self.definition(next)
            && otherwise.arg == variable.arg
            && variable.lane_type() >= LaneType::I64
        {
            let is_assigned = self.only_where(has_turn, condition);
            if is_assigned.known().is_none() {
                let is_assigned = self.unchanging(is_assigned);
                return Update::Where {
                    is_assigned,
                    value: then,
                    expr: self.deferred(variable, then),
                };
            }
        }
        let value = self.choose(has_turn, next, variable);
        // A choice that folds to one of its operands leaves no step to unmask.
        let is_new_step = ![next.arg, variable.arg, has_turn.arg].contains(&value.arg);
        if is_new_step {
            self.masked_updates.extend(value.arg.column());
        }
        Update::Everywhere(if value.arg == variable.arg { value } else { self.unchanging(value) })
    }

    /// What to compute inside the region, so that its last operator is skipped with the update: for
    /// `@x / 2`, that division. It is only a copy if the operator can fail, or reads another variable,
    /// which may have been written by then.
    fn deferred(&mut self, variable: Bounded, value: Bounded) -> Expr {
        let is_steady = |operand: Bounded| operand.arg == variable.arg || !self.is_carried(operand);
        match self.definition(value) {
            Some(&Expr::Binary(op, a, b))
                if is_steady(a) && is_steady(b) && a.range.binary(op, b.range).is_some() =>
            {
                Expr::Binary(op, a, b)
            }
            _ => Expr::Copy(self.unchanging(value)),
        }
    }

    pub fn update(&mut self, variable: Bounded, update: Update) {
        match update {
            Update::Everywhere(value) => self.assign(variable, value),
            Update::Where { is_assigned, value, expr } => {
                self.begin(Control::When { live: is_assigned.column() });
                let value = if let Expr::Copy(original) = expr {
                    original
                } else {
                    self.emit(expr, value.range, value.form)
                };
                let next = self.choose(is_assigned, value, variable);
                self.assign(variable, next);
                self.steps.push(Step::End);
            }
        }
    }

    /// The conditions that an `and` joins, each in a column that stays as it is. Masking the live
    /// lanes by one after another takes a step less than masking them by the whole.
    pub fn unchanging_parts(&mut self, condition: Bounded) -> Vec<Bounded> {
        let (mut parts, mut first) = (Vec::new(), condition);
        while let Some(&Expr::Choose { condition, then, otherwise: Bounded::ZERO }) =
            self.definition(first)
        {
            parts.push(then);
            first = condition;
        }
        parts.push(first);
        parts.into_iter().rev().map(|part| self.unchanging(part)).collect()
    }

    /// The value, in a column that stays as it is while the variables are written.
    fn unchanging(&mut self, value: Bounded) -> Bounded {
        if self.is_carried(value) {
            self.emit(Expr::Copy(value), value.range, value.form)
        } else {
            value
        }
    }

    fn is_carried(&self, value: Bounded) -> bool {
        value.arg.column().is_some_and(|column| self.carried.contains(&column))
    }
}

/// Lets idle lanes take the next value too, for each variable that nothing reads after its loop.
pub(super) fn remove_needless_masks(builder: &mut Builder) {
    let Builder { steps, columns, masked_updates, .. } = builder;
    let mut last_read = vec![0; columns.len()];
    for (at, step) in steps.iter().enumerate() {
        step.for_each_read(|column| last_read[column.index()] = at);
    }
    // The ends of the regions around a step, as this goes from the last step to the first.
    let mut ends = Vec::new();
    for (at, step) in steps.iter_mut().enumerate().rev() {
        if let Step::End = step {
            ends.push(at);
        } else if let Step::Begin(_) = step {
            ends.pop();
        } else if let Step::Set { into, expr, .. } = step
            && let Expr::Choose { then: next, otherwise: variable, .. } = *expr
            && masked_updates.contains(into)
            && ends.last().is_some_and(|&end| last_read[variable.column().index()] < end)
        {
            *expr = Expr::Copy(next);
        }
    }
}
