//! The `dialect` and `order` lines.

use super::Parser;
use crate::catalog::look_up;
use crate::dialect::DIALECTS;
use crate::order::KINDS;
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, StatementKind};
use crate::{Code, Diagnostic, DialectRules, Order, Span};

/// The keyword of each setting, once it has been set.
#[derive(Default)]
pub(super) struct SettingsSeen {
    dialect: Option<Span>,
    order: Option<Span>,
}

impl Parser<'_> {
    pub(super) fn dialect_setting(&mut self) {
        self.settings.dialect = self.setting_keyword("dialect", self.settings.dialect);
        if let Some(dialect) = self.choice(DIALECTS, "dialect") {
            (self.tree.dialect, self.tree.rules) = (dialect, DialectRules::of(dialect));
            self.cursor.has_macros = self.tree.rules.has_macros();
        }
        self.resume();
    }

    pub(super) fn order_setting(&mut self) {
        self.settings.order = self.setting_keyword("order", self.settings.order);
        if self.at_word("written") {
            self.cursor.bump(Class::Setting);
            self.tree.order = Some(Order(Vec::new()));
            return;
        }
        let mut kinds = Vec::new();
        while let Some(kind) = self.choice(&KINDS, "kind of modifier") {
            if kinds.contains(&kind) {
                let message = "this kind is named twice";
                self.report(Diagnostic::new(Code::BadSetting, self.cursor.previous, message));
            } else {
                kinds.push(kind);
            }
            self.resume();
            if self.token() != Token::Comma {
                break;
            }
            self.cursor.bump(Class::Comma);
        }
        self.resume();
        self.tree.order = Some(Order(kinds));
    }

    /// Takes the keyword, and gives the one that counts. A setting may be given once, before any
    /// other kind of statement.
    fn setting_keyword(&mut self, word: &str, seen: Option<Span>) -> Option<Span> {
        let keyword = self.cursor.bump(Class::Keyword);
        let problem = |message| Diagnostic::new(Code::BadSetting, keyword, message);
        let previous = self.tree.statements.last();
        let is_late = previous.is_some_and(|one| !matches!(one.kind, StatementKind::Setting));
        if let Some(first) = seen {
            self.report(
                problem(format!("`{word}` is set twice")).related(first, "it is first set"),
            );
        } else if is_late || self.around.in_block {
            let message = format!("`{word}` has to come before all other statements");
            self.report(problem(message).hint("move it to the top"));
        } else {
            return Some(keyword);
        }
        seen
    }

    /// Takes one word from a table, and goes on to read directly. The word may change how the next
    /// token is read.
    fn choice<T: Copy>(&mut self, table: &[(&'static str, T)], what: &str) -> Option<T> {
        if self.token() != Token::Word {
            let (example, _) = table[1];
            self.fail(|this| this.expected(&format!("a {what}, such as `{example}`")));
            return None;
        }
        // It is read directly, since it may have digits, and a word's token has none.
        self.cursor.enter();
        let rest = self.cursor.rest();
        let word = &rest[..lexer::name_length(rest)];
        let span = self.cursor.eat(word.len(), Class::Setting);
        match look_up(table, what, word) {
            Ok(value) => Some(value),
            Err(message) => {
                let names = table.iter().map(|&(name, _)| name);
                self.fail(|_| {
                    Diagnostic::new(Code::BadSetting, span, message).suggest(span, word, names)
                });
                None
            }
        }
    }
}
