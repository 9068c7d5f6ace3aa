//! Puts a pool together from the pools inside it, without rolling any more of them than it must.

use std::rc::Rc;

use dicevm_compiler::ir::{Modifier, NodeId, NodeKind, Word};
use dicevm_compiler::recurse;

use super::Solver;
use super::pools::borrowed;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::pool::{AnswerOdds, Deck, Inquiry, Part, Sides};
use crate::tree::{Expr, Id, Node, Source, Wanted};
use crate::weight::complement;
use crate::{Refusal, Weight};

/// What it takes to set up the odds of one part.
const PART_STEPS: Steps = Steps(40);

/// The ways in which a pool can be made up, with their chances. There is just one, unless
/// something in it has had to be listed. There is none if it is certain to fail.
type Parts<W> = Vec<(Part<W>, W)>;

impl<W: Weight> Solver<'_, W> {
    /// Mixes the answers of each way to make up a pool, by its chance.
    pub(super) fn mix_parts(
        &mut self,
        cx: &mut Context<'_>,
        parts: Parts<W>,
        mut solve: impl FnMut(&mut Self, &mut Context<'_>, Part<W>) -> Result<AnswerOdds<W>>,
    ) -> Result<Dist<Word, W>> {
        let is_only = matches!(&parts[..], [(_, chance)] if *chance == W::one());
        let mut mixture = Mixture::new();
        for (part, chance) in parts {
            cx.spend(PART_STEPS + Steps(part.memory().in_words()))?;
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
            answers.failed = complement(answers.mass().to_f64());
        }
        Ok(answers)
    }

    /// A pool inside another, whose entries are reals if `real` is set.
    pub(super) fn parts(&mut self, cx: &mut Context<'_>, id: Id, real: bool) -> Result<Parts<W>> {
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
    pub(super) fn widened_parts(
        &mut self,
        cx: &mut Context<'_>,
        id: Id,
        real: bool,
    ) -> Result<Parts<W>> {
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
        let entries: usize =
            words.items.iter().map(|&(word, _)| self.interner.bag(word).len()).sum();
        cx.check_memory(Memory::of::<(Part<W>, W)>() * words.len() + Memory::WORD * entries)?;
        cx.spend(PART_STEPS * words.len() + Steps(entries))?;
        let part =
            |(word, own): (Word, W)| (Part::known(self.interner.bag(word)), own.times(chance));
        Ok(words.items.into_iter().map(part).collect())
    }

    /// A pool before its steps.
    fn unmodified_parts(&mut self, cx: &mut Context<'_>, id: Id) -> Result<Parts<W>> {
        let node = &self.tree[id];
        let Expr::Pool { source, real, .. } = node.expr else { return Err(Refusal::Invalid) };
        cx.span = node.span;
        let only = match source {
            Source::Term(term) => {
                let Some(roll) = self.roll(cx, term)? else { return Ok(Vec::new()) };
                let Some(part) = roll.part(cx)? else {
                    let pools = roll.solve(cx, &Inquiry::KEPT)?;
                    return self.listed(cx, pools, &W::one());
                };
                Some(part)
            }
            Source::Deal(deal) => self.deck(cx, deal)?.map(Part::hand),
            Source::Members | Source::Repeat(_) => self
                .entry_odds(cx, node, source)?
                .map(|entries| Part::of_entries(&borrowed(&entries))),
            Source::Filter(test) => {
                let (parts, band) = (self.parts(cx, node.children[0], real)?, self.band(test));
                return Ok(parts
                    .into_iter()
                    .map(|(part, chance)| (part.filtered(band), chance))
                    .collect());
            }
            Source::Without => return self.joined(cx, node, real, Part::without),
            Source::Combine => return self.joined(cx, node, real, Part::combined),
            Source::Map(_) => return self.mapped(cx, node),
            Source::Held(_) => return Err(Refusal::Invalid),
        };
        Ok(only.map(|part| (part, W::one())).into_iter().collect())
    }

    /// `None` if one of its numbers is a fault.
    fn deck(&self, cx: &mut Context<'_>, id: NodeId) -> Result<Option<Deck>> {
        let (NodeKind::Deal(deal), limits) = (&cx.ir[id].kind, &cx.ir.limits) else {
            return Err(Refusal::Invalid);
        };
        let sides = Sides::new(&deal.die, limits, &|arg| self.word(arg));
        let dealt = sides
            .and_then(|sides| Ok((limits.check_hand(self.word(deal.count), sides.len())?, sides)));
        let Some((hand, sides)) = cx.unless_fault(dealt) else { return Ok(None) };
        Ok(Some(Deck::new(sides.faces(cx)?.into_iter().map(|face| (face, 1)), hand)))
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
                cx.spend(Steps(part.memory().in_words() / 4))?;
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

fn widened_if<W: Weight>(widens: bool, parts: Parts<W>) -> Parts<W> {
    let widen = |(part, chance): (Part<W>, W)| (part.widened(), chance);
    if widens { parts.into_iter().map(widen).collect() } else { parts }
}
