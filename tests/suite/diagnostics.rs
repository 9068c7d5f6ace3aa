//! Every error and warning as a person sees it, and what its fixes do.

use std::collections::BTreeSet;

use dicevm::{Diagnostic, Options};
use dicevm_compiler::Code;

use crate::common::*;

pub const ERRORS: &[&str] = &[
    "",
    "let @a = 1",
    "2d6 $ 3",
    "d6 — 1",
    "1,5",
    "@",
    "1.2.3",
    "1e3",
    "99999999999999999999",
    "(2d6+3",
    "{2d6, d8",
    "floor(d6\nd8",
    "2d6 [fire",
    "2d6 /* fire",
    "2d6+3)",
    "(2d6}",
    "2d6]",
    "2d6+",
    "*2d6",
    "2d6*/3",
    "()",
    "{}",
    "{2d6,,d8}",
    "hit:",
    "1 + if d6 > 1 then 1 else 0",
    "2d6 3",
    "2 d6",
    "2d 6",
    "{2d6 d8}",
    "2d%5",
    "4d6sd1",
    "input @n = 2; @n d6",
    "input @n = 2; 4d6kh@n",
    "if d6 > 3 then 1",
    "if d6 > 3 than 1 else 0",
    "let a = 1",
    "input @a = d6",
    "d{1,2.5}",
    "d20 to hit",
    "d20+str",
    "b4",
    "lett @a = 1",
    "/r 1d20",
    "[[1d20]]",
    "1d0",
    "1da",
    "4dF.3",
    "4d6q",
    "4d6keep3",
    "4d6mn3",
    "4d6 kh3",
    "kh3",
    "(2d6)kh1",
    "4d6f<2",
    "{d6, d8}!",
    "{d6, d8}!=3",
    "4dFe",
    "4d6min",
    "4d6d",
    "4d6>",
    "4d6=>3",
    "4d6>3f",
    "d6r=1r=2",
    "1d6!3",
    "3d6>= 10",
    "input @ac = 9; d20>=@ac",
    "input @a = 1; d20!=@a",
    "{d6e6,1}",
    "1 < d6 < 5",
    "flor(d6/2)",
    "frobnicate(d6)",
    "mean(2d6)",
    "average 2d6",
    "len(4d6)",
    "pow(2)",
    "floor d6",
    "def @f(@a) = @a; @f",
    "let @a = 1; @a(2)",
    "d20+@str",
    "let @attack = d20; @atack",
    "def @f(@n) = if @n > 0 then d6 + @f(@n - 1) else 0\n@f(3)",
    "def @ping = @pong\ndef @pong = @ping\n@ping",
    "let @hp = @hp - d6; @hp",
    "@late\nlet @late = d6",
    "let @a = 1; let @a = 2; @a",
    "a: 1\nb: 2\na: 3",
    "dialect rolem; d6",
    "d6; order written",
    "order keep, keep; d6",
    "if 2d6>=7 then 1 else 0",
    "if d6 then 1 else 0",
    "(6#d6) + 1",
    "2#3#d6",
    "sum(2d6+1)",
    "count(4d6, 6)",
    "max(>3, 1)",
    "5-L",
    "4d6-L*10",
    "{3}k1",
    "{(d4)d6}k2",
    "dialect rollem; (1 < 2) * 5",
    "dialect rollem; 4d6r<2",
    "dialect rollem; 4d6k3c5",
    "dialect rollem; 5--2",
    "dialect rollem; d6-d4++1",
    "dialect classic; 2d666",
    "d6/0",
    "1d6/(1d1-1)",
    "9223372036854775807+d6",
    "log(0)",
    "(-3)d6",
    "1.5d6",
    "2000000d6",
    "999d6!>0r>0",
    "# é😀\nd6 + /* \u{1b}[31m */ $",
    "(2d6 + ) * {d4,, 3} + flor(1)\nd6 kh1\nd8",
    "var @hp = 20; @hp -= 8d6 / 2; @hp",
    "var @hp = 2d6; @hp := @hp * 1.5; @hp",
    "var @hit = false; @hit += 1; @hit",
    "var @hit = d20 > 10; @hit := d6; @hit",
    "var @odds = 0.5; @odds := d6 > 3; @odds",
    "var @fate = \"alive\"; @fate := 0; @fate",
    "var @fate = 0; @fate := \"dead\"; @fate",
    "var @rolls = 3#d6; @rolls := 1; @rolls",
    "let @hp = 20; @hp -= d6; @hp",
    "var @n = 3; while @n do @n -= 1 end; @n",
    "for @i in 1..2 do d6 end; 1",
    "for @i in 1..2000000 do end; 1",
    "“hit”",
    "\"hit\" + 1",
    "\"hit\" < \"miss\"",
    "d6 == \"six\"",
    "if \"hit\" then 1 else 0",
    "if d20 > 10 then d8 else \"miss\"",
    "table(d6, 1..3: \"miss\", else: d8)",
    "table(d6, \"miss\": 1, else: 2)",
    "input @n = 3; table(@n, 1: 10, 2: 20)",
    "filter(4d6, 6)",
    "set_size(\"pair\")",
    "sets(5d6, 0)",
    "deal(53, d52)",
    "deal(5, 2d52)",
    "deal(5, d52!)",
    "def @deck = d52; deal(5, @deck)",
    "given d6 > 6; 1",
];

pub const WARNINGS: &[&str] = &[
    "3d6>=10",
    "3d6<=12",
    "1d20+1d4>=15",
    "1d10!>0",
    "d1!",
    "d6r<7",
    "5d3u",
    "2d1aro",
    "d6!>6",
    "d6max5!",
    "4d6min1",
    "2d6kh3",
    "{d6, d8}kh2",
    "3d10k1dh1",
    "4d6d4",
    "4d6min5max2",
    "2d6!k1",
    "8d4kh4!",
    "5d10rr1!",
    "2d4ro<3mi2",
    "1d20>1d20",
    "10 x 1d6",
    "3d6//2",
    "6 # 4d6d1",
    "4d6--2",
    "(2d6+1d8)++3",
    "d66",
    "d666",
    "2-12",
    "let @a = d6; 1",
    "def @a = d6; 1",
    "input @a = 1; 1",
    "2d6 // slashing\n+ 3",
    "dialect rollem; 4d6 k3",
    "var @hp = 20; @hp",
    "let @roll = d6; var @n = 0; while @roll < 6 do @n += 1 end; @n",
    "var @hp = 9; var @n = 0; def @alive = @hp > 0; while @alive do @n += 1 end; @hp := 0; @n",
    "table(2d6, <= 9: 1, 7..9: 2, else: 3)",
    "table(2d6, 1: 0, 2..12: 1)",
    "table(d6, 1..3: 1, 4..6: 2, else: 3)",
    "input @n = 1; table(@n, 1..2: 1, 3..4: 2, 1..4: 3, else: 4)",
    "table(d100, 1..30: 1, 32..60: 2, 61..95: 3)",
    "let @r = if d6 > 3 then \"hit\" else \"miss\"; table(@r, \"hit\": 1, \"mis\": 0)",
    "var @fate = \"dying\"; if d20 > 9 do @fate := \"stable\" end; @fate == \"Stable\"",
    "map(2d8, @face => table(@face, 1..7: 1, 9: 2))",
    "set_size({3d6, 2d8})",
    "let @red = 3d6; let @all = {@red, d8}; straight(@all)",
];

const QUIET: &[&str] = &[
    "4d6kh3",
    "5d10>=8",
    "2d6!>4",
    "4d6!d1",
    "1d20+-5",
    "1d20 - -1",
    "5--2",
    "5d6>=8!!",
    "3d3u",
    "3x(d6+5)",
    "5d4 x 10",
    "d20 // to hit",
    "d6 # 2 hands",
    "2d6; -1",
    "input @k = 3; 2d6kh(@k)",
    "input @n = 1; (@n)d6kh3>=(@n)",
    "order written; 8d4kh4!",
    "dialect d7; 5d10rr1mi2kh3!",
    "dialect rollem; 4d6--2 fire damage",
    "dialect classic; d66",
    "let @_a = d6; 1",
    "4d6!kh5",
    "2d6i<0",
    "d6!p=6cf=0",
    "B4!",
    "2s8",
    "4dF>=1f<0",
    "var @n = 1; for @i in 1..3 do @n := (@n)d6kh2>=(@i) end; @n + 1",
    "var @n = 0; while d6 > 1 do @n += 1 end; @n",
    "var @n = 0; def @more = @n < 3; while @more do if d2 == 1 do @n += 1 end end; @n",
    "def @f(@hp) = do var @left = @hp; while @left > 0 do @left -= d6 end; @left end; @f(9)",
    "var @n = 1; for @i in 1..3 do @n := table(@n, 1: 2, 2: 3, 3: 1) end; @n",
    "let @r = d6; if @r > 3 then table(@r, 4: 1, 5..6: 2) else 0",
    "let @r = d6; given @r > 3; table(@r, 4: 1, 5..6: 2)",
    "let @r = d2; table(@r + @r, 2: 1, 4: 2)",
    "let @r = d6; table(if @r > 3 then @r else 4, 4..6: 1)",
    "let @level = 2; table(@level, 1: d4, 2: d6, 3: d8)",
    "let @weapon = \"axe\"; table(@weapon, \"axe\": d12, \"bow\": d8); @weapon == \"bow\"",
    "def @band(@r) = table(@r, 1..4: 1, 5..8: 2); @band(d4); @band(d8)",
    "table(d8 / 2, 1..2: 1, 3..4: 2, 1..4: 3, else: 4)",
    "table(d6!, 1..5: 0, 7..12: 1, else: 2)",
    "dialect classic; table(d66, 11..36: 1, 41..66: 2)",
    "set_size({d6, d8, 2d20kh1})",
];

/// All that is said of a source, by the compiler or by its first roll.
fn diagnose(source: &str) -> (Vec<Diagnostic>, String) {
    match dicevm::compile(source)
        .and_then(|program| program.roller(1).total().map(|_| program.clone()))
    {
        Ok(program) => (program.warnings().to_vec(), program.render_warnings("roll", false)),
        Err(error) => (error.diagnostics().to_vec(), error.render("roll", false)),
    }
}

fn reports(sources: &[&str]) -> String {
    sources.iter().map(|source| format!("{}\n", diagnose(source).1)).collect()
}

fn errors_from_outside_the_text() -> Vec<dicevm::Error> {
    let too_many = compile("d6").replay([1, 2]).finish();
    vec![
        compile("2d6").replay([1]).roll().unwrap_err(),
        compile("2d6").replay([1, 7]).roll().unwrap_err(),
        too_many.unwrap_err(),
        compile("repeat(d2-1, d6)").simulation().seed(1).run(100).unwrap_err(),
        dicevm::load(b"4d6").unwrap_err(),
        compile("6/(1d4-1)").odds().run().unwrap_err(),
        compile("d6!").odds().fractions().run().unwrap_err(),
        compile("d4294967295").odds().run().unwrap_err(),
        Options::new().input("dc", 1).compile("input @ac = 1; @ac").unwrap_err(),
        Options::new().only("miss").compile("hit: d20").unwrap_err(),
        Options::new().translate("dialect avrae; 3d6kh1kl1").unwrap_err(),
    ]
}

#[test]
fn errors() {
    assert!(ERRORS.iter().all(|source| diagnose(source).0.iter().any(Diagnostic::is_error)));
    let outside: String = errors_from_outside_the_text()
        .iter()
        .map(|error| error.render("roll", false) + "\n")
        .collect();
    insta::assert_snapshot!(reports(ERRORS) + &outside);
}

#[test]
fn warnings() {
    for source in WARNINGS {
        assert!(!compile(source).warnings().is_empty(), "{source}");
    }
    insta::assert_snapshot!(reports(WARNINGS));
}

#[test]
fn ordinary_rolls_get_no_warning() {
    assert_eq!(reports(QUIET).trim(), "");
}

#[test]
fn every_code_is_shown_here_and_explained_in_the_manual() {
    let flood = "d6min1\n".repeat(1001);
    let sources = ERRORS.iter().chain(WARNINGS).copied().chain([flood.as_str()]);
    let outside =
        errors_from_outside_the_text().into_iter().flat_map(|error| error.diagnostics().to_vec());
    let seen: BTreeSet<_> = sources
        .flat_map(|source| diagnose(source).0)
        .chain(outside)
        .map(|one| one.code())
        .collect();
    let manual = read("docs/diagnostics.md");
    for code in Code::ALL.iter().map(|code| code.name()) {
        assert!(seen.contains(code) && manual.contains(&format!("| `{code}` |")), "{code}");
    }
}

#[test]
fn every_fix_removes_its_diagnostic() {
    let invalid = cases("invalid");
    for source in ERRORS
        .iter()
        .chain(WARNINGS)
        .copied()
        .chain(invalid.iter().map(|case| text(case, "notation")))
    {
        let before = diagnose(source).0;
        for (diagnostic, fix) in
            before.iter().flat_map(|one| one.fixes().map(move |fix| (one, fix)))
        {
            let fixed = fix.apply(source);
            let alike = |all: &[Diagnostic]| {
                all.iter().filter(|other| other.code() == diagnostic.code()).count()
            };
            assert!(alike(&diagnose(&fixed).0) < alike(&before), "{source} became {fixed}");
        }
    }
}

#[test]
fn a_mistake_is_named_for_what_was_meant() {
    let cases = [
        ("mean(2d6)", "its odds give"),
        ("1 + AVG(2d6)", "its odds give"),
        ("def @f = d6 + @f; @f", "no recursion"),
        ("def @g = 1; def @f = @g + @f; @f", "no recursion"),
        ("def @a = @b; def @b = @a; @a", "no recursion"),
    ];
    for (source, advice) in cases {
        let (found, report) = diagnose(source);
        assert!(report.contains(advice) && found[0].fixes().next().is_none(), "{report}");
    }
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let report = diagnose(&format!("{0}${0}1", "1+".repeat(5000))).1;
    assert!(report.contains("roll:1:10001 ") && report.len() < 1000, "{report}");
    let flood = diagnose(&"$\n".repeat(50)).1;
    assert!(flood.matches("Error").count() == 20 && flood.ends_with("… and 30 more\n"));
}
