//! The 1000-iteration cap.

use dicevm::{Limits, Options};

use crate::common::*;

#[test]
fn a_roll_stops_at_the_cap_and_says_so() {
    let cases = [
        ("1d10!>0", 1001, 1001),
        ("2d10!>0", 2002, 2002),
        ("1d10!p>0", 1001, 1001),
        ("1d10!!>0", 1, 1001),
        ("1d10e1", 1, 1001),
        ("1d10i10", 1, 1001),
        ("1d10r>0", 1, 1001),
        ("2d1u", 2, 1002),
        ("2d1aro", 2002, 2002),
    ];
    for (source, dice, faces) in cases {
        let roll = compile(source).roller(1).roll().unwrap();
        assert_eq!(
            (roll.outputs()[0].terms()[0].dice().len(), roll.faces().len(), roll.is_capped()),
            (dice, faces, true),
            "{source}"
        );
    }
    let roll = compile("5d3u").roller(1).roll().unwrap();
    let histories: Vec<_> =
        roll.outputs()[0].terms()[0].dice().iter().map(|die| die.history().len()).collect();
    assert!(roll.is_capped() && histories[3..] == [1001, 1001]);
}

#[test]
fn a_modifiers_own_limit_is_not_the_cap() {
    for source in ["d1ro", "2d1uo", "d1e1,3", "dialect d7; d1rr"] {
        assert!(!compile(source).roller(1).roll().unwrap().is_capped(), "{source}");
    }
}

#[test]
fn a_simulation_stops_at_the_cap() {
    let exact = [
        ("1d10!>0>0", 1001.0),
        ("2d10!>0>0", 2002.0),
        ("d1!!", 1001.0),
        ("let @t = d3; 2d10!>(-@t)>0", 2002.0),
        ("order written; 3d10kh2!>0>0", 2002.0),
        ("d1i", -999.0),
        ("2d1aro", 2002.0),
    ];
    // At the cap the last face stands. So `1d10r>0` is a plain d10, and `5d3u` is 1 + 2 + 3 and 2d3.
    let on_average = [("1d10r>0", 5.5), ("5d3u", 10.0), ("1d10!>0", 5505.5)];
    for engine in engines() {
        let run = |source| {
            compile(source).simulation().seed(1).simd(engine).run(2000).unwrap().outputs()[0]
                .clone()
        };
        for (source, total) in exact {
            assert_eq!(
                (run(source).mean(), run(source).variance()),
                (total, 0.0),
                "{source} on {engine:?}"
            );
        }
        for (source, mean) in on_average {
            let output = run(source);
            assert!(
                (output.mean() - mean).abs() < 5.0 * (output.variance() / 2000.0).sqrt(),
                "{source} on {engine:?}"
            );
        }
    }
}

#[test]
fn a_while_stops_at_the_cap_on_every_engine() {
    for (condition, turns, capped) in [
        ("@n < 999 * d1", 999.0, false),
        ("@n < 1000 * d1", 1000.0, false),
        ("@n < 1001 * d1", 1000.0, true),
        ("d6 > 0", 1000.0, true),
    ] {
        let program = compile(&format!("var @n = 0; while {condition} do @n += 1 end; @n"));
        let mut roller = program.roller(1);
        // The later of these run as a prepared program.
        (0..20).for_each(|_| assert_eq!(roller.total().unwrap().as_f64(), Some(turns)));
        assert_eq!(roller.roll().unwrap().is_capped(), capped, "{condition}");
        for engine in engines() {
            let report = program.simulation().seed(1).simd(engine).run(500).unwrap();
            let found = (report.outputs()[0].mean(), report.capped());
            assert_eq!(found, (turns, 500 * u64::from(capped)), "{condition} on {engine:?}");
        }
    }
}

#[test]
fn only_the_try_that_is_kept_can_be_capped() {
    let program = compile("let @a = d2; while @a == 1 do end; given d2 == 2; @a");
    let is_capped = |faces: [i64; 4]| program.replay(faces).roll().unwrap().is_capped();
    assert_eq!([[1, 1, 2, 2], [2, 1, 1, 2]].map(is_capped), [false, true]);
}

#[test]
fn the_host_can_change_the_cap_and_a_roll_cannot() {
    let mut limits = Limits::default();
    limits.iterations = 3;
    let roll = Options::new().limits(limits).compile("d1!").unwrap().roller(1).roll().unwrap();
    assert_eq!(roll.to_string(), "d1!: [1!, 1!, 1!, 1] = 4");
    for source in ["d1e1,1001", "d1e1,(1000+d1)", "input @n = 1001; d1i1,(@n)"] {
        assert_eq!(error_of(&Options::new(), source).unwrap().code(), "limit", "{source}");
    }
    let roll = Options::new().max_reroll(5000).compile("d1r").unwrap().roller(1).roll().unwrap();
    assert_eq!(roll.faces().len(), 1001);
}
