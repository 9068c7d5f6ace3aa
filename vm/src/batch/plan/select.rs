//! Keeps and drops. They touch no entry: they only move the cuts of a pool's window.
//!
//! A keep across several pools, as in `{2d6+d8}kh2`, becomes a keep in each of them, with a count
//! that differs from lane to lane. Say that the d6s show 5 and 2, and the d8 shows 4. No entry is
//! above the 5, one is above the 4, and two are above the 2. An entry is kept if fewer than two are
//! above it, so in this lane each pool keeps its highest one.

use super::builder::Builder;
use super::pool::{Drops, Equals, PlannedPool};
use super::value::Bounded;
use super::{Planned, Unsupported};
use crate::arithmetic::Compare;
use crate::rules::{Among, End, RankArithmetic, Ranking, Select, Test, Ties};

impl Builder {
    /// Keeps or drops, by a count that is not negative.
    pub fn select(&mut self, pool: &mut PlannedPool, rule: Select<Bounded>) -> Planned {
        pool.drops = drops_after(pool.drops, rule.ranking)?;
        pool.kept.select(self, rule);
        Ok(())
    }

    /// [`Builder::select`] across several pools, in which an earlier pool's equals rank lower.
    pub fn select_across(&mut self, pools: &mut [PlannedPool], rule: Select<Bounded>) -> Planned {
        if let [only] = pools {
            return self.select(only, rule);
        }
        match rule.ranking.ties {
            Ties::EarlierIsLower => {}
            Ties::EarlierStays => return Err(Unsupported::Combination),
        }
        let ranks_every_entry = match rule.ranking.among {
            Among::All => true,
            Among::Kept => pools.iter().all(|pool| pool.drops == Drops::None),
        };
        if !ranks_every_entry {
            return Err(Unsupported::Combination);
        }
        for index in 0..pools.len() {
            let count = self.share_of_pool(pools, index, rule)?;
            self.select(&mut pools[index], Select { count, ..rule })?;
        }
        Ok(())
    }

    /// How many of the entries that a rule chooses from all the pools are in the one at `index`.
    fn share_of_pool(
        &mut self,
        pools: &[PlannedPool],
        index: usize,
        Select { end, count, .. }: Select<Bounded>,
    ) -> Planned<Bounded> {
        let pool = &pools[index];
        let mut share = Bounded::ZERO;
        for (depth, entry) in (0..).zip(self.ranked(pool, end, count.range.high)?) {
            // This counts the entries of all the pools that are nearer to the end than `entry`.
            let mut nearer = Bounded::constant(depth);
            let earlier = pools[..index].iter().map(|other| (other, Equals::Below));
            let later = pools[index + 1..].iter().map(|other| (other, Equals::Above));
            for (other, equals) in earlier.chain(later) {
                let in_other = self.count_nearer(other, end, entry, equals, count.range.high)?;
                nearer = self.add(nearer, in_other);
            }
            let is_near_enough = self.compare(nearer, Compare::Less, count);
            let exists = self.compare(pool.size(), Compare::Greater, Bounded::constant(depth));
            let is_chosen = self.min(is_near_enough, exists);
            share = self.add(share, is_chosen);
        }
        Ok(share)
    }

    /// How many of a pool's entries are nearer to an end than `entry` is, or `enough` if it is more.
    /// Stopping there means that only a few of them have to be ranked.
    fn count_nearer(
        &mut self,
        pool: &PlannedPool,
        end: End,
        entry: Bounded,
        equals: Equals,
        enough: i64,
    ) -> Planned<Bounded> {
        let compare = match end {
            End::Highest => equals.above(),
            End::Lowest => equals.above().opposite(),
        };
        self.count_ranked(pool, end, enough, Test { compare, against: entry })
    }
}

/// What is known of the dropped entries after one more keep or drop. It is refused if a window
/// cannot say what it leaves.
fn drops_after(drops: Drops, ranking: Ranking) -> Planned<Drops> {
    match (drops, ranking.ties) {
        (Drops::None | Drops::ByRank, Ties::EarlierIsLower) => Ok(Drops::ByRank),
        (Drops::None, Ties::EarlierStays) => Ok(Drops::OneRun(ranking)),
        (Drops::OneRun(earlier), _) if ranking.continues_run(earlier) => Ok(drops),
        (Drops::ByRank, Ties::EarlierStays) | (Drops::OneRun(_) | Drops::Irregular, _) => {
            match ranking.among {
                // The window holds the values of the kept entries, whichever entries they are.
                Among::Kept => Ok(Drops::Irregular),
                Among::All => Err(Unsupported::Combination),
            }
        }
    }
}
