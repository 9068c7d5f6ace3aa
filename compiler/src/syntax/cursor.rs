//! The parser's view of the text: the next token, and what lies before it.
//!
//! Between terms there is one token of lookahead. Inside a term, where spaces matter and letters
//! mean other things, the parser reads [`Cursor::rest`] directly and then calls [`Cursor::resume`].

use std::borrow::Cow;

use super::lexer::{self, Token};
use super::{Class, Classified};
use crate::Span;

/// What parts a token from the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Touching,
    Space,
    Line,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Lexeme {
    pub token: Token,
    pub gap: Gap,
    pub span: Span,
    /// The first and the last comment between it and the token before, on that token's line.
    pub comments: Option<(Span, Span)>,
    start: usize,
    end: usize,
}

/// The text with full-width forms as their ASCII twins.
pub(super) struct Narrowed<'s> {
    text: Cow<'s, str>,
    /// Where a character of three bytes became one.
    shrunk: Vec<usize>,
}

impl<'s> Narrowed<'s> {
    pub fn new(source: &'s str) -> Self {
        let full_width = |c: char| ('！'..='～').contains(&c);
        if source.is_ascii() || !source.contains(full_width) {
            return Self { text: source.into(), shrunk: Vec::new() };
        }
        let (mut text, mut shrunk) = (String::new(), Vec::new());
        for c in source.chars() {
            if full_width(c) {
                shrunk.push(text.len());
                text.push(char::from((c as u32 - '！' as u32) as u8 + b'!'));
            } else {
                text.push(c);
            }
        }
        Self { text: text.into(), shrunk }
    }
}

pub(super) struct Cursor<'t> {
    text: &'t str,
    shrunk: &'t [usize],
    /// The end of what has been consumed.
    at: usize,
    pub next: Lexeme,
    /// The last thing consumed.
    pub previous: Span,
    /// `None` unless tokens are wanted.
    pub classified: Option<Vec<Classified>>,
}

impl<'t> Cursor<'t> {
    pub fn new(narrowed: &'t Narrowed<'_>, classify: bool) -> Self {
        let span = Span::default();
        let next = Lexeme {
            token: Token::Semicolon,
            gap: Gap::Line,
            span,
            comments: None,
            start: 0,
            end: 0,
        };
        let (text, shrunk) = (&*narrowed.text, &*narrowed.shrunk);
        let mut cursor =
            Self { text, shrunk, at: 0, next, previous: span, classified: classify.then(Vec::new) };
        cursor.resume();
        cursor
    }

    fn span_of(&self, start: usize, end: usize) -> Span {
        let widen = |at: usize| at + 2 * self.shrunk.partition_point(|&shrunk| shrunk < at);
        Span::new(widen(start), widen(end))
    }

    /// The span of `len` bytes, `skip` bytes into [`Cursor::rest`].
    pub fn span_ahead(&self, skip: usize, len: usize) -> Span {
        self.span_of(self.at + skip, self.at + skip + len)
    }

    /// The span of `len` bytes from the start of the next token.
    pub fn span_from_next(&self, len: usize) -> Span {
        self.span_of(self.next.start, self.next.start + len)
    }

    pub fn text(&self, lexeme: Lexeme) -> &'t str {
        &self.text[lexeme.start..lexeme.end]
    }

    /// All the text from the start of a token.
    pub fn text_from(&self, lexeme: Lexeme) -> &'t str {
        &self.text[lexeme.start..]
    }

    /// All the text after a token.
    pub fn text_after(&self, lexeme: Lexeme) -> &'t str {
        &self.text[lexeme.end..]
    }

    /// Whether the next token is indented from the start of its line.
    pub fn indented(&self) -> bool {
        !self.text[..self.next.start].ends_with(['\n', '\r'])
    }

    /// The token after the next one.
    pub fn second(&self) -> Lexeme {
        self.lex(self.next.end, false, |_, _| {})
    }

    /// Consumes the next token, and looks at the one after it.
    pub fn bump(&mut self, class: Class) -> Span {
        let span = self.take(class);
        self.resume();
        span
    }

    /// Consumes the next token, and goes on to read directly.
    pub fn take(&mut self, class: Class) -> Span {
        self.enter();
        self.eat(self.next.end - self.next.start, class)
    }

    /// Goes on to read directly, from the start of the next token.
    pub fn enter(&mut self) {
        self.at = self.next.start;
    }

    /// The text that is yet to be consumed.
    pub fn rest(&mut self) -> &'t str {
        if !self.text.as_bytes().get(self.at).is_none_or(u8::is_ascii)
            && let (Token::Invisible, len) = lexer::token(&self.text[self.at..])
        {
            self.at += len;
        }
        &self.text[self.at..]
    }

    /// Consumes bytes of [`Cursor::rest`].
    pub fn eat(&mut self, len: usize, class: Class) -> Span {
        self.previous = self.span_ahead(0, len);
        self.at += len;
        if let Some(classified) = &mut self.classified {
            crate::push_sparingly(classified, Classified { class, span: self.previous });
        }
        self.previous
    }

    /// Looks at the next token again, after reading directly.
    pub fn resume(&mut self) {
        let starts_statement = self.next.token == Token::Semicolon;
        let mut classified = self.classified.take();
        self.next = self.lex(self.at, starts_statement, |class, span| {
            classified.iter_mut().for_each(|list| list.push(Classified { class, span }));
        });
        self.classified = classified;
    }

    fn lex(
        &self,
        mut at: usize,
        starts_statement: bool,
        mut skipped: impl FnMut(Class, Span),
    ) -> Lexeme {
        let (mut gap, mut comments) = (Gap::Touching, None);
        loop {
            let (mut token, mut len) = lexer::token(&self.text[at..]);
            match token {
                Token::Invisible => {}
                Token::Space => gap = gap.max(Gap::Space),
                Token::LineBreak => gap = Gap::Line,
                Token::LineComment | Token::BlockComment(true) => {
                    let span = self.span_of(at, at + len);
                    skipped(Class::Comment, span);
                    if gap < Gap::Line {
                        gap = Gap::Space;
                        comments = Some((comments.map_or(span, |(first, _)| first), span));
                    }
                }
                _ => {
                    if (starts_statement || gap == Gap::Line)
                        && let Some(label) = lexer::label_length(&self.text[at..])
                    {
                        (token, len) = (Token::Label, label);
                    }
                    return Lexeme {
                        token,
                        gap,
                        span: self.span_of(at, at + len),
                        comments,
                        start: at,
                        end: at + len,
                    };
                }
            }
            at += len;
        }
    }
}
