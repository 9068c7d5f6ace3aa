//! Finishes a plan: removes what nothing reads, and packs the columns into few buffers.

use super::builder::Builder;
use super::{ColumnId, Operand, Plan, Sink, Sinks, Stage, Step, Unsupported, Width};
use crate::batch::BLOCK;

pub(super) const MOST_STEPS: usize = 1 << 20;

/// The most bytes of columns that one thread may hold.
const MOST_BYTES: usize = 8 << 20;

pub(super) fn finish(built: Builder, work: f64) -> Result<Plan, Unsupported> {
    let Builder { mut steps, mut pools, columns, magnitude, .. } = built;
    remove_unread(&mut steps, &mut pools, columns as usize);
    for step in &mut steps {
        if let Step::Roll { pool, term } = step
            && matches!(pools[*pool][..], [(Sink::Sum, _)])
        {
            pool_extra_faces(&mut term.stages);
        }
    }
    // The sinks that use up their input come last, each end's in order of depth.
    for sinks in &mut pools {
        sinks
            .sort_by_key(|(sink, _)| if let Sink::Ranked(end) = sink { 1 + *end as u8 } else { 0 });
    }
    link_jumps(&mut steps);
    let (buffers, buffer_count) = assign_buffers(&steps, &pools, columns as usize);
    // The extremes of a lane are left free, so that a bound clamped to them matches no value.
    let width = match magnitude {
        ..0x7fff => Width::I16,
        0x7fff..0x7fff_ffff => Width::I32,
        _ => Width::I64,
    };
    if buffer_count * BLOCK * (width as usize / 8) > MOST_BYTES {
        return Err(Unsupported::TooLarge);
    }
    Ok(Plan { steps, pools, buffers, buffer_count, width, work })
}

impl Step {
    fn reads(&self, pools: &[Sinks]) -> Vec<ColumnId> {
        let sinks = |pool: usize| {
            pools[pool].iter().filter_map(|(sink, _)| match *sink {
                Sink::Reaching { threshold, .. } => Some(threshold),
                _ => None,
            })
        };
        let operands: Vec<Operand> = match *self {
            Self::Unary { a, guard, .. } => [a].into_iter().chain(guard.map(|g| g.live)).collect(),
            Self::Binary { a, b, guard, .. } => {
                [a, b].into_iter().chain(guard.map(|g| g.live)).collect()
            }
            Self::Choose { condition, then, otherwise, .. } => vec![condition, then, otherwise],
            Self::Require { value, guard, .. } => vec![value, guard.live],
            Self::Feed { pool, value, live } => sinks(pool).chain([value, live]).collect(),
            Self::Roll { pool, ref term } => {
                sinks(pool).chain([term.count]).chain(term.sides).collect()
            }
            Self::Skip { live: value, .. } | Self::Repeat { count: value, .. } => vec![value],
            Self::Output { value, .. } => vec![value],
            Self::Open { .. } | Self::Close { .. } | Self::Resume | Self::EndRepeat => vec![],
        };
        let column = |operand| if let Operand::Column(id) = operand { Some(id) } else { None };
        operands.into_iter().filter_map(column).collect()
    }

    fn defines(&self, pools: &[Sinks]) -> Vec<ColumnId> {
        match *self {
            Self::Unary { into, .. } | Self::Binary { into, .. } | Self::Choose { into, .. } => {
                vec![into]
            }
            Self::Open { pool } => pools[pool].iter().map(|&(_, column)| column).collect(),
            Self::Repeat { live, .. } => live.into_iter().collect(),
            _ => vec![],
        }
    }
}

fn remove_unread(steps: &mut Vec<Step>, pools: &mut [Sinks], columns: usize) {
    let mut read = vec![false; columns];
    steps.reverse();
    steps.retain(|step| {
        match *step {
            Step::Unary { into, guard: None, .. }
            | Step::Binary { into, guard: None, .. }
            | Step::Choose { into, .. }
                if !read[into.0 as usize] =>
            {
                return false;
            }
            Step::Close { pool } => {
                // A ranked sink stays while a deeper one, which it feeds, is read.
                let mut deeper = Vec::new();
                pools[pool].reverse();
                pools[pool].retain(|&(sink, column)| {
                    let needed = read[column.0 as usize] || deeper.contains(&sink);
                    deeper.extend(Some(sink).filter(|_| needed && matches!(sink, Sink::Ranked(_))));
                    needed
                });
                pools[pool].reverse();
            }
            _ => {}
        }
        step.reads(pools).into_iter().for_each(|column| read[column.0 as usize] = true);
        true
    });
    steps.reverse();
}

/// A sum does not care which die an extra face belongs to, and extra dice need fewer rounds.
fn pool_extra_faces(stages: &mut [Stage]) {
    if let Some(last) = stages.last_mut()
        && let Stage::Compound { band, penetrate, ref reroll, pooled: Some(chain), .. } = *last
    {
        *last = Stage::Explode { band, chain, penetrate, reroll: reroll.clone() };
    }
}

fn link_jumps(steps: &mut [Step]) {
    let mut ends = Vec::new();
    for (index, step) in steps.iter_mut().enumerate().rev() {
        match step {
            Step::Resume | Step::EndRepeat => ends.push(index),
            Step::Skip { end, .. } | Step::Repeat { end, .. } => *end = ends.pop().unwrap_or(index),
            _ => {}
        }
    }
}

/// Linear scan. A step never writes to a buffer that it reads.
fn assign_buffers(steps: &[Step], pools: &[Sinks], columns: usize) -> (Vec<u32>, usize) {
    let mut lives = vec![(0, 0); columns];
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        loops.pop_if(|&mut (_, end)| end < index);
        let mut used = step.reads(pools);
        match *step {
            Step::Repeat { end, live, .. } => {
                loops.push((index, end));
                used.extend(live);
            }
            Step::Close { pool } => used.extend(pools[pool].iter().map(|&(_, column)| column)),
            _ => {}
        }
        step.defines(pools).into_iter().for_each(|id| lives[id.0 as usize] = (index, index));
        for column in used {
            // A column from outside a loop is needed again in the next turn.
            let (born, dies) = &mut lives[column.0 as usize];
            let outermost = loops.iter().find(|(start, _)| start >= born);
            *dies = outermost.map_or(index, |&(_, end)| end).max(*dies);
        }
    }

    let mut buffers = vec![0; columns];
    let mut dying = vec![Vec::new(); steps.len()];
    let (mut free, mut count) = (Vec::new(), 0);
    for (index, step) in steps.iter().enumerate() {
        for ColumnId(column) in step.defines(pools) {
            let buffer = free.pop().unwrap_or(count);
            count = count.max(buffer + 1);
            buffers[column as usize] = buffer;
            dying[lives[column as usize].1].push(buffer);
        }
        free.append(&mut dying[index]);
    }
    (buffers, count as usize)
}
