//! The [walk over faces](super::walk) in its commonest case, a sum over some ranks of dice that are
//! alike. Its states are then so regular that they need no table, even for a million dice.
//!
//! From the nearer end of the ranking, it decides how many
//! of the remaining dice show each face, which *places* them. All that it remembers is how many
//! are placed and what they add up to, and a case is done once the ranks that count are placed.
//! Here is `3d3kh2` from the top, as sums with their chances in 27ths:
//!
//! ```text
//!                none placed   one placed    done
//! at first       0:27
//! after the 3s   0:8           3:12          6:7
//! after the 2s   0:1           2:3  3:3      4:4  5:9  6:7
//! after the 1s                               2:1  3:3  4:7  5:9  6:7
//! ```

use std::ops::Range;

use dicevm_compiler::ir::{Binary, Word};

use super::sums;
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// What a value adds to the sum.
type Worth<'a> = &'a dyn Fn(Word) -> Word;

/// The sum over some ranks of `count` dice. `None` if the sums are too far apart for arrays.
pub(super) fn sum<W: Weight>(
    cx: &mut Context<'_>,
    die: &Dist<Word, W>,
    count: usize,
    mut ranks: Range<usize>,
    worth: Worth<'_>,
) -> Result<Option<Dist<Word, W>>> {
    if ranks.len() == count {
        return sums::of_many(cx, &die.map(|&value| worth(value)), Binary::Add, count).map(Some);
    }
    cx.spend(die.cost() + W::loop_cost(1, die.weight_memory() * count))?;
    if ranks.is_empty() || die.is_empty() {
        return Ok(Some(Dist::new(vec![(0, die.mass().power(count))])));
    }
    let mut faces: Vec<_> =
        die.items.iter().map(|(value, chance)| Face { worth: worth(*value), chance }).collect();
    if count - ranks.start < ranks.end {
        faces.reverse();
        ranks = count - ranks.end..count - ranks.start;
    }
    let worths = || faces.iter().map(|face| face.worth);
    let (min_worth, max_worth) = (worths().min().unwrap_or(0), worths().max().unwrap_or(0));
    let spread = usize::try_from(max_worth.abs_diff(min_worth)).unwrap_or(usize::MAX);
    let sum_if_all = |worth: Word| worth.checked_mul(ranks.len() as Word);
    let (Some(min_sum), Some(_)) = (sum_if_all(min_worth), sum_if_all(max_worth)) else {
        return Ok(None);
    };
    if spread / 64 > faces.len() {
        return Ok(None);
    }
    let sums = Walk { die, count, ranks, min_worth, spread }.run(cx, &faces)?;
    // All the dice can show the same face, so both ends are possible.
    Ok(Some(Dist::from_dense(min_sum, sums.chances)))
}

struct Face<'a, W> {
    worth: Word,
    chance: &'a W,
}

struct Walk<'a, W> {
    die: &'a Dist<Word, W>,
    count: usize,
    /// From 0 at the end where the walk starts.
    ranks: Range<usize>,
    /// Worths are measured from this one, so that a sum is an index. They reach up to `spread`.
    min_worth: Word,
    spread: usize,
}

impl<W: Weight> Walk<'_, W> {
    /// How many of the dice that are placed count towards the sum.
    fn counted(&self, placed: usize) -> usize {
        placed.saturating_sub(self.ranks.start)
    }

    fn run(&self, cx: &mut Context<'_>, faces: &[Face<'_, W>]) -> Result<Sums<W>> {
        let done = self.ranks.end;
        // A fraction grows with each die that is placed.
        let weight_memory = self.die.weight_memory() * if W::EXACT { done } else { 1 };
        let longest_sums = weight_memory * self.spread * self.ranks.len() + weight_memory;
        cx.check_memory(longest_sums * (done + 1) / 2)?;
        let mut by_placed: Vec<Sums<W>> =
            (0..=done).map(|placed| Sums::new(self.spread * self.counted(placed) + 1)).collect();
        let from_each_face = chances_from_each(faces);
        by_placed[0].chances[0] = W::walk_start(&from_each_face[0], self.count);
        by_placed[0].used = 0..1;
        for (face, later_faces) in faces.iter().zip(&from_each_face[1..]) {
            // The fullest go first, so that no case takes dice of this face twice.
            for placed in (0..done).rev() {
                let sums = by_placed[placed].used.len();
                if sums > 0 {
                    let targets = done - placed;
                    let additions = W::loop_cost(sums.saturating_mul(targets + 1), weight_memory);
                    cx.spend(self.factors_cost(placed) + Steps(targets / 4) + additions)?;
                    self.place(&mut by_placed, placed, face, later_faces);
                }
            }
        }
        Ok(by_placed.swap_remove(done))
    }

    /// What [`Weight::walk_step`] takes.
    fn factors_cost(&self, placed: usize) -> Steps {
        if W::EXACT {
            W::loop_cost(4, self.die.weight_memory() * self.count)
        } else {
            Steps(4) * (self.count - placed).isqrt()
        }
    }

    /// Moves on the cases with `placed` dice, by each number of the others that can show a face.
    fn place(&self, by_placed: &mut [Sums<W>], placed: usize, face: &Face<'_, W>, later_faces: &W) {
        let (from, fuller) = by_placed[placed..].split_first_mut().expect("it is not yet done");
        let (few, enough) =
            W::walk_step(self.count - placed, face.chance, later_faces, fuller.len());
        let (none, some) = few.split_first().expect("at least one more die is needed");
        let worth = face.worth.abs_diff(self.min_worth) as usize;
        let factors = some.iter().chain([&enough]);
        for ((to, factor), now_placed) in fuller.iter_mut().zip(factors).zip(placed + 1..) {
            to.add(from, worth * (self.counted(now_placed) - self.counted(placed)), factor);
        }
        // For a fraction, this factor is 1.
        if !W::EXACT {
            from.scale(none);
        }
    }
}

/// The chance of each face or a later one, and then 0.
fn chances_from_each<W: Weight>(faces: &[Face<'_, W>]) -> Vec<W> {
    let mut chances = vec![W::zero(); faces.len() + 1];
    for (at, face) in faces.iter().enumerate().rev() {
        chances[at] = chances[at + 1].clone();
        chances[at].add(face.chance);
    }
    chances
}

/// The chance of each sum. It has its full size from the start, which makes this walk quicker than
/// with an [`Array`](super::array::Array), which grows.
struct Sums<W> {
    chances: Vec<W>,
    /// All the others are 0.
    used: Range<usize>,
}

impl<W: Weight> Sums<W> {
    fn new(len: usize) -> Self {
        // For a few floats, `vec!` asks for zeroed memory, which is slower than filling it.
        let mut chances = Vec::new();
        chances.resize(len, W::zero());
        Self { chances, used: 0..0 }
    }

    fn scale(&mut self, factor: &W) {
        for chance in &mut self.chances[self.used.clone()] {
            *chance = chance.times(factor);
        }
    }

    /// Adds the sums of `other`, each `shift` higher and `factor` times as likely.
    fn add(&mut self, other: &Self, shift: usize, factor: &W) {
        if factor.is_zero() {
            return;
        }
        let target = other.used.start + shift..other.used.end + shift;
        for (chance, added) in
            self.chances[target.clone()].iter_mut().zip(&other.chances[other.used.clone()])
        {
            chance.add_product(added, factor);
        }
        self.used = if self.used.is_empty() {
            target
        } else {
            self.used.start.min(target.start)..self.used.end.max(target.end)
        };
    }
}
