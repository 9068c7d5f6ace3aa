//! What the planner knows of all the entries of a pool, and the changes that keep that knowledge.

use super::builder::Builder;
use super::range::Range;
use super::value::{Bounded, Form};
use crate::arithmetic::{Binary, Unary};
use crate::rules::Modifier;
use crate::word::to_real;

/// What a modifier does to each value, if it draws nothing.
#[derive(Debug, Clone, Copy)]
pub(super) enum Change {
    Widen,
    /// The operator, with this on its right.
    Apply(Binary, Bounded),
}

impl Change {
    pub fn of(modifier: Modifier<Bounded>) -> Option<Self> {
        match modifier {
            Modifier::Widen => Some(Self::Widen),
            Modifier::Min(floor) => Some(Self::Apply(Binary::Max, floor)),
            Modifier::Max(ceiling) => Some(Self::Apply(Binary::Min, ceiling)),
            Modifier::Adjust(op, by) => Some(Self::Apply(op, by)),
            Modifier::Explode(_)
            | Modifier::Implode(_)
            | Modifier::Reroll(_)
            | Modifier::Unique(_)
            | Modifier::Select(_)
            | Modifier::Target(_)
            | Modifier::Critical(..)
            | Modifier::Pick(_)
            | Modifier::Act(_)
            | Modifier::Quota(_)
            | Modifier::Sort(_) => None,
        }
    }

    pub fn operand(self) -> Option<Bounded> {
        match self {
            Self::Widen => None,
            Self::Apply(_, operand) => Some(operand),
        }
    }

    /// Changes one entry. [`Contents::changed`] has shown that this cannot fail.
    pub fn apply(self, builder: &mut Builder, value: Bounded) -> Bounded {
        match self {
            Self::Widen => builder.unary(Unary::ToReal, value),
            Self::Apply(op, operand) => builder.binary(op, value, operand),
        }
    }
}

/// What is known of all the entries of a pool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contents {
    /// The range of one entry, forgotten or not.
    pub values: Range,
    pub form: Form,
    /// Whether the sinks get the entries in the scalar VM's order, apart from any extra dice.
    pub is_in_order: bool,
    pub may_have_exploded: bool,
    /// The most dropped entries that the scalar VM still holds, and that the sinks never get.
    pub max_forgotten: i64,
}

impl Contents {
    pub fn new(values: Range, form: Form) -> Self {
        Self { values, form, is_in_order: true, may_have_exploded: false, max_forgotten: 0 }
    }

    /// The contents of a new pool with the values of the kept entries.
    pub fn of_plain_values(self) -> Self {
        Self {
            is_in_order: self.is_in_order && !self.may_have_exploded,
            ..Self::new(self.values, self.form)
        }
    }

    /// The contents of a pool with the plain values of two others, both real or neither.
    pub fn union(self, other: Self) -> Self {
        let entry = |Self { values, form, .. }| Bounded { range: values, form, ..Bounded::ZERO };
        let form = Form::of_either(entry(self), entry(other));
        let is_in_order = self.is_in_order && other.is_in_order;
        Self { is_in_order, ..Self::new(self.values.union(other.values), form) }
    }

    /// The contents after a change, or `None` if it might fail.
    pub fn changed(self, change: Change) -> Option<Self> {
        let (values, form) = match change {
            Change::Widen if self.form.is_real() => return None,
            Change::Widen => (self.values.unary(Unary::ToReal)?, Form::WHOLE_REAL),
            Change::Apply(op, operand) => {
                let entry = Bounded { range: self.values, form: self.form, ..Bounded::ZERO };
                let form = Form::of_binary(op, entry, operand);
                // Only `Widen` makes a pool real, and nothing turns it back.
                if form.is_real() != self.form.is_real() {
                    return None;
                }
                (self.values.binary(op, operand.range)?, form)
            }
        };
        Some(Self { values, form, ..self })
    }

    /// The scalar VM sorts reals, since their sum depends on their order.
    pub fn sort(&mut self) {
        self.is_in_order &= !self.form.is_real();
    }

    /// Whether any sum of up to `count` reals is exact, so that their order does not matter.
    pub fn has_exact_sums(self, count: i64) -> bool {
        let Form::Real { fraction_bits } = self.form else { return true };
        if !self.values.is_all_reals() {
            return false;
        }
        let largest = to_real(self.values.magnitude() as i64) * count as f64;
        libm::ldexp(largest, fraction_bits.into()) < (1u64 << f64::MANTISSA_DIGITS) as f64
    }
}
