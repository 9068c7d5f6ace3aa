//! Finds the bindings that a node of the IR reads.
//!
//! It relies only on each local and shelf being bound once. So it also serves a node that no
//! statement reaches, such as one in a `def` that is never used, or next to an error.

use std::cell::OnceCell;

use dicevm_compiler::ir::{
    Action, Arg, Binding, Die, Ir, Item, Local, NodeId, NodeKind, Path, Shelf, Term,
};
use dicevm_compiler::{Span, recurse};
use foldhash::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::unsupported::check_binding;
use super::{Source, Var};
use crate::budget::Steps;
use crate::context::{Context, Result};

/// Locals and shelves that stand for something else.
#[derive(Debug, Default)]
pub(super) struct Aliases {
    /// Locals that hold the total of a shelf.
    pub totals: HashMap<Local, Shelf>,
    /// Shelves that are read after a keep across them.
    pub selected: HashMap<Shelf, Source>,
}

impl Aliases {
    pub fn add(&mut self, binding: &Binding) {
        match *binding {
            Binding::Number(..) | Binding::Pool { total: None, .. } => {}
            Binding::Loop(_) | Binding::Branch(_) => {}
            Binding::Pool { shelf, total: Some(total), .. } => {
                self.totals.insert(total, shelf);
            }
            Binding::SelectAcross { ref pools, .. } => {
                for (at, &(shelf, _)) in pools.iter().enumerate() {
                    self.selected.insert(shelf, Source::Selected(pools[0].0, at));
                }
            }
        }
    }
}

/// An index of what a program binds. All its trees share one.
#[derive(Debug, Default)]
pub(crate) struct Scope<'a> {
    /// What is bound outside any block, in order.
    pub(super) statements: Vec<&'a Binding>,
    /// Where each variable is among the statements.
    places: HashMap<Var, usize>,
    pub(super) aliases: Aliases,
    /// Locals that hold an input, and its index.
    pub(super) inputs: HashMap<Local, u32>,
    /// The first `given`.
    pub(super) given: Option<Span>,
    /// What is bound in any block. It takes a pass over the whole IR, and few nodes need it.
    in_blocks: OnceCell<HashMap<Var, &'a Binding>>,
}

impl<'a> Scope<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        let mut scope = Self::default();
        for item in &ir.items {
            if let Item::Given { span, .. } = *item {
                scope.given.get_or_insert(span);
            }
            let Item::Bind(binding, _) = item else { continue };
            let vars = Var::of(binding).map_or_else(|| vars_set_by(binding), |var| smallvec![var]);
            scope.places.extend(vars.into_iter().map(|var| (var, scope.statements.len())));
            scope.statements.push(binding);
            scope.aliases.add(binding);
            if let Binding::Number(local, value) = *binding
                && let NodeKind::Input(index) = ir[value].kind
            {
                scope.inputs.insert(local, index);
            }
        }
        scope
    }

    /// The last statement that binds one of these variables. None of the others can depend on it.
    pub(super) fn latest_statement(&self, vars: &[Var]) -> Option<&'a Binding> {
        let place = vars.iter().filter_map(|var| self.places.get(var)).max()?;
        Some(self.statements[*place])
    }

    /// The bindings that a node needs from the blocks around it, each after those that it reads.
    pub(super) fn needed_from_blocks(
        &self,
        cx: &mut Context<'a>,
        node: NodeId,
    ) -> Result<Vec<&'a Binding>> {
        let mut search = Search { cx, scope: self, bound: HashSet::default(), needed: Vec::new() };
        search.node(node)?;
        Ok(search.needed)
    }

    fn is_from_statement(&self, var: Var) -> bool {
        self.places.contains_key(&var)
            || matches!(var, Var::Number(local) if self.aliases.totals.contains_key(&local))
    }

    fn block_binding(&self, ir: &'a Ir, var: Var) -> Option<&'a Binding> {
        let index = self.in_blocks.get_or_init(|| {
            let mut index = HashMap::default();
            let mut pending: Vec<_> = self.statements.iter().flat_map(|one| inner(one)).collect();
            for node in &ir.nodes {
                if let NodeKind::Block(bindings, _) = &node.kind {
                    pending.extend(bindings);
                }
            }
            while let Some(binding) = pending.pop() {
                index.extend(vars_set_by(binding).into_iter().map(|var| (var, binding)));
                pending.extend(inner(binding));
            }
            index
        });
        index.get(&var).copied()
    }
}

/// A keep across shelves is found by any of them.
fn vars_set_by(binding: &Binding) -> SmallVec<[Var; 2]> {
    match *binding {
        Binding::Number(local, _) => smallvec![Var::Number(local)],
        Binding::Pool { shelf, total: None, .. } => smallvec![Var::Pool(shelf)],
        Binding::Pool { shelf, total: Some(total), .. } => {
            smallvec![Var::Pool(shelf), Var::Number(total)]
        }
        Binding::SelectAcross { ref pools, .. } => {
            pools.iter().map(|&(shelf, _)| Var::Across(shelf)).collect()
        }
        Binding::Loop(ref repetition) => {
            repetition.carried.iter().map(|var| Var::Number(var.local)).collect()
        }
        Binding::Branch(ref branch) => {
            branch.merged.iter().map(|var| Var::Number(var.local)).collect()
        }
    }
}

/// The actions directly inside a loop or a branch.
fn inner(binding: &Binding) -> impl Iterator<Item = &Binding> {
    let paths: Vec<&Path> = match binding {
        Binding::Loop(repetition) => vec![&repetition.body],
        Binding::Branch(branch) => branch.paths().collect(),
        Binding::Number(..) | Binding::Pool { .. } | Binding::SelectAcross { .. } => Vec::new(),
    };
    paths.into_iter().flat_map(|path| &path.bindings)
}

/// The count, the sides and the arguments of the modifiers.
pub(super) fn args_of(term: &Term) -> Vec<Arg> {
    let mut args = vec![term.count];
    if let Die::Numbered(sides) = term.die {
        args.push(sides);
    }
    for step in &term.steps {
        step.modifier.for_each_arg(|arg, _| args.push(arg));
    }
    args
}

/// A walk down from a node, and on through each binding that it reads and does not contain.
struct Search<'s, 'a> {
    cx: &'s mut Context<'a>,
    scope: &'s Scope<'a>,
    /// The variables whose bindings have been met.
    bound: HashSet<Var>,
    needed: Vec<&'a Binding>,
}

impl Search<'_, '_> {
    fn node(&mut self, id: NodeId) -> Result<()> {
        self.cx.spend(Steps(1))?;
        recurse(|| self.node_here(id))
    }

    fn nodes(&mut self, ids: &[NodeId]) -> Result<()> {
        ids.iter().try_for_each(|&id| self.node(id))
    }

    fn node_here(&mut self, id: NodeId) -> Result<()> {
        let ir = self.cx.ir;
        match ir[id].kind {
            NodeKind::Invalid | NodeKind::Constant(_) | NodeKind::Input(_) => Ok(()),
            NodeKind::Load(local) => self.read(Var::Number(local)),
            NodeKind::Fetch(shelf) => self.read(Var::Pool(shelf)),
            NodeKind::Chain(first, ref links) => {
                self.node(first)?;
                links.iter().try_for_each(|link| match link.action {
                    Action::Unary(_) => Ok(()),
                    Action::Binary(_, right) | Action::And(right, _) | Action::Or(right, _) => {
                        self.node(right)
                    }
                })
            }
            NodeKind::If { condition, then, otherwise } => {
                self.nodes(&[condition, then, otherwise])
            }
            NodeKind::Table { key, ref rows } => {
                self.read(Var::Number(key.local))?;
                rows.iter().try_for_each(|row| self.node(row.value))
            }
            // These are refused when the tree is built.
            NodeKind::Map { .. }
            | NodeKind::Filter(..)
            | NodeKind::Without(..)
            | NodeKind::Combine(_)
            | NodeKind::Deal(_) => Ok(()),
            NodeKind::Block(ref bindings, body) => {
                bindings.iter().try_for_each(|binding| self.binding(binding))?;
                self.node(body)
            }
            NodeKind::Query(pool, query) => {
                let mut children = vec![pool];
                query.for_each_arg(|argument, _| children.push(argument));
                self.nodes(&children)
            }
            NodeKind::Dice(ref term) => self.args(args_of(term)),
            NodeKind::Members(ref members) => self.nodes(members),
            NodeKind::Repeat { count, body } => self.nodes(&[count, body]),
            NodeKind::Modify(pool, ref steps) => {
                let mut args = Vec::new();
                for step in steps {
                    step.modifier.for_each_arg(|arg, _| args.push(arg));
                }
                self.node(pool)?;
                self.args(args)
            }
        }
    }

    fn args(&mut self, args: impl IntoIterator<Item = Arg>) -> Result<()> {
        args.into_iter().try_for_each(|arg| match arg {
            Arg::Integer(_) | Arg::Real(_) => Ok(()),
            Arg::Local(local) => self.read(Var::Number(local)),
        })
    }

    fn binding(&mut self, binding: &Binding) -> Result<()> {
        self.bound.extend(vars_set_by(binding));
        match *binding {
            Binding::Number(_, value) | Binding::Pool { value, .. } => self.node(value),
            Binding::SelectAcross { ref pools, ref rules, .. } => {
                pools.iter().try_for_each(|&(shelf, _)| self.read(Var::Pool(shelf)))?;
                self.args(rules.iter().map(|rule| rule.count))
            }
            Binding::Loop(_) | Binding::Branch(_) => check_binding(binding),
        }
    }

    fn read(&mut self, var: Var) -> Result<()> {
        if self.bound.contains(&var) || self.scope.is_from_statement(var) {
            return Ok(());
        }
        let Some(binding) = self.scope.block_binding(self.cx.ir, var) else { return Ok(()) };
        self.binding(binding)?;
        self.needed.push(binding);
        match *binding {
            // A pool is read as it stands after any keep across it.
            Binding::Pool { shelf, .. } => self.read(Var::Across(shelf)),
            Binding::Number(..)
            | Binding::SelectAcross { .. }
            | Binding::Loop(_)
            | Binding::Branch(_) => Ok(()),
        }
    }
}
