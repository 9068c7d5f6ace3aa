//! Files and statements.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use crate::catalog::look_up;
use crate::dialect::DIALECTS;
use crate::order::KINDS;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, ExprId, Name, Statement, StatementKind, Tree};
use crate::{Code, Diagnostic, DialectRules, Order, Span};

impl Parser<'_> {
    pub(super) fn file(mut self) -> Tree {
        let mut settings = Vec::new();
        while self.token() != Token::End {
            if self.token() == Token::Semicolon {
                self.cursor.bump(Class::Semicolon);
                continue;
            }
            self.warn_of_leading_sign();
            (self.recovering, self.last_operand) = (false, None);
            let start = self.span();
            let kind = self.statement(&mut settings);
            self.trailing_words();
            if self.recovering || !(self.at_statement_end() || self.at_new_line()) {
                self.fail(Self::unexpected_after_operand);
                if self.span() == start {
                    self.cursor.bump(Class::Invalid);
                }
                self.skip_statement();
            }
            let span = start.to(self.cursor.previous).to(self.described_to.max(start));
            if let Some(kind) = kind {
                crate::push_sparingly(&mut self.tree.statements, Statement { kind, span });
            }
        }
        self.tree.tokens = self.cursor.classified.unwrap_or_default();
        self.tree
    }

    fn statement(&mut self, settings: &mut Vec<(&'static str, Span)>) -> Option<StatementKind> {
        if self.token() == Token::Label {
            let text = self.text().trim_end_matches(':').trim_end();
            let label = Name { text: text.into(), span: self.cursor.span_from_next(text.len()) };
            self.cursor.bump(Class::Label);
            return Some(StatementKind::Output { label: Some(label), value: self.expression() });
        }
        if let Some(word) = ["dialect", "order"].into_iter().find(|word| self.at_word(word)) {
            self.setting(word, settings);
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

    fn setting(&mut self, word: &'static str, settings: &mut Vec<(&'static str, Span)>) {
        let keyword = self.cursor.bump(Class::Keyword);
        let problem = |message| Diagnostic::new(Code::BadSetting, keyword, message);
        if let Some(&(_, first)) = settings.iter().find(|(earlier, _)| *earlier == word) {
            self.report(
                problem(format!("`{word}` is set twice")).related(first, "it is first set"),
            );
        } else if self
            .tree
            .statements
            .last()
            .is_some_and(|last| !matches!(last.kind, StatementKind::Setting))
        {
            self.report(
                problem(format!("`{word}` has to come before all other statements"))
                    .hint("move it to the top"),
            );
        } else {
            settings.push((word, keyword));
        }

        if word == "dialect" {
            if let Some(dialect) = self.choice(DIALECTS, "dialect") {
                (self.tree.dialect, self.tree.rules) = (dialect, DialectRules::of(dialect));
            }
        } else if self.at_word("written") {
            self.cursor.bump(Class::Setting);
            self.tree.order = Some(Order(Vec::new()));
        } else {
            let mut kinds = Vec::new();
            while let Some(kind) = self.choice(&KINDS, "kind of modifier") {
                if kinds.contains(&kind) {
                    self.report(Diagnostic::new(
                        Code::BadSetting,
                        self.cursor.previous,
                        "this kind is named twice",
                    ));
                } else {
                    kinds.push(kind);
                }
                if self.token() != Token::Comma {
                    break;
                }
                self.cursor.bump(Class::Comma);
            }
            self.tree.order = Some(Order(kinds));
        }
    }

    /// One word from a table.
    fn choice<T: Copy>(&mut self, table: &[(&'static str, T)], what: &str) -> Option<T> {
        if self.token() != Token::Word {
            self.fail(|this| this.expected(&format!("a {what}, such as `{}`", table[1].0)));
            return None;
        }
        self.cursor.enter();
        let rest = self.cursor.rest();
        let word = &rest[..lexer::name_length(rest)];
        let span = self.cursor.eat(word.len(), Class::Setting);
        self.cursor.resume();
        let names = table.iter().map(|&(name, _)| name);
        let unknown =
            |message| Diagnostic::new(Code::BadSetting, span, message).suggest(span, word, names);
        look_up(table, what, word).map_err(|message| self.fail(|_| unknown(message))).ok()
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
            match self.token() {
                Token::CloseParen => drop(self.cursor.bump(Class::Close)),
                _ => self.fail(|this| this.expected("`,` or `)`")),
            }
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
        match self.token() {
            Token::Compare(Compare::Equal) => drop(self.cursor.bump(Class::Define)),
            _ => self.fail(|this| this.expected("`=`")),
        }
    }

    /// In some dialects, words after a roll and a space describe it.
    fn trailing_words(&mut self) {
        let not_words =
            matches!(self.token(), Token::CloseParen | Token::CloseBrace | Token::Description(_))
                || matches!(
                    self.token(),
                    Token::Compare(_)
                        | Token::DoubleEqual
                        | Token::Tally(_)
                        | Token::BlockComment(_)
                );
        let spaced = self.cursor.next.gap == Gap::Space;
        let Some(operand) = self.last_operand else { return };
        if !self.tree.rules.trailing_words
            || !spaced
            || not_words
            || self.recovering
            || self.at_statement_end()
        {
            return;
        }
        let like_notation = self.at_modifier() || self.at_operand();
        self.cursor.enter();
        let rest = self.cursor.rest();
        let words = rest[..rest.find([';', '\n', '\r']).unwrap_or(rest.len())].trim_end();
        let span = self.cursor.eat(words.len(), Class::Description);
        self.cursor.resume();
        self.tree.exprs[operand.0 as usize].description.get_or_insert(span);
        if like_notation {
            let warning = Diagnostic::new(
                Code::NotRolled,
                span,
                "these words are a description, and are not rolled",
            )
            .hint("modifiers touch their dice, and other rolls need an operator");
            self.report(self.offer_brackets(warning, span));
        }
    }

    fn warn_of_leading_sign(&mut self) {
        let follows_roll = !self.recovering
            && self.tree.statements.last().is_some_and(|last| last.expr().is_some());
        let after_semicolon = self.cursor.previous.text(self.source).ends_with([';', '；']);
        if follows_roll && !after_semicolon && matches!(self.token(), Token::Plus | Token::Minus) {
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
