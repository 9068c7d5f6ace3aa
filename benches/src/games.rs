//! Whole games, each as a program in `benches/games/` and as the loop that a Rust programmer writes
//! for it, in the manner of [`plain`](crate::plain).
//!
//! A loop counts every output of its program. It counts a text by its place among the program's
//! texts, in source order.

use std::array::from_fn;

use crate::counts::{Counts, histogram, kept};
use crate::die::d;
use crate::{Generator, Workload};

/// A row is a name, the file with any inputs, and the loop, which takes the same inputs.
macro_rules! games {
    ($($name:literal, $file:literal, $plain:ident($($input:ident = $value:literal),*);)+) => {
        &[$(Workload {
            name: $name,
            source: include_str!(concat!("../games/", $file, ".dice")),
            inputs: &[$((stringify!($input), $value)),*],
            plain: |trials| $plain(trials, $($value),*),
            long_run: None,
        }),+]
    };
}

pub const ALL: &[Workload] = games! {
    "duel, 8 hit points", "duel", duel(hp = 8);
    "duel, 30 hit points", "duel", duel(hp = 30);
    "duel, 75 hit points", "duel", duel(hp = 75);
    "death saves", "death-saves", death_saves();
    "risk, 10 against 7", "risk", risk(attackers = 10, defenders = 7);
    "risk, 30 against 30", "risk", risk(attackers = 30, defenders = 30);
    "craps", "craps", craps();
    "pig", "pig", pig(hold = 20);
    "yahtzee", "yahtzee", yahtzee();
    "countdown pool", "countdown", countdown(size = 20);
    "snakes and ladders", "snakes-and-ladders", snakes_and_ladders();
    "gauntlet", "gauntlet", gauntlet();
    "chase, with given", "chase", chase();
};

fn duel(trials: u64, hp: i32) -> Counts {
    let (d8, d20) = (d(8), d(20));
    let strike = |bonus: i32, g: &mut Generator| {
        if d20.roll(g) + bonus >= 15 { d8.roll(g) + 3 } else { 0 }
    };
    histogram(trials, |g| {
        let (mut hero, mut orc, mut rounds) = (hp, hp, 0);
        while hero > 0 && orc > 0 {
            rounds += 1;
            orc -= strike(6, g);
            if orc > 0 {
                hero -= strike(4, g);
            }
        }
        [i32::from(hero <= 0), rounds]
    })
}

fn death_saves(trials: u64) -> Counts {
    enum Fate {
        Revived = 1,
        Stable,
        Dead,
    }
    let d20 = d(20);
    histogram(trials, |g| {
        let (mut successes, mut failures, mut saves) = (0, 0, 0);
        let fate = loop {
            saves += 1;
            match d20.roll(g) {
                20 => break Fate::Revived,
                10.. => successes += 1,
                1 => failures += 2,
                _ => failures += 1,
            }
            if successes >= 3 {
                break Fate::Stable;
            } else if failures >= 3 {
                break Fate::Dead;
            }
        };
        [fate as i32, saves]
    })
}

fn risk(trials: u64, attackers: i32, defenders: i32) -> Counts {
    /// A die for each army, up to `N`, from the highest down. The rest are 0.
    #[inline(always)]
    fn throw<const N: usize>(armies: i32, mut roll: impl FnMut() -> i32) -> [i32; N] {
        let mut dice = from_fn(|index| if (index as i32) < armies { roll() } else { 0 });
        dice.sort_unstable_by(|a: &i32, b| b.cmp(a));
        dice
    }
    let d6 = d(6);
    histogram(trials, |g| {
        let (mut attackers, mut defenders) = (attackers, defenders);
        while attackers > 0 && defenders > 0 {
            let attack = throw::<3>(attackers, || d6.roll(g));
            let defence = throw::<2>(defenders, || d6.roll(g));
            for index in 0..attackers.min(defenders).min(2) as usize {
                if attack[index] > defence[index] {
                    defenders -= 1;
                } else {
                    attackers -= 1;
                }
            }
        }
        [i32::from(defenders == 0), attackers]
    })
}

fn craps(trials: u64) -> Counts {
    const WIN: i32 = 0;
    const LOSE: i32 = 1;
    let d6 = d(6);
    histogram(trials, |g| {
        let mut throws = 1;
        let result = match d6.sum(2, g) {
            7 | 11 => WIN,
            2 | 3 | 12 => LOSE,
            point => loop {
                let throw = d6.sum(2, g);
                throws += 1;
                if throw == point {
                    break WIN;
                } else if throw == 7 {
                    break LOSE;
                }
            },
        };
        [result, throws]
    })
}

fn pig(trials: u64, hold: i32) -> Counts {
    let d6 = d(6);
    histogram(trials, |g| {
        let mut score = 0;
        while score < hold {
            match d6.roll(g) {
                1 => return [0, 1],
                face => score += face,
            }
        }
        [score, 0]
    })
}

fn yahtzee(trials: u64) -> Counts {
    let d6 = d(6);
    histogram(trials, |g| {
        // The largest set so far: its face, and how many dice show it.
        let (mut face, mut size) = (0, 0);
        for _ in 0..3 {
            let mut showing = [0; 7];
            showing[face] = size;
            for _ in size..5 {
                showing[d6.roll(g) as usize] += 1;
            }
            (face, size) = showing.into_iter().enumerate().max_by_key(|&(_, dice)| dice).unwrap();
        }
        [i32::from(size == 5), size]
    })
}

fn countdown(trials: u64, size: i32) -> Counts {
    let d6 = d(6);
    histogram(trials, |g| {
        let (mut dice, mut turns) = (size, 0);
        while dice > 0 {
            dice -= d6.count(dice, g, |face| face == 6);
            turns += 1;
        }
        [turns]
    })
}

fn snakes_and_ladders(trials: u64) -> Counts {
    let (d6, mut leads_to) = (d(6), from_fn::<_, 36, _>(|square| square));
    for (from, to) in [(3, 22), (5, 8), (11, 26), (20, 29), (17, 4), (19, 7), (21, 9), (27, 1)] {
        leads_to[from] = to;
    }
    histogram(trials, |g| {
        let (mut square, mut turns) = (0, 0);
        while square < 30 {
            square = leads_to[square + d6.roll(g) as usize];
            turns += 1;
        }
        [turns, i32::from(turns <= 10)]
    })
}

fn gauntlet(trials: u64) -> Counts {
    let (d6, d8, d20) = (d(6), d(8), d(20));
    histogram(trials, |g| {
        let (mut hp, mut beaten) = (20, 0);
        while hp > 0 && beaten < 5 {
            let mut goblin = d6.sum(2, g);
            while hp > 0 && goblin > 0 {
                if d20.roll(g) + 5 >= 15 {
                    goblin -= d8.roll(g) + 3;
                }
                if goblin > 0 && d20.roll(g) + 4 >= 16 {
                    hp -= d6.roll(g) + 2;
                }
            }
            beaten += i32::from(goblin <= 0);
        }
        [beaten, hp.max(0)]
    })
}

fn chase(attempts: u64) -> Counts {
    let (d4, d6) = (d(4), d(6));
    kept(attempts, |g| {
        let (mut lead, mut rounds, mut stamina) = (6, 0, 1.0);
        while lead > 0 && lead < 12 {
            lead += d6.roll(g) - d4.roll(g) - 1 + i32::from(d6.roll(g) >= 4);
            rounds += 1;
            if rounds <= 3 {
                stamina /= 2.0;
            }
        }
        (lead <= 0).then_some([rounds, (100.0 * stamina) as i32])
    })
}
