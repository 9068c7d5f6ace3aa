//! The instructions that make a new pool of plain values: `filter`, `without`, `combine`, `deal`,
//! and the start of a `map`.

use super::state::State;
use super::trial::Trial;
use super::{Entry, Note};
use crate::Fault;
use crate::deck::{Deck, Node};
use crate::rules::{Arg, Die, Entries, Shelf, Test};
use crate::source::{FaceSource, Faces};
use crate::word::{Word, encode};

/// Room that is kept between trials to save allocations.
#[derive(Debug, Clone, Default)]
pub(super) struct Buffers {
    pub values: Vec<Word>,
    /// What `without` removes, and whether each has yet to meet its equal.
    unwanted: Vec<(Word, bool)>,
    deck: Vec<Node>,
}

/// A deal that took more nodes than this gives their memory back.
const MAX_DECK_CAPACITY: usize = 1 << 20;

impl<N: Note> State<N> {
    /// Pays for a visit to each entry of the tray, and settles it.
    fn visit_tray(&mut self, trial: &mut Trial<'_, impl FaceSource>) -> Result<(), Fault> {
        trial.spend(self.tray.pool.entries.len())?;
        self.tray.pool.settle(&mut self.tray.scratch);
        Ok(())
    }

    /// Gives the first entry to map, if there is one.
    #[inline(never)]
    pub fn begin_map(
        &mut self,
        kind: Entries,
        turn_cost: usize,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<Option<Word>, Fault> {
        self.visit_tray(trial)?;
        self.loops.begin_map(kind, turn_cost, &mut self.tray.pool, trial)
    }

    #[inline(never)]
    pub fn filter(
        &mut self,
        test: Test,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        self.visit_tray(trial)?;
        let band = test.try_map(trial.resolver())?.band();
        let (pool, values) = (&mut self.tray.pool, &mut self.buffers.values);
        values.clear();
        pool.push_kept(values);
        values.retain(|&value| band.contains(value));
        pool.gather(values, Entries::of(pool.real));
        Ok(())
    }

    #[inline(never)]
    pub fn without(
        &mut self,
        shelf: Shelf,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        self.visit_tray(trial)?;
        let (pool, other) = (&mut self.tray.pool, &self.shelves[shelf.0 as usize]);
        trial.spend(other.entries.len())?;
        let Buffers { values, unwanted, .. } = &mut self.buffers;
        let real = pool.real || other.real;
        unwanted.clear();
        unwanted.extend(other.kept().map(|value| (encode(value, real && !other.real), true)));
        unwanted.sort_unstable();
        values.clear();
        pool.push_kept(values);
        values.retain_mut(|value| {
            *value = encode(*value, real && !pool.real);
            // Those that have met their equal sort first, so the list stays in order.
            let first = unwanted.partition_point(|&entry| entry < (*value, true));
            let equal = unwanted.get_mut(first).filter(|(other, _)| other == value);
            equal.map(|(_, is_waiting)| *is_waiting = false).is_none()
        });
        pool.gather(values, Entries::of(real));
        Ok(())
    }

    #[inline(never)]
    pub fn combine(
        &mut self,
        shelves: &[Shelf],
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let shelves = shelves.iter().map(|shelf| &self.shelves[shelf.0 as usize]);
        let (real, values) = (shelves.clone().any(|pool| pool.real), &mut self.buffers.values);
        values.clear();
        for pool in shelves {
            trial.spend(1 + pool.entries.len())?;
            let start = values.len();
            pool.push_kept(values);
            trial.limits.check_count(values.len() as i64)?;
            values[start..]
                .iter_mut()
                .for_each(|value| *value = encode(*value, real && !pool.real));
        }
        self.tray.pool.gather(values, Entries::of(real));
        Ok(())
    }

    #[inline(never)]
    pub fn deal(
        &mut self,
        count: Arg,
        die: &Die,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let faces = match die {
            Die::Numbered(sides) => Faces::Numbered(trial.limits.check_sides(trial.word(*sides))?),
            Die::Listed(faces) => Faces::Listed(faces),
            Die::Ranged(faces) => Faces::Ranged(faces),
            Die::Weighted(_) => unreachable!("the verifier refuses such a deck"),
        };
        let count = trial.limits.check_hand(trial.word(count), faces.len())?;
        let mut deck = Deck::new(faces, &mut self.buffers.deck);
        trial.spend(count.saturating_mul(deck.card_cost()))?;
        self.tray.pool.gather(&[], Entries::Integers);
        for _ in 0..count {
            let card = trial.source.deal(&mut deck)?;
            self.tray.pool.entries.push(Entry::new(card, N::first(card)));
        }
        if self.buffers.deck.capacity() > MAX_DECK_CAPACITY {
            self.buffers.deck = Vec::new();
        }
        Ok(())
    }
}
