//! The text, the trace and the JSON of games, and of the expressions that came with them.

use dicevm::{Options, Program, Roll, Value};
use serde_json::json;

use crate::common::*;

/// The trace of a roll on a seed, and the roll.
fn traced(program: &Program, seed: u64) -> (String, Roll) {
    let mut trace = String::new();
    let roll = program.roller(seed).trace(|line| trace += &format!("{line}\n"));
    (trace, roll.unwrap_or_else(|error| panic!("{}: {error}", program.source())))
}

/// Each source, with its trace and its text on exactly these faces.
fn traces(rolls: &[(&str, &[i64])]) -> String {
    let one = |&(source, faces): &(&str, &[i64])| {
        let (mut replay, mut trace) = (compile(source).replay(faces), String::new());
        let roll = replay.trace(|line| trace += &format!("{line}\n")).unwrap();
        replay.finish().unwrap();
        format!("──── {source}\n{trace}{roll}\n\n")
    };
    rolls.iter().map(one).collect()
}

#[test]
fn texts() {
    let rolls: &[(&str, &[i64])] = &[
        ("true and not false", &[]),
        (r#"let @t = if d6 > 3 then "a \"b\"" else "c"; @t; @t == "c""#, &[4]),
        (r#"table(2d6 + 1, <= 6: "miss", 7..9: "partial", else: "hit")"#, &[3, 4]),
        (r#"table(table(d2, 1: "a", 2: "b"), "a": 0, "b": 2d4 * 10)"#, &[2, 1, 3]),
        ("table(3, -1: 0, 3: 7); table(d6, else: d4)", &[5, 2]),
        ("3d{0:6, 1..3}; d{1..4000000000}", &[0, 3, 0, 3_999_999_999]),
        ("let @p = 2d6; pool(@p, 3d4kh2, 7, 2#d8)", &[6, 5, 1, 2, 3, 8, 7]),
        ("let @n = d4; filter(4d6, >= @n); filter(2d6, < d4 + 1)", &[3, 1, 3, 6, 2, 5, 6, 1]),
        ("let @p = 2d6; without(3d6, @p); without(@p, 1d6)", &[4, 6, 4, 4, 2, 6]),
        ("map(3d6, @x => if @x == 1 then d8 else @x)", &[1, 4, 2, 7]),
        ("map(3d6kh2, @x => map(2d4, @y => @x * @y))", &[1, 4, 2, 1, 2, 3, 4]),
        ("map(0d6, @x => d6) + map(2d6s, @x => @x + d4)", &[5, 2, 1, 3]),
        ("let @k = 2; sets(3d6, @k); set_size(2d6); straight(2d6)", &[1, 1, 2, 3, 3, 4, 5]),
        ("deal(d4, d{1..13:4}); deal(1, d(d6))", &[3, 12, 1, 12, 5, 4]),
        ("var @x = 2d6; before: @x; @x -= d4; after: @x", &[3, 4, 2]),
        (r#"var @t = "a"; var @r = 1.0; @t := "b"; @r := @r / 3; @t; @r"#, &[]),
        ("var @n = 1; @n += 1; highest(3d6, @n)", &[1, 5, 3]),
        ("do let @a = d6; var @b = @a; while d6 > 3 do @b += 1 end; @b end", &[2, 4, 5, 1]),
        ("def @f = do var @s = 0; for @i in 1..2 do @s += d6 end; @s end; 2#@f", &[1, 2, 3, 4]),
        ("def @one = do for @i in 1..2 do end; 1 end; @one + do 2 end", &[]),
        ("3d6 + do var @x = d4; @x += d4; @x end - L", &[4, 2, 6, 1, 3]),
        ("let @a = d6; above: @a + d4; given @a > 4; below: d8", &[2, 1, 5, 2, 7]),
    ];
    let one =
        |&(source, faces): &(&str, &[i64])| format!("──── {source}\n{}\n", replay(source, faces));
    insta::assert_snapshot!(rolls.iter().map(one).collect::<String>());
}

#[test]
fn traces_of_games() {
    insta::assert_snapshot!(traces(&[
        ("var @hp = 2d6; while @hp > 0 do @hp -= d6 end; left: @hp", &[3, 4, 5, 6]),
        ("while d6 > 3 do end; for @i in 2..d2 do end; 1", &[2, 1]),
        (
            "var @n = 0; for @i in 1..d4 do let @r = d6; if @r == 6 do @n := 10 \
             else if @r > 3 do @n += @i else @n := -@n end end; @n",
            &[3, 6, 4, 1],
        ),
        (
            "def @f(@n) = do var @s = 0; for @i in 1..@n do @s += d6 end; @s end; \
             var @t = 0; while @f(1) > 3 do @t += @f(2) end; @t",
            &[4, 1, 2, 3],
        ),
        ("let @list = 2#d6; @list; given sum(@list) > 6; d8", &[1, 2, 5, 6, 7]),
        (r#"var @t = "on"; if @t == "on" do @t := table(d2, 1: "a", 2: "b") end; @t"#, &[2]),
    ]));
}

#[test]
fn traces_of_expressions() {
    insta::assert_snapshot!(traces(&[
        (r#"table(d6, 1..2: "low", 3: "middle", > 3: "high") == "low""#, &[5]),
        ("map(3d6kh2, @x => @x + d4)", &[1, 4, 2, 3, 1]),
        ("set_size(without(pool(deal(2, d6), 5), filter(2d6, > 3)))", &[5, 2, 2, 5]),
    ]));
}

#[test]
fn a_trace_says_that_a_loop_was_capped() {
    let (trace, roll) = traced(&compile("var @n = 0; while @n >= 0 do @n += 1 end; @n"), 1);
    let end = "  turn 1000: 999>=0\n    @n += 1, now 1000\n\
               capped after 1000 turns: 1000>=0 is true\noutput: 1000\nresults: 1000\n";
    assert!(trace.ends_with(end), "{}", &trace[trace.len() - 200..]);
    assert!(roll.is_capped() && roll.has_capped_loop());

    let roll = compile("var @n = 1d1!; @n += 1; @n").roller(1).roll().unwrap();
    assert!(roll.is_capped() && !roll.has_capped_loop());
}

#[test]
fn json_has_the_vars_and_every_try() {
    let source = r#"var @x = d6; @x += d4; given @x > 5; is: table(deal(1, d2), 1: "a", 2: "b")"#;
    let roll = compile(source).replay([1, 2, 5, 3, 2]).roll().unwrap();
    let dice = |face| json!([{ "value": face, "flags": [], "history": [face] }]);
    let terms = |notation, sides, face| json!([{ "notation": notation, "description": null, "dice": dice(face), "sides": sides }]);
    let node = |notation, sides, face| json!({ "type": "term", "notation": notation, "dice": dice(face), "sides": sides });
    let table = json!({ "type": "table", "row": "2", "children": [
        node("deal(1, d2)", 2, 2),
        { "type": "constant", "value": "b" },
    ] });
    let text = r#"is: table([2], 2: "b") = b"#;
    let expected = json!({
        "seed": null,
        "faces": [1, 2, 5, 3, 2],
        "capped": false,
        "outputs": [{
            "name": "is", "total": "b", "text": text,
            "terms": terms("deal(1, d2)", 2, 2), "tree": table,
        }],
        "vars": [{
            "name": "x", "total": 8, "text": "@x: [5] → 8",
            "terms": terms("d6", 6, 5), "tree": node("d6", 6, 5),
        }],
    });
    assert_eq!(serde_json::to_value(&roll).unwrap(), expected);
}

#[test]
fn every_game_rolls_the_same_with_a_text_a_trace_or_neither() {
    for case in cases("games") {
        let program = job(&case, text(&case, "program"));
        // A rare `given` may run out of tries.
        let seeds = (0..9).filter(|&seed| program.roller(seed).totals().is_ok());
        assert_eq!(seeds.clone().take(3).count(), 3, "{}", program.source());
        for seed in seeds.take(3) {
            let (trace, roll) = traced(&program, seed);
            let totals: Vec<Value> = roll.outputs().iter().map(|one| one.total().clone()).collect();
            assert_eq!(totals, program.roller(seed).totals().unwrap(), "{trace}");
            assert_eq!(roll, program.roller(seed).roll().unwrap());
            assert_eq!(roll.to_string(), program.replay(roll.faces()).roll().unwrap().to_string());
        }
    }
}

#[test]
fn a_game_s_text_and_memory_do_not_grow_with_its_turns() {
    let source = "def @f = do var @s = 0; for @i in 1..@turns do @s := 3d1kh1 end; @s end
                  var @t = 0; for @i in 1..@turns do @t := 2d1 end; @f + @t";
    let roll = |turns, is_traced| {
        let mut roller = Options::new().input("turns", turns).compile(source).unwrap().roller(1);
        let mut roll = None;
        let used = allocation_counter::measure(|| {
            roll = if is_traced { roller.trace(|_| {}) } else { roller.roll() }.ok();
        });
        let roll = roll.unwrap();
        // The list of faces has to grow, and may double as it does.
        (roll.to_string(), used.bytes_max.saturating_sub(3 * size_of_val(roll.faces()) as u64))
    };
    for is_traced in [false, true] {
        let (text, bytes) = roll(5000, is_traced);
        assert_eq!(text, roll(1, is_traced).0);
        assert!(bytes < 20_000, "{bytes}");
    }
}

#[test]
fn a_long_trace_is_cut_short() {
    let long = "a".repeat(5000);
    let source = format!(
        r#"var @n = 0; for @i in 1..2000 do @n += "{long}" == "" end; given @n == 0; last: @n + 1"#
    );
    let (trace, _) = traced(&compile(&source), 1);
    assert!(trace.lines().all(|line| line.len() < 500));
    let end = "only the top level\nended after 2000 turns\ngiven @n == 0: 0==0 is true\n\
               last: 0+1 = 1\nresults: 1\n";
    assert!(trace.ends_with(end), "{}", &trace[trace.len() - 600..]);

    let mut last = String::new();
    let program = compile(&format!(r#"given "{long}" == "{long}a"; 1"#));
    let error = program.roller(1).trace(|line| last = line.into()).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "never-given");
    assert_eq!(last, "… the trace is too long, and stops here");
}

#[test]
fn a_text_cannot_command_a_terminal_from_a_trace() {
    let text = "\"\u{1b}[2J\u{9b}\u{202e}\t\"";
    let game = format!("var @t = {text}; while @t == {text} do @t := \"\" end; {text}");
    for source in [game, format!("table({text}, {text}: {text})")] {
        let (trace, _) = traced(&compile(&source), 1);
        assert!(trace.contains("␛[2J") && !trace.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\t']));
    }
}

#[test]
fn the_d7_format_refuses_games() {
    let sources = ["for @i in 1..2 do end; d6", "var @x = d6; @x", "given d6 > 1; d6", "\"a\""];
    for source in sources.into_iter().chain(["deal(1, d6)", "do d6 end"]) {
        let program = compile(&format!("dialect d7; {source}"));
        let error = dicevm::D7Format::new(&program).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), "not-in-dialect", "{source}");
    }
}
