//! `dice repl` on a pipe, as a bot or a script uses it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::*;

fn feed(folder: &Folder, args: &str, lines: impl AsRef<[u8]>) -> Ran {
    let lines = File::open(folder.write("lines", lines).path("lines")).unwrap();
    folder.command(&format!("repl {args}")).stdin(lines).output().unwrap().into()
}

/// The reply to each line.
fn replies(folder: &Folder, flags: &str, lines: &[&str]) -> Vec<Json> {
    let ran = feed(folder, format!("--format json {flags}").trim(), lines.join("\n") + "\n");
    assert_eq!((ran.status, &*ran.err, ran.json().len()), (Some(0), "", lines.len()));
    ran.json()
}

/// The first total of a reply, or the code of its first error, or null for a definition.
fn gist(reply: &Json) -> Json {
    if reply["errors"].is_null() {
        reply["outputs"][0]["total"].clone()
    } else {
        reply["errors"][0]["code"].clone()
    }
}

#[track_caller]
fn assert_gists(folder: &Folder, flags: &str, lines: &[(&str, Json)]) {
    let replies = replies(folder, flags, &lines.iter().map(|line| line.0).collect::<Vec<_>>());
    for ((line, expected), reply) in lines.iter().zip(&replies) {
        assert_eq!(&gist(reply), expected, "{line}\n{reply}");
    }
}

#[test]
fn each_reply_is_the_json_of_its_command() {
    let lines = ["4d6kh3+2", "def @a = d6", "odds --exact 2d2", "sim -n 100 d6", "roll d20"];
    let command = |call: &str| dice(&format!("{call} --format json")).json().remove(0);
    let expected = [
        command("roll --seed 7 4d6kh3+2"),
        json!({}),
        command("odds --exact 2d2"),
        command("sim --seed 8 -n 100 d6"),
        command("roll --seed 9 d20"),
    ];
    assert_eq!(replies(&Folder::new(), "--seed 7", &lines), expected);
}

#[test]
fn definitions_last_and_can_be_replaced() {
    assert_gists(
        &Folder::new(),
        "",
        &[
            ("input @str = 3", Json::Null),
            ("def @hit(@bonus) = d1 + @str + @bonus # a comment", Json::Null),
            ("-@hit(10)", json!(-14)),
            ("input @str = 5; @hit(0)", json!(6)),
            ("input @bonus = 100", Json::Null),
            ("def @twice = 2 * @bonus", Json::Null),
            // The parameter has to be pasted above the input of the same name, whichever is used first.
            ("@twice + @hit(0)", json!(206)),
            ("x: @bonus; y: @hit(0)", json!(100)),
            // A definition with an error leaves the old one.
            ("def @hit(@bonus) = 2d0", json!("bad-die")),
            ("def @hit = @hit(1)", json!("unknown-name")),
            ("def @str = @hit(1)", json!("unknown-name")),
            ("@hit(1)", json!(7)),
            // A name can come to depend on one that is newer.
            ("def @late = 20", Json::Null),
            ("def @str = @late", Json::Null),
            ("@hit(0)", json!(21)),
            ("let @x = 2; @x", json!(2)),
            ("@x", json!("unknown-name")),
            ("let @x = 2", json!("nothing-to-roll")),
            // A `let` may take an old name, but cannot change what an old `def` means.
            ("let @late = 1; @late", json!(1)),
            ("let @late = 1; @late + @str", json!("redefined")),
        ],
    );
}

#[test]
fn a_setting_lasts_if_it_stands_alone() {
    assert_gists(
        &Folder::new(),
        "",
        &[
            ("def @pool = 3d1>1", Json::Null),
            ("input @n = 2", Json::Null),
            ("dialect roll20; /r @{n}d1>1", json!(2)),
            ("2d1>1", json!(0)),
            ("dialect roll20", Json::Null),
            ("2d1>1", json!(2)),
            ("@{pool}", json!("bad-setting")),
            ("dialect standard; @pool", json!(0)),
            ("dialect standard; order written", Json::Null),
            ("@pool", json!("bad-setting")),
            ("dialect standard", Json::Null),
            ("@pool", json!(0)),
        ],
    );
}

#[test]
fn it_starts_with_a_files_definitions_and_a_sheet() {
    let folder = Folder::new();
    folder.write(
        "a.dice",
        "dialect rollem\r\ninput @ac = 15\r\nlet @roll = 2d1++1\r\ndef @gap = @ac - @roll\r\nd20",
    );
    folder.write("a.json", r#"{"str": 3, "ac": 12, "name": "Mira"}"#);
    assert_gists(
        &folder,
        "-f a.dice --inputs a.json --set dex=2",
        &[
            ("@gap", json!(8)),
            ("1", json!(1)),
            ("2d1++@str + @dex", json!(10)),
            ("@name", json!("wrong-type")),
            ("input @ac = 20", Json::Null),
            ("@gap", json!(16)),
        ],
    );
    feed(folder.write("a.dice", "def @a = 2d0"), "-f a.dice", "1").fails(1, "a.dice:1:");
    feed(&folder, "-f -", "1").fails(2, "standard input is for the lines");
}

#[test]
fn diagnostics_point_into_the_line_that_was_sent() {
    let lines = [
        "def @risky = 6 / (d1 - 1)",
        "def @wrapped = @risky + 3d6>=10",
        "odds é: 4d6 kh3 + @wrapped",
        "1 + @wrapped",
        "def @sure = d1; @sure + 3d6>=10",
        "@sure + 1d20x",
    ];
    let replies = replies(&Folder::new(), "", &lines);
    let place = |one: &Json| json!([one["code"], one["line"], one["column"], one["end_column"]]);
    assert_eq!(replies[0], json!({}));
    assert_eq!(place(&replies[1]["warnings"][0]), json!(["counts-dice", 1, 28, 32]));
    let misplaced = &replies[2]["errors"][0];
    assert_eq!(place(misplaced), json!(["misplaced-modifier", 1, 13, 15]));
    assert_eq!(misplaced["fixes"][0]["edits"][0]["column"], 12);
    // A fault inside a definition is put on the name, and its warning is not given again.
    assert_eq!(place(&replies[3]["errors"][0]), json!(["division-by-zero", 1, 5, 13]));
    assert!(replies[3]["errors"][0]["message"].as_str().unwrap().starts_with("in `@risky`"));
    assert!(replies[3]["warnings"].is_null());
    assert_eq!(
        (gist(&replies[4]), replies[4]["warnings"].as_array().unwrap().len()),
        (json!(1), 1)
    );
    let fixes = replies[5]["errors"][0]["fixes"].as_array().unwrap();
    assert!(fixes.iter().any(
        |fix| fix["edits"][0]["text"] == "dialect foundry; " && fix["edits"][0]["column"] == 1
    ));
}

#[test]
fn no_line_ends_it_or_goes_unanswered() {
    let padded = |len: usize| format!("7 #{}", "a".repeat(len - 3));
    let (longest, too_long, far_too_long) =
        (padded(4 << 20), padded((4 << 20) + 1), padded(9 << 20));
    let lines: [(&[u8], Json); 14] = [
        ("\u{feff}odds".as_bytes(), json!("nothing-to-roll")),
        (longest.as_bytes(), json!(7)),
        (too_long.as_bytes(), json!("limit")),
        (b"1", json!(1)),
        (far_too_long.as_bytes(), json!("limit")),
        (b"", json!("nothing-to-roll")),
        (b"quit", json!("loose-words")),
        (b"d1 [\xff]", json!("bad-file")),
        (b"\0", json!("stray-character")),
        (b"odds --plot a.svg d6", json!("bad-setting")),
        (b"sim --help", json!("bad-setting")),
        (b"sim -n 0 d6", json!("bad-setting")),
        (b"odds : -nth(2d1, 1)", json!(-1)),
        (b"roll -nth(2d1, 1)", json!(-1)),
    ];
    for ending in ["\n", "\r\n"] {
        let folder = Folder::new();
        let ran = feed(
            &folder,
            "--format json",
            lines.clone().map(|line| line.0).join(ending.as_bytes()),
        );
        assert_eq!(
            ran.json().iter().map(gist).collect::<Vec<_>>(),
            lines.clone().map(|line| line.1)
        );
        assert_eq!((ran.status, &*ran.err, folder.names().len()), (Some(0), "", 1));
    }
}

#[test]
fn an_endless_simulation_is_cut_short() {
    let replies = replies(&Folder::new(), "", &["sim -n 9e15 1000000d6", "1"]);
    assert_eq!((&replies[0]["partial"], gist(&replies[1])), (&json!(true), json!(1)));
}

#[test]
fn definitions_have_a_limit() {
    let many: String = (1..10_000).map(|number| format!("input @a{number} = 1;")).collect();
    assert_gists(
        &Folder::new(),
        "",
        &[
            (&many, Json::Null),
            ("def @last = 2", Json::Null),
            ("def @more = 3", json!("limit")),
            ("def @last = 4", Json::Null),
            ("@last + @a9999", json!(5)),
        ],
    );
}

/// It also shows that each reply is flushed, since the next line waits for it.
#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat() {
    let folder = Folder::new();
    let mut child = folder.command("repl --format json").stdin(Stdio::piped()).spawn().unwrap();
    let (mut lines, mut replies) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut kilobytes_after = |numbers: std::ops::Range<u32>| -> u32 {
        for n in numbers {
            let kinds = [
                format!("def @a = d6 + {n}"),
                format!("@a [{n}]"),
                format!("@b{n}"),
                format!("odds d4 + {n}"),
            ];
            lines.write_all(format!("{}\n", kinds[n as usize % kinds.len()]).as_bytes()).unwrap();
            assert!(replies.next().unwrap().unwrap().starts_with('{'));
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let (early, late) = (kilobytes_after(0..1000), kilobytes_after(1000..13_000));
    assert!(late < early + 128, "{early} kB, and then {late} kB");
    drop(lines);
    assert!(child.wait().unwrap().success());
}

#[test]
fn as_text_it_prints_what_the_commands_print() {
    let ran =
        feed(&Folder::new(), "--seed 7", "4d6kh3+2\n\n4d6 kh3\nodds --view at-most d4\nquit\nd6\n");
    assert!(ran.err.contains("[misplaced-modifier]") && ran.err.contains("roll:1:5"));
    assert_eq!(ran.ok(), dice("--seed 7 4d6kh3+2").ok() + &dice("odds --view at-most d4").ok());
}

#[test]
fn a_flag_after_the_notation_is_explained() {
    for reply in
        replies(&Folder::new(), "", &["odds d6 --exact", "sim d6 -n 10", "odds d6 --all-rows"])
    {
        assert!(
            reply["errors"][0]["hint"].as_str().unwrap().starts_with("a flag goes before"),
            "{reply}"
        );
    }
}
