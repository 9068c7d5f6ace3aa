//! Removes the steps whose columns nothing needs.
//!
//! The rest of the planner emits freely, and leaves the tidying to this. A variable that only its
//! own updates read is dead too, so the search starts from the steps that have an effect, and
//! follows what they read.

use super::builder::Builder;
use super::step::Step;
use super::value::ColumnId;

/// Returns which columns are still read.
pub(super) fn remove_dead_code(builder: &mut Builder) -> Vec<bool> {
    let Builder { steps, columns, pools, .. } = builder;
    let sink_operands = pools.iter().flat_map(|sinks| sinks.operands());
    let wanted = sink_operands.filter_map(|operand| operand.arg.column()).collect();
    let is_read = columns_read(steps, columns.len(), wanted, |step| only_effect(step).is_none());
    steps.retain_mut(|step| {
        if let Step::Scalar(span) = step {
            span.results.retain(|(_, column)| is_read[column.index()]);
        }
        only_effect(step).is_none_or(|column| is_read[column.index()])
    });
    is_read
}

/// For each column, whether it is `wanted` or is read by a needed step, or goes into one that is.
pub(super) fn columns_read(
    steps: &[Step],
    columns: usize,
    mut wanted: Vec<ColumnId>,
    is_needed: impl Fn(&Step) -> bool,
) -> Vec<bool> {
    let mut writers = vec![smallvec::SmallVec::<[&Step; 1]>::new(); columns];
    for step in steps {
        if is_needed(step) {
            step.for_each_read(|column| wanted.push(column));
        } else {
            step.for_each_write(|column| writers[column.index()].push(step));
        }
    }
    let mut is_read = vec![false; columns];
    while let Some(column) = wanted.pop() {
        if !std::mem::replace(&mut is_read[column.index()], true) {
            for step in &writers[column.index()] {
                step.for_each_read(|column| wanted.push(column));
            }
        }
    }
    is_read
}

/// The column that a step writes, if that is all that it does.
pub(super) fn only_effect(step: &Step) -> Option<ColumnId> {
    if let Step::Set { into, guard: None, .. } = *step { Some(into) } else { None }
}
