//! The head of a term in a formula, and the numbers that a term takes.

use super::lexer::{self, Piece, leading};
use super::{Read, Reader};
use crate::formulas::starts_with_word;
use crate::syntax::{Class, Dice, ExprId, ExprKind, Operator, Sides};
use crate::{Code, Diagnostic};

impl Reader<'_, '_> {
    /// Whether a text starts with a term that has no count, in this tool or in another.
    pub fn starts_die(&self, text: &str) -> bool {
        let Some(sides) = text.strip_prefix(['d', 'D']) else { return false };
        let is_lettered = |letter: &str| {
            let more = leading(&sides[letter.len()..], char::is_alphabetic);
            more.is_empty() || self.tool.modifier(more).is_some()
        };
        match lexer::piece(sides).0 {
            Piece::Number | Piece::OpenParen | Piece::OpenInline | Piece::OpenBrace => true,
            Piece::At | Piece::Attribute | Piece::Prompt => true,
            Piece::Operator(operator) => operator == Operator::Remainder,
            Piece::Letter => {
                let letters = self.tool.dice.iter().map(|(letter, _)| *letter).chain(["f"]);
                letters.filter(|letter| starts_with_word(sides, letter)).any(is_lettered)
            }
            _ => false,
        }
    }

    /// Reads a term, from the `d` after its count.
    pub fn term(&mut self, count: Option<ExprId>) -> Read<ExprId> {
        let letter = self.ahead("d".len());
        if self.rest().starts_with('D') && !self.tool.ignores_case {
            return Err(self.wrong_case("d".len()).into());
        }
        // Advantage changes the count, so there always is one.
        let count =
            count.unwrap_or_else(|| self.parser.add_at(letter.before(), ExprKind::Integer(1)));
        let start = self.span_of(count);
        if !self.tool.computed_terms && matches!(self.kind_of(count), ExprKind::Real(_)) {
            return Err(self.lacks(start, "fractional count").into());
        }
        if matches!(self.kind_of(count), ExprKind::Integer(_) | ExprKind::Real(_)) {
            self.parser.cursor.reclassify(start, Class::Die);
        }
        self.eat("d".len(), Class::Die);
        let sides = self.sides()?;
        let head = start.to(self.previous());
        let modifiers = self.modifiers(Some(&sides))?;
        let dice = Dice { count: Some(count), sides, head, modifiers };
        Ok(self.add(start, ExprKind::Dice(Box::new(dice))))
    }

    fn sides(&mut self) -> Read<Sides> {
        let (rest, letter) = (self.rest(), self.previous());
        if let Some((word, sides)) =
            self.tool.dice.iter().find(|(word, _)| starts_with_word(rest, word))
        {
            self.eat(word.len(), Class::Die);
            return Ok(sides.clone());
        }
        if let Some(sides) = self.argument(Class::Die)? {
            return Ok(Sides::Written(sides));
        }
        let refusal = match rest.chars().next() {
            Some('%') => {
                let refusal = self.lacks(letter.to(self.ahead(1)), "`d%`");
                refusal.fix("use `d100`", &[(self.ahead(1), "100")])
            }
            Some('f' | 'F') => self.lacks(letter.to(self.ahead(1)), "Fate dice"),
            Some('{') => self.lacks(letter.to(self.ahead(1)), "lists of faces"),
            Some('(') => self.lacks(letter.to(self.ahead(1)), "computed sides"),
            _ => {
                let message = format!("in {}, a die needs its number of sides", self.tool.tool);
                Diagnostic::new(Code::NotInDialect, letter, message).hint("for example `3d6`")
            }
        };
        Err(refusal.into())
    }

    /// The sides of a die or the number of a modifier, if one touches.
    pub fn argument(&mut self, class: Class) -> Read<Option<ExprId>> {
        let (rest, is_computed) = (self.rest(), self.tool.computed_terms);
        Ok(Some(match self.peek() {
            (Piece::Number, len) => {
                // A dot with no digit after it ends a sentence.
                let number = rest[..len].trim_end_matches('.');
                if !is_computed && number.contains('.') {
                    return Err(self.lacks(self.ahead(len), "fractions in a term").into());
                }
                let span = self.eat(number.len(), class);
                self.parser.literal(number, false, span)
            }
            (Piece::OpenParen, _) if is_computed || rest.starts_with("(@") => self.paren()?,
            (Piece::OpenInline, _) if self.tool.inline_rolls => self.inline_roll()?,
            (Piece::At | Piece::Attribute | Piece::Prompt, _) if is_computed => self.reference()?,
            _ => return Ok(None),
        }))
    }

    /// As [`Reader::argument`], but a number may be negative.
    pub fn signed_argument(&mut self) -> Read<Option<ExprId>> {
        let rest = self.rest();
        if let (Piece::Operator(Operator::Subtract), sign_len) = self.peek()
            && let digits = leading(&rest[sign_len..], |c| c.is_ascii_digit())
            && !digits.is_empty()
        {
            let span = self.eat(sign_len + digits.len(), Class::Modifier);
            return Ok(Some(self.parser.literal(digits, true, span)));
        }
        self.argument(Class::Modifier)
    }
}
