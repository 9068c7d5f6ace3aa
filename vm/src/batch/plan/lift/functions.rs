//! Lifts the instructions that make a new pool of plain values: `filter`, `without`, `combine`, `map`
//! and `deal`.
//!
//! Each takes the entries of its pools as a list of columns, changes the list, and feeds it to a new
//! pool. `filter(3d6, >= 5)` feeds all three dice, each only in the lanes where it passes.

use super::Lifter;
use super::control::Block;
use super::tray::Tray;
use super::unroll::Results;
use crate::Fault;
use crate::arithmetic::{Compare, Unary};
use crate::batch::plan::contents::{Change, Contents};
use crate::batch::plan::kept::{Copies, Listed};
use crate::batch::plan::pool::PlannedPool;
use crate::batch::plan::range::Range;
use crate::batch::plan::step::Failure;
use crate::batch::plan::value::{Bounded, Form};
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Die, Entries, Local, RankArithmetic, Shelf, Test};

/// The most work that the scalar VM counts for one card.
const MAX_CARD_COST: f64 = 4.0;

impl Lifter<'_> {
    /// The kept entries in the tray. If an `if` has chosen among pools, a lane has those of its own.
    fn list_tray(&mut self, singly: bool) -> Planned<Listed> {
        self.visit_tray();
        let mut lists = Vec::new();
        for (pool, has_it) in self.pools_in_tray()? {
            let mut list = self.builder.list(&pool, singly)?;
            for entry in &mut list.entries {
                entry.count = self.builder.only_where(has_it, entry.count);
            }
            lists.push((list, has_it));
        }
        let size = lists.iter().fold(None, |size, &(Listed { size: own, .. }, has_it)| {
            Some(size.map_or(own, |size| self.builder.choose(has_it, own, size)))
        });
        // Only crafted code has integers in one arm and reals in the other.
        if !lists.windows(2).all(|pair| pair[0].0.is_real() == pair[1].0.is_real()) {
            return Err(Unsupported::Combination);
        }
        let mut all = self.concatenate(lists.into_iter().map(|(list, _)| list).collect())?;
        all.size = size.unwrap_or(all.size);
        Ok(all)
    }

    /// Some lists as one, which holds reals if any of them does.
    fn concatenate(&mut self, mut lists: Vec<Listed>) -> Planned<Listed> {
        if lists.iter().any(Listed::is_real) {
            lists.iter_mut().try_for_each(|list| self.widen(list))?;
        }
        let contents = lists.iter().map(|list| list.contents).reduce(Contents::union);
        let contents = contents.unwrap_or(Contents::new(Range::only(0), Form::Integer));
        let size = lists.iter().fold(Bounded::ZERO, |size, list| self.builder.add(size, list.size));
        Ok(Listed {
            entries: lists.into_iter().flat_map(|list| list.entries).collect(),
            size,
            contents,
        })
    }

    fn widen(&mut self, list: &mut Listed) -> Planned {
        if !list.is_real() {
            list.contents = list.contents.changed(Change::Widen).ok_or(Unsupported::NearLimit)?;
            for entry in &mut list.entries {
                entry.value = self.builder.unary(Unary::ToReal, entry.value);
            }
        }
        Ok(())
    }

    /// Leaves in the tray a pool of some of the entries of one that had `before`.
    fn put_subset_in_tray(&mut self, entries: &[Copies], before: Bounded, contents: Contents) {
        let size =
            entries.iter().fold(Bounded::ZERO, |size, entry| self.builder.add(size, entry.count));
        let pool =
            self.builder.pool_of(entries, size.within(Range::new(0, before.range.high)), contents);
        self.put_in_tray(pool);
    }

    pub(super) fn filter(&mut self, test: Test<Bounded>) -> Planned {
        let Listed { mut entries, size, mut contents } = self.list_tray(false)?;
        for entry in &mut entries {
            let passes = self.builder.passes(entry.value, test);
            entry.count = self.builder.only_where(passes, entry.count);
        }
        contents.values = contents.values.passing(test.compare, test.against.range);
        entries.retain(|entry| entry.count.known() != Some(0));
        entries.iter_mut().for_each(|entry| entry.value = entry.value.within(contents.values));
        self.put_subset_in_tray(&entries, size, contents);
        Ok(())
    }

    pub(super) fn without(&mut self, shelf: Shelf) -> Planned {
        let other = self.shelves[shelf.0 as usize].clone();
        let is_real = self.tray.holds_reals() || other.holds_reals();
        let pool = self.one_pool(is_real)?;
        self.tray = other;
        let other = self.one_pool(is_real)?;
        let entries = self.builder.without(&pool, &other)?;
        let contents = Contents { is_in_order: false, ..pool.contents.of_plain_values() };
        self.put_subset_in_tray(&entries, pool.size(), contents);
        Ok(())
    }

    /// The tray as one pool, of reals if those are wanted.
    fn one_pool(&mut self, wants_reals: bool) -> Planned<PlannedPool> {
        if let Tray::One { ref pool, .. } = self.tray
            && pool.contents.form.is_real() == wants_reals
        {
            let pool = **pool;
            self.visit_tray();
            return Ok(pool);
        }
        let mut list = self.list_tray(false)?;
        if wants_reals {
            self.widen(&mut list)?;
        }
        Ok(self.builder.pool_of(&list.entries, list.size, list.contents))
    }

    pub(super) fn combine(&mut self, shelves: &[Shelf]) -> Planned {
        self.spend(Work::steps(shelves.len() as i64));
        self.charge(Bounded::ONE, shelves.len());
        let mut lists = Vec::new();
        for shelf in shelves {
            self.tray = self.shelves[shelf.0 as usize].clone();
            lists.push(self.list_tray(false)?);
        }
        let Listed { entries, size, contents } = self.concatenate(lists)?;
        let size = self.checked_count(size)?;
        let pool = self.builder.pool_of(&entries, size, contents);
        self.put_in_tray(pool);
        Ok(())
    }

    pub(super) fn deal(&mut self, count: Bounded, die: &Die) -> Planned {
        let deck = self.faces_of(die)?;
        let wanted = self.builder.require(count, 0, Failure::Naming(Fault::NegativeCount));
        let (count, cards) = self.builder.deal(wanted, &deck)?;
        let count = self.checked_count(count)?;
        self.spend(Work::steps(count.range.high) * MAX_CARD_COST);
        self.charge(count, 1);
        let hand = self.builder.pool_of(&cards, count, Contents::new(deck.range(), Form::Integer));
        self.put_in_tray(hand);
        Ok(())
    }

    /// Lifts the `map` at `at`, and returns the index of the next instruction to lift.
    pub(super) fn begin_map(
        &mut self,
        at: usize,
        entry: Local,
        entries: Entries,
    ) -> Planned<usize> {
        let singly = self.fits_unrolled(at, self.tray.max_entries());
        let Listed { entries: list, size, contents } = self.list_tray(singly)?;
        let is_in_order = contents.is_in_order;
        self.charge(size, self.program.turn_cost(at));
        if singly {
            let results = Results::Entries { mapped: Vec::new(), entries, size, is_in_order };
            return Ok(self.unroll(at, entry, list, results));
        }
        // Each turn takes the last value of the list that has no more entries before it than turns.
        let mut before = Bounded::ZERO;
        let start = |entry: &Copies| {
            let after =
                self.builder.add(before, entry.count).within(Range::new(0, size.range.high));
            std::mem::replace(&mut before, after)
        };
        let starts: Vec<_> = list.iter().map(start).collect();
        let listing = self.begin_listing(at, size, entries)?;
        let mut value = list.first().map_or(Bounded::ZERO, |first| first.value);
        for (entry, start) in list.iter().zip(starts) {
            let is_reached = self.builder.compare(listing.index, Compare::AtLeast, start);
            value = self.builder.choose(is_reached, entry.value, value);
        }
        self.locals[entry.0 as usize] = value;
        self.blocks.push(Block::Map { listing, is_in_order });
        Ok(at + 1)
    }

    pub(super) fn end_map(&mut self, at: usize) -> usize {
        match self.blocks.pop() {
            Some(Block::Unrolled(unrolled)) => return self.end_unrolled_turn(unrolled),
            Some(Block::Map { listing, is_in_order }) => self.end_listing(listing, is_in_order),
            _ => unreachable!("the verifier has paired the brackets"),
        }
        at + 1
    }
}
