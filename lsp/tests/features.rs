//! Each feature, from a text with a `$` at the cursor to what a person would see.

mod common;

use std::sync::atomic::AtomicBool;

use dicevm_compiler::ir::{Among, Ranking, Ties};
use dicevm_compiler::{DialectRules, Options, Sequence, Span};
use dicevm_lsp::Document;
use dicevm_lsp::features::{self, Block};

use self::common::*;

#[test]
fn hover() {
    let fixtures = [
        "3$d6",
        "2d6$ro<=2",
        "4d6r<2k$h3s",
        "dialect d7; 2d6mi2r$r1!",
        "{d6, d8, 4}k$h1",
        "6d10>$=8f1",
        "d4$!",
        "2d20kh1 $+ 7 >= 15",
        "hi$t: d20 + 5 >= 15",
        "fl$oor(d6/2)",
        "d$4/4",
        "6$#d2",
        "input @ac = 15; d20 > @a$c",
        "let @a = 2d2; @$a * @a",
        "def @f = d2; def @g = @f + @f; @$g",
        "def @f(@x) = @$x + d2; @f(1)",
        "def @f(@x) = @x + d2; @$f(1)",
        "let @a = d2 in @a $* @a",
        "le$t @_a = 1",
        "6/$(d4-1)",
        "big: 20$d100uo",
        "2d2 + (\nok: $d2",
        "4d6 $kh3",
        "2$d2>=5",
        "// a$ comment",
        "Roll `dice: 1$d2`.",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        features::hover(document, offset, &GOING).map_or("nothing".into(), |hover| {
            format!("on {}\n{}", hover.span.text(&document.text), Block::join(&hover.blocks, false))
        })
    }));
}

/// Rules that a row of the table of dialects can have, and that no dialect has yet.
static UNUSUAL: DialectRules = DialectRules {
    respellings: &[("b", "kh"), ("r", "ro")],
    sequence: Sequence::AsWritten,
    ranking: Ranking { among: Among::Kept, ties: Ties::EarlierIsLower },
    reroll_cap: Some(7),
    ..DialectRules::USUAL
};

fn unusual_document(text: &str) -> Document {
    let options = Options { custom_rules: Some(&UNUSUAL), ..Options::default() };
    Document::new("a", text.into(), false, &options)
}

/// What the hover on the first group, or on the first die in upper case, says in words.
fn in_words(document: &Document) -> String {
    let offset = document.text.find(['{', 'D', 'S']).unwrap();
    let hover = features::hover(document, offset, &AtomicBool::new(true)).unwrap();
    let text = Block::join(&hover.blocks, false);
    text.lines().find_map(|line| line.strip_prefix("In words: ")).unwrap().into()
}

#[test]
fn the_steps_of_terms_in_words() {
    let fixtures = [
        "4D6cs>5sa>3f1kh2ur1!max5min2",
        "2D6kh1aro!",
        "3D100e95,3i5",
        "4DFr!!pcf",
        "2S6ns",
        "dialect rollem; 4D6!5d1",
        "dialect d7; 4D6!rr<3",
        "order written; 4D6kh3!uo1",
        "def @_f(@x) = 4D(@x)r!kh(@x)",
        "4D6r1kh(@undefined) + (",
        "{d6, d8, 4}>3dl1kh2",
        "{4d6}kh2sd",
    ];
    let lines = fixtures.map(|text| format!("{text}\n    {}\n", in_words(&document(text))));
    insta::assert_snapshot!(lines.concat());
}

#[test]
fn a_hover_follows_the_rules_of_the_dialect() {
    assert_eq!(
        in_words(&unusual_document("4D6b3r1rr2")),
        "4 dice with 6 sides (keeps the highest 3 of the dice still kept; \
         then rerolls 1s, once; then rerolls 2s, up to 7 times)."
    );
}

#[test]
fn completions_have_the_respellings_of_the_dialect() {
    let items = features::complete(&unusual_document("4d6"), 3);
    let docs_of = |word: &str| -> Vec<String> {
        let offered = items.iter().filter(|item| item.text == word);
        offered.map(|item| Block::join(&item.docs, false)).collect()
    };
    assert!(matches!(&docs_of("b")[..], [docs] if docs.contains("Keeps the highest")));
    assert!(matches!(&docs_of("r")[..], [docs] if docs.contains("Rerolls a matching die once")));
    assert_eq!(docs_of("kh").len(), 1);
}

#[test]
fn markup_in_a_description_stays_text() {
    let document = Document::new(
        "a",
        "d2 [```<img src=x>\u{1b}] + (let @_a_ = 1 in 2 /* *b* <i> */ + 1)".into(),
        false,
        &Options::default(),
    );
    let hover = features::hover(&document, document.text.find('+').unwrap(), &GOING).unwrap();
    insta::assert_snapshot!(Block::join(&hover.blocks, true));
}

#[test]
fn a_cancelled_hover_has_no_odds() {
    let hover = features::hover(&document("3d6"), 1, &AtomicBool::new(true)).unwrap();
    assert!(!Block::join(&hover.blocks, false).contains("mean"));
}

#[test]
fn a_cancelled_analysis_gives_no_document() {
    for (text, is_markdown) in [("3d6", false), ("`dice: 3d6`", true)] {
        let analyse = |cancel: bool| {
            Document::unless_cancelled(
                "a",
                text.into(),
                is_markdown,
                &Options::default(),
                &cancel.into(),
            )
        };
        assert!(analyse(true).is_none() && analyse(false).is_some());
    }
}

#[test]
fn completion() {
    let fixtures = [
        "$",
        "d6\n$",
        "4d6$",
        "4d6k$",
        "4d6kh3!$",
        "4d6r$",
        "5d10>=8$",
        "{d6, d8}$",
        "4dF$",
        "dialect rollem\n4d6$",
        "d6 $",
        "d6 + fl$",
        "if d6 > 3 $",
        "if d6 > 3 then 1\n$",
        "count(4d6, $)",
        "let @a = 1\ndef @f(@x) = @$\nlet @late = 2",
        "let @a = 1; let @$",
        "let @ab = 1; (let @gone = 1 in 2) + @a$",
        "dialect $",
        "order keep, $",
        "d6 // $",
        "d6 [fi$re]",
        "Text$ `dice: d6`",
        "`dice: 2d20k$`",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        let items = features::complete(document, offset);
        assert!(items.iter().all(|item| !item.docs.is_empty()));
        let shown = |item: &features::Completion| match item.replaces.text(&document.text) {
            "" => item.text.clone(),
            typed => format!("{typed}→{}", item.text),
        };
        items.iter().map(shown).collect::<Vec<_>>().join(" ")
    }));
}

#[test]
fn signature_help() {
    let fixtures = [
        "highest($",
        "highest({1, 2}, ($",
        "max(1, 2, 3, $)",
        "max(floor(1), $",
        "floor(1)$",
        "def @f(@a, @b) = @a + @b\n@f(1, $",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        features::signature(document, offset).map_or("nothing".into(), |found| {
            format!("{}{:?} at {}", found.name, found.parameters, found.parameters[found.active])
        })
    }));
}

#[test]
fn names() {
    let fixtures = [
        "let @a = 1; let @b = 2; @a$ + @a + @b + (",
        "def @f(@x) = @$x; def @g(@x) = @x; @f(@g(1))",
        "> ```dice\n> let @$a = 1\n> @a\n> ```",
        "d$6",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        let renamed = ["new", "@b", "1x"].map(|name| {
            format!(
                "{name}: {:?}",
                features::rename(document, offset, name).map(|edits| edits.len())
            )
        });
        let definition = marked(document, features::definition(document, offset).into_iter());
        format!(
            "{definition}\n{}\n{}",
            marked(document, features::references(document, offset, false).into_iter()),
            renamed.join("\n")
        )
    }));
}

#[test]
fn whole_documents() {
    let document = document(
        "input @ac = 15 /* two\nlines */\ndef @swing = 2d20kh1 [with advantage]\nlet @roll = @swing\nhit: @roll >= @ac\nbroken: 2d6+\nspaced: 4d6 kh3\nboom: floor(d6!/2)\n3#d4",
    );
    let hints = features::hints(&document, Span::new(0, document.text.len()), &GOING)
        .into_iter()
        .map(|(offset, text)| {
            format!("{:?} {text}\n", document.lines.locate(&document.text, offset))
        });
    let outline =
        features::outline(&document).map(|entry| format!("{:?} {}\n", entry.kind, entry.name));
    let tokens = features::highlights(&document)
        .map(|token| format!("{:?}‹{}› ", token.class, token.span.text(&document.text)));
    let rolls = features::rollable(&document)
        .map(|span| format!("\n{:?}", features::roll(&document, span.range().start, 1)));
    insta::assert_snapshot!(hints.chain(outline).chain(tokens).chain(rolls).collect::<String>());
}

#[test]
fn formatting() {
    let cases = [
        ("3d6>=4", "3d6>=4\n"),
        ("3d6   >=4", "3d6 >= 4\n"),
        (
            "\n\n  let @a=2d6+ - 3 ;hit:@a*2 ^ 2//c\n\n\n\n   // own\nmax( @a ,1 )[x]  ",
            "let @a = 2d6 + -3; hit: @a * 2^2 //c\n\n// own\nmax(@a, 1) [x]\n",
        ),
        (
            "if d6 > 3\nthen {\nd6,\n      d8\n}kh1\n\t\telse count(2d6,>=5)",
            "if d6 > 3\n  then {\n  d6,\n  d8\n}kh1\n  else count(2d6, >= 5)\n",
        ),
        ("6#d{1,2}+2(3)\r\nd6e6,1\r\n", "6#d{1, 2} + 2(3)\r\nd6e6,1\r\n"),
        (
            "Say  `dice: 2d6+1`.\n\n> ```dice\n> d6+\n>     1*2\n> ```\n",
            "Say  `dice: 2d6 + 1`.\n\n> ```dice\n> d6 +\n>     1 * 2\n> ```\n",
        ),
        ("", ""),
    ];
    for (before, after) in cases {
        assert_eq!(formatted(before).as_deref(), Some(after));
    }
    assert_eq!(formatted("1+1\n2d6+"), None);
}

#[test]
fn formatting_keeps_the_code_and_is_idempotent() {
    let files = [
        include_str!("../../tests/cases/rpg-dice-roller.jsonl"),
        include_str!("../../tests/cases/rollem.jsonl"),
        include_str!("../../tests/cases/classic.jsonl"),
        include_str!("../../tests/cases/rpgdice-engine.jsonl"),
        include_str!("../../tests/cases/d7.jsonl"),
        include_str!("../../tests/cases/typed.jsonl"),
        include_str!("../../tests/cases/jobs.jsonl"),
    ];
    for case in files
        .iter()
        .flat_map(|file| file.lines())
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
    {
        let notation = case["notation"].as_str().or(case["program"].as_str()).unwrap();
        let source =
            format!("dialect {}\n{notation}", case["dialect"].as_str().unwrap_or("standard"));
        let Ok(program) = dicevm::compile(&source) else { continue };
        let once = formatted(&source).unwrap();
        assert_eq!(dicevm::compile(&once).unwrap().code(), program.code(), "{once}");
        assert_eq!(formatted(&once).unwrap(), once);
    }
}

#[test]
fn inputs_are_listed_once_in_order_with_or_without_values() {
    let listed = |text: &str| -> Vec<_> {
        let inputs = features::inputs(&document(text)).into_iter();
        inputs.map(|input| format!("{}={:?}", input.name, input.default)).collect()
    };
    assert_eq!(listed("d20 + @bonus; input @ac = 15; @ac + @bonus"), ["bonus=None", "ac=Some(15)"]);
    assert_eq!(
        listed("dialect roll20; ?{Extra|2} + @{dex-mod}"),
        ["Extra=Some(2)", "dex-mod=None"]
    );
    let options = Options { inputs: vec![("a".into(), 1), ("b".into(), 2)], ..Options::default() };
    let set = Document::new("a", "input @a = 5; @a + @b".into(), false, &options);
    assert!(features::inputs(&set).iter().map(|input| input.default).eq([Some(5), None]));
    // A slip in a name and a call of a missing `def` are mistakes that no value would mend.
    assert!(listed("let @attack = d20; @atack + @strike(1)").is_empty());
}
