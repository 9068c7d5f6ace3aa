//! The head of a dice term: its count and its kind of die, and the shorthands for both.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, Dice, ExprId, ExprKind, Modifier, Point, Rule, Sides};
use crate::{Claim, Code, Diagnostic, DialectRules, Span};

/// Whether the text starts with something that a term takes as a number.
fn starts_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '(')
}

/// What follows the letter, if a text starts with a German, Nordic or Russian one for "die", and sides.
fn after_foreign_letter(text: &str) -> Option<&str> {
    let sides = text.strip_prefix(['w', 'W', 't', 'T', 'д', 'Д', 'к', 'К'])?;
    (starts_number(sides) || sides.starts_with('%')).then_some(sides)
}

impl Parser<'_> {
    /// Whether the next token, a word, starts a term that has no count.
    pub(super) fn at_die(&self) -> bool {
        let (word, after) = (self.text(), self.cursor.text_after(self.cursor.next));
        match word.as_bytes() {
            [b'B' | b'G' | b'W' | b's' | b'S'] => starts_number(after),
            // With no count, this may be Burning Wheel's `W` in the wrong case.
            [b'w'] => false,
            // The token of `dégâts` holds only its `d`.
            [b'd' | b'D', ..]
                if after.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii()) =>
            {
                false
            }
            [b'd' | b'D', ..] => !self.at_word("def") && self.modifier_run(&word[1..]).is_some(),
            _ => after_foreign_letter(self.cursor.text_from(self.cursor.next))
                .is_some_and(|sides| !sides.starts_with('(')),
        }
    }

    /// After a number or a bracket: makes it the count of a term, if one touches it.
    pub(super) fn maybe_dice(&mut self, count: ExprId) -> ExprId {
        let rest = self.cursor.rest();
        match rest.as_bytes() {
            _ if self.recovering => {}
            [b'd' | b'D', b'o' | b'O', ..] if lexer::name_length(rest) == "do".len() => {}
            [b'd' | b'D', ..] => return self.dice(Some(count)),
            [b'k' | b'K' | b's' | b'S', ..] if starts_number(&rest[1..]) => {
                return self.dice(Some(count));
            }
            _ if after_foreign_letter(rest).is_some() => return self.dice(Some(count)),
            _ => {}
        }
        self.resume();
        count
    }

    /// Reads a term directly, from the letter after its count.
    pub(super) fn dice(&mut self, mut count: Option<ExprId>) -> ExprId {
        let letter = self.cursor.rest().chars().next().expect("the caller has seen it");
        let start = count
            .map_or(self.cursor.span_ahead(0, letter.len_utf8()), |count| self.tree[count].span);
        self.cursor.reclassify(start, Class::Die);
        let mut modifiers = Vec::new();
        let sides = match letter {
            // `8k6` is `8d10k6`, so the `k` is left to be read as a modifier.
            'k' | 'K' => Some(Sides::Implied(10)),
            's' | 'S' => self.stress_die(start, &mut modifiers),
            'B' | 'G' | 'W' if count.is_none() => {
                count = self.burning_wheel_count(letter, &mut modifiers);
                Some(Sides::Implied(6))
            }
            _ => {
                self.cursor.eat(letter.len_utf8(), Class::Die);
                self.sides()
            }
        };
        let head = start.to(self.cursor.previous);
        let kind = match sides {
            Some(sides) if self.modifiers(Some(&sides), &mut modifiers) => {
                ExprKind::Dice(Box::new(Dice { count, sides, head, modifiers }))
            }
            _ => ExprKind::Error(count.into_iter().collect()),
        };
        self.resume();
        self.add(start, kind)
    }

    /// `s10` is a `d10` that compounds, and marks a first 1 as a possible botch.
    fn stress_die(&mut self, start: Span, modifiers: &mut Vec<Modifier>) -> Option<Sides> {
        self.cursor.eat(1, Class::Die);
        let sides = self.whole_number(Class::Die).map(Sides::Written);
        let span = start.to(self.cursor.previous);
        let compound = Rule::Explode { compound: true, penetrate: false, point: None };
        modifiers.extend([Rule::Botch, compound].map(|rule| Modifier { rule, span }));
        sides
    }

    /// `B5` is `5d6>=4`. The letter is a shade, black, grey or white, which sets the target.
    fn burning_wheel_count(
        &mut self,
        shade: char,
        modifiers: &mut Vec<Modifier>,
    ) -> Option<ExprId> {
        let letter = self.cursor.eat(1, Class::Die);
        let target = match shade {
            'B' => 4,
            'G' => 3,
            _ => 2,
        };
        let value = self.add_at(letter, ExprKind::Integer(target));
        let count = self.whole_number(Class::Die);
        let success = Point { compare: Compare::AtLeast, value, operator: letter.before() };
        let span = letter.to(self.cursor.previous);
        modifiers.push(Modifier { rule: Rule::Target { success, failure: None }, span });
        count
    }

    /// What follows a `d`. `None` after an error.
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
            (ExprKind::Integer(666), true) => return Sides::WithCheckDigit,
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
                .fix_around("to mean one large die", "(", span, ")")
                .claiming(Claim::SameRoll),
            ),
            _ => {}
        }
        Sides::Written(id)
    }

    fn fudge(&mut self) -> Option<Sides> {
        let letter = self.cursor.eat(1, Class::Die);
        let Some(variant) =
            self.cursor.rest().strip_prefix('.').filter(|rest| !rest.starts_with('.'))
        else {
            return Some(Sides::Fudge(2));
        };
        let digits =
            &variant[..variant.find(|c: char| !c.is_ascii_digit()).unwrap_or(variant.len())];
        let span = self.cursor.eat(1 + digits.len(), Class::Die);
        let message = match digits {
            "1" => return Some(Sides::Fudge(1)),
            "2" => return Some(Sides::Fudge(2)),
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

    /// A number with no sign, or `( expr )`, if one touches.
    pub(super) fn whole_number(&mut self, class: Class) -> Option<ExprId> {
        if starts_number(self.cursor.rest()) { self.signed_number(class) } else { None }
    }

    /// A number that may be negative, or `( expr )`, if one touches.
    pub(super) fn signed_number(&mut self, class: Class) -> Option<ExprId> {
        let rest = self.cursor.rest();
        let sign_len = match lexer::token(rest) {
            (Token::OpenParen, _) => {
                self.cursor.resume();
                return Some(self.paren());
            }
            (Token::Minus, len) => len,
            _ => 0,
        };
        let (Token::Number, len) = lexer::token(&rest[sign_len..]) else { return None };
        let span = self.cursor.eat(sign_len + len, class);
        Some(self.literal(&rest[sign_len..sign_len + len], sign_len > 0, span))
    }
}
