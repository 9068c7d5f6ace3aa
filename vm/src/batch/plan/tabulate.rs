//! Turns functions of a small range into tables.
//!
//! Steps that depend on only one column, their *source*, can be worked out now for every value that
//! it can have. That pays where they cost more than looking the result up. Take `floor(8d6*1.5)`:
//!
//! ```text
//! c0 = the sum, in 8..=48
//! c1 = to_real c0
//! c2 = multiply_real c1 1.5
//! c3 = floor c2                  becomes    c3 = lookup c0 in [12, 13, 15, …, 72]
//! ```
//!
//! A long `else if` chain on one roll collapses in the same way, and `d20+7 >= 15` becomes `d20 >= 8`.
//! The dice are drawn as before, and the entries come from the scalar operators, so no result
//! changes. A step that fails for no value of its source also loses its guard.

use std::sync::Arc;

use super::builder::Builder;
use super::dead_code::remove_dead_code;
use super::kernel::{KernelSpec, SCALAR_COST};
use super::range::Range;
use super::step::{Expr, Step};
use super::table::Table;
use super::value::{Bounded, ColumnId, StepArg};
use crate::arithmetic::Binary;
use crate::batch::lanes::LaneType;
use crate::rules::Test;
use crate::word::Word;

/// The most values that a source may have.
const MAX_KEYS: u64 = 1 << 12;

/// The most results that planning may work out, which takes some milliseconds.
const MAX_EVALUATIONS: u64 = 1 << 23;

/// The most entries in all the tables of a plan.
const MAX_ENTRIES: u64 = 1 << 18;

/// The steps that depend on one source alone, by their indices.
struct Family {
    source: Bounded,
    steps: Vec<usize>,
}

/// Guards go first, since a step that keeps one cannot become a table.
pub(super) fn tabulate(builder: &mut Builder) {
    let mut evaluations = MAX_EVALUATIONS;
    let mut is_affordable = |family: &Family| {
        let wanted = family.source.range.len() * family.steps.len() as u64;
        evaluations.checked_sub(wanted).map(|left| evaluations = left).is_some()
    };
    let mut evaluator = Evaluator { words: vec![None; builder.columns.len()] };
    for family in families(builder) {
        let has_guard = |&at: &usize| matches!(builder.steps[at], Step::Set { guard: Some(_), .. });
        if family.steps.iter().any(has_guard) && is_affordable(&family) {
            evaluator.remove_needless_guards(&family, &mut builder.steps);
        }
    }
    remove_dead_code(builder);

    let families = families(builder);
    let readers = Readers::of(builder, &families);
    let mut entries_left = MAX_ENTRIES;
    for family in families {
        let results = readers.costly_results(&family, builder);
        let entries = results.len() as u64 * family.source.range.len();
        if entries == 0 || entries > entries_left || !is_affordable(&family) {
            continue;
        }
        entries_left -= entries;
        let tables = evaluator.tables(&family, &results, builder);
        for (result, table) in results.into_iter().zip(tables) {
            use_table(builder, &readers, family.source, result, Arc::new(table));
        }
    }
}

fn families(builder: &Builder) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    // For each column, the family that it is in, or that it is the source of.
    let mut family_of = vec![None; builder.columns.len()];
    let mut is_variable = vec![false; builder.columns.len()];
    for (at, step) in builder.steps.iter().enumerate() {
        let Step::Set { into, expr, .. } = step else { continue };
        if let Expr::Copy(_) = expr {
            is_variable[into.index()] = !builder.carried.contains(into);
            continue;
        }
        if expr.is_random() {
            continue;
        }
        let columns = expr.operands().filter_map(|operand| operand.arg.column());
        let mut found = columns.map(|column| {
            let source = builder.columns[column.index()];
            let is_small = source.range.len() <= MAX_KEYS && source.lane_type() <= LaneType::I32;
            if family_of[column.index()].is_none() && is_small && !is_variable[column.index()] {
                family_of[column.index()] = Some(families.len());
                families.push(Family { source, steps: Vec::new() });
            }
            family_of[column.index()]
        });
        if let Some(Some(first)) = found.next()
            && found.all(|other| other == Some(first))
        {
            family_of[into.index()] = Some(first);
            families[first].steps.push(at);
        }
    }
    families
}

/// Who reads each column from outside its family.
struct Readers {
    /// Whether any step but an output does.
    is_operand: Vec<bool>,
    /// The indices of the outputs' steps.
    outputs: foldhash::HashMap<ColumnId, Vec<usize>>,
}

/// A column that a family hands to other steps.
#[derive(Clone, Copy)]
struct FamilyResult {
    /// The step that computes it.
    at: usize,
    column: ColumnId,
    /// What computing it costs, with the steps that nothing else needs.
    cost: u64,
}

impl Readers {
    fn of(builder: &Builder, families: &[Family]) -> Self {
        let mut is_in_family = vec![false; builder.steps.len()];
        families.iter().flat_map(|family| &family.steps).for_each(|&at| is_in_family[at] = true);
        let mut is_operand = vec![false; builder.columns.len()];
        let mut outputs = foldhash::HashMap::<_, Vec<_>>::default();
        let sink_operands = builder.pools.iter().flat_map(|sinks| sinks.operands());
        for column in sink_operands.filter_map(|operand| operand.arg.column()) {
            is_operand[column.index()] = true;
        }
        for (at, step) in builder.steps.iter().enumerate() {
            let stays = !is_in_family[at] || matches!(step, Step::Set { guard: Some(_), .. });
            if let Step::Output { .. } = step {
                step.for_each_read(|column| outputs.entry(column).or_default().push(at));
            } else if stays {
                step.for_each_read(|column| is_operand[column.index()] = true);
            }
        }
        Self { is_operand, outputs }
    }

    /// The results of a family that might be better off as tables.
    fn costly_results(&self, family: &Family, builder: &Builder) -> Vec<FamilyResult> {
        let mut costs = foldhash::HashMap::<ColumnId, u64>::default();
        let mut results = Vec::new();
        for &at in &family.steps {
            let Step::Set { into: column, ref expr, guard: None } = builder.steps[at] else {
                continue;
            };
            let value = builder.columns[column.index()];
            let operands = expr.operands().filter_map(|operand| operand.arg.column());
            let before = operands.filter_map(|operand| costs.get(&operand).copied());
            let cost = before.fold(KernelSpec::of(expr, value, false).cost, u64::saturating_add);
            let is_output = self.outputs.contains_key(&column);
            if !is_output && !self.is_operand[column.index()] {
                costs.insert(column, cost);
                continue;
            }
            // No table beats a single pass, unless it makes an output quicker to count.
            if cost > 1 || (is_output && value.range.len() > family.source.range.len()) {
                results.push(FamilyResult { at, column, cost });
            }
        }
        results
    }
}

/// Puts a table to use, if that is cheaper than the steps that it stands for.
fn use_table(
    builder: &mut Builder,
    readers: &Readers,
    source: Bounded,
    FamilyResult { at, column, cost }: FamilyResult,
    table: Arc<Table>,
) {
    let result = Bounded { range: table.range(), ..builder.columns[column.index()] };
    let lookup_cost = KernelSpec::of_lookup(source, &table, result).cost;
    // An output can count its source, and use the table only once the trials are over. That pays if
    // it saves much work, or if the results lie further apart, since those are slower to count.
    let counts_source =
        cost.min(lookup_cost) >= SCALAR_COST || result.range.len() > source.range.len();
    for &output in readers.outputs.get(&column).into_iter().flatten() {
        if let (Step::Output { value, table: own, .. }, true) =
            (&mut builder.steps[output], counts_source)
        {
            (*value, *own) = (source, Some(table.clone()));
        }
    }
    let expr = match table.as_test() {
        Some(Test { compare, against }) => {
            Expr::Binary(Binary::Compare(compare), source, Bounded::constant(against))
        }
        None => Expr::Lookup(source, table),
    };
    if KernelSpec::of(&expr, result, false).cost < cost {
        builder.columns[column.index()] = result;
        builder.steps[at] = Step::Set { into: column, expr, guard: None };
    }
}

/// Runs a family for one value of its source at a time.
struct Evaluator {
    /// The word of each column, or `None` if its step failed, or read one that did.
    words: Vec<Option<Word>>,
}

impl Evaluator {
    fn run(&mut self, family: &Family, steps: &[Step], key: Word) {
        self.words[family.source.column().index()] = Some(key);
        for &at in &family.steps {
            if let Step::Set { into, expr, .. } = &steps[at] {
                let result = expr.evaluate(|operand| match operand.arg {
                    StepArg::Constant(word) => Some(word),
                    StepArg::Column(column) => self.words[column.index()],
                });
                self.words[into.index()] = result.and_then(Result::ok);
            }
        }
    }

    fn remove_needless_guards(&mut self, family: &Family, steps: &mut [Step]) {
        let mut can_fail = vec![false; family.steps.len()];
        for key in family.source.range.words() {
            self.run(family, steps, key);
            for (can_fail, &at) in can_fail.iter_mut().zip(&family.steps) {
                steps[at]
                    .for_each_write(|column| *can_fail |= self.words[column.index()].is_none());
            }
        }
        for (can_fail, &at) in can_fail.into_iter().zip(&family.steps) {
            if let (Step::Set { guard, .. }, false) = (&mut steps[at], can_fail) {
                *guard = None;
            }
        }
    }

    fn tables(
        &mut self,
        family: &Family,
        results: &[FamilyResult],
        builder: &Builder,
    ) -> Vec<Table> {
        let mut tables = vec![Vec::new(); results.len()];
        for key in family.source.range.words() {
            self.run(family, &builder.steps, key);
            for (entries, result) in tables.iter_mut().zip(results) {
                // A word that is missing, or out of range, is one that no live lane gets.
                let Range { low, high } = builder.columns[result.column.index()].range;
                entries.push(self.words[result.column.index()].unwrap_or(0).clamp(low, high));
            }
        }
        tables.into_iter().map(|entries| Table::new(family.source.range.low, entries)).collect()
    }
}
