//! The odds of the answers that a pool gives, by the cheapest method that is exact.

mod bag;
mod die;
mod fold;
mod ranked;
mod roll;

use dicevm_compiler::ir::*;

pub(crate) use self::bag::{Answers, Bag, Selection};
use self::bag::{Asked, Entry, Resolve, encode};
use self::die::{Chain, Loop, Rule};
use self::fold::{Fold, Listing, Reading, States, Summarising, Summary, Summing};
pub(crate) use self::roll::Roll;
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::tree::Questions;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Reply {
    Answers(Answers),
    Whole(Bag),
}

impl Reply {
    /// The memory that it takes once interned.
    pub fn words(&self) -> usize {
        20 + if let Self::Whole(bag) = self { 2 * bag.len() } else { 0 }
    }
}

pub(crate) enum Replies<W> {
    /// To a single question.
    Lone(Dist<Word, W>),
    Other(Dist<Reply, W>),
}

/// Some steps that draw nothing, and then questions; `None` asks for the whole pool.
pub(crate) struct Asking {
    rules: Vec<Rule>,
    asked: Option<Vec<Asked>>,
}

impl Asking {
    pub fn new(
        steps: &[Effect],
        questions: &Questions,
        word: Resolve<'_>,
    ) -> std::result::Result<Self, Fault> {
        let asked = questions.as_ref().map(|questions| {
            questions.iter().map(|&question| Asked::new(question, word)).collect()
        });
        Ok(Self {
            rules: Rule::resolve(steps.iter().copied(), &Limits::default(), word)?,
            asked: asked.transpose()?,
        })
    }

    pub fn wants_first(&self) -> bool {
        self.asked.as_deref() == Some(&[Asked::First])
    }

    /// `None` for the first entry of an empty list.
    pub fn of_bag<W: Weight>(
        &self,
        cx: &mut Context<'_>,
        mut bag: Bag,
    ) -> Result<Option<Replies<W>>> {
        cx.spend((1 + bag.len() / 4) * (1 + self.rules.len()))?;
        finish(&mut bag, &self.rules).map_err(|fault| cx.refuse(fault))?;
        if self.wants_first() {
            // The entries of a list are alike, so the first is any of them.
            let entries =
                bag.entries.iter().map(|entry| (entry.value, W::ratio(1, bag.len() as u64)));
            return Ok((bag.len() > 0).then(|| Replies::Lone(Dist::new(entries.collect()))));
        }
        Ok(Some(Replies::Other(Dist::certain(self.reply(bag).map_err(|fault| cx.refuse(fault))?))))
    }

    fn reply(&self, mut bag: Bag) -> std::result::Result<Reply, Fault> {
        let Some(asked) = &self.asked else {
            bag.entries.iter_mut().for_each(|entry| entry.chained = false);
            bag.entries.sort_by_key(|entry| entry.value);
            return Ok(Reply::Whole(bag));
        };
        asked
            .iter()
            .map(|&asked| bag.answer(asked))
            .collect::<std::result::Result<_, _>>()
            .map(Reply::Answers)
    }
}

/// Runs rules that draw nothing on a definite pool.
fn finish(bag: &mut Bag, rules: &[Rule]) -> std::result::Result<(), Fault> {
    for rule in rules {
        match *rule {
            Rule::Select(selection) => selection.apply(&mut bag.entries),
            Rule::Target(scoring) => bag.scoring = Some(scoring),
            Rule::Apply(op, by) => bag
                .entries
                .iter_mut()
                .try_for_each(|entry| op.apply(entry.value, by).map(|value| entry.value = value))?,
            Rule::Widen if !bag.real => {
                bag.entries.iter_mut().for_each(|entry| entry.value = encode(entry.value, true));
                (bag.real, bag.scoring) = (true, bag.scoring.map(Scoring::widened));
            }
            _ => {}
        }
    }
    Ok(())
}

/// A way to feed a pool's dice to any fold.
trait Feed<W: Weight> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>>;

    /// The chain and how many there are, if all the dice are alike.
    fn alike(&self) -> Option<(&Chain<W>, usize)> {
        None
    }
}

impl<W: Weight> Feed<W> for [(Chain<W>, usize)] {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        self.iter().try_fold(fold.start(), |states, (chain, count)| {
            fold.push_chains(cx, states, chain, *count)
        })
    }

    fn alike(&self) -> Option<(&Chain<W>, usize)> {
        if let [(chain, count)] = self { Some((chain, *count)) } else { None }
    }
}

/// A group or a list: so many independent entries from each distribution.
pub(crate) fn of_entries<W: Weight>(
    cx: &mut Context<'_>,
    parts: &[(&Dist<Word, W>, usize)],
    real: bool,
    asking: &Asking,
) -> Result<Replies<W>> {
    let entries =
        |dist: &Dist<Word, W>| Dist { failed: 0.0, ..dist.map(|&value| Entry::new(value)) };
    if let ([(first, count)], true) = (parts, asking.wants_first()) {
        let widens = !real && !asking.rules.is_empty();
        let others = if first.failed > 0.0 { first.mass().power(count - 1) } else { W::one() };
        return Ok(Replies::Lone(first.map(|&value| encode(value, widens)).scaled(&others)));
    }
    cx.spend(parts.iter().map(|(dist, _)| dist.cost()).sum())?;
    let chains: Vec<_> =
        parts.iter().map(|&(dist, count)| (Chain::single(entries(dist)), count)).collect();
    let last = Last {
        real,
        unique: None,
        rules: asking.rules.clone(),
        ordered: real && chains.len() > 1,
        has_dropped: false,
    };
    last.answer(cx, &chains[..], asking)
}

/// The end of a term: what is left to do once its dice have been fed.
struct Last<W> {
    real: bool,
    unique: Option<(Loop, Dist<Word, W>)>,
    /// Rules that draw nothing.
    rules: Vec<Rule>,
    /// Whether the order of a whole list can show.
    ordered: bool,
    /// Whether some dice come already dropped.
    has_dropped: bool,
}

impl<W: Weight> Last<W> {
    fn answer(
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
