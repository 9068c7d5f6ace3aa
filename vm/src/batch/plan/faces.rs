//! Dice as maps from a uniform index to a value.

use super::Packing;
use super::range::Range;
use crate::rules::Band;

/// A die with a fixed number of equally likely faces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::batch) struct FaceMap {
    /// How many faces; at least 1.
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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::batch) enum Mapping {
    /// `base + index * slope`, plus the height of each jump whose index has been reached.
    Stairs { slope: bool, jumps: Vec<(i64, i64)> },
    /// Looked up lane by lane.
    Table(Vec<i64>),
}

/// The values that a die can show, each equally likely.
#[derive(Debug, Clone)]
pub(super) enum Values {
    Span(Range),
    /// In ascending order.
    List(Vec<i64>),
}

impl Values {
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

    /// The chance of a face that is in `band` and not in `except`.
    pub fn chance(&self, band: Band, except: Band) -> f64 {
        let count = match self {
            Self::Span(range) => (pieces(*range, except).iter())
                .map(|piece| band.count_within(piece.low, piece.high))
                .sum(),
            Self::List(list) => {
                list.iter().filter(|&&v| band.contains(v) && !except.contains(v)).count() as u64
            }
        };
        count as f64 / self.len() as f64
    }

    /// The chance of the likeliest value.
    pub fn peak_chance(&self) -> f64 {
        let most = match self {
            Self::Span(_) => 1,
            Self::List(list) => list.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(1),
        };
        most as f64 / self.len() as f64
    }

    /// The die that is left without the faces in `band`, and its range. Some face must be left.
    pub fn without(&self, band: Band) -> (FaceMap, Range) {
        match self {
            Self::Span(range) => {
                let pieces = pieces(*range, band);
                let (first, last) = (pieces[0], pieces[pieces.len() - 1]);
                let gap = (first != last)
                    .then(|| (first.high - first.low + 1, last.low - first.high - 1));
                let len = last.high - first.low + 1 - gap.map_or(0, |(_, height)| height);
                let mapping = Mapping::Stairs { slope: true, jumps: gap.into_iter().collect() };
                (FaceMap::new(len as u32, first.low, mapping), first.union(last))
            }
            Self::List(list) => {
                let list: Vec<i64> = list.iter().copied().filter(|&v| !band.contains(v)).collect();
                let range = Range::new(list[0], list[list.len() - 1]);
                (FaceMap::new(list.len() as u32, list[0], mapping(list)), range)
            }
        }
    }
}

/// The parts of `range` that lie outside `band`: none, one or two.
fn pieces(range: Range, band: Band) -> Vec<Range> {
    let pieces = if band.outside {
        vec![Range::new(band.low, band.high)]
    } else {
        let (below, above) = (band.low.saturating_sub(1), band.high.saturating_add(1));
        vec![Range::new(i64::MIN, below), Range::new(above, i64::MAX)]
    };
    (pieces.into_iter())
        .map(|piece| Range::new(piece.low.max(range.low), piece.high.min(range.high)))
        .filter(|piece| piece.low <= piece.high)
        .collect()
}

fn mapping(list: Vec<i64>) -> Mapping {
    /// A jump is one pass over the column; a lookup costs about this many.
    const MOST_JUMPS: usize = 16;
    let jumps = |slope: bool| -> Vec<(i64, i64)> {
        let heights =
            list.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]).wrapping_sub(slope.into()));
        (1..).zip(heights).filter(|&(_, height)| height != 0).collect()
    };
    let slope = jumps(true).len() <= jumps(false).len();
    match jumps(slope) {
        jumps if jumps.len() <= MOST_JUMPS => Mapping::Stairs { slope, jumps },
        _ => Mapping::Table(list),
    }
}
