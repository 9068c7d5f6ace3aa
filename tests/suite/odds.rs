//! Exact odds, against known answers and against `sim`.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use dicevm::Distribution;

use crate::common::*;

fn odds(source: &str) -> Distribution {
    compile(source).odds().run().unwrap_or_else(|error| panic!("{source}: {error}")).outputs()[0]
        .clone()
}

fn pmf(output: &Distribution) -> BTreeMap<i128, f64> {
    output.pmf().map(|(value, chance)| (hundredths(&value), chance)).collect()
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * b.abs()
}

fn moments_match(output: &Distribution, case: &serde_json::Value) -> bool {
    let near = |ours: f64, key: &str| close(ours + 1.0, case[key].as_f64().unwrap() + 1.0);
    near(output.mean(), "mean") && near(output.variance(), "variance")
}

#[test]
fn the_known_odds_match() {
    for case in cases("odds") {
        let output = odds(text(&case, "notation"));
        let (ours, theirs) = (pmf(&output), crate::cases::pmf(&case));
        assert!(
            moments_match(&output, &case) && output.truncated() <= 1e-15,
            "{}",
            case["notation"]
        );
        // The cases cut their own explosions short, which shows in the 20th decimal.
        let matches = |(value, &chance): (&i128, &f64)| {
            close(ours[value], chance) || (ours[value] - chance).abs() < 1e-19
        };
        assert!(theirs.iter().all(matches), "{}", case["notation"]);
        assert!(
            ours.iter().all(|(value, &chance)| chance < 1e-12 || theirs.contains_key(value)),
            "{}",
            case["notation"]
        );
    }
}

#[test]
fn the_mean_lies_between_the_extremes_however_rare_a_value_is() {
    // 33 sixes make 198, and then any face above 2 will do.
    let rare = odds("d6!! > 200");
    assert!(close(rare.mean(), 6f64.powi(-33) * 4.0 / 6.0) && close(pmf(&rare)[&100], rare.mean()));

    for threshold in (100..400).step_by(7) {
        for shape in ["d6!! > N", "-(2d6! > N)", "5 + (d6!! > N) / 4", "(d6!! > N) * 10^18 + d2"] {
            let source = shape.replace('N', &threshold.to_string());
            let output = odds(&source);
            let [min, max] = [output.min(), output.max()].map(|end| end.as_f64().unwrap());
            assert!((min..=max).contains(&output.mean()), "{source}");
            assert!(output.variance() <= (max - min).powi(2), "{source}");
            assert!(output.truncated() <= 1e-15, "{source}");
        }
    }
}

#[test]
fn the_jobs_match() {
    for case in cases("jobs") {
        for output in job(&case, text(&case, "program")).odds().run().unwrap().outputs() {
            assert!(
                moments_match(output, &case["outputs"][output.name().unwrap()]),
                "{}",
                case["name"]
            );
        }
    }
}

#[test]
fn far_tails_keep_their_digits() {
    let cases = [
        ("100d6", 600, 6f64.powi(-100)),
        ("100d6", 101, 100.0 * 6f64.powi(-100)),
        ("100d20kh10", 10, 20f64.powi(-100)),
        ("100d6!", 100, 6f64.powi(-100)),
        ("100d6r", 200, 5f64.powi(-100)),
        ("d6!", 109, 6f64.powi(-19)),
        ("7d10>=8!", 19, 4.074_822_565_014_6e-12),
        ("max(50d6, 50d6)", 50, 6f64.powi(-100)),
        ("50d6 < 51", 1, 6f64.powi(-50)),
    ];
    for (source, value, chance) in cases {
        assert!(close(pmf(&odds(source))[&(value * 100)], chance), "{source}");
    }
    let (huge, endless) = (odds("1000d6"), odds("8d6!"));
    assert_eq!(
        (huge.min().as_i64(), huge.max().as_i64(), huge.truncated()),
        (Some(1000), Some(6000), 0.0)
    );
    assert!(endless.truncated() > 0.0 && endless.truncated() <= 1e-15);
    assert!(
        close(odds("1000000d6kh10").mean(), 60.0)
            && close(odds("d6+10^15").variance(), 35.0 / 12.0)
    );
}

#[test]
fn the_cap_is_part_of_the_rules() {
    for (source, mean) in
        [("1d2!>0", 1501.5), ("1d10r>0", 5.5), ("5d3u", 10.0), ("2d1aro", 2002.0), ("d1i", -999.0)]
    {
        assert!(close(odds(source).mean(), mean), "{source}");
    }
}

#[test]
fn fractions_are_in_lowest_terms() {
    let fractions = |source| {
        compile(source).odds().fractions().run().unwrap().outputs()[0]
            .fractions()
            .unwrap()
            .map(|(_, text)| text)
            .collect::<Vec<_>>()
    };
    assert_eq!(fractions("2d3"), ["1/9", "2/9", "1/3", "2/9", "1/9"]);
    assert_eq!(fractions("(d2)d4 > 4"), ["11/16", "5/16"]);
    assert_eq!(fractions("8d8 > 0"), ["1/1"]);
    assert_eq!(fractions("40d6")[0], format!("1/{}", 6u128.pow(40)));
    assert_eq!(fractions("1d2!>0").len(), 1002);
    assert_eq!(fractions("4d6kh3")[15], "7/432");
}

#[test]
fn a_roll_that_can_fail_gives_the_chance() {
    let cases = [
        ("6/(1d4-1)", "0.25"),
        ("let @_a = 1/(d2-1); d6", "0.5"),
        ("1/(d2-1); 1/(d2-1)", "0.75"),
        ("repeat(d4-1, 1)", "0.25"),
        ("sum(2#1/(d2-1))", "0.75"),
        ("table(d4, 1..2: 1, 4: 2)", "0.25"),
        ("let @_a = table(d4, > 1: 1); d6", "0.25"),
    ];
    for (source, chance) in cases {
        let error = compile(source).odds().run().unwrap_err().to_string();
        assert!(error.contains(&format!("a chance of {chance} ")), "{source}: {error}");
    }
}

#[test]
fn tables_plain_vars_and_long_lists_of_faces_have_the_odds_of_what_they_spell() {
    let cases = [
        (
            "table(2d6, <= 6: 0, 7..9: d4, else: 10)",
            "let @r = 2d6; if @r <= 6 then 0 else if @r <= 9 then d4 else 10",
        ),
        ("table(d6 / 2, 1..2: 1, else: 0)", "d2 - 1"),
        ("highest(table(d2, 1: 2d6, 2: 3d6))", "highest((d2 + 1)d6)"),
        ("table(d4, 1: \"a\", else: \"b\") == \"a\"", "d4 == 1"),
        ("input @k = 2; table(@k, 1: d4, 2: d6)", "d6"),
        ("var @x = d6; @x += @x; @x -= d4; @x", "2 * d6 - d4"),
        ("do let @a = d6; var @b = @a; @b += 1; @a * @b end", "let @a = d6; @a * (@a + 1)"),
        ("2d{1..150:2, 151..300, 151..300}kh1", "2d300kh1"),
    ];
    for (source, plain) in cases {
        let exact = |source| {
            let odds = compile(source).odds().fractions().run().unwrap();
            odds.outputs()[0].fractions().unwrap().collect::<Vec<_>>()
        };
        assert_eq!(exact(source), exact(plain), "{source}");
    }
}

#[test]
fn work_is_bounded() {
    for source in
        ["1000000d1000000", "d4294967295", "100d100u", "d9999*d9999*d9999", "d{1..4000000000}"]
    {
        let error = compile(source).odds().effort(0.01).run().unwrap_err();
        let refusal = &error.diagnostics()[0];
        assert_eq!((refusal.code(), refusal.remedy()), ("too-costly", Some("simulate")));
    }
    assert!(compile("100d6r").odds().fractions().run().is_err());
    assert!(compile("3d6").odds().cancel_on(&AtomicBool::new(true)).run().is_err());
}

#[test]
fn larger_programs_agree_with_sim() {
    let more = [
        "20d6!kh10",
        "4d6!pdl1",
        "10d10!!kh5",
        "8d6!<3kl3",
        "6d10u",
        "order written; 6d4kh3!",
        "4d6max2.5kh3",
        "{d6/2, d4}kh1",
        "dialect rollem; 3d6++1>>4",
        "d(d6+1)!",
    ];
    let mut too_costly = Vec::new();
    for &source in crate::simulation::VECTORISED.iter().chain(&more) {
        let program = compile(source);
        match program.odds().run() {
            Ok(odds) => {
                let trials = if source.contains("r>0") { 5000 } else { 100_000 };
                let report = program.simulation().seed(1).run(trials).unwrap();
                assert_follows(source, &report.outputs()[0], &pmf(&odds.outputs()[0]));
            }
            Err(error) => {
                assert_eq!(error.diagnostics()[0].code(), "too-costly", "{source}");
                too_costly.push(source);
            }
        }
    }
    too_costly.retain(|source| !["3d4294967295%7", "3d2!aro>=2"].contains(source));
    assert!(too_costly.is_empty(), "{too_costly:?}");
}
