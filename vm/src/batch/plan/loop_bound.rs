//! How many turns a loop of redraws can take.
//!
//! An exploding die has no highest value short of its cap, but the planner needs a range for it.
//! So an event that is rarer than 2^-128 is taken to be impossible. Fifty sixes in a row are that
//! rare, and so `d6!` draws at most 51 extra faces, although its cap is 1,000. If the impossible
//! happens, the run fails with [`Fault::Improbable`](crate::Fault::Improbable). It never gives a
//! wrong count.

/// ln(2^128)
const LOG_ODDS_OF_IMPOSSIBLE: f64 = 128.0 * std::f64::consts::LN_2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct LoopBound {
    pub max_turns: u32,
    /// If true, the loop may well take that many turns, and then it simply stops. If false, it is
    /// "impossible" for the loop to want more.
    pub is_cap: bool,
}

impl LoopBound {
    pub(super) const ONCE: Self = Self { max_turns: 1, is_cap: true };

    /// For a loop that goes on with this chance after each draw, and stops at `cap`.
    ///
    /// The first turn is taken as certain, since earlier modifiers decide what starts the loop.
    pub(super) fn new(chance: f64, cap: u32) -> Self {
        let turns = if chance < 1.0 {
            (LOG_ODDS_OF_IMPOSSIBLE / -libm::log(chance)).ceil() + 1.0
        } else {
            f64::MAX
        };
        Self { max_turns: turns.min(cap.into()) as u32, is_cap: turns >= f64::from(cap) }
    }

    /// Whether the loop may well take more than a few turns. Below a bound of 256, the chance to go on
    /// is at most 0.71.
    pub(super) fn is_long(self) -> bool {
        self.max_turns > if self.is_cap { 8 } else { 256 }
    }

    /// For the turns of `loops` such loops together, or `None` if one of them can reach its cap.
    ///
    /// They are all over once `loops` draws have ended one. By Hoeffding's inequality, it is
    /// impossible for fewer than `n * ending - slack * sqrt(n)` of `n` draws to do so. Setting that
    /// equal to `loops` gives a quadratic in `sqrt(n)`.
    pub(super) fn together(self, chance: f64, loops: i64) -> Option<Self> {
        if self.is_cap {
            return None;
        }
        let (ending, loops) = (1.0 - chance, loops as f64);
        let slack = (LOG_ODDS_OF_IMPOSSIBLE / 2.0).sqrt();
        let root = (slack + (slack * slack + 4.0 * ending * loops).sqrt()) / (2.0 * ending);
        let max_turns = (root * root).ceil().min(loops * f64::from(self.max_turns));
        Some(Self { max_turns: max_turns as u32, is_cap: false })
    }
}
