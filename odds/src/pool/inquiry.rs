//! What is asked of a pool, and the forms that the answer can take.

use dicevm_compiler::ir::{Arg, Fault, Limits, Modifier, Query, Word};
use smallvec::SmallVec;

use super::Entry;
use super::bag::Bag;
use super::query::{Form, Valuation};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::tree::Wanted;

pub(crate) type Words = SmallVec<[Word; 3]>;

/// What one outcome of a pool gives.
#[derive(Debug, Clone)]
pub(crate) enum Answer {
    /// One for each query.
    Numbers(Words),
    Pool(Bag),
}

impl Answer {
    /// How many numbers or entries it holds.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Pool(bag) => bag.len(),
        }
    }
}

pub(crate) enum AnswerOdds<W> {
    /// The usual case of one number, which is cheaper as a bare word.
    Number(Dist<Word, W>),
    /// In any order, and they may repeat. Interning them merges them more cheaply than a sort would.
    General { answers: Vec<(Answer, W)>, failed: f64 },
}

impl<W: Weight> AnswerOdds<W> {
    /// The same answers, with this chance of a fault.
    pub fn failing(self, failed: f64) -> Self {
        match self {
            Self::Number(numbers) => Self::Number(Dist { failed, ..numbers }),
            Self::General { answers, .. } => Self::General { answers, failed },
        }
    }

    pub(super) fn general(answers: Vec<(Answer, W)>) -> Self {
        Self::General { answers, failed: 0.0 }
    }
}

/// Modifiers that draw nothing, and what is wanted of the pool that they leave.
pub(crate) struct Inquiry {
    pub(super) modifiers: Vec<Modifier<Word>>,
    pub(super) wanted: Wanted<Word>,
}

impl Inquiry {
    pub const KEPT: Self = Self { modifiers: Vec::new(), wanted: Wanted::Kept };

    pub fn new(
        modifiers: &[Modifier],
        wanted: &Wanted,
        limits: &Limits,
        word: &impl Fn(Arg) -> Word,
    ) -> Result<Self, Fault> {
        let modifiers = modifiers.iter().map(|modifier| modifier.resolve(limits, word));
        let modifiers = modifiers.collect::<Result<_, _>>()?;
        let wanted = match wanted {
            Wanted::Queries(queries) => {
                let queries = queries.iter().map(|query| query.resolve(limits, word));
                Wanted::Queries(queries.collect::<Result<_, _>>()?)
            }
            Wanted::First => Wanted::First,
            Wanted::Kept => Wanted::Kept,
            Wanted::Whole => Wanted::Whole,
        };
        Ok(Self { modifiers, wanted })
    }

    /// The same, for a pool whose entries have been made reals.
    pub fn already_widened(mut self) -> Self {
        self.modifiers.retain(|modifier| *modifier != Modifier::Widen);
        self
    }

    /// The queries, if each is a sum over all the entries.
    pub fn sums(&self) -> Option<&[Query<Word>]> {
        let Wanted::Queries(queries) = &self.wanted else { return None };
        queries.iter().all(|&query| Form::of(query) == Form::SumOfKept).then_some(queries)
    }

    pub fn wants_first(&self) -> bool {
        self.wanted == Wanted::First
    }

    /// Puts it to a pool that a local holds.
    pub fn of_bag<W: Weight>(&self, cx: &mut Context<'_>, bag: &Bag) -> Result<AnswerOdds<W>> {
        if self.wants_first() && bag.len() == 0 {
            cx.note_fault(Fault::EmptyList);
            return Ok(AnswerOdds::Number(Dist::failing(1.0)));
        }
        let mut bag = bag.clone();
        cx.spend(Steps(1 + bag.len() / 4) * (1 + self.modifiers.len()))?;
        bag.modify(&self.modifiers).map_err(|fault| cx.refuse(fault))?;
        if self.wants_first() {
            // The bag is sorted, but the entries of a list are alike, so any may have been first.
            let each = W::ratio(1, bag.len() as u64);
            let entries = bag.entries.iter().map(|entry| (entry.value, each.clone()));
            return Ok(AnswerOdds::Number(Dist::new(entries.collect())));
        }
        let answer = self.read(bag).map_err(|fault| cx.refuse(fault))?;
        Ok(AnswerOdds::general(vec![(answer, W::one())]))
    }

    /// What the modifiers make of one entry of a list.
    pub(super) fn of_lone_entry<W: Weight>(
        &self,
        cx: &Context<'_>,
        entry: &Dist<Word, W>,
        real: bool,
    ) -> Result<Dist<Word, W>> {
        if self.modifiers.is_empty() {
            return Ok(entry.clone());
        }
        let modified = entry.try_map(|&value| {
            let valuation = Valuation { real, scoring: None };
            let mut bag = Bag { entries: vec![Entry::new(value)], valuation };
            bag.modify(&self.modifiers).map(|()| bag.entries[0].value)
        });
        modified.map_err(|fault| cx.refuse(fault))
    }

    /// Reads a pool that has been through the modifiers.
    pub fn read(&self, bag: Bag) -> Result<Answer, Fault> {
        Ok(match &self.wanted {
            Wanted::Queries(queries) => bag.answer(queries)?,
            Wanted::First => {
                let first = bag.entries.first().ok_or(Fault::EmptyList)?;
                Answer::Numbers(Words::from_elem(first.value, 1))
            }
            Wanted::Kept => Answer::Pool(Bag::of_values(bag.values().collect(), bag.valuation)),
            Wanted::Whole => Answer::Pool(bag.normalised()),
        })
    }
}

pub(super) fn answer_each<S, W: Weight>(
    cx: &mut Context<'_>,
    states: Vec<(S, W)>,
    answer: impl Fn(S) -> Result<Answer, Fault>,
) -> Result<AnswerOdds<W>> {
    cx.spend(Steps(8) * states.len())?;
    let answers = states.into_iter().map(|(state, weight)| Ok((answer(state)?, weight)));
    let answers = answers.collect::<Result<_, Fault>>().map_err(|fault| cx.refuse(fault))?;
    Ok(AnswerOdds::general(answers))
}
