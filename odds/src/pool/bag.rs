//! One definite pool, and what keeps, drops and questions make of it.

use dicevm_compiler::ir::*;
use smallvec::SmallVec;

use crate::tree::Question;

pub(crate) type Answers = SmallVec<[Word; 3]>;
pub(super) type Resolve<'a> = &'a dyn Fn(Arg) -> Word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Entry {
    pub value: Word,
    pub dropped: bool,
    /// It exploded, or was born of an explosion.
    pub chained: bool,
}

impl Entry {
    pub fn new(value: Word) -> Self {
        Self { value, dropped: false, chained: false }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bag {
    /// Equals are in list order.
    pub(super) entries: Vec<Entry>,
    pub(super) real: bool,
    pub(super) scoring: Option<Scoring>,
}

/// A run of keeps and drops, each of which ranks the whole list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Selection {
    /// By [`End`].
    pub(super) keep: [usize; 2],
    pub(super) drop: [usize; 2],
    spare_earlier: bool,
}

impl Selection {
    pub(super) const ALL: Self = Self { keep: [usize::MAX; 2], drop: [0; 2], spare_earlier: false };

    pub fn new(mut rules: impl Iterator<Item = Select>, word: Resolve<'_>) -> Result<Self, Fault> {
        rules.try_fold(Self::ALL, |selection, rule| {
            Ok(selection.and(rule, Fault::unless_negative(word(rule.count))?))
        })
    }

    pub(super) fn and(mut self, rule: Select, count: usize) -> Self {
        let end = rule.end as usize;
        match rule.keep {
            true => self.keep[end] = self.keep[end].min(count),
            false => self.drop[end] = self.drop[end].max(count),
        }
        Self { spare_earlier: rule.ranking.ties == Ties::EarlierStays, ..self }
    }

    /// The ranks, from the lowest, that are kept out of `len`.
    pub(super) fn kept(&self, len: usize) -> std::ops::Range<usize> {
        let [low, high] =
            [0, 1].map(|end| self.drop[end].max(len.saturating_sub(self.keep[1 - end])).min(len));
        low..(len - high).max(low)
    }

    pub(super) fn apply(&self, entries: &mut [Entry]) {
        let kept = self.kept(entries.len());
        let mut ranking: Vec<usize> = (0..entries.len()).collect();
        ranking.sort_by_key(|&at| (entries[at].value, if self.spare_earlier { !at } else { at }));
        ranking[kept.start..].sort_by_key(|&at| (entries[at].value, at));
        for (rank, at) in ranking.into_iter().enumerate() {
            entries[at].dropped |= !kept.contains(&rank);
        }
    }

    pub fn apply_across(&self, bags: &mut [Bag]) {
        let real = bags.iter().any(|bag| bag.real);
        let widened = |bag: &Bag| -> Vec<Entry> {
            bag.entries
                .iter()
                .map(|entry| Entry { value: encode(entry.value, real && !bag.real), ..*entry })
                .collect()
        };
        let mut joined: Vec<Entry> = bags.iter().flat_map(widened).collect();
        self.apply(&mut joined);
        bags.iter_mut()
            .flat_map(|bag| &mut bag.entries)
            .zip(joined)
            .for_each(|(entry, joined)| entry.dropped = joined.dropped);
        // What was dropped no longer matters, and forgetting it lets equal outcomes merge.
        bags.iter_mut().for_each(|bag| bag.entries.retain(|entry| !entry.dropped));
    }
}

/// A [`Question`] whose numbers are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    Total,
    Sum,
    Count(Band),
    /// The sum of `take` entries, after skipping `skip` from one end.
    Slice {
        end: End,
        skip: usize,
        take: usize,
    },
    First,
}

impl Asked {
    pub fn new(question: Question, word: Resolve<'_>) -> Result<Self, Fault> {
        Ok(match question {
            Question::First => Self::First,
            Question::Query(Query::Total) => Self::Total,
            Question::Query(Query::Sum) => Self::Sum,
            Question::Query(Query::Count) => Self::Count(Band::ALL),
            Question::Query(Query::CountWhere(test)) => {
                Self::Count(Band::new(test.compare, word(test.against)))
            }
            Question::Query(Query::Best(end, count)) => {
                Self::Slice { end, skip: 0, take: Fault::unless_negative(word(count))? }
            }
            Question::Query(Query::Nth(rank)) => {
                let rank = Fault::unless_negative(word(rank)).unwrap_or(0);
                Self::Slice { end: End::Highest, skip: rank.saturating_sub(1), take: rank.min(1) }
            }
        })
    }

    /// What one counted entry adds to the answer.
    pub fn worth(self, value: Word, real: bool, scoring: Option<Scoring>) -> Word {
        match (self, scoring) {
            (Self::Total, Some(scoring)) => encode(scoring.score(value), real),
            (Self::Count(band), _) => band.contains(value).into(),
            _ => value,
        }
    }

    pub fn addition(self, real: bool) -> Binary {
        if real && !matches!(self, Self::Count(_)) { Binary::AddReal } else { Binary::Add }
    }

    /// Narrows the kept ranks to those that count.
    pub fn ranks(self, kept: std::ops::Range<usize>) -> std::ops::Range<usize> {
        let Self::Slice { end, skip, take } = self else { return kept };
        let (skip, stop) = (skip.min(kept.len()), skip.saturating_add(take).min(kept.len()));
        match end {
            End::Lowest => kept.start + skip..kept.start + stop,
            End::Highest => kept.end - stop..kept.end - skip,
        }
    }
}

impl Bag {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn answer(&self, asked: Asked) -> Result<Word, Fault> {
        let mut kept: SmallVec<[Word; 16]> =
            self.entries.iter().filter(|entry| !entry.dropped).map(|entry| entry.value).collect();
        if let Asked::Slice { .. } = asked {
            kept.sort_unstable();
        }
        let add = |sum, &value| {
            asked.addition(self.real).apply(sum, asked.worth(value, self.real, self.scoring))
        };
        kept[asked.ranks(0..kept.len())].iter().try_fold(0, add)
    }
}
