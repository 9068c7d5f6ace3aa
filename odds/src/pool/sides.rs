//! The faces of a die or the cards of a deck.

use dicevm_compiler::ir::{Arg, Die, FaceRuns, Fault, Limits, Word};

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;

/// What a face takes by the time that it is part of a die with its modifiers.
const FACE_MEMORY: Memory = Memory::words(4);

pub(crate) enum Sides {
    Numbered(u32),
    Listed(Vec<i64>),
    Ranged(Box<FaceRuns>),
}

impl Sides {
    pub fn new(die: &Die, limits: &Limits, word: &impl Fn(Arg) -> Word) -> Result<Self, Fault> {
        Ok(match *die {
            Die::Numbered(sides) => Self::Numbered(limits.check_sides(word(sides))?),
            Die::Ranged(ref runs) => Self::Ranged(runs.clone()),
            Die::Listed(_) | Die::Weighted(_) => {
                Self::Listed(die.listed_values().unwrap_or_default())
            }
        })
    }

    pub fn len(&self) -> u32 {
        match self {
            Self::Numbered(sides) => *sides,
            Self::Listed(faces) => faces.len() as u32,
            Self::Ranged(runs) => runs.len(),
        }
    }

    /// They are equally likely, and may repeat.
    pub fn faces(&self, cx: &mut Context<'_>) -> Result<Vec<Word>> {
        cx.check_memory(FACE_MEMORY * self.len() as usize)?;
        cx.spend(Steps(self.len() as usize))?;
        Ok(match self {
            Self::Numbered(sides) => (1..=Word::from(*sides)).collect(),
            Self::Listed(faces) => faces.clone(),
            Self::Ranged(runs) => (0..runs.len()).map(|at| runs.face(at)).collect(),
        })
    }

    pub fn odds<W: Weight>(&self, cx: &mut Context<'_>) -> Result<Dist<Word, W>> {
        let each = W::ratio(1, self.len().into());
        cx.check_memory((FACE_MEMORY + each.memory()) * self.len() as usize)?;
        Ok(Dist::new(self.faces(cx)?.into_iter().map(|face| (face, each.clone())).collect()))
    }
}
