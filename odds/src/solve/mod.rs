//! Works out the odds of a [tree](crate::tree).
//!
//! Given a value for each local that a node reads, its children are independent, so the odds of an
//! operator follow from those of its operands. A [`block`] goes through the values of its
//! locals, and mixes the results by their chances. For `let @a = d2; @a * @a + 2d2`:
//!
//! ```text
//! block     with @a = 1, the product is 1; with @a = 2, it is 4      1:1/2  4:1/2
//! 2d2       outside the block, so it is worked out once              2:1/4  3:1/2  4:1/4
//! +         every pair of the two      3:1/8  4:1/4  5:1/8  6:1/8  7:1/4  8:1/8
//! ```
//!
//! Every value is one word. A pool, or several numbers together, is [interned](crate::intern).

mod block;
mod certain;
mod chain;
mod parts;
mod pools;

use std::rc::Rc;

use dicevm_compiler::ir::{Arg, Binary, Fault, Keys, Local, Word};
use dicevm_compiler::recurse;
use foldhash::HashMap;
use smallvec::SmallVec;

use self::chain::Graph;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::intern::Interner;
use crate::table::{Row, Table};
use crate::tree::{Expr, Id, Node, Tree};
use crate::{Refusal, Weight};

/// Once the remembered results take this much, they are all forgotten.
const MAX_MEMO: Memory = Memory::words(16 << 20);

/// The chances are those of a whole trial, and so add up to `kept`.
pub(crate) struct Solution<W> {
    /// One for each result of the root.
    pub results: Vec<Dist<Word, W>>,
    /// The chance that no `given` throws a trial away.
    pub kept: W,
}

pub(crate) fn solve<W: Weight>(cx: &mut Context<'_>, tree: &Tree) -> Result<Solution<W>> {
    let mut solver = Solver::<W>::new(tree);
    cx.spend(Steps(solver.values.len() / 256))?;
    let root = &tree[tree.root];
    let Expr::Block(block) = &root.expr else { return Err(Refusal::Invalid) };
    if let (&[only], true) = (&root.children[..], block.targets.is_empty()) {
        // Most rolls are one expression, which needs no cases.
        let odds = solver.odds(cx, only)?;
        return Ok(Solution { results: vec![Rc::unwrap_or_clone(odds)], kept: W::one() });
    }
    let cases = solver.cases(cx, root, block)?;
    let results = root.children[block.targets.len()..].iter();
    let results = results.map(|&result| solver.mix_cases(cx, &cases, result));
    let results = results.collect::<Result<Vec<_>>>()?;
    drop(solver);
    Ok(Solution {
        results: results.into_iter().map(Rc::unwrap_or_clone).collect(),
        kept: cases.table.mass(),
    })
}

type Shared<W> = Rc<Dist<Word, W>>;

struct Solver<'a, W> {
    tree: &'a Tree,
    /// The value that each local is taken to have.
    values: Vec<Word>,
    /// The odds of a node, for some values of its free locals.
    memo: HashMap<(Id, SmallVec<[Word; 3]>), Shared<W>>,
    memo_size: Memory,
    interner: Interner,
    /// What is known of each loop that is not being run.
    graphs: HashMap<Id, Graph<W>>,
    graphs_size: Memory,
    /// The one outcome of a stage that rolls nothing.
    no_roll: Shared<W>,
    /// The nodes without chance that have been evaluated and not yet paid for.
    unpaid_nodes: usize,
}

impl<'a, W: Weight> Solver<'a, W> {
    fn new(tree: &'a Tree) -> Self {
        let mut values = vec![0; tree.locals as usize];
        tree.inputs.iter().for_each(|(local, &word)| values[local.0 as usize] = word);
        Self {
            tree,
            values,
            memo: HashMap::default(),
            memo_size: Memory::default(),
            interner: Interner::default(),
            graphs: HashMap::default(),
            graphs_size: Memory::default(),
            no_roll: Rc::new(Dist::certain(0)),
            unpaid_nodes: 0,
        }
    }

    #[inline]
    fn get(&self, local: Local) -> Word {
        self.values[local.0 as usize]
    }

    #[inline]
    fn set(&mut self, local: Local, word: Word) {
        self.values[local.0 as usize] = word;
    }

    #[inline]
    fn row(&self, columns: &[Local]) -> Row {
        columns.iter().map(|&local| self.get(local)).collect()
    }

    #[inline]
    fn set_row(&mut self, columns: &[Local], row: &[Word]) {
        columns.iter().zip(row).for_each(|(&local, &word)| self.set(local, word));
    }

    fn word(&self, arg: Arg) -> Word {
        match arg {
            Arg::Integer(word) | Arg::Real(word) => word,
            Arg::Local(local) => self.get(local),
        }
    }

    /// The odds of a node that is likely to be asked for again with the same values.
    fn remembered(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Shared<W>> {
        let node = &self.tree[id];
        cx.spend(Steps(1 + node.free.len() / 4))?;
        let key = (id, node.free.iter().map(|&local| self.get(local)).collect());
        if let Some(known) = self.memo.get(&key) {
            return Ok(known.clone());
        }
        let dist = self.odds(cx, id)?;
        let table = (Memory::WORD + dist.weight_memory()) * dist.len();
        self.memo_size = self.memo_size + Memory::words(20 + node.free.len()) + table;
        if self.memo_size > MAX_MEMO {
            (self.memo_size, self.memo) = Default::default();
        }
        self.memo.insert(key, dist.clone());
        Ok(dist)
    }

    /// A child that depends on less than its parent will be asked for again.
    fn child(&mut self, cx: &mut Context<'_>, node: &Node, at: usize) -> Result<Shared<W>> {
        let id = node.children[at];
        let dist = match self.tree[id].is_random && self.tree[id].free.len() < node.free.len() {
            true => self.remembered(cx, id)?,
            false => self.odds(cx, id)?,
        };
        cx.span = node.span;
        Ok(dist)
    }

    fn odds(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Shared<W>> {
        cx.spend(Steps(4))?;
        if !self.tree[id].is_random {
            return Ok(Rc::new(self.value(cx, id)?.map_or(Dist::failing(1.0), Dist::certain)));
        }
        recurse(|| self.random_odds(cx, id))
    }

    fn random_odds(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Shared<W>> {
        let node = &self.tree[id];
        cx.span = node.span;
        match &node.expr {
            Expr::Unary(op) => {
                self.child(cx, node, 0)?.apply(cx, |word| op.apply(word)).map(Rc::new)
            }
            Expr::Binary(op) => self.binary(cx, node, *op).map(Rc::new),
            Expr::Turns => {
                let (first, last) = (self.child(cx, node, 0)?, self.child(cx, node, 1)?);
                let limits = cx.ir.limits;
                first
                    .pairwise(cx, &last, |first, last| Ok(limits.check_turns(first, last)? as Word))
                    .map(Rc::new)
            }
            Expr::Switch { rows, has_integer_key } => self.switch(cx, node, rows, *has_integer_key),
            Expr::Block(block) => {
                let cases = self.cases(cx, node, block)?;
                self.mix_cases(cx, &cases, node.children[block.targets.len()])
            }
            Expr::Loop(repetition) => {
                self.run_loop(cx, id, repetition, &[], &Table::certain(&[])).map(Rc::new)
            }
            Expr::Ask(wanted) => self.ask(cx, node.children[0], wanted).map(Rc::new),
            Expr::AskViews { held, queries } => {
                self.ask_views(cx, node, *held, queries).map(Rc::new)
            }
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Tuple(_)
            | Expr::Pool { .. }
            | Expr::Across { .. } => Err(Refusal::Invalid),
        }
    }

    fn binary(&mut self, cx: &mut Context<'_>, node: &Node, op: Binary) -> Result<Dist<Word, W>> {
        let is_certain = |&at: &usize| !self.tree[node.children[at]].is_random;
        let Some(certain) = (0..2).find(is_certain) else {
            let (left, right) = (self.child(cx, node, 0)?, self.child(cx, node, 1)?);
            return left.combine(cx, op, &right);
        };
        let Some(word) = self.value(cx, node.children[certain])? else {
            return Ok(Dist::failing(1.0));
        };
        let apply =
            |other| if certain == 0 { op.apply(word, other) } else { op.apply(other, word) };
        self.child(cx, node, 1 - certain)?.apply(cx, apply)
    }

    fn switch(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        rows: &[Keys],
        has_integer_key: bool,
    ) -> Result<Shared<W>> {
        let arm_of = |key| Ok(1 + row_of(rows, key, has_integer_key)? as Word);
        let keys = self.child(cx, node, 0)?;
        cx.spend(Steps(keys.len()) * rows.len() / 32)?;
        let arms = keys.apply(cx, arm_of)?;
        if let (&[(arm, _)], false) = (&arms.items[..], self.tree[node.children[0]].is_random) {
            return self.child(cx, node, arm as usize);
        }
        let mut mixture = Mixture::new();
        mixture.failed = arms.failed;
        for (arm, chance) in &arms.items {
            let result = self.child(cx, node, *arm as usize)?;
            mixture.add_all(cx, &result, chance)?;
        }
        Ok(Rc::new(mixture.finish()))
    }
}

/// The first row that a key chooses.
fn row_of(rows: &[Keys], key: Word, is_integer: bool) -> Result<usize, Fault> {
    let is_chosen = |keys: &Keys| match *keys {
        Keys::Passing(test) => test.band().contains(key),
        Keys::Between(low, high) => (low..=high).contains(&key),
        Keys::Any => true,
    };
    rows.iter().position(is_chosen).ok_or(Fault::NoMatch { key: is_integer.then_some(key) })
}
