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
