//! Builds a tree from the IR, a node at a time.

use dicevm_compiler::ir::*;
use dicevm_compiler::{Span, recurse};
use smallvec::{SmallVec, smallvec};

use super::scope::{Aliases, Scope, args_of};
use super::unsupported::{check_binding, refuse};
use super::{Expr, Id, Node, Source, Tree, Var, Wanted};
use crate::Refusal;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};

const NODE_STEPS: Steps = Steps(24);

/// What a node and its turn in the solver take.
const NODE_MEMORY: Memory = Memory::words(40);

pub(super) struct Builder<'a, 'c, 's> {
    cx: &'a mut Context<'c>,
    scope: &'a Scope<'s>,
    tree: Tree,
    /// Those of blocks. The scope has those of statements.
    aliases: Aliases,
    /// The locals in use: those of the IR, and then one for each computed argument of a query.
    locals: u32,
}

impl<'a, 'c, 's> Builder<'a, 'c, 's> {
    pub fn new(cx: &'a mut Context<'c>, scope: &'a Scope<'s>) -> Self {
        let locals = cx.ir.locals;
        Self { cx, scope, tree: Tree::default(), aliases: Aliases::default(), locals }
    }

    /// Refuses a root that reads something which nothing binds, as a parameter of a `def` does.
    pub fn finish(self, root: Id) -> Result<Tree> {
        if !self.free_vars(root).is_empty() {
            return Err(Refusal::Invalid);
        }
        Ok(Tree { root, ..self.tree })
    }

    pub fn free_vars(&self, id: Id) -> &[Var] {
        &self.tree.nodes[id].free
    }

    /// Notes what a body has to know of its bindings, which are built after it.
    pub fn declare<'b>(&mut self, bindings: impl Iterator<Item = &'b Binding>) -> Result<()> {
        for binding in bindings {
            self.cx.spend(Steps(1))?;
            check_binding(binding)?;
            self.aliases.add(binding);
        }
        Ok(())
    }

    /// Adds a node that reads no variable itself.
    pub fn add(&mut self, expr: Expr, children: &[Id], span: Span) -> Result<Id> {
        self.add_reader(expr, children, SmallVec::new(), span)
    }

    fn add_reader(
        &mut self,
        expr: Expr,
        children: &[Id],
        reads: SmallVec<[Var; 2]>,
        span: Span,
    ) -> Result<Id> {
        let id = self.tree.nodes.len();
        self.cx.spend(NODE_STEPS)?;
        self.cx.check_memory(NODE_MEMORY * id)?;
        let may_fail = self.may_fail_itself(&expr, children)
            || children.iter().any(|&child| self.tree.nodes[child].may_fail);
        let (children, free) = (children.into(), SmallVec::new());
        self.tree.nodes.push(Node { expr, children, span, reads, free, may_fail });
        self.update_free_vars(id)?;
        Ok(id)
    }

    fn may_fail_itself(&self, expr: &Expr, children: &[Id]) -> bool {
        let is_positive =
            |at: usize| matches!(self.tree.nodes[children[at]].expr, Expr::Constant(1..));
        match *expr {
            Expr::Unary(op) => matches!(op, Unary::ToWhole | Unary::Sqrt | Unary::Exp | Unary::Log),
            Expr::Binary(op) => {
                matches!(op, Binary::Power | Binary::PowerReal) || (op.divides() && !is_positive(1))
            }
            Expr::Ask { source: Source::Repeat { .. }, .. } => !is_positive(0),
            Expr::Fail(_) => true,
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Both
            | Expr::If
            | Expr::Let(_)
            | Expr::Ask { .. }
            | Expr::Across { .. } => false,
        }
    }

    fn update_free_vars(&mut self, id: Id) -> Result<()> {
        let node = &self.tree.nodes[id];
        let mut free = node.reads.clone();
        free.extend(
            node.children.iter().flat_map(|&child| self.tree.nodes[child].free.iter().copied()),
        );
        free.retain(|var| !matches!(node.expr, Expr::Let(bound) if bound == *var));
        free.sort();
        free.dedup();
        self.cx.spend(Steps(8 + free.len()))?;
        self.tree.nodes[id].free = free;
        Ok(())
    }

    /// A number, a pool's total or a list's first entry.
    pub fn value(&mut self, id: NodeId) -> Result<Id> {
        match self.cx.ir[id].ty {
            Type::List(_) => self.build(id, &[], Wanted::First),
            Type::Number(_) | Type::Pool(..) | Type::Unknown => {
                self.build(id, &[], Wanted::query(Query::Total))
            }
        }
    }

    /// `steps` and `wanted` apply if the node is a pool.
    fn build(&mut self, id: NodeId, steps: &[Modifier], wanted: Wanted) -> Result<Id> {
        recurse(|| self.build_here(id, steps, wanted))
    }

    fn build_here(&mut self, id: NodeId, steps: &[Modifier], wanted: Wanted) -> Result<Id> {
        let node = &self.cx.ir[id];
        let (span, real) = (node.span, node.ty.kind() == Kind::Real);
        let (source, children) = match node.kind {
            NodeKind::Invalid => return Err(Refusal::Invalid),
            NodeKind::Constant(word) => return self.add(Expr::Constant(word), &[], span),
            NodeKind::Input(index) => {
                return self.add(Expr::Constant(self.cx.input(index)), &[], span);
            }
            NodeKind::Load(local) => return self.load(local, span),
            NodeKind::Chain(first, ref links) => {
                let first = self.value(first)?;
                return links.iter().try_fold(first, |left, link| self.link(left, link));
            }
            NodeKind::If { condition, then, otherwise } => {
                let children = [
                    self.value(condition)?,
                    self.build(then, steps, wanted.clone())?,
                    self.build(otherwise, steps, wanted)?,
                ];
                return self.add(Expr::If, &children, span);
            }
            NodeKind::Block(ref bindings, body) => {
                self.declare(bindings.iter())?;
                let body = self.build(body, steps, wanted)?;
                return self.bind_all(bindings.iter(), body);
            }
            NodeKind::Table { key, ref rows } => {
                let mut rest = self.add(Expr::Fail(Fault::NoMatch { key: None }), &[], span)?;
                for row in rows.iter().rev() {
                    let value = self.build(row.value, steps, wanted.clone())?;
                    rest = match self.row_test(key.local, row)? {
                        Some(test) => self.add(Expr::If, &[test, value, rest], span)?,
                        None => value,
                    };
                }
                return Ok(rest);
            }
            NodeKind::Map { .. } => return refuse("`map`", span),
            NodeKind::Filter(..) => return refuse("`filter`", span),
            NodeKind::Without(..) => return refuse("`without`", span),
            NodeKind::Combine(_) => return refuse("`pool`", span),
            NodeKind::Deal(_) => return refuse("`deal`", span),
            NodeKind::Query(pool, query) => {
                let (query, arguments) = self.cx.ir.bind_arguments(query, || {
                    self.locals += 1;
                    Local(self.locals - 1)
                });
                let answer = self.build(pool, &[], Wanted::query(query))?;
                return self.bind_all(arguments.iter(), answer);
            }
            NodeKind::Modify(pool, ref own) => {
                let steps: Vec<_> =
                    own.iter().map(|step| step.modifier).chain(steps.iter().copied()).collect();
                return self.build(pool, &steps, wanted);
            }
            NodeKind::Dice(_) => (Source::Dice(id), Vec::new()),
            NodeKind::Members(ref members) => (
                Source::Members { real },
                members.iter().map(|&member| self.value(member)).collect::<Result<_>>()?,
            ),
            NodeKind::Repeat { count, body } => {
                (Source::Repeat { real }, vec![self.value(count)?, self.value(body)?])
            }
            NodeKind::Fetch(shelf) => (self.source_of(shelf), Vec::new()),
        };
        self.ask(source, &children, steps, wanted, span)
    }

    /// Whether the key chooses a row, unless any key does.
    fn row_test(&mut self, key: Local, row: &Row) -> Result<Option<Id>> {
        let mut compare = |compare, word| {
            let sides = [self.load(key, row.span)?, self.add(Expr::Constant(word), &[], row.span)?];
            self.add(Expr::Binary(Binary::Compare(compare)), &sides, row.span)
        };
        match row.keys {
            Keys::Passing(test) => compare(test.compare, test.against).map(Some),
            Keys::Between(low, high) => {
                let ends = [compare(Compare::AtLeast, low)?, compare(Compare::AtMost, high)?];
                self.add(Expr::Binary(Binary::Min), &ends, row.span).map(Some)
            }
            Keys::Any => Ok(None),
        }
    }

    /// The value of a local that holds an input, which the tree then knows too.
    fn input(&mut self, local: Local) -> Option<Word> {
        let word = self.cx.input(*self.scope.inputs.get(&local)?);
        self.tree.inputs.insert(local, word);
        Some(word)
    }

    fn source_of(&self, shelf: Shelf) -> Source {
        let selected =
            self.aliases.selected.get(&shelf).or(self.scope.aliases.selected.get(&shelf));
        selected.copied().unwrap_or(Source::Shelf(shelf))
    }

    /// The shelf whose total a local holds.
    fn shelf_of(&self, total: Local) -> Option<Shelf> {
        self.aliases.totals.get(&total).or_else(|| self.scope.aliases.totals.get(&total)).copied()
    }

    fn load(&mut self, local: Local, span: Span) -> Result<Id> {
        if let Some(word) = self.input(local) {
            self.add(Expr::Constant(word), &[], span)
        } else if let Some(shelf) = self.shelf_of(local) {
            self.ask(Source::Shelf(shelf), &[], &[], Wanted::query(Query::Total), span)
        } else {
            self.add_reader(Expr::Load(local), &[], smallvec![Var::Number(local)], span)
        }
    }

    fn link(&mut self, left: Id, link: &Link) -> Result<Id> {
        let (expr, children) = match link.action {
            Action::Unary(op) => (Expr::Unary(op), vec![left]),
            Action::Binary(op, right) => (Expr::Binary(op), vec![left, self.value(right)?]),
            Action::And(right, _) => (
                Expr::If,
                vec![left, self.value(right)?, self.add(Expr::Constant(0), &[], link.span)?],
            ),
            Action::Or(right, _) => (
                Expr::If,
                vec![left, self.add(Expr::Constant(1), &[], link.span)?, self.value(right)?],
            ),
        };
        self.add(expr, &children, link.span)
    }

    /// The locals among some arguments, inputs apart.
    fn computed(&mut self, args: impl Iterator<Item = Arg>) -> Vec<Local> {
        let local = |arg| if let Arg::Local(local) = arg { Some(local) } else { None };
        args.filter_map(local).filter(|local| self.input(*local).is_none()).collect()
    }

    fn ask(
        &mut self,
        source: Source,
        children: &[Id],
        steps: &[Modifier],
        wanted: Wanted,
        span: Span,
    ) -> Result<Id> {
        check_supported(source, steps, span)?;
        let mut args = Vec::new();
        if let Wanted::Queries(queries) = &wanted {
            for query in queries {
                query.for_each_arg(|arg, _| args.push(arg));
            }
        }
        for step in steps {
            step.for_each_arg(|arg, _| args.push(arg));
        }
        let mut locals = self.computed(args.into_iter());
        // An argument that is not a constant may be out of range.
        let mut may_fail = !locals.is_empty();
        let mut reads = SmallVec::new();
        match source {
            Source::Shelf(shelf) => {
                reads.push(Var::Pool(shelf));
                // A query can move to where the pool is rolled only if it needs nothing from here.
                let can_move = steps.is_empty() && locals.is_empty();
                self.want(shelf, if can_move { wanted.clone() } else { Wanted::Whole });
            }
            Source::Selected(first, _) => reads.push(Var::Across(first)),
            Source::Dice(id) => {
                let NodeKind::Dice(term) = &self.cx.ir[id].kind else {
                    return Err(Refusal::Invalid);
                };
                let args = args_of(term);
                may_fail |= args.iter().any(|arg| arg.constant().is_none());
                locals.extend(self.computed(args.into_iter()));
            }
            Source::Members { .. } | Source::Repeat { .. } => {}
        }
        reads.extend(locals.iter().map(|&local| Var::Number(local)));
        let expr = Expr::Ask { source, steps: steps.into(), wanted };
        let id = self.add_reader(expr, children, reads, span)?;
        self.tree.nodes[id].may_fail |= may_fail;
        self.bind_totals(id, &locals)
    }

    /// Binds those of a node's arguments that are the total of a shelf, since a tree has no other
    /// `let` for them.
    fn bind_totals(&mut self, mut id: Id, locals: &[Local]) -> Result<Id> {
        for &local in locals {
            let (var, node) = (Var::Number(local), &self.tree.nodes[id]);
            if self.shelf_of(local).is_some() && node.depends_on(var) {
                let span = node.span;
                let total = self.load(local, span)?;
                id = self.add(Expr::Let(var), &[total, id], span)?;
            }
        }
        Ok(id)
    }

    fn want(&mut self, shelf: Shelf, wanted: Wanted) {
        self.tree.wanted.entry(shelf).or_insert(Wanted::NOTHING).include(wanted);
    }

    /// Binds those that the body uses, and those that may fail though it does not.
    pub fn bind_all<'b>(
        &mut self,
        bindings: impl DoubleEndedIterator<Item = &'b Binding>,
        mut body: Id,
    ) -> Result<Id> {
        for binding in bindings.rev() {
            let var = Var::of(binding).ok_or(Refusal::Invalid)?;
            if self.tree.nodes[body].depends_on(var) {
                body = self.bind_if_used(binding, body)?;
                continue;
            }
            // What an unused binding wants of other pools counts only if it is kept.
            self.cx.spend(Steps(self.tree.wanted.len()))?;
            let wanted_without_it = self.tree.wanted.clone();
            let value = self.bound_value(binding)?;
            if self.tree.nodes[value].may_fail {
                body = self.push_down(var, value, body)?;
            } else {
                self.tree.wanted = wanted_without_it;
            }
        }
        Ok(body)
    }

    pub fn bind_if_used(&mut self, binding: &Binding, body: Id) -> Result<Id> {
        let var = Var::of(binding).ok_or(Refusal::Invalid)?;
        if !self.tree.nodes[body].depends_on(var) {
            return Ok(body);
        }
        let value = self.bound_value(binding)?;
        self.push_down(var, value, body)
    }

    /// Every reader of a shelf has been built by now, so all that is wanted of it is known.
    fn bound_value(&mut self, binding: &Binding) -> Result<Id> {
        match *binding {
            Binding::Number(_, value) => self.value(value),
            Binding::Pool { shelf, value, .. } => {
                let wanted = self.tree.wanted.get(&shelf).cloned().unwrap_or(Wanted::NOTHING);
                self.build(value, &[], wanted)
            }
            Binding::SelectAcross { ref pools, ref rules, span } => {
                let shelves: Vec<_> = pools.iter().map(|&(shelf, _)| shelf).collect();
                let mut reads = SmallVec::new();
                for &shelf in &shelves {
                    self.want(shelf, Wanted::Whole);
                    reads.push(Var::Pool(shelf));
                }
                let locals = self.computed(rules.iter().map(|rule| rule.count));
                reads.extend(locals.iter().map(|&local| Var::Number(local)));
                let expr = Expr::Across { shelves, rules: rules.clone() };
                let id = self.add_reader(expr, &[], reads, span)?;
                self.bind_totals(id, &locals)
            }
            Binding::Loop(_) | Binding::Branch(_) => Err(Refusal::Invalid),
        }
    }

    /// Puts a `let` around the smallest part of `body` that holds all its uses.
    fn push_down(&mut self, var: Var, value: Id, body: Id) -> Result<Id> {
        let (may_fail, span) = (self.tree.nodes[value].may_fail, self.tree.nodes[value].span);
        let Some(at) = self.child_to_enter(body, var, may_fail) else {
            return self.add(Expr::Let(var), &[value, body], span);
        };
        let child = self.tree.nodes[body].children[at];
        self.tree.nodes[body].children[at] = recurse(|| self.push_down(var, value, child))?;
        self.tree.nodes[body].may_fail |= may_fail;
        self.update_free_vars(body)?;
        Ok(body)
    }

    /// The place of the only child that uses a variable, if its `let` may move in there.
    fn child_to_enter(&self, id: Id, var: Var, may_fail: bool) -> Option<usize> {
        let node = &self.tree.nodes[id];
        let uses_it = |&at: &usize| self.tree.nodes[node.children[at]].depends_on(var);
        let mut users = (0..node.children.len()).filter(uses_it);
        let at = users.next()?;
        if users.next().is_some() || node.reads.contains(&var) {
            return None;
        }
        let may_enter = match node.expr {
            // The body of a repeat would roll it afresh each time.
            Expr::Ask { source: Source::Repeat { .. }, .. } => at == 0,
            // An arm that does not run would hide its fault.
            Expr::If => at == 0 || !may_fail,
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Fail(_)
            | Expr::Unary(_)
            | Expr::Binary(_)
            | Expr::Both
            | Expr::Let(_)
            | Expr::Ask { .. }
            | Expr::Across { .. } => true,
        };
        may_enter.then_some(at)
    }
}

/// Refuses the steps that the odds cannot run on a pool once it has been rolled.
fn check_supported(source: Source, steps: &[Modifier], span: Span) -> Result<()> {
    if steps.iter().any(Modifier::draws) {
        return refuse("a redraw outside its term", span);
    }
    // A pool on a shelf is sorted and may have lost its dropped entries, and a keep can need both.
    let is_shelved = matches!(source, Source::Shelf(_) | Source::Selected(..));
    if is_shelved && steps.iter().any(|step| matches!(step, Modifier::Select(_))) {
        return refuse("a keep or drop on a named pool", span);
    }
    Ok(())
}
