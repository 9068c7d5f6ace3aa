//! A plan as text: one step a line, with `c0`, `c1` and so on for its columns.

use std::fmt;

use foldhash::HashMap;

use super::Plan;
use super::loop_bound::LoopBound;
use super::step::{Control, Expr, Guard, ScalarSpan, Step};
use super::table::Table;
use super::value::{Bounded, ColumnId, StepArg};
use crate::bytecode::Listed;
use crate::rules::{Arg, Test};
use crate::word::Word;

impl Plan {
    /// How many steps there are, and how wide the widest lanes.
    pub fn summary(&self) -> String {
        let widest =
            self.lane_counts().filter(|&(_, count)| count > 0).map(|(lanes, _)| lanes.bytes());
        let bits = 8 * widest.max().unwrap_or(1);
        format!("{} steps on lanes of up to {bits} bits", self.steps.len())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut listing = Listing { plan: self, numbers: HashMap::default() };
        let mut depth = 0;
        for step in &self.steps {
            depth -= usize::from(matches!(step, Step::End));
            step.for_each_write(|column| listing.number(column));
            writeln!(f, "{:indent$}{}", "", listing.step(step), indent = 2 * depth)?;
            depth += usize::from(matches!(step, Step::Begin(_)));
        }
        Ok(())
    }
}

struct Listing<'a> {
    plan: &'a Plan,
    /// Columns are numbered afresh, in the order in which they appear.
    numbers: HashMap<ColumnId, usize>,
}

impl Listing<'_> {
    fn number(&mut self, column: ColumnId) {
        let next = self.numbers.len();
        self.numbers.entry(column).or_insert(next);
    }

    fn column(&self, column: ColumnId) -> String {
        format!("c{}", self.numbers[&column])
    }

    fn typed(&self, column: ColumnId) -> String {
        format!("{}: {}", self.column(column), self.plan.registers.of(column).lanes)
    }

    fn value(&self, value: Bounded) -> String {
        match value.arg {
            StepArg::Constant(word) if value.form.is_real() => Arg::Real(word).listed(),
            StepArg::Constant(word) => word.to_string(),
            StepArg::Column(column) => self.column(column),
        }
    }

    fn only_where(&self, live: StepArg) -> String {
        live.column().map(|live| format!(" where {}", self.column(live))).unwrap_or_default()
    }

    fn step(&self, step: &Step) -> String {
        match *step {
            Step::Set { into, ref expr, guard } => {
                let checked = |guard: Guard| format!(", checked{}", self.only_where(guard.live));
                let checked = guard.map(checked).unwrap_or_default();
                format!("{} = {}{checked}", self.typed(into), self.expr(expr))
            }
            Step::Require { value, min, guard, .. } => {
                format!("require {} >= {min}{}", self.value(value), self.only_where(guard.live))
            }
            Step::Begin(ref region) => match region.control {
                Control::When { live } => format!("when {}", self.column(live)),
                Control::Kept { live } => format!("keep {}", self.column(live)),
                Control::Repeat { turns } => format!("repeat {turns}"),
                Control::While { live, bound, .. } => {
                    format!("while {}, {bound}", self.column(live))
                }
            },
            Step::End => "end".into(),
            Step::Scalar(ref span) => self.scalar_span(span),
            Step::Output { index, value, table: None } => {
                format!("output {index} {}", self.value(value))
            }
            Step::Output { index, value, table: Some(ref table) } => {
                format!("output {index} {}", self.lookup(value, table))
            }
            Step::CountCapped(column) => format!("count capped {}", self.column(column)),
            Step::Pool(_) => unreachable!("a finished plan has no pools"),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let value = |value| self.value(value);
        match *expr {
            Expr::Copy(a) => value(a),
            Expr::Unary(op, a) => format!("{} {}", op.listed(), value(a)),
            Expr::Binary(op, a, b) => format!("{} {} {}", op.listed(), value(a), value(b)),
            Expr::Choose { condition, then, otherwise } => {
                format!("if {} then {} else {}", value(condition), value(then), value(otherwise))
            }
            Expr::AddIf { sum, value: tested, test } => {
                format!("add {} 1 if {}", value(sum), self.test(tested, test))
            }
            Expr::TestWhere { live, value: tested, test } => {
                format!("{} and {}", value(live), self.test(tested, test))
            }
            Expr::AddWhere { sum, live, value: amount } => {
                format!("add {} {}{}", value(sum), value(amount), self.only_where(live.arg))
            }
            Expr::Lookup(key, ref table) => self.lookup(key, table),
            Expr::Draw { packing, low } => {
                format!("draw {low}..={}", low + i64::from(packing.sides) - 1)
            }
            Expr::DrawSum { packing, plus } => {
                format!("draw {} of 0..={} plus {}", packing.dice, packing.sides - 1, value(plus))
            }
            Expr::DrawSingle { sides } => format!("draw 1..={}", value(sides)),
        }
    }

    fn test(&self, value: Bounded, Test { compare, against }: Test<Word>) -> String {
        format!("{} {} {against}", self.value(value), compare.symbol())
    }

    fn lookup(&self, key: Bounded, table: &Table) -> String {
        format!("lookup {} in a table of {}", self.value(key), table.entries.len())
    }

    fn scalar_span(&self, span: &ScalarSpan) -> String {
        let results: Vec<_> = span.results.iter().map(|&(_, column)| self.typed(column)).collect();
        let assigned = if results.is_empty() { String::new() } else { results.join(", ") + " = " };
        format!(
            "{assigned}{} instructions lane by lane{}",
            span.ops.len(),
            self.only_where(span.live)
        )
    }
}

impl fmt::Display for LoopBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.is_cap { "cap" } else { "bound" }, self.max_turns)
    }
}
