//! The exact odds of whole games, of pools that are put together, and under conditions.

use dicevm::{Odds, Value};

use crate::common::*;

fn odds(source: &str) -> Odds {
    compile(source).odds().run().unwrap_or_else(|error| panic!("{source}: {error}"))
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * b.abs()
}

fn chance_of(odds: &Odds, value: i64) -> f64 {
    let mut pmf = odds.outputs()[0].pmf();
    pmf.find(|(own, _)| own.as_i64() == Some(value)).map_or(0.0, |(_, chance)| chance)
}

/// The first output, such as `1:1/2 2:1/2`.
fn fractions(source: &str) -> String {
    let odds = compile(source).odds().fractions().run();
    let odds = odds.unwrap_or_else(|error| panic!("{source}: {error}"));
    let rows = odds.outputs()[0].fractions().unwrap();
    rows.map(|(value, chance)| format!("{value}:{chance}")).collect::<Vec<_>>().join(" ")
}

/// The code of a refusal, and the text that it points at.
fn refusal(source: &str, in_fractions: bool) -> (String, &str) {
    let program = compile(source);
    let calculation = if in_fractions { program.odds().fractions() } else { program.odds() };
    let error = calculation.effort(0.02).run().expect_err(source);
    let refusal = &error.diagnostics()[0];
    (refusal.code().into(), &source[refusal.span().unwrap()])
}

/// Joins `part(1)` to `part(count)`.
fn each(count: usize, part: impl Fn(usize) -> String, between: &str) -> String {
    (1..=count).map(part).collect::<Vec<_>>().join(between)
}

#[test]
fn every_game_has_its_known_odds() {
    for case in cases("games") {
        let (name, odds) = (&case["name"], job(&case, text(&case, "program")).odds().run());
        let odds = odds.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(close(odds.given(), case["given"].as_f64().unwrap_or(1.0)), "{name}");
        assert!(close(odds.capped(), case["capped"].as_f64().unwrap_or(0.0)), "{name}");
        assert_eq!(odds.outputs().len(), case["outputs"].as_object().unwrap().len(), "{name}");
        for output in odds.outputs() {
            let known = &case["outputs"][output.name().unwrap()];
            assert!(output.truncated() <= 1e-15, "{name}");
            if let Some(pmf) = known["pmf"].as_object() {
                assert_eq!(output.pmf().len(), pmf.len(), "{name}");
                for (text, chance) in output.pmf() {
                    assert!(close(chance, pmf[&text.to_string()].as_f64().unwrap()), "{name}");
                }
            } else {
                assert!(close(output.mean(), known["mean"].as_f64().unwrap()), "{name}");
                assert!(close(output.variance(), known["variance"].as_f64().unwrap()), "{name}");
            }
        }
    }
}

#[test]
fn large_pools_have_the_odds_that_counting_gives() {
    let counts = each(10, |face| format!("count(@p, == {face})"), ", ");
    let cases = [
        ("{3d6+3d8+3d10}kh2".into(), 2, 480f64.powi(-3)),
        ("{4d6!+3d8!}kh3".into(), 3, 6f64.powi(-4) * 8f64.powi(-3)),
        ("{d4!!, d6!!, d8!!, d10!!, d12!!}kh2".into(), 2, 1.0 / 23040.0),
        ("{d6!!, d8!!, d10!!}dl1".into(), 2, 1.0 / 480.0),
        ("{8d6+8d8+8d10}dl2".into(), 22, 480f64.powi(-8)),
        ("5d52u".into(), 15, 1.0 / 2_598_960.0),
        ("7d49u".into(), 28, 1.0 / 85_900_584.0),
        ("count(7d60u, <= 24)".into(), 7, 346_104.0 / 386_206_920.0),
        ("d100!>5".into(), 8, 2e-4),
        ("let @p = 12d6!; count(@p, >= 5) - (count(@p, == 1) * 2 > count(@p))".into(), -1, {
            // No 5 or 6, and seven 1s or more.
            let ways = [(792.0, 5), (495.0, 4), (220.0, 3), (66.0, 2), (12.0, 1), (1.0, 0)];
            ways.iter().map(|&(ways, others)| ways * 3f64.powi(others)).sum::<f64>() / 6f64.powi(12)
        }),
        (format!("let @p = 10d10; max({counts})"), 1, 3_628_800e-10),
        ("let @a = 12d6; let @b = 12d6; sum(without(@a, @b))".into(), 72, (5.0f64 / 36.0).powi(12)),
        ("sum(map(200d6, @x => table(@x, 6: d2, else: 0)))".into(), 400, 12f64.powi(-200)),
        ("count(filter(300d6, >= 6))".into(), 300, 6f64.powi(-300)),
        ("set_size(deal(13, d{1..13:4}))".into(), 1, 4f64.powi(13) / 635_013_559_600.0),
        ("let @p = 20d10; sum(filter(@p, >= 8)) - count(@p, == 1)".into(), -20, 1e-20),
        (
            "let @p = 12d12; map(@p, @x => @x % 2) + map(@p, @x => @x > 10)".into(),
            24,
            12f64.powi(-12),
        ),
        ("let @p = 20d10; let @t = d2 + 8; count(@p, >= @t) - count(@p, == 1)".into(), -20, 1e-20),
        ("sum(map(pool(4d6kh3, 8d20), @x => @x >= 20))".into(), 8, 20f64.powi(-8)),
        ("straight(20d20)".into(), 20, 2_432_902_008_176_640_000.0 / 20f64.powi(20)),
    ];
    for (source, value, chance) in cases {
        let odds = odds(&source);
        assert!(close(chance_of(&odds, value), chance), "{source}: {}", chance_of(&odds, value));
        assert!(close(odds.outputs()[0].pmf().map(|(_, chance)| chance).sum(), 1.0), "{source}");
    }
    assert!(close(odds("d100!>5").outputs()[0].mean(), 1010.0));
}

#[test]
fn a_name_is_dropped_after_its_last_use() {
    let scores = |between| each(6, |at| format!("@s{at}"), between);
    let lets = each(6, |at| format!("let @s{at} = 4d6kh3"), "; ");
    let by_lets = odds(&format!("{lets}; {} >= 75 and max({}) >= 16", scores("+"), scores(",")));
    let by_list = odds("let @s = repeat(6, 4d6kh3); sum(@s) >= 75 and highest(@s) >= 16");
    assert!(close(chance_of(&by_lets, 1), chance_of(&by_list, 1)));

    let hit = "(if d20 >= 10 then d8 + 3 else 0)";
    let hits = each(30, |at| format!("let @hp{at} = @hp{} - {hit}", at - 1), "; ");
    let standing = each(30, |at| format!("(@hp{at} > 0)"), " + ");
    let by_lets = odds(&format!("let @hp0 = 20; {hits}; {standing}"));
    let by_loop = odds(&format!(
        "var @hp = 20; var @n = 0; for @_ in 1..30 do @hp -= {hit}; @n += @hp > 0 end; @n"
    ));
    assert!((1..=30).all(|turns| close(chance_of(&by_lets, turns), chance_of(&by_loop, turns))));
}

#[test]
fn a_rare_condition_keeps_the_digits_of_its_odds() {
    let tail = odds("let @a = d6!; given @a > 300; @a");
    assert!(close(tail.given(), 6f64.powi(-50)) && close(chance_of(&tail, 301), 1.0 / 6.0));
    assert!(close(tail.outputs()[0].mean(), 304.2) && tail.outputs()[0].truncated() <= 1e-15);

    let long = odds("var @n = 0; while d2 > 1 do @n += 1 end; @n; given @n >= 400");
    assert!(close(long.given(), 0.5f64.powi(400)) && close(long.outputs()[0].mean(), 401.0));

    let sixes = odds("let @p = 100d6; given sum(@p) >= 599; lowest(@p)");
    assert!(close(chance_of(&sixes, 6), 1.0 / 101.0));
}

#[test]
fn nothing_after_a_false_condition_runs() {
    assert_eq!(fractions("let @a = d3 - 1; given @a > 0; floor(2 / @a)"), "1:1/2 2:1/2");
    assert_eq!(fractions("let @a = d{1, 4000000000}; given @a + d2 < 4; @a * @a * @a"), "1:1/1");
    let guarded =
        "let @a = d{1, 4000000000}; let @b = d2; if @a < 2 then @a * @a * @b + d1 else @b + @a * 0";
    assert_eq!(fractions(guarded), "1:1/4 2:1/2 3:1/4");
    let above = compile("let @a = d3 - 1; 2 / @a; given @a > 0").odds().run().unwrap_err();
    assert!(above.to_string().contains("a chance of 0.333333333 "), "{above}");
}

#[test]
fn a_condition_with_no_chance_is_refused() {
    for source in ["let @a = d6; given @a > 6; @a", "let @a = d6!; @a; given @a < 0"] {
        let (code, place) = refusal(source, false);
        assert!(code == "never-given" && place.starts_with("given"), "{source}");
    }
    let too_rare = "let @a = 400d6; given @a == 2400; @a";
    assert_eq!(refusal(too_rare, false).0, "never-given");
    assert_eq!(fractions(too_rare), "2400:1/1");
}

#[test]
fn a_loop_is_capped_whether_or_not_an_output_reads_it() {
    let stays = 0.999f64.powi(1001);
    let cases = [
        ("while true do end; 1", 1.0),
        ("var @n = 0; while @n < 1000 do @n += 1 end; @n", 0.0),
        ("var @n = 0; while @n < 1001 do @n += 1 end; @n", 1.0),
        ("while d1000 > 1 do end; 1", stays),
        ("for @_ in 1..2 do while d1000 > 1 do end end; 1", 1.0 - (1.0 - stays).powi(2)),
        ("repeat(3, do while d1000 > 1 do end; 1 end)", 1.0 - (1.0 - stays).powi(3)),
        ("if d4 == 1 then do while true do end; 1 end else 2", 0.25),
        ("let @a = d4; while @a == 1 do end; given @a < 3; @a", 0.5),
        ("let @a = d4; while @a == 1 do end; given @a > 1; @a", 0.0),
        ("while d100 > 4 do end; 1", 0.96f64.powi(1001)),
        ("while d100 > 3 do end; given d6 > 1; 1", 0.97f64.powi(1001)),
        ("let @a = d4; if @a == 1 do while true do end end; given @a < 3; @a", 0.5),
        ("given d6 > 1; var @a = d4; while @a < 3 do while @a == 1 do end; @a := 3 end; @a", 0.25),
        ("while d2 > 1 do end; 1", 0.0),
    ];
    for (source, capped) in cases {
        assert!(close(odds(source).capped(), capped), "{source}: {}", odds(source).capped());
    }
    let turns = odds("var @n = 0; while d1000 > 1 do @n += 1 end; @n");
    assert!(close(chance_of(&turns, 1000), 0.999f64.powi(1000)));
}

#[test]
fn a_loop_that_is_sure_to_end_is_followed_to_its_end() {
    let odds = odds("var @sum = 0; var @n = 0; while @sum < 100 do @sum += d6; @n += 1 end; @n");
    assert!(close(chance_of(&odds, 100), 6f64.powi(-99)) && odds.outputs()[0].truncated() == 0.0);
}

#[test]
fn a_loop_keeps_the_extremes_and_the_faults_of_trials_too_rare_for_floats() {
    let sum = "var @t = 0; for @_ in 1..500 do @t += d6 end";
    let total = odds(&format!("{sum}; @t"));
    let total = &total.outputs()[0];
    assert_eq!((total.min().as_i64(), total.max().as_i64()), (Some(500), Some(3000)));
    assert_eq!(refusal(&format!("{sum}; 1 / (@t - 500)"), false).0, "division-by-zero");
}

#[test]
fn a_var_that_is_only_added_to_overflows_when_it_would_in_a_roll() {
    let huge = "9000000000000000000";
    let crosses = format!("var @x = -{huge}; for @_ in 1..2 do @x += {huge} end; @x");
    assert_eq!(fractions(&crosses), format!("{huge}:1/1"));
    let comes_back = "var @x = 9223372036854775800; for @i in 1..2 do @x += 30 - 20 * @i end; @x";
    assert_eq!(refusal(comes_back, false).0, "overflow");
}

#[test]
fn fractions_are_for_loops_that_cannot_reach_the_cap() {
    let cases = [
        ("var @hp = 3; var @n = 0; while @hp > 0 do @hp -= d2; @n += 1 end; @n", "2:3/4 3:1/4"),
        ("var @n = 0; for @i in 1..d2 do @n += @i end; @n", "1:1/2 3:1/2"),
        ("var @n = 0; while @n < 1000 do @n += 1 end; @n", "1000:1/1"),
        (
            "var @n = 5; for @_ in 1..1 do for @_k in 1..1 do @n := d2 end; @n += 1 end; @n",
            "2:1/2 3:1/2",
        ),
        ("count(deal(1, d2), >= d2 / 2 + 1)", "0:1/2 1:1/2"),
        ("let @a = 2d4; given @a > 5; @a", "6:1/2 7:1/3 8:1/6"),
        ("table(d6, 6: \"hit\", else: \"miss\")", "hit:1/6 miss:5/6"),
        ("set_size(deal(2, d{1..2:2}))", "1:2/3 2:1/3"),
        ("count(without(2d2, 2d2))", "0:3/8 1:1/2 2:1/8"),
    ];
    for (source, expected) in cases {
        assert_eq!(fractions(source), expected, "{source}");
    }
    for source in [
        "while d6 > 1 do end; 1",
        "var @n = 1000; while true do let @_a = 1 / @n; @n -= 1 end; 1",
        "var @n = 0; while @n < 1001 do @n += 1 end; @n",
        "var @x = 0; var @y = 0; while @x != @y + 99 do @x += d20; @y += d20 end; @x",
    ] {
        let (code, place) = refusal(source, true);
        assert!(code == "endless-tail" && place.starts_with("while"), "{source}");
    }
}

#[test]
fn texts_are_in_source_order_and_have_no_moments() {
    let odds = odds("table(d4, 4: \"z\", 1..3: \"a\", else: \"never\")");
    let (output, text) = (&odds.outputs()[0], |text: &str| Value::Text(text.into()));
    assert_eq!(output.pmf().collect::<Vec<_>>(), [(text("z"), 0.25), (text("a"), 0.75)]);
    assert!(output.is_text() && output.mean().is_nan() && output.summary().min().is_none());
}

#[test]
fn what_is_too_costly_is_pointed_at() {
    let walk = "while @a > 0 and @b > 0 and @c > 0";
    let walks = format!(
        "var @a = 999; var @b = 999; var @c = 999; {walk} do @a -= d20; @b -= d20; @c -= d20 end; @a"
    );
    let (code, place) = refusal(&walks, false);
    assert!(code == "too-costly" && walks[walks.find(walk).unwrap()..].contains(place), "{place}");
    assert_eq!(refusal("d6 + set_value(500d500)", false), ("too-costly".into(), "500d500"));
}
