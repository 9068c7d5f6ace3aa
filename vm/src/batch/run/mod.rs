//! The runner: does the steps of a plan for one block of trials.

/// Evaluates `$body` with `$name` bound to the column or the constant, so that each gets a loop
/// of its own and a constant never becomes a column.
macro_rules! with_lanes {
    ($name:ident = $input:expr => $body:expr) => {
        match $input {
            $crate::batch::run::Input::Column($name) => $body,
            $crate::batch::run::Input::Constant($name) => $body,
        }
    };
}

mod arithmetic;
mod draw;
mod multiply;
mod sinks;
mod term;

use std::cell::{Ref, RefCell, RefMut};

use self::draw::Generator;
use self::term::Kernel;
use super::lanes::{BLOCK, Column, Lane, Lanes, SimdLevel};
use super::plan::{ColumnId, Guard, Operand, Plan, Step};
use crate::{Fault, RunError};

/// Takes each output of each block.
pub(crate) trait Collector {
    fn collect<L: Lane>(&mut self, output: usize, values: &[L]);
}

#[derive(Clone, Copy)]
enum Input<'a, L> {
    Constant(L),
    Column(&'a Column<L>),
}

impl<L: Lane> Lanes<L> for Input<'_, L> {
    #[inline(always)]
    fn at(self, lane: usize) -> L {
        with_lanes!(lanes = self => lanes.at(lane))
    }
}

/// An [`Input`] that has been borrowed from its buffer.
enum Held<'a, L> {
    Constant(L),
    Column(Ref<'a, Column<L>>),
}

impl<L: Lane> Held<'_, L> {
    fn input(&self) -> Input<'_, L> {
        match self {
            Self::Constant(constant) => Input::Constant(*constant),
            Self::Column(column) => Input::Column(column),
        }
    }
}

/// The plan and its buffers.
struct Columns<'p, L> {
    plan: &'p Plan,
    simd: SimdLevel,
    buffers: Vec<RefCell<Column<L>>>,
    /// For entries that are ranked from both ends.
    copy: RefCell<Box<Column<L>>>,
}

impl<L: Lane> Columns<'_, L> {
    fn read(&self, operand: Operand) -> Held<'_, L> {
        match operand {
            Operand::Constant(word) => Held::Constant(L::wrap(word)),
            Operand::Column(id) => Held::Column(self.buffer(id).borrow()),
        }
    }

    fn write(&self, id: ColumnId) -> RefMut<'_, Column<L>> {
        self.buffer(id).borrow_mut()
    }

    fn buffer(&self, id: ColumnId) -> &RefCell<Column<L>> {
        &self.buffers[self.plan.buffers[id.0 as usize] as usize]
    }

    /// The largest count of any lane. Idle lanes may hold anything, hence `most`.
    fn largest(&self, counts: Input<'_, L>, most: i64) -> i64 {
        match counts {
            Input::Constant(count) => count.word(),
            Input::Column(counts) => self.simd.range(&counts[..BLOCK]).1.word().min(most),
        }
    }
}

pub(crate) struct Runner<'p, L> {
    columns: Columns<'p, L>,
    kernel: Kernel<L>,
    /// How many times each pool has been fed since it was opened.
    fed: Vec<usize>,
    spare: Box<Column<L>>,
    /// Lanes from here on are past the last trial: they run, and their errors do not count.
    trials: usize,
}

impl<'p, L: Lane> Runner<'p, L> {
    pub fn new(plan: &'p Plan, simd: SimdLevel) -> Self {
        Self {
            columns: Columns {
                plan,
                simd,
                buffers: vec![RefCell::new(*Column::boxed()); plan.buffer_count],
                copy: RefCell::new(Column::boxed()),
            },
            kernel: Kernel::new(simd),
            fed: vec![0; plan.pools.len()],
            spare: Column::boxed(),
            trials: 0,
        }
    }

    /// Starts new random streams from these words.
    pub fn seed(&mut self, words: &mut impl crate::rand_core::Rng) {
        self.kernel.generator = Generator::new(self.columns.simd, words);
    }

    /// Runs one block, of at most [`BLOCK`] trials.
    pub fn run(&mut self, trials: usize, collector: &mut impl Collector) -> Result<(), RunError> {
        self.trials = trials;
        self.run_steps(0, self.columns.plan.steps.len(), collector)
    }

    fn run_steps(
        &mut self,
        mut at: usize,
        end: usize,
        out: &mut impl Collector,
    ) -> Result<(), RunError> {
        let (plan, simd) = (self.columns.plan, self.columns.simd);
        while at < end {
            match plan.steps[at] {
                Step::Skip { live, end } => {
                    if self.columns.largest(self.columns.read(live).input(), 1) <= 0 {
                        at = end;
                    }
                }
                Step::Repeat { count, most, live, end } => {
                    let turns = self.columns.largest(self.columns.read(count).input(), most);
                    for turn in 0..turns {
                        if let Some(live) = live {
                            let (count, live) =
                                (self.columns.read(count), &mut *self.columns.write(live));
                            let (count, turn) = (count.input(), L::wrap(turn));
                            simd.each(move |i| live[i] = (count.at(i) > turn).into());
                        }
                        self.run_steps(at + 1, end, out)?;
                    }
                    at = end;
                }
                ref step => self.run_step(step, out)?,
            }
            at += 1;
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Step, out: &mut impl Collector) -> Result<(), RunError> {
        let Self { columns, spare, trials, .. } = self;
        let simd = columns.simd;
        let check = |guard: Option<Guard>, failed: bool, fault: &dyn Fn(usize) -> Option<Fault>| {
            let Some(guard) = guard.filter(|_| failed) else { return Ok(()) };
            let live = columns.read(guard.live);
            let live_lanes = (0..*trials).filter(|&lane| live.input().at(lane) != L::ZERO);
            live_lanes.filter_map(fault).next().map_or(Ok(()), |fault| Err(fault.at(guard.at)))
        };
        match *step {
            Step::Unary { op, a, into, guard } => {
                let a = columns.read(a);
                let a = spread(a.input(), spare);
                let failed =
                    arithmetic::unary(simd, op, a, &mut columns.write(into), guard.is_some());
                check(guard, failed, &|lane| op.apply(a[lane].word()).err())?;
            }
            Step::Binary { op, a, b, into, guard } => {
                let (a, b) = (columns.read(a), columns.read(b));
                let (a, b) = (spread(a.input(), spare), b.input());
                let failed =
                    arithmetic::binary(simd, op, a, b, &mut columns.write(into), guard.is_some());
                check(guard, failed, &|lane| op.apply(a[lane].word(), b.at(lane).word()).err())?;
            }
            Step::Choose { condition, then, otherwise, into } => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|v| columns.read(v));
                let condition = spread(condition.input(), spare);
                arithmetic::choose(
                    simd,
                    condition,
                    then.input(),
                    otherwise.input(),
                    &mut columns.write(into),
                );
            }
            Step::Require { value, least, fault, guard } => {
                let (value, live) = (columns.read(value), columns.read(guard.live));
                let (value, least) = (spread(value.input(), spare), L::wrap(least));
                let failed = with_lanes!(live = live.input() => {
                    simd.any(move |i| L::mask(value[i] < least) & live.at(i))
                });
                check(Some(guard), failed, &|lane| {
                    (value[lane] < least).then(|| fault(value[lane].word()))
                })?;
            }
            Step::Open { pool } => self.fed[pool] = 0,
            Step::Feed { pool, value, live } => {
                let (value, live) = (columns.read(value), columns.read(live));
                let mask = match live.input() {
                    Input::Constant(_) => None,
                    Input::Column(live) => Some(self.kernel.mask_of(live)),
                };
                let mut feeder = columns.feeder(pool, &mut self.fed[pool]);
                with_lanes!(value = value.input() => {
                    let copy = &mut **spare;
                    simd.each(move |i| copy[i] = value.at(i));
                });
                feeder.feed(spare, mask);
            }
            Step::Roll { pool, ref term } => {
                let mut feeder = columns.feeder(pool, &mut self.fed[pool]);
                self.kernel.roll(term, columns, &mut feeder).map_err(|fault| fault.at(term.at))?;
            }
            Step::Close { pool } => columns.feeder(pool, &mut self.fed[pool]).close(),
            Step::Output { index, value } => {
                out.collect(index, &spread(columns.read(value).input(), spare)[..*trials]);
            }
            Step::Skip { .. } | Step::Resume | Step::Repeat { .. } | Step::EndRepeat => {}
        }
        Ok(())
    }
}

/// An operand as a column, for the rare places where a constant has no loop of its own.
fn spread<'a, L: Lane>(input: Input<'a, L>, spare: &'a mut Column<L>) -> &'a Column<L> {
    match input {
        Input::Column(column) => column,
        Input::Constant(constant) => {
            spare.fill(constant);
            spare
        }
    }
}
