//! Builds a tree from the IR. A body is built before its bindings, so that each binding knows
//! what is wanted of it.

mod bindings;
mod flow;
mod pools;
mod push_down;
mod views;

use dicevm_compiler::ir::{
    self, Action, Arg, Compare, Item, Keys, Kind, Link, Local, NodeId, NodeKind, Query, Shelf,
    Test, Type, Word,
};
use dicevm_compiler::{Span, recurse};
use foldhash::HashMap;

use self::bindings::Pending;
use super::schedule::schedule;
use super::{Block, Expr, Id, Locals, Scope, Selection, Target, Tree, Wanted};
use crate::Refusal;
use crate::context::{Context, Result};

/// The rows of a condition, for its two arms.
const TRUE_OR_FALSE: [Keys; 2] =
    [Keys::Passing(Test { compare: Compare::NotEqual, against: 0 }), Keys::Any];

impl Tree {
    /// A tree with a result for each value of a selection.
    pub fn of_values<'a>(
        cx: &mut Context<'a>,
        scope: &Scope<'a>,
        selection: &Selection<'a>,
    ) -> Result<Self> {
        let (ir, mut builder) = (cx.ir, Builder::new(cx, scope));
        let mut results = Vec::new();
        let mut held = HashMap::default();
        let last_given =
            selection.items.iter().rfind(|&&at| matches!(ir.items[at], Item::Given { .. }));
        let outputs = selection.items.iter().filter(|&&at| matches!(ir.items[at], Item::Output(_)));
        for (&node, item) in selection.values.iter().zip(outputs.map(Some).chain([None])) {
            let mut value = builder.value(node)?;
            // An output above a `given` can also fail in the trials that are thrown away.
            if let Some(item) = item.filter(|&item| Some(item) < last_given)
                && builder.tree[value].may_fail
            {
                let local = builder.tree.new_local();
                held.insert(*item, (Locals::from_elem(local, 1), value));
                value = builder.load(local, ir[node].span)?;
            }
            results.push(value);
        }
        builder.finish(selection, &results, held)
    }

    /// A tree that runs a selection only for its faults. An output is safe if it can only overflow.
    /// Its result is whether a `while` of the top level stopped at its cap.
    pub fn of_faults<'a>(
        cx: &mut Context<'a>,
        scope: &Scope<'a>,
        selection: &Selection<'a>,
        with_safe_outputs: bool,
    ) -> Result<Self> {
        let (ir, mut builder) = (cx.ir, Builder::new(cx, scope));
        let (mut held, mut has_output) = (HashMap::default(), false);
        for &at in &selection.items {
            if let Item::Output(output) = &ir.items[at] {
                has_output = true;
                let value = builder.value(output.value)?;
                if with_safe_outputs || builder.tree[value].may_fail {
                    held.insert(at, (Locals::new(), value));
                }
            }
        }
        // The value of an inner node is no item, so it runs before the result.
        if let (&[node], false) = (&selection.values[..], has_output) {
            let value = builder.value(node)?;
            let never = builder.constant(0, ir[node].span)?;
            let result = builder.bind(Locals::new(), value, never)?;
            return builder.finish(selection, &[result], held);
        }
        let result = builder.any_cap(selection)?;
        builder.finish(selection, &[result], held)
    }
}

struct Builder<'b, 'a> {
    cx: &'b mut Context<'a>,
    scope: &'b Scope<'a>,
    tree: Tree,
    /// What has been asked of each shelf that is not yet bound, and the local for the answer.
    asked: HashMap<Shelf, Vec<(Wanted, Local)>>,
    /// The shelf of each local that is to hold the entries of one.
    listed: HashMap<Local, Shelf>,
    /// Loops that have to tell whether they were capped, and the local for that.
    cap_flags: Vec<(&'a ir::Loop, Local)>,
}

impl<'b, 'a> Builder<'b, 'a> {
    fn new(cx: &'b mut Context<'a>, scope: &'b Scope<'a>) -> Self {
        let tree = Tree { locals: cx.ir.locals, ..Tree::default() };
        Self {
            cx,
            scope,
            tree,
            asked: HashMap::default(),
            listed: HashMap::default(),
            cap_flags: Vec::new(),
        }
    }

    /// Puts the statements before some results. `held` has the outputs that run where they stand.
    fn finish(
        mut self,
        selection: &Selection<'a>,
        results: &[Id],
        mut held: HashMap<usize, (Locals, Id)>,
    ) -> Result<Tree> {
        let ir = self.cx.ir;
        let root = self.add(Expr::Block(Block::default()), results, self.cx.span)?;
        self.bind_all(
            selection.bindings.iter().map(|&binding| Pending::Ir(binding)).collect(),
            root,
        )?;
        for &at in selection.items.iter().rev() {
            match &ir.items[at] {
                Item::Bind(binding, _) => _ = self.bind_all(vec![Pending::Ir(binding)], root)?,
                Item::Given { condition, span, .. } => {
                    self.tree.first_given = Some(*span);
                    let condition = self.value(*condition)?;
                    self.prepend(Target::Given, condition, root)?;
                }
                Item::Output(_) => {
                    if let Some((locals, value)) = held.remove(&at) {
                        self.prepend(Target::Bind(locals), value, root)?;
                    }
                }
            }
        }
        // It reads something that nothing binds, such as a parameter of a `def`.
        if !self.tree[root].free.is_empty() {
            return Err(Refusal::Invalid);
        }
        self.tree.root = root;
        schedule(self.cx, &mut self.tree)?;
        Ok(self.tree)
    }

    /// Adds a node that reads no local itself.
    fn add(&mut self, expr: Expr, children: &[Id], span: Span) -> Result<Id> {
        self.tree.add(self.cx, expr, children, Locals::new(), span)
    }

    /// Adds a node that has some arguments.
    fn add_with_args(
        &mut self,
        expr: Expr,
        children: &[Id],
        args: impl IntoIterator<Item = Arg>,
        span: Span,
    ) -> Result<Id> {
        let local = |arg| if let Arg::Local(local) = arg { Some(local) } else { None };
        let locals = args.into_iter().filter_map(local);
        let reads = locals.filter(|&local| self.input(local).is_none()).collect();
        self.tree.add(self.cx, expr, children, reads, span)
    }

    fn constant(&mut self, word: Word, span: Span) -> Result<Id> {
        self.add(Expr::Constant(word), &[], span)
    }

    /// The value of a local that holds an input, which the tree then knows too.
    fn input(&mut self, local: Local) -> Option<Word> {
        let word = self.cx.input(*self.scope.inputs.get(&local)?);
        self.tree.inputs.insert(local, word);
        Some(word)
    }

    fn load(&mut self, local: Local, span: Span) -> Result<Id> {
        match self.input(local) {
            Some(word) => self.constant(word, span),
            None => self.add_with_args(Expr::Load(local), &[], [Arg::Local(local)], span),
        }
    }

    /// A node that reads some locals, so that no binding of them can be pushed into it.
    fn tuple(&mut self, locals: Locals, span: Span) -> Result<Id> {
        self.add_with_args(
            Expr::Tuple(locals.clone()),
            &[],
            locals.into_iter().map(Arg::Local),
            span,
        )
    }

    /// The word that a step with these locals as its target would take apart.
    fn load_all(&mut self, locals: Locals, span: Span) -> Result<Id> {
        if let [only] = locals[..] { self.load(only, span) } else { self.tuple(locals, span) }
    }

    /// A number, a pool's total or a list's first entry.
    fn value(&mut self, id: NodeId) -> Result<Id> {
        match self.cx.ir[id].ty {
            Type::List(_) => self.build(id, &Wanted::First),
            Type::Number(_) | Type::Pool(..) | Type::Unknown => {
                self.build(id, &Wanted::Queries(vec![Query::Total]))
            }
        }
    }

    /// `wanted` applies if the node is a pool.
    fn build(&mut self, id: NodeId, wanted: &Wanted) -> Result<Id> {
        let mut pending = Vec::new();
        let built = self.build_within(id, wanted, &mut pending)?;
        self.bind_all(pending, built)
    }

    /// As [`Self::build`], but leaves it to the caller to bind what has to run first.
    fn build_within(
        &mut self,
        id: NodeId,
        wanted: &Wanted,
        pending: &mut Vec<Pending<'a>>,
    ) -> Result<Id> {
        recurse(|| self.build_here(id, wanted, pending))
    }

    fn build_here(
        &mut self,
        id: NodeId,
        wanted: &Wanted,
        pending: &mut Vec<Pending<'a>>,
    ) -> Result<Id> {
        let ir::Node { ref kind, span, .. } = self.cx.ir[id];
        match *kind {
            NodeKind::Invalid => Err(Refusal::Invalid),
            NodeKind::Constant(word) => self.constant(word, span),
            NodeKind::Input(index) => self.constant(self.cx.input(index), span),
            NodeKind::Load(local) => self.load(local, span),
            NodeKind::Chain(first, ref links) => {
                let first = self.value(first)?;
                links.iter().try_fold(first, |left, link| self.link(left, link))
            }
            NodeKind::If { condition, then, otherwise } => {
                let condition = self.value(condition)?;
                let arms = [self.build(then, wanted)?, self.build(otherwise, wanted)?];
                self.choice(condition, arms, span)
            }
            NodeKind::Table { key, ref rows } => {
                let mut children = vec![self.load(key.local, span)?];
                for row in rows {
                    children.push(self.build(row.value, wanted)?);
                }
                let rows = rows.iter().map(|row| row.keys).collect();
                let has_integer_key = key.kind == Kind::Integer;
                self.add(Expr::Switch { rows, has_integer_key }, &children, span)
            }
            NodeKind::Block(ref bindings, body) => {
                pending.extend(bindings.iter().map(Pending::Ir));
                self.build_within(body, wanted, pending)
            }
            NodeKind::Query(pool, query) => {
                let query = query.try_map(|argument, _| self.argument(argument, pending))?;
                self.build_within(pool, &Wanted::Queries(vec![query]), pending)
            }
            NodeKind::Fetch(_)
            | NodeKind::Dice(_)
            | NodeKind::Deal(_)
            | NodeKind::Members(_)
            | NodeKind::Repeat { .. }
            | NodeKind::Modify(..)
            | NodeKind::Map { .. }
            | NodeKind::Filter(..)
            | NodeKind::Without(..)
            | NodeKind::Combine(_) => self.ask(id, wanted, pending),
        }
    }

    /// A number as an argument, which is bound first if it has to be computed.
    fn argument(&mut self, id: NodeId, pending: &mut Vec<Pending<'a>>) -> Result<Arg> {
        if let Some(arg) = self.cx.ir.as_arg(id) {
            return Ok(arg);
        }
        let local = self.tree.new_local();
        pending.push(Pending::Built(local, self.value(id)?));
        Ok(Arg::Local(local))
    }

    fn choice(&mut self, condition: Id, [then, otherwise]: [Id; 2], span: Span) -> Result<Id> {
        let expr = Expr::Switch { rows: TRUE_OR_FALSE.into(), has_integer_key: false };
        self.add(expr, &[condition, then, otherwise], span)
    }

    fn link(&mut self, left: Id, &Link { action, span }: &Link) -> Result<Id> {
        match action {
            Action::Unary(op) => self.add(Expr::Unary(op), &[left], span),
            Action::Binary(op, right) => {
                let right = self.value(right)?;
                self.add(Expr::Binary(op), &[left, right], span)
            }
            Action::And(right, _) => {
                let arms = [self.value(right)?, self.constant(0, span)?];
                self.choice(left, arms, span)
            }
            Action::Or(right, _) => {
                let arms = [self.constant(1, span)?, self.value(right)?];
                self.choice(left, arms, span)
            }
        }
    }
}
