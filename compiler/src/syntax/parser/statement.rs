//! Files and statements.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use super::block::If;
use crate::syntax::lexer::Token;
use crate::syntax::{Class, ExprId, Name, Statement, StatementKind};
use crate::{Claim, Code, Diagnostic, Span};

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        self.skip_semicolons();
        while self.token() != Token::End {
            self.warn_of_leading_sign(self.tree.statements.last().and_then(Statement::expr));
            if let Some(statement) = self.whole_statement() {
                crate::push_growing_slowly(&mut self.tree.statements, statement);
            }
            self.skip_semicolons();
        }
    }

    pub(super) fn skip_semicolons(&mut self) {
        while self.token() == Token::Semicolon {
            self.cursor.bump(Class::Semicolon);
        }
    }

    /// A statement, and whatever is left before the next one.
    pub(super) fn whole_statement(&mut self) -> Option<Statement> {
        (self.recovering, self.last_operand) = (false, None);
        let start = self.span();
        let kind = self.statement();
        self.finish_statement(start, matches!(kind, Some(StatementKind::Setting)));
        // `described_to` may still be that of an earlier statement.
        let span = start.to(self.cursor.previous).to(self.described_to.max(start));
        Some(Statement { kind: kind?, span })
    }

    /// Reports and skips whatever is left before the next statement.
    fn finish_statement(&mut self, start: Span, is_setting: bool) {
        self.trailing_words();
        let is_over = self.at_statement_end() || self.at_new_line() || self.at_body_end()
            // A block that lacks its `end` has taken the `;` after it.
            || (self.found.missing_ends > 0 && self.previous_text() == ";" && self.span() != start);
        if is_over && !self.recovering {
            return;
        }
        let after_end =
            self.last_operand.is_none() && self.previous_text().eq_ignore_ascii_case("end");
        let at_another = match after_end || is_setting {
            true => self.at_action() || self.at_operand() || self.at_formula(),
            false => self.token() == Token::Name && self.starts_sure_action(self.cursor.next),
        };
        if at_another && !self.recovering {
            let message = "two statements on one line need a `;` between them";
            let missing = Diagnostic::new(Code::Expected, self.span(), message);
            return self.report(missing.fix("add one", &[(self.cursor.previous.after(), ";")]));
        }
        if self.at_word("end") && !self.recovering && (after_end || self.skipped_blocks > 0) {
            self.stray_keyword();
        }
        self.fail(Self::unexpected_after_operand);
        // Every statement consumes at least one token, so that parsing ends.
        if self.span() == start {
            self.cursor.bump(Class::Invalid);
        }
        self.skip_statement();
    }

    /// Whether a chat tool's command or wrapper comes next, in a dialect that has those.
    fn at_formula(&self) -> bool {
        self.tree.rules.formulas.is_some() && self.text().starts_with(['/', '!', '['])
    }

    /// `None` for one of which too little is left, such as a definition that has no name.
    fn statement(&mut self) -> Option<StatementKind> {
        match self.token() {
            Token::Label => {
                let text = self.label_text();
                let label =
                    Name { text: text.into(), span: self.cursor.span_from_next(text.len()) };
                self.cursor.bump(Class::Label);
                Some(StatementKind::Output { label: Some(label), value: self.expression() })
            }
            Token::Name if self.tree.rules.formulas.is_none() && self.at_assignment() => {
                self.assignment()
            }
            // No keyword is this short, and most rolls start so.
            Token::Word if self.text().len() > 1 => self.statement_from_word(),
            _ => Some(self.unlabelled_output()),
        }
    }

    fn unlabelled_output(&mut self) -> StatementKind {
        StatementKind::Output { label: None, value: self.expression() }
    }

    fn statement_from_word(&mut self) -> Option<StatementKind> {
        if self.at_word("dialect") {
            self.dialect_setting();
            Some(StatementKind::Setting)
        } else if self.at_word("order") {
            self.order_setting();
            Some(StatementKind::Setting)
        } else if self.at_word("input") {
            self.input()
        } else if self.at_word("def") {
            self.def()
        } else if self.at_word("let") {
            self.let_statement()
        } else if self.tree.rules.formulas.is_some() {
            Some(self.unlabelled_output())
        } else if self.at_word("var") {
            self.var()
        } else if self.at_word("while") {
            self.while_loop()
        } else if self.at_word("for") {
            self.for_loop()
        } else if self.at_word("if") {
            Some(match self.deeper(Self::either_if)? {
                If::Action(kind) => kind,
                If::Value(value) => StatementKind::Output { label: None, value },
            })
        } else if self.at_word("given") {
            self.refuse_in_dialect(self.span());
            self.cursor.bump(Class::Keyword);
            Some(StatementKind::Given(self.expression()))
        } else if self.at_word("end") || self.at_word("else") {
            self.stray_keyword();
            None
        } else {
            Some(self.unlabelled_output())
        }
    }

    fn let_statement(&mut self) -> Option<StatementKind> {
        let start = self.span();
        let (name, value) = self.binding()?;
        if !self.at_word("in") {
            return Some(StatementKind::Let { name, value });
        }
        let value = self.nested(|this| this.let_body(start, name, value));
        Some(StatementKind::Output { label: None, value })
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

    pub(super) fn equals(&mut self) {
        if self.cursor.text_from(self.cursor.next).starts_with(":=") {
            return self.take_in_place_of("=", 2, Class::Define);
        }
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
    pub(super) fn warn_of_leading_sign(&mut self, roll_above: Option<ExprId>) {
        if !matches!(self.token(), Token::Plus | Token::Minus) {
            return;
        }
        let follows_roll = !self.recovering && roll_above.is_some();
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
                    .fix("to start a new roll, end that line with `;`", &[(end, ";")])
                    .claiming(Claim::SameRoll),
            );
        }
    }
}
