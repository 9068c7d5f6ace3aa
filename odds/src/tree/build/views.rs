//! Moves questions about *views* of a named pool to where the pool is rolled.
//!
//! A view is what some `filter`s and `map`s make of the pool. Each entry goes through those alone,
//! so one walk over faces can answer them all, and the pool need not be listed. In
//! `let @p = 20d10; sum(filter(@p, >= 8)) - count(@p, == 1)`, that is a few thousand pairs of
//! answers in place of ten million pools.

use dicevm_compiler::ir::{Arg, End, Local, Modifier, Query, Scored, Type};
use dicevm_compiler::recurse;

use super::Builder;
use super::bindings::MAX_QUERIES;
use crate::budget::Steps;
use crate::context::Result;
use crate::tree::{Expr, Id, Locals, Source, Wanted};

/// A step whose value gives an answer for each of its locals.
pub(super) struct Answers {
    pub locals: Locals,
    pub value: Id,
}

impl Builder<'_, '_> {
    /// The step that can take the place of one which lists a pool, if all that `body` does with the
    /// pool is to ask about views. They are changed to read its answers. `inner` is what the body
    /// binds before the place of the step.
    pub(super) fn ask_views(
        &mut self,
        locals: &[Local],
        value: Id,
        body: Id,
        inner: &[Local],
    ) -> Result<Option<Answers>> {
        let node = &self.tree[value];
        let (&[held], Expr::Ask(Wanted::Kept), true) = (locals, &node.expr, node.is_random) else {
            return Ok(None);
        };
        let (pool, span, mut asks, mut path) =
            (node.children[0], node.span, Vec::new(), Vec::new());
        if !self.cx.is_eager || !self.find_asks(held, body, &mut asks, &mut path)? {
            return Ok(None);
        }
        let is_at_hand =
            |local: &Local| self.tree[body].depends_on(*local) || inner.contains(local);
        let mut questions = Vec::new();
        for &ask in &asks {
            let node = &self.tree[ask];
            let Expr::Ask(Wanted::Queries(queries)) = &node.expr else { return Ok(None) };
            if !node.free.iter().all(is_at_hand) {
                return Ok(None);
            }
            questions.extend(queries.iter().map(|&query| (node.children[0], query)));
        }
        if questions.is_empty() || !self.suit_one_walk(held, pool, &questions) {
            return Ok(None);
        }

        let mut locals = Locals::new();
        let mut args: Vec<Arg> = Vec::new();
        questions.iter().for_each(|(_, query)| query.for_each_arg(|arg, _| args.push(arg)));
        for ask in asks {
            let count = if let Expr::Ask(Wanted::Queries(own)) = &self.tree[ask].expr {
                own.len()
            } else {
                0
            };
            let own: Locals = (0..count).map(|_| self.tree.new_local()).collect();
            locals.extend_from_slice(&own);
            let answers = self.load_all(own, self.tree[ask].span)?;
            self.tree.nodes.swap(ask, answers);
        }
        path.into_iter().try_for_each(|id| self.tree.update(self.cx, id))?;
        let (views, queries): (Vec<_>, _) = questions.into_iter().unzip();
        let children = [&[pool], &views[..]].concat();
        let value = self.add_with_args(Expr::AskViews { held, queries }, &children, args, span)?;
        Ok(Some(Answers { locals, value }))
    }

    /// Whether one child needs the entries of a pool that is yet to be bound, and another asks about
    /// that pool too. A step that moved into the first would be out of reach where it is rolled.
    pub(super) fn parts_questions(&self, id: Id, child: usize) -> bool {
        let children = &self.tree[id].children;
        let mut shelves =
            self.tree[children[child]].free.iter().filter_map(|local| self.listed.get(local));
        shelves.any(|shelf| {
            let asks = |other: Id| {
                let mut asked = self.asked.get(shelf).into_iter().flatten();
                asked.any(|&(_, local)| self.tree[other].depends_on(local))
            };
            children.iter().enumerate().any(|(at, &other)| at != child && asks(other))
        })
    }

    /// Finds the questions that read a pool, and the nodes above them, children first. Returns
    /// whether nothing else reads it.
    fn find_asks(
        &mut self,
        held: Local,
        id: Id,
        asks: &mut Vec<Id>,
        path: &mut Vec<Id>,
    ) -> Result<bool> {
        let node = &self.tree[id];
        self.cx.spend(Steps(1))?;
        if !node.depends_on(held) {
            return Ok(true);
        }
        if matches!(node.expr, Expr::Ask(_))
            && !node.is_random
            && self.view(held, node.children[0]).is_some()
        {
            asks.push(id);
            return Ok(asks.len() <= MAX_QUERIES);
        }
        if node.reads.contains(&held) {
            return Ok(false);
        }
        for child in node.children.clone() {
            if !recurse(|| self.find_asks(held, child, asks, path))? {
                return Ok(false);
            }
        }
        path.push(id);
        Ok(true)
    }

    /// If a pool is a view of another, whether it has a `map`.
    fn view(&self, held: Local, mut id: Id) -> Option<bool> {
        let mut has_map = false;
        loop {
            let node = &self.tree[id];
            let Expr::Pool { source, ref steps, .. } = node.expr else { return None };
            if steps.iter().any(|step| *step != Modifier::Widen) {
                return None;
            }
            match source {
                Source::Held(local) => return (local == held).then_some(has_map),
                Source::Filter(_) => {}
                Source::Map(_) if !self.tree[node.children[1]].depends_on(held) => has_map = true,
                Source::Map(_)
                | Source::Term(_)
                | Source::Deal(_)
                | Source::Members
                | Source::Repeat(_)
                | Source::Without
                | Source::Combine => return None,
            }
            id = node.children[0];
        }
    }

    /// A `map` upsets the order of faces, so only sums can follow it. Ranks have to be counted from
    /// the end where the walk starts. And a view knows nothing of the pool's target.
    fn suit_one_walk(&self, held: Local, pool: Id, questions: &[(Id, Query)]) -> bool {
        let mut ends = Vec::new();
        let suits = |&(view, query): &(Id, Query)| {
            let is_in_order = self.view(held, view) == Some(false);
            match query {
                Query::Total => {
                    !self.has_target(pool)
                        || !matches!(
                            self.tree[view].expr,
                            Expr::Pool { source: Source::Held(_), .. }
                        )
                }
                Query::Sum | Query::Count | Query::CountWhere(_) => true,
                Query::SetSize | Query::SetValue | Query::Sets(_) | Query::Straight => is_in_order,
                Query::Best(..) | Query::Nth(_) => {
                    ends.push(if let Query::Best(end, _) = query { end } else { End::Highest });
                    is_in_order && ends[0] == ends[ends.len() - 1]
                }
            }
        };
        questions.iter().all(suits)
    }

    /// It may have one, at least.
    fn has_target(&self, pool: Id) -> bool {
        let Expr::Pool { source, ref steps, .. } = self.tree[pool].expr else { return true };
        steps.iter().any(|step| matches!(step, Modifier::Target(_)))
            || matches!(source, Source::Held(_))
            || matches!(source, Source::Term(term) if !matches!(self.cx.ir[term].ty, Type::Pool(_, Scored::No)))
    }
}
