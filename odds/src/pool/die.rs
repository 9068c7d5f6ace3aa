//! What becomes of one die under the modifiers that act on each die alone.
//!
//! The die is a distribution, and each modifier turns it into another. An explosion that adds dice
//! turns it into a [`Cascade`], and later modifiers act on every part of that. For `d4ro1!max3`:
//!
//! ```text
//!        the first die, in 16ths          each extra die, in 4ths
//!        ends            goes on          ends            goes on
//! d4     1:4 2:4 3:4 4:4
//! ro1    1:1 2:5 3:5 4:5
//! !      1:1 2:5 3:5     4:5              1:1 2:1 3:1     4:1
//! max3   1:1 2:5 3:5     3:5              1:1 2:1 3:1     3:1
//! ```

use dicevm_compiler::ir::{Act, Band, Binary, Cap, Explode, Modifier, Redraw, Test, Word, encode};

use super::loops::{Turn, redrawn};
use super::phase::Phase;
use super::{Entry, series};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};

/// A die and the extra dice that its explosion adds. Each die that goes on brings one more.
#[derive(Debug, Clone)]
pub(super) struct Cascade<W> {
    pub first: Turn<Entry, W>,
    pub extra: Turn<Entry, W>,
    /// There are at most this many extra dice.
    pub cap: u32,
}

impl<W: Weight> Cascade<W> {
    pub fn single(die: Dist<Entry, W>) -> Self {
        Self { first: Turn::last(die), extra: Turn::last(Dist::empty()), cap: 0 }
    }

    /// What the modifiers for each die in a phase make of one. `faces` are what it draws from.
    pub fn new(
        cx: &mut Context<'_>,
        die: Dist<Entry, W>,
        phase: &Phase,
        faces: &Dist<Word, W>,
    ) -> Result<Self> {
        let mut cascade = Self::single(die);
        let mut faces = Faces { integers: faces, real: phase.starts_real };
        let mut picks = Vec::new();
        for &modifier in &phase.each_die {
            match modifier {
                Modifier::Widen if faces.real => {}
                Modifier::Widen => {
                    let widen = |die: &Entry| Entry { value: encode(die.value, true), ..*die };
                    cascade.first = cascade.first.map(widen);
                    cascade.extra = cascade.extra.map(widen);
                    faces.real = true;
                }
                Modifier::Min(floor) => {
                    cascade.change(cx, &faces, |cx, dice| adjust(cx, dice, Binary::Max, floor))?
                }
                Modifier::Max(ceiling) => {
                    cascade.change(cx, &faces, |cx, dice| adjust(cx, dice, Binary::Min, ceiling))?
                }
                Modifier::Adjust(op, by) => {
                    cascade.change(cx, &faces, |cx, dice| adjust(cx, dice, op, by))?
                }
                Modifier::Explode(rule) if rule.compound => {
                    cascade.change(cx, &faces, |cx, dice| faces.compound(cx, dice, rule))?
                }
                Modifier::Explode(rule) => cascade.explode(cx, &faces, rule)?,
                Modifier::Implode(rule) => {
                    cascade.change(cx, &faces, |cx, dice| faces.implode(cx, dice, rule))?
                }
                Modifier::Reroll(rule) => {
                    cascade.change(cx, &faces, |cx, dice| faces.reroll(cx, dice, rule))?
                }
                Modifier::Pick(selector) => picks.extend(selector.test().map(Test::band)),
                Modifier::Act(act) => cascade.act(cx, &faces, act, &std::mem::take(&mut picks))?,
                Modifier::Unique(_)
                | Modifier::Quota(_)
                | Modifier::Select(_)
                | Modifier::Target(_)
                | Modifier::Critical(..)
                | Modifier::Sort(_) => unreachable!("these do not act on each die alone"),
            }
        }
        Ok(cascade)
    }

    pub fn explodes(&self) -> bool {
        !self.first.goes_on.is_empty()
    }

    pub fn parts(&self) -> [&Dist<Entry, W>; 4] {
        [&self.first.ends, &self.first.goes_on, &self.extra.ends, &self.extra.goes_on]
    }

    /// Whether it brings extra dice whose values have other odds than its own.
    pub fn has_unlike_extra(&self) -> bool {
        let [first, extra] = [&self.first, &self.extra].map(|turn| turn.map(|die| die.value));
        self.explodes()
            && (first.ends.items != extra.ends.items || first.goes_on.items != extra.goes_on.items)
    }

    pub fn has_drops(&self) -> bool {
        self.parts().iter().any(|part| part.items.iter().any(|(die, _)| die.dropped))
    }

    /// Replaces each kept die by a value whose odds `body` gives. The chance of a fault is left out.
    pub fn mapped(
        &self,
        cx: &mut Context<'_>,
        body: &mut impl FnMut(&mut Context<'_>, Word) -> Result<Dist<Word, W>>,
    ) -> Result<Self> {
        let mut map = |dice: &Dist<Entry, W>| {
            let (dropped, kept) = dice.partition(|die| die.dropped);
            let mut values = Mixture::new();
            for (die, chance) in &kept.items {
                let value = body(cx, die.value)?;
                values.add_all(cx, &value, chance)?;
            }
            let entries = values.finish().map(|&value| Entry::new(value));
            Ok(Dist { failed: 0.0, ..entries }.plus(dropped))
        };
        let first = self.first.try_each(&mut map)?;
        let extra =
            if self.explodes() { self.extra.try_each(map)? } else { Turn::last(Dist::empty()) };
        Ok(Self { first, extra, cap: self.cap })
    }

    /// The number of dice that it is certain to have.
    pub fn min_len(&self) -> i64 {
        let never_ends = self.first.ends.is_empty() && self.extra.ends.is_empty();
        if self.explodes() && never_ends { i64::from(self.cap) + 1 } else { 1 }
    }

    fn explode(
        &mut self,
        cx: &mut Context<'_>,
        faces: &Faces<'_, W>,
        rule: Explode<Word>,
    ) -> Result<()> {
        let (extra, (_, cap)) = (faces.of_explosion(cx, rule)?, rule.redraw.band_and_cap());
        self.add_extra(|die| draws_again(rule.redraw, die), &extra, cap);
        Ok(())
    }

    fn add_extra(&mut self, explodes: impl Fn(&Entry) -> bool, extra: &Turn<Word, W>, cap: u32) {
        assert!(!self.explodes(), "a phase has one explosion that adds dice");
        let exploded = |&value: &Word| Entry { exploded: true, ..Entry::new(value) };
        let (exploding, ends) = self.first.ends.partition(explodes);
        self.first = Turn { ends, goes_on: exploding.map(|die| exploded(&die.value)) };
        (self.extra, self.cap) = (extra.map(exploded), cap);
    }

    /// An act on the dice whose values are in any of these bands.
    fn act(
        &mut self,
        cx: &mut Context<'_>,
        faces: &Faces<'_, W>,
        act: Act,
        bands: &[Band],
    ) -> Result<()> {
        let sizes = self.parts().map(Dist::cost).into_iter().chain([faces.integers.cost()]);
        cx.spend(sizes.sum::<Steps>() * bands.len())?;
        let passes = |value: Word| bands.iter().any(|band| band.contains(value));
        let is_picked = |die: &Entry| !die.dropped && passes(die.value);
        match act {
            Act::Reroll(Cap(0)) | Act::Explode(Cap(0)) => Ok(()),
            Act::Keep | Act::Drop => self.change(cx, faces, |_, dice| {
                let goes = |die: &Entry| die.dropped || passes(die.value) != (act == Act::Keep);
                Ok(dice.map(|die| Entry { dropped: goes(die), ..*die }))
            }),
            Act::Reroll(Cap(cap)) => self.change(cx, faces, |cx, dice| {
                replace(cx, dice, is_picked, |cx| redrawn(cx, &faces.values(), passes, cap))
            }),
            Act::Explode(Cap(cap)) => {
                self.add_extra(is_picked, &Turn::split(&faces.values(), |&face| passes(face)), cap);
                Ok(())
            }
            Act::AddOne => unreachable!("it does not act on each die alone"),
        }
    }

    /// Runs a modifier that adds no dice on every part.
    fn change(
        &mut self,
        cx: &mut Context<'_>,
        faces: &Faces<'_, W>,
        modifier: impl Fn(&mut Context<'_>, &Dist<Entry, W>) -> Result<Dist<Entry, W>>,
    ) -> Result<()> {
        let Self { first, extra, .. } = self;
        for dice in [&mut first.ends, &mut first.goes_on, &mut extra.ends, &mut extra.goes_on] {
            if !dice.is_empty() {
                cx.spend(dice.cost() + faces.integers.cost())?;
                *dice = modifier(cx, dice)?;
            }
        }
        Ok(())
    }
}

fn adjust<W: Weight>(
    cx: &Context<'_>,
    dice: &Dist<Entry, W>,
    op: Binary,
    by: Word,
) -> Result<Dist<Entry, W>> {
    dice.try_map(|die| op.apply(die.value, by).map(|value| Entry { value, ..*die }))
        .map_err(|fault| cx.refuse(fault))
}

/// Whether a die draws at least once under a rule.
pub(super) fn draws_again(rule: Redraw<Word>, die: &Entry) -> bool {
    let (band, cap) = rule.band_and_cap();
    cap > 0 && !die.dropped && band.contains(die.value)
}

/// Gives each die that is `chosen` a value that does not depend on its old one. It still counts as
/// exploded if it did before.
pub(super) fn replace<W: Weight>(
    cx: &mut Context<'_>,
    dice: &Dist<Entry, W>,
    chosen: impl Fn(&Entry) -> bool,
    mut new_values: impl FnMut(&mut Context<'_>) -> Result<Dist<Word, W>>,
) -> Result<Dist<Entry, W>> {
    let (chosen, mut result) = dice.partition(chosen);
    let (exploded, plain) = chosen.partition(|die| die.exploded);
    for (dice, exploded) in [(plain, false), (exploded, true)] {
        if !dice.is_empty() {
            let values = new_values(cx)?.scaled(&dice.mass());
            result = result.plus(values.map(|&value| Entry { exploded, ..Entry::new(value) }));
        }
    }
    Ok(result)
}

/// A kind of die, in a pool of integers or of reals.
pub(super) struct Faces<'a, W> {
    pub integers: &'a Dist<Word, W>,
    pub real: bool,
}

impl<W: Weight> Faces<'_, W> {
    /// The faces as values of the pool.
    pub fn values(&self) -> Dist<Word, W> {
        self.integers.map(|&face| encode(face, self.real))
    }

    fn reroll(
        &self,
        cx: &mut Context<'_>,
        dice: &Dist<Entry, W>,
        rule: Redraw<Word>,
    ) -> Result<Dist<Entry, W>> {
        let (band, cap) = rule.band_and_cap();
        let new_values =
            |cx: &mut Context<'_>| redrawn(cx, &self.values(), |face| band.contains(face), cap);
        replace(cx, dice, |die| draws_again(rule, die), new_values)
    }

    fn compound(
        &self,
        cx: &mut Context<'_>,
        dice: &Dist<Entry, W>,
        rule: Explode<Word>,
    ) -> Result<Dist<Entry, W>> {
        let (exploding, others) = dice.partition(|die| draws_again(rule.redraw, die));
        if exploding.is_empty() {
            return Ok(others);
        }
        let add = if self.real { Binary::AddReal } else { Binary::Add };
        let (faces, (_, cap)) = (self.of_explosion(cx, rule)?, rule.redraw.band_and_cap());
        let values = accumulate(cx, &exploding, add, &faces, cap)?;
        Ok(others.plus(values.map(|&value| Entry { exploded: true, ..Entry::new(value) })))
    }

    fn implode(
        &self,
        cx: &mut Context<'_>,
        dice: &Dist<Entry, W>,
        rule: Redraw<Word>,
    ) -> Result<Dist<Entry, W>> {
        let (imploding, others) = dice.partition(|die| draws_again(rule, die) && !die.exploded);
        if imploding.is_empty() {
            return Ok(others);
        }
        let subtract = if self.real { Binary::SubtractReal } else { Binary::Subtract };
        let (band, cap) = rule.band_and_cap();
        let faces = Turn::split(&self.values(), |&face| band.contains(face));
        let values = accumulate(cx, &imploding, subtract, &faces, cap)?;
        Ok(others.plus(values.map(|&value| Entry::new(value))))
    }

    /// What the next face of an explosion is worth. It is tested before it penetrates.
    fn of_explosion(&self, cx: &mut Context<'_>, rule: Explode<Word>) -> Result<Turn<Word, W>> {
        let passes =
            |redraw: Redraw<Word>, face| redraw.test.band().contains(encode(face, self.real));
        let faces = match rule.reroll {
            Some(reroll) => {
                let (_, rerolls) = reroll.band_and_cap();
                redrawn(cx, self.integers, |face| passes(reroll, face), rerolls + 1)?
            }
            None => self.integers.clone(),
        };
        let worth = |face: &Word| encode(face.saturating_sub(rule.penetrate.into()), self.real);
        Ok(Turn::split(&faces, |&face| passes(rule.redraw, face)).map(worth))
    }
}

/// Adds or subtracts up to `cap` faces, for as long as each is one that goes on.
fn accumulate<W: Weight>(
    cx: &mut Context<'_>,
    dice: &Dist<Entry, W>,
    op: Binary,
    faces: &Turn<Word, W>,
    cap: u32,
) -> Result<Dist<Word, W>> {
    let first = Turn { ends: Dist::empty(), goes_on: dice.map(|die| die.value) };
    series::sum(cx, first, op, faces, cap)
}
