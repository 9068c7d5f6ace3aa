//! Dice as maps from a uniform index to a value.
//!
//! The runner draws an index from 0 to one less than the number of faces. Looking that up in a
//! table does not vectorise, so a die is described as a staircase where that is possible. The die
//! that is left of a d6 when its 3s are rerolled has a base of 1, a slope, and one jump:
//!
//! ```text
//! index                      0  1  2  3  4
//! base + index               1  2  3  4  5
//! a jump of 1 from index 2   1  2  4  5  6
//! ```
//!
//! A die with many equal faces, such as 0, 0, 0, 0, 1, 1, needs fewer jumps with no slope.

use super::packing::Packing;
use super::range::Range;
use crate::rules::Band;

/// Each jump takes one pass over the column, and a lookup costs about as much as this many passes.
const MAX_JUMPS: usize = 16;

/// A die with a fixed number of equally likely faces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::batch) struct FaceMap {
    /// How many faces it has; at least 1.
    pub len: u32,
    /// The value at index 0.
    pub base: i64,
    pub mapping: Mapping,
    pub packing: Option<Packing>,
}

impl FaceMap {
    fn new(len: u32, base: i64, mapping: Mapping) -> Self {
        Self { len, base, mapping, packing: Packing::densest(len) }
    }

    /// Whether each value is simply the base plus the index.
    #[inline]
    pub fn is_consecutive(&self) -> bool {
        matches!(&self.mapping, Mapping::Stairs { slope: true, jumps } if jumps.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::batch) enum Mapping {
    /// The base, plus the index if there is a slope, plus the jumps that the index has reached.
    Stairs { slope: bool, jumps: Vec<Jump> },
    /// The values, which are looked up lane by lane.
    Table(Vec<i64>),
}

/// Adds `height` to the values from one index on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Jump {
    pub from_index: i64,
    pub height: i64,
}

impl Mapping {
    /// The cheapest mapping to these values, which are in ascending order.
    fn of_list(list: Vec<i64>) -> Self {
        let (sloped, level) = (jumps_in(&list, 1), jumps_in(&list, 0));
        let slope = sloped.len() <= level.len();
        let jumps = if slope { sloped } else { level };
        if jumps.len() <= MAX_JUMPS { Self::Stairs { slope, jumps } } else { Self::Table(list) }
    }
}

/// The jumps that a list needs if its values otherwise go up by `rise` at each index.
fn jumps_in(list: &[i64], rise: i64) -> Vec<Jump> {
    let heights = list.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]).wrapping_sub(rise));
    let jumps = (1..).zip(heights).map(|(from_index, height)| Jump { from_index, height });
    jumps.filter(|jump| jump.height != 0).collect()
}

/// The values that a die can show, each equally likely.
#[derive(Debug, Clone)]
pub(super) enum FaceValues {
    Span(Range),
    /// In ascending order, and never empty.
    List(Vec<i64>),
}

impl FaceValues {
    pub fn range(&self) -> Range {
        match self {
            Self::Span(range) => *range,
            Self::List(list) => Range::new(list[0], list[list.len() - 1]),
        }
    }

    fn len(&self) -> u64 {
        match self {
            Self::Span(range) => range.high.abs_diff(range.low) + 1,
            Self::List(list) => list.len() as u64,
        }
    }

    /// The chance of a face that is in `band`.
    pub fn chance(&self, band: Band) -> f64 {
        self.chance_except(band, Band::EMPTY)
    }

    /// The chance of a face that is in `band` and not in `except`.
    pub fn chance_except(&self, band: Band, except: Band) -> f64 {
        let count = match self {
            Self::Span(range) => {
                let parts = parts_outside(*range, except);
                parts.iter().map(|part| band.count_within(part.low, part.high)).sum()
            }
            Self::List(list) => {
                let counts = |&&face: &&i64| band.contains(face) && !except.contains(face);
                list.iter().filter(counts).count() as u64
            }
        };
        count as f64 / self.len() as f64
    }

    /// The chance of the likeliest value.
    pub fn peak_chance(&self) -> f64 {
        let copies = match self {
            Self::Span(_) => 1,
            Self::List(list) => list.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(1),
        };
        copies as f64 / self.len() as f64
    }

    /// The die that is left without the faces in `band`, and its range. Some face must be left.
    pub fn without(&self, band: Band) -> (FaceMap, Range) {
        match self {
            Self::Span(range) => {
                let parts = parts_outside(*range, band);
                let (first, last) = (parts[0], parts[parts.len() - 1]);
                let mut len = last.high - first.low + 1;
                let mut jumps = Vec::new();
                if first != last {
                    let gap = last.low - first.high - 1;
                    jumps.push(Jump { from_index: first.high - first.low + 1, height: gap });
                    len -= gap;
                }
                let mapping = Mapping::Stairs { slope: true, jumps };
                (FaceMap::new(len as u32, first.low, mapping), first.union(last))
            }
            Self::List(list) => {
                let list: Vec<_> =
                    list.iter().copied().filter(|&face| !band.contains(face)).collect();
                let range = Range::new(list[0], list[list.len() - 1]);
                (FaceMap::new(list.len() as u32, range.low, Mapping::of_list(list)), range)
            }
        }
    }
}

/// The parts of `range` that lie outside `band`. There are none, one or two.
fn parts_outside(range: Range, band: Band) -> Vec<Range> {
    let outside = if band.outside {
        vec![Range::new(band.low, band.high)]
    } else {
        let (below, above) = (band.low.saturating_sub(1), band.high.saturating_add(1));
        vec![Range::new(i64::MIN, below), Range::new(above, i64::MAX)]
    };
    outside
        .into_iter()
        .map(|part| Range::new(part.low.max(range.low), part.high.min(range.high)))
        .filter(|part| part.low <= part.high)
        .collect()
}
