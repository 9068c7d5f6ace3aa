//! Texts, such as `"hit"`.

use std::sync::Arc;

use super::Parser;
use crate::diagnostic::quote;
use crate::syntax::Class;
use crate::syntax::lexer::Token;
use crate::{Code, Diagnostic, Span};

const DOUBLE_QUOTES: [char; 7] = ['“', '”', '„', '‟', '«', '»', '"'];
const SINGLE_QUOTES: [char; 4] = ['\'', '‘', '’', '‚'];

impl Parser<'_> {
    /// Whether a text comes next, in any sort of quotes.
    pub(super) fn at_text(&self) -> bool {
        matches!(self.token(), Token::Text(_)) || self.misquoted_len().is_some()
    }

    /// The length of a text that comes next in quotes other than `"`.
    fn misquoted_len(&self) -> Option<usize> {
        if self.token() != Token::Stray {
            return None;
        }
        let opener = self.text();
        let sorts = [&DOUBLE_QUOTES[..], &SINGLE_QUOTES];
        let quotes = sorts.into_iter().find(|&quotes| opener.starts_with(quotes))?;
        let rest = self.cursor.text_after(self.cursor.next);
        let (at, closer) =
            rest.char_indices().find(|(_, c)| quotes.contains(c) || matches!(c, '\n' | '\r'))?;
        quotes.contains(&closer).then_some(opener.len() + at + closer.len_utf8())
    }

    /// Takes a text, and gives its index in the tree's table.
    pub(super) fn quoted_text(&mut self) -> u32 {
        if let Some(len) = self.misquoted_len() {
            return self.misquoted_text(len);
        }
        let is_closed = self.token() == Token::Text(true);
        let span = self.cursor.bump(Class::Text);
        if !is_closed {
            self.fail(|this| this.unclosed_text(span));
            return self.intern("");
        }
        let text = self.unescaped(self.inside_quotes(span));
        self.intern(&text)
    }

    fn inside_quotes(&self, span: Span) -> Span {
        let mut widths = span.text(self.source).chars().map(|c| c.len_utf8() as u32);
        let (open, close) = (widths.next().unwrap_or(0), widths.next_back().unwrap_or(0));
        Span { start: span.start + open, end: span.end - close }
    }

    fn unescaped(&mut self, inside: Span) -> String {
        let (mut text, start) = (String::new(), inside.range().start);
        let mut chars = inside.text(self.source).char_indices();
        while let Some((at, mut c)) = chars.next() {
            if c == '\\' {
                c = chars.next().map_or(c, |(_, escaped)| escaped);
                if !matches!(c, '"' | '\\') {
                    let span = Span::new(start + at, start + at + 1 + c.len_utf8());
                    let message = format!("no such escape: {}", quote(span.text(self.source)));
                    self.report(
                        Diagnostic::new(Code::BadText, span, message)
                            .hint(r#"a text has only the escapes `\"` and `\\`"#)
                            .fix("for a backslash", &[(span.before(), "\\")]),
                    );
                }
            }
            text.push(c);
        }
        text
    }

    fn misquoted_text(&mut self, len: usize) -> u32 {
        self.cursor.enter();
        let span = self.cursor.eat(len, Class::Text);
        self.cursor.resume();
        let inside = self.inside_quotes(span);
        let text = inside.text(self.source);
        let straight = format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        self.report(
            Diagnostic::new(Code::BadText, span, "a text needs straight double quotes")
                .fix("use `\"`", &[(span, &straight)]),
        );
        self.intern(text)
    }

    fn unclosed_text(&self, span: Span) -> Diagnostic {
        let (text, start) = (span.text(self.source), span.range().start);
        let opener = Span::new(start, start + text.chars().next().map_or(0, char::len_utf8));
        let unclosed = Diagnostic::new(Code::BadText, opener, "unclosed text")
            .label("it starts here")
            .hint("a text ends on the line on which it starts");
        if let Some((at, curly)) = text.match_indices(&DOUBLE_QUOTES[..6]).next() {
            let curly = Span::new(start + at, start + at + curly.len());
            return unclosed.fix("use a straight quote", &[(curly, "\"")]);
        }
        // What ends the line is more likely to belong to a table or a call than to the text.
        let end = text.trim_end_matches(|c: char| c.is_whitespace() || ",)\\".contains(c)).len();
        unclosed.fix("close it", &[(Span::at(start + end), "\"")])
    }

    pub(super) fn intern(&mut self, text: &str) -> u32 {
        let indices = self.text_indices.get_or_insert_default();
        if let Some(&index) = indices.get(text) {
            return index;
        }
        let (text, index) = (Arc::<str>::from(text), self.tree.texts.len() as u32);
        indices.insert(text.clone(), index);
        self.tree.texts.push(text);
        index
    }
}
