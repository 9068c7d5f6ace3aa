//! A line in plain words for each step of a roll.

use dicevm_compiler::ir::{Arg, Binary, Modifier, Query, Unary};
use dicevm_compiler::text::one_line;
use dicevm_vm::{History, Moment, Op};

use crate::Value;
use crate::program::Unit;

pub(super) struct Tracer<'a, 't> {
    unit: &'a Unit,
    line: &'t mut dyn FnMut(&str),
    /// The VM's stack, with each word's kind.
    stack: Vec<Value>,
    /// For each open repeat, the turns done and the turns in all.
    repeats: Vec<(i64, i64)>,
}

impl<'a, 't> Tracer<'a, 't> {
    pub fn new(unit: &'a Unit, line: &'t mut dyn FnMut(&str)) -> Self {
        Self { unit, line, stack: Vec::new(), repeats: Vec::new() }
    }

    pub fn step(&mut self, moment: &Moment<'_, History>) {
        let (op, site) =
            (&self.unit.compiled.program.ops()[moment.at], self.unit.compiled.sites[moment.at]);
        let popped = self.stack.split_off(self.stack.len() - op.stack_effect().pops);
        self.stack
            .extend(moment.stack[self.stack.len()..].iter().map(|&word| site.kind.value(word)));
        let depth = self.repeats.len();
        let Some(step) = self.describe(op, &popped, moment) else { return };
        let shown = &self.stack[self.stack.len().saturating_sub(8)..];
        let stack: String = shown.iter().map(|value| format!(" {value}")).collect();
        let step =
            format!("{:indent$}{step}", "", indent = 2 * depth.min(self.repeats.len()).min(8));
        let cut = if shown.len() < self.stack.len() { " …" } else { "" };
        (self.line)(
            if stack.is_empty() { step } else { format!("{step:<44} stack:{cut}{stack}") }.as_str(),
        );
    }

    pub fn finish(self, totals: &[Value]) {
        (self.line)(&format!(
            "results: {}",
            totals.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
        ));
    }

    fn describe(
        &mut self,
        op: &Op,
        popped: &[Value],
        moment: &Moment<'_, History>,
    ) -> Option<String> {
        let source = self.unit.compiled.sites[moment.at].span.text(&self.unit.source);
        let source = one_line(&source.chars().take(40).collect::<String>());
        let top = self.stack.last().map(Value::to_string).unwrap_or_default();
        let tray = || {
            let dice = super::log::dice(moment.tray).into_iter().map(|die| {
                die.flags().iter().fold(die.value.to_string(), |text, flag| text + flag.symbol())
            });
            format!("[{}]", dice.collect::<Vec<_>>().join(", "))
        };
        Some(match (op, popped) {
            (Op::Push(Arg::Local(_)) | Op::Input(_), _) => format!("{source} is {top}"),
            (Op::Push(_), _) => format!("push {top}"),
            (Op::Store(_), [value]) => format!("remember {value}"),
            (Op::Output(_), [value]) => format!("output {value}"),
            (Op::OutputList(_), _) => format!("output {}", tray()),
            (
                Op::Unary(Unary::ToReal | Unary::ToWhole) | Op::Else | Op::EndIf | Op::Rounds(_),
                _,
            ) => return None,
            (Op::Unary(op), [value]) => {
                format!("{}({value}) = {top}", format!("{op:?}").to_lowercase())
            }
            (Op::Binary(op), [a, b]) => format!("{} = {top}", operation(*op, a, b)),
            (Op::Offset(by), [a]) => {
                format!("{a} {} {} = {top}", if *by < 0 { '-' } else { '+' }, by.unsigned_abs())
            }
            (Op::If, [condition]) => format!("branch on {condition}"),
            (Op::Repeat(_), [turns]) => {
                self.repeats
                    .extend(turns.as_i64().filter(|&turns| turns > 0).map(|turns| (0, turns)));
                format!("repeat {turns} times")
            }
            (Op::EndRepeat, [entry]) => {
                let (done, turns) = self.repeats.pop().map(|(done, turns)| (done + 1, turns))?;
                self.repeats.extend((done < turns).then_some((done, turns)));
                let indent = if done < turns { "" } else { "  " };
                format!("{indent}repeat {done} of {turns} gives {entry}")
            }
            (Op::EndRounds, _) if moment.next <= moment.at => {
                format!("all equal, so roll again: {}", tray())
            }
            (Op::EndRounds, _) => format!("all rounds: {}", tray()),
            (Op::Roll(..), _) => format!("roll {source}: {}", tray()),
            (Op::RollSum(..), _) => format!("roll {source}: {} = {top}", tray()),
            (Op::Gather(..), _) => format!("group {}", tray()),
            (Op::Shelve(_), _) => format!("remember {}", tray()),
            (Op::Fetch(_), _) => format!("{source} is {}", tray()),
            (Op::Join(_), _) => format!("pool the dice: {}", tray()),
            (Op::Split(_), _) => return None,
            (Op::Query(Query::Total), _) => format!("total {top}"),
            (Op::Query(_), _) => format!("{source} = {top}"),
            (Op::Modify(modifier), _) if **modifier == Modifier::Widen => return None,
            (Op::Modify(modifier), _) if matches!(**modifier, Modifier::Sort(_)) => {
                format!("sort: {}", tray())
            }
            (Op::Modify(modifier), _) if matches!(**modifier, Modifier::Adjust(..)) => {
                format!("change each entry: {}", tray())
            }
            _ => format!("{} {source}: {}", op.mnemonic(), tray()),
        })
    }
}

fn operation(op: Binary, a: &Value, b: &Value) -> String {
    let symbol = match op {
        Binary::Add | Binary::AddReal => "+",
        Binary::Subtract | Binary::SubtractReal => "-",
        Binary::Multiply | Binary::MultiplyReal => "*",
        Binary::Divide | Binary::DivideReal => "/",
        Binary::Remainder | Binary::RemainderReal => "%",
        Binary::Power | Binary::PowerReal => "^",
        Binary::Compare(compare) => return format!("({a} {} {b})", compare.symbol()),
        Binary::FloorDivide => return format!("floor({a} / {b})"),
        Binary::CeilDivide => return format!("ceil({a} / {b})"),
        Binary::Min => return format!("min({a}, {b})"),
        Binary::Max => return format!("max({a}, {b})"),
    };
    format!("{a} {symbol} {b}")
}
