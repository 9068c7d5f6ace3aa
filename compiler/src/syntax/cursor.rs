//! The parser's place in the text.
//!
//! The cursor has two modes. Between terms it works on *tokens*, and [`Cursor::next`] is the one that
//! comes next. Inside a term, spaces matter and letters mean other things, so the parser reads the
//! text *directly*, and `next` is out of date until the parser resumes. For `4d6kh3 + 1`:
//!
//! ```text
//! call      consumes   afterwards
//! take      4          direct: rest() is "d6kh3 + 1"
//! eat(1)    d          direct
//! eat(1)    6          direct
//! eat(2)    kh         direct
//! eat(1)    3          direct: rest() is " + 1", which starts no modifier
//! resume               tokens: next is "+", after a space
//! bump      +          tokens: next is "1"
//! ```
//!
//! All the text that the cursor gives out is [narrowed](super::narrow), and all its spans are those
//! of the source.

use super::lexer::{self, Token};
use super::narrow::Narrowed;
use super::{Class, Classified};
use crate::Span;

/// What lies between a token and the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Touching,
    Space,
    Line,
}

/// A token, with its place.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lexeme {
    pub token: Token,
    pub gap: Gap,
    pub span: Span,
    /// The bytes of space at the start of its line.
    pub indent: u32,
    /// The first and the last comment between it and the token before, on that token's line.
    pub comments: Option<(Span, Span)>,
    /// In the narrowed text.
    start: usize,
    end: usize,
}

pub(super) struct Cursor<'t> {
    text: &'t str,
    narrowed: &'t Narrowed<'t>,
    /// The end of what has been consumed.
    at: usize,
    pub next: Lexeme,
    /// The last thing consumed.
    pub previous: Span,
    /// Where the first token on the line of `previous` starts.
    pub line_start: u32,
    /// Every token so far, or `None` if the options do not ask for them.
    pub classified: Option<Vec<Classified>>,
    /// Whether a `#` that touches a word is a stray character, and starts no comment.
    pub has_macros: bool,
}

impl<'t> Cursor<'t> {
    pub fn new(narrowed: &'t Narrowed<'t>, classify: bool, has_macros: bool) -> Self {
        let span = Span::default();
        // The text starts as it would after a `;`, so a label may come first.
        let next = Lexeme {
            token: Token::Semicolon,
            gap: Gap::Line,
            span,
            indent: 0,
            comments: None,
            start: 0,
            end: 0,
        };
        let mut cursor = Self {
            text: &narrowed.text,
            narrowed,
            at: 0,
            next,
            previous: span,
            line_start: 0,
            classified: classify.then(Vec::new),
            has_macros,
        };
        cursor.resume();
        cursor
    }

    fn span_of(&self, start: usize, end: usize) -> Span {
        self.narrowed.span_of(start..end)
    }

    /// The text of any span.
    pub fn text_of(&self, span: Span) -> &'t str {
        self.narrowed.text_of(span)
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
        self.after(self.next)
    }

    /// The token after any other.
    pub fn after(&self, lexeme: Lexeme) -> Lexeme {
        self.lex(lexeme.end, lexeme.indent, false, |_| {})
    }

    /// A token and all those after it, as they are when no term is read directly.
    pub fn tokens_from(&self, first: Lexeme) -> impl Iterator<Item = Lexeme> {
        std::iter::successors(Some(first), |&one| {
            (one.token != Token::End).then(|| self.after(one))
        })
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
        if self.next.gap == Gap::Line {
            self.line_start = self.next.span.start;
        }
    }

    /// The text that is yet to be consumed, after any zero-width characters.
    #[inline]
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
            crate::push_growing_slowly(classified, Classified { class, span: self.previous });
        }
        self.previous
    }

    /// Passes over spaces at the start of [`Cursor::rest`].
    pub fn skip(&mut self, len: usize) {
        self.at += len;
    }

    /// Goes back to tokens, after reading directly.
    pub fn resume(&mut self) {
        let starts_statement = self.next.token == Token::Semicolon;
        let mut classified = self.classified.take();
        self.next = self.lex(self.at, self.next.indent, starts_statement, |span| {
            if let Some(classified) = &mut classified {
                classified.push(Classified { class: Class::Comment, span });
            }
        });
        self.classified = classified;
    }

    /// Gives another class to the last token, if that is all of this span.
    pub fn reclassify(&mut self, span: Span, class: Class) {
        if let Some(classified) = &mut self.classified
            && let Some(last) = classified.last_mut()
            && last.span == span
        {
            last.class = class;
        }
    }

    /// The text in quotes that starts here, and its length. It is verbatim, so a full-width quote or
    /// backslash in it is no mark.
    #[cold]
    fn text_at(&self, at: usize) -> (Token, usize) {
        let start = self.span_of(at, at).range().start;
        let (len, is_closed) = lexer::quoted_length(&self.narrowed.source[start..]);
        (Token::Text(is_closed), self.text_of(Span::new(start, start + len)).len())
    }

    /// The first token from `at` on that is neither space nor a comment.
    fn lex(
        &self,
        mut at: usize,
        mut indent: u32,
        starts_statement: bool,
        mut on_comment: impl FnMut(Span),
    ) -> Lexeme {
        let (mut gap, mut comments) = (Gap::Touching, None);
        loop {
            let (mut token, mut len) = lexer::token(&self.text[at..]);
            if self.has_macros && lexer::starts_macro(&self.text[at..]) {
                (token, len) = (Token::Stray, "#".len());
            }
            match token {
                Token::Invisible => {}
                Token::Space => {
                    gap = gap.max(Gap::Space);
                    if at == 0 || matches!(self.text.as_bytes()[at - 1], b'\n' | b'\r') {
                        indent = len as u32;
                    }
                }
                Token::LineBreak => (gap, indent) = (Gap::Line, 0),
                Token::LineComment | Token::BlockComment(true) => {
                    let span = self.span_of(at, at + len);
                    on_comment(span);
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
                    } else if let Token::Text(_) = token {
                        (token, len) = self.text_at(at);
                    }
                    let (start, end) = (at, at + len);
                    return Lexeme {
                        token,
                        gap,
                        span: self.span_of(start, end),
                        indent,
                        comments,
                        start,
                        end,
                    };
                }
            }
            at += len;
        }
    }
}
