//! The loops that a Rust programmer writes for one roll: `rand`'s `Uniform` on xoshiro256++, a
//! fixed array, and `sort_unstable` for keeps.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::counts::{Counts, histogram, hundredths, large, sparse};
use crate::die::d;
use crate::{Generator, Workload};

#[inline(always)]
fn sorted<const N: usize>(mut roll: impl FnMut() -> i32) -> [i32; N] {
    let mut dice = from_fn(|_| roll());
    dice.sort_unstable();
    dice
}

#[inline(always)]
fn sum(dice: &[i32]) -> i32 {
    dice.iter().sum()
}

macro_rules! workloads {
    ($($name:literal $(= $file:literal)?, [$($die:ident = $sides:literal),+], |$g:ident| $roll:expr;)+) => {
        &[$(Workload {
            name: $name,
            source: workloads!(@source $name $($file)?),
            plain: |trials| {
                $(let $die = d($sides);)+
                histogram(trials, |$g| $roll)
            },
            inputs: &[],
            long_run: None,
        }),+]
    };
    (@source $name:literal) => { $name };
    (@source $name:literal $file:literal) => { include_str!(concat!("../../examples/", $file)) };
}

pub const TEN: &[Workload] = workloads! {
    "1d20+5", [d20 = 20], |g| [d20.roll(g) + 5];
    "3d6", [d6 = 6], |g| [d6.sum(3, g)];
    "4d6kh3", [d6 = 6], |g| [sum(&sorted::<4>(|| d6.roll(g))[1..])];
    "2d20kh1+7", [d20 = 20], |g| [d20.roll(g).max(d20.roll(g)) + 7];
    "8d6!", [d6 = 6], |g| [(0..8).map(|_| d6.compound(g)).sum()];
    "10d10>=8", [d10 = 10], |g| [d10.count(10, g, |face| face >= 8)];
    "4d6r<2kh3", [d6 = 6], |g| [sum(&sorted::<4>(|| d6.roll_until(g, |face| face >= 2))[1..])];
    "100d6", [d6 = 6], |g| [d6.sum(100, g)];
    "20d6kh10", [d6 = 6], |g| [sum(&sorted::<20>(|| d6.roll(g))[10..])];
    "5d10!kh3", [d10 = 10], |g| {
        let (mut dice, mut len) = ([0; 32], 0);
        for _ in 0..5 {
            d10.explode(g, |face| (dice[len % 32], len) = (face, len + 1));
        }
        dice[..len].sort_unstable();
        [sum(&dice[len - 3..len])]
    };
};

pub const MORE: &[Workload] = workloads! {
    "2d6+1d8+1d4+3", [d4 = 4, d6 = 6, d8 = 8], |g| [d6.sum(2, g) + d8.roll(g) + d4.roll(g) + 3];
    "3d20dh1dl1", [d20 = 20], |g| [sorted::<3>(|| d20.roll(g))[1]];
    "10d10!!kh5", [d10 = 10], |g| [sum(&sorted::<10>(|| d10.compound(g))[5..])];
    "6d10>=8f1", [d10 = 10], |g| [(0..6).map(|_| d10.roll(g)).map(|face| i32::from(face >= 8) - i32::from(face == 1)).sum()];
    "2d6ro<=2", [d6 = 6], |g| [(0..2).map(|_| Some(d6.roll(g)).filter(|&face| face > 2).unwrap_or_else(|| d6.roll(g))).sum()];
    "1d100", [d100 = 100], |g| [d100.roll(g)];
    "3d1000", [d1000 = 1000], |g| [d1000.sum(3, g)];
    "max(1d8!, 1d6!)", [d6 = 6, d8 = 8], |g| [d8.compound(g).max(d6.compound(g))];
    "(1d6)d6", [d6 = 6], |g| [d6.sum(d6.roll(g), g)];
    "attack" = "attack.dice", [d8 = 8, d20 = 20], |g| {
        let attack = d20.roll(g).max(d20.roll(g));
        let hits = attack == 20 || (attack > 1 && attack + 7 >= 15);
        [hits.into(), if attack == 20 { d8.sum(2, g) + 4 } else if hits { d8.roll(g) + 4 } else { 0 }]
    };
    "fireball" = "fireball.dice", [d6 = 6, d20 = 20], |g| {
        let damage = d6.sum(8, g);
        [(0..4).map(|_| if d20.roll(g) + 3 >= 15 { damage / 2 } else { damage }).sum()]
    };
    "shadowrun" = "shadowrun.dice", [d6 = 6], |g| {
        let pool: [i32; 6] = from_fn(|_| d6.roll(g));
        let hits = pool.iter().filter(|&&face| face >= 5).count() as i32;
        let glitch = 2 * pool.iter().filter(|&&face| face == 1).count() > 6;
        [hits, glitch.into(), (glitch && hits == 0).into()]
    };
    "pathfinder" = "pathfinder.dice", [d8 = 8, d20 = 20], |g| {
        let strike = |bonus: i32| {
            let (n, damage) = (d20.roll(g), d8.sum(2, g) + 4);
            let margin = n + bonus - 24;
            let degree = [margin >= 10, margin >= 0, margin > -10, n == 20].map(i32::from);
            ((sum(&degree) - i32::from(n == 1)).clamp(0, 3) - 1).max(0) * damage
        };
        [sum(&[15, 10, 5].map(strike))]
    };
    "warhammer" = "warhammer.dice", [d3 = 3, d6 = 6], |g| {
        let hits = d6.count(d6.sum(2, g), g, |face| face >= 3);
        let wounds = d6.count(hits, g, |face| face >= 4);
        [d3.sum(d6.count(wounds, g, |face| face < 5), g)]
    };
    "risk" = "risk.dice", [d6 = 6], |g| {
        let (attacker, defender) = (sorted::<3>(|| d6.roll(g)), sorted::<2>(|| d6.roll(g)));
        [i32::from(attacker[2] > defender[1]) + i32::from(attacker[1] > defender[0])]
    };
    "tunnels-and-trolls" = "tunnels-and-trolls.dice", [d6 = 6], |g| {
        let mut total = 0;
        loop {
            let (a, b) = (d6.roll(g), d6.roll(g));
            total += a + b;
            if a != b {
                break [total];
            }
        }
    };
    "ability-scores" = "ability-scores.dice", [d6 = 6], |g| {
        let scores: [i32; 6] = from_fn(|_| sum(&sorted::<4>(|| d6.roll(g))[1..]));
        [sum(&scores), scores.into_iter().fold(0, i32::max), scores.iter().filter(|&&score| score >= 15).count() as i32]
    };
    "savage-worlds" = "savage-worlds.dice", [d6 = 6], |g| [d6.compound(g).max(d6.compound(g))];
};

/// Rolls that look like the others, but are hard to vectorise or to count.
pub static CLIFFS: LazyLock<[Workload; 11]> = LazyLock::new(|| {
    [
        Workload::new("sum(repeat(4, 8d6/2))", |trials| {
            let d6 = d(6);
            hundredths(trials, |g| (0..4).map(|_| f64::from(d6.sum(8, g)) / 2.0).sum())
        }),
        Workload::new("{d20/2, d8}kh1", |trials| {
            let (d8, d20) = (d(8), d(20));
            hundredths(trials, |g| (f64::from(d20.roll(g)) / 2.0).max(d8.roll(g).into()))
        }),
        Workload::new("d(2*d3+2)!", |trials| {
            let (d3, dice) = (d(3), [4, 6, 8].map(d));
            histogram(trials, |g| [dice[d3.roll(g) as usize - 1].compound(g)])
        }),
        Workload::new("let @t = d3+7; 8d10!>=(@t)>=8", |trials| {
            let (d3, d10) = (d(3), d(10));
            histogram(trials, |g| {
                let (threshold, mut left, mut hits) = (d3.roll(g) + 7, 8, 0);
                while left > 0 {
                    let face = d10.roll(g);
                    hits += i32::from(face >= 8);
                    left -= i32::from(face < threshold);
                }
                [hits]
            })
        }),
        Workload::new("order written; 4d6kh3!", |trials| {
            let d6 = d(6);
            histogram(trials, |g| {
                let kept = &sorted::<4>(|| d6.roll(g))[1..];
                let sixes = kept.iter().filter(|&&face| face == 6);
                [sum(kept) + sixes.map(|_| d6.compound(g)).sum::<i32>()]
            })
        }),
        Workload::new("3d6!i", |trials| {
            let d6 = d(6);
            let die = |g: &mut Generator| match d6.roll(g) {
                6 => 6 + d6.compound(g),
                1 => 1 - d6.sum_while(g, |face| face == 1),
                face => face,
            };
            histogram(trials, |g| [(0..3).map(|_| die(g)).sum()])
        }),
        Workload::new("dialect rollem; 8d6++1>>5", |trials| {
            let d6 = d(6);
            histogram(trials, |g| [d6.count(8, g, |face| face >= 4)])
        }),
        Workload::new("2^d20", |trials| {
            let d20 = d(20);
            sparse(trials, |g| 1 << d20.roll(g))
        }),
        Workload::new("floor(8d6*1.5)", |trials| {
            let d6 = d(6);
            histogram(trials, |g| [d6.sum(8, g) * 3 / 2])
        }),
        Workload { name: "140 rows of else if", ..Workload::new(else_ifs().leak(), look_up) },
        Workload {
            long_run: Some(1 << 25),
            ..Workload::new("d2000000", |trials| {
                let die = d(2_000_000);
                large(trials, 2_000_000, |g| die.roll(g))
            })
        },
    ]
});

/// Forms that only the chat tools' dialects have. The last has no kernel.
pub const CHAT: &[Workload] = workloads! {
    "dialect roll20; 8d6r2r4r6", [d6 = 6], |g| {
        [(0..8).map(|_| d6.roll_until(g, |face| face % 2 == 1)).sum()]
    };
    "dialect roll20; {3d20+5}>21", [d20 = 20], |g| [d20.count(3, g, |face| face + 5 >= 21)];
    "dialect roll20; 5d6mt3", [d6 = 6], |g| {
        let mut shown = [0; 7];
        (0..5).for_each(|_| shown[d6.roll(g) as usize] += 1);
        [shown.iter().filter(|&&dice| dice >= 3).count() as i32]
    };
    "dialect foundry; 5d10x10cs>=8df=1", [d10 = 10], |g| {
        let mut score = 0;
        for _ in 0..5 {
            d10.explode(g, |face| score += i32::from(face >= 8) - i32::from(face == 1));
        }
        [score]
    };
    "dialect foundry; 4d6r2=1", [d6 = 6], |g| {
        let mut left = 2;
        let mut die = || match d6.roll(g) {
            1 if left > 0 => {
                left -= 1;
                d6.roll(g)
            }
            face => face,
        };
        [(0..4).map(|_| die()).sum()]
    };
    "dialect foundry; 5d6even", [d6 = 6], |g| [d6.count(5, g, |face| face % 2 == 0)];
    "dialect avrae; 1d20ro1+5 adv", [d20 = 20], |g| {
        let best = d20.roll(g).max(d20.roll(g));
        [5 + if best == 1 { d20.roll(g) } else { best }]
    };
    "dialect avrae; 6d6k>3", [d6 = 6], |g| {
        [(0..6).map(|_| d6.roll(g)).filter(|&face| face > 3).sum()]
    };
    "dialect avrae; 2d6ra6", [d6 = 6], |g| {
        let dice = [d6.roll(g), d6.roll(g)];
        [sum(&dice) + if dice.contains(&6) { d6.roll(g) } else { 0 }]
    };
    "dialect avrae; 3d6kh1kl1", [d6 = 6], |g| {
        let [low, _, high] = sorted(|| d6.roll(g));
        [if low == high { low } else { low + high }]
    };
    "dialect avrae; 2d6eh1", [d6 = 6], |g| {
        let (first, second) = (d6.roll(g), d6.roll(g));
        let (mut total, mut highest) = (first + second, first.max(second));
        loop {
            let face = d6.roll(g);
            total += face;
            if face <= highest {
                break [total];
            }
            highest = face;
        }
    };
};

pub fn all() -> impl Iterator<Item = &'static Workload> {
    TEN.iter().chain(MORE).chain(&*CLIFFS)
}

/// A table for a d1000: the highest roll of each row, and its result. The results are in no order.
fn table_rows() -> impl Iterator<Item = (i32, i32)> {
    const ROWS: i32 = 140;
    (1..=ROWS).map(|row| (row * 1000 / ROWS, row * 37 % 149))
}

fn else_ifs() -> String {
    let arms = table_rows().map(|(highest, result)| match highest {
        1000 => result.to_string(),
        _ => format!("if @r <= {highest} then {result} else "),
    });
    format!("let @r = d1000\n{}", arms.collect::<String>())
}

fn look_up(trials: u64) -> Counts {
    let (d1000, mut results) = (d(1000), Vec::new());
    table_rows().for_each(|(highest, result)| results.resize(highest as usize, result));
    histogram(trials, |g| [results[d1000.roll(g) as usize - 1]])
}
