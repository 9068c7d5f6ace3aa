//! What a program takes and gives, apart from its instructions.

use crate::{Kind, Limits};

/// A whole number that is given at run time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Without the `@`.
    pub name: String,
    pub default: i64,
}

/// One result of a trial.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub name: Option<String>,
    /// The kind of the value, or of each entry of a list.
    pub kind: Kind,
    pub list: bool,
}

/// What a file keeps beside the code, so that a host can report on a run without compiling.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Annotations {
    /// The notation of each output, which serves as its title if it has no name.
    pub titles: Box<[SourceRange]>,
    pub has_warnings: bool,
}

impl Annotations {
    /// Whether there is a title for each output, and they lie one after another in the source. If
    /// they could overlap, a small file could make a report copy its source many thousand times.
    pub(super) fn fit(&self, source: &str, outputs: usize) -> bool {
        self.titles.len() == outputs
            && self.titles.iter().all(|title| title.text(source).is_some())
            && self.titles.is_sorted_by(|earlier, later| earlier.end <= later.start)
    }
}

/// Some bytes of the source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SourceRange {
    pub start: u32,
    pub end: u32,
}

impl SourceRange {
    pub fn text(self, source: &str) -> Option<&str> {
        source.get(self.start as usize..self.end as usize)
    }
}

/// The limits that can change the code of a source, or have it refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct CompileLimits {
    pub iterations: u32,
    pub source_bytes: u64,
    pub code_bytes: u64,
    pub nesting: u64,
    pub dice: u64,
    pub sides: u32,
}

impl CompileLimits {
    /// `None` for the defaults, which nearly every file has.
    pub fn unless_default(limits: &Limits) -> Option<Self> {
        Some(Self::of(limits)).filter(|own| *own != Self::of(&Limits::default()))
    }

    fn of(limits: &Limits) -> Self {
        let Limits {
            iterations,
            source_bytes,
            code_bytes,
            nesting,
            dice,
            sides,
            file_bytes: _,
            steps: _,
        } = *limits;
        let [source_bytes, code_bytes, nesting, dice] =
            [source_bytes, code_bytes, nesting, dice].map(|limit| limit as u64);
        Self { iterations, source_bytes, code_bytes, nesting, dice, sides }
    }
}
