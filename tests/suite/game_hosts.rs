//! Texts, `given` and capped loops, as a host sees them through each way to run a program.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dicevm::{Error, Program, Report, Value};
use dicevm_vm::batch::SimdLevel;

use crate::common::*;

/// Three chunks and a part of a fourth.
const ATTEMPTS: u64 = 50_001;

const GAMES: [&str; 7] = [
    include_str!("../../benches/games/duel.dice"),
    include_str!("../../benches/games/death-saves.dice"),
    include_str!("../../benches/games/risk.dice"),
    include_str!("../../benches/games/yahtzee.dice"),
    include_str!("../../benches/games/gauntlet.dice"),
    include_str!("../../benches/games/chase.dice"),
    // Some shards keep nothing, and the others see different texts.
    r#"given d9000 == 1; table(d6, 1: "f", 2: "e", 3: "d", 4: "c", 5: "b", 6: "a")"#,
];

const HIGH_ROLL: &str =
    r#"let @r = d20; roll: @r; given @r > 15; word: if @r == 20 then "crit" else "hit""#;

fn code(error: &Error) -> &'static str {
    error.diagnostics()[0].code()
}

fn run(program: &Program) -> Report {
    program.simulation().seed(1).run(ATTEMPTS).unwrap()
}

#[test]
fn counts_are_the_same_on_any_threads_shards_and_simd_level() {
    for source in GAMES {
        let program = compile(source);
        let (simulation, whole) = (program.simulation().seed(1), run(&program));
        for (level, threads) in SimdLevel::available().into_iter().zip([3, 1, 2].repeat(3)) {
            let other = simulation.clone().simd(Some(level)).threads(threads).run(ATTEMPTS);
            assert_eq!(other.unwrap(), whole, "{source}");
        }
        let shard = |index| simulation.clone().shard(index, 5).run(ATTEMPTS).unwrap();
        assert_eq!(Report::merge([4, 1, 5, 3, 2].map(shard)).unwrap(), whole, "{source}");
        let sampled = simulation.run_with_samples(ATTEMPTS, |_| ControlFlow::Continue(()));
        assert_eq!(sampled.unwrap(), whole, "{source}");
    }
}

#[test]
fn a_compiled_file_plays_the_same_game() {
    for source in GAMES.into_iter().chain([HIGH_ROLL]).filter(|game| !game.contains("d9000")) {
        let program = compile(source);
        let loaded = dicevm::load(&program.to_bytes()).unwrap();
        let [ours, theirs] = [&program, &loaded].map(|program| {
            let report = program.simulation().seed(1).run(1000).unwrap();
            (report, program.roller(1).roll().unwrap().to_string(), program.disassemble())
        });
        assert_eq!(ours, theirs);
    }
}

#[test]
fn texts_come_in_source_order_and_have_no_statistics() {
    let source = r#"var @w = "unseen"; @w := table(d10, 1..2: "mid", 3: "zed", else: "abc"); @w"#;
    let report = run(&compile(source));
    let (output, summary) = (&report.outputs()[0], report.outputs()[0].summary());
    let texts = ["mid", "zed", "abc"].map(|text| Value::Text(text.into()));
    assert!(output.counts().map(|(text, _)| text).eq(texts.clone()));
    assert!(summary.pmf().iter().map(|(text, _)| text).eq(&texts));
    assert!((summary.pmf()[2].1 - 0.7).abs() < 0.01);
    assert!(summary.is_text() && output.mean().is_nan() && output.variance().is_nan());
    assert_eq!([output.min(), output.max(), summary.quantile(0.5)], [None, None, None]);
    assert_eq!(summary.margin_of_error(), None);
}

#[test]
fn only_kept_trials_are_counted_sampled_and_capped() {
    // A 1 or a 2 never leaves the loop, and the 1 is thrown away.
    let program = compile(
        "let @r = d100; var @n = 0; while @r <= 2 do @n += 1 end; given @r > 1 and @r <= 50; @r",
    );
    for engine in engines() {
        let (mut rows, mut twos) = (0, 0);
        let simulation = program.simulation().seed(1).simd(engine);
        let report = simulation.run_with_samples(20_000, |samples| {
            for value in (0..samples.len()).flat_map(|trial| samples.trial(trial)) {
                assert!((2..=50).contains(&value.as_i64().unwrap()));
                rows += 1;
                twos += u64::from(value == Value::Integer(2));
            }
            ControlFlow::Continue(())
        });
        let report = report.unwrap();
        assert_eq!((report.attempts(), report.trials(), report.capped()), (20_000, rows, twos));
        assert!((9400..10_200).contains(&rows) && twos > 100 && !report.is_partial());
    }
}

#[test]
fn keeping_no_trial_is_a_result() {
    for source in ["given false; d6", r#"given d6 > 6; "never""#] {
        let report = run(&compile(source));
        assert_eq!((report.attempts(), report.trials(), report.is_partial()), (ATTEMPTS, 0, false));
        assert!(report.outputs()[0].summary().pmf().is_empty());
    }
}

#[test]
fn progress_and_cancellation_go_by_attempts() {
    let (program, done) = (compile("given d6 > 6; d6"), AtomicU64::new(0));
    let note = |attempts| _ = done.fetch_max(attempts, Relaxed);
    program.simulation().on_progress(&note).run(ATTEMPTS).unwrap();
    assert_eq!(done.load(Relaxed), ATTEMPTS);

    let flag = AtomicBool::new(false);
    let cancel = |_| flag.store(true, Relaxed);
    let report = program.simulation().on_progress(&cancel).cancel_on(&flag).run(1 << 50).unwrap();
    assert!(report.is_partial() && (1..1 << 30).contains(&report.attempts()));
}

#[test]
fn rollers_and_samplers_give_only_kept_trials_with_their_texts() {
    let program = compile(HIGH_ROLL);
    let (mut roller, mut sampler) = (program.roller(1), program.sampler(1));
    let mut crits = [0, 0];
    for _ in 0..10_000 {
        let both = [roller.totals().unwrap(), sampler.totals().unwrap()];
        for (totals, crits) in both.into_iter().zip(&mut crits) {
            let roll = totals[0].as_i64().unwrap();
            let word = Value::Text(if roll == 20 { "crit" } else { "hit" }.into());
            assert!(roll > 15 && totals[1] == word, "{totals:?}");
            *crits += i32::from(roll == 20);
        }
    }
    assert!(crits.iter().all(|crits| (1800..2200).contains(crits)), "{crits:?}");

    let word = compile(r#"if d1 == 2 then "no" else "yes""#);
    assert_eq!(word.roller(1).total().unwrap(), &Value::Text("yes".into()));
    assert_eq!(word.sampler(1).total().unwrap(), &Value::Text("yes".into()));
}

#[test]
fn a_given_that_never_holds_fails_every_way_that_retries() {
    for source in ["given false; d6", "given d6 > 6; d6", "given 3d6!u < 0; 2#d6"] {
        let program = compile(source);
        let mut sampler = program.sampler(1);
        let errors = [
            program.roller(1).total().unwrap_err(),
            program.roller(1).roll().unwrap_err(),
            sampler.total().unwrap_err(),
            sampler.totals().unwrap_err(),
            program.simulation().seed(1).fill(&mut [0i64; 3]).unwrap_err(),
        ];
        for error in errors {
            let diagnostic = &error.diagnostics()[0];
            assert_eq!(diagnostic.code(), "never-given", "{source}");
            assert!(diagnostic.span().unwrap().end <= source.find(';').unwrap(), "{error:?}");
            assert!(diagnostic.hint().is_some());
        }
    }
}

#[test]
fn a_sampler_runs_out_of_tries_as_often_as_a_roll() {
    // The chance is 0.999^1000, or 37%.
    let mut sampler = compile("given d1000 == 1; d6").sampler(1);
    let failures = (0..1000).filter(|_| sampler.total().is_err()).count();
    assert!((300..440).contains(&failures), "{failures}");
}

#[test]
fn fill_retries_until_the_slice_is_full_and_splits_into_shards() {
    let program = compile(HIGH_ROLL);
    let (simulation, mut whole) = (program.simulation().seed(1), vec![0i64; 40_000]);
    assert_eq!(simulation.fill(&mut whole).unwrap(), whole.len());
    let rolls = (16..=20).map(|roll| whole.iter().filter(|&&own| own == roll).count() as f64);
    assert_fits("fill", rolls.map(|count| (count, 8000.0)));
    assert!(whole.iter().all(|&roll| roll > 15) && whole[..100] != whole[16_384..][..100]);

    let shard = |index| {
        let mut part = vec![0i64; whole.len()];
        let written = simulation.clone().shard(index, 2).fill(&mut part).unwrap();
        part[..written].to_vec()
    };
    assert!([shard(1), shard(2)].concat() == whole);

    let cancelled = AtomicBool::new(true);
    assert_eq!(simulation.cancel_on(&cancelled).fill(&mut whole).unwrap(), 0);
}

#[test]
fn fill_takes_reals_and_the_first_entry_of_a_list_but_no_text() {
    for rarity in [2, 40] {
        let (program, mut halves) = (compile(&format!("given d{rarity} == 1; 3#d1/2")), [0.0; 50]);
        program.simulation().seed(1).fill(&mut halves).unwrap();
        assert_eq!(halves, [0.5; 50]);
    }
    let error = compile(r#""a""#).simulation().fill(&mut [0.0; 3]).unwrap_err();
    assert_eq!(code(&error), "wrong-type");
}

#[test]
fn a_fault_in_a_game_has_its_code_place_and_hint_on_every_engine() {
    let faults = [
        ("let @r = d1 + 1; 1 + table(@r * d6, 1: 5)", "no-match", "table("),
        ("let @k = d1 + 6; 1 + deal(@k, d6)", "bad-count", "@k"),
        ("let @k = d1 - 1; 1 + sets(5d6, @k)", "bad-count", "@k"),
        ("var @x = 0; for @i in 1..d1/2 do @x += 1 end; @x", "bad-count", "d1/2"),
        ("var @x = 3; while @x >= 0 do @x -= floor(@x / @x) end; @x", "division-by-zero", "/"),
    ];
    for (source, expected, place) in faults {
        let program = dicevm::load(&compile(source).to_bytes()).unwrap();
        let simulate = |engine| program.simulation().seed(1).simd(engine).run(300).unwrap_err();
        let rolled = [program.roller(1).total().err(), program.sampler(1).total().err()];
        for error in engines().into_iter().map(simulate).chain(rolled.map(Option::unwrap)) {
            let diagnostic = &error.diagnostics()[0];
            assert_eq!(code(&error), expected, "{source}");
            assert!(source[diagnostic.span().unwrap()].contains(place), "{error:?}");
            assert!(diagnostic.hint().is_some(), "{error:?}");
        }
    }
}
