//! What the instructions of one trial share: the words, the source of faces and the work budget.

use super::{Entry, Note};
use crate::rules::{Arg, ArgRole, Die, FaceRuns, Local, Weights};
use crate::source::{FaceSource, Faces};
use crate::word::Word;
use crate::{Fault, Limits};

/// A kind of die whose sides are known.
///
/// It does not wrap [`Faces`], because copying one whole just after storing its parts stalls the
/// processor, which a short roll notices.
#[derive(Debug, Clone, Copy)]
pub(super) enum ResolvedDie<'a> {
    Numbered(u32),
    Listed(&'a [i64]),
    Ranged(&'a FaceRuns),
    Weighted(Weights),
}

pub(super) struct Trial<'a, S> {
    /// The locals, and then the stack.
    pub words: &'a mut [Word],
    pub limits: &'a Limits,
    pub source: &'a mut S,
    /// The kind of die of the latest `roll`.
    pub die: ResolvedDie<'a>,
    /// What is left of [`Limits::steps`].
    pub steps_left: u64,
    /// Whether a modifier has stopped at the iteration cap.
    pub capped: bool,
    /// Whether a `while` has.
    pub loop_capped: bool,
}

#[inline(always)]
pub(super) fn word_of(arg: Arg, locals: &[Word]) -> Word {
    match arg {
        Arg::Integer(word) | Arg::Real(word) => word,
        Arg::Local(local) => locals[local.0 as usize],
    }
}

/// Whether stopping at this cap makes a trial a capped one. Stopping at a smaller cap that the roll
/// chose, as `ro` does, is not reported.
#[inline(always)]
pub(super) fn is_reported(cap: u32, limits: &Limits) -> bool {
    cap == limits.iterations
}

impl<'a, S: FaceSource> Trial<'a, S> {
    #[inline(always)]
    pub fn word(&self, arg: Arg) -> Word {
        word_of(arg, self.words)
    }

    /// Turns the arguments of a rule into numbers, each checked for its role.
    #[inline(always)]
    pub fn resolver(&self) -> impl Fn(Arg, ArgRole) -> Result<Word, Fault> {
        #[inline(always)]
        |arg, role| role.check(self.word(arg), self.limits)
    }

    #[inline(always)]
    pub fn resolve_die(&self, die: &'a Die) -> Result<ResolvedDie<'a>, Fault> {
        Ok(match die {
            Die::Numbered(sides) => {
                ResolvedDie::Numbered(self.limits.check_sides(self.word(*sides))?)
            }
            Die::Listed(faces) => ResolvedDie::Listed(faces),
            Die::Ranged(faces) => ResolvedDie::Ranged(faces),
            Die::Weighted(weights) => ResolvedDie::Weighted(*weights),
        })
    }

    /// Counts work. The batch planner has to charge at least as much for the same instruction.
    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        match self.steps_left.checked_sub(steps as u64) {
            Some(left) => self.steps_left = left,
            None => return Err(Fault::TooMuchWork { limit: self.limits.steps }),
        }
        Ok(())
    }

    /// Accepts the number of turns of a `repeat` or a `map`. They are all paid for now, so that a
    /// hopeless loop fails at once.
    #[inline(always)]
    pub fn pay_for_turns(&mut self, turns: Word, cost_of_each: usize) -> Result<usize, Fault> {
        let turns = self.limits.check_count(turns)?;
        self.spend(turns.saturating_mul(cost_of_each))?;
        Ok(turns)
    }

    /// The same for a `for`. Returns whether it has any turns.
    #[inline(always)]
    pub fn pay_for_range(
        &mut self,
        first: Word,
        last: Word,
        cost_of_each: usize,
    ) -> Result<bool, Fault> {
        let turns = self.limits.check_turns(first, last)?;
        self.spend(turns.saturating_mul(cost_of_each))?;
        Ok(turns > 0)
    }

    /// Returns whether a `while` whose condition holds may take a turn, and if so pays for it.
    #[inline(always)]
    pub fn pay_for_turn(&mut self, turns_left: Word, cost: usize) -> Result<bool, Fault> {
        if turns_left == 0 {
            self.loop_capped = true;
            return Ok(false);
        }
        self.spend(cost).map(|()| true)
    }

    /// Moves the words below `top` into a loop's parameters, and gives the new top.
    #[inline(never)]
    pub fn carry(&mut self, parameters: &[Local], top: usize) -> usize {
        let bottom = top - parameters.len();
        for (parameter, from) in parameters.iter().zip(bottom..) {
            self.words[parameter.0 as usize] = self.words[from];
        }
        bottom
    }

    /// Whether a modifier that has drawn `done` times, and wants to go on, may. Every modifier with
    /// a cap asks here.
    #[inline(always)]
    pub fn may_iterate(&mut self, done: u32, cap: u32) -> bool {
        if done < cap {
            return true;
        }
        self.capped |= is_reported(cap, self.limits);
        false
    }

    /// Draws a term's initial dice.
    #[inline(always)]
    pub fn draw_dice<N: Note>(
        &mut self,
        count: usize,
        out: &mut Vec<Entry<N>>,
    ) -> Result<(), Fault> {
        self.spend(count)?;
        // The old entries are overwritten below. Not clearing them first saves a second pass.
        out.resize(count, Entry::new(0, N::default()));
        match self.die {
            ResolvedDie::Numbered(sides) => self.draw_single(Faces::Numbered(sides), out),
            ResolvedDie::Listed(faces) => self.draw_single(Faces::Listed(faces), out),
            ResolvedDie::Ranged(faces) => self.draw_ranged(faces, out),
            ResolvedDie::Weighted(weights) => {
                out.fill(Entry::new(0, N::default()));
                self.draw_weighted(weights, out)
            }
        }
    }

    /// Draws one later face for the die with this note.
    #[inline(always)]
    pub fn draw_one<N: Note>(&mut self, note: &mut N) -> Result<i64, Fault> {
        self.spend(1)?;
        let faces = match self.die {
            ResolvedDie::Numbered(sides) => Faces::Numbered(sides),
            ResolvedDie::Listed(faces) => Faces::Listed(faces),
            ResolvedDie::Ranged(faces) => {
                let mut die = [Entry::new(0, ())];
                self.draw_ranged(faces, &mut die)?;
                note.drew(die[0].value);
                return Ok(die[0].value);
            }
            ResolvedDie::Weighted(weights) => {
                let mut die = [Entry::new(0, std::mem::take(note))];
                self.draw_weighted(weights, &mut die)?;
                let [Entry { value, note: longer, .. }] = die;
                *note = longer;
                return Ok(value);
            }
        };
        let mut drawn = 0;
        self.source.draw(faces, 1, |face| drawn = face)?;
        note.drew(drawn);
        Ok(drawn)
    }

    /// Draws dice that take one face each.
    #[inline(always)]
    fn draw_single<N: Note>(
        &mut self,
        faces: Faces<'_>,
        dice: &mut [Entry<N>],
    ) -> Result<(), Fault> {
        let mut dice = dice.iter_mut();
        self.source.draw(faces, dice.len(), |face| {
            if let Some(die) = dice.next() {
                *die = Entry::new(face, N::first(face));
            }
        })
    }

    #[cold]
    fn draw_ranged<N: Note>(
        &mut self,
        faces: &FaceRuns,
        dice: &mut [Entry<N>],
    ) -> Result<(), Fault> {
        self.draw_single(Faces::Ranged(faces), dice)
    }

    /// Draws dice such as the d66, whose values must start at 0.
    #[cold]
    fn draw_weighted<N: Note>(
        &mut self,
        weights: Weights,
        dice: &mut [Entry<N>],
    ) -> Result<(), Fault> {
        let (factors, mut drawn) = (weights.factors(), 0);
        self.source.draw(Faces::Numbered(Weights::SIDES), dice.len() * factors.len(), |face| {
            let die = &mut dice[drawn / factors.len()];
            die.value += face * factors[drawn % factors.len()];
            die.note.drew(face);
            drawn += 1;
        })
    }
}
