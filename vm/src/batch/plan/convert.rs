//! Gives each column a lane type, and converts the operands that a kernel wants in another.
//!
//! Each step works in the narrowest lanes that its own numbers allow. In `d6*100 > 300`, the die is
//! drawn in bytes, widened for the product, and compared to give bytes again:
//!
//! ```text
//! c0: i8 = draw 1..=6
//! c1: i16 = c0
//! c2: i16 = multiply c1 100
//! c3: i8 = greater c2 300
//! ```

use foldhash::HashMap;

use super::builder::Builder;
use super::kernel::KernelSpec;
use super::step::{Control, Expr, Step};
use super::value::{Bounded, ColumnId, StepArg};
use crate::batch::lanes::LaneType;

/// Returns the lane type of each column.
pub(super) fn convert(builder: &mut Builder) -> Vec<LaneType> {
    let steps = std::mem::take(&mut builder.steps);
    let mut converter = Converter {
        lanes: builder.columns.iter().map(|column| column.lane_type()).collect(),
        is_variable: vec![false; builder.columns.len()],
        builder,
        copies: vec![HashMap::default()],
    };
    for mut step in steps {
        converter.convert_operands(&mut step);
        converter.builder.steps.push(step);
    }
    let lanes = converter.lanes;
    remove_copies(&mut builder.steps, &lanes);
    lanes
}

struct Converter<'a> {
    builder: &'a mut Builder,
    lanes: Vec<LaneType>,
    is_variable: Vec<bool>,
    /// The conversions so far, for the whole plan and for each open region.
    copies: Vec<HashMap<(ColumnId, LaneType), ColumnId>>,
}

impl Converter<'_> {
    fn convert_operands(&mut self, step: &mut Step) {
        match step {
            Step::Set { into, expr: Expr::Copy(value), .. } => {
                self.is_variable[into.index()] = true;
                self.prepare_copy(value, self.lanes[into.index()]);
            }
            Step::Set { into, expr, guard } => {
                let kernel =
                    KernelSpec::of(expr, self.builder.columns[into.index()], guard.is_some());
                self.lanes[into.index()] = kernel.result;
                match expr {
                    Expr::Unary(_, a) => self.want_column(a, kernel.operands),
                    Expr::Binary(_, a, b) => {
                        self.want_column(a, kernel.operands);
                        self.want(&mut b.arg, kernel.operands);
                    }
                    Expr::Choose { condition, then, otherwise } => {
                        self.want_column(condition, LaneType::I8);
                        self.want(&mut then.arg, kernel.operands);
                        self.want(&mut otherwise.arg, kernel.operands);
                    }
                    Expr::AddIf { sum: a, value, .. } | Expr::TestWhere { live: a, value, .. } => {
                        self.want_column(a, kernel.operands);
                        self.want_column(value, LaneType::I8);
                    }
                    Expr::AddWhere { sum, live, value } => {
                        self.want_column(sum, kernel.operands);
                        self.want(&mut live.arg, LaneType::I8);
                        self.want_column(value, LaneType::I8);
                    }
                    Expr::Lookup(a, _)
                    | Expr::DrawSum { plus: a, .. }
                    | Expr::DrawSingle { sides: a } => self.want(&mut a.arg, kernel.operands),
                    Expr::Copy(_) | Expr::Draw { .. } => {}
                }
                guard.iter_mut().for_each(|guard| self.want(&mut guard.live, LaneType::I8));
            }
            Step::Require { value, min, guard, .. } => {
                let magnitude = value.range.magnitude().max(min.unsigned_abs());
                self.want_column(value, LaneType::holding(magnitude));
                self.want(&mut guard.live, LaneType::I8);
            }
            Step::Output { value, .. } => self.want_column(value, value.lane_type()),
            Step::Begin(region) => {
                if let Control::When { live } | Control::Kept { live } = &mut region.control {
                    *live = self.converted(*live, LaneType::I8);
                }
                self.copies.push(HashMap::default());
            }
            Step::End => drop(self.copies.pop()),
            Step::Scalar(_) | Step::CountCapped(_) | Step::Pool(_) => {}
        }
    }

    fn want(&mut self, operand: &mut StepArg, lanes: LaneType) {
        if let StepArg::Column(column) = operand {
            *column = self.converted(*column, lanes);
        }
    }

    /// For the operands that are so seldom constant that they have no loop for it.
    fn want_column(&mut self, operand: &mut Bounded, lanes: LaneType) {
        operand.arg = StepArg::Column(match operand.arg {
            StepArg::Column(column) => self.converted(column, lanes),
            StepArg::Constant(_) => self.copy(*operand, lanes),
        });
    }

    /// Only crafted code reads a real as a small integer, or the reverse. No kernel is built for that,
    /// so it goes by way of words.
    fn prepare_copy(&mut self, value: &mut Bounded, lanes: LaneType) {
        let Some(column) = value.arg.column() else { return };
        let ends = [self.lanes[column.index()], lanes];
        if ends.contains(&LaneType::F64) && ends.iter().any(|&end| end < LaneType::I64) {
            value.arg = StepArg::Column(self.copy(*value, LaneType::I64));
        }
    }

    fn copy(&mut self, mut value: Bounded, lanes: LaneType) -> ColumnId {
        self.prepare_copy(&mut value, lanes);
        let (copy, column) = self.builder.new_column(value.range, value.form);
        self.builder.assign(column, value);
        self.lanes.push(lanes);
        copy
    }

    fn converted(&mut self, column: ColumnId, lanes: LaneType) -> ColumnId {
        if self.lanes[column.index()] == lanes {
            return column;
        }
        if let Some(&copy) = self.copies.iter().find_map(|copies| copies.get(&(column, lanes))) {
            return copy;
        }
        let copy = self.copy(self.builder.columns[column.index()], lanes);
        // A variable may have changed by the time that it is wanted again.
        if !self.is_variable[column.index()] {
            let innermost = self.copies.last_mut().expect("the whole plan has a map");
            innermost.insert((column, lanes), copy);
        }
        copy
    }
}

/// Makes a step write straight to the column that its result is only copied to.
fn remove_copies(steps: &mut Vec<Step>, lanes: &[LaneType]) {
    let (mut reads, mut writes) = (vec![0u32; lanes.len()], vec![0u32; lanes.len()]);
    for step in steps.iter() {
        step.for_each_read(|column| reads[column.index()] += 1);
        step.for_each_write(|column| writes[column.index()] += 1);
    }
    // For each column, the latest step that wrote it, and the latest that read or wrote it.
    let (mut written_at, mut touched_at) = (vec![0; lanes.len()], vec![0; lanes.len()]);
    let mut latest_bracket = 0;
    let mut kept: Vec<Step> = Vec::with_capacity(steps.len());
    for step in steps.drain(..) {
        if let Step::Set {
            into, expr: Expr::Copy(Bounded { arg: StepArg::Column(from), .. }), ..
        } = step
            && lanes[from.index()] == lanes[into.index()]
            && (reads[from.index()], writes[from.index()]) == (1, 1)
            && written_at[from.index()] >= touched_at[into.index()].max(latest_bracket)
            && let Step::Set { into: result, guard: None, .. } = &mut kept[written_at[from.index()]]
        {
            *result = into;
            written_at[into.index()] = written_at[from.index()];
            touched_at[into.index()] = written_at[from.index()];
            continue;
        }
        let at = kept.len();
        if let Step::Begin(_) | Step::End = step {
            latest_bracket = at;
        }
        step.for_each_read(|column| touched_at[column.index()] = at);
        step.for_each_write(|column| {
            (written_at[column.index()], touched_at[column.index()]) = (at, at)
        });
        kept.push(step);
    }
    *steps = kept;
}
