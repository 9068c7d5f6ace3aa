//! Merges pairs of steps on bytes that have a kernel together.
//!
//! A pass over a column takes as long as its loads and stores do, so two operators in one pass cost
//! little more than one. These pairs are most of what a pool of dice does besides drawing:
//!
//! ```text
//! t = at_least die 5            count = count + (die >= 5)
//! count = add count t
//!
//! t = equal die 6               live = live and die == 6
//! live = if live then t else 0
//!
//! t = if live then die else 0   sum = sum + (die if live)
//! sum = add sum t
//!
//! t = add rounds 1              rounds = rounds + live
//! rounds = if live then t else rounds
//!
//! t = draw 1..=20               die = draw 6..=25
//! die = add t 5
//! ```
//!
//! A count or a sum may have 16 bits.

use super::builder::Builder;
use super::step::{Expr, Step};
use super::value::{Bounded, StepArg};
use crate::arithmetic::Binary;
use crate::batch::lanes::LaneType::{I8, I16};
use crate::rules::Test;
use crate::word::Word;

/// The steps that are merged into later ones are left for `dead_code` to remove.
pub(super) fn fuse(builder: &mut Builder) {
    let mut reads = vec![0u32; builder.columns.len()];
    for step in &builder.steps {
        step.for_each_read(|column| reads[column.index()] += 1);
    }
    let mut fuser =
        Fuser { reads, written: vec![None; builder.columns.len()], regions: Vec::new() };
    for (at, step) in builder.steps.iter_mut().enumerate() {
        let write = |expr| Some(Write { at, region: fuser.regions.last().copied(), expr });
        if let Step::Set { into, expr, guard: None } = step {
            if let Some(fused) = fuser.fused(expr, builder.columns[into.index()]) {
                *expr = fused;
            }
            fuser.written[into.index()] = write(Some(expr.clone()));
        } else if let Step::Begin(_) = step {
            fuser.regions.push(at);
        } else if let Step::End = step {
            fuser.regions.pop();
        } else {
            step.for_each_write(|column| fuser.written[column.index()] = write(None));
        }
    }
}

struct Fuser {
    /// How many steps read each column.
    reads: Vec<u32>,
    /// The latest write so far to each column.
    written: Vec<Option<Write>>,
    /// The step that begins each open region.
    regions: Vec<usize>,
}

#[derive(Clone)]
struct Write {
    at: usize,
    /// The innermost one around the step.
    region: Option<usize>,
    /// The step's expression, if it cannot fail.
    expr: Option<Expr>,
}

impl Fuser {
    fn fused(&self, expr: &Expr, result: Bounded) -> Option<Expr> {
        if let Expr::Binary(Binary::Add, a, b) = *expr {
            self.sum(a, b, result).or_else(|| self.sum(b, a, result))
        } else if let Expr::Choose { condition: live, then, otherwise: Bounded::ZERO } = *expr {
            let (value, test) = self.test(then)?;
            Some(Expr::TestWhere { live, value, test })
        } else if let Expr::Choose { condition, then, otherwise } = *expr {
            self.change_where(condition, then, otherwise, result)
        } else {
            None
        }
    }

    /// For a choice between a number and that number plus some bytes.
    fn change_where(
        &self,
        live: Bounded,
        changed: Bounded,
        old: Bounded,
        result: Bounded,
    ) -> Option<Expr> {
        let (&Expr::Binary(Binary::Add, before, amount)
        | &Expr::AddWhere { sum: before, live: Bounded::ONE, value: amount }) =
            self.movable(changed)?
        else {
            return None;
        };
        let lanes = Bounded::common_lane_type(&[old, result]);
        if before.arg != old.arg || old.arg.column().is_none() || lanes > I16 {
            return None;
        }
        match (amount.known(), lanes) {
            (Some(1), I8) => Some(Expr::Binary(Binary::Add, old, live)),
            (Some(1), _) => Some(Expr::AddWhere { sum: old, live: Bounded::ONE, value: live }),
            (Some(-1), I8) => Some(Expr::Binary(Binary::Subtract, old, live)),
            _ => is_byte_column(amount).then_some(Expr::AddWhere { sum: old, live, value: amount }),
        }
    }

    fn sum(&self, sum: Bounded, amount: Bounded, result: Bounded) -> Option<Expr> {
        if let (Some(&Expr::Draw { packing, low }), Some(offset)) =
            (self.movable(sum), amount.known())
            && result.lane_type() == sum.lane_type()
            && result.lane_type() <= I16
        {
            return Some(Expr::Draw { packing, low: low + offset });
        }
        let lanes = Bounded::common_lane_type(&[sum, result]);
        if sum.arg.column().is_none() || !is_byte_column(amount) || lanes > I16 {
            return None;
        }
        if let Some((value, test)) = self.test(amount) {
            return Some(Expr::AddIf { sum, value, test });
        }
        if let Some(&Expr::Choose { condition, then, otherwise: Bounded::ZERO }) =
            self.movable(amount)
            && is_byte_column(then)
        {
            return Some(Expr::AddWhere { sum, live: condition, value: then });
        }
        // This saves widening the bytes in a pass of their own.
        (lanes == I16).then_some(Expr::AddWhere { sum, live: Bounded::ONE, value: amount })
    }

    /// The bytes that a condition compares with a constant, and that comparison.
    fn test(&self, condition: Bounded) -> Option<(Bounded, Test<Word>)> {
        let &Expr::Binary(Binary::Compare(compare), value, against) = self.movable(condition)?
        else {
            return None;
        };
        let StepArg::Constant(word) = against.arg else { return None };
        let is_on_bytes = is_byte_column(value) && against.lane_type() == I8;
        is_on_bytes.then_some((value, Test { compare, against: word }))
    }

    /// The expression of a column, if it may as well be computed now, by its only reader.
    fn movable(&self, value: Bounded) -> Option<&Expr> {
        let column = value.arg.column().filter(|column| self.reads[column.index()] == 1)?;
        let Write { at, region, expr: Some(expr) } = self.written[column.index()].as_ref()? else {
            return None;
        };
        let is_unchanged = |operand: Bounded| {
            let written =
                operand.arg.column().and_then(|column| self.written[column.index()].as_ref());
            written.is_none_or(|write| write.at < *at)
        };
        let is_movable =
            region.as_ref() == self.regions.last() && expr.operands().all(is_unchanged);
        // A sink is a copy of the column that was computed for it.
        if let (&Expr::Copy(original), true) = (expr, is_movable) {
            return self.movable(original);
        }
        is_movable.then_some(expr)
    }
}

fn is_byte_column(value: Bounded) -> bool {
    value.arg.column().is_some() && value.lane_type() == I8
}
