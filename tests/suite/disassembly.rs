use crate::common::*;

/// Each source's last line, and then its listing.
fn listings(more: &[&str], list: impl Fn(dicevm::Program) -> String) -> String {
    let attack = read("examples/attack.dice");
    let sources = [
        "1d20+5",
        "4d6kh3",
        "(2*3)d(4+4)-2^3",
        "floor(8d6/2)",
        "(1d4)d6!>=5r",
        "4d6max2.5",
        "{2d6+d8}kh2",
        "2d6!aro",
        "6#4d6d1",
        &attack,
    ];
    let listing =
        |source: &&str| format!("{}\n{}\n", source.lines().last().unwrap(), list(compile(source)));
    sources.iter().chain(more).map(listing).collect()
}

#[test]
fn emitted_code() {
    insta::assert_snapshot!(listings(&[], |program| program.disassemble()));
}

#[test]
fn typed_ir() {
    let more =
        ["dialect d7; 4d6!rr1kh3/2", "dialect rollem; 3d6++1>>4", "4d6-L", "d6 > 2 or d4 == 1"];
    insta::assert_snapshot!(listings(&more, |program| program.disassemble_ir().unwrap()));
}

#[test]
fn games() {
    let sources = [
        "var @hp = 9; var @n = 0; while @hp > 0 do @n += 1; if d20 > 10 do @hp -= d6 end end; @n",
        "var @x = 0.0; for @i in 1..d4 do if @i == 1 do @x += 1 else if d2 == 1 do @x := 0 end end; @x",
        "let @r = 2d6; given @r > 2; table(@r, <= 6: \"miss\", 7..9: \"partial\", 10..12: \"hit\")",
        "let @p = 3d6; sets(without(pool(@p, 1), filter(deal(2, d{1..6:100}), > d4)), 2)",
        "map(2d{1..3, 0:2}, @x => @x + d4)",
    ];
    let listing = |source: &&str| {
        let program = compile(source);
        let code = program.disassemble();
        let (code, _engine) = code.split_once("; sim:").unwrap();
        format!("{source}\n{}\n{code}\n", program.disassemble_ir().unwrap())
    };
    insta::assert_snapshot!(sources.iter().map(listing).collect::<String>());
}

#[test]
fn batch_plans() {
    let more = [
        "4d6r1",
        "6d10>=8f1",
        "5d10!!kh3",
        "dialect d7; 4d6!rr1kh3",
        "4dFu",
        "nth(5d20dl1, d3)",
        "d20/(d6-1) > 2",
        "sum(repeat(d4-1, d6))",
        "floor(8d6*1.5) + d4",
        "d6 + 3d6!u",
    ];
    insta::assert_snapshot!(listings(&more, |program| program.disassemble_plan()));
}

#[test]
fn traces() {
    let cases: [(&str, &[i64]); 4] = [
        ("4d6r<2kh3+2", &[5, 1, 4, 6, 2]),
        ("2x(d6e+1)", &[6, 2, 3]),
        ("let @a = d20; if @a > 10 and d4 == 4 then 2d6/4 else 0", &[15, 4, 1, 2]),
        ("{2d2aro+d8}kh2", &[1, 1, 1, 2, 7]),
    ];
    let mut text = String::new();
    for (source, faces) in cases {
        let roll =
            compile(source).replay(faces).trace(|line| text += &format!("{line}\n")).unwrap();
        text += &format!("{roll}\n\n");
    }
    insta::assert_snapshot!(text);
}
