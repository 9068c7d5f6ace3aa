//! A term that is rolled without the tray.
//!
//! Its arguments are checked, and its bands and its window worked out, once. What is left is a die,
//! some [stages](super::stage) and a [reading](super::reading). For `4d6r1kh3+2`:
//!
//! ```text
//! instruction   what is prepared                     on the faces 5, 1, 4, 6, 3
//! roll          one word gives 4 dice, of 6^4        5 1 4 6
//! reroll        a stage, for the band of 1s          5 3 4 6
//! select        the lowest of the 4 goes,
//! query total   so read the sum less the lowest      18 - 3
//! offset 2      and add 2                            17
//! ```
//!
//! A term with no stage, such as `4d6kh3`, is read as it is drawn, and never holds its dice. Nor
//! does one that only explodes, such as `8d6!`.
//!
//! A prepared term cannot fail. It is rolled only if its worst case is within every limit, and
//! otherwise the interpreter runs its instructions.

use rand_xoshiro::rand_core::Rng;
use smallvec::SmallVec;

use super::builder::MAX_MODIFIERS;
use super::die::RangeDie;
use super::reading::{Reading, Running};
use super::stage::{Action, Again, Exploding, RollOver, Stage};
use crate::Random;
use crate::rules::Arg;
use crate::scalar::ranking::Scratch;
use crate::scalar::trial::word_of;
use crate::word::Word;

/// A `roll`, its modifiers, its `query` and any `offset` after that.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub count: Arg,
    pub die: RangeDie,
    pub roll_over: Option<RollOver>,
    /// The modifiers that change values.
    pub stages: SmallVec<[Stage; MAX_MODIFIERS]>,
    /// How often each entry is visited after the last stage.
    pub last_visits: u64,
    pub reading: Reading,
    pub route: Route,
    pub offset: Word,
    /// With more dice than this, the term might pass the limit on dice, or overflow.
    pub max_count: u64,
    /// The most work that it can take for each initial die.
    pub max_work: u64,
}

/// How the dice get to the reading.
#[derive(Debug, Clone)]
// A plain tag is quicker to match on than one that is folded into a field.
#[repr(u8)]
pub(super) enum Route {
    /// As they are drawn.
    Direct(Running),
    /// As they are drawn, and then their extra dice.
    Exploding(Running, Explosion),
    /// Through the buffer, and each stage in turn.
    Buffered,
}

/// The parts of a term's only stage.
#[derive(Debug, Clone, Copy)]
pub(super) struct Explosion {
    again: Again,
    penalty: Word,
    visits: u64,
}

impl Route {
    pub fn new(roll_over: Option<RollOver>, stages: &[Stage], reading: &Reading) -> Self {
        match (roll_over, stages, reading) {
            (None, [], &Reading::Running(running)) => Self::Direct(running),
            (
                None,
                &[Stage { action: Action::Explode(again, penalty), visits }],
                &Reading::Running(running),
            ) => Self::Exploding(running, Explosion { again, penalty, visits }),
            _ => Self::Buffered,
        }
    }
}

/// What came of a term.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rolled {
    pub word: Word,
    pub work: u64,
    pub capped: bool,
}

/// Room for the terms that have to keep their values.
#[derive(Debug, Clone)]
pub(super) struct Buffers {
    values: Vec<Word>,
    scratch: Scratch,
}

impl Buffers {
    /// There is room from the start for the longest run of explosions that a small term will meet.
    pub fn new() -> Self {
        Self { values: Vec::with_capacity(64), scratch: Scratch::with_capacity(64) }
    }
}

impl Term {
    /// The number of dice, if the term is sure not to fail with so many.
    #[inline(always)]
    pub fn checked_count(&self, locals: &[Word], steps_left: u64) -> Option<usize> {
        // A negative count becomes a huge one.
        let count = word_of(self.count, locals) as u64;
        (count <= self.max_count && count * self.max_work <= steps_left).then_some(count as usize)
    }

    #[inline(always)]
    pub fn roll(
        &self,
        count: usize,
        random: &mut Random<impl Rng>,
        buffers: &mut Buffers,
    ) -> Rolled {
        match &self.route {
            Route::Direct(running) => {
                let word = running.read(self.die.draws(count, random)) + self.offset;
                Rolled { word, work: count as u64 * self.max_work, capped: false }
            }
            Route::Exploding(running, explosion) => {
                self.roll_exploding(running, explosion, count, random)
            }
            Route::Buffered => self.roll_in_buffer(count, random, buffers),
        }
    }

    #[inline(never)]
    fn roll_exploding(
        &self,
        running: &Running,
        &Explosion { again, penalty, visits }: &Explosion,
        count: usize,
        random: &mut Random<impl Rng>,
    ) -> Rolled {
        let (die, extra, capped) = (&self.die, &mut 0, &mut false);
        let word = running.read(Exploding { die, count, random, again, penalty, extra, capped });
        let work = count as u64 * visits + (count as u64 + *extra) * (1 + self.last_visits);
        Rolled { word: word + self.offset, work, capped: *capped }
    }

    #[inline(never)]
    fn roll_in_buffer(
        &self,
        count: usize,
        random: &mut Random<impl Rng>,
        Buffers { values, scratch }: &mut Buffers,
    ) -> Rolled {
        // The old values are overwritten, so they need not be cleared.
        values.resize(count, 0);
        self.die.fill(values, random);
        let mut rolled = Rolled { word: self.offset, work: count as u64, capped: false };
        if let Some(roll_over) = self.roll_over {
            roll_over.run(values, |round| self.die.fill(round, random), &mut rolled);
        }
        for stage in &self.stages {
            stage.run(values, || self.die.draw_one(random), &mut rolled);
        }
        rolled.work += self.last_visits * values.len() as u64;
        rolled.word += self.reading.read(values, scratch);
        rolled
    }
}
