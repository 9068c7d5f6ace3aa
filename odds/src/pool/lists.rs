//! Whole lists of dice, which carry a pool from one phase to the next.

use std::collections::hash_map;

use dicevm_compiler::ir::Word;
use foldhash::HashMap;

use super::die::{Cascade, Faces};
use super::fold::{Feed, Fold, Listing, States, Unique};
use super::phase::Phase;
use super::{Lists, selection};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};

/// Lists some dice that have been through a phase's modifiers for each die, and runs the rest of
/// it.
pub(super) fn finish_phase<W: Weight>(
    cx: &mut Context<'_>,
    dice: &impl Feed<W>,
    phase: &Phase,
    faces: &Dist<Word, W>,
    keeps_order: bool,
) -> Result<Lists<W>> {
    let unique = Unique::of(phase, faces);
    let lists = dice.feed(cx, &Listing { keeps_order, unique: unique.as_ref() })?;
    let passes = selection::runs(&phase.selects).count().max(1);
    cx.spend(lists.cost() * 8 * passes)?;
    let lists = lists.map(|list| {
        let mut list = list.clone();
        selection::apply(&phase.selects, &mut list);
        if !keeps_order {
            list.sort_unstable();
        }
        list
    });
    let Some(joint) = &phase.joint else { return Ok(lists) };
    let values = Faces { integers: faces, real: phase.ends_real() }.values();
    joint.apply(cx, &lists, &values, keeps_order)
}

/// The dice of some lists, each of which goes through a phase's modifiers for each die.
pub(super) struct ListedDice<'a, W> {
    pub lists: &'a Lists<W>,
    pub phase: &'a Phase,
    pub faces: &'a Dist<Word, W>,
}

impl<W: Weight> ListedDice<'_, W> {
    pub fn push_onto<F: Fold<W>>(
        &self,
        cx: &mut Context<'_>,
        fold: &F,
        start: &States<F, W>,
    ) -> Result<States<F, W>> {
        let mut cascades = HashMap::default();
        let mut mixture = Mixture::new();
        for (list, chance) in &self.lists.items {
            let mut states = start.clone();
            for &die in list {
                let cascade = match cascades.entry(die) {
                    hash_map::Entry::Occupied(known) => known.into_mut(),
                    hash_map::Entry::Vacant(new) => {
                        new.insert(Cascade::new(cx, Dist::certain(die), self.phase, self.faces)?)
                    }
                };
                states = fold.push_cascade(cx, &states, cascade)?;
            }
            mixture.add_all(cx, &states, chance)?;
        }
        Ok(mixture.finish())
    }
}

impl<W: Weight> Feed<W> for ListedDice<'_, W> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        self.push_onto(cx, fold, &fold.start())
    }
}
