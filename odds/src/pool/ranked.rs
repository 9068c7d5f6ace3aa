//! Sums over a range of ranks, for dice that are alike, without listing any pool.
//!
//! The *walk* goes over faces and not dice. From the nearer end of the ranking, it decides how many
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

use super::die::Cascade;
use super::loops::Turn;
use super::sums;
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};

/// With more exploding dice than this, the number of ways to share out their extra dice soon
/// passes [`MAX_WAYS`].
const MAX_EXPLODING_DICE: usize = 200;

/// A number of ways is multiplied by chances that are as tiny as it is large. Past this, they could
/// underflow.
const MAX_WAYS: f64 = 1e200;

/// The ranks that count in a pool of some size, from 0 at its lowest die.
type Ranks<'a> = &'a dyn Fn(usize) -> Range<usize>;

/// What a value adds to the sum.
type Worth<'a> = &'a dyn Fn(Word) -> Word;

/// The sum for `count` such dice and their extra dice. `None` if this method does not apply.
pub(super) fn sum<W: Weight>(
    cx: &mut Context<'_>,
    cascade: &Cascade<W>,
    count: usize,
    ranks: Ranks<'_>,
    worth: Worth<'_>,
) -> Result<Option<Dist<Word, W>>> {
    if !cascade.explodes() || count == 0 {
        return walk(cx, &cascade.first.ends.map(|die| die.value), count, ranks(count), worth);
    }
    match Exploding::new(cx, cascade, count) {
        Some(dice) => dice.sum(cx, ranks, worth),
        None => Ok(None),
    }
}

/// Exploding dice, as two independent pools.
///
/// In `4d6!`, exactly four dice do not explode, and they show 1 to 5. The others are all 6s, so
/// they rank above those four. Given how many others there are, each kind can be walked alone.
struct Exploding<W> {
    die: Turn<Word, W>,
    count: usize,
    /// Whether the dice that go on rank above those that end. If not, they rank below.
    goes_on_above: bool,
}

impl<W: Weight> Exploding<W> {
    /// `None` unless the two kinds rank apart, an extra die is like a first one, and the cap is too
    /// far off to matter. That last makes it a method for floats only.
    fn new(cx: &mut Context<'_>, cascade: &Cascade<W>, count: usize) -> Option<Self> {
        if W::EXACT || count > MAX_EXPLODING_DICE {
            return None;
        }
        let [die, extra] = [&cascade.first, &cascade.extra].map(|turn| turn.map(|die| die.value));
        let (lowest_end, highest_end) = die.ends.ends()?;
        let (lowest_going_on, highest_going_on) = die.goes_on.ends()?;
        let goes_on_above = lowest_going_on >= highest_end;
        let reaches_cap = die.goes_on.mass().to_f64().powi(cascade.cap as i32) * count as f64;
        let applies = (goes_on_above || highest_going_on <= lowest_end)
            && have_same_odds(&die.ends, &extra.ends)
            && have_same_odds(&die.goes_on, &extra.goes_on)
            && cx.cut_if_negligible::<W>(reaches_cap);
        applies.then_some(Self { die, count, goes_on_above })
    }

    /// Mixes the sums for 0, 1, 2 … extra dice, until more are negligible.
    fn sum(
        &self,
        cx: &mut Context<'_>,
        ranks: Ranks<'_>,
        worth: Worth<'_>,
    ) -> Result<Option<Dist<Word, W>>> {
        let (Turn { ends, goes_on }, count) = (&self.die, self.count);
        let explosion_chance = goes_on.mass().to_f64();
        // The ways to share this many extra dice among the first ones, and the chance of this many.
        let (mut ways, mut chance) = (W::one(), ends.mass().to_f64().powi(count as i32));
        // The ranks of the dice that end seldom change from one number of extra dice to the next.
        let (mut walked_ranks, mut ending_sum) = (None, Dist::empty());
        let mut mixture = Mixture::new();
        for extra in 0.. {
            let (ending_ranks, going_on_ranks) = self.split_ranks(ranks(count + extra), extra);
            if walked_ranks.as_ref() != Some(&ending_ranks) {
                let Some(sum) = walk(cx, ends, count, ending_ranks.clone(), worth)? else {
                    return Ok(None);
                };
                (walked_ranks, ending_sum) = (Some(ending_ranks), sum);
            }
            let Some(going_on_sum) = walk(cx, goes_on, extra, going_on_ranks, worth)? else {
                return Ok(None);
            };
            if ways.to_f64() >= MAX_WAYS {
                return Ok(None);
            }
            let both = sums::of_two(cx, &ending_sum, Binary::Add, &going_on_sum)?;
            mixture.add_all(cx, &both, &ways)?;

            // The number of extra dice is negative binomial. The ratio of each chance to the one
            // before never grows, so a geometric series bounds all that are still to come.
            let growth = (count + extra) as f64 / (extra + 1) as f64;
            ways = ways.times(&W::ratio((count + extra) as u64, extra as u64 + 1));
            chance = chance * growth * explosion_chance;
            let ratio = growth * explosion_chance;
            if ratio < 1.0 && cx.cut_if_negligible::<W>(chance / (1.0 - ratio)) {
                break;
            }
        }
        Ok(Some(mixture.finish()))
    }

    /// Ranks in the whole pool, as ranks among the dice that end and among those that go on.
    fn split_ranks(&self, ranks: Range<usize>, extra: usize) -> (Range<usize>, Range<usize>) {
        let within = |first: usize, len: usize| {
            let own_rank = |rank: usize| rank.clamp(first, first + len) - first;
            own_rank(ranks.start)..own_rank(ranks.end)
        };
        if self.goes_on_above {
            (within(0, self.count), within(self.count, extra))
        } else {
            (within(extra, self.count), within(0, extra))
        }
    }
}

fn have_same_odds<W: Weight>(a: &Dist<Word, W>, b: &Dist<Word, W>) -> bool {
    let as_float = |(value, chance): &(Word, W)| (*value, chance.to_f64());
    a.items.iter().map(as_float).eq(b.items.iter().map(as_float))
}

/// The sum over some ranks of `count` dice. `None` if the sums are too far apart for arrays.
fn walk<W: Weight>(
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
        cx.check_memory(weight_memory * (self.spread * self.ranks.len() + 1) * (done + 1) / 2)?;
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
                    let additions = W::loop_cost(sums * (targets + 1), weight_memory);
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

/// The chance of each sum, in an array.
struct Sums<W> {
    chances: Vec<W>,
    /// All the others are 0.
    used: Range<usize>,
}

impl<W: Weight> Sums<W> {
    fn new(len: usize) -> Self {
        Self { chances: vec![W::zero(); len], used: 0..0 }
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
