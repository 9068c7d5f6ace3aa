//! The faces of a die, and the chances that the planner needs of them.

use std::sync::Arc;

use super::range::Range;
use super::table::Table;
use super::value::{Bounded, Form};
use crate::arithmetic::Compare;
use crate::rules::{Band, FaceRun, FaceRuns, Test};
use crate::word::to_real;

/// Each run takes a few steps, so a die with more is looked up, if it has few enough faces.
const MAX_RUNS: usize = 16;
const MAX_EXPANDED_FACES: u32 = 1 << 16;

/// The values that a die can show, each equally likely.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::batch) enum FaceValues {
    Span(Range),
    /// Those of two spans, the lower first. It is what a reroll leaves of a span.
    TwoSpans(Range, Range),
    /// In ascending order, with keys from 0.
    List(Arc<Table>),
    /// A long list, in any order.
    Runs(Arc<FaceRuns>),
    /// From 1 to a number of sides that differs from lane to lane.
    UpTo(Bounded),
}

impl FaceValues {
    pub fn numbered(sides: Bounded) -> Self {
        sides.known().map_or(Self::UpTo(sides), |sides| Self::Span(Range::new(1, sides)))
    }

    /// From values in ascending order.
    pub fn listed(list: Vec<i64>) -> Self {
        if list.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
            Self::Span(Range::new(list[0], list[list.len() - 1]))
        } else {
            Self::List(Arc::new(Table::new(0, list)))
        }
    }

    pub fn ranged(faces: &FaceRuns) -> Self {
        match *faces.runs() {
            [FaceRun { first, last, copies: 1 }] => Self::Span(Range::new(first, last)),
            ref runs if runs.len() > MAX_RUNS && faces.len() <= MAX_EXPANDED_FACES => {
                let mut list = Vec::from_iter((0..faces.len()).map(|index| faces.face(index)));
                list.sort_unstable();
                Self::listed(list)
            }
            _ => Self::Runs(Arc::new(faces.clone())),
        }
    }

    /// How many faces there are.
    pub fn len(&self) -> Bounded {
        Bounded::constant(match *self {
            Self::Span(span) => span.len() as i64,
            Self::TwoSpans(lower, upper) => (lower.len() + upper.len()) as i64,
            Self::List(ref table) => table.entries.len() as i64,
            Self::Runs(ref faces) => faces.len().into(),
            Self::UpTo(sides) => return sides,
        })
    }

    /// How much of the planner's [effort](super::builder::Builder::effort) a look at it takes.
    pub fn effort(&self) -> usize {
        match self {
            Self::List(table) => table.entries.len(),
            Self::Runs(faces) => faces.runs().len(),
            Self::Span(_) | Self::TwoSpans(..) | Self::UpTo(_) => 0,
        }
    }

    pub fn range(&self) -> Range {
        match *self {
            Self::Span(range) => range,
            Self::TwoSpans(lower, upper) => lower.union(upper),
            Self::List(ref table) => {
                let list = &table.entries;
                Range::new(list[0], list[list.len() - 1])
            }
            Self::Runs(ref faces) => {
                faces.runs().iter().map(values_of).reduce(Range::union).expect("a die has faces")
            }
            Self::UpTo(sides) => Range::new(1, sides.range.high),
        }
    }

    /// The chance of a face that is in `band` and not in `except`, if every lane has the same die.
    pub fn chance_except(&self, band: Band, except: Band) -> Option<f64> {
        let in_span = |span: Range| -> u64 {
            parts_outside(span, except).map(|part| band.count_within(part.low, part.high)).sum()
        };
        let count = match *self {
            Self::Span(span) => in_span(span),
            Self::TwoSpans(lower, upper) => in_span(lower) + in_span(upper),
            Self::List(ref table) => {
                let counts = |&&face: &&i64| band.contains(face) && !except.contains(face);
                table.entries.iter().filter(counts).count() as u64
            }
            Self::Runs(ref faces) => {
                faces.runs().iter().map(|run| in_span(values_of(run)) * u64::from(run.copies)).sum()
            }
            Self::UpTo(_) => return None,
        };
        Some(count as f64 / self.len().range.low as f64)
    }

    /// The highest chance, in any lane, that a face passes a test. `form` is that of the dice.
    pub fn max_chance(&self, test: Test<Bounded>, form: Form) -> f64 {
        let Test { compare, against } = test;
        if let Some(band) = fixed_band(test, form)
            && let Some(chance) = self.chance_except(band, Band::EMPTY)
        {
            return chance;
        }
        let is_top_face = matches!(*self, Self::UpTo(sides) if sides.arg == against.arg);
        let easiest = match compare {
            Compare::Equal => return self.peak_chance(),
            Compare::AtLeast if is_top_face && !form.is_real() => return self.peak_chance(),
            Compare::NotEqual => return 1.0,
            Compare::Greater | Compare::AtLeast => against.range.low,
            Compare::Less | Compare::AtMost => against.range.high,
        };
        let test = Test { compare, against: Bounded::constant(easiest) };
        match *self {
            // The chance only rises or only falls with the sides.
            Self::UpTo(sides) => [sides.range.low, sides.range.high]
                .map(|sides| Self::Span(Range::new(1, sides)).max_chance(test, form))
                .into_iter()
                .fold(0.0, f64::max),
            Self::Span(_) | Self::TwoSpans(..) | Self::List(_) | Self::Runs(_) => {
                self.max_chance(test, form)
            }
        }
    }

    /// No value has a higher chance than this, in any lane.
    pub fn peak_chance(&self) -> f64 {
        let copies = match self {
            Self::Span(_) | Self::TwoSpans(..) | Self::UpTo(_) => 1,
            Self::List(table) => {
                table.entries.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(1)
            }
            // Runs may overlap, so one value may be in them all.
            Self::Runs(faces) => faces.runs().iter().map(|run| run.copies as usize).sum(),
        };
        copies as f64 / self.len().range.low as f64
    }

    /// The die that is left without the faces in `band`, if that is a die and has a description.
    pub fn without(&self, band: Band) -> Option<Self> {
        match self {
            Self::Span(span) => {
                let mut parts = parts_outside(*span, band);
                let lower = parts.next()?;
                Some(parts.next().map_or(Self::Span(lower), |upper| Self::TwoSpans(lower, upper)))
            }
            Self::List(table) => {
                let list: Vec<_> =
                    table.entries.iter().copied().filter(|&face| !band.contains(face)).collect();
                (!list.is_empty()).then(|| Self::listed(list))
            }
            Self::TwoSpans(..) | Self::Runs(_) | Self::UpTo(_) => None,
        }
    }
}

pub(super) fn values_of(run: &FaceRun) -> Range {
    Range::new(run.first, run.last)
}

/// The faces that pass a test, if they are the same in every lane. `form` is that of the dice. If
/// they are reals then so is the test's number, but the faces are still integers.
pub(super) fn fixed_band(Test { compare, against }: Test<Bounded>, form: Form) -> Option<Band> {
    let against = against.known()?;
    if !form.is_real() {
        return Some(Band::new(compare, against));
    }
    let real = to_real(against.clamp(Range::REALS.low, Range::REALS.high));
    let (floor, ceil) = (real.floor() as i64, real.ceil() as i64);
    Some(match compare {
        Compare::Equal if floor != ceil => Band::EMPTY,
        Compare::NotEqual if floor != ceil => Band::ALL,
        Compare::Equal | Compare::NotEqual | Compare::Greater | Compare::AtMost => {
            Band::new(compare, floor)
        }
        Compare::AtLeast | Compare::Less => Band::new(compare, ceil),
    })
}

/// The parts of `range` that lie outside `band`. There are none, one or two.
fn parts_outside(range: Range, band: Band) -> impl Iterator<Item = Range> {
    let outside = if band.outside {
        [Some(Range::new(band.low, band.high)), None]
    } else {
        let below = band.low.checked_sub(1).map(|high| Range::new(i64::MIN, high));
        [below, band.high.checked_add(1).map(|low| Range::new(low, i64::MAX))]
    };
    let parts = outside.into_iter().flatten();
    parts.filter(move |part| part.overlaps(range)).map(move |part| part.intersection(range))
}
