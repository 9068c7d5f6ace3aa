//! One way in which a pool can fall, and what modifiers and queries make of it.

use std::hash::{Hash, Hasher};

use dicevm_compiler::ir::{Binary, Fault, Modifier, Query, Select, Window, Word, encode};
use smallvec::SmallVec;

use super::query::{Form, Valuation, counted_ranks};
use super::{Answer, Entry, joint, selection, walk};

type Selects = SmallVec<[Select<Word>; 4]>;

/// A pool whose values are known. They may have been sorted, but equal ones keep the order in which
/// they were rolled, since ties are decided by that.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Bag {
    pub(super) entries: Vec<Entry>,
    pub(super) valuation: Valuation,
}

/// Bags that differ in anything else seldom meet.
impl Hash for Bag {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_usize(self.len());
        self.entries
            .iter()
            .for_each(|entry| hasher.write_i64(entry.value ^ -Word::from(entry.dropped)));
    }
}

impl Bag {
    pub(super) fn of_values(mut values: Vec<Word>, valuation: Valuation) -> Self {
        values.sort_unstable();
        Self { entries: values.into_iter().map(Entry::new).collect(), valuation }
    }

    /// A pool with no target, whose entries are in this order.
    pub fn new(values: Vec<Word>, real: bool) -> Self {
        let entries = values.into_iter().map(Entry::new).collect();
        Self { entries, valuation: Valuation { real, scoring: None } }
    }

    /// The values of the kept entries, as they are listed.
    pub fn values(&self) -> impl Iterator<Item = Word> {
        self.entries.iter().filter(|entry| !entry.dropped).map(|entry| entry.value)
    }

    pub(super) fn sorted_values(&self) -> SmallVec<[Word; 16]> {
        let mut values: SmallVec<_> = self.values().collect();
        values.sort_unstable();
        values
    }

    pub fn is_real(&self) -> bool {
        self.valuation.real
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Runs modifiers that draw nothing.
    pub fn modify(&mut self, modifiers: &[Modifier<Word>]) -> Result<(), Fault> {
        // Keeps and drops wait for the next change of values, since a run is settled as a whole.
        let (mut waiting, mut picks) = (Selects::new(), Vec::new());
        for &modifier in modifiers {
            match modifier {
                Modifier::Select(select) => waiting.push(select),
                Modifier::Target(target) => self.valuation.scoring = Some(target.scoring()),
                Modifier::Critical(..) | Modifier::Sort(_) => {}
                Modifier::Widen => self.settled(&mut waiting).widen(),
                Modifier::Min(floor) => self.settled(&mut waiting).adjust(Binary::Max, floor)?,
                Modifier::Max(ceiling) => {
                    self.settled(&mut waiting).adjust(Binary::Min, ceiling)?
                }
                Modifier::Adjust(op, by) => self.settled(&mut waiting).adjust(op, by)?,
                Modifier::Pick(selector) => picks.push(selector),
                Modifier::Act(act) => {
                    let entries = &mut self.settled(&mut waiting).entries;
                    for at in joint::chosen(entries, &std::mem::take(&mut picks), act) {
                        entries[at].dropped = true;
                    }
                }
                Modifier::Explode(_)
                | Modifier::Quota(_)
                | Modifier::Implode(_)
                | Modifier::Reroll(_)
                | Modifier::Unique(_) => unreachable!("the tree lets only a term draw"),
            }
        }
        self.settled(&mut waiting);
        Ok(())
    }

    /// Runs the keeps and drops that are waiting.
    fn settled(&mut self, waiting: &mut Selects) -> &mut Self {
        selection::apply(waiting, &mut self.entries);
        waiting.clear();
        self
    }

    fn adjust(&mut self, op: Binary, by: Word) -> Result<(), Fault> {
        for entry in &mut self.entries {
            entry.value = op.apply(entry.value, by)?;
        }
        Ok(())
    }

    fn widen(&mut self) {
        if !self.valuation.real {
            for entry in &mut self.entries {
                entry.value = encode(entry.value, true);
            }
            self.valuation = self.valuation.widened();
        }
    }

    /// Keeps and drops across several pools, as if they were one list. The entries that go are
    /// removed, so that outcomes which differ only in those can merge.
    pub fn select_across(bags: &mut [Self], selects: &[Select<Word>]) {
        let real = bags.iter().any(|bag| bag.valuation.real);
        let mut joined = Vec::new();
        for bag in bags.iter() {
            let widens = real && !bag.valuation.real;
            let widened = |entry: &Entry| Entry { value: encode(entry.value, widens), ..*entry };
            joined.extend(bag.entries.iter().map(widened));
        }
        selection::apply(selects, &mut joined);
        let mut joined = joined.into_iter();
        for bag in bags {
            bag.entries.retain(|_| joined.next().is_some_and(|entry| !entry.dropped));
        }
    }

    pub(super) fn answer(&self, queries: &[Query<Word>]) -> Result<Answer, Fault> {
        let numbers = queries.iter().map(|&query| self.query(query));
        numbers.collect::<Result<_, _>>().map(Answer::Numbers)
    }

    pub fn query(&self, query: Query<Word>) -> Result<Word, Fault> {
        let add = self.valuation.addition(query);
        let add = |sum, value| add.apply(sum, self.valuation.worth(query, value));
        match Form::of(query) {
            Form::SumOfKept => self.values().try_fold(0, add),
            Form::SumOfSlice(_) => {
                let kept = self.sorted_values();
                kept[counted_ranks(query, Window::after(kept.len(), []))]
                    .iter()
                    .copied()
                    .try_fold(0, add)
            }
            Form::Pattern => walk::of_sorted(query, &self.sorted_values(), self.valuation),
        }
    }

    /// Forgets what nothing can ask of a pool on a shelf, so that more outcomes merge.
    pub(super) fn normalised(mut self) -> Self {
        for entry in &mut self.entries {
            entry.exploded = false;
        }
        self.entries.sort_by_key(|entry| entry.value);
        self
    }
}
