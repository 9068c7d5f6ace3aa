//! Draws each step of a roll as a line in plain words.

use dicevm_compiler::ir::{Act, Arg, Binary, Modifier, Query, Unary};
use dicevm_compiler::outline::DieStyle;
use dicevm_compiler::text::{one_line, quoted, shortened, title};
use dicevm_vm::{Op, Value};

use super::die::Die;
use super::step::{Executed, RowTest, Turn};
use super::text::Text;

/// Repeats that are nested deeper than this are indented no further.
const MAX_INDENTS: usize = 8;
const MAX_STACK_SHOWN: usize = 8;
const MAX_SOURCE_CHARS: usize = 40;

/// The line for a step, unless the step would mean nothing to a reader.
pub(super) fn step_line(step: &Executed<'_>, source: &str) -> Option<String> {
    let indent = "  ".repeat(step.depth.min(MAX_INDENTS));
    let line = indent + &describe(step, source)?;
    if step.stack.is_empty() {
        return Some(line);
    }
    let hidden = step.stack.len().saturating_sub(MAX_STACK_SHOWN);
    let ellipsis = if hidden > 0 { "… " } else { "" };
    Some(format!("{line:<44} stack: {ellipsis}{}", join(&step.stack[hidden..], " ")))
}

/// The last line of a trace.
pub(super) fn results_line(totals: &[Value]) -> String {
    format!("results: {}", join(totals, ", "))
}

fn describe(step: &Executed<'_>, source: &str) -> Option<String> {
    if let Some(row) = &step.row {
        return matches!(step.op, Op::If | Op::Matched(_)).then(|| row_line(row, step, source));
    }
    let written = step.span.text(source).chars().take(MAX_SOURCE_CHARS);
    let written = one_line(&written.collect::<String>());
    let top = step.stack.last().map(shown).unwrap_or_default();
    let operand = || shown(&step.operands[0]);
    let tray = || {
        let mut tray = Text::default();
        tray.write_dice(&Die::all_in(step.tray).collect::<Vec<_>>(), DieStyle::Number);
        tray.text
    };
    Some(match step.op {
        Op::Else | Op::EndIf | Op::Rounds(_) | Op::Split(_) | Op::Matched(_) => return None,
        // Only a game has these, and it is told as a story.
        Op::While(..) | Op::Do | Op::EndWhile(_) | Op::For(..) | Op::EndFor(_) | Op::Given => {
            return None;
        }
        Op::Unary(Unary::ToReal | Unary::ToWhole) => return None,

        Op::Push(Arg::Local(_)) | Op::Input(_) => format!("{written} is {top}"),
        Op::Push(Arg::Integer(_) | Arg::Real(_)) => format!("push {top}"),
        Op::Store(_) => format!("remember {}", operand()),
        Op::Output(_) => format!("output {}", operand()),
        Op::OutputList(_) => format!("output {}", tray()),
        Op::Unary(op) => format!("{}({}) = {top}", format!("{op:?}").to_lowercase(), operand()),
        Op::Binary(op) => {
            format!("{} = {top}", operation(*op, &operand(), &shown(&step.operands[1])))
        }
        Op::Offset(by) => {
            let sign = if *by < 0 { '-' } else { '+' };
            format!("{} {sign} {} = {top}", operand(), by.unsigned_abs())
        }

        Op::If => format!("branch on {}", operand()),
        Op::Repeat(_) => format!("repeat {} times", operand()),
        Op::Map(..) => "map each entry".into(),
        Op::EndRepeat | Op::EndMap => {
            let what = if matches!(step.op, Op::EndMap) { "entry" } else { "repeat" };
            // The last turn closes its repeat, and is still to line up with the other turns.
            let indent = if step.loops_back { "" } else { "  " };
            let Turn { number, count } = step.turn;
            format!("{indent}{what} {number} of {count} gives {}", operand())
        }
        Op::EndRounds if step.loops_back => format!("all equal, so roll again: {}", tray()),
        Op::EndRounds => format!("all rounds: {}", tray()),

        Op::Roll(..) => format!("roll {written}: {}", tray()),
        Op::RollSum(..) => format!("roll {written}: {} = {top}", tray()),
        Op::Gather(..) => format!("group {}", tray()),
        Op::Shelve(_) => format!("remember {}", tray()),
        Op::Fetch(_) => format!("{written} is {}", tray()),
        Op::Join(_) => format!("pool the dice: {}", tray()),
        Op::Filter(_) | Op::Without(_) | Op::Combine(_) | Op::Deal(..) => {
            format!("{}: {}", title(step.span.text(source)), tray())
        }
        Op::Query(Query::Total) => format!("total {top}"),
        Op::Query(
            Query::Sum
            | Query::Count
            | Query::CountWhere(_)
            | Query::Best(..)
            | Query::Nth(_)
            | Query::SetSize
            | Query::SetValue
            | Query::Sets(_)
            | Query::Straight,
        ) => format!("{written} = {top}"),
        Op::Modify(modifier) => format!("{}: {}", action(modifier, &written)?, tray()),
    })
}

/// One line stands for all the instructions that test a row.
fn row_line(row: &RowTest, branch: &Executed<'_>, source: &str) -> String {
    let verb = if branch.operands[0].as_i64() == Some(0) { "is not in" } else { "is in" };
    format!("{} {verb} the row {}", shown(&row.key), title(row.span.text(source)))
}

/// What a modifier does, unless that would mean nothing to a reader.
fn action(modifier: &Modifier, written: &str) -> Option<String> {
    match modifier {
        Modifier::Widen | Modifier::Pick(_) => None,
        Modifier::Act(act) => Some(format!("{} {written}", verb(*act))),
        Modifier::Quota(rule) if rule.adds_dice => Some(format!("explode {written}")),
        Modifier::Quota(_) => Some(format!("reroll {written}")),
        Modifier::Sort(_) => Some("sort".into()),
        Modifier::Adjust(..) => Some("change each entry".into()),
        Modifier::Min(_)
        | Modifier::Max(_)
        | Modifier::Explode(_)
        | Modifier::Implode(_)
        | Modifier::Reroll(_)
        | Modifier::Unique(_)
        | Modifier::Select(_)
        | Modifier::Target(_)
        | Modifier::Critical(..) => Some(format!("{} {written}", modifier.mnemonic())),
    }
}

fn verb(act: Act) -> &'static str {
    match act {
        Act::Keep | Act::Drop => "select",
        Act::Reroll(_) => "reroll",
        Act::Explode(_) | Act::AddOne => "explode",
    }
}

fn operation(op: Binary, a: &str, b: &str) -> String {
    let symbol = match op {
        Binary::Add | Binary::AddReal => "+",
        Binary::Subtract | Binary::SubtractReal => "-",
        Binary::Multiply | Binary::MultiplyReal => "*",
        Binary::Divide | Binary::DivideReal => "/",
        Binary::Remainder | Binary::RemainderReal => "%",
        Binary::TruncRemainder | Binary::TruncRemainderReal | Binary::ModuloReal => "%",
        Binary::Power | Binary::PowerReal => "^",
        Binary::Compare(compare) => return format!("({a} {} {b})", compare.symbol()),
        Binary::FloorDivide | Binary::FloorDivideReal => return format!("floor({a} / {b})"),
        Binary::CeilDivide => return format!("ceil({a} / {b})"),
        Binary::Min => return format!("min({a}, {b})"),
        Binary::Max => return format!("max({a}, {b})"),
    };
    format!("{a} {symbol} {b}")
}

fn join(values: &[Value], separator: &str) -> String {
    values.iter().map(shown).collect::<Vec<_>>().join(separator)
}

/// A text is the user's own, so it is quoted, kept short and made safe to print.
fn shown(value: &Value) -> String {
    let Value::Text(text) = value else { return value.to_string() };
    one_line(&quoted(&shortened(text, MAX_SOURCE_CHARS)))
}
