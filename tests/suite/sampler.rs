//! Trials one at a time, from blocks of the batch VM.

use std::collections::BTreeMap;

use dicevm::{Sampler, Value};

use crate::common::*;

fn take(sampler: &mut Sampler, trials: usize) -> Vec<Vec<Value>> {
    (0..trials).map(|_| sampler.totals().unwrap().to_vec()).collect()
}

#[test]
fn its_totals_follow_the_odds() {
    const TRIALS: usize = 60_000;
    for source in ["4d6kh3", "3d4!", "d20/4", "2^d6", "d20+5 >= 15", "d6 + 2d4!u"] {
        let program = compile(source);
        let (mut sampler, mut counts) = (program.sampler(1), BTreeMap::new());
        for _ in 0..TRIALS {
            *counts.entry(hundredths(sampler.total().unwrap())).or_insert(0.0) += 1.0;
        }
        let scalar = program.simulation().seed(1).simd(None).run(TRIALS as u64).unwrap();
        assert_same_distribution(source, &counts, &crate::common::counts(&scalar.outputs()[0]));
    }
}

#[test]
fn the_outputs_of_a_trial_belong_together_and_have_their_kinds() {
    let program =
        compile("input @n = 1; let @d = d20; @d; @d / 8; @d > 10; @d + @n; @d + 2d4!u - @d");
    for totals in take(&mut program.with_input("n", 5).unwrap().sampler(2), 20_000) {
        let face = totals[0].as_i64().unwrap();
        let eighths = Value::Real((face as f64 * 12.5).round() / 100.0);
        let expected =
            [Value::Integer(face), eighths, Value::Boolean(face > 10), Value::Integer(face + 5)];
        assert_eq!(totals[..4], expected);
    }
}

#[test]
fn a_seed_gives_one_sequence_that_does_not_repeat_by_blocks() {
    let program = compile("d1000000; d6");
    let trials = take(&mut program.sampler(3), 40_000);
    assert!(trials == take(&mut program.sampler(3), 40_000));
    assert!(trials[..10] != take(&mut program.sampler(4), 10));
    assert_eq!(trials.windows(10).filter(|&run| *run == trials[..10]).count(), 1);

    let mut sampler = program.sampler(3);
    assert!(trials.iter().all(|totals| totals[0] == *sampler.total().unwrap()));
}

#[test]
fn a_list_is_whole() {
    let mut sampler = compile("6#4d6kh3").sampler(1);
    let totals = take(&mut sampler, 1);
    assert!(matches!(sampler.total().unwrap(), Value::List(scores) if scores.len() == 6));
    assert!(matches!(&totals[0][0], Value::List(scores) if scores.len() == 6));
}

#[test]
fn trials_fail_as_often_as_they_should_and_the_rest_go_on() {
    let mut sampler = compile("1/(d10-1)").sampler(1);
    let errors: Vec<_> = (0..20_000).filter_map(|_| sampler.total().err()).collect();
    assert!((1800..2200).contains(&errors.len()), "{}", errors.len());
    assert!(errors.iter().all(|error| error.diagnostics()[0].code() == "division-by-zero"));
}

#[test]
fn it_can_move_to_another_thread() {
    let mut sampler = compile("7").sampler(1);
    let total = std::thread::spawn(move || sampler.total().unwrap().clone());
    assert_eq!(total.join().unwrap(), Value::Integer(7));
}
