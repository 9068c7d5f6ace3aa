//! Pins what every case and example gives, as short hashes in `tests/pins/`.
//!
//! Each line of a file there names a case, by its line in `tests/cases/` or its file in
//! `examples/`, and has a hash for each aspect. A case is rolled on its own faces, if it has any,
//! and on a few seeds. The set `generated` is a frozen sample of random programs, which nest groups,
//! branches and names more deeply than the other cases do.
//!
//! The hashes in `promised/` hold for every later release, so never change one. Those in `traces/`
//! may change on purpose: delete the lines, and the test prints new ones, as it does for a new case.

use std::collections::BTreeMap;

use dicevm::{Diagnostic, Error, Options, Program, Roll};
use serde_json::Value as Json;
use xxhash_rust::xxh64::xxh64;

use crate::common::{cases, read};

const SEEDS: [u64; 3] = [0, 7, u64::MAX];
/// The second roll shows whether the first left the generator where it should.
const ROLLS_PER_SEED: usize = 2;
const MAX_FAILURES_SHOWN: usize = 5;

struct Case {
    name: String,
    source: String,
    options: Options,
    faces: Option<Vec<i64>>,
}

/// Each set of cases, and the name of its file of pins.
fn sets() -> Vec<(&'static str, Vec<Case>)> {
    let files = [
        "classic",
        "d7",
        "generated",
        "invalid",
        "jobs",
        "odds",
        "rollem",
        "rpg-dice-roller",
        "rpgdice-engine",
        "typed",
    ];
    let sets = files.into_iter().map(|file| (file, cases_in(file)));
    sets.chain([("examples", examples())]).collect()
}

fn cases_in(file: &str) -> Vec<Case> {
    let numbered = cases(file).into_iter().zip(1..);
    numbered
        .map(|(case, line): (_, u32)| Case {
            name: line.to_string(),
            source: case["notation"].as_str().or(case["program"].as_str()).unwrap().into(),
            options: crate::common::options(&case),
            faces: serde_json::from_value(case["faces"].clone()).unwrap(),
        })
        .collect()
}

fn examples() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let mut names: Vec<_> =
        folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.ends_with(".dice"));
    names.sort();
    let example = |name| {
        let source = read(&format!("examples/{name}"));
        Case { name, source, options: Options::new(), faces: None }
    };
    names.into_iter().map(example).collect()
}

/// The wording is left out, because it is not promised.
fn codes_and_spans(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|one| format!("[{}] at {:?}\n", one.code(), one.span())).collect()
}

/// One line for each result.
fn lines<T>(results: &[Result<T, Error>], show: impl Fn(&T) -> String) -> String {
    let line = |result: &Result<T, Error>| match result {
        Ok(value) => show(value) + "\n",
        Err(error) => codes_and_spans(error.diagnostics()),
    };
    results.iter().map(line).collect()
}

fn seeded<T>(program: &Program, roll: impl Fn(&mut dicevm::Roller) -> T) -> Vec<T> {
    let rolls = SEEDS.map(|seed| {
        let mut roller = program.roller(seed);
        [(); ROLLS_PER_SEED].map(|()| roll(&mut roller))
    });
    rolls.into_iter().flatten().collect()
}

/// A roll's JSON, byte for byte, without the keys that came after the pins: `sides` and `tree`.
fn pinned_json(roll: &Roll) -> String {
    let mut json = serde_json::to_string(roll).unwrap();
    // Inside a string a quote is escaped, so these can only be keys.
    for key in [r#","tree":"#, r#","sides":"#] {
        while let Some(start) = json.find(key) {
            let after_key = &json[start + key.len()..];
            let mut values = serde_json::Deserializer::from_str(after_key).into_iter::<Json>();
            values.next().unwrap().unwrap();
            json.replace_range(start..start + key.len() + values.byte_offset(), "");
        }
    }
    json
}

/// The name of each aspect of a case, and what it gives now.
type Aspects = Vec<(&'static str, String)>;

fn promised(case: &Case) -> Aspects {
    let (mut totals, mut rolls) = (Vec::new(), Vec::new());
    let diagnostics = match case.options.compile(&case.source) {
        Ok(program) => {
            totals = seeded(&program, |roller| roller.totals().map(<[_]>::to_vec));
            rolls = seeded(&program, |roller| roller.roll());
            rolls.extend(case.faces.clone().map(|faces| program.replay(faces).roll()));
            codes_and_spans(program.warnings())
        }
        Err(error) => codes_and_spans(error.diagnostics()),
    };
    vec![
        ("totals", lines(&totals, |totals| serde_json::to_string(totals).unwrap())),
        ("text", lines(&rolls, Roll::to_string)),
        ("JSON", lines(&rolls, pinned_json)),
        ("diagnostics", diagnostics),
    ]
}

fn traces(case: &Case) -> Aspects {
    let mut steps = String::new();
    let mut record = |step: &str| steps += &format!("{step}\n");
    if let Ok(program) = case.options.compile(&case.source) {
        // A roll that fails is traced up to its fault, and the fault is pinned with the totals.
        for seed in SEEDS {
            _ = program.roller(seed).trace(&mut record);
        }
        if let Some(faces) = case.faces.clone() {
            _ = program.replay(faces).trace(&mut record);
        }
    }
    vec![("trace", steps)]
}

fn hash(text: &str) -> String {
    format!("{:06x}", xxh64(text.as_bytes(), 0) >> 40)
}

fn assert_pinned(folder: &str, aspects_of: fn(&Case) -> Aspects) {
    let (mut changed, mut unpinned) = (Vec::new(), String::new());
    for (set, cases) in sets() {
        let path = format!("tests/pins/{folder}/{set}.txt");
        let file = read(&path);
        let mut pins: BTreeMap<_, _> =
            file.lines().map(|line| line.split_once(' ').unwrap()).collect();
        for case in cases {
            let (Case { name, source, .. }, aspects) = (&case, aspects_of(&case));
            let Some(pin) = pins.remove(name.as_str()) else {
                let hashes: Vec<_> = aspects.iter().map(|(_, now)| hash(now)).collect();
                unpinned += &format!("{path}: {name} {}\n", hashes.join(" "));
                continue;
            };
            assert_eq!(pin.split(' ').count(), aspects.len(), "{path}: {name}");
            for ((aspect, now), pinned) in aspects.iter().zip(pin.split(' ')) {
                if hash(now) != pinned {
                    changed.push(format!("{set} {name}: {source}\nnew {aspect}:\n{now:.2000}"));
                }
            }
        }
        assert!(pins.is_empty(), "{path} pins cases that are gone: {:?}", pins.keys());
    }
    let shown = changed[..changed.len().min(MAX_FAILURES_SHOWN)].join("\n");
    assert!(changed.is_empty(), "{} pins differ, starting with:\n\n{shown}", changed.len());
    assert!(unpinned.is_empty(), "new cases need these lines:\n{unpinned}");
}

#[test]
fn totals_text_json_and_diagnostics_are_as_promised() {
    assert_pinned("promised", promised);
}

#[test]
fn traces_are_unchanged() {
    assert_pinned("traces", traces);
}
