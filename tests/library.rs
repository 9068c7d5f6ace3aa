//! What a host builds on, beyond rolling: only the documented API of `dicevm` is used here.

use std::sync::atomic::AtomicBool;

use dicevm::{Kind, Summary, Value, compile};

fn exact(source: &str) -> Summary {
    compile(source).unwrap().odds().run().unwrap().outputs()[0].summary()
}

#[test]
fn a_quantile_is_the_lowest_value_that_reaches_its_share() {
    let d10 = exact("d10");
    // Eight tenths, added as floats, come to a little less than 0.8.
    for (share, value) in [(0.0, 1), (0.1, 1), (0.11, 2), (0.8, 8), (1.0, 10)] {
        assert_eq!(d10.quantile(share), Some(Value::Integer(value)), "{share}");
    }
    assert_eq!(exact("30d6").quantile(1.0), Some(Value::Integer(180)));
    for share in [-0.1, 1.1, f64::NAN] {
        assert_eq!(d10.quantile(share), None);
    }
}

#[test]
fn a_thin_tail_keeps_its_digits() {
    let (many, all_alike) = (exact("30d6"), 6f64.powi(-30));
    assert!((many.at_least(180.0) / all_alike - 1.0).abs() < 1e-9);
    assert!((many.at_most(30.5) / all_alike - 1.0).abs() < 1e-9);
    assert_eq!((many.at_least(181.0), many.at_most(29.0)), (0.0, 0.0));
}

#[test]
fn a_simulation_and_the_odds_have_the_same_summary() {
    for (source, kind) in
        [("2d4", Kind::Integer), ("d4/4.0", Kind::Real), ("d4 > 1", Kind::Boolean)]
    {
        let program = compile(source).unwrap();
        let report = program.simulation().seed(1).run(100_000).unwrap();
        let fractions = program.odds().fractions().run().unwrap();
        let (simulated, exact) = (report.outputs()[0].summary(), fractions.outputs()[0].summary());
        assert_eq!((simulated.kind(), exact.kind()), (kind, kind));
        assert_eq!((simulated.trials(), exact.trials()), (Some(100_000), None));
        assert_eq!((simulated.min(), simulated.max()), (exact.min(), exact.max()));
        assert!(
            (simulated.mean() - exact.mean()).abs() < 2.0 * simulated.margin_of_error().unwrap()
        );
        assert!((simulated.standard_deviation() / exact.standard_deviation() - 1.0).abs() < 0.01);
        assert!((simulated.at_least(exact.mean()) - exact.at_least(exact.mean())).abs() < 0.01);
    }
}

#[test]
fn too_few_trials_have_no_margin_and_none_have_no_values() {
    let program = compile("d6").unwrap();
    let one = program.simulation().seed(1).run(1).unwrap().outputs()[0].summary();
    assert_eq!(one.margin_of_error(), None);

    let cancelled = AtomicBool::new(true);
    let none = program.simulation().cancel_on(&cancelled).run(10).unwrap().outputs()[0].summary();
    assert_eq!((none.quantile(0.5), none.min(), none.margin_of_error()), (None, None, None));
}
