//! Ties each expression of a plan to the kernel that computes it.
//!
//! A step on a few dozen lanes takes less time than choosing its kernel would. So that choice, by
//! operator, lane types and constants, is made once, and leaves a closure that holds its registers.
//! The planner has chosen the lane types, in `plan::kernel`, from those that have a loop here.

use std::sync::Arc;

use super::arithmetic::{Divisible, FAILED, LaneTest, low_bits};
use super::registers::{Banked, Banks, Input, Typed};
use super::{Workspace, lookup};
use crate::Fault;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::batch::lanes::LaneType::{F64, I8, I16, I32, I64};
use crate::batch::lanes::{Lane, LaneType, with_lane};
use crate::batch::plan::{Bounded, ColumnId, Expr, Plan, StepArg, Table, shift_for};
use crate::batch::simd::Splat;
use crate::word::Word;

/// Computes one column.
pub(super) type Kernel = Box<dyn Fn(&mut Workspace) + Send>;

/// The lanes of a [`StepArg`].
#[derive(Clone, Copy)]
pub(super) enum Operand<C, L> {
    Column(C),
    Constant(Splat<L>),
}

/// Evaluates `$body` with `$name` bound to the column or to the constant. Each case is compiled to
/// a loop of its own, so a constant never has to become a column.
macro_rules! with_operand {
    ($name:ident = $operand:expr => $body:expr) => {
        match $operand {
            $crate::batch::run::link::Operand::Column($name) => $body,
            $crate::batch::run::link::Operand::Constant($name) => $body,
        }
    };
}
pub(super) use with_operand;

/// Makes the kernel that writes one column.
#[derive(Clone, Copy)]
pub(super) struct Linker<'a> {
    pub plan: &'a Plan,
    pub into: ColumnId,
}

impl Linker<'_> {
    pub fn link(self, expr: &Expr, may_fail: bool) -> Kernel {
        let result = self.plan.registers.of(self.into).lanes;
        // The kernels of `unary` and `binary` do not notice an overflow of 64 bits.
        let is_checked = may_fail && result == I64;
        match *expr {
            Expr::Copy(a) => self.copy(a, result),
            Expr::Unary(Unary::Floor, a) if result == I64 => {
                self.map(self.column(a), |word| Unary::Floor.apply(word).unwrap_or(FAILED))
            }
            Expr::Unary(op, a) => {
                let kernel = if is_checked { None } else { self.unary(op, a) };
                kernel
                    .unwrap_or_else(|| self.lane_by_lane(a, Bounded::ZERO, move |a, _| op.apply(a)))
            }
            Expr::Binary(op, a, b) => {
                let kernel =
                    if is_checked { self.checked(op, a, b) } else { self.binary(op, a, b) };
                kernel.unwrap_or_else(|| self.lane_by_lane(a, b, move |a, b| op.apply(a, b)))
            }
            Expr::Choose { condition, then, otherwise } => {
                with_lane!(L = result => self.choose::<L>(condition, then, otherwise))
            }
            Expr::AddIf { sum, value, test } => with_lane!(L = result, in [I8 I16] => {
                let test = LaneTest::new(test);
                let inputs = (self.column::<L>(sum), self.column(value));
                self.map(inputs, move |(sum, value)| sum.add(test.passes(value).into()))
            }),
            Expr::TestWhere { live, value, test } => {
                let test = LaneTest::new(test);
                let inputs = (self.column::<i8>(live), self.column(value));
                self.map(inputs, move |(live, value)| live & i8::from(test.passes(value)))
            }
            // In every lane, this is only an addition of bytes to a wider sum.
            Expr::AddWhere { sum, live: Bounded::ONE, value } => {
                let inputs = (self.column::<i16>(sum), self.column::<i8>(value));
                self.map(inputs, |(sum, value)| sum.add(value.into()))
            }
            Expr::AddWhere { sum, live, value } => {
                with_lane!(L = result, in [I8 I16] => self.add_where::<L>(sum, live, value))
            }
            Expr::Lookup(key, ref table) => self.lookup(key, table.clone(), result),
            Expr::Draw { packing, low } => with_lane!(L = result, in [I8 I16] => {
                self.kernel(move |Workspace { pass, registers, generator }, out| {
                    generator.fill(*pass, registers.lanes_mut(out), packing, L::from_word(low))
                })
            }),
            Expr::DrawSum { packing, plus } => with_lane!(L = result, in [I8 I16] => {
                let plus = self.operand::<L>(plus);
                self.kernel(move |Workspace { pass, registers, generator }, out| {
                    registers.write(out, |out, registers| {
                        generator.add_words(*pass, out, packing, plus.read(registers))
                    })
                })
            }),
            Expr::DrawSingle { sides } => with_lane!(L = result, in [I16 I32 I64] => {
                let sides = self.operand::<L>(sides);
                self.kernel(move |Workspace { pass, registers, generator }, out| {
                    registers.write(out, |out, registers| {
                        generator.fill_singly(*pass, out, sides.read(registers))
                    })
                })
            }),
        }
    }

    fn choose<L: Banked>(self, condition: Bounded, then: Bounded, otherwise: Bounded) -> Kernel {
        let condition = self.column::<i8>(condition);
        with_operand!(then = self.operand::<L>(then) => {
            with_operand!(otherwise = self.operand::<L>(otherwise) => self.map(
                (condition, then, otherwise),
                // Unless the closure is inlined early, three bytes are passed to it as one integer,
                // and the loop then spends its time taking that apart.
                #[inline(always)]
                |(condition, then, otherwise)| if condition != 0 { then } else { otherwise },
            ))
        })
    }

    fn add_where<L: Banked + From<i8>>(
        self,
        sum: Bounded,
        live: Bounded,
        value: Bounded,
    ) -> Kernel {
        self.map(
            (self.column::<L>(sum), self.column::<i8>(live), self.column::<i8>(value)),
            // Negating turns a 1 into all ones. The closure is inlined as that of `choose` is.
            #[inline(always)]
            |(sum, live, value)| sum.add(L::from(value & live.neg())),
        )
    }

    fn lookup(self, key: Bounded, table: Arc<Table>, result: LaneType) -> Kernel {
        if (self.lanes_of(key), result) == (I8, I8) {
            let keys = self.column(key);
            return self.kernel(move |Workspace { pass, registers, .. }, out| {
                registers.write(out, |out, registers| {
                    lookup::lookup_bytes(*pass, out, keys.read(registers), &table)
                })
            });
        }
        if self.lanes_of(key) == I8 {
            return with_lane!(L = result, in [I16 I32 I64 F64] => {
                let (keys, table) = (self.column(key), lookup::ByByte::<L>::new(&table));
                self.kernel(move |Workspace { pass, registers, .. }, out| {
                    registers.write(out, |out, registers| table.lookup(*pass, out, keys.read(registers)))
                })
            });
        }
        with_lane!(L = result => with_lane!(K = self.lanes_of(key), in [I16 I32] => {
            let keys = self.column::<K>(key);
            self.kernel::<L>(move |Workspace { pass, registers, .. }, out| {
                registers.write(out, |out, registers| {
                    lookup::lookup(*pass, out, keys.read(registers), &table)
                })
            })
        }))
    }

    fn copy(self, a: Bounded, result: LaneType) -> Kernel {
        let StepArg::Constant(word) = a.arg else { return self.convert(a, result) };
        with_lane!(L = result => self.kernel::<L>(move |Workspace { pass, registers, .. }, out| {
            registers.lanes_mut(out)[..pass.padded_len()].fill(L::from_word(word))
        }))
    }

    fn convert(self, a: Bounded, result: LaneType) -> Kernel {
        match (self.lanes_of(a), result) {
            (F64, F64) => self.map(self.column(a), |real: f64| real),
            (I64, F64) => self.map(self.column(a), f64::from_word),
            (F64, I64) => self.map(self.column(a), f64::word),
            // Between reals and narrow integers, the planner goes by way of words.
            (lanes, _) => with_lane!(L = result, in [I8 I16 I32 I64] => {
                with_lane!(A = lanes, in [I8 I16 I32 I64] => self.map(self.column(a), |a: A| a as L))
            }),
        }
    }

    /// `None` if the operator has no vector loop for its lanes.
    fn unary(self, op: Unary, a: Bounded) -> Option<Kernel> {
        use Unary::*;
        Some(match (op, self.lanes_of(a)) {
            (Negate, lanes) => with_lane!(L = lanes => self.map(self.column(a), L::neg)),
            (Abs, lanes) => {
                with_lane!(L = lanes => self.map(self.column(a), |a: L| a.greater(a.neg())))
            }
            (ToReal, lanes) => with_lane!(L = lanes, in [I8 I16 I32 I64] => {
                self.map(self.column(a), |a: L| a as f64)
            }),
            (Floor, F64) => self.map(self.column(a), |a: f64| low_bits(a.floor())),
            (Ceil, F64) => self.map(self.column(a), |a: f64| low_bits(a.ceil())),
            (Round, F64) => self.map(self.column(a), |a: f64| low_bits(a.round())),
            (Trunc, F64) => self.map(self.column(a), |a: f64| low_bits(a.trunc())),
            (Trunc | Cbrt | Log2 | Log10, _) => return None,
            (Sqrt, _) => self.map(self.column(a), f64::sqrt),
            (Floor | Ceil | Round | Sign | Not | ToWhole | Exp | Log | Sin | Cos | Tan, _) => {
                return None;
            }
        })
    }

    /// Likewise.
    fn binary(self, op: Binary, a: Bounded, b: Bounded) -> Option<Kernel> {
        use Binary::*;
        let lanes = self.lanes_of(a);
        Some(match (op, shift_for(b)) {
            (Add | AddReal, _) => with_lane!(L = lanes => self.zip(a, b, L::add)),
            (Subtract | SubtractReal, _) => with_lane!(L = lanes => self.zip(a, b, L::sub)),
            (Multiply | MultiplyReal, _) => with_lane!(L = lanes => self.zip(a, b, L::mul)),
            (Min, _) => with_lane!(L = lanes => self.zip(a, b, L::lesser)),
            (Max, _) => with_lane!(L = lanes => self.zip(a, b, L::greater)),
            (Compare(compare), _) => with_lane!(L = lanes => self.compare::<L>(a, compare, b)),
            (DivideReal, _) => self.zip(a, b, |a: f64, b| a / b),
            (FloorDivide, Some(bits)) => with_lane!(L = lanes, in [I8 I16 I32 I64] => {
                self.map(self.column(a), move |a: L| a >> bits)
            }),
            (FloorDivide | CeilDivide | Remainder, _) if lanes == I16 => {
                self.divide::<i16>(op, a, b)
            }
            (FloorDivide | CeilDivide | Remainder, _) if lanes == I32 => {
                self.divide::<i32>(op, a, b)
            }
            (TruncRemainder | TruncRemainderReal | ModuloReal | FloorDivideReal, _) => return None,
            (
                Divide | FloorDivide | CeilDivide | Remainder | Power | RemainderReal | PowerReal,
                _,
            ) => {
                return None;
            }
        })
    }

    /// A variable that a loop doubles has no bound, so its arithmetic has to be checked at each turn.
    /// `None` for an operator that is too rare there to have a loop of its own.
    fn checked(self, op: Binary, a: Bounded, b: Bounded) -> Option<Kernel> {
        // A sum has overflowed if its sign differs from that of both operands. That test vectorises,
        // and `checked_add` does not.
        let unless_negative = |signs: Word, result: Word| if signs < 0 { FAILED } else { result };
        if op == Binary::Add {
            Some(self.zip(a, b, move |a: Word, b| {
                let sum = a.wrapping_add(b);
                unless_negative((a ^ sum) & (b ^ sum), sum)
            }))
        } else if op == Binary::Subtract {
            Some(self.zip(a, b, move |a: Word, b| {
                let difference = a.wrapping_sub(b);
                unless_negative((a ^ b) & (a ^ difference), difference)
            }))
        } else {
            let multiply = |a: Word, b| a.checked_mul(b).unwrap_or(FAILED);
            (op == Binary::Multiply).then(|| self.zip(a, b, multiply))
        }
    }

    fn compare<L: Banked>(self, a: Bounded, compare: Compare, b: Bounded) -> Kernel {
        // Each loop serves a relation and its opposite, which halves the code.
        let flip =
            i8::from(matches!(compare, Compare::NotEqual | Compare::AtMost | Compare::AtLeast));
        match compare {
            Compare::Equal | Compare::NotEqual => {
                self.zip(a, b, move |a: L, b| i8::from(a == b) ^ flip)
            }
            Compare::Greater | Compare::AtMost => {
                self.zip(a, b, move |a: L, b| i8::from(a > b) ^ flip)
            }
            Compare::Less | Compare::AtLeast => {
                self.zip(a, b, move |a: L, b| i8::from(a < b) ^ flip)
            }
        }
    }

    fn divide<L: Divisible + Banked>(self, op: Binary, a: Bounded, b: Bounded) -> Kernel {
        if op == Binary::FloorDivide {
            self.zip(a, b, L::floor_div)
        } else if op == Binary::CeilDivide {
            self.zip(a, b, |a: L, b| a.neg().floor_div(b).neg())
        } else {
            self.zip(a, b, |a: L, b| a.sub(a.floor_div(b).mul(b)))
        }
    }

    /// Calls the scalar operator on each lane. The operands and the result are words.
    fn lane_by_lane(
        self,
        a: Bounded,
        b: Bounded,
        apply: impl Fn(Word, Word) -> Result<Word, Fault> + Send + 'static,
    ) -> Kernel {
        let (a, b) = (self.column(a), self.operand(b));
        self.kernel(move |Workspace { pass, registers, .. }, out| {
            registers.write(out, |out, registers| {
                let (a, b) = (a.read(registers), b.read(registers));
                for (lane, out) in out[..pass.len].iter_mut().enumerate() {
                    *out = apply(a[lane], b.at(lane)).unwrap_or(FAILED);
                }
            })
        })
    }

    /// A function of a column and of a column or a constant, in a loop that vectorises.
    fn zip<L: Banked, R: Banked>(
        self,
        a: Bounded,
        b: Bounded,
        function: impl Fn(L, L) -> R + Copy + Send + 'static,
    ) -> Kernel {
        with_operand!(b = self.operand(b) => {
            self.map((self.column(a), b), move |(a, b)| function(a, b))
        })
    }

    /// A function of any inputs, likewise.
    fn map<I: Input, R: Banked>(
        self,
        inputs: I,
        function: impl Fn(I::Item) -> R + Copy + Send + 'static,
    ) -> Kernel {
        self.kernel(move |Workspace { pass, registers, .. }, out| {
            registers.write(out, |out, registers| pass.map(out, inputs.source(registers), function))
        })
    }

    /// A kernel that is told its result's register.
    fn kernel<R: Banked>(self, run: impl Fn(&mut Workspace, Typed<R>) + Send + 'static) -> Kernel {
        let out = self.plan.registers.of(self.into).into();
        Box::new(move |workspace| run(workspace, out))
    }

    fn lanes_of(self, value: Bounded) -> LaneType {
        self.plan.registers.of(value.column()).lanes
    }

    /// An operand that the planner has made a column.
    fn column<L>(self, value: Bounded) -> Typed<L> {
        self.plan.registers.of(value.column()).into()
    }

    fn operand<L: Lane>(self, value: Bounded) -> Operand<Typed<L>, L> {
        match value.arg {
            StepArg::Constant(word) => Operand::Constant(Splat(L::from_word(word))),
            StepArg::Column(_) => Operand::Column(self.column(value)),
        }
    }
}

impl<L: Banked> Operand<Typed<L>, L> {
    #[inline(always)]
    fn read(self, registers: &Banks) -> Operand<&[L], L> {
        match self {
            Self::Column(register) => Operand::Column(register.read(registers)),
            Self::Constant(constant) => Operand::Constant(constant),
        }
    }
}

impl<L: Copy> Operand<&[L], L> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> L {
        match self {
            Self::Column(column) => column[lane],
            Self::Constant(Splat(constant)) => constant,
        }
    }
}
