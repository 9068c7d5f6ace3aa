//! The head of a dice term: its count and its kind of die, and the shorthands for both.

use dicevm_vm::arithmetic::Compare;

use super::{Enclosure, Parser};
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, Dice, ExprId, ExprKind, Modifier, Point, Rule, Sides};
use crate::{Code, Diagnostic, DialectRules, Span};

/// Whether the text starts with something that a term takes as a number.
fn starts_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '(')
}

impl Parser<'_> {
    /// Whether the next token, a word, starts a term that has no count.
    pub(super) fn at_die(&self) -> bool {
        let (word, after) = (self.text(), self.cursor.text_after(self.cursor.next));
        match word.as_bytes() {
            [b'B' | b'G' | b'W' | b's' | b'S'] => starts_number(after),
            [b'd' | b'D', ..] => !self.at_word("def") && self.modifier_run(&word[1..]).is_some(),
            _ => false,
        }
    }

    /// After a number or a bracket: makes it the count of a term, if one touches it.
    pub(super) fn maybe_dice(&mut self, count: ExprId) -> ExprId {
        let rest = self.cursor.rest();
        match rest.as_bytes() {
            _ if self.recovering => {}
            [b'd' | b'D', ..] => return self.dice(Some(count)),
            [b'k' | b'K' | b's' | b'S', ..] if starts_number(&rest[1..]) => {
                return self.dice(Some(count));
            }
            _ => {}
        }
        self.resume();
        count
    }

    /// Reads directly, from the letter after the count.
    pub(super) fn dice(&mut self, mut count: Option<ExprId>) -> ExprId {
        let letter = self.cursor.rest().as_bytes()[0];
        let start = count.map_or(self.cursor.span_ahead(0, 1), |count| self.tree[count].span);
        if let Some(token) = self.cursor.classified.iter_mut().flatten().next_back()
            && token.span == start
        {
            token.class = Class::Die;
        }
        if !matches!(letter, b'k' | b'K') {
            self.cursor.eat(1, Class::Die);
        }
        let mut modifiers = Vec::new();
        let sides = match letter {
            b'k' | b'K' => Some(Sides::Implied(10)),
            b's' | b'S' => {
                let sides = self.whole_number(Class::Die).map(Sides::Written);
                let span = start.to(self.cursor.previous);
                let compound = Rule::Explode { compound: true, penetrate: false, point: None };
                modifiers.extend([Rule::Botch, compound].map(|rule| Modifier { rule, span }));
                sides
            }
            b'B' | b'G' | b'W' => {
                let face = if letter == b'B' {
                    4
                } else if letter == b'G' {
                    3
                } else {
                    2
                };
                let value = self.add_at(start, ExprKind::Integer(face));
                count = self.whole_number(Class::Die);
                let success = Point { compare: Compare::AtLeast, value, operator: start.before() };
                let span = start.to(self.cursor.previous);
                modifiers.push(Modifier { rule: Rule::Target { success, failure: None }, span });
                Some(Sides::Implied(6))
            }
            _ => self.sides(),
        };
        let head = start.to(self.cursor.previous);
        let sound = sides.as_ref().is_some_and(|sides| self.modifiers(Some(sides), &mut modifiers));
        self.resume();
        let kind = match sides {
            Some(sides) if sound => {
                ExprKind::Dice(Box::new(Dice { count, sides, head, modifiers }))
            }
            _ => ExprKind::Error(count.into_iter().collect()),
        };
        self.add(start, kind)
    }

    fn sides(&mut self) -> Option<Sides> {
        let rest = self.cursor.rest();
        Some(match rest.as_bytes() {
            [b'%', ..] => {
                self.cursor.eat(1, Class::Die);
                Sides::Implied(100)
            }
            [b'f' | b'F', ..] => self.fudge()?,
            [b'{', ..] => self.listed_faces()?,
            _ if self.at_bracketed_selection() => Sides::Implied(6),
            _ => match self.whole_number(Class::Die) {
                Some(sides) => self.written_sides(sides),
                None => Sides::Implied(6),
            },
        })
    }

    fn written_sides(&mut self, id: ExprId) -> Sides {
        let span = self.tree[id].span;
        match (&self.tree[id].kind, self.tree.rules.digit_dice) {
            (ExprKind::Integer(66), true) => return Sides::Digits,
            (ExprKind::Integer(666), true) => return Sides::Checked,
            (ExprKind::Integer(sides @ (66 | 666)), _) => self.report(
                Diagnostic::new(
                    Code::DigitDice,
                    span,
                    format!("this is one die with {sides} sides"),
                )
                .hint(format!(
                    "`dialect {}` reads it as six-sided dice, digit by digit",
                    DialectRules::name_of_one_with(|rules| rules.digit_dice)
                ))
                .fix_around("to mean one large die", "(", span, ")"),
            ),
            _ => {}
        }
        Sides::Written(id)
    }

    fn fudge(&mut self) -> Option<Sides> {
        let letter = self.cursor.eat(1, Class::Die);
        let Some(variant) = self.cursor.rest().strip_prefix('.') else {
            return Some(Sides::Fudge(2));
        };
        let digits =
            &variant[..variant.find(|c: char| !c.is_ascii_digit()).unwrap_or(variant.len())];
        let span = self.cursor.eat(1 + digits.len(), Class::Die);
        let message = match digits {
            "1" | "2" => return Some(Sides::Fudge(digits.as_bytes()[0] - b'0')),
            "" => "the Fudge variant is missing after the dot",
            _ => "the Fudge variant must be 1 or 2",
        };
        self.fail(|_| {
            Diagnostic::new(Code::BadDie, letter.to(span), message)
                .hint("`dF.1` has one plus and one minus; `dF.2`, or `dF`, has two of each")
                .fix("for the usual Fudge die", &[(span, "")])
        });
        None
    }

    fn listed_faces(&mut self) -> Option<Sides> {
        self.cursor.resume();
        let outer = std::mem::replace(&mut self.enclosure, Enclosure::Paren);
        let mut faces = Vec::new();
        let mut class = Class::Open;
        while class == Class::Open || self.token() == Token::Comma {
            self.cursor.bump(std::mem::replace(&mut class, Class::Comma));
            let sign = if self.token() == Token::Minus { -1 } else { 1 };
            if matches!(self.token(), Token::Minus | Token::Plus) {
                self.cursor.bump(Class::Prefix);
            }
            match self.text().parse::<i64>() {
                Ok(face) if self.token() == Token::Number => faces.push(sign * face),
                _ => {
                    self.fail(|this| {
                        this.expected("a whole number for the face")
                            .hint("for example `d{-1, 0, 0, 2}`")
                    });
                    break;
                }
            }
            self.cursor.bump(Class::Number);
        }
        if self.token() != Token::CloseBrace {
            self.fail(|this| this.expected("`,` or `}` in the list of faces"));
            self.skip_to_separator();
        }
        self.enclosure = outer;
        if self.token() == Token::CloseBrace {
            self.cursor.take(Class::Close);
        }
        (!self.recovering).then_some(Sides::Listed(faces))
    }

    /// A number with no sign, or `( expr )`, if one touches.
    pub(super) fn whole_number(&mut self, class: Class) -> Option<ExprId> {
        starts_number(self.cursor.rest()).then(|| self.signed_number(class)).flatten()
    }

    /// A number that may be negative, or `( expr )`, if one touches.
    pub(super) fn signed_number(&mut self, class: Class) -> Option<ExprId> {
        let rest = self.cursor.rest();
        let sign = match lexer::token(rest) {
            (Token::OpenParen, _) => {
                self.cursor.resume();
                return Some(self.paren());
            }
            (Token::Minus, len) => len,
            _ => 0,
        };
        let (Token::Number, len) = lexer::token(&rest[sign..]) else { return None };
        let span: Span = self.cursor.eat(sign + len, class);
        Some(self.literal(&rest[sign..sign + len], sign > 0, span))
    }
}
