//! What people mistype in blocks, assignments, texts and tables: each gets one error, and its first
//! fix gives a program that compiles.

use dicevm::Diagnostic;

use crate::common::{compile, explained};

/// `var @x = 1` comes before each of these, and `@x` after.
const ACTIONS: &[&str] = &[
    // A missing or stray `end`.
    "while @x < 9 do\n  @x += 1\nlet @y = 2\nsum: @x + @y",
    "while @x < 9 do\n  if d6 > 3 do\n    @x += 1\n  @x += 1\nend",
    "while @x < 9 do\n  if d6 > 3 do @x += 1\n  @x += 1\nend",
    "if d6 > 3 do\n  for @i in 1..3 do\n    @x += 1\nelse\n  @x := 0\nend",
    "if d6 > 3 do\n  if d6 > 3 do\n    @x += 1\nelse\n  @x := 0\nend",
    "if d6 > 3 do\n  @x += 1\nelse\n  if d6 > 3 do\n    @x := 0\nend",
    "while @x < 9 do\n@x += 1\n@x += 2",
    "while @x < 9 do @x += 1; @x",
    "for @i in 1..3 do\n  @x += 1 // one more\nfor @i in 1..3 do\n  @x += 1\nend",
    "def @f = do\n  let @r = d6\n  @r * @r\n@x += @f",
    "@x += max(0, do let @r = d6; @r * @r)",
    "while @x < 9 do\n  @x += 1\nend\nend",
    "while @x < 9 do @x += 1 end end",
    "if d6 > 3 do\n  @x += 1\nend\nelse\n  @x += 2\nend",
    "while @x < 9 do\n  @x += 1\nelse\n  @x += 2\nend",
    // A missing `do`, and other languages' keywords.
    "while @x < 9\n  @x += 1\nend",
    "if d6 > 3\n  @x += 1\nend",
    "if d6 > 3 do\n  @x += 1\nelse if d6 > 3\n  @x += 2\nend",
    "for @i in 1..3 @x += 1 end",
    "while @x < 9 then @x += 1 end",
    "if d6 > 3 then @x += 1 end",
    "if d6 > 3 then @x += 1",
    "if d6 > 3 then @x += 1 else @x -= 1",
    "if d6 > 3 then\n  let @r = d6\n  @x += @r\nelse if d6 > 3 then\n  @x -= 1\nend",
    "@x += if d6 > 3 do 1 else 0 end",
    "@x += if d6 > 3 do 1 else 0",
    "while @x < 9 {\n  @x += 1\n}",
    "if (d6 > 3) {\n  @x += 1\n} else if (d6 > 3) {\n  @x += 2\n} else {\n  @x += 3\n}",
    "while @x < 9:\n  @x += 1",
    "if @x < 9:\n  @x += 1\nelif @x < 20:\n  @x += 2\nelse:\n  @x += 3",
    "if d6 > 3 do\n  @x += 1\nelseif d6 > 3 do\n  @x += 2\nend",
    "if d6 > 3 do @x += 1 else do @x += 2 end",
    "if d6 > 3 do\n  @x += 1\nendif",
    "while @x < 9 do\n  @x += 1\nend while",
    "while @x < 9 do @x += 1 done",
    "whlie @x < 9 do\n  @x += 1\n  if d6 > 3 do\n    @x += 1\n  end\nend",
    "while @x < 9 od\n  @x += 1\nend",
    "while @x < 9 and do\n  @x += 1\nend",
    "if @x > do\n  @x += 1\nelse\n  @x += 2\nend",
    "for @i in 1.. do @x += 1 end",
    "while @x < 9 && d6 > 1 do\n  @x += 1\nend",
    "if @x < 9 && d6 > 1 do\n  @x += 1\nelse\n  @x += 2\nend",
    "while (@x < 9 do\n  @x += 1\nend",
    "while @x < 9 do\n  @x += (1\n  @x += 2\nend",
    "while @x < 9 do\n  @x += 1 +\nend",
    "while @x < 9 do\n  @x += 1\n  if d6 == 1 do break end\nend",
    "until @x > 9 do\n  @x += 1\nend",
    "repeat 3 do\n  @x += 1\nend",
    "@x += do let @r = d6; return @r end",
    // Ranges.
    "for @i = 1 to 5 do @x += @i end",
    "for @i in 1-5 do @x += @i end",
    "for @i in 5 do @x += @i end",
    "for @i in 1..=5 do @x += @i end",
    "for i in 1..5 do @x += 1 end",
    "for 1..5 do @x += 1 end",
    "for @i in 3d6 do @x += @i end",
    "@x += 1..5",
    // Assignments.
    "@x = 2",
    "@x = if d6 > 3 then 1 else 0",
    "while @x < 9 do @x = @x + 1 end",
    "@x *= 2",
    "var @on = true; while @on do @on := d6>2; @x += 1 end",
    "while d6!=6 do @x += 1 end",
    "@x *= d4 + 1",
    "@x++",
    "while @x > 0 do @x-- end",
    "x += 1",
    "while @x < 9 do\n  x := @x + 1\nend",
    "var y = 1; @y += 1; @x += @y",
    "var @y := 1; @y += 1; @x += @y",
    "var @y\n@y += 1; @x += @y",
    "@total := 2\n@x += @total",
    "for @i in 1..3 do @roll = d6; @x += @roll end",
    "var @x = 2",
    "@x += 1 @x += 2",
    "let @y = 1; @y += 1; @y -= 2; @x += @y",
    "let @y = 1; for @i in 1..3 do @y = 2 end; @x += @y",
    "for @i in 1..3 do @i += 1; @x += 1 end",
    "def @f(@n) = do @n += 1; @n end; @x += @f(1)",
    "def @f = do @x += 1; @x end; @x += @f",
    "for @i in 1..3 do let @r = d6 end; @x += @r",
    // Statements out of place.
    "for @i in 1..3 do\n  @x += 1\n  turn: @x\nend",
    "for @i in 1..3 do turn: @x end; @x += 1",
    "for @i in 1..3 do\n  @x + 1\nend",
    "for @i in 1..3 do\n  @x += d6\n    + 2\nend",
    "for @i in 1..3 do\n  def @f(@n) = @n\n  @x += @f(1)\nend",
    "for @i in 1..3 do\n  input @n = 2\n  @x += @n\nend",
    "for @i in 1..3 do\n  given d6 > 1\n  @x += 1\nend",
    "@x += do\n  d6\n  d8\nend",
    "@x += do\n  var @y = 1\n  @y += d6\nend",
    "def @f = @x += 1\n@x += @f",
    "def @f = while @x < 9 do\n  @x += 1\nend\n@x += @f",
    "hit: if d6 > 3 do @x += 1 end",
];

const VALUES: &[&str] = &[
    "if d6 > 3 then 'hit' else \"miss\"",
    "if d6 > 3 then “hit” else \"miss\"",
    "if d6 > 3 then hit else \"miss\"",
    "\"hit”",
    "table(d2,\n  1: \"hit,\n  2: \"miss\",\n)",
    r#""a\nb""#,
    "2d6 \"fire\"",
    "table(d6, 1-3: 0, 4..6: 1)",
    "table(d6, 1–3: 0, 4..6: 1)",
    "table(d6, 1 to 3: 0, 4..6: 1)",
    "table(d100, 1..95: 0, 96-00: 1)",
    "table(2d6, <= 6: 0, 7+: 1)",
    "table(2d6, 6-: 0, >= 7: 1)",
    "table(2d6, ..6: 0, >= 7: 1)",
    "table(d6, 1 => 0, else: 1)",
    "table(d6, 1 0, else: 1)",
    "table(d6, 1, 2: 0, else: 1)",
    "table(d6, 1.5: 0, else: 1)",
    "table(d6, 1: 0, default: 1)",
    "table(d6 > 3, true: 5, else: 1)",
    "max(3d6)",
    "table(d6,\n  1: 0,\n  _: 1,\n)",
    "table(\"hit\", hit: 1, else: 0)",
    "table(d6,\n  1: 0\n  2..6: 1\n)",
    "table(d6,\n  1: 0\n  else: 1\n)",
    "table(d6,\n  1: 0\n  >= 2: 1\n)",
    "a: table(d6,\n  1: 0,\n  else: 1,\nb: d6",
    "table(d6, else: 0, 6: 1)",
    "table(d6)",
    "table(1: 0, 2: 1)",
    "table(d6, 1:, else: 1)",
    "map(3d6, @x -> @x * 2)",
    "map(3d6, x => 2)",
    "map(3d6, @x * 2)",
    "map(3d6, 2)",
    "map(3d6)",
    "d{1-3}",
    "d{3..1}",
    "d{1:0, 2}",
    "d{1:2.5}",
    "d{1..5000000000}",
    "d{\"heads\", \"tails\"}",
    "dialect rollem; while d6 > 3 do var @x = 1; @x += 1 end; 1",
    "dialect rollem; given d6 > 3; 1",
    "dialect rollem; do 1 end",
];

const WARNINGS: &[&str] = &[
    "var @x = d6; @x",
    "var @x = 1; @x += d6; 2",
    "table(d100, 1..95: 0, 96..00: 1, else: 2)",
    "do\n  let @_r = d6\n  + 2\nend",
    "do\n  let @_r = d6\n  - 2\nend",
    "var @x = 0; for @i in 6..4 do @x += @i end; @x",
    "dialect rollem; let @x = 1; @x := 2",
];

fn diagnostics(source: &str) -> Vec<Diagnostic> {
    match dicevm::compile(source) {
        Ok(program) => program.warnings().to_vec(),
        Err(error) => error.diagnostics().iter().filter(|one| one.is_error()).cloned().collect(),
    }
}

/// The one diagnostic of a mistake that stands between two other texts.
fn report(lead: &str, mistake: &str, tail: &str) -> String {
    let source = [lead, mistake, tail].concat();
    let found = diagnostics(&source);
    let shown = |text: &str| {
        let text = text.strip_prefix(lead).unwrap_or(text);
        text.strip_suffix(tail).unwrap_or(text).replace('\n', "⏎")
    };
    let [one] = &found[..] else { panic!("{source}\n{found:#?}") };
    if let Some(fix) = one.fixes().next().filter(|_| one.is_error()) {
        compile(&fix.apply(&source));
    }
    explained(&source, one, shown)
}

#[test]
fn in_actions() {
    let all = ACTIONS.iter().map(|mistake| report("var @x = 1\n", mistake, "\n@x"));
    insta::assert_snapshot!(all.collect::<String>());
}

#[test]
fn in_values() {
    let all = VALUES.iter().chain(WARNINGS).map(|mistake| report("", mistake, ""));
    insta::assert_snapshot!(all.collect::<String>());
}

#[test]
fn blocks_count_towards_the_limit_on_nesting() {
    let limit = dicevm::Limits::default().nesting;
    for opener in ["for @_i{} in 1..1 do\n", "if true do\n", "while false do\n", "let @_a{} = do\n"]
    {
        let closer = if opener.starts_with("let") { "1\nend\n" } else { "end\n" };
        let nested = |depth: usize| {
            let openers = (0..depth).map(|level| opener.replace("{}", &level.to_string()));
            openers.collect::<String>() + &closer.repeat(depth) + "1"
        };
        assert!(dicevm::compile(&nested(limit)).is_ok(), "{opener}");
        for depth in [limit + 1, 20 * limit] {
            let codes: Vec<_> = diagnostics(&nested(depth)).iter().map(Diagnostic::code).collect();
            assert_eq!(codes, ["limit"], "{opener}");
        }
    }
}

#[test]
fn long_runs_of_mistakes_end_in_an_error() {
    let pieces = [
        "while true do\n",
        "if true do\n  @x := 1\n",
        "do ",
        "end ",
        "else if true do ",
        "\"",
        "'a;",
        "“",
        "if true then let @a = 1 ",
        "table(1, 1 ",
        "@x ++ ",
        "if $ ",
        "x do;",
        "for ",
        "@x := 1 ",
        "while 1 > do end\n",
    ];
    for piece in pieces {
        assert!(dicevm::compile(&piece.repeat(20_000)).is_err(), "{piece}");
    }
}

#[test]
fn the_fine_points_of_the_grammar() {
    let cases = [
        ("var @x = 0; for @i in dF..(2)do @x := @i end; @x", "2"),
        ("var @x = 0; for @i in 1.0..2 do @x += @i end; @x", "3"),
        ("var @x = 1\n@x −=\n  3\n@x", "-2"),
        ("var @x = 1\nwhile @x < 3\n  and true\ndo @x += 1 end\n@x", "3"),
        ("var @x = 1; if false do else; if true do @x := 2 end end; @x", "2"),
        ("if true do var @x = 1; @x += 1 end; let @x = 1; @x = 1", "true"),
        ("if true do x: 1", "1"),
        ("do let @a = 1 in @a + 1; end ^ 2", "4"),
        ("table(2,\n  1: 0,\n  ELSE : 5)", "5"),
        ("table(-2, <-1: 1, else: 0)", "1"),
        ("\"（＂＼）\"", "（＂＼）"),
        ("＂hit＂ == \"hit\"", "true"),
        ("dialect rollem; 7 \"while; 8 do end", "7"),
        ("dialect rollem; table(1, 1: true)", "true"),
    ];
    for (source, total) in cases {
        let program = compile(source);
        assert_eq!(program.roller(1).total().unwrap().to_string(), total, "{source}");
    }
}
