//! Chooses the cheapest method that gives a pool's answers exactly.

use dicevm_compiler::ir::*;

use super::bag::{Asked, Bag, Entry, Selection};
use super::die::{Loop, Rule};
use super::fold::{Listing, Reading, Summarising, Summary, Summing};
use super::{Asking, Feed, Replies, Reply, finish, ranked};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// The end of a term: what is left to do once its dice have been fed.
pub(super) struct Last<W> {
    pub real: bool,
    pub unique: Option<(Loop, Dist<Word, W>)>,
    /// Rules that draw nothing.
    pub rules: Vec<Rule>,
    /// Whether the order of a whole list can show.
    pub ordered: bool,
    /// Whether some dice come already dropped.
    pub has_dropped: bool,
}

impl<W: Weight> Last<W> {
    pub fn answer(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        asking: &Asking,
    ) -> Result<Replies<W>> {
        let (selection, scoring) = match (&self.rules[..], self.has_dropped) {
            ([], _) => (Selection::ALL, None),
            (&[Rule::Target(scoring)], _) => (Selection::ALL, Some(scoring)),
            (&[Rule::Select(selection)], false) => (selection, None),
            (&[Rule::Select(selection), Rule::Target(scoring)], false) => {
                (selection, Some(scoring))
            }
            _ => return self.by_listing(cx, dice, asking),
        };
        let (Some(asked), None) = (&asking.asked, &self.unique) else {
            return self.by_listing(cx, dice, asking);
        };
        let (reading, selects) =
            (Reading { real: self.real, scoring }, selection != Selection::ALL);
        if let [only] = asked[..] {
            if !selects && !matches!(only, Asked::Slice { .. }) {
                return dice.feed(cx, &Summing(only, reading)).map(Replies::Lone);
            }
            if let Some((chain, count)) =
                dice.alike().filter(|_| only.addition(self.real) == Binary::Add)
            {
                let (ranks, worth) = (
                    |len| only.ranks(selection.kept(len)),
                    |value| only.worth(value, self.real, scoring),
                );
                if let Some(sums) = ranked::sum(cx, chain, count, &ranks, &worth)? {
                    return Ok(Replies::Lone(sums));
                }
            }
        }
        match (selection.keep, selection.drop) {
            _ if !selects => self.by_summary(cx, dice, asked, reading),
            ([usize::MAX, usize::MAX], drop @ ([0, _] | [_, 0]))
                if !self.real && !asked.iter().any(|one| matches!(one, Asked::Slice { .. })) =>
            {
                by_dropped(cx, dice, Summarising { sums: asked.clone(), depths: drop, reading })
            }
            ([usize::MAX, keep], [0, _]) if keep < usize::MAX && !self.ordered => {
                self.by_best(cx, dice, asking, [0, keep])
            }
            ([keep, usize::MAX], [_, 0]) if keep < usize::MAX && !self.ordered => {
                self.by_best(cx, dice, asking, [keep, 0])
            }
            _ => self.by_listing(cx, dice, asking),
        }
    }

    fn by_summary(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        asked: &[Asked],
        reading: Reading,
    ) -> Result<Replies<W>> {
        let mut fold = Summarising { sums: Vec::new(), depths: [0, 0], reading };
        for &asked in asked {
            match asked {
                Asked::Slice { end, skip, take } => {
                    fold.depths[end as usize] =
                        fold.depths[end as usize].max(skip.saturating_add(take))
                }
                _ => fold.sums.push(asked),
            }
        }
        let summaries = dice.feed(cx, &fold)?;
        replies(cx, summaries, |Summary { sums, best }| {
            let mut sums = sums.into_iter();
            let answer = |&asked: &Asked| match asked {
                Asked::Slice { end, .. } => self
                    .bag(best[end as usize].iter().copied().map(Entry::new).collect())
                    .answer(asked),
                _ => Ok(sums.next().unwrap_or_default()),
            };
            asked.iter().map(answer).collect::<std::result::Result<_, _>>().map(Reply::Answers)
        })
    }

    /// Where a keep at one end makes the rest of the pool irrelevant.
    fn by_best(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        asking: &Asking,
        depths: [usize; 2],
    ) -> Result<Replies<W>> {
        let summaries = dice.feed(
            cx,
            &Summarising {
                sums: Vec::new(),
                depths,
                reading: Reading { real: self.real, scoring: None },
            },
        )?;
        replies(cx, summaries, |summary| {
            self.reply(summary.best.into_iter().flatten().map(Entry::new).collect(), asking)
        })
    }

    fn by_listing(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        asking: &Asking,
    ) -> Result<Replies<W>> {
        let lists =
            dice.feed(cx, &Listing { ordered: self.ordered, unique: self.unique.clone() })?;
        cx.spend(
            lists.items.iter().map(|(list, _)| list.len() * (1 + self.rules.len()) / 2).sum(),
        )?;
        replies(cx, lists, |list| self.reply(list, asking))
    }

    fn bag(&self, entries: Vec<Entry>) -> Bag {
        Bag { entries, real: self.real, scoring: None }
    }

    fn reply(&self, entries: Vec<Entry>, asking: &Asking) -> std::result::Result<Reply, Fault> {
        let mut bag = self.bag(entries);
        finish(&mut bag, &self.rules)?;
        asking.reply(bag)
    }
}

/// For a drop at one end: sums over the whole pool, less the dice that go.
fn by_dropped<W: Weight>(
    cx: &mut Context<'_>,
    dice: &(impl Feed<W> + ?Sized),
    fold: Summarising,
) -> Result<Replies<W>> {
    let summaries = dice.feed(cx, &fold)?;
    replies(cx, summaries, |Summary { sums, best }| {
        let answer = |(sum, asked): (Word, &Asked)| {
            let mut worths =
                best.iter().flatten().map(|&value| asked.worth(value, false, fold.reading.scoring));
            worths.try_fold(sum, |sum, worth| Binary::Subtract.apply(sum, worth))
        };
        sums.into_iter()
            .zip(&fold.sums)
            .map(answer)
            .collect::<std::result::Result<_, _>>()
            .map(Reply::Answers)
    })
}

fn replies<S, W: Weight>(
    cx: &mut Context<'_>,
    states: Dist<S, W>,
    reply: impl Fn(S) -> std::result::Result<Reply, Fault>,
) -> Result<Replies<W>> {
    cx.spend(8 * states.items.len())?;
    let replies = states.items.into_iter().map(|(state, weight)| Ok((reply(state)?, weight)));
    replies
        .collect::<std::result::Result<_, _>>()
        .map(|items| Replies::Other(Dist::new(items)))
        .map_err(|fault| cx.refuse(fault))
}
