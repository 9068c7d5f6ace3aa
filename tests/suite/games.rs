//! Whole games: what they mean face for face, and that they simulate to their known answers.

use dicevm::{Histogram, Limits, Options, Report, Value};
use dicevm_harness::Subject;
use dicevm_vm::{History, Machine, Note, Replay};
use serde_json::{Value as Json, json};

use crate::cases::same;
use crate::common::*;

/// The totals of a trial and whether it was capped, or else the code of its error.
type Played = Result<(Vec<Value>, bool), String>;

fn code_of(error: dicevm::Error) -> String {
    error.diagnostics().iter().find(|one| one.is_error()).unwrap().code().into()
}

fn on_machine<N: Note>(code: &dicevm_vm::Program, faces: &[i64]) -> Option<(Vec<Value>, bool)> {
    let (mut machine, mut source) = (Machine::<N>::new(code), Replay::new(faces.into()));
    machine.run(&mut source).ok().filter(|()| source.unused().is_empty())?;
    Some(((0..code.outputs().len()).map(|index| machine.total(index)).collect(), machine.capped()))
}

/// Plays on exactly these faces. Neither folding nor detail may make a difference.
fn play(source: &str, faces: &[i64]) -> Played {
    // One case never ends, and would take long to reach the default limit in a detailed roll.
    let mut limits = Limits::default();
    limits.steps = 200_000;
    let program = Options::new().limits(limits).compile(source).map_err(code_of)?;
    let mut replay = program.replay(faces);
    let roll = replay.roll().and_then(|roll| replay.finish().map(|()| roll)).map_err(code_of);
    let played = roll.map(|roll| {
        (roll.outputs().iter().map(|output| output.total().clone()).collect(), roll.is_capped())
    });
    let folded = Subject::of(&program);
    for code in [&folded.code, &folded.unfolded().unwrap().code] {
        assert_eq!(on_machine::<()>(code, faces), played.clone().ok(), "{source}");
        assert_eq!(on_machine::<History>(code, faces), played.clone().ok(), "{source}");
    }
    played
}

fn are_same(totals: &[Value], expected: &Json) -> bool {
    same(&Value::List(totals.into()), expected)
}

/// Where the notation names no code, a case describes its error in words.
fn code_for(error: &str) -> &str {
    match error {
        "only a var can be assigned" | "= on a var" | "assigns to a var outside its do" => {
            "bad-assignment"
        }
        "only at the top level" | "else must come last" => "misplaced",
        "a missing end" => "unclosed",
        "do needs a value" => "missing-operand",
        "a bad escape" | "curly quotes" => "bad-text",
        "not a plain die" => "wrong-type",
        code => code,
    }
}

#[test]
fn every_replay_gives_its_totals_or_its_error() {
    let problem = |case: Json| {
        let faces: Vec<i64> = serde_json::from_value(case["faces"].clone()).unwrap();
        let played = play(text(&case, "program"), &faces);
        let is_right = match &played {
            Ok((totals, capped)) => are_same(totals, &case["totals"]) && case["capped"] == *capped,
            Err(code) => case["error"].as_str().map(code_for) == Some(code),
        };
        (!is_right).then(|| format!("{case}\n  gives {played:?}"))
    };
    let problems: Vec<_> = cases("games-replay").into_iter().filter_map(problem).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[track_caller]
fn assert_totals(cases: &[(&str, &[i64], Json)]) {
    for (source, faces, expected) in cases {
        let played = play(source, faces);
        assert!(
            played.as_ref().is_ok_and(|(totals, _)| are_same(totals, expected)),
            "{source} gives {played:?}"
        );
    }
}

#[test]
fn vars_pass_through_every_kind_of_block() {
    assert_totals(&[
        (
            "var @a = 1; var @b = 2; for @i in 1..3 do let @t = @a; @a := @b; @b := @t end; @a; @b",
            &[],
            json!([2, 1]),
        ),
        ("var @x = 1; let @old = @x; @x += 1; @old; @x", &[], json!([1, 2])),
        (
            "var @x = 0; def @done = @x >= 5; while not @done do @x += d4 end; @x",
            &[2, 4],
            json!([6]),
        ),
        (
            "var @a = 0; var @b = 0; var @c = 0\n\
             for @i in 1..3 do if @i == 1 do @a := 5 else if @i == 2 do @b := @a + 1 else @c := @b + 1 end end\n\
             @a; @b; @c",
            &[],
            json!([5, 6, 7]),
        ),
        ("var @x = 1; if d2 == 1 do @x := 10 else if @x == 1 do @x += 1 end; @x", &[2], json!([2])),
        (
            "def @twice(@n) = do var @s = @n; @s += @n; @s end; @twice(@twice(d6)); @twice(0.5)",
            &[3],
            json!([12, 1.0]),
        ),
        (
            "var @n = 0; while do var @k = @n; @k += 1; @k < 3 end do @n += 1 end; @n",
            &[],
            json!([2]),
        ),
        ("var @n = 1; for @i in 1..2 do @n := (@n)d6kh(@i) end; @n", &[3, 1, 5, 4], json!([9])),
        ("var @r = 0.5; @r += true; @r -= d4; @r", &[1], json!([0.5])),
        ("var @x = 0; @x += 2d6-L; @x", &[2, 5], json!([5])),
        ("var @x = 1; if false do @x := floor(1 / 0) end; @x", &[], json!([1])),
    ]);
}

#[test]
fn everything_is_drawn_in_written_order() {
    assert_totals(&[
        ("deal(1, d10) + 2d6 - L", &[9, 2, 5], json!([14])),
        ("table(d2, 1: d8, 2: d10) + 2d6 - L", &[2, 10, 2, 5], json!([15])),
        ("map(d4, @x => d20) + do d8 end + 2d6 - L", &[1, 20, 8, 2, 5], json!([33])),
        ("let @a = 2d4; without(@a, 2d6); without(2d6, @a)", &[1, 4, 4, 6, 1, 5], json!([1, 5])),
        ("let @a = 2d4; pool(d20, @a, d12 + 1, {d8, 3})", &[1, 4, 20, 12, 8], json!([49])),
        ("sets(3d6, d2); deal(d2, d(d4 + 4))", &[6, 6, 5, 2, 1, 4, 8], json!([1, 8])),
        ("let @p = 3d6sd; map(@p, @x => @x * d10)", &[1, 2, 3, 10, 1, 1], json!([15])),
        ("map(pool(2d6sd, d4), @x => @x * d10)", &[1, 2, 3, 10, 1, 1], json!([15])),
    ]);
}

#[test]
fn reals_and_booleans_mix_with_integers_in_pools_and_tables() {
    assert_totals(&[
        ("pool(d6, 0.5, d4 > 2)", &[3, 4], json!([4.5])),
        ("without(2d6, {1.0, 2.5})", &[1, 2], json!([2.0])),
        ("filter(map(3d6, @x => @x / 2), > 1)", &[1, 2, 3], json!([1.5])),
        ("map(repeat(2, d6 > 3), @hit => if @hit then 10 else 1)", &[4, 1], json!([11])),
        ("table(d6 > 3, 0: 0.5, 1: 2d6)", &[4, 1, 2], json!([3.0])),
        ("table(d6 / 2, < 1: 0, != 1: 1, else: 2)", &[2], json!([2])),
        ("dialect classic; deal(2, d66)", &[11, 66], json!([77])),
    ]);
}

#[test]
fn a_filter_of_integers_stays_whole_whatever_it_is_compared_with() {
    let tests = [("<", 3, 1), ("<=", 3, 3), (">", 7, 7), (">=", 7, 9), ("==", 0, 2), ("!=", 10, 8)];
    for (compare, at_a_half, at_two) in tests {
        for (halves, expected) in [(5, at_a_half), (4, at_two)] {
            let whole = Ok((vec![Value::Integer(expected)], false));
            assert_eq!(play(&format!("filter(4d4, {compare} d6/2)"), &[1, 2, 3, 4, halves]), whole);
            assert_eq!(play(&format!("filter(4d4, {compare} {halves}/2)"), &[1, 2, 3, 4]), whole);
        }
    }
    let with_the_highest = |test| play(&format!("count(filter(pool({}), {test}))", i64::MAX), &[1]);
    assert_eq!(with_the_highest("== d6/2"), Ok((vec![Value::Integer(0)], false)));
    assert_eq!(with_the_highest("!= d6/2"), Ok((vec![Value::Integer(1)], false)));
}

/// `each` of 0 to `count`, joined.
fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[test]
fn long_chains_and_tables_need_no_deep_stack() {
    const LEN: usize = 20_000;
    let arms = many(LEN, |at| format!("if @r == {at} do @x := {at} else "));
    let rows = many(LEN, |at| format!("{at}: {at}, "));
    let chain = format!("var @x = 0; let @r = d{LEN}; {arms} @x := -1 end; @x");
    for source in [chain, format!("table(d{LEN}, {rows} else: -1)")] {
        assert_totals(&[(&source, &[19_999], json!([19_999]))]);
        let program = compile(&source);
        assert!(program.disassemble_ir().unwrap().lines().count() > LEN);
        let mean = program.simulation().seed(1).run(100).unwrap().outputs()[0].mean();
        assert!((7000.0..13_000.0).contains(&mean), "{mean}");
    }
}

#[test]
fn code_that_grows_as_the_square_of_its_text_stops_at_the_limit() {
    const VARS: usize = 3000;
    let declarations = many(VARS, |at| format!("var @v{at} = 0\n"));
    let assignments = many(VARS, |at| format!("@v{at} += 1\n"));
    let nested = "while false do\n".repeat(100) + &assignments + &"end\n".repeat(100);
    let chain = many(VARS, |at| format!("if d6 > 5 do @v{at} += 1 else ")) + "end\n";
    let doubling = many(40, |at| format!("def @f{} = @f{at} + @f{at}\n", at + 1));
    let mut limits = Limits::default();
    limits.code_bytes = 200_000;
    for source in [
        format!("{declarations}{nested}@v0"),
        format!("{declarations}{chain}@v0"),
        format!("def @_f = do {declarations}{nested}@v0 end; 1"),
        format!("def @f0 = do while false do end; 1 end\n{doubling}@f40"),
        "d{1..256}\n".repeat(1000),
    ] {
        assert_eq!(code_of(Options::new().limits(limits).compile(&source).unwrap_err()), "limit");
    }
    let flat = format!("{declarations}for @i in 1..2 do {assignments} end; @v0 + @v2999");
    assert_totals(&[(&flat, &[], json!([4]))]);
}

fn assert_chance(what: &str, count: u64, out_of: u64, chance: f64) {
    let (count, out_of) = (count as f64, out_of as f64);
    assert_fits(what, [(count, chance * out_of), (out_of - count, (1.0 - chance) * out_of)]);
}

fn assert_text_chances(what: &str, output: &Histogram, pmf: &Json) {
    let counts: Vec<_> = output.counts().collect();
    let trials: f64 = counts.iter().map(|&(_, count)| count as f64).sum();
    let cell = |(text, chance): (&String, &Json)| {
        let found = counts.iter().find(|(value, _)| same(value, &json!(text)));
        (found.map_or(0.0, |&(_, count)| count as f64), chance.as_f64().unwrap() * trials)
    };
    let cells: Vec<_> = pmf.as_object().unwrap().iter().map(cell).collect();
    assert_eq!(cells.iter().map(|cell| cell.0).sum::<f64>(), trials, "{what} gave another text");
    assert_fits(what, cells);
}

fn assert_game(what: &str, case: &Json, report: &Report) {
    assert_eq!(report.outputs().len(), case["outputs"].as_object().unwrap().len(), "{what}");
    for output in report.outputs() {
        let expected = &case["outputs"][output.name().unwrap()];
        match expected.get("pmf") {
            Some(pmf) => assert_text_chances(what, output, pmf),
            None => assert_moments(what, output, expected),
        }
    }
    match case["given"].as_f64() {
        Some(chance) => assert_chance(what, report.trials(), report.attempts(), chance),
        None => assert_eq!(report.trials(), report.attempts(), "{what}"),
    }
    match case["capped"].as_f64() {
        Some(chance) => assert_chance(what, report.capped(), report.trials(), chance),
        None => assert_eq!(report.capped(), 0, "{what}"),
    }
}

#[test]
fn every_game_simulates_to_its_answer_with_no_warning() {
    for case in cases("games") {
        let program = job(&case, text(&case, "program"));
        assert_eq!(program.render_warnings("game", false), "");
        // A trial that can reach the cap is a hundred times longer than the others.
        let kept = if case["capped"].is_null() { 20_000.0 } else { 3000.0 };
        let attempts = kept / case["given"].as_f64().unwrap_or(1.0).max(0.05);
        for (seed, engine) in (1..).zip(engines()) {
            let report = program.simulation().seed(seed).simd(engine).run(attempts as u64).unwrap();
            assert_game(&format!("{} on {engine:?}", case["name"]), &case, &report);
        }
    }
}
