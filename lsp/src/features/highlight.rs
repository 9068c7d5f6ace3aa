//! The tokens of a document, and their colours.

use dicevm_compiler::Span;
use dicevm_compiler::syntax::{Class, Classified, Rank};

use crate::Document;
use crate::program::Program;

/// Tokens that look alike. The editor's theme says how they look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Comment,
    /// A text or a description.
    Quoted,
    Keyword,
    Label,
    Name,
    Function,
    Number,
    Die,
    Modifier,
    Operator,
}

impl Colour {
    /// `None` for a token that is left plain.
    pub fn of(class: Class) -> Option<Self> {
        Some(match class {
            Class::Comment => Self::Comment,
            Class::Description | Class::Text => Self::Quoted,
            Class::Keyword | Class::Setting | Class::Infix(Rank::And | Rank::Or) => Self::Keyword,
            Class::Block(_) | Class::Boolean => Self::Keyword,
            Class::Label => Self::Label,
            Class::Name => Self::Name,
            Class::Function => Self::Function,
            Class::Number => Self::Number,
            Class::Die => Self::Die,
            Class::Modifier => Self::Modifier,
            Class::Infix(_) | Class::Prefix | Class::Repeat | Class::Define | Class::Range => {
                Self::Operator
            }
            Class::Open
            | Class::Close
            | Class::Comma
            | Class::Colon
            | Class::Semicolon
            | Class::Invalid => {
                return None;
            }
        })
    }
}

/// Every token that the parser has read, in order, cut so that none spans two lines.
pub fn highlights(document: &Document) -> impl Iterator<Item = Classified> {
    let pieces = document.programs.iter().flat_map(|program| {
        let tokens = program.analysis.tree.tokens.iter();
        tokens
            .filter(|token| token.class != Class::Invalid)
            .flat_map(|&token| lines(program, token))
    });
    // An inline roll in Markdown reads as one line, so its token may still span two of the document.
    pieces.filter(|piece| {
        let text = piece.span.text(&document.text);
        !text.is_empty() && !text.contains(['\n', '\r'])
    })
}

/// A piece of the token for each of its lines, with its place in the document.
fn lines(program: &Program, token: Classified) -> impl Iterator<Item = Classified> {
    let mut start = token.span.range().start;
    token.span.text(program.source()).split(['\n', '\r']).map(move |line| {
        let span = program.in_document(Span::new(start, start + line.len()));
        start += line.len() + 1;
        Classified { span, ..token }
    })
}
