//! Which of the runner's loops computes an expression: its lane types, and what it costs.
//!
//! Costs are in passes over a column of bytes, such as one `add`. They are rough, and the same on
//! every processor, since they decide what a seed rolls.

use super::step::Expr;
use super::table::Table;
use super::value::Bounded;
use crate::arithmetic::{Binary, Unary};
use crate::batch::lanes::LaneType::{self, F64, I8, I16, I32, I64};

/// What it costs to handle one lane with a few scalar instructions.
pub(super) const SCALAR_COST: u64 = 35;

/// The cost of a 16-bit random word for each lane.
const WORD_COST: u64 = 16;

/// Up to this many sides, a die of its own takes a 16-bit word. Few such words are unfair.
const MAX_NARROW_SIDES: i64 = 256;

#[derive(Debug, Clone, Copy)]
pub(super) struct KernelSpec {
    /// The lane type of every operand, except that conditions and the values of fused steps are bytes.
    pub operands: LaneType,
    pub result: LaneType,
    pub cost: u64,
}

impl KernelSpec {
    /// For an operator that has no vector loop, the runner calls the scalar one on each word.
    const LANE_BY_LANE: Self = Self { operands: I64, result: I64, cost: 8 * SCALAR_COST };

    /// An operator on whole words that notices its failures, in a loop of its own.
    const CHECKED: Self = Self { cost: SCALAR_COST, ..Self::LANE_BY_LANE };

    /// One pass, which costs as much as its widest lanes.
    fn pass(operands: LaneType, result: LaneType) -> Self {
        Self { operands, result, cost: operands.bytes().max(result.bytes()) as u64 }
    }

    fn uniform(lanes: LaneType) -> Self {
        Self::pass(lanes, lanes)
    }

    fn costing(self, cost: u64) -> Self {
        Self { cost, ..self }
    }

    /// `result` is the column that the expression is written to.
    pub fn of(expr: &Expr, result: Bounded, may_fail: bool) -> Self {
        match *expr {
            Expr::Copy(a) => Self::pass(a.lane_type(), result.lane_type()),
            Expr::Unary(op, a) => Self::of_unary(op, a, result, may_fail),
            Expr::Binary(op, a, b) => Self::of_binary(op, a, b, result, may_fail),
            Expr::Choose { then, otherwise, .. } => {
                Self::uniform(Bounded::common_lane_type(&[then, otherwise]))
            }
            Expr::TestWhere { .. } => Self::uniform(I8),
            Expr::AddIf { sum, .. } | Expr::AddWhere { sum, .. } => {
                Self::uniform(integers(&[sum, result]))
            }
            Expr::Lookup(key, ref table) => Self::of_lookup(key, table, result),
            Expr::Draw { packing, .. } => {
                Self::uniform(result.lane_type()).costing(1 + WORD_COST / packing.dice as u64)
            }
            Expr::DrawSum { plus, .. } => {
                Self::uniform(Bounded::common_lane_type(&[plus, result])).costing(2 + WORD_COST)
            }
            Expr::DrawSingle { sides } if sides.range.high <= MAX_NARROW_SIDES => {
                Self::uniform(I16).costing(4 + WORD_COST)
            }
            Expr::DrawSingle { .. } => {
                Self::uniform(integers(&[result]).max(I32)).costing(12 + 2 * WORD_COST)
            }
        }
    }

    pub fn of_lookup(key: Bounded, table: &Table, result: Bounded) -> Self {
        let kernel = Self::pass(integers(&[key]), result.lane_type());
        match (kernel.operands, kernel.result) {
            (I8, I8) => kernel.costing(1 + table.rows.len() as u64),
            _ => kernel.costing(SCALAR_COST),
        }
    }

    fn of_unary(op: Unary, a: Bounded, result: Bounded, may_fail: bool) -> Self {
        use Unary::*;
        match op {
            Sqrt => Self::uniform(F64).costing(2 * SCALAR_COST),
            Floor if may_fail => Self::CHECKED,
            _ if may_fail => Self::LANE_BY_LANE,
            Negate | Abs => Self::uniform(Bounded::common_lane_type(&[a, result])),
            ToReal => Self::pass(integers(&[a]), F64),
            Floor | Ceil | Round | Trunc if integers(&[result]) <= I32 => {
                Self::pass(F64, I32).costing(12)
            }
            Floor => Self::CHECKED,
            Ceil | Round | Sign | Not | ToWhole | Exp | Log | Sin | Cos | Tan => Self::LANE_BY_LANE,
            Trunc | Cbrt | Log2 | Log10 => Self::LANE_BY_LANE,
        }
    }

    fn of_binary(op: Binary, a: Bounded, b: Bounded, result: Bounded, may_fail: bool) -> Self {
        use Binary::*;
        let lanes = integers(&[a, b, result]);
        match op {
            AddReal | SubtractReal | MultiplyReal => Self::uniform(F64),
            DivideReal => Self::uniform(F64).costing(2 * SCALAR_COST),
            FloorDivide if shift_for(b).is_some() => Self::uniform(lanes),
            // In narrow lanes, a division can fail only on a divisor of zero, which is easy to find.
            FloorDivide | CeilDivide | Remainder if lanes <= I16 => Self::uniform(I16).costing(20),
            FloorDivide | CeilDivide | Remainder if lanes == I32 => Self::uniform(I32).costing(60),
            Add | Subtract | Multiply if may_fail => Self::CHECKED,
            _ if may_fail => Self::LANE_BY_LANE,
            Add | Subtract | Multiply => Self::uniform(lanes),
            Min | Max => Self::uniform(Bounded::common_lane_type(&[a, b])),
            Compare(_) => Self::pass(Bounded::common_lane_type(&[a, b]), I8),
            Divide | FloorDivide | CeilDivide | Remainder | Power | RemainderReal | PowerReal => {
                Self::LANE_BY_LANE
            }
            TruncRemainder | TruncRemainderReal | ModuloReal | FloorDivideReal => {
                Self::LANE_BY_LANE
            }
        }
    }
}

/// The narrowest integer type that holds the words of all these values.
fn integers(values: &[Bounded]) -> LaneType {
    LaneType::holding(values.iter().map(|value| value.range.magnitude()).max().unwrap_or(0))
}

/// The shift that divides by this number and rounds down, if it is a constant power of two.
pub(in crate::batch) fn shift_for(divisor: Bounded) -> Option<u32> {
    divisor.known().filter(|&word| word > 0 && word.count_ones() == 1).map(i64::ilog2)
}
