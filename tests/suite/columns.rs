//! The batch VM, trial by trial: each result is what the scalar VM makes of the same dice.
//!
//! A program here outputs its dice as well as a formula of them. So these tests are exact, and see
//! one wrong lane in a kernel, a table, a conversion or a compaction.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dicevm::{Program, Value};
use dicevm_vm::batch::SimdLevel;

use crate::common::*;

pub fn trials(
    program: &Program,
    simd: SimdLevel,
    count: u64,
) -> Result<Vec<Vec<Value>>, dicevm::Error> {
    let mut trials = Vec::new();
    program.simulation().seed(1).threads(1).simd(Some(simd)).run_with_samples(
        count,
        |samples| {
            trials.extend((0..samples.len()).map(|trial| samples.trial(trial).collect()));
            ControlFlow::Continue(())
        },
    )?;
    Ok(trials)
}

/// Simulates formulas of `@x` and `@y`, and rolls each trial's formulas again with those as inputs.
/// Returns `false` if the simulation fails, which some trial then has to do too.
pub fn agrees(x: &str, y: &str, formulas: &str, simd: SimdLevel, count: u64) -> bool {
    let source = format!("let @x = {x}; let @y = {y}; @x; @y; {formulas}");
    let program = compile(&source);
    let Ok(trials) = trials(&program, simd, count) else {
        let mut roller = program.roller(1);
        assert!((0..200_000).any(|_| roller.total().is_err()), "{source}");
        return false;
    };
    let mut roller = compile(&format!("input @x = 1; input @y = 1; {formulas}")).roller(1);
    for totals in trials {
        roller.set_input("x", totals[0].as_i64().unwrap()).unwrap();
        roller.set_input("y", totals[1].as_i64().unwrap()).unwrap();
        assert_eq!(roller.totals().unwrap(), &totals[2..], "{source}: {:?}", &totals[..2]);
    }
    true
}

/// Numbers at and across the ends of each lane type, with small ranges and large ones.
const NUMBERS: &[&str] = &[
    "d6",
    "d255-128",
    "d3+126",
    "-d3-126",
    "d3+32766",
    "d65535-32768",
    "d3+2147483646",
    "d4000000000-2000000000",
    "d4*10^18-2*10^18-1",
];

#[test]
fn every_operator_agrees_on_every_lane_type() {
    let formulas = [
        "@x + @y; @x - @y; 3 - @x; -@x; abs(@x); sign(@x); min(@x, @y); max(@x, 5)",
        "@x * @y",
        "@x < @y; @x <= @y; @x > @y; @x >= @y; @x == @y; @x != @y; @x >= 127; @x < -127; @x != 3",
        "if @x > @y then @x else @y; if @x > 2 and @y < 5 then 1 else 0; (@x > 2) + (@y <= 4)",
        "floor(@x / 4); floor(@x / 7); ceil(@x / -3); @x % 5; @x / 2; @x / 3; round(@x / 4)",
        "if @y == 0 then 0 else floor(@x / @y) + ceil(@x / @y) + @x % @y",
        "if @y == 0 then 0.5 else @x / @y; min(@x / 8, @y); floor(@x * 1.5 - @y / 3); -(@x / 7)",
        "sqrt(abs(@x)) + sin(@y); @x / 2 > @y; floor(sqrt(abs(@x - 1)))",
        "{@x, @y, 3}kh2; {@x / 2, @y, 2.25}kl2; {@x / 3, @y / 7, 1}dh1; {@x, @y, 4}>=(@y)",
        // These sums are rounded differently in any other order.
        "let @s = {@x / 3, @y / 3, 1/3, @x / 3, 2/3}dh1dl1 + 0; floor(@s); (@s - floor(@s)) * 10^17",
    ];
    let mut levels = SimdLevel::available().into_iter().cycle();
    let mut agreed = 0;
    for (x, y) in NUMBERS.iter().flat_map(|x| NUMBERS.iter().map(move |y| (x, y))) {
        // One more level is skipped each time, so that every formula meets them all.
        for (formulas, simd) in formulas.iter().zip(levels.by_ref().skip(1)) {
            agreed += usize::from(agrees(x, y, formulas, simd, 150));
        }
    }
    assert!(agreed > NUMBERS.len().pow(2) * formulas.len() * 9 / 10, "{agreed}");
}

#[test]
fn a_function_of_one_roll_agrees_as_a_table() {
    let rows: String = (1..=250)
        .map(|row| format!("if @x <= {} then {} else ", 3 * row, row * 37 % 101))
        .collect();
    let cases = [
        ("d20", "2^@x; floor(@x * 1.5); @x * @x % 7; @x + 7 >= 15; 30 - 2 * @x > 9".to_owned()),
        ("d255-128", "(@x * 3) % 101 + @y; floor(log(abs(@x) + 1) * 20) + @y".to_owned()),
        (
            "d6-1",
            "if @x > 0 then 12 / @x else -1; if @x > 0 then floor(12 / @x) + @y else 0".to_owned(),
        ),
        ("d1000", format!("{rows}0; @y + ({rows}0)")),
    ];
    for (x, formulas) in &cases {
        assert!(
            compile(&format!("let @x = {x}; let @y = d4; {formulas}"))
                .disassemble_plan()
                .contains("lookup")
        );
        for simd in SimdLevel::available() {
            assert!(agrees(x, "d4", formulas, simd, 3000));
        }
    }
}

/// One-sided dice cost as any others do, and their results can be checked.
#[test]
fn compacted_lanes_go_back_to_their_places() {
    let heavy = "sum(repeat(40, @y + (@y)d1))";
    let formulas = format!(
        "if @x == 1 then {heavy} else -@y
         if @x < 8 then (if @y == 1 then {heavy} + @x else sum(repeat(@x, @y / 2))) else @x
         sum(repeat(if @x == 2 then 30 + @y else 0, sum(repeat(@y, @x + d1))))
         (if @x == 3 then 100 * @y else 1)d1
         let @z = if @x < 4 then (2d1e1,(@y)) + @y else @x; @z"
    );
    for simd in SimdLevel::available() {
        assert!(agrees("d30", "d5", &formulas, simd, 9000));
    }
}

#[test]
fn a_scalar_span_gets_its_numbers_and_gives_its_results() {
    // A cap that is rolled has no kernel.
    let formulas = "100 * @x + (2d1e1,(@y)) - @y
         let @p = ((@x)d1e1,(@y)); let @n = count(@p); @n + @y; count(@p, >= @x); @n * @x
         sum(repeat(@y, @x + (d1e1,(@x)))); if @x > 3 then (d1e1,(@y)) else 0.5";
    let source = format!("let @x = d6; let @y = d4; {formulas}");
    assert_eq!(compile(&source).engine().matches("lane by lane").count(), 4);
    assert!(agrees("d6", "d4", formulas, SimdLevel::best(), 5000));
}

/// Each sort of counter, with values that drift so that its array has to grow.
#[test]
fn counts_are_those_of_the_samples() {
    let sources = [
        "d2 == 1",
        "d20-10",
        "d255-128",
        "d100",
        "8d6!",
        "3d1000",
        "d3000-1500",
        "d100-50",
        "d100+10^12",
        "d20000",
        "d6*10^12+d6",
        "d20/4+d6",
        "d1000/8+d6",
        "d6*10^15/7+d6",
        "if d50000 == 1 then -d3000 else d50",
        "2^d20",
        "7",
    ];
    for (source, simd) in sources.into_iter().zip(SimdLevel::available().into_iter().cycle()) {
        let (program, mut expected) = (compile(source), BTreeMap::new());
        let simulation = program.simulation().seed(1).threads(1).simd(Some(simd));
        let report = simulation.run_with_samples(600_001, |samples| {
            for total in (0..samples.len()).flat_map(|trial| samples.trial(trial)) {
                *expected.entry(hundredths(&total)).or_insert(0.0) += 1.0;
            }
            ControlFlow::Continue(())
        });
        assert!(counts(&report.unwrap().outputs()[0]) == expected, "{source}");
    }
}

/// A counter that is too narrow would overflow on a value that nearly every trial has.
#[test]
fn no_counter_overflows() {
    const TRIALS: u64 = 5_000_000;
    for sides in [5, 100, 3000, 100_000] {
        let program = compile(&format!("if d50 == 1 then d{sides} else 0"));
        let report = program.simulation().seed(1).threads(1).run(TRIALS).unwrap();
        assert_eq!(report.outputs()[0].counts().map(|(_, count)| count).sum::<u64>(), TRIALS);
    }
}
