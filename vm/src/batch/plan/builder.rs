//! Emits arithmetic steps, and leaves out those whose results the ranges already decide.
//!
//! The rest of the planner can therefore write general formulas. `min(d6, 10)` emits no step for
//! the `min`, and neither does the window arithmetic of a keep whose count is a constant.

use super::range::Range;
use super::step::{ColumnId, Guard, Sinks, Step, StepArg};
use super::{Planned, Unsupported};
use crate::Fault;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::RankArithmetic;
use crate::word::Word;

/// The most steps that a plan may have.
const MAX_STEPS: usize = 1 << 20;

/// A column or a constant, with the range that it has in every live lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounded {
    pub arg: StepArg,
    pub range: Range,
}

impl Bounded {
    pub const ZERO: Self = Self::constant(0);
    pub const ONE: Self = Self::constant(1);

    pub const fn constant(word: Word) -> Self {
        Self { arg: StepArg::Constant(word), range: Range::only(word) }
    }

    /// The word, if it is the same in every live lane.
    pub fn known(self) -> Option<Word> {
        self.range.single()
    }

    /// Narrows the range by what the caller knows.
    pub fn within(self, range: Range) -> Self {
        let low = self.range.low.max(range.low);
        let high = self.range.high.min(range.high);
        if low >= high {
            Self::constant(low)
        } else {
            Self { range: Range::new(low, high), ..self }
        }
    }
}

/// A plan that is being built.
pub(super) struct Builder {
    pub steps: Vec<Step>,
    pub pools: Vec<Sinks>,
    pub column_count: u32,
    /// The largest magnitude that any lane has to hold.
    pub max_magnitude: u64,
    /// 1 in the lanes that run the instruction being lifted, and 0 in the others.
    pub live: Bounded,
    /// The index of that instruction.
    pub at: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self {
            steps: Vec::new(),
            pools: Vec::new(),
            column_count: 0,
            max_magnitude: 0,
            live: Bounded::ONE,
            at: 0,
        }
    }

    /// Refuses a plan that has grown too long.
    pub fn check_length(&self) -> Planned {
        if self.steps.len() > MAX_STEPS { Err(Unsupported::TooLarge) } else { Ok(()) }
    }

    /// Makes sure that the lanes will be wide enough for this range.
    pub fn make_room_for(&mut self, range: Range) {
        self.max_magnitude = self.max_magnitude.max(range.magnitude());
    }

    /// A new column, as the step that defines it names it, and as later steps read it.
    pub fn new_column(&mut self, range: Range) -> (ColumnId, Bounded) {
        self.make_room_for(range);
        let id = ColumnId(self.column_count);
        self.column_count += 1;
        (id, Bounded { arg: StepArg::Column(id), range })
    }

    /// The argument by which a step reads a value. From here on, even a constant has to fit a lane.
    pub fn read(&mut self, value: Bounded) -> StepArg {
        self.make_room_for(value.range);
        value.arg
    }

    fn guard(&self) -> Guard {
        Guard { live: self.live.arg, at: self.at }
    }

    pub fn unary(&mut self, op: Unary, a: Bounded) -> Bounded {
        if let Some(Ok(word)) = a.known().map(|a| op.apply(a)) {
            return Bounded::constant(word);
        }
        let (range, guard) = match a.range.unary(op) {
            Some(range) => (range, None),
            None => (a.range.unary_unless_it_fails(op), Some(self.guard())),
        };
        let (into, result) = self.new_column(range);
        let a = self.read(a);
        self.steps.push(Step::Unary { op, a, into, guard });
        result
    }

    pub fn binary(&mut self, op: Binary, a: Bounded, b: Bounded) -> Bounded {
        if let Some(Ok(word)) = a.known().zip(b.known()).map(|(a, b)| op.apply(a, b)) {
            return Bounded::constant(word);
        }
        let (range, guard) = match a.range.binary(op, b.range) {
            Some(range) if range.low == range.high => return Bounded::constant(range.low),
            Some(range) => (range, None),
            None => (a.range.binary_unless_it_fails(op, b.range), Some(self.guard())),
        };
        // The runner has loops for a constant on the right, but not for one on the left.
        if let (Some(_), None, Some(swapped)) = (a.known(), b.known(), with_sides_swapped(op)) {
            return self.binary(swapped, b, a);
        }
        if let Some(result) = without_a_step(op, a, b) {
            return result;
        }
        let (into, result) = self.new_column(range);
        let (a, b) = (self.read(a), self.read(b));
        self.steps.push(Step::Binary { op, a, b, into, guard });
        result
    }

    pub fn sub(&mut self, a: Bounded, b: Bounded) -> Bounded {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn compare(&mut self, a: Bounded, compare: Compare, b: Bounded) -> Bounded {
        self.binary(Binary::Compare(compare), a, b)
    }

    pub fn choose(&mut self, condition: Bounded, then: Bounded, otherwise: Bounded) -> Bounded {
        match condition.known() {
            Some(0) => return otherwise,
            Some(_) => return then,
            None if then == otherwise => return then,
            None => {}
        }
        let (into, result) = self.new_column(then.range.union(otherwise.range));
        let [condition, then, otherwise] = [condition, then, otherwise].map(|arg| self.read(arg));
        self.steps.push(Step::Choose { condition, then, otherwise, into });
        result
    }

    /// Fails in the live lanes that are below `min`, and gives the value raised to `min`.
    pub fn require(&mut self, value: Bounded, min: Word, fault: fn(Word) -> Fault) -> Bounded {
        if value.range.low < min {
            let (value, guard) = (self.read(value), self.guard());
            self.steps.push(Step::Require { value, min, fault, guard });
        }
        self.max(value, Bounded::constant(min))
    }
}

/// An operator that gives the same result from the operands in the other order.
fn with_sides_swapped(op: Binary) -> Option<Binary> {
    if let Binary::Compare(compare) = op {
        return Some(Binary::Compare(compare.mirrored()));
    }
    matches!(op, Binary::Add | Binary::Multiply | Binary::Min | Binary::Max).then_some(op)
}

/// The result, if it is sure to be zero or one of the operands.
fn without_a_step(op: Binary, a: Bounded, b: Bounded) -> Option<Bounded> {
    match (op, b.known()) {
        (Binary::Add | Binary::Subtract, Some(0)) | (Binary::Multiply, Some(1)) => Some(a),
        (Binary::Subtract, _) if a == b => Some(Bounded::ZERO),
        (Binary::Min | Binary::Max, _) if a == b => Some(a),
        (Binary::Min, _) if a.range.high <= b.range.low => Some(a),
        (Binary::Min, _) if b.range.high <= a.range.low => Some(b),
        (Binary::Max, _) if a.range.low >= b.range.high => Some(a),
        (Binary::Max, _) if b.range.low >= a.range.high => Some(b),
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
