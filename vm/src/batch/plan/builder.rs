//! Emits steps, and leaves out those whose results the ranges already decide.
//!
//! The rest of the planner can therefore write general formulas. `min(d6, 10)` emits no step for
//! the `min`, and neither does the window arithmetic of a keep whose count is a constant.

use foldhash::HashSet;

use super::pool::Sinks;
use super::range::Range;
use super::step::{Expr, Failure, Guard, Step};
use super::value::{Bounded, ColumnId, Form, StepArg};
use crate::Fault;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::{RankArithmetic, Test};
use crate::word::Word;

/// The most steps that a plan may have.
const MAX_STEPS: usize = 1 << 19;

/// The most [effort](Builder::effort), which takes about a tenth of a second.
const MAX_EFFORT: usize = 1 << 24;

/// A plan that is being built.
pub(super) struct Builder {
    pub steps: Vec<Step>,
    /// Each column, with the range that it has whenever it is written.
    pub columns: Vec<Bounded>,
    /// For each column, how many steps there were when it was made.
    made_at: Vec<u32>,
    /// The variables of the program's own loops. Each is written only as a turn ends, so nothing that
    /// is computed from it outlives the value that it was computed from.
    pub carried: HashSet<ColumnId>,
    /// The columns that choose between the next value of such a variable and its last.
    pub masked_updates: HashSet<ColumnId>,
    pub pools: Vec<Sinks>,
    /// 1 in the lanes that run the instruction being lifted, and 0 in the others.
    pub live: Bounded,
    /// The index of that instruction.
    pub at: usize,
    /// How many operators, sinks and faces have been looked at. Steps alone do not bound the time
    /// that planning takes, since any number of operators may fold away.
    pub effort: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self {
            steps: Vec::new(),
            columns: Vec::new(),
            made_at: Vec::new(),
            carried: HashSet::default(),
            masked_updates: HashSet::default(),
            pools: Vec::new(),
            live: Bounded::ONE,
            at: 0,
            effort: 0,
        }
    }

    pub fn is_too_long(&self) -> bool {
        self.steps.len() > MAX_STEPS || self.effort > MAX_EFFORT
    }

    /// A new column, as the steps that write it name it, and as others read it.
    pub fn new_column(&mut self, range: Range, form: Form) -> (ColumnId, Bounded) {
        let id = ColumnId(self.columns.len() as u32);
        self.columns.push(Bounded { arg: StepArg::Column(id), range, form });
        self.made_at.push(self.steps.len() as u32);
        (id, self.columns[id.index()])
    }

    /// The expression that computed a value, as long as no step has been removed since.
    pub fn definition(&self, value: Bounded) -> Option<&Expr> {
        let column = value.arg.column()?;
        let step = self.steps.get(self.made_at[column.index()] as usize)?;
        let Step::Set { into, expr, .. } = step else { return None };
        (*into == column).then_some(expr)
    }

    /// Computes a new column, by a step that cannot fail.
    pub fn emit(&mut self, expr: Expr, range: Range, form: Form) -> Bounded {
        self.emit_guarded(expr, range, form, None)
    }

    fn emit_guarded(
        &mut self,
        expr: Expr,
        range: Range,
        form: Form,
        guard: Option<Guard>,
    ) -> Bounded {
        if let (Some(word), None) = (range.single(), guard) {
            return Bounded::constant_like(word, form);
        }
        let (into, result) = self.new_column(range, form);
        self.steps.push(Step::Set { into, expr, guard });
        result
    }

    fn guard(&self) -> Guard {
        Guard { live: self.live.arg, at: self.at }
    }

    pub fn unary(&mut self, op: Unary, a: Bounded) -> Bounded {
        let form = Form::of_unary(op, a);
        if let Some(Ok(word)) = a.known().map(|a| op.apply(a)) {
            return Bounded::constant_like(word, form);
        }
        // These two need no kernels of their own.
        if op == Unary::Not {
            return self.compare(a, Compare::Equal, Bounded::ZERO);
        }
        if op == Unary::Sign {
            let [above, below] =
                [Compare::Greater, Compare::Less].map(|side| self.compare(a, side, Bounded::ZERO));
            return self.sub(above, below);
        }
        let (range, guard) = match a.range.unary(op) {
            Some(range) => (range, None),
            None => (a.range.unary_unless_it_fails(op), Some(self.guard())),
        };
        self.emit_guarded(Expr::Unary(op, a), range, form, guard)
    }

    pub fn binary(&mut self, op: Binary, a: Bounded, b: Bounded) -> Bounded {
        self.effort += 1;
        if let Some(Ok(word)) = a.known().zip(b.known()).map(|(a, b)| op.apply(a, b)) {
            return Bounded::constant_like(word, Form::of_binary(op, a, b));
        }
        // The two remainders differ only below zero, and this one has kernels.
        if op == Binary::TruncRemainder && a.range.low >= 0 && b.range.low >= 0 {
            return self.binary(Binary::Remainder, a, b);
        }
        match a.range.binary(op, b.range) {
            Some(range) => self.emit_binary(op, a, b, range, None),
            None => {
                let range = a.range.binary_unless_it_fails(op, b.range);
                self.emit_binary(op, a, b, range, Some(self.guard()))
            }
        }
    }

    /// An operator whose result the caller knows to be in `range`. A loop needs this, since the
    /// range of a running sum would otherwise grow with each turn.
    pub fn binary_within(&mut self, op: Binary, a: Bounded, b: Bounded, range: Range) -> Bounded {
        let range = a.range.binary(op, b.range).map_or(range, |own| own.intersection(range));
        self.emit_binary(op, a, b, range, None)
    }

    fn emit_binary(
        &mut self,
        op: Binary,
        a: Bounded,
        b: Bounded,
        range: Range,
        guard: Option<Guard>,
    ) -> Bounded {
        // The runner has loops for a constant on the right, but not for one on the left.
        if let (Some(_), None, Some(swapped)) = (a.known(), b.known(), with_sides_swapped(op)) {
            return self.emit_binary(swapped, b, a, range, guard);
        }
        if op == Binary::Divide {
            let [a, b] = [a, b].map(|integer| self.unary(Unary::ToReal, integer));
            return self.emit_binary(Binary::DivideReal, a, b, range, guard);
        }
        if let (Binary::DivideReal, Some(factor)) = (op, b.exact_reciprocal()) {
            return self.emit_binary(Binary::MultiplyReal, a, factor, range, guard);
        }
        match without_a_step(op, a, b) {
            Some(result) if guard.is_none() => result,
            _ => self.emit_guarded(Expr::Binary(op, a, b), range, Form::of_binary(op, a, b), guard),
        }
    }

    pub fn sub(&mut self, a: Bounded, b: Bounded) -> Bounded {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn compare(&mut self, a: Bounded, compare: Compare, b: Bounded) -> Bounded {
        self.binary(Binary::Compare(compare), a, b)
    }

    /// 1 in the lanes where the value passes the test, and 0 in the others.
    pub fn passes(&mut self, value: Bounded, test: Test<Bounded>) -> Bounded {
        self.compare(value, test.compare, test.against)
    }

    /// `condition` is 0 or 1.
    pub fn choose(&mut self, condition: Bounded, then: Bounded, otherwise: Bounded) -> Bounded {
        match condition.known() {
            Some(0) => return otherwise,
            Some(_) => return then,
            None if (then.arg, then.form) == (otherwise.arg, otherwise.form) => {
                return Bounded { range: then.range.union(otherwise.range), ..then };
            }
            None if otherwise == Bounded::ZERO && [Bounded::ONE, condition].contains(&then) => {
                return condition;
            }
            None => {}
        }
        let (range, form) = (then.range.union(otherwise.range), Form::of_either(then, otherwise));
        self.emit(Expr::Choose { condition, then, otherwise }, range, form)
    }

    /// The value where `live` is 1, and 0 elsewhere, whatever the value is there. On a condition,
    /// this is "and".
    pub fn only_where(&mut self, live: Bounded, value: Bounded) -> Bounded {
        self.choose(live, value, Bounded::ZERO)
    }

    /// Fails in the live lanes that are below `min`, and gives the value raised to `min`.
    pub fn require(&mut self, value: Bounded, min: Word, failure: impl Into<Failure>) -> Bounded {
        if value.range.low < min {
            let (failure, guard) = (failure.into(), self.guard());
            self.steps.push(Step::Require { value, min, failure, guard });
        }
        self.max(value, Bounded::constant(min))
    }

    /// Likewise, for the lanes that are above `max`.
    pub fn require_at_most(&mut self, value: Bounded, max: Word, fault: Fault) -> Bounded {
        let is_low_enough = self.compare(value, Compare::AtMost, Bounded::constant(max));
        self.require(is_low_enough, 1, fault);
        self.min(value, Bounded::constant(max))
    }
}

/// An operator that gives the same result from the operands in the other order.
fn with_sides_swapped(op: Binary) -> Option<Binary> {
    use Binary::*;
    if let Compare(compare) = op {
        return Some(Compare(compare.mirrored()));
    }
    matches!(op, Add | Multiply | AddReal | MultiplyReal | Min | Max).then_some(op)
}

/// The result, if it is sure to be zero or one of the operands.
fn without_a_step(op: Binary, a: Bounded, b: Bounded) -> Option<Bounded> {
    use Binary::*;
    match (op, b.known()) {
        (Add | Subtract | AddReal | SubtractReal, Some(0)) | (Multiply, Some(1)) => Some(a),
        (Subtract, _) if a == b => Some(Bounded::ZERO),
        (Min | Max, _) if a == b => Some(a),
        (Min, _) if a.range.high <= b.range.low => Some(a),
        (Min, _) if b.range.high <= a.range.low => Some(b),
        (Max, _) if a.range.low >= b.range.high => Some(a),
        (Max, _) if b.range.low >= a.range.high => Some(b),
        _ => None,
    }
}

impl RankArithmetic for Builder {
    type Count = Bounded;

    fn constant(count: Word) -> Bounded {
        Bounded::constant(count)
    }

    fn upper_bound(count: Bounded) -> Bounded {
        Bounded::constant(count.range.high)
    }

    fn add(&mut self, a: Bounded, b: Bounded) -> Bounded {
        self.binary(Binary::Add, a, b)
    }

    fn min(&mut self, a: Bounded, b: Bounded) -> Bounded {
        self.binary(Binary::Min, a, b)
    }

    fn max(&mut self, a: Bounded, b: Bounded) -> Bounded {
        self.binary(Binary::Max, a, b)
    }

    fn excess(&mut self, a: Bounded, b: Bounded) -> Bounded {
        let difference = self.sub(a, b);
        self.max(difference, Bounded::ZERO)
    }
}
