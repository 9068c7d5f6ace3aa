//! Puts questions to pools.

use std::rc::Rc;

use dicevm_compiler::ir::{Band, Fault, Local, Modifier, NodeKind, Query, Test, Word};
use dicevm_compiler::recurse;

use super::{Shared, Solver};
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::pool::{self, AnswerOdds, Bag, Deck, Inquiry, Part, Roll, View};
use crate::tree::{Expr, Id, Node, Source, Wanted};
use crate::{Refusal, Weight};

/// What it takes to set up the odds of one part.
const PART_STEPS: Steps = Steps(40);

/// A difference of chances that is smaller than this may be only rounding.
const ROUNDING: f64 = 1e-13;

/// The ways in which a pool can be made up, with their chances. There is just one, unless
/// something in it has had to be listed. There is none if it is certain to fail.
type Parts<W> = Vec<(Part<W>, W)>;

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

    fn intern(&mut self, cx: &mut Context<'_>, odds: AnswerOdds<W>) -> Result<Dist<Word, W>> {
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

    fn answers(&mut self, cx: &mut Context<'_>, id: Id, wanted: &Wanted) -> Result<AnswerOdds<W>> {
        let (node, ir) = (&self.tree[id], cx.ir);
        let Expr::Pool { source, ref steps, real } = node.expr else {
            return Err(Refusal::Invalid);
        };
        let word = |arg| self.word(arg);
        let inquiry = match Inquiry::new(steps, wanted, &ir.limits, &word) {
            Ok(inquiry) => inquiry,
            Err(fault) => return Ok(fail(cx, fault)),
        };
        cx.span = node.span;
        match source {
            Source::Drawn(id) if let NodeKind::Dice(term) = &ir[id].kind => {
                cx.spend(Steps(term.steps.len() / 16))?;
                match Roll::new(term, &ir.limits, &word) {
                    Ok(roll) => roll.solve(cx, &inquiry),
                    Err(fault) => Ok(fail(cx, fault)),
                }
            }
            Source::Held(local) => inquiry.of_bag(cx, self.interner.bag(self.get(local))),
            Source::Members | Source::Repeat(_) => match self.entry_odds(cx, node, source)? {
                Some(entries) => of_entries(cx, &entries, real, &inquiry),
                None => Ok(AnswerOdds::Number(Dist::failing(1.0))),
            },
            Source::Drawn(_)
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

    fn mix_parts(
        &mut self,
        cx: &mut Context<'_>,
        parts: Parts<W>,
        mut solve: impl FnMut(&mut Self, &mut Context<'_>, Part<W>) -> Result<AnswerOdds<W>>,
    ) -> Result<Dist<Word, W>> {
        let is_only = matches!(&parts[..], [(_, chance)] if *chance == W::one());
        let mut mixture = Mixture::new();
        for (part, chance) in parts {
            cx.spend(PART_STEPS)?;
            let odds = solve(self, cx, part)?;
            let odds = self.intern(cx, odds)?;
            if is_only && !cx.has_failures() {
                return Ok(odds);
            }
            mixture.add_all(cx, &odds, &chance)?;
        }
        let mut answers = mixture.finish();
        // Each part leaves out the trials in which it fails, so those are what is missing.
        if cx.has_failures() {
            answers.failed =
                Some(1.0 - answers.mass().to_f64()).filter(|&it| it > ROUNDING).unwrap_or(0.0);
        }
        Ok(answers)
    }

    /// How many entries of a group or list have each distribution. `None` if the count is a fault.
    fn entry_odds(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        source: Source,
    ) -> Result<Option<Vec<(Shared<W>, usize)>>> {
        let Source::Repeat(count) = source else {
            let members = (0..node.children.len()).map(|at| Ok((self.child(cx, node, at)?, 1)));
            return members.collect::<Result<_>>().map(Some);
        };
        // The body is remembered for every count, so what it cuts has to allow for the largest.
        let most = count.constant().map_or(cx.ir.limits.dice, |count| count as usize);
        Ok(match cx.ir.limits.check_count(self.word(count)) {
            Ok(0) => Some(Vec::new()),
            Ok(count) => Some(vec![(cx.repeating(most, |cx| self.child(cx, node, 0))?, count)]),
            Err(fault) => {
                cx.note_fault(fault);
                None
            }
        })
    }

    pub(super) fn band(&self, test: Test) -> Band {
        Band::new(test.compare, self.word(test.against))
    }

    /// A pool inside another, whose entries are reals if `real` is set.
    fn parts(&mut self, cx: &mut Context<'_>, id: Id, real: bool) -> Result<Parts<W>> {
        let node = &self.tree[id];
        let Expr::Pool { ref steps, .. } = node.expr else { return Err(Refusal::Invalid) };
        let leaves_entries = |step: &Modifier| {
            matches!(step, Modifier::Widen | Modifier::Target(_) | Modifier::Sort(_))
        };
        let parts = if !node.is_random {
            self.certain_bag(cx, id)?.map(|bag| (Part::known(&bag), W::one())).into_iter().collect()
        } else if steps.iter().all(leaves_entries) {
            return self.widened_parts(cx, id, real);
        } else {
            let pools = self.answers(cx, id, &Wanted::Kept)?;
            self.listed(cx, pools, &W::one())?
        };
        Ok(widened_if(real && !node.ends_real(), parts))
    }

    /// A pool before its steps, but in reals if `real` is set.
    fn widened_parts(&mut self, cx: &mut Context<'_>, id: Id, real: bool) -> Result<Parts<W>> {
        let starts_real = matches!(self.tree[id].expr, Expr::Pool { real: true, .. });
        Ok(widened_if(real && !starts_real, recurse(|| self.unmodified_parts(cx, id))?))
    }

    /// A part for each way in which a pool can fall, where `chance` is that of getting this far.
    fn listed(
        &mut self,
        cx: &mut Context<'_>,
        pools: AnswerOdds<W>,
        chance: &W,
    ) -> Result<Parts<W>> {
        let words = self.intern(cx, pools)?;
        cx.spend(PART_STEPS * words.len())?;
        let part =
            |(word, own): (Word, W)| (Part::known(self.interner.bag(word)), own.times(chance));
        Ok(words.items.into_iter().map(part).collect())
    }

    /// A pool before its steps.
    fn unmodified_parts(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Parts<W>> {
        let (node, ir) = (&self.tree[id], cx.ir);
        let Expr::Pool { source, real, .. } = node.expr else { return Err(Refusal::Invalid) };
        let only = |part| vec![(part, W::one())];
        let word = |arg| self.word(arg);
        cx.span = node.span;
        let parts = match source {
            Source::Drawn(drawn) if let NodeKind::Deal(deal) = &ir[drawn].kind => {
                Deck::of_deal(cx, deal, &word)?.map(|deck| only(Part::hand(deck)))
            }
            Source::Drawn(drawn) if let NodeKind::Dice(term) = &ir[drawn].kind => {
                match Roll::new(term, &ir.limits, &word) {
                    Ok(roll) => Ok(match roll.part(cx)? {
                        Some(part) => only(part),
                        None => {
                            let odds = roll.solve(cx, &Inquiry::KEPT)?;
                            self.listed(cx, odds, &W::one())?
                        }
                    }),
                    Err(fault) => Err(fault),
                }
            }
            Source::Drawn(_) | Source::Held(_) => return Err(Refusal::Invalid),
            Source::Members | Source::Repeat(_) => {
                let entries = self.entry_odds(cx, node, source)?;
                Ok(entries
                    .map(|entries| only(Part::of_entries(&borrowed(&entries))))
                    .unwrap_or_default())
            }
            Source::Filter(test) => {
                let (parts, band) = (self.parts(cx, node.children[0], real)?, self.band(test));
                Ok(parts.into_iter().map(|(part, chance)| (part.filtered(band), chance)).collect())
            }
            Source::Without => Ok(self.joined(cx, node, real, Part::without)?),
            Source::Combine => Ok(self.joined(cx, node, real, Part::combined)?),
            Source::Map(_) => Ok(self.mapped(cx, node)?),
        };
        Ok(parts.unwrap_or_else(|fault| {
            cx.note_fault(fault);
            Vec::new()
        }))
    }

    /// Joins each way to make up one child with each way for the next.
    fn joined(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        real: bool,
        join: fn(Part<W>, Part<W>) -> Part<W>,
    ) -> Result<Parts<W>> {
        let mut all = self.parts(cx, node.children[0], real)?;
        for (at, &child) in node.children.iter().enumerate().skip(1) {
            let more = self.parts(cx, child, real)?;
            cx.span = node.span;
            let size =
                |parts: &Parts<W>| parts.iter().map(|(part, _)| part.memory()).sum::<Memory>();
            let memory = size(&all) * more.len() + size(&more) * all.len();
            cx.check_memory(memory)?;
            cx.spend(Steps(at + memory.in_words() / 16))?;
            let pairs = all.iter().flat_map(|first| more.iter().map(move |second| (first, second)));
            all = pairs.map(|((a, p), (b, q))| (join(a.clone(), b.clone()), p.times(q))).collect();
        }
        Ok(all)
    }

    fn mapped(&mut self, cx: &mut Context<'_>, node: &Node) -> Result<Parts<W>> {
        let (Expr::Pool { source: Source::Map(entry), .. }, &[pool, body]) =
            (&node.expr, &node.children[..])
        else {
            return Err(Refusal::Invalid);
        };
        let real = self.tree[pool].ends_real();
        let (mut unmapped, mut mapped) = (self.parts(cx, pool, real)?, Vec::new());
        let mut memory = Memory::default();
        while let Some((part, chance)) = unmapped.pop() {
            let result = part.mapped(cx, |cx, value| {
                self.set(*entry, value);
                let odds = cx.repeating(cx.ir.limits.dice, |cx| self.remembered(cx, body))?;
                cx.span = node.span;
                cx.spend(odds.cost()).map(|()| Rc::unwrap_or_clone(odds))
            })?;
            if let Some(part) = result {
                memory = memory + part.memory();
                cx.check_memory(memory)?;
                mapped.push((part, chance));
            } else {
                let odds = part.solve(cx, real, &Inquiry::KEPT)?;
                unmapped.extend(self.listed(cx, odds, &chance)?);
            }
        }
        Ok(mapped)
    }
}

/// The odds of something that is certain to fail.
fn fail<W: Weight>(cx: &mut Context<'_>, fault: Fault) -> AnswerOdds<W> {
    cx.note_fault(fault);
    AnswerOdds::Number(Dist::failing(1.0))
}

fn widened_if<W: Weight>(widens: bool, parts: Parts<W>) -> Parts<W> {
    let widen = |(part, chance): (Part<W>, W)| (part.widened(), chance);
    if widens { parts.into_iter().map(widen).collect() } else { parts }
}

fn borrowed<W>(entries: &[(Shared<W>, usize)]) -> Vec<(&Dist<Word, W>, usize)> {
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
