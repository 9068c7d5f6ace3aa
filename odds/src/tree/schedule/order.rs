//! Orders the steps of a block.
//!
//! A roll waits until something needs it. Any step that cannot add much runs as soon as it can: a
//! `given`, arithmetic, or the last reader of a local.

use dicevm_compiler::ir::Local;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Scheduler, Step};
use crate::budget::Steps;
use crate::context::Result;
use crate::tree::{Id, Target};

#[derive(Clone, Default)]
struct Task {
    /// The steps that bind what it reads.
    inputs: SmallVec<[usize; 4]>,
    /// Those, and the steps that have to come first because of a `given`.
    after: SmallVec<[usize; 4]>,
    before: SmallVec<[usize; 4]>,
    /// How many of `after` have not run.
    waiting: usize,
    /// How many steps and results have yet to read it.
    readers: usize,
    adds_no_case: bool,
    has_run: bool,
}

impl Scheduler<'_, '_> {
    pub(super) fn order(&mut self, steps: Vec<Step>, results: &[Id]) -> Result<Vec<Step>> {
        if steps.len() < 2 {
            return Ok(steps);
        }
        let mut tasks = self.tasks(&steps, results);
        let links: usize = tasks.iter().map(|task| task.before.len().pow(2) / 8 + 8).sum();
        self.cx.spend(Steps(links))?;
        let is_given = |&at: &usize| matches!(steps[at].target, Target::Given);
        let is_unread = |&at: &usize| tasks[at].before.is_empty();
        let all = || 0..steps.len();
        let goals: Vec<_> = all().filter(is_given).chain(all().filter(is_unread)).collect();

        let mut order = Vec::with_capacity(steps.len());
        for at in all() {
            run_if_cheap(&mut tasks, at, &mut order);
        }
        for goal in goals {
            let mut wanted = vec![goal];
            while let Some(&at) = wanted.last() {
                // The latest input goes first, since it tends to need the others.
                match tasks[at].after.pop() {
                    Some(earlier) if tasks[earlier].has_run => {}
                    Some(earlier) => wanted.push(earlier),
                    None => {
                        wanted.pop();
                        run(&mut tasks, at, &mut order);
                    }
                }
            }
        }
        Ok(order.into_iter().map(|at| steps[at].clone()).collect())
    }

    fn tasks(&self, steps: &[Step], results: &[Id]) -> Vec<Task> {
        let mut binders = HashMap::<Local, usize>::default();
        let inputs_of = |id: Id, binders: &HashMap<Local, usize>| {
            let inputs = self.tree[id].free.iter().filter_map(|local| binders.get(local));
            let mut inputs: SmallVec<[usize; 4]> = inputs.copied().collect();
            inputs.sort_unstable();
            inputs.dedup();
            inputs
        };
        let mut tasks = vec![Task::default(); steps.len()];
        let (mut last_given, mut may_fail) = (None, Vec::new());
        for (at, Step { target, value }) in steps.iter().enumerate() {
            let (node, is_given) = (&self.tree[*value], matches!(target, Target::Given));
            let inputs = inputs_of(*value, &binders);
            let mut after = inputs.clone();
            // What can go wrong does so in just the trials that reach it.
            after.extend(last_given.filter(|_| is_given || !self.may_run_early(*value)));
            if is_given {
                after.extend(may_fail.drain(..));
                last_given = Some(at);
            } else if node.may_fail {
                may_fail.push(at);
            }
            after.sort_unstable();
            after.dedup();
            after.iter().for_each(|&earlier| tasks[earlier].before.push(at));
            inputs.iter().for_each(|&input| tasks[input].readers += 1);
            let adds_no_case = !node.is_random || target.locals().is_empty();
            tasks[at] =
                Task { waiting: after.len(), inputs, after, adds_no_case, ..Task::default() };
            binders.extend(target.locals().iter().map(|&local| (local, at)));
        }
        for input in results.iter().flat_map(|&result| inputs_of(result, &binders)) {
            tasks[input].readers += 1;
        }
        tasks
    }
}

fn is_cheap(tasks: &[Task], at: usize) -> bool {
    let task = &tasks[at];
    let is_last_reader = || task.inputs.iter().any(|&input| tasks[input].readers == 1);
    !task.has_run && task.waiting == 0 && (task.adds_no_case || is_last_reader())
}

fn run_if_cheap(tasks: &mut [Task], at: usize, order: &mut Vec<usize>) {
    if is_cheap(tasks, at) {
        run(tasks, at, order);
    }
}

/// Runs a step, and then those that have become cheap.
fn run(tasks: &mut [Task], first: usize, order: &mut Vec<usize>) {
    let (mut next, mut candidates) = (Some(first).filter(|&at| !tasks[at].has_run), Vec::new());
    while let Some(at) = next {
        tasks[at].has_run = true;
        order.push(at);
        for later in tasks[at].before.clone() {
            tasks[later].waiting -= 1;
            candidates.push(later);
        }
        for input in tasks[at].inputs.clone() {
            tasks[input].readers -= 1;
            if tasks[input].readers == 1 {
                candidates.extend_from_slice(&tasks[input].before);
            }
        }
        // Arithmetic goes before any roll, so that it joins the stage that is open.
        candidates.retain(|&at| is_cheap(tasks, at));
        next = candidates.iter().copied().min_by_key(|&at| (!tasks[at].adds_no_case, at));
    }
}
