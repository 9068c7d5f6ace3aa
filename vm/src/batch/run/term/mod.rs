//! The kernel that rolls a term. It draws one die for every lane, passes that column through the
//! term's stages, and feeds it to the sinks.
//!
//! Lanes need different numbers of draws. So a loop of redraws goes on until no lane wants another
//! face, and a mask keeps the faces from the lanes that have finished. Explosions that add dice
//! share one such loop: each lane counts the extra dice that it is *owed*, and they are drawn after
//! all the initial ones. Take `2d6!` in three lanes, with unused faces in brackets:
//!
//! ```text
//!                  faces          owed afterwards
//! first die      6   2   6          1   0   1
//! second die     3   5   6          1   0   2
//! extra die      6  (4)  1          1   0   1     a 6 pays for one die, and earns another
//! extra die      2  (6)  5          0   0   0
//! sum           17   7  18
//! ```

mod stages;

use super::columns::{ArgLanes, Columns};
use super::draw::Generator;
use super::mask::LaneBand;
use super::sinks::Feeder;
use crate::Fault;
use crate::batch::lanes::{Column, Lane, SimdLevel};
use crate::batch::plan::{LoopBound, RerollPlan, Stage, TermPlan};

type Scratch<L> = Box<Column<L>>;

pub(super) struct Kernel<L> {
    pub generator: Generator,
    simd: SimdLevel,
    /// Scratch columns that are not in use. The latest is taken first, as it is still in the cache.
    free: Vec<Scratch<L>>,
    /// How many extra dice each lane has yet to draw.
    owed: Scratch<L>,
    /// A mask of the lanes in which the current die compounded, for an implosion that comes next.
    compounded: Scratch<L>,
    /// The dice to the left of the current one, for `unique`.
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
        term: &TermPlan,
        columns: &Columns<'_, L>,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        let count = columns.read(term.count);
        let dice = columns.largest(count.lanes(), term.max_count);

        // The dice of a plain `NdS` that is only summed are added up as they are drawn.
        let is_plain = term.initial_die.is_consecutive()
            && term.stages.is_empty()
            && term.varying_sides.is_none()
            && term.roll_over.is_none();
        if is_plain
            && let ArgLanes::Constant(_) = count.lanes()
            && let Some(sum) = feeder.take_over_sum()
        {
            let sum = &mut columns.write(sum);
            self.with_scratch(|this, [spare]| {
                this.generator.sum(&term.initial_die, dice as usize, sum, spare)
            });
            return Ok(());
        }

        let explosion = term.stages.iter().position(|stage| matches!(stage, Stage::Explode { .. }));
        if explosion.is_some() {
            self.owed.fill(L::ZERO);
        }
        match term.roll_over {
            None => self.initial_dice(term, dice, count.lanes(), columns, feeder)?,
            Some(bound) => self.rounds(term, dice, bound, feeder)?,
        }
        self.free.append(&mut self.earlier);
        match explosion {
            Some(stage) => self.extra_dice(term, stage, feeder),
            None => Ok(()),
        }
    }

    /// Draws `dice` columns, and masks each in the lanes whose own count is smaller.
    fn initial_dice(
        &mut self,
        term: &TermPlan,
        dice: i64,
        count: ArgLanes<'_, L>,
        columns: &Columns<'_, L>,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [values, live]| {
            for die in (0..dice).map(L::wrap) {
                let mask = match count {
                    ArgLanes::Constant(_) => None,
                    ArgLanes::Column(count) => {
                        let mask = &mut *live;
                        this.simd.each(move |i| mask[i] = L::mask(count[i] > die));
                        Some(&*live)
                    }
                };
                match term.varying_sides {
                    None => this.generator.fill(&term.initial_die, values),
                    Some(sides) => this.generator.fill_varying(columns.read(sides).lanes(), values),
                }
                this.apply_stages(term, 0, values, mask)?;
                feeder.feed(values, mask);
            }
            Ok(())
        })
    }

    /// Draws the dice of a roll-over, and all of them again in the lanes where they came up equal.
    fn rounds(
        &mut self,
        term: &TermPlan,
        dice: i64,
        bound: LoopBound,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [values, live, all_equal, first]| {
            all_equal.fill(!L::ZERO);
            let mut round = || {
                let mut again = false;
                live.copy_from_slice(&all_equal[..]);
                for die in 0..dice {
                    this.generator.fill(&term.initial_die, values);
                    if die == 0 {
                        first.copy_from_slice(&values[..]);
                    } else {
                        let (all_equal, first, values) = (&mut *all_equal, &*first, &*values);
                        again = this.simd.any(move |i| {
                            all_equal[i] = all_equal[i] & L::mask(values[i] == first[i]);
                            all_equal[i]
                        });
                    }
                    this.apply_stages(term, 0, values, Some(live))?;
                    feeder.feed(values, Some(live));
                }
                Ok(again)
            };
            let again = round()?;
            repeat_while_wanted(bound, again, round)
        })
    }

    /// Draws the dice that the explosion at `stage` has earned, one for each lane in each turn.
    fn extra_dice(
        &mut self,
        term: &TermPlan,
        stage: usize,
        feeder: &mut Feeder<'_, '_, L>,
    ) -> Result<(), Fault> {
        let Stage::Explode { band, bound, penetrate, ref reroll } = term.stages[stage] else {
            return Ok(());
        };
        let (explodes, penalty) = (LaneBand::new(band), L::from(penetrate));
        self.with_scratch(|this, [values, live]| {
            let owed = &*this.owed;
            let any_owed = this.simd.any(move |i| owed[i]);
            repeat_while_wanted(bound, any_owed, || {
                this.extra_face(term, reroll.as_ref(), values)?;
                let (owed, faces, mask) = (&mut *this.owed, &mut *values, &mut *live);
                let any_owed = this.simd.any(move |i| {
                    let (face, is_owed) = (faces[i], L::mask(owed[i] > L::ZERO));
                    (faces[i], mask[i]) = (face.sub(penalty), is_owed);
                    // Adding a mask subtracts 1. A face that explodes leaves the debt as it was.
                    owed[i] = owed[i].add(is_owed & !explodes.mask(face));
                    owed[i]
                });
                this.apply_stages(term, stage + 1, values, Some(live))?;
                feeder.feed(values, Some(live));
                Ok(any_owed)
            })
        })
    }

    /// Draws the next face of an explosion or an implosion in every lane.
    fn extra_face(
        &mut self,
        term: &TermPlan,
        reroll: Option<&RerollPlan>,
        faces: &mut Column<L>,
    ) -> Result<(), Fault> {
        self.generator.fill(&term.die, faces);
        match reroll {
            Some(reroll) => self.reroll(reroll, faces, None),
            None => Ok(()),
        }
    }
}

/// Runs `turn` while some lane wants one, up to the bound. Each turn says whether one still does.
fn repeat_while_wanted(
    bound: LoopBound,
    mut wanted: bool,
    mut turn: impl FnMut() -> Result<bool, Fault>,
) -> Result<(), Fault> {
    for _ in 0..bound.max_turns {
        if !wanted {
            break;
        }
        wanted = turn()?;
    }
    if wanted && !bound.is_cap { Err(Fault::Improbable) } else { Ok(()) }
}
