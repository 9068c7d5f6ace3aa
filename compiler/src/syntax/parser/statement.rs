//! Files and statements.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use super::setting::SettingsSeen;
use crate::syntax::lexer::Token;
use crate::syntax::{Class, ExprId, Name, Statement, StatementKind, Tree};
use crate::{Code, Diagnostic, Span};

impl Parser<'_> {
    pub(super) fn file(mut self) -> Tree {
        let mut settings = SettingsSeen::default();
        while self.token() != Token::End {
            if self.token() == Token::Semicolon {
                self.cursor.bump(Class::Semicolon);
                continue;
            }
            self.warn_of_leading_sign();
            (self.recovering, self.last_operand) = (false, None);
            let start = self.span();
            let kind = self.statement(&mut settings);
            self.finish_statement(start);
            // `described_to` may still be that of an earlier statement.
            let span = start.to(self.cursor.previous).to(self.described_to.max(start));
            if let Some(kind) = kind {
                crate::push_growing_slowly(&mut self.tree.statements, Statement { kind, span });
            }
        }
        self.tree.tokens = self.cursor.classified.unwrap_or_default();
        self.tree
    }

    /// Reports and skips whatever is left before the next statement.
    fn finish_statement(&mut self, start: Span) {
        self.trailing_words();
        if self.recovering || !(self.at_statement_end() || self.at_new_line()) {
            self.fail(Self::unexpected_after_operand);
            // Every statement consumes at least one token, so that parsing ends.
            if self.span() == start {
                self.cursor.bump(Class::Invalid);
            }
            self.skip_statement();
        }
    }

    /// `None` for a definition that has no name.
    fn statement(&mut self, settings: &mut SettingsSeen) -> Option<StatementKind> {
        if self.token() == Token::Label {
            let text = self.text().trim_end_matches(':').trim_end();
            let label = Name { text: text.into(), span: self.cursor.span_from_next(text.len()) };
            self.cursor.bump(Class::Label);
            return Some(StatementKind::Output { label: Some(label), value: self.expression() });
        }
        if self.at_word("dialect") {
            self.dialect_setting(settings);
            return Some(StatementKind::Setting);
        }
        if self.at_word("order") {
            self.order_setting(settings);
            return Some(StatementKind::Setting);
        }
        if self.at_word("input") {
            return self.input();
        }
        if self.at_word("def") {
            return self.def();
        }
        if self.at_word("let") {
            let start = self.span();
            let (name, value) = self.binding()?;
            if !self.at_word("in") {
                return Some(StatementKind::Let { name, value });
            }
            let value = self.nested(|this| this.let_body(start, name, value));
            return Some(StatementKind::Output { label: None, value });
        }
        Some(StatementKind::Output { label: None, value: self.expression() })
    }

    fn input(&mut self) -> Option<StatementKind> {
        self.cursor.bump(Class::Keyword);
        let name = self.name()?;
        self.equals();
        let negative = self.token() == Token::Minus;
        if negative {
            self.cursor.bump(Class::Prefix);
        }
        let mut default = 0;
        match self.text().parse::<i64>() {
            Ok(magnitude) if self.token() == Token::Number && !self.recovering => {
                default = if negative { -magnitude } else { magnitude };
                self.cursor.bump(Class::Number);
            }
            _ => self.fail(|this| {
                let hint =
                    "an input is a plain whole number; use `let` for anything that is rolled";
                this.expected("a whole number").hint(hint)
            }),
        }
        if !self.at_statement_end() && !self.at_new_line() {
            self.fail(|this| {
                this.expected("the end of the line")
                    .hint("use `let` for anything but a plain whole number")
            });
        }
        Some(StatementKind::Input { name, default })
    }

    fn def(&mut self) -> Option<StatementKind> {
        self.cursor.bump(Class::Keyword);
        let name = self.name()?;
        let mut parameters = Vec::new();
        if self.token() == Token::OpenParen {
            self.cursor.bump(Class::Open);
            parameters.extend(self.name());
            while self.token() == Token::Comma {
                self.cursor.bump(Class::Comma);
                parameters.extend(self.name());
            }
            self.expect(Token::CloseParen, Class::Close, "`,` or `)`");
        }
        self.equals();
        Some(StatementKind::Def { name, parameters, body: self.expression() })
    }

    /// `let NAME = expr`, up to any `in`.
    pub(super) fn binding(&mut self) -> Option<(Name, ExprId)> {
        self.cursor.bump(Class::Keyword);
        let name = self.name()?;
        self.equals();
        let value = self.expression();
        Some((name, value))
    }

    pub(super) fn name(&mut self) -> Option<Name> {
        if self.token() != Token::Name {
            self.fail(|this| match (this.token(), this.expected("a name, such as `@roll`")) {
                (Token::Word, expected) => {
                    expected.fix("names start with `@`", &[(this.span().before(), "@")])
                }
                (_, expected) => expected,
            });
            return None;
        }
        Some(Name { text: self.text().into(), span: self.cursor.bump(Class::Name) })
    }

    fn equals(&mut self) {
        self.expect(Token::Compare(Compare::Equal), Class::Define, "`=`");
    }

    fn expect(&mut self, token: Token, class: Class, what: &str) {
        if self.token() == token {
            self.cursor.bump(class);
        } else {
            self.fail(|this| this.expected(what));
        }
    }

    /// A line that starts with `+` or `-` is a new roll, but may be meant to continue the one above.
    fn warn_of_leading_sign(&mut self) {
        if !matches!(self.token(), Token::Plus | Token::Minus) {
            return;
        }
        let follows_roll = !self.recovering
            && self.tree.statements.last().is_some_and(|last| last.expr().is_some());
        let after_semicolon = self.previous_text().ends_with(';');
        if follows_roll && !after_semicolon {
            let (sign, moved) = (self.span(), format!(" {}", self.text()));
            let end = self.cursor.previous.after();
            self.report(
                Diagnostic::new(Code::NewRoll, sign, "this line starts a new roll")
                    .label("this does not continue the line above")
                    .fix(
                        "to continue that line, end it with the operator",
                        &[(end, &moved), (sign, "")],
                    )
                    .fix("to start a new roll, end that line with `;`", &[(end, ";")]),
            );
        }
    }
}
