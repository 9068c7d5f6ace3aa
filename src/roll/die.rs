//! One entry of a pool, as a detailed roll keeps it.

use dicevm_vm::{Flag, History, Pool, Value};

/// One die of a [`Term`](crate::Term).
#[derive(Debug, Clone, PartialEq)]
pub struct Die {
    value: Value,
    note: History,
}

impl Die {
    /// A copy of each entry of a pool.
    pub(super) fn all_in(pool: &Pool<History>) -> impl Iterator<Item = Self> {
        // With the value first, the note would be copied through the stack.
        pool.entries()
            .iter()
            .map(|entry| Self { note: entry.note.clone(), value: pool.kind().value(entry.value) })
    }

    /// 0 for a die of the term itself, 1 for a die born of its explosion, and so on.
    #[cfg(feature = "serde")]
    pub(super) fn generation(&self) -> u32 {
        self.note.generation
    }

    /// What the die is worth, after its modifiers.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// In the order earned.
    pub fn flags(&self) -> &[Flag] {
        &self.note.flags
    }

    /// Every face that was drawn for this die, in order.
    pub fn history(&self) -> &[i64] {
        &self.note.faces
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Die {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut die = serializer.serialize_struct("Die", 3)?;
        die.serialize_field("value", self.value())?;
        die.serialize_field("flags", self.flags())?;
        die.serialize_field("history", self.history())?;
        die.end()
    }
}
