use serde_json::json;

use crate::*;

fn attack() -> Folder {
    let folder = Folder::new();
    folder.write("a.dice", ATTACK);
    folder
}

#[test]
fn text() {
    let calls = [
        "-n 1e5 2d4",
        "-n 1_000 -f a.dice --only hit",
        "-n 1e6 3d20!",
        "-n 1 d6/4",
        "-n 1e4 -f a.dice --set ac=10,20",
    ];
    insta::assert_snapshot!(
        calls.map(|call| attack().run(&format!("sim --seed 1 {call}")).ok()).join("\n")
    );
}

#[test]
fn json_and_csv() {
    let [json, csv] = ["json", "csv"].map(|format| {
        dice(&format!("sim -n 100 --seed 1 --format {format} --set count=1..2 -d2*@count;hit:d2>1"))
            .ok()
    });
    insta::assert_snapshot!(json + &csv);
}

#[test]
fn sweeps_give_every_combination() {
    let reports = dice("sim -n 5 --format json --set a=1..2 --set b=10,30,20 @a+@b").json();
    assert_eq!(
        reports
            .iter()
            .map(|report| report["outputs"][0]["mean"].as_f64().unwrap())
            .collect::<Vec<_>>(),
        [11.0, 31.0, 21.0, 12.0, 32.0, 22.0]
    );
    dice("sim --set a=0..1 1/@a").fails(1, "with a=0");
    dice("sim --set a=2..1 @a").fails(2, "1..2");
}

#[test]
fn samples() {
    let folder = Folder::new();
    for (file, threads) in [("a.csv", 1), ("b.csv", 3), ("a.npy", 2)] {
        folder
            .run(&format!(
                "sim -n 40000 --seed 1 --threads {threads} --samples {file} n:d6;half:d6/2;d2==1"
            ))
            .ok();
    }
    let (csv, npy) = (String::from_utf8(folder.read("a.csv")).unwrap(), folder.read("a.npy"));
    assert_eq!(csv.as_bytes(), folder.read("b.csv"));
    let (header, rows) = npy.split_at(npy.len() - 40_000 * 17);
    assert!(header.len() % 64 == 0 && String::from_utf8_lossy(header).contains(" 40000,)"));
    let rows = rows.chunks(17).map(|row| {
        let (n, half) = (
            i64::from_le_bytes(row[..8].try_into().unwrap()),
            f64::from_le_bytes(row[8..16].try_into().unwrap()),
        );
        format!("{n},{half},{}\n", row[16])
    });
    assert_eq!(csv, format!("n,half,d2==1\n{}", rows.collect::<String>()));
}

#[test]
fn a_failed_run_leaves_the_old_samples() {
    let folder = Folder::new();
    folder
        .write("a.csv", "old")
        .run("sim --samples a.csv 1/(d99999-1)")
        .fails(1, "division by zero");
    assert_eq!((folder.read("a.csv"), folder.names()), (b"old".into(), vec!["a.csv".into()]));
}

#[test]
fn shards_merge_to_the_unsplit_run() {
    for source in ["-f a.dice --set ac=14..15", "d6/7*d20"] {
        let (folder, sim) = (attack(), format!("sim -n 100001 --seed 5 {source}"));
        for index in 1..=3 {
            folder.write(
                &format!("{index}.json"),
                folder.run(&format!("{sim} --format json --shard {index}/3")).ok(),
            );
        }
        for format in ["json", "csv", "text"] {
            let merged = folder.run(&format!("merge --format {format} 3.json 1.json 2.json")).ok();
            assert_eq!(merged, folder.run(&format!("{sim} --format {format}")).ok());
        }
    }
}

#[test]
fn merge_refuses_what_does_not_belong() {
    let folder = Folder::new();
    let shard = |rest: &str| folder.run(&format!("sim -n 50000 --format json --shard {rest}")).ok();
    let second = shard("2/2 --seed 1 d6");
    folder.write("1.json", shard("1/2 --seed 1 d6")).run("merge 1.json").fails(1, "2/2 is missing");
    let cases = [
        (shard("1/2 --seed 1 d6"), "repeated"),
        (shard("2/2 --seed 2 d6"), "another seed"),
        (shard("2/2 --seed 1 d8"), "another program"),
        (second.replace(env!("CARGO_PKG_VERSION"), "9.9.9"), "another release"),
        (second.replace("\"partial\":false", "\"partial\":true"), "is partial"),
        (second.replace("\"format\":1", "\"format\":3"), "newer format"),
        (second.replace("[[1,", "[[1,1"), "damaged"),
        (second[..80].into(), "truncated"),
        (String::new(), "empty"),
        ("[1]".into(), "not a report"),
    ];
    for (report, cause) in cases {
        folder.write("2.json", report).run("merge 1.json 2.json").fails(1, cause);
    }
}

#[test]
fn merge_refuses_counts_that_no_run_could_give() {
    let folder = Folder::new();
    let report = &folder.run("sim -n 1000 --seed 1 --format json d6>3;d6==6;d4/4").json()[0];
    let merge = |report: &Json| folder.write("a.json", report.to_string()).run("merge a.json");
    merge(report).ok();
    let changes = [
        ("/outputs/1/counts/1/0", json!(7), "output 2, a value is not of its type"),
        ("/outputs/1/counts/0/0", json!(-1), "not of its type"),
        ("/outputs/0/counts/0/0", json!(0.5), "not of its type"),
        ("/outputs/2/type", json!("integer"), "not of its type"),
        ("/outputs/0/counts/1/0", json!(7), "do not give the mean"),
        ("/outputs/0/counts/1/0", json!(0), "do not give the mean"),
        ("/outputs/2/mean", json!(0.7), "do not give the mean"),
        ("/outputs/2/variance", json!(-1), "do not give the mean"),
        ("/outputs/0/counts", json!([[0, 1000], [9, 0]]), "do not agree with the trials"),
        ("/outputs", json!([]), "damaged"),
    ];
    for (place, value, cause) in changes {
        let mut damaged = report.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let ran = merge(&damaged);
        assert!(ran.err.starts_with("[bad-file]"), "{place}: {ran:?}");
        ran.fails(1, cause);
    }
}

#[test]
fn merge_checks_bins_against_their_sums() {
    // The trials 1, 2, 5 and 6.
    let report = json!({
        "inputs": {}, "seed": 1, "trials": 4, "partial": false, "format": 1, "release": "0.1.0",
        "program": "0",
        "outputs": [{
            "name": null, "title": "d6", "type": "integer", "mean": 3.5, "variance": 4.25, "min": 1,
            "max": 6, "counts": [[0, 2], [4, 2]], "bin_width": 4, "sums": ["14", "66"],
        }],
    });
    let merge =
        |report: &Json| Folder::new().write("a.json", report.to_string()).run("merge a.json");
    assert!(merge(&report).ok().contains("min 1, max 6"));
    for (key, value) in [("max", json!(60)), ("sums", json!(["14", "1"])), ("bin_width", json!(1))]
    {
        let mut damaged = report.clone();
        damaged["outputs"][0][key] = value;
        merge(&damaged).fails(1, "the bins do not agree");
    }
}

#[test]
fn merge_opens_reports_of_extreme_values() {
    let folder = Folder::new();
    for source in
        ["10^15+d6/7", "-(2^62)-d1000/3", "9223372036854775801+d6", "d6/1000", "0", "10^13*d9/7"]
    {
        let report = folder.run(&format!("sim -n 1000 --format json --seed 1 -- {source}")).ok();
        folder.write("a.json", report).run("merge a.json").ok();
    }
}

#[test]
fn a_format_1_report_always_opens() {
    let stored = include_str!("../fixtures/report-1.json");
    let folder = Folder::new();
    let merged = folder.write("stored.json", stored).run("merge --format json stored.json").json();
    assert_eq!(merged[0]["trials"], 20_000);
    assert_eq!(merged[0]["outputs"][1]["counts"].as_array().unwrap().len(), 4);
}
