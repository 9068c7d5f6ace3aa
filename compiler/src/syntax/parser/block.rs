//! Blocks: `while`, `for`, `if … do` and `do … end`.
//!
//! A block's body is read as the top level is, a statement to a line, even inside brackets. What
//! goes wrong with its keywords is in `block_mistakes`.

use super::block_mistakes::Opened;
use super::{Enclosure, Parser};
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::Token;
use crate::syntax::{Body, Class, Edge, ExprId, ExprKind, Rank, Statement, StatementKind};
use crate::{Code, Diagnostic, Span};

/// What a body belongs to, which decides what may end it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// A loop, or the `else` of an `if`.
    Plain,
    /// An arm of an `if`, which an `else` may follow.
    Arm,
    /// `do … end`, which ends in a value.
    Value,
}

/// What is open around the parser's place.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Surroundings {
    /// Of the innermost body, if there is one.
    pub owner: Option<Owner>,
    /// Whether a block has begun, if only with its first keyword.
    pub in_block: bool,
    /// Whether an `else` would have an arm to end, in this body or one around it.
    pub in_arm: bool,
    /// Whether a bracket is open around the innermost body.
    pub in_brackets: bool,
    /// Whether the innermost body was opened with `{`, by mistake.
    pub in_braces: bool,
    /// The indentation of the line on which the current action starts. At the top level it is 0.
    pub indent: u32,
}

/// The word after its condition says which of the two an `if` is.
pub(super) enum If {
    Action(StatementKind),
    Value(ExprId),
}

impl Parser<'_> {
    pub(super) fn while_loop(&mut self) -> Option<StatementKind> {
        self.block(|this, opened| {
            let condition = this.expression();
            let body = this.do_and_body(opened, Owner::Plain);
            Some(StatementKind::While { condition, body })
        })
    }

    pub(super) fn for_loop(&mut self) -> Option<StatementKind> {
        self.block(|this, opened| {
            let counter = this.declared_name();
            this.keyword_in(opened);
            let first = this.bound_of_range();
            this.dots(opened, first);
            let last = this.bound_of_range();
            let body = this.do_and_body(opened, Owner::Plain);
            Some(StatementKind::For { counter: counter?, first, last, body })
        })
    }

    fn bound_of_range(&mut self) -> ExprId {
        if self.recovering { self.error_node(Vec::new()) } else { self.operators(Rank::Sum) }
    }

    /// Parses one level deeper, from a block's first keyword through its `end`.
    fn block<T>(&mut self, parse: impl FnOnce(&mut Self, &mut Opened) -> Option<T>) -> Option<T> {
        self.refuse_in_dialect(self.span());
        let outer = self.around;
        self.around.in_block = true;
        let parsed = self.deeper(|this| {
            let mut opened = Opened::at(this.cursor.next);
            let class = if this.at_word("do") { Class::Block(Edge::Open) } else { Class::Keyword };
            this.cursor.bump(class);
            let parsed = parse(this, &mut opened);
            this.end(opened, outer);
            parsed
        });
        self.around = outer;
        parsed.flatten()
    }

    /// Either kind of `if`. It is called one level deeper.
    pub(super) fn either_if(&mut self) -> If {
        let mut opened = Opened::at(self.cursor.next);
        let start = self.cursor.bump(Class::Keyword);
        let condition = self.expression();
        if !self.at_arm() {
            return If::Value(self.conditional(start, condition));
        }
        self.refuse_in_dialect(start);
        let outer = self.around;
        self.around.in_block = true;
        opened.is_on_first_arm = true;
        let body = self.do_and_body(&mut opened, Owner::Arm);
        opened.is_on_first_arm = false;
        let parsed = match self.value_in_arm(&body) {
            Some(then) => If::Value(self.conditional_with_do(start, condition, then, opened)),
            None => {
                let kind = self.further_arms(&mut opened, vec![(condition, body)]);
                self.end(opened, outer);
                If::Action(kind)
            }
        };
        self.around = outer;
        parsed
    }

    fn further_arms(
        &mut self,
        opened: &mut Opened,
        mut arms: Vec<(ExprId, Body)>,
    ) -> StatementKind {
        while let Some(has_condition) = self.keyword_else(opened) {
            if !has_condition {
                self.skip_opener_after_else(opened);
                return StatementKind::If {
                    arms,
                    otherwise: Some(self.body(opened, Owner::Plain)),
                };
            }
            opened.head = self.cursor.previous;
            let condition = self.expression();
            arms.push((condition, self.do_and_body(opened, Owner::Arm)));
        }
        StatementKind::If { arms, otherwise: None }
    }

    /// Takes `else` or `else if`, if one comes next, and says whether it has the `if`.
    fn keyword_else(&mut self, opened: &mut Opened) -> Option<bool> {
        if opened.lacks_end {
            return None;
        }
        self.skip_brace_before_else(opened);
        if !self.at_word("else") {
            return self.misspelt_else(opened);
        }
        let second = self.cursor.second();
        let has_condition = second.gap != Gap::Line && self.is_word(second, "if");
        self.recovering = false;
        self.cursor.bump(Class::Block(if has_condition { Edge::Close } else { Edge::Middle }));
        if has_condition {
            self.cursor.bump(Class::Keyword);
        }
        Some(has_condition)
    }

    /// `do … end` as an operand.
    pub(super) fn do_block(&mut self) -> ExprId {
        let start = self.span();
        let kind = self.block(|this, opened| {
            let mut body = this.body(opened, Owner::Value);
            let is_value = |last: &mut Statement| bare_expression(last).is_some();
            let value = match body.statements.pop_if(is_value) {
                Some(last) => bare_expression(&last)?,
                None => this.missing_value(opened, &body),
            };
            Some(ExprKind::Do { body, value })
        });
        self.add(start, kind.unwrap_or(ExprKind::Error(Vec::new())))
    }

    fn do_and_body(&mut self, opened: &mut Opened, owner: Owner) -> Body {
        if self.at_word("do") {
            self.cursor.bump(Class::Block(Edge::Open));
        } else {
            self.missing_do(opened);
        }
        if opened.has_lost_body {
            return Body { statements: Vec::new(), span: self.cursor.previous.after() };
        }
        self.body(opened, owner)
    }

    /// The statements up to the keyword that ends them, which is left to be taken.
    fn body(&mut self, opened: &mut Opened, owner: Owner) -> Body {
        let (opener, outer) = (self.cursor.previous, self.around);
        let enclosure = std::mem::replace(&mut self.enclosure, Enclosure::None);
        self.around = Surroundings {
            owner: Some(owner),
            in_arm: outer.in_arm || owner == Owner::Arm,
            in_brackets: outer.in_brackets || enclosure != Enclosure::None,
            in_braces: opened.has_braces,
            ..outer
        };
        self.recovering = self.has_given_up;
        let mut statements: Vec<Statement> = Vec::new();
        loop {
            self.skip_semicolons();
            if self.seems_closed(opened, owner, &statements) || self.at_body_end() {
                break;
            }
            self.around.indent = self.cursor.next.indent;
            // A last line such as `-@loss` is an ordinary value.
            let is_negation =
                self.token() == Token::Minus && self.cursor.second().gap == Gap::Touching;
            if owner == Owner::Value && !is_negation {
                self.warn_of_leading_sign(statements.last().and_then(Statement::expr));
            }
            let before = self.cursor.previous;
            let Some(statement) = self.whole_statement() else { continue };
            self.check_place(&statement, before, statements.is_empty(), opened);
            statements.push(statement);
        }
        for statement in &statements {
            if let StatementKind::Var { name, .. } = &statement.kind {
                self.vars.as_mut().map(|vars| vars.remove(&name.text));
            }
        }
        (self.enclosure, self.around) = (enclosure, outer);
        Body { statements, span: opener.until(self.span()) }
    }

    /// Reports a keyword or an operator that needs state, if the dialect has none. Nothing inside a
    /// block is reported, since the block has been.
    pub(super) fn refuse_in_dialect(&mut self, word: Span) {
        if self.tree.rules.actions || self.around.in_block {
            return;
        }
        let what = match self.cursor.text_of(word).to_lowercase().as_str() {
            "if" => "if … do".into(),
            word => word.to_owned(),
        };
        let message = format!("`{}` has no `{what}`", self.tree.rules.name);
        let hint = "variables, loops and `given` are in `standard`";
        self.report(Diagnostic::new(Code::NotInDialect, word, message).hint(hint));
    }
}

/// The expression of a statement that is nothing else.
pub(super) fn bare_expression(statement: &Statement) -> Option<ExprId> {
    match statement.kind {
        StatementKind::Output { label: None, value } => Some(value),
        _ => None,
    }
}
