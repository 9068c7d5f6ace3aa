//! The steps that draw a die, or the sum of several.
//!
//! The runner draws only from a span of faces. A die with a gap, such as a d6 without its 3, is
//! drawn from 1 to 5, and the faces from 3 up are then raised by 1. Any other die is drawn as
//! an index, and looked up.

use super::Running;
use crate::arithmetic::{Binary, Compare};
use crate::batch::lanes::LaneType;
use crate::batch::plan::builder::Builder;
use crate::batch::plan::faces::{FaceValues, values_of};
use crate::batch::plan::packing::Packing;
use crate::batch::plan::range::Range;
use crate::batch::plan::step::Control;
use crate::batch::plan::step::{Expr, Step};
use crate::batch::plan::value::{Bounded, Form};
use crate::rules::FaceRuns;

/// A long sum adds this many words in each turn of its loop.
const WORDS_PER_TURN: u64 = 4;

/// Splitting a rolled count into words pays only if it can come to this many.
const MIN_ROLLED_WORDS: i64 = 5;

impl Builder {
    pub fn draw(&mut self, die: &FaceValues) -> Bounded {
        match *die {
            FaceValues::Span(span) => self.draw_span(span),
            FaceValues::TwoSpans(lower, upper) => {
                let closed = self.draw_span(Range::new(lower.low, lower.high + upper.len() as i64));
                self.open_gap(closed, lower, upper)
            }
            FaceValues::List(_) | FaceValues::Runs(_) => {
                let index = self.draw_span(Range::new(0, die.len().range.high - 1));
                self.face_at(die, index)
            }
            FaceValues::UpTo(sides) => {
                self.emit(Expr::DrawSingle { sides }, die.range(), Form::Integer)
            }
        }
    }

    /// Whether a draw is repeated depends on the sides, so idle lanes need sides that are sure to be
    /// the same in every run.
    pub fn sides_in_every_lane(&mut self, sides: Bounded) -> Bounded {
        self.choose(self.live, sides, Bounded::constant(sides.range.low))
    }

    /// The face with an index, from 0.
    pub fn face_at(&mut self, die: &FaceValues, index: Bounded) -> Bounded {
        let range = die.range();
        match *die {
            FaceValues::Span(_) | FaceValues::UpTo(_) => {
                self.binary_within(Binary::Add, index, Bounded::constant(range.low), range)
            }
            FaceValues::TwoSpans(lower, upper) => {
                let closed =
                    self.binary_within(Binary::Add, index, Bounded::constant(range.low), range);
                self.open_gap(closed, lower, upper)
            }
            FaceValues::List(ref table) => {
                self.emit(Expr::Lookup(index, table.clone()), range, Form::Integer)
            }
            FaceValues::Runs(ref faces) => self.face_in_runs(faces, index),
        }
    }

    /// Moves the numbers that are above `lower` up into `upper`.
    fn open_gap(&mut self, closed: Bounded, lower: Range, upper: Range) -> Bounded {
        let is_upper = self.compare(closed, Compare::Greater, Bounded::constant(lower.high));
        let rise = self.only_where(is_upper, Bounded::constant(upper.low - lower.high - 1));
        self.binary_within(Binary::Add, closed, rise, lower.union(upper))
    }

    fn face_in_runs(&mut self, faces: &FaceRuns, index: Bounded) -> Bounded {
        let (mut face, mut start) = (Bounded::ZERO, 0);
        for run in faces.runs() {
            let (values, copies) = (values_of(run), i64::from(run.copies));
            let len = values.len() as i64 * copies;
            let offsets = Range::new(0, len - 1);
            let offset =
                self.binary_within(Binary::Subtract, index, Bounded::constant(start), offsets);
            let rise = self.binary(Binary::FloorDivide, offset, Bounded::constant(copies));
            let own = self.binary_within(Binary::Add, rise, Bounded::constant(run.first), values);
            let is_reached = self.compare(index, Compare::AtLeast, Bounded::constant(start));
            (face, start) = (self.choose(is_reached, own, face), start + len);
        }
        face
    }

    fn draw_span(&mut self, span: Range) -> Bounded {
        let (expr, low) = match Packing::densest(span.len()) {
            Some(packing) if fits_packed_draws(span) => {
                (Expr::Draw { packing, low: span.low }, span.low)
            }
            Some(packing) => (Expr::Draw { packing, low: 0 }, 0),
            None => (Expr::DrawSingle { sides: Bounded::constant(span.len() as i64) }, 1),
        };
        let drawn = Range::new(low, low + (span.high - span.low));
        let face = self.emit(expr, drawn, Form::Integer);
        self.binary_within(Binary::Add, face, Bounded::constant(span.low.wrapping_sub(low)), span)
    }

    /// Sets a sum to that of `count` dice, taking all the dice of each random word at once. Returns
    /// `false`, and emits nothing, if that would not pay.
    pub(super) fn draw_sum(&mut self, span: Range, count: Bounded, sum: &mut Running) -> bool {
        let Some(packing) = Packing::densest(span.len()) else { return false };
        match count.known() {
            Some(count) => self.draw_fixed_sum(span, packing, count as u64, sum),
            None if packing.dice > 1
                && count.range.high >= MIN_ROLLED_WORDS * packing.dice as i64 =>
            {
                self.draw_rolled_sum(span, packing, count, sum)
            }
            None => return false,
        }
        true
    }

    fn draw_fixed_sum(&mut self, span: Range, packing: Packing, count: u64, sum: &mut Running) {
        let (words, odd_dice) = (count / packing.dice as u64, count % packing.dice as u64);
        // The sum starts with every die at its lowest face, and the dice then count from 0.
        let (lowest, top) = (span.low * count as i64, span.high - span.low);
        let mut start = Bounded::constant(lowest);
        if odd_dice > 2 {
            start = self.add_words(packing.at_most(odd_dice as usize), 1, start, sum);
        } else if odd_dice > 0 {
            // One or two dice would waste much of a word, so they share theirs with other lanes.
            start = self.draw_span(Range::new(lowest, lowest + top));
            for _ in 1..odd_dice {
                let die = self.draw_span(Range::new(0, top));
                start = self.binary_within(Binary::Add, start, die, sum.variable.range);
            }
        }
        let start = self.add_words(packing, words % WORDS_PER_TURN, start, sum);
        sum.set(self, start);
        let turns = words / WORDS_PER_TURN;
        if turns > 1 {
            sum.store(self);
            self.begin(Control::Repeat { turns });
        }
        let whole = self.add_words(packing, turns.min(1) * WORDS_PER_TURN, sum.value, sum);
        sum.set(self, whole);
        if turns > 1 {
            self.steps.push(Step::End);
        }
    }

    fn draw_rolled_sum(
        &mut self,
        span: Range,
        packing: Packing,
        count: Bounded,
        sum: &mut Running,
    ) {
        let (range, per_word) = (sum.variable.range, Bounded::constant(packing.dice as i64));
        let lowest =
            self.binary_within(Binary::Multiply, count, Bounded::constant(span.low), range);
        sum.set(self, lowest);
        let odd_dice = self.binary(Binary::Remainder, count, per_word);
        for before in (0..packing.dice as i64 - 1).map(Bounded::constant) {
            let exists = self.compare(odd_dice, Compare::Greater, before);
            let die = self.draw_span(Range::new(0, span.high - span.low));
            let die = self.only_where(exists, die);
            sum.add(self, die);
        }
        let words = self.binary(Binary::FloorDivide, count, per_word);
        sum.store(self);
        let turns = self.begin_counted(words);
        let dice = self.draw_word(packing, Bounded::ZERO, word_range(packing));
        let dice = self.only_where(turns.has_turn(self), dice);
        sum.add(self, dice);
        self.end_counted(turns);
    }

    /// A part of a sum, plus the dice of some words with their faces counted from 0.
    fn add_words(
        &mut self,
        packing: Packing,
        words: u64,
        mut part: Bounded,
        sum: &Running,
    ) -> Bounded {
        let (word, whole) = (word_range(packing), sum.variable.range);
        let with_word = |part: Bounded| part.range.binary(Binary::Add, word).unwrap_or(Range::ANY);
        // If the sum is too wide for the kernel, as many words as fit are added up on their own.
        let mut aside = Bounded::ZERO;
        for _ in 0..words {
            let range = with_word(part).intersection(whole);
            if fits_packed_draws(range.union(part.range)) {
                part = self.draw_word(packing, part, range);
                continue;
            }
            if !fits_packed_draws(with_word(aside)) {
                (part, aside) =
                    (self.binary_within(Binary::Add, part, aside, whole), Bounded::ZERO);
            }
            aside = self.draw_word(packing, aside, with_word(aside));
        }
        self.binary_within(Binary::Add, part, aside, whole)
    }

    fn draw_word(&mut self, packing: Packing, plus: Bounded, range: Range) -> Bounded {
        self.emit(Expr::DrawSum { packing, plus }, range, Form::Integer)
    }
}

/// The range of the sum of one word's dice, with their faces counted from 0.
fn word_range(packing: Packing) -> Range {
    Range::new(0, packing.dice as i64 * (i64::from(packing.sides) - 1))
}

/// Dice that share a word come in 16-bit halves of products, and have no kernels for wider lanes.
fn fits_packed_draws(range: Range) -> bool {
    LaneType::holding(range.magnitude()) <= LaneType::I16
}
