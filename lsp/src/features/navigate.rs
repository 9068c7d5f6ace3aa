//! Names: definitions, references, renaming, the outline, and colours.

use dicevm_compiler::syntax::{Class, Classified, StatementKind, is_name};
use dicevm_compiler::{Edit, Span, Symbol};

use crate::Document;
use crate::document::{Program, touches};
use dicevm_compiler::text::title;

impl Program {
    pub(super) fn symbol_at(&self, offset: usize) -> Option<&Symbol> {
        let here = |span: &Span| touches(*span, Span::new(offset, offset));
        self.analysis
            .names
            .symbols
            .iter()
            .find(|symbol| symbol.definition.iter().chain(&symbol.uses).any(here))
    }
}

fn symbol_at(document: &Document, offset: usize) -> Option<(&Program, &Symbol)> {
    let (program, offset) = document.program_at(offset)?;
    Some((program, program.symbol_at(offset)?))
}

pub fn definition(document: &Document, offset: usize) -> Option<Span> {
    let (program, symbol) = symbol_at(document, offset)?;
    Some(program.place(symbol.definition?))
}

/// In order.
pub fn references(document: &Document, offset: usize, with_definition: bool) -> Vec<Span> {
    let Some((program, symbol)) = symbol_at(document, offset) else { return Vec::new() };
    let spans = symbol.definition.iter().filter(|_| with_definition).chain(&symbol.uses);
    spans.map(|&span| program.place(span)).collect()
}

/// The new name may be given without its `@`.
pub fn rename(document: &Document, offset: usize, new_name: &str) -> Result<Vec<Edit>, String> {
    let (program, symbol) = symbol_at(document, offset).ok_or("there is no name here")?;
    let name = format!("@{}", new_name.strip_prefix('@').unwrap_or(new_name));
    if !is_name(&name) {
        return Err("a name is a letter or `_`, and then letters, digits and `_`".into());
    }
    let overlaps = |other: &Symbol| {
        other.scope.start < symbol.scope.end && symbol.scope.start < other.scope.end
    };
    if *symbol.name != name
        && program.analysis.names.symbols.iter().any(|other| *other.name == name && overlaps(other))
    {
        return Err(format!("`{name}` is already defined"));
    }
    Ok(references(document, offset, true)
        .into_iter()
        .map(|span| Edit { span, text: name.clone() })
        .collect())
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    pub kind: OutlineKind,
    pub span: Span,
    pub name_span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutlineKind {
    Input,
    Let,
    Def,
    Output,
}

pub fn outline(document: &Document) -> impl Iterator<Item = Outline> {
    let statements = document.programs.iter().flat_map(|program| {
        program.analysis.tree.statements.iter().map(move |statement| (program, statement))
    });
    statements.filter_map(|(program, statement)| {
        let (kind, name_span) = match &statement.kind {
            StatementKind::Setting => return None,
            StatementKind::Input { name, .. } => (OutlineKind::Input, name.span),
            StatementKind::Let { name, .. } => (OutlineKind::Let, name.span),
            StatementKind::Def { name, .. } => (OutlineKind::Def, name.span),
            StatementKind::Output { label, .. } => {
                (OutlineKind::Output, label.as_ref().map_or(statement.span, |label| label.span))
            }
        };
        let name = title(name_span.text(program.source()));
        (!name.trim().is_empty()).then(|| Outline {
            name,
            kind,
            span: program.place(statement.span),
            name_span: program.place(name_span),
        })
    })
}

/// Every token, in order, cut so that none spans two lines.
pub fn highlights(document: &Document) -> impl Iterator<Item = Classified> {
    let tokens = document.programs.iter().flat_map(|program| {
        let tokens = program.analysis.tree.tokens.iter();
        tokens.filter(|token| token.class != Class::Invalid).map(move |token| (program, token))
    });
    let pieces = tokens.flat_map(|(program, &Classified { class, span })| {
        let mut start = span.range().start;
        span.text(program.source()).split(['\n', '\r']).map(move |line| {
            let span = program.place(Span::new(start, start + line.len()));
            start += line.len() + 1;
            Classified { class, span }
        })
    });
    pieces.filter(|piece| {
        let text = piece.span.text(&document.text);
        !text.is_empty() && !text.contains(['\n', '\r'])
    })
}
