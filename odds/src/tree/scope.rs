//! Finds the statements and the bindings that a value needs.
//!
//! It relies only on each local and shelf being bound once. So it also serves a node that no
//! statement reaches, such as one in a `def` that is never used, or next to an error.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use dicevm_compiler::ir::{Binding, Ir, Item, Local, NodeId, NodeKind};
use dicevm_compiler::{Span, recurse};
use foldhash::{HashMap, HashSet};

use super::counters::counters;
use super::reads::{Reads, Slot, slots_set_by};
use crate::Refusal;
use crate::budget::Steps;
use crate::context::{Context, Result};

/// An index of what a program binds. All its trees share one.
#[derive(Debug)]
pub(crate) struct Scope<'a> {
    ir: &'a Ir,
    /// The item that binds each slot of the top level.
    items: HashMap<Slot, usize>,
    /// Locals that hold an input, and its index.
    pub(super) inputs: HashMap<Local, u32>,
    /// The items that are a `given`.
    givens: Vec<usize>,
    /// What is bound in any block. It takes a pass over the whole IR, and few nodes need it.
    in_blocks: OnceCell<HashMap<Slot, Vec<&'a Binding>>>,
}

/// What one tree is built from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection<'a> {
    /// The items that run, by their indices. An output among them is one of the `values`.
    pub items: BTreeSet<usize>,
    /// What a node inside a statement needs from the blocks around it.
    pub(super) bindings: Vec<&'a Binding>,
    /// In the order of their items, if they are outputs.
    pub values: Vec<NodeId>,
    /// The items among them that hold a loop and give numbers.
    pub loops: BTreeSet<usize>,
    /// The counters of those loops that are read after them.
    pub counters: BTreeSet<Local>,
}

impl Selection<'_> {
    pub fn include(&mut self, other: &Self) {
        self.items.extend(&other.items);
        self.values.extend(&other.values);
        self.counters.extend(&other.counters);
    }
}

impl<'a> Scope<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        let (mut items, mut inputs, mut givens) =
            (HashMap::default(), HashMap::default(), Vec::new());
        for (at, item) in ir.items.iter().enumerate() {
            match item {
                Item::Bind(binding, _) => {
                    if let Binding::Number(local, value) = *binding
                        && let NodeKind::Input(index) = ir[value].kind
                    {
                        inputs.insert(local, index);
                    } else {
                        items.extend(slots_set_by(binding).into_iter().map(|slot| (slot, at)));
                    }
                }
                Item::Given { .. } => givens.push(at),
                Item::Output(_) => {}
            }
        }
        Self { ir, items, inputs, givens, in_blocks: OnceCell::new() }
    }

    pub fn whole_program(&self) -> Selection<'a> {
        let mut selection = Selection::default();
        selection.items.extend(0..self.ir.items.len());
        selection.values.extend(self.ir.outputs().map(|output| output.value));
        selection
    }

    /// Some items, every `given`, and all the items that those need.
    pub fn select(
        &self,
        cx: &mut Context<'_>,
        items: impl IntoIterator<Item = usize>,
    ) -> Result<Selection<'a>> {
        let mut unvisited: Vec<_> = items.into_iter().chain(self.givens.iter().copied()).collect();
        let (mut selection, mut read_later) = (Selection::default(), HashSet::default());
        while let Some(at) = unvisited.pop() {
            if !selection.items.insert(at) {
                continue;
            }
            let mut reads = Reads::new(self.ir);
            match &self.ir.items[at] {
                Item::Bind(binding, _) => reads.binding(binding),
                Item::Output(output) => reads.node(output.value),
                Item::Given { condition, .. } => reads.node(*condition),
            }
            cx.spend(Steps(4 + reads.size + reads.slots.len()))?;
            let is_pool = matches!(self.ir.items[at], Item::Bind(Binding::Pool { .. }, _));
            if !is_pool && reads.bindings.iter().any(|one| matches!(one, Binding::Loop(_))) {
                selection.loops.insert(at);
            }
            for slot in reads.slots {
                if let Some(&earlier) = self.items.get(&slot).filter(|&&item| item != at) {
                    unvisited.push(earlier);
                    read_later.insert(slot);
                }
            }
        }
        for &at in &selection.items {
            match &self.ir.items[at] {
                Item::Output(output) => selection.values.push(output.value),
                Item::Bind(Binding::Loop(repetition), _) => {
                    let carried = repetition.carried.iter().zip(counters(cx, repetition)?);
                    let own = carried.filter_map(|(var, counts)| counts.then_some(var.local));
                    let is_read = |local: &Local| read_later.contains(&Slot::Number(*local));
                    selection.counters.extend(own.filter(is_read));
                }
                Item::Bind(..) | Item::Given { .. } => {}
            }
        }
        Ok(selection)
    }

    /// What any node needs, as if it were always reached.
    ///
    /// It is refused if a loop, a branch or a `given` around it bears on it, since its odds then
    /// depend on where it stands among those.
    pub fn select_node(&self, cx: &mut Context<'_>, node: NodeId) -> Result<Selection<'a>> {
        let mut search =
            Search { cx, scope: self, met: HashSet::default(), found: Selection::default() };
        let mut reads = Reads::new(self.ir);
        reads.node(node);
        search.follow(reads)?;
        if let (Some(span), false) = (self.first_given(), search.found.items.is_empty()) {
            return Err(Refusal::Unsupported { what: "a part of a roll with `given`", span });
        }
        Ok(Selection { values: vec![node], ..search.found })
    }

    pub fn is_input(&self, item: usize) -> bool {
        matches!(&self.ir.items[item], Item::Bind(Binding::Number(local, _), _) if self.inputs.contains_key(local))
    }

    fn first_given(&self) -> Option<Span> {
        let Item::Given { span, .. } = self.ir.items[*self.givens.first()?] else { return None };
        Some(span)
    }

    /// The binding of a slot, and then any keep across it, since a pool is read as that leaves it.
    fn bindings_in_blocks(&self, slot: Slot) -> &[&'a Binding] {
        let index = self.in_blocks.get_or_init(|| {
            let mut pending: Vec<&Binding> = Vec::new();
            for item in &self.ir.items {
                if let Item::Bind(binding, _) = item {
                    pending.extend(actions_in(binding));
                }
            }
            for node in &self.ir.nodes {
                if let NodeKind::Block(bindings, _) = &node.kind {
                    pending.extend(bindings);
                }
            }
            let mut index = HashMap::<_, Vec<_>>::default();
            while let Some(binding) = pending.pop() {
                for slot in slots_set_by(binding) {
                    index.entry(slot).or_default().insert(0, binding);
                }
                if let Binding::SelectAcross { pools, .. } = binding {
                    for &(shelf, _) in pools {
                        index.entry(Slot::Pool(shelf)).or_default().push(binding);
                    }
                }
                pending.extend(actions_in(binding));
            }
            index
        });
        index.get(&slot).map_or(&[], Vec::as_slice)
    }
}

/// The actions directly inside a loop or a branch.
fn actions_in(binding: &Binding) -> impl Iterator<Item = &Binding> {
    let paths = match binding {
        Binding::Loop(repetition) => vec![&repetition.body],
        Binding::Branch(branch) => branch.paths().collect(),
        Binding::Number(..) | Binding::Pool { .. } | Binding::SelectAcross { .. } => Vec::new(),
    };
    paths.into_iter().flat_map(|path| &path.bindings)
}

/// A search from a node, through each binding that it reads and does not hold.
struct Search<'s, 'a, 'c> {
    cx: &'s mut Context<'c>,
    scope: &'s Scope<'a>,
    met: HashSet<Slot>,
    found: Selection<'a>,
}

impl<'a> Search<'_, 'a, '_> {
    fn follow(&mut self, reads: Reads<'a>) -> Result<()> {
        self.cx.spend(Steps(reads.size + reads.slots.len()))?;
        self.met.extend(reads.bindings.iter().flat_map(|binding| slots_set_by(binding)));
        reads.slots.into_iter().try_for_each(|slot| recurse(|| self.read(slot)))
    }

    fn read(&mut self, slot: Slot) -> Result<()> {
        let scope = self.scope;
        let is_input = matches!(slot, Slot::Number(local) if scope.inputs.contains_key(&local));
        if is_input || !self.met.insert(slot) {
            return Ok(());
        }
        if let Some(&at) = scope.items.get(&slot) {
            self.found.items.insert(at);
            let Item::Bind(binding, _) = &scope.ir.items[at] else { return Ok(()) };
            return self.enter(binding);
        }
        for &binding in scope.bindings_in_blocks(slot) {
            // A keep across pools is met once for each of them, and has to follow them all.
            if let Binding::SelectAcross { pools, .. } = binding
                && pools.iter().any(|&(shelf, _)| {
                    Slot::Pool(shelf) != slot && self.met.contains(&Slot::Pool(shelf))
                })
            {
                continue;
            }
            self.enter(binding)?;
            self.found.bindings.push(binding);
        }
        Ok(())
    }

    fn enter(&mut self, binding: &'a Binding) -> Result<()> {
        let what = "a part of a loop or of `if … do`";
        match binding {
            Binding::Loop(repetition) => Err(Refusal::Unsupported { what, span: repetition.span }),
            Binding::Branch(branch) => Err(Refusal::Unsupported { what, span: branch.span }),
            Binding::Number(..) | Binding::Pool { .. } | Binding::SelectAcross { .. } => {
                let mut reads = Reads::new(self.scope.ir);
                reads.binding(binding);
                self.follow(reads)
            }
        }
    }
}
