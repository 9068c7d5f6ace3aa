//! Works out the odds of a [tree](crate::tree), from its leaves up.
//!
//! Given a value for each `let` above a node, its children are independent, so the odds of an
//! operator follow from those of its operands. A `let` goes through its values one at a time, and
//! mixes the results by their chances. For `let @a = d2; @a * @a + 2d2`:
//!
//! ```text
//! let @a    with @a = 1, the product is 1; with @a = 2, it is 4      1:1/2  4:1/2
//! 2d2       outside the `let`, so it is worked out once              2:1/4  3:1/2  4:1/4
//! +         every pair of the two      3:1/8  4:1/4  5:1/8  6:1/8  7:1/4  8:1/8
//! ```
//!
//! Every value is one word. A pool, or several answers about one, is [interned](crate::intern).

use std::rc::Rc;

use dicevm_compiler::ir::{Arg, Fault, NodeId, NodeKind, Query, Select, Shelf, Word};
use dicevm_compiler::recurse;
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::intern::Interner;
use crate::pool::{self, Answer, AnswerOdds, Bag, Inquiry, Roll};
use crate::tree::{Expr, Id, Node, Source, Tree, Var, Wanted};
use crate::{Refusal, Weight};

/// Once the remembered results take this much, they are all forgotten.
const MAX_MEMO: Memory = Memory::words(16 << 20);

pub(crate) fn solve<W: Weight>(cx: &mut Context<'_>, tree: &Tree) -> Result<Dist<Word, W>> {
    let values = tree.inputs.iter().map(|(&local, &word)| (Var::Number(local), word)).collect();
    let mut solver = Solver {
        cx,
        tree,
        values,
        memo: HashMap::default(),
        memo_size: Memory::default(),
        interner: Interner::default(),
    };
    solver.eval(tree.root, 0).map(Rc::unwrap_or_clone)
}

type Shared<W> = Rc<Dist<Word, W>>;

struct Solver<'a, 'c, W> {
    cx: &'a mut Context<'c>,
    tree: &'a Tree,
    /// The value that each enclosing `let` is taken to have.
    values: HashMap<Var, Word>,
    /// The odds of a node, for some values of its free variables.
    memo: HashMap<(Id, SmallVec<[Word; 2]>), Shared<W>>,
    memo_size: Memory,
    interner: Interner,
}

impl<W: Weight> Solver<'_, '_, W> {
    /// `varying` is how many variables the caller depends on or is going through. A node that
    /// depends on fewer will be asked for again with the same values, so it is remembered.
    fn eval(&mut self, id: Id, varying: usize) -> Result<Shared<W>> {
        let node = &self.tree.nodes[id];
        self.cx.spend(Steps(3 + node.free.len()))?;
        if node.free.len() >= varying || matches!(node.expr, Expr::Constant(_) | Expr::Load(_)) {
            return recurse(|| self.compute(node)).map(Rc::new);
        }
        let key = (id, node.free.iter().map(|var| self.values[var]).collect());
        if let Some(known) = self.memo.get(&key) {
            return Ok(known.clone());
        }
        let dist = Rc::new(recurse(|| self.compute(node))?);
        let table = (Memory::WORD + dist.weight_memory()) * dist.len();
        self.memo_size = self.memo_size + Memory::words(16 + node.free.len()) + table;
        if self.memo_size > MAX_MEMO {
            (self.memo_size, self.memo) = Default::default();
        }
        self.memo.insert(key, dist.clone());
        Ok(dist)
    }

    fn child(&mut self, node: &Node, at: usize) -> Result<Shared<W>> {
        let dist = self.eval(node.children[at], node.free.len())?;
        self.cx.span = node.span;
        Ok(dist)
    }

    fn compute(&mut self, node: &Node) -> Result<Dist<Word, W>> {
        self.cx.span = node.span;
        match node.expr {
            Expr::Constant(word) => Ok(Dist::certain(word)),
            Expr::Load(local) => Ok(Dist::certain(self.values[&Var::Number(local)])),
            Expr::Fail(fault) => Dist::certain(0).apply(self.cx, |_| Err(fault)),
            Expr::Unary(op) => self.child(node, 0)?.apply(self.cx, |word| op.apply(word)),
            Expr::Binary(op) => {
                let (left, right) = (self.child(node, 0)?, self.child(node, 1)?);
                left.combine(self.cx, op, &right)
            }
            Expr::Both => {
                let (first, second) = (self.child(node, 0)?, self.child(node, 1)?);
                first.unless_failed(self.cx, &second)
            }
            Expr::If => {
                let condition = self.child(node, 0)?.map(|&word| Word::from(word != 0));
                self.mix(&condition, |this, holds| this.child(node, if holds == 1 { 1 } else { 2 }))
            }
            Expr::Let(var) => {
                let value = self.child(node, 0)?;
                self.mix(&value, |this, word| {
                    this.values.insert(var, word);
                    this.eval(node.children[1], node.free.len() + 1)
                })
            }
            Expr::Across { ref shelves, ref rules } => self.select_across(shelves, rules),
            Expr::Ask { source, ref steps, ref wanted } => {
                match Inquiry::new(steps, wanted, &self.cx.ir.limits, &|arg| self.word(arg)) {
                    Ok(inquiry) => self.ask(node, source, &inquiry, wanted),
                    Err(fault) => Ok(self.fail(fault)),
                }
            }
        }
    }

    /// Mixes the result for each case, by the chance of that case.
    fn mix(
        &mut self,
        cases: &Dist<Word, W>,
        mut result: impl FnMut(&mut Self, Word) -> Result<Shared<W>>,
    ) -> Result<Dist<Word, W>> {
        let mut mixture = Mixture::new();
        mixture.failed = cases.failed;
        for (case, chance) in &cases.items {
            let result = result(self, *case)?;
            mixture.add_all(self.cx, &result, chance)?;
        }
        Ok(mixture.finish())
    }

    /// The odds of something that is certain to fail.
    fn fail(&mut self, fault: Fault) -> Dist<Word, W> {
        self.cx.note_fault(fault);
        Dist::failing(1.0)
    }

    fn word(&self, arg: Arg) -> Word {
        match arg {
            Arg::Integer(word) | Arg::Real(word) => word,
            Arg::Local(local) => self.values[&Var::Number(local)],
        }
    }

    fn intern(&mut self, odds: AnswerOdds<W>) -> Result<Dist<Word, W>> {
        match odds {
            AnswerOdds::Number(numbers) => Ok(numbers),
            AnswerOdds::General(answers) => {
                self.cx.spend(answers.cost() * 4)?;
                self.interner.check_memory(self.cx)?;
                Ok(answers.map(|answer| self.interner.word(answer)))
            }
        }
    }

    fn ask(
        &mut self,
        node: &Node,
        source: Source,
        inquiry: &Inquiry,
        wanted: &Wanted,
    ) -> Result<Dist<Word, W>> {
        match source {
            Source::Dice(id) => self.ask_term(id, inquiry),
            Source::Members { real } => {
                let members = (0..node.children.len()).map(|at| self.child(node, at));
                let members = members.collect::<Result<Vec<_>>>()?;
                let parts: Vec<_> = members.iter().map(|member| (&**member, 1)).collect();
                self.ask_entries(&parts, real, inquiry)
            }
            Source::Repeat { real } => self.ask_repeat(node, real, inquiry),
            Source::Shelf(shelf) => {
                let held = self.values[&Var::Pool(shelf)];
                match (&self.tree.wanted[&shelf], wanted) {
                    (Wanted::Kept | Wanted::Whole, _) => self.ask_bag(held, inquiry),
                    (all, _) if all == wanted => Ok(Dist::certain(held)),
                    (Wanted::Queries(all), Wanted::Queries(some)) => self.pick(all, held, some),
                    // A binding that is kept only for its faults wants nothing of the pool.
                    (Wanted::First, _) => self.pick(&[], held, &[]),
                    (Wanted::Queries(_), Wanted::First | Wanted::Kept | Wanted::Whole) => {
                        Err(Refusal::Invalid)
                    }
                }
            }
            Source::Selected(first, at) => {
                let pools = self.interner.tuple(self.values[&Var::Across(first)])?;
                self.ask_bag(pools[at], inquiry)
            }
        }
    }

    fn ask_term(&mut self, id: NodeId, inquiry: &Inquiry) -> Result<Dist<Word, W>> {
        let ir = self.cx.ir;
        let NodeKind::Dice(term) = &ir[id].kind else { return Err(Refusal::Invalid) };
        self.cx.spend(Steps(term.steps.len() / 16))?;
        match Roll::new(term, &ir.limits, &|arg| self.word(arg)) {
            Ok(roll) => {
                let odds = roll.solve(self.cx, inquiry)?;
                self.intern(odds)
            }
            Err(fault) => Ok(self.fail(fault)),
        }
    }

    fn ask_bag(&mut self, word: Word, inquiry: &Inquiry) -> Result<Dist<Word, W>> {
        let bag = self.interner.bag(word)?.clone();
        if inquiry.wants_first() && bag.len() == 0 {
            return Ok(self.fail(Fault::EmptyList));
        }
        let odds = inquiry.of_bag(self.cx, bag)?;
        self.intern(odds)
    }

    /// The answers to `some` queries, out of the answers to `all` that a shelf holds.
    fn pick(&mut self, all: &[Query], held: Word, some: &[Query]) -> Result<Dist<Word, W>> {
        let numbers = if all.len() > 1 { self.interner.tuple(held)? } else { &[held] };
        let number = |query| all.iter().position(|other| other == query).map(|at| numbers[at]);
        let answer = Answer::Numbers(some.iter().filter_map(number).collect());
        Ok(Dist::certain(self.interner.word(&answer)))
    }

    /// A pool of independent entries: so many from each of these distributions.
    fn ask_entries(
        &mut self,
        parts: &[(&Dist<Word, W>, usize)],
        real: bool,
        inquiry: &Inquiry,
    ) -> Result<Dist<Word, W>> {
        // The chance that no entry fails is kept as a logarithm, so that a rare fault is not lost.
        let log_none_fails: f64 = parts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(dist, count)| (-dist.failed.min(1.0)).ln_1p() * *count as f64)
            .sum();
        let odds = pool::of_entries(self.cx, parts, real, inquiry)?;
        Ok(Dist { failed: 0.0 - log_none_fails.exp_m1(), ..self.intern(odds)? })
    }

    fn ask_repeat(&mut self, node: &Node, real: bool, inquiry: &Inquiry) -> Result<Dist<Word, W>> {
        let (counts, limits) = (self.child(node, 0)?, self.cx.ir.limits);
        let (max_count, outer) = (counts.ends().map_or(0, |(_, max)| max), self.cx.repeats);
        self.cx.repeats *= max_count.max(1) as f64;
        let body = if max_count > 0 { self.child(node, 1)? } else { Rc::new(Dist::empty()) };
        self.cx.repeats = outer;
        self.mix(&counts, |this, count| {
            Ok(Rc::new(match limits.check_count(count) {
                Ok(0) if inquiry.wants_first() => this.fail(Fault::EmptyList),
                Ok(count) => this.ask_entries(&[(&body, count)], real, inquiry)?,
                Err(fault) => this.fail(fault),
            }))
        })
    }

    /// Gives a tuple of the pools that are left.
    fn select_across(&mut self, shelves: &[Shelf], rules: &[Select]) -> Result<Dist<Word, W>> {
        let mut selects = Vec::with_capacity(rules.len());
        for rule in rules {
            match rule.try_map(|arg, role| role.check(self.word(arg), &self.cx.ir.limits)) {
                Ok(select) => selects.push(select),
                Err(fault) => return Ok(self.fail(fault)),
            }
        }
        let bag = |&shelf| self.interner.bag(self.values[&Var::Pool(shelf)]).cloned();
        let mut bags = shelves.iter().map(bag).collect::<Result<Vec<_>>>()?;
        let passes = 1 + rules.len() / 8;
        self.cx.spend(bags.iter().map(|bag| Steps(8 + bag.len() * passes)).sum())?;
        self.interner.check_memory(self.cx)?;
        Bag::select_across(&mut bags, &selects);
        let pools = bags.into_iter().map(|bag| self.interner.word(&Answer::Pool(bag))).collect();
        Ok(Dist::certain(self.interner.intern(&Answer::Numbers(pools))))
    }
}
