//! Giving values to inputs: sweeps with a step, and character sheets.

use crate::*;

#[test]
fn a_step_starts_at_the_low_end_and_stops_at_the_high_one() {
    let swept = |list: &str| -> Vec<_> {
        let odds = dice(&format!("odds --format json --set n={list} @n")).json();
        odds.iter().map(|odds| odds["inputs"]["n"].as_i64().unwrap()).collect()
    };
    assert_eq!(swept("10..40:10"), [10, 20, 30, 40]);
    assert_eq!(swept("-4..=5:4,100"), [-4, 0, 4, 100]);
    assert_eq!(swept("1..9223372036854775807:9000000000000000000"), [1, 9000000000000000001]);
    for (list, cause) in [
        ("1..9:0", "1 or more"),
        ("1..9:-2", "1 or more"),
        ("9..1:-2", "write 1..9:2"),
        ("5:2", "follows a range"),
        ("1..9:x", "`x` is not a whole number"),
        ("0..200000:2", "limit of 100000"),
    ] {
        dice(&format!("odds --set n={list} @n")).fails(2, cause);
    }
}

const SHEET: &str = r#"{
    "name": "Mira", "level": 5.0, "prof": "+3", "raging": true, "speed": 7.5, "notes": null,
    "abilities": {"str": {"mod": -1}}, "items": [{"bonus": 2}], "a.b": 1, "a": {"b": 2}
}"#;

fn with_sheet() -> Folder {
    let folder = Folder::new();
    folder.write("mira.json", SHEET);
    folder
}

#[test]
fn a_sheet_sets_the_inputs_that_are_used_and_set_wins() {
    let folder = with_sheet();
    let totals = |args: &str| folder.run(&format!("--totals --inputs mira.json {args}")).ok();
    assert_eq!(totals("@level;@prof;@raging"), "5\t3\t1\n");
    assert_eq!(totals("--dialect foundry @items.0.bonus*@abilities.str.mod"), "-2\n");
    assert_eq!(totals("--dialect roll20 @{level}"), "5\n");
    assert_eq!(totals("input~@level=1;input~@other=9;@level+@other"), "14\n");
    assert_eq!(totals("--set level=7 --set speed=8 @level+@speed"), "15\n");

    let swept = folder.run("odds --inputs mira.json --set level=1,2 --format json @level+@prof");
    assert_eq!(swept.json()[1]["inputs"], serde_json::json!({ "level": 2, "prof": 3 }));
    folder.write("a.md", "`dice: d20 + @prof`").run("check --inputs mira.json a.md").ok();
    folder.run("roll --inputs mira.json --set prov=1 @prof").fails(1, "no such input");
}

#[test]
fn a_sheet_sets_the_inputs_of_a_compiled_file() {
    let folder = with_sheet();
    folder.run("compile -o a.dicec --set level=1 --set speed=1 x:@level+@speed;y:1").ok();
    for only in ["", " --only x"] {
        let roll = format!("--totals -f a.dicec --inputs mira.json{only}");
        assert!(folder.run(&format!("{roll} --set speed=10")).ok().starts_with("15"));
        folder.run(&roll).fails(1, "`speed` is 7.5");
    }
    folder.run("compile -o mira.json --inputs mira.json d6").fails(2, "is the source");
}

#[test]
fn an_entry_that_is_no_whole_number_is_an_error_where_it_is_used() {
    let folder = with_sheet();
    for (name, held) in [
        ("name", "\"Mira\""),
        ("speed", "7.5"),
        ("notes", "null"),
        ("abilities.str", "an object"),
        ("a.b", "given two values"),
    ] {
        let cause = format!("`{name}` is {held} in the sheet");
        folder.run(&format!("--inputs mira.json --dialect foundry d6+@{name}")).fails(1, &cause);
    }
    // The default must not stand in for it.
    folder.run("--inputs mira.json input~@speed=6;@speed").fails(1, "roll:1:7");
}

#[test]
fn a_file_that_is_no_sheet_is_refused() {
    let run = |text: &str| Folder::new().write("a.json", text).run("--inputs a.json d6");
    run("{\"str\": 3,\n}").fails(1, "is not JSON: trailing comma at line 2 column 1");
    run("[1]").fails(1, "has to hold an object");
    run(&"[".repeat(100_000)).fails(1, "is not JSON");
    let long_names = format!("{{\"{}\": [{}0]}}", "k".repeat(1 << 20), "0,".repeat(70));
    run(&long_names).fails(1, "limit of 64 MiB");
    assert!(run("\u{feff}{}\r\n").ok().starts_with("d6"));
}
