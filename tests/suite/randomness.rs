//! Faces that come from the same word, or from neighbours, are independent.

use std::collections::BTreeMap;

use crate::common::*;

const CHUNK: usize = dicevm_vm::sim::CHUNK as usize;

fn assert_independent(what: &str, sides: i64, pairs: impl Iterator<Item = (i64, i64)>) {
    let mut counts = vec![0.0; (sides * sides) as usize];
    pairs.for_each(|(a, b)| counts[((a - 1) * sides + b - 1) as usize] += 1.0);
    let expected = counts.iter().sum::<f64>() / counts.len() as f64;
    assert_fits(what, counts.into_iter().map(|count| (count, expected)));
}

/// Lanes 1 to 3 apart share a 64-bit word, and 4 apart are neighbouring streams. Lanes 32 and 64
/// apart share a 16-bit word. Blocks are 2048 apart.
#[test]
fn neighbouring_lanes_blocks_and_chunks_are_independent() {
    for sides in [2, 6, 20] {
        let mut samples = vec![0i64; 64 * CHUNK];
        compile(&format!("d{sides}")).simulation().seed(sides as u64).fill(&mut samples).unwrap();
        for lag in [1, 2, 3, 4, 8, 32, 64, 96, 1024, 2048, CHUNK] {
            // Each sample is in one pair only.
            let pairs = samples
                .chunks_exact(2 * lag)
                .flat_map(|run| (0..lag).map(move |at| (run[at], run[at + lag])));
            assert_independent(&format!("d{sides} at lag {lag}"), sides, pairs);
        }
    }
}

#[test]
fn neighbouring_seeds_are_independent() {
    let program = compile("d6");
    let samples = |seed| {
        let mut samples = [0i64; 64];
        program.simulation().seed(seed).fill(&mut samples).unwrap();
        samples
    };
    assert_independent(
        "seeds",
        6,
        (0..400).flat_map(|n| samples(2 * n).into_iter().zip(samples(2 * n + 1))),
    );
}

#[test]
fn dice_from_one_word_are_independent() {
    let mut roller = compile("21d6").roller(1);
    let rolls: Vec<_> = (0..10_000).map(|_| roller.roll().unwrap().faces().to_vec()).collect();
    for (a, b) in [(0, 1), (0, 20), (19, 20)] {
        assert_independent("21d6", 6, rolls.iter().map(|faces| (faces[a], faces[b])));
    }
}

#[test]
fn awkward_dice_are_uniform_on_every_engine() {
    // A third of all 32-bit words are unfair for the first, and would favour every third face.
    for (source, outcomes) in [
        ("d3221225472%3", 3),
        ("d(d1*3221225472)%3", 3),
        ("d40000%5", 5),
        ("d(d2*3)%3", 3),
        ("d7-1", 7),
    ] {
        let pmf: BTreeMap<_, _> =
            (0..outcomes).map(|value| (value * 100, 1.0 / outcomes as f64)).collect();
        for engine in engines() {
            let report = compile(source).simulation().seed(1).simd(engine).run(300_000).unwrap();
            assert_follows(source, &report.outputs()[0], &pmf);
        }
    }
}
