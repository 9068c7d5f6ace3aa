//! Operators on columns.
//!
//! The common ones have loops that vectorise. The rest, and nearly all that may fail, call the
//! scalar operator lane by lane. [`unary`] and [`binary`] return whether some lane, live or idle,
//! may have failed.
//!
//! Reals need 64-bit lanes. The `if wide` tests are constants, so the optimiser leaves the loops
//! for reals out of the narrow lanes' code.

use super::columns::{ArgLanes, with_lanes};
use super::mask::blend;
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
        Unary::ToReal
        | Unary::Floor
        | Unary::Ceil
        | Unary::Round
        | Unary::Sqrt
        | Unary::ToWhole
        | Unary::Exp
        | Unary::Log
        | Unary::Sin
        | Unary::Cos
        | Unary::Tan => return lane_by_lane(out, |i| op.apply(a[i].word())),
    }
    false
}

pub(super) fn binary<L: Lane>(
    simd: SimdLevel,
    op: Binary,
    a: &Column<L>,
    b: ArgLanes<'_, L>,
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
    // Dividing by a constant power of two is a shift.
    let shift = match b {
        ArgLanes::Constant(b) if b > L::ZERO && b.word().count_ones() == 1 => {
            Some(b.word().ilog2())
        }
        ArgLanes::Constant(_) | ArgLanes::Column(_) => None,
    };
    // In narrow lanes, a division can fail only on a divisor of zero. It takes its fast loop even
    // so, and the caller looks for the zeros.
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
    then: ArgLanes<'_, L>,
    otherwise: ArgLanes<'_, L>,
    out: &mut Column<L>,
) {
    with_lanes!(then = then => with_lanes!(otherwise = otherwise => simd.each(move |i| {
        out[i] = blend(L::mask(condition[i] != L::ZERO), then.at(i), otherwise.at(i));
    })));
}

/// Returns whether any lane failed.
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
