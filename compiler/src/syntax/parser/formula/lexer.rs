//! The logos mode for formulas. It knows every tool's symbols, so that one tool can refuse
//! another's by name.

use logos::Logos;

use crate::ir::Compare;
use crate::syntax::Operator;
use crate::syntax::lexer::{self, Token};

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    #[regex(r"[0-9]+(\.[0-9]*)?|\.[0-9]+")]
    Number,
    /// Only its first letter, since a term takes its letters a few at a time.
    #[regex("[a-zA-Z_]")]
    Letter,

    #[token("+", |_| Operator::Add)]
    #[regex("[-−–]", |_| Operator::Subtract)]
    #[regex("[*×]", |_| Operator::Multiply)]
    #[regex("[/÷]", |_| Operator::Divide)]
    #[token("//", |_| Operator::DivideDown)]
    #[token("%", |_| Operator::Remainder)]
    #[token("**", |_| Operator::Power)]
    Operator(Operator),
    #[token("^")]
    Caret,
    #[regex("==?", |_| Compare::Equal)]
    #[regex("!=|<>", |_| Compare::NotEqual)]
    #[token("<", |_| Compare::Less)]
    #[token("<=", |_| Compare::AtMost)]
    #[token(">", |_| Compare::Greater)]
    #[token(">=", |_| Compare::AtLeast)]
    Compare(Compare),

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[[")]
    OpenInline,
    #[token("]]")]
    CloseInline,
    #[token("[")]
    OpenLabel,
    #[token(",")]
    Comma,
    #[token("@")]
    At,
    #[token("@{")]
    Attribute,
    #[token("?{")]
    Prompt,
    #[regex(r"&\{tracker(:[-+])?\}")]
    Tracker,

    /// A line break, a `;` or the end of the text.
    #[regex("[\r\n;]")]
    End,
    Space,
    Other,
}

/// The piece at the start of `text`, and its length.
pub(super) fn piece(text: &str) -> (Piece, usize) {
    let mut lexer = Piece::lexer(text);
    match lexer.next() {
        None => (Piece::End, 0),
        Some(Ok(piece)) => (piece, lexer.span().end),
        Some(Err(())) if text.starts_with(char::is_whitespace) => match lexer::token(text) {
            (Token::Space, len) => (Piece::Space, len),
            _ => (Piece::Other, first_char_len(text)),
        },
        Some(Err(())) => (Piece::Other, first_char_len(text)),
    }
}

fn first_char_len(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

/// The start of a text, for as long as its characters are wanted.
pub(super) fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}

/// Where the first `close` on the line is that no `open` before it pairs with.
pub(super) fn unpaired(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0usize;
    for (at, c) in text.char_indices().take_while(|&(_, c)| !matches!(c, '\n' | '\r')) {
        if c == close && depth == 0 {
            return Some(at);
        }
        depth = depth + usize::from(c == open) - usize::from(c == close);
    }
    None
}
