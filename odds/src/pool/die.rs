//! What becomes of one die under the modifiers that act on each die alone.

use dicevm_compiler::ir::*;

use super::bag::{Entry, Resolve, Selection};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::Dist;

#[derive(Debug, Clone, Copy)]
pub(super) struct Loop {
    pub band: Band,
    pub cap: u32,
}

/// An [`Modifier`] whose numbers are known.
#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    Widen,
    Apply(Binary, Word),
    Explode { again: Loop, compound: bool, penetrate: bool, reroll: Option<Loop> },
    Implode(Loop),
    Reroll(Loop),
    Unique(Loop),
    Select(Selection),
    Target(Scoring),
}

impl Rule {
    /// Joins each run of keeps and drops, and leaves out what changes no result.
    pub fn resolve(
        effects: impl Iterator<Item = Modifier>,
        limits: &Limits,
        word: Resolve<'_>,
    ) -> std::result::Result<Vec<Self>, Fault> {
        let band = |test: Test| Band::new(test.compare, word(test.against));
        let again = |redraw: Redraw| {
            Ok(Loop { band: band(redraw.test), cap: limits.check_cap(word(redraw.cap))? })
        };
        let mut rules = Vec::new();
        for effect in effects {
            let rule = match effect {
                Modifier::Widen => Self::Widen,
                Modifier::Min(floor) => Self::Apply(Binary::Max, word(floor)),
                Modifier::Max(ceiling) => Self::Apply(Binary::Min, word(ceiling)),
                Modifier::Adjust(op, by) => Self::Apply(op, word(by)),
                Modifier::Explode(Explode { redraw, compound, penetrate, reroll }) => {
                    Self::Explode {
                        again: again(redraw)?,
                        compound,
                        penetrate,
                        reroll: reroll.map(again).transpose()?,
                    }
                }
                Modifier::Implode(redraw) => Self::Implode(again(redraw)?),
                Modifier::Reroll(redraw) => Self::Reroll(again(redraw)?),
                Modifier::Unique(redraw) => Self::Unique(again(redraw)?),
                Modifier::Select(select) => {
                    let earlier = rules.pop_if(|rule| matches!(rule, Self::Select(_)));
                    let earlier = if let Some(Self::Select(earlier)) = earlier {
                        earlier
                    } else {
                        Selection::ALL
                    };
                    Self::Select(earlier.and(select, Fault::unless_negative(word(select.count))?))
                }
                Modifier::Target(target) => Self::Target(Scoring {
                    success: band(target.success),
                    failure: target.failure.map_or(Band::EMPTY, band),
                }),
                Modifier::Critical(..) | Modifier::Sort(_) => continue,
            };
            rules.push(rule);
        }
        Ok(rules)
    }

    pub fn acts_on_each_die(&self) -> bool {
        !matches!(self, Self::Unique(_) | Self::Select(_) | Self::Target(_))
    }
}

/// A die and the extra dice that it brings. Each pair is the dice that end the chain, and those
/// that bring another.
#[derive(Debug, Clone)]
pub(super) struct Chain<W> {
    pub first: [Dist<Entry, W>; 2],
    pub extra: [Dist<Entry, W>; 2],
    pub cap: u32,
}

impl<W: Weight> Chain<W> {
    pub fn single(die: Dist<Entry, W>) -> Self {
        Self { first: [die, Dist::empty()], extra: [Dist::empty(), Dist::empty()], cap: 0 }
    }

    pub fn explodes(&self) -> bool {
        !self.first[1].is_empty()
    }
}

/// A kind of die, in a pool of integers or of reals.
pub(super) struct Faces<W> {
    pub integers: Dist<Word, W>,
    pub real: bool,
}

impl<W: Weight> Faces<W> {
    pub fn values(&self) -> Dist<Word, W> {
        self.integers.map(|&face| encode(face, self.real))
    }

    pub fn chain(
        &self,
        cx: &mut Context<'_>,
        die: Dist<Entry, W>,
        rules: &[Rule],
    ) -> Result<Chain<W>> {
        let mut chain = Chain::single(die);
        for rule in rules {
            if let Rule::Explode {
                again: again @ Loop { cap: 1.., .. },
                compound: false,
                penetrate,
                reroll,
            } = *rule
            {
                let [ends, goes_on] =
                    chain.first[0].split(|die| !die.dropped && again.band.contains(die.value));
                let born = |value: &Word| Entry { chained: true, ..Entry::new(*value) };
                let extra = self
                    .extra_faces(cx, again.band, penetrate, reroll)?
                    .map(|faces| faces.map(born));
                chain = Chain {
                    first: [ends, goes_on.map(|die| born(&die.value))],
                    extra,
                    cap: again.cap,
                };
                continue;
            }
            for dice in
                chain.first.iter_mut().chain(&mut chain.extra).filter(|dice| !dice.is_empty())
            {
                cx.spend(dice.cost() + self.integers.cost())?;
                *dice = self.apply(cx, dice, rule)?;
            }
        }
        Ok(chain)
    }

    fn apply(
        &self,
        cx: &mut Context<'_>,
        dice: &Dist<Entry, W>,
        rule: &Rule,
    ) -> Result<Dist<Entry, W>> {
        let (again, skips_chained) = match *rule {
            Rule::Widen => {
                return Ok(dice.map(|die| Entry { value: encode(die.value, true), ..*die }));
            }
            Rule::Apply(op, by) => {
                let applied = dice.items.iter().map(|(die, weight)| {
                    Ok((Entry { value: op.apply(die.value, by)?, ..*die }, weight.clone()))
                });
                return applied
                    .collect::<std::result::Result<_, _>>()
                    .map(Dist::new)
                    .map_err(|fault| cx.refuse(fault));
            }
            Rule::Explode { again, .. } | Rule::Reroll(again) => (again, false),
            Rule::Implode(again) => (again, true),
            Rule::Unique(_) | Rule::Select(_) | Rule::Target(_) => return Ok(dice.clone()),
        };
        let [mut result, matched] = dice.split(|die| {
            again.cap > 0
                && again.band.contains(die.value)
                && !die.dropped
                && !(skips_chained && die.chained)
        });
        for (chained, dice) in [false, true]
            .into_iter()
            .zip(matched.split(|die| die.chained))
            .filter(|(_, dice)| !dice.is_empty())
        {
            let values = dice.map(|die| die.value);
            let (values, chained) = match *rule {
                Rule::Explode { penetrate, reroll, .. } => {
                    let faces = self.extra_faces(cx, again.band, penetrate, reroll)?;
                    (
                        accumulate(
                            cx,
                            values,
                            [Binary::Add, Binary::AddReal][usize::from(self.real)],
                            &faces,
                            again.cap,
                        )?,
                        true,
                    )
                }
                Rule::Implode(_) => {
                    let faces = self.values().split(|&face| again.band.contains(face));
                    (
                        accumulate(
                            cx,
                            values,
                            [Binary::Subtract, Binary::SubtractReal][usize::from(self.real)],
                            &faces,
                            again.cap,
                        )?,
                        chained,
                    )
                }
                _ => (
                    redrawn(cx, &self.values(), |face| again.band.contains(face), again.cap)?
                        .scaled(&values.mass()),
                    chained,
                ),
            };
            result = result.plus(values.map(|&value| Entry { chained, ..Entry::new(value) }));
        }
        Ok(result)
    }

    /// What the next face of an explosion is worth, where it ends the chain and where it does not.
    fn extra_faces(
        &self,
        cx: &mut Context<'_>,
        band: Band,
        penetrate: bool,
        reroll: Option<Loop>,
    ) -> Result<[Dist<Word, W>; 2]> {
        let in_band = |band: Band, face: Word| band.contains(encode(face, self.real));
        let faces = match reroll {
            Some(reroll) => {
                redrawn(cx, &self.integers, |face| in_band(reroll.band, face), reroll.cap + 1)?
            }
            None => self.integers.clone(),
        };
        Ok(faces.split(|&face| in_band(band, face)).map(|faces| {
            faces.map(|face| encode(face.saturating_sub(penetrate.into()), self.real))
        }))
    }
}

/// The last of up to `draws` faces, each but the first drawn because the one before was rejected.
pub(super) fn redrawn<W: Weight>(
    cx: &mut Context<'_>,
    faces: &Dist<Word, W>,
    rejected: impl Fn(Word) -> bool,
    draws: u32,
) -> Result<Dist<Word, W>> {
    let [good, bad] = faces.split(|&face| rejected(face));
    let again = bad.mass();
    cx.spend(faces.cost() + W::loop_cost(faces.len() + 32, again.words() * draws as usize))?;
    // 1 + r + … + r^(draws - 1), by doubling.
    let (mut series, mut power) = (W::zero(), W::one());
    for bit in (0..=draws.max(1).ilog2()).rev() {
        series.add(&series.times(&power));
        power = power.times(&power);
        if draws >> bit & 1 == 1 {
            series.add(&power);
            power = power.times(&again);
        }
    }
    let good = good.scaled(&series);
    let endless = draws >= cx.ir.limits.iterations && cx.cuts::<W>(power.to_f64());
    Ok(if endless { good } else { good.plus(bad.scaled(&again.power(draws as usize - 1))) })
}

/// Folds up to `cap` faces into some values, for as long as each face is one that goes on.
fn accumulate<W: Weight>(
    cx: &mut Context<'_>,
    values: Dist<Word, W>,
    op: Binary,
    faces: &[Dist<Word, W>; 2],
    cap: u32,
) -> Result<Dist<Word, W>> {
    cx.forbid_endless::<W>(faces[1].mass().to_f64(), cap)?;
    super::fold::run_chain(cx, Dist::empty(), values, cap, |cx, open| {
        let [ends, goes_on] = [0, 1].map(|at| super::fold::sum_of(cx, open, op, &faces[at]));
        Ok([ends?, goes_on?])
    })
}
