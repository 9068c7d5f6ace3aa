//! The bounds that make strangers' rolls safe to run.

use crate::Fault;

/// How often a roll starts, in all, before it gives up on a `given`.
pub const MAX_TRIES: u32 = 1000;

/// Bounds on what a program may be and do. Past one, the answer is an error that names it.
///
/// Limits belong to the host: no source text and no `.dicec` file can raise them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Iterations of one modifier on one die, or turns of one `while`, after which the roll goes
    /// on. Default 1000.
    pub iterations: u32,
    /// Bytes of source text. Default 4 MiB.
    pub source_bytes: usize,
    /// Bytes of code, after `def`s are expanded. Default 4 MiB.
    pub code_bytes: usize,
    /// Bytes in a `.dicec` file. Default 16 MiB.
    pub file_bytes: usize,
    /// Depth of nesting of any kind. Default 256.
    pub nesting: usize,
    /// Dice in one term, extra dice included, entries in one list and turns of one `for`.
    /// Default 1,000,000.
    pub dice: usize,
    /// Sides of a die. Default 4,294,967,295.
    pub sides: u32,
    /// Work in one trial: draws, loop turns and dice visited. Default 10,000,000.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            iterations: 1000,
            source_bytes: 4 << 20,
            code_bytes: 4 << 20,
            file_bytes: 16 << 20,
            nesting: 256,
            dice: 1_000_000,
            sides: u32::MAX,
            steps: 10_000_000,
        }
    }
}

impl Limits {
    /// Accepts a number of dice or list entries.
    #[inline]
    #[doc(hidden)]
    pub fn check_count(&self, count: i64) -> Result<usize, Fault> {
        match Fault::unless_negative(count)? {
            count if count <= self.dice => Ok(count),
            _ => Err(Fault::TooManyDice { limit: self.dice }),
        }
    }

    /// Accepts the ends of a `for`, and gives the number of its turns.
    #[inline]
    #[doc(hidden)]
    pub fn check_turns(&self, first: i64, last: i64) -> Result<usize, Fault> {
        let turns = (i128::from(last) - i128::from(first) + 1).max(0);
        let turns = usize::try_from(turns).ok().filter(|&turns| turns <= self.dice);
        turns.ok_or(Fault::TooManyTurns { limit: self.dice })
    }

    /// Accepts a number of cards to deal from a deck of this size.
    #[inline]
    #[doc(hidden)]
    pub fn check_hand(&self, count: i64, deck: u32) -> Result<usize, Fault> {
        if count > deck.into() {
            return Err(Fault::TooFewCards { wanted: count, deck });
        }
        self.check_count(count)
    }

    /// Accepts a number of sides.
    #[inline]
    #[doc(hidden)]
    pub fn check_sides(&self, sides: i64) -> Result<u32, Fault> {
        match u32::try_from(sides) {
            _ if sides < 1 => Err(Fault::NoSides(sides)),
            Ok(sides) if sides <= self.sides => Ok(sides),
            _ => Err(Fault::TooManySides { limit: self.sides }),
        }
    }

    /// Accepts a modifier's own cap, as in `e6,2`.
    #[inline]
    #[doc(hidden)]
    pub fn check_cap(&self, cap: i64) -> Result<u32, Fault> {
        match u32::try_from(cap) {
            Ok(cap) if cap <= self.iterations => Ok(cap),
            _ => Err(Fault::CapOutOfRange { limit: self.iterations }),
        }
    }
}
