//! Kinds of die.

use super::{Arg, FaceRuns};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Die {
    /// Faces from 1 to this many.
    Numbered(Arg),
    /// These faces, equally likely. Fudge dice are lists.
    Listed(Box<[i64]>),
    /// A list that is too long to store face by face.
    Ranged(Box<FaceRuns>),
    /// Several six-sided draws that are read as one value.
    Weighted(Weights),
}

/// How several six-sided draws make one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Weights {
    /// Two draws, as tens and units.
    Digits,
    /// The sum of two draws. A third, the check digit, is drawn and only shown.
    SumAndCheckDigit,
}

impl Weights {
    pub const SIDES: u32 = 6;

    /// What each draw is multiplied by, in draw order.
    #[inline]
    pub fn factors(self) -> &'static [i64] {
        match self {
            Self::Digits => &[10, 1],
            Self::SumAndCheckDigit => &[1, 1, 0],
        }
    }

    /// One value for each way in which the draws that count can fall.
    fn values(self) -> Vec<i64> {
        let faces = 1..=i64::from(Self::SIDES);
        let counted = self.factors().iter().filter(|&&factor| factor != 0);
        counted.fold(vec![0], |sums, factor| {
            sums.iter().flat_map(|sum| faces.clone().map(move |face| sum + factor * face)).collect()
        })
    }
}

impl Die {
    /// The equally likely values in ascending order, unless the die is numbered or ranged.
    pub fn listed_values(&self) -> Option<Vec<i64>> {
        let mut values = match self {
            Self::Numbered(_) | Self::Ranged(_) => return None,
            Self::Listed(faces) => faces.to_vec(),
            Self::Weighted(weights) => weights.values(),
        };
        values.sort_unstable();
        Some(values)
    }
}
