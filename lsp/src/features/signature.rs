//! Signature help: which call the cursor is in, and at which argument.
//!
//! A call that is still being typed is seldom whole in the tree, so this walks back over the tokens
//! instead. From the end of `max(floor(1), `, it counts one comma, passes the pair of brackets
//! around `1`, and stops at the open bracket after `max`: the second argument of `max`.

use dicevm_compiler::syntax::{Class, Classified, Edge, StatementKind};
use dicevm_compiler::{Span, SymbolKind};

use super::block::Block;
use crate::Document;
use crate::program::Program;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<String>,
    /// The index of the parameter at the cursor.
    pub active: usize,
    pub docs: Vec<Block>,
}

pub fn signature(document: &Document, offset: usize) -> Option<Signature> {
    let (program, offset) = document.program_at(offset)?;
    let (callee, commas) = open_call(program, offset)?;
    let (parameters, docs) = parameters_and_docs(program, callee)?;
    Some(Signature {
        name: callee.text(program.source()).into(),
        active: commas.min(parameters.len().saturating_sub(1)),
        parameters,
        docs,
    })
}

/// The name of the innermost call that is open at an offset, and how many commas it has so far.
fn open_call(program: &Program, offset: usize) -> Option<(Span, usize)> {
    let start = program.statement_at(offset)?.span.start;
    let backwards = program.tokens_before(offset).iter().rev();
    let mut tokens = backwards.take_while(|token| token.span.start >= start).peekable();
    let (mut depth, mut blocks, mut commas) = (0usize, 0usize, 0);
    while let Some(&token) = tokens.next() {
        match class_even_if_skipped(token, program.source()) {
            Class::Close => depth += 1,
            Class::Open if depth > 0 => depth -= 1,
            Class::Open => match tokens.peek() {
                Some(before) if matches!(before.class, Class::Function | Class::Name) => {
                    return Some((before.span, commas));
                }
                // The commas so far were those of a group, which is all one argument.
                _ => commas = 0,
            },
            // The lines of a block are no arguments of a call around it.
            Class::Block(Edge::Close) if depth == 0 => blocks += 1,
            Class::Block(Edge::Open) if depth == 0 && blocks == 0 => return None,
            Class::Block(Edge::Open) if depth == 0 => blocks -= 1,
            Class::Comma if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

/// The parser does not classify what it skips after an error, but brackets still pair there.
fn class_even_if_skipped(token: Classified, source: &str) -> Class {
    match (token.class, token.span.text(source)) {
        (Class::Invalid, "(" | "{") => Class::Open,
        (Class::Invalid, ")" | "}") => Class::Close,
        (Class::Invalid, ",") => Class::Comma,
        (class, _) => class,
    }
}

/// `None` unless the name is that of a function or a `def`.
fn parameters_and_docs(program: &Program, callee: Span) -> Option<(Vec<String>, Vec<Block>)> {
    if let Some(function) = program.analysis.tree.rules.function(callee.text(program.source())) {
        let parameters = function.parameters.iter().map(ToString::to_string).collect();
        return Some((parameters, Block::of_doc(&function.doc)));
    }
    let symbol = program.symbol_at(callee.range().start)?;
    let SymbolKind::Def { statement } = symbol.kind else { return None };
    let StatementKind::Def { parameters, .. } = &program.analysis.tree.statements[statement].kind
    else {
        return None;
    };
    let parameters = parameters.iter().map(|parameter| parameter.text.to_string()).collect();
    Some((parameters, vec![Block::Notation(program.definition_text(symbol))]))
}
