//! Scalar loops tuned by hand for the ten workloads: many dice from one word, and no sorting.

use rand_xoshiro::rand_core::Rng;

use crate::counts::histogram;
use crate::{Generator, Loop};

/// `N` exactly fair dice from one word.
#[inline(always)]
fn dice<const N: usize>(sides: u64, g: &mut Generator) -> [i32; N] {
    let outcomes = sides.pow(N as u32);
    loop {
        let mut word = g.next_u64();
        let faces = [(); N].map(|()| {
            let product = u128::from(word) * u128::from(sides);
            word = product as u64;
            (product >> 64) as i32 + 1
        });
        if word >= outcomes.wrapping_neg() % outcomes {
            return faces;
        }
    }
}

#[inline(always)]
fn without_lowest(dice: [i32; 4]) -> i32 {
    dice.iter().sum::<i32>() - dice.into_iter().fold(i32::MAX, i32::min)
}

/// Feeds `N` dice to `each`, and then one more for each top face.
#[inline(always)]
fn exploding<const N: usize>(sides: i32, g: &mut Generator, mut each: impl FnMut(i32)) {
    let mut owed = 0;
    for face in dice::<N>(sides as u64, g) {
        each(face);
        owed += i32::from(face == sides);
    }
    while owed > 0 {
        let [face] = dice(sides as u64, g);
        each(face);
        owed -= i32::from(face != sides);
    }
}

/// In the order of [`plain::TEN`](crate::plain::TEN).
pub const TEN: [Loop; 10] = [
    |n| histogram(n, |g| [dice::<1>(20, g)[0] + 5]),
    |n| histogram(n, |g| [dice::<3>(6, g).iter().sum()]),
    |n| histogram(n, |g| [without_lowest(dice(6, g))]),
    |n| histogram(n, |g| [dice::<2>(20, g).into_iter().fold(0, i32::max) + 7]),
    |n| {
        histogram(n, |g| {
            let mut total = 0;
            exploding::<8>(6, g, |face| total += face);
            [total]
        })
    },
    |n| histogram(n, |g| [dice::<10>(10, g).into_iter().map(|face| i32::from(face >= 8)).sum()]),
    |n| histogram(n, |g| [without_lowest(dice(5, g)) + 3]),
    |n| histogram(n, |g| [(0..5).map(|_| dice::<20>(6, g).iter().sum::<i32>()).sum()]),
    |n| {
        histogram(n, |g| {
            // One byte for each face counts the dice that reach it.
            let reaching: u64 =
                dice::<20>(6, g).into_iter().map(|face| 0x0101_0101_0101 >> (8 * (6 - face))).sum();
            [reaching.to_le_bytes().into_iter().map(|count| i32::from(count).min(10)).sum()]
        })
    },
    |n| {
        histogram(n, |g| {
            let mut best = [0; 3];
            exploding::<5>(10, g, |mut face| {
                best.iter_mut().for_each(|held| (*held, face) = (face.max(*held), face.min(*held)))
            });
            [best.iter().sum()]
        })
    },
];
