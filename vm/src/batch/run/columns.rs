//! The buffers of a plan's columns, and how a loop reads a step's arguments from them.

use std::cell::{Ref, RefCell, RefMut};

use crate::batch::lanes::{BLOCK, Column, Lane, Lanes, SimdLevel};
use crate::batch::plan::{ColumnId, Plan, StepArg};

/// The lanes of a [`StepArg`].
#[derive(Clone, Copy)]
pub(super) enum ArgLanes<'a, L> {
    Constant(L),
    Column(&'a Column<L>),
}

/// Evaluates `$body` with `$name` bound to the column or to the constant. Each case is compiled to
/// a loop of its own, so a constant never has to become a column.
macro_rules! with_lanes {
    ($name:ident = $arg:expr => $body:expr) => {
        match $arg {
            $crate::batch::run::columns::ArgLanes::Column($name) => $body,
            $crate::batch::run::columns::ArgLanes::Constant($name) => $body,
        }
    };
}
pub(super) use with_lanes;

impl<L: Lane> Lanes<L> for ArgLanes<'_, L> {
    #[inline(always)]
    fn at(self, lane: usize) -> L {
        with_lanes!(lanes = self => lanes.at(lane))
    }
}

impl<'a, L: Lane> ArgLanes<'a, L> {
    /// The lanes as a column, for the rare places where a constant has no loop of its own.
    pub fn as_column(self, spare: &'a mut Column<L>) -> &'a Column<L> {
        match self {
            Self::Column(column) => column,
            Self::Constant(constant) => {
                spare.fill(constant);
                spare
            }
        }
    }
}

/// A [`StepArg`] whose buffer is borrowed for reading.
pub(super) enum BorrowedArg<'a, L> {
    Constant(L),
    Column(Ref<'a, Column<L>>),
}

impl<L: Lane> BorrowedArg<'_, L> {
    pub fn lanes(&self) -> ArgLanes<'_, L> {
        match self {
            Self::Constant(constant) => ArgLanes::Constant(*constant),
            Self::Column(column) => ArgLanes::Column(column),
        }
    }
}

/// A plan and its buffers. No borrow can fail, since no step writes to a buffer that it reads.
pub(super) struct Columns<'p, L> {
    pub plan: &'p Plan,
    pub simd: SimdLevel,
    buffers: Vec<RefCell<Column<L>>>,
    /// Holds a second copy of entries that are ranked from both ends.
    pub copy: RefCell<Box<Column<L>>>,
}

impl<'p, L: Lane> Columns<'p, L> {
    pub fn new(plan: &'p Plan, simd: SimdLevel) -> Self {
        let buffers = vec![RefCell::new(*Column::boxed()); plan.buffers.count];
        Self { plan, simd, buffers, copy: RefCell::new(Column::boxed()) }
    }

    pub fn read(&self, arg: StepArg) -> BorrowedArg<'_, L> {
        match arg {
            StepArg::Constant(word) => BorrowedArg::Constant(L::wrap(word)),
            StepArg::Column(id) => BorrowedArg::Column(self.buffer(id).borrow()),
        }
    }

    pub fn write(&self, id: ColumnId) -> RefMut<'_, Column<L>> {
        self.buffer(id).borrow_mut()
    }

    fn buffer(&self, id: ColumnId) -> &RefCell<Column<L>> {
        &self.buffers[self.plan.buffers.of(id)]
    }

    /// The largest count of any lane. It is held to `max`, since an idle lane may hold anything.
    pub fn largest(&self, counts: ArgLanes<'_, L>, max: i64) -> i64 {
        match counts {
            ArgLanes::Constant(count) => count.word(),
            ArgLanes::Column(counts) => {
                let (_, largest) = self.simd.range(&counts[..BLOCK]);
                largest.word().min(max)
            }
        }
    }
}
