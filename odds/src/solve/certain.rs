//! Evaluates the nodes that leave nothing to chance, which need no distributions.

use std::rc::Rc;

use dicevm_compiler::ir::{Fault, Local, Query, Select, Word, encode};
use dicevm_compiler::recurse;

use super::{Solver, row_of};
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::pool::{Bag, Inquiry};
use crate::table::Row;
use crate::tree::{Expr, Id, Node, Source, Wanted};
use crate::{Refusal, Weight};

/// So many nodes take as long as one step.
const NODES_A_STEP: usize = 6;

/// Why a node has no value. A fault has been noted in the context.
enum Stop {
    Failed,
    Refused(Box<Refusal>),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

fn checked<T>(cx: &mut Context<'_>, node: &Node, result: Result<T, Fault>) -> Result<T, Stop> {
    result.map_err(|fault| {
        cx.span = node.span;
        cx.note_fault(fault);
        Stop::Failed
    })
}

impl<W: Weight> Solver<'_, W> {
    /// `None` if it fails.
    #[inline]
    pub(super) fn value(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Option<Word>> {
        let value = self.evaluate(cx, id);
        self.unpaid_nodes += 1;
        if self.unpaid_nodes >= 256 * NODES_A_STEP {
            cx.spend(Steps(std::mem::take(&mut self.unpaid_nodes) / NODES_A_STEP))?;
            self.interner.check_memory(cx)?;
        }
        match value {
            Ok(word) => Ok(Some(word)),
            Err(Stop::Failed) => Ok(None),
            Err(Stop::Refused(refusal)) => Err(*refusal),
        }
    }

    /// Gives some locals the parts of a word.
    #[inline]
    pub(super) fn bind(&mut self, locals: &[Local], word: Word) {
        match *locals {
            [] => {}
            [only] => self.set(only, word),
            _ => {
                for (local, &part) in locals.iter().zip(self.interner.tuple(word, locals.len())) {
                    self.values[local.0 as usize] = part;
                }
            }
        }
    }

    #[inline]
    fn evaluate(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Word, Stop> {
        let node = &self.tree[id];
        self.unpaid_nodes += 1;
        if let Expr::Constant(word) = node.expr {
            Ok(word)
        } else if let Expr::Load(local) = node.expr {
            Ok(self.get(local))
        } else {
            recurse(|| self.evaluate_inner(cx, node))
        }
    }

    fn evaluate_inner(&mut self, cx: &mut Context<'_>, node: &Node) -> Result<Word, Stop> {
        let children = &node.children[..];
        match &node.expr {
            Expr::Unary(op) => {
                let operand = self.evaluate(cx, children[0])?;
                checked(cx, node, op.apply(operand))
            }
            Expr::Binary(op) => {
                let (left, right) =
                    (self.evaluate(cx, children[0])?, self.evaluate(cx, children[1])?);
                checked(cx, node, op.apply(left, right))
            }
            Expr::Turns => {
                let (first, last) =
                    (self.evaluate(cx, children[0])?, self.evaluate(cx, children[1])?);
                Ok(checked(cx, node, cx.ir.limits.check_turns(first, last))? as Word)
            }
            Expr::Switch { rows, has_integer_key } => {
                let key = self.evaluate(cx, children[0])?;
                let row = checked(cx, node, row_of(rows, key, *has_integer_key))?;
                self.unpaid_nodes += row / 4;
                self.evaluate(cx, children[1 + row])
            }
            Expr::Tuple(locals) => {
                self.unpaid_nodes += 2 + locals.len() / 2;
                Ok(self.interner.of_tuple(&self.row(locals)))
            }
            Expr::Block(block) => {
                for (target, &value) in block.targets.iter().zip(children) {
                    let word = self.evaluate(cx, value)?;
                    self.bind(target.locals(), word);
                }
                self.evaluate(cx, children[block.targets.len()])
            }
            Expr::Ask(wanted) => self.answer(cx, node, wanted),
            Expr::Across { pools, rules } => self.select_across(cx, node, pools, rules),
            Expr::Constant(_)
            | Expr::Load(_)
            | Expr::Loop(_)
            | Expr::AskViews { .. }
            | Expr::Pool { .. } => Err(Refusal::Invalid.into()),
        }
    }

    fn answer(&mut self, cx: &mut Context<'_>, node: &Node, wanted: &Wanted) -> Result<Word, Stop> {
        let (bag, limits) = (self.bag(cx, node.children[0])?, &cx.ir.limits);
        self.unpaid_nodes += 6 + bag.len();
        if let Wanted::Queries(queries) = wanted {
            self.unpaid_nodes += queries.len().saturating_mul(bag.len()) / 2;
            let answer = |query: &Query| bag.query(query.resolve(limits, |arg| self.word(arg))?);
            if let [only] = &queries[..] {
                return checked(cx, node, answer(only));
            }
            let answers =
                checked(cx, node, queries.iter().map(answer).collect::<Result<Row, _>>())?;
            return Ok(self.interner.of_tuple(&answers));
        }
        let inquiry = Inquiry::new(&[], wanted, limits, &|arg| self.word(arg));
        let answer = inquiry.and_then(|inquiry| inquiry.read(Rc::unwrap_or_clone(bag)));
        Ok(self.interner.of_answer(checked(cx, node, answer)?))
    }

    /// A pool that leaves nothing to chance. `None` if it fails.
    pub(super) fn certain_bag(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Option<Rc<Bag>>> {
        match self.bag(cx, id) {
            Ok(bag) => Ok(Some(bag)),
            Err(Stop::Failed) => Ok(None),
            Err(Stop::Refused(refusal)) => Err(*refusal),
        }
    }

    fn bag(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Rc<Bag>, Stop> {
        let node = &self.tree[id];
        let Expr::Pool { source, ref steps, real } = node.expr else {
            return Err(Refusal::Invalid.into());
        };
        let mut bag = if let Source::Held(local) = source {
            self.interner.bag(self.get(local)).clone()
        } else {
            let values = recurse(|| self.entries(cx, node, source, real))?;
            checked(cx, node, cx.ir.limits.check_count(values.len() as Word))?;
            cx.spend(Steps(2 + values.len() / 4))?;
            Rc::new(Bag::new(values, real))
        };
        if !steps.is_empty() {
            cx.spend(Steps(2 + bag.len() / 4) * steps.len())?;
            let steps = steps.iter().map(|step| step.resolve(&cx.ir.limits, |arg| self.word(arg)));
            let steps = steps.collect::<Result<Vec<_>, _>>();
            checked(cx, node, steps.and_then(|steps| Rc::make_mut(&mut bag).modify(&steps)))?;
        }
        Ok(bag)
    }

    fn entries(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        source: Source,
        real: bool,
    ) -> Result<Vec<Word>, Stop> {
        let mut part = |at: usize, real: bool| {
            let bag = self.bag(cx, node.children[at])?;
            self.unpaid_nodes += bag.len();
            let widens = real && !bag.is_real();
            Ok::<Vec<_>, Stop>(bag.values().map(|value| encode(value, widens)).collect())
        };
        match source {
            Source::Members => node.children.iter().map(|&id| self.evaluate(cx, id)).collect(),
            Source::Map(entry) => {
                let mapped = part(0, false)?.into_iter().map(|value| {
                    self.set(entry, value);
                    self.evaluate(cx, node.children[1])
                });
                mapped.collect()
            }
            Source::Filter(test) => {
                let mut values = part(0, real)?;
                let band = self.band(test);
                values.retain(|&value| band.contains(value));
                Ok(values)
            }
            Source::Without => {
                let (mut values, mut others) = (part(0, real)?, part(1, real)?);
                values.sort_unstable();
                others.sort_unstable();
                let mut others = others.into_iter().peekable();
                values.retain(|value| {
                    while others.next_if(|other| other < value).is_some() {}
                    others.next_if_eq(value).is_none()
                });
                Ok(values)
            }
            Source::Combine => {
                let parts = (0..node.children.len()).map(|at| part(at, real));
                Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
            }
            Source::Term(_) | Source::Deal(_) | Source::Held(_) | Source::Repeat(_) => {
                Err(Refusal::Invalid.into())
            }
        }
    }

    fn select_across(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        pools: &[Local],
        rules: &[Select],
    ) -> Result<Word, Stop> {
        let limits = &cx.ir.limits;
        let resolve = |rule: &Select| rule.try_map(|arg, role| role.check(self.word(arg), limits));
        let selects = checked(cx, node, rules.iter().map(resolve).collect::<Result<Vec<_>, _>>())?;
        let bag = |&pool: &Local| Bag::clone(self.interner.bag(self.get(pool)));
        let mut bags: Vec<_> = pools.iter().map(bag).collect();
        let passes = 1 + rules.len() / 8;
        cx.spend(bags.iter().map(|bag| Steps(8) + Steps(bag.len()) * passes).sum())?;
        Bag::select_across(&mut bags, &selects);
        let left: Row = bags.into_iter().map(|bag| self.interner.of_bag(bag)).collect();
        Ok(self.interner.of_tuple(&left))
    }
}
