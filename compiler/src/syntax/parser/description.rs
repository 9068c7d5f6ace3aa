//! What describes an operand: `[fire]` or a comment after it, and in some dialects loose words.

use super::Parser;
use crate::diagnostic::Diagnostics;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::Token;
use crate::syntax::narrow::Narrowed;
use crate::syntax::tree::strip_delimiters;
use crate::syntax::{Class, ExprId, ExprKind, Statement, StatementKind};
use crate::{Claim, Code, Diagnostic, Options, Span};

/// For trailing words that look as if they were meant to be rolled.
pub(super) fn not_rolled(words: Span) -> Diagnostic {
    Diagnostic::new(Code::NotRolled, words, "these words are a description, and are not rolled")
        .hint("modifiers touch their dice, other rolls need an operator, and words between them go in `[…]`")
}

/// Whether trailing words go on with the roll, as those of `1d8 slashing + 2` and of
/// `1d8 slashing and 2d6 fire` do.
pub(super) fn swallows_term(words: &str) -> bool {
    has_operand(words) || words.split(|c: char| !c.is_alphanumeric()).any(is_counted_dice)
}

fn is_counted_dice(word: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let after_count = word.trim_start_matches(|c: char| c.is_ascii_digit());
    starts_with_digit(word) && after_count.strip_prefix(['d', 'D']).is_some_and(starts_with_digit)
}

/// A hyphen or a slash inside a word, as in `level-3` or `1/day`, is not an operator.
fn has_operand(words: &str) -> bool {
    words.match_indices(['+', '-', '−', '–', '*', '×', '/']).any(|(at, operator)| {
        let operand = words[at + operator.len()..].trim_start_matches([' ', '(']);
        let digits = operand.strip_prefix(['d', 'D']).unwrap_or(operand);
        let is_apart = operator == "+" || words[..at].ends_with(char::is_whitespace);
        is_apart && digits.starts_with(|c: char| c.is_ascii_digit())
    })
}

impl Parser<'_> {
    /// Takes the descriptions and the comments after an operand, on its line.
    pub(super) fn descriptions(&mut self, operand: ExprId) {
        loop {
            self.described_to = self.cursor.previous;
            if let Some((first, last)) = self.cursor.next.comments {
                self.describe(operand, first);
                self.described_to = last;
                self.warn_if_roll(last, operand);
            }
            if self.token() != Token::Description(true)
                || self.at_new_line()
                || self.text().starts_with("[[")
            {
                return;
            }
            let span = self.cursor.bump(Class::Description);
            self.describe(operand, span);
        }
    }

    /// Only the first description is kept. It is not part of its operand's span.
    pub(super) fn describe(&mut self, operand: ExprId, description: Span) {
        self.tree.exprs[operand.0 as usize].description.get_or_insert(description);
    }

    /// `6 # 2d6` and `d20 // 2` each end in a comment, but were probably meant to repeat and to divide.
    fn warn_if_roll(&mut self, comment: Span, operand: ExprId) {
        let (whole, text) =
            (self.cursor.text_of(comment), strip_delimiters(comment.text(self.source)));
        if !self.checks_comments || whole.starts_with("/*") || !self.is_one_roll(text) {
            return;
        }
        let mut warning =
            Diagnostic::new(Code::NotRolled, comment, "this is a comment, so it is not rolled");
        let roll = Span { start: comment.end - text.trim_start().len() as u32, ..comment };
        let mark = comment.before().until(roll);
        let left = &self.tree[operand];
        let could_be_count = matches!(left.kind, ExprKind::Integer(_))
            && left.span == self.expression_start
            && left.span == self.cursor.previous;
        if whole.starts_with('/') {
            warning = warning.fix("to divide", &[(mark, "/")]);
        } else if could_be_count && left.span.end < comment.start {
            warning = warning.fix("to repeat", &[(left.span.until(roll), "#")]);
        }
        if !whole.contains(']') {
            warning = warning
                .fix("to keep it as a description", &[(mark, "["), (comment.after(), "]")])
                .claiming(Claim::SameRoll);
        }
        self.report(warning);
    }

    fn is_one_roll(&self, text: &str) -> bool {
        // Most comments are prose, and have nothing in them that could be a number of sides.
        if !text.contains(|c: char| c.is_numeric() || c == '%' || c == 'F') {
            return false;
        }
        let (narrowed, mut found) = (Narrowed::new(text), Diagnostics::default());
        let options = Options { limits: self.options.limits, ..Options::default() };
        let parser = Parser::new(text, &narrowed, &options, &mut found);
        let mut parser = Parser { checks_comments: false, ..parser };
        parser.file();
        let tree = parser.into_tree();
        let is_one_output = matches!(
            tree.statements[..],
            [Statement { kind: StatementKind::Output { label: None, .. }, .. }]
        );
        is_one_output && tree.texts.is_empty() && found.errors() == 0
    }

    /// In some dialects, words after a roll and a space describe it.
    pub(super) fn trailing_words(&mut self) {
        let Some(operand) = self.last_operand else { return };
        let has_them = self.tree.rules.trailing_words && !self.around.in_block;
        if !has_them || self.recovering || !self.at_trailing_words() {
            return;
        }
        let looks_like_notation = self.at_modifier()
            || self.at_operand()
            || self.cursor.text_from(self.cursor.next).starts_with(":=");
        self.cursor.enter();
        let rest = self.cursor.rest();
        let words = rest[..rest.find([';', '\n', '\r']).unwrap_or(rest.len())].trim_end();
        let span = self.cursor.eat(words.len(), Class::Description);
        self.cursor.resume();
        self.describe(operand, span);
        if looks_like_notation {
            self.report(self.offer_brackets(not_rolled(span), span).claiming(Claim::SameRoll));
        } else if swallows_term(words) {
            self.report(not_rolled(span));
        }
    }

    fn at_trailing_words(&self) -> bool {
        let is_syntax_error = matches!(
            self.token(),
            Token::CloseParen
                | Token::CloseBrace
                | Token::Description(_)
                | Token::BlockComment(_)
                | Token::Compare(_)
                | Token::DoubleEqual
                | Token::Tally(_)
        );
        self.cursor.next.gap == Gap::Space && !is_syntax_error && !self.at_statement_end()
    }

    /// Adds a fix that makes loose words a description, or a comment if they hold square brackets.
    pub(super) fn offer_brackets(&self, diagnostic: Diagnostic, words: Span) -> Diagnostic {
        if self.cursor.text_of(words).contains(['[', ']']) {
            diagnostic.fix("make it a comment", &[(words.before(), "# note: ")])
        } else {
            diagnostic.fix_around("as a description", "[", words, "]")
        }
    }
}
