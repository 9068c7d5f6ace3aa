//! A long list of faces, stored as its runs.
//!
//! `d{0:3, 5..6:2}` is the list 0, 0, 0, 5, 5, 6, 6. Its two runs end before the indices 3 and 7,
//! so a binary search puts index 5 in the second run, and (5 - 3) / 2 copies makes it 5 + 1.

use std::ops::Range;

/// Each number from `first` to `last`, `copies` times in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FaceRun {
    pub first: i64,
    pub last: i64,
    pub copies: u32,
}

impl FaceRun {
    /// `None` if it has no faces, or more than any die may.
    fn len(self) -> Option<u32> {
        let values = u32::try_from(self.last.checked_sub(self.first)?).ok()?.checked_add(1)?;
        values.checked_mul(self.copies).filter(|&len| len > 0)
    }
}

/// The equally likely faces of a die, in their written order. There is at least one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FaceRuns {
    runs: Box<[FaceRun]>,
    /// The index of the first face of each run, and then the number of faces.
    starts: Box<[u32]>,
}

impl FaceRuns {
    /// `None` if there is no run, if a run is empty, or if there are 2^32 faces or more.
    pub fn new(runs: impl Into<Box<[FaceRun]>>) -> Option<Self> {
        let runs = runs.into();
        let (mut starts, mut len) = (vec![0], 0u32);
        for run in &runs {
            len = len.checked_add(run.len()?)?;
            starts.push(len);
        }
        (len > 0).then(|| Self { runs, starts: starts.into() })
    }

    pub fn runs(&self) -> &[FaceRun] {
        &self.runs
    }

    /// The number of faces.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "it is never empty")]
    pub fn len(&self) -> u32 {
        self.starts[self.runs.len()]
    }

    /// The face at an index below [`FaceRuns::len`].
    pub fn face(&self, index: u32) -> i64 {
        let run = self.starts.partition_point(|&start| start <= index) - 1;
        let FaceRun { first, copies, .. } = self.runs[run];
        first + i64::from((index - self.starts[run]) / copies)
    }

    /// The indices of the faces that have this value.
    pub(crate) fn indices_of(&self, face: i64) -> impl Iterator<Item = Range<u32>> {
        let runs = self.runs.iter().zip(&self.starts);
        runs.filter(move |(run, _)| (run.first..=run.last).contains(&face)).map(move |(run, at)| {
            let start = at + (face - run.first) as u32 * run.copies;
            start..start + run.copies
        })
    }
}
