use crate::*;

#[test]
fn roll_is_the_default_command() {
    assert_eq!(dice("--faces 5,1,4,6 4d6kh3 + 2").ok(), "4d6kh3 + 2: [5, 1d, 4, 6]+2 = 17\n");
    assert_eq!(dice("-2dF - 1 --faces -1,0").ok(), "-2dF - 1: -[-1, 0]-1 = 0\n");
    assert_eq!(dice("--seed 7 roll -n 2 -- d20").ok(), dice("roll d20 -n 2 --seed 7").ok());
}

#[test]
fn a_word_like_a_command_gets_a_tip() {
    let cases = [
        ("simulate 3d6", 1, "`dice sim`"),
        ("odd 3d6", 1, "`dice odds`"),
        ("--seed 1 Rol d6", 1, "`dice roll`"),
        ("chekc a.md", 1, "`dice check`"),
        ("disam 3d6", 1, "`dice disasm`"),
        ("ods --exact 3d6", 2, "`dice odds`"),
    ];
    for (args, status, tip) in cases {
        let ran = dice(args);
        assert_eq!(ran.err.lines().count(), 1, "{ran:?}");
        ran.fails(status, tip);
    }
    dice("sum 3d6").fails(1, "needs its arguments in brackets");
    dice("simple attack: 3d6+").fails(1, "no right operand");
    assert!(dice("simple attack: 3d6").ok().starts_with("simple attack: ["));
}

#[test]
fn json() {
    insta::assert_snapshot!(
        dice("roll --format json --faces 4,6,6,2,3,1 2d6!~[fire];~let~@a=d6/2;~big:~@a>1;~1#d4")
            .ok()
    );
    let first = &dice("--format json 10d20").json()[0];
    assert!(first["seed"].as_u64().unwrap() < 1 << 53);
    assert_eq!(&dice(&format!("--format json 10d20 --seed {}", first["seed"])).json()[0], first);
}

#[test]
fn d7_format() {
    insta::assert_snapshot!(
        dice("--dialect d7 --format d7 --faces 6,1,2,6,1,2 2d6rr1mi3kh1!/^4").ok()
    );
    dice("--dialect d7 --format d7 d6+d6").fails(1, "cannot express");
}

#[test]
fn options_reach_the_compiler() {
    assert!(dice("--order reroll,explode --faces 1,6,1 d6r!").ok().ends_with("= 7\n"));
    assert!(dice("--dialect d7 --max-reroll 2 --faces 1,1,1 d6rr1").ok().ends_with("= 1\n"));
    assert_eq!(dice("--set str=-3 --only b --faces 2,9 a:d4;b:d20+@str").ok(), "b: [9]+-3 = 6\n");
    dice("--max-steps 5 3d6").fails(1, "work limit of 5");
}

#[test]
fn statuses() {
    dice("2d6+").fails(1, "missing-operand");
    dice("--faces 1,1 d6/(d2-1)").fails(1, "division by zero");
    for faces in ["1", "1,2,3", "1,7"] {
        dice(&format!("--faces {faces} 2d6")).fails(1, "bad-faces");
    }
    dice("--set ac=1 d20").fails(1, "no such input");
    dice("-f missing.dice").fails(1, "missing.dice");
    for call in [
        "roll",
        "d6 --bogus",
        "d6 -n 0",
        "d6 -n 1.5",
        "d6 --format csv",
        "@a --set a=1..3",
        "@a --set a",
        "d6 --faces x",
        "sim d6 --shard 1/2",
    ] {
        dice(call).fails(2, "error");
    }
    let warned = dice("--faces 1,2,3 3d6>=10");
    assert!(warned.err.contains("counts-dice") && warned.ok().ends_with("= 0\n"));
}

#[test]
fn a_trace_keeps_out_of_json() {
    assert!(dice("--trace --faces 3 d6+1").ok().contains("3 + 1 = 4"));
    let traced = dice("--trace --format json --faces 3 d6+1");
    assert!(traced.err.contains("3 + 1 = 4") && traced.json().len() == 1);
}

#[test]
fn a_description_cannot_command_the_terminal() {
    let commanding = ['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}', '\r'];
    let description = String::from_iter(commanding);
    let commands = ["roll", "roll --trace", "sim -n 9", "sim -n 9 --format csv", "odds", "disasm"];
    for command in commands.into_iter().chain(["roll --format json", "odds --format json"]) {
        let ran = dice(&format!("{command} d6min1[\u{1b}]+d2[{description}]"));
        assert!(!(ran.err.clone() + &ran.ok()).contains(commanding), "{command}");
    }
    let roll = dice(&format!("roll --format json d2[{description}.]")).json().remove(0);
    assert_eq!(roll["outputs"][0]["terms"][0]["description"], description + ".");
}

#[test]
fn a_text_cannot_command_the_terminal() {
    let (folder, text) = (Folder::new(), "\u{1b}]0;\u{9b}\u{7f}\u{202e}");
    folder.write("a.dice", format!("var @t = \"\"; @t := \"{text}\"; @t; \"{text}\""));
    for options in ["--format text", "--trace", "--trace --format json"] {
        for colour in ["0", "1"] {
            let mut command = folder.command(&format!("roll -f a.dice {options}"));
            let ran = command.env("CLICOLOR_FORCE", colour).output().unwrap();
            let printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
            assert!(ran.status.success() && printed.contains("␛]0;"), "{printed}");
            assert!(
                !printed.contains("\u{1b}]") && !printed.contains(['\u{9b}', '\u{7f}', '\u{202e}'])
            );
        }
    }
    assert_eq!(folder.run("roll -f a.dice --format json").json()[0]["outputs"][0]["total"], text);
}

#[test]
fn a_capped_loop_is_mentioned() {
    let folder = Folder::new();
    folder.write("a.dice", "var @n = 0; while @n < @goal do @n += 1 end; @n");
    assert!(folder.run("-f a.dice --set goal=1001").ok().contains("\n(capped: a `while`"));
    assert_eq!(folder.run("-f a.dice --set goal=1000").ok(), "@n: 0 → 1000\n@n: 1000 = 1000\n");
}

#[test]
fn a_title_cannot_be_a_formula_in_a_spreadsheet() {
    let folder = Folder::new();
    let table = folder.run("sim -n 1 --samples a.csv --format csv -- -d1[\",=1\n=2];+1;1").ok();
    assert!(table.contains("\n\"'-d1[\"\",=1 =2]\",-1,") && table.contains("\n'+1,1,"), "{table}");
    assert_eq!(folder.read("a.csv"), b"\"'-d1[\"\",=1 =2]\",'+1,1\n-1,1,1\n");
}

#[test]
fn colour_can_be_forced_on_all_but_data() {
    let folder = Folder::new();
    folder.write("a.dice", "d6+");
    let has_colour = |args: &str, forbidden: &str| {
        let mut command = folder.command(args);
        let ran = command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", forbidden).output().unwrap();
        [ran.stdout, ran.stderr].concat().windows(2).any(|pair| pair == b"\x1b[")
    };
    let coloured = [
        "d6",
        "d6+",
        "sim -n 9 d6",
        "odds d6",
        "check a.dice",
        "fmt a.dice",
        "-f gone.dice",
        "merge a.dice",
        "d6 --set a=1..2",
        "d6 --bogus",
        "odd d6",
        "--help",
    ];
    for args in coloured {
        assert!(has_colour(args, "") && !has_colour(args, "1"), "{args}");
    }
    for args in ["d6 --format json", "sim d6 --format csv", "check --format json a.dice"] {
        assert!(!has_colour(args, ""), "{args}");
    }
}

#[test]
fn totals_are_those_of_the_full_rolls_with_tabs_between_outputs() {
    let rolls = "roll -n 20 --seed 7 let~@a=4d6kh3;@a;@a/4;@a>12";
    let line = |roll: &Json| {
        let total = |index: usize| roll["outputs"][index]["total"].clone();
        format!("{}\t{}\t{}\n", total(0), total(1).as_f64().unwrap(), total(2))
    };
    let expected: String =
        dice(&format!("{rolls} --format json")).json().iter().map(line).collect();
    assert_eq!(dice(&format!("{rolls} --totals")).ok(), expected);

    assert_eq!(dice("--totals --faces 1,2 2#d2;\"a\tb\"").ok(), "[1, 2]\ta␉b\n");
    dice("--totals --faces 1,2 d2").fails(1, "too many faces");
    dice("--totals --trace d2").fails(2, "cannot be used with");
    dice("--totals --format d7 d2").fails(2, "--totals prints text");
}
