//! Operators on columns. Each returns whether some lane, live or not, may have failed.

use super::Input;
use crate::Fault;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::batch::lanes::{BLOCK, Column, Lane, Lanes, SimdLevel};
use crate::word::{Word, from_real, to_real};

pub(super) fn unary<L: Lane>(
    simd: SimdLevel,
    op: Unary,
    a: &Column<L>,
    out: &mut Column<L>,
    may_fail: bool,
) -> bool {
    macro_rules! map {
        (|$a:ident| $result:expr) => {
            simd.each(move |i| {
                let $a = a[i];
                out[i] = $result;
            })
        };
    }
    let real = |lane: L| to_real(lane.word());
    let wide = size_of::<L>() == size_of::<Word>();
    match op {
        _ if may_fail => return lane_by_lane(out, |i| op.apply(a[i].word())),
        Unary::Negate => map!(|a| a.neg()),
        Unary::Abs => map!(|a| a.max(a.neg())),
        Unary::Sign => map!(|a| a.min(L::ONE).max(L::ONE.neg())),
        Unary::Not => map!(|a| (a == L::ZERO).into()),
        Unary::ToReal if wide => map!(|a| L::wrap(from_real(a.word() as f64))),
        Unary::Floor if wide => map!(|a| L::wrap(real(a).floor() as i64)),
        Unary::Ceil if wide => map!(|a| L::wrap(real(a).ceil() as i64)),
        Unary::Round if wide => map!(|a| L::wrap(real(a).round() as i64)),
        Unary::Sqrt if wide => map!(|a| L::wrap(from_real(real(a).sqrt()))),
        _ => return lane_by_lane(out, |i| op.apply(a[i].word())),
    }
    false
}

pub(super) fn binary<L: Lane>(
    simd: SimdLevel,
    op: Binary,
    a: &Column<L>,
    b: Input<'_, L>,
    out: &mut Column<L>,
    may_fail: bool,
) -> bool {
    macro_rules! map {
        (|$a:ident, $b:ident| $result:expr) => {
            with_lanes!(b = b => simd.each(move |i| {
                let ($a, $b) = (a[i], b.at(i));
                out[i] = $result;
            }))
        };
    }
    macro_rules! map_real {
        ($op:tt) => {
            map!(|a, b| L::wrap(from_real(to_real(a.word()) $op to_real(b.word()))))
        };
    }
    let wide = size_of::<L>() == size_of::<Word>();
    let shift = match b {
        Input::Constant(b) if b > L::ZERO && b.word().count_ones() == 1 => Some(b.word().ilog2()),
        _ => None,
    };
    // In narrow lanes nothing can overflow, so only a divisor of zero can fail.
    match (op, shift) {
        _ if may_fail && (wide || !op.divides()) => {
            return lane_by_lane(out, |i| op.apply(a[i].word(), b.at(i).word()));
        }
        (Binary::Add, _) => map!(|a, b| a.add(b)),
        (Binary::Subtract, _) => map!(|a, b| a.sub(b)),
        (Binary::Multiply, _) => map!(|a, b| a.mul(b)),
        (Binary::FloorDivide, Some(shift)) => simd.each(move |i| out[i] = a[i] >> shift),
        (Binary::FloorDivide, None) => map!(|a, b| a.floor_div(b)),
        (Binary::CeilDivide, _) if !wide => map!(|a, b| a.neg().floor_div(b).neg()),
        (Binary::Remainder, _) if !wide => map!(|a, b| a.sub(a.floor_div(b).mul(b))),
        (Binary::Min, _) => map!(|a, b| a.min(b)),
        (Binary::Max, _) => map!(|a, b| a.max(b)),
        (Binary::Compare(Compare::Equal), _) => map!(|a, b| (a == b).into()),
        (Binary::Compare(Compare::NotEqual), _) => map!(|a, b| (a != b).into()),
        (Binary::Compare(Compare::Less), _) => map!(|a, b| (a < b).into()),
        (Binary::Compare(Compare::AtMost), _) => map!(|a, b| (a <= b).into()),
        (Binary::Compare(Compare::Greater), _) => map!(|a, b| (a > b).into()),
        (Binary::Compare(Compare::AtLeast), _) => map!(|a, b| (a >= b).into()),
        (Binary::Divide, _) if wide => {
            map!(|a, b| L::wrap(from_real(a.word() as f64 / b.word() as f64)))
        }
        (Binary::AddReal, _) if wide => map_real!(+),
        (Binary::SubtractReal, _) if wide => map_real!(-),
        (Binary::MultiplyReal, _) if wide => map_real!(*),
        (Binary::DivideReal, _) if wide => map_real!(/),
        _ => return lane_by_lane(out, |i| op.apply(a[i].word(), b.at(i).word())),
    }
    may_fail
}

pub(super) fn choose<L: Lane>(
    simd: SimdLevel,
    condition: &Column<L>,
    then: Input<'_, L>,
    otherwise: Input<'_, L>,
    out: &mut Column<L>,
) {
    with_lanes!(then = then => with_lanes!(otherwise = otherwise => simd.each(move |i| {
        out[i] = blend(L::mask(condition[i] != L::ZERO), then.at(i), otherwise.at(i));
    })));
}

#[inline(always)]
pub(super) fn blend<L: Lane>(mask: L, then: L, otherwise: L) -> L {
    (mask & then) | (!mask & otherwise)
}

fn lane_by_lane<L: Lane>(
    out: &mut Column<L>,
    apply: impl Fn(usize) -> Result<Word, Fault>,
) -> bool {
    let mut failed = false;
    for lane in 0..BLOCK {
        let result = apply(lane);
        failed |= result.is_err();
        out[lane] = L::wrap(result.unwrap_or(0));
    }
    failed
}
