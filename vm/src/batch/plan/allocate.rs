//! Gives each column a buffer, by linear scan, so that a block's data stays in the cache.
//!
//! A column needs its buffer from the step that defines it to the last step that reads it. After
//! that, another column can have it. The four columns of `4d6kh3 + 2` fit in three buffers:
//!
//! ```text
//! open p0 [c0 = sum, c1 = next lowest]    c0 takes buffer 0, and c1 takes buffer 1
//! roll p0 4 of 1..=6
//! close p0
//! c2 = subtract c0 c1                     c2 takes buffer 2, and then 0 and 1 are free
//! c3 = add c2 2                           c3 takes buffer 1
//! output 0 c3
//! ```
//!
//! Buffers are freed only after a step has taken its own, so no step writes to one that it reads.

use super::step::{ColumnId, Sinks, Step};

/// Which buffer holds each column.
#[derive(Debug)]
pub(in crate::batch) struct Buffers {
    of_column: Vec<u32>,
    pub count: usize,
}

impl Buffers {
    pub(super) fn assign(steps: &[Step], pools: &[Sinks], column_count: usize) -> Self {
        let lifetimes = lifetimes(steps, pools, column_count);
        let mut buffers = Self { of_column: vec![0; column_count], count: 0 };
        let mut free = Vec::new();
        let mut freed_after_step = vec![Vec::new(); steps.len()];
        for (index, step) in steps.iter().enumerate() {
            for column in step.defines(pools) {
                let buffer = free.pop().unwrap_or_else(|| buffers.add());
                buffers.of_column[column.index()] = buffer;
                freed_after_step[lifetimes[column.index()].last].push(buffer);
            }
            free.append(&mut freed_after_step[index]);
        }
        buffers
    }

    fn add(&mut self) -> u32 {
        self.count += 1;
        self.count as u32 - 1
    }

    #[inline]
    pub fn of(&self, column: ColumnId) -> usize {
        self.of_column[column.index()] as usize
    }
}

/// The steps from `first` to `last`, both included.
#[derive(Debug, Clone, Copy, Default)]
struct Interval {
    first: usize,
    last: usize,
}

/// For each column, the steps during which it needs its buffer.
fn lifetimes(steps: &[Step], pools: &[Sinks], column_count: usize) -> Vec<Interval> {
    let mut lifetimes = vec![Interval::default(); column_count];
    // The repeats around the current step, outermost first.
    let mut repeats: Vec<Interval> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        repeats.pop_if(|repeat| repeat.last < index);
        for column in step.defines(pools) {
            lifetimes[column.index()] = Interval { first: index, last: index };
        }
        // Besides what they read, these two steps write to columns that are already defined.
        let mut used = step.reads(pools);
        if let Step::Repeat { end, live, .. } = *step {
            repeats.push(Interval { first: index, last: end });
            used.extend(live);
        } else if let Step::Close { pool } = *step {
            used.extend(pools[pool].iter().map(|&(_, column)| column));
        }
        for column in used {
            // A column from outside a repeat is needed again in the next turn, so it has to last
            // until the end of that repeat.
            let lifetime = &mut lifetimes[column.index()];
            let outermost = repeats.iter().find(|repeat| repeat.first >= lifetime.first);
            lifetime.last = lifetime.last.max(outermost.map_or(index, |repeat| repeat.last));
        }
    }
    lifetimes
}
