//! The list of a document's definitions, blocks, conditions and outputs.

use dicevm_compiler::Span;
use dicevm_compiler::syntax::{Statement, StatementKind};

use crate::Document;
use crate::program::Program;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    /// What has no name or label goes by its own text, and a block by its head.
    pub name: String,
    pub kind: OutlineKind,
    /// The whole statement.
    pub span: Span,
    pub name_span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutlineKind {
    Input,
    Let,
    Var,
    Def,
    /// A loop, an `if … do` or a `given`.
    Control,
    Output,
}

pub fn outline(document: &Document) -> impl Iterator<Item = Outline> {
    document.programs.iter().flat_map(|program| {
        program.analysis.tree.statements.iter().filter_map(|statement| entry(program, statement))
    })
}

fn entry(program: &Program, statement: &Statement) -> Option<Outline> {
    let head = |last| statement.span.before().to(program.analysis.tree[last].span);
    let (kind, name_span) = match &statement.kind {
        StatementKind::Setting | StatementKind::Assign { .. } => return None,
        StatementKind::Input { name, .. } => (OutlineKind::Input, name.span),
        StatementKind::Let { name, .. } => (OutlineKind::Let, name.span),
        StatementKind::Def { name, .. } => (OutlineKind::Def, name.span),
        StatementKind::Output { label: Some(label), .. } => (OutlineKind::Output, label.span),
        StatementKind::Output { label: None, .. } => (OutlineKind::Output, statement.span),
        StatementKind::Var { name, .. } => (OutlineKind::Var, name.span),
        StatementKind::While { condition: last, .. }
        | StatementKind::For { last, .. }
        | StatementKind::Given(last) => (OutlineKind::Control, head(*last)),
        StatementKind::If { arms, .. } => (OutlineKind::Control, head(arms.first()?.0)),
    };
    let name = program.title(name_span);
    (!name.trim().is_empty()).then(|| Outline {
        name,
        kind,
        span: program.in_document(statement.span),
        name_span: program.in_document(name_span),
    })
}
