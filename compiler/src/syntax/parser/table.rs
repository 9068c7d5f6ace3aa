//! The two calls whose arguments are more than expressions: `table` and `map`.

use dicevm_vm::arithmetic::Compare;

use super::{Enclosure, Parser};
use crate::diagnostic::quote;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, ExprId, ExprKind, Pattern, Row};
use crate::{Code, Diagnostic, Span};

const EXAMPLE: &str = r#"for example `table(d6, 1..2: "miss", else: "hit")`"#;
const ROWS_READ: &str = r#"a row starts with `3:`, `1..3:`, `>= 7:`, `"text":` or `else:`"#;

impl Parser<'_> {
    /// Parses the brackets of a `table`, whose name is at `start`.
    pub(super) fn table(&mut self, start: Span) -> ExprId {
        let outer = std::mem::replace(&mut self.enclosure, Enclosure::Commas);
        let opener = self.cursor.bump(Class::Open);
        let key = self.expression();
        if self.token() == Token::Colon {
            let message = "a table starts with the value to look up, and this is a row";
            self.fail(|this| {
                Diagnostic::new(Code::Expected, this.tree[key].span, message).hint(EXAMPLE)
            });
        }
        let (mut rows, mut parts) = (Vec::<Row>::new(), vec![key]);
        while self.comma_before_row(opener) && self.token() != Token::CloseParen {
            let pattern = self.pattern();
            let value = self.expression();
            parts.push(value);
            rows.extend(pattern.map(|(pattern, span)| Row { pattern, span, value }));
        }
        let is_sound = parts.len() == rows.len() + 1 && !self.recovering;
        self.close_bracket(outer, Token::CloseParen);
        self.resume();
        let kind = if is_sound && self.check_rows(&rows, start.to(self.cursor.previous)) {
            ExprKind::Table { key, rows }
        } else {
            ExprKind::Error(parts)
        };
        self.add(start, kind)
    }

    /// Takes a comma, or reports that one is missing. Returns whether the table goes on.
    fn comma_before_row(&mut self, opener: Span) -> bool {
        let at_row = self.at_else_label()
            || (!self.recovering
                && self.cursor.next.gap != Gap::Touching
                && self.at_pattern_and_colon());
        if at_row || self.token() == Token::Colon {
            let message = "the rows of a table need a comma between them";
            let missing = Diagnostic::new(Code::MissingOperator, self.span(), message);
            if at_row {
                self.report(missing.fix("add one", &[(self.cursor.previous.after(), ",")]));
                self.recovering = false;
                return true;
            }
            self.fail(|_| {
                missing.label("the row that ends here was read as part of the value before it")
            });
        }
        self.next_item(opener, Token::CloseParen)
    }

    fn at_pattern_and_colon(&self) -> bool {
        const MAX_TOKENS: usize = 6;
        let is_in_pattern =
            |token| matches!(token, Token::Number | Token::Minus | Token::Dots | Token::Text(true));
        let mut ahead = self.cursor.tokens_from(self.cursor.next).take(MAX_TOKENS).skip(1);
        (is_in_pattern(self.token()) || self.at_word("else"))
            && ahead
                .find(|one| !is_in_pattern(one.token))
                .is_some_and(|one| one.token == Token::Colon)
    }

    /// Whether `else:` comes next at the start of a line, where it is read as a label.
    pub(super) fn at_else_label(&self) -> bool {
        self.token() == Token::Label && self.label_text().eq_ignore_ascii_case("else")
    }

    /// Takes a row's pattern and its colon.
    fn pattern(&mut self) -> Option<(Pattern, Span)> {
        let start = self.span();
        if self.token() == Token::Word || self.token() == Token::Label {
            return self.word_as_pattern();
        }
        let pattern = match self.token() {
            _ if self.at_text() => Pattern::Text(self.quoted_text()),
            Token::Compare(compare) => self.compared(compare)?,
            Token::DoubleEqual => self.compared(Compare::Equal)?,
            _ => self.range()?,
        };
        let span = start.to(self.cursor.previous);
        self.colon();
        Some((pattern, span))
    }

    fn compared(&mut self, compare: Compare) -> Option<Pattern> {
        self.cursor.bump(Class::Prefix);
        Some(Pattern::Compare(compare, self.key()?))
    }

    fn key(&mut self) -> Option<i64> {
        let key = self.whole();
        if key.is_none() {
            self.fail(|this| this.expected("a whole number for the row").hint(ROWS_READ));
        }
        key
    }

    /// A number or a range, or one of the ways in which printed tables write them.
    fn range(&mut self) -> Option<Pattern> {
        let start = self.span();
        if self.token() == Token::Dots {
            self.cursor.bump(Class::Range);
            let last = self.key()?;
            return Some(self.respelt(start, Pattern::Compare(Compare::AtMost, last)));
        }
        let first = self.key()?;
        let mark = self.token();
        let is_other_dots =
            mark == Token::Minus || self.at_word("to") || matches!(self.text(), "…" | "—");
        if self.at_arrow() || !(matches!(mark, Token::Dots | Token::Plus) || is_other_dots) {
            return Some(Pattern::Range(first, first));
        }
        self.cursor.bump(Class::Range);
        if mark == Token::Plus || self.token() == Token::Colon {
            let compare = if mark == Token::Minus { Compare::AtMost } else { Compare::AtLeast };
            return Some(self.respelt(start, Pattern::Compare(compare, first)));
        }
        let last_text = self.text();
        let last = self.key()?;
        // Percentile tables print 100 as `00`.
        let meant = if last_text == "00" && first > 0 {
            (first, 100)
        } else {
            (first.min(last), first.max(last))
        };
        if is_other_dots {
            return Some(self.respelt(start, Pattern::Range(meant.0, meant.1)));
        }
        if last < first {
            let (span, text) =
                (start.to(self.cursor.previous), format!("{}..{}", meant.0, meant.1));
            let message = "this range runs backwards, so the row is never chosen";
            let backwards = Diagnostic::new(Code::UnreachableRow, span, message);
            self.report(backwards.fix(format!("use `{text}`"), &[(span, &text)]));
        }
        Some(Pattern::Range(first, last))
    }

    /// Reports that the text from `start` on is not how this pattern is written.
    fn respelt(&mut self, start: Span, pattern: Pattern) -> Pattern {
        let text = match pattern {
            Pattern::Range(first, last) if first == last => first.to_string(),
            Pattern::Range(first, last) => format!("{first}..{last}"),
            Pattern::Compare(compare, key) => format!("{} {key}", compare.symbol()),
            Pattern::Text(index) => format!("\"{}\"", self.tree.texts[index as usize]),
            Pattern::Else => "else".into(),
        };
        let span = start.to(self.cursor.previous);
        let message = format!("a row cannot start with {}", quote(span.text(self.source)));
        let mistake = Diagnostic::new(Code::Expected, span, message).hint(ROWS_READ);
        self.report(mistake.fix(format!("use {}", quote(&text)), &[(span, &text)]));
        pattern
    }

    /// `else`, or a word that stands for it or for a number, or that lacks its quotes.
    fn word_as_pattern(&mut self) -> Option<(Pattern, Span)> {
        let rest = self.cursor.text_from(self.cursor.next);
        let word = match lexer::label_length(rest) {
            Some(len) => rest[..len - 1].trim_end(),
            None if self.at_word("else") => self.text(),
            None => "",
        };
        let is_else = word.eq_ignore_ascii_case("else");
        // A label that is not indented is more likely the next output, after a missing `)`.
        if word.is_empty() || (!is_else && self.token() == Token::Label && !self.cursor.indented())
        {
            self.fail(|this| this.expected("a row or `)`").hint(ROWS_READ));
            return None;
        }
        self.cursor.enter();
        let span =
            self.cursor.eat(word.len(), if is_else { Class::Keyword } else { Class::Invalid });
        self.cursor.resume();
        let means_else =
            ["_", "default", "otherwise"].iter().any(|one| one.eq_ignore_ascii_case(word));
        let boolean = (0..).zip(["false", "true"]).find(|(_, one)| one.eq_ignore_ascii_case(word));
        let pattern = match (is_else, means_else, boolean) {
            (true, ..) => Pattern::Else,
            (_, true, _) => self.respelt(span, Pattern::Else),
            (.., Some((key, _))) => self.respelt(span, Pattern::Range(key, key)),
            _ => {
                let text = Pattern::Text(self.intern(word));
                self.respelt(span, text)
            }
        };
        self.colon();
        Some((pattern, span))
    }

    fn at_arrow(&self) -> bool {
        let rest = self.cursor.text_from(self.cursor.next);
        rest.starts_with("=>") || rest.starts_with("->")
    }

    /// Takes the colon of a row.
    fn colon(&mut self) {
        if self.token() == Token::Colon {
            self.cursor.bump(Class::Colon);
        } else if self.at_arrow() || self.token() == Token::Compare(Compare::Equal) {
            self.take_in_place_of(":", if self.at_arrow() { 2 } else { 1 }, Class::Colon);
        } else {
            self.fail(|this| match this.token() {
                Token::Comma | Token::CloseParen => this.expected("`:` and the row's value").hint(
                    r#"each row has one number or range, and a value: `table(d3, 1..2: "a", 3: "b")`"#,
                ),
                _ => this.expected("`:`").fix("add one", &[(this.cursor.previous.after(), ":")]),
            });
            self.skip_rest_of_keys();
        }
    }

    /// Skips the `, 2, 3:` of `1, 2, 3: value`, so that the row has one error.
    fn skip_rest_of_keys(&mut self) {
        let is_in_keys = |token| matches!(token, Token::Number | Token::Comma | Token::Text(true));
        while is_in_keys(self.token()) && self.cursor.next.gap != Gap::Line {
            self.cursor.bump(Class::Invalid);
        }
    }

    /// Takes `len` bytes that stand where a symbol belongs, and reports them.
    pub(super) fn take_in_place_of(&mut self, symbol: &str, len: usize, class: Class) {
        let before = self.cursor.previous;
        self.cursor.enter();
        let span = self.cursor.eat(len, class);
        self.cursor.resume();
        let message = format!("expected `{symbol}`, and found {}", quote(span.text(self.source)));
        let gap = before.until(span);
        let is_blank = gap.text(self.source).trim().is_empty();
        let replaced = if symbol == ":" && is_blank { gap.to(span) } else { span };
        let mistake = Diagnostic::new(Code::Expected, span, message);
        self.report(mistake.fix(format!("use `{symbol}`"), &[(replaced, symbol)]));
    }

    /// Reports a table with no rows, or with a row after `else`. Returns whether it has any.
    fn check_rows(&mut self, rows: &[Row], table: Span) -> bool {
        let Some((_, others)) = rows.split_last() else {
            let empty = Diagnostic::new(Code::ArgumentCount, table, "this table has no rows");
            self.report(empty.hint(EXAMPLE));
            return false;
        };
        let early = others.iter().find(|row| row.pattern == Pattern::Else);
        if let Some(row) = early {
            let misplaced =
                Diagnostic::new(Code::Misplaced, row.span, "`else` has to be the last row");
            self.report(
                misplaced.hint("the first row that matches is chosen, and `else` always does"),
            );
        }
        early.is_none()
    }

    /// Parses the brackets of a `map`, whose name is at `start`.
    pub(super) fn map(&mut self, start: Span) -> ExprId {
        const MAP_READS: &str = "a `map` reads `map(4d6, @x => 2 * @x)`";
        let outer = std::mem::replace(&mut self.enclosure, Enclosure::Commas);
        let opener = self.cursor.bump(Class::Open);
        let pool = self.expression();
        let mut kind = ExprKind::Error(vec![pool]);
        if self.token() == Token::CloseParen {
            self.fail(|this| this.expected("`,` and a value for each entry").hint(MAP_READS));
        }
        if self.next_item(opener, Token::CloseParen) {
            if !matches!(self.token(), Token::Name | Token::Word) {
                self.fail(|this| this.expected("a name for each entry").hint(MAP_READS));
            }
            if let Some(name) = self.declared_name() {
                self.arrow(MAP_READS);
                kind = ExprKind::Map { pool, name, body: self.expression() };
            }
            if self.token() != Token::CloseParen {
                self.enclosure = Enclosure::Paren;
                if self.token() == Token::Comma {
                    self.fail(|this| this.expected("`)`").hint(MAP_READS));
                }
                self.fail(|this| this.unclosed(opener, Token::CloseParen));
                self.skip_to_separator();
            }
        }
        self.close_bracket(outer, Token::CloseParen);
        self.resume();
        self.add(start, kind)
    }

    fn arrow(&mut self, hint: &str) {
        if self.cursor.text_from(self.cursor.next).starts_with("=>") {
            self.cursor.enter();
            self.cursor.eat(2, Class::Define);
            self.cursor.resume();
        } else if self.at_arrow() || self.token() == Token::Colon {
            self.take_in_place_of("=>", if self.at_arrow() { 2 } else { 1 }, Class::Define);
        } else {
            self.fail(|this| this.expected("`=>`").hint(hint));
        }
    }
}
