//! Interleaved timing. A machine's speed drifts, so rivals take turns, and each keeps its best.

use std::time::Instant;

const ROUNDS: usize = 25;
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
        (0..).map(|n| 1 << n).find(|&times| seconds(contender, times) > SECONDS_A_RUN)
    };
    let times: Vec<u64> = contenders.iter_mut().filter_map(calibrate).collect();
    let mut best = vec![f64::MAX; contenders.len()];
    for _ in 0..ROUNDS {
        for ((contender, &times), best) in contenders.iter_mut().zip(&times).zip(&mut best) {
            *best = best.min(seconds(contender, times) * 1e9 / times as f64);
        }
    }
    best
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}
