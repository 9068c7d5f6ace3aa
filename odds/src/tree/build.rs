//! Builds a tree from the IR, a node at a time.

use dicevm_compiler::ir::*;
use dicevm_compiler::{Span, recurse};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Expr, Id, Node, Source, Statements, Tree, Var, Wanted};
use crate::Refusal;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};

const NODE_STEPS: Steps = Steps(24);

/// What a node and its turn in the solver take.
const NODE_MEMORY: Memory = Memory::words(40);

pub(super) struct Builder<'a, 'c> {
    cx: &'a mut Context<'c>,
    statements: &'a Statements<'a>,
    pub tree: Tree,
    /// Locals of blocks that hold the total of a shelf.
    totals: HashMap<Local, Shelf>,
    selected: HashMap<Shelf, Source>,
    /// The locals in use: those of the IR, and then one for each computed argument of a query.
    locals: u32,
}

impl<'a, 'c> Builder<'a, 'c> {
    pub fn new(cx: &'a mut Context<'c>, statements: &'a Statements<'a>) -> Self {
        let (totals, selected) = Default::default();
        let locals = cx.ir.locals;
        Self { cx, statements, tree: Tree::default(), totals, selected, locals }
    }

    /// Notes what a body has to know of its bindings, which are built after it.
    pub fn declare(&mut self, bindings: &[&Binding]) -> Result<()> {
        for binding in bindings {
            match **binding {
                Binding::Number(..) => {}
                Binding::Pool { shelf, total, .. } => {
                    self.totals.extend(total.map(|total| (total, shelf)))
                }
                Binding::SelectAcross { ref pools, .. } => {
                    let places = pools
                        .iter()
                        .enumerate()
                        .map(|(at, &(shelf, _))| (shelf, Source::Selected(pools[0].0, at)));
                    self.selected.extend(places);
                }
            }
        }
        self.cx.spend(Steps(bindings.len()))
    }

    pub fn add(
        &mut self,
        expr: Expr,
        children: &[Id],
        own: impl IntoIterator<Item = Var>,
        span: Span,
    ) -> Result<Id> {
        let own: SmallVec<_> = own.into_iter().collect();
        let varies = |at: usize| !matches!(self.tree.nodes[children[at]].expr, Expr::Constant(1..));
        let risky = children.iter().any(|&child| self.tree.nodes[child].risky)
            || match expr {
                Expr::Unary(op) => {
                    matches!(op, Unary::ToWhole | Unary::Sqrt | Unary::Exp | Unary::Log)
                }
                Expr::Binary(op) => {
                    matches!(op, Binary::Power | Binary::PowerReal) || (op.divides() && varies(1))
                }
                Expr::Ask { source: Source::Repeat { .. }, .. } => varies(0),
                Expr::Constant(_)
                | Expr::Load(_)
                | Expr::If
                | Expr::Let(_)
                | Expr::Ask { .. }
                | Expr::Across { .. } => false,
            };
        self.tree.nodes.push(Node {
            expr,
            children: children.into(),
            span,
            own,
            free: SmallVec::new(),
            risky,
        });
        let id = self.tree.nodes.len() - 1;
        self.cx.spend(NODE_STEPS)?;
        self.cx.check_memory(NODE_MEMORY * id)?;
        self.refresh(id)?;
        Ok(id)
    }

    fn refresh(&mut self, id: Id) -> Result<()> {
        let node = &self.tree.nodes[id];
        let mut free = node.own.clone();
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
            NodeKind::Constant(word) => return self.add(Expr::Constant(word), &[], [], span),
            NodeKind::Input(index) => {
                return self.add(Expr::Constant(self.cx.input(index)), &[], [], span);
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
                return self.add(Expr::If, &children, [], span);
            }
            NodeKind::Block(ref bindings, body) => {
                let bindings: Vec<_> = bindings.iter().collect();
                self.declare(&bindings)?;
                let body = self.build(body, steps, wanted)?;
                return self.bind_all(&bindings, body, true);
            }
            NodeKind::Query(pool, query) => {
                let (query, arguments) = self.cx.ir.bind_arguments(query, || {
                    self.locals += 1;
                    Local(self.locals - 1)
                });
                let answer = self.build(pool, &[], Wanted::query(query))?;
                return self.bind_all(&arguments.iter().collect::<Vec<_>>(), answer, true);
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
            NodeKind::Fetch(shelf) => {
                (self.selected.get(&shelf).copied().unwrap_or(Source::Shelf(shelf)), Vec::new())
            }
        };
        self.ask(source, &children, steps, wanted, span)
    }

    /// The value of a local that holds an input, which the tree then knows too.
    fn input(&mut self, local: Local) -> Option<Word> {
        let word = self.cx.input(*self.statements.inputs.get(&local)?);
        self.tree.inputs.insert(local, word);
        Some(word)
    }

    fn shelf_of(&self, total: Local) -> Option<Shelf> {
        self.totals.get(&total).or_else(|| self.statements.totals.get(&total)).copied()
    }

    fn load(&mut self, local: Local, span: Span) -> Result<Id> {
        match (self.input(local), self.shelf_of(local)) {
            (Some(word), _) => self.add(Expr::Constant(word), &[], [], span),
            (_, Some(shelf)) => {
                self.ask(Source::Shelf(shelf), &[], &[], Wanted::query(Query::Total), span)
            }
            _ => self.add(Expr::Load(local), &[], [Var::Number(local)], span),
        }
    }

    fn link(&mut self, left: Id, link: &Link) -> Result<Id> {
        let (expr, children) = match link.action {
            Action::Unary(op) => (Expr::Unary(op), vec![left]),
            Action::Binary(op, right) => (Expr::Binary(op), vec![left, self.value(right)?]),
            Action::And(right, _) => (
                Expr::If,
                vec![left, self.value(right)?, self.add(Expr::Constant(0), &[], [], link.span)?],
            ),
            Action::Or(right, _) => (
                Expr::If,
                vec![left, self.add(Expr::Constant(1), &[], [], link.span)?, self.value(right)?],
            ),
        };
        self.add(expr, &children, [], link.span)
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
        let mut args = Vec::new();
        if let Wanted::Queries(queries) = &wanted {
            for query in queries {
                query.for_each_arg(|arg, _| args.push(arg));
            }
        }
        check_supported(source, steps, span)?;
        for step in steps {
            step.for_each_arg(|arg, _| args.push(arg));
        }
        let mut locals = self.computed(args.into_iter());
        let mut risky = !locals.is_empty();
        let mut own = Vec::new();
        let ir = self.cx.ir;
        match (source, &ir.nodes) {
            (Source::Shelf(shelf), _) => {
                own.push(Var::Pool(shelf));
                self.want(
                    shelf,
                    if steps.is_empty() && locals.is_empty() {
                        wanted.clone()
                    } else {
                        Wanted::Whole
                    },
                );
            }
            (Source::Selected(first, _), _) => own.push(Var::Across(first)),
            (Source::Dice(id), nodes) => {
                let NodeKind::Dice(term) = &nodes[id.0 as usize].kind else {
                    return Err(Refusal::Invalid);
                };
                let sides = if let Die::Numbered(sides) = term.die { Some(sides) } else { None };
                let mut args: Vec<_> = [term.count].into_iter().chain(sides).collect();
                for step in &term.steps {
                    step.modifier.for_each_arg(|arg, _| args.push(arg));
                }
                risky |= args.iter().any(|arg| arg.constant().is_none());
                locals.extend(self.computed(args.into_iter()));
            }
            _ => {}
        }
        own.extend(locals.iter().map(|&local| Var::Number(local)));
        let id =
            self.add(Expr::Ask { source, steps: steps.into(), wanted }, children, own, span)?;
        self.tree.nodes[id].risky |= risky;
        self.with_totals(id, &locals)
    }

    /// An argument may be the total of a shelf, which has no binding of its own until now.
    fn with_totals(&mut self, mut id: Id, locals: &[Local]) -> Result<Id> {
        for local in locals {
            if self.shelf_of(*local).is_some()
                && self.tree.nodes[id].free.contains(&Var::Number(*local))
            {
                let span = self.tree.nodes[id].span;
                let total = self.load(*local, span)?;
                id = self.add(Expr::Let(Var::Number(*local)), &[total, id], [], span)?;
            }
        }
        Ok(id)
    }

    fn want(&mut self, shelf: Shelf, wanted: Wanted) {
        self.tree.wanted.entry(shelf).or_insert(Wanted::NOTHING).include(wanted);
    }

    /// `strict`: a binding that may fail is kept even if nothing uses it.
    pub fn bind_all(&mut self, bindings: &[&Binding], mut body: Id, strict: bool) -> Result<Id> {
        for binding in bindings.iter().rev() {
            let var = Var::of(binding).ok_or(Refusal::Invalid)?;
            let used = self.tree.nodes[body].free.binary_search(&var).is_ok();
            if !used && !strict {
                continue;
            }
            // What an unused binding asks of other pools counts only if it is kept.
            let asked = (!used).then(|| self.tree.wanted.clone());
            self.cx.spend(Steps(asked.as_ref().map_or(0, |asked| asked.len())))?;
            let value = self.bound_value(binding)?;
            match asked {
                Some(asked) if !self.tree.nodes[value].risky => self.tree.wanted = asked,
                _ => body = self.sink(var, value, body)?,
            }
        }
        Ok(body)
    }

    /// Binds only the statements that are needed, without a look at the others.
    pub fn bind_needed(&mut self, mut body: Id) -> Result<Id> {
        while let Some(latest) = self.statements.latest_of(&self.tree.nodes[body].free) {
            body = self.bind_all(&[latest], body, false)?;
        }
        Ok(body)
    }

    fn bound_value(&mut self, binding: &Binding) -> Result<Id> {
        match *binding {
            Binding::Number(_, value) => self.value(value),
            Binding::Pool { shelf, value, .. } => {
                let wanted = self.tree.wanted.get(&shelf).cloned().unwrap_or(Wanted::NOTHING);
                self.build(value, &[], wanted)
            }
            Binding::SelectAcross { ref pools, ref rules, span } => {
                let shelves: Vec<_> = pools.iter().map(|&(shelf, _)| shelf).collect();
                shelves.iter().for_each(|&shelf| self.want(shelf, Wanted::Whole));
                let locals = self.computed(rules.iter().map(|rule| rule.count));
                let own: Vec<_> = shelves
                    .iter()
                    .map(|&shelf| Var::Pool(shelf))
                    .chain(locals.iter().map(|&local| Var::Number(local)))
                    .collect();
                let id =
                    self.add(Expr::Across { shelves, rules: rules.clone() }, &[], own, span)?;
                self.with_totals(id, &locals)
            }
        }
    }

    /// Puts a `let` around the smallest part of `body` that holds all its uses. It never goes into
    /// a repeat, which would roll it afresh, nor, if it may fail, into an arm that may not run.
    fn sink(&mut self, var: Var, value: Id, body: Id) -> Result<Id> {
        let (node, risky) = (&self.tree.nodes[body], self.tree.nodes[value].risky);
        let mut users = (0..node.children.len())
            .filter(|&at| self.tree.nodes[node.children[at]].free.binary_search(&var).is_ok());
        let only_user = users.next().filter(|_| users.next().is_none() && !node.own.contains(&var));
        let open = |&at: &usize| match node.expr {
            Expr::Ask { source: Source::Repeat { .. }, .. } => at == 0,
            Expr::If => at == 0 || !risky,
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Unary(_)
            | Expr::Binary(_)
            | Expr::Let(_)
            | Expr::Ask { .. }
            | Expr::Across { .. } => true,
        };
        let Some(at) = only_user.filter(open) else {
            return self.add(Expr::Let(var), &[value, body], [], self.tree.nodes[value].span);
        };
        let child = node.children[at];
        self.tree.nodes[body].children[at] = recurse(|| self.sink(var, value, child))?;
        self.tree.nodes[body].risky |= risky;
        self.refresh(body)?;
        Ok(body)
    }
}

/// Refuses the steps that the odds cannot run on a pool once it has been rolled.
fn check_supported(source: Source, steps: &[Modifier], span: Span) -> Result<()> {
    if steps.iter().any(Modifier::draws) {
        return Err(Refusal::Unsupported { what: "a redraw outside its term", span });
    }
    // A pool on a shelf is sorted and may have lost its dropped entries, and a keep can need both.
    let is_shelved = matches!(source, Source::Shelf(_) | Source::Selected(..));
    if is_shelved && steps.iter().any(|step| matches!(step, Modifier::Select(_))) {
        return Err(Refusal::Unsupported { what: "a keep or drop on a named pool", span });
    }
    Ok(())
}
