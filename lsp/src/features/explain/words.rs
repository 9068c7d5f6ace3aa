//! The words for numbers, ends and operators.

use dicevm_compiler::ir::{Compare, End};
use dicevm_compiler::syntax::{ExprId, ExprKind, Operator};

use crate::program::Program;

/// An expression as it is written, without the brackets around it.
pub(super) fn written(program: &Program, id: ExprId) -> String {
    let tree = &program.analysis.tree;
    let expr = &tree[tree.unbracketed(id)];
    if let ExprKind::Integer(integer) = expr.kind {
        integer.to_string()
    } else {
        program.title(expr.span)
    }
}

pub(super) fn end_word(end: End) -> &'static str {
    match end {
        End::Lowest => "lowest",
        End::Highest => "highest",
    }
}

pub(super) fn relation(compare: Compare) -> &'static str {
    match compare {
        Compare::Equal => "equal to",
        Compare::NotEqual => "other than",
        Compare::Less => "below",
        Compare::AtMost => "at most",
        Compare::Greater => "above",
        Compare::AtLeast => "at least",
    }
}

pub(super) fn operator_words(operator: Operator) -> String {
    match operator {
        Operator::Compare(compare) => format!("is {}", relation(compare)),
        Operator::Tally(compare) => format!("counted where {}", relation(compare)),
        Operator::Or | Operator::And => operator.symbol().into(),
        Operator::Add => "plus".into(),
        Operator::Subtract => "minus".into(),
        Operator::AddToEach => "plus, on each die,".into(),
        Operator::SubtractFromEach => "minus, on each die,".into(),
        Operator::Multiply => "times".into(),
        Operator::Divide => "divided by".into(),
        Operator::DivideUp => "divided, rounding up, by".into(),
        Operator::DivideDown => "divided, rounding down, by".into(),
        Operator::Remainder => "modulo".into(),
        Operator::Power => "to the power".into(),
    }
}
