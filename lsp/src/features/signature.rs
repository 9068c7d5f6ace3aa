//! Signature help.

use dicevm_compiler::catalog::Function;
use dicevm_compiler::syntax::{Class, StatementKind};
use dicevm_compiler::{Symbol, SymbolKind};

use super::Block;
use crate::Document;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<String>,
    pub active: usize,
    pub docs: Vec<Block>,
}

pub fn signature(document: &Document, offset: usize) -> Option<Signature> {
    let (program, offset) = document.program_at(offset)?;
    let start = program.statement_at(offset)?.1.span.start;
    let mut tokens = program
        .tokens_before(offset)
        .iter()
        .rev()
        .take_while(|token| token.span.start >= start)
        .peekable();
    let (mut depth, mut commas) = (0usize, 0);
    let callee = loop {
        let token = tokens.next()?;
        match token.span.text(program.source()) {
            _ if token.class == Class::Modifier => {}
            ")" | "}" => depth += 1,
            "(" | "{" if depth > 0 => depth -= 1,
            "(" if tokens
                .peek()
                .is_some_and(|before| matches!(before.class, Class::Function | Class::Name)) =>
            {
                break tokens.next()?.span;
            }
            "(" | "{" => commas = 0,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    };
    let name = callee.text(program.source());
    let (parameters, docs): (Vec<String>, _) =
        match (Function::named(name), program.symbol_at(callee.range().start)) {
            (Some(function), _) => (
                function.parameters.iter().map(ToString::to_string).collect(),
                Block::of_doc(&function.doc).into(),
            ),
            (_, Some(symbol @ &Symbol { kind: SymbolKind::Def { statement }, .. })) => {
                let StatementKind::Def { parameters, .. } =
                    &program.analysis.tree.statements[statement].kind
                else {
                    return None;
                };
                (
                    parameters.iter().map(|parameter| parameter.text.to_string()).collect(),
                    vec![Block::Notation(program.definition_text(symbol))],
                )
            }
            _ => return None,
        };
    Some(Signature {
        name: name.into(),
        active: commas.min(parameters.len().saturating_sub(1)),
        parameters,
        docs,
    })
}
