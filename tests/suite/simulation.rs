//! The batch VM against the scalar VM, and what a seed promises.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use dicevm::{Report, Value};

use crate::common::*;

/// At least one for each kernel, sink and width of lane.
pub const VECTORISED: &[&str] = &[
    "7",
    "0d6",
    "d1",
    "3d6+2d8-d4",
    "d100",
    "3d1000",
    "2d3001",
    "d1000000",
    "3d4294967295%7",
    "4dF",
    "4dF.1",
    "3d{0,0,1,1,5}",
    "d{1,3,6,10,15,21,28,36,45,55,66,78,91,105,120,136,153,171,190}",
    "dialect classic; 2d66kh1",
    "dialect classic; d666",
    "4d6min2max5",
    "4d6r=3",
    "3d6r<>2",
    "3d6ro<3",
    "3d8min3r<5",
    "3dFr",
    "d2r>0",
    "3d6!r",
    "3d6!!ro>6",
    "dialect d7; 3d6rr<3mi4kh2!",
    "dialect d7; 2d4ro4!",
    "2d6!p",
    "2d6!!p>4",
    "3d6!!kh2",
    "3d6e5,2",
    "2d6i2",
    "2d6e5i2",
    "2d6min3!>=3kl2",
    "2d6daro",
    "3d2!aro>=2",
    "2d3kh1aro",
    "4d6u",
    "4d6uo",
    "5d4u<3",
    "4d6min3u",
    "order unique, explode; 3d6u!",
    "5d20dh1dl1",
    "7d20kh4dh1",
    "6d8kl4dl1",
    "4d6k3d2",
    "3d10k1dh1",
    "40d6kh20",
    "40d6kl7",
    "30d100dh3",
    "4d6!dl2dh1",
    "4d6!kl3",
    "6d10>=8f1",
    "6d6<>3f>=3",
    "6d6>2f<>4kh4",
    "5d6=3kl3",
    "(1d4)d6",
    "(1d6-1)d6kh2",
    "(1d6)d6dl1",
    "(d6!)d4!",
    "2d(1d8)",
    "3d(d4*1000)kh1",
    "5d6kh(1d4)",
    "5d6dl(d6)",
    "6d6>=(1d6)",
    "6d6=(d6)f<(d4)",
    "{2d6, d12, 7}kh1",
    "{d6, d8, d10}dl1>4f<2",
    "{4d6}kh2",
    "{2d6+2d8}kh2",
    "{3d4d1-2d4}kl3",
    "{2d4*2d4}dh1dl1",
    "{2d4!+d4}kh2",
    "{3d4>2+d4}kh2",
    "4d6-L",
    "3d6+H-L",
    "10d6 >> 4",
    "6d6 << d6",
    "count(5d6kh3, = d6)",
    "highest(6d6dh1, d4)",
    "lowest(6d6dl1, 2)",
    "nth(4d6!, d6-1)",
    "count(3d6!)",
    "sum(repeat(d4-1, d6!))",
    "highest(repeat(d4, sum(repeat(d3, d4))), 2)",
    "3#2d6",
    "count(4#d6 > 3, = 1)",
    "let @p = 5d6; nth(@p, 2) - lowest(@p)",
    "if d6 > 2 then 2d8 else if d4 > 1 then d20 else 0",
    "if d2000 == 1 then 90d6 else d4",
    "if d2 == 1 then 90d6 else d4",
    "d6 > 2 and d6 > 3 or not d6 > 1",
    "highest(if d2 == 1 then 3d6 else if d2 == 1 then 2d20 else {1, 2})",
    "let @n = d6-3; if @n > 0 then (@n)d6 else 0",
    "let @n = d4-1; if @n > 0 then floor(12/@n) else 0",
    "floor((d20-10)/3)",
    "floor((d20-10)/4)",
    "ceil((d20-10)/(d3-4))",
    "(d20-10)%(d3*2-5)",
    "floor(d100000/d7)%50",
    "floor(d6*10^12/7)",
    "d6/4",
    "round(d20/3)",
    "d6/d4*2.5-0.1",
    "sqrt(d20)+log(d6)+sin(d6)",
    "2^d6",
    "(d6-3)^2",
    "abs(d6-d6)*sign(d3-2)",
    "max(d8!, d6!, 3)",
    "min(d20, d20)",
    "(d4*2/2)d6",
    "d6*10^17/3",
    "dialect rollem; 3d6++d4",
];

const SCALAR: &[&str] = &[
    "4d6max2.5",
    "{d6/2, d4}kh1",
    "d2!>0",
    "d(d6+1)!",
    "order written; 3d4kh1!",
    "3d6!u",
    "dialect rollem; 3d6++1>>4",
];

/// The two-sample chi-square test, for equally many trials.
#[test]
fn the_batch_vm_agrees_with_the_scalar_vm() {
    for source in VECTORISED {
        let program = compile(source);
        assert!(program.engine().starts_with("vectorised"), "{source}: {}", program.engine());
        let trials = if source.contains("r>0") { 3000 } else { 150_000 };
        let [scalar, batch] = [None, batch_vm()].map(|engine| {
            counts(&program.simulation().seed(3).simd(engine).run(trials).unwrap().outputs()[0])
        });
        let mut both = scalar.clone();
        batch.iter().for_each(|(value, count)| *both.entry(*value).or_default() += count);
        // Given both counts, the difference has twice the variance that the test expects.
        let cells = both.iter().map(|(value, both)| {
            let difference = batch.get(value).unwrap_or(&0.0) - both / 2.0;
            (both / 2.0 + difference * 2f64.sqrt(), both / 2.0)
        });
        assert_fits(source, cells);
    }
}

#[test]
fn what_has_no_kernel_says_why() {
    let engines =
        SCALAR.iter().map(|source| format!("{source}\n    {}\n", compile(source).engine()));
    insta::assert_snapshot!(engines.collect::<String>());
}

#[test]
fn a_seed_counts_the_same_at_every_level() {
    for source in VECTORISED {
        let program = compile(source);
        let mut reports = engines()
            .into_iter()
            .flatten()
            .map(|level| program.simulation().seed(5).simd(Some(level)).run(2500).unwrap());
        let first = reports.next().unwrap();
        assert!(reports.all(|report| report == first), "{source}");
    }
}

#[test]
fn a_seed_counts_the_same_on_any_threads() {
    for source in ["4d6kh3", "5d10!kh3", "d6/4", "4d6max2.5"] {
        let program = compile(source);
        for trials in [1, 2047, 2048, 2049, 16_383, 16_384, 16_385, 400_001] {
            let expected = program.simulation().seed(9).threads(1).run(trials).unwrap();
            assert_eq!(expected.outputs()[0].counts().map(|(_, count)| count).sum::<u64>(), trials);
            for (threads, level) in [1, 2, 7]
                .into_iter()
                .flat_map(|n| engines().into_iter().flatten().map(move |level| (n, level)))
            {
                let report = program
                    .simulation()
                    .seed(9)
                    .threads(threads)
                    .simd(Some(level))
                    .run(trials)
                    .unwrap();
                assert_eq!(report, expected, "{source}, {trials} trials, {threads} threads");
            }
        }
    }
}

#[test]
fn only_live_lanes_raise_errors() {
    for engine in engines() {
        let run = |source| compile(source).simulation().seed(1).simd(engine).run(50_000);
        assert!(run("let @n = d2-1; if @n > 0 then 6/@n else 0").is_ok());
        assert!(run("let @n = d2-1; sum(repeat(@n, floor(6/@n)))").is_ok());
        assert!(run("d6 > 6 and 1/0 > 1").is_ok());
        let failures = [
            ("1d6/(1d2-1)", "division-by-zero"),
            ("floor(6/(d2-1))", "division-by-zero"),
            ("(d1000-2)d6", "bad-count"),
            ("(d4/2)d6", "bad-count"),
            ("d(d6-1)", "bad-die"),
            ("repeat(d6-1, 1)", "empty-list"),
            ("d9^20", "overflow"),
            ("sqrt(d6-2)", "not-real"),
        ];
        for (source, code) in failures {
            assert_eq!(
                run(source).unwrap_err().diagnostics()[0].code(),
                code,
                "{source} on {engine:?}"
            );
        }
    }
    // The other lanes of the block are no trials.
    let program = compile("1/(d200-1)");
    assert!((0..20).filter(|&seed| program.simulation().seed(seed).run(1).is_ok()).count() >= 18);
}

#[test]
fn the_error_is_that_of_the_first_failing_chunk() {
    let program = compile("(if d50000 == 1 then -d1000 else 0)d1");
    let error = |threads| {
        program.simulation().seed(2).threads(threads).run(5_000_000).unwrap_err().to_string()
    };
    assert!([2, 7].map(error).iter().all(|other| *other == error(1)));
}

#[test]
fn many_distinct_values_go_into_bins() {
    let program = compile("d3000000");
    let mut samples = vec![0i64; 1_600_000];
    program.simulation().seed(1).fill(&mut samples).unwrap();
    let report = program.simulation().seed(1).threads(2).run(1_600_000).unwrap();
    let output = &report.outputs()[0];
    let distinct = |width: i64| {
        samples.iter().map(|sample| sample / width).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!(output.bin_width(), Some(Value::Integer(2)));
    assert!(distinct(1) > 1_000_000 && distinct(2) == output.counts().len());
    assert_eq!(output.mean(), samples.iter().sum::<i64>() as f64 / 1.6e6);
    assert_eq!(output.max().unwrap().as_i64(), samples.iter().copied().max());
    let shards =
        (1..=2).map(|index| program.simulation().seed(1).shard(index, 2).run(1_600_000).unwrap());
    assert!(Report::merge(shards).unwrap() == report);
}

#[test]
fn samples_are_the_trials_in_order() {
    for source in ["3d6", "4d6max2.5"] {
        let program = compile(source);
        let fill = |threads, len| {
            let mut samples = vec![0.0; len];
            assert_eq!(
                program.simulation().seed(4).threads(threads).fill(&mut samples).unwrap(),
                len
            );
            samples
        };
        let samples = fill(1, 100_000);
        assert!(samples == fill(7, 100_000) && samples[..1500] == fill(2, 1500));
        for (value, count) in
            program.simulation().seed(4).run(100_000).unwrap().outputs()[0].counts()
        {
            assert_eq!(
                samples.iter().filter(|&&sample| Some(sample) == value.as_f64()).count() as u64,
                count
            );
        }
    }
    assert!(compile("d6/2").simulation().fill(&mut [0i64; 3]).is_err());
}

#[test]
fn a_cancelled_run_is_partial() {
    let program = compile("3d6");
    let (cancel, seen) = (AtomicBool::new(false), AtomicU64::new(0));
    let progress = |done| {
        seen.fetch_max(done, Relaxed);
        cancel.store(true, Relaxed);
    };
    let report =
        program.simulation().on_progress(&progress).cancel_on(&cancel).run(1 << 50).unwrap();
    assert!(report.is_partial() && report.trials() > 0 && seen.load(Relaxed) > 0);
    assert!(
        program
            .simulation()
            .threads(3)
            .run_with_samples(1 << 50, |_| ControlFlow::Break(()))
            .unwrap()
            .is_partial()
    );
}

#[test]
fn shards_merge_to_the_unsplit_run() {
    for (source, trials, count) in
        [("a: 8d6!; b: d6/4 > 1", 300_001, 7), ("4d6max2.5", 50_000, 2), ("d6", 10, 3)]
    {
        let program = compile(source);
        let shards = (1..=count)
            .rev()
            .map(|index| program.simulation().seed(3).shard(index, count).run(trials).unwrap());
        assert_eq!(
            Report::merge(shards).unwrap(),
            program.simulation().seed(3).run(trials).unwrap()
        );
    }
}

#[test]
fn merging_refuses_what_does_not_belong() {
    let shard = |source, seed, index, trials| {
        compile(source).simulation().seed(seed).shard(index, 2).run(trials).unwrap()
    };
    let first = || shard("input @n = 1; d6+@n", 1, 1, 50_000);
    let stopped = AtomicBool::new(true);
    let partial = compile("input @n = 1; d6+@n")
        .simulation()
        .seed(1)
        .shard(2, 2)
        .cancel_on(&stopped)
        .run(50_000)
        .unwrap();
    let cases = [
        (vec![first()], "shard 2/2 is missing"),
        (vec![first(), first()], "shard 1/2 is repeated"),
        (vec![first(), partial], "shard 2/2 is partial"),
        (vec![first(), shard("input @n = 1; d8+@n", 1, 2, 50_000)], "another program"),
        (vec![first(), shard("input @n = 2; d6+@n", 1, 2, 50_000)], "other inputs"),
        (vec![first(), shard("input @n = 1; d6+@n", 2, 2, 50_000)], "another seed"),
        (vec![first(), shard("input @n = 1; d6+@n", 1, 2, 60_000)], "another number of trials"),
    ];
    for (shards, cause) in cases {
        assert!(Report::merge(shards).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(compile("d6").simulation().shard(1, 2).run(10).is_err());
}
