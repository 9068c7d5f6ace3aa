//! Each limit, from both sides.

use dicevm::{Limits, Options};

use crate::common::*;

#[track_caller]
fn assert_edge(options: &Options, accepted: &str, refused: &str, named: &str) {
    assert_eq!(error_of(options, accepted), None, "{accepted:.60}");
    let error = error_of(options, refused).unwrap_or_else(|| panic!("{refused:.60} was accepted"));
    assert!(
        error.code() == "limit" && error.message().contains(named),
        "{refused:.60}: {}",
        error.message()
    );
}

#[test]
fn source_text() {
    let source = |len: usize| format!("1{}", " ".repeat(len - 1));
    assert_edge(&Options::new(), &source(4 << 20), &source((4 << 20) + 1), "4194304 bytes");
}

#[test]
fn code() {
    // Each face is a byte, and each copy of the `def` has all of them.
    let source = |last: usize| {
        format!(
            "def @d = d{{{}1}}\n{}d{{{}1}}",
            "1,".repeat(65_535),
            "@d+".repeat(63),
            "1,".repeat(last)
        )
    };
    let room = (4 << 20) - compile(&source(20_000)).code().code().len();
    assert_eq!(compile(&source(20_000 + room)).code().code().len(), 4 << 20);
    assert_edge(&Options::new(), &source(20_000 + room), &source(20_001 + room), "4194304 bytes");
}

#[test]
fn defs_that_double() {
    let source = |n: usize| {
        (0..n).fold("def @d0 = d6\n".to_owned(), |defs, n| {
            format!("{defs}def @d{} = @d{n}+@d{n}\n", n + 1)
        }) + &format!("@d{n}")
    };
    assert_edge(&Options::new(), &source(14), &source(100), "4194304 bytes");
}

#[test]
fn file_size() {
    let bytes = compile("d6").to_bytes();
    let load = |file_bytes| {
        let mut limits = Limits::default();
        limits.file_bytes = file_bytes;
        Options::new().limits(limits).load(&bytes)
    };
    assert!(load(bytes.len()).is_ok());
    assert_eq!(load(bytes.len() - 1).unwrap_err().diagnostics()[0].code(), "limit");
    let padded = |len: usize| {
        let mut bytes = bytes.clone();
        bytes.resize(len, 0);
        dicevm::load(&bytes).unwrap_err().diagnostics()[0].code()
    };
    assert_eq!([padded(16 << 20), padded((16 << 20) + 1)], ["bad-file", "limit"]);
}

/// Every way to nest, `depth` deep.
fn nestings(depth: usize) -> Vec<String> {
    let wrap = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let lets: String = (0..depth).map(|n| format!("let @_{n} = 1 in ")).collect();
    let defs: String = (1..depth).map(|n| format!("def @d{n} = @d{}\n", n - 1)).collect();
    vec![
        wrap("(", "d6", ")"),
        wrap("{", "d6", "}"),
        wrap("{1,", "d6", "}kh1"),
        wrap("-", "d6", ""),
        wrap("1^", "d6", ""),
        wrap("abs(", "d6", ")"),
        wrap("(", "1", ")d1"),
        wrap("d(", "1", ")"),
        wrap("not ", "d6 > 1", ""),
        wrap("if d6 > 6 then 1 else ", "0", ""),
        wrap("(1 > 2 or 1 > 0 and 1 < 1 + 1 * ", "1", ")"),
        lets + "d6",
        format!("def @d0 = d6\n{defs}@d{}", depth - 1),
    ]
}

#[test]
fn nesting_on_a_small_stack() {
    let test = || {
        for (accepted, refused) in nestings(256).iter().zip(nestings(257)) {
            assert_edge(&Options::new(), accepted, &refused, "256 levels");
            let program = compile(accepted);
            assert!(
                program.roller(1).trace(|_| {}).is_ok()
                    && program.simulation().threads(1).run(10).is_ok()
            );
        }
        for source in nestings(20_000) {
            assert_eq!(error_of(&Options::new(), &source).unwrap().code(), "limit");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_long_sum_is_not_nesting() {
    for (link, total) in [("+d1", 100_001), ("*d1", 1), (" > 0 and d1", 1)] {
        let program = compile(&format!(
            "d1{}{}",
            link.repeat(100_000),
            if link.contains("and") { " > 0" } else { "" }
        ));
        assert_eq!(program.roller(1).roll().unwrap().outputs()[0].total().as_i64(), Some(total));
        assert_eq!(program.simulation().run(3).unwrap().outputs()[0].mean(), total as f64);
    }
}

#[test]
fn dice_and_entries() {
    let options = Options::new();
    assert_edge(&options, "1000000d6kh10", "1000001d6", "1000000");
    assert_edge(&options, "(d1*1000000)d6", "(d1*1000001)d6", "1000000");
    assert_edge(&options, "999d1!", "1000d1!", "1000000");
    assert_edge(&options, "999d1aro", "1000d1aro", "1000000");
    assert_edge(&options, "1000000#1", "1000001#1", "1000000");
    assert_eq!(error_of(&options, "100000d1000000u"), None);
}

#[test]
fn sides() {
    assert_edge(&Options::new(), "d4294967295", "d4294967296", "4294967295");
    assert_edge(&Options::new(), "d(d1*4294967295)", "d(d1*4294967296)", "4294967295");
}

#[test]
fn work() {
    // Each die is drawn, and then visited for the total.
    let five = "1000000d1+".repeat(5);
    assert_edge(&Options::new(), &format!("{five}0"), &format!("{five}d1"), "10000000 steps");
    for source in [
        "999d6!>0r>0".into(),
        "sum(repeat(100000, sum(repeat(100000, 1))))".into(),
        format!("let @a = d6; 1000000#{}1", "@a+".repeat(1000)),
    ] {
        assert!(error_of(&Options::new(), &source).unwrap().message().contains("work limit"));
        assert!(
            compile(&source).simulation().run(10).unwrap_err().to_string().contains("work limit")
        );
    }
}

#[test]
fn the_work_limit_is_the_same_on_every_engine() {
    for source in
        ["4d6", "4d6kh3s", "{2d6+d8}kh2", "let @p = 3d6min2; count(@p) + @p", "sum(3#2d6>3)"]
    {
        let with = |steps| {
            let mut limits = Limits::default();
            limits.steps = steps;
            Options::new().limits(limits).compile(source).unwrap()
        };
        let enough = (1..).find(|&steps| with(steps).roller(1).total().is_ok()).unwrap();
        for (steps, fits) in [(enough - 1, false), (enough, true)] {
            assert_eq!(
                (with(steps).roller(1).roll().is_ok(), with(steps).simulation().run(5).is_ok()),
                (fits, fits),
                "{source}"
            );
        }
    }
}

#[test]
fn scalar_spans_share_the_work_limit() {
    let mut limits = Limits::default();
    // Each of these terms takes about 5,000 steps.
    limits.steps = 15_000;
    let simulate = |terms| {
        let source = vec!["1000d1uo>=1"; terms].join(" + ") + " + d6";
        let program = Options::new().limits(limits).compile(&source).unwrap();
        assert_eq!(program.engine().matches("lane by lane").count(), terms);
        assert_eq!(program.roller(1).total().is_ok(), terms <= 3);
        program.simulation().seed(1).run(300).map_err(|error| error.to_string())
    };
    assert!(simulate(3).is_ok());
    assert!(simulate(4).unwrap_err().contains("work limit"));
}

#[test]
fn iterations() {
    for modifier in ["e1", "i1"] {
        let source = |cap: u32| format!("d1{modifier},{cap}");
        assert_edge(&Options::new(), &source(1000), &source(1001), "iteration cap of 1000");
    }
}

#[test]
fn turns_of_a_for() {
    let source = |last: &str| format!("for @i in 1..{last} do end; 1");
    assert_edge(&Options::new(), &source("1000000"), &source("1000001"), "1000000");
    assert_edge(&Options::new(), &source("1000000*d1"), &source("1000001*d1"), "1000000");
    let most = i64::MAX;
    let widest = format!("for @i in -{most}*d1..{most} do end; 1");
    assert_edge(
        &Options::new(),
        &format!("for @i in {most}..{most} do end; 1"),
        &widest,
        "1000000",
    );
}

#[test]
fn entries_of_a_pool() {
    assert_edge(&Options::new(), "pool(999999d1, 1)", "pool(999999d1, 1, 1)", "1000000");
}

/// Each of these would take minutes if it were quadratic, or expanded its deck.
#[test]
fn large_decks_and_pools() {
    for (source, total) in [
        ("sets(deal(100000, d4000000000), 1)", 100_000),
        ("straight(deal(200000, d200000))", 200_000),
        ("set_size(deal(200000, d{1..2:100000}))", 100_000),
        ("count(deal(100000, d{-1..1:1000000000}))", 100_000),
        ("count(without(300000d1, 299999d1))", 1),
        ("count(without(deal(200000, d200000), deal(199999, d200000)))", 1),
    ] {
        assert_eq!(compile(source).roller(1).total().unwrap().as_i64(), Some(total), "{source}");
    }
    let in_order = compile("deal(200000, d4000000000)").replay(Vec::from_iter(1..=200_000)).roll();
    assert_eq!(in_order.unwrap().outputs()[0].total().as_i64(), Some(20_000_100_000));
}

#[test]
fn nested_loops_and_restarts_run_out_of_work() {
    let additions = "@n += 1; ".repeat(30_000);
    for source in [
        "while true do while true do while true do end end end; 1".into(),
        "for @i in 1..1000000 do for @j in 1..1000000 do end end; 1".into(),
        "sum(map(100000d1, @x => sum(map(100000d1, @y => @x + @y))))".into(),
        format!("var @n = 0; while true do {additions} end; @n"),
        format!("var @n = 0; {additions} given @n < d1; @n"),
        "given 100000d1 < 0; 1".into(),
    ] {
        let error = compile(&source).roller(1).total().map(drop).unwrap_err();
        assert!(error.to_string().contains("work limit"), "{source:.60}");
    }
}

#[test]
fn faces_of_a_detailed_roll() {
    let mut limits = dicevm::Limits::default();
    limits.steps = u64::MAX;
    let endless = "var @sum = 0; for @turn in 1..1000000 do @sum += 1000000d2 end; @sum";
    let error =
        Options::new().limits(limits).compile(endless).unwrap().roller(1).roll().unwrap_err();
    assert!(error.to_string().ends_with("the limit of 50000000 faces"), "{error}");
}

#[test]
fn tries_at_a_given() {
    let roll = |misses| {
        let faces = [vec![1; misses], vec![2]].concat();
        let roll = compile("given d2 == 2; 7").replay(faces).roll();
        roll.map(|roll| roll.outputs()[0].total().as_i64())
            .map_err(|error| error.diagnostics()[0].code())
    };
    assert_eq!([roll(999), roll(1000)], [Ok(Some(7)), Err("never-given")]);
}

#[test]
fn outputs_of_a_simulation() {
    let simulate = |outputs| compile(&"1;".repeat(outputs)).simulation().run(1);
    assert!(simulate(100_000).is_ok());
    assert!(simulate(100_001).unwrap_err().to_string().contains("limit of 100000 outputs"));
}

#[test]
fn distinct_values_of_a_simulation() {
    // The dice have so many sides that no value comes up twice with this seed.
    let program = compile(&"d2000000000*4294967295+d4294967295;".repeat(100));
    let simulate = |trials| program.simulation().seed(1).threads(2).run(trials);
    assert_eq!(simulate(40_000).unwrap().outputs()[99].counts().len(), 40_000);
    assert!(simulate(40_001).unwrap_err().to_string().contains("limit of 4000000 distinct values"));
}

#[test]
fn letters_that_run_on() {
    let program = compile(&("0*".to_owned() + &"dx".repeat(50_000) + "1"));
    assert_eq!(program.roller(1).roll().unwrap().faces().len(), 50_000);
}

#[test]
fn one_heavy_trial_does_not_pay_for_a_block() {
    let program = compile("sum(repeat(100000, floor(sin(d6))))");
    let run = |engine| program.simulation().seed(1).simd(engine).run(1).unwrap();
    assert_wholly_vectorised(&program);
    assert_eq!(run(batch_vm()), run(None));
}
