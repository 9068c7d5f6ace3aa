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
//! A term with no stage, such as `4d6kh3`, is read as it is drawn, and never holds its dice.
//!
//! A prepared term cannot fail. It is rolled only if its worst case is within every limit, and
//! otherwise the interpreter runs its instructions.

use rand_xoshiro::rand_core::Rng;
use smallvec::SmallVec;

use super::reading::{Keeps, Reading, Running, Values};
use super::stage::{Action, RollOver, Stage};
use crate::rules::{Arg, Die, Local, Modifier, Query, Scoring};
use crate::scalar::ranking::Scratch;
use crate::scalar::trial::word_of;
use crate::source::Packing;
use crate::word::Word;
use crate::{Limits, Op, Program, Random};

/// A term with more modifiers is not prepared. So its lists are inline, and to prepare it again for
/// other arguments allocates nothing.
pub(super) const MAX_MODIFIERS: usize = 6;

/// Neither the sum of a term nor its offset is further from 0 than this, so together they fit.
const MAX_MAGNITUDE: u64 = 1 << 61;

/// A `roll`, its modifiers, its `query` and any `offset` after that.
#[derive(Debug, Clone)]
pub(super) struct Term {
    count: Arg,
    die: RangeDie,
    roll_over: Option<RollOver>,
    /// The modifiers that change values.
    stages: SmallVec<[Stage; MAX_MODIFIERS]>,
    /// How often each entry is visited after the last stage.
    last_visits: u64,
    reading: Reading,
    /// The same reading, if it can take the dice as they are drawn.
    streamed: Option<Running>,
    offset: Word,
    /// With more dice than this, the term might pass the limit on dice, or overflow.
    max_count: u64,
    /// The most work that it can take for each initial die.
    max_work: u64,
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
    /// Prepares the term that starts `at`, with these values of the locals, and gives the
    /// instruction after it. `None` if there is no term there, if it has a rule that needs the tray,
    /// or if an argument is at fault.
    pub fn new(
        program: &Program,
        at: usize,
        local: &mut dyn FnMut(Local) -> Word,
    ) -> Option<(Self, usize)> {
        let (ops, limits) = (program.ops(), program.limits());
        let mut word = |arg| match arg {
            Arg::Integer(word) | Arg::Real(word) => word,
            Arg::Local(slot) => local(slot),
        };
        if let Op::RollSum(count, sides) = ops[at] {
            let die = RangeDie::new(&Die::Numbered(Arg::Integer(sides.0.into())), limits, word)?;
            let builder = Builder::new(Arg::Integer(count.into()), die, limits);
            return builder.finish(Query::Total, ops, at + 1);
        }
        let Op::Roll(count, die) = &ops[at] else { return None };
        let mut builder = Builder::new(*count, RangeDie::new(die, limits, &mut word)?, limits);
        let mut first = at + 1;
        if let [Op::Rounds(cap), Op::EndRounds, ..] = ops[first..] {
            builder.roll_over(cap.0);
            first += 2;
        }
        for (at, op) in ops.iter().enumerate().skip(first).take(MAX_MODIFIERS + 1) {
            if let Op::Query(query) = op {
                return builder.finish(query.resolve(limits, word).ok()?, ops, at + 1);
            }
            let Op::Modify(modifier) = op else { break };
            builder.modify(modifier.resolve(limits, &mut word).ok()?)?;
        }
        None
    }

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
        if let Some(running) = &self.streamed {
            let word = running.read(Draws { die: &self.die, count, random }) + self.offset;
            return Rolled { word, work: count as u64 * self.max_work, capped: false };
        }
        self.roll_in_buffer(count, random, buffers)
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

/// A die whose faces are neighbouring integers in order, as those of numbered and Fudge dice are.
#[derive(Debug, Clone)]
struct RangeDie {
    lowest: Word,
    packing: Packing,
}

impl RangeDie {
    fn new(die: &Die, limits: &Limits, mut word: impl FnMut(Arg) -> Word) -> Option<Self> {
        let (lowest, sides) = match die {
            Die::Numbered(sides) => (1, limits.check_sides(word(*sides)).ok()?.into()),
            Die::Listed(faces) if faces.is_sorted_by(|a, &b| a.checked_add(1) == Some(b)) => {
                (faces[0], faces.len() as u64)
            }
            Die::Listed(_) | Die::Weighted(_) => return None,
        };
        Some(Self { lowest, packing: Packing::new(sides)? })
    }

    /// No face is further from 0 than this, even with 1 taken off by a penetration.
    fn magnitude(&self) -> u64 {
        self.lowest.unsigned_abs() + self.packing.bound()
    }

    #[inline(always)]
    fn draw_one(&self, random: &mut Random<impl Rng>) -> Word {
        self.lowest + random.below(self.packing.bound()) as Word
    }

    #[inline(always)]
    fn fill(&self, values: &mut [Word], random: &mut Random<impl Rng>) {
        let (count, mut values) = (values.len(), values.iter_mut());
        Draws { die: self, count, random }.for_each(|face| {
            if let Some(value) = values.next() {
                *value = face;
            }
        });
    }
}

/// A term's initial dice, which are drawn as they are read.
struct Draws<'a, R> {
    die: &'a RangeDie,
    count: usize,
    random: &'a mut Random<R>,
}

impl<R: Rng> Values for Draws<'_, R> {
    #[inline(always)]
    fn sum(self) -> Word {
        let mut sum = self.die.lowest * self.count as Word;
        self.random.packed(&self.die.packing, self.count, |number| sum += number as Word);
        sum
    }

    #[inline(always)]
    fn for_each(self, mut each: impl FnMut(Word)) {
        let RangeDie { lowest, ref packing } = *self.die;
        self.random.packed(packing, self.count, |number| each(lowest + number as Word));
    }
}

/// Passes over the instruction at `next` if it adds a constant that cannot make a term overflow, and
/// gives that constant.
pub(super) fn take_offset(ops: &[Op], next: &mut usize) -> Word {
    let Some(&Op::Offset(by)) = ops.get(*next) else { return 0 };
    if by.unsigned_abs() > MAX_MAGNITUDE {
        return 0;
    }
    *next += 1;
    by
}

/// A term whose modifiers are being read.
struct Builder<'a> {
    limits: &'a Limits,
    count: Arg,
    die: RangeDie,
    roll_over: Option<RollOver>,
    stages: SmallVec<[Stage; MAX_MODIFIERS]>,
    keeps: Keeps,
    scoring: Option<Scoring>,
    /// How many modifiers have visited the entries since the last stage.
    visits: u64,
    worst: WorstCase,
}

/// The most that can come of one initial die. The arithmetic saturates.
struct WorstCase {
    entries: u64,
    work: u64,
    /// How far from 0 the value of an entry can be.
    magnitude: u64,
}

impl<'a> Builder<'a> {
    fn new(count: Arg, die: RangeDie, limits: &'a Limits) -> Self {
        let worst = WorstCase { entries: 1, work: 1, magnitude: die.magnitude() };
        let (stages, keeps) = Default::default();
        Self { limits, count, die, roll_over: None, stages, keeps, scoring: None, visits: 0, worst }
    }

    /// Each modifier, and the query, costs a step for every entry.
    fn visit(&mut self) {
        self.visits += 1;
        self.worst.work = self.worst.work.saturating_add(self.worst.entries);
    }

    fn roll_over(&mut self, cap: u32) {
        self.roll_over = Some(RollOver::new(cap, self.limits));
        let rounds = 1 + u64::from(cap);
        (self.worst.entries, self.worst.work) = (rounds, rounds);
    }

    fn modify(&mut self, modifier: Modifier<Word>) -> Option<()> {
        self.visit();
        let action = match modifier {
            Modifier::Min(floor) => Action::Clamp(floor, Word::MAX),
            Modifier::Max(ceiling) => Action::Clamp(Word::MIN, ceiling),
            Modifier::Reroll(rule) => Action::reroll(rule, self.limits)?,
            Modifier::Explode(rule) => Action::explode(rule, self.limits)?,
            Modifier::Select(rule) => return self.keeps.push(rule),
            Modifier::Target(rule) => {
                self.scoring = Some(rule.scoring());
                return Some(());
            }
            // Only a detailed roll shows these.
            Modifier::Critical(..) | Modifier::Sort(_) => return Some(()),
            Modifier::Widen | Modifier::Implode(_) | Modifier::Unique(_) | Modifier::Adjust(..) => {
                return None;
            }
        };
        // The buffer marks no drops, and has its extra dice at the end and not in their places.
        if !self.keeps.is_empty() || (action.depends_on_order() && self.adds_dice()) {
            return None;
        }
        self.allow_for(action);
        self.stages.push(Stage { action, visits: std::mem::take(&mut self.visits) });
        Some(())
    }

    fn adds_dice(&self) -> bool {
        self.worst.entries > 1
    }

    fn allow_for(&mut self, action: Action) {
        let WorstCase { entries, work, magnitude } = &mut self.worst;
        let draws = entries.saturating_mul(action.max_draws());
        *work = work.saturating_add(draws);
        match action {
            Action::Clamp(floor, ceiling) => {
                let moved = [floor.max(0), ceiling.min(0)].map(Word::unsigned_abs);
                *magnitude = moved.into_iter().fold(*magnitude, u64::max);
            }
            Action::Reroll(_) => {}
            Action::Explode(..) => *entries = entries.saturating_add(draws),
            Action::Compound(..) => *magnitude = magnitude.saturating_mul(1 + action.max_draws()),
        }
    }

    /// `next` is the instruction after the query.
    fn finish(mut self, query: Query<Word>, ops: &[Op], mut next: usize) -> Option<(Term, usize)> {
        self.visit();
        let WorstCase { entries, work, magnitude } = self.worst;
        let max_count = (self.limits.dice as u64 / entries)
            .min(MAX_MAGNITUDE / magnitude.saturating_mul(entries))
            .min(u64::MAX / work);
        let len = self.count.constant().filter(|_| !self.adds_dice());
        let len = len.map(|len| self.limits.check_count(len)).transpose().ok()?;
        let reading = Reading::new(self.keeps, self.scoring, query, len)?;
        let offset = take_offset(ops, &mut next);
        let Self { count, die, roll_over, stages, visits: last_visits, .. } = self;
        let streamed = reading.running().filter(|_| stages.is_empty() && roll_over.is_none());
        let term = Term {
            streamed,
            count,
            die,
            roll_over,
            stages,
            last_visits,
            reading,
            offset,
            max_count,
            max_work: work,
        };
        Some((term, next))
    }
}
