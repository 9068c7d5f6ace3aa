//! The list of faces in `d{0:6, 1..3}`, and the whole numbers that it shares with tables.

use dicevm_vm::Fault;

use super::{Enclosure, Parser};
use crate::syntax::lexer::Token;
use crate::syntax::{Class, FaceRange, Sides};
use crate::{Code, Diagnostic, Span};

impl Parser<'_> {
    /// Spaces do not matter inside the braces of `d{1, 2}`, so they are read as tokens.
    pub(super) fn listed_faces(&mut self) -> Option<Sides> {
        self.cursor.resume();
        let outer = std::mem::replace(&mut self.enclosure, Enclosure::Paren);
        let opener = self.cursor.bump(Class::Open);
        let mut ranges = Vec::new();
        while let Some(range) = self.face_range() {
            ranges.push(range);
            if self.token() != Token::Comma {
                break;
            }
            self.cursor.bump(Class::Comma);
        }
        if self.token() != Token::CloseBrace {
            self.fail(|this| {
                let expected = this.expected("`,` or `}` in the list of faces");
                match this.token() {
                    Token::Minus => expected.fix("for a range", &[(this.span(), "..")]),
                    _ => expected,
                }
            });
            self.skip_to_separator();
        }
        self.enclosure = outer;
        if self.token() == Token::CloseBrace {
            self.cursor.take(Class::Close);
        }
        let count = ranges.iter().fold(0u64, |count, range| count.saturating_add(range.count()));
        if count > u64::from(self.options.limits.sides).max(ranges.len() as u64) {
            self.too_many_faces(opener.to(self.cursor.previous));
        }
        (!self.recovering).then_some(Sides::Listed(ranges))
    }

    fn too_many_faces(&mut self, span: Span) {
        let fault = Fault::TooManySides { limit: self.options.limits.sides };
        self.fail(|_| Diagnostic::from_fault(fault, span));
    }

    fn face_range(&mut self) -> Option<FaceRange> {
        let start = self.span();
        let first = self.face()?;
        let mut last = first;
        if self.token() == Token::Dots {
            self.cursor.bump(Class::Range);
            last = self.face()?;
        }
        if last < first {
            let span = start.to(self.cursor.previous);
            self.fail(|_| {
                Diagnostic::new(Code::BadDie, span, "this range of faces runs backwards")
                    .fix("turn it round", &[(span, &format!("{last}..{first}"))])
            });
            return None;
        }
        let copies = if self.token() == Token::Colon { self.copies()? } else { 1 };
        Some(FaceRange { first, last, copies, span: start.to(self.cursor.previous) })
    }

    fn face(&mut self) -> Option<i64> {
        let face = self.whole();
        if face.is_none() {
            self.fail(|this| {
                this.expected("a whole number for the face").hint(match this.at_text() {
                    true => r#"a table gives texts, as in `table(d2, 1: "heads", 2: "tails")`"#,
                    false => "for example `d{-1, 0, 0, 2}`",
                })
            });
        }
        face
    }

    /// The `:6` of `0:6`.
    fn copies(&mut self) -> Option<u32> {
        let colon = self.cursor.bump(Class::Range);
        if self.token() != Token::Number || self.text().contains('.') {
            let hint = "`d{0:5, 1}` has five faces of 0 and one of 1";
            self.fail(|this| this.expected("a whole number of faces").hint(hint));
            return None;
        }
        let copies = self.text().parse::<u32>();
        let span = colon.to(self.cursor.bump(Class::Number));
        match copies {
            Ok(0) => self.fail(|_| {
                Diagnostic::new(Code::BadDie, span, "a face cannot come up on 0 sides")
                    .hint("leave it out of the list")
            }),
            Ok(copies) => return Some(copies),
            Err(_) => self.too_many_faces(span),
        }
        None
    }

    /// Takes any sign, and then a whole number if one comes next.
    pub(super) fn whole(&mut self) -> Option<i64> {
        let sign = if self.token() == Token::Minus { -1 } else { 1 };
        if matches!(self.token(), Token::Minus | Token::Plus) {
            self.cursor.bump(Class::Prefix);
        }
        let magnitude =
            self.text().parse::<i64>().ok().filter(|_| self.token() == Token::Number)?;
        self.cursor.bump(Class::Number);
        Some(sign * magnitude)
    }
}
