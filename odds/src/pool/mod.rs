//! The odds of the answers that a pool gives.

mod bag;
mod die;
mod fold;
mod last;
mod ranked;
mod roll;

use dicevm_compiler::ir::*;

pub(crate) use self::bag::{Answers, Bag, Selection};
use self::bag::{Asked, Entry, Resolve};
use self::die::{Chain, Loop, Rule};
use self::fold::{Fold, States};
use self::last::Last;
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
        steps: &[Modifier],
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
