use crate::*;

fn places(ran: &Ran) -> Vec<String> {
    let place = |found: &Json| {
        format!(
            "{}:{}:{} {}",
            found["file"].as_str().unwrap(),
            found["line"],
            found["column"],
            found["code"].as_str().unwrap()
        )
    };
    ran.json().iter().map(place).collect()
}

#[test]
fn statuses() {
    let folder = Folder::new();
    folder
        .write("good.dice", ATTACK)
        .write("none.dice", "// nothing yet")
        .write("warns.dice", "d6min1")
        .write("bad.dice", "d6+");
    let quiet = folder.run("check --deny-warnings good.dice none.dice");
    assert!(quiet.err.is_empty() && quiet.ok().is_empty());
    assert_eq!(folder.run("check warns.dice").ok(), "");
    folder.run("check --deny-warnings warns.dice").fails(1, "warns.dice:1:3");
    let all = folder.run("check --format json gone.dice bad.dice warns.dice");
    assert_eq!(
        places(&all),
        ["gone.dice:1:1 bad-file", "bad.dice:1:3 missing-operand", "warns.dice:1:3 no-effect"]
    );
    assert_eq!(all.status, Some(1));
}

#[test]
fn json_has_the_fixes() {
    insta::assert_snapshot!(
        Folder::new()
            .write("a.dice", "// é\n/* 😀 */ 4d6 kh3")
            .run("check --format json a.dice")
            .out
    );
}

#[test]
fn markdown_is_checked_in_place() {
    let page = "\u{feff}```dice\n2d6+\n```\n\nÉ 😀 `dice: 4d6 kh3`, `4d6 kh3` and ``dice: d8``.\n\n> - item\n>\n>   ~~~ dice\n>   let @a = d6\n>   @a + $\n>   ~~~\n\n\
                ````md\n```dice\nnot checked\n```\n````\n\n| a |\n|---|\n| `dice: d0` |\n\n> `dice: 2d6 +\n> $`\n";
    for ending in ["\n", "\r\n", "\r"] {
        let ran =
            Folder::new().write("a.md", page.replace('\n', ending)).run("check --format json a.md");
        let expected = [
            "2:4 missing-operand",
            "5:16 misplaced-modifier",
            "11:10 stray-character",
            "22:11 bad-die",
            "25:3 stray-character",
        ];
        assert_eq!(places(&ran), expected.map(|place| format!("a.md:{place}")), "{ending:?}");
    }
}

#[test]
fn fences_and_tables_end_where_commonmark_says() {
    let check =
        |page: &str| places(&Folder::new().write("a.md", page).run("check --format json a.md"));
    for fence in ["```", "~~~~"] {
        for space in ["\t", " \t ", "\t\t\r"] {
            let page = format!("{fence}\tdice\t\nd6\n{fence}{space}\nProse, `dice: d0`.\n");
            assert_eq!(check(&page), ["a.md:4:16 bad-die"], "{page:?}");
            let quoted = format!("> {fence}dice\n> d6\n> {fence}{space}\n> Prose.\n");
            assert_eq!(check(&quoted), [""; 0], "{quoted:?}");
        }
    }
    let table =
        "| a | b |\n|---|---|\n| it`s | `dice: d0` |\n| ` | x |\n| `dice: d6 [a\\|b] $` | |\n";
    assert_eq!(check(table), ["a.md:3:18 bad-die", "a.md:5:20 stray-character"]);
}

#[test]
fn the_margin_has_the_line_of_the_mistake() {
    let folder = Folder::new();
    folder.write("a.dice", "d6\n".repeat(11) + "1/(d1-1) + $");
    for command in ["check", "fmt", "roll -f", "sim -f", "odds -f", "disasm -f"] {
        folder.run(&format!("{command} a.dice")).fails(1, " 12 │ 1/(d1-1) + $\n");
    }
    folder
        .write("a.dice", "d6\r\n".repeat(11) + "1/(d1-1)")
        .run("compile -f a.dice -o a.dicec")
        .ok();
    folder.run("sim -f a.dicec").fails(1, " 12 │ 1/(d1-1)\n");
}

#[test]
fn hints_name_the_flag_or_the_command_that_helps() {
    let folder = Folder::new();
    folder.write("text.dicec", "2d6").write("unknown.dice", "d20+@str");
    let many_outputs = format!("sim -n 1 --samples all.csv {}", "d6;".repeat(1001));
    for (line, hint) in [
        ("d20+@str", "or `input`, or give it with `--set NAME=VALUE`"),
        ("mean(2d6)", "one result; `dice odds 2d6` gives its mean"),
        ("--max-steps 5 3d6", "visited count; `--max-steps` sets the limit"),
        ("odds --exact d6!", "leave out `--exact`, or limit"),
        ("odds 1000d1000000", "`dice sim` estimates the odds"),
        ("--format d7 2d6", "it takes `--dialect d7` and one term"),
        ("-f text.dicec", "`dice compile` makes such files"),
        ("check unknown.dice", "or give it with `--set NAME=VALUE`"),
        ("fmt unknown.dice", "or give it with `--set NAME=VALUE`"),
        (&many_outputs, "choose some with `--only`"),
    ] {
        folder.run(line).fails(1, hint);
    }
}
