//! What a part of the IR reads.

use dicevm_compiler::ir::{
    Action, Arg, Binding, Die, Ir, Local, NodeId, NodeKind, Path, Shelf, Step, Turns,
};
use dicevm_compiler::recurse;
use smallvec::{SmallVec, smallvec};

/// A local or a shelf of the IR.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Number(Local),
    Pool(Shelf),
}

/// A keep across shelves sets none: it changes pools that are already bound.
pub(super) fn slots_set_by(binding: &Binding) -> SmallVec<[Slot; 2]> {
    match binding {
        Binding::Number(local, _) => smallvec![Slot::Number(*local)],
        Binding::Pool { shelf, total, .. } => {
            total.map(Slot::Number).into_iter().chain([Slot::Pool(*shelf)]).collect()
        }
        Binding::SelectAcross { .. } => SmallVec::new(),
        Binding::Loop(repetition) => {
            repetition.carried.iter().map(|var| Slot::Number(var.local)).collect()
        }
        Binding::Branch(branch) => {
            branch.merged.iter().map(|var| Slot::Number(var.local)).collect()
        }
    }
}

/// The arguments of a term or a `deal`.
pub(super) fn args_of(kind: &NodeKind) -> Vec<Arg> {
    let (count, die, steps) = if let NodeKind::Dice(term) = kind {
        (term.count, &term.die, &term.steps[..])
    } else if let NodeKind::Deal(deal) = kind {
        (deal.count, &deal.die, &[][..])
    } else {
        return Vec::new();
    };
    let mut args = args_of_steps(steps);
    args.push(count);
    if let Die::Numbered(sides) = *die {
        args.push(sides);
    }
    args
}

pub(super) fn args_of_steps(steps: &[Step]) -> Vec<Arg> {
    let mut args = Vec::new();
    for step in steps {
        step.modifier.for_each_arg(|arg, _| args.push(arg));
    }
    args
}

/// All that some nodes and bindings hold, at any depth.
pub(super) struct Reads<'a> {
    ir: &'a Ir,
    /// Once for each time that it is read.
    pub slots: Vec<Slot>,
    pub bindings: Vec<&'a Binding>,
    /// How many nodes and bindings have been visited.
    pub size: usize,
}

impl<'a> Reads<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, slots: Vec::new(), bindings: Vec::new(), size: 0 }
    }

    pub fn node(&mut self, id: NodeId) {
        self.size += 1;
        recurse(|| self.node_here(id));
    }

    fn nodes(&mut self, ids: &[NodeId]) {
        ids.iter().for_each(|&id| self.node(id));
    }

    fn node_here(&mut self, id: NodeId) {
        match self.ir[id].kind {
            NodeKind::Invalid | NodeKind::Constant(_) | NodeKind::Input(_) => {}
            NodeKind::Load(local) => self.slots.push(Slot::Number(local)),
            NodeKind::Fetch(shelf) => self.slots.push(Slot::Pool(shelf)),
            NodeKind::Chain(first, ref links) => {
                self.node(first);
                links.iter().for_each(|link| match link.action {
                    Action::Unary(_) => {}
                    Action::Binary(_, right) | Action::And(right, _) | Action::Or(right, _) => {
                        self.node(right)
                    }
                });
            }
            NodeKind::If { condition, then, otherwise } => {
                self.nodes(&[condition, then, otherwise])
            }
            NodeKind::Table { key, ref rows } => {
                self.locals(&[key.local]);
                rows.iter().for_each(|row| self.node(row.value));
            }
            NodeKind::Block(ref bindings, body) => {
                bindings.iter().for_each(|binding| self.binding(binding));
                self.node(body);
            }
            NodeKind::Query(pool, query) => {
                self.node(pool);
                query.for_each_arg(|argument, _| self.node(argument));
            }
            ref drawn @ (NodeKind::Dice(_) | NodeKind::Deal(_)) => self.args(args_of(drawn)),
            NodeKind::Members(ref parts) | NodeKind::Combine(ref parts) => self.nodes(parts),
            NodeKind::Repeat { count, body } => self.nodes(&[count, body]),
            NodeKind::Map { pool, body, .. } => self.nodes(&[pool, body]),
            NodeKind::Filter(pool, test) => self.nodes(&[pool, test.against]),
            NodeKind::Without(pool, others) => self.nodes(&[pool, others]),
            NodeKind::Modify(pool, ref steps) => {
                self.node(pool);
                self.args(args_of_steps(steps));
            }
        }
    }

    pub fn binding(&mut self, binding: &'a Binding) {
        self.size += 1;
        self.bindings.push(binding);
        match binding {
            Binding::Number(_, value) | Binding::Pool { value, .. } => self.node(*value),
            Binding::SelectAcross { pools, rules, .. } => {
                self.slots.extend(pools.iter().map(|&(shelf, _)| Slot::Pool(shelf)));
                self.args(rules.iter().map(|rule| rule.count));
            }
            Binding::Loop(repetition) => {
                self.locals(&repetition.initial);
                match repetition.turns {
                    Turns::While { condition, .. } => self.node(condition),
                    Turns::For { first, last, .. } => self.nodes(&[first, last]),
                }
                self.path(&repetition.body);
            }
            Binding::Branch(branch) => {
                branch.arms.iter().for_each(|arm| self.node(arm.condition));
                branch.paths().for_each(|path| self.path(path));
            }
        }
    }

    pub fn path(&mut self, path: &'a Path) {
        recurse(|| path.bindings.iter().for_each(|binding| self.binding(binding)));
        self.locals(&path.results);
    }

    fn locals(&mut self, locals: &[Local]) {
        self.slots.extend(locals.iter().copied().map(Slot::Number));
    }

    fn args(&mut self, args: impl IntoIterator<Item = Arg>) {
        for arg in args {
            if let Arg::Local(local) = arg {
                self.slots.push(Slot::Number(local));
            }
        }
    }
}
