//! Where faces come from: a generator, or a list to replay.

use std::ops::Range;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::rules::FaceRuns;
use crate::{Deck, Fault};

/// The faces that one draw can give.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Faces<'a> {
    /// From 1 to this many; never 0.
    Numbered(u32),
    /// One of these; never empty.
    Listed(&'a [i64]),
    /// One of the list that these runs stand for.
    Ranged(&'a FaceRuns),
}

impl Faces<'_> {
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "it is never empty")]
    pub fn len(self) -> u32 {
        match self {
            Self::Numbered(sides) => sides,
            Self::Listed(list) => list.len() as u32,
            Self::Ranged(runs) => runs.len(),
        }
    }

    /// The face at an index below [`Faces::len`].
    #[inline]
    pub fn face(self, index: u32) -> i64 {
        match self {
            Self::Numbered(_) => i64::from(index) + 1,
            Self::Listed(list) => list[index as usize],
            Self::Ranged(runs) => runs.face(index),
        }
    }

    /// The first run of indices that have this face and are wanted.
    pub(crate) fn find_indices(
        self,
        face: i64,
        is_wanted: impl Fn(&Range<u32>) -> bool,
    ) -> Option<Range<u32>> {
        match self {
            Self::Numbered(sides) => {
                let face = u32::try_from(face).ok().filter(|face| (1..=sides).contains(face))?;
                Some(face - 1..face).filter(is_wanted)
            }
            Self::Listed(list) => {
                let equal = list.iter().zip(0..).filter(|&(&other, _)| other == face);
                equal.map(|(_, index)| index..index + 1).find(is_wanted)
            }
            Self::Ranged(runs) => runs.indices_of(face).find(is_wanted),
        }
    }
}

/// A supply of faces. The VM calls it once for a term's initial dice, and once for each later face.
pub trait FaceSource {
    /// Gives `count` faces to `each`, in order.
    fn draw(&mut self, faces: Faces<'_>, count: usize, each: impl FnMut(i64)) -> Result<(), Fault>;

    /// Takes one card from a deck that has some left. It is one draw of a die with a side for each.
    fn deal(&mut self, deck: &mut Deck<'_>) -> Result<i64, Fault> {
        let mut drawn = 1;
        self.draw(Faces::Numbered(deck.left()), 1, |face| drawn = face)?;
        Ok(deck.take(drawn as u32 - 1))
    }

    /// The generator, if to draw from it is all that [`FaceSource::draw`] does. The VM may then
    /// take the same faces from it in a quicker way.
    #[inline(always)]
    fn as_random(&mut self) -> Option<&mut Random<impl Rng>> {
        None::<&mut Random>
    }
}

/// Exactly unbiased faces from any generator of 64-bit words.
///
/// One word gives several faces. Multiply the word by the sides: the high half of the product picks
/// a face, and the low half is the word for the next die. A word gives as many of the faces still
/// needed as it can, say k, while sides^k is at most 2^56. If its last low half would be below
/// 2^64 mod sides^k, the word is drawn again, which leaves equally many words for each outcome.
/// Nothing carries over between calls.
///
/// Sharing a word halves the time of a large term, and can cost a small one a few nanoseconds. The
/// mapping is frozen, because it decides what a seed rolls.
#[derive(Debug, Clone)]
pub struct Random<R = Xoshiro256PlusPlus>(pub R);

/// With no more outcomes than this, at most one word in 256 needs a division or is drawn again.
const MAX_OUTCOMES_PER_WORD: u64 = 1 << 56;

/// The outcomes of a word that gives one more number below `bound`, if it may give so many.
#[inline(always)]
fn with_one_more(outcomes: u64, bound: u64) -> Option<u64> {
    outcomes.checked_mul(bound).filter(|&more| more <= MAX_OUTCOMES_PER_WORD)
}

/// Some numbers below one bound that all come from one word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Handful {
    bound: u64,
    count: usize,
    outcomes: u64,
}

impl Handful {
    /// `None` unless one word gives so many numbers.
    pub fn new(bound: u64, count: usize) -> Option<Self> {
        let packing = Packing::new(bound)?;
        (1..=packing.per_word).contains(&count).then(|| packing.handful(count))
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }
}

/// How numbers below one bound share words, worked out in advance.
#[derive(Debug, Clone)]
pub(crate) struct Packing {
    /// The most numbers that one word gives.
    per_word: usize,
    /// The powers of the bound, up to that many.
    outcomes: [u64; MAX_OUTCOMES_PER_WORD.ilog2() as usize + 1],
}

impl Packing {
    /// `None` for a bound of 1, since one word then gives any number of faces.
    pub fn new(bound: u64) -> Option<Self> {
        if bound < 2 {
            return None;
        }
        let (mut per_word, mut outcomes) = (1, [bound; _]);
        outcomes[0] = 1;
        while let Some(more) = with_one_more(outcomes[per_word], bound) {
            per_word += 1;
            outcomes[per_word] = more;
        }
        Some(Self { per_word, outcomes })
    }

    #[inline(always)]
    pub fn bound(&self) -> u64 {
        self.outcomes[1]
    }

    #[inline(always)]
    fn handful(&self, count: usize) -> Handful {
        Handful { bound: self.bound(), count, outcomes: self.outcomes[count] }
    }
}

impl Random {
    /// xoshiro256++, seeded through SplitMix64.
    pub fn seeded(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl<R: Rng> Random<R> {
    /// A word that is equally likely to pick each of this many outcomes.
    #[inline(always)]
    fn fair_word(&mut self, outcomes: u64) -> u64 {
        loop {
            let word = self.0.next_u64();
            let rest = word.wrapping_mul(outcomes);
            // The second test is the exact one. The first implies it, and nearly always saves the
            // division.
            if rest >= outcomes || rest >= outcomes.wrapping_neg() % outcomes {
                return word;
            }
        }
    }

    /// One number below `bound`, which is not 0.
    #[inline(always)]
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.fair_word(bound)) * u128::from(bound)) >> 64) as u64
    }

    /// Gives `count` numbers below `bound` to `each`.
    #[inline(always)]
    fn many_below(&mut self, bound: u64, mut count: usize, mut each: impl FnMut(u64)) {
        if count == 1 {
            return each(self.below(bound));
        }
        // This goes round twice at most: for the full words, and for the faces that are left over.
        while count > 0 {
            let (mut per_word, mut outcomes) = (1, bound);
            while per_word < count
                && let Some(more) = with_one_more(outcomes, bound)
            {
                (per_word, outcomes) = (per_word + 1, more);
            }
            while count >= per_word {
                self.handful(Handful { bound, count: per_word, outcomes }, &mut each);
                count -= per_word;
            }
        }
    }

    /// The same numbers as [`Random::many_below`] gives.
    #[inline(always)]
    pub(crate) fn packed(
        &mut self,
        packing: &Packing,
        mut count: usize,
        mut each: impl FnMut(u64),
    ) {
        while count > 0 {
            let now = count.min(packing.per_word);
            self.handful(packing.handful(now), &mut each);
            count -= now;
        }
    }

    #[inline(always)]
    pub(crate) fn handful(&mut self, handful: Handful, mut each: impl FnMut(u64)) {
        let Handful { bound, count, outcomes } = handful;
        let mut word = self.fair_word(outcomes);
        for _ in 0..count {
            let product = u128::from(word) * u128::from(bound);
            each((product >> 64) as u64);
            word = product as u64;
        }
    }
}

impl<R: Rng> FaceSource for Random<R> {
    #[inline(always)]
    fn draw(
        &mut self,
        faces: Faces<'_>,
        count: usize,
        mut each: impl FnMut(i64),
    ) -> Result<(), Fault> {
        match faces {
            Faces::Numbered(sides) => self.many_below(sides.into(), count, |n| each(n as i64 + 1)),
            Faces::Listed(list) => {
                self.many_below(list.len() as u64, count, |n| each(list[n as usize]));
            }
            Faces::Ranged(runs) => {
                self.many_below(runs.len().into(), count, |n| each(runs.face(n as u32)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn as_random(&mut self) -> Option<&mut Random<impl Rng>> {
        Some(self)
    }
}

/// Faces given in advance, in draw order.
#[derive(Debug, Clone)]
pub struct Replay {
    faces: Vec<i64>,
    used: usize,
}

impl Replay {
    pub fn new(faces: Vec<i64>) -> Self {
        Self { faces, used: 0 }
    }

    /// The faces that no draw has taken yet.
    pub fn unused(&self) -> &[i64] {
        &self.faces[self.used..]
    }

    fn next_face(&mut self) -> Result<i64, Fault> {
        let &face = self.faces.get(self.used).ok_or(Fault::OutOfFaces { given: self.used })?;
        self.used += 1;
        Ok(face)
    }
}

impl FaceSource for Replay {
    fn draw(
        &mut self,
        faces: Faces<'_>,
        count: usize,
        mut each: impl FnMut(i64),
    ) -> Result<(), Fault> {
        for _ in 0..count {
            let face = self.next_face()?;
            if faces.find_indices(face, |_| true).is_none() {
                return Err(Fault::ImpossibleFace { face, position: self.used });
            }
            each(face);
        }
        Ok(())
    }

    /// A card is given by its value.
    fn deal(&mut self, deck: &mut Deck<'_>) -> Result<i64, Fault> {
        let face = self.next_face()?;
        if !deck.take_value(face) {
            return Err(Fault::ImpossibleCard { face, position: self.used });
        }
        Ok(face)
    }
}

/// The default limit on steps allows fewer. This keeps a raised one from exhausting the memory.
const MAX_LOGGED_FACES: usize = 50_000_000;

/// Draws from another source, and keeps a list of the faces.
#[derive(Debug)]
pub struct Logged<'a, S> {
    source: &'a mut S,
    pub faces: Vec<i64>,
}

impl<'a, S> Logged<'a, S> {
    pub fn new(source: &'a mut S) -> Self {
        Self::with_capacity(source, 0)
    }

    /// Has room from the start for this many faces.
    pub fn with_capacity(source: &'a mut S, faces: usize) -> Self {
        Self { source, faces: Vec::with_capacity(faces) }
    }

    #[inline]
    fn check_room_for(&self, count: usize) -> Result<(), Fault> {
        if count > MAX_LOGGED_FACES - self.faces.len() {
            return Err(Fault::TooManyFaces { limit: MAX_LOGGED_FACES });
        }
        Ok(())
    }
}

impl<S: FaceSource> FaceSource for Logged<'_, S> {
    #[inline]
    fn draw(
        &mut self,
        faces: Faces<'_>,
        count: usize,
        mut each: impl FnMut(i64),
    ) -> Result<(), Fault> {
        self.check_room_for(count)?;
        self.source.draw(faces, count, |face| {
            self.faces.push(face);
            each(face);
        })
    }

    fn deal(&mut self, deck: &mut Deck<'_>) -> Result<i64, Fault> {
        self.check_room_for(1)?;
        self.source.deal(deck).inspect(|&card| self.faces.push(card))
    }
}
