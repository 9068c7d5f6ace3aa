//! Watching a trial. A total-only roll has `()` for its recorder, and pays nothing for it.

use super::Pool;
use crate::word::Word;

/// The machine just after an instruction.
#[derive(Debug)]
pub struct Moment<'a, N> {
    /// The index of the instruction that ran.
    pub at: usize,
    /// The index of the one that runs next. After the last, it is the number of instructions, and
    /// after a false `given` it is 0.
    pub next: usize,
    pub stack: &'a [Word],
    pub locals: &'a [Word],
    pub tray: &'a Pool<N>,
    pub shelves: &'a [Pool<N>],
}

/// Sees the machine after each instruction.
pub trait Recorder<N> {
    /// If false, the machine need not show it anything.
    const SEES_STEPS: bool = true;

    fn record(&mut self, moment: Moment<'_, N>);
}

impl<N> Recorder<N> for () {
    const SEES_STEPS: bool = false;

    #[inline(always)]
    fn record(&mut self, _: Moment<'_, N>) {}
}
