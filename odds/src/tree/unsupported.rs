//! The parts of the notation that the odds have no method for, each by the name that a user knows.

use dicevm_compiler::Span;
use dicevm_compiler::ir::{Binding, Ir, Item, NodeId, Turns, Type};

use crate::Refusal;
use crate::context::Result;

pub(super) fn refuse<T>(what: &'static str, span: Span) -> Result<T> {
    Err(Refusal::Unsupported { what, span })
}

/// Refuses the statements that bear on the outputs even where none reads them, and outputs of text.
/// What lies inside an expression is refused as its tree is built.
pub(crate) fn check_statements(ir: &Ir) -> Result<()> {
    ir.items.iter().try_for_each(|item| match item {
        Item::Bind(binding, _) => check_binding(binding),
        Item::Output(output) => check_answer(ir, output.value),
        Item::Given { span, .. } => refuse(GIVEN, *span),
    })
}

pub(super) const GIVEN: &str = "a roll with `given`";

pub(super) fn check_answer(ir: &Ir, node: NodeId) -> Result<()> {
    if ir[node].ty == Type::TEXT { refuse("a text", ir[node].span) } else { Ok(()) }
}

pub(super) fn check_binding(binding: &Binding) -> Result<()> {
    match binding {
        Binding::Loop(repetition) => match repetition.turns {
            Turns::While { .. } => refuse("a `while` loop", repetition.span),
            Turns::For { .. } => refuse("a `for` loop", repetition.span),
        },
        Binding::Branch(branch) => refuse("`if … do`", branch.span),
        Binding::Number(..) | Binding::Pool { .. } | Binding::SelectAcross { .. } => Ok(()),
    }
}
