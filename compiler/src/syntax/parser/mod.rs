//! A recursive-descent parser.
//!
//! Each part of the grammar is a method that consumes its text and adds its expression to the tree.
//! For `hit: 2d20kh1 + 5`, `statement` takes the label and asks for an `expression`. That asks for an
//! `operand`, which takes the `2`, finds a `d` touching it, and has `dice` and `modifiers` read the
//! rest of the term. `operators` then takes the `+`, asks for another operand, and adds the chain.
//!
//! A syntax error does not end the parse. The first one is reported and sets `recovering`, and
//! further ones are not reported until a closing bracket, a comma or the next statement. So in
//! `max(1 2 3, d6)`, only the `2` is reported. It and the `3` are skipped, and `d6` is parsed as usual.

mod description;
mod expression;
mod mistakes;
mod modifier;
mod modifier_mistakes;
mod operand;
mod setting;
mod statement;
mod term;

use super::cursor::{Cursor, Gap};
use super::lexer::{self, ModifierWord, Token};
use super::narrow::Narrowed;
use super::{Class, Expr, ExprId, ExprKind, Tree};
use crate::diagnostic::Diagnostics;
use crate::{Code, Diagnostic, DialectRules, Options, Span};

pub(crate) fn parse(source: &str, options: &Options, diagnostics: &mut Diagnostics) -> Tree {
    // A span holds its offsets in 32 bits.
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
    /// True after a syntax error, until the parser reaches a closing bracket, a comma, the keyword
    /// that it needs or the next statement. Further errors are not reported meanwhile.
    recovering: bool,
    /// The last token of the latest operand, or of its descriptions.
    described_to: Span,
    /// The first token of the latest expression.
    expression_start: Span,
    last_operand: Option<ExprId>,
    /// False while a comment is itself being parsed, to see whether it is a roll.
    checks_comments: bool,
}

impl<'a> Parser<'a> {
    fn new(
        source: &'a str,
        text: &'a Narrowed<'a>,
        options: &'a Options,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let exprs = Vec::with_capacity(8);
        Self {
            source,
            cursor: Cursor::new(text, options.for_editor),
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
            checks_comments: true,
        }
    }

    /// The modifier word at the start of some text, in this dialect, and its length.
    fn modifier_word(&self, text: &str) -> Option<(ModifierWord, usize)> {
        lexer::modifier_word(text, self.tree.rules)
    }

    fn modifier_run(&self, text: &str) -> Option<usize> {
        lexer::modifier_run(text, self.tree.rules)
    }

    /// The next token. [`Parser::span`] and [`Parser::text`] are about it too.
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

    /// Whether the next token starts a line outside any brackets. That ends the statement, unless the
    /// token is a keyword that continues it.
    fn at_new_line(&self) -> bool {
        self.cursor.next.gap == Gap::Line && self.enclosure == Enclosure::None
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.token(), Token::End | Token::Semicolon | Token::Label)
    }

    /// The text of the last thing consumed.
    fn previous_text(&self) -> &'a str {
        self.cursor.text_of(self.cursor.previous)
    }

    /// Goes back to tokens after reading directly, unless an error has done so already.
    fn resume(&mut self) {
        if self.cursor.previous.end > self.span().start {
            self.cursor.resume();
        }
    }

    /// Adds an expression that runs from `start` to the last thing consumed.
    fn add(&mut self, start: Span, kind: ExprKind) -> ExprId {
        self.add_at(start.to(self.cursor.previous), kind)
    }

    fn add_at(&mut self, span: Span, kind: ExprKind) -> ExprId {
        crate::push_growing_slowly(&mut self.tree.exprs, Expr { kind, span, description: None });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    /// Reports a syntax error and starts to recover, unless the parser is recovering already.
    fn fail(&mut self, describe: impl FnOnce(&Self) -> Diagnostic) {
        if !std::mem::replace(&mut self.recovering, true) {
            let diagnostic = describe(self);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a warning, or an error that needs no recovery.
    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.recovering {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Stands in for what could not be parsed. It keeps the parts that could, for editors.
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
