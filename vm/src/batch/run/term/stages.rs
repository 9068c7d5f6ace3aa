//! What each stage does to a column of dice.
//!
//! The mask says which lanes have such a die at all. The others may end up holding anything, but
//! they must not keep a loop going or earn extra dice.

use super::{Kernel, repeat_while_wanted};
use crate::Fault;
use crate::batch::lanes::{Column, Lane, Lanes};
use crate::batch::plan::{LoopBound, RerollPlan, Stage, TermPlan};
use crate::batch::run::mask::{LaneBand, Mask, blend, with_mask};

/// A loop that draws another face for as long as the newest one is in the band.
#[derive(Clone, Copy)]
struct ExtraFaces<'a, L> {
    band: LaneBand<L>,
    bound: LoopBound,
    reroll: Option<&'a RerollPlan>,
}

impl<L: Lane> Kernel<L> {
    /// Passes one column of dice through the stages, starting with the one at index `from`.
    pub(super) fn apply_stages(
        &mut self,
        term: &TermPlan,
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
                Stage::Unique { band, bound } => {
                    self.unique(term, LaneBand::new(band), bound, values, mask)?
                }
                Stage::Explode { band, .. } => {
                    let (explodes, owed) = (LaneBand::new(band), &mut *self.owed);
                    // Subtracting a mask adds 1.
                    with_mask!(live = mask => self.simd.each(move |i| {
                        owed[i] = owed[i].sub(explodes.mask(values[i]) & live.at(i));
                    }));
                }
                Stage::Compound { band, bound, penetrate, ref reroll, .. } => {
                    let (band, penalty) = (LaneBand::new(band), L::from(penetrate));
                    if let Some(Stage::Implode { .. }) = term.stages.get(index + 1) {
                        let (compounded, values) = (&mut *self.compounded, &*values);
                        let may_draw = L::mask(bound.max_turns > 0);
                        self.simd.each(move |i| compounded[i] = band.mask(values[i]) & may_draw);
                    }
                    let extra = ExtraFaces { band, bound, reroll: reroll.as_ref() };
                    let add =
                        move |value: L, face: L, wants: L| value.add(face.sub(penalty) & wants);
                    self.accumulate(term, extra, values, mask, add)?;
                }
                Stage::Implode { band, bound } => self.with_scratch(|this, [not_compounded]| {
                    let mut mask = mask;
                    if let [.., Stage::Compound { .. }] = term.stages[..index] {
                        let (out, compounded) = (&mut *not_compounded, &*this.compounded);
                        with_mask!(live = mask => {
                            this.simd.each(move |i| out[i] = !compounded[i] & live.at(i))
                        });
                        mask = Some(not_compounded);
                    }
                    let extra = ExtraFaces { band: LaneBand::new(band), bound, reroll: None };
                    let subtract = |value: L, face: L, wants: L| value.sub(face & wants);
                    this.accumulate(term, extra, values, mask, subtract)
                })?,
            }
        }
        Ok(())
    }

    /// Folds extra faces into each die. `combine` takes the die, the face, and a mask that says
    /// whether the lane wants it.
    fn accumulate(
        &mut self,
        term: &TermPlan,
        ExtraFaces { band, bound, reroll }: ExtraFaces<'_, L>,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
        combine: impl Fn(L, L, L) -> L + Copy,
    ) -> Result<(), Fault> {
        self.with_scratch(|this, [faces, wants]| {
            let (out, tested) = (&mut *wants, &*values);
            let any_wants = with_mask!(live = mask => this.simd.any(move |i| {
                out[i] = band.mask(tested[i]) & live.at(i);
                out[i]
            }));
            repeat_while_wanted(bound, any_wants, || {
                this.extra_face(term, reroll, faces)?;
                let (values, wants, faces) = (&mut *values, &mut *wants, &*faces);
                Ok(this.simd.any(move |i| {
                    values[i] = combine(values[i], faces[i], wants[i]);
                    wants[i] = wants[i] & band.mask(faces[i]);
                    wants[i]
                }))
            })
        })
    }

    pub(super) fn reroll(
        &mut self,
        reroll: &RerollPlan,
        values: &mut Column<L>,
        mask: Mask<'_, L>,
    ) -> Result<(), Fault> {
        let rejects = LaneBand::new(reroll.band);
        self.with_scratch(|this, [faces]| {
            // Some lane of a block nearly always wants the first turn, so no pass is spent asking.
            repeat_while_wanted(reroll.bound, true, || {
                this.generator.fill(&reroll.die, faces);
                let (values, faces) = (&mut *values, &*faces);
                Ok(with_mask!(live = mask => this.simd.any(move |i| {
                    values[i] = blend(rejects.mask(values[i]), faces[i], values[i]);
                    rejects.mask(values[i]) & live.at(i)
                })))
            })
        })
    }

    /// Redraws while a die is in the band and equals an earlier one, then adds it to those.
    fn unique(
        &mut self,
        term: &TermPlan,
        band: LaneBand<L>,
        bound: LoopBound,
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
                    clash[i] = clash[i] & band.mask(values[i]) & live.at(i);
                    clash[i]
                }))
            };
            let any_clash = find_clashes(this, values, clash);
            repeat_while_wanted(bound, any_clash, || {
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
