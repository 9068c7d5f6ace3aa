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
    // Real entries.
    "4d6max2.5",
    "4d6min1.5kh3",
    "3d6min2.1",
    "3d6min1.5!>=5.5",
    "2d6max4.5!!p>4",
    "3d6min1.5r<2.5>=3.5",
    "3d4min1.5u",
    "2d6min1.5i<2",
    "{d6/2, d4}kh1",
    "{d6/3, d4/7, d8/5}dh1",
    "sum(repeat(4, 8d6/2))",
    "floor(sum(repeat(6, d3/3)))",
    "highest(repeat(d4, d20/4), 3)",
    "3#d6/3",
    "{d6/3, d6/7, d6/3, d6/3}kh3",
    "highest(if d2 == 1 then 4d6kh3 else {1.5, d4}, 2)",
    // Rolled thresholds and sides.
    "d(d6+1)!",
    "d(d4)!!",
    "2d(2*d3+2)!kh2",
    "3d(d4+1)r1",
    "3d(d3+2)u",
    "2d(d3+1)aro",
    "d(d300)",
    "let @t = d3+7; 8d10!>=(@t)>=8",
    "4d6min(d3)max(d3+3)",
    "3d6r<(d4)",
    "2d6i<=(d2)",
    "if d2 == 1 then 2d(d4+1)!>(d2) else 0",
    // Redraws and changes after a keep.
    "order written; 3d4kh1!",
    "order written; 4d6kh3!",
    "order written; 4d6dl(d3)r<3",
    "order written; 4d4r1kl2!!>=3",
    "order written; 5d6kh3min4>=5",
    "order written; 4d6dh1i",
    "dialect d7; {4d6}kh2",
    // Explosions with a cap in reach, and with implosions.
    "2d20!>1>=20",
    "3d6!i",
    "3d4!min2ikh2",
    // Arithmetic on each die.
    "dialect rollem; 8d6++1>>5",
    "dialect rollem; 2d6!--1++3<<6",
    "dialect rollem; 4d6++0.5>>3",
    "dialect rollem; 4d6/4*3>>2",
    "dialect rollem; 4d6++d4>>6",
    "dialect rollem; 4d6k3++1>>5",
    // Loops over many dice, and wide sums.
    "300d6>=5",
    "40d1000",
    "50d4!>=3",
    "(10d6)d8kh3",
    "40d2aro",
    "{d6, 100000}kl1+1",
    "(d100)d6",
    "(d40-1)dF",
    "(d20)d100",
    "{d2!+2d4}kl2",
    "5d9000",
    "2d{100000,100001}",
];

/// Each has a part that the scalar VM runs.
const LANE_BY_LANE: &[&str] = &[
    "100d6 + 3d6!u",
    "40d100u",
    "(d4)d6aro",
    "2d6e6,(d3)",
    "floor(highest(repeat(4, d6/3), 3))",
    "order written; 4d6kh3!dl1",
    "d6 + 600d1000kh300 % 5",
    "(3d4!u)d6",
    "let @p = 3d4!u; let @t = d4; count(@p, >= @t) + d6",
    "if d10 == 1 then 3d4!u else d6",
    "highest(if d2 == 1 then 3d4!u else 2d6)",
    "sum(repeat(d3, 2d4!u))",
    // Nothing is known of a real that comes from the scalar VM, not even its sign.
    "min(highest(repeat(4, (d20-30)/3), 3), 0) + 1",
    "floor(min(highest(repeat(4, (d20-300)*10/3), 3), 5))",
    "4d20r<(highest(repeat(4, d20/7), 3))",
    "let @x = highest(repeat(4, d20/3), 3); let @a = d9/10; {@x, @a, 0.3, 0}kh3 == @x + @a + 0.3",
];

fn assert_engines_agree(source: &str, trials: u64) {
    let program = compile(source);
    let [scalar, batch] = [None, batch_vm()].map(|engine| {
        counts(&program.simulation().seed(3).simd(engine).run(trials).unwrap().outputs()[0])
    });
    assert_same_distribution(source, &batch, &scalar);
}

#[test]
fn the_batch_vm_agrees_with_the_scalar_vm() {
    for source in VECTORISED {
        assert_wholly_vectorised(&compile(source));
        assert_engines_agree(source, if source.contains("r>0") { 3000 } else { 150_000 });
    }
}

#[test]
fn a_plan_with_scalar_spans_agrees_with_the_scalar_vm() {
    LANE_BY_LANE.iter().for_each(|source| assert_engines_agree(source, 20_000));
}

#[test]
fn what_has_no_kernel_says_where_and_why() {
    let sources = LANE_BY_LANE.iter().chain(&["sum(repeat(100000, 200d6))"]);
    let engines = sources.map(|source| format!("{source}\n{}\n\n", compile(source).engine()));
    insta::assert_snapshot!(engines.collect::<String>());
}

#[test]
fn a_long_chain_of_branches_is_vectorised() {
    let rows: String = (1..=250).map(|row| format!("if @r <= {row} then d{row} else ")).collect();
    let source = format!("let @r = d300; {rows}0");
    assert_wholly_vectorised(&compile(&source));
    assert_engines_agree(&source, 20_000);
}

#[test]
fn planning_gives_up_on_work_that_emits_no_steps() {
    let ranks = format!("{{{}}}kh256", vec!["256d1"; 100].join("+"));
    let faces = (0..100_000).map(|face| (2 * face).to_string()).collect::<Vec<_>>().join(",");
    let walks = format!("d{{{faces}}}{}", "+3d6!u".repeat(600));
    for source in [ranks, walks] {
        assert_eq!(compile(&source).engine(), "scalar, because the program is too large to plan");
    }
}

#[test]
fn a_slow_scalar_span_can_be_cancelled() {
    let (program, cancel) = (compile("d6; 100000d1000000!u"), AtomicBool::new(false));
    let report = std::thread::scope(|scope| {
        let run = scope.spawn(|| program.simulation().threads(1).cancel_on(&cancel).run(1 << 40));
        std::thread::sleep(std::time::Duration::from_millis(50));
        cancel.store(true, Relaxed);
        run.join().unwrap()
    });
    // To finish even one block would take minutes.
    assert_eq!(report.unwrap().trials(), 0);
}

#[test]
fn a_seed_counts_the_same_at_every_level() {
    for source in VECTORISED.iter().chain(LANE_BY_LANE) {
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
    for source in
        ["4d6kh3", "5d10!kh3", "d6/4", "4d6max2.5", "if d20 == 1 then 2d4!u else d(d4+1)!"]
    {
        let program = compile(source);
        for trials in [1, 4095, 4096, 4097, 8191, 8193, 16_383, 16_384, 16_385, 400_001] {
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
            ("floor(d100000/(d100000-1))", "division-by-zero"),
            ("sqrt(min(highest(repeat(4, (d20-30)/3), 3), 5))", "not-real"),
            ("(d6/3)/(d6-d6)", "division-by-zero"),
            ("d6*d6*2^58*1.5", "overflow"),
            ("if d100 == 1 then 90d6/(d2-1) else 0", "division-by-zero"),
            ("d6 + (d4-2)d6!u", "bad-count"),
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
fn the_bins_of_far_apart_values_are_the_same_on_any_threads() {
    let program = compile("d4000000000 * (d2 * 2 - 3)");
    let mut samples = vec![0i64; 1_300_000];
    program.simulation().seed(1).fill(&mut samples).unwrap();
    let [one, two] =
        [1, 2].map(|n| program.simulation().seed(1).threads(n).run(1_300_000).unwrap());
    assert!(one == two);
    let output = &one.outputs()[0];
    let width = output.bin_width().unwrap().as_i64().unwrap();
    samples.sort_unstable();
    let bins = |width| samples.chunk_by(move |a, b| a.div_euclid(width) == b.div_euclid(width));
    let expected = bins(width).map(|bin| (bin[0].div_euclid(width) * width, bin.len() as u64));
    assert!(output.counts().map(|(low, count)| (low.as_i64().unwrap(), count)).eq(expected));
    assert!(bins(width / 2).count() > 1_000_000);
    assert_eq!(output.mean(), samples.iter().sum::<i64>() as f64 / 1.3e6);
    let squares: f64 = samples.iter().map(|&sample| (sample as f64 - output.mean()).powi(2)).sum();
    assert!((squares / 1.3e6 / output.variance() - 1.0).abs() < 1e-9);
}

#[test]
fn samples_are_the_trials_in_order() {
    for source in ["3d6", "4d6max2.5", "2^d6", "d6! + 2d4!u"] {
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
    for (source, trials, count) in [
        ("a: 8d6!; b: d6/4 > 1", 300_001, 7),
        ("4d6max2.5", 50_000, 2),
        ("d6 + 2d4!u", 50_000, 2),
        ("d6", 10, 3),
    ] {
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
