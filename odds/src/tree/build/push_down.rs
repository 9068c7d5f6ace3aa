//! Puts each step around the smallest part of a tree that holds all the uses of its locals.

use dicevm_compiler::ir::Local;
use dicevm_compiler::recurse;

use super::Builder;
use super::views::Answers;
use crate::budget::Steps;
use crate::context::Result;
use crate::tree::{Block, Expr, Id, Locals, Source, Target, Wanted};

impl Builder<'_, '_> {
    /// Gives the body with a step before it, or as it is if it can do without the step. A block
    /// keeps its id.
    pub(super) fn bind(&mut self, locals: Locals, value: Id, body: Id) -> Result<Id> {
        if !self.tree[body].depends_on_any(&locals) && !self.tree[value].may_fail {
            return Ok(body);
        }
        self.place(&locals, value, body)
    }

    fn place(&mut self, locals: &[Local], value: Id, body: Id) -> Result<Id> {
        if let Some(placed) = recurse(|| self.place_inside(locals, value, body))? {
            return Ok(placed);
        }
        let answers = self.ask_views(locals, value, body, &[])?;
        let (bound, value) = answers.map_or((locals.into(), value), |it| (it.locals, it.value));
        let block = Block { targets: vec![Target::Bind(bound)], stages: Vec::new() };
        self.add(Expr::Block(block), &[value, body], self.tree[body].span)
    }

    /// `None` if the step needs a new block around the node.
    fn place_inside(&mut self, locals: &[Local], value: Id, id: Id) -> Result<Option<Id>> {
        if let Some(inlined) = self.inlined(locals, value, id) {
            return Ok(Some(inlined));
        }
        self.cx.spend(Steps(2) + Steps(self.tree[id].children.len()) * locals.len() / 4)?;
        if let Some(at) = self.child_to_enter(id, locals, self.tree[value].may_fail) {
            let child = self.tree[id].children[at];
            // A pool cannot stand in a block, and a block's only result needs no second one.
            let placed = match self.is_pool(child) || self.is_only_result(id, at) {
                true => recurse(|| self.place_inside(locals, value, child))?,
                false => Some(self.place(locals, value, child)?),
            };
            if let Some(placed) = placed {
                self.tree.nodes[id].children[at] = placed;
                self.absorb(id, locals, value)?;
                return Ok(Some(id));
            }
        }
        let node = &self.tree[id];
        let Expr::Block(block) = &node.expr else { return Ok(None) };
        // Questions about a pool may use what the steps before its first reader bind.
        let may_pass = |(target, child): &(&Target, &Id)| {
            !self.tree[**child].depends_on_any(locals) && matches!(target, Target::Bind(_))
        };
        let is_listing = matches!(self.tree[value].expr, Expr::Ask(Wanted::Kept));
        let steps = block.targets.iter().zip(&node.children);
        let place = if is_listing { steps.take_while(may_pass).count() } else { 0 };
        let inner: Locals =
            block.targets[..place].iter().flat_map(Target::locals).copied().collect();
        match self.ask_views(locals, value, id, &inner)? {
            Some(Answers { locals, value }) => {
                self.insert(place, Target::Bind(locals), value, id);
                self.tree.update(self.cx, id)?;
            }
            None => self.prepend(Target::Bind(locals.into()), value, id)?,
        }
        Ok(Some(id))
    }

    /// Makes a step the first of a block.
    pub(super) fn prepend(&mut self, target: Target, value: Id, block: Id) -> Result<()> {
        self.absorb(block, target.locals(), value)?;
        self.insert(0, target, value, block);
        Ok(())
    }

    fn insert(&mut self, place: usize, target: Target, value: Id, block: Id) {
        let node = &mut self.tree.nodes[block];
        node.is_random |= matches!(target, Target::Given);
        node.children.insert(place, value);
        if let Expr::Block(block) = &mut node.expr {
            block.targets.insert(place, target);
        }
    }

    /// Notes that a node now holds a step.
    fn absorb(&mut self, id: Id, locals: &[Local], value: Id) -> Result<()> {
        let value = &self.tree[value];
        let (needs, is_random, may_fail) = (value.free.clone(), value.is_random, value.may_fail);
        let node = &mut self.tree.nodes[id];
        node.free.retain(|local| !locals.contains(local));
        node.free.extend(needs);
        node.free.sort_unstable();
        node.free.dedup();
        node.is_random |= is_random;
        node.may_fail |= may_fail;
        self.cx.spend(Steps(4 + node.free.len() / 4))
    }

    /// What takes the place of a node that is nothing but the one use of a step.
    fn inlined(&self, locals: &[Local], value: Id, id: Id) -> Option<Id> {
        let value_node = &self.tree[value];
        match (&self.tree[id].expr, &value_node.expr) {
            (Expr::Load(local), _) if locals == [*local] => Some(value),
            (Expr::Pool { source: Source::Held(local), steps, .. }, Expr::Ask(Wanted::Kept))
                if locals == [*local] && steps.is_empty() =>
            {
                Some(value_node.children[0])
            }
            _ => None,
        }
    }

    fn is_pool(&self, id: Id) -> bool {
        matches!(self.tree[id].expr, Expr::Pool { .. })
    }

    fn is_only_result(&self, id: Id, at: usize) -> bool {
        let node = &self.tree[id];
        matches!(&node.expr, Expr::Block(block)
            if block.targets.len() == at && node.children.len() == at + 1)
    }

    /// The place of the only child that uses some locals, if their step may move in there.
    fn child_to_enter(&self, id: Id, locals: &[Local], may_fail: bool) -> Option<usize> {
        let node = &self.tree[id];
        let uses_them = |&at: &usize| self.tree[node.children[at]].depends_on_any(locals);
        let mut users = (0..node.children.len()).filter(uses_them);
        let at = users.next()?;
        if users.next().is_some() || locals.iter().any(|local| node.reads.contains(local)) {
            return None;
        }
        if self.parts_questions(id, at) {
            return None;
        }
        // An arm that does not run would hide a fault, and so would a `given` that came first.
        let may_enter = if let Expr::Block(block) = &node.expr {
            let is_given = |target: &Target| matches!(target, Target::Given);
            !may_fail || !block.targets.iter().take(at).any(is_given)
        } else {
            let is_arm = matches!(node.expr, Expr::Switch { .. });
            self.tree.always_runs(id, at) || (is_arm && !may_fail)
        };
        may_enter.then_some(at)
    }
}
