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

mod assignment;
mod block;
mod block_mistakes;
mod description;
mod expression;
mod faces;
mod formula;
mod misplaced;
mod mistakes;
mod modifier;
mod modifier_mistakes;
mod operand;
mod setting;
mod skip;
mod statement;
mod table;
mod term;
mod text;
mod unknown_word;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::block::Surroundings;
use self::block_mistakes::Hindsight;
use self::setting::SettingsSeen;
use super::cursor::{Cursor, Gap, Lexeme};
use super::lexer::{self, ModifierWord, Token};
use super::narrow::Narrowed;
use super::{Expr, ExprId, ExprKind, Tree};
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
    let text = Narrowed::new(source);
    let mut parser = Parser::new(source, &text, options, diagnostics);
    parser.file();
    let mut known = std::mem::take(&mut parser.found);
    if known.missing_ends == 0 && known.own_dos.is_empty() {
        return parser.into_tree();
    }
    // `block_mistakes` says why a second parse finds the blocks that lack an `end`.
    drop(parser);
    known.own_dos.sort_unstable();
    *diagnostics = Diagnostics::default();
    let mut parser = Parser { known, ..Parser::new(source, &text, options, diagnostics) };
    parser.file();
    parser.into_tree()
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
    around: Surroundings,
    nesting: usize,
    settings: SettingsSeen,
    /// The `var`s that are in scope. Like `text_indices`, it is made only if it is needed.
    vars: Option<HashSet<Box<str>>>,
    /// Where each text is in the tree's table.
    text_indices: Option<HashMap<Arc<str>, u32>>,
    found: Hindsight,
    /// What the first parse found, if this is the second. Its count of missing `end`s goes down.
    known: Hindsight,
    /// How many blocks were opened in text that was skipped. Their `end`s are not reported.
    skipped_blocks: usize,
    /// True once blocks are nested too deeply, after which the rest of the text is skipped.
    has_given_up: bool,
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
        let rules = options.custom_rules.unwrap_or(DialectRules::of(options.dialect));
        Self {
            source,
            cursor: Cursor::new(text, options.for_editor, rules.has_macros()),
            options,
            diagnostics,
            tree: Tree {
                dialect: options.dialect,
                rules,
                order: options.order.clone(),
                exprs,
                ..Tree::default()
            },
            enclosure: Enclosure::None,
            around: Surroundings::default(),
            nesting: 0,
            settings: SettingsSeen::default(),
            vars: None,
            text_indices: None,
            found: Hindsight::default(),
            known: Hindsight::default(),
            skipped_blocks: 0,
            has_given_up: false,
            recovering: false,
            described_to: Span::default(),
            expression_start: Span::default(),
            last_operand: None,
            checks_comments: true,
        }
    }

    fn into_tree(self) -> Tree {
        Tree { tokens: self.cursor.classified.unwrap_or_default(), ..self.tree }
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

    fn is_word(&self, lexeme: Lexeme, word: &str) -> bool {
        self.is_any_word(lexeme, &[word])
    }

    fn is_any_word(&self, lexeme: Lexeme, words: &[&str]) -> bool {
        lexeme.token == Token::Word
            && words.iter().any(|word| self.cursor.text(lexeme).eq_ignore_ascii_case(word))
    }

    /// The next token, a label, without its colon.
    fn label_text(&self) -> &'a str {
        self.text().trim_end_matches(':').trim_end()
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

    /// Parses an expression one level deeper.
    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        self.deeper(parse).unwrap_or_else(|| self.error_node(Vec::new()))
    }

    /// Parses one level deeper, unless that passes the limit.
    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let limit = self.options.limits.nesting;
        if self.nesting >= limit {
            self.fail(|this| too_deep(limit, this.span()));
            if self.around.in_block {
                self.give_up();
            }
            self.skip_statement();
            return None;
        }
        self.nesting += 1;
        let parsed = crate::recurse(|| parse(self));
        self.nesting -= 1;
        Some(parsed)
    }
}

fn too_deep(limit: usize, span: Span) -> Diagnostic {
    let message = format!("this is nested deeper than the limit of {limit} levels");
    Diagnostic::new(Code::Limit, span, message).hint("name the inner parts with `let`")
}
