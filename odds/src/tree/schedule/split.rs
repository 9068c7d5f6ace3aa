//! Moves arithmetic that leaves nothing to chance into steps of its own.
//!
//! Such a step never adds a case. It may let a local die sooner, and what is left is remembered
//! by fewer values: `(min(@armies, 3))d6` is worked out for 3 counts, and not for 30 armies.

use dicevm_compiler::ir::Local;
use dicevm_compiler::recurse;
use foldhash::{HashMap, HashSet};
use smallvec::smallvec;

use super::{Scheduler, Step};
use crate::budget::Steps;
use crate::context::Result;
use crate::tree::{Block, Expr, Id, Locals, Target};

impl Scheduler<'_, '_> {
    pub(super) fn split(&mut self, steps: Vec<Step>, results: &[Id]) -> Result<Vec<Step>> {
        let mut all = Vec::with_capacity(steps.len());
        for step in steps {
            self.split_inside(step.value, &self.tree[step.value].free.clone(), true, &mut all)?;
            all.push(step);
        }
        for &result in results {
            self.split_inside(result, &self.tree[result].free.clone(), true, &mut all)?;
        }
        Ok(all)
    }

    /// `outer` is what the whole step depends on. Any other local is bound inside it.
    fn split_inside(
        &mut self,
        id: Id,
        outer: &[Local],
        always_runs: bool,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        if matches!(self.tree[id].expr, Expr::Loop(_)) {
            return Ok(());
        }
        let (steps_before, free) = (steps.len(), self.tree[id].free.len());
        for at in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[at];
            let node = &self.tree[child];
            self.cx.spend(Steps(1 + node.free.len() / 4))?;
            let is_outer = |local: &Local| outer.binary_search(local).is_ok();
            // A part that may not run is worth running early only if it joins several locals.
            let always_runs = always_runs && self.tree.always_runs(id, at);
            let fewest_locals = if always_runs { 1 } else { 2 };
            if node.free.iter().filter(|local| is_outer(local)).count() < fewest_locals {
                continue;
            }
            let is_split_off = !node.is_random
                && !matches!(node.expr, Expr::Load(_) | Expr::Tuple(_) | Expr::Pool { .. })
                && (always_runs || self.may_run_early(child))
                && node.free.iter().all(is_outer)
                && (self.tree[id].is_random || node.free.len() < free || !always_runs);
            recurse(|| self.split_inside(child, outer, always_runs || is_split_off, steps))?;
            if is_split_off {
                let (local, span) = (self.tree.new_local(), self.tree[child].span);
                steps.push(Step { target: Target::Bind(smallvec![local]), value: child });
                let load =
                    self.tree.add(self.cx, Expr::Load(local), &[], smallvec![local], span)?;
                self.tree.nodes[id].children[at] = load;
            }
        }
        if steps.len() > steps_before {
            self.tree.update(self.cx, id)?;
        }
        Ok(())
    }

    /// Makes one step of a roll and all that reads it, where those read nothing else. A pool that
    /// only gives two sums then adds a case for each pair of sums, and not for each way to fall.
    pub(super) fn gather(&mut self, steps: Vec<Step>, results: &[Id]) -> Result<Vec<Step>> {
        let is_random = |step: &&Step| self.tree[step.value].is_random;
        if steps.iter().filter(is_random).count() < 2 {
            return Ok(steps);
        }
        let has_given = steps.iter().any(|step| matches!(step.target, Target::Given));
        // For each step, the roll that alone decides it.
        let (mut rolls, mut roll_of) = (Vec::new(), HashMap::<Local, usize>::default());
        let mut read_apart: HashSet<Local> =
            results.iter().flat_map(|&id| self.tree[id].free.iter().copied()).collect();
        for (at, step) in steps.iter().enumerate() {
            let node = &self.tree[step.value];
            let sources = || node.free.iter().map(|local| roll_of.get(local).copied());
            let may_move = !node.is_random
                && matches!(step.target, Target::Bind(_))
                && (self.may_run_early(step.value) || !has_given);
            let only = sources()
                .next()
                .flatten()
                .filter(|&roll| may_move && sources().all(|other| other == Some(roll)));
            if only.is_none() {
                read_apart.extend(&node.free);
            }
            let roll = only.or(node.is_random.then_some(at));
            rolls.push(roll);
            roll_of
                .extend(roll.iter().flat_map(|&roll| {
                    step.target.locals().iter().map(move |&local| (local, roll))
                }));
        }
        let is_used_up = |roll: &usize| {
            let locals = steps[*roll].target.locals();
            locals.iter().any(|local| !read_apart.contains(local))
        };
        let mut groups: Vec<Vec<Step>> = vec![Vec::new(); steps.len()];
        for (at, (step, roll)) in steps.iter().zip(rolls).enumerate() {
            groups[roll.filter(is_used_up).unwrap_or(at)].push(step.clone());
        }
        let groups = groups.into_iter().filter(|group| !group.is_empty());
        groups.map(|group| self.as_one_step(group, &read_apart)).collect()
    }

    fn as_one_step(&mut self, mut steps: Vec<Step>, read_apart: &HashSet<Local>) -> Result<Step> {
        if steps.len() == 1 {
            return Ok(steps.remove(0));
        }
        let bound = steps.iter().flat_map(|step| step.target.locals());
        let locals: Locals = bound.filter(|local| read_apart.contains(local)).copied().collect();
        let span = self.tree[steps[0].value].span;
        let result =
            self.tree.add(self.cx, Expr::Tuple(locals.clone()), &[], locals.clone(), span)?;
        let children: Vec<_> = steps.iter().map(|step| step.value).chain([result]).collect();
        let targets = steps.into_iter().map(|step| step.target).collect();
        let block = Expr::Block(Block { targets, stages: Vec::new() });
        let value = self.tree.add(self.cx, block, &children, Locals::new(), span)?;
        Ok(Step { target: Target::Bind(locals), value })
    }
}
