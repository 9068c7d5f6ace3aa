//! Skipping what follows a syntax error, to a place from which parsing can go on.

use super::{Enclosure, Parser};
use crate::syntax::Class;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::Token;

/// The blocks that have been opened in the text that is being skipped.
#[derive(Default)]
struct Skipped {
    open_blocks: usize,
    /// Whether the next `do` is that of an `else if`, and so opens no block.
    in_else_if: bool,
}

impl Parser<'_> {
    /// Whether recovery should stop here, at what looks like the next statement or the end of a body.
    pub(super) fn at_fresh_statement(&self) -> bool {
        let at_end = self.around.owner.is_some() && self.at_word("end");
        self.at_statement_end() || at_end || self.at_fresh_line()
    }

    fn at_fresh_line(&self) -> bool {
        let next = self.cursor.next;
        let is_outdented = match self.around.owner {
            Some(_) => next.indent <= self.around.indent,
            None => !self.cursor.indented(),
        };
        let ends_arm = self.around.in_arm && next.indent < self.around.indent;
        let continues = matches!(next.token, Token::CloseParen | Token::CloseBrace | Token::Comma)
            || self.is_any_word(next, &["then", "in", "and", "or"])
            || (self.at_word("else") && !ends_arm);
        next.gap == Gap::Line && is_outdented && !continues
    }

    pub(super) fn skip_statement(&mut self) {
        let mut brackets = 0usize;
        self.skip_until(|this| {
            let is_over = brackets == 0 && this.at_body_end();
            match this.token() {
                Token::OpenParen | Token::OpenBrace => brackets += 1,
                Token::CloseParen | Token::CloseBrace => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            is_over
        });
    }

    /// Skips to a closing bracket of this level, or to a comma if the level has them.
    pub(super) fn skip_to_separator(&mut self) {
        let mut depth = 0usize;
        self.skip_until(|this| {
            match this.token() {
                Token::Comma if depth == 0 && this.enclosure == Enclosure::Commas => return true,
                Token::CloseParen | Token::CloseBrace if depth == 0 => return true,
                Token::CloseParen | Token::CloseBrace => depth -= 1,
                Token::OpenParen | Token::OpenBrace => depth += 1,
                _ => {}
            }
            false
        });
    }

    /// Skips to the next statement at the latest. A block that starts on the way is skipped too, as
    /// far as it is indented.
    fn skip_until(&mut self, mut stops: impl FnMut(&Self) -> bool) {
        let mut skipped = Skipped::default();
        loop {
            let is_over = if skipped.open_blocks == 0 {
                self.at_fresh_statement() || stops(self)
            } else {
                self.token() == Token::End
                    || (self.at_fresh_line() && !self.at_word("end") && !self.at_word("else"))
            };
            if is_over {
                break;
            }
            if self.at_word("else") && skipped.open_blocks > 0 {
                let second = self.cursor.second();
                skipped.in_else_if = second.gap != Gap::Line && self.is_word(second, "if");
            } else if self.at_word("then") {
                skipped.in_else_if = false;
            } else if self.at_word("do") {
                skipped.open_blocks += usize::from(!std::mem::take(&mut skipped.in_else_if));
            } else if self.at_word("end") {
                skipped.open_blocks = skipped.open_blocks.saturating_sub(1);
            }
            self.cursor.bump(Class::Invalid);
        }
        self.skipped_blocks += skipped.open_blocks;
    }

    /// Skips all that is left, and reports no more.
    pub(super) fn give_up(&mut self) {
        self.has_given_up = true;
        while self.token() != Token::End {
            self.cursor.bump(Class::Invalid);
        }
    }
}
