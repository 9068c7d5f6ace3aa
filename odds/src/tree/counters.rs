//! Finds the *counters* of a loop: the integer `var`s that it only adds to.
//!
//! No turn depends on a counter, so it stays out of the loop's state. Each turn starts it at 0, and
//! so ends with what that turn has added. That can overflow where the `var` would not, so only an
//! [eager](Context::eagerly) try has counters.

use dicevm_compiler::ir::{
    Action, Binary, Binding, Ir, Kind, Local, Loop, NodeId, NodeKind, Path, Turns,
};
use dicevm_compiler::recurse;
use foldhash::HashSet;

use super::reads::{Reads, Slot};
use crate::budget::Steps;
use crate::context::{Context, Result};

/// Whether each `var` that a loop carries is a counter.
pub(super) fn counters(cx: &mut Context<'_>, repetition: &Loop) -> Result<Vec<bool>> {
    let mut reads = Reads::new(cx.ir);
    reads.path(&repetition.body);
    if let Turns::While { condition, .. } = repetition.turns {
        reads.node(condition);
    }
    cx.spend(Steps(reads.size + reads.slots.len()) * (1 + repetition.carried.len() / 2))?;
    let is_counter = |at: usize| {
        let mut sums = Sums { ir: cx.ir, locals: HashSet::default(), reads: 0 };
        let is_sum = |slot: &&Slot, sums: &Sums<'_>| matches!(slot, Slot::Number(local) if sums.locals.contains(local));
        cx.is_eager
            && repetition.carried[at].kind == Kind::Integer
            && sums.carry(repetition, at)
            && reads.slots.iter().filter(|slot| is_sum(slot, &sums)).count() == sums.reads
    };
    Ok((0..repetition.carried.len()).map(is_counter).collect())
}

/// The locals that hold one `var` plus something. It is a counter if they are read only to make
/// more of them.
struct Sums<'a> {
    ir: &'a Ir,
    locals: HashSet<Local>,
    /// How often they are read for that.
    reads: usize,
}

impl Sums<'_> {
    /// Follows a `var` round a loop. Returns whether it comes back as a sum.
    fn carry(&mut self, repetition: &Loop, at: usize) -> bool {
        self.locals.insert(repetition.carried[at].local);
        self.follow(&repetition.body);
        let comes_back = self.locals.contains(&repetition.body.results[at]);
        self.reads += usize::from(comes_back);
        comes_back
    }

    fn follow(&mut self, path: &Path) {
        recurse(|| path.bindings.iter().for_each(|binding| self.follow_binding(binding)));
    }

    fn follow_binding(&mut self, binding: &Binding) {
        match binding {
            Binding::Number(local, value) => {
                if let Some(reads) = self.reads_of_sum(*value) {
                    self.locals.insert(*local);
                    self.reads += reads;
                }
            }
            Binding::Branch(branch) => {
                branch.paths().for_each(|path| self.follow(path));
                for (at, var) in branch.merged.iter().enumerate() {
                    if branch.paths().all(|path| self.locals.contains(&path.results[at])) {
                        self.locals.insert(var.local);
                        self.reads += branch.paths().count();
                    }
                }
            }
            Binding::Loop(inner) => {
                // If it does not come back as a sum, the read that starts it is left unexplained.
                let start = inner.initial.iter().position(|local| self.locals.contains(local));
                if let Some(at) = start {
                    self.reads += usize::from(self.carry(inner, at));
                }
            }
            Binding::Pool { .. } | Binding::SelectAcross { .. } => {}
        }
    }

    /// If a node is one of the sums plus something, how many reads of them make it so.
    fn reads_of_sum(&self, id: NodeId) -> Option<usize> {
        let kind = &self.ir[id].kind;
        if let NodeKind::Load(local) = kind {
            return self.locals.contains(local).then_some(1);
        }
        if let NodeKind::If { then, otherwise, .. } = *kind {
            return recurse(|| Some(self.reads_of_sum(then)? + self.reads_of_sum(otherwise)?));
        }
        let NodeKind::Chain(first, links) = kind else { return None };
        let first = recurse(|| self.reads_of_sum(*first));
        links.iter().fold(first, |so_far, link| match link.action {
            Action::Binary(Binary::Add, right) => so_far.or_else(|| self.reads_of_sum(right)),
            Action::Binary(Binary::Subtract, _) => so_far,
            Action::Unary(_) | Action::Binary(..) | Action::And(..) | Action::Or(..) => None,
        })
    }
}
