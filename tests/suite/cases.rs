//! The shared cases, on every engine.

use std::collections::BTreeMap;

use dicevm::Value;
use dicevm_harness::agreement::face_for_face_as_shown;
use dicevm_harness::distributions::{CHEAP_ODDS, batch_fits_odds};
use dicevm_harness::translation::has_the_same_odds;
use dicevm_harness::{Subject, Survey, Verdict};
use serde_json::Value as Json;

use crate::common::*;

pub fn same(value: &Value, expected: &Json) -> bool {
    match (value, expected) {
        (Value::Boolean(a), Json::Bool(b)) => a == b,
        (Value::Text(a), Json::String(b)) => **a == **b,
        (Value::List(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Integer(_) | Value::Real(_), Json::Number(b)) => value.as_f64() == b.as_f64(),
        _ => false,
    }
}

/// What is wrong with a case that has faces, if anything.
fn replay_problem(case: &Json) -> Option<String> {
    let check = || {
        let faces: Vec<i64> = serde_json::from_value(case["faces"].clone()).unwrap();
        let program = options(case).compile(text(case, "notation"))?;
        let mut replay = program.replay(faces.clone());
        let roll = replay.roll()?;
        replay.finish()?;
        let outcome = &roll.outputs()[0];
        let verdict = match CHAT_FILES.contains(&program.dialect().name()) {
            true => Verdict::ReferenceAbstained,
            false => Verdict::Agreed,
        };
        let right = same(outcome.total(), &case["total"])
            && face_for_face_as_shown(&program, dicevm_vm::Replay::new(faces.clone())) == verdict
            && roll.faces() == faces
            && case["text"].as_str().is_none_or(|text| text == outcome.text())
            && case["warns"].as_bool().is_none_or(|warns| warns != program.warnings().is_empty());
        Ok::<_, dicevm::Error>(
            (!right).then(|| format!("{:.200}, with {:?}", outcome.text(), program.warnings())),
        )
    };
    let problem = check().unwrap_or_else(|error| Some(error.to_string()))?;
    Some(format!("{} {}: {problem}", case["notation"], case["total"]))
}

/// The files whose cases come with faces and a total.
const FILES: &[&str] = &["rpg-dice-roller", "rollem", "d7", "rpgdice-engine", "classic", "typed"];
/// The same for the chat tools, each of which is named for its dialect.
const CHAT_FILES: &[&str] = &["roll20", "foundry", "avrae"];

fn replays(files: &[&str]) -> impl Iterator<Item = Json> {
    files.iter().copied().flat_map(cases).filter(|case| case["error"].is_null())
}

fn survey(files: &[&str], check: impl Fn(&Subject) -> Verdict) -> Survey {
    let programs = replays(files).map(|case| job(&case, text(&case, "notation")));
    programs.map(|program| check(&Subject::of(&program))).collect()
}

#[test]
fn the_batch_vm_fits_the_odds_of_the_replayed_cases() {
    let check = |subject: &Subject| batch_fits_odds(subject, CHEAP_ODDS);
    survey(FILES, check)
        .assert_at_most(1, &[Verdict::NotVectorised])
        .assert_at_least(94, &[Verdict::Agreed]);
    survey(CHAT_FILES, check)
        .assert_at_most(1, &[Verdict::NotVectorised])
        .assert_at_least(97, &[Verdict::Agreed]);
}

#[test]
fn the_translations_of_the_replayed_cases_have_their_odds() {
    survey(&["rollem", "d7", "classic"], has_the_same_odds).assert_at_least(95, &[Verdict::Agreed]);
    survey(CHAT_FILES, has_the_same_odds).assert_at_least(90, &[Verdict::Agreed]);
}

#[test]
fn every_replay_gives_its_total_and_text() {
    let all = replays(FILES).chain(replays(CHAT_FILES));
    let problems: Vec<_> = all.filter_map(|case| replay_problem(&case)).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_invalid_case_is_refused_for_its_cause() {
    let cases = cases("invalid")
        .into_iter()
        .chain(cases("typed").into_iter().filter(|case| !case["error"].is_null()));
    let lines = cases.map(|case| {
        let error = error_of(&options(&case), text(&case, "notation"))
            .unwrap_or_else(|| panic!("{case} was accepted"));
        let cause = case["why"].as_str().or(case["error"].as_str()).unwrap();
        format!("{} ({cause})\n    [{}] {}\n", case["notation"], error.code(), error.message())
    });
    insta::assert_snapshot!(lines.collect::<String>());
}

/// The known chances of a case, by hundredths.
pub fn pmf(case: &Json) -> BTreeMap<i128, f64> {
    let entries = case["pmf"].as_object().unwrap().iter();
    entries
        .map(|(value, chance)| (value.parse::<i128>().unwrap() * 100, chance.as_f64().unwrap()))
        .collect()
}

#[test]
fn both_vms_fit_the_known_odds() {
    for case in cases("odds") {
        let program = compile(text(&case, "notation"));
        assert_wholly_vectorised(&program);
        for (seed, engine) in (1..).zip(engines()) {
            let trials = if engine.is_some() { 1_000_000 } else { 200_000 };
            let report = program.simulation().seed(seed).simd(engine).run(trials).unwrap();
            assert_follows(
                &format!("{} on {engine:?}", program.source()),
                &report.outputs()[0],
                &pmf(&case),
            );
        }
    }
}

fn assert_job(case: &Json, source: &str) {
    const TRIALS: u64 = 300_000;
    let program = job(case, source);
    assert_wholly_vectorised(&program);
    for (seed, engine) in (1..).zip(engines()) {
        let report = program.simulation().seed(seed).simd(engine).run(TRIALS).unwrap();
        assert_eq!(report.outputs().len(), case["outputs"].as_object().unwrap().len());
        for output in report.outputs() {
            let expected = &case["outputs"][output.name().unwrap()];
            assert_moments(&format!("{source} on {engine:?}"), output, expected);
        }
    }
}

#[test]
fn every_job_simulates_to_its_mean_and_variance() {
    cases("jobs").iter().for_each(|case| assert_job(case, text(case, "program")));
}

#[test]
fn every_example_is_its_job() {
    let examples = [
        ("D&D", "attack"),
        ("Fireball", "fireball"),
        ("Pathfinder", "pathfinder"),
        ("Savage", "savage-worlds"),
        ("Shadowrun", "shadowrun"),
        ("Warhammer", "warhammer"),
        ("Risk", "risk"),
        ("Tunnels", "tunnels-and-trolls"),
        ("Ability", "ability-scores"),
    ];
    for case in cases("jobs") {
        let (_, file) =
            examples.iter().find(|(game, _)| text(&case, "name").starts_with(game)).unwrap();
        let source = read(&format!("examples/{file}.dice"));
        assert!(compile(&source).warnings().is_empty(), "{file}");
        assert_job(&case, &source);
    }
}
