//! What a host builds on, beyond rolling: only the documented API of `dicevm` is used here.

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use dicevm::export::{Chart, Csv, Plot, Results, SampleWriter, SweepTable};
use dicevm::unstable::Kind;
use dicevm::{
    Dialect, DocumentKind, Error, Options, Program, SourceText, Summary, Sweep, SweepShards, Value,
    compile,
};

fn code(error: Error) -> &'static str {
    error.diagnostics()[0].code()
}

fn results(source: &str) -> Results {
    Results::from(&compile(source).unwrap().odds().run().unwrap())
}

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
    assert!(none.at_least(1.0).is_nan() && none.at_most(6.0).is_nan());
}

#[test]
fn a_certain_result_has_a_chance_of_exactly_one() {
    let report = compile("10d100").unwrap().simulation().seed(1).run(1_000_000).unwrap();
    for summary in [report.outputs()[0].summary(), exact("10d100")] {
        assert_eq!((summary.at_least(10.0), summary.at_most(1000.0)), (1.0, 1.0));
    }
}

#[test]
fn the_last_input_of_a_sweep_changes_fastest() {
    let program = compile("input @a = 0; input @b = 0; @a * 10 + @b").unwrap();
    let sweep = Sweep::new([("@b", vec![1, 2]), ("a", vec![3, 4, 5])]).unwrap();
    assert!(sweep.names().eq(["b", "a"]) && sweep.setting_count() == 6);
    let mut totals = Vec::new();
    for (program, values) in sweep.programs(&program).unwrap() {
        totals.push(program.roller(1).total().unwrap().as_i64().unwrap());
        assert_eq!(totals.last(), Some(&(values[1] * 10 + values[0])));
    }
    assert_eq!(totals, [31, 41, 51, 32, 42, 52]);
    assert_eq!(Sweep::default().programs(&program).unwrap().len(), 1);
}

#[test]
fn a_bad_sweep_is_refused() {
    assert_eq!(Sweep::new([("a", 0..1000), ("b", 0..100)]).unwrap().setting_count(), 100_000);
    assert_eq!(code(Sweep::new([("a", 0..1000), ("b", 0..101)]).unwrap_err()), "limit");
    assert_eq!(code(Sweep::new([("a", 0..)]).unwrap_err()), "limit");
    assert_eq!(code(Sweep::new([("a", 0..0)]).unwrap_err()), "bad-setting");
    assert_eq!(code(Sweep::new([("a", 0..2), ("@a", 0..2)]).unwrap_err()), "bad-setting");

    let (program, sweep) = (compile("d6").unwrap(), Sweep::new([("a", 0..2)]).unwrap());
    assert_eq!(sweep.programs(&program).err().map(code), Some("unknown-name"));
    assert_eq!(code(SampleWriter::csv(&program, &sweep).unwrap_err()), "unknown-name");
}

#[test]
fn shards_of_different_sweeps_are_refused() {
    let program = compile("input @a = 0; d6 + @a").unwrap();
    let report = |a, seed| program.with_input("a", a)?.simulation().seed(seed).run(10);
    let mixed = SweepShards::new([report(1, 7).unwrap(), report(2, 8).unwrap()]);
    assert!(mixed.unwrap_err().to_string().contains("has another seed: 8, not 7"));
    assert_eq!(code(SweepShards::new([]).unwrap_err()), "bad-file");
}

#[test]
fn a_chart_has_colour_only_if_asked_and_groups_many_values() {
    let text = |chart: Chart| {
        let mut text = Vec::new();
        chart.write(&results("d100"), &mut text).unwrap();
        String::from_utf8(text).unwrap()
    };
    let (plain, coloured) = (text(Chart::new()), text(Chart::new().colour(true)));
    assert_ne!(coloured, plain);
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert!(plain.matches(" to ").count() == 20 && plain.contains(" 6 to 10 "), "{plain}");
}

#[test]
fn results_that_do_not_fit_a_writer_are_refused() {
    let kind = |result: io::Result<()>| result.unwrap_err().kind();
    assert_eq!(kind(SweepTable::new(["a"]).add(&results("d6"))), ErrorKind::InvalidInput);
    assert_eq!(kind(Plot::new(["a"]).add(&results("d6"))), ErrorKind::InvalidInput);

    let mut csv = Csv::new();
    csv.write(&results("d6"), io::sink()).unwrap();
    let other_columns = results("input @a = 1; d6 + @a");
    assert_eq!(kind(csv.write(&other_columns, io::sink())), ErrorKind::InvalidInput);
}

#[test]
fn a_failed_write_keeps_its_kind() {
    let mut full = [0; 10];
    let written = Csv::new().write(&results("d10000"), &mut full[..]);
    assert_eq!(written.unwrap_err().kind(), ErrorKind::WriteZero);
}

#[test]
fn an_array_takes_just_the_samples_that_its_header_promises() {
    let (d1, boolean) = (compile("d1").unwrap(), compile("d6 > 3").unwrap());
    let save = |program: &Program, trials| -> io::Result<Vec<u8>> {
        let mut writer = SampleWriter::npy(&d1, &Sweep::default(), 3).unwrap();
        let (mut file, mut written) = (Vec::new(), Ok(()));
        let simulation = program.simulation().run_with_samples(trials, |samples| {
            written = writer.write(&[], samples, &mut file);
            ControlFlow::Continue(())
        });
        simulation.unwrap();
        written.and(writer.finish(&mut file)).map(|()| file)
    };
    let file = save(&d1, 3).unwrap();
    assert!(file.starts_with(b"\x93NUMPY") && file[128..] == 1i64.to_le_bytes().repeat(3));
    assert_eq!(save(&d1, 2).unwrap_err().to_string(), "the array has 2 of its 3 rows");
    assert_eq!(save(&boolean, 3).unwrap_err().to_string(), "the samples do not fit the columns");
}

#[test]
fn a_document_is_checked_with_the_options_that_compile() {
    let check = |options: Options| options.check("4d6++2", DocumentKind::Program).len();
    assert_eq!(check(Options::new()), 1);
    assert_eq!(check(Options::new().dialect(Dialect::Rollem).input("elsewhere", 1)), 0);
}

#[test]
fn a_diagnostic_is_data_with_its_place_in_the_document() {
    let text = "# Rules\n\né `dice: d20 + @str`\n";
    let found = Options::new().check(text, DocumentKind::from_file_name("rules.MD"));
    assert_eq!(found[0].remedy(), Some("set-input"));
    let source = SourceText::new("rules.MD", text);
    let expected = serde_json::json!({
        "file": "rules.MD", "line": 3, "column": 16, "end_line": 3, "end_column": 20,
        "severity": "error", "code": "unknown-name", "message": found[0].message(),
        "hint": found[0].hint(), "fixes": [],
    });
    assert_eq!(serde_json::to_value(source.object(&found[0])).unwrap(), expected);
}

#[test]
fn results_can_cross_threads_and_panics() {
    fn shareable<T: Clone + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    shareable::<dicevm::Program>();
    shareable::<dicevm::Roller>();
    shareable::<dicevm::Roll>();
    shareable::<dicevm::Outcome>();
    shareable::<dicevm::Term>();
    shareable::<dicevm::Report>();
    shareable::<dicevm::Odds>();
    shareable::<dicevm::Error>();

    let roll = dicevm::compile("2d1").unwrap().roller(1).roll().unwrap();
    let text = std::thread::spawn(move || roll.to_string()).join().unwrap();
    assert_eq!(text, "2d1: [1, 1] = 2");
}
