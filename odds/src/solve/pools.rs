//! Puts questions to pools.

use dicevm_compiler::ir::{Band, Fault, Local, NodeId, NodeKind, Query, Test, Word};

use super::{Shared, Solver};
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::pool::{self, AnswerOdds, Bag, Inquiry, Roll, View};
use crate::tree::{Expr, Id, Node, Source, Wanted};
use crate::{Refusal, Weight};

/// So many independent entries from each distribution.
type Entries<W> = Vec<(Shared<W>, usize)>;

impl<W: Weight> Solver<'_, W> {
    pub(super) fn ask(
        &mut self,
        cx: &mut Context<'_>,
        id: Id,
        wanted: &Wanted,
    ) -> Result<Dist<Word, W>> {
        let odds = self.answers(cx, id, wanted)?;
        self.intern(cx, odds)
    }

    pub(super) fn intern(
        &mut self,
        cx: &mut Context<'_>,
        odds: AnswerOdds<W>,
    ) -> Result<Dist<Word, W>> {
        let (answers, failed) = match odds {
            AnswerOdds::Number(numbers) => return Ok(numbers),
            AnswerOdds::General { answers, failed } => (answers, failed),
        };
        let weight = answers.first().map_or(Memory::WORD, |(_, chance)| chance.memory());
        cx.spend(Steps(3) * answers.len() + W::loop_cost(answers.len(), weight))?;
        self.interner.check_memory(cx)?;
        let words = answers.into_iter().map(|(one, chance)| (self.interner.of_answer(one), chance));
        Ok(Dist { failed, ..Dist::new(words.collect()) })
    }

    pub(super) fn answers(
        &mut self,
        cx: &mut Context<'_>,
        id: Id,
        wanted: &Wanted,
    ) -> Result<AnswerOdds<W>> {
        let node = &self.tree[id];
        let Expr::Pool { source, ref steps, real } = node.expr else {
            return Err(Refusal::Invalid);
        };
        let inquiry = match Inquiry::new(steps, wanted, &cx.ir.limits, &|arg| self.word(arg)) {
            Ok(inquiry) => inquiry,
            Err(fault) => return Ok(fail(cx, fault)),
        };
        cx.span = node.span;
        match source {
            Source::Term(term) => Ok(match self.roll(cx, term)? {
                Some(roll) => roll.solve(cx, &inquiry)?,
                None => AnswerOdds::Number(Dist::failing(1.0)),
            }),
            Source::Held(local) => inquiry.of_bag(cx, self.interner.bag(self.get(local))),
            Source::Members | Source::Repeat(_) => match self.entry_odds(cx, node, source)? {
                Some(entries) => of_entries(cx, &entries, real, &inquiry),
                None => Ok(AnswerOdds::Number(Dist::failing(1.0))),
            },
            Source::Map(entry) if steps.is_empty() && self.is_sum_of_map(cx, node, &inquiry) => {
                self.sum_map(cx, node, entry, &inquiry).map(AnswerOdds::Number)
            }
            Source::Deal(_)
            | Source::Map(_)
            | Source::Filter(_)
            | Source::Without
            | Source::Combine => {
                let parts = self.widened_parts(cx, id, node.ends_real())?;
                cx.span = node.span;
                let inquiry = inquiry.already_widened();
                self.mix_parts(cx, parts, |_, cx, part| part.solve(cx, node.ends_real(), &inquiry))
                    .map(AnswerOdds::Number)
            }
        }
    }

    fn is_sum_of_map(&self, cx: &Context<'_>, map: &Node, inquiry: &Inquiry) -> bool {
        cx.is_eager
            && !self.tree[map.children[1]].is_random
            && !map.ends_real()
            && inquiry.sums().is_some()
    }

    /// Sums over a `map` that leaves nothing to chance. Where the entries depend on each other, it
    /// is a view of their pool, which spares listing that.
    fn sum_map(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        entry: Local,
        inquiry: &Inquiry,
    ) -> Result<Dist<Word, W>> {
        let (pool, body) = (node.children[0], node.children[1]);
        let real = self.tree[pool].ends_real();
        let parts = self.parts(cx, pool, real)?;
        self.mix_parts(cx, parts, |this, cx, part| {
            let mut mapped = |cx: &mut Context<'_>, face| {
                this.set(entry, face);
                cx.spend(Steps(2))?;
                this.value(cx, body)?.ok_or(Refusal::TooEager)
            };
            cx.span = node.span;
            if let Some(part) = part.mapped(cx, |cx, face| mapped(cx, face).map(Dist::certain))? {
                return part.solve(cx, false, inquiry);
            }
            let queries = inquiry.sums().unwrap_or_default();
            let mut views: Vec<_> = queries.iter().map(|&query| View::new(query, false)).collect();
            for face in part.values() {
                let seen = mapped(cx, face)?;
                views.iter_mut().for_each(|view| view.sees(face, Some(seen)));
            }
            part.solve_views(cx, real, views)
        })
    }

    /// A fault in a view may be in a face or a question that no trial reaches, so it ends the
    /// [eager](Context::eagerly) try.
    pub(super) fn ask_views(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        held: Local,
        queries: &[Query],
    ) -> Result<Dist<Word, W>> {
        let real = self.tree[node.children[0]].ends_real();
        let parts = self.parts(cx, node.children[0], real)?;
        self.mix_parts(cx, parts, |this, cx, part| {
            let mut views = Vec::new();
            for (&query, &view) in queries.iter().zip(&node.children[1..]) {
                let query = query
                    .resolve(&cx.ir.limits, |arg| this.word(arg))
                    .map_err(|_| Refusal::TooEager)?;
                views.push(View::new(query, this.tree[view].ends_real()));
            }
            for face in part.values() {
                cx.spend(Steps(4) * views.len())?;
                let alone = this.interner.of_bag(Bag::new(vec![face], real));
                for (view, &id) in views.iter_mut().zip(&node.children[1..]) {
                    this.set(held, alone);
                    let seen = this.certain_bag(cx, id)?.ok_or(Refusal::TooEager)?;
                    view.sees(face, seen.values().next());
                }
            }
            cx.span = node.span;
            part.solve_views(cx, real, views)
        })
    }

    /// `None` if one of the term's numbers is a fault.
    pub(super) fn roll(&self, cx: &mut Context<'_>, id: NodeId) -> Result<Option<Roll>> {
        let NodeKind::Dice(term) = &cx.ir[id].kind else { return Err(Refusal::Invalid) };
        cx.spend(Steps(term.steps.len() / 16))?;
        Ok(cx.unless_fault(Roll::new(term, &cx.ir.limits, &|arg| self.word(arg))))
    }

    /// The entries of a group or a list. `None` if the count is a fault.
    pub(super) fn entry_odds(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        source: Source,
    ) -> Result<Option<Entries<W>>> {
        let Source::Repeat(count) = source else {
            let members = (0..node.children.len()).map(|at| Ok((self.child(cx, node, at)?, 1)));
            return members.collect::<Result<_>>().map(Some);
        };
        // The body is remembered for every count, so what it cuts has to allow for the largest.
        let most = count.constant().map_or(cx.ir.limits.dice, |count| count as usize);
        Ok(match cx.unless_fault(cx.ir.limits.check_count(self.word(count))) {
            Some(0) => Some(Vec::new()),
            Some(count) => Some(vec![(cx.repeating(most, |cx| self.child(cx, node, 0))?, count)]),
            None => None,
        })
    }

    pub(super) fn band(&self, test: Test) -> Band {
        Band::new(test.compare, self.word(test.against))
    }
}

/// The odds of something that is certain to fail.
fn fail<W: Weight>(cx: &mut Context<'_>, fault: Fault) -> AnswerOdds<W> {
    cx.note_fault(fault);
    AnswerOdds::Number(Dist::failing(1.0))
}

pub(super) fn borrowed<W>(entries: &[(Shared<W>, usize)]) -> Vec<(&Dist<Word, W>, usize)> {
    entries.iter().map(|(odds, count)| (&**odds, *count)).collect()
}

/// A pool of independent entries: so many from each of these distributions.
fn of_entries<W: Weight>(
    cx: &mut Context<'_>,
    entries: &[(Shared<W>, usize)],
    real: bool,
    inquiry: &Inquiry,
) -> Result<AnswerOdds<W>> {
    if entries.is_empty() && inquiry.wants_first() {
        return Ok(fail(cx, Fault::EmptyList));
    }
    // The chance that no entry fails is kept as a logarithm, so that a rare fault is not lost.
    let log_none_fails: f64 =
        entries.iter().map(|(odds, count)| (-odds.failed.min(1.0)).ln_1p() * *count as f64).sum();
    let odds = pool::of_entries(cx, &borrowed(entries), real, inquiry)?;
    Ok(odds.failing(0.0 - log_none_fails.exp_m1()))
}
