//! Results as a caller sees them.

use std::fmt;
use std::sync::Arc;

use crate::word::{self, Word};

/// What sort of value an output gives. For a list, it is the sort of the entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Kind {
    /// A whole number, as from `3d6`.
    Integer,
    /// A number that may be fractional, as from `d6/2`. Totals are rounded to two decimals.
    Real,
    /// True or false, as from `d20+5 >= 15`. Statistics count these as 1 and 0.
    Boolean,
    /// One of the texts that the source holds, as from `if d20 > 10 then "hit" else "miss"`.
    Text,
}

impl Kind {
    /// As JSON and CSV have it.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Real => "real",
            Self::Boolean => "boolean",
            Self::Text => "text",
        }
    }

    /// The word's value, unrounded. A text gives its index, which only its program can look up.
    #[inline]
    #[doc(hidden)]
    pub fn value(self, word: Word) -> Value {
        match self {
            Self::Integer | Self::Text => Value::Integer(word),
            Self::Real => Value::Real(word::to_real(word)),
            Self::Boolean => Value::Boolean(word != 0),
        }
    }

    /// The word as a final total: a real is rounded to two decimals.
    #[inline]
    #[doc(hidden)]
    pub fn total(self, word: Word) -> Value {
        match self {
            Self::Real => Value::Real(word::from_hundredths(self.key(word))),
            Self::Integer | Self::Boolean | Self::Text => self.value(word),
        }
    }

    /// The integer under which a total is counted: hundredths for a real, otherwise itself.
    #[inline]
    #[doc(hidden)]
    pub fn key(self, word: Word) -> i128 {
        match self {
            Self::Real => word::hundredths(word::to_real(word)),
            Self::Integer | Self::Boolean | Self::Text => word.into(),
        }
    }

    /// How many steps of [`Kind::key`] make 1.
    #[doc(hidden)]
    pub fn keys_per_unit(self) -> u32 {
        if self == Self::Real { 100 } else { 1 }
    }

    /// The number that a key stands for. Booleans are 0 and 1, and a text is its index.
    #[doc(hidden)]
    pub fn number(self, key: i128) -> Value {
        match self {
            Self::Real => Value::Real(word::from_hundredths(key)),
            Self::Integer | Self::Boolean | Self::Text => Value::Integer(key as i64),
        }
    }
}

/// The result of a roll.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A whole number.
    Integer(i64),
    /// A number that may be fractional. Totals are rounded to two decimals.
    Real(f64),
    /// The result of a comparison.
    Boolean(bool),
    /// The results of a repeat, such as `6#4d6d1`.
    List(Vec<Value>),
    /// A text, such as `"hit"`, without its quotes.
    Text(Arc<str>),
}

impl Value {
    /// The value as a whole number, with a boolean as 0 or 1. `None` for a fraction, a list or a text.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(integer) = *self { Some(integer) } else { self.other_as_i64() }
    }

    /// The rarer cases are kept apart, so that little is inlined into a caller's loop.
    #[inline(never)]
    fn other_as_i64(&self) -> Option<i64> {
        match *self {
            Self::Boolean(boolean) => Some(boolean.into()),
            Self::Real(real) => (real.fract() == 0.0).then_some(real as i64),
            Self::Integer(integer) => Some(integer),
            Self::List(_) | Self::Text(_) => None,
        }
    }

    /// The value as a float, with a boolean as 0 or 1. `None` for a list or a text.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Real(real) => Some(real),
            Self::Integer(_) | Self::Boolean(_) | Self::List(_) | Self::Text(_) => {
                self.as_i64().map(|integer| integer as f64)
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => real.fmt(f),
            Self::Boolean(boolean) => boolean.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(entries) => {
                f.write_str("[")?;
                for (index, entry) in entries.iter().enumerate() {
                    write!(f, "{}{entry}", if index == 0 { "" } else { ", " })?;
                }
                f.write_str("]")
            }
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self, self.as_i64()) {
            (Self::Boolean(boolean), _) => serializer.serialize_bool(*boolean),
            (Self::List(entries), _) => entries.serialize(serializer),
            (Self::Text(text), _) => serializer.serialize_str(text),
            (_, Some(whole)) => serializer.serialize_i64(whole),
            (_, None) => self.as_f64().serialize(serializer),
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Value {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged, expecting = "a number, a boolean, a list or a text")]
        enum Untagged {
            Integer(i64),
            Real(f64),
            Boolean(bool),
            List(Vec<Value>),
            Text(String),
        }
        Ok(match Untagged::deserialize(deserializer)? {
            Untagged::Integer(integer) => Self::Integer(integer),
            Untagged::Real(real) => Self::Real(real),
            Untagged::Boolean(boolean) => Self::Boolean(boolean),
            Untagged::List(entries) => Self::List(entries),
            Untagged::Text(text) => Self::Text(text.into()),
        })
    }
}
