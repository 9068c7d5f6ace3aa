//! Rolling and simulating take no more memory as they go on.

use crate::common::*;

#[test]
fn a_total_allocates_nothing_after_warm_up() {
    let rolls = [
        "1d20+5",
        "4d6kh3",
        "8d6!",
        "20d100kh10",
        "40d100u",
        "5d10!!r<3>=8f1",
        "{2d6+d8}kh2",
        "6#4d6d1",
        "2d6daro",
        "d6/4",
        "var @hp = 30; while @hp > 0 do @hp -= d8 end; given @hp < 0; table(@hp, -1: \"a\", else: \"b\")",
        "set_size(map(without(deal(5, d{1..13:4}), pool(1, d4)), @x => @x + d2))",
    ];
    let jobs = cases("jobs");
    for source in rolls.into_iter().chain(jobs.iter().map(|job| text(job, "program"))) {
        let mut roller = compile(source).roller(1);
        let mut roll =
            |times| (0..times).for_each(|_| assert!(!roller.totals().unwrap().is_empty()));
        roll(20_000);
        assert_eq!(allocation_counter::measure(|| roll(1000)).count_total, 0, "{source}");
    }
}

#[test]
fn a_sampler_allocates_nothing_after_its_first_trial() {
    let rolls =
        ["1d20+5", "8d6!", "10d10!!kh5", "d(d6+1)!", "d1000000/3", "if d9 == 1 then 30d4!! else 0"];
    let jobs = cases("jobs");
    for source in rolls.into_iter().chain(jobs.iter().map(|job| text(job, "program"))) {
        let mut sampler = compile(source).sampler(1);
        let mut sample =
            |times| (0..times).for_each(|_| assert!(!sampler.totals().unwrap().is_empty()));
        sample(1);
        assert_eq!(allocation_counter::measure(|| sample(100_000)).count_total, 0, "{source}");
    }
}

#[test]
fn a_simulation_takes_no_more_memory_for_more_trials() {
    let program = compile("4d6kh3");
    let peak = |trials| {
        allocation_counter::measure(|| drop(program.simulation().threads(1).seed(1).run(trials)))
            .bytes_max
    };
    assert_eq!(peak(100_000), peak(20_000_000));
    assert!(peak(100_000) < 1 << 20);
}
