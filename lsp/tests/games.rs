//! Each feature on games: variables, blocks, texts, tables and `given`.

mod common;

use dicevm_compiler::Span;
use dicevm_lsp::features::{self, Block, CompletionKind};

use self::common::*;

const FIGHT: &str = "var @hp = 3\nvar @turns = 0\nwhile @hp > 0 do\n  let @hit = d2\n  @hp -= @hit\n  @turns += 1\nend\nturns: @turns";

/// The fight, with the cursor in place of the `$` of a part of it.
fn in_fight(part: &str) -> String {
    FIGHT.replacen(&part.replace('$', ""), part, 1)
}

#[test]
fn hover() {
    let in_the_fight = [
        "wh$ile",
        "var @h$p",
        "@h$p > 0",
        "@hp $> 0",
        "@hp $-=",
        "-= @h$it",
        "e$nd",
        "tur$ns:",
        ": @tu$rns",
    ];
    let others = [
        "var @x = d2; @$x; @x += 10; @x",
        "var @x = 1; def @f = @x $+ d2; @x := 5; @f",
        "var @x = 0; for @$i in 1..2 do @x += @i end; @x",
        "var @x = 0; for @i in 1$..2 do @x += @i end; @x",
        "def @f = d$o var @n = 0; if d2 == 1 do @n += 1 end; @n end; @f",
        "def @f = do var @$n = d2; @n += 1; @n end; @f",
        "var @n = 0; while @n < 2000 and (@n > 0 or d2 == 1) do @n += 1 end; @$n",
        "mo$ve: table(2d6, <= 6: \"miss\", 7..9: \"*partial*\", else: \"hit\")",
        "table(2d6, <= 6: 0, 5.$.9: 1, else: 2)",
        "table(2d6, <= 6: 0, el$se: 2)",
        "m$ap(2d2, @x => @x * 10)",
        "map(2d2, @$x => @x * 10)",
        "de$al(2, d{1..3})",
        "fil$ter(2d2, >= 2)",
        "d{0$:3, 1..2}",
        "tr$ue",
        "let @a = d4; ab$ove: @a; given @a > 2",
        "let @$a = d4; given @a > 2; @a",
        "let @a = d$4; given @a > 2; @a",
        "let @a = d4; giv$en @a > 3; @a",
        "let @a = d4; given @a > 4; o$ut: @a",
        "let @a = 20d100uo; while @a > 1200 do end; given @a > 900; cos$tly: @a > 1000",
    ];
    let fight: Vec<_> = in_the_fight.map(in_fight).into();
    let fixtures: Vec<_> = fight.iter().map(String::as_str).chain(others).collect();
    let hovers = at_cursor(&fixtures, |document, offset| {
        let hover = features::hover(document, offset, &GOING).unwrap();
        format!(
            "on {}\n{}",
            hover.span.text(&document.text),
            Block::join(&hover.blocks, false).replace("\n\n", "\n")
        )
    });
    let short = in_the_fight
        .iter()
        .fold(hovers, |text, part| text.replace(&in_fight(part), &format!("… {part} …")));
    insta::assert_snapshot!(short);
}

#[test]
fn the_hints_of_a_fight_are_exact() {
    let text = include_str!("../../examples/duel.dice");
    let hints = features::hints(&document(text), Span::new(0, text.len()), &GOING);
    let hints: Vec<_> = hints.into_iter().map(|(_, hint)| hint).collect();
    assert_eq!(hints[..2], ["55.36% \"knight\", 44.64% \"troll\"", "mean 5.21, 2 and up"]);
}

#[test]
fn completion() {
    let fixtures = [
        "var @hp = 1; let @a = 2\nwhile @hp > 0 do\n  $\nend",
        "var @hp = 1; let @a = 2\nwhile @hp > 0 do\n  @$",
        "var @hp = 1\nwhile @hp > 0 do\n  let @r = d6\n  @hp -= @$\nend",
        "var @hp = 1\nfor @i in 1..2 do let @r = d6 end\n@$",
        "var @hp = 1\nif @hp > 0 do\n  @hp -= 1\ne$",
        "var @hp = 1\nwhile @hp > 0 do\n  @hp -= 1\ne$",
        "var @hp = 1\nwhile @hp > 0 do\n  if @hp > 1 do\n    @hp -= 1\n  e$\nend",
        "var @hp = 1\nif @hp > 0 do\n  @hp -= 1\n  e$",
        "var @hp = 1\nwhile @hp > 0 $",
        "var @hp = 1\n@hp $",
        "var @hp = 1\n@hp +$",
        "let @hp = 1\n@hp $",
        "let @a = 1; var @$",
        "for @i $",
        "def @f = do\n  w$",
        "x: i$",
        "wh$",
        "table(d6, 1: 2, $",
        "map(3d6, @x => @$",
        "var @fate = \"dying\"; @fate := \"dead\"; @fate == \"d$\"",
        "dialect rollem\nw$",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        let shown = |item: features::Completion| match item.kind {
            CompletionKind::Snippet(_) => format!("‹{}›", item.text),
            _ => item.text,
        };
        features::complete(document, offset).into_iter().map(shown).collect::<Vec<_>>().join(" ")
    }));
}

#[test]
fn signature_help() {
    let parameter = |text: &str| {
        let found = features::signature(&document(text), text.len())?;
        Some(format!("{} {}", found.name, found.parameters[found.active]))
    };
    assert_eq!(parameter("table(d6, \"a, (\": ").unwrap(), "table row");
    assert_eq!(parameter("map(3d6, ").unwrap(), "map @x => value");
    assert_eq!(parameter("while true do\n  @x += deal(2, ").unwrap(), "deal die");
    assert_eq!(parameter("max(do if true do else end; 1 end, ").unwrap(), "max b");
    assert_eq!(parameter("max(1, do\n  let @a = "), None);
}

#[test]
fn a_name_is_found_and_renamed_in_its_assignments() {
    let document = document(FIGHT);
    let offset = FIGHT.find("@hp -=").unwrap();
    assert_eq!(features::definition(&document, offset), Some(Span::new(4, 7)));
    let renamed = dicevm_compiler::Edit::apply_all(
        FIGHT,
        features::rename(&document, offset, "life").unwrap(),
    );
    assert_eq!(renamed, FIGHT.replace("@hp", "@life"));
    assert!(features::rename(&document, offset, "hit").is_err());

    let arms = "if true do let @a = 1 else let @a = 2; let @b = @a end; 1";
    let document = common::document(arms);
    let uses = features::references(&document, arms.rfind("@a").unwrap(), true);
    assert_eq!(
        marked(&document, uses.into_iter()),
        "if true do let @a = 1 else let ‹@a› = 2; let @b = ‹@a› end; 1"
    );
    assert!(features::rename(&document, arms.find("@a").unwrap(), "b").is_ok());
}

#[test]
fn whole_documents() {
    let text = "// Two lines\n// of comment.\nvar @hp = d4\nwhile @hp < 3 do\n  if d2 == 1 do\n    @hp += 1\n  else\n    @hp := table(d2,\n      1..2: 4,\n    )\n  end\nend\nstate:\n  if @hp == 3 then \"low\" else \"high\"\nlet @luck = d2\ngiven @luck == 1 or false\nhp: @hp";
    let document = document(text);
    let line = |offset| document.lines.locate(text, offset).0;
    let hints = features::hints(&document, Span::new(0, text.len()), &GOING);
    let hints =
        hints.into_iter().map(|(offset, hint)| format!("hint on {}: {hint}\n", line(offset)));
    let outline =
        features::outline(&document).map(|entry| format!("{:?} {}\n", entry.kind, entry.name));
    let folds = features::folds(&document).into_iter().map(|fold| {
        let (first, last) = (line(fold.span.range().start), line(fold.span.range().end));
        format!("fold {first} to {last}{}\n", if fold.is_comment { ", a comment" } else { "" })
    });
    let colours = features::highlights(&document).filter_map(|token| {
        Some(format!("{:?}‹{}› ", features::Colour::of(token.class)?, token.span.text(text)))
    });
    let rolls = features::rollable(&document)
        .map(|span| format!("\n{:?}", features::roll(&document, span.range().start, 1)));
    insta::assert_snapshot!(
        hints.chain(outline).chain(folds).chain(colours).chain(rolls).collect::<String>()
    );
}

#[test]
fn formatting() {
    let cases = [
        (
            "var @x=1\nwhile(@x<9)and\ntrue do // why\n// own\nif @x>2 do @x+=1 else if(true)do\n@x-= -1\n    else\n@x:=@x+\n1\n// last\n  end\n\t\tend\n@x",
            "var @x = 1\nwhile (@x < 9) and\n  true do // why\n  // own\n  if @x > 2 do @x += 1 else if (true) do\n    @x -= -1\n  else\n    @x := @x +\n      1\n    // last\n  end\nend\n@x\n",
        ),
        (
            "x:\nif true then 1\nelse table( d6,\n1 .. 2 :table(d2,\n<= -1:1,\nelse :2),\n// rare\n6:1+\n2,\nelse:map(2d{ 1 .. 2 : 3 },@x=>@x)\n)",
            "x:\n  if true then 1\n  else table(d6,\n    1..2: table(d2,\n      <= -1: 1,\n      else: 2),\n    // rare\n    6: 1 +\n      2,\n    else: map(2d{1..2:3}, @x => @x)\n  )\n",
        ),
        (
            "1+max(0,do\nlet @a=d6\nfor @_i in 1 .. 2 do end\n-@a+\n1\nend)\n\"a  b\"==\"c\"",
            "1 + max(0, do\n  let @a = d6\n  for @_i in 1..2 do end\n  -@a +\n    1\nend)\n\"a  b\" == \"c\"\n",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(formatted(before).as_deref(), Some(after));
        assert_eq!(formatted(after).as_deref(), Some(after));
    }
}

fn programs(cases: &str) -> impl Iterator<Item = String> {
    let case = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    cases.lines().map(move |line| case(line)["program"].as_str().unwrap().into())
}

#[test]
fn formatting_restores_the_indentation_of_games_and_keeps_their_code() {
    for game in programs(include_str!("../../tests/cases/games.jsonl")) {
        let flat: String = game.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
        assert_eq!(formatted(&flat).unwrap(), game);
    }
    for source in programs(include_str!("../../tests/cases/games-replay.jsonl")) {
        let Ok(program) = dicevm::compile(&source) else { continue };
        let once = formatted(&source).unwrap();
        assert_eq!(dicevm::compile(&once).unwrap().code(), program.code(), "{once}");
        assert_eq!(formatted(&once).unwrap(), once);
    }
}

#[test]
fn every_feature_answers_while_a_game_is_typed() {
    let game = "var @n = 0\nfor @i in 1..2 do\n  if true do @n += do let @r = d{1:2}; @r end else\n    @n := map(d2, @x => table(@x, 1: 2, else: 3))\n  end\nend\ngiven \"é\" != \"\"\n@n";
    let cancelled = std::sync::atomic::AtomicBool::new(true);
    for (cut, _) in game.char_indices() {
        let document = document(&game[..cut]);
        let is_inside = |span: Span| span.start <= span.end && span.range().end <= cut;
        assert!(features::complete(&document, cut).iter().all(|item| is_inside(item.replaces)));
        assert!(features::folds(&document).iter().all(|fold| is_inside(fold.span)));
        assert!(
            features::outline(&document).all(|one| one.span.to(one.name_span) == one.span),
            "{cut}"
        );
        for (offset, _) in game[..cut].char_indices() {
            assert!(
                features::hover(&document, offset, &cancelled)
                    .is_none_or(|hover| is_inside(hover.span))
            );
        }
    }
}
