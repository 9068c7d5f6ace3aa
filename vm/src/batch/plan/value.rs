//! What the planner knows of a number: where it is, and which values it can have.

use super::range::Range;
use crate::arithmetic::{Binary, Unary};
use crate::batch::lanes::LaneType;
use crate::word::{Word, from_real, to_real};

/// Names a column. One step writes it, unless it is a *variable*, which a loop writes again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::batch) struct ColumnId(pub u32);

impl ColumnId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a step finds a number: in a column, or in one constant for every lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) enum StepArg {
    Constant(Word),
    Column(ColumnId),
}

impl StepArg {
    pub fn column(self) -> Option<ColumnId> {
        match self {
            Self::Constant(_) => None,
            Self::Column(column) => Some(column),
        }
    }
}

/// What a word stands for, as far as the planner can tell. Bytecode has no types, so an `Integer`
/// may be a real that the planner knows nothing of. Its range is then too wide to be all reals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) enum Form {
    Integer,
    /// A whole multiple of 2^-`fraction_bits`.
    Real {
        fraction_bits: u16,
    },
}

/// Every float is a whole multiple of 2^-1074.
const MAX_FRACTION_BITS: u16 = 1074;

impl Form {
    pub const WHOLE_REAL: Self = Self::Real { fraction_bits: 0 };
    pub const ANY_REAL: Self = Self::Real { fraction_bits: MAX_FRACTION_BITS };

    pub fn is_real(self) -> bool {
        self != Self::Integer
    }

    /// The operator that adds two such numbers.
    pub fn add(self) -> Binary {
        if self.is_real() { Binary::AddReal } else { Binary::Add }
    }

    /// The form of a value that is one of these two.
    pub fn of_either(a: Bounded, b: Bounded) -> Self {
        if a.form.is_real() || b.form.is_real() { Self::of_real_sum(a, b) } else { Self::Integer }
    }

    fn of_real_sum(a: Bounded, b: Bounded) -> Self {
        Self::Real { fraction_bits: a.fraction_bits().max(b.fraction_bits()) }
    }

    pub fn of_unary(op: Unary, a: Bounded) -> Self {
        use Unary::*;
        match op {
            Negate | Abs => a.form,
            Sign | Not | ToWhole | Floor | Ceil | Round | Trunc => Self::Integer,
            ToReal => Self::WHOLE_REAL,
            Sqrt | Exp | Log | Sin | Cos | Tan | Cbrt | Log2 | Log10 => Self::ANY_REAL,
        }
    }

    pub fn of_binary(op: Binary, a: Bounded, b: Bounded) -> Self {
        use Binary::*;
        if let (DivideReal, Some(factor)) = (op, b.exact_reciprocal()) {
            return Self::of_binary(MultiplyReal, a, factor);
        }
        match op {
            Add | Subtract | Multiply | FloorDivide | CeilDivide | Remainder | Power
            | TruncRemainder | Compare(_) => Self::Integer,
            Min | Max => Self::of_either(a, b),
            AddReal | SubtractReal => Self::of_real_sum(a, b),
            MultiplyReal => {
                let fraction_bits = a.fraction_bits() + b.fraction_bits();
                Self::Real { fraction_bits: fraction_bits.min(MAX_FRACTION_BITS) }
            }
            Divide | DivideReal | RemainderReal | PowerReal => Self::ANY_REAL,
            TruncRemainderReal | ModuloReal | FloorDivideReal => Self::ANY_REAL,
        }
    }
}

/// A column or a constant, with the range that it has in every live lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Bounded {
    pub arg: StepArg,
    pub range: Range,
    pub form: Form,
}

impl Bounded {
    pub const ZERO: Self = Self::constant(0);
    pub const ONE: Self = Self::constant(1);

    pub const fn constant(word: Word) -> Self {
        Self { arg: StepArg::Constant(word), range: Range::only(word), form: Form::Integer }
    }

    pub fn real_constant(word: Word) -> Self {
        // Doubling is exact, so this finds the fewest places after the binary point.
        let mut scaled = std::iter::successors(Some(to_real(word)), |real| Some(real * 2.0));
        let places = scaled.by_ref().take(64).position(|real| real.fract() == 0.0);
        let fraction_bits = places.map_or(MAX_FRACTION_BITS, |places| places as u16);
        Self { form: Form::Real { fraction_bits }, ..Self::constant(word) }
    }

    /// A constant of the same kind as others of this form.
    pub fn constant_like(word: Word, form: Form) -> Self {
        if form.is_real() { Self::real_constant(word) } else { Self::constant(word) }
    }

    /// The word, if it is the same in every live lane.
    pub fn known(self) -> Option<Word> {
        self.range.single()
    }

    /// The column of a value that is known to have one.
    #[inline]
    pub fn column(self) -> ColumnId {
        self.arg.column().expect("this value is not a constant")
    }

    /// Narrows the range by what the caller knows.
    pub fn within(self, range: Range) -> Self {
        let range = self.range.intersection(range);
        match range.single() {
            Some(word) => Self::constant_like(word, self.form),
            None => Self { range, ..self },
        }
    }

    /// [`Form::Real::fraction_bits`], when the word is read as a real.
    pub fn fraction_bits(self) -> u16 {
        match self.form {
            Form::Real { fraction_bits } => fraction_bits,
            Form::Integer if self.known() == Some(0) => 0,
            Form::Integer => MAX_FRACTION_BITS,
        }
    }

    /// The factor that does exactly what dividing by this real does. Only a power of two has one.
    pub fn exact_reciprocal(self) -> Option<Self> {
        let word = self.known()?;
        let has_no_mantissa = word.unsigned_abs().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        let is_exact = has_no_mantissa && (1e-18..1e18).contains(&to_real(word).abs());
        is_exact.then(|| Self::real_constant(from_real(1.0 / to_real(word))))
    }

    /// The best type of lane for this value alone.
    pub fn lane_type(self) -> LaneType {
        Self::common_lane_type(&[self])
    }

    /// The best type of lane that holds each of these values.
    pub fn common_lane_type(values: &[Self]) -> LaneType {
        let range = values.iter().fold(Range::only(0), |range, value| range.union(value.range));
        let is_real = values.iter().any(|value| value.form.is_real());
        if is_real && range.is_all_reals() {
            LaneType::F64
        } else {
            LaneType::holding(range.magnitude())
        }
    }
}
