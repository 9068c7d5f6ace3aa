//! Interleaved timing. A machine's speed drifts, so rivals take turns, and each keeps its best.

use std::time::Instant;

const ROUNDS: usize = 25;
const LONG_ROUNDS: usize = 3;
const SECONDS_A_RUN: f64 = 0.012;

/// Does some work so many times.
pub type Contender<'a> = Box<dyn FnMut(u64) + 'a>;

pub fn contender<'a, R>(mut work: impl FnMut(u64) -> R + 'a) -> Contender<'a> {
    Box::new(move |times| drop(std::hint::black_box(work(times))))
}

pub fn repeating<'a, R>(mut work: impl FnMut() -> R + 'a) -> Contender<'a> {
    contender(move |times| (0..times).for_each(|_| drop(std::hint::black_box(work()))))
}

fn seconds(contender: &mut Contender<'_>, times: u64) -> f64 {
    let start = Instant::now();
    contender(times);
    start.elapsed().as_secs_f64()
}

/// The nanoseconds that each contender takes to do its work once.
pub fn race(mut contenders: Vec<Contender<'_>>) -> Vec<f64> {
    let calibrate = |contender: &mut Contender<'_>| {
        // One slow run may only have been interrupted, so it takes three.
        let mut is_long = |times| (0..3).all(|_| seconds(contender, times) > SECONDS_A_RUN);
        (0..).map(|n| 1 << n).find(|&times| is_long(times))
    };
    let times: Vec<u64> = contenders.iter_mut().filter_map(calibrate).collect();
    best_times(contenders, &times, ROUNDS)
}

/// As [`race`], for work whose fixed cost is small only in a run of this length.
pub fn race_long(contenders: Vec<Contender<'_>>, times: u64) -> Vec<f64> {
    let times = vec![times; contenders.len()];
    best_times(contenders, &times, LONG_ROUNDS)
}

fn best_times(mut contenders: Vec<Contender<'_>>, times: &[u64], rounds: usize) -> Vec<f64> {
    let mut best = vec![f64::MAX; contenders.len()];
    for _ in 0..rounds {
        for ((contender, &times), best) in contenders.iter_mut().zip(times).zip(&mut best) {
            *best = best.min(seconds(contender, times) * 1e9 / times as f64);
        }
    }
    best
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn lowest(ratios: &[f64]) -> f64 {
    ratios.iter().copied().fold(f64::INFINITY, f64::min)
}
