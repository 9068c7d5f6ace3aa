//! Emits arithmetic steps, and folds away those that the ranges decide.

use super::range::Range;
use super::{ColumnId, Guard, Operand, Sinks, Step};
use crate::Fault;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::RankArithmetic;
use crate::word::Word;

/// A value of the plan, and the range that it has in every live lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Val {
    pub operand: Operand,
    pub range: Range,
}

impl Val {
    pub const ZERO: Self = Self::constant(0);
    pub const ONE: Self = Self::constant(1);

    pub const fn constant(word: Word) -> Self {
        Self { operand: Operand::Constant(word), range: Range::only(word) }
    }

    pub fn known(self) -> Option<Word> {
        (self.range.low == self.range.high).then_some(self.range.low)
    }

    /// Narrows the range by what the caller knows.
    pub fn within(self, range: Range) -> Self {
        let low = self.range.low.max(range.low);
        let range = Range::new(low, self.range.high.min(range.high).max(low));
        if range.low == range.high { Self::constant(low) } else { Self { range, ..self } }
    }
}

pub(super) struct Builder {
    pub steps: Vec<Step>,
    pub pools: Vec<Sinks>,
    pub columns: u32,
    /// The largest magnitude that any lane has to hold.
    pub magnitude: u64,
    /// The lanes that run the code being lifted, and its instruction.
    pub live: Val,
    pub at: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self { steps: vec![], pools: vec![], columns: 0, magnitude: 0, live: Val::ONE, at: 0 }
    }

    pub fn fit(&mut self, range: Range) {
        self.magnitude = self.magnitude.max(range.magnitude());
    }

    pub fn column(&mut self, range: Range) -> (ColumnId, Val) {
        self.fit(range);
        self.columns += 1;
        let id = ColumnId(self.columns - 1);
        (id, Val { operand: Operand::Column(id), range })
    }

    /// The operand by which a step reads a value.
    pub fn read(&mut self, value: Val) -> Operand {
        self.fit(value.range);
        value.operand
    }

    fn guard(&self) -> Guard {
        Guard { live: self.live.operand, at: self.at }
    }

    pub fn unary(&mut self, op: Unary, a: Val) -> Val {
        if let Some(Ok(word)) = a.known().map(|a| op.apply(a)) {
            return Val::constant(word);
        }
        let safe = a.range.unary(op);
        let (into, result) = self.column(safe.unwrap_or_else(|| a.range.unary_unless_it_fails(op)));
        let (a, guard) = (self.read(a), safe.is_none().then(|| self.guard()));
        self.steps.push(Step::Unary { op, a, into, guard });
        result
    }

    pub fn binary(&mut self, op: Binary, a: Val, b: Val) -> Val {
        if let Some(Ok(word)) = a.known().zip(b.known()).map(|(a, b)| op.apply(a, b)) {
            return Val::constant(word);
        }
        let safe = a.range.binary(op, b.range);
        match (op, a.known(), b.known()) {
            _ if safe.is_some_and(|range| range.low == range.high) => {
                return Val::constant(safe.map_or(0, |range| range.low));
            }
            (Binary::Add | Binary::Subtract, _, Some(0)) | (Binary::Multiply, _, Some(1)) => {
                return a;
            }
            (Binary::Add | Binary::Multiply | Binary::Min | Binary::Max, Some(_), None) => {
                return self.binary(op, b, a);
            }
            (Binary::Compare(compare), Some(_), None) => {
                return self.binary(Binary::Compare(compare.mirrored()), b, a);
            }
            (Binary::Subtract, ..) if a == b => return Val::ZERO,
            (Binary::Min | Binary::Max, ..) if a == b => return a,
            (Binary::Min, ..) if a.range.high <= b.range.low => return a,
            (Binary::Min, ..) if b.range.high <= a.range.low => return b,
            (Binary::Max, ..) if a.range.low >= b.range.high => return a,
            (Binary::Max, ..) if b.range.low >= a.range.high => return b,
            _ => {}
        }
        let range = safe.unwrap_or_else(|| a.range.binary_unless_it_fails(op, b.range));
        let (into, result) = self.column(range);
        let (a, b, guard) = (self.read(a), self.read(b), safe.is_none().then(|| self.guard()));
        self.steps.push(Step::Binary { op, a, b, into, guard });
        result
    }

    pub fn sub(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn compare(&mut self, a: Val, compare: Compare, b: Val) -> Val {
        self.binary(Binary::Compare(compare), a, b)
    }

    pub fn choose(&mut self, condition: Val, then: Val, otherwise: Val) -> Val {
        match condition.known() {
            Some(0) => return otherwise,
            Some(_) => return then,
            None if then == otherwise => return then,
            None => {}
        }
        let (into, result) = self.column(then.range.union(otherwise.range));
        let [condition, then, otherwise] = [condition, then, otherwise].map(|v| self.read(v));
        self.steps.push(Step::Choose { condition, then, otherwise, into });
        result
    }

    /// Fails in live lanes below `least`, and gives a value that is at least `least` in all lanes.
    pub fn require(&mut self, value: Val, least: Word, fault: fn(Word) -> Fault) -> Val {
        if value.range.low < least {
            let (value, guard) = (self.read(value), self.guard());
            self.steps.push(Step::Require { value, least, fault, guard });
        }
        self.max(value, Val::constant(least))
    }
}

impl RankArithmetic for Builder {
    type Count = Val;

    fn constant(count: Word) -> Val {
        Val::constant(count)
    }

    fn upper_bound(count: Val) -> Val {
        Val::constant(count.range.high)
    }

    fn add(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Add, a, b)
    }

    fn min(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Min, a, b)
    }

    fn max(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Max, a, b)
    }

    fn excess(&mut self, a: Val, b: Val) -> Val {
        let difference = self.sub(a, b);
        self.max(difference, Val::ZERO)
    }
}
