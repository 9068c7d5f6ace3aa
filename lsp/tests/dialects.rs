//! The editor's features in the chat tools' dialects, and between one dialect and another.

mod common;

use dicevm_compiler::{Dialect, Edit, Options};
use dicevm_lsp::Document;
use dicevm_lsp::features::{self, Block};

use self::common::*;

/// A hover without its chart.
fn hover_in_words(document: &Document, offset: usize) -> String {
    let mut blocks = features::hover(document, offset, &GOING).unwrap().blocks;
    blocks.retain(|block| !matches!(block, Block::Figure(_)));
    Block::join(&blocks, false).replace("\n\n", "\n")
}

#[test]
fn hover() {
    let fixtures = [
        "dialect roll20; /r 8d6r2$r4r6",
        "dialect roll20; ${3d20+5}>21",
        "dialect roll20; 1d20+?{Bo$nus|2}",
        "dialect roll20; 5d6m$t3",
        "dialect foundry; 5d10x2>=9c$s>=8df=1",
        "dialect foundry; cla$mp(1d20,5,15)",
        "dialect avrae; !r 1$d20+5 adv",
        "dialect avrae; 3d6k$h1kl1",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, hover_in_words));
}

#[test]
fn a_hover_names_each_other_meaning() {
    let fixtures = [
        "3d6$>4",
        "4d6$k3",
        "4d6$cs>4",
        "1$d6r1",
        "1d10$x10",
        "1$d%",
        "${4d6}kh",
        "2d6$e5",
        "rou$nd(-5/2)",
        "1d6$/2",
        "dialect roll20; 1d6$!>5",
        "dialect avrae; 4d6$k3",
        // These mean the same wherever they are valid.
        "4d6$kh3",
        "2$d6",
        "1d20$+5",
        "2d20kh1 $>= 15",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        let hover = hover_in_words(document, offset);
        let others = hover.lines().filter(|line| line.contains("means something else"));
        others.collect::<Vec<_>>().join("\n")
    }));
}

#[test]
fn completions_are_the_tools_own() {
    let fixtures = [
        "dialect roll20; 4d6$",
        "dialect foundry; 4d6$",
        "dialect avrae; 4d6$",
        "dialect roll20; 1+$",
        "dialect foundry; 1+tr$",
    ];
    insta::assert_snapshot!(at_cursor(&fixtures, |document, offset| {
        let items = features::complete(document, offset);
        Vec::from_iter(items.into_iter().map(|item| item.text)).join(" ")
    }));
}

#[test]
fn formulas_have_colours_and_keep_their_spaces() {
    let text = "dialect roll20\n/r 2d20kh1+@{dex} [init] to hit\n";
    let document = document(text);
    let spans = Vec::from_iter(features::highlights(&document).map(|token| token.span));
    insta::assert_snapshot!(marked(&document, spans.into_iter()));
    let messy = "dialect avrae\n\n\n\n  !r 1d20+5  adv  ";
    assert_eq!(formatted(messy).unwrap(), "dialect avrae\n\n!r 1d20+5  adv\n");
}

fn translated(document: &Document, cursor_before: &str) -> Option<String> {
    let edit = features::translation(document, document.text.find(cursor_before).unwrap())?;
    Some(Edit::apply_all(&document.text, [edit]))
}

#[test]
fn the_program_at_the_cursor_is_translated() {
    let cases = [
        ("dialect roll20\n3d6>4\n", Some("3d6>=4\n")),
        ("```dice\ndialect roll20\n3d6>4\n```\n", Some("```dice\n3d6>=4\n```\n")),
        (
            "> ```dice\n> dialect roll20\n> 3d6>4\n> d4<2\n> ```\n",
            Some("> ```dice\n> 3d6>=4\n> d4<=2\n> ```\n"),
        ),
        ("3d6>4", None),
        ("dialect roll20; 3d6>", None),
        ("dialect avrae; 3d6kh1kl1", None),
    ];
    for (text, expected) in cases {
        assert_eq!(translated(&document(text), "3d6").as_deref(), expected, "{text}");
    }
    let options = Options { dialect: Dialect::Roll20, ..Options::default() };
    let by_setting = Document::new("a", "3d6>4".into(), false, &options);
    assert_eq!(translated(&by_setting, "3d6").unwrap(), "dialect standard; 3d6>=4");
}

#[test]
fn a_dialect_line_stays_inside_its_quote() {
    for ending in ["\n", "\r\n", "\r"] {
        let quote = |lines: &str| format!("> ```dice\n{lines}> d4\n> ```\n").replace('\n', ending);
        let document = document(&quote("> 5d10x>=9\n"));
        let fix = document.diagnostics[0].fixes.last().unwrap();
        let fixed = Edit::apply_all(&document.text, &fix.edits);
        assert_eq!(fixed, quote("> dialect foundry\n> 5d10x>=9\n"));
    }
}
