//! Gives each column a register, by linear scan, so that a block's data stays in the cache.
//!
//! A column needs its register from the first step that writes it to the last step that reads it.
//! After that, another column of its lane type can have it. The five columns of `3d6kh1` fit in two:
//!
//! ```text
//! c0 = draw 1..=6      takes register 0
//! c1 = draw 1..=6      takes register 1
//! c2 = max c0 c1       frees both, and takes one of them
//! c3 = draw 1..=6      takes the other
//! c4 = max c2 c3
//! ```
//!
//! A step may write to a register that it reads, since the runner computes into a spare buffer and
//! then swaps the two.

use super::compaction::Compaction;
use super::step::Step;
use super::value::ColumnId;
use crate::batch::lanes::LaneType;

/// Where a column is. Each lane type has registers of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Register {
    pub lanes: LaneType,
    pub index: u32,
}

/// A number for each lane type.
pub(in crate::batch) type PerLaneType = [usize; LaneType::ALL.len()];

#[derive(Debug)]
pub(in crate::batch) struct Allocation {
    of_column: Vec<Register>,
    pub counts: PerLaneType,
}

impl Allocation {
    /// Also tells each region what it has to move.
    pub(super) fn assign(steps: &mut [Step], lanes: &[LaneType]) -> Self {
        let lifetimes = trace_columns(steps, lanes.len());
        let of_column = lanes.iter().map(|&lanes| Register { lanes, index: 0 }).collect();
        let mut registers = Self { of_column, counts: PerLaneType::default() };
        let mut free = LaneType::ALL.map(|_| Vec::new());
        let mut ending_at = vec![Vec::<Register>::new(); steps.len() + 1];
        for (at, step) in steps.iter().enumerate() {
            let ending = std::mem::take(&mut ending_at[at]);
            // A step that may have failed looks at its operands again afterwards.
            if let Step::Set { guard: Some(_), .. } = step {
                ending_at[at + 1].extend(ending);
            } else {
                ending
                    .into_iter()
                    .for_each(|register| free[register.lanes as usize].push(register.index));
            }
            step.for_each_write(|column| {
                let (register, lifetime) =
                    (&mut registers.of_column[column.index()], lifetimes[column.index()]);
                if lifetime.first == Some(at) {
                    let count = &mut registers.counts[register.lanes as usize];
                    register.index = free[register.lanes as usize].pop().unwrap_or_else(|| {
                        *count += 1;
                        *count as u32 - 1
                    });
                    ending_at[lifetime.last.max(at + 1)].push(*register);
                }
            });
        }
        registers
    }

    #[inline]
    pub fn of(&self, column: ColumnId) -> Register {
        self.of_column[column.index()]
    }
}

/// The steps during which a column needs its register.
#[derive(Debug, Clone, Copy, Default)]
struct Lifetime {
    first: Option<usize>,
    last: usize,
    /// The innermost region around `first`, as an index into [`Tracer::regions`].
    region: Option<usize>,
    /// The latest steps so far that used it, and that wrote it.
    used_at: usize,
    written_at: usize,
}

struct TracedRegion {
    begin: usize,
    end: usize,
    parent: Option<usize>,
    compaction: Compaction,
}

/// Follows each column through the steps.
struct Tracer {
    lifetimes: Vec<Lifetime>,
    regions: Vec<TracedRegion>,
    /// The innermost open one.
    current: Option<usize>,
}

/// Gives the lifetime of each column, and fills in the columns that cross each region's borders.
fn trace_columns(steps: &mut [Step], column_count: usize) -> Vec<Lifetime> {
    let lifetimes = vec![Lifetime::default(); column_count];
    let mut tracer = Tracer { lifetimes, regions: Vec::new(), current: None };
    for (at, step) in steps.iter_mut().enumerate() {
        if let Step::Begin(region) = step {
            let (parent, compaction) = (tracer.current, std::mem::take(&mut region.compaction));
            tracer.current = Some(tracer.regions.len());
            tracer.regions.push(TracedRegion { begin: at, end: region.end, parent, compaction });
        } else if let Step::End = step {
            tracer.current = tracer.current.and_then(|region| tracer.regions[region].parent);
        }
        step.for_each_read(|column| tracer.touch(column, at, false));
        step.for_each_write(|column| tracer.touch(column, at, true));
    }
    for TracedRegion { begin, end, mut compaction, .. } in tracer.regions {
        compaction.updated.retain(|column| tracer.lifetimes[column.index()].last > end);
        if let Step::Begin(region) = &mut steps[begin] {
            region.compaction = compaction;
        }
    }
    tracer.lifetimes
}

impl Tracer {
    fn touch(&mut self, column: ColumnId, at: usize, is_write: bool) {
        let lifetime = &mut self.lifetimes[column.index()];
        let Some(first) = lifetime.first else {
            let region = self.current;
            *lifetime = Lifetime { first: Some(at), last: at, region, used_at: at, written_at: at };
            return;
        };
        lifetime.last = lifetime.last.max(at);
        // A column from outside a region has to last until its end: a loop needs it again, and a
        // compacted region puts its other lanes back there.
        let mut around_use = self.current;
        while let Some(region) = around_use.map(|index| &mut self.regions[index])
            && region.begin > first
        {
            lifetime.last = lifetime.last.max(region.end);
            if lifetime.used_at < region.begin {
                region.compaction.inputs.push(column);
            }
            if is_write && lifetime.written_at < region.begin {
                region.compaction.updated.push(column);
            }
            around_use = region.parent;
        }
        let mut around_first = lifetime.region;
        while let Some(region) = around_first.map(|index| &mut self.regions[index])
            && region.end < at
        {
            if lifetime.used_at < region.end {
                region.compaction.results.push(column);
            }
            around_first = region.parent;
        }
        lifetime.used_at = at;
        if is_write {
            lifetime.written_at = at;
        }
    }
}
