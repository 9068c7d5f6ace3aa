use crate::*;

#[test]
fn every_format() {
    let calls = [
        "2d3",
        "--exact 2d3",
        "--format json d2/4;hit:d4~>~1",
        "--exact --format json 2d2",
        "--format csv --set n=1,2 (@n)d2",
        "--exact --format csv d2",
        "--set n=1..3 (@n)d6",
        "d2!",
    ];
    insta::assert_snapshot!(calls.map(|call| dice(&format!("odds {call}")).ok()).join("\n"));
}

#[test]
fn games_in_every_format() {
    let game = "input @sides = 3\nlet @a = d(@sides)\nwhile @a == 1 do end\ngiven @a < 4\n\
                mood: table(@a, 1: \"=stuck\", else: \"free\")";
    let folder = Folder::new();
    folder.write("a.dice", game);
    let calls = ["", "--format json", "--format csv --set sides=4", "--set sides=2,4"];
    let run = |call| folder.run(format!("odds -f a.dice {call}").trim()).ok();
    insta::assert_snapshot!(calls.map(run).join("\n"));

    folder.run("odds -f a.dice --plot a.svg").ok();
    assert!(
        String::from_utf8(folder.read("a.svg")).unwrap().contains("33.33% of trials are capped")
    );
    folder.run("odds -f a.dice --exact").fails(1, "can go on until its cap");
}

#[test]
fn refusals() {
    dice("odds given~d6~>~6;1").fails(1, "no trial meets the conditions");
    dice("odds 6/(1d4-1)").fails(1, "a chance of 0.25");
    dice("odds --exact d6!").fails(1, "endless tail");
    dice("odds d4294967295").fails(1, "dice sim");
}
