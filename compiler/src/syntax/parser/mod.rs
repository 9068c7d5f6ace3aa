//! A recursive-descent parser. After an error it stays quiet until a closing bracket, a comma or
//! the end of the statement, so that one mistake gets one message.

mod expression;
mod mistakes;
mod modifier;
mod operand;
mod statement;
mod term;

use super::cursor::{Cursor, Gap, Narrowed};
use super::lexer::{self, ModifierWord, Token};
use super::{Class, Expr, ExprId, ExprKind, Tree};
use crate::diagnostic::Diagnostics;
use crate::{Code, Diagnostic, DialectRules, Options, Span};

pub(crate) fn parse(source: &str, options: &Options, diagnostics: &mut Diagnostics) -> Tree {
    let limit = options.limits.source_bytes.min(u32::MAX as usize / 2);
    if source.len() > limit {
        let message = format!("the source text is longer than the limit of {limit} bytes");
        diagnostics.push(Diagnostic::new(Code::Limit, None, message));
        return Tree::default();
    }
    Parser::new(source, &Narrowed::new(source), options, diagnostics).file()
}

/// What the innermost open bracket holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    None,
    Paren,
    /// Members or arguments.
    Commas,
}

struct Parser<'a> {
    source: &'a str,
    cursor: Cursor<'a>,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    tree: Tree,
    enclosure: Enclosure,
    nesting: usize,
    /// Set from an error until the parser has found its feet.
    recovering: bool,
    /// The end of the latest operand and its descriptions.
    described_to: Span,
    /// The first token of the latest expression.
    expression_start: Span,
    /// The latest operand.
    last_operand: Option<ExprId>,
    /// Off while a comment is being tried as notation.
    reads_comments: bool,
}

impl<'a> Parser<'a> {
    fn new(
        source: &'a str,
        text: &'a Narrowed<'_>,
        options: &'a Options,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let exprs = Vec::with_capacity(8);
        Self {
            source,
            cursor: Cursor::new(text, options.tokens),
            options,
            diagnostics,
            tree: Tree {
                dialect: options.dialect,
                rules: options.custom_rules.unwrap_or(DialectRules::of(options.dialect)),
                order: options.order.clone(),
                exprs,
                ..Tree::default()
            },
            enclosure: Enclosure::None,
            nesting: 0,
            recovering: false,
            described_to: Span::default(),
            expression_start: Span::default(),
            last_operand: None,
            reads_comments: true,
        }
    }

    /// The modifier word at the start of some text, in this dialect, and its length.
    fn modifier_word(&self, text: &str) -> Option<(ModifierWord, usize)> {
        lexer::modifier_word(text, self.tree.rules)
    }

    fn modifier_run(&self, text: &str) -> Option<usize> {
        lexer::modifier_run(text, self.tree.rules)
    }

    fn token(&self) -> Token {
        self.cursor.next.token
    }

    fn span(&self) -> Span {
        self.cursor.next.span
    }

    fn text(&self) -> &'a str {
        self.cursor.text(self.cursor.next)
    }

    fn at_word(&self, word: &str) -> bool {
        self.token() == Token::Word && self.text().eq_ignore_ascii_case(word)
    }

    /// Whether a line break before the next token ends the statement, unless a keyword goes on.
    fn at_new_line(&self) -> bool {
        self.cursor.next.gap == Gap::Line && self.enclosure == Enclosure::None
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.token(), Token::End | Token::Semicolon | Token::Label)
    }

    /// Adds an expression that runs from `start` to the last thing consumed.
    fn add(&mut self, start: Span, kind: ExprKind) -> ExprId {
        self.add_at(start.to(self.cursor.previous), kind)
    }

    fn add_at(&mut self, span: Span, kind: ExprKind) -> ExprId {
        crate::push_sparingly(&mut self.tree.exprs, Expr { kind, span, description: None });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    /// Reports an error after which the parser has lost its place. `describe` is not called while
    /// it is still lost.
    fn fail(&mut self, describe: impl FnOnce(&Self) -> Diagnostic) {
        if !std::mem::replace(&mut self.recovering, true) {
            let diagnostic = describe(self);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports something after which parsing simply goes on.
    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.recovering {
            self.diagnostics.push(diagnostic);
        }
    }

    fn error_node(&mut self, parts: Vec<ExprId>) -> ExprId {
        let here = self.cursor.previous.after();
        let span = parts.iter().fold(here, |span, &part| span.to(self.tree[part].span));
        self.add_at(span, ExprKind::Error(parts))
    }

    /// Parses one level deeper.
    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let limit = self.options.limits.nesting;
        if self.nesting >= limit {
            let message = format!("this is nested deeper than the limit of {limit} levels");
            let hint = "name the inner parts with `let`";
            self.fail(|this| Diagnostic::new(Code::Limit, this.span(), message).hint(hint));
            self.skip_statement();
            return self.error_node(Vec::new());
        }
        self.nesting += 1;
        let id = crate::recurse(|| parse(self));
        self.nesting -= 1;
        id
    }

    /// Whether recovery should stop here, at what looks like the next statement.
    fn at_fresh_statement(&self) -> bool {
        let continues =
            matches!(self.token(), Token::CloseParen | Token::CloseBrace | Token::Comma)
                || ["then", "else", "in", "and", "or"].iter().any(|word| self.at_word(word));
        self.at_statement_end()
            || (self.cursor.next.gap == Gap::Line && !self.cursor.indented() && !continues)
    }

    fn skip_statement(&mut self) {
        while !self.at_fresh_statement() {
            self.cursor.bump(Class::Invalid);
        }
    }

    /// Skips to a closing bracket of this level, or to a comma if the level has them.
    fn skip_to_separator(&mut self) {
        let mut depth = 0usize;
        while !self.at_fresh_statement() {
            match self.token() {
                Token::Comma if depth == 0 && self.enclosure == Enclosure::Commas => return,
                Token::CloseParen | Token::CloseBrace if depth == 0 => return,
                Token::CloseParen | Token::CloseBrace => depth -= 1,
                Token::OpenParen | Token::OpenBrace => depth += 1,
                _ => {}
            }
            self.cursor.bump(Class::Invalid);
        }
    }
}
