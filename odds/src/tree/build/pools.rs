//! Pools, and the questions that are put to them.

use dicevm_compiler::ir::{
    self, Arg, ArgRole, Binary, End, Kind, Local, Modifier, NodeId, NodeKind, Query, Select, Shelf,
    Test,
};
use dicevm_compiler::{Span, recurse};

use super::{Builder, Pending};
use crate::Refusal;
use crate::context::Result;
use crate::tree::reads::{args_of, args_of_steps};
use crate::tree::{Expr, Id, Source, Wanted};

impl<'a> Builder<'_, 'a> {
    pub(super) fn ask(
        &mut self,
        id: NodeId,
        wanted: &Wanted,
        pending: &mut Vec<Pending<'a>>,
    ) -> Result<Id> {
        let ir::Node { ref kind, span, .. } = self.cx.ir[id];
        // A question can move to where the pool is rolled only if it needs nothing from here.
        if let NodeKind::Fetch(shelf) = *kind
            && args_of_wanted(wanted).into_iter().all(|arg| self.is_constant(arg))
        {
            let each = match wanted {
                Wanted::Queries(all) => all.iter().map(|&one| Wanted::Queries(vec![one])).collect(),
                Wanted::First | Wanted::Kept | Wanted::Whole => vec![wanted.clone()],
            };
            let answers = each.into_iter().map(|one| self.answer_of(shelf, one)).collect();
            return self.load_all(answers, span);
        }
        let pool = self.pool(id, pending)?;
        if let Some(arithmetic) = self.as_arithmetic(pool, wanted)? {
            return Ok(arithmetic);
        }
        self.ask_built(pool, wanted.clone(), span)
    }

    /// A sum, a count or an extreme of a group whose members read names, as operators on one member
    /// at a time. Each name can then be dropped as soon as its member has been taken in.
    fn as_arithmetic(&mut self, pool: Id, wanted: &Wanted) -> Result<Option<Id>> {
        let node = &self.tree[pool];
        let (Expr::Pool { source: Source::Members, steps, real }, Wanted::Queries(queries)) =
            (&node.expr, wanted)
        else {
            return Ok(None);
        };
        let add = if *real { Binary::AddReal } else { Binary::Add };
        let extreme = |end| if end == End::Highest { Binary::Max } else { Binary::Min };
        let (op, test) = match (&steps[..], &queries[..]) {
            _ if node.free.len() < 2 => return Ok(None),
            ([], [Query::Total | Query::Sum]) => (add, None),
            ([], &[Query::CountWhere(test)]) => (Binary::Add, Some(test)),
            ([], &[Query::Best(end, Arg::Integer(1))])
            | (
                &[Modifier::Select(Select { keep: true, end, count: Arg::Integer(1), .. })],
                [Query::Total],
            ) => (extreme(end), None),
            _ => return Ok(None),
        };
        let (span, mut so_far) = (node.span, None);
        for mut member in node.children.clone() {
            if let Some(Test { compare, against }) = test {
                let against = match against {
                    Arg::Integer(word) | Arg::Real(word) => self.constant(word, span)?,
                    Arg::Local(local) => self.load(local, span)?,
                };
                member =
                    self.add(Expr::Binary(Binary::Compare(compare)), &[member, against], span)?;
            }
            so_far =
                Some(so_far.map_or(Ok(member), |left| {
                    self.add(Expr::Binary(op), &[left, member], span)
                })?);
        }
        Ok(so_far)
    }

    pub(super) fn ask_built(&mut self, pool: Id, wanted: Wanted, span: Span) -> Result<Id> {
        let (args, mut may_fail) = (args_of_wanted(&wanted), false);
        for_each_arg(&wanted, |arg, role| {
            may_fail |=
                arg.constant().is_none() && !matches!(role, ArgRole::Threshold | ArgRole::Rank);
        });
        let id = self.add_with_args(Expr::Ask(wanted), &[pool], args, span)?;
        self.tree.nodes[id].may_fail |= may_fail;
        Ok(id)
    }

    fn is_constant(&mut self, arg: Arg) -> bool {
        !matches!(arg, Arg::Local(local) if self.input(local).is_none())
    }

    /// Adds a node whose arguments may be out of range, unless they are written as numbers.
    pub(super) fn add_checked(
        &mut self,
        expr: Expr,
        children: &[Id],
        args: Vec<Arg>,
        span: Span,
    ) -> Result<Id> {
        let may_fail = args.iter().any(|arg| arg.constant().is_none());
        let id = self.add_with_args(expr, children, args, span)?;
        self.tree.nodes[id].may_fail |= may_fail;
        Ok(id)
    }

    /// The local that will hold one answer about a shelf.
    pub(super) fn answer_of(&mut self, shelf: Shelf, wanted: Wanted) -> Local {
        let asked = self.asked.entry(shelf).or_default();
        if let Some(&(_, local)) = asked.iter().find(|(other, _)| *other == wanted) {
            return local;
        }
        let local = self.tree.new_local();
        self.listed.extend((wanted == Wanted::Kept).then_some((local, shelf)));
        asked.push((wanted, local));
        local
    }

    /// The pool that a local holds.
    pub(super) fn held(&mut self, local: Local, real: bool, span: Span) -> Result<Id> {
        let expr = Expr::Pool { source: Source::Held(local), steps: Vec::new(), real };
        self.add_with_args(expr, &[], [Arg::Local(local)], span)
    }

    fn pool(&mut self, id: NodeId, pending: &mut Vec<Pending<'a>>) -> Result<Id> {
        recurse(|| self.pool_here(id, pending))
    }

    fn pool_here(&mut self, id: NodeId, pending: &mut Vec<Pending<'a>>) -> Result<Id> {
        let ir::Node { ref kind, span, ty, .. } = self.cx.ir[id];
        let real = ty.kind() == Kind::Real;
        let (source, children, args) = match *kind {
            NodeKind::Dice(_) => (Source::Term(id), Vec::new(), args_of(kind)),
            NodeKind::Deal(_) => (Source::Deal(id), Vec::new(), args_of(kind)),
            NodeKind::Members(ref members) => {
                let members = members.iter().map(|&member| self.value(member));
                (Source::Members, members.collect::<Result<_>>()?, Vec::new())
            }
            NodeKind::Repeat { count, body } => {
                let count = self.argument(count, pending)?;
                (Source::Repeat(count), vec![self.value(body)?], vec![count])
            }
            NodeKind::Map { pool, entry, body } => {
                (Source::Map(entry), vec![self.pool(pool, pending)?, self.value(body)?], Vec::new())
            }
            NodeKind::Filter(pool, Test { compare, against }) => {
                let (pool, against) = (self.pool(pool, pending)?, self.argument(against, pending)?);
                let source = Source::Filter(Test { compare, against });
                let expr = Expr::Pool { source, steps: Vec::new(), real };
                return self.add_with_args(expr, &[pool], [against], span);
            }
            NodeKind::Without(pool, others) => {
                let parts = vec![self.pool(pool, pending)?, self.pool(others, pending)?];
                (Source::Without, parts, Vec::new())
            }
            NodeKind::Combine(ref parts) => {
                let parts = parts.iter().map(|&part| self.pool(part, pending));
                (Source::Combine, parts.collect::<Result<_>>()?, Vec::new())
            }
            NodeKind::Fetch(shelf) => {
                let local = self.answer_of(shelf, Wanted::Kept);
                return self.held(local, real, span);
            }
            NodeKind::Modify(pool, ref steps) => {
                let pool = self.pool(pool, pending)?;
                return self.modified(pool, steps, span);
            }
            NodeKind::Block(ref bindings, body) => {
                pending.extend(bindings.iter().map(Pending::Ir));
                return self.pool(body, pending);
            }
            // Only one arm runs, so the pool that it gives is rolled first.
            NodeKind::If { .. } | NodeKind::Table { .. } => {
                let local = self.tree.new_local();
                pending.push(Pending::Built(local, self.build(id, &Wanted::Kept)?));
                return self.held(local, real, span);
            }
            NodeKind::Invalid
            | NodeKind::Constant(_)
            | NodeKind::Input(_)
            | NodeKind::Load(_)
            | NodeKind::Chain(..)
            | NodeKind::Query(..) => return Err(Refusal::Invalid),
        };
        self.add_checked(Expr::Pool { source, steps: Vec::new(), real }, &children, args, span)
    }

    /// A pool with some more steps.
    fn modified(&mut self, pool: Id, more: &[ir::Step], span: Span) -> Result<Id> {
        let node = &self.tree[pool];
        let Expr::Pool { source, ref steps, real } = node.expr else {
            return Err(Refusal::Invalid);
        };
        let modifiers = more.iter().map(|step| step.modifier);
        let steps: Vec<_> = steps.iter().copied().chain(modifiers).collect();
        check_supported(source, &steps, node.span)?;
        let (children, reads, may_fail) =
            (node.children.clone(), node.reads.clone(), node.may_fail);
        let expr = Expr::Pool { source, steps, real };
        let id = self.add_checked(expr, &children, args_of_steps(more), span)?;
        let node = &mut self.tree.nodes[id];
        node.reads.extend(reads);
        node.may_fail |= may_fail;
        self.tree.update(self.cx, id)?;
        Ok(id)
    }
}

fn for_each_arg(wanted: &Wanted, mut visit: impl FnMut(Arg, ArgRole)) {
    if let Wanted::Queries(queries) = wanted {
        queries.iter().for_each(|query| query.for_each_arg(&mut visit));
    }
}

fn args_of_wanted(wanted: &Wanted) -> Vec<Arg> {
    let mut args = Vec::new();
    for_each_arg(wanted, |arg, _| args.push(arg));
    args
}

/// Refuses the steps that the odds cannot run on a pool once it has been rolled.
fn check_supported(source: Source, steps: &[Modifier], span: Span) -> Result<()> {
    let refuse = |what| Err(Refusal::Unsupported { what, span });
    if steps.iter().any(Modifier::draws) {
        return refuse("a redraw outside its term");
    }
    // A pool that is held is sorted and has lost its dropped entries, and a keep can need both.
    let is_fresh = matches!(source, Source::Term(_) | Source::Members | Source::Repeat(_));
    if !is_fresh && steps.iter().any(|step| matches!(step, Modifier::Select(_))) {
        return refuse("a keep or drop on a named pool");
    }
    Ok(())
}
