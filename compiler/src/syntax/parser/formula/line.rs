//! What stands around and between the parts of a roll: commands, wrappers, labels and comments.

use super::lexer::{Piece, leading, unpaired};
use super::{Read, Reader};
use crate::diagnostic::quote;
use crate::formulas::{Command, References};
use crate::syntax::lexer::{self, line_length};
use crate::syntax::parser::description::{not_rolled, swallows_term};
use crate::syntax::{Class, Dice, ExprId, ExprKind, Sides};
use crate::{Code, Diagnostic, Span};

/// The most rolls of one command.
const MAX_REPEATS: i64 = 100;

impl Reader<'_, '_> {
    pub fn line(&mut self) -> Read<ExprId> {
        let line_start = self.ahead(0);
        self.skip_space();
        let wrapper = (!self.tool.inline_rolls && self.at(Piece::OpenInline)).then(|| {
            let opener = self.take(Class::Open);
            self.is_spaced = true;
            opener
        });
        let command = self.command()?;
        let repeats = match command {
            Some((Command::Repeat, span)) => Some(self.repeats(span)?),
            _ => None,
        };
        let value = match command {
            Some((Command::RollOrD20, span)) if self.at(Piece::End) => self.d20(span),
            _ => self.expression()?,
        };
        if let Some(opener) = wrapper {
            self.close_inline(opener, value)?;
            self.wrapper_label(value)?;
        }
        self.comment(value, false)?;
        if !self.at(Piece::End) {
            return Err(self.unexpected_after_operand().into());
        }
        self.apply_advantage(value);
        let Some(count) = repeats else { return Ok(self.finish(line_start, value)) };
        let body = self.finish(self.span_of(count).after(), value);
        Ok(self.add(line_start, ExprKind::Repeat { count, body }))
    }

    fn finish(&mut self, start: Span, mut value: ExprId) -> ExprId {
        // Brackets around the whole of it are only a wrapper.
        if let ExprKind::Inline(inner) = *self.kind_of(value) {
            let wrapper = &mut self.parser.tree.exprs[value.0 as usize];
            wrapper.kind = ExprKind::Paren(inner);
            self.inline_rolls.pop();
            value = inner;
        }
        let inline_rolls = std::mem::take(&mut self.inline_rolls);
        self.add(start, ExprKind::Formula { value, inline_rolls })
    }

    /// Takes a command such as `/roll`, if one comes next.
    fn command(&mut self) -> Read<Option<(Command, Span)>> {
        self.skip_space();
        let rest = self.rest();
        let Some(name) = rest.strip_prefix(['/', '!']) else { return Ok(None) };
        let name = leading(name, |c| c.is_ascii_alphabetic());
        if name.is_empty() {
            return Ok(None);
        }
        let word = &rest[..=name.len()];
        let known = self.tool.commands.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        let Some(&(_, command)) = known else { return Err(self.unknown_command(word).into()) };
        if command == Command::RepeatAndCount {
            return Err(self.counted_repeats(word).into());
        }
        let span = self.eat(word.len(), Class::Keyword);
        self.skip_space();
        Ok(Some((command, span)))
    }

    fn repeats(&mut self, command: Span) -> Read<ExprId> {
        let digits = leading(self.rest(), |c| c.is_ascii_digit());
        let is_alone = self.rest()[digits.len()..].starts_with(char::is_whitespace);
        if !is_alone || !digits.parse().is_ok_and(|count| (1..=MAX_REPEATS).contains(&count)) {
            let word = self.text(command);
            let message =
                format!("{} needs a number of rolls, from 1 to {MAX_REPEATS}", quote(word));
            let wrong = Diagnostic::new(Code::BadCount, command, message);
            return Err(wrong.hint(format!("for example `{word} 6 4d6kh3`")).into());
        }
        let span = self.eat(digits.len(), Class::Number);
        Ok(self.parser.literal(digits, false, span))
    }

    /// The roll of a command that has none.
    fn d20(&mut self, command: Span) -> ExprId {
        let count = Some(self.parser.add_at(command.before(), ExprKind::Integer(1)));
        let dice = Dice { count, sides: Sides::Implied(20), head: command, modifiers: Vec::new() };
        self.parser.add_at(command, ExprKind::Dice(Box::new(dice)))
    }

    /// Takes any comment after the roll in `[[…]]`, and the closing brackets.
    pub fn close_inline(&mut self, opener: Span, value: ExprId) -> Read<()> {
        self.comment(value, true)?;
        self.close(opener, Piece::CloseInline)
    }

    /// The `{Roll it}` of `[[/r 2d6]]{Roll it}`.
    fn wrapper_label(&mut self, value: ExprId) -> Read<()> {
        if self.at(Piece::OpenBrace) {
            let inside = self.rest().strip_prefix('{').and_then(|rest| unpaired(rest, '{', '}'));
            let len = inside.ok_or_else(|| self.unclosed("label", 1, "}"))?;
            let span = self.eat(len + "{}".len(), Class::Description);
            self.parser.describe(value, span);
        }
        Ok(())
    }

    /// Skips spaces, and the words that a tool takes out of a line before it reads the roll.
    pub fn skip_space(&mut self) {
        loop {
            match self.peek() {
                (Piece::Space, len) => self.parser.cursor.skip(len),
                (Piece::Tracker, len) if self.tool.references == References::Braces => {
                    self.eat(len, Class::Comment);
                }
                (Piece::Letter, _) if self.take_advantage() => {}
                _ => return,
            }
            self.is_spaced = true;
        }
    }

    /// Takes any labels, such as `[fire]`, and the spaces around them. Gives the first.
    pub fn labels(&mut self) -> Read<Option<Span>> {
        let mut first = None;
        loop {
            self.skip_space();
            if !self.at(Piece::OpenLabel) {
                return Ok(first);
            }
            let inside = &self.rest()["[".len()..];
            let end = match self.tool.inline_rolls {
                true => unpaired(inside, '[', ']'),
                false => inside.find([']', '\n', '\r']).filter(|&at| inside[at..].starts_with(']')),
            };
            let len = end.ok_or_else(|| self.unclosed("label", 1, "]"))? + "[]".len();
            self.find_advantage(len);
            first.get_or_insert(self.eat(len, Class::Description));
        }
    }

    /// Takes what is left of the line, or of the inline roll, if that is a comment.
    fn comment(&mut self, value: ExprId, is_inline: bool) -> Read<()> {
        self.skip_space();
        let rest = self.rest();
        let marks: &[char] = if self.tool.inline_rolls { &['#', '\\'] } else { &['#'] };
        let is_macro = self.parser.cursor.has_macros && lexer::starts_macro(rest);
        let is_marked = rest.starts_with(marks) && !is_macro;
        if !is_marked && !self.at_trailing_words() {
            return Ok(());
        }
        let end = if is_inline { unpaired(rest, '[', ']') } else { None };
        let words = rest[..end.unwrap_or_else(|| line_length(rest))].trim_end();
        let looks_like_roll = self.at_operand() || matches!(self.peek().0, Piece::Operator(_));
        self.find_advantage(words.len());
        let span = self.eat(words.len(), Class::Description);
        self.parser.describe(value, span);
        let is_notation = words.starts_with(['≤', '≥']) || looks_like_roll || swallows_term(words);
        // In other dialects, the `#` of `6#4d6` repeats.
        let follows_number = matches!(self.kind_of(value), ExprKind::Integer(_));
        if words.contains("[[") || (is_notation && (!is_marked || follows_number)) {
            self.warn(not_rolled(span));
        }
        self.skip_space();
        Ok(())
    }

    /// What could be meant as a part of the roll is left for an error.
    fn at_trailing_words(&mut self) -> bool {
        let after_brackets = self.text(self.previous()).ends_with(']');
        let is_syntax = matches!(
            self.peek().0,
            Piece::End
                | Piece::CloseInline
                | Piece::CloseParen
                | Piece::CloseBrace
                | Piece::Compare(_)
                | Piece::Caret
        );
        self.tool.trailing_words
            && (self.is_spaced || after_brackets)
            && !is_syntax
            && self.chat_only().is_none()
            && self.stray_part_of_term().is_none()
    }
}
