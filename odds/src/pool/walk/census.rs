//! How many dice of each kind a pool has, which is where the walk starts.
//!
//! An explosion makes dice depend on each other, but only through their number. `2d6!` has two dice
//! that show 1 to 5 and some 6s: none with a chance of 25/36, one with 25/108, and so on. Given how
//! many there are of those two kinds, all are independent.

use dicevm_compiler::ir::Word;

use super::Register;
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::{Dist, Measured, Mixture};
use crate::pool::Entry;
use crate::pool::die::Cascade;
use crate::pool::fold::Fold;
use crate::pool::sums::by_doubling;
use crate::table::{Row, Table};

/// A count that is this much less likely than a cut tail is cut with it.
const RARER_THAN_CUT: f64 = 1e-4;

/// The odds of how many dice some kinds have, as [weights to start a walk](Weight::walk_start).
pub(super) struct Census<W> {
    /// The register of each kind.
    pub registers: Vec<Register>,
    /// A column for each kind.
    pub counts: Table<W>,
}

/// The kinds that some dice are made of. Those with the same odds are one kind.
pub(super) struct Kinds<W>(pub Vec<Dist<Word, W>>);

impl<W: Weight> Kinds<W> {
    pub fn of(dice: &[(Cascade<W>, usize)]) -> Self {
        let mut kinds = Self(Vec::new());
        for part in dice.iter().flat_map(|(die, _)| die.parts()) {
            let kind = kept_values(part);
            if !kind.is_empty() && kinds.find(&kind).is_none() {
                kinds.0.push(kind);
            }
        }
        kinds
    }

    fn find(&self, kind: &Dist<Word, W>) -> Option<usize> {
        self.0.iter().position(|other| other.items == kind.items)
    }

    pub fn count(&self, cx: &mut Context<'_>, dice: &[(Cascade<W>, usize)]) -> Result<Table<W>> {
        let rolled = || dice.iter().filter(|(_, count)| *count > 0);
        let is_plain = |die: &Cascade<W>| !die.explodes() && !die.has_drops();
        let (mut plain, mut chance) = (Row::from_elem(0, self.0.len()), W::one());
        let mut counts = Table::new(self.0.len());
        for (die, count) in rolled().filter(|(die, _)| is_plain(die)) {
            let faces = kept_values(&die.first.ends);
            // A die has no kind if its every face fails.
            let Some(kind) = self.find(&faces) else { return Ok(counts) };
            plain[kind] += *count as Word;
            chance = chance.times(&W::walk_start(&faces.mass(), *count));
        }
        counts.add(&plain, &chance, &W::one());
        for (die, count) in rolled().filter(|(die, _)| !is_plain(die)) {
            let truncated_before = cx.truncated;
            let one = self.push_cascade(cx, &Fold::<W>::start(self), die)?;
            let (one, may_cut) = (Table::of(&one, self.0.len()), cx.truncated > truncated_before);
            let all = by_doubling(cx, &one, *count, |cx, a, b| sums(cx, a, b, may_cut), |_, _| {})?;
            counts = sums(cx, &counts, &all, may_cut)?;
        }
        Ok(counts)
    }
}

fn kept_values<W: Weight>(die: &Dist<Entry, W>) -> Dist<Word, W> {
    let kept = die.items.iter().filter(|(die, _)| !die.dropped);
    Dist::new(kept.map(|(die, chance)| (die.value, chance.clone())).collect())
}

impl Measured for Row {
    fn memory(&self) -> Memory {
        Memory::of::<Self>() + Memory::WORD * self.len()
    }
}

impl<W: Weight> Fold<W> for Kinds<W> {
    type State = Row;

    fn start(&self) -> Dist<Row, W> {
        Dist::certain(Row::from_elem(0, self.0.len()))
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        counts: &Dist<Row, W>,
        die: &Dist<Entry, W>,
    ) -> Result<Dist<Row, W>> {
        cx.spend(die.cost() + counts.cost())?;
        let (kept, (dropped, _)) = (kept_values(die), die.partition(|die| die.dropped));
        let with_one_more = match self.find(&kept) {
            Some(kind) => counts.scaled(&W::walk_start(&kept.mass(), 1)).map(|counts| {
                let mut counts = counts.clone();
                counts[kind] += 1;
                counts
            }),
            None => Dist::empty(),
        };
        if dropped.is_empty() {
            return Ok(with_one_more);
        }
        let mut mixture = Mixture::new();
        mixture.add_all(cx, &with_one_more, &W::one())?;
        mixture.add_all(cx, counts, &dropped.mass())?;
        Ok(mixture.finish())
    }
}

/// The counts of two independent sets of dice together.
fn sums<W: Weight>(
    cx: &mut Context<'_>,
    counts: &Table<W>,
    more: &Table<W>,
    may_cut: bool,
) -> Result<Table<W>> {
    let (mut sums, mut sum) = (Table::new(counts.width()), vec![0; counts.width()]);
    for (own, a) in counts.iter() {
        sums.pay(cx, more.len(), a.memory() * 2)?;
        for (others, b) in more.iter() {
            let chance = if may_cut { a.to_f64() * b.to_f64() } else { 1.0 };
            if !(chance < cx.negligible * RARER_THAN_CUT && cx.cut_if_negligible::<W>(chance)) {
                sum.iter_mut().zip(own.iter().zip(others)).for_each(|(sum, (a, b))| *sum = a + b);
                sums.add(&sum, a, b);
            }
        }
    }
    Ok(sums)
}

/// The states in which a walk can start, with only the counts filled in.
pub(super) fn together<W: Weight>(
    cx: &mut Context<'_>,
    censuses: &[Census<W>],
    width: usize,
) -> Result<Table<W>> {
    let mut states = Table::<W>::certain(&Row::from_elem(0, width));
    for Census { registers, counts } in censuses {
        let mut joined = Table::new(width);
        for (state, a) in states.iter() {
            joined.pay(cx, counts.len(), a.memory())?;
            let mut state = Row::from_slice(state);
            for (counts, b) in counts.iter() {
                registers.iter().zip(counts).for_each(|(&at, &count)| state[at] = count);
                joined.add(&state, a, b);
            }
        }
        states = joined;
    }
    Ok(states)
}
