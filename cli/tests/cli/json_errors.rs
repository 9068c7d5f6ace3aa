//! With `--format json`, every line on standard error is an object of `dice check`.

use serde_json::json;

use crate::*;

fn diagnostics(ran: &Ran) -> Vec<Json> {
    ran.err.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[test]
fn every_command_gives_the_objects_of_check() {
    let folder = Folder::new();
    folder.write("a.dice", "d20\n4d6 kh3 + @str");
    let checked = folder.run("check --format json a.dice").json();
    assert_eq!((&checked[0]["line"], &checked[0]["column"]), (&json!(2), &json!(5)));
    for command in ["roll", "sim", "odds", "disasm", "compile -o a.dicec"] {
        let ran = folder.run(&format!("{command} -f a.dice --format json"));
        assert_eq!((ran.status, diagnostics(&ran), &*ran.out), (Some(1), checked.clone(), ""));
    }
    for command in ["fmt a.dice", "translate -f a.dice"] {
        let found = diagnostics(&folder.run(&format!("{command} --format=json")));
        assert_eq!(found[0]["fixes"], checked[0]["fixes"], "{command}");
    }
}

#[test]
fn every_kind_of_failure_is_an_object() {
    let failures = [
        ("roll --faces 1 6/(d2-1)", 1, "division-by-zero"),
        ("sim 6/(d2-1)", 1, "division-by-zero"),
        ("roll --faces 1,2 d2", 1, "bad-faces"),
        ("odds d4294967295", 1, "too-costly"),
        ("roll -f missing.dice", 1, "bad-file"),
        ("merge missing.json", 1, "bad-file"),
        ("odds d6 --plot missing/a.svg", 1, "bad-file"),
        ("simulate d6", 1, "bad-setting"),
        ("roll --set a=1..3 @a", 2, "bad-setting"),
        ("roll --seed many d6", 2, "bad-setting"),
    ];
    for (call, status, code) in failures {
        let ran = dice(&format!("{call} --format json"));
        let found = diagnostics(&ran);
        assert_eq!((ran.status, found.len()), (Some(status), 1), "{ran:?}");
        assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!(code), &json!("error")));
    }
}

#[test]
fn a_fault_has_its_place_and_its_setting() {
    let fault = &diagnostics(&dice("sim --format json --set a=2,0 1;~d6~/~@a"))[0];
    assert_eq!((&fault["file"], &fault["column"]), (&json!("roll"), &json!(4)));
    assert!(fault["hint"].as_str().unwrap().ends_with("(with a=0)"), "{fault}");
}

#[test]
fn warnings_are_objects_and_notes_are_left_out() {
    let ran = dice("compile -o a.dicec --max-steps 99 --format json 3d6>=10");
    let found = diagnostics(&ran);
    assert_eq!((found.len(), &found[0]["severity"], ran.status), (1, &json!("warning"), Some(0)));
    // After `--` the words are notation.
    dice("roll -- --format json").fails(1, "Error:");
}
