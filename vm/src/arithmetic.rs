//! What each operator means. The interpreters, the constant folder and the odds all call this.

use crate::Fault;
use crate::word::{Word, from_real, to_real};

/// An operator on one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    /// Any number to the integer -1, 0 or 1.
    Sign,
    Not,
    ToReal,
    /// A real to the integer that it equals; a fraction is a fault.
    ToWhole,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    /// Rounds towards zero.
    Trunc,
    Cbrt,
    Log2,
    Log10,
}

/// An operator on two words. Those that end in `Real` take and give reals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Two integers to a real.
    Divide,
    FloorDivide,
    CeilDivide,
    /// Takes the divisor's sign.
    Remainder,
    Power,
    AddReal,
    SubtractReal,
    MultiplyReal,
    DivideReal,
    RemainderReal,
    PowerReal,
    Min,
    Max,
    Compare(Compare),
    /// Takes the dividend's sign.
    TruncRemainder,
    /// The same, as C's `fmod` gives it.
    TruncRemainderReal,
    /// Python's `%`, which is exact in binary: `1 % 0.1` is nearly 0.1.
    ModuloReal,
    /// Python's `//`, which agrees with its `%`: `1 // 0.1` is 9.
    FloorDivideReal,
}

/// A relation between two words of one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Unary {
    /// Whether it decodes its operand as a real. Some others take a real as it is encoded.
    pub(crate) fn reads_real(self) -> bool {
        use Unary::*;
        match self {
            Negate | Abs | Sign | Not | ToReal => false,
            ToWhole | Floor | Ceil | Round | Sqrt | Exp | Log | Sin | Cos | Tan => true,
            Trunc | Cbrt | Log2 | Log10 => true,
        }
    }

    #[inline]
    pub fn apply(self, word: Word) -> Result<Word, Fault> {
        let real = to_real(word);
        match self {
            Self::Negate => word.checked_neg().ok_or(Fault::Overflow),
            Self::Abs => word.checked_abs().ok_or(Fault::Overflow),
            Self::Sign => Ok(word.signum()),
            Self::Not => Ok((word == 0).into()),
            Self::ToReal => Ok(from_real(word as f64)),
            Self::ToWhole if real.fract() != 0.0 => Err(Fault::Fractional(real)),
            Self::ToWhole => whole(real),
            Self::Floor => whole(real.floor()),
            Self::Ceil => whole(real.ceil()),
            Self::Round => whole(real.round()),
            Self::Sqrt => checked_real(real.sqrt()),
            Self::Exp => checked_real(libm::exp(real)),
            Self::Log | Self::Log2 | Self::Log10 if real == 0.0 => Err(Fault::NotReal),
            Self::Log => checked_real(libm::log(real)),
            Self::Sin => checked_real(libm::sin(real)),
            Self::Cos => checked_real(libm::cos(real)),
            Self::Tan => checked_real(libm::tan(real)),
            Self::Trunc => whole(real.trunc()),
            Self::Cbrt => checked_real(libm::cbrt(real)),
            Self::Log2 => checked_real(libm::log2(real)),
            Self::Log10 => checked_real(libm::log10(real)),
        }
    }
}

impl Binary {
    /// As [`Unary::reads_real`].
    pub(crate) fn reads_reals(self) -> bool {
        use Binary::*;
        match self {
            AddReal | SubtractReal | MultiplyReal | DivideReal | RemainderReal | PowerReal => true,
            TruncRemainderReal | ModuloReal | FloorDivideReal => true,
            Add | Subtract | Multiply | Divide | FloorDivide | CeilDivide | Remainder | Power
            | Min | Max | Compare(_) | TruncRemainder => false,
        }
    }

    /// Whether a right operand of zero is a fault.
    #[inline]
    pub fn divides(self) -> bool {
        use Binary::*;
        matches!(self, Divide | FloorDivide | CeilDivide | Remainder | DivideReal | RemainderReal)
            || matches!(self, TruncRemainder | TruncRemainderReal | ModuloReal | FloorDivideReal)
    }

    #[inline]
    pub fn apply(self, a: Word, b: Word) -> Result<Word, Fault> {
        if self.divides() && b == 0 {
            return Err(Fault::DivisionByZero);
        }
        let integer = |result: Option<i64>| result.ok_or(Fault::Overflow);
        let real = |op: fn(f64, f64) -> f64| checked_real(op(to_real(a), to_real(b)));
        // Rust's `/` and `%` round towards zero. These two say when that needs correcting.
        let inexact = || a.wrapping_rem(b) != 0;
        let negative = (a < 0) != (b < 0);
        match self {
            Self::Add => integer(a.checked_add(b)),
            Self::Subtract => integer(a.checked_sub(b)),
            Self::Multiply => integer(a.checked_mul(b)),
            Self::Divide => checked_real(a as f64 / b as f64),
            Self::FloorDivide => Ok(integer(a.checked_div(b))? - i64::from(inexact() && negative)),
            Self::CeilDivide => Ok(integer(a.checked_div(b))? + i64::from(inexact() && !negative)),
            Self::Remainder => Ok(a.wrapping_rem(b) + if inexact() && negative { b } else { 0 }),
            Self::Power => power(a, b),
            Self::AddReal => real(|x, y| x + y),
            Self::SubtractReal => real(|x, y| x - y),
            Self::MultiplyReal => real(|x, y| x * y),
            Self::DivideReal => real(|x, y| x / y),
            // This is not `fmod`, which would make 1 % 0.1 nearly 0.1.
            Self::RemainderReal => real(|x, y| x - y * (x / y).floor()),
            Self::PowerReal if a == 0 && b < 0 => Err(Fault::DivisionByZero),
            Self::PowerReal => real(libm::pow),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
            Self::Compare(compare) => Ok(compare.holds(a, b).into()),
            Self::TruncRemainder => Ok(a.wrapping_rem(b)),
            Self::TruncRemainderReal => real(libm::fmod),
            Self::ModuloReal => real(modulo),
            // The quotient is whole but for a rounding error.
            Self::FloorDivideReal => real(|x, y| ((x - modulo(x, y)) / y).round()),
        }
    }
}

impl Compare {
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
        }
    }

    /// The same relation, seen from the right operand.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::NotEqual => self,
        }
    }

    /// The relation that holds whenever this one does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

const INTEGER_RANGE: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;

/// Encodes a result, which must be a real number within the 64-bit integer range.
#[inline]
pub fn checked_real(real: f64) -> Result<Word, Fault> {
    match real {
        _ if INTEGER_RANGE.contains(&real) => Ok(from_real(real)),
        _ if real.is_nan() => Err(Fault::NotReal),
        _ => Err(Fault::Overflow),
    }
}

/// A real with no fraction as an integer, if it is in range.
fn whole(real: f64) -> Result<Word, Fault> {
    checked_real(real).map(|_| real as i64)
}

/// The exact remainder that has the divisor's sign.
fn modulo(dividend: f64, divisor: f64) -> f64 {
    let rest = libm::fmod(dividend, divisor);
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
}

fn power(base: i64, exponent: i64) -> Result<Word, Fault> {
    // Past an exponent of 64, every base but -1, 0 and 1 overflows. For those three, it matters
    // only whether the exponent is odd.
    let exponent = Fault::unless_negative(exponent)?;
    base.checked_pow(exponent.min(64 + exponent % 2) as u32).ok_or(Fault::Overflow)
}
