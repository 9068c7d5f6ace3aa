//! The kernel that rolls a term: one column of dice at a time, through its stages, to its sinks.
//!
//! A loop over redraws runs in masked rounds, until no lane is owed a face.

use super::arithmetic::blend;
use super::draw::Generator;
use super::sinks::{Feeder, Mask, with_mask};
use super::{Columns, Input};
use crate::Fault;
use crate::batch::lanes::{Column, Lane, Lanes, SimdLevel};
use crate::batch::plan::{Chain, Mapping, Reroll, Stage, Term};
use crate::rules::Band;

/// A [`Band`] in lanes.
#[derive(Clone, Copy)]
struct Matcher<L> {
    /// The band's low end plus the lane's minimum, which lets a signed comparison do for an
    /// unsigned one.
    offset: L,
    last: L,
    outside: L,
}

impl<L: Lane> Matcher<L> {
    fn new(band: Band) -> Self {
        let [low, high] =
            [band.low, band.high].map(|end| L::wrap(end.clamp(L::MIN.word(), L::MAX.word())));
        let offset = low.add(L::MIN);
        Self { offset, last: high.sub(offset), outside: L::mask(band.outside) }
    }

    #[inline(always)]
    fn mask(self, value: L) -> L {
        L::mask(value.sub(self.offset) <= self.last) ^ self.outside
    }
}

impl Chain {
    /// Runs `turn` until it reports that no lane wants another, or to the cap.
    fn run(
        self,
        mut wanted: bool,
        mut turn: impl FnMut() -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        for _ in 0..self.turns {
            if !wanted {
                break;
            }
            wanted = turn()?;
        }
        if wanted && !self.capped { Err(Fault::Improbable) } else { Ok(()) }
    }
}

type Scratch<L> = Box<Column<L>>;

pub(super) struct Kernel<L> {
    pub generator: Generator,
    simd: SimdLevel,
    /// Scratch columns that are not in use. The latest is taken first, being still in the cache.
    free: Vec<Scratch<L>>,
    /// How many extra dice each lane has yet to draw.
    owed: Scratch<L>,
    /// The lanes in which the current die compounded.
    compounded: Scratch<L>,
    /// For `unique`: the dice so far.
    earlier: Vec<Scratch<L>>,
}

impl<L: Lane> Kernel<L> {
    pub fn new(simd: SimdLevel) -> Self {
        Self {
            generator: Generator::new(simd, &mut crate::Random::seeded(0).0),
            simd,
            free: Vec::new(),
            owed: Column::boxed(),
            compounded: Column::boxed(),
            earlier: Vec::new(),
        }
    }

    /// Turns a column of 0 and 1 into a mask, which lasts until the next roll.
    pub fn mask_of(&mut self, live: &Column<L>) -> &Column<L> {
        let mask = &mut *self.compounded;
        self.simd.each(move |i| mask[i] = live[i].neg());
        &self.compounded
    }

    /// Lends scratch columns to `work`.
    fn with_scratch<const N: usize, R>(
        &mut self,
        work: impl FnOnce(&mut Self, [&mut Column<L>; N]) -> R,
    ) -> R {
        let mut scratch = [(); N].map(|()| self.free.pop().unwrap_or_else(Column::boxed));
        let result = work(self, scratch.each_mut().map(|column| &mut **column));
        self.free.extend(scratch.into_iter().rev());
        result
    }

    pub fn roll(
        &mut self,
        term: &Term,
        columns: &Columns<'_, L>,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        let count = columns.read(term.count);
        let dice = columns.largest(count.input(), term.most);
        let plain = matches!(&term.first.mapping, Mapping::Stairs { slope: true, jumps } if jumps.is_empty())
            && term.stages.is_empty()
            && term.sides.is_none()
            && term.roll_over.is_none();
        if plain
            && let Input::Constant(_) = count.input()
            && let Some(sum) = feeder.lone_sum()
        {
            let sum = &mut columns.write(sum);
            self.with_scratch(|this, [spare]| {
                this.generator.sum(&term.first, dice as usize, sum, spare)
            });
            return Ok(());
        }

        let explosion = term.stages.iter().position(|stage| matches!(stage, Stage::Explode { .. }));
        if explosion.is_some() {
            self.owed.fill(L::ZERO);
        }
        match term.roll_over {
            None => self.initial_dice(term, dice, count.input(), columns, feeder)?,
            Some(chain) => self.rounds(term, dice, chain, feeder)?,
        }
        self.free.append(&mut self.earlier);
        explosion.map_or(Ok(()), |stage| self.extra_dice(term, stage, feeder))
    }

    fn initial_dice(
        &mut self,
        term: &Term,
        dice: i64,
        count: Input<'_, L>,
        columns: &Columns<'_, L>,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [values, live]| {
            for die in (0..dice).map(L::wrap) {
                let mask = match count {
                    Input::Constant(_) => None,
                    Input::Column(count) => {
                        let mask = &mut *live;
                        this.simd.each(move |i| mask[i] = L::mask(count[i] > die));
                        Some(&*live)
                    }
                };
                match term.sides {
                    None => this.generator.fill(&term.first, values),
                    Some(sides) => this.generator.fill_varying(columns.read(sides).input(), values),
                }
                this.stages(term, 0, values, mask)?;
                feeder.feed(values, mask);
            }
            Ok(())
        })
    }

    /// Rolls all the dice again in the lanes where they came up equal.
    fn rounds(
        &mut self,
        term: &Term,
        dice: i64,
        chain: Chain,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [values, live, equal, first]| {
            equal.fill(!L::ZERO);
            let mut round = || {
                let mut again = false;
                live.copy_from_slice(&equal[..]);
                for die in 0..dice {
                    this.generator.fill(&term.first, values);
                    if die == 0 {
                        first.copy_from_slice(&values[..]);
                    } else {
                        let (equal, first, values) = (&mut *equal, &*first, &*values);
                        again = this.simd.any(move |i| {
                            equal[i] = equal[i] & L::mask(values[i] == first[i]);
                            equal[i]
                        });
                    }
                    this.stages(term, 0, values, Some(live))?;
                    feeder.feed(values, Some(live));
                }
                Ok(again)
            };
            chain.run(round()?, round)
        })
    }

    /// Draws the dice that explosions have earned, one a lane in each round.
    fn extra_dice(
        &mut self,
        term: &Term,
        stage: usize,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        let Stage::Explode { band, chain, penetrate, ref reroll } = term.stages[stage] else {
            return Ok(());
        };
        let (explodes, penalty) = (Matcher::new(band), L::from(penetrate));
        self.with_scratch(|this, [values, live]| {
            let owed = &*this.owed;
            chain.run(this.simd.any(move |i| owed[i]), || {
                this.extra_face(term, reroll.as_ref(), values)?;
                let (owed, faces, mask) = (&mut *this.owed, &mut *values, &mut *live);
                let more = this.simd.any(move |i| {
                    let (face, takes) = (faces[i], L::mask(owed[i] > L::ZERO));
                    (faces[i], mask[i]) = (face.sub(penalty), takes);
                    owed[i] = owed[i].add(takes & !explodes.mask(face));
                    owed[i]
                });
                this.stages(term, stage + 1, values, Some(live))?;
                feeder.feed(values, Some(live));
                Ok(more)
            })
        })
    }

    fn extra_face(
        &mut self,
        term: &Term,
        reroll: Option<&Reroll>,
        faces: &mut Column<L>,
    ) -> Result<(), Fault> {
        self.generator.fill(&term.die, faces);
        reroll.map_or(Ok(()), |reroll| self.reroll(reroll, faces, None))
    }

    fn stages(
        &mut self,
        term: &Term,
        from: usize,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
    ) -> Result<(), Fault> {
        for (index, stage) in term.stages.iter().enumerate().skip(from) {
            let values = &mut *values;
            match *stage {
                Stage::Clamp(range) => {
                    let (low, high) = (L::wrap(range.low), L::wrap(range.high));
                    self.simd.each(move |i| values[i] = values[i].max(low).min(high));
                }
                Stage::Reroll(ref reroll) => self.reroll(reroll, values, mask)?,
                Stage::Unique { band, chain } => {
                    self.unique(term, Matcher::new(band), chain, values, mask)?
                }
                Stage::Explode { band, .. } => {
                    let (explodes, owed) = (Matcher::new(band), &mut *self.owed);
                    with_mask!(live = mask => self.simd.each(move |i| {
                        owed[i] = owed[i].sub(explodes.mask(values[i]) & live.at(i));
                    }));
                }
                Stage::Compound { band, chain, penetrate, ref reroll, .. } => {
                    let (explodes, penalty) = (Matcher::new(band), L::from(penetrate));
                    if let Some(Stage::Implode { .. }) = term.stages.get(index + 1) {
                        let (compounded, values) = (&mut *self.compounded, &*values);
                        let any = L::mask(chain.turns > 0);
                        self.simd.each(move |i| compounded[i] = explodes.mask(values[i]) & any);
                    }
                    let combine =
                        move |value: L, face: L, open: L| value.add(face.sub(penalty) & open);
                    self.accumulate(term, explodes, chain, reroll.as_ref(), values, mask, combine)?;
                }
                Stage::Implode { band, chain } => self.with_scratch(|this, [untouched]| {
                    let mut mask = mask;
                    if let [.., Stage::Compound { .. }] = term.stages[..index] {
                        let (out, compounded) = (&mut *untouched, &*this.compounded);
                        with_mask!(live = mask => {
                            this.simd.each(move |i| out[i] = !compounded[i] & live.at(i))
                        });
                        mask = Some(untouched);
                    }
                    let combine = |value: L, face: L, open: L| value.sub(face & open);
                    this.accumulate(term, Matcher::new(band), chain, None, values, mask, combine)
                })?,
            }
        }
        Ok(())
    }

    /// Folds extra faces into a die for as long as the newest one matches.
    #[expect(clippy::too_many_arguments, reason = "each one is a part of the rule")]
    fn accumulate(
        &mut self,
        term: &Term,
        matcher: Matcher<L>,
        chain: Chain,
        reroll: Option<&Reroll>,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
        combine: impl Fn(L, L, L) -> L + Copy,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [faces, open]| {
            let (out, tested) = (&mut *open, &*values);
            let wanted = with_mask!(live = mask => this.simd.any(move |i| {
                out[i] = matcher.mask(tested[i]) & live.at(i);
                out[i]
            }));
            chain.run(wanted, || {
                this.extra_face(term, reroll, faces)?;
                let (values, open, faces) = (&mut *values, &mut *open, &*faces);
                Ok(this.simd.any(move |i| {
                    values[i] = combine(values[i], faces[i], open[i]);
                    open[i] = open[i] & matcher.mask(faces[i]);
                    open[i]
                }))
            })
        })
    }

    fn reroll(
        &mut self,
        reroll: &Reroll,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
    ) -> Result<(), Fault> {
        let rejects = Matcher::new(reroll.band);
        self.with_scratch(|this, [faces]| {
            reroll.chain.run(true, || {
                this.generator.fill(&reroll.die, faces);
                let (values, faces) = (&mut *values, &*faces);
                Ok(with_mask!(live = mask => this.simd.any(move |i| {
                    values[i] = blend(rejects.mask(values[i]), faces[i], values[i]);
                    rejects.mask(values[i]) & live.at(i)
                })))
            })
        })
    }

    fn unique(
        &mut self,
        term: &Term,
        matcher: Matcher<L>,
        chain: Chain,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [faces, clash]| {
            let find_clashes = |this: &Self, values: &Column<L>, clash: &mut Column<L>| {
                clash.fill(L::ZERO);
                for earlier in this.earlier.iter().map(|earlier| &**earlier) {
                    let clash = &mut *clash;
                    this.simd.each(move |i| clash[i] = clash[i] | L::mask(values[i] == earlier[i]));
                }
                with_mask!(live = mask => this.simd.any(move |i| {
                    clash[i] = clash[i] & matcher.mask(values[i]) & live.at(i);
                    clash[i]
                }))
            };
            chain.run(find_clashes(this, values, clash), || {
                this.generator.fill(&term.die, faces);
                let (out, faces, redrawn) = (&mut *values, &*faces, &*clash);
                this.simd.each(move |i| out[i] = blend(redrawn[i], faces[i], out[i]));
                Ok(find_clashes(this, values, clash))
            })
        })?;
        let mut copy = self.free.pop().unwrap_or_else(Column::boxed);
        copy.copy_from_slice(&values[..]);
        self.earlier.push(copy);
        Ok(())
    }
}
