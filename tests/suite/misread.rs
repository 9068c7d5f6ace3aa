//! Text from books and notes that means something else to its reader than to the grammar.

use dicevm::{Diagnostic, Options};
use dicevm_harness::Subject;
use dicevm_harness::translation::difference;
use dicevm_odds::Request;
use serde_json::Value as Json;

use crate::common::*;

fn have_the_same_odds(first: &dicevm::Program, second: &str) -> bool {
    let [first, second] = [first, &compile(second)].map(|program| {
        let ir = &Subject::of(program).analysis.ir;
        let request =
            Request { ir, inputs: &[], budget: dicevm_odds::DEFAULT_BUDGET, cancel: None };
        request.in_floats().unwrap()
    });
    difference(&first, &second) < 1e-12
}

/// The first diagnostic has the case's severity, and its first fix gives what was meant.
fn check(case: &Json) {
    let (options, source) = (options(case), text(case, "notation"));
    let (severity, found): (_, Option<Diagnostic>) = match options.compile(source) {
        Ok(program) if program.warnings().is_empty() => (None, None),
        Ok(program) => (Some("warning"), program.warnings().first().cloned()),
        Err(_) => (Some("error"), error_of(&options, source)),
    };
    assert_eq!(severity, case["severity"].as_str(), "{source}: {found:?}");
    let Some(meant) = case["means"].as_str() else { return };
    let fixed = found.map_or(source.into(), |one| one.fixes().next().expect(source).apply(source));
    let program = options.compile(&fixed).expect(&fixed);
    assert!(have_the_same_odds(&program, meant), "{source} became {fixed}, and not {meant}");
}

#[test]
fn every_case_is_caught_and_fixed() {
    cases("misread").iter().for_each(check);
}

#[test]
fn other_texts_of_the_same_kinds() {
    let sources = [
        "1d20+Dex",
        "2d6+dr",
        "3 dice",
        "3d[2-5]",
        "1d[20]",
        "3d4*2.500",
        "{2d6*10,000, 5}kh1",
        "3d6 × 10 000",
        "1d8*2,5",
        "W100+5",
        "2k6+3",
        "k20",
        "3s6max5",
        "6k6",
        "4d6, keep the best three",
        "2d6 reroll 1s once",
        "7 (2d6)",
        "45(6d10+12)",
        "1d6+2 (5)",
        "2d6+4/18-20",
        "1d20+6/+1",
        "0/1d4",
        "1d4/1d10",
        "1d12+3/x3",
        "1½d8",
        "3 1/2 d6",
        "1-8",
        "2-7",
        "3-18 x 10",
        "1d00",
        "d20+3 with disadvantage",
        "1d100 vs. 45",
        "1d20+2 against AC 12",
        "1d20＋5 ≦ 10",
        "1d8‑1",
        "З d6",
        "5d10x>=9+2",
        "2d20pl1",
        "5B10>=7",
        "dialect rollem; 1d6 fire - 1",
        "dialect rollem; 1d8 slashing and 2d6 fire",
        "dialect avrae; 2d6+3 fire, 1d4 cold",
        "dialect foundry; 6#4d6",
    ];
    insta::assert_snapshot!(sources.map(|source| diagnosed(&Options::new(), source)).concat());
}

#[test]
fn texts_that_only_look_like_those_get_no_warning() {
    let sources = [
        "d+1",
        "3de",
        "dF",
        "dkh1",
        "2dr1",
        "2d [2 hands]",
        "1d6*1.25",
        "1d6*0.125",
        "max(1,100)",
        "max(d6, 100)",
        "W4",
        "5k3",
        "2(d6+1)",
        "(d4)(d6)",
        "100/1d6",
        "1d6/2-1",
        "1d20/2+1",
        "2 - 12",
        "1d6+2-12",
        "2W6+1t8",
    ];
    for source in sources {
        let program = compile(source);
        assert!(program.warnings().iter().all(|one| one.code() != "misread"), "{source}");
    }
}

#[test]
fn no_other_case_is_taken_for_a_misreading() {
    let files = ["avrae", "foundry", "roll20", "games", "games-replay", "jobs", "odds"];
    for case in files.into_iter().flat_map(cases) {
        let source = case["notation"].as_str().or(case["program"].as_str()).unwrap();
        let warnings = options(&case).compile(source).map(|program| program.warnings().to_vec());
        assert!(warnings.iter().flatten().all(|one| one.code() != "misread"), "{source}");
    }
}
