//! Results as text, and the views of them.

use crate::*;

/// Each call, and what it prints.
fn transcript(calls: &[&str]) -> String {
    let folder = Folder::new();
    folder.write("a.dice", ATTACK);
    let show = |call: &&str| format!("$ {}\n{}", call.replace('~', " "), folder.run(call).ok());
    calls.iter().map(show).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_boolean_is_one_line() {
    insta::assert_snapshot!(transcript(&[
        "sim --seed 1 10d6~==~60;10d6~>~10;d20~>~5;6d6~>=~35",
        "odds 10d6~==~60;30d6~>~30;d2~>~2;d2~>~0;d25000~==~1",
        "odds --exact 2d20kh1+7~>=~15",
        "sim --seed 1 100*(10d6~==~60)",
    ]));
}

#[test]
fn comparable_outputs_stand_side_by_side() {
    let blow = |die| format!("table({die},20:\"crit\",>=10:\"hit\",else:\"miss\")");
    insta::assert_snapshot!(transcript(&[
        "odds 2d3;d6;d2+100",
        "sim -n 1000 --seed 1 --view at-most d4;2d2[a~description~that~is~far~too~long~for~a~column]",
        "odds --exact --view at-least let~@a=d6;given~@a>1;@a;2d3",
        &format!("sim -n 1000 --seed 1 plain:{};lucky:{}", blow("d20"), blow("2d20kh1")),
        "odds --view summary d4;100d6;d6~>~2",
    ]));
}

#[test]
fn sweeps() {
    insta::assert_snapshot!(transcript(&[
        "odds --set b=0..2 --set dc=10..20:5 hit:d20+@b~>=~@dc;margin:d20+@b-@dc",
        "sim -n 1000 --seed 1 --set b=0,5 --set dc=10,25 d20+@b~>=~@dc",
        "odds --set n=1..3 a:(@n)d6;b:(@n)d8;all:(@n)d6~==~6*@n",
        "odds --set n=1..3 --view at-least (@n)d2;(@n)d2~>~2",
        "odds --set n=1,2 --set m=0,1 --view exactly (@n)d2+@m",
        "odds -f a.dice --set ac=10,20 --view summary",
    ]));
}

#[test]
fn a_summary_in_csv_has_a_row_for_each_setting_and_output() {
    insta::assert_snapshot!(transcript(&[
        "odds --view summary --format csv --set n=1,2 (@n)d2;d4~>~1;table(d4,1:\"a\",else:\"=b\")",
        "sim -n 100 --seed 1 --view summary --format csv --set n=0,2 given~d2~>~@n;d4;d4~>~4",
    ]));
}

#[test]
fn the_other_views_change_neither_csv_nor_json() {
    for (format, views) in
        [("csv", &["exactly", "at-most"][..]), ("json", &["at-least", "summary"])]
    {
        let usual = dice(&format!("odds 2d6 --format {format}")).ok();
        for view in views {
            assert_eq!(dice(&format!("odds 2d6 --format {format} --view {view}")).ok(), usual);
        }
    }
}

#[test]
fn many_rows_are_merged_unless_all_are_asked_for() {
    let rows = |call: &str| dice(call).ok().lines().filter(|line| line.contains('█')).count();
    assert_eq!((rows("odds d100"), rows("odds d100 --all-rows")), (20, 100));
    // A merged row of "at least" stands for its lowest value, and one of "at most" for its highest.
    assert!(dice("odds d100 --view at-least").ok().contains(" 96     5.00%"));
    assert!(dice("odds d100 --view at-most").ok().contains(" 95   95.00%"));

    let texts: String = (1..=60).map(|face| format!(",{face}:\"t{face}\"")).collect();
    let table = format!("odds table(2d60kl1{texts})");
    let short = dice(&table).ok();
    assert!(
        short.contains("t49 ") && !short.contains("t50 ") && short.contains("(11 others)  3.36%"),
        "{short}"
    );
    assert!(dice(&format!("{table} --all-rows")).ok().contains("t60 "));
}

#[test]
fn a_view_that_would_keep_too_much_is_refused() {
    dice("odds --view exactly --all-rows --set n=1..2001 d2+2*@n")
        .fails(1, "limit of 4,000,000 values");
}

#[test]
fn an_outlier_does_not_swallow_the_other_rows() {
    let chart = dice("odds if~d20~==~20~then~10000~else~3d20").ok();
    assert!(chart.contains("31 to 32") && chart.contains(" 10000 "), "{chart}");
    assert!(
        dice("odds d100 --view at-least").ok().contains("too many values for each to have a row")
    );
}

#[test]
fn only_what_is_certain_is_100_percent() {
    for view in ["at-least", "at-most"] {
        let chart = dice(&format!("odds 30d6 --all-rows --view {view}")).ok();
        assert_eq!(chart.matches("100.00%").count(), 1, "{chart}");
    }
}

#[test]
fn a_sweep_says_what_its_figures_leave_out() {
    assert!(dice("odds (@n)d6! --set n=1,2").ok().contains("(@n)d6!: a tail with a chance of"));
    let binned = "sim -n 1.1e6 --seed 1 d4000000000+@n --set n=1,2";
    assert_eq!(dice(binned).ok().matches("counted in bins 1024 wide").count(), 1);
    let csv = dice(&format!("{binned} --view summary --format csv")).ok();
    assert!(csv.contains(",bin_width,seed,") && csv.contains(",1024,1,false"), "{csv}");
}
