//! Puts the steps of each block in an order that keeps few locals alive.
//!
//! A block is solved forwards, with a case for each way in which its live locals can fall. Six
//! `let`s that are all read at the end would have 16^6 cases. So the arithmetic on them is
//! [`split`] into steps, and each step [runs](order) as soon as it can:
//!
//! ```text
//! let @a = 4d6kh3          a = 4d6kh3                            live: a
//! let @b = 4d6kh3          b = 4d6kh3; s = a + b; m = max(a, b)  live: s m
//! let @c = 4d6kh3          c = 4d6kh3; t = s + c; n = max(m, c)  live: t n
//! @a + @b + @c > 40 or max(@a, @b, @c) > 16
//! ```

mod order;
mod split;

use dicevm_compiler::ir::Local;
use dicevm_compiler::recurse;
use foldhash::HashSet;

use super::{Block, Expr, Id, Locals, Stage, Target, Tree};
use crate::budget::Steps;
use crate::context::{Context, Result};

#[derive(Clone)]
struct Step {
    target: Target,
    value: Id,
}

pub(super) fn schedule(cx: &mut Context<'_>, tree: &mut Tree) -> Result<()> {
    let root = tree.root;
    Scheduler { cx, tree }.visit(root, Cases::OwnLocals)
}

struct Scheduler<'s, 'a> {
    cx: &'s mut Context<'a>,
    tree: &'s mut Tree,
}

/// Which locals a block's cases have to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cases {
    /// It is solved for one value of each free local at a time.
    OwnLocals,
    /// It is the body of a loop, whose cases start from every state.
    AllLocals,
}

impl Scheduler<'_, '_> {
    /// Whether a node may run in trials that would not reach it.
    fn may_run_early(&self, id: Id) -> bool {
        self.cx.is_eager && !self.tree[id].may_fail
    }

    /// Outer blocks go first, since they take arithmetic out of the inner ones.
    fn visit(&mut self, id: Id, cases: Cases) -> Result<()> {
        if let Expr::Block(block) = &mut self.tree.nodes[id].expr {
            let targets = std::mem::take(&mut block.targets);
            self.arrange(id, targets, cases)?;
        }
        let is_loop = matches!(self.tree[id].expr, Expr::Loop(_));
        for at in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[at];
            let cases = if is_loop && at == 0 { Cases::AllLocals } else { Cases::OwnLocals };
            recurse(|| self.visit(child, cases))?;
        }
        Ok(())
    }

    fn arrange(&mut self, id: Id, targets: Vec<Target>, cases: Cases) -> Result<()> {
        if targets.is_empty() && cases == Cases::OwnLocals {
            return Ok(());
        }
        let children = self.tree[id].children.clone();
        let (values, results) = children.split_at(targets.len());
        let mut steps: Vec<_> = targets
            .into_iter()
            .zip(values)
            .map(|(target, &value)| Step { target, value })
            .collect();
        if self.tree[id].is_random {
            steps = self.split(steps, results)?;
            steps = self.gather(steps, results)?;
            steps = self.order(steps, results)?;
        }
        let stages = self.stages(&steps, results, cases)?;
        let node = &mut self.tree.nodes[id];
        node.children =
            steps.iter().map(|step| step.value).chain(results.iter().copied()).collect();
        let targets = steps.into_iter().map(|step| step.target).collect();
        node.expr = Expr::Block(Block { targets, stages });
        Ok(())
    }

    /// Starts a stage at each random step but the first. The body of a loop has at least one stage.
    fn stages(&mut self, steps: &[Step], results: &[Id], cases: Cases) -> Result<Vec<Stage>> {
        let own: HashSet<Local> =
            steps.iter().flat_map(|step| step.target.locals()).copied().collect();
        let needs = |id: Id| {
            let is_held = |local: &&Local| cases == Cases::AllLocals || own.contains(local);
            self.tree[id].free.iter().filter(is_held).copied()
        };
        let mut live: HashSet<Local> = results.iter().flat_map(|&id| needs(id)).collect();
        let (mut stages, mut end) = (Vec::new(), steps.len());
        let rolls: Vec<_> =
            (0..steps.len()).filter(|&at| self.tree[steps[at].value].is_random).collect();
        let is_needed = !steps.is_empty() || cases == Cases::AllLocals;
        for stage in (0..rolls.len().max(is_needed.into())).rev() {
            let start = if stage == 0 { 0 } else { rolls[stage] };
            self.cx.spend(Steps(4 + live.len()))?;
            let mut sorted: Locals = live.iter().copied().collect();
            sorted.sort_unstable();
            stages.push(Stage { steps: start..end, roll: rolls.get(stage).copied(), live: sorted });
            for step in steps[start..end].iter().rev() {
                step.target.locals().iter().for_each(|local| _ = live.remove(local));
                live.extend(needs(step.value));
            }
            end = start;
        }
        stages.reverse();
        Ok(stages)
    }
}
