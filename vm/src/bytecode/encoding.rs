//! Operands as bytes.
//!
//! Unsigned numbers are LEB128, and signed ones are zigzagged first. An enum is a tag byte and
//! then its fields, a struct is its fields, an option is 0 or 1 and its value, and a list or a
//! string is its length and then its items.

use std::sync::Arc;

use super::{Annotations, CompileLimits, Input, Output, SourceRange};
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::*;
use crate::value::Kind;

/// The bytes end early, or hold something that no encoder writes.
#[derive(Debug)]
pub(super) struct Malformed;

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.0.split_off_first().copied().ok_or(Malformed)
    }

    /// A length, then that many bytes.
    pub fn section(&mut self) -> Result<&'a [u8], Malformed> {
        let len = u32::decode(self)? as usize;
        self.0.split_off(..len).ok_or(Malformed)
    }

    /// A number that does not fit in one byte, which few do.
    #[cold]
    fn long_number(&mut self) -> Result<u64, Malformed> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u64::from(byte & 0x7f);
            if bits << shift >> shift != bits {
                return Err(Malformed);
            }
            value |= bits << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Malformed)
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.section()?).map_err(|_| Malformed)
    }
}

pub(super) fn encode_section(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u64).encode(out);
    out.extend_from_slice(bytes);
}

/// Sees the parts of an instruction that the verifier has to check.
pub(super) trait Visitor {
    fn local(&mut self, local: Local);
    fn shelf(&mut self, shelf: Shelf);
    fn cap(&mut self, cap: Arg);
}

pub(super) trait Operand: Sized {
    fn encode(&self, out: &mut Vec<u8>);
    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed>;
    fn visit(&self, _visitor: &mut impl Visitor) {}
}

impl Operand for u64 {
    fn encode(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        match *reader.0 {
            [small @ ..0x80, ref rest @ ..] => {
                reader.0 = rest;
                Ok(small.into())
            }
            _ => reader.long_number(),
        }
    }
}

impl Operand for u32 {
    fn encode(&self, out: &mut Vec<u8>) {
        u64::from(*self).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        u64::decode(reader)?.try_into().map_err(|_| Malformed)
    }
}

impl Operand for i64 {
    fn encode(&self, out: &mut Vec<u8>) {
        (((self << 1) ^ (self >> 63)) as u64).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        u64::decode(reader).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }
}

impl Operand for bool {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        [false, true].get(usize::from(reader.byte()?)).copied().ok_or(Malformed)
    }
}

/// One byte: its place in [`RANKINGS`].
impl Operand for Ranking {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(RANKINGS.iter().take_while(|other| *other != self).count() as u8);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        RANKINGS.get(usize::from(reader.byte()?)).copied().ok_or(Malformed)
    }
}

const RANKINGS: [Ranking; 4] = [
    Ranking { among: Among::All, ties: Ties::EarlierIsLower },
    Ranking { among: Among::All, ties: Ties::EarlierStays },
    Ranking { among: Among::Kept, ties: Ties::EarlierIsLower },
    Ranking { among: Among::Kept, ties: Ties::EarlierStays },
];

impl Operand for String {
    fn encode(&self, out: &mut Vec<u8>) {
        encode_section(self.as_bytes(), out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.text().map(String::from)
    }
}

impl Operand for Arc<str> {
    fn encode(&self, out: &mut Vec<u8>) {
        encode_section(self.as_bytes(), out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.text().map(Arc::from)
    }
}

/// The list of its runs.
impl Operand for FaceRuns {
    fn encode(&self, out: &mut Vec<u8>) {
        Box::<[_]>::from(self.runs()).encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        Self::new(Box::<[FaceRun]>::decode(reader)?).ok_or(Malformed)
    }
}

impl<T: Operand> Operand for Option<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        self.is_some().encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        bool::decode(reader)?.then(|| T::decode(reader)).transpose()
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        if let Some(value) = self {
            value.visit(visitor);
        }
    }
}

impl<T: Operand> Operand for Box<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        T::decode(reader).map(Box::new)
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        T::visit(self, visitor);
    }
}

impl<T: Operand> Operand for Box<[T]> {
    fn encode(&self, out: &mut Vec<u8>) {
        (self.len() as u64).encode(out);
        self.iter().for_each(|item| item.encode(out));
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        // The length is not trusted with memory until the items have been found.
        let len = u32::decode(reader)? as usize;
        let mut items = Vec::with_capacity(len.min(1 << 10));
        for _ in 0..len {
            items.push(T::decode(reader)?);
        }
        Ok(items.into())
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.iter().for_each(|item| item.visit(visitor));
    }
}

/// Encodes a struct as its fields. A closure after them shows the value to a [`Visitor`].
macro_rules! records {
    ($($type:ident { $($field:tt),+ } $(|$this:ident, $visitor:ident| $visit:expr)?;)+) => {$(
        impl Operand for $type {
            fn encode(&self, out: &mut Vec<u8>) {
                $(self.$field.encode(out);)+
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
                Ok(Self { $($field: Operand::decode(reader)?),+ })
            }

            fn visit(&self, visitor: &mut impl Visitor) {
                $(self.$field.visit(visitor);)+
                $(let ($this, $visitor) = (self, visitor); $visit;)?
            }
        }
    )+};
}

records! {
    Local { 0 } |local, visitor| visitor.local(*local);
    Shelf { 0 } |shelf, visitor| visitor.shelf(*shelf);
    Cap { 0 } |cap, visitor| visitor.cap(Arg::Integer(cap.0.into()));
    Redraw { test, cap } |redraw, visitor| visitor.cap(redraw.cap);
    Sides { 0 };
    FaceRun { first, last, copies };
    Test { compare, against };
    Explode { redraw, compound, penetrate, reroll };
    Select { keep, end, count, ranking };
    Target { success, failure };
    Quota { redraw, adds_dice, draws };
    Input { name, default };
    Output { name, kind, list };
    Annotations { titles, has_warnings };
    SourceRange { start, end };
    CompileLimits { iterations, source_bytes, code_bytes, nesting, dice, sides };
}

/// Encodes an enum as a tag and the variant's fields.
macro_rules! variants {
    ($($type:ident { $($tag:literal $name:ident $(($($field:ident),+))?),+ })+) => {$(
        impl Operand for $type {
            fn encode(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$name $(($($field),+))? => {
                        out.push($tag);
                        $($($field.encode(out);)+)?
                    })+
                }
            }

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
                match reader.byte()? {
                    $($tag => {
                        $($(let $field = Operand::decode(reader)?;)+)?
                        Ok(Self::$name $(($($field),+))?)
                    })+
                    _ => Err(Malformed),
                }
            }

            fn visit(&self, _visitor: &mut impl Visitor) {
                match self {
                    $(Self::$name $(($($field),+))? => { $($($field.visit(_visitor);)+)? })+
                }
            }
        }
    )+};
}

variants! {
    Arg { 0 Integer(word), 1 Real(word), 2 Local(local) }
    Die { 0 Numbered(sides), 1 Listed(faces), 2 Weighted(weights), 3 Ranged(runs) }
    Weights { 0 Digits, 1 SumAndCheckDigit }
    End { 0 Lowest, 1 Highest }
    Entries { 0 Integers, 1 Reals }
    Kind { 0 Integer, 1 Real, 2 Boolean, 3 Text }
    Modifier {
        0x40 Widen, 0x41 Min(floor), 0x42 Max(ceiling), 0x43 Explode(rule), 0x44 Implode(rule),
        0x45 Reroll(rule), 0x46 Unique(rule), 0x47 Select(rule), 0x48 Target(rule),
        0x49 Critical(end, test), 0x4a Sort(first), 0x4b Adjust(op, by), 0x4c Pick(selector),
        0x4d Act(act), 0x4e Quota(rule)
    }
    Selector { 0 Value(test), 1 Rank(end, count) }
    Act { 0 Keep, 1 Drop, 2 Reroll(cap), 3 Explode(cap), 4 AddOne }
    Query {
        0 Total, 1 Sum, 2 Count, 3 CountWhere(test), 4 Best(end, count), 5 Nth(rank), 6 SetSize,
        7 SetValue, 8 Sets(size), 9 Straight
    }
    Compare { 0 Equal, 1 NotEqual, 2 Less, 3 AtMost, 4 Greater, 5 AtLeast }
    Unary {
        0 Negate, 1 Abs, 2 Sign, 3 Not, 4 ToReal, 5 ToWhole, 6 Floor, 7 Ceil, 8 Round, 9 Sqrt,
        10 Exp, 11 Log, 12 Sin, 13 Cos, 14 Tan, 15 Trunc, 16 Cbrt, 17 Log2, 18 Log10
    }
    Binary {
        0 Add, 1 Subtract, 2 Multiply, 3 Divide, 4 FloorDivide, 5 CeilDivide, 6 Remainder, 7 Power,
        8 AddReal, 9 SubtractReal, 10 MultiplyReal, 11 DivideReal, 12 RemainderReal, 13 PowerReal,
        14 Min, 15 Max, 16 Compare(compare), 17 TruncRemainder, 18 TruncRemainderReal,
        19 ModuloReal, 20 FloorDivideReal
    }
}
