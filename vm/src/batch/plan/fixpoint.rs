//! Finds the ranges that the variables of loops have at the start of each turn.
//!
//! The lifter guesses a range, lifts the loop, and reports the range that a next turn would need.
//! If that is wider, the guess is widened and the whole program is walked again. Each widening is
//! bolder than the last, so that there are few, and what they overshoot is taken back at the end.
//! Take `var @hp = 300; while @hp > 0 do @hp -= d8 end`:
//!
//! ```text
//! guess        needed
//! 300..=300    292..=300
//! 292..=300    284..=300
//! 284..=300    276..=300    from here on, a range that does not hold grows eightfold
//! 108..=300    100..=300
//!   0..=300      1..=300    it stops at 0 if it can, and this holds
//!   1..=300      1..=300    so does the narrower one
//! ```

use foldhash::HashMap;

use super::range::Range;
use super::value::Form;
use crate::word::Word;

/// Up to this many widenings take just what is needed. A flag or a text is settled by then.
const EXACT_WIDENINGS: u8 = 2;

/// Later ones make the range this many times as long. Going straight to the limit would be quicker,
/// but a term that is too large for a guess is left to the scalar VM for good.
const GROWTH: u64 = 8;

/// After this many, a range goes to its limit. After twice as many, the limit is given up too,
/// since it can grow with the guess.
const GRADUAL_WIDENINGS: u8 = 6;

const MAX_NARROWINGS: u8 = 3;

/// What a variable can hold at the start of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Guess {
    pub range: Range,
    pub is_real: bool,
}

impl Guess {
    pub fn form(self) -> Form {
        if self.is_real { Form::ANY_REAL } else { Form::Integer }
    }

    pub fn union(self, other: Self) -> Self {
        Self { range: self.range.union(other.range), is_real: self.is_real || other.is_real }
    }

    /// A guess that holds `needed` too. No turn takes the variable out of `limit`.
    fn widened(self, needed: Self, limit: Range, widenings: u8) -> Self {
        let both = self.union(needed);
        let Range { low, high } = both.range;
        let is_gradual = widenings < GRADUAL_WIDENINGS && !both.is_real;
        let room = match widenings {
            ..EXACT_WIDENINGS => 0,
            _ if is_gradual => high.abs_diff(low).saturating_mul(GROWTH - 1),
            _ => u64::MAX,
        };
        let limit = if widenings < 2 * GRADUAL_WIDENINGS { limit } else { Range::ANY };
        let limit = limit.union(both.range);
        let lowest = if low >= 0 { limit.low.max(0) } else { limit.low };
        let highest = if high <= 0 { limit.high.min(0) } else { limit.high };
        let moved = |end: Word, old: Word, far: Word| if end == old { end } else { far };
        let low = moved(low, self.range.low, low.saturating_sub_unsigned(room).max(lowest));
        let high = moved(high, self.range.high, high.saturating_add_unsigned(room).min(highest));
        Self { range: Range::new(low, high), ..both }
    }
}

/// A variable, by the instruction that opens its loop and its place among the parameters.
pub(super) type Parameter = (usize, usize);

#[derive(Default)]
pub(super) struct Fixpoint {
    guesses: HashMap<Parameter, Record>,
    /// Whether a guess has turned out too narrow in the current walk.
    has_failed: bool,
    narrowings: u8,
}

struct Record {
    guess: Guess,
    widenings: u8,
    /// What the current walk has found. It can meet a loop several times, in unrolled code.
    needed: Option<Guess>,
    wider: Option<Guess>,
}

impl Fixpoint {
    /// The guess for a variable that enters its first turn as `first`.
    pub fn guess(&self, parameter: Parameter, first: Guess) -> Guess {
        self.guesses.get(&parameter).map_or(first, |record| record.guess.union(first))
    }

    /// Takes note of what a variable needs, if it has been given `guess`.
    pub fn report(&mut self, parameter: Parameter, guess: Guess, needed: Guess, limit: Range) {
        let new = Record { guess, widenings: 0, needed: None, wider: None };
        let record = self.guesses.entry(parameter).or_insert(new);
        record.needed = Some(record.needed.map_or(needed, |other| other.union(needed)));
        if guess.union(needed) != guess {
            let wider = guess.widened(needed, limit, record.widenings);
            record.wider = Some(record.wider.unwrap_or(record.guess).union(wider));
            self.has_failed = true;
        }
    }

    /// Ends a walk. Returns whether there are new guesses, for another walk to try.
    pub fn revise(&mut self) -> bool {
        let has_failed = std::mem::take(&mut self.has_failed);
        let may_narrow = !has_failed && self.narrowings < MAX_NARROWINGS;
        let mut has_narrowed = false;
        for record in self.guesses.values_mut() {
            let needed = record.needed.take().filter(|_| may_narrow);
            if let Some(wider) = record.wider.take() {
                (record.guess, record.widenings) = (wider, record.widenings.saturating_add(1));
            } else if let Some(needed) =
                needed.filter(|needed| needed.union(record.guess) != *needed)
            {
                (record.guess, has_narrowed) = (needed, true);
            }
        }
        self.narrowings += u8::from(has_narrowed);
        has_failed || has_narrowed
    }
}
