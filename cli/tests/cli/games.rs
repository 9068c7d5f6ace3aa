//! Texts, `attempts` and `capped` in every format, and through shards, samples and compiled files.

use serde_json::json;

use crate::*;

/// It has all three. A 1 never leaves the loop, and the texts are in no other order than their own.
const GAME: &str = r#"input @least = 3
let @roll = d20
var @turns = 0
while @turns < 2 and @roll > 1 or @roll == 1 do @turns += 1 end
given @roll >= @least or @roll == 1 and @least < 10
result: table(@roll, <= 4: "miss", 20: "crit", else: "hit")
roll: min(@roll, 3)
"#;

/// Each of these texts means something to a terminal, a spreadsheet, CSV or XML.
const AWKWARD: &str = "table(d6, 1: \"=1+1\", 2: \"a,\\\"b\\\"\", 3: \"\", 4: \"<b>&\", 5: \"\u{1b}[2J\", 6: \"é🎲\")";

fn game() -> Folder {
    let folder = Folder::new();
    folder.write("a.dice", GAME).write("awkward.dice", AWKWARD);
    folder
}

fn text_of(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// The header and the rows of a `.npy` file.
fn split_npy(file: &[u8]) -> (String, &[u8]) {
    let len = u32::from_le_bytes(file[8..12].try_into().unwrap()) as usize;
    (String::from_utf8(file[12..12 + len].into()).unwrap(), &file[12 + len..])
}

fn from_utf32(bytes: &[u8]) -> String {
    let codes = bytes.chunks(4).map(|code| u32::from_le_bytes(code.try_into().unwrap()));
    codes.take_while(|&code| code != 0).map(|code| char::from_u32(code).unwrap()).collect()
}

#[test]
fn every_format_shows_texts_attempts_and_capped_trials() {
    let folder = game();
    let sim = |rest: &str| folder.run(&format!("sim -n 1000 --seed 1 -f a.dice {rest}")).ok();
    let report: Json = serde_json::from_str(&sim("--format json")).unwrap();
    let [trials, capped] = ["trials", "capped"].map(|key| report[key].as_u64().unwrap());
    assert!(report["attempts"] == 1000 && report["format"] == 2 && (900..1000).contains(&trials));
    assert_eq!(report["outputs"][1]["counts"][0], json!([1, capped]));
    let result = &report["outputs"][0];
    assert!(
        ["mean", "variance", "min", "max"].iter().all(|key| result.get(key).unwrap().is_null())
    );
    let counts = result["counts"].as_array().unwrap();
    assert_eq!(result["type"], "text");
    assert!(counts.iter().map(|pair| &pair[0]).eq(["miss", "crit", "hit"]));

    let text = sim("--format text");
    assert!(text.starts_with(&format!("{trials} trials kept of 1,000 attempts (")), "{text}");
    assert!(text.lines().nth(1).unwrap().starts_with(&format!("{capped} trials (")), "{text}");
    let csv = sim("--format csv");
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].ends_with(",seed,partial,attempts,capped"));
    assert!(lines[1].starts_with(&format!("3,result,miss,{},", counts[0][1])), "{csv}");
    assert!(lines[1..].iter().all(|line| line.ends_with(&format!(",false,1000,{capped}"))));
}

#[test]
fn charts_and_tables() {
    let calls = [
        "-f a.dice",
        "-f a.dice --set least=20,3,21",
        "-f a.dice --set least=21",
        "-f awkward.dice",
    ];
    let texts = calls.map(|call| game().run(&format!("sim -n 1000 --seed 1 {call}")).ok());
    insta::assert_snapshot!(texts.join("\n"));
}

#[test]
fn a_report_has_only_the_keys_that_its_program_needs() {
    let cases = [
        ("var~@x=0;for~@i~in~1..3~do~@x+=table(d6,1:0,else:1)~end;@x", vec![], 1),
        ("\"a\"==\"b\"", vec![], 1),
        ("\"a\"", vec!["texts"], 2),
        ("given~true;d6", vec!["attempts"], 2),
        ("var~@x=0;while~@x<9~do~@x+=d6~end;@x", vec!["capped"], 2),
    ];
    for (source, keys, format) in cases {
        let report = &dice(&format!("sim -n 10 --format json {source}")).json()[0];
        let mut found = vec!["texts", "attempts", "capped"];
        found.retain(|key| report.get(key).is_some());
        assert!(found == keys && report["format"] == format, "{source}: {report}");
        assert!(!dice(&format!("sim -n 10 {source}")).ok().contains("capped"));
    }
}

#[test]
fn keeping_no_trial_is_a_result_in_every_format() {
    let folder = game();
    for least in ["21", "21,22"] {
        let sim = format!("sim -n 100 -f a.dice --set least={least} --plot a.svg");
        for format in ["text", "json", "csv"] {
            let out = folder.run(&format!("{sim} --format {format} --samples a.csv")).ok();
            assert!(!out.is_empty() && !out.contains("NaN"), "{out}");
        }
        assert_eq!(text_of(&folder, "a.csv").lines().count(), 1);
        let svg = text_of(&folder, "a.svg");
        assert!(svg.contains("100 attempts") && !svg.contains("NaN"), "{svg}");

        let ran = folder.run(&format!("{sim} --format json --samples a.npy"));
        assert!(
            ran.json().iter().all(|report| report["trials"] == 0 && report["partial"] == false)
        );
        assert_eq!(
            folder.write("a.json", &ran.out).run("merge --format json a.json").ok(),
            ran.out
        );
        let npy = folder.read("a.npy");
        assert!(matches!(split_npy(&npy), (header, []) if header.contains(" 0,)")));
    }
}

#[test]
fn shards_merge_whatever_each_of_them_saw() {
    let rare = "given~d9000==1;table(d6,1:\"f\",2:\"e\",3:\"d\",4:\"c\",5:\"b\",6:\"a\")";
    for source in ["-f a.dice --set least=19..21", rare] {
        let (folder, sim) = (game(), format!("sim -n 40000 --seed 5 {source}"));
        for index in 1..=4 {
            let shard = folder.run(&format!("{sim} --format json --shard {index}/4")).ok();
            folder.write(&format!("{index}.json"), shard);
        }
        for format in ["json", "csv", "text"] {
            let merged =
                folder.run(&format!("merge --format {format} 3.json 1.json 4.json 2.json"));
            assert_eq!(merged.ok(), folder.run(&format!("{sim} --format {format}")).ok());
        }
    }
}

#[test]
fn merge_refuses_a_damaged_game() {
    let folder = game();
    let shard = |file: &str, index| {
        folder.run(&format!("sim -n 17000 --seed 1 --format json -f {file} --shard {index}/2"))
    };
    folder.write("1.json", shard("a.dice", 1).ok());
    let merge =
        |report: &Json| folder.write("2.json", report.to_string()).run("merge 1.json 2.json");
    let report = &shard("a.dice", 2).json()[0];
    merge(report).ok();
    let changes = [
        ("/attempts", json!(5), "more trials than attempts"),
        ("/attempts", json!(617), "do not agree"),
        ("/attempts", json!(null), "do not agree"),
        ("/capped", json!(616), "more trials are capped"),
        ("/capped", json!(null), "another program"),
        ("/format", json!(1), "the keys of format 1"),
        ("/texts", json!([]), "not of its type"),
        ("/texts/1", json!("miss"), "listed twice"),
        ("/texts", json!(["hit", "crit", "miss"]), "another program"),
        ("/outputs/0/counts/0/0", json!("graze"), "not of its type"),
        ("/outputs/0/counts/0/0", json!(0), "not of its type"),
        ("/outputs/1/counts/0/0", json!("miss"), "not of its type"),
        ("/outputs/0/mean", json!(1), "do not give the mean"),
        ("/outputs/0/min", json!("miss"), "do not give the mean"),
        ("/outputs/0/bin_width", json!(2), "the bins do not agree"),
    ];
    for (place, value, cause) in changes {
        let mut damaged = report.clone();
        let (parent, key) = place.rsplit_once('/').unwrap();
        let parent = damaged.pointer_mut(parent).unwrap();
        match key.parse::<usize>() {
            Ok(index) => parent[index] = value,
            Err(_) => parent[key] = value,
        }
        merge(&damaged).fails(1, cause);
    }
    // The code is the same, and only a text differs.
    folder.write("b.dice", GAME.replace("crit", "wow"));
    merge(&shard("b.dice", 2).json()[0]).fails(1, "another program");
}

#[test]
fn a_format_2_report_always_opens() {
    let folder = Folder::new();
    folder.write("stored.json", include_str!("../fixtures/report-2.json"));
    let merged = &folder.run("merge --format json stored.json").json()[0];
    let totals = ["attempts", "trials", "capped"].map(|key| merged[key].as_u64().unwrap());
    assert_eq!(totals, [20_000, 18_984, 1020]);
    assert_eq!(
        merged["outputs"][0]["counts"],
        json!([["miss", 3035], ["crit", 1004], ["hit", 14_945]])
    );
}

#[test]
fn samples_hold_the_kept_trials_and_their_texts() {
    let folder = game();
    let sim = "sim -n 20000 --seed 1 -f a.dice --set least=15,21,19 --format json --samples";
    folder.run(&format!("{sim} a.csv --threads 1")).ok();
    let reports = folder.run(&format!("{sim} a.npy --threads 2")).json();
    let kept: u64 = reports.iter().map(|report| report["trials"].as_u64().unwrap()).sum();
    let npy = folder.read("a.npy");
    let (header, rows) = split_npy(&npy);
    assert!(header.contains("('result','<U4')") && header.contains(&format!(" {kept},)")));
    assert_eq!(rows.len() as u64, kept * 32);
    let rows =
        rows.chunks(32).map(|row| format!("{},{},{}\n", row[0], from_utf32(&row[8..24]), row[24]));
    assert!(
        text_of(&folder, "a.csv") == format!("least,result,roll\n{}", rows.collect::<String>())
    );
}

#[cfg(unix)]
#[test]
fn an_array_that_goes_down_a_pipe_has_the_number_that_was_kept() {
    let (folder, sim) = (game(), "sim -n 500 --seed 1 -f a.dice --samples");
    folder.run(&format!("{sim} a.npy")).ok();
    let script = format!("ln -s /dev/fd/3 b.npy && \"$DICE\" {sim} b.npy 3>&1 >/dev/null");
    assert!(folder.shell(&script).output().unwrap().stdout == folder.read("a.npy"));
}

#[test]
fn a_text_stays_text() {
    let folder = game();
    let sim = |rest: &str| folder.run(&format!("sim -n 200 --seed 1 -f awkward.dice {rest}"));
    let csv = sim("--format csv --samples a.csv --plot a.svg").ok();
    let samples = text_of(&folder, "a.csv");
    for cell in ["'=1+1", "\"a,\"\"b\"\"\"", "<b>&", "␛[2J", "é🎲"] {
        assert!(csv.contains(&format!(",{cell},")), "{cell} in {csv}");
        assert!(samples.lines().any(|line| line == cell), "{cell}");
    }
    // A blank line would be skipped by most readers.
    assert_eq!(samples.lines().filter(|line| !line.is_empty()).count(), 201);
    let svg = text_of(&folder, "a.svg");
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains('\u{1b}'));

    let ran = sim("--format json --samples a.npy");
    assert!(!ran.out.contains('\u{1b}'));
    let npy = folder.read("a.npy");
    let (header, rows) = split_npy(&npy);
    assert!(header.contains("'descr': '<U5'"), "{header}");
    for pair in ran.json()[0]["outputs"][0]["counts"].as_array().unwrap() {
        assert_eq!(pair[1], rows.chunks(20).filter(|row| pair[0] == from_utf32(row)).count());
    }
}

#[test]
fn a_plot_names_each_text_in_source_order() {
    let folder = game();
    for (sweep, prefix) in [("3", "\n"), ("20,3", "result: ")] {
        folder
            .run(&format!("sim -n 1000 --seed 1 -f a.dice --set least={sweep} --plot a.svg"))
            .ok();
        let svg = text_of(&folder, "a.svg");
        let places = ["miss", "crit", "hit"].map(|text| svg.find(&format!("{prefix}{text}\n")));
        assert!(places[0].is_some() && places.is_sorted() && svg.contains(" capped"), "{svg}");
    }
}

#[test]
fn a_compiled_game_runs_as_its_source_does() {
    let folder = game();
    folder.run("compile -f a.dice -o a.dicec").ok();
    for command in ["roll --seed 1 -n 9", "sim --seed 1 -n 999 --format json", "disasm"] {
        let [source, compiled] =
            ["a.dice", "a.dicec"].map(|file| folder.run(&format!("{command} -f {file}")).ok());
        assert_eq!(source, compiled);
    }
    folder.run("roll -f a.dicec --set least=21").fails(1, "[never-given]");
}

#[test]
fn a_fault_in_a_trial_is_drawn_at_its_place() {
    for command in ["roll -n 99 --seed 1", "sim --seed 1"] {
        let ran = dice(&format!("{command} table(d6+d6,2..6:\"low\")"));
        assert!(ran.status == Some(1) && ran.err.contains("[no-match]"), "{ran:?}");
        assert!(ran.err.contains(":1:1") && ran.err.contains("else"), "{ran:?}");
    }
}
